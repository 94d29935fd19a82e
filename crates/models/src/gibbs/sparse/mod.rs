//! A sampler for a precision matrix whose absent edges are exact zeros.
//!
//! A sweep draws the prior's ν and edge probabilities several times, and for each variable j in turn:
//!
//! 1. Its [`neighbours`] are drawn with its whole column integrated out: each edge in turn, and
//!    then swaps of a neighbour for another variable.
//! 2. The column is drawn, and changes the [`covariance`] by two rank-one terms.
//! 3. A strong edge is cut and joined again, by [`reconnect`].
//!
//! Each column's zeros are set afresh, so rounding errors in Σ do not build up.

mod covariance;
mod hubs;
mod neighbours;
mod prior;
mod reconnect;
mod start;

use fearless_simd::{Level, Simd};
use gaussnet_core::linalg::inverse;
use gaussnet_core::simd::Noise;
use gaussnet_core::{Matrix, Result, Rng, Scatter, Seed, pairs, vectorized};
pub(super) use hubs::find_hubs;
pub use prior::{EdgePrior, SparsePrior};
use rand::RngExt;
use rand::seq::SliceRandom;
pub(super) use start::random_forest;

use super::State;
use super::vectors::{Real, padded, swaps};
use covariance::{Covariance, panelled};
use neighbours::Neighbours;

/// One chain's precision matrix, and all the memory that a sweep needs. Σ has the precision `T`.
#[derive(Debug, Clone)]
pub struct SparseKernel<T> {
    prior: SparsePrior,
    /// Each variable's neighbours, with their entries of Ω.
    links: Vec<Vec<(usize, f64)>>,
    diagonal: Vec<f64>,
    /// The present values of the prior's ν and edge probabilities.
    slab: f64,
    edge_prior: EdgePrior,
    /// Each variable's [`EdgePrior::odds`].
    odds: Vec<f32>,
    edges: usize,
    covariance: Covariance<T>,
    inclusion: Vec<f32>,
    /// The order in which this chain visits the variables.
    order: Vec<usize>,
    partners: Vec<Vec<usize>>,
    n: f64,
    neighbours: Neighbours<T>,
    /// Room for one variable's neighbours, and for their entries.
    members: Vec<usize>,
    entries: Vec<f64>,
    pairs: Vec<reconnect::Pair>,
    work: [Vec<T>; 2],
    /// The numbers of columns drawn and of partners weighed so far, for the model of cost.
    columns: usize,
    candidates: usize,
    noise: Noise,
    rng: Rng,
    level: Level,
}

impl<T: Real> SparseKernel<T> {
    /// A chain at the positive definite `start`, whose zeros are its absent edges. The correlations
    /// in `scatter` decide only which moves are tried.
    pub fn new(prior: &SparsePrior, start: &Matrix, scatter: &Matrix, seed: Seed) -> Result<Self> {
        let (p, mut rng) = (start.nrows(), seed.child("choices").rng());
        let mut order: Vec<usize> = (0..p).collect();
        order.shuffle(&mut rng);
        let mut kernel = Self {
            prior: prior.clone(),
            links: vec![Vec::new(); p],
            diagonal: (0..p).map(|j| start[(j, j)]).collect(),
            odds: vec![1.0; padded(p)],
            slab: prior.slabs[0],
            edge_prior: EdgePrior::new(prior, p),
            edges: 0,
            covariance: Covariance::new(&inverse(start)?),
            inclusion: vec![0.0; p * padded(p)],
            order,
            partners: reconnect::partners(scatter),
            n: 0.0,
            neighbours: Neighbours::new(p),
            members: Vec::new(),
            entries: Vec::new(),
            pairs: Vec::new(),
            work: [0, 1].map(|_| vec![T::default(); panelled(p)]),
            columns: 0,
            candidates: 0,
            noise: Noise::new(seed, padded(p)),
            rng,
            level: Level::new(),
        };
        pairs(p)
            .filter(|&(i, j)| start[(j, i)] != 0.0)
            .for_each(|(i, j)| kernel.link(i, j, start[(j, i)]));
        Ok(kernel)
    }

    /// Starts from these edge probabilities.
    #[must_use]
    pub fn with_edge_prior(self, edge_prior: EdgePrior) -> Self {
        Self { edge_prior, ..self }
    }

    /// Visits every variable once.
    pub fn sweep(&mut self, data: &Scatter) {
        vectorized!(wide self.level, simd => for k in 0..self.p() {
            if self.edge_prior.is_due(k) { self.draw_prior(data); }
            self.draw_column(simd, self.order[k], &data.matrix);
            self.reconnect(simd, self.order[k], &data.matrix);
        });
    }

    /// Makes only the moves that cut and join strong edges. They keep the posterior by themselves.
    pub fn reconnect_all(&mut self, data: &Scatter) {
        self.draw_prior(data);
        vectorized!(self.level, simd => for j in 0..self.p() {
            self.reconnect(simd, j, &data.matrix);
        });
    }

    /// Draws ν and the edge probabilities.
    fn draw_prior(&mut self, data: &Scatter) {
        let squares = self.links.iter().flatten().map(|link| link.1 * link.1).sum::<f64>() / 2.0;
        let weight =
            |slab: f64| -(self.edges as f64) * libm::log(slab) - squares / (2.0 * slab * slab);
        let chosen = choose(&mut self.rng, self.prior.slabs.map(weight).into_iter());
        (self.slab, self.n) = (self.prior.slabs[chosen], data.n as f64);

        self.edge_prior.draw(|j| self.links[j].iter().map(|link| link.0), &mut self.rng);
        (0..self.p()).for_each(|j| self.odds[j] = self.edge_prior.odds(j) as f32);
    }

    #[inline(always)]
    fn draw_column<S: Simd>(&mut self, simd: S, j: usize, scatter: &Matrix) {
        let p = self.p();
        self.members.clear();
        while let Some(&(i, _)) = self.links[j].last() {
            self.members.push(i);
            self.unlink(j, i);
        }

        let (s, slab) = (self.spread(j, scatter), self.slab.powi(-2));
        let (m, column, sigma) = (&mut self.covariance, &mut self.neighbours, &mut self.work[0]);
        m.column(simd, j, sigma);
        m.change(simd, -1.0 / sigma[j].into(), sigma);
        column.open(simd, (j, &self.members), m, (s, scatter.col_as_slice(j)), (slab, &self.odds));
        let inclusion = &mut self.inclusion[j * padded(p)..][..padded(p)];
        column.scan(simd, m, self.noise.logistics(simd, padded(p)), inclusion);
        for _ in 0..swaps(column.members.len()) {
            column.swap(simd, m, &mut self.rng);
        }

        self.members.clone_from(&column.members);
        let (u, w) = column.draw(simd, &mut self.rng);
        let gamma = self.noise.gamma(simd, self.n / 2.0 + 1.0) * 2.0 / s;
        self.diagonal[j] =
            gamma + self.members.iter().zip(u).map(|(&i, u)| u * w[i].into()).sum::<f64>();
        u.clone_into(&mut self.entries);
        w[j] = T::of(-1.0);
        m.change(simd, 1.0 / gamma, w);
        (0..self.members.len()).for_each(|a| self.link(j, self.members[a], self.entries[a]));
        self.columns += 1;
    }

    /// S_jj, with the diagonal's prior as more data.
    fn spread(&self, j: usize, scatter: &Matrix) -> f64 {
        scatter[(j, j)] + 2.0 * self.prior.diagonal_rate
    }

    fn link(&mut self, i: usize, j: usize, entry: f64) {
        for (own, other) in [(i, j), (j, i)] {
            self.links[own].push((other, entry));
        }
        self.edges += 1;
    }

    fn unlink(&mut self, i: usize, j: usize) {
        for (own, other) in [(i, j), (j, i)] {
            let place = self.links[own].iter().rposition(|link| link.0 == other);
            self.links[own].swap_remove(place.expect("the pair is an edge"));
        }
        self.edges -= 1;
    }

    /// A fixed model of the mean time of the sweeps so far, from counts of their steps.
    pub(super) fn sweep_seconds(&self) -> Option<f64> {
        let p = self.p() as f64;
        let Covariance { changes, reads, .. } = self.covariance;
        let total = changes as f64 * 1.4e-11 * p * p
            + reads as f64 * 2.5e-9 * p
            + self.neighbours.passes as f64 * (1e-8 + 6e-11 * p)
            + (4 * self.columns + self.candidates) as f64 * 8e-8;
        (self.columns > 0).then(|| total * p / self.columns as f64)
    }
}

/// Draws a place in a list of log weights.
fn choose(rng: &mut Rng, logs: impl Iterator<Item = f64> + Clone) -> usize {
    let largest = logs.clone().fold(f64::NEG_INFINITY, f64::max);
    let mut weights = logs.map(|x| if x - largest > -40.0 { libm::exp(x - largest) } else { 0.0 });
    let mut rest = rng.random::<f64>() * weights.clone().sum::<f64>();
    let reached = |weight: f64| {
        rest -= weight;
        rest < 0.0
    };
    weights.position(reached).unwrap_or(0)
}

impl<T> State for SparseKernel<T> {
    fn diagonal(&self) -> &[f64] {
        &self.diagonal
    }

    fn edges(&self) -> usize {
        self.edges
    }

    fn inclusion(&self) -> &[f32] {
        &self.inclusion
    }

    fn for_each_entry(&self, mut visit: impl FnMut(usize, usize, f64, bool)) {
        for (j, links) in self.links.iter().enumerate() {
            links.iter().filter(|link| link.0 < j).for_each(|&(i, entry)| visit(i, j, entry, true));
        }
    }
}

#[cfg(test)]
impl<T: Real> SparseKernel<T> {
    /// Σ, as the chain holds it.
    pub(super) fn covariance(&mut self) -> Matrix {
        let (p, column) = (self.p(), &mut self.work[0]);
        let mut sigma = Matrix::zeros(p, p);
        for j in 0..p {
            vectorized!(self.level, simd => self.covariance.column(simd, j, column));
            (0..p).for_each(|i| sigma[(i, j)] = column[i].into());
        }
        sigma
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Past the size at which changes are held back, and with more neighbours than a vector has.
    #[test]
    fn the_covariance_stays_the_inverse_of_the_precision() {
        let (p, rng) = (61, &mut Seed::new(1).rng());
        let mut data = Matrix::from_fn(200, p, |_, _| rng.random_range(-1.0..1.0));
        for j in 1..p {
            let parent = data.col(if j < 30 { 0 } else { j - 1 }).to_owned();
            data.col_mut(j).iter_mut().zip(parent.iter()).for_each(|(x, y)| *x = 0.5 * *x + y);
        }
        let data = Scatter::of(&data);
        let start = random_forest(&data, &[], rng);
        let prior = SparsePrior { slabs: [10.0; 6], ..SparsePrior::default() };
        let mut kernel =
            SparseKernel::<f64>::new(&prior, &start, &data.matrix, Seed::new(2)).unwrap();
        (0..30).for_each(|_| kernel.sweep(&data));
        assert!(kernel.links[0].len() > 20 && kernel.candidates > 0);
        assert!((inverse(&kernel.precision()).unwrap() - kernel.covariance()).norm_max() < 1e-8);
    }
}
