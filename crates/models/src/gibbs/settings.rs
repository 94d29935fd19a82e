//! The settings that `spike-slab`, `cl` and `mdl` share.

use gaussnet_core::transform::Transform;
use gaussnet_core::{Configured, Error, Result, Shape, pair_count, require};
use serde::{Deserialize, Serialize};

use super::model::EXACT_UP_TO;
use super::schedule::{sparse_sweep_seconds, sweep_seconds};
use super::{Draws, Prior, SparsePrior};

pub(super) const MAX_ITERATIONS: usize = 10_000_000;
const MAX_CHAINS: usize = 64;
/// The most memory that the chains of one fit may take, in bytes.
const MAX_MEMORY: f64 = 4e9;
/// Past this many variables, the default prior has two chains and not four.
const MANY_VARIABLES: usize = 200;

/// Where the likelihoods of two hypotheses are compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Evaluate {
    /// Once, at the posterior means, with the edges that are called.
    Mean,
    /// At every kept draw, and the probabilities are averaged.
    Draw,
}

/// What the default prior is multiplied by.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Likelihood {
    /// The normal likelihood.
    Exact,
    /// Each variable's regression on its neighbours. It finds fewer weak edges, and is sampled
    /// quickly however large and collinear the network is.
    Pseudo,
}

/// A spike-and-slab prior and a schedule. What is left unset adapts to the data.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The spike's standard deviation. Setting it, `nu1` or a band of edge counts puts the prior
    /// on the data's own scale. Otherwise the prior does not depend on units.
    pub nu0: Option<f64>,
    /// The slab's standard deviation.
    pub nu1: Option<f64>,
    /// The prior probability of an edge.
    pub pi: Option<f64>,
    /// The rate of the exponential prior on the diagonal.
    pub diagonal_rate: Option<f64>,
    /// `nu0` is tuned until there are at least this many edges.
    pub min_edges: Option<usize>,
    /// `nu0` is tuned until there are at most this many edges.
    pub max_edges: Option<usize>,
    /// Sweeps per chain, burn-in included. Unset, the chains run until they have converged.
    pub iterations: Option<usize>,
    /// Sweeps discarded at the start of each chain.
    pub burn_in: Option<usize>,
    /// Chains from dispersed starts: four, or two for the default prior on a large network, or one
    /// if `iterations` is set for any other prior.
    pub chains: Option<usize>,
    /// For `cl` and `mdl`: the prior probability that the networks are identical.
    pub prior_identical: Option<f64>,
    /// For `cl` and `mdl`: where the likelihoods are compared. Unset, at every draw.
    pub evaluate: Option<Evaluate>,
    /// What is done to each variable. Unset: normal scores, or nothing under a prior on the data's
    /// own scale.
    pub transform: Option<Transform>,
    /// For `spike-slab` under the default prior. Unset, it is exact wherever that mixes.
    pub likelihood: Option<Likelihood>,
}

impl Settings {
    /// Whether the prior adapts to the variables' scales.
    pub(crate) fn adapts(&self) -> bool {
        self.nu0.is_none() && self.nu1.is_none() && !self.has_band()
    }

    pub(crate) fn has_band(&self) -> bool {
        self.min_edges.is_some() || self.max_edges.is_some()
    }

    /// The prior on the data's own scale, with Wang's values for what is unset.
    pub(crate) fn prior(&self, p: usize) -> Prior {
        Prior {
            nu0: self.nu0.unwrap_or(0.02),
            nu1: self.nu1.unwrap_or(1.0),
            pi: self.pi.unwrap_or((2.0 / (p as f64 - 1.0)).min(0.5)),
            diagonal_rate: self.diagonal_rate.unwrap_or(0.5),
        }
    }

    pub(crate) fn chain_count(&self) -> usize {
        self.chains.unwrap_or(if self.iterations.is_some() { 1 } else { 4 })
    }

    pub(super) fn sparse_prior(&self) -> SparsePrior {
        let default = SparsePrior::default();
        let diagonal_rate = self.diagonal_rate.unwrap_or(default.diagonal_rate);
        SparsePrior { pi: self.pi, diagonal_rate, ..default }
    }

    pub(super) fn sparse_chain_count(&self, p: usize) -> usize {
        self.chains.unwrap_or(if p > MANY_VARIABLES { 2 } else { 4 })
    }

    pub(crate) fn transform(&self) -> Transform {
        self.transform.unwrap_or(if self.adapts() {
            Transform::NormalScores
        } else {
            Transform::None
        })
    }

    pub(crate) fn at_draws(&self) -> bool {
        self.evaluate != Some(Evaluate::Mean)
    }

    pub(crate) fn check(&self, shape: &Shape) -> Result<()> {
        let Prior { nu0, nu1, pi, diagonal_rate } = self.prior(shape.p);
        for (key, value) in [("nu0", nu0), ("nu1", nu1), ("diagonal_rate", diagonal_rate)] {
            require((1e-9..=1e9).contains(&value), key, "must be from 1e-9 to 1e9")?;
        }
        let key = if self.nu0.is_some() { "nu0" } else { "nu1" };
        let widths = format!("must leave the spike ({nu0}) narrower than the slab ({nu1})");
        require(nu0 < nu1, key, widths)?;
        require(nu1 / nu0 <= 1e9, key, "must leave `nu1` at most 1e9 times `nu0`")?;
        for (key, value) in [("pi", pi), ("prior_identical", self.prior_identical.unwrap_or(0.5))] {
            let inside = (1e-9..=1.0 - 1e-9).contains(&value);
            require(inside, key, "must be a probability strictly between 0 and 1")?;
        }

        let possible = self.adapts() || self.likelihood != Some(Likelihood::Pseudo);
        require(possible, "likelihood", "can be `pseudo` only under the default prior")?;

        let (pairs, least) = (pair_count(shape.p), self.min_edges.unwrap_or(0));
        require(least <= pairs, "min_edges", format!("exceeds the {pairs} pairs of variables"))?;
        let ordered = self.max_edges.is_none_or(|most| least <= most);
        require(ordered, "max_edges", "must be at least `min_edges`")?;

        let chains = (1..=MAX_CHAINS).contains(&self.chain_count());
        require(chains, "chains", format!("must be from 1 to {MAX_CHAINS}"))?;
        let iterations = self.iterations.unwrap_or(MAX_ITERATIONS);
        let length = (1..=MAX_ITERATIONS).contains(&iterations);
        require(length, "iterations", format!("must be from 1 to {MAX_ITERATIONS}"))?;
        let leaves_draws = self.burn_in.is_none_or(|burn_in| burn_in < iterations);
        let problem = format!("must be less than `iterations` ({iterations}), which includes it");
        require(leaves_draws, "burn_in", problem)
    }

    /// The rough seconds that all chains take, if one iteration is `sweeps` sweeps' work.
    pub(crate) fn cost(&self, p: usize, sweeps: f64) -> f64 {
        let iterations = self.iterations.unwrap_or(1500) * self.chain_count();
        iterations as f64 * sweeps * sweep_seconds(p)
    }

    /// The rough seconds that this many networks take, each fitted by itself.
    pub(crate) fn networks_cost(&self, p: usize, networks: usize) -> f64 {
        if !self.adapts() {
            return self.cost(p, networks as f64);
        }
        let sweeps = networks * self.sparse_chain_count(p) * self.iterations.unwrap_or(250);
        sweeps as f64 * sparse_sweep_seconds(p)
    }

    /// Fails if a likelihood is chosen, since hypotheses are compared by the exact one.
    pub(crate) fn require_exact(&self) -> Result<()> {
        require(self.likelihood.is_none(), "likelihood", "is for `spike-slab`")
    }

    /// Fails unless the chains fit in memory when each holds this many networks.
    pub(crate) fn check_memory(&self, p: usize, networks: usize, sparse: bool) -> Result<()> {
        // Σ or the regressions, the inclusion probabilities, and the sums of those and of Ω. The
        // papers' kernel also holds Ω, S, and draws for intervals.
        let cells = (p * p.next_multiple_of(8)) as f64;
        let (bytes, chains) = match sparse {
            true => (36.0 * cells, self.sparse_chain_count(p)),
            false => (45.0 * cells + Draws::bytes(p) as f64, self.chain_count()),
        };
        let most = (MAX_MEMORY / (networks as f64 * bytes)) as usize;
        if most == 0 {
            return Err(Error::failed(format!(
                "{networks} networks of {p} variables do not fit in 4 GB: choose fewer variables or groups"
            )));
        }
        require(
            chains <= most,
            "chains",
            format!("must be at most {most} for these data, to fit in 4 GB"),
        )
    }

    /// The prior and the schedule, as sentences, for the kernel with exact zeros if `sparse`.
    pub(crate) fn describe(&self, sparse: bool) -> String {
        let prior = match (sparse, self.adapts(), self.has_band()) {
            (true, ..) => {
                "Absent edges are exact zeros, and present ones have a normal slab of learned width \
                 on the scale of partial correlations. The density and the hubs are learned, and the \
                 prior odds of an edge are lowered if there are few subjects for the variables"
            }
            (_, true, _) => "The prior is on the scale of partial correlations",
            (.., false) => "The prior is on the data's own scale",
            (.., true) => "The spike's width is tuned to a band of edge counts",
        };
        let chains = match self.chains.or((!sparse).then(|| self.chain_count())) {
            Some(1) => "One chain runs".into(),
            Some(count) => format!("{count} chains run"),
            None => "Several chains run".into(),
        };
        let length =
            self.iterations.map_or("until converged".into(), |n| format!("for {n} sweeps"));
        format!("{prior}. {chains} {length}. An edge is called above probability 0.5.")
    }

    /// Every setting as it is used, for the kernel with exact zeros if `sparse`. What adapts to the
    /// data is given in words.
    pub(crate) fn resolved(
        &self,
        p: usize,
        sparse: bool,
        compares: bool,
    ) -> gaussnet_core::Settings {
        let prior = self.prior(p);
        let fixed = |value: f64| (!self.adapts()).then_some(value);
        let mut settings = Self {
            nu0: if sparse { Some(0.0) } else { fixed(prior.nu0) },
            nu1: fixed(prior.nu1),
            pi: (!sparse).then_some(prior.pi).or(self.pi),
            diagonal_rate: Some(prior.diagonal_rate),
            burn_in: self.burn_in.or(self.iterations.map(|n| n / 2)),
            chains: Some(if sparse { self.sparse_chain_count(p) } else { self.chain_count() }),
            prior_identical: compares.then(|| self.prior_identical.unwrap_or(0.5)),
            evaluate: compares.then(|| self.evaluate.unwrap_or(Evaluate::Draw)),
            transform: Some(self.transform()),
            ..*self
        }
        .settings();
        for (key, words) in [
            ("nu0", "adaptive"),
            ("nu1", "adaptive"),
            ("pi", "learned"),
            ("iterations", "until converged"),
            ("burn_in", "adaptive"),
        ] {
            settings.entry(key.into()).or_insert_with(|| words.into());
        }
        if !compares {
            let words = if sparse && p > EXACT_UP_TO { "adaptive" } else { "exact" };
            settings.entry("likelihood".into()).or_insert_with(|| words.into());
        }
        settings
    }
}
