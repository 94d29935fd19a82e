//! `mdl`: the manifest-data likelihood model.
//!
//! This is a reconstruction of the model of Zhang, Huang and Arshad (2022) from its description by
//! Adefisoye, Arshad and Zhang (2025).

mod chain;
mod latent;
mod line;
mod rows;
mod split;
mod visits;

use chain::{MdlChain, Start, observed_precision, score};
use gaussnet_core::linalg::partial_correlations;
use gaussnet_core::{
    Error, Estimate, Matrix, Method, Network, NetworkId, Result, Run, Sample, Scatter, Shape,
    require,
};
pub use latent::{Latent, Manifest};
use serde::{Deserialize, Serialize};
pub use split::Split;
use visits::Visits;

use crate::differentiation::{Scores, decide};
use crate::gibbs::{
    Chain, Draws, Driver, EdgeSums, NodeDraws, Posterior, Settings, Tuned, Units, estimate,
};

/// An iteration under one hypothesis is about this many sweeps' work.
const SWEEPS: f64 = 10.0;

/// The default prior's probability of an edge is at most this. A network that the data say nothing
/// of keeps its prior, which must not add up to an edge of the observed network.
const LARGEST_PI: f64 = 0.15;

/// Each group is its own network plus one that both share: X_k = Y_k + Z.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Mdl(pub Settings);

/// What the chains under one hypothesis found.
struct Hypothesis {
    /// The shared network, then the own ones.
    components: Vec<Posterior>,
    /// The networks of the observed data.
    observed: Vec<Network>,
    scores: Scores,
}

impl Method for Mdl {
    fn version(&self) -> String {
        "3".into()
    }

    fn describe(&self) -> String {
        format!(
            "A reconstruction of the manifest-data likelihood model: each group is its own network \
             plus a shared one, and the hypotheses are compared with the shared draw integrated \
             out. {}",
            self.0.describe(false)
        )
    }

    fn resolved(&self, shape: &Shape) -> gaussnet_core::Settings {
        self.with_defaults(shape.p).resolved(shape.p, false, true)
    }

    fn check(&self, shape: &Shape) -> Result<()> {
        shape.require_two_groups("mdl")?;
        let [n1, n2] = [shape.sizes[0], shape.sizes[1]];
        if n1 != n2 && !shape.paired {
            return Err(Error::failed(format!(
                "`mdl` pairs the rows of the two groups, so their sizes must be equal, \
                 not {n1} and {n2}"
            )));
        }
        for (key, edges) in [("min_edges", self.0.min_edges), ("max_edges", self.0.max_edges)] {
            require(edges.is_none(), key, "is for `spike-slab` and `cl`")?;
        }
        self.0.require_exact()?;
        self.0.check(shape)?;
        self.0.check_memory(shape.p, 8, false)
    }

    fn cost(&self, shape: &Shape) -> f64 {
        self.0.cost(shape.p, 2.0 * SWEEPS)
    }

    fn fit(&self, sample: &Sample, run: &Run) -> Result<Estimate> {
        self.check(&sample.shape())?;
        let settings = self.with_defaults(sample.p());
        let (groups, visits) = Visits::new(sample, settings.transform(), run.seed.child("latent"))?;
        let pooled = Scatter::of(&groups[0]).pooled(&Scatter::of(&groups[1]));
        // One scale serves every network, since they are added. It suits an even split of the variance.
        let half = Scatter { n: pooled.n, matrix: pooled.matrix / 2.0 };
        let tuned = Tuned::new(&settings, &half, run.seed.child("pilot"))?;
        let scale = faer::ColRef::from_slice(&tuned.scale).as_diagonal();
        let [first, second] = groups.map(|group| group * scale);

        let driver = Driver::new(&settings, sample.p(), SWEEPS, 2, run);
        let start = &Start { half: tuned.scaled(&half), tuned, visits };
        let under = |identical| self.under([&first, &second], identical, start, &driver, run);
        let (identical, differential) = rayon::join(|| under(true), || under(false));
        let (mut identical, mut differential) = (identical?, differential?);

        let mut verdict = Estimate::default();
        decide(&mut verdict, &settings, &identical.scores, &differential.scores);
        let shared = [identical.components.remove(0), differential.components.remove(0)];
        let chosen = shared.into_iter().nth(usize::from(verdict.differential == Some(true)));
        let mut components: Vec<Posterior> = chosen.into_iter().collect();
        components.append(&mut differential.components);
        components[0].convergence =
            components[0].convergence.worst(identical.components[0].convergence);

        let mut estimate = estimate(components);
        estimate.networks.splice(0..0, differential.observed.into_iter().chain(identical.observed));
        Units::restore(&mut estimate.networks, sample, settings.transform());
        estimate.differential = verdict.differential;
        estimate.probability_differential = verdict.probability_differential;
        Ok(estimate)
    }
}

impl Mdl {
    /// The settings with the defaults that are this method's own.
    fn with_defaults(&self, p: usize) -> Settings {
        let sparse = self.0.adapts().then(|| self.0.prior(p).pi.min(LARGEST_PI));
        let diagonal_rate = self.0.diagonal_rate.or(Some(0.1));
        Settings { pi: self.0.pi.or(sparse), diagonal_rate, ..self.0 }
    }

    fn under(
        &self,
        groups: [&Matrix; 2],
        identical: bool,
        start: &Start,
        driver: &Driver,
        run: &Run,
    ) -> Result<Hypothesis> {
        let (data, tuned) = (Manifest::new(groups, identical), &start.tuned);
        let seed = run.seed.child(if identical { "identical" } else { "differential" });
        let (chains, convergence) = driver.run(|number| {
            let mut chain = MdlChain::new(&data, start, (number, seed.nth(number)), run.detail)?;
            chain.scores = self.0.at_draws().then(Scores::new);
            Ok(chain)
        })?;
        let component = |k: usize| {
            let id = k.checked_sub(1).map_or(NetworkId::Shared, NetworkId::Own);
            let tallies: Vec<_> = chains.iter().map(|chain| &chain.tallies()[k]).collect();
            Posterior::new(id, &tallies, &tuned.scale, convergence, None)
        };
        let components: Vec<Posterior> = (0..data.sizes().len()).map(component).collect();

        let observed = |k: usize| {
            let id = if identical { NetworkId::Common } else { NetworkId::Group(k) };
            let edges: Vec<&EdgeSums> = chains.iter().map(|c| &c.observed[k].edges).collect();
            let precision =
                observed_precision(&components[0].precision, &components[k + 1].precision)?;
            let draws = || chains.iter().flat_map(|chain| &chain.observed[k].draws);
            let probability = EdgeSums::probabilities(&edges);
            let mut network = Network {
                partial_correlation: Some(partial_correlations(&precision)),
                interval: Draws::intervals(draws().map(|(pairs, _)| pairs)),
                precision: Some(precision),
                ..Network::from_probabilities(id, tuned.scale.len(), probability)
            };
            network.nodes = NodeDraws::nodes(draws().map(|(_, nodes)| nodes), &network);
            Ok(network)
        };
        let observed = (0..components.len() - 1).map(observed).collect::<Result<_>>()?;

        let scores = if self.0.at_draws() {
            chains.into_iter().flat_map(|chain| chain.scores).flatten().collect()
        } else {
            let means: Vec<Matrix> =
                components.iter().map(|c| tuned.to_prior_scale(&c.precision)).collect();
            let edges: Vec<usize> =
                components.iter().map(|c| c.network.graph.edge_count()).collect();
            vec![score(&data, &means, &edges)?]
        };
        Ok(Hypothesis { components, observed, scores })
    }
}
