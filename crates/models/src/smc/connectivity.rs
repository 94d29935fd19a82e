//! Each node's connectivity under the multiplicative priors, where P(edge i–j) = π_i π_j.
//!
//! In group k, logit π_i = β_i'x_k. The prior of one group, π_i ~ Beta(a, b), is the case x = 1
//! with a logit-beta law for β. The coefficients stay in the particle, so nothing is approximated.

use gaussnet_core::Rng;
use rand::RngExt;
use rand_distr::{Distribution, Gamma, StandardNormal};

use super::nodes::{Adjacency, Nodes};

/// Logits are cut here, so that the odds of an edge are neither zero nor infinite.
const LARGEST_LOGIT: f64 = 100.0;

/// The largest random-walk step, on the logit scale.
const STEP: f64 = 1.5;

/// The prior of one coefficient.
#[derive(Debug, Clone, Copy)]
pub enum Coefficient {
    LogitBeta { a: f64, b: f64 },
    Normal { sd: f64 },
}

impl Coefficient {
    fn draw(self, rng: &mut Rng) -> f64 {
        match self {
            Self::LogitBeta { a, b } => log_gamma_draw(a, rng) - log_gamma_draw(b, rng),
            Self::Normal { sd } => sd * rng.sample::<f64, _>(StandardNormal),
        }
    }

    fn log_density(self, x: f64) -> f64 {
        match self {
            Self::LogitBeta { a, b } => {
                a * x - (a + b) * (x.max(0.0) + libm::log1p(libm::exp(-x.abs())))
            }
            Self::Normal { sd } => -0.5 * (x / sd) * (x / sd),
        }
    }

    fn step(self) -> f64 {
        match self {
            Self::LogitBeta { a, b } => STEP.min(2.0 * (1.0 / a + 1.0 / b).sqrt()),
            Self::Normal { sd } => STEP.min(2.0 * sd),
        }
    }
}

/// The log of a Gamma(shape) draw, which would underflow for a small shape.
fn log_gamma_draw(shape: f64, rng: &mut Rng) -> f64 {
    let boosted = Gamma::new(shape + 1.0, 1.0).expect("the shape is positive").sample(rng);
    libm::log(boosted) + libm::log(1.0 - rng.random::<f64>()) / shape
}

/// A connectivity π with 1 − π, each to full precision.
#[derive(Debug, Clone, Copy)]
pub struct Propensity {
    pub pi: f64,
    complement: f64,
}

impl Propensity {
    fn new(beta: &[f64], x: &[f64]) -> Self {
        let logit: f64 = beta.iter().zip(x).map(|(beta, x)| beta * x).sum();
        let odds = libm::exp(logit.clamp(-LARGEST_LOGIT, LARGEST_LOGIT));
        let complement = 1.0 / (1.0 + odds);
        Self { pi: odds * complement, complement }
    }

    /// 1 − π_i π_j.
    #[inline(always)]
    pub fn no_edge(self, other: Self) -> f64 {
        self.complement + self.pi * other.complement
    }
}

/// One particle's coefficients. Both are empty under the other priors.
#[derive(Debug, Clone, Default)]
pub struct Connectivity {
    /// β, by node and then covariate.
    pub beta: Vec<Vec<f64>>,
    /// π, by group and then node.
    pub groups: Vec<Vec<Propensity>>,
}

/// The prior of the connectivities.
#[derive(Debug, Clone)]
pub struct Multiplicative {
    /// x, by group and then covariate.
    pub covariates: Vec<Vec<f64>>,
    /// One law per covariate.
    pub coefficients: Vec<Coefficient>,
}

impl Multiplicative {
    pub fn draw(&self, p: usize, rng: &mut Rng) -> Connectivity {
        let beta: Vec<Vec<f64>> =
            (0..p).map(|_| self.coefficients.iter().map(|law| law.draw(rng)).collect()).collect();
        let group = |x: &Vec<f64>| beta.iter().map(|beta| Propensity::new(beta, x)).collect();
        Connectivity { groups: self.covariates.iter().map(group).collect(), beta }
    }

    /// Two Metropolis steps for each coefficient given the graphs: a fresh draw from its prior,
    /// which crosses the flat tails of a U-shaped one, and a random walk.
    pub fn update(&self, state: &mut Connectivity, graphs: &[&Adjacency], rng: &mut Rng) {
        for i in 0..state.beta.len() {
            for (q, &law) in self.coefficients.iter().enumerate() {
                self.offer(state, graphs, (i, q, law.draw(rng)), rng.random());
                let now = state.beta[i][q];
                let next = now + law.step() * rng.sample::<f64, _>(StandardNormal);
                let prior_ratio = libm::exp(law.log_density(next) - law.log_density(now));
                self.offer(state, graphs, (i, q, next), rng.random::<f64>() / prior_ratio);
            }
        }
    }

    /// Sets β_iq to `value` if the graphs' probability grows by a factor above `threshold`.
    fn offer(
        &self,
        state: &mut Connectivity,
        graphs: &[&Adjacency],
        (i, q, value): (usize, usize, f64),
        threshold: f64,
    ) {
        let before = std::mem::replace(&mut state.beta[i][q], value);
        let affected = || self.covariates.iter().enumerate().filter(|(_, x)| x[q] != 0.0);
        let ratio = |(k, x): (usize, &Vec<f64>)| {
            graph_ratio(graphs[k], &state.groups[k], i, Propensity::new(&state.beta[i], x))
        };
        if affected().map(ratio).product::<f64>() > threshold {
            affected().for_each(|(k, x)| state.groups[k][i] = Propensity::new(&state.beta[i], x));
        } else {
            state.beta[i][q] = before;
        }
    }
}

/// The factor by which the graph's probability changes when node `i` takes this connectivity.
fn graph_ratio(graph: &Adjacency, nodes: &[Propensity], i: usize, next: Propensity) -> f64 {
    let (now, neighbours) = (nodes[i], graph.neighbours(i));
    let strangers = Nodes::all(nodes.len()).without(i) - neighbours;
    let absent: f64 = strangers.map(|j| next.no_edge(nodes[j]) / now.no_edge(nodes[j])).product();
    neighbours.fold(absent, |ratio, _| ratio * (next.pi / now.pi))
}
