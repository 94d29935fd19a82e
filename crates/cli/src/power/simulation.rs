//! The ordinary study that simulates comparisons like the pilot.

use anyhow::{Context, Result};
use gaussnet_core::Matrix;
use gaussnet_core::results::{StudyResults, Summary};
use gaussnet_core::table::{Column, Table};
use gaussnet_models::permutation::pilot::Pilot;
use gaussnet_tables::frame::{write_bytes, write_csv};

use super::Args;

/// The study file, then the matrices that it may name.
pub const FILES: &[&str] = &[
    "power.toml",
    "population-1.csv",
    "population-2.csv",
    "population-cross.csv",
    "population-null.csv",
    "population-null-cross.csv",
];

/// The range of the sizes that are chosen unasked.
const SIZES: (f64, f64) = (5.0, 10_000.0);

/// How the test does with `n` subjects in each group.
pub struct Point {
    pub n: usize,
    pub power: Summary,
    pub false_positives: Summary,
}

/// Round sizes that should reach from low power to nearly full power.
pub fn sizes_around(rough: f64, alpha: f64) -> Vec<usize> {
    // The rough size is for a level of 0.05, and a stricter one needs more subjects.
    let centre = (rough * (alpha.ln() / 0.05_f64.ln()).sqrt()).clamp(2.0 * SIZES.0, SIZES.1 / 2.5);
    let round = |n: f64| {
        let unit = if n < 30.0 { 1.0 } else { 5.0 * 10_f64.powf((n / 30.0).log10().floor()) };
        ((n / unit).round() * unit).clamp(SIZES.0, SIZES.1) as usize
    };
    [0.25, 0.5, 0.75, 1.0, 1.3, 1.75, 2.5].map(|factor| round(factor * centre)).into()
}

/// A study of populations that differ by a share of the pilot's difference, and of equal ones.
pub struct Simulation<'a> {
    pub args: &'a Args,
    pub pilot: &'a Pilot,
    pub share: f64,
    pub sizes: Vec<usize>,
    pub variables: &'a [String],
}

impl Simulation<'_> {
    /// Writes the study and runs it.
    pub fn run(&self) -> Result<Vec<Point>> {
        let out = &self.args.out;
        write_bytes(&out.join(FILES[0]), self.study()?)?;
        let results = crate::study::run_file(&out.join(FILES[0]), &out.join("study"))?;
        let point = |&n: &usize| {
            let rate = |truth| rejections(&results, n, truth).context("the simulations failed");
            Ok(Point { n, power: rate("differential")?, false_positives: rate("identical")? })
        };
        self.sizes.iter().map(point).collect()
    }

    /// Writes the matrices, and gives the text of the study file.
    fn study(&self) -> Result<String> {
        let Args { alpha, seed, replicates, input, .. } = self.args;
        let (different, equal) =
            (self.pilot.populations(self.share)?, self.pilot.populations(0.0)?);
        let block = |truth: &str, matrices: &[(&str, &str, Option<&Matrix>)]| -> Result<String> {
            let mut text = format!("[[data]]\ngenerator = \"matrices\"\ntruth = \"{truth}\"\n");
            for &(key, file, matrix) in matrices {
                let Some(matrix) = matrix else { continue };
                write_csv(&self.table(matrix), &self.args.out.join(file))?;
                text += &format!("{key} = \"{file}\"\n");
            }
            Ok(text + &format!("n = {:?}\n", self.sizes))
        };
        let different = block(
            "differential",
            &[
                ("covariance", FILES[1], Some(&different.correlations[0])),
                ("covariance2", FILES[2], Some(&different.correlations[1])),
                ("cross_covariance", FILES[3], different.cross.as_ref()),
            ],
        )?;
        let equal = block(
            "identical",
            &[
                ("covariance", FILES[4], Some(&equal.correlations[0])),
                ("cross_covariance", FILES[5], equal.cross.as_ref()),
            ],
        )?;
        // Enough that the p-value's own noise costs little power.
        let permutations = (10.0 / alpha).ceil() - 1.0;
        Ok(format!(
            "# Written by `gaussnet power`. Edit a copy, and run that with `gaussnet run`.\n\
             title = \"Power of a comparison like the pilot\"\n\
             description = \"The populations differ by {:.0}% of the pilot's difference.\"\n\
             seed = {}\nreplicates = {replicates}\nshow = [\"rejection\"]\n\n{different}\n{equal}\n\
             [[method]]\nkind = \"permutation\"\npermutations = {permutations}\nalpha = {alpha}\n\
             transform = \"{}\"\n",
            100.0 * self.share,
            seed & i64::MAX as u64,
            input.transform,
        ))
    }

    fn table(&self, matrix: &Matrix) -> Table {
        let column = |j| Column::Float(matrix.col_as_slice(j).iter().map(|&x| Some(x)).collect());
        Table { columns: self.variables.iter().cloned().zip((0..).map(column)).collect() }
    }
}

/// The share of one cell's replicates in which the networks were called different.
fn rejections(results: &StudyResults, n: usize, truth: &str) -> Option<Summary> {
    let outcome = results.outcomes.iter().find(|outcome| {
        let levels = &results.cells[outcome.cell].levels;
        levels.get("n").is_some_and(|x| *x == n) && levels.get("truth").is_some_and(|x| x == truth)
    })?;
    outcome.metrics.iter().find(|metric| metric.name == "rejection")?.summary
}
