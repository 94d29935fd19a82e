//! Degree distributions, and the multiplicative prior that matches a graph's.

use gaussnet_core::{Graph, Seed, pair_count};

use super::prior::GraphPrior;

/// The nodes simulated for a prior's degree distribution.
const SIMULATED_NODES: usize = 100_000;

/// The range of a matched a + b: from two clusters of nodes to nearly equal connectivities.
const CONCENTRATION: [f64; 2] = [0.2, 20.0];

/// The share of nodes with each degree from 0 to p − 1.
pub fn degree_distribution(graph: &Graph) -> Vec<f64> {
    let mut shares = vec![0.0; graph.p()];
    (0..graph.p()).for_each(|i| shares[graph.degree(i)] += 1.0 / graph.p() as f64);
    shares
}

/// The degree distribution of each group under a prior, by simulation.
pub fn prior_degree_distributions(prior: &GraphPrior, p: usize, seed: Seed) -> Vec<Vec<f64>> {
    let (rng, draws) = (&mut seed.rng(), SIMULATED_NODES / p);
    let mut means = vec![vec![0.0; p]; prior.groups()];
    for _ in 0..draws {
        for (mean, graph) in means.iter_mut().zip(prior.draw(p, rng).1) {
            mean.iter_mut()
                .zip(degree_distribution(&graph))
                .for_each(|(m, x)| *m += x / draws as f64);
        }
    }
    means
}

/// The a and b whose prior has the mean and variance of this graph's degrees D. With μ = E π,
///
/// ```text
/// E D = (p − 1) μ²    E D(D − 1) = (p − 1)(p − 2) μ² E π²
/// ```
pub fn matched_shapes(graph: &Graph) -> [f64; 2] {
    let (p, pairs) = (graph.p(), pair_count(graph.p()) as f64);
    // Half an edge keeps empty and complete graphs off the boundary.
    let density = (graph.edge_count() as f64).clamp(0.5, pairs - 0.5) / pairs;
    let mean = density.sqrt();
    let paths: usize = (0..p).map(|i| graph.degree(i)).map(|d| d * d.saturating_sub(1)).sum();
    let triples = (p * (p - 1) * (p - 2)).max(1);
    let variance = (paths as f64 / triples as f64 / density - density).max(0.0);
    let [least, most] = CONCENTRATION;
    let concentration = (mean * (1.0 - mean) / variance - 1.0).clamp(least, most);
    [mean, 1.0 - mean].map(|share| (share * concentration).max(0.01))
}
