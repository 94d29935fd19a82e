//! What a chain remembers of one network.

use gaussnet_core::Result;

use super::vectors::padded;
use super::{Draws, EdgeSums, NodeDraws, State, Trace};

/// One chain's record of one network.
pub(crate) struct Tally {
    pub(super) edges: EdgeSums,
    /// The sums of Ω's entries, as [`State::add_entries_to`] lays them out, and of its diagonal.
    entries: Vec<f64>,
    diagonal: Vec<f64>,
    pub(super) kept: Trace,
    /// Sweeps so far, kept or not.
    pub(super) sweeps: usize,
    pub(super) detail: Option<Detail>,
}

/// What charts and intervals need.
pub(super) struct Detail {
    /// From the chain's start.
    pub trace: Trace,
    pub nodes: NodeDraws,
    pub pairs: Option<Draws>,
}

impl Tally {
    pub fn new(state: &impl State, detail: bool) -> Self {
        let p = state.p();
        let detail = detail.then(|| {
            let mut trace = Trace::new(p);
            trace.extend(state);
            Detail { trace, nodes: NodeDraws::new(), pairs: Some(Draws::new(p)) }
        });
        Self {
            edges: EdgeSums::new(p),
            entries: vec![0.0; p * padded(p)],
            diagonal: vec![0.0; p],
            kept: Trace::new(p),
            sweeps: 0,
            detail,
        }
    }

    /// Stores no draws for the intervals of pairs.
    pub(super) fn without_intervals(mut self) -> Self {
        self.detail.iter_mut().for_each(|detail| detail.pairs = None);
        self
    }

    pub fn record(&mut self, state: &impl State, keep: bool) -> Result<()> {
        self.sweeps += 1;
        if keep {
            self.kept.extend(state);
            self.edges.add(state.inclusion().iter().copied());
            state.add_entries_to(&mut self.entries);
            self.diagonal.iter_mut().zip(state.diagonal()).for_each(|(sum, x)| *sum += x);
        }
        let Some(detail) = &mut self.detail else { return Ok(()) };
        detail.trace.extend(state);
        if keep {
            let diagonal = state.diagonal();
            detail.nodes.offer(state.p(), |link| {
                state.for_each_entry(|i, j, value, edge| {
                    link(i, j, -value / (diagonal[i] * diagonal[j]).sqrt(), edge);
                });
            });
            if let Some(draws) = &mut detail.pairs {
                draws.offer(|| Ok(state.precision()))?;
            }
        }
        Ok(())
    }

    /// Counts every sweep so far as burn-in.
    pub fn discard(&mut self) {
        let p = self.diagonal.len();
        (self.edges, self.kept) = (EdgeSums::new(p), Trace::new(p));
        self.entries.fill(0.0);
        self.diagonal.fill(0.0);
        if let Some(detail) = &mut self.detail {
            detail.nodes = NodeDraws::new();
            detail.pairs.iter_mut().for_each(|draws| *draws = Draws::new(p));
        }
    }

    /// The sum of ω_ij over the kept sweeps.
    pub(super) fn sum(&self, i: usize, j: usize) -> f64 {
        let row = padded(self.diagonal.len());
        if i == j { self.diagonal[i] } else { self.entries[i.max(j) * row + i.min(j)] }
    }
}
