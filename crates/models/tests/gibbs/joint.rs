//! Joint-distribution tests (Geweke 2004), in the exact two-sample form of Gandy and Scott (2020).
//!
//! Parameters drawn from the prior still follow the prior after data are simulated from them and
//! the sampler is run on those data, if and only if the sampler leaves the posterior unchanged.

use gaussnet_core::linalg::{cholesky, log_det};
use gaussnet_core::{Matrix, Rng, Seed, pairs};
use gaussnet_models::gibbs::{Kernel, Prior, Real, State};
use gaussnet_models::mdl::{Latent, Manifest, Split};
use rand::RngExt;
use rand_distr::Exp1;

use crate::{normal, simulate};

const PRIOR: Prior = Prior { nu0: 0.1, nu1: 0.7, pi: 0.45, diagonal_rate: 0.3 };

/// No correct sampler exceeds this z-score in any statistic, but for a chance below 1 in 1,000.
pub const LIMIT: f64 = 4.5;

/// A precision matrix and its number of edges, by rejection.
fn from_prior(p: usize, rng: &mut Rng) -> (Matrix, usize) {
    loop {
        let (mut omega, mut edges) = (Matrix::zeros(p, p), 0);
        (0..p).for_each(|j| omega[(j, j)] = rng.sample::<f64, _>(Exp1) / PRIOR.diagonal_rate);
        for (i, j) in pairs(p) {
            let edge = rng.random_bool(PRIOR.pi);
            edges += usize::from(edge);
            let value = normal(rng) * if edge { PRIOR.nu1 } else { PRIOR.nu0 };
            (omega[(i, j)], omega[(j, i)]) = (value, value);
        }
        if cholesky(&omega).is_ok() {
            return (omega, edges);
        }
    }
}

pub fn statistics((omega, edges): &(Matrix, usize)) -> Vec<f64> {
    let p = omega.nrows();
    let mut values = vec![*edges as f64, log_det(omega).unwrap()];
    values.extend([0, p / 2, p - 1].map(|j| omega[(j, j)].ln()));
    values.extend([(0, 1), (0, p - 1), (p - 2, p - 1)].map(|pair| omega[pair].abs()));
    values.push(pairs(p).map(|pair| omega[pair].powi(2)).sum());
    values
        .push((2..p).map(|j| omega[(j - 2, j - 1)] * omega[(j - 1, j)] * omega[(j - 2, j)]).sum());
    values
}

/// The largest z-score of the mean change in a statistic, over independent runs of `change`.
pub fn largest_z(runs: usize, change: impl Fn(Seed) -> [Vec<f64>; 2]) -> f64 {
    let runs: Vec<[Vec<f64>; 2]> = (0..runs).map(|run| change(Seed::new(7).nth(run))).collect();
    let z = |k: usize| {
        let changes = || runs.iter().map(move |[before, after]| after[k] - before[k]);
        changes().sum::<f64>().abs() / changes().map(|x| x * x).sum::<f64>().sqrt()
    };
    (0..runs[0][0].len()).map(z).fold(0.0, f64::max)
}

/// Tests a kernel that believes in `prior` and in `rows` rows, when the truth is `PRIOR` and 6.
fn test_kernel<T: Real>(p: usize, prior: Prior, rows: usize) -> f64 {
    largest_z(4_000, |seed| {
        let rng = &mut seed.child("truth").rng();
        let start = from_prior(p, rng);
        let mut kernel = Kernel::<T>::new(&start.0, seed).unwrap();
        for _ in 0..8 {
            let x = simulate(&kernel.precision(), 6, rng);
            kernel.observe(&(x.transpose() * &x), rows);
            kernel.sweep(&prior, false).unwrap();
        }
        [statistics(&start), statistics(&(kernel.precision(), kernel.edges()))]
    })
}

#[test]
fn the_kernel_keeps_the_joint_distribution() {
    for p in [3, 5, 9] {
        let z = test_kernel::<f64>(p, PRIOR, 6);
        assert!(z < LIMIT, "p = {p}: z = {z}");
    }
}

#[test]
fn planted_bugs_are_caught() {
    for (bug, prior, rows) in [
        ("n − 1 for n in the gamma shape", PRIOR, 5),
        ("r for 2r in s", Prior { diagonal_rate: 0.15, ..PRIOR }, 6),
        ("π for 1 − π in the odds", Prior { pi: 0.55, ..PRIOR }, 6),
        ("the slab's variance for its deviation", Prior { nu1: 0.49, ..PRIOR }, 6),
    ] {
        let z = test_kernel::<f64>(5, prior, rows);
        assert!(z > LIMIT, "{bug}: z = {z}");
    }
}

/// Tests the latent draw with the kernels. `stretch` multiplies the precision that Z is drawn with.
fn test_mdl(n: usize, identical: bool, stretch: f64) -> f64 {
    largest_z(2_500, |seed| {
        let rng = &mut seed.child("truth").rng();
        let start: Vec<_> =
            (0..if identical { 2 } else { 3 }).map(|_| from_prior(3, rng)).collect();
        let mut kernels: Vec<Kernel<f64>> =
            (0..start.len()).map(|k| Kernel::new(&start[k].0, seed.nth(k)).unwrap()).collect();
        for step in 0..6 {
            let mut omega: Vec<Matrix> = kernels.iter().map(Kernel::precision).collect();
            let z = simulate(&omega[0], n, rng);
            let [first, second] = [1, omega.len() - 1].map(|k| simulate(&omega[k], n, rng) + &z);
            let data = Manifest::new([&first, &second], identical);
            let mut latent = Latent::new(&data, seed.child("latent").nth(step));
            omega.iter_mut().for_each(|omega| *omega *= stretch);
            latent.draw(&data, &omega).unwrap();
            for (k, kernel) in kernels.iter_mut().enumerate() {
                kernel.observe(&latent.scatters[k], data.sizes()[k]);
                kernel.sweep(&PRIOR, false).unwrap();
            }
        }
        let end = kernels.iter().flat_map(|k| statistics(&(k.precision(), k.edges())));
        [start.iter().flat_map(statistics).collect(), end.collect()]
    })
}

#[test]
fn the_latent_draw_keeps_the_joint_distribution() {
    // Fewer rows than are rotated into, a singular Wishart remainder, and a full one.
    for (n, identical) in [(4, false), (7, false), (15, false), (4, true), (15, true)] {
        let z = test_mdl(n, identical, 1.0);
        assert!(z < LIMIT, "n = {n}, identical = {identical}: z = {z}");
    }
}

#[test]
fn a_planted_bug_in_the_latent_draw_is_caught() {
    assert!(test_mdl(15, false, 1.1) > LIMIT);
}

/// Tests the moves with Z integrated out, which believe in `prior`, with nothing else moving.
fn test_split(n: usize, identical: bool, prior: Prior) -> f64 {
    let (p, networks) = (3, if identical { 2 } else { 3 });
    let manifest = |omega: &[Matrix], rng: &mut Rng| {
        let z = simulate(&omega[0], n, rng);
        let [first, second] = [1, networks - 1].map(|k| simulate(&omega[k], n, rng) + &z);
        Manifest::new([&first, &second], identical)
    };
    let kernels = |omega: &[Matrix]| -> Vec<Kernel<f64>> {
        omega.iter().map(|omega| Kernel::new(omega, Seed::new(1)).unwrap()).collect()
    };
    // Lines that are chosen apart from the state. Under these networks nearly all are.
    let mut omega = vec![crate::chain(p, 0.6); networks];
    let data = manifest(&omega, &mut Seed::new(2).rng());
    let mut split = Split::new(&data, Seed::new(3));
    split.update(&data, (&mut kernels(&omega), &mut omega), &prior, true);
    let split = std::cell::RefCell::new(split);

    largest_z(6_000, |seed| {
        let rng = &mut seed.rng();
        let start: Vec<Matrix> = (0..networks).map(|_| from_prior(p, rng).0).collect();
        let (mut chain, mut omega) = (kernels(&start), start.clone());
        for _ in 0..6 {
            let data = manifest(&omega, rng);
            split.borrow_mut().update(&data, (&mut chain, &mut omega), &prior, false);
        }
        let large = |omega: &Matrix| pairs(p).filter(|&pair| omega[pair].abs() > 0.25).count();
        let of = |omega: Matrix| statistics(&(omega.clone(), large(&omega)));
        [
            start.into_iter().flat_map(of).collect(),
            chain.iter().map(Kernel::precision).flat_map(of).collect(),
        ]
    })
}

#[test]
fn the_split_keeps_the_joint_distribution() {
    for (n, identical) in [(4, false), (30, false), (4, true), (30, true)] {
        let z = test_split(n, identical, PRIOR);
        assert!(z < LIMIT, "n = {n}, identical = {identical}: z = {z}");
    }
}

#[test]
fn planted_bugs_in_the_split_are_caught() {
    for prior in [Prior { pi: 0.55, ..PRIOR }, Prior { diagonal_rate: 0.25, ..PRIOR }] {
        assert!(test_split(4, false, prior) > LIMIT, "{prior:?}");
    }
}
