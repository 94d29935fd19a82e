//! The fast kernel against Wang's plain update, and against itself without vector instructions.

use faer::linalg::solvers::Solve;
use fearless_simd::Level;
use gaussnet_core::linalg::{cholesky, inverse};
use gaussnet_core::{Matrix, Rng, Scatter, Seed, pairs};
use gaussnet_models::gibbs::{Kernel, Prior, Real, State};
use rand::RngExt;
use rand_distr::Gamma;

use crate::{chain, largest_gap, normal, simulate};

/// The chance that an entry of this size is from the slab.
fn slab_probability(value: f64, prior: &Prior) -> f64 {
    let density = |sd: f64| (-0.5 * (value / sd).powi(2)).exp() / sd;
    1.0 / (1.0 + (1.0 - prior.pi) * density(prior.nu0) / (prior.pi * density(prior.nu1)))
}

/// One sweep of Wang (2015), section 4.1, with a fresh inverse for every column.
fn plain_sweep(omega: &mut Matrix, data: &Scatter, prior: &Prior, rng: &mut Rng) {
    let p = omega.nrows();
    for j in 0..p {
        let other = |a: usize| a + usize::from(a >= j);
        let m =
            inverse(&Matrix::from_fn(p - 1, p - 1, |a, b| omega[(other(a), other(b))])).unwrap();
        let s = data.matrix[(j, j)] + 2.0 * prior.diagonal_rate;
        let mut q = &m * s;
        for a in 0..p - 1 {
            let edge = rng.random_bool(slab_probability(omega[(other(a), j)], prior));
            q[(a, a)] += if edge { prior.nu1 } else { prior.nu0 }.powi(-2);
        }
        let q = cholesky(&q).unwrap();
        let noise = q.L() * Matrix::from_fn(p - 1, 1, |_, _| normal(rng));
        let u = q.solve(noise - Matrix::from_fn(p - 1, 1, |a, _| data.matrix[(other(a), j)]));
        let gamma = rng.sample(Gamma::new(data.n as f64 / 2.0 + 1.0, 2.0 / s).unwrap());
        omega[(j, j)] = gamma + (u.transpose() * &m * &u)[(0, 0)];
        (0..p - 1)
            .for_each(|a| (omega[(other(a), j)], omega[(j, other(a))]) = (u[(a, 0)], u[(a, 0)]));
    }
}

fn kernel<T: Real>(data: &Scatter) -> Kernel<T> {
    let p = data.matrix.nrows();
    let mut kernel = Kernel::new(&Matrix::identity(p, p), Seed::new(3)).unwrap();
    kernel.observe(&data.matrix, data.n);
    kernel
}

fn chain_data(p: usize, n: usize) -> Scatter {
    Scatter::of(&simulate(&chain(p, 0.4), n, &mut Seed::new(1).rng()))
}

/// The largest gaps between the two samplers' edge probabilities and mean precision matrices.
fn gaps<T: Real>(data: &Scatter, prior: &Prior, sweeps: usize) -> (f64, f64) {
    let (p, rng) = (data.matrix.nrows(), &mut Seed::new(2).rng());
    let (mut plain, mut fast) = (Matrix::identity(p, p), kernel::<T>(data));
    let mut edges = [0, 1].map(|_| vec![0.0; pairs(p).count()]);
    let mut difference = Matrix::zeros(p, p);
    for sweep in 0..sweeps + 50 {
        plain_sweep(&mut plain, data, prior, rng);
        fast.sweep(prior, true).unwrap();
        if sweep >= 50 {
            for (k, (i, j)) in pairs(p).enumerate() {
                edges[0][k] += slab_probability(plain[(i, j)], prior) / sweeps as f64;
                edges[1][k] +=
                    f64::from(fast.inclusion()[i * p.next_multiple_of(8) + j]) / sweeps as f64;
            }
            difference += (&plain - fast.precision()) / sweeps as f64;
        }
    }
    (largest_gap(&edges[0], &edges[1]), difference.norm_max())
}

#[test]
fn the_kernel_has_the_posterior_of_wangs_update() {
    let prior = Prior { nu0: 0.08, nu1: 0.8, pi: 0.3, diagonal_rate: 0.5 };
    for gaps in [gaps::<f32>, gaps::<f64>] {
        let (edges, means) = gaps(&chain_data(7, 40), &prior, 30_000);
        assert!(edges < 0.02 && means < 0.015, "{edges} {means}");
    }
}

#[test]
fn it_still_has_when_a_column_has_more_edges_than_one_block_holds() {
    let prior = Prior { nu0: 0.1, nu1: 0.3, pi: 0.995, diagonal_rate: 0.5 };
    let (edges, means) = gaps::<f32>(&chain_data(37, 300), &prior, 500);
    assert!(edges < 0.01 && means < 0.03, "{edges} {means}");
}

#[test]
fn every_instruction_set_gives_the_same_bits() {
    assert_same_bits::<f32>();
    assert_same_bits::<f64>();
}

fn assert_same_bits<T: Real>() {
    let prior = Prior { nu0: 0.02, nu1: 1.0, pi: 0.2, diagonal_rate: 0.5 };
    for p in [2, 3, 4, 5, 8, 10, 13, 17, 30, 41] {
        let data = chain_data(p, 60);
        let [scalar, baseline, best] =
            [Level::fallback(), Level::baseline(), Level::new()].map(|level| {
                let mut kernel = kernel::<T>(&data).with_level(level);
                (0..210).for_each(|_| kernel.sweep(&prior, true).unwrap());
                (kernel.precision(), kernel.inclusion().to_vec(), kernel.edges())
            });
        assert!(scalar == baseline && scalar == best, "p = {p}");
    }
}
