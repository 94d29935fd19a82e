//! Moves that shift variance between the shared and the own networks, with Z integrated out.
//!
//! Given Z, a network is pinned to the scatter that Z gives it, even where the data say little.
//! And a column's update cannot change a strong edge much, since the other end's diagonal entry
//! must change with it. So each network also moves along [lines](super::line) Ω + δ·vv', where v'x
//! is one variable, or its residual from a strongly correlated one.

use std::collections::BTreeSet;

use fearless_simd::{Level, Simd};
use gaussnet_core::linalg::unit_diagonal;
use gaussnet_core::simd::{Lanes, Noise};
use gaussnet_core::{Matrix, Rng, Seed, vectorized};
use rand::RngExt;

use super::Manifest;
use super::line::Conditional;
use super::rows::{Rows, combined, dot};
use crate::gibbs::{Kernel, Prior};

/// A variable gets a line if the data hold less than this share of what Z would say of it.
const HIDDEN: f64 = 0.5;

/// It gets lines with this many others, the most correlated ones above this correlation.
const PARTNERS: usize = 3;
const CORRELATED: f64 = 0.3;

/// Moves stay among variances above the data's own over this, where Σ has digits to spare.
const STIFFEST: f64 = 1e5;

/// The spread of a line's candidates, in standard errors of log γ.
const STEP: f64 = 1.5;

/// During burn-in the lines are chosen anew after this many updates, from sums over the earlier
/// ones that fade by this factor at each.
const WINDOW: usize = 16;
const MEMORY: f64 = 0.98;

/// A direction in one network: a variable alone if the two are equal.
struct Line {
    network: usize,
    ends: [usize; 2],
    step: f32,
}

/// One chain's lines, and its working memory.
pub struct Split {
    lines: Vec<Line>,
    /// Each network's Σ.
    covariances: Vec<Rows>,
    /// Z's covariance G given the data, and beside it Z's mean for each rotated subject.
    posterior: Rows,
    /// The fading sums of each Σ and then of G, and the number of their terms.
    sums: Vec<Matrix>,
    seen: usize,
    a: Matrix,
    /// Room for Σv, for v'[G | mean], and for v'X.
    room: [Vec<Lanes>; 3],
    noise: Noise,
    rng: Rng,
    level: Level,
}

impl Split {
    /// Memory for data of this size, without any line yet.
    pub fn new(data: &Manifest, seed: Seed) -> Self {
        let (p, networks) = (data.p, 1 + data.scatters.len());
        let (square, rotated) = (Rows::zeros(p, p), data.sums.ncols());
        let posterior = Rows::zeros(p, p.next_multiple_of(4) + rotated);
        Self {
            lines: Vec::new(),
            room: [&square[0], &posterior[0], &data.rows[0]].map(<[Lanes]>::to_vec),
            covariances: vec![square; networks],
            sums: vec![Matrix::zeros(p, p); networks + 1],
            posterior,
            seen: 0,
            a: Matrix::zeros(p, p),
            noise: Noise::new(seed.child("noise"), 8),
            rng: seed.rng(),
            level: Level::new(),
        }
    }

    /// Visits every line once. The kernels are the shared network's and then the own ones', and
    /// `precisions` are and stay their Ω. The posterior is kept unless the lines may `adapt`.
    pub fn update(
        &mut self,
        data: &Manifest,
        (kernels, precisions): (&mut [Kernel<f64>], &mut [Matrix]),
        prior: &Prior,
        adapt: bool,
    ) {
        for (kernel, covariance) in kernels.iter().zip(&mut self.covariances) {
            kernel.write_covariance(covariance.view_mut().transpose_mut());
        }
        let (p, mut both) = (data.p, self.posterior.view_mut());
        let means = both.as_mut().subcols_mut(p.next_multiple_of(4), data.sums.ncols());
        data.combine(precisions, &mut self.a, means);
        both.subcols_mut(0, p).copy_from(self.a.transpose());
        vectorized!(self.level, simd => {
            self.posterior.invert(simd, &mut self.room[1]);
            if adapt {
                self.adapt(data);
            }
            for line in 0..self.lines.len() {
                self.visit(simd, line, data, precisions, prior);
            }
        });
        for ((kernel, omega), sigma) in kernels.iter_mut().zip(precisions).zip(&self.covariances) {
            kernel.set(omega, |i| Lanes::flatten(&sigma[i]));
        }
    }

    /// With v = e_j − β·e_i and β = Σ_ij/Σ_ii, (Σv)_i is zero, so a move leaves β as it is.
    #[inline(always)]
    fn visit<S: Simd>(
        &mut self,
        simd: S,
        line: usize,
        data: &Manifest,
        precisions: &mut [Matrix],
        prior: &Prior,
    ) {
        let Line { network, ends: [a, b], step } = self.lines[line];
        let (i, j) = if a == b || self.rng.random() { (a, b) } else { (b, a) };
        let (sigma, omega) = (&mut self.covariances[network], &mut precisions[network]);
        let beta = if i == j { 0.0 } else { sigma.at(i, j) / sigma.at(i, i) };
        let [sigma_v, posterior_v, data_v] = &mut self.room;
        combined(simd, sigma_v, &sigma[j], -beta, &sigma[i]);
        combined(simd, posterior_v, &self.posterior[j], -beta, &self.posterior[i]);
        let along = |x: &[Lanes]| Lanes::flatten(x)[j] - beta * Lanes::flatten(x)[i];
        let (gamma, total) = (1.0 / along(sigma_v), 1.0 / along(posterior_v));

        let s = &data.scatters[0];
        let ceiling = STIFFEST * data.n as f64 / (s[(j, j)] + beta * beta * s[(i, i)]);
        if gamma >= ceiling {
            return;
        }

        // The mean of v'Z becomes that of v'(Z − X), which is −v'Y, for an own network.
        let (means, mut copies, mut between) = (&mut posterior_v[sigma_v.len()..], 1.0, 0.0);
        if let Some(k) = network.checked_sub(1) {
            copies = data.copies as f64;
            combined(simd, data_v, &data.rows[k * data.p + j], -beta, &data.rows[k * data.p + i]);
            for (mean, x) in means.iter_mut().zip(data_v.iter()) {
                mean.store(mean.load(simd) - x.load(simd) * (1.0 / copies));
            }
            let s = &data.scatters[k];
            let scatter = s[(j, j)] + beta * (beta * s[(i, i)] - 2.0 * s[(i, j)]);
            between = scatter - dot(simd, data_v, data_v) / copies;
        }
        let (n, pull) = (data.n as f64, dot(simd, means, means) * total * total);
        let edge = (i != j).then(|| (omega[(i, j)], beta));
        let delta = Conditional { n, copies, gamma, ceiling, total, pull, between, edge, prior }
            .draw(simd, step, &mut self.noise, &mut self.rng);
        if delta != 0.0 {
            sigma.add_outer(simd, -delta * gamma / (gamma + delta), sigma_v);
            let added = copies * delta;
            self.posterior.add_outer(simd, -added * total / (total + added), posterior_v);
            omega[(j, j)] += delta;
            omega[(i, i)] += delta * beta * beta;
            omega[(i, j)] -= delta * beta;
            omega[(j, i)] -= delta * beta;
        }
    }

    fn adapt(&mut self, data: &Manifest) {
        let present = self.covariances.iter().chain([&self.posterior]);
        for (sum, now) in self.sums.iter_mut().zip(present) {
            for j in 0..data.p {
                let values = sum.col_as_slice_mut(j).iter_mut().zip(Lanes::flatten(&now[j]));
                values.for_each(|(sum, x)| *sum = MEMORY * *sum + x);
            }
        }
        if self.seen.is_multiple_of(WINDOW) {
            let (posterior, networks) = self.sums.split_last().expect("G is last");
            // The data say more of the own networks' sum than of either, so they share their pairs.
            let own = networks[2..].iter().fold(networks[1].clone(), |sum, sigma| sum + sigma);
            let pairs = [&networks[0], &own].map(correlated_pairs);
            let lines = |(k, sigma)| lines_of((k, sigma), &pairs[k.min(1)], posterior, data);
            self.lines = networks.iter().enumerate().flat_map(lines).collect();
        }
        self.seen += 1;
    }
}

/// Each variable with itself, and with its partners.
fn correlated_pairs(sigma: &Matrix) -> BTreeSet<[usize; 2]> {
    let (correlations, mut pairs) = (unit_diagonal(sigma), BTreeSet::new());
    for j in 0..sigma.nrows() {
        let size = |i: &usize| correlations[(*i, j)].abs();
        let mut others: Vec<usize> = (0..sigma.nrows()).filter(|i| size(i) > CORRELATED).collect();
        others.sort_by(|a, b| size(b).total_cmp(&size(a)));
        pairs.extend(others.iter().take(1 + PARTNERS).map(|&i| [i.min(j), i.max(j)]));
    }
    pairs
}

/// The lines that a network needs, given its Σ and Z's covariance G, both times any one factor.
fn lines_of(
    (network, sigma): (usize, &Matrix),
    pairs: &BTreeSet<[usize; 2]>,
    posterior: &Matrix,
    data: &Manifest,
) -> Vec<Line> {
    let copies = if network == 0 { 1.0 } else { data.copies as f64 };
    let line = |ends @ [i, j]: [usize; 2]| {
        let beta = if i == j { 0.0 } else { sigma[(i, j)] / sigma[(i, i)] };
        let along = |x: &Matrix| x[(j, j)] + beta * (beta * x[(i, i)] - 2.0 * x[(i, j)]);
        let seen = 1.0 - copies * along(posterior) / along(sigma);
        // In units of what one group's Y would say of log γ.
        let information = copies - 1.0 + seen * seen;
        let step = (STEP / (1.0 + information * data.n as f64 / 2.0).sqrt()) as f32;
        (i != j || information < HIDDEN * copies).then_some(Line { network, ends, step })
    };
    pairs.iter().copied().filter_map(line).collect()
}
