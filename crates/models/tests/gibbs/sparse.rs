//! The joint-distribution test of the kernel with exact zeros.

use gaussnet_core::linalg::cholesky;
use gaussnet_core::{Matrix, Rng, Scatter, pairs};
use gaussnet_models::gibbs::{EdgePrior, SparseKernel, SparsePrior, State};
use rand::RngExt;
use rand_distr::Exp1;

use crate::joint::{LIMIT, largest_z, statistics};
use crate::{normal, simulate};

const PRIOR: SparsePrior = SparsePrior {
    slabs: [0.4, 0.5, 0.7, 0.9, 1.2, 1.5],
    diagonal_rate: 0.4,
    most_degree: 7.0,
    hub_rates: &[0.5, 0.9],
    hubs: 0.6,
    pi: None,
};
const ROWS: usize = 6;

/// A precision matrix from the prior, by rejection, with its edge probabilities.
fn from_prior(p: usize, rng: &mut Rng) -> (Matrix, EdgePrior) {
    let mut edges = EdgePrior::new(&PRIOR, p);
    let hub = PRIOR.hubs / p as f64;
    loop {
        edges.rates[0] = edges.ceiling * rng.random::<f64>();
        for level in &mut edges.levels {
            let is_hub = rng.random_bool(2.0 * hub / (1.0 + 2.0 * hub));
            *level = if is_hub { rng.random_range(1..=2) } else { 0 };
        }
        let (mut omega, slab) = (Matrix::zeros(p, p), PRIOR.slabs[rng.random_range(0..6)]);
        (0..p).for_each(|j| omega[(j, j)] = rng.sample::<f64, _>(Exp1) / PRIOR.diagonal_rate);
        for (i, j) in pairs(p) {
            if rng.random_bool(edges.rates[edges.levels[i].max(edges.levels[j])]) {
                omega[(i, j)] = slab * normal(rng);
                omega[(j, i)] = omega[(i, j)];
            }
        }
        if cholesky(&omega).is_ok() {
            return (omega, edges);
        }
    }
}

/// The papers' kernel's statistics, the sum of squared degrees, and the first variable's degree.
fn summary(omega: Matrix) -> Vec<f64> {
    let degree = |j: usize| (omega.col(j).iter().filter(|&&x| x != 0.0).count() - 1) as f64;
    let degrees: Vec<f64> = (0..omega.nrows()).map(degree).collect();
    let mut values = statistics(&(omega, degrees.iter().sum::<f64>() as usize / 2));
    values.extend([degrees.iter().map(|x| x * x).sum(), degrees[0]]);
    values
}

/// Tests `moves` of a kernel that believes in `prior` and in `rows` rows.
fn test(p: usize, prior: SparsePrior, rows: usize, moves: fn(&mut SparseKernel, &Scatter)) -> f64 {
    largest_z(6_000, |seed| {
        let rng = &mut seed.child("truth").rng();
        let (start, edges) = from_prior(p, rng);
        // Every variable is a partner of every other.
        let mut kernel = SparseKernel::new(prior, &start, &Matrix::ones(p, p), seed).unwrap();
        if (prior.pi, prior.hubs) == (PRIOR.pi, PRIOR.hubs) {
            kernel = kernel.with_edge_prior(edges);
        }
        for _ in 0..8 {
            let x = simulate(&kernel.precision(), ROWS, rng);
            moves(&mut kernel, &Scatter { n: rows, matrix: x.transpose() * &x });
        }
        [summary(start), summary(kernel.precision())]
    })
}

#[test]
fn sweeps_keep_the_joint_distribution() {
    for p in [3, 6] {
        let z = test(p, PRIOR, ROWS, SparseKernel::sweep);
        assert!(z < LIMIT, "p = {p}: z = {z}");
    }
}

#[test]
fn reconnections_alone_keep_the_joint_distribution() {
    let z = test(5, PRIOR, ROWS, SparseKernel::reconnect_all);
    assert!(z < LIMIT, "z = {z}");
    assert!(test(5, PRIOR, ROWS - 1, SparseKernel::reconnect_all) > LIMIT);
}

#[test]
fn planted_bugs_are_caught() {
    let variances = PRIOR.slabs.map(|slab| slab * slab);
    for (bug, prior, rows) in [
        ("n − 1 for n in the gamma shape", PRIOR, ROWS - 1),
        ("r for 2r in s", SparsePrior { diagonal_rate: 0.2, ..PRIOR }, ROWS),
        ("odds that ignore the graph", SparsePrior { pi: Some(0.3), ..PRIOR }, ROWS),
        ("hubs that cost too little", SparsePrior { hubs: 3.0, ..PRIOR }, ROWS),
        ("the slab's variance for its deviation", SparsePrior { slabs: variances, ..PRIOR }, ROWS),
    ] {
        let z = test(5, prior, rows, SparseKernel::sweep);
        assert!(z > LIMIT, "{bug}: z = {z}");
    }
}
