//! Which fits a process is to run, and how they are dealt among shards.

use std::fmt;
use std::str::FromStr;

use crate::{Index, State, Study};

/// One of several equal shares of some work.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl Shard {
    /// Share `number` of `count`, counting from 1.
    pub fn new(number: usize, count: usize) -> Option<Self> {
        (1..=count).contains(&number).then_some(Self { number, count })
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(i, n): (&str, &str)| Self::new(i.parse().ok()?, n.parse().ok()?);
        text.split_once('/').and_then(parse).ok_or("expected I/N with I from 1 to N, such as 3/10")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-of-{}", self.number, self.count)
    }
}

/// A set of a study's fits.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Work {
    /// For each job, its replicates in order, counting from 1.
    pub(crate) replicates: Vec<Vec<u32>>,
}

impl Work {
    /// Every fit of the study.
    pub fn all(study: &Study) -> Self {
        Self { replicates: vec![(1..=study.replicates as u32).collect(); study.jobs.len()] }
    }

    /// The number of fits.
    pub fn fits(&self) -> usize {
        self.replicates.iter().map(Vec::len).sum()
    }

    /// The methods' own guess of the seconds that they take on one core.
    pub fn cost(&self, study: &Study) -> f64 {
        study.jobs.iter().zip(&self.replicates).map(|(job, of)| job.cost * of.len() as f64).sum()
    }

    /// Leaves out the fits that are stored. Failed ones stay only if `retry_failed`.
    #[must_use]
    pub fn missing(mut self, study: &Study, index: &Index, retry_failed: bool) -> Self {
        for (job, replicates) in self.replicates.iter_mut().enumerate() {
            let states = index.states(job);
            replicates.retain(|&replicate| match states[replicate as usize - 1] {
                State::Missing => true,
                State::Failed => retry_failed,
                State::Done => replicate == 1 && study.charts && index.lacks_charts(job),
            });
            replicates.shrink_to_fit();
        }
        self
    }

    /// One shard's share. The fits are dealt like cards, costliest first, so shards differ by at
    /// most one fit of each job, and in cost by at most the costliest fit.
    #[must_use]
    pub fn shard(mut self, study: &Study, shard: Shard) -> Self {
        let mut order: Vec<usize> = (0..study.jobs.len()).collect();
        order.sort_by(|&a, &b| {
            let (a, b) = (&study.jobs[a], &study.jobs[b]);
            b.cost.total_cmp(&a.cost).then_with(|| a.key.cmp(&b.key))
        });
        // How many fits go to others before this shard's next one.
        let mut wait = shard.number - 1;
        for job in order {
            let all = std::mem::take(&mut self.replicates[job]);
            self.replicates[job] = all.iter().copied().skip(wait).step_by(shard.count).collect();
            let dealt = all.len() % shard.count;
            wait = wait.checked_sub(dealt).unwrap_or_else(|| shard.count - (dealt - wait));
        }
        self
    }
}
