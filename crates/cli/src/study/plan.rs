//! `plan`.

use gaussnet_runner::Work;
use gaussnet_runner::pilot::pilot;

use super::status::job_table;
use super::target::Target;
use crate::terminal;

/// The most pilot failures that are shown.
const FAILURES: usize = 5;

/// Check a study, and estimate its time and memory from a short pilot
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gaussnet plan s2-dependent --replicates 1000")]
pub struct Args {
    #[command(flatten)]
    target: Target,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let opened = args.target.open()?;
    let study = &opened.study;
    study.published()?;
    let forecast = pilot(study)?;
    let index = opened.index()?;
    let work = Work::all(study).missing(study, &index, false);
    let table = job_table(study, ["to run", "per fit", "in all"], |job| {
        let (fits, each) = (index.counts(job).missing, forecast.seconds[job]);
        let mark = if forecast.measured[job] { "" } else { "~" };
        [fits.to_string(), format!("{mark}{}", duration(each)), duration(each * fits as f64)]
    });
    let (cells, methods, replicates) = (study.cells.len(), study.methods.len(), study.replicates);
    let (seconds, threads) = (forecast.total_seconds(&work), rayon::current_num_threads());
    let scaled = forecast.measured.contains(&false);
    terminal::print(format!(
        "{}\n\n{table}{}\n\
         Grid:    cells {cells}, methods {methods}, replicates {replicates}\n\
         Jobs:    {} fits, of which {} are still to run\n\
         Time:    about {} on one core, {} with --threads {threads}\n\
         Memory:  about {:.0} MB",
        study.title,
        if scaled { "~ was not timed: it is scaled from another cell, or guessed.\n" } else { "" },
        study.fits(),
        work.fits(),
        duration(seconds),
        duration(seconds / threads as f64),
        forecast.bytes(threads) / 1e6,
    ))?;
    for (job, reason) in forecast.failures.iter().take(FAILURES) {
        let job = &study.jobs[*job];
        let (method, cell) = (&study.methods[job.method].name, job.cell + 1);
        tracing::warn!("{method} did not finish its pilot in cell {cell}: {reason}");
    }
    Ok(())
}

/// Two or three digits, in a unit that suits.
fn duration(seconds: f64) -> String {
    let units =
        [("days", 86400.0), ("h", 3600.0), ("min", 60.0), ("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)];
    match units.iter().find(|(_, size)| seconds >= 2.0 * size) {
        Some((unit, size)) => {
            format!("{:.*} {unit}", usize::from(seconds < 10.0 * size), seconds / size)
        }
        None => format!("{:.0} µs", seconds * 1e6),
    }
}
