//! When a kernel may hold Σ in single precision, which halves its work.
//!
//! Σ then stays within about 10⁻⁷·√n·max Σ_jj·‖Σ‖ standard errors of Ω⁻¹, over all its entries
//! together, on the scale where Ω's diagonal is one.

use gaussnet_core::linalg::{inverse, rescaled};
use gaussnet_core::{Matrix, Scatter};

/// The largest product for single precision: a tenth of a standard error.
const SINGLE_UP_TO: f64 = 1e6;
/// The variances whose powers stay within the range of single precision.
const MODERATE: std::ops::Range<f64> = 1e-3..1e3;

/// For data on the scale where Ω's diagonal is near one.
pub fn needs_double(Scatter { n, matrix }: &Scatter) -> bool {
    matrix.norm_max() * matrix.norm_l2() > SINGLE_UP_TO * *n as f64 * (*n as f64).sqrt()
}

/// For data on any scale, with the rate of the diagonal's prior.
pub fn needs_double_unscaled(data: &Scatter, diagonal_rate: f64) -> bool {
    let (n, p) = (data.n as f64, data.matrix.nrows());
    let matrix = &data.matrix + 2.0 * diagonal_rate * Matrix::identity(p, p);
    let moderate = (0..p).all(|j| MODERATE.contains(&(matrix[(j, j)] / n)));
    inverse(&matrix).ok().filter(|_| moderate).is_none_or(|inverse| {
        let scale: Vec<f64> = (0..p).map(|j| (n * inverse[(j, j)]).sqrt()).collect();
        needs_double(&Scatter { n: data.n, matrix: rescaled(&matrix, &scale) })
    })
}

#[cfg(test)]
mod tests {
    use std::marker::PhantomData;

    use gaussnet_core::Seed;
    use rand::RngExt;
    use rand_distr::StandardNormal;

    use super::*;
    use crate::gibbs::model::{Exact, Model, Sparse};
    use crate::gibbs::{Kernel, Prior, Real, Settings, State};

    /// Ω and Σ after many sweeps under the default prior.
    fn sparse<T: Real>(model: Sparse, data: &Scatter) -> [Matrix; 2] {
        let model = Exact(model, PhantomData::<T>);
        let data = model.prepared(data);
        let mut kernel = model.start(&data, 0, Seed::new(2)).unwrap();
        (0..1_000).for_each(|_| kernel.sweep(&data));
        [kernel.precision(), kernel.covariance()]
    }

    /// The same under the papers' prior, just before Σ is worked out afresh.
    fn dense<T: Real>(data: &Scatter) -> [Matrix; 2] {
        let (p, prior) = (41, Prior { nu0: 0.04, nu1: 4.0, pi: 0.1, diagonal_rate: 0.5 });
        let mut kernel = Kernel::<T>::new(&Matrix::identity(p, p), Seed::new(2)).unwrap();
        kernel.observe(&data.matrix, data.n);
        (0..399).for_each(|_| kernel.sweep(&prior, false).unwrap());
        let mut sigma = Matrix::zeros(p, p);
        kernel.write_covariance(sigma.as_mut());
        [kernel.precision(), sigma]
    }

    /// Stars and chains, from weak to almost collinear.
    #[test]
    fn the_covariance_stays_the_inverse_of_the_precision_in_the_precision_that_is_chosen() {
        let (rng, mut singles) = (&mut Seed::new(1).rng(), [0; 2]);
        let cases = [0.5, 0.8, 0.9, 0.95, 0.995_f64].map(|rho| [(rho, true), (rho, false)]);
        for &(rho, star) in cases.as_flattened() {
            let mut x = Matrix::from_fn(500, 41, |_, _| rng.sample(StandardNormal));
            for (i, j) in (1..41).flat_map(|j| (0..500).map(move |i| (i, j))) {
                let parent = x[(i, if star { 0 } else { j - 1 })];
                x[(i, j)] = rho * parent + (1.0 - rho * rho).sqrt() * x[(i, j)];
            }
            let data = &Scatter::of(&x);
            let model = Sparse::new(&Settings::default(), data, 0).unwrap();
            let doubles = [needs_double(&model.prepared(data)), needs_double_unscaled(data, 0.5)];
            let states = [
                if doubles[0] { sparse::<f64>(model, data) } else { sparse::<f32>(model, data) },
                if doubles[1] { dense::<f64>(data) } else { dense::<f32>(data) },
            ];
            for (k, [omega, sigma]) in states.iter().enumerate() {
                let error = omega * sigma - Matrix::identity(41, 41);
                let errors =
                    ((&error * &error).diagonal().column_vector().sum().abs() * 250.0).sqrt();
                assert!(
                    errors < if doubles[k] { 1e-4 } else { 0.2 },
                    "{rho}, {star}, {k}: {errors}"
                );
                singles[k] += usize::from(!doubles[k]);
            }
        }
        assert!(singles.iter().all(|count| (4..=8).contains(count)), "{singles:?}");
    }
}
