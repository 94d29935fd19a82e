//! Families of random graphs.

use gaussnet_core::{Graph, Rng};
use rand::RngExt;
use rand_distr::{Beta, StandardNormal};

use crate::Design;

/// A family of random graphs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Family {
    /// Each node is joined to the next (Fan, Feng and Wu 2009).
    #[default]
    Chain,
    /// Points in a square are joined to their nearest neighbours (Li and Gui 2006).
    NearestNeighbours,
    /// Scale-free graphs grown by preferential attachment.
    BarabasiAlbert,
    /// Equal communities, dense inside and sparse between.
    Community,
    /// Nodes i and j are joined with probability π_i π_j, where π ~ Beta(a, b).
    Multiplicative,
    /// The same, with logit π a node's baseline plus its effect for the group.
    JointMultiplicative,
}

const SETTINGS: [(Family, &[&str]); 6] = [
    (Family::Chain, &["decay"]),
    (Family::NearestNeighbours, &["neighbours"]),
    (Family::BarabasiAlbert, &["attachments"]),
    (Family::Community, &["communities", "within", "between"]),
    (Family::Multiplicative, &["a", "b"]),
    (Family::JointMultiplicative, &["baseline_variance", "effect_variance"]),
];

impl Family {
    /// The settings that this family alone uses.
    pub(crate) fn settings(self) -> &'static [&'static str] {
        SETTINGS.iter().find(|(family, _)| *family == self).map_or(&[], |(_, keys)| keys)
    }

    /// Whether `key` is a setting of one family alone.
    pub(crate) fn has_setting(key: &str) -> bool {
        SETTINGS.iter().any(|(_, keys)| keys.contains(&key))
    }

    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::Chain => "Chain graphs",
            Self::NearestNeighbours => "Nearest-neighbour graphs",
            Self::BarabasiAlbert => "Scale-free (Barabási-Albert) graphs",
            Self::Community => "Community graphs",
            Self::Multiplicative => "Multiplicative graphs",
            Self::JointMultiplicative => "Joint multiplicative graphs",
        }
    }

    /// The first group's graph.
    pub(crate) fn draw(self, design: &Design, rng: &mut Rng) -> Graph {
        let p = design.p;
        match self {
            Self::Chain => Graph::from_fn(p, |i, j| j == i + 1),
            Self::NearestNeighbours => Neighbours::draw(p, design.neighbours, rng).graph(),
            Self::BarabasiAlbert => barabasi_albert(p, design.attachments, rng),
            Self::Community => Graph::from_fn(p, |i, j| {
                let community = |node: usize| node * design.communities.min(p) / p;
                let together = community(i) == community(j);
                rng.random_bool(if together { design.within } else { design.between })
            }),
            Self::Multiplicative => {
                let beta = Beta::new(design.a, design.b).expect("the shapes were checked");
                let connectivity: Vec<f64> = (0..p).map(|_| rng.sample(beta)).collect();
                multiplicative(&connectivity, rng)
            }
            Self::JointMultiplicative => joint_multiplicative(design, rng).swap_remove(0),
        }
    }
}

/// Random points in the unit square, each of which picks its nearest neighbours.
pub(crate) struct Neighbours {
    picks: Vec<(usize, usize)>,
    /// The node that each point stands for.
    pub nodes: Vec<usize>,
}

impl Neighbours {
    pub fn draw(p: usize, count: usize, rng: &mut Rng) -> Self {
        let points: Vec<[f64; 2]> = (0..p).map(|_| rng.random()).collect();
        let (count, mut picks, mut others) = (count.min(p - 1), Vec::new(), Vec::with_capacity(p));
        for (i, [x, y]) in points.iter().enumerate() {
            let distance = |j: usize| (points[j][0] - x).powi(2) + (points[j][1] - y).powi(2);
            others.clear();
            others.extend((0..p).filter(|&j| j != i).map(|j| (distance(j), j)));
            others.select_nth_unstable_by(count - 1, |a, b| a.0.total_cmp(&b.0));
            picks.extend(others[..count].iter().map(|&(_, j)| (i, j)));
        }
        Self { picks, nodes: (0..p).collect() }
    }

    /// Each node with those of its picks that come before it.
    ///
    /// That is one triangle of the directed neighbour matrix. It gives about `count · p / 2` edges,
    /// as in the composite-likelihood paper's tables; joining all neighbours never gives so few.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        self.picks.iter().map(|&(i, j)| (self.nodes[i], self.nodes[j])).filter(|(i, j)| j < i)
    }

    pub fn graph(&self) -> Graph {
        let mut graph = Graph::empty(self.nodes.len());
        self.edges().for_each(|(i, j)| graph.set(i, j, true));
        graph
    }
}

fn barabasi_albert(p: usize, attachments: usize, rng: &mut Rng) -> Graph {
    let mut graph = Graph::empty(p);
    // Each node is listed once per edge, so a uniform pick favours nodes by their degree.
    let mut ends: Vec<usize> = Vec::new();
    for node in 1..p {
        let mut targets: Vec<usize> = Vec::new();
        if node <= attachments {
            targets.extend(0..node);
        }
        while targets.len() < attachments.min(node) {
            let target = ends[rng.random_range(0..ends.len())];
            if !targets.contains(&target) {
                targets.push(target);
            }
        }
        for target in targets {
            graph.set(node, target, true);
            ends.extend([node, target]);
        }
    }
    graph
}

fn multiplicative(connectivity: &[f64], rng: &mut Rng) -> Graph {
    Graph::from_fn(connectivity.len(), |i, j| rng.random_bool(connectivity[i] * connectivity[j]))
}

/// One graph per group. Two groups have covariates (1, 0) and (1, 1); four form a 2 × 2 design.
pub(crate) fn joint_multiplicative(design: &Design, rng: &mut Rng) -> Vec<Graph> {
    let variances = [design.baseline_variance, design.effect_variance, design.effect_variance];
    let coefficients: Vec<[f64; 3]> = (0..design.p)
        .map(|_| variances.map(|variance| variance.sqrt() * rng.sample::<f64, _>(StandardNormal)))
        .collect();
    (0..design.groups)
        .map(|group| {
            let (first, second) = ((group & 1) as f64, (group >> 1) as f64);
            let logistic = |beta: &[f64; 3]| {
                1.0 / (1.0 + libm::exp(-(beta[0] + first * beta[1] + second * beta[2])))
            };
            multiplicative(&coefficients.iter().map(logistic).collect::<Vec<_>>(), rng)
        })
        .collect()
}
