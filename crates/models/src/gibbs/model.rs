//! The models of one network, each with its kernel, as a chain uses them.

use std::marker::PhantomData;

use gaussnet_core::linalg::rescaled;
use gaussnet_core::neighbours::{Correlations, Neighbours};
use gaussnet_core::{Matrix, Result, Scatter, Seed};

use super::sparse::{find_hubs, random_forest};
use super::tuning::standardising;
use super::vectors::Real;
use super::{PseudoKernel, Sampler, Settings, SparseKernel, SparsePrior, State, Tuned};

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

/// The papers' prior, with Σ in the precision `T`.
pub(super) struct Dense<T>(pub Tuned, pub PhantomData<T>);

impl<T: Real> Model for Dense<T> {
    type Sampler = Sampler<T>;

    const HAS_INTERVALS: bool = true;

    fn scale(&self) -> &[f64] {
        &self.0.scale
    }

    fn prepared(&self, data: &Scatter) -> Scatter {
        self.0.scaled(data)
    }

    fn start(&self, prepared: &Scatter, chain: usize, seed: Seed) -> Result<Sampler<T>> {
        Sampler::new(&self.0, prepared, chain, seed)
    }

    fn observe(sampler: &mut Sampler<T>, prepared: &Scatter) {
        sampler.kernel.observe(&prepared.matrix, prepared.n);
    }

    fn sweep(sampler: &mut Sampler<T>, _: &Scatter, keep: bool) -> Result<()> {
        sampler.sweep(keep)
    }

    fn state(sampler: &Sampler<T>) -> &impl State {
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

    /// The data on this scale.
    pub fn prepared(&self, data: &Scatter) -> Scatter {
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
