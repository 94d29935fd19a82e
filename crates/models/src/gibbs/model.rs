//! The models of one network, each with its kernel, as a chain uses them.

use std::marker::PhantomData;

use gaussnet_core::linalg::rescaled;
use gaussnet_core::neighbours::{Correlations, Neighbours};
use gaussnet_core::{Matrix, Result, Scatter, Seed};

use super::sparse::{find_hubs, random_forest};
use super::tuning::standardising;
use super::vectors::Real;
use super::{Kernel, PseudoKernel, Sampler, Settings, SparseKernel, SparsePrior, State, Tuned};

/// Each sum of squares is raised by this share of one subject's. That bounds the
/// precision of variables that are exact combinations of others.
const RIDGE: f64 = 0.01;

/// The noise of n ranks has a variance near 1/n. In a variable that several others follow closely,
/// it would pass for edges among them. That takes this many followers, and a standardised precision
/// above both this number and this share of n.
const HUB: (usize, f64, f64) = (4, 8.0, 0.1);

/// The exact likelihood is used up to the first number of variables. It is used up to the second
/// unless most variables have this share of their variance predicted by the others: an edge then
/// moves only with both its ends' other edges, and exact chains take hours to mix.
pub(super) const EXACT_UP_TO: usize = 100;
const PSEUDO_ABOVE: usize = 1_200;
const COLLINEAR: f64 = 0.75;

/// In single precision, Σ stays about 10⁻⁷·√n·max Σ_jj·‖Σ‖ standard errors from Ω⁻¹, over all its
/// entries together. So it is used while that product is below this.
const SINGLE_UP_TO: f64 = 1e6;

/// A prior that is ready for one network's data.
pub(super) trait Model: Sync {
    type Sampler: Send;

    /// Whether the draws of a partial correlation give its interval.
    const HAS_INTERVALS: bool;

    /// What each variable is multiplied by.
    fn scale(&self) -> &[f64];

    /// The data as the sampler takes them.
    fn prepared(&self, data: &Scatter) -> Scatter;

    /// Chain number `chain`.
    fn start(&self, prepared: &Scatter, chain: usize, seed: Seed) -> Result<Self::Sampler>;

    /// Tells the sampler that the data have changed.
    fn observe(_sampler: &mut Self::Sampler, _prepared: &Scatter) {}

    fn sweep(sampler: &mut Self::Sampler, prepared: &Scatter, keep: bool) -> Result<()>;

    fn state(sampler: &Self::Sampler) -> &impl State;

    /// A matrix whose columns give each variable's regression on the others, as Ω's do.
    fn conditionals(sampler: &Self::Sampler) -> Matrix {
        Self::state(sampler).precision()
    }

    /// The modelled time of a sweep so far, if it depends on the draws.
    fn seconds(_sampler: &Self::Sampler) -> Option<f64> {
        None
    }
}

impl Model for Tuned {
    type Sampler = Sampler;

    const HAS_INTERVALS: bool = true;

    fn scale(&self) -> &[f64] {
        &self.scale
    }

    fn prepared(&self, data: &Scatter) -> Scatter {
        self.scaled(data)
    }

    fn start(&self, prepared: &Scatter, chain: usize, seed: Seed) -> Result<Sampler> {
        Sampler::new(self, prepared, chain, seed)
    }

    fn observe(sampler: &mut Sampler, prepared: &Scatter) {
        Kernel::observe(&mut sampler.kernel, &prepared.matrix, prepared.n);
    }

    fn sweep(sampler: &mut Sampler, _: &Scatter, keep: bool) -> Result<()> {
        sampler.sweep(keep)
    }

    fn state(sampler: &Sampler) -> &impl State {
        &sampler.kernel
    }
}

/// The default prior. Each variable is divided by its residual standard deviation given its clear
/// predictors, so that Ω's diagonal is near one and its other entries are near partial correlations.
pub(super) struct Sparse {
    prior: SparsePrior,
    scale: Vec<f64>,
    /// Each estimated mean costs a row.
    means: usize,
    /// The variables whose normal scores are too noisy to be held fixed.
    pub hubs: Vec<usize>,
    /// The number of variables that are [`COLLINEAR`] with others.
    collinear: usize,
}

impl Sparse {
    pub fn new(settings: &Settings, data: &Scatter, means: usize) -> Result<Self> {
        let (prior, scale) = (settings.sparse_prior(), standardising(data)?);
        let mut model = Self { prior, scale, means, hubs: Vec::new(), collinear: 0 };
        let prepared = model.prepared(data);
        model.prior.hubs = find_hubs(&prepared);
        let group = [Correlations::of(&prepared)];
        let regressions = Neighbours::clear(&group).regressions(&group[0])?;
        let mut followers = vec![0; regressions.len()];
        regressions
            .iter()
            .filter_map(|own| own.terms.first())
            .for_each(|best| followers[best.0] += 1);
        for (j, own) in regressions.iter().enumerate() {
            model.scale[j] /= own.deviation;
            model.collinear += usize::from(own.deviation.powi(2) < 1.0 - COLLINEAR);
            if followers[j] >= HUB.0 && own.deviation.powi(-2) > HUB.1.max(HUB.2 * data.n as f64) {
                model.hubs.push(j);
            }
        }
        Ok(model)
    }

    /// Whether chains under the exact likelihood would take too long.
    pub fn needs_pseudo(&self) -> bool {
        let p = self.scale.len();
        p > PSEUDO_ABOVE || p > EXACT_UP_TO && 2 * self.collinear > p
    }

    /// Whether single precision would be too coarse for Σ.
    pub fn needs_double(&self, data: &Scatter) -> bool {
        let Scatter { n, matrix } = self.prepared(data);
        matrix.norm_max() * matrix.norm_l2() > SINGLE_UP_TO * n as f64 * (n as f64).sqrt()
    }

    fn prepared(&self, data: &Scatter) -> Scatter {
        let mut matrix = rescaled(&data.matrix, &self.scale);
        (0..self.scale.len()).for_each(|j| matrix[(j, j)] *= 1.0 + RIDGE / data.n as f64);
        Scatter { n: data.n.saturating_sub(self.means).max(1), matrix }
    }

    fn start(&self, prepared: &Scatter, seed: Seed) -> Matrix {
        random_forest(prepared, &self.prior.hubs, &mut seed.child("start").rng())
    }
}

/// The default prior under the exact likelihood, with Σ in the precision `T`.
pub(super) struct Exact<T>(pub Sparse, pub PhantomData<T>);

impl<T: Real> Model for Exact<T> {
    type Sampler = SparseKernel<T>;

    // A weak edge's draws are mostly exact zeros, so their quantiles would not cover it.
    const HAS_INTERVALS: bool = false;

    fn scale(&self) -> &[f64] {
        &self.0.scale
    }

    fn prepared(&self, data: &Scatter) -> Scatter {
        self.0.prepared(data)
    }

    fn start(&self, prepared: &Scatter, _: usize, seed: Seed) -> Result<Self::Sampler> {
        SparseKernel::new(&self.0.prior, &self.0.start(prepared, seed), &prepared.matrix, seed)
    }

    fn sweep(kernel: &mut Self::Sampler, prepared: &Scatter, _: bool) -> Result<()> {
        kernel.sweep(prepared);
        Ok(())
    }

    fn state(kernel: &Self::Sampler) -> &impl State {
        kernel
    }

    fn seconds(kernel: &Self::Sampler) -> Option<f64> {
        kernel.sweep_seconds()
    }
}

/// The default prior under the pseudo-likelihood.
pub(super) struct Pseudo(Sparse);

impl Pseudo {
    /// The prior is sparser. In a dense network, edges that are too weak to call would otherwise
    /// take most of the time.
    pub fn new(mut model: Sparse) -> Self {
        model.prior.most_degree = 3.0;
        Self(model)
    }
}

impl Model for Pseudo {
    type Sampler = PseudoKernel;

    const HAS_INTERVALS: bool = false;

    fn scale(&self) -> &[f64] {
        &self.0.scale
    }

    fn prepared(&self, data: &Scatter) -> Scatter {
        self.0.prepared(data)
    }

    fn start(&self, prepared: &Scatter, _: usize, seed: Seed) -> Result<PseudoKernel> {
        Ok(PseudoKernel::new(&self.0.prior, &self.0.start(prepared, seed), prepared, seed))
    }

    fn observe(kernel: &mut PseudoKernel, prepared: &Scatter) {
        kernel.observe(prepared);
    }

    fn sweep(kernel: &mut PseudoKernel, prepared: &Scatter, _: bool) -> Result<()> {
        kernel.sweep(prepared);
        Ok(())
    }

    fn state(kernel: &PseudoKernel) -> &impl State {
        kernel
    }

    fn conditionals(kernel: &PseudoKernel) -> Matrix {
        kernel.conditionals()
    }

    fn seconds(kernel: &PseudoKernel) -> Option<f64> {
        kernel.sweep_seconds()
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use rand_distr::StandardNormal;

    use super::*;

    /// How many standard errors Σ is from Ω⁻¹ after many sweeps, over all its entries together.
    fn drift<T: Real>(model: Sparse, data: &Scatter) -> f64 {
        let (data, model) = (model.prepared(data), Exact(model, PhantomData::<T>));
        let mut kernel = model.start(&data, 0, Seed::new(2)).unwrap();
        (0..1_000).for_each(|_| kernel.sweep(&data));
        let error =
            kernel.precision() * kernel.covariance() - Matrix::identity(kernel.p(), kernel.p());
        ((&error * &error).diagonal().column_vector().sum().abs() * data.n as f64 / 2.0).sqrt()
    }

    /// Stars and chains, from weak to almost collinear.
    #[test]
    fn the_covariance_stays_the_inverse_of_the_precision_in_the_precision_that_is_chosen() {
        let (rng, mut singles) = (&mut Seed::new(1).rng(), 0);
        let cases = [0.5, 0.8, 0.9, 0.95, 0.995_f64].map(|rho| [(rho, true), (rho, false)]);
        for &(rho, star) in cases.as_flattened() {
            let mut x = Matrix::from_fn(500, 41, |_, _| rng.sample(StandardNormal));
            for (i, j) in (1..41).flat_map(|j| (0..500).map(move |i| (i, j))) {
                let parent = x[(i, if star { 0 } else { j - 1 })];
                x[(i, j)] = rho * parent + (1.0 - rho * rho).sqrt() * x[(i, j)];
            }
            let data = Scatter::of(&x);
            let model = Sparse::new(&Settings::default(), &data, 0).unwrap();
            let single = !model.needs_double(&data);
            let drift =
                if single { drift::<f32>(model, &data) } else { drift::<f64>(model, &data) };
            assert!(drift < if single { 0.2 } else { 1e-4 }, "{rho}, {star}: {drift}");
            singles += usize::from(single);
        }
        assert!((4..=8).contains(&singles), "{singles}");
    }
}
