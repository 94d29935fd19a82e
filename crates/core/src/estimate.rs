//! What a method returns.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Chart, ContrastTest, Graph, Kind, Matrix};

/// A method's answer. Each method fills the parts that it has.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Estimate {
    /// The verdict: whether the groups' networks differ.
    #[serde(skip_serializing_if = "is_default")]
    pub differential: Option<bool>,
    /// A model's probability that they differ.
    #[serde(skip_serializing_if = "is_default")]
    pub probability_differential: Option<f64>,
    /// A test's p-value for the hypothesis that they do not.
    #[serde(skip_serializing_if = "is_default")]
    pub p_value: Option<f64>,
    /// The kind of difference for which the test has most evidence.
    #[serde(skip_serializing_if = "is_default")]
    pub kind: Option<Kind>,
    /// For three or more groups, a test's p-value against a steady change over their order.
    #[serde(skip_serializing_if = "is_default")]
    pub trend_p_value: Option<f64>,
    /// The estimated networks.
    #[serde(skip_serializing_if = "is_default")]
    pub networks: Vec<Network>,
    /// Where the networks differ, for each contrast of two groups.
    #[serde(skip_serializing_if = "is_default")]
    pub differences: Vec<Difference>,
    /// The answer at each penalty, from the largest down, if a tuning path was asked for.
    /// Every replicate of a study has as many steps.
    #[serde(skip_serializing_if = "is_default")]
    pub path: Vec<Step>,
    /// Whether a sampler converged.
    #[serde(skip_serializing_if = "is_default")]
    pub convergence: Option<Convergence>,
    /// If it did not: settings that give it long enough, each as `key=value`.
    #[serde(skip_serializing_if = "is_default")]
    pub advice: Vec<String>,
    /// The method's own named numbers. Studies summarise them like any metric.
    #[serde(skip_serializing_if = "is_default")]
    pub numbers: BTreeMap<String, f64>,
    /// Traces and other diagnostics, when detail was asked for.
    #[serde(skip)]
    pub charts: Vec<Chart>,
    /// What the method warned of, each once.
    #[serde(skip_serializing_if = "is_default")]
    pub warnings: Vec<String>,
    /// Whether the method only ranks edges, so that its networks' empty graphs are no calls.
    #[serde(skip_serializing_if = "is_default")]
    pub edges_uncalled: bool,
    /// The same for its differences.
    #[serde(skip_serializing_if = "is_default")]
    pub differences_uncalled: bool,
}

/// A stored estimate leaves out the parts that its method did not fill.
fn is_default<T: Default + PartialEq>(part: &T) -> bool {
    *part == T::default()
}

impl Estimate {
    /// The network with this id, if the method estimated it.
    pub fn network(&self, id: NetworkId) -> Option<&Network> {
        self.networks.iter().find(|network| network.id == id)
    }

    /// The second group's partial correlations minus the first's, if both were estimated.
    pub fn change_between(&self, groups: [usize; 2]) -> Option<Vec<f64>> {
        let partials = |k| self.network(NetworkId::Group(k))?.partial_correlation.as_ref();
        let pairs = partials(groups[0])?.iter().zip(partials(groups[1])?);
        Some(pairs.map(|(first, second)| second - first).collect())
    }
}

/// One step of a tuning path.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// The penalty. It may depend on the data.
    pub value: f64,
    /// The networks at that penalty.
    pub networks: Vec<Network>,
    /// Where they differ.
    pub differences: Vec<Difference>,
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
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Network {
    /// Which network this is.
    pub id: NetworkId,
    /// The edges that the method calls present.
    pub graph: Graph,
    /// The probability of each edge.
    pub probability: Option<Vec<f64>>,
    /// A score of any scale for each edge, larger for likelier ones.
    pub score: Option<Vec<f64>>,
    /// The precision matrix, on the data's own scale.
    #[serde(with = "crate::linalg::stored")]
    pub precision: Option<Matrix>,
    /// The partial correlation of each pair.
    pub partial_correlation: Option<Vec<f64>>,
    /// A 95% interval for each partial correlation, when detail was asked for.
    pub interval: Option<Vec<[f64; 2]>>,
    /// Each variable's place in the network, when detail was asked for, or empty.
    pub nodes: Vec<Node>,
}

/// An estimate with its 95% interval.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Bounded {
    /// The estimate.
    pub value: f64,
    /// The interval's lower end.
    pub lower: f64,
    /// Its upper end.
    pub upper: f64,
}

impl Bounded {
    /// An estimate with an interval that is widened, if need be, to hold it.
    pub fn holding(value: f64, [lower, upper]: [f64; 2]) -> Self {
        Self { value, lower: lower.min(value), upper: upper.max(value) }
    }

    /// The interval's two ends.
    pub fn ends(self) -> [f64; 2] {
        [self.lower, self.upper]
    }
}

/// One variable's place in a network.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Node {
    /// The number of its edges.
    pub degree: Bounded,
    /// The sum of its partial correlations' sizes.
    pub strength: Bounded,
    /// The sum of its partial correlations.
    pub expected_influence: Bounded,
    /// Its connectivity under a multiplicative prior on graphs.
    pub connectivity: Option<Bounded>,
}

impl Network {
    /// The median probability graph: an edge is called above probability one half.
    pub fn from_probabilities(id: NetworkId, p: usize, probability: Vec<f64>) -> Self {
        let graph = Graph::from_flags(p, probability.iter().map(|&x| x > 0.5));
        Self { probability: Some(probability), ..Self::from_graph(id, graph) }
    }

    /// A network of which only the edges are known.
    pub fn from_graph(id: NetworkId, graph: Graph) -> Self {
        Self {
            id,
            graph,
            probability: None,
            score: None,
            precision: None,
            partial_correlation: None,
            interval: None,
            nodes: Vec::new(),
        }
    }
}

/// Edge by edge, how the second group differs from the first. Vectors are in pair order.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    /// The first group and the second, counted from 0.
    pub groups: [usize; 2],
    /// The pairs that the method calls different.
    pub graph: Graph,
    /// The second group's partial correlation minus the first's.
    pub change: Vec<f64>,
    /// A test's p-value for each pair.
    pub p_value: Option<Vec<f64>>,
    /// The smallest false discovery rate at which each pair is called.
    pub q_value: Option<Vec<f64>>,
    /// Each group's partial correlations, of which `change` is the difference.
    pub values: Option<[Vec<f64>; 2]>,
    /// A 95% interval for each change.
    pub interval: Option<Vec<[f64; 2]>>,
    /// A score of any scale for each pair, larger for likelier changes.
    pub score: Option<Vec<f64>>,
    /// What a test found beyond single pairs.
    pub test: Option<ContrastTest>,
}

impl Difference {
    /// A difference between the first two groups, of which only the calls and changes are known.
    pub fn new(graph: Graph, change: Vec<f64>) -> Self {
        let (p_value, q_value, values, interval, score, test) = Default::default();
        Self { groups: [0, 1], graph, change, p_value, q_value, values, interval, score, test }
    }
}

/// How well a sampler mixed.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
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
