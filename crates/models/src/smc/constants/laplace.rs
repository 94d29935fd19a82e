//! The constant for a large δ, by Laplace's method (Lenkoski and Dobra 2011) with its leading
//! error removed.

use std::f64::consts::TAU;

use faer::linalg::solvers::Solve;
use gaussnet_core::linalg::{cholesky, inverse, log_det, unit_diagonal};
use gaussnet_core::{Error, Matrix, Result, pairs};

use super::complete;
use crate::smc::nodes::Adjacency;

const MAX_NEWTON_STEPS: usize = 500;

/// log I_G(δ, D).
pub fn laplace(graph: &Adjacency, delta: f64, rate: &Matrix) -> Result<f64> {
    let (p, power) = (graph.p(), delta - 2.0);
    let edges = pairs(p).filter(|&(i, j)| graph.neighbours(i).has(j));
    let free: Vec<(usize, usize)> = (0..p).map(|i| (i, i)).chain(edges).collect();
    // The mode is found for D scaled to a unit diagonal, and with K in units of δ − 2.
    let (mode, curvature) = mode(&free, &unit_diagonal(rate))?;
    let scaling = (0..p)
        .map(|i| (power + 2.0 + graph.neighbours(i).size() as f64) / 2.0 * libm::log(rate[(i, i)]));
    let at_identity = plain_at_identity(p, graph.edge_count(), power);
    // At the identity the curvature is 1 for a diagonal entry and 2 for an edge.
    let relative_curvature = log_det(&curvature)? - graph.edge_count() as f64 * libm::log(2.0);
    let plain = at_identity + power / 2.0 * log_det(&mode)? - relative_curvature / 2.0;
    Ok(plain - scaling.sum::<f64>() + leading_error(graph, delta))
}

/// Laplace's approximation for D = I, where the mode is (δ − 2) I.
fn plain_at_identity(p: usize, edges: usize, power: f64) -> f64 {
    let node = power / 2.0 * (libm::log(power) - 1.0) + libm::log(2.0 * TAU * power) / 2.0;
    p as f64 * node + edges as f64 * libm::log(TAU * power) / 2.0
}

/// On a decomposable graph the error does not depend on D, and to first order in 1/δ it is a sum
/// over nodes, edges and triangles. Complete graphs on one, two and three nodes give the terms.
fn leading_error(graph: &Adjacency, delta: f64) -> f64 {
    let [one, two, three] = [(1, 0), (2, 1), (3, 3)]
        .map(|(q, edges)| complete(q, delta, 0.0) - plain_at_identity(q, edges, delta - 2.0));
    let edges = pairs(graph.p()).filter(|&(i, j)| graph.neighbours(i).has(j));
    let corners: usize =
        edges.map(|(i, j)| (graph.neighbours(i) & graph.neighbours(j)).size()).sum();
    graph.p() as f64 * one
        + graph.edge_count() as f64 * (two - 2.0 * one)
        + (corners / 3) as f64 * (three - 3.0 * two + 3.0 * one)
}

/// The K that maximises log|K| − tr(KR) over the free entries, and minus the Hessian there.
/// The function is self-concordant, so damped Newton steps never leave the positive definite cone.
fn mode(free: &[(usize, usize)], r: &Matrix) -> Result<(Matrix, Matrix)> {
    let copies = |a: usize| if free[a].0 == free[a].1 { 1.0 } else { 2.0 };
    let mut k = Matrix::identity(r.nrows(), r.nrows());
    for _ in 0..MAX_NEWTON_STEPS {
        let v = inverse(&k)?;
        let gradient = Matrix::from_fn(free.len(), 1, |a, _| copies(a) * (v[free[a]] - r[free[a]]));
        let curvature = Matrix::from_fn(free.len(), free.len(), |a, b| {
            let ((i, j), (l, m)) = (free[a], free[b]);
            copies(a) * copies(b) / 2.0 * (v[(i, l)] * v[(j, m)] + v[(i, m)] * v[(j, l)])
        });
        let step = cholesky(&curvature)?.solve(&gradient);
        let decrement = (step.transpose() * &gradient)[(0, 0)].abs().sqrt();
        if decrement < 1e-7 {
            return Ok((k, curvature));
        }
        for (a, &(i, j)) in free.iter().enumerate() {
            k[(i, j)] += step[(a, 0)] / (1.0 + decrement);
            k[(j, i)] = k[(i, j)];
        }
    }
    Err(Error::failed("the mode of a G-Wishart density was not found"))
}
