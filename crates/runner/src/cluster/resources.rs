//! What a task asks of the scheduler, from flags or a profile file.

use std::num::NonZeroUsize;
use std::path::Path;
use std::str::FromStr;

use serde::Deserialize;

use crate::{Error, Result, StudyFile};

/// A batch system.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scheduler {
    /// Slurm.
    #[default]
    Slurm,
    /// OpenPBS and PBS Professional.
    Pbs,
    /// Grid Engine.
    Sge,
    /// IBM Spectrum LSF.
    Lsf,
}

/// A time limit in minutes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct WallTime(pub u64);

/// Memory in MiB.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Memory(pub u64);

/// The resources of each task. What is not given is left to the site's defaults.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Resources {
    /// The batch system.
    pub scheduler: Option<Scheduler>,
    /// The partition or queue.
    pub partition: Option<String>,
    /// The account or project to charge.
    pub account: Option<String>,
    /// The time limit.
    pub time: Option<WallTime>,
    /// The memory of a whole task.
    pub memory: Option<Memory>,
    /// Cores.
    pub cpus: Option<NonZeroUsize>,
    /// The number of tasks.
    pub tasks: Option<NonZeroUsize>,
    /// The most tasks that may run at once.
    pub max_running: Option<NonZeroUsize>,
    /// Further directives, in the scheduler's own words.
    pub options: Vec<String>,
    /// Shell commands to run first, such as `module load R`.
    pub setup: Vec<String>,
}

impl Resources {
    /// Reads a profile: a TOML file with these fields.
    pub fn read(path: &Path) -> Result<Self> {
        StudyFile::read(path)?.deserialize()
    }

    /// These resources, with a profile's where they say nothing.
    #[must_use]
    pub fn or(self, profile: Self) -> Self {
        Self {
            scheduler: self.scheduler.or(profile.scheduler),
            partition: self.partition.or(profile.partition),
            account: self.account.or(profile.account),
            time: self.time.or(profile.time),
            memory: self.memory.or(profile.memory),
            cpus: self.cpus.or(profile.cpus),
            tasks: self.tasks.or(profile.tasks),
            max_running: self.max_running.or(profile.max_running),
            options: [profile.options, self.options].concat(),
            setup: [profile.setup, self.setup].concat(),
        }
    }

    /// Cores for each task.
    pub fn cpus(&self) -> usize {
        self.cpus.map_or(1, NonZeroUsize::get)
    }

    /// Refuses text that would not stay within its directive.
    pub(super) fn check(&self) -> Result<()> {
        let is_name = |c: char| c.is_alphanumeric() || "_-.,:@/+*".contains(c);
        let mut names = self.partition.iter().chain(&self.account);
        if let Some(name) = names.find(|it| it.is_empty() || !it.chars().all(is_name)) {
            return Err(Error::Other(format!(
                "{name:?} is not the name of a partition or account"
            )));
        }
        match self.options.iter().find(|it| !it.starts_with('-') || it.contains(char::is_control)) {
            Some(option) => Err(Error::Other(format!(
                "{option:?} is not a scheduler's option: expected one line such as --qos=long"
            ))),
            None => Ok(()),
        }
    }
}

impl FromStr for Scheduler {
    type Err = serde::de::value::Error;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        Self::deserialize(serde::de::value::StrDeserializer::new(text))
    }
}

/// A number and a unit, as that many of the smallest unit.
fn quantity(text: &str, units: &[(&str, u64)]) -> Option<u64> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic)?);
    let (_, size) = units.iter().find(|(name, _)| unit.eq_ignore_ascii_case(name))?;
    let amount = number.trim().parse::<f64>().ok()? * *size as f64;
    (amount > 0.0 && amount < 1e9).then_some(amount.ceil() as u64)
}

impl FromStr for WallTime {
    type Err = &'static str;

    /// `10:00` is refused: Slurm reads ten minutes, and LSF ten hours.
    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let clock = || {
            let (days, rest) = text.split_once('-').unwrap_or(("0", text));
            let parts = std::iter::once(days).chain(rest.split(':'));
            let parts = parts.map(|part| part.parse::<u32>().ok().map(u64::from));
            let [d, h, m, s] = parts.collect::<Option<Vec<_>>>()?[..] else { return None };
            Some(1440 * d + 60 * h + m + s.div_ceil(60)).filter(|&minutes| minutes > 0)
        };
        let minutes =
            quantity(text, &[("m", 1), ("min", 1), ("h", 60), ("d", 1440)]).or_else(clock);
        minutes.map(Self).ok_or("expected a time with its unit, such as 30m, 2h, 1d or 02:30:00")
    }
}

impl FromStr for Memory {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let prefix = text.trim_end_matches(['b', 'B']).trim_end_matches('i');
        let size = quantity(prefix, &[("m", 1), ("g", 1 << 10), ("t", 1 << 20)]);
        size.map(Self).ok_or("expected memory with its unit, such as 500M or 4G")
    }
}

impl TryFrom<String> for WallTime {
    type Error = &'static str;

    fn try_from(text: String) -> std::result::Result<Self, Self::Error> {
        text.parse()
    }
}

impl TryFrom<String> for Memory {
    type Error = &'static str;

    fn try_from(text: String) -> std::result::Result<Self, Self::Error> {
        text.parse()
    }
}
