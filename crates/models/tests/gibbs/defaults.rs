//! What `spike-slab` does with no setting given, on the data that are hardest for it.

use gaussnet_core::linalg::inverse;
use gaussnet_core::{Estimate, Graph, Matrix, Sample, Seed, Shape};
use serde_json::{Map, Value, json};

use crate::methods::{fit, fit_with};
use crate::simulate;

fn from_correlations(p: usize, correlation: impl Fn(usize, usize) -> f64) -> Matrix {
    inverse(&Matrix::from_fn(p, p, |i, j| if i == j { 1.0 } else { correlation(i, j) })).unwrap()
}

fn autoregression(p: usize, r: f64) -> Matrix {
    from_correlations(p, |i, j| r.powi(i.abs_diff(j) as i32))
}

/// The mean numbers of true and of false edges that are called in what `measure` makes of samples.
fn calls(precision: &Matrix, n: usize, measure: impl Fn(usize, f64) -> f64) -> [f64; 2] {
    let (p, replicates) = (precision.nrows(), 10);
    let truth = Graph::from_fn(p, |i, j| precision[(i, j)].abs() > 1e-6);
    let mut calls = [0.0; 2];
    for replicate in 0..replicates {
        let x = simulate(precision, n, &mut Seed::new(3).nth(replicate).rng());
        let data = Matrix::from_fn(n, p, |i, j| measure(i * p + j, x[(i, j)]));
        let estimate = fit("spike-slab", json!({}), &Sample::independent(vec![data]));
        assert!(estimate.convergence.unwrap().converged);
        for (i, j) in estimate.networks[0].graph.edges() {
            calls[usize::from(!truth.has(i, j))] += 1.0 / replicates as f64;
        }
    }
    calls
}

#[test]
fn few_called_edges_are_false() {
    let star = |p, r: f64| from_correlations(p, |i, j| if i.min(j) == 0 { r } else { r * r });
    for (name, precision, n, least) in [
        ("a short chain", autoregression(5, 0.5), 40, 2.5),
        ("a collinear chain", autoregression(10, 0.97), 60, 8.5),
        ("a collinear star", star(12, 0.95), 100, 10.0),
        ("a collinear star of few subjects", star(20, 0.96), 40, 18.0),
        ("a weak star", star(30, 0.55), 30, 24.0),
    ] {
        let [right, wrong] = calls(&precision, n, |_, x| x);
        assert!(right >= least && wrong <= right / 4.0, "{name}: {right} true, {wrong} false");
    }
    assert!(calls(&Matrix::identity(30, 30), 30, |_, x| x)[1] < 1.0);
}

/// Scores of three levels would leave 1 and 3 dependent given 2, in a sample of this size.
#[test]
fn ordinal_and_missing_cells_make_no_false_edges() {
    let measure = |cell: usize, x: f64| match cell % 17 {
        0 => f64::NAN,
        _ => f64::from(x > 0.0) + f64::from(x > 1.0),
    };
    let [right, wrong] = calls(&autoregression(5, 0.8), 600, measure);
    assert!(right > 3.99 && wrong <= 0.5, "{right} true, {wrong} false");
}

#[test]
fn copies_of_a_variable_are_one_edge() {
    let x = simulate(&Matrix::identity(4, 4), 50, &mut Seed::new(1).rng());
    let sample = Sample::independent(vec![Matrix::from_fn(50, 5, |i, j| x[(i, j % 4)])]);
    let estimate = fit("spike-slab", json!({}), &sample);
    assert_eq!(estimate.networks[0].graph.edges().collect::<Vec<_>>(), [(0, 4)]);
}

#[test]
fn the_precision_is_in_the_datas_units_and_nodes_are_the_networks() {
    let truth = autoregression(4, 0.6) / 100.0;
    let sample = Sample::independent(vec![simulate(&truth, 4000, &mut Seed::new(2).rng())]);
    let network = &fit_with("spike-slab", json!({}), &sample, true).unwrap().networks[0];
    assert!((network.precision.as_ref().unwrap() - &truth).norm_max() < 0.1 * truth.norm_max());
    assert!(network.nodes.iter().map(|node| node.degree.value).eq([1.0, 2.0, 2.0, 1.0]));
    let strength = network.nodes[0].strength;
    assert!(strength.lower < strength.upper && (strength.value - 0.514).abs() < 0.03);
}

#[test]
fn short_chains_are_not_called_converged_and_the_advice_mends_that() {
    let data = simulate(&autoregression(8, 0.6), 80, &mut Seed::new(4).rng());
    let sample = Sample::independent(vec![data]);
    let converged = |estimate: &Estimate| estimate.convergence.unwrap().converged;
    for nu0 in [None, Some(0.02)] {
        let short = fit("spike-slab", json!({"iterations": 30, "nu0": nu0}), &sample);
        assert!(!converged(&short));
        let mut settings = Map::from_iter([("nu0".into(), json!(nu0))]);
        for (key, value) in short.advice.iter().flat_map(|text| text.split_once('=')) {
            settings.insert(key.into(), value.parse::<Value>().unwrap());
        }
        let long = fit("spike-slab", settings.into(), &sample);
        assert!(converged(&long) && long.advice.is_empty(), "{:?}", short.advice);
    }
}

#[test]
fn chains_that_would_not_fit_in_memory_are_refused() {
    let shape = Shape { p: 2000, sizes: vec![50, 50], paired: false };
    let check = |settings| gaussnet_models::method("cl", settings).unwrap().unwrap().check(&shape);
    assert_eq!(check(json!({})), Ok(()));
    let error = check(json!({"chains": 64})).unwrap_err().to_string();
    assert!(error.starts_with("`chains` must be at most 9"), "{error}");
}
