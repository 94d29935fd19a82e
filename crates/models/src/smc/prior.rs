//! Priors on graphs.

use gaussnet_core::{Graph, Rng, pair_count};
use rand::RngExt;

use super::connectivity::{Coefficient, Connectivity, Multiplicative, Propensity};

/// A prior on the graphs of the groups that are sampled together.
#[derive(Debug, Clone)]
pub enum GraphPrior {
    /// Independent edges with one probability.
    Bernoulli(f64),
    /// That probability has a Beta(a, b) prior, and is integrated out.
    BetaBinomial { a: f64, b: f64 },
    /// An edge's probability is the product of its ends' connectivities.
    Multiplicative(Multiplicative),
}

impl GraphPrior {
    /// The prior of one group with π_i ~ Beta(a, b).
    pub fn multiplicative(a: f64, b: f64) -> Self {
        let coefficients = vec![Coefficient::LogitBeta { a, b }];
        Self::Multiplicative(Multiplicative { covariates: vec![vec![1.0]], coefficients })
    }

    /// The number of groups that it covers.
    pub fn groups(&self) -> usize {
        match self {
            Self::Multiplicative(prior) => prior.covariates.len(),
            _ => 1,
        }
    }

    /// An exact draw of the connectivities and of each group's graph.
    pub fn draw(&self, p: usize, rng: &mut Rng) -> (Connectivity, Vec<Graph>) {
        let connectivity = match self {
            Self::Multiplicative(prior) => prior.draw(p, rng),
            _ => Connectivity::default(),
        };
        let graph = |k| {
            let odds = self.odds(p, &connectivity, k);
            let (mut seen, mut edges) = (0, 0);
            Graph::from_fn(p, |i, j| {
                let odds = odds.among(seen).of(i, j, edges);
                let present = rng.random::<f64>() * (1.0 + odds) < odds;
                (seen, edges) = (seen + 1, edges + usize::from(present));
                present
            })
        };
        let graphs = (0..self.groups()).map(graph).collect();
        (connectivity, graphs)
    }

    /// The odds of the edges of group `k`.
    pub fn odds<'a>(&self, p: usize, connectivity: &'a Connectivity, k: usize) -> EdgeOdds<'a> {
        match *self {
            Self::Bernoulli(density) => EdgeOdds::Constant(density / (1.0 - density)),
            Self::BetaBinomial { a, b } => EdgeOdds::BySize { a, b, others: pair_count(p) - 1 },
            Self::Multiplicative(_) => EdgeOdds::ByNode(&connectivity.groups[k]),
        }
    }
}

/// The prior odds of one edge, given the other pairs.
#[derive(Clone, Copy)]
pub enum EdgeOdds<'a> {
    Constant(f64),
    BySize { a: f64, b: f64, others: usize },
    ByNode(&'a [Propensity]),
}

impl EdgeOdds<'_> {
    /// The odds of the edge i–j when `edges` of the other pairs are edges.
    #[inline(always)]
    pub fn of(self, i: usize, j: usize, edges: usize) -> f64 {
        match self {
            Self::Constant(odds) => odds,
            Self::BySize { a, b, others } => (a + edges as f64) / (b + (others - edges) as f64),
            Self::ByNode(nodes) => nodes[i].pi * nodes[j].pi / nodes[i].no_edge(nodes[j]),
        }
    }

    /// The odds when only this many other pairs are known.
    fn among(self, others: usize) -> Self {
        match self {
            Self::BySize { a, b, .. } => Self::BySize { a, b, others },
            odds => odds,
        }
    }
}
