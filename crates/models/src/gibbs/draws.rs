//! Evenly thinned draws of the partial correlations, for their intervals.

use gaussnet_core::linalg::partial_correlations;
use gaussnet_core::{Matrix, Result, pair_count};

/// Draws are stored as multiples of 1/`UNIT`, in two bytes each.
const UNIT: f64 = i16::MAX as f64;
const BYTES_PER_CHAIN: usize = 40 << 20;

/// One chain's draws. When the store fills, every other draw is dropped.
pub(crate) struct Draws {
    draws: Vec<Vec<i16>>,
    capacity: usize,
    stride: usize,
    seen: usize,
}

impl Draws {
    pub fn new(p: usize) -> Self {
        let capacity = (BYTES_PER_CHAIN / (2 * pair_count(p))).clamp(20, 500).next_multiple_of(2);
        Self { draws: Vec::new(), capacity, stride: 1, seen: 0 }
    }

    /// Counts a draw, and asks for its precision matrix only if it is to be stored.
    pub fn offer(&mut self, precision: impl FnOnce() -> Result<Matrix>) -> Result<()> {
        if self.seen.is_multiple_of(self.stride) {
            if self.draws.len() == self.capacity {
                self.draws = std::mem::take(&mut self.draws).into_iter().step_by(2).collect();
                self.stride *= 2;
            }
            let partial = partial_correlations(&precision()?);
            self.draws.push(
                partial.iter().map(|rho| (rho * UNIT + 0.5f64.copysign(*rho)) as i16).collect(),
            );
        }
        self.seen += 1;
        Ok(())
    }

    /// The central 95% interval of each pair over all chains, if they stored draws.
    pub fn intervals<'a>(chains: impl Iterator<Item = &'a Self>) -> Option<Vec<[f64; 2]>> {
        let draws: Vec<&Vec<i16>> = chains.flat_map(|chain| &chain.draws).collect();
        let (pairs, tail) = (draws.first()?.len(), draws.len() / 40);
        let mut values = Vec::with_capacity(draws.len());
        let interval = |pair: usize| {
            values.clear();
            values.extend(draws.iter().map(|draw| draw[pair]));
            [tail, draws.len() - 1 - tail]
                .map(|k| f64::from(*values.select_nth_unstable(k).1) / UNIT)
        };
        Some((0..pairs).map(interval).collect())
    }
}
