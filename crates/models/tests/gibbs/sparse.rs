//! The joint-distribution test of the kernel with exact zeros.

use gaussnet_core::linalg::cholesky;
use gaussnet_core::{Matrix, Rng, Scatter, pairs};
use gaussnet_models::gibbs::{EdgePrior, Real, SparseKernel, SparsePrior, State};
use rand::RngExt;
use rand_distr::Exp1;

use crate::joint::{LIMIT, largest_z, statistics};
use crate::{normal, simulate};

fn prior() -> SparsePrior {
    let slabs = [0.4, 0.5, 0.7, 0.9, 1.2, 1.5];
    SparsePrior { slabs, diagonal_rate: 0.4, hubs: vec![0, 2], ..SparsePrior::default() }
}

const ROWS: usize = 6;

/// A precision matrix from the prior, by rejection, with its edge probabilities.
fn from_prior(p: usize, rng: &mut Rng) -> (Matrix, EdgePrior) {
    let prior = prior();
    let mut edges = EdgePrior::new(&prior, p);
    loop {
        edges.rates = edges.ranges.iter().map(|ends| rng.random_range(ends[0]..ends[1])).collect();
        let excess: f64 = edges.rates[1..].iter().map(|rate| rate - edges.ranges[1][0]).sum();
        if !rng.random_bool((-10.0 * excess).exp()) {
            continue;
        }
        let (mut omega, slab) = (Matrix::zeros(p, p), prior.slabs[rng.random_range(0..6)]);
        (0..p).for_each(|j| omega[(j, j)] = rng.sample::<f64, _>(Exp1) / prior.diagonal_rate);
        for (i, j) in pairs(p) {
            if rng.random_bool(edges.rates[edges.places[i]].max(edges.rates[edges.places[j]])) {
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

/// Tests `moves` of a kernel that has the `believed` prior, and believes in `rows` rows.
fn test<T: Real>(
    p: usize,
    believed: &SparsePrior,
    rows: usize,
    moves: fn(&mut SparseKernel<T>, &Scatter),
) -> f64 {
    largest_z(6_000, |seed| {
        let rng = &mut seed.child("truth").rng();
        let (start, edges) = from_prior(p, rng);
        // Every variable is a partner of every other.
        let mut kernel = SparseKernel::new(believed, &start, &Matrix::ones(p, p), seed).unwrap();
        if believed.pi.is_none() && believed.hubs == prior().hubs {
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
        let single = test(p, &prior(), ROWS, SparseKernel::<f32>::sweep);
        let double = test(p, &prior(), ROWS, SparseKernel::<f64>::sweep);
        assert!(single < LIMIT && double < LIMIT, "p = {p}: z = {single}, {double}");
    }
}

#[test]
fn reconnections_alone_keep_the_joint_distribution() {
    let z = test(5, &prior(), ROWS, SparseKernel::<f64>::reconnect_all);
    assert!(z < LIMIT, "z = {z}");
    assert!(test(5, &prior(), ROWS - 1, SparseKernel::<f64>::reconnect_all) > LIMIT);
}

#[test]
fn planted_bugs_are_caught() {
    let variances = prior().slabs.map(|slab| slab * slab);
    for (bug, believed, rows) in [
        ("n − 1 for n in the gamma shape", prior(), ROWS - 1),
        ("r for 2r in s", SparsePrior { diagonal_rate: 0.2, ..prior() }, ROWS),
        ("odds that ignore the graph", SparsePrior { pi: Some(0.3), ..prior() }, ROWS),
        ("a hub that is forgotten", SparsePrior { hubs: vec![2], ..prior() }, ROWS),
        (
            "the slab's variance for its deviation",
            SparsePrior { slabs: variances, ..prior() },
            ROWS,
        ),
    ] {
        let z = test(5, &believed, rows, SparseKernel::<f64>::sweep);
        assert!(z > LIMIT, "{bug}: z = {z}");
    }
}
