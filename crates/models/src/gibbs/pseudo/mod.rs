//! A sampler of graphs for large networks, under a pseudo-likelihood.
//!
//! The likelihood is replaced by each variable's [`regression`] on its neighbours (Besag 1975). An
//! edge is in two of those, so their product is raised to the power ½. No covariance matrix is
//! kept, so a sweep costs O(p²), and an edge moves with both its ends' coefficients integrated out.

mod regression;

use fearless_simd::Level;
use fearless_simd::prelude::*;
use gaussnet_core::simd::Noise;
use gaussnet_core::{Matrix, Rng, Scatter, Seed, vectorized};
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::StandardNormal;

use super::vectors::{LANES, draw_rival, load, next_flip, padded, swaps, vectors, vectors_mut};
use super::{EdgePrior, SparsePrior, State};
use crate::single::Single;
use regression::{Regression, Shared};

/// The slab's standard deviation.
const SLAB: f64 = 0.3;
/// A regression is worked out afresh after this many sweeps.
const REFRESH: usize = 32;

/// One chain's graph, and all the memory that a sweep needs.
#[derive(Debug, Clone)]
pub struct PseudoKernel {
    prior: EdgePrior,
    regressions: Vec<Regression>,
    shared: Shared,
    /// S's diagonal.
    squares: Vec<f32>,
    /// Column j has each variable's log Bayes factor in j's regression.
    factors: Single,
    /// Each variable's log prior odds.
    log_odds: Vec<f32>,
    /// For the variable that is visited: each pair's log odds, but for its own regression's part.
    rest: Vec<f32>,
    /// 1 for the variables outside its regression, and −1 for its neighbours.
    signs: Vec<f32>,
    rivals: Vec<f32>,
    inclusion: Vec<f32>,
    /// A draw of Ω: its diagonal, and each edge i < j with its entry.
    diagonal: Vec<f64>,
    entries: Vec<(usize, usize, f64)>,
    order: Vec<usize>,
    sweeps: usize,
    noise: Noise,
    rng: Rng,
}

impl PseudoKernel {
    /// A chain at the graph of `start`, whose zeros are its absent edges.
    pub fn new(prior: &SparsePrior, start: &Matrix, data: &Scatter, seed: Seed) -> Self {
        let (p, mut rng) = (start.nrows(), seed.child("choices").rng());
        let mut order: Vec<usize> = (0..p).collect();
        order.shuffle(&mut rng);
        let members = |j: usize| (0..p).filter(|&i| i != j && start[(i, j)] != 0.0).collect();
        let column = vec![0.0; padded(p)];
        let mut kernel = Self {
            prior: EdgePrior::new(prior, p),
            regressions: (0..p).map(|j| Regression::new(j, members(j), p)).collect(),
            shared: Shared::new(p, SLAB, prior.diagonal_rate),
            squares: Vec::new(),
            factors: Single::zeros(padded(p), p),
            log_odds: column.clone(),
            rest: vec![f32::NEG_INFINITY; padded(p)],
            signs: column.clone(),
            rivals: column,
            inclusion: vec![0.0; p * padded(p)],
            diagonal: (0..p).map(|j| start[(j, j)]).collect(),
            entries: Vec::new(),
            order,
            sweeps: 0,
            noise: Noise::new(seed, padded(p)),
            rng,
        };
        kernel.observe(data);
        kernel
    }

    /// Sets the data. Sweeps must be given the same.
    pub fn observe(&mut self, data: &Scatter) {
        self.shared.observe(data);
        self.squares = (0..self.p()).map(|j| data.matrix[(j, j)] as f32).collect();
        vectorized!(Level::new(), simd => for j in 0..self.p() {
            self.rebuild(simd, j, &data.matrix);
        });
    }

    /// Visits every variable once.
    pub fn sweep(&mut self, data: &Scatter) {
        vectorized!(Level::new(), simd => {
            for k in 0..self.p() {
                let j = self.order[k];
                if self.prior.is_due(k) {
                    self.draw_prior();
                }
                if (k + self.sweeps).is_multiple_of(REFRESH) {
                    self.rebuild(simd, j, &data.matrix);
                }
                self.open(j);
                self.scan(simd, j, &data.matrix);
                for _ in 0..swaps(self.regressions[j].members.len()) {
                    self.swap(simd, j, &data.matrix);
                }
            }
            for (precision, own) in self.diagonal.iter_mut().zip(&self.regressions) {
                *precision = self.noise.gamma(simd, self.shared.shape) * 2.0 / own.squares;
            }
        });
        self.draw_entries();
        self.sweeps += 1;
    }

    fn draw_prior(&mut self) {
        self.prior.draw(|j| self.regressions[j].members.iter().copied(), &mut self.rng);
        (0..self.p()).for_each(|j| self.log_odds[j] = libm::logf(self.prior.odds(j) as f32));
    }

    /// Draws each entry about its two regressions' estimates, weighted by their precisions.
    fn draw_entries(&mut self) {
        self.entries.clear();
        for (j, own) in self.regressions.iter().enumerate() {
            for (slot, &i) in own.members.iter().enumerate().filter(|&(_, &i)| i < j) {
                let other = &self.regressions[i];
                let [v, r] = own.left_out(slot);
                let [other_v, other_r] = other.left_out(other.slot(j).expect("edges are mutual"));
                let (first, second) = (self.diagonal[i], self.diagonal[j]);
                let (variance, most) =
                    (2.0 / (v / second + other_v / first), (first * second).sqrt());
                let noise: f64 = self.rng.sample(StandardNormal);
                let entry = variance.sqrt() * noise - 0.5 * variance * (r + other_r);
                self.entries.push((i, j, entry.clamp(-most, most)));
            }
        }
    }

    #[inline(always)]
    fn rebuild<S: Simd>(&mut self, simd: S, j: usize, scatter: &Matrix) {
        self.regressions[j].rebuild(simd, &mut self.shared, scatter, &self.squares);
        self.regressions[j].write_factors(simd, &mut self.shared, self.factors.col_as_slice_mut(j));
    }

    /// Gathers what the other variables' regressions say of their pairs with `j`. An edge's own
    /// flip leaves its Bayes factors as they are, so this holds for the whole visit.
    #[inline(always)]
    fn open(&mut self, j: usize) {
        let (own, others) = (self.log_odds[j], self.factors.row(j).iter().zip(&self.log_odds));
        for (rest, (factor, prior)) in self.rest.iter_mut().zip(others) {
            *rest = 0.5 * factor + if *prior > own { *prior } else { own };
        }
        self.rest[j] = f32::NEG_INFINITY;
        self.signs.fill(1.0);
        self.regressions[j].members.iter().for_each(|&i| self.signs[i] = -1.0);
    }

    /// Draws each of a variable's edges in turn, and writes the probability that it had.
    #[inline(always)]
    fn scan<S: Simd>(&mut self, simd: S, j: usize, scatter: &Matrix) {
        let length = self.rest.len();
        self.rivals.copy_from_slice(self.noise.logistics(simd, length));
        for b in 0..length / LANES {
            let mut first = 0;
            loop {
                let own = load(simd, &vectors(self.factors.col_as_slice(j))[b]);
                let odds = own.mul_add(0.5, load(simd, &vectors(&self.rest)[b]));
                let out = &mut vectors_mut(&mut self.inclusion)[j * length / LANES + b];
                let given = [&vectors(&self.signs)[b], &vectors(&self.rivals)[b]];
                let Some(lane) = next_flip(odds, given, first, out) else { break };
                self.flip(simd, j, &[LANES * b + lane], scatter);
                first = lane + 1;
            }
        }
    }

    /// Draws the variable in one neighbour's place from all that are not neighbours.
    #[inline(always)]
    fn swap<S: Simd>(&mut self, simd: S, j: usize, scatter: &Matrix) {
        let own = &self.regressions[j];
        let slot = self.rng.random_range(0..own.members.len());
        let leaving = own.members[slot];
        own.write_rivals(simd, &mut self.shared, slot, &mut self.rivals);
        self.rivals.iter_mut().zip(&self.rest).for_each(|(own, rest)| *own = 0.5 * *own + rest);
        for &i in own.members.iter().filter(|&&i| i != leaving) {
            self.rivals[i] = f32::NEG_INFINITY;
        }
        if let Some(entering) = draw_rival(simd, &mut self.rivals, leaving, &mut self.rng) {
            self.flip(simd, j, &[leaving, entering], scatter);
        }
    }

    /// Adds or takes away the edges from `j` to these variables.
    #[inline(always)]
    fn flip<S: Simd>(&mut self, simd: S, j: usize, others: &[usize], scatter: &Matrix) {
        for &i in others {
            for [own, other] in [[j, i], [i, j]] {
                self.regressions[own].flip(simd, &mut self.shared, scatter, other);
            }
            self.signs[i] *= -1.0;
        }
        for &i in others.iter().chain([&j]) {
            self.regressions[i].write_factors(
                simd,
                &mut self.shared,
                self.factors.col_as_slice_mut(i),
            );
        }
    }

    /// A matrix whose column j gives j's regression, as a precision matrix's would.
    pub(super) fn conditionals(&self) -> Matrix {
        let mut matrix = Matrix::zeros(self.p(), self.p());
        for (j, (own, &precision)) in self.regressions.iter().zip(&self.diagonal).enumerate() {
            matrix[(j, j)] = precision;
            let terms = own.members.iter().zip(&own.coefficients);
            terms.for_each(|(&i, coefficient)| matrix[(i, j)] = -coefficient * precision);
        }
        matrix
    }

    /// A fixed model of the mean time of the sweeps so far, from counts of their steps.
    pub(super) fn sweep_seconds(&self) -> Option<f64> {
        let (p, passes) = (self.p() as f64, self.shared.passes as f64);
        (self.sweeps > 0).then(|| 4e-9 * p * p + passes * (2e-8 + 7e-11 * p) / self.sweeps as f64)
    }
}

impl State for PseudoKernel {
    fn diagonal(&self) -> &[f64] {
        &self.diagonal
    }

    fn edges(&self) -> usize {
        self.entries.len()
    }

    fn inclusion(&self) -> &[f32] {
        &self.inclusion
    }

    fn for_each_entry(&self, mut visit: impl FnMut(usize, usize, f64, bool)) {
        self.entries.iter().for_each(|&(i, j, entry)| visit(i, j, entry, true));
    }
}
