//! The prior for one network, settled by a tuning chain before the real chains start.

use gaussnet_core::linalg::rescaled;
use gaussnet_core::{Error, Matrix, Result, Scatter, Seed};

use super::{Prior, Sampler, Settings, State};

/// The slab's standard deviation on the scale of partial correlations.
const SLAB: f64 = 0.3;
/// The spike's, in standard errors of a partial correlation.
const SPIKE: f64 = 0.1;
const SCALING_ROUNDS: usize = 5;
const SCALING_SWEEPS: usize = 8;

/// Sweeps that the edge count must stay in its band, and the most that tuning may take.
const BAND_STREAK: usize = 50;
const BAND_SWEEPS: usize = 5_000;

/// The largest variance that the kernel's single-precision odds can bear.
const MAX_VARIANCE: f64 = 1e15;

/// A prior, and the scale of the variables that it applies to.
#[derive(Debug, Clone)]
pub(crate) struct Tuned {
    pub prior: Prior,
    /// What each variable is multiplied by.
    pub scale: Vec<f64>,
}

impl Tuned {
    pub fn new(settings: &Settings, data: &Scatter, seed: Seed) -> Result<Self> {
        let p = data.matrix.nrows();
        let variance = |j: usize| data.matrix[(j, j)] / data.n as f64;
        let standardising = standardising(data)?;
        let mut tuned = Self { prior: settings.prior(p), scale: vec![1.0; p] };
        if settings.adapts() {
            tuned.prior.nu0 = SPIKE / (data.n as f64).sqrt();
            tuned.prior.nu1 = SLAB;
            tuned.scale = standardising;
            tuned.find_scale(data, seed)?;
        } else if let Some(j) = (0..p).find(|&j| variance(j) > MAX_VARIANCE) {
            return Err(Error::failed(format!(
                "variable {} has a variance above {MAX_VARIANCE:e}, too large for a prior on the \
                 data's own scale: standardise the data, or leave `nu0` and `nu1` unset",
                j + 1
            )));
        } else if settings.has_band() {
            tuned.find_band(settings, data, seed)?;
        }
        Ok(tuned)
    }

    /// The data on the prior's scale. It also takes a precision matrix back from that scale.
    pub fn rescale(&self, matrix: &Matrix) -> Matrix {
        rescaled(matrix, &self.scale)
    }

    /// A precision matrix of the data as one of the rescaled data.
    pub fn to_prior_scale(&self, precision: &Matrix) -> Matrix {
        let p = self.scale.len();
        Matrix::from_fn(p, p, |i, j| precision[(i, j)] / (self.scale[i] * self.scale[j]))
    }

    pub fn scaled(&self, data: &Scatter) -> Scatter {
        Scatter { n: data.n, matrix: self.rescale(&data.matrix) }
    }

    /// Rescales the variables until Ω's diagonal is near one, so that its other entries are near
    /// partial correlations. The slab limits how far one round can go.
    fn find_scale(&mut self, data: &Scatter, seed: Seed) -> Result<()> {
        for round in 0..SCALING_ROUNDS {
            let mut trial = Sampler::<f64>::new(self, &self.scaled(data), 0, seed.nth(round))?;
            let mut sums = vec![0.0; self.scale.len()];
            for sweep in 0..SCALING_SWEEPS {
                trial.sweep(false)?;
                if sweep >= SCALING_SWEEPS / 2 {
                    sums.iter_mut().zip(trial.kernel.diagonal()).for_each(|(sum, x)| *sum += x);
                }
            }
            for (scale, sum) in self.scale.iter_mut().zip(sums) {
                *scale *= (sum / (SCALING_SWEEPS / 2) as f64).sqrt();
            }
        }
        Ok(())
    }

    /// Widens the spike by a tenth while there are too many edges, and narrows it while too few.
    fn find_band(&mut self, settings: &Settings, data: &Scatter, seed: Seed) -> Result<()> {
        let (least, most) =
            (settings.min_edges.unwrap_or(0), settings.max_edges.unwrap_or(usize::MAX));
        let mut trial = Sampler::<f64>::new(self, data, 0, seed)?;
        let (mut streak, mut missed) = (0, "min_edges");
        for _ in 0..BAND_SWEEPS {
            trial.sweep(false)?;
            let Prior { nu0, nu1, .. } = &mut trial.prior;
            match trial.kernel.edges() {
                edges if edges < least => (*nu0, streak, missed) = (*nu0 * 0.9, 0, "min_edges"),
                edges if edges > most => (*nu0, streak, missed) = (*nu0 * 1.1, 0, "max_edges"),
                _ => streak += 1,
            }
            *nu0 = nu0.clamp(*nu1 * 1e-6, *nu1 * 0.9);
            if streak == BAND_STREAK {
                self.prior = trial.prior;
                return Ok(());
            }
        }
        Err(Error::setting(missed, "was not met by any width of the spike; widen the band"))
    }
}

/// What each variable is multiplied by to get a variance of one.
pub(super) fn standardising(data: &Scatter) -> Result<Vec<f64>> {
    let scale = |j: usize| match data.matrix[(j, j)] / data.n as f64 {
        variance if variance.is_normal() => Ok(variance.sqrt().recip()),
        _ => Err(Error::failed(format!("variable {} is constant or not finite", j + 1))),
    };
    (0..data.matrix.nrows()).map(scale).collect()
}
