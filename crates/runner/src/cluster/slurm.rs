//! Talking to Slurm.

use std::fs;
use std::process::{Command, Stdio};

use gaussnet_tables::frame::write_bytes;

use super::Submission;
use crate::{Error, Result, Store};

/// Slurm's default `MaxArraySize`, less one because indices start at 1.
pub const USUAL_MAX_TASKS: usize = 1000;

/// The file in a submission's folder that holds its array job's id.
const JOB_ID: &str = "job-id";

/// The ids of what was queued.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Queued {
    /// The array job.
    pub tasks: String,
    /// The job that summarises.
    pub collector: String,
}

/// The most tasks that this site allows in one array.
pub fn max_tasks() -> usize {
    let config = output(Command::new("scontrol").args(["show", "config"])).unwrap_or_default();
    let setting = |name| {
        let line = config.lines().find_map(|line| line.strip_prefix(name))?;
        line.trim_start_matches([' ', '=']).trim().parse::<usize>().ok()
    };
    let by_index = setting("MaxArraySize").map_or(USUAL_MAX_TASKS, |size| size.saturating_sub(1));
    let by_count = config
        .split([',', ' ', '\n'])
        .find_map(|word| word.strip_prefix("max_array_tasks=")?.parse().ok());
    by_index.min(by_count.unwrap_or(usize::MAX)).max(1)
}

/// The array jobs of earlier submissions to this folder that still have tasks waiting or running.
pub fn still_queued(store: &Store) -> Vec<String> {
    let folders = fs::read_dir(store.path("jobs")).into_iter().flatten().flatten();
    let ids = folders.filter_map(|folder| fs::read_to_string(folder.path().join(JOB_ID)).ok());
    let mut ids: Vec<String> = ids.map(|id| id.trim().into()).collect();
    if !ids.is_empty() {
        let options = ["--noheader", "--states=PENDING,RUNNING,SUSPENDED", "--format=%F"];
        let listed = output(Command::new("squeue").args(options).args(["--jobs", &ids.join(",")]));
        // Slurm calls it an error when it has forgotten a job.
        let listed = listed.unwrap_or_default();
        ids.retain(|id| listed.lines().any(|line| line.trim() == id));
        ids.sort();
    }
    ids
}

/// Queues a written submission's tasks, and its collector to follow them however they end.
pub fn submit(submission: &Submission) -> Result<Queued> {
    let tasks = sbatch(submission, "tasks.sh", None)
        .map_err(|cause| Error::Other(format!("{cause}\nNothing was queued.")))?;
    let collect = || {
        write_bytes(&submission.folder.join(JOB_ID), &tasks).map_err(|error| error.to_string())?;
        sbatch(submission, "collect.sh", Some(format!("--dependency=afterany:{tasks}")))
    };
    let collector = collect().map_err(|cause| {
        Error::Other(format!(
            "{cause}\nAlready queued: the tasks, as job {tasks}. The collector is not queued: use \
             `gaussnet report` when the tasks have ended, or `scancel {tasks}`."
        ))
    })?;
    Ok(Queued { tasks, collector })
}

fn sbatch(
    submission: &Submission,
    script: &str,
    option: Option<String>,
) -> std::result::Result<String, String> {
    let script = submission.folder.join(script);
    let printed = output(Command::new("sbatch").arg("--parsable").args(option).arg(script))?;
    // The line is `id` or `id;cluster`, and sites print notices around it.
    let mut ids = printed.lines().filter_map(|line| line.trim().split(';').next());
    let id = ids.rfind(|id| id.parse::<u64>().is_ok());
    id.map(String::from).ok_or_else(|| format!("sbatch gave no job id, but: {}", printed.trim()))
}

/// A command's standard output, or why it failed.
fn output(command: &mut Command) -> std::result::Result<String, String> {
    let name = command.get_program().display().to_string();
    let ended = command.stdin(Stdio::null()).output().map_err(|error| {
        format!("cannot run {name}: {error}. Is Slurm here? --scheduler writes scripts for others")
    })?;
    if !ended.status.success() {
        let said = String::from_utf8_lossy(&ended.stderr);
        return Err(format!("{name} failed ({}): {}", ended.status, said.trim()));
    }
    Ok(String::from_utf8_lossy(&ended.stdout).into())
}
