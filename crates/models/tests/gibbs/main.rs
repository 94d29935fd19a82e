//! The spike-and-slab methods against exact answers and independent implementations.

mod defaults;
mod joint;
mod manifest;
mod methods;
mod pseudo;
mod sparse;
mod wang;

use gaussnet_core::linalg::{cholesky, inverse};
use gaussnet_core::{Matrix, Rng};
use rand::RngExt;
use rand_distr::StandardNormal;

fn normal(rng: &mut Rng) -> f64 {
    rng.sample(StandardNormal)
}

/// `n` rows from N(0, Ω⁻¹).
fn simulate(precision: &Matrix, n: usize, rng: &mut Rng) -> Matrix {
    let factor = cholesky(&inverse(precision).unwrap()).unwrap();
    Matrix::from_fn(n, precision.nrows(), |_, _| normal(rng)) * factor.L().transpose()
}

/// A chain graph whose edges have this partial correlation.
fn chain(p: usize, partial: f64) -> Matrix {
    Matrix::from_fn(p, p, |i, j| match i.abs_diff(j) {
        0 => 1.0,
        1 => -partial,
        _ => 0.0,
    })
}

fn largest_gap(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(x, y)| (x - y).abs()).fold(0.0, f64::max)
}
