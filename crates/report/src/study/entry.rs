//! One outcome's rows in a table, with the published values under ours.

use gaussnet_core::results::{Metric, Outcome, Published};

use super::measures::{Measure, find, network_label, shown_networks};
use crate::Row;
use crate::words::{UNDEFINED, distinct};

/// One outcome's part of a table.
pub struct Entry<'a> {
    pub outcome: &'a Outcome,
    pub published: Vec<&'a Published>,
    pub of_fit: &'a [Measure<'a>],
    pub of_network: &'a [Measure<'a>],
}

impl Entry<'_> {
    /// A row per network, each above its published row: the source, the whole fit's metrics,
    /// the network and its metrics.
    pub fn rows(&self, notes: &mut Footnotes) -> Vec<Row> {
        let wanted = |metric: &&Metric| self.of_network.iter().any(|m| m.name == metric.name);
        let ours = shown_networks(self.outcome.metrics.iter().filter(wanted));
        let theirs = self.published.iter().map(|published| published.network.as_str());
        let mut networks = distinct(ours.into_iter().chain(theirs.filter(|name| !name.is_empty())));
        networks.extend(networks.is_empty().then_some(""));

        let mut rows = Vec::new();
        for (k, network) in networks.into_iter().enumerate() {
            let cells = |source: &str, value: &mut dyn FnMut(&str, &Measure) -> String| {
                let mut cells = vec![source.to_owned()];
                cells.extend(
                    self.of_fit.iter().map(|m| if k == 0 { value("", m) } else { String::new() }),
                );
                cells.push(network_label(network));
                cells.extend(self.of_network.iter().map(|measure| value(network, measure)));
                cells
            };
            let source = if self.published.is_empty() { "" } else { "this run" };
            rows.push(Row {
                cells: cells(source, &mut |n, m| self.ours(n, m, notes)),
                aside: false,
            });
            if self
                .published
                .iter()
                .any(|p| p.network == network || (k == 0 && p.network.is_empty()))
            {
                let cells = cells("published", &mut |n, m| self.theirs(n, m, notes));
                rows.push(Row { cells, aside: true });
            }
        }
        rows
    }

    fn ours(&self, network: &str, measure: &Measure, notes: &mut Footnotes) -> String {
        match find(self.outcome, network, measure.name).map(|metric| metric.summary) {
            Some(Some(summary)) if summary.count < self.outcome.ok => {
                let note = "Undefined in some replicates, which this value leaves out.";
                measure.show_summary(&summary) + &notes.mark(note)
            }
            Some(Some(summary)) => measure.show_summary(&summary),
            None if self.outcome.ok > 0 => String::new(),
            _ => UNDEFINED.into(),
        }
    }

    fn theirs(&self, network: &str, measure: &Measure, notes: &mut Footnotes) -> String {
        let found =
            self.published.iter().find(|p| p.network == network && p.metric == measure.name);
        let Some(published) = found else { return String::new() };
        if !published.table.is_empty() && !notes.sources.contains(&published.table) {
            notes.sources.push(published.table.clone());
        }
        let mark =
            if published.note.is_empty() { String::new() } else { notes.mark(&published.note) };
        measure.show_with(published.value, published.interval) + &mark
    }
}

/// What one table has to say below its rows.
#[derive(Default)]
pub struct Footnotes {
    numbered: Vec<String>,
    /// The published tables that its values come from.
    sources: Vec<String>,
}

impl Footnotes {
    /// The mark that refers to this note.
    fn mark(&mut self, note: &str) -> String {
        let place = self.numbered.iter().position(|known| known == note).unwrap_or_else(|| {
            self.numbered.push(note.into());
            self.numbered.len() - 1
        });
        format!(" [{}]", place + 1)
    }

    pub fn into_lines(self) -> Vec<String> {
        let sources = (!self.sources.is_empty()).then(|| {
            format!("Published values are from the source's table {}.", self.sources.join(", "))
        });
        let numbered =
            self.numbered.iter().enumerate().map(|(i, note)| format!("[{}] {note}", i + 1));
        sources.into_iter().chain(numbered).collect()
    }
}
