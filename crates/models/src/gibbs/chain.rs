//! One network in one chain: a kernel, its prior, and its start.

use gaussnet_core::{Matrix, Result, Rng, Scatter, Seed};
use rand::RngExt;

use super::{Kernel, Prior, Real, Tuned};

/// A kernel with its prior.
pub(crate) struct Sampler<T> {
    pub kernel: Kernel<T>,
    pub prior: Prior,
}

impl<T: Real> Sampler<T> {
    /// Chain number `chain` on data that are already on the tuned scale.
    pub fn new(tuned: &Tuned, data: &Scatter, chain: usize, seed: Seed) -> Result<Self> {
        let mut rng = seed.child("start").rng();
        let mut kernel = Kernel::new(&start(data, &tuned.prior, chain, &mut rng), seed)?;
        kernel.observe(&data.matrix, data.n);
        Ok(Self { kernel, prior: tuned.prior })
    }

    pub fn sweep(&mut self, keep: bool) -> Result<()> {
        self.kernel.sweep(&self.prior, keep)
    }
}

/// The first chain starts from the empty network that fits the variances. Later ones start from
/// random dense networks, in turn larger and smaller than that. The sizes spread less as p grows:
/// a large network that starts with every entry in the slab takes hundreds of sweeps to leave it.
fn start(data: &Scatter, prior: &Prior, chain: usize, rng: &mut Rng) -> Matrix {
    let p = data.matrix.nrows();
    let size = libm::pow([1.0, 8.0, 0.125, 32.0][chain % 4], libm::cbrt(10.0 / p.max(10) as f64));
    let spread = if chain == 0 { 0.0 } else { (3.0 / p as f64).sqrt() };
    let loadings: Vec<f64> = (0..p).map(|_| spread * rng.random_range(-1.0..1.0)).collect();
    let precision = |j: usize| data.n as f64 / (data.matrix[(j, j)] + 2.0 * prior.diagonal_rate);
    let roots: Vec<f64> = (0..p).map(|j| (size * precision(j)).sqrt()).collect();
    Matrix::from_fn(p, p, |i, j| {
        roots[i] * roots[j] * (f64::from(i == j) + loadings[i] * loadings[j])
    })
}
