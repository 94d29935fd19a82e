//! The likely shape of the true difference between two correlation matrices.
//!
//! Noise spreads over all pairs, so an observed difference is more diffuse than the true one.
//! That matters for planning: a difference in a few edges is found less reliably than a diffuse one
//! that gives the same evidence on average.

use gaussnet_core::{Matrix, pairs};

/// An observed difference in two parts.
pub struct Parts {
    /// What changes to single edges explain.
    pub edges: Matrix,
    /// The remainder.
    pub rest: Matrix,
    /// The share of the remainder that noise does not explain; 1 if no edge stands out.
    pub real: f64,
}

impl Parts {
    /// Matching pursuit: takes out the pair that stands out most, with what its edge does to the
    /// other correlations, until none stands out more than the largest of pure noise would.
    /// `weights` are one over the deviations of the differences between Fisher z's, in pair order.
    pub fn of(difference: &Matrix, pooled: &Matrix, weights: &[f64]) -> Self {
        let (p, count) = (pooled.nrows(), weights.len() as f64);
        let scores = |rest: &Matrix| -> Vec<(f64, (usize, usize))> {
            let score = |((i, j), weight): ((usize, usize), &f64)| {
                ((weight * rest[(i, j)] / (1.0 - pooled[(i, j)].powi(2))).powi(2), (i, j))
            };
            pairs(p).zip(weights).map(score).collect()
        };
        let mut rest = difference.clone();
        let mut taken = 0;
        while taken < 2 * p {
            let largest = scores(&rest).into_iter().max_by(|a, b| a.0.total_cmp(&b.0));
            let Some((_, pair)) = largest.filter(|x| x.0 > 2.0 * libm::log(count)) else { break };
            let effect = effect_of_edge(pooled, pair);
            let size = rest[pair] / effect[pair];
            rest -= effect * faer::Scale(size);
            taken += 1;
        }
        let squares: f64 = scores(&rest).iter().map(|score| score.0).sum();
        let noise = (count - taken as f64) / squares.max(f64::MIN_POSITIVE);
        let real = if taken == 0 { 1.0 } else { (1.0 - noise).clamp(0.0, 1.0).sqrt() };
        Self { edges: difference - &rest, rest, real }
    }
}

/// How correlations move with the precision matrix's entry (k, l). It is the covariance of each
/// sample correlation with that pair's (Pearson and Filon's formula).
fn effect_of_edge(r: &Matrix, (k, l): (usize, usize)) -> Matrix {
    let covariance = |i: usize, j: usize| {
        let own = r[(i, k)] * r[(j, k)] + r[(i, l)] * r[(j, l)];
        r[(i, k)] * r[(j, l)] + r[(i, l)] * r[(j, k)] - r[(k, l)] * own
    };
    Matrix::from_fn(r.nrows(), r.nrows(), |i, j| {
        covariance(i, j) - 0.5 * r[(i, j)] * (covariance(i, i) + covariance(j, j))
    })
}
