//! The default prior: exact zeros, and graphs whose density and hubs are learned.
//!
//! Most pairs are edges with one common probability, which is uniform up to a ceiling: without one,
//! edges that the data cannot judge multiply each other. A few variables are hubs, each with a
//! higher probability of its own for all its pairs. So a hub's edges do not make others likelier.

use gaussnet_core::{Rng, pair_count};
use rand::RngExt;
use rand_distr::Exp1;

use super::choose;

/// The ceiling is this edge probability, or that of the prior's mean degree if it is lower.
const MOST_DENSITY: f64 = 0.35;

/// An absent edge has ω_ij = 0, a present one ω_ij ~ N(0, ν²), and ω_jj is exponential, all
/// restricted to positive definite Ω.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SparsePrior {
    /// The values that the slab's standard deviation ν can have, each as likely.
    pub slabs: [f64; 6],
    /// The rate of the diagonal's exponential distribution.
    pub diagonal_rate: f64,
    /// The largest mean degree of the variables that are not hubs.
    pub most_degree: f64,
    /// The edge probabilities that a hub can have, if they are above the ceiling.
    pub hub_rates: &'static [f64],
    /// Each variable's odds of being a hub with a given probability, times the number of variables.
    pub hubs: f64,
    /// The probability of every edge, or `None` for probabilities that are learned.
    pub pi: Option<f64>,
}

impl Default for SparsePrior {
    fn default() -> Self {
        let slabs = [0.22, 0.27, 0.34, 0.43, 0.54, 0.67];
        let hub_rates = &[0.15, 0.3, 0.5, 0.75, 0.95];
        Self { slabs, diagonal_rate: 0.5, most_degree: 7.0, hub_rates, hubs: 0.002, pi: None }
    }
}

/// The present edge probabilities of one chain.
#[derive(Debug, Clone)]
pub struct EdgePrior {
    /// The common probability, and then those that a hub can have, in increasing order.
    pub rates: Vec<f64>,
    /// Each variable's place in `rates`. A pair has the higher of its two.
    pub levels: Vec<usize>,
    /// The most that the common probability can be.
    pub ceiling: f64,
    /// The log prior odds of each of a hub's levels against not being one.
    hub: f64,
}

impl EdgePrior {
    /// With no hub yet.
    pub fn new(prior: &SparsePrior, p: usize) -> Self {
        let ceiling = MOST_DENSITY.min(prior.most_degree / p as f64);
        let hubs = prior.hub_rates.iter().copied().filter(|&rate| rate > ceiling);
        let rates = match prior.pi {
            Some(pi) => vec![pi],
            None => [0.5 * ceiling].into_iter().chain(hubs).collect(),
        };
        Self { rates, levels: vec![0; p], ceiling, hub: libm::log(prior.hubs / p as f64) }
    }

    /// The prior odds of each of this variable's edges, unless the other end's are higher.
    pub fn odds(&self, j: usize) -> f64 {
        let rate = self.rates[self.levels[j]];
        rate / (1.0 - rate)
    }

    /// Draws the common probability and each variable's level, given each one's neighbours.
    pub fn draw<I: Iterator<Item = usize>>(
        &mut self,
        neighbours: impl Fn(usize) -> I,
        rng: &mut Rng,
    ) {
        let (p, count) = (self.levels.len(), self.rates.len());
        if count == 1 {
            return;
        }
        let mut sizes = vec![0; count];
        self.levels.iter().for_each(|&level| sizes[level] += 1);
        let ordinary = |j: &usize| self.levels[*j] == 0;
        let ends: usize =
            (0..p).filter(ordinary).map(|j| neighbours(j).filter(ordinary).count()).sum();
        self.draw_common(ends / 2, pair_count(sizes[0]), rng);

        let logs: Vec<[f64; 2]> =
            self.rates.iter().map(|&rate| [libm::log(rate), libm::log1p(-rate)]).collect();
        let (mut edges, mut weights) = (vec![0; count], vec![0.0; count]);
        for j in 0..p {
            sizes[self.levels[j]] -= 1;
            edges.fill(0);
            neighbours(j).for_each(|i| edges[self.levels[i]] += 1);
            // The log probability of its pairs with variables of one level, at another's rate.
            let pairs = |with: usize, [yes, no]: [f64; 2]| {
                edges[with] as f64 * yes + (sizes[with] - edges[with]) as f64 * no
            };
            for (level, weight) in weights.iter_mut().enumerate() {
                let gain = |with| pairs(with, logs[level]) - pairs(with, logs[with]);
                *weight =
                    (0..level).map(gain).sum::<f64>() + if level > 0 { self.hub } else { 0.0 };
            }
            self.levels[j] = choose(rng, weights.iter().copied());
            sizes[self.levels[j]] += 1;
        }
    }

    /// One slice-sampling step under the ceiling (Neal 2003).
    fn draw_common(&mut self, edges: usize, pairs: usize, rng: &mut Rng) {
        let log_density =
            |x| edges as f64 * libm::log(x) + (pairs - edges) as f64 * libm::log1p(-x);
        let (now, mut ends) = (self.rates[0], [0.0, self.ceiling]);
        let height = log_density(now) - rng.sample::<f64, _>(Exp1);
        self.rates[0] = loop {
            let rate = ends[1] - (ends[1] - ends[0]) * rng.random::<f64>();
            if log_density(rate) >= height {
                break rate;
            }
            ends[usize::from(rate > now)] = rate;
        };
    }
}
