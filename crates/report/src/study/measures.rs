//! How each metric is named, explained and shown.

use gaussnet_core::results::{Metric, Outcome, StudyResults, Summary};

use crate::words::{distinct, fixed, join, number};

/// How a metric's values are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    /// A share of replicates, as a percentage.
    Percent,
    /// A number between 0 and 1.
    Share,
    /// Any number.
    Plain,
}

/// A metric as a reader meets it.
#[derive(Debug, Clone, Copy)]
pub struct Measure<'a> {
    pub name: &'a str,
    pub label: &'a str,
    pub title: &'a str,
    pub unit: Unit,
    /// What its value and interval are, over replicates.
    pub summary: &'a str,
    pub meaning: &'a str,
}

const WILSON: &str = "percentage of replicates, with its 95% Wilson interval";
const MEDIAN: &str = "median, with the 95% empirical interval of the replicates";
const MEAN: &str = "mean, with its 95% confidence interval";

#[rustfmt::skip]
const KNOWN: [Measure; 11] = [
    known("ep", "EP", "Empirical power", Unit::Percent, WILSON, "How often the verdict, identical or differential, is the true one."),
    known("rejection", "Rejection", "Rejection rate", Unit::Percent, WILSON, "How often the networks are called different: the false-positive rate if they are identical, and the power if not."),
    known("tp", "TP", "True positives", Unit::Share, MEDIAN, "The share of true edges that are found."),
    known("tn", "TN", "True negatives", Unit::Share, MEDIAN, "The share of absent edges that are left out."),
    known("cc", "CC", "Correct connections", Unit::Share, MEDIAN, "The share of all pairs that are called correctly."),
    known("f1", "F1", "F1 score", Unit::Share, MEAN, "The harmonic mean of the called edges' precision and recall."),
    known("auc", "AUC", "Area under the ROC curve", Unit::Share, MEAN, "The chance that a true edge gets a higher probability than an absent one."),
    known("pr_auc", "PR AUC", "Precision-recall area", Unit::Share, MEAN, "The average precision of the edges, ranked by their probabilities."),
    known("brier", "Brier", "Brier score", Unit::Plain, MEAN, "The mean squared error of the edge probabilities. Lower is better."),
    known("fdr", "FDR", "False discovery rate", Unit::Share, MEAN, "The share of the pairs called different that do not differ."),
    known("edge_power", "Edge power", "Power per edge", Unit::Share, MEAN, "The share of the pairs that differ that are called different."),
];

/// What leads a study that does not say, if it has any of them.
const USUAL: [&str; 5] = ["ep", "rejection", "tp", "tn", "cc"];

const fn known(
    name: &'static str,
    label: &'static str,
    title: &'static str,
    unit: Unit,
    summary: &'static str,
    meaning: &'static str,
) -> Measure<'static> {
    Measure { name, label, title, unit, summary, meaning }
}

impl<'a> Measure<'a> {
    pub fn named(name: &'a str) -> Self {
        KNOWN.into_iter().find(|known| known.name == name).unwrap_or(Measure {
            name,
            label: name,
            title: name,
            unit: Unit::Plain,
            summary: MEAN,
            meaning: "A number that the method reports.",
        })
    }

    /// A column's or an axis's title.
    pub fn heading(&self) -> String {
        format!("{}{}", self.label, if self.unit == Unit::Percent { " (%)" } else { "" })
    }

    /// What a stored value is multiplied by when shown.
    pub fn multiplier(&self) -> f64 {
        if self.unit == Unit::Percent { 100.0 } else { 1.0 }
    }

    pub fn show(&self, value: f64) -> String {
        match self.unit {
            Unit::Percent => fixed(100.0 * value, 1),
            Unit::Share => fixed(value, 3),
            Unit::Plain => number(value),
        }
    }

    pub fn show_with(&self, value: f64, interval: Option<[f64; 2]>) -> String {
        match interval {
            Some([lower, upper]) if lower.is_finite() && upper.is_finite() => {
                format!("{} ({}, {})", self.show(value), self.show(lower), self.show(upper))
            }
            _ => self.show(value),
        }
    }

    pub fn show_summary(&self, summary: &Summary) -> String {
        self.show_with(summary.value, Some([summary.lower, summary.upper]))
    }
}

/// The metrics that lead the tables and are drawn, and then all the others.
pub fn leading_and_further(results: &StudyResults) -> (Vec<Measure<'_>>, Vec<Measure<'_>>) {
    let metrics = results.outcomes.iter().flat_map(|outcome| &outcome.metrics);
    let defined = metrics.filter(|metric| metric.summary.is_some()).map(|m| m.name.as_str());
    let mut names = distinct(defined.chain(results.published.iter().map(|p| p.metric.as_str())));
    names.sort_by_key(|&name| KNOWN.iter().position(|k| k.name == name).unwrap_or(KNOWN.len()));

    let mut leading: Vec<&str> = results.show.iter().map(String::as_str).collect();
    if leading.is_empty() {
        leading.extend(names.iter().filter(|name| USUAL.contains(name)));
        // With the truth known, either one gives the other.
        if leading.contains(&"ep") {
            leading.retain(|&name| name != "rejection");
        }
    }
    if leading.is_empty() {
        leading.extend(names.iter().take(4));
    }
    names.retain(|name| !leading.contains(name));
    let measures = |names: Vec<_>| names.into_iter().map(Measure::named).collect();
    (measures(leading), measures(names))
}

/// What the values and intervals of these metrics are.
pub fn key(measures: &[Measure]) -> String {
    let sentence = |(summary, alike): (&str, Vec<&Measure>)| {
        format!("{}: {summary}.", join(alike.iter().map(|measure| measure.label), ", "))
    };
    join(crate::words::grouped(measures, |measure| measure.summary).into_iter().map(sentence), " ")
}

/// An outcome's metric of one network, or of the whole fit if `network` is empty.
pub fn find<'a>(outcome: &'a Outcome, network: &str, name: &str) -> Option<&'a Metric> {
    outcome.metrics.iter().find(|metric| metric.network == network && metric.name == name)
}

/// Of the scored networks, those that are shown. As in the paper, the common network stands for
/// the groups' own when the truth is identical, which is the only case in which it is scored.
pub fn shown_networks<'a>(metrics: impl IntoIterator<Item = &'a Metric>) -> Vec<&'a str> {
    let scored = metrics.into_iter().filter(|metric| !metric.network.is_empty());
    let mut networks = distinct(scored.map(|metric| metric.network.as_str()));
    if networks.contains(&"common") {
        networks.retain(|network| !network.starts_with('x'));
    }
    networks
}

/// A network's name as the paper prints it.
pub fn network_label(network: &str) -> String {
    network.strip_prefix('x').map_or_else(|| network.into(), |number| format!("X{number}"))
}
