//! The kernel of the pseudo-likelihood against enumeration, and when it is chosen.

use gaussnet_core::linalg::{cholesky, inverse, log_det, partial_correlations};
use gaussnet_core::{Matrix, Sample, Scatter, Seed, pair_count, pairs};
use gaussnet_models::gibbs::{PSEUDO_LIKELIHOOD, PseudoKernel, SparsePrior, State};
use serde_json::json;

use crate::methods::fit;
use crate::{chain, largest_gap, simulate};

const P: usize = 5;
const PI: f64 = 0.3;

/// The log marginal likelihood of one variable's regression, with a slab of 0.3 and a rate of 0.5.
fn log_marginal(data: &Scatter, j: usize, set: &[usize]) -> f64 {
    let (s, size) = (&data.matrix, set.len());
    let q = Matrix::from_fn(size, size, |a, b| s[(set[a], set[b])] + f64::from(a == b) / 0.09);
    let b = Matrix::from_fn(size, 1, |a, _| s[(set[a], j)]);
    let squares = s[(j, j)] + 1.0 - (b.transpose() * inverse(&q).unwrap() * &b)[(0, 0)];
    -0.5 * log_det(&(q * 0.09)).unwrap() - (data.n as f64 / 2.0 + 1.0) * squares.ln()
}

fn enumerated(data: &Scatter) -> Vec<f64> {
    let log_weight = |bits: usize| {
        let edges = || pairs(P).enumerate().filter(|(k, _)| bits >> k & 1 == 1).map(|(_, e)| e);
        let of = |j: usize| {
            let own = edges().filter(|&(a, b)| a == j || b == j).map(|(a, b)| a + b - j);
            log_marginal(data, j, &own.collect::<Vec<_>>())
        };
        0.5 * (0..P).map(of).sum::<f64>() + edges().count() as f64 * (PI / (1.0 - PI)).ln()
    };
    let weights: Vec<f64> =
        (0..1 << pair_count(P)).map(|bits| (log_weight(bits) - log_weight(0)).exp()).collect();
    let with = |k: usize| (0..weights.len()).filter(move |bits| bits >> k & 1 == 1);
    let total: f64 = weights.iter().sum();
    (0..pair_count(P)).map(|k| with(k).map(|bits| weights[bits]).sum::<f64>() / total).collect()
}

#[test]
fn edge_probabilities_are_those_of_enumeration() {
    for (partial, n) in [(0.25, 40), (0.56, 15)] {
        let data = Scatter::of(&simulate(&chain(P, partial), n, &mut Seed::new(1).rng()));
        let prior = SparsePrior { pi: Some(PI), ..SparsePrior::default() };
        let mut kernel = PseudoKernel::new(&prior, &Matrix::identity(P, P), &data, Seed::new(2));
        let (mut drawn, mut averaged, sweeps) = (vec![0.0; 10], vec![0.0; 10], 40_000);
        for _ in 0..sweeps {
            kernel.sweep(&data);
            let omega = kernel.precision();
            for (k, (i, j)) in pairs(P).enumerate() {
                drawn[k] += f64::from(omega[(i, j)] != 0.0) / f64::from(sweeps);
                averaged[k] += f64::from(kernel.inclusion()[8 * j + i]) / f64::from(sweeps);
            }
        }
        let exact = enumerated(&data);
        assert!(exact.iter().filter(|x| (0.1..0.9).contains(*x)).count() >= 4, "{exact:?}");
        assert!(largest_gap(&drawn, &exact) < 0.01 && largest_gap(&averaged, &exact) < 0.005);
    }
}

#[test]
fn it_is_chosen_for_large_collinear_networks_and_finds_them() {
    let p = 110;
    for (r, expected) in [(0.5_f64, false), (0.92, true)] {
        let truth = inverse(&Matrix::from_fn(p, p, |i, j| r.powi(i.abs_diff(j) as i32))).unwrap();
        let mut data = simulate(&truth, 300, &mut Seed::new(3).rng());
        data[(4, 7)] = f64::NAN;
        let estimate = fit("spike-slab", json!({}), &Sample::independent(vec![data]));
        assert_eq!(estimate.numbers.contains_key(PSEUDO_LIKELIHOOD), expected);
        assert!(estimate.convergence.unwrap().converged);
        let network = &estimate.networks[0];
        let right = network.graph.edges().filter(|(i, j)| j - i == 1).count();
        assert!(right == p - 1 && network.graph.edge_count() <= right + 5);
        let found = network.partial_correlation.as_ref().unwrap();
        assert!(largest_gap(found, &partial_correlations(&truth)) < 0.25);
        assert!(cholesky(network.precision.as_ref().unwrap()).is_ok());
    }
}
