//! Networks that are fitted one by one, each to its own data.

use gaussnet_core::linalg::{log_det, trace_of_product};
use gaussnet_core::{Estimate, Matrix, NetworkId, Result, Run, Scatter};
use rayon::prelude::*;

use super::{Chain, Driver, Posterior, Sampler, Settings, Tally, Tuned, estimate};
use crate::differentiation::{Scores, penalty};

/// The log likelihood of a precision matrix, up to a constant, less the penalty for its edges.
fn score(precision: &Matrix, edges: usize, data: &Scatter) -> Result<f64> {
    let fit = data.n as f64 * log_det(precision)? - trace_of_product(precision, &data.matrix);
    Ok(fit / 2.0 - penalty(edges, data.n))
}

struct NetworkChain<'a> {
    sampler: Sampler,
    tally: [Tally; 1],
    /// If draws are scored: the data on the prior's scale, and room for a draw.
    scoring: Option<(&'a Scatter, Matrix)>,
    /// On the prior's scale.
    scores: Scores,
}

impl Chain for NetworkChain<'_> {
    fn step(&mut self, keep: bool) -> Result<()> {
        self.sampler.sweep(keep)?;
        let kernel = &self.sampler.kernel;
        if let Some((data, precision)) = self.scoring.as_mut().filter(|_| keep) {
            kernel.write_precision(precision);
            self.scores.push(score(precision, kernel.edges(), data)?);
        }
        self.tally[0].record(kernel, keep)
    }

    fn tallies(&self) -> &[Tally] {
        &self.tally
    }
}

/// Fits each network, and gives the scores of each with the estimate.
///
/// A network's stream depends on its id alone, not on which others are fitted.
pub(crate) fn fit_networks(
    settings: &Settings,
    networks: &[(NetworkId, Scatter)],
    run: &Run,
) -> Result<(Estimate, Vec<Scores>)> {
    let driver = Driver::new(settings, networks[0].1.matrix.nrows(), 1.0, networks.len(), run);
    let fit = |(id, data): &(NetworkId, Scatter)| {
        let seed = run.seed.child(id.to_string());
        let tuned = Tuned::new(settings, data, seed.child("pilot"))?;
        let scaled = tuned.scaled(data);
        let (chains, convergence) = driver.run(|number| {
            let sampler = Sampler::new(&tuned, &scaled, number, seed.nth(number))?;
            let tally = [Tally::new(&sampler.kernel, run.detail)];
            let scoring = settings.at_draws().then(|| (&scaled, sampler.kernel.precision()));
            Ok(NetworkChain { sampler, tally, scoring, scores: Scores::new() })
        })?;
        let tallies: Vec<&Tally> = chains.iter().map(|chain| &chain.tally[0]).collect();
        let posterior = Posterior::new(*id, &tallies, &tuned, convergence);
        let log_jacobian = data.n as f64 * tuned.scale.iter().map(|&x| libm::log(x)).sum::<f64>();
        let scores = match settings.at_draws() {
            true => chains.iter().flat_map(|c| &c.scores).map(|x| x + log_jacobian).collect(),
            false => vec![score(&posterior.precision, posterior.network.graph.edge_count(), data)?],
        };
        Ok((posterior, (scores, tuned.prior.nu0)))
    };
    let fits: Vec<Result<_>> = networks.par_iter().map(fit).collect();
    let (posteriors, (scores, spikes)): (_, (_, Vec<f64>)) =
        fits.into_iter().collect::<Result<_>>()?;
    let mut estimate = estimate(posteriors, driver.burn_in);
    if settings.has_band() {
        let names = networks.iter().map(|(id, _)| format!("nu0_{id}"));
        estimate.numbers.extend(names.zip(spikes));
    }
    Ok((estimate, scores))
}
