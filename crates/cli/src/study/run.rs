//! `run` and `report`.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::time::Instant;

use anyhow::bail;
use gaussnet_core::results::StudyResults;
use gaussnet_runner::{Control, Index, Shard, StudyFile, Work, execute, summarise};

use super::signals;
use super::target::{Opened, Target};
use crate::progress::Progress;
use crate::terminal::{self, counted};

/// Run what is missing of a study, then write its summary and report
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gaussnet run s2-dependent
  gaussnet run my-study.toml --replicates 10 --out trial
  parallel gaussnet run my-study.toml --threads 1 --shard {}/8 ::: {1..8}")]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// Run only share I of N, counting from 1; a later `run` or `report` merges the shares
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Run failed replicates again, on the same data and seeds
    #[arg(long)]
    retry_failed: bool,
}

/// Write a study's summary and report again from its stored rows
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gaussnet report s2-dependent")]
pub struct ReportArgs {
    #[command(flatten)]
    target: Target,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let opened = args.target.open()?;
    opened.study.published()?;
    match args.shard {
        Some(shard) => {
            let work = Work::all(&opened.study).shard(&opened.study, shard);
            run_missing(&opened, work, &format!("shard-{shard}"), args.retry_failed).map(drop)
        }
        None => show(&opened, &complete(&opened, args.retry_failed)?),
    }
}

/// Runs a study file and writes all its outputs to `out`, printing nothing.
pub fn run_file(study: &Path, out: &Path) -> anyhow::Result<StudyResults> {
    complete(&Opened::new(StudyFile::read(study)?, out)?, false)
}

pub fn report(args: &ReportArgs) -> anyhow::Result<()> {
    report_stored(&args.target.open()?)
}

/// Reports on what is stored. An unfinished study is an error, and its outputs are kept apart.
pub fn report_stored(opened: &Opened) -> anyhow::Result<()> {
    let index = opened.index()?;
    let (missing, fits) = (index.total().missing, opened.study.fits());
    if missing == 0 {
        return show(opened, &write_final(opened, &index)?);
    }
    let others = match index.other_rows {
        0 => String::new(),
        rows => format!(" {rows} stored rows are of other settings, or of another --seed."),
    };
    if missing == fits {
        bail!("{} holds no rows of this study.{others}", opened.store.out().display());
    }
    let folder = opened.store.path("partial");
    terminal::print(gaussnet_report::study_tables(&write_outputs(opened, &index, &folder)?))?;
    bail!(
        "the study is incomplete: {missing} of {fits} fits are missing, which `run` or `submit` \
         does.{others}\nThe results so far are in {}",
        folder.display()
    )
}

fn complete(opened: &Opened, retry_failed: bool) -> anyhow::Result<StudyResults> {
    let index = match run_missing(opened, Work::all(&opened.study), "run", retry_failed)? {
        Some(unchanged) => unchanged,
        None => opened.store.index(&opened.study)?,
    };
    let missing = index.total().missing;
    if missing > 0 {
        bail!("{missing} fits were lost from the store during the run: run again");
    }
    write_final(opened, &index)
}

/// Runs those of the fits that are not stored. If there are none, the index still holds.
pub fn run_missing(
    opened: &Opened,
    work: Work,
    label: &str,
    retry_failed: bool,
) -> anyhow::Result<Option<Index>> {
    let Opened { study, store, .. } = opened;
    let (index, name, planned) = (opened.index()?, study.file.name(), work.fits());
    let work = work.missing(study, &index, retry_failed);
    if work.fits() == 0 {
        tracing::info!("{name}: all {planned} fits are stored");
        return Ok(Some(index));
    }
    drop(index);
    let threads = rayon::current_num_threads();
    tracing::info!("{name}: running {} of {planned} fits; threads: {threads}", work.fits());
    let (started, bar) = (Instant::now(), Progress::new(&name));
    let progress = &|share| bar.set(share);
    execute(
        study,
        store,
        &work,
        &Control { threads, label, stop: signals::stop_flag()?, progress },
    )?;
    drop(bar);
    tracing::info!("{name}: ran {} fits in {:.1?}", work.fits(), started.elapsed());
    Ok(None)
}

fn write_final(opened: &Opened, index: &Index) -> anyhow::Result<StudyResults> {
    let results = write_outputs(opened, index, opened.store.out())?;
    opened.store.tidy(index)?;
    Ok(results)
}

fn write_outputs(opened: &Opened, index: &Index, folder: &Path) -> anyhow::Result<StudyResults> {
    let results = summarise(&opened.study, index, folder)?;
    gaussnet_report::write_study(&results, folder)?;
    warn_of_trouble(&results);
    Ok(results)
}

fn warn_of_trouble(results: &StudyResults) {
    let outcomes = || results.outcomes.iter();
    if let Some(first) = outcomes().find(|outcome| outcome.failed > 0) {
        let failed = counted(outcomes().map(|outcome| outcome.failed).sum(), "fit");
        let (method, reason) = (&results.methods[first.method].name, &first.failures[0].0);
        tracing::warn!("{failed} failed; replicates.parquet has each reason. {method}: {reason}");
    }
    let metrics = outcomes().flat_map(|outcome| &outcome.metrics);
    let ours: HashSet<_> = metrics.map(|it| (&it.network, &it.name)).collect();
    let given = |name: &String| ours.iter().any(|field| field.1 == name);
    for name in results.show.iter().filter(|name| !given(name)) {
        tracing::warn!("`show` names `{name}`, which no method gave");
    }

    let theirs: BTreeSet<_> =
        results.published.iter().map(|it| (&it.network, &it.metric)).collect();
    for (network, metric) in theirs.iter().filter(|field| !ours.contains(*field)) {
        let name = format!("{network} {metric}");
        tracing::warn!("no method gave the published metric `{}`", name.trim());
    }
}

fn show(opened: &Opened, results: &StudyResults) -> anyhow::Result<()> {
    terminal::print(gaussnet_report::study_tables(results))?;
    tracing::info!("the report is {}", opened.store.out().join("report.html").display());
    Ok(())
}
