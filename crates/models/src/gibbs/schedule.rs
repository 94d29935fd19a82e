//! How long chains run. Work is counted by fixed models of time, never by a clock, so that a fit
//! has the same length on every machine.

use super::Settings;

/// The most draws that a chain keeps unless `iterations` asks for more, and the fewest that it
/// is given to converge in.
const MOST_DRAWS: usize = 32_000;
const FEWEST_DRAWS: usize = 150;

/// The lengths of a chain's stages.
#[derive(Debug, Clone, Copy)]
pub(super) struct Schedule {
    pub chains: usize,
    pub burn_in: usize,
    pub first_draws: usize,
    /// How the chains go on after their first draws, if they choose their own length.
    pub growth: Option<Growth>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Growth {
    /// Each round adds this share of the draws so far.
    share: f64,
    /// The seconds that a chain may take to converge, and then to become precise.
    to_converge: f64,
    to_refine: f64,
    /// Whether draws that are far from converged are counted as burn-in.
    restarts: bool,
}

impl Schedule {
    /// For the papers' kernel, with iterations of this many seconds.
    pub fn dense(settings: &Settings, seconds: f64) -> Self {
        let growth = Growth { share: 1.0, to_converge: 5.0, to_refine: 0.25, restarts: false };
        let most = affordable(growth.to_converge, seconds);
        Self::new(settings, settings.chain_count(), ((most / 3).min(250), most.min(500)), growth)
    }

    /// For the kernel with exact zeros, whose draws are often almost independent.
    pub fn sparse(settings: &Settings, p: usize) -> Self {
        let chains = settings.sparse_chain_count(p);
        let growth = Growth {
            share: 0.25,
            to_converge: 200.0 / chains as f64,
            to_refine: 0.2 / chains as f64,
            restarts: settings.burn_in.is_none(),
        };
        let stages = if p <= 50 { (25, 100) } else { (15, (200 / chains).max(40)) };
        Self::new(settings, chains, stages, growth)
    }

    fn new(settings: &Settings, chains: usize, stages: (usize, usize), growth: Growth) -> Self {
        let burn_in = settings.burn_in.or(settings.iterations.map(|n| n / 2)).unwrap_or(stages.0);
        match settings.iterations {
            Some(n) => Self { chains, burn_in, first_draws: n - burn_in, growth: None },
            None => Self { chains, burn_in, first_draws: stages.1, growth: Some(growth) },
        }
    }
}

impl Growth {
    /// Chains that redraw latent values stop once they have converged: more precision is dear.
    pub fn for_chains(self, redraws: bool) -> Self {
        Self { to_refine: if redraws { 0.0 } else { self.to_refine }, ..self }
    }

    /// The draws to add to `draws` of this many `seconds` each, after `discarded` others.
    pub fn more(&self, draws: usize, discarded: usize, seconds: f64, converged: bool) -> usize {
        let most = match converged {
            true => ((self.to_refine / seconds) as usize).min(MOST_DRAWS),
            false => affordable(self.to_converge, seconds),
        };
        let left = most.saturating_sub(draws + discarded);
        ((self.share * draws as f64).ceil() as usize).min(left)
    }

    /// Whether to count `draws` as burn-in, given their R-hat. Most of the budget must be left.
    pub fn restarts(&self, draws: usize, seconds: f64, r_hat: f64) -> bool {
        self.restarts && r_hat > 1.2 && 5 * draws <= affordable(self.to_converge, seconds)
    }
}

fn affordable(budget: f64, seconds: f64) -> usize {
    ((budget / seconds) as usize).clamp(FEWEST_DRAWS, MOST_DRAWS)
}

/// The time of one sweep of the papers' kernel.
pub(super) fn sweep_seconds(p: usize) -> f64 {
    let p = p as f64;
    1e-8 * p * p + 2e-10 * p * p * p
}

/// The time of one sweep of the kernel with exact zeros, on a sparse graph.
pub(super) fn sparse_sweep_seconds(p: usize) -> f64 {
    let p = p as f64;
    p * (8e-7 + 2e-8 * p + 3e-11 * p * p)
}
