//! Networks that are fitted one by one, each to its own data.

use std::borrow::Cow;
use std::marker::PhantomData;

use gaussnet_core::linalg::{cholesky, log_det, rescaled, trace_of_product};
use gaussnet_core::transform::Transform;
use gaussnet_core::{
    Bounded, Estimate, Matrix, Network, NetworkId, Result, Rng, Run, Sample, Scatter, Seed,
};
use rayon::prelude::*;

use super::model::{Dense, Exact, Model, Pseudo, Sparse};
use super::rounding::{needs_double, needs_double_unscaled};
use super::{
    Chain, Driver, Likelihood, Observed, Posterior, Settings, State, Tally, Tuned, estimate,
};
use crate::differentiation::{Scores, penalty};
use crate::pairs::{self, Partials};

/// The name of the number, 1, that an estimate has if it is from the pseudo-likelihood.
pub const PSEUDO_LIKELIHOOD: &str = "pseudo_likelihood";

/// Sweeps between redraws of the latent values, each of which costs several sweeps.
const SWEEPS_PER_REDRAW: usize = 4;

/// The log likelihood of a precision matrix, up to a constant, less the penalty for its edges.
fn score(precision: &Matrix, edges: usize, data: &Scatter) -> Result<f64> {
    let fit = data.n as f64 * log_det(precision)? - trace_of_product(precision, &data.matrix);
    Ok(fit / 2.0 - penalty(edges, data.n))
}

struct NetworkChain<'a, M: Model> {
    model: &'a M,
    sampler: M::Sampler,
    /// The latent values, unless all are known, and their scatter as the model takes it.
    latent: Option<(Observed, Rng)>,
    data: Cow<'a, Scatter>,
    tally: [Tally; 1],
    /// If draws are scored: the data that they are scored on, on the prior's scale.
    scoring: Option<&'a Scatter>,
    scores: Scores,
}

impl<M: Model> Chain for NetworkChain<'_, M> {
    fn step(&mut self, keep: bool) -> Result<()> {
        let due = (self.tally[0].sweeps + 1).is_multiple_of(SWEEPS_PER_REDRAW);
        if let Some((observed, rng)) = self.latent.as_mut().filter(|_| due) {
            let precision = M::conditionals(&self.sampler);
            observed.redraw(&rescaled(&precision, self.model.scale()), rng);
            self.data = Cow::Owned(self.model.prepared(&observed.scatter()));
            M::observe(&mut self.sampler, &self.data);
        }
        M::sweep(&mut self.sampler, &self.data, keep)?;
        let state = M::state(&self.sampler);
        if let Some(data) = self.scoring.filter(|_| keep) {
            self.scores.push(score(&state.precision(), state.edges(), data)?);
        }
        self.tally[0].record(state, keep)
    }

    fn tallies(&self) -> &[Tally] {
        &self.tally
    }

    fn seconds(&self) -> Option<f64> {
        let redraw = self.latent.as_ref().map_or(0.0, |(observed, _)| observed.redraw_seconds());
        Some(M::seconds(&self.sampler)? + redraw / SWEEPS_PER_REDRAW as f64)
    }

    fn redraws(&self) -> bool {
        self.latent.is_some()
    }

    fn discard(&mut self) {
        self.tally[0].discard();
        self.scores.clear();
    }
}

/// One network to fit, and the circumstances.
struct Task<'a> {
    id: NetworkId,
    observed: Observed,
    /// The scatter of the first latent values.
    data: Scatter,
    seed: Seed,
    /// Whether every draw is scored, or the posterior mean, if anything is.
    at_draws: Option<bool>,
    /// Whether the edge probabilities are learned, and so have to be tempered.
    learned: bool,
    detail: bool,
    driver: &'a Driver<'a>,
}

impl Task<'_> {
    fn fit<M: Model>(&self, model: &M) -> Result<(Posterior, Scores)> {
        let (data, scale) = (&self.data, model.scale());
        let prepared = model.prepared(data);
        let scoring = (self.at_draws == Some(true))
            .then(|| Scatter { n: data.n, matrix: rescaled(&data.matrix, scale) });
        let (chains, convergence) = self.driver.run(|number| {
            let seed = self.seed.nth(number);
            let sampler = model.start(&prepared, number, seed)?;
            let tally = Tally::new(M::state(&sampler), self.detail);
            let latent = || (self.observed.clone(), seed.child("latent").rng());
            Ok(NetworkChain {
                model,
                sampler,
                latent: (!self.observed.is_fixed()).then(latent),
                data: Cow::Borrowed(&prepared),
                tally: [if M::HAS_INTERVALS { tally } else { tally.without_intervals() }],
                scoring: scoring.as_ref(),
                scores: Scores::new(),
            })
        })?;
        let (tallies, scores): (Vec<[Tally; 1]>, Vec<Scores>) =
            chains.into_iter().map(|chain| (chain.tally, chain.scores)).unzip();
        let tallies: Vec<&Tally> = tallies.iter().flatten().collect();
        let subjects = self.learned.then_some(data.n);
        let mut posterior = Posterior::new(self.id, &tallies, scale, convergence, subjects);
        posterior.network.precision = Some(self.observed.to_own_scale(&posterior.precision));
        let log_jacobian = data.n as f64 * scale.iter().map(|&x| libm::log(x)).sum::<f64>();
        let scores = match self.at_draws {
            Some(false) => {
                vec![score(&posterior.precision, posterior.network.graph.edge_count(), data)?]
            }
            _ => scores.iter().flatten().map(|x| x + log_jacobian).collect(),
        };
        Ok((posterior, scores))
    }
}

/// Fits a network to each group. To `compare` them it also fits a common one, and gives the scores
/// of each with the estimate.
///
/// A network's stream depends on its id alone, not on which others are fitted.
pub(crate) fn fit_networks(
    settings: &Settings,
    sample: &Sample,
    compare: bool,
    run: &Run,
) -> Result<(Estimate, Vec<Scores>)> {
    let groups: Vec<usize> = (0..sample.groups.len()).collect();
    let own = groups.chunks(1).map(|group| (NetworkId::Group(group[0]), group));
    let networks: Vec<_> = own.chain(compare.then_some((NetworkId::Common, &groups[..]))).collect();
    let driver = &match settings.adapts() {
        true => Driver::sparse(settings, sample.p(), networks.len(), run),
        false => Driver::new(settings, sample.p(), 1.0, networks.len(), run),
    };
    let task = |&(id, groups): &(NetworkId, &[usize])| {
        let mut observed =
            Observed::new(sample, groups, settings.transform(), run.seed.child("latent"))?;
        let (data, seed) = (observed.scatter(), run.seed.child(id.to_string()));
        let model = settings.adapts().then(|| Sparse::new(settings, &data, observed.means()));
        let model = model.transpose()?;
        model.iter().for_each(|model| observed.unpin(&model.hubs));
        let at_draws = compare.then(|| settings.at_draws());
        let (learned, detail) = (model.is_some() && settings.pi.is_none(), run.detail);
        Ok((Task { id, observed, data, seed, at_draws, learned, detail, driver }, model))
    };
    let tasks: Vec<Result<_>> = networks.par_iter().map(task).collect();
    let tasks: Vec<(Task, Option<Sparse>)> = tasks.into_iter().collect::<Result<_>>()?;
    // All groups get one likelihood. Comparing them takes the exact one's values.
    let needed = || tasks.iter().flat_map(|(_, model)| model).any(Sparse::needs_pseudo);
    let pseudo = !compare && settings.likelihood.map_or_else(needed, |it| it == Likelihood::Pseudo);

    let fit = |(task, model): (Task, Option<Sparse>)| match model {
        Some(model) if pseudo => {
            let (mut posterior, scores) = task.fit(&Pseudo::new(model))?;
            posterior.network.precision.iter_mut().for_each(make_definite);
            Ok(((posterior, scores), None))
        }
        Some(model) if needs_double(&model.prepared(&task.data)) => {
            Ok((task.fit(&Exact(model, PhantomData::<f64>))?, None))
        }
        Some(model) => Ok((task.fit(&Exact(model, PhantomData::<f32>))?, None)),
        None => {
            // The stream's name is part of every stored result of a tuned spike.
            let tuned = Tuned::new(settings, &task.data, task.seed.child("pilot"))?;
            let spike = settings.has_band().then(|| (format!("nu0_{}", task.id), tuned.prior.nu0));
            let fit = match needs_double_unscaled(&task.data, tuned.prior.diagonal_rate) {
                true => task.fit(&Dense(tuned, PhantomData::<f64>)),
                false => task.fit(&Dense(tuned, PhantomData::<f32>)),
            };
            Ok((fit?, spike))
        }
    };
    let fits: Vec<Result<_>> = tasks.into_par_iter().map(fit).collect();
    let ((posteriors, scores), spikes): ((_, _), Vec<_>) =
        fits.into_iter().collect::<Result<_>>()?;
    let mut estimate = estimate(posteriors);
    estimate.numbers.extend(spikes.into_iter().flatten());
    estimate.numbers.extend(pseudo.then(|| (PSEUDO_LIKELIHOOD.into(), 1.0)));
    if settings.adapts() {
        add_intervals(&mut estimate.networks, sample, settings.transform(), run.seed)?;
    }
    Ok((estimate, scores))
}

/// Raises the diagonal until the matrix is positive definite, which regressions do not ensure.
fn make_definite(precision: &mut Matrix) {
    for factor in (0..12).map(|k| 1.0 + 0.02 * f64::from(1 << k)) {
        if cholesky(precision).is_ok() {
            return;
        }
        precision.diagonal_mut().column_vector_mut().iter_mut().for_each(|x| *x *= factor);
    }
}

/// Gives the groups' networks the intervals of an estimator that shrinks nothing, each widened to
/// hold the posterior mean.
pub(crate) fn add_intervals(
    networks: &mut [Network],
    sample: &Sample,
    transform: Transform,
    seed: Seed,
) -> Result<()> {
    let groups = pairs::estimate(sample, transform, seed.child("intervals"))?;
    for (network, Partials { mut intervals, .. }) in networks.iter_mut().zip(groups) {
        let means = network.partial_correlation.iter().flatten();
        for (ends, &mean) in intervals.iter_mut().zip(means) {
            *ends = Bounded::holding(mean, *ends).ends();
        }
        network.interval = Some(intervals);
    }
    Ok(())
}
