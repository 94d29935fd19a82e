//! The settings that `spike-slab`, `cl` and `mdl` share.

use gaussnet_core::{Result, Shape, pair_count, require};
use serde::{Deserialize, Serialize};

use super::Prior;

const MAX_ITERATIONS: usize = 10_000_000;
const MAX_CHAINS: usize = 64;

/// Where the likelihoods of two hypotheses are compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Evaluate {
    /// Once, at the posterior means, with the edges that are called.
    Mean,
    /// At every kept draw, and the probabilities are averaged.
    Draw,
}

/// A spike-and-slab prior and a schedule. What is left unset adapts to the data.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The spike's standard deviation. Setting it, `nu1` or a band of edge counts puts the prior
    /// on the data's own scale. Otherwise the prior is on the scale of partial correlations.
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
    /// Chains from dispersed starts: four, or one if `iterations` is set.
    pub chains: Option<usize>,
    /// For `cl` and `mdl`: the prior probability that the networks are identical.
    pub prior_identical: Option<f64>,
    /// For `cl` and `mdl`: where the likelihoods are compared. Unset, at every draw.
    pub evaluate: Option<Evaluate>,
}

impl Settings {
    /// Whether the prior is on the scale of partial correlations.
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

    /// The prior and the schedule, as sentences.
    pub(crate) fn describe(&self) -> String {
        let prior = match (self.adapts(), self.has_band()) {
            (true, _) => "The prior is on the scale of partial correlations",
            (false, false) => "The prior is on the data's own scale",
            (false, true) => "The spike's width is tuned to a band of edge counts",
        };
        let chains = match self.chain_count() {
            1 => "One chain runs".into(),
            count => format!("{count} chains run"),
        };
        let length =
            self.iterations.map_or("until converged".into(), |n| format!("for {n} sweeps"));
        format!("{prior}. {chains} {length}. An edge is called above probability 0.5.")
    }
}

/// A fixed model of one sweep's time. Schedules use it in place of a clock, and so are repeatable.
pub(super) fn sweep_seconds(p: usize) -> f64 {
    let p = p as f64;
    1e-8 * p * p + 2e-10 * p * p * p
}
