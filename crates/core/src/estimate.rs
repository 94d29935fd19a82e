//! What a method returns.

use std::collections::BTreeMap;
use std::fmt;

use crate::{Chart, Graph};

/// A method's answer. Each method fills the parts that it has.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Estimate {
    /// The verdict: whether the groups' networks differ.
    pub differential: Option<bool>,
    /// A model's probability that they differ.
    pub probability_differential: Option<f64>,
    /// A test's p-value for the hypothesis that they do not.
    pub p_value: Option<f64>,
    /// The estimated networks.
    pub networks: Vec<Network>,
    /// Where two groups' networks differ.
    pub difference: Option<Difference>,
    /// Whether a sampler converged.
    pub convergence: Option<Convergence>,
    /// The method's own named numbers. Studies summarise them like any metric.
    pub numbers: BTreeMap<String, f64>,
    /// Traces and other diagnostics, when detail was asked for.
    pub charts: Vec<Chart>,
}

impl Estimate {
    /// The network with this id, if the method estimated it.
    pub fn network(&self, id: NetworkId) -> Option<&Network> {
        self.networks.iter().find(|network| network.id == id)
    }
}

/// Which network an estimate is of. Groups count from 0 here, and from 1 when displayed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum NetworkId {
    /// The one network of groups assumed identical: `common`.
    Common,
    /// One group's network: `x1`, `x2`, …
    Group(usize),
    /// The component that dependent groups share: `shared`.
    Shared,
    /// A group's network without the shared component: `own1`, `own2`.
    Own(usize),
}

impl fmt::Display for NetworkId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Common => f.write_str("common"),
            Self::Group(k) => write!(f, "x{}", k + 1),
            Self::Shared => f.write_str("shared"),
            Self::Own(k) => write!(f, "own{}", k + 1),
        }
    }
}

/// One estimated network. Vectors are in [pair order](crate::pairs).
#[derive(Debug, Clone, PartialEq)]
pub struct Network {
    /// Which network this is.
    pub id: NetworkId,
    /// The edges that the method calls present.
    pub graph: Graph,
    /// The probability of each edge.
    pub probability: Option<Vec<f64>>,
    /// The partial correlation of each pair.
    pub partial_correlation: Option<Vec<f64>>,
    /// A 95% interval for each partial correlation, when detail was asked for.
    pub interval: Option<Vec<[f64; 2]>>,
}

impl Network {
    /// The median probability graph: an edge is called above probability one half.
    pub fn from_probabilities(id: NetworkId, p: usize, probability: Vec<f64>) -> Self {
        let graph = Graph::from_flags(p, probability.iter().map(|&x| x > 0.5));
        Self { probability: Some(probability), ..Self::from_graph(id, graph) }
    }

    /// A network of which only the edges are known.
    pub fn from_graph(id: NetworkId, graph: Graph) -> Self {
        Self { id, graph, probability: None, partial_correlation: None, interval: None }
    }
}

/// Edge by edge, how the second group differs from the first. Vectors are in pair order.
#[derive(Debug, Clone, PartialEq)]
pub struct Difference {
    /// The pairs that the method calls different.
    pub graph: Graph,
    /// The second group's partial correlation minus the first's.
    pub change: Vec<f64>,
    /// A test's p-value for each pair.
    pub p_value: Option<Vec<f64>>,
    /// The smallest false discovery rate at which each pair is called.
    pub q_value: Option<Vec<f64>>,
}

/// How well a sampler mixed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Convergence {
    /// Whether the method's own criterion was met.
    pub converged: bool,
    /// The largest rank-normalised split R-hat among the monitored quantities.
    pub r_hat: Option<f64>,
    /// The smallest effective sample size among them.
    pub ess: Option<f64>,
}

impl Convergence {
    /// The worse of two in each respect.
    #[must_use]
    pub fn worst(self, other: Self) -> Self {
        Self {
            converged: self.converged && other.converged,
            r_hat: self.r_hat.zip(other.r_hat).map(|(a, b)| a.max(b)),
            ess: self.ess.zip(other.ess).map(|(a, b)| a.min(b)),
        }
    }
}
