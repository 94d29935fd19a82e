//! The normalising constants.

use gaussnet_core::{Graph, Scatter, pairs};

use super::super::Constants;
use super::*;

#[test]
fn prior_constants_match_closed_forms_and_quadrature() {
    let mut constants = Constants::new(3.0, 100_000);
    for row in rows(include_str!("reference/gwishart-constants.csv")) {
        let edges: Vec<&str> = row[2].split(' ').collect();
        let has = |i: usize, j: usize| edges.contains(&format!("{}-{}", i + 1, j + 1).as_str());
        let found = constants.log_prior(&Graph::from_fn(row[1].parse().unwrap(), has)).unwrap();
        let error = found.value - row[3].parse::<f64>().unwrap();
        println!("{}: error {error:.5}, standard error {:.5}", row[0], found.standard_error);
        assert!(error.abs() < 3.5 * found.standard_error + 1e-9, "{}: {error}", row[0]);
        assert!(found.standard_error < 0.003);
        assert_eq!(found.standard_error == 0.0, row[5].contains("decomposable"), "{}", row[0]);
    }
}

#[test]
fn a_graph_costs_only_its_prime_components() {
    let of = |p, edges: &[(usize, usize)]| {
        let graph = Graph::from_fn(p, |i, j| edges.contains(&(i, j)));
        Constants::new(3.0, 100).log_prior(&graph).unwrap().value
    };
    let square = [(0, 1), (1, 2), (2, 3), (0, 3)];
    let house_and_stranger = of(6, &[&square[..], &[(2, 4), (3, 4)]].concat());
    let triangle = of(3, &[(0, 1), (0, 2), (1, 2)]);
    let parts = of(4, &square) + triangle - of(2, &[(0, 1)]) + of(1, &[]);
    assert!((house_and_stranger - parts).abs() < 1e-9);
}

/// With X'X = 0 the posterior constant is a prior constant with a larger δ.
#[test]
fn laplace_agrees_with_monte_carlo_on_random_graphs() {
    let rng = &mut Seed::new(3).rng();
    let nothing = Scatter { n: 40, matrix: Matrix::zeros(8, 8) };
    for _ in 0..20 {
        let graph = Graph::from_flags(8, pairs(8).map(|_| rng.random::<bool>()));
        let laplace = Constants::new(3.0, 2).log_posterior(&graph, &nothing).unwrap();
        let sampled = Constants::new(43.0, 5000).log_prior(&graph).unwrap();
        assert!((laplace - sampled.value).abs() < 0.005 + 4.0 * sampled.standard_error);
    }
}
