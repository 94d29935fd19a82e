//! The posterior that the tallies of several chains give.

use gaussnet_core::linalg::{partial_correlations, rescaled};
use gaussnet_core::{Chart, Convergence, Estimate, Matrix, Network, NetworkId};

use super::driver::longer_run;
use super::scepticism::temper;
use super::{Draws, EdgeSums, NodeDraws, Tally, Trace};

/// One network's posterior.
pub(crate) struct Posterior {
    pub network: Network,
    /// The posterior mean of Ω.
    pub precision: Matrix,
    pub convergence: Convergence,
    chains: usize,
    /// Sweeps in each chain, burn-in included.
    iterations: usize,
    traces: Option<Chart>,
}

impl Posterior {
    /// From chains that saw each variable multiplied by its `scale`, which is undone here.
    /// Edge probabilities are [tempered](temper) for so many `subjects`, if they are given.
    pub fn new(
        id: NetworkId,
        chains: &[&Tally],
        scale: &[f64],
        convergence: Convergence,
        subjects: Option<usize>,
    ) -> Self {
        let p = scale.len();
        let sum = |i: usize, j: usize| chains.iter().map(|c| c.sum(i, j)).sum::<f64>();
        let total = (chains[0].edges.sweeps() * chains.len()) as f64;
        let precision = rescaled(&Matrix::from_fn(p, p, |i, j| sum(i, j) / total), scale);
        let mut probability =
            EdgeSums::probabilities(&chains.iter().map(|c| &c.edges).collect::<Vec<_>>());
        subjects.into_iter().for_each(|n| temper(&mut probability, n, p));
        let details = || chains.iter().flat_map(|chain| &chain.detail);
        let mut network = Network {
            precision: Some(precision.clone()),
            partial_correlation: Some(partial_correlations(&precision)),
            interval: Draws::intervals(details().flat_map(|detail| &detail.pairs)),
            ..Network::from_probabilities(id, p, probability)
        };
        network.nodes = NodeDraws::nodes(details().map(|detail| &detail.nodes), &network);
        let traces = Trace::chart(id, &details().map(|d| &d.trace).collect::<Vec<_>>(), scale);
        let iterations = chains[0].sweeps;
        Self { network, precision, convergence, chains: chains.len(), iterations, traces }
    }
}

/// The networks, their worst convergence and their traces, as a method's answer.
pub(crate) fn estimate(posteriors: Vec<Posterior>) -> Estimate {
    let convergence = posteriors.iter().map(|one| one.convergence).reduce(Convergence::worst);
    let iterations = posteriors.iter().map(|posterior| posterior.iterations).max().unwrap_or(0);
    let mut estimate = Estimate { convergence, ..Estimate::default() };
    if let Some(convergence) = convergence.filter(|convergence| !convergence.converged) {
        estimate.advice = longer_run(convergence, posteriors[0].chains, iterations);
    }
    estimate.numbers.insert("iterations".into(), iterations as f64);
    for posterior in posteriors {
        estimate.networks.push(posterior.network);
        estimate.charts.extend(posterior.traces);
    }
    estimate
}
