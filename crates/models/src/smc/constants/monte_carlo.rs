//! The constant for D = I, by the method of Atay-Kayis and Massam (2005).
//!
//! With K = ψ'ψ and ν_i the later neighbours of i, draw ψ_ii² ~ χ²(δ + ν_i) and ψ_ij ~ N(0, 1) on
//! edges. The other entries follow from K_ij = 0, and
//!
//! ```text
//! log I = |E|/2 · log π + (pδ/2 + |E|) log 2 + Σ log Γ((δ + ν_i)/2) + log E exp(−½ Σ_non-edges ψ_ij²)
//! ```

use std::f64::consts::{LN_2, PI};

use gaussnet_core::{Rng, Seed};
use rand::RngExt;
use rand_distr::{ChiSquared, StandardNormal};
use statrs::statistics::Statistics;

use super::LogConstant;
use super::prime::elimination_order;
use crate::smc::nodes::{Adjacency, Nodes};

/// The estimate from this many draws. It is seeded by the graph, so it is a function of the graph.
pub fn monte_carlo(graph: &Adjacency, delta: f64, draws: usize) -> LogConstant {
    let (p, edges) = (graph.p(), graph.edge_count() as f64);
    let order = elimination_order(graph);
    let degrees =
        |&(i, later): &(usize, Nodes)| delta + (later & graph.neighbours(i)).size() as f64;
    let diagonals: Vec<_> =
        order.iter().map(|row| ChiSquared::new(degrees(row)).expect("delta is positive")).collect();
    let closed_part = edges / 2.0 * libm::log(PI)
        + (p as f64 * delta / 2.0 + edges) * LN_2
        + order.iter().map(|row| libm::lgamma(degrees(row) / 2.0)).sum::<f64>();

    let seed =
        (0..p).fold(Seed::new(0), |seed, i| graph.neighbours(i).fold(seed.nth(p), Seed::nth));
    let rng = &mut seed.rng();
    let weights: Vec<f64> = (0..draws).map(|_| weight(graph, &order, &diagonals, rng)).collect();
    let mean = weights.iter().mean();
    LogConstant {
        value: closed_part + libm::log(mean),
        standard_error: weights.iter().std_dev() / mean / (draws as f64).sqrt(),
    }
}

/// exp(−½ Σ ψ_ij²) over the non-edges of one draw. Only those that the order fills in are not zero.
fn weight(
    graph: &Adjacency,
    order: &[(usize, Nodes)],
    diagonals: &[ChiSquared<f64>],
    rng: &mut Rng,
) -> f64 {
    let p = graph.p();
    // Σ_h ψ_hi ψ_hj over the rows drawn so far.
    let mut products = vec![0.0; p * p];
    let (mut row, mut squares) = (vec![0.0; p], 0.0);
    for (&(i, later), diagonal) in order.iter().zip(diagonals) {
        let diagonal = rng.sample(diagonal).sqrt();
        for j in later & graph.neighbours(i) {
            row[j] = rng.sample(StandardNormal);
        }
        for j in later - graph.neighbours(i) {
            row[j] = -products[i * p + j] / diagonal;
            squares += row[j] * row[j];
        }
        // The weight has underflowed, and the entries would go on to overflow.
        if squares > 1500.0 {
            return 0.0;
        }
        later.for_each(|j| later.for_each(|k| products[j * p + k] += row[j] * row[k]));
    }
    libm::exp(-0.5 * squares)
}
