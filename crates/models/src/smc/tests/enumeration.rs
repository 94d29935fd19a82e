//! Posteriors on five nodes, against sums over all 1,024 graphs.

use gaussnet_core::{Graph, Scatter, pair_count};

use super::super::Constants;
use super::*;

const PRIORS: [&str; 4] = ["uniform", "size", "multiplicative", "joint"];
const GRAPHS: usize = 1 << pair_count(5);

fn cycle5_a() -> [Matrix; 2] {
    ["g1", "g2"].map(|group| {
        let mut rows = rows(include_str!("reference/cycle5-a.csv"));
        rows.retain(|row| row[1] == group);
        Matrix::from_fn(rows.len(), 5, |i, j| rows[i][j + 2].parse().unwrap())
    })
}

fn published(prior: &str) -> Vec<f64> {
    let rows = rows(include_str!("reference/cycle5-a-posterior.csv"));
    rows.iter().filter(|row| row[0] == prior).map(|row| row[4].parse().unwrap()).collect()
}

/// Each graph's marginal likelihood over the largest, and the log of that largest.
/// Bit e of a graph's number says whether pair e is an edge.
fn likelihoods(data: &Matrix, constants: &mut Constants) -> (Vec<f64>, f64) {
    let data = Scatter::of(data);
    let log = |bits: usize| {
        let graph = Graph::from_flags(5, (0..10).map(|e| bits >> e & 1 == 1));
        constants.log_marginal_likelihood(&graph, &data).unwrap().value
    };
    let logs: Vec<f64> = (0..GRAPHS).map(log).collect();
    let largest = logs.iter().copied().fold(f64::MIN, f64::max);
    (logs.iter().map(|log| (log - largest).exp()).collect(), largest)
}

/// The mean likelihood over graphs with independent edges, and each edge's part of it.
fn given_edge_probabilities(likelihoods: &[f64], edges: &[f64]) -> (f64, [f64; 10]) {
    let mut weights = vec![1.0];
    for &edge in edges {
        weights =
            [1.0 - edge, edge].iter().flat_map(|x| weights.iter().map(move |w| w * x)).collect();
    }
    weights.iter_mut().zip(likelihoods).for_each(|(weight, likelihood)| *weight *= likelihood);
    let mut parts = [0.0; 10];
    for e in (0..10).rev() {
        let with_edge = weights.split_off(1 << e);
        parts[e] = with_edge.iter().sum();
        weights.iter_mut().zip(with_edge).for_each(|(weight, other)| *weight += other);
    }
    (weights[0], parts)
}

/// One draw of each group's edge probabilities, written out apart from the sampler's priors.
fn draw_edge_probabilities(prior: &str, rng: &mut Rng) -> [Vec<f64>; 2] {
    let products = |pi: [f64; 5]| gaussnet_core::pairs(5).map(|(i, j)| pi[i] * pi[j]).collect();
    match prior {
        "uniform" => [0.5; 2].map(|x| vec![x; 10]),
        "size" => rng.random::<[f64; 2]>().map(|x| vec![x; 10]),
        "multiplicative" => rng.random::<[[f64; 5]; 2]>().map(products),
        _ => {
            let mut logits = [0.0; 5];
            [(); 2].map(|()| {
                logits.iter_mut().for_each(|x| *x += rng.sample::<f64, _>(StandardNormal));
                products(logits.map(|x| 1.0 / (1.0 + (-x).exp())))
            })
        }
    }
}

/// The edge probabilities and the log evidence. Graphs are summed over, and the prior's own
/// parameters are averaged over this many draws.
fn enumerate(prior: &str, groups: &[(Vec<f64>, f64); 2], draws: usize) -> (Vec<f64>, f64) {
    let (rng, draws) = (&mut Seed::new(4).rng(), if prior == "uniform" { 1 } else { draws });
    let (mut totals, mut edges) = ([0.0; 2], [[0.0; 10]; 2]);
    for _ in 0..draws {
        let chances = draw_edge_probabilities(prior, rng);
        let given = [0, 1].map(|k| given_edge_probabilities(&groups[k].0, &chances[k]));
        for k in 0..2 {
            let other = if prior == "joint" { given[1 - k].0 } else { 1.0 };
            totals[k] += given[k].0 * other / draws as f64;
            (0..10).for_each(|e| edges[k][e] += given[k].1[e] * other / draws as f64);
        }
    }
    let evidence = if prior == "joint" { totals[0] } else { totals[0] * totals[1] };
    let probability = (0..2).flat_map(|k| edges[k].map(|x| x / totals[k])).collect();
    (probability, evidence.ln() + groups[0].1 + groups[1].1)
}

/// Two groups in which chordless cycles carry nearly all the posterior.
fn strong_cycles() -> [Matrix; 2] {
    let mut square = cycle(5, 0.0, 300);
    square.subcols_mut(0, 4).copy_from(cycle(4, 0.48, 300));
    [cycle(5, 0.49, 200), square]
}

/// Chains of nearly collinear variables, in which several edges have overwhelming Bayes factors.
fn collinear_chains() -> [Matrix; 2] {
    [(0.95_f64, 200), (0.8, 3000)].map(|(r, n)| {
        let covariance = Matrix::from_fn(5, 5, |i, j| r.powi(i.abs_diff(j) as i32));
        simulate(&inverse(&covariance).unwrap(), n, &mut Seed::new(3).nth(n).rng())
    })
}

fn compare(data: &[Matrix; 2], exact: &[f64], settings: &str) -> Estimate {
    let estimate = fit(settings, data);
    let gap = largest_gap(&probabilities(&estimate), exact);
    println!("{settings:?}: largest error {gap:.4}");
    assert!(gap < 0.015 && estimate.convergence.unwrap().converged, "{settings}: {gap}");
    estimate
}

fn check_published(settings: &str) {
    for prior in PRIORS {
        compare(&cycle5_a(), &published(prior), &format!("prior = '{prior}'\n{settings}"));
    }
}

fn check_enumerated(data: &[Matrix; 2], settings: &str, draws: usize) {
    let constants = &mut Constants::new(3.0, draws / 5);
    let groups = data.each_ref().map(|group| likelihoods(group, constants));
    for prior in PRIORS {
        let (exact, evidence) = enumerate(prior, &groups, draws);
        let numbers = compare(data, &exact, &format!("prior = '{prior}'\n{settings}")).numbers;
        let (error, mcse) = (numbers["log_evidence"] - evidence, numbers["log_evidence_mcse"]);
        println!("log evidence: error {error:.3}, standard error {mcse:.3}");
        assert!(error.abs() < 3.5 * mcse + 0.02 && mcse < 0.6, "{prior}: {error}, {mcse}");
    }
}

#[test]
fn the_constants_give_the_published_posterior() {
    let constants = &mut Constants::new(3.0, 5000);
    let groups = cycle5_a().map(|group| likelihoods(&group, constants));
    let gap = largest_gap(&enumerate("uniform", &groups, 1).0, &published("uniform"));
    println!("enumeration: largest error {gap:.4}");
    assert!(gap < 0.002, "{gap}");
}

#[test]
fn the_sampler_gives_the_published_posteriors() {
    check_published("tolerance = 0.003");
}

#[test]
fn strong_cycles_match_enumeration() {
    check_enumerated(&strong_cycles(), "tolerance = 0.003", 20_000);
}

#[test]
fn collinear_chains_match_enumeration() {
    check_enumerated(&collinear_chains(), "tolerance = 0.003", 20_000);
}

#[test]
fn a_fixed_schedule_and_exchange_sweeps_give_the_same_posterior() {
    for settings in ["temperatures = 100\nmoves = 1", "exchange_sweeps = 3"] {
        let settings = format!("prior = 'uniform'\ntolerance = 0.004\n{settings}");
        compare(&cycle5_a(), &published("uniform"), &settings);
    }
}

#[test]
#[ignore = "takes minutes; gives the figures in docs/methods/smc.md"]
fn accuracy_with_20000_particles() {
    check_published("particles = 20000");
    check_enumerated(&strong_cycles(), "particles = 20000", 400_000);
    check_enumerated(&collinear_chains(), "particles = 20000", 400_000);
}
