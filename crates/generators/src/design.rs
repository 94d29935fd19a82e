//! The settings of a simulated population, and their checks.

use gaussnet_core::{Configured, Dataset, Generator, Result, Seed, Shape, Source, require};
use serde::{Deserialize, Serialize};

use crate::networks::Networks;
use crate::{Family, Margins, Weights, margins, shape};

/// How the groups' observations are related.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Dependence {
    /// Different subjects.
    Independent,
    /// Both groups contain the same draw from a shared nearest-neighbour network.
    Dependent,
    /// The same subjects twice, each variable correlated with its own earlier value.
    Paired,
    /// The same subjects twice, with a cross-covariance that is not symmetric.
    Lagged,
}

/// Whether the groups have one network.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Relation {
    /// They do.
    Identical,
    /// They do not.
    Differential,
}

/// When graphs and their weights are drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Graphs {
    /// Once for the study.
    Held,
    /// For each replicate.
    Redrawn,
}

/// A simulated population.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Design {
    /// Where graphs come from. Study files choose it with `generator`.
    #[serde(skip)]
    pub family: Family,
    /// The number of variables.
    pub p: usize,
    /// Subjects in each group.
    pub n: usize,
    /// Subjects in the second group, if not `n`.
    pub n2: Option<usize>,
    /// The number of groups.
    pub groups: usize,
    /// How the groups' observations are related.
    pub dependence: Dependence,
    /// Identical unless set, except for the joint multiplicative family.
    pub truth: Option<Relation>,
    /// When graphs are drawn.
    pub graphs: Graphs,
    /// Edges that later groups lack under a differential truth: p/2 − 1 unless set.
    /// Dependent groups without this setting differ by the whole of the first group's own network.
    pub changed_edges: Option<usize>,
    /// The shared graph is redrawn until it has this many edges.
    pub shared_edges: Option<usize>,
    /// The shared graph is redrawn until it has this many edges together with the first group's own.
    pub union_edges: Option<usize>,
    /// How a graph becomes a precision matrix, if not in the family's usual way.
    pub weights: Option<Weights>,
    /// Li and Gui's ratio of a diagonal entry to the absolute sum of its row.
    pub dominance: f64,
    /// The correlation between the two visits of `paired` and `lagged` subjects.
    pub correlation: f64,
    /// The distribution of the observed values.
    pub margins: Margins,
    /// Whether later groups get other means and scales.
    pub rescale: bool,
    /// Chain: the rate at which correlation falls with distance.
    pub decay: f64,
    /// Nearest neighbours: how many each node picks.
    pub neighbours: usize,
    /// Barabási-Albert: the edges that each new node brings.
    pub attachments: usize,
    /// Community: the number of equal communities.
    pub communities: usize,
    /// Community: the probability of an edge inside one.
    pub within: f64,
    /// Community: the probability of an edge between two.
    pub between: f64,
    /// Multiplicative: the first shape of the Beta distribution of connectivities.
    pub a: f64,
    /// Multiplicative: its second shape.
    pub b: f64,
    /// Joint multiplicative: the variance of a node's logit connectivity in the first group.
    pub baseline_variance: f64,
    /// Joint multiplicative: the variance of each group effect on it.
    pub effect_variance: f64,
}

impl Default for Design {
    fn default() -> Self {
        Self {
            family: Family::Chain,
            p: 0,
            n: 0,
            n2: None,
            groups: 2,
            dependence: Dependence::Independent,
            truth: None,
            graphs: Graphs::Held,
            changed_edges: None,
            shared_edges: None,
            union_edges: None,
            weights: None,
            dominance: 2.0,
            correlation: 0.6,
            margins: Margins::Normal,
            rescale: false,
            decay: 0.1,
            neighbours: 2,
            attachments: 1,
            communities: 2,
            within: 0.6,
            between: 0.02,
            a: 0.1,
            b: 0.1,
            baseline_variance: 10.0,
            effect_variance: 0.01,
        }
    }
}

impl Design {
    pub(crate) fn is_differential(&self) -> bool {
        let usual = self.family == Family::JointMultiplicative && self.groups > 1;
        self.truth.map_or(usual, |truth| truth == Relation::Differential)
    }

    fn check_groups(&self) -> Result<()> {
        let comparable = self.groups > 1 || !self.is_differential();
        require(comparable, "truth", "cannot be differential for one group")?;
        let joint = self.family == Family::JointMultiplicative;
        let factorial = !joint || matches!(self.groups, 1 | 2 | 4);
        require(factorial, "groups", "must be 1, 2 or 4 for joint multiplicative graphs")
    }

    fn check_networks(&self) -> Result<()> {
        let p = self.p;
        let most = if self.family == Family::Chain { p - 1 } else { gaussnet_core::pair_count(p) };
        let changed = self.changed_edges.is_none_or(|k| (1..=most).contains(&k));
        require(changed, "changed_edges", format!("must be from 1 to {most} when p = {p}"))?;
        for (key, count) in [("shared_edges", self.shared_edges), ("union_edges", self.union_edges)]
        {
            let shared = self.dependence == Dependence::Dependent;
            require(count.is_none() || shared, key, "needs `dependence = \"dependent\"`")?;
        }
        for (key, count) in [
            ("neighbours", self.neighbours),
            ("attachments", self.attachments),
            ("communities", self.communities),
        ] {
            require(count >= 1, key, "must be at least 1")?;
        }
        for (key, value) in [("within", self.within), ("between", self.between)] {
            require((0.0..=1.0).contains(&value), key, "must be from 0 to 1")?;
        }
        for (key, value) in [
            ("decay", self.decay),
            ("a", self.a),
            ("b", self.b),
            ("baseline_variance", self.baseline_variance),
            ("effect_variance", self.effect_variance),
        ] {
            require(value > 0.0 && value.is_finite(), key, "must be a positive number")?;
        }
        require(self.dominance > 1.0 && self.dominance.is_finite(), "dominance", "must exceed 1")?;
        require(self.correlation.abs() < 1.0, "correlation", "must be between -1 and 1")?;
        let shares = self.dependence == Dependence::Dependent;
        let own =
            |key: &str| self.family.settings().contains(&key) || shares && key == "neighbours";
        let foreign = |key: &&String| Family::has_setting(key) && !own(key);
        match self.changed_settings().keys().find(foreign) {
            Some(key) => require(false, key, "belongs to another generator"),
            None => Ok(()),
        }
    }

    fn draw(&self, networks: &Networks, sizes: &[usize], seed: Seed) -> Dataset {
        let mut sample = networks.population.draw(sizes, seed);
        self.margins.apply(&mut sample, &mut seed.child("margins").rng());
        if self.rescale {
            margins::rescale(&mut sample, &mut seed.child("rescale").rng());
        }
        Dataset { sample, truth: networks.truth.clone() }
    }
}

impl Generator for Design {
    fn describe(&self) -> String {
        let relation = match (self.groups, self.is_differential()) {
            (1, _) => "one group".into(),
            (k, false) => format!("{k} groups with identical networks"),
            (k, true) => format!("{k} groups with different networks"),
        };
        let dependence = match self.dependence {
            Dependence::Independent => "",
            Dependence::Dependent => " that share a draw from a nearest-neighbour network",
            Dependence::Paired => ", measured on the same subjects",
            Dependence::Lagged => ", measured on the same subjects with lagged effects",
        };
        let graphs = match self.graphs {
            Graphs::Held => "drawn once for all replicates",
            Graphs::Redrawn => "redrawn for each replicate",
        };
        let rescaled =
            if self.rescale { ", with other means and scales in each group" } else { "" };
        let (family, margins) = (self.family.describe(), self.margins.describe());
        format!("{family}, {graphs}: {relation}{dependence}. Values are {margins}{rescaled}.")
    }

    fn shape(&self) -> Result<Shape> {
        let paired = self.dependence != Dependence::Independent;
        let shape = shape(self.p, (self.n, self.n2), self.groups, paired)?;
        self.check_groups()?;
        self.check_networks()?;
        Ok(shape)
    }

    fn source(&self, study: Seed) -> Result<Source> {
        let (design, sizes) = (self.clone(), self.shape()?.sizes);
        Ok(match self.graphs {
            Graphs::Held => {
                let networks = Networks::draw(self, study.child("graphs").nth(self.p))?;
                Box::new(move |seed| Ok(design.draw(&networks, &sizes, seed)))
            }
            Graphs::Redrawn => Box::new(move |seed| {
                Ok(design.draw(&Networks::draw(&design, seed.child("graphs"))?, &sizes, seed))
            }),
        })
    }
}
