//! Latent values under one network that is estimated along with them (stochastic EM).

use super::Latent;
use crate::neighbours::{Correlations, Neighbours, Regression};
use crate::transform::Transform;
use crate::{Matrix, Result, Rng, Sample, Scatter, Seed};

/// Rounds before the values are used, and rounds that are averaged. A round fits the network,
/// sweeps twice over the values, and settles their margins.
const BURN_IN: usize = 16;
const AVERAGED: usize = 24;
/// The fits before which neighbours are selected.
const SELECTIONS: [usize; 3] = [0, 5, 10];
/// The fits of [`Chain::release`], and the sweeps after each.
const RELEASE: [usize; 2] = [3, 8];
/// In groups larger than this, ranking adds too little noise to be worth undoing.
const LARGEST_NOISY_GROUP: usize = 1000;

/// The latent values of groups that have one network.
#[derive(Debug, Clone)]
pub struct Chain {
    /// Each group's present values.
    pub groups: Vec<Latent>,
    /// With the groups stacked, the rows of each subject who came more than once.
    visits: Vec<Vec<usize>>,
    /// The predictors under which values are drawn.
    pub neighbours: Neighbours,
    fits: usize,
    rng: Rng,
}

/// For the stacked rows of one variable: how far each error is from its conditional mean, and its
/// conditional deviation.
struct Conditionals {
    residuals: Vec<f64>,
    deviations: Vec<f64>,
}

impl Chain {
    /// Draws the latent values of these groups of a sample.
    pub fn new(
        sample: &Sample,
        groups: &[usize],
        transform: Transform,
        seed: Seed,
    ) -> Result<Self> {
        let mut rng = seed.rng();
        let start = |&k: &usize| Latent::start(sample, k, transform, &mut rng);
        let latents = groups.iter().map(start).collect::<Result<_>>()?;
        let repeated = groups.len() > 1 && sample.paired();
        let mut visits =
            repeated.then(|| sample.of_groups(groups).visits()).flatten().unwrap_or_default();
        visits.retain(|rows| rows.len() > 1);
        let mut chain = Self { groups: latents, visits, neighbours: Neighbours::All, fits: 0, rng };
        for _ in 0..BURN_IN {
            chain.round()?;
        }
        Ok(chain)
    }

    /// Whether every value is known.
    pub fn is_fixed(&self) -> bool {
        self.groups.iter().all(Latent::is_fixed)
    }

    /// The groups' pooled scatter, averaged over further draws, which `see` is shown with their
    /// numbers. There is only one if every value is known.
    pub fn mean_scatter(&mut self, mut see: impl FnMut(usize, &[Latent])) -> Result<Scatter> {
        let mut mean = self.scatter();
        see(0, &self.groups);
        if !self.is_fixed() {
            for number in 1..AVERAGED {
                self.round()?;
                see(number, &self.groups);
                mean.matrix += self.scatter().matrix;
            }
            mean.matrix *= faer::Scale(1.0 / AVERAGED as f64);
        }
        Ok(mean)
    }

    /// Lets values leave their scores and means their estimates, so that errors are exchangeable
    /// between the groups. Scores have the noise of ranking, which weakens strong correlations, and
    /// a group that was drawn from them and ranked again would have it twice.
    ///
    /// Returns, for the stacked rows, each error's residual from its conditional mean.
    pub fn release(&mut self) -> Result<Matrix> {
        let noisy = self.groups.iter().any(|group| {
            let estimated = group.transform == Transform::NormalScores || !group.design.is_empty();
            estimated && group.design.rows_left() <= LARGEST_NOISY_GROUP
        });
        self.groups.iter_mut().for_each(|group| group.unpinned.fill(noisy));
        let mut regressions = Vec::new();
        for _ in 0..RELEASE[0] {
            regressions = self.fit()?;
            if !noisy && self.is_fixed() {
                break;
            }
            for _ in 0..RELEASE[1] {
                self.sweep(&regressions, |group, j| noisy || group.free[j]);
            }
        }
        let mut conditionals = self.workspace();
        let mut residuals = Matrix::zeros(conditionals.residuals.len(), regressions.len());
        for regression in &regressions {
            self.condition(regression, &mut conditionals);
            residuals.col_as_slice_mut(regression.target).copy_from_slice(&conditionals.residuals);
        }
        Ok(residuals)
    }

    fn scatter(&self) -> Scatter {
        let scatters = self.groups.iter().map(Latent::scatter);
        scatters.reduce(|a, b| a.pooled(&b)).expect("a chain has a group")
    }

    fn round(&mut self) -> Result<()> {
        if self.is_fixed() {
            return Ok(());
        }
        let regressions = self.fit()?;
        for _ in 0..2 {
            self.sweep(&regressions, |group, j| group.free[j]);
        }
        for group in &mut self.groups {
            for j in 0..regressions.len() {
                if group.free[j] {
                    group.settle(j, 2);
                }
            }
        }
        Ok(())
    }

    fn fit(&mut self) -> Result<Vec<Regression>> {
        let pooled = [Correlations::of(&self.scatter())];
        if SELECTIONS.contains(&self.fits) {
            self.neighbours = Neighbours::affordable(&pooled);
        }
        self.fits += 1;
        self.neighbours.regressions(&pooled[0])
    }

    fn workspace(&self) -> Conditionals {
        let rows = self.groups.iter().map(|group| group.values.nrows()).sum();
        Conditionals { residuals: vec![0.0; rows], deviations: vec![0.0; rows] }
    }

    fn sweep(&mut self, regressions: &[Regression], moves: impl Fn(&Latent, usize) -> bool) {
        let mut conditionals = self.workspace();
        for regression in regressions {
            let (j, mut start, mut current) = (regression.target, 0, false);
            for k in 0..self.groups.len() {
                let rows = start..start + self.groups[k].values.nrows();
                start = rows.end;
                if !moves(&self.groups[k], j) {
                    continue;
                }
                if !current {
                    self.condition(regression, &mut conditionals);
                }
                let Conditionals { residuals, deviations } = &mut conditionals;
                let residuals = &mut residuals[rows.clone()];
                self.groups[k].draw(j, residuals, &deviations[rows], &mut self.rng);
                current = self.visits.is_empty();
            }
        }
    }

    /// Conditions on a row's other variables, and on its subject's residuals at other visits, which
    /// are taken to be equally correlated.
    fn condition(&self, regression: &Regression, conditionals: &mut Conditionals) {
        let Conditionals { residuals, deviations } = conditionals;
        let mut rest = &mut residuals[..];
        for group in &self.groups {
            let own = rest.split_off_mut(..group.errors.nrows()).expect("rows were counted");
            regression.residuals(&group.errors, own);
        }
        deviations.fill(regression.deviation);
        let (mut products, mut squares) = (0.0, f64::MIN_POSITIVE);
        for rows in &self.visits {
            let add = |(sum, own): (f64, f64), x: f64| (sum + x, own + x * x);
            let (sum, own) = rows.iter().map(|&row| residuals[row]).fold((0.0, 0.0), add);
            products += sum * sum - own;
            squares += own * (rows.len() - 1) as f64;
        }
        let correlation = (products / squares).clamp(0.0, 0.98);
        let given = |others: usize| {
            let slope = correlation / (1.0 + (others as f64 - 1.0) * correlation);
            (slope, regression.deviation * (1.0 - others as f64 * correlation * slope).sqrt())
        };
        let given: Vec<(f64, f64)> = (0..self.groups.len()).map(given).collect();
        for rows in &self.visits {
            let (slope, deviation) = given[rows.len() - 1];
            let sum: f64 = rows.iter().map(|&row| residuals[row]).sum();
            for &row in rows {
                residuals[row] -= slope * (sum - residuals[row]);
                deviations[row] = deviation;
            }
        }
    }
}
