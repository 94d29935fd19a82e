//! The default prior: exact zeros, and graphs whose density is learned.
//!
//! Most pairs are edges with one common probability, which is uniform up to a ceiling: without one,
//! edges that the data cannot judge multiply each other. Each [hub](super::hubs) has a probability
//! of its own above the ceiling. So a hub's edges do not make others likelier.

use gaussnet_core::{Rng, pair_count};
use rand::RngExt;
use rand_distr::Exp1;

/// The ceiling is at most this, which it reaches at about 20 variables.
const MOST_DENSITY: f64 = 0.35;
/// A hub's probability is at most the first, and its density falls exponentially at the second rate.
const MOST_HUB_RATE: f64 = 0.95;
const HUB_DECAY: f64 = 10.0;

/// An absent edge has ω_ij = 0, a present one ω_ij ~ N(0, ν²), and ω_jj is exponential, all
/// restricted to positive definite Ω.
#[derive(Debug, Clone, PartialEq)]
pub struct SparsePrior {
    /// The values that the slab's standard deviation ν can have, each as likely.
    pub slabs: [f64; 6],
    /// The rate of the diagonal's exponential distribution.
    pub diagonal_rate: f64,
    /// The largest mean degree of a large network's variables that are not hubs.
    pub most_degree: f64,
    /// The variables that have an edge probability of their own.
    pub hubs: Vec<usize>,
    /// The probability of every edge, or `None` for probabilities that are learned.
    pub pi: Option<f64>,
}

impl Default for SparsePrior {
    fn default() -> Self {
        let slabs = [0.22, 0.27, 0.34, 0.43, 0.54, 0.67];
        Self { slabs, diagonal_rate: 0.5, most_degree: 5.0, hubs: Vec::new(), pi: None }
    }
}

/// The present edge probabilities of one chain.
#[derive(Debug, Clone)]
pub struct EdgePrior {
    /// The common probability, and then each hub's. A pair has the higher of its two variables'.
    pub rates: Vec<f64>,
    /// Each variable's place in `rates`.
    pub places: Vec<usize>,
    /// The ends of each rate's distribution, unless the rates are fixed.
    pub ranges: Vec<[f64; 2]>,
}

impl EdgePrior {
    /// With each rate in the middle of its range.
    pub fn new(prior: &SparsePrior, p: usize) -> Self {
        let mut places = vec![0; p];
        if let Some(pi) = prior.pi {
            return Self { rates: vec![pi], places, ranges: Vec::new() };
        }
        let ceiling = MOST_DENSITY.min(prior.most_degree / p.saturating_sub(6) as f64);
        let mut ranges = vec![[0.0, ceiling]];
        for &hub in &prior.hubs {
            places[hub] = ranges.len();
            ranges.push([ceiling, MOST_HUB_RATE]);
        }
        Self {
            rates: ranges.iter().map(|ends| ends[0].midpoint(ends[1])).collect(),
            places,
            ranges,
        }
    }

    /// The prior odds of each of this variable's edges, unless the other end's are higher.
    pub fn odds(&self, j: usize) -> f64 {
        let rate = self.rates[self.places[j]];
        rate / (1.0 - rate)
    }

    /// Whether the rates are drawn before a sweep's `k`th variable. They and the number of weak edges
    /// follow each other, and drawing them all through a sweep makes both mix three times as fast.
    pub fn is_due(&self, k: usize) -> bool {
        k.is_multiple_of((self.places.len() / 16).max(8))
    }

    /// Draws each rate, given each variable's neighbours.
    pub fn draw<I: Iterator<Item = usize>>(
        &mut self,
        neighbours: impl Fn(usize) -> I,
        rng: &mut Rng,
    ) {
        let count = self.rates.len();
        let ordinary = self.places.len() + 1 - count;
        // The edges between the variables of each two places.
        let mut edges = vec![vec![0; count]; count];
        for (j, &own) in self.places.iter().enumerate() {
            neighbours(j).for_each(|i| edges[own][self.places[i]] += 1);
        }
        let binomial = |edges: usize, pairs: usize, x: f64| {
            edges as f64 * libm::log(x) + (pairs - edges) as f64 * libm::log1p(-x)
        };
        for (own, &ends) in self.ranges.iter().enumerate() {
            let log_density = |x: f64| match own {
                0 => binomial(edges[0][0] / 2, pair_count(ordinary), x),
                _ => {
                    let with_hub = |k: usize| binomial(edges[own][k], 1, x.max(self.rates[k]));
                    let hubs: f64 = (1..count).filter(|&k| k != own).map(with_hub).sum();
                    binomial(edges[own][0], ordinary, x) + hubs - HUB_DECAY * x
                }
            };
            self.rates[own] = slice(log_density, self.rates[own], ends, rng);
        }
    }
}

/// One slice-sampling step between `ends` (Neal 2003).
fn slice(log_density: impl Fn(f64) -> f64, now: f64, mut ends: [f64; 2], rng: &mut Rng) -> f64 {
    let height = log_density(now) - rng.sample::<f64, _>(Exp1);
    loop {
        let x = ends[1] - (ends[1] - ends[0]) * rng.random::<f64>();
        if log_density(x) >= height {
            return x;
        }
        ends[usize::from(x > now)] = x;
    }
}
