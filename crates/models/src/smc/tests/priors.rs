//! The priors on graphs, and their matching to data.

use gaussnet_core::{Graph, Shape};

use super::super::degrees::{matched_shapes, prior_degree_distributions};
use super::super::prior::GraphPrior;
use super::super::shrinkage::shrinkage_graph;
use super::*;

fn mean_degrees(settings: &str, groups: usize) -> Vec<f64> {
    let shape = Shape { p: 11, sizes: vec![10; groups], paired: false };
    let prior = smc(settings).graph_prior(&shape).unwrap();
    let mean = |shares: Vec<f64>| shares.iter().enumerate().map(|(d, x)| d as f64 * x).sum();
    prior_degree_distributions(&prior, 11, Seed::new(8)).into_iter().map(mean).collect()
}

#[test]
fn priors_have_their_mean_degrees() {
    for (settings, expected) in [
        ("prior = 'uniform'", 5.0),
        ("prior = 'erdos-renyi'", 2.0),
        ("prior = 'erdos-renyi'\ndensity = 0.3", 3.0),
        ("prior = 'size'", 5.0),
        ("prior = 'beta-binomial'\na = 1\nb = 4", 2.0),
        ("a = 0.3\nb = 0.1", 5.625),
        ("prior = 'joint'", 2.5),
    ] {
        assert!((mean_degrees(settings, 1)[0] - expected).abs() < 0.1, "{settings}");
    }
}

#[test]
fn numbers_mean_the_same_as_lists_and_as_text() {
    let text = "prior = 'joint'\nsigma2 = '10, 1, 0.1'\ncovariates = '1,0,0; 1,0,1; 1,1,0; 1,1,1'";
    let lists =
        "prior = 'joint'\nsigma2 = [10, 1, 0.1]\ncovariates = [[1,0,0], [1,0,1], [1,1,0], [1,1,1]]";
    assert_eq!(mean_degrees(text, 4), mean_degrees(lists, 4));
    let spelt_out = "prior = 'joint'\nsigma2 = '1, 1'\ncovariates = '1, 0; 1, 1'";
    assert_eq!(mean_degrees("prior = 'joint'", 2), mean_degrees(spelt_out, 2));
}

#[test]
fn matching_recovers_the_shapes_behind_a_large_graph() {
    let (_, graphs) = GraphPrior::multiplicative(0.5, 1.5).draw(1500, &mut Seed::new(9).rng());
    let [a, b] = matched_shapes(&graphs[0]);
    assert!((a - 0.5).abs() < 0.07 && (b - 1.5).abs() < 0.2, "{a}, {b}");
    for p in [2, 3, 64] {
        for graph in [Graph::empty(p), Graph::from_fn(p, |_, _| true)] {
            assert!(matched_shapes(&graph).iter().all(|x| (0.01..=20.0).contains(x)));
        }
    }
}

#[test]
fn the_shrinkage_estimate_finds_a_cycle_and_nothing_in_noise() {
    let graph = shrinkage_graph(&cycle(15, 0.4, 300)).unwrap();
    assert!((0..15).all(|i| graph.has(i, (i + 1) % 15)) && graph.edge_count() <= 20);
    assert!(shrinkage_graph(&cycle(15, 0.0, 300)).unwrap().edge_count() <= 1);
}
