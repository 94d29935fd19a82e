//! One cell's rows in summary: each method's metrics, and the differences between methods.

use std::collections::BTreeMap;

use gaussnet_core::results::{Contrast, Metric, Outcome};
use gaussnet_metrics::{Statistic, mean, paired_difference};

use crate::store::Rows;
use crate::{Job, State, Study};

/// The most reasons for failure that an outcome lists.
const REASONS: usize = 5;

/// Up to this many methods, every pair is compared. Past it, each is compared with the first.
const ALL_PAIRS_UP_TO: usize = 10;

pub fn outcome(study: &Study, job: &Job, rows: &Rows) -> Outcome {
    let metric = |((network, name), values): &((String, String), Vec<f64>)| {
        let statistic = Some(Statistic::of(name)).filter(|&it| it != Statistic::Recorded)?;
        let summary = statistic.summarise(values);
        Some(Metric { network: network.clone(), name: name.clone(), summary })
    };
    let per_iteration = |iterations: &[f64]| {
        let each = rows.seconds.iter().zip(iterations).map(|(seconds, count)| seconds / count);
        mean(&each.filter(|x| x.is_finite()).collect::<Vec<_>>())
    };
    let converged = rows.column("", "converged").unwrap_or_default();
    Outcome {
        cell: job.cell,
        method: job.method,
        planned: study.replicates,
        ok: rows.states.iter().filter(|&&state| state == State::Done).count(),
        failed: rows.reasons.len(),
        unconverged: converged.iter().filter(|&&flag| flag == 0.0).count(),
        failures: commonest(rows.reasons.values()),
        metrics: rows.columns.iter().filter_map(metric).collect(),
        seconds: mean(&rows.seconds),
        seconds_per_iteration: rows.column("", "iterations").and_then(per_iteration),
        charts: if study.charts { rows.charts.clone() } else { Vec::new() },
    }
}

fn commonest<'a>(reasons: impl Iterator<Item = &'a String>) -> Vec<(String, usize)> {
    let mut counts = BTreeMap::new();
    reasons.for_each(|reason| *counts.entry(reason).or_insert(0) += 1);
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    counts.into_iter().take(REASONS).map(|(reason, count)| (reason.clone(), count)).collect()
}

/// Each later method minus each earlier one, or each method minus the study's `reference`.
pub fn contrasts(study: &Study, cell: &[(&Job, Rows)]) -> Vec<Contrast> {
    let only = study.reference.or((study.methods.len() > ALL_PAIRS_UP_TO).then_some(0));
    let mut contrasts = Vec::new();
    for (base, base_rows) in cell.iter().filter(|(job, _)| only.is_none_or(|k| k == job.method)) {
        let compared =
            |method| if only.is_some() { method != base.method } else { method > base.method };
        for (job, rows) in cell.iter().filter(|(job, _)| compared(job.method)) {
            for ((network, name), values) in &rows.columns {
                if Statistic::of(name) != Statistic::Recorded
                    && let Some(subtracted) = base_rows.column(network, name)
                {
                    let summary = paired_difference(values, subtracted);
                    let metric = Metric { network: network.clone(), name: name.clone(), summary };
                    let (cell, method, reference) = (job.cell, job.method, base.method);
                    contrasts.push(Contrast { cell, method, reference, metric });
                }
            }
        }
    }
    contrasts
}
