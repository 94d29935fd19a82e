//! A study's tables in the paper's layout: a table per P, a block per truth, a row per n.

use std::collections::BTreeMap;

use gaussnet_core::results::{Contrast, Metric, Outcome, Published};

use super::entry::{Entry, Footnotes};
use super::grid::{Grid, factor_label};
use super::measures::{Measure, leading_and_further, network_label, shown_networks};
use crate::words::{UNDEFINED, grouped, join, number};
use crate::{Row, Rows, Table};

/// The most metrics in one table, so that it fits a page.
const MOST_METRICS: usize = 5;

/// All the tables of a study that do not depend on the machine.
pub struct Tables<'a> {
    pub leading: Vec<Table>,
    /// Paired differences between methods, in the leading metrics.
    pub contrasts: Vec<Table>,
    pub further: Vec<Table>,
    /// Every metric that the tables show.
    pub metrics: Vec<Measure<'a>>,
}

impl<'a> Tables<'a> {
    pub fn new(grid: &Grid<'a>) -> Self {
        let layout = Layout::new(grid);
        let (leading, further) = leading_and_further(grid.results);
        let mut parts: Vec<&[Measure]> = leading.chunks(MOST_METRICS).collect();
        if parts.is_empty() {
            // Before any fit has succeeded there are still the counts to show.
            parts.push(&[]);
        }
        let mut tables = Self {
            leading: parts.iter().flat_map(|part| layout.results(part, true)).collect(),
            contrasts: parts.iter().flat_map(|part| layout.contrasts(part)).collect(),
            further: further.chunks(MOST_METRICS).flat_map(|m| layout.results(m, false)).collect(),
            metrics: [&leading[..], &further].concat(),
        };
        let all = tables.leading.iter_mut().chain(&mut tables.contrasts).chain(&mut tables.further);
        let flag = if grid.incomplete().is_some() { "INCOMPLETE. " } else { "" };
        for (i, table) in all.enumerate() {
            table.caption = format!("Table {}. {flag}{}", i + 1, table.caption);
        }
        tables
    }
}

/// The tables cut to `most` rows in all.
pub fn first_rows(tables: Vec<Table>, most: usize) -> Vec<Table> {
    let (count, mut room) = (tables.len(), most);
    let mut kept = Vec::new();
    for mut table in tables {
        if room == 0 {
            break;
        }
        table.truncate(room, "tables.md");
        room -= table.row_count();
        kept.push(table);
    }
    let left_out = count - kept.len();
    if let Some(last) = kept.last_mut().filter(|_| left_out > 0) {
        last.notes.push(format!("… and {left_out} more tables: see tables.md."));
    }
    kept
}

/// The time that fits took.
pub fn times(grid: &Grid) -> Vec<Table> {
    let outcomes = grid.results.outcomes.iter().filter(|outcome| outcome.seconds.is_some());
    let header = ["Method", "Seconds per fit", "Microseconds per iteration"].map(String::from);
    Layout::new(grid).arrange(
        outcomes.collect(),
        |o| o.cell,
        "Mean times",
        &header,
        |o, _| {
            let per_fit = o.seconds.map(|time| number(time.value));
            let per_iteration = o.seconds_per_iteration.map(|time| number(1e6 * time.value));
            let cells = [Some(grid.method(o.method).into()), per_fit, per_iteration];
            vec![Row { cells: cells.map(Option::unwrap_or_default).into(), aside: false }]
        },
    )
}

/// The part that each factor plays.
struct Layout<'g, 'a> {
    grid: &'g Grid<'a>,
    per_table: Vec<&'a str>,
    per_block: Vec<&'a str>,
    per_row: Vec<&'a str>,
    published: BTreeMap<(usize, usize), Vec<&'a Published>>,
}

impl<'g, 'a> Layout<'g, 'a> {
    fn new(grid: &'g Grid<'a>) -> Self {
        let sizes = grid.combinations(&["p"]);
        let table_per_size = sizes <= 6 && grid.results.cells.len() >= 4 * sizes;
        let (per_table, rest): (Vec<&str>, Vec<&str>) =
            grid.varying.iter().partition(|&&factor| factor == "p" && table_per_size);
        let (mut per_block, mut per_row): (Vec<&str>, Vec<&str>) =
            rest.iter().partition(|factor| ["truth", "dependence"].contains(factor));
        per_block.sort_by_key(|&factor| factor != "truth");
        if per_row == ["p"] && !per_block.is_empty() {
            per_block.append(&mut per_row);
        }
        if per_row.contains(&"p") { &mut per_row } else { &mut per_block }.extend(&grid.implied);
        let published = grouped(&grid.results.published, |p| (p.cell, p.method));
        Self { grid, per_table, per_block, per_row, published: published.into_iter().collect() }
    }

    /// Sorts items into tables and blocks, and puts each one's levels before its `rows`.
    fn arrange<T: Copy>(
        &self,
        items: Vec<T>,
        cell: fn(T) -> usize,
        subject: &str,
        header: &[String],
        rows: impl Fn(T, &mut Footnotes) -> Vec<Row>,
    ) -> Vec<Table> {
        let grid = self.grid;
        let table = |(_, items): (_, Vec<T>)| {
            let design = grid.phrase(cell(items[0]), &[&self.per_table[..], &grid.fixed].concat());
            let mut notes = Footnotes::default();
            let mut blocks = Vec::new();
            for (levels, items) in grouped(items, |&item| grid.phrase(cell(item), &self.per_block))
            {
                let by_truth = self.per_block.contains(&"truth");
                let heading = if by_truth { format!("Underlying truth: {levels}") } else { levels };
                let mut block = Rows { heading, rows: Vec::new() };
                for (cell, items) in grouped(items, |&item| cell(item)) {
                    let mut levels = grid.levels(cell, &self.per_row);
                    for mut row in items.into_iter().flat_map(|item| rows(item, &mut notes)) {
                        row.cells.splice(0..0, levels.iter_mut().map(std::mem::take));
                        block.rows.push(row);
                    }
                }
                blocks.push(block);
            }
            let factors = self.per_row.iter().map(|factor| factor_label(factor).to_owned());
            without_empty_columns(Table {
                caption: join([subject, &design], "; ") + ".",
                header: factors.chain(header.iter().cloned()).collect(),
                blocks,
                notes: notes.into_lines(),
            })
        };
        grouped(items, |&item| grid.levels(cell(item), &self.per_table))
            .into_iter()
            .map(table)
            .collect()
    }

    /// Tables of these metrics. The leading ones list every outcome, with its counts.
    fn results(&self, measures: &[Measure], leading: bool) -> Vec<Table> {
        let results = self.grid.results;
        let wanted = |name: &str| measures.iter().any(|measure| measure.name == name);
        let listed = |outcome: &&Outcome| {
            leading
                || outcome.metrics.iter().any(|metric| wanted(&metric.name))
                || self.published_for(outcome).any(|published| wanted(&published.metric))
        };
        let of_network = |measure: &Measure| {
            let mut metrics = results.outcomes.iter().flat_map(|outcome| &outcome.metrics);
            metrics.any(|metric| metric.name == measure.name && !metric.network.is_empty())
                || results
                    .published
                    .iter()
                    .any(|p| p.metric == measure.name && !p.network.is_empty())
        };
        let (of_network, of_fit): (Vec<Measure>, Vec<Measure>) =
            measures.iter().partition(|measure| of_network(measure));

        let mut header = vec!["Method".to_owned(), "Source".to_owned()];
        header.extend(of_fit.iter().map(Measure::heading));
        header.push("Network".into());
        header.extend(of_network.iter().map(Measure::heading));
        header.extend(["Run", "Failed", "Unconverged"].map(String::from));
        let subject = match (&results.methods[..], leading) {
            ([method], true) => format!("Results of {}", method.name),
            (_, true) => "Results".into(),
            (_, false) => "Further measures".into(),
        };
        let outcomes = self.grid.outcomes().filter(listed).collect();
        self.arrange(
            outcomes,
            |outcome| outcome.cell,
            &subject,
            &header,
            |outcome, notes| {
                let published = self.published_for(outcome).filter(|p| wanted(&p.metric)).collect();
                let entry = Entry { outcome, published, of_fit: &of_fit, of_network: &of_network };
                let mut rows = entry.rows(notes);
                let several = self.grid.has_several_methods();
                let mut method = if several { self.grid.method(outcome.method) } else { "" };
                let mut counts = counts(outcome);
                for row in &mut rows {
                    row.cells.insert(0, std::mem::take(&mut method).into());
                    row.cells.extend(std::mem::take(&mut counts));
                }
                rows
            },
        )
    }

    fn published_for(&self, outcome: &Outcome) -> impl Iterator<Item = &'a Published> {
        self.published.get(&(outcome.cell, outcome.method)).into_iter().flatten().copied()
    }

    fn contrasts(&self, measures: &[Measure]) -> Vec<Table> {
        let all = self.grid.results.contrasts.iter().filter(|c| c.metric.summary.is_some());
        let is_of = |c: &Contrast, measure: &Measure| c.metric.name == measure.name;
        let wanted = all.filter(|c| measures.iter().any(|measure| is_of(c, measure)));
        let pairs = grouped(wanted, |c| (c.cell, c.method, c.reference));
        let mut header = vec!["Difference".to_owned(), "Network".to_owned()];
        header.extend(measures.iter().map(Measure::heading));

        let subject = "Mean differences between methods on the same data";
        let mut tables = self.arrange(
            pairs.iter().collect(),
            |pair| pair.0.0,
            subject,
            &header,
            |pair, _| {
                let ((_, method, reference), contrasts) = pair;
                let mut name =
                    format!("{} − {}", self.grid.method(*method), self.grid.method(*reference));
                let mut networks = shown_networks(contrasts.iter().map(|c| &c.metric));
                networks.extend(networks.is_empty().then_some(""));
                let row = |(k, network): (usize, &&str)| {
                    let here =
                        |m: &Metric| m.network == *network || (k == 0 && m.network.is_empty());
                    let values = measures.iter().map(|measure| {
                        let found = contrasts.iter().find(|c| is_of(c, measure) && here(&c.metric));
                        found
                            .map(|contrast| difference(measure, &contrast.metric))
                            .unwrap_or_default()
                    });
                    let labels = [std::mem::take(&mut name), network_label(network)];
                    Row { cells: labels.into_iter().chain(values).collect(), aside: false }
                };
                networks.iter().enumerate().map(row).collect()
            },
        );
        let note =
            "After ± stands the Monte Carlo standard error. * The 95% interval excludes zero.";
        tables.iter_mut().for_each(|table| table.notes.push(note.into()));
        tables
    }
}

fn difference(measure: &Measure, metric: &Metric) -> String {
    let Some(summary) = metric.summary else { return UNDEFINED.into() };
    let Some(error) = summary.mcse else { return measure.show(summary.value) };
    let clear = if summary.lower > 0.0 || summary.upper < 0.0 { " *" } else { "" };
    format!("{} ± {}{clear}", measure.show(summary.value), measure.show(error))
}

/// The fits that ran, failed and did not converge, each blank if there is nothing to tell.
fn counts(outcome: &Outcome) -> [String; 3] {
    let Outcome { planned, ok, failed, unconverged, .. } = *outcome;
    let run = (ok + failed < planned).then(|| format!("{} of {planned}", ok + failed));
    let unless_zero = |count: usize| (count > 0).then(|| count.to_string());
    [run, unless_zero(failed), unless_zero(unconverged)].map(Option::unwrap_or_default)
}

fn without_empty_columns(mut table: Table) -> Table {
    for j in (0..table.header.len()).rev() {
        if table.blocks.iter().flat_map(|block| &block.rows).all(|row| row.cells[j].is_empty()) {
            table.header.remove(j);
            for row in table.blocks.iter_mut().flat_map(|block| &mut block.rows) {
                row.cells.remove(j);
            }
        }
    }
    table
}
