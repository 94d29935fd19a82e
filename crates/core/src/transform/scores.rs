//! Scores that depend on the data through ranks alone.

use std::f64::consts::{PI, SQRT_2};

use super::covariates::Design;
use super::{dot, standardize};
use crate::Matrix;

/// The order of one variable's values.
pub(super) struct Ranks {
    /// Rows from the smallest value to the largest.
    order: Vec<usize>,
    /// The length of each run of equal values in that order.
    runs: Vec<usize>,
}

impl Ranks {
    pub fn of(values: &[f64]) -> Self {
        let mut order: Vec<usize> = (0..values.len()).collect();
        order.sort_unstable_by(|&a, &b| values[a].total_cmp(&values[b]));
        let runs = order.chunk_by(|&a, &b| values[a] == values[b]).map(<[_]>::len).collect();
        Self { order, runs }
    }

    /// Gives each row the quantile of its rank. Tied rows share the mean of their quantiles.
    pub fn assign(&self, quantiles: &[f64], scores: &mut [f64]) {
        let mut start = 0;
        for &length in &self.runs {
            let run = start..start + length;
            let mean = quantiles[run.clone()].iter().sum::<f64>() / length as f64;
            self.order[run].iter().for_each(|&row| scores[row] = mean);
            start += length;
        }
    }
}

/// Blom's plotting position of the value with `below` of the `n` values under it.
fn position(below: usize, n: usize) -> f64 {
    (below as f64 + 0.625) / (n as f64 + 0.25)
}

fn normal_cdf(x: f64) -> f64 {
    0.5 * libm::erfc(-x / SQRT_2)
}

/// Close to the expected order statistics of `n` standard normal values.
pub(super) fn normal_quantiles(n: usize) -> Vec<f64> {
    let mut quantiles = vec![0.0; n];
    let mut x = 0.0;
    // Newton's method, outwards from the median: the lower tail is convex, so it cannot overshoot.
    for below in (0..n / 2).rev() {
        let mut step = 1.0;
        while step > 1e-10 {
            let density = libm::exp(-0.5 * x * x) / (2.0 * PI).sqrt();
            step = (normal_cdf(x) - position(below, n)) / density;
            x -= step;
        }
        (quantiles[below], quantiles[n - 1 - below]) = (x, -x);
    }
    quantiles
}

/// The most rounds of [`given_covariates`]. Only effects of many deviations need them all.
const ROUNDS: usize = 200;
/// Grid points per residual standard deviation.
const RESOLUTION: f64 = 8.0;
/// The grid points on either side of a fitted value that its normal error can reach.
const REACH: usize = 48;

/// Scores under the model h(x) = covariate effects + normal error, for an unknown increasing h.
///
/// Plain normal scores would force the margin to be normal, when a batch effect makes it a mixture,
/// and bend the errors by an amount that depends on the group's covariates. So this alternates:
/// regress the scores on the covariates, then give the ranks the quantiles of the fitted mixture.
pub(super) fn given_covariates(data: &Matrix, design: &Design) -> Matrix {
    let n = data.nrows();
    let start = normal_quantiles(n);
    let error_cdf: Vec<f64> =
        (0..=2 * REACH).map(|k| normal_cdf((k as f64 - REACH as f64) / RESOLUTION)).collect();
    let mut result = Matrix::zeros(n, data.ncols());
    for j in 0..data.ncols() {
        let ranks = Ranks::of(data.col_as_slice(j));
        let scores = result.col_as_slice_mut(j);
        ranks.assign(&start, scores);
        standardize(scores);
        for _ in 0..ROUNDS {
            let previous = scores.to_vec();
            let Some(fitted) = fitted_in_deviations(scores, design) else { break };
            ranks.assign(&mixture_quantiles(&fitted, &error_cdf), scores);
            standardize(scores);
            if scores.iter().zip(&previous).all(|(new, old)| (new - old).abs() < 1e-4) {
                break;
            }
        }
    }
    result
}

/// Fitted values in residual standard deviations, or `None` if hardly any residual is left.
fn fitted_in_deviations(scores: &[f64], design: &Design) -> Option<Vec<f64>> {
    let mut residuals = scores.to_vec();
    design.remove_from(&mut residuals);
    let deviation = (dot(&residuals, &residuals) / (scores.len() - design.rank()) as f64).sqrt();
    let fitted = scores.iter().zip(&residuals).map(|(score, rest)| (score - rest) / deviation);
    (deviation > 0.02).then(|| fitted.collect())
}

/// The quantiles, one per centre, of an equal mixture of unit normals, from its CDF on a grid.
fn mixture_quantiles(centres: &[f64], error_cdf: &[f64]) -> Vec<f64> {
    let n = centres.len();
    let lowest = centres.iter().copied().fold(f64::INFINITY, f64::min);
    let mut mass = Vec::new();
    for centre in centres {
        let place = (centre - lowest) * RESOLUTION;
        let below = place as usize;
        mass.resize(mass.len().max(below + 2), 0.0);
        mass[below] += (1.0 - place.fract()) / n as f64;
        mass[below + 1] += place.fract() / n as f64;
    }
    let mut cdf = vec![0.0; mass.len() + 2 * REACH];
    for (point, weight) in mass.iter().enumerate() {
        let (near, above) = cdf[point..].split_at_mut(error_cdf.len());
        near.iter_mut().zip(error_cdf).for_each(|(sum, share)| *sum += weight * share);
        above.iter_mut().for_each(|sum| *sum += weight);
    }
    let mut point = 0;
    let quantile = |below| {
        let target = position(below, n);
        while point + 2 < cdf.len() && cdf[point + 1] < target {
            point += 1;
        }
        point as f64 + (target - cdf[point]) / (cdf[point + 1] - cdf[point])
    };
    (0..n).map(quantile).collect()
}
