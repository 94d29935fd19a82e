//! Normalising constants I_G(δ, D) = ∫ |K|^((δ−2)/2) exp(−tr(KD)/2) dK of the G-Wishart law.
//!
//! A constant is the product of those of the graph's prime components over those of its
//! separators. Complete sets have a closed form. Other components take Monte Carlo under the
//! prior, where δ is small, and Laplace's method under the posterior, where it is large.

mod laplace;
mod monte_carlo;
mod prime;

use std::collections::BTreeMap;
use std::f64::consts::{LN_2, PI, TAU};

use gaussnet_core::linalg::log_det;
use gaussnet_core::{Error, Graph, Matrix, Result, Scatter, require};

use self::laplace::laplace;
use self::monte_carlo::monte_carlo;
use self::prime::prime_components;
use super::nodes::{Adjacency, MAX_NODES, Nodes};

/// A logarithm with its Monte Carlo standard error, which is zero for a decomposable graph.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct LogConstant {
    /// The estimate.
    pub value: f64,
    /// Its standard error.
    pub standard_error: f64,
}

/// The constants of graphs of up to 64 nodes under the prior W_G(δ, I).
/// Monte Carlo estimates are kept, so graphs that share a prime component pay for it once.
///
/// ```
/// use gaussnet_core::Graph;
/// use gaussnet_models::smc::Constants;
///
/// let square = Graph::from_fn(4, |i, j| (i + j) % 2 == 1);
/// let constant = Constants::new(3.0, 10_000).log_prior(&square)?;
/// assert!((constant.value - 9.261).abs() < 0.02);
/// # Ok::<(), gaussnet_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Constants {
    delta: f64,
    draws: usize,
    known: BTreeMap<Adjacency, LogConstant>,
}

impl Constants {
    /// Constants for this δ, with this many draws for each component that is not complete.
    pub fn new(delta: f64, draws: usize) -> Self {
        Self { delta, draws, known: BTreeMap::new() }
    }

    /// log I_G(δ, I).
    pub fn log_prior(&mut self, graph: &Graph) -> Result<LogConstant> {
        let (graph, delta) = (self.adjacency(graph)?, self.delta);
        let mut value = 0.0;
        // Copies of one component share an estimate, so their errors add up, not their variances.
        let mut errors = BTreeMap::new();
        for (component, separator) in prime_components(&graph) {
            value -= complete(separator.size(), delta, 0.0);
            if graph.is_complete(component) {
                value += complete(component.size(), delta, 0.0);
                continue;
            }
            let prime = graph.induced(&Vec::from_iter(component));
            let estimate = (self.known.entry(prime.clone()))
                .or_insert_with_key(|prime| monte_carlo(prime, delta, self.draws));
            value += estimate.value;
            *errors.entry(prime).or_insert(0.0) += estimate.standard_error;
        }
        let variance = errors.values().fold(0.0, |sum: f64, error| sum + error * error);
        Ok(LogConstant { value, standard_error: variance.sqrt() })
    }

    /// log I_G(δ + n, I + X'X).
    pub fn log_posterior(&self, graph: &Graph, data: &Scatter) -> Result<f64> {
        if graph.p() != data.matrix.nrows() {
            return Err(Error::failed("the graph and the data differ in their variables"));
        }
        let (graph, delta) = (self.adjacency(graph)?, self.delta + data.n as f64);
        let constant = |set: Nodes| {
            let nodes = Vec::from_iter(set);
            let rate = Matrix::from_fn(nodes.len(), nodes.len(), |i, j| {
                data.matrix[(nodes[i], nodes[j])] + f64::from(i == j)
            });
            if graph.is_complete(set) {
                Ok(complete(nodes.len(), delta, log_det(&rate)?))
            } else {
                laplace(&graph.induced(&nodes), delta, &rate)
            }
        };
        let term = |(component, separator)| Ok(constant(component)? - constant(separator)?);
        prime_components(&graph).into_iter().map(term).sum()
    }

    /// The log density of the data given the graph, with the precision matrix integrated out.
    pub fn log_marginal_likelihood(
        &mut self,
        graph: &Graph,
        data: &Scatter,
    ) -> Result<LogConstant> {
        let prior = self.log_prior(graph)?;
        let gaussian = (data.n * graph.p()) as f64 / 2.0 * libm::log(TAU);
        Ok(LogConstant {
            value: self.log_posterior(graph, data)? - prior.value - gaussian,
            ..prior
        })
    }

    fn adjacency(&self, graph: &Graph) -> Result<Adjacency> {
        require(self.delta > 2.0 && self.delta.is_finite(), "delta", "must be above 2")?;
        require(self.draws > 1, "draws", "must be at least 2")?;
        require(graph.p() <= MAX_NODES, "p", format!("must be at most {MAX_NODES}"))?;
        Ok(Adjacency::of(graph))
    }
}

/// The Wishart constant of a complete graph on `q` nodes.
fn complete(q: usize, delta: f64, log_det_rate: f64) -> f64 {
    let (size, half) = (q as f64, (delta + q as f64 - 1.0) / 2.0);
    let gammas: f64 = (0..q).map(|i| libm::lgamma(half - i as f64 / 2.0)).sum();
    half * (size * LN_2 - log_det_rate) + size * (size - 1.0) / 4.0 * libm::log(PI) + gammas
}
