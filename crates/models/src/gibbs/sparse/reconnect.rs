//! The move that cuts a strong edge and joins its variable to a partner, the same or another.
//!
//! An edge between highly correlated variables makes up most of both diagonal entries of Ω. A
//! column's update holds the other variable's entry, and so can hardly change such an edge. This
//! move changes the pair's correlation ρ under Σ, and holds their variances v and the rest of Ω:
//!
//! ```text
//! the pair's block of Ω = a constant + (1, −ρ; −ρ, 1) / (1 − ρ²), scaled by 1/√v
//! ```
//!
//! One value ρ0 makes their entry zero. From the graph with the edge cut, a partner and a ρ are
//! proposed, nearly from their posterior, and accepted by Metropolis and Hastings' rule.

use fearless_simd::Simd;
use gaussnet_core::Matrix;
use rand::RngExt;

use super::{SparseKernel, choose};
use crate::gibbs::vectors::Real;

/// A variable's partners are its most correlated ones: at most this many, and at least this much.
const MOST_PARTNERS: usize = 24;
const STRONG: f64 = 0.7;
/// The scale of the logistic proposal of atanh ρ, in standard errors.
const SPREAD: f64 = 0.62;

/// Each variable's partners, by the correlations of this scatter.
pub fn partners(scatter: &Matrix) -> Vec<Vec<usize>> {
    let p = scatter.nrows();
    let roots: Vec<f64> = (0..p).map(|j| scatter[(j, j)].sqrt()).collect();
    let of = |j: usize| {
        let size = |i: usize| scatter[(i, j)].abs() / (roots[i] * roots[j]);
        let mut partners: Vec<usize> = (0..p).filter(|&i| i != j && size(i) > STRONG).collect();
        partners.sort_by(|&a, &b| size(b).total_cmp(&size(a)));
        partners.truncate(MOST_PARTNERS);
        partners
    };
    (0..p).map(of).collect()
}

/// A pair that is not an edge, and how the posterior would change if it became one.
#[derive(Debug, Clone, Copy)]
pub struct Pair {
    partner: usize,
    n: f64,
    rho0: f64,
    /// The product of the two standard deviations under Σ.
    deviations: f64,
    /// The trace and the off-diagonal entry of the pair's scatter, in those units.
    trace: f64,
    cross: f64,
    slab: f64,
    /// The terms of the log density that do not depend on ρ.
    constant: f64,
    /// The centre and the scale of the proposal of atanh ρ.
    centre: f64,
    spread: f64,
    /// The log of the weight with which this partner is proposed.
    weight: f64,
}

impl Pair {
    fn new(
        partner: usize,
        n: f64,
        sigma: [f64; 3],
        scatter: [f64; 3],
        slab: f64,
        prior_odds: f64,
    ) -> Self {
        let deviations = (sigma[0] * sigma[1]).sqrt();
        let (rho0, cross) = (sigma[2] / deviations, scatter[2] / deviations);
        let trace = scatter[0] / sigma[0] + scatter[1] / sigma[1];
        let rest = 1.0 - rho0 * rho0;
        let constant = (n / 2.0 + 1.0) * libm::log(rest)
            + (trace / 2.0 - cross * rho0) / rest
            + libm::log((2.0 - rest) * prior_odds / deviations);
        // One step towards the mode from the sample's correlation, as exp(2 atanh ρ).
        let (pull, below) = ((n + 4.0) * 2.0 * cross / trace, trace / 2.0 - cross);
        let odds = (pull + (pull * pull + below * (trace / 2.0 + cross)).sqrt()) / below;
        let (centre, rho) = (0.5 * libm::log(odds), (odds - 1.0) / (odds + 1.0));
        let spread = SPREAD / (n * (1.0 + rho * rho)).sqrt();
        let mut pair = Self {
            partner,
            n,
            rho0,
            deviations,
            trace,
            cross,
            slab,
            constant,
            centre,
            spread,
            weight: 0.0,
        };
        pair.weight = pair.log_density(rho);
        pair
    }

    /// The pair's entry of Ω at this correlation.
    fn entry(&self, rho: f64) -> f64 {
        (slope(self.rho0) - slope(rho)) / self.deviations
    }

    /// The log posterior of atanh ρ over that of the graph without the edge, Jacobian included.
    fn log_density(&self, rho: f64) -> f64 {
        let rest = 1.0 - rho * rho;
        self.constant
            - (self.n / 2.0 + 2.0) * libm::log(rest)
            - (self.trace / 2.0 - self.cross * rho) / rest
            - self.slab * self.entry(rho).powi(2) / 2.0
    }

    /// The log of that posterior over the density with which it is proposed.
    fn log_ratio(&self, rho: f64) -> f64 {
        let distance = ((libm::atanh(rho) - self.centre) / self.spread).abs();
        let proposal = -distance - 2.0 * libm::log1p(libm::exp(-distance)) - libm::log(self.spread);
        self.log_density(rho) - self.weight - proposal
    }
}

fn slope(rho: f64) -> f64 {
    rho / (1.0 - rho * rho)
}

impl<T: Real> SparseKernel<T> {
    /// Moves one of the edges from `j` to its partners, if it has any.
    #[inline(always)]
    pub(super) fn reconnect<S: Simd>(&mut self, simd: S, j: usize, scatter: &Matrix) {
        let strong = || self.links[j].iter().filter(|link| self.partners[j].contains(&link.0));
        let count = strong().count();
        if count == 0 {
            return;
        }
        let &(old, entry) = strong().nth(self.rng.random_range(0..count)).expect("it was counted");
        let (rho, deviations) = self.regress_on_pair(simd, j, old);
        let cut = slope(rho) + entry * deviations;
        let rho0 = 2.0 * cut / (1.0 + (1.0 + 4.0 * cut * cut).sqrt());

        // Cutting adds shift · (ab' + ba') to Σ, where a and b are the coefficients of the pair.
        let shift = (rho0 - rho) * deviations;
        let sigma = |i: usize| -> f64 { self.covariance.diagonal()[i].into() };
        let mut pairs = std::mem::take(&mut self.pairs);
        pairs.clear();
        for &i in &self.partners[j] {
            if i == old || self.links[j].iter().all(|link| link.0 != i) {
                let (a, b): (f64, f64) = (self.work[0][i].into(), self.work[1][i].into());
                let between = sigma(j) * a + rho0 * deviations * b;
                let block = [sigma(j), sigma(i) + 2.0 * shift * a * b, between];
                let data = [self.spread(j, scatter), self.spread(i, scatter), scatter[(i, j)]];
                let odds = f64::from(self.odds[i].max(self.odds[j]));
                pairs.push(Pair::new(i, self.n, block, data, self.slab.powi(-2), odds));
            }
        }
        let current = *pairs.iter().find(|pair| pair.partner == old).expect("it is a partner");
        let proposed = pairs[choose(&mut self.rng, pairs.iter().map(|pair| pair.weight))];
        self.candidates += pairs.len();
        self.pairs = pairs;
        let uniform: f64 = self.rng.random();
        let new_rho =
            libm::tanh(proposed.centre + proposed.spread * libm::log(uniform / (1.0 - uniform)));
        let ratio = proposed.log_ratio(new_rho) - current.log_ratio(rho);
        if libm::log(self.rng.random()) < ratio {
            let mut from = rho;
            if proposed.partner != old {
                self.correlate(simd, [j, old], [rho, rho0]);
                from = self.regress_on_pair(simd, j, proposed.partner).0;
            }
            self.correlate(simd, [j, proposed.partner], [from, new_rho]);
            self.unlink(j, old);
            self.link(j, proposed.partner, proposed.entry(new_rho));
        }
    }

    /// Leaves in `work` the coefficients of every variable's regression on `j` and `k` under Σ.
    /// Returns their correlation, and the product of their standard deviations.
    #[inline(always)]
    fn regress_on_pair<S: Simd>(&mut self, simd: S, j: usize, k: usize) -> (f64, f64) {
        let [a, b] = &mut self.work;
        self.covariance.column(simd, j, a);
        self.covariance.column(simd, k, b);
        let (first, second, between): (f64, f64, f64) = (a[j].into(), b[k].into(), a[k].into());
        let inverse = 1.0 / (first * second - between * between);
        for (a, b) in a.iter_mut().zip(b) {
            let (x, y): (f64, f64) = ((*a).into(), (*b).into());
            *a = T::of((x * second - y * between) * inverse);
            *b = T::of((y * first - x * between) * inverse);
        }
        let deviations = (first * second).sqrt();
        (between / deviations, deviations)
    }

    /// Changes the correlation of the pair in `work`: all of Σ, and Ω's diagonal.
    #[inline(always)]
    fn correlate<S: Simd>(&mut self, simd: S, pair: [usize; 2], [from, to]: [f64; 2]) {
        let variances: [f64; 2] = pair.map(|i| self.covariance.diagonal()[i].into());
        for (i, variance) in pair.into_iter().zip(variances) {
            self.diagonal[i] += (1.0 / (1.0 - to * to) - 1.0 / (1.0 - from * from)) / variance;
        }
        let [a, b] = &mut self.work;
        a.iter_mut().zip(b).for_each(|(a, b)| (*a, *b) = (*a + *b, *a - *b));
        let weight = (to - from) * (variances[0] * variances[1]).sqrt() / 2.0;
        for (x, weight) in self.work.iter().zip([weight, -weight]) {
            self.covariance.change(simd, weight, x);
        }
    }
}
