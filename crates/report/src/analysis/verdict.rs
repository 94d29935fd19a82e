//! The findings in plain words, for the terminal and the report alike.

use std::fmt;

use gaussnet_core::transform::Transform;
use gaussnet_core::{Convergence, Network, NetworkId, pair_count};
use gaussnet_tables::dataset::Group;

use super::{Analysis, Fitted, at};
use crate::Table;
use crate::words::{counted, fixed, join, p_value, thousands, wrapped};

/// The most differing pairs that are printed on the terminal.
const MOST_PRINTED: usize = 10;

impl Analysis {
    /// The main finding, in a sentence.
    pub(super) fn verdict(&self) -> String {
        let Some(test) = self.test.as_ref().map(|test| &test.estimate) else {
            let edges = |(name, network): &(String, &Network)| {
                let edges = counted(network.graph.edge_count(), "edge");
                if self.data.groups.len() == 1 { edges } else { format!("{edges} in “{name}”") }
            };
            let variables = counted(self.data.variables.len(), "variable");
            return format!("Among {variables}: {}.", join(self.groups().iter().map(edges), ", "));
        };
        let networks = format!("networks of “{}” and “{}”", self.group_name(0), self.group_name(1));
        let p = p_value(test.p_value.unwrap_or(f64::NAN));
        match test.differential {
            Some(true) => format!("The {networks} differ (p = {p})."),
            _ => format!("There is no evidence that the {networks} differ (p = {p})."),
        }
    }

    /// What stands behind the verdict, a sentence or two at a time.
    pub(super) fn findings(&self) -> Vec<String> {
        let model = self.model.as_ref();
        let probability = model.and_then(|model| model.estimate.probability_differential);
        let probability = probability.map(|probability| {
            let advice = if self.test.is_some() { "the p-value" } else { "`gaussnet compare`" };
            let probability = match probability {
                ..0.001 => "below 0.001".into(),
                0.001..=0.999 => fixed(probability, 3),
                _ => "above 0.999".into(),
            };
            format!(
                "The model-based probability that they differ is {probability}. It depends on the \
                 prior and is not calibrated: for a verdict, use {advice}."
            )
        });
        let findings = [
            self.test.as_ref().map(|test| self.basis(test)),
            self.where_they_differ(),
            probability,
        ];
        findings.into_iter().flatten().collect()
    }

    fn basis(&self, test: &Fitted) -> String {
        let scheme = if self.data.paired { "swaps within pairs" } else { "relabels the subjects" };
        let relabellings =
            test.method.settings.get("permutations").and_then(|count| count.as_f64());
        let least = relabellings.map_or(0.0, |count| 1.0 / (count + 1.0));
        let caution = match test.estimate.differential {
            Some(true) if test.estimate.p_value > Some(1.001 * least) => "",
            Some(true) => " No smaller p-value is possible without more permutations.",
            _ => {
                " It does not show that they are the same: `gaussnet power` tells how many \
                  subjects a difference would need."
            }
        };
        format!("This is from a permutation test that {scheme}.{caution}")
    }

    fn where_they_differ(&self) -> Option<String> {
        let called = self.difference()?.graph.edge_count();
        let pairs = thousands(pair_count(self.data.variables.len()));
        let count = match called {
            0 => format!("None of the {pairs} pairs of variables can be singled out as different"),
            1 => format!("One of the {pairs} pairs of variables differs"),
            _ => format!("{} of the {pairs} pairs of variables differ", thousands(called)),
        };
        let rate = self.test.as_ref().and_then(|test| test.method.settings.get("fdr")?.as_f64());
        Some(match rate {
            Some(rate) => format!("{count}, at a false discovery rate of {rate}."),
            None => format!("{count}, by the model's edge probabilities. This is not a test."),
        })
    }

    /// What was analysed.
    pub(super) fn subjects(&self) -> String {
        let data = &self.data;
        let sizes = match &data.groups[..] {
            [only] => counted(only.ids.len(), "subject"),
            [first, ..] if data.paired => {
                let names =
                    join(data.groups.iter().map(|group| format!("“{}”", group.name)), " and ");
                format!("{}, each in {names}", counted(first.ids.len(), "subject"))
            }
            groups => {
                let size =
                    |g: &Group| format!("{} in “{}”", counted(g.ids.len(), "subject"), g.name);
                join(groups.iter().map(size), ", ")
            }
        };
        let values = match self.transform {
            Transform::None => "as they are",
            Transform::Standardize => "standardised within each group",
            Transform::NormalScores => "as normal scores within each group",
        };
        let adjusted = match join(&data.covariates, ", ") {
            covariates if covariates.is_empty() => covariates,
            covariates => format!(", adjusted for {covariates}"),
        };
        format!("{sizes}; {}, {values}{adjusted}.", counted(data.variables.len(), "variable"))
    }

    /// Whether the sampler converged, and a sentence that says so.
    pub(super) fn convergence(&self) -> Option<(bool, String)> {
        let Convergence { converged, r_hat, ess } = self.model.as_ref()?.estimate.convergence?;
        let r_hat = r_hat.map(|r_hat| format!("largest R-hat {}", fixed(r_hat, 3)));
        let ess =
            ess.map(|ess| format!("smallest effective sample size {}", thousands(ess as usize)));
        let evidence = match join(r_hat.into_iter().chain(ess), ", ") {
            evidence if evidence.is_empty() => evidence,
            evidence => format!(" ({evidence})"),
        };
        let sentence = match converged {
            true => format!("The sampler converged{evidence}."),
            false => format!(
                "The sampler did NOT converge{evidence}, so the edge probabilities are imprecise. \
                 Give it longer with --set, or use fewer variables."
            ),
        };
        Some((converged, sentence))
    }

    /// The first `most` pairs that differ, with each group's partial correlation.
    pub(super) fn differing_table(&self, most: usize) -> Option<Table> {
        let (difference, groups) = (self.difference()?, self.groups());
        let mut header = vec!["From", "To"];
        header.extend(groups.iter().map(|(name, _)| name.as_str()));
        header.push("Change");
        header.extend(difference.q_value.as_ref().map(|_| "q"));
        let rows = self.differing().into_iter().map(|pair| {
            let names = [pair.from, pair.to].map(|i| self.data.variables[i].clone());
            let values = groups.iter().map(|(_, network)| at(&network.partial_correlation, pair));
            let values = values.chain([Some(difference.change[pair.index])]);
            let values = values.map(|value| value.map(|x| fixed(x, 2)).unwrap_or_default());
            names
                .into_iter()
                .chain(values)
                .chain(at(&difference.q_value, pair).map(p_value))
                .collect()
        });
        let mut table = Table::new("Partial correlations that differ", &header, rows);
        if self.test.is_some() && !groups.is_empty() {
            table
                .notes
                .push("The groups' values are the model's. The change is the test's.".into());
        }
        table.truncate(most, "differences.csv");
        (table.row_count() > 0).then_some(table)
    }
}

/// The findings for the terminal.
impl fmt::Display for Analysis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prose = |text: &String| wrapped(text, 100) + "\n";
        let mut parts = vec![prose(&self.subjects())];
        parts.push([self.verdict()].iter().chain(&self.findings()).map(prose).collect());
        parts.extend(self.differing_table(MOST_PRINTED).map(|table| table.to_string()));
        let edges = self.networks().filter(|(_, network)| network.id != NetworkId::Common);
        let edges =
            edges.map(|(name, net)| format!("{} in “{name}”", thousands(net.graph.edge_count())));
        let edges =
            Some(join(edges, ", ")).filter(|edges| self.test.is_some() && !edges.is_empty());
        let closing = edges.map(|edges| format!("Edges: {edges}.")).into_iter();
        parts.push(
            closing.chain(self.convergence().map(|c| c.1)).map(|text| prose(&text)).collect(),
        );
        f.write_str(&join(parts, "\n"))
    }
}
