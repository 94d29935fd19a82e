//! A study's factors: which vary, and how their levels read.

use gaussnet_core::results::{Outcome, StudyResults};
use serde_json::Value;

use crate::words::{counted, distinct, join, setting, thousands};

/// A study's results with its factors sorted out.
pub struct Grid<'a> {
    pub results: &'a StudyResults,
    /// The factors with more than one level, except those that are `implied`.
    pub varying: Vec<&'a str>,
    /// Numbers, such as edge counts, that only follow from P and the truth.
    pub implied: Vec<&'a str>,
    /// The factors with the same level in every cell.
    pub fixed: Vec<&'a str>,
}

/// A factor's name as the paper prints it.
pub fn factor_label(factor: &str) -> &str {
    if factor == "p" { "P" } else { factor }
}

impl<'a> Grid<'a> {
    pub fn new(results: &'a StudyResults) -> Self {
        let grid = Self { results, varying: Vec::new(), implied: Vec::new(), fixed: Vec::new() };
        let factors = results.factors.iter().map(String::as_str);
        let (changing, fixed): (Vec<&str>, _) =
            factors.partition(|factor| grid.combinations(&[factor]) > 1);
        let (implied, varying) = changing.into_iter().partition(|&factor| {
            !["p", "n"].contains(&factor)
                && (0..results.cells.len()).any(|cell| grid.number(cell, factor).is_some())
                && grid.combinations(&["p", "truth", factor]) == grid.combinations(&["p", "truth"])
        });
        Self { results, varying, implied, fixed }
    }

    pub fn title(&self) -> &'a str {
        let StudyResults { title, name, .. } = self.results;
        if title.is_empty() { name } else { title }
    }

    /// A cell's level of a factor, or empty if the cell leaves it at its default.
    pub fn level(&self, cell: usize, factor: &str) -> String {
        self.results.cells[cell].levels.get(factor).map(setting).unwrap_or_default()
    }

    pub fn levels(&self, cell: usize, factors: &[&str]) -> Vec<String> {
        factors.iter().map(|factor| self.level(cell, factor)).collect()
    }

    /// A cell's level of a factor, if it is a number.
    pub fn number(&self, cell: usize, factor: &str) -> Option<f64> {
        self.results.cells[cell].levels.get(factor)?.as_f64()
    }

    /// The number of distinct combinations that the cells have of these factors.
    pub fn combinations(&self, factors: &[&str]) -> usize {
        distinct((0..self.results.cells.len()).map(|cell| self.levels(cell, factors))).len()
    }

    /// A cell's levels of these factors in words, such as "P = 10, identical networks".
    pub fn phrase(&self, cell: usize, factors: &[&str]) -> String {
        let phrase = |&factor: &&str| match (factor, self.level(cell, factor)) {
            (_, level) if level.is_empty() => level,
            ("truth", level) => format!("{level} networks"),
            ("dependence", level) => format!("{level} populations"),
            ("generator", level) => level,
            (_, level) => format!("{} = {level}", factor_label(factor)),
        };
        join(factors.iter().map(phrase), ", ")
    }

    /// The same in fewer words, for a list of many cells.
    pub fn brief(&self, cell: usize, factors: &[&str]) -> String {
        let brief = |&factor: &&str| match self.results.cells[cell].levels.get(factor) {
            Some(Value::String(level)) => level.clone(),
            Some(Value::Bool(true)) => factor.into(),
            Some(Value::Bool(false)) => String::new(),
            _ => self.phrase(cell, &[factor]),
        };
        join(factors.iter().map(brief), ", ")
    }

    pub fn method(&self, method: usize) -> &'a str {
        &self.results.methods[method].name
    }

    pub fn has_several_methods(&self) -> bool {
        self.results.methods.len() > 1
    }

    /// What tells one outcome from the others.
    pub fn outcome_phrase(&self, outcome: &Outcome) -> String {
        let method = if self.has_several_methods() { self.method(outcome.method) } else { "" };
        join([&self.phrase(outcome.cell, &self.varying), method], ", ")
    }

    /// The outcomes, without those of methods that skip a cell.
    pub fn outcomes(&self) -> impl Iterator<Item = &'a Outcome> + use<'a> {
        self.results.outcomes.iter().filter(|outcome| outcome.planned > 0)
    }

    /// A count summed over all outcomes.
    pub fn total(&self, count: fn(&Outcome) -> usize) -> usize {
        self.results.outcomes.iter().map(count).sum()
    }

    /// A warning, if some of the planned fits have not run.
    pub fn incomplete(&self) -> Option<String> {
        let (done, planned) = (self.total(|o| o.ok + o.failed), self.total(|o| o.planned));
        (done < planned).then(|| {
            format!("INCOMPLETE: only {} of {} have run.", thousands(done), counted(planned, "fit"))
        })
    }

    /// Where the numbers come from, in a sentence.
    pub fn origin(&self) -> String {
        let StudyResults { name, replicates, seed, version, .. } = self.results;
        let replicates = counted(*replicates, "replicate");
        format!("Study {name}: {replicates} a cell, seed {seed}, gaussnet {version}.")
    }
}
