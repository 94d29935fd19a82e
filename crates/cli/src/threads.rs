//! How many threads to use. Commands ask `rayon::current_num_threads()`.

use std::num::NonZeroUsize;

/// The most threads that `--threads` may ask for.
const LIMIT: usize = 4096;

/// Where Slurm, PBS, SGE and LSF say how many cores a task was given.
const ALLOCATIONS: [&str; 4] = ["SLURM_CPUS_PER_TASK", "NCPUS", "NSLOTS", "LSB_DJOB_NUMPROC"];

/// Sizes the thread pools: by the flag, then the scheduler's allocation, then CPU affinity.
pub fn start(flag: Option<NonZeroUsize>) -> anyhow::Result<()> {
    let allocated = || ALLOCATIONS.iter().find_map(|name| std::env::var(name).ok()?.parse().ok());
    let available = || std::thread::available_parallelism().ok();
    let threads = flag.or_else(allocated).or_else(available).map_or(1, NonZeroUsize::get);
    anyhow::ensure!(threads <= LIMIT, "{threads} threads are too many: the limit is {LIMIT}");
    // SAFETY: this runs first in `main`, while the process has one thread.
    unsafe { std::env::set_var("POLARS_MAX_THREADS", threads.to_string()) };
    Ok(rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?)
}
