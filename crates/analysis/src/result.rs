//! All that `fit` or `compare` found.

use gaussnet_core::results::MethodInfo;
use gaussnet_core::transform::Transform;
use gaussnet_core::{ContrastTest, Difference, Estimate, Network, NetworkId, pair_index, pairs};
use gaussnet_models::gibbs::PSEUDO_LIKELIHOOD;
use serde::{Deserialize, Serialize};

use crate::{Description, modules};

/// A method and its answer.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Fitted {
    /// The method.
    pub method: MethodInfo,
    /// What it returned.
    pub estimate: Estimate,
}

/// Something other than the networks that a verdict of "they differ" may rest on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Caution {
    /// A few subjects lie far from the others.
    Outliers {
        /// Each one's group and id.
        subjects: Vec<(usize, String)>,
        /// The p-value without them.
        p_value: f64,
    },
    /// All of a subject's values rise and fall together, by more in one group than in another.
    OverallLevel {
        /// The group in which they do so most.
        group: usize,
        /// The p-value once each subject's level is removed.
        p_value: f64,
    },
    /// The values of some variables fall into separate clusters, as those of a CpG under a SNP do.
    /// Their correlations then follow the clusters' sizes.
    Clusters {
        /// Those variables.
        variables: Vec<usize>,
        /// The p-value without them.
        p_value: f64,
    },
}

impl Caution {
    /// The p-value without this cause. If it is still significant, the cause is only a part.
    pub fn p_value(&self) -> f64 {
        match *self {
            Self::Outliers { p_value, .. }
            | Self::OverallLevel { p_value, .. }
            | Self::Clusters { p_value, .. } => p_value,
        }
    }
}

/// The answer on a user's own data.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Analysis {
    /// What was analysed.
    pub data: Description,
    /// How the methods treated each variable.
    pub transform: Transform,
    /// Each variable's class, such as its gene, or empty.
    pub labels: Vec<Option<String>>,
    /// The method that estimated the networks.
    pub model: Option<Fitted>,
    /// The test that gives the verdict.
    pub test: Option<Fitted>,
    /// What the verdict may rest on.
    pub cautions: Vec<Caution>,
    /// The seed.
    pub seed: u64,
    /// The command as it was typed, or empty.
    pub command: String,
}

/// Two variables in the order of the user's file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pair {
    /// The earlier variable.
    pub from: usize,
    /// The later one.
    pub to: usize,
    /// Their place in pair order.
    pub index: usize,
}

/// A pair's entry in values that a method may not have.
pub fn at<T: Copy>(values: &Option<Vec<T>>, pair: Pair) -> Option<T> {
    values.as_ref().map(|values| values[pair.index])
}

impl Analysis {
    /// The pairs of variables in the order of the user's file.
    pub fn pairs(&self) -> impl Iterator<Item = Pair> + Clone {
        let order = &self.data.file_order;
        pairs(order.len()).map(move |(a, b)| {
            let (from, to) = (order[a], order[b]);
            Pair { from, to, index: pair_index(order.len(), from, to) }
        })
    }

    /// The model and the test, as far as they ran.
    pub fn fits(&self) -> impl Iterator<Item = &Fitted> {
        self.model.iter().chain(&self.test)
    }

    /// Whether the networks are from the pseudo-likelihood.
    pub fn is_pseudo(&self) -> bool {
        self.model.iter().any(|model| model.estimate.numbers.contains_key(PSEUDO_LIKELIHOOD))
    }

    /// The name of group `k`.
    pub fn group_name(&self, k: usize) -> &str {
        &self.data.groups[k].name
    }

    /// The estimated networks, with names that differ.
    pub fn networks(&self) -> impl Iterator<Item = (String, &Network)> {
        let name = |id: NetworkId| {
            let mut name = match id {
                NetworkId::Group(k) => return self.group_name(k).to_owned(),
                NetworkId::Own(k) => format!("{} (own)", self.group_name(k)),
                NetworkId::Common | NetworkId::Shared => id.to_string(),
            };
            while self.data.groups.iter().any(|group| group.name == name) {
                name += " network";
            }
            name
        };
        let networks = self.model.iter().flat_map(|model| &model.estimate.networks);
        networks.map(move |network| (name(network.id), network))
    }

    /// Each group's network.
    pub fn groups(&self) -> Vec<(String, &Network)> {
        self.networks().filter(|(_, network)| matches!(network.id, NetworkId::Group(_))).collect()
    }

    /// The other networks: the common, the shared and each group's own.
    pub fn components(&self) -> Vec<(String, &Network)> {
        self.networks().filter(|(_, network)| !matches!(network.id, NetworkId::Group(_))).collect()
    }

    /// Each variable's module in the groups' networks together, counted from 0, largest first.
    pub fn common_modules(&self) -> Vec<usize> {
        let networks: Vec<&Network> = self.groups().iter().map(|group| group.1).collect();
        modules::find(self.data.variables.len(), &networks)
    }

    /// For each group, each variable's module. A module has the number of the
    /// [common one](Self::common_modules) that it overlaps most, unless another has a better claim.
    pub fn modules(&self) -> Vec<Vec<usize>> {
        let common = self.common_modules();
        let own = |network| modules::renumbered(&modules::find(common.len(), &[network]), &common);
        self.groups().iter().map(|group| own(group.1)).collect()
    }

    /// Where the groups differ, contrast by contrast: by the test if there is one, or else by the
    /// model.
    pub fn differences(&self) -> &[Difference] {
        self.test.as_ref().or(self.model.as_ref()).map_or(&[], |fit| &fit.estimate.differences)
    }

    /// The contrasts that the test judged, each with what it found beyond single pairs.
    pub fn contrasts(&self) -> impl Iterator<Item = (&Difference, &ContrastTest)> + Clone {
        self.differences().iter().filter_map(|found| Some((found, found.test.as_ref()?)))
    }

    /// A contrast as "second − first".
    pub fn contrast_name(&self, difference: &Difference) -> String {
        let [first, second] = difference.groups.map(|k| self.group_name(k));
        format!("{second} − {first}")
    }

    /// An upper 95% confidence bound on the largest change in any contrast.
    ///
    /// That change belongs to one contrast, whose own bound holds, so no adjustment is needed.
    pub fn change_bound(&self) -> Option<f64> {
        self.contrasts().map(|(_, test)| test.change_bound).reduce(f64::max)
    }

    /// Every pair, with the strongest evidence of a difference first.
    pub fn ranked(&self, difference: &Difference) -> Vec<Pair> {
        strongest_first(self.pairs().collect(), difference)
    }

    /// The pairs that are called different, ranked.
    pub fn differing(&self, difference: &Difference) -> Vec<Pair> {
        let called = self.pairs().filter(|pair| difference.graph.flags()[pair.index]);
        strongest_first(called.collect(), difference)
    }
}

fn strongest_first(mut pairs: Vec<Pair>, difference: &Difference) -> Vec<Pair> {
    let p_value = |k: usize| difference.p_value.as_ref().map_or(0.0, |values| values[k]);
    let (called, change) = (difference.graph.flags(), &difference.change);
    pairs.sort_unstable_by(|&Pair { index: a, .. }, &Pair { index: b, .. }| {
        (called[b].cmp(&called[a]))
            .then_with(|| p_value(a).total_cmp(&p_value(b)))
            .then_with(|| change[b].abs().total_cmp(&change[a].abs()))
            .then(a.cmp(&b))
    });
    pairs
}
