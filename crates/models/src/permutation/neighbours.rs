//! The few variables that predict each variable, by forward selection.

use gaussnet_core::Matrix;
use rayon::prelude::*;

/// The most predictors of one variable.
const MOST: usize = 20;

/// A regression of one standardised variable on its neighbours.
pub struct Regression {
    /// The predictors, the most useful first.
    pub neighbours: Vec<usize>,
    /// Their coefficients.
    pub coefficients: Vec<f64>,
}

impl Regression {
    /// Adds the best predictor while it raises twice the log likelihood of `n` subjects by more than
    /// 2 log p, which the best of p useless ones seldom does (Foster and George's risk inflation).
    pub fn select(correlation: &Matrix, target: usize, n: usize) -> Self {
        let p = correlation.nrows();
        let penalty = 2.0 * libm::log(p as f64);
        let least_share = -libm::expm1(-penalty / n as f64);
        // Each variable's variance, and its covariance with the target, given the chosen ones.
        let mut variance = vec![1.0; p];
        let mut covariance = correlation.col_as_slice(target).to_vec();
        // The columns of a Cholesky factor that is pivoted on the chosen ones.
        let mut factor: Vec<Vec<f64>> = Vec::new();
        let mut neighbours = Vec::new();
        while neighbours.len() < MOST.min(n / 4) && variance[target] > 1e-6 {
            let gain = |k: usize| covariance[k] * covariance[k] / variance[k];
            let free = (0..p).filter(|&k| k != target && variance[k] > 1e-6);
            let best = free.max_by(|&a, &b| gain(a).total_cmp(&gain(b)));
            let Some(best) = best.filter(|&k| gain(k) > least_share * variance[target]) else {
                break;
            };
            let mut column = correlation.col_as_slice(best).to_vec();
            for earlier in &factor {
                column.iter_mut().zip(earlier).for_each(|(x, e)| *x -= e * earlier[best]);
            }
            let pivot = variance[best].sqrt();
            column.iter_mut().for_each(|x| *x /= pivot);
            for k in 0..p {
                variance[k] -= column[k] * column[k];
                covariance[k] -= column[k] * column[target];
            }
            factor.push(column);
            neighbours.push(best);
        }
        let mut coefficients = vec![0.0; neighbours.len()];
        for (a, column) in factor.iter().enumerate().rev() {
            let later: f64 =
                (a + 1..factor.len()).map(|b| column[neighbours[b]] * coefficients[b]).sum();
            coefficients[a] = (column[target] - later) / column[neighbours[a]];
        }
        Self { neighbours, coefficients }
    }

    /// Every variable's regression.
    pub fn select_all(correlation: &Matrix, n: usize) -> Vec<Self> {
        (0..correlation.nrows()).into_par_iter().map(|j| Self::select(correlation, j, n)).collect()
    }

    /// Writes the residuals of the target's column.
    pub fn residuals(&self, data: &Matrix, target: usize, result: &mut [f64]) {
        result.copy_from_slice(data.col_as_slice(target));
        for (&k, coefficient) in self.neighbours.iter().zip(&self.coefficients) {
            result.iter_mut().zip(data.col_as_slice(k)).for_each(|(x, y)| *x -= coefficient * y);
        }
    }
}
