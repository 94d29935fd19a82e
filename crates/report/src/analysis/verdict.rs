//! The findings in plain words, for the terminal, the report and `result.json` alike.

use gaussnet_analysis::{Adjustment, Analysis, Caution, Fitted, GroupSize};
use gaussnet_core::convergence::CRITERION;
use gaussnet_core::transform::Transform;
use gaussnet_core::{Bounded, Convergence, Estimate, Kind, Network, pair_count};

use super::nodes::{Tested, tested_classes, tested_nodes};
use crate::words::{bounded, counted, distinct, fixed, join, p_value, thousands};

/// The most names in a sentence.
const MOST_NAMES: usize = 12;

/// "a", "a and b", "a, b and c". Past `most` names, the rest are counted.
pub fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>, most: usize) -> String {
    let mut names: Vec<String> = names.into_iter().map(|name| name.as_ref().into()).collect();
    if names.len() - most.min(names.len()) > 1 {
        let others = names.split_off(most).len();
        names.push(format!("{} more", thousands(others)));
    }
    let last = names.pop().unwrap_or_default();
    join([names.join(", "), last], " and ")
}

fn quoted_groups(analysis: &Analysis) -> String {
    listed(analysis.data.groups.iter().map(|group| format!("“{}”", group.name)), MOST_NAMES)
}

/// One of a method's settings that is a number.
pub fn setting(fit: &Fitted, key: &str) -> Option<f64> {
    fit.method.settings.get(key)?.as_f64()
}

/// An estimate as "0.31 (0.12 to 0.50)".
pub fn with_interval(estimate: Bounded) -> String {
    bounded(estimate, 2)
}

/// The main finding, in a sentence.
pub fn verdict(analysis: &Analysis) -> String {
    let Some(test) = analysis.test.as_ref().map(|test| &test.estimate) else {
        let variables = counted(analysis.data.variables.len(), "variable");
        return match edge_counts(analysis) {
            Some(edges) => format!("Among {variables}: {edges}."),
            None => format!("The method returned no network of the {variables}."),
        };
    };
    let networks = format!("networks of {}", quoted_groups(analysis));
    let p = p_value(test.p_value.unwrap_or(f64::NAN));
    if test.differential != Some(true) {
        return format!("There is no evidence that the {networks} differ (p = {p}).");
    }
    let alpha = analysis.test.as_ref().and_then(|test| setting(test, "alpha")).unwrap_or(0.0);
    let rests = |caution: &Caution| {
        let how = if caution.p_value() > alpha { "on" } else { "in part on" };
        format!("{how} {}", cause(caution))
    };
    match join(analysis.cautions.iter().map(rests), ", or ") {
        causes if causes.is_empty() => format!("The {networks} differ (p = {p})."),
        causes => format!("The {networks} differ (p = {p}), but that rests {causes}."),
    }
}

/// "12 edges in “a”, 9 edges in “b”".
pub fn edge_counts(analysis: &Analysis) -> Option<String> {
    let edges = |(name, network): &(String, &Network)| {
        let edges = counted(network.graph.edge_count(), "edge");
        if analysis.data.groups.len() == 1 { edges } else { format!("{edges} in “{name}”") }
    };
    Some(join(analysis.groups().iter().map(edges), ", ")).filter(|edges| !edges.is_empty())
}

/// What the reader must know before trusting the rest.
pub fn warnings(analysis: &Analysis) -> Vec<String> {
    let cautions = analysis.cautions.iter().map(|cause| caution(analysis, cause));
    cautions.chain(models_warnings(analysis)).collect()
}

/// Those of the [`warnings`] that concern the model.
pub fn models_warnings(analysis: &Analysis) -> Vec<String> {
    let Some(Fitted { method, estimate }) = &analysis.model else { return Vec::new() };
    let own = estimate.warnings.iter().map(|text| format!("{} warns: {text}", method.name));
    let uncalled = estimate
        .edges_uncalled
        .then(|| format!("{} only ranks the pairs, and calls none of them an edge.", method.name));
    sampler(analysis, false).into_iter().chain(uncalled).chain(own).collect()
}

/// What a verdict rests on, as a noun.
pub fn cause(caution: &Caution) -> String {
    match caution {
        Caution::Outliers { subjects, .. } => counted(subjects.len(), "outlying subject"),
        Caution::OverallLevel { .. } => "each subject's overall level".into(),
        Caution::Clusters { variables, .. } => {
            format!("{} with clustered values", counted(variables.len(), "variable"))
        }
    }
}

pub fn caution(analysis: &Analysis, caution: &Caution) -> String {
    match caution {
        Caution::Outliers { subjects, p_value: p } => {
            let name = |(k, id): &(usize, String)| format!("{id} in “{}”", analysis.group_name(*k));
            format!(
                "Without the outliers, which lie far from the rest of their group, p = {}: {}. \
                 Check those samples. --drop-outliers leaves them out.",
                p_value(*p),
                listed(subjects.iter().map(name), MOST_NAMES),
            )
        }
        Caution::OverallLevel { group, p_value: p } => format!(
            "All of a subject's values rise and fall together, and most so in “{}”. Without that \
             overall level, p = {}. If it is technical, such as dilution or read depth, \
             --remove-level takes it out. If it is not, it is part of the finding.",
            analysis.group_name(*group),
            p_value(*p),
        ),
        Caution::Clusters { variables, p_value: p } => format!(
            "The values of {} fall into separate clusters, as a genotype or a batch would make \
             them, and the correlations of such a mixture follow its clusters' sizes. Without \
             them, p = {}. Adjust for the cause with --covariates, or leave them out with --exclude.",
            listed(variables.iter().map(|&j| &analysis.data.variables[j]), MOST_NAMES),
            p_value(*p),
        ),
    }
}

/// What stands behind the verdict, a sentence or two at a time.
pub fn findings(analysis: &Analysis) -> Vec<String> {
    [tests_view(analysis), models_view(analysis)].concat()
}

/// Those of the [`findings`] that are the test's.
pub fn tests_view(analysis: &Analysis) -> Vec<String> {
    let Some(test) = &analysis.test else { return Vec::new() };
    let findings = [
        Some(basis(analysis, test)),
        among_groups(analysis, &test.estimate),
        Some(where_they_differ(analysis, test)),
        strength(analysis),
        how_alike(analysis, &test.estimate),
    ];
    findings.into_iter().flatten().collect()
}

fn basis(analysis: &Analysis, test: &Fitted) -> String {
    let scheme = match (analysis.data.paired, analysis.data.groups.len()) {
        (false, _) => "relabels the subjects",
        (true, 2) => "swaps within pairs",
        (true, _) => "shuffles each subject's visits",
    };
    let least = setting(test, "permutations").map_or(0.0, |count| 1.0 / (count + 1.0));
    let floor = (test.estimate.p_value <= Some(1.001 * least))
        .then_some("No smaller p-value is possible without more permutations.");
    let kind = test.estimate.kind.filter(|_| test.estimate.differential == Some(true));
    let kind = kind.map(|kind| format!("The evidence is strongest for {}.", kind_in_words(kind)));
    let basis = format!("This is from a permutation test that {scheme}.");
    join([Some(&basis[..]), floor, kind.as_deref()].into_iter().flatten(), " ")
}

fn kind_in_words(kind: Kind) -> &'static str {
    match kind {
        Kind::ManyCorrelations => "changes that are spread over many correlations",
        Kind::FewCorrelations => "large changes in a few correlations",
        Kind::ManyPartials => "changes that are spread over many partial correlations",
        Kind::FewPartials => "large changes in a few partial correlations",
    }
}

/// Which of three or more groups differ.
fn among_groups(analysis: &Analysis, test: &Estimate) -> Option<String> {
    let contrasts = analysis.contrasts().count();
    let differing = analysis.contrasts().filter(|(_, test)| test.networks.differs).count();
    let count = match differing {
        0 => format!("None of the {contrasts} contrasts of two groups can be singled out."),
        1 => format!("One of the {contrasts} contrasts of two groups differs."),
        _ => format!("{differing} of the {contrasts} contrasts of two groups differ."),
    };
    let trend = test.trend_p_value.map(|p| {
        format!(
            "If the groups' order has a meaning, a steady trend over it has p = {}.",
            p_value(p)
        )
    });
    (analysis.data.groups.len() > 2).then(|| join([count, trend.unwrap_or_default()], " "))
}

fn where_they_differ(analysis: &Analysis, test: &Fitted) -> String {
    let (p, differences) = (analysis.data.variables.len(), analysis.differences());
    let differs = |k: usize| differences.iter().any(|found| found.graph.flags()[k]);
    let all = thousands(pair_count(p));
    let somewhere = if differences.len() > 1 { " in some contrast" } else { "" };
    let pairs = match (0..pair_count(p)).filter(|&k| differs(k)).count() {
        0 => format!("none of the {all} pairs of variables can be singled out as different"),
        1 => format!("one of the {all} pairs of variables differs{somewhere}"),
        called => {
            format!("{} of the {all} pairs of variables differ{somewhere}", thousands(called))
        }
    };
    let named = |tested: Vec<Tested>, what: &str, none: &str| {
        let names = distinct(tested.iter().filter(|row| row.finding.differs).map(|row| row.name));
        match (names.is_empty(), tested.is_empty()) {
            (_, true) => String::new(),
            (true, _) => format!("No {none}'s connections can be singled out."),
            _ => format!("The connections of {what}{} differ.", listed(names, MOST_NAMES)),
        }
    };
    let rate = setting(test, "fdr").unwrap_or(f64::NAN);
    let mut sentences = vec![format!("At a false discovery rate of {rate}, {pairs}.")];
    if test.estimate.differential == Some(true) {
        sentences.push(named(tested_nodes(analysis), "", "variable"));
        sentences.push(named(tested_classes(analysis), "the variables in ", "class"));
    }
    join(sentences, " ")
}

fn strength(analysis: &Analysis) -> Option<String> {
    let (found, test) = analysis.contrasts().next().filter(|_| analysis.data.groups.len() == 2)?;
    // It is a sum over edges, and there may be none.
    if test.strength == [0.0; 2] {
        return None;
    }
    let value = |side: usize| {
        format!(
            "{} in “{}”",
            fixed(test.strength[side], 2),
            analysis.group_name(found.groups[side])
        )
    };
    Some(format!(
        "Overall strength is {} and {}: a change of {}, p = {}.",
        value(0),
        value(1),
        with_interval(test.strength_change),
        p_value(test.strength_p_value),
    ))
}

fn how_alike(analysis: &Analysis, test: &Estimate) -> Option<String> {
    // A bound is never rounded down.
    let bound = fixed((100.0 * analysis.change_bound()?).ceil() / 100.0, 2);
    let bound =
        format!("With 95% confidence, no partial correlation changes by more than {bound}.");
    let advice = (test.differential != Some(true)).then(|| {
        "If a smaller change would matter, these subjects are too few to rule it out: `gaussnet \
         power` tells how many would find it."
            .into()
    });
    let only = analysis.contrasts().next().filter(|_| analysis.data.groups.len() == 2);
    let similarity = only.and_then(|(_, test)| test.similarity).map(|similarity| {
        let similarity = with_interval(similarity);
        format!("The networks' similarity is {similarity}, where 1 is equal and 0 is unrelated.")
    });
    Some(join([Some(bound), advice, similarity].into_iter().flatten(), " "))
}

/// What a model that was asked for says of the difference, which is never the verdict.
pub fn models_view(analysis: &Analysis) -> Vec<String> {
    let Some(Fitted { method, estimate }) = &analysis.model else { return Vec::new() };
    let advice = if analysis.test.is_some() { "the p-value above" } else { "`gaussnet compare`" };
    let probability = estimate.probability_differential.map(|probability| {
        let probability = match probability {
            ..0.001 => "below 0.001".into(),
            0.001..=0.999 => fixed(probability, 3),
            _ => "above 0.999".into(),
        };
        format!(
            "Under {}, the probability that they differ is {probability}. It depends on the prior \
             and is not calibrated: for a verdict, use {advice}.",
            method.name
        )
    });
    let own_test = match (estimate.p_value, estimate.differential.filter(|_| probability.is_none()))
    {
        (Some(p), _) => Some(format!("{} itself gives p = {}.", method.name, p_value(p))),
        (_, Some(true)) => Some(format!("{} itself calls the networks different.", method.name)),
        (_, Some(false)) => Some(format!("{} itself finds no difference.", method.name)),
        _ => None,
    };
    let called = estimate.differences.iter().filter(|_| !estimate.differences_uncalled);
    let network = called.map(|found| found.graph.edge_count());
    let network = network.reduce(|a, b| a + b).map(|count| {
        format!(
            "The differential network of {} has {}. It is an estimate, and chance alone puts \
             pairs in it: for a test, use {advice}.",
            method.name,
            counted(count, "pair"),
        )
    });
    let pseudo = analysis.is_pseudo().then(|| {
        "With so many or such collinear variables, the edges come from a pseudo-likelihood, which \
         finds somewhat fewer weak ones."
            .to_owned()
    });
    [pseudo, probability, own_test, network].into_iter().flatten().collect()
}

/// The subjects in each group.
pub fn sizes(analysis: &Analysis) -> String {
    let data = &analysis.data;
    let (all, size) =
        (counted(data.subjects, "subject"), |g: &GroupSize| format!("{} in “{}”", g.n, g.name));
    match &data.groups[..] {
        [_] => all,
        groups if data.paired && groups.iter().all(|group| group.n == data.subjects) => {
            format!("{all}, each in {}", quoted_groups(analysis))
        }
        groups => format!("{all} ({})", join(groups.iter().map(size), ", ")),
    }
}

/// The covariates, each with its categories if it has any.
pub fn covariates(analysis: &Analysis) -> String {
    let covariate = |Adjustment { name, levels }: &Adjustment| match levels.len() {
        0 => format!("{name} (a quantity)"),
        _ => format!("{name} ({})", listed(levels, MOST_NAMES)),
    };
    listed(analysis.data.covariates.iter().map(covariate), usize::MAX)
}

/// What was analysed.
pub fn subjects(analysis: &Analysis) -> String {
    let values = match analysis.transform {
        Transform::None => "as they are",
        Transform::Standardize => "standardised within each group",
        Transform::NormalScores => "as normal scores within each group",
    };
    let adjusted = match covariates(analysis) {
        covariates if covariates.is_empty() => covariates,
        covariates => format!(", adjusted for {covariates}"),
    };
    let variables = counted(analysis.data.variables.len(), "variable");
    format!("{}; {variables}, {values}{adjusted}.", sizes(analysis))
}

/// That the sampler converged, if it did. If it did not, that is among the [`warnings`].
pub fn convergence(analysis: &Analysis) -> Option<String> {
    sampler(analysis, true)
}

/// The diagnostics in brackets, after a space, or nothing.
pub fn diagnostics(Convergence { r_hat, ess, .. }: Convergence) -> String {
    let r_hat = r_hat.map(|r_hat| format!("largest R-hat {}", fixed(r_hat, 3)));
    let ess = ess.map(|ess| format!("smallest effective sample size {}", thousands(ess as usize)));
    match join(r_hat.into_iter().chain(ess), ", ") {
        evidence if evidence.is_empty() => evidence,
        evidence => format!(" ({evidence})"),
    }
}

fn sampler(analysis: &Analysis, converged: bool) -> Option<String> {
    let model = analysis.model.as_ref()?;
    let convergence = model.estimate.convergence.filter(|found| found.converged == converged)?;
    let evidence = diagnostics(convergence);
    let advice = match join(model.estimate.advice.iter().map(|it| format!("--set {it}")), " ") {
        settings if settings.is_empty() => {
            "Give it longer with --set, or use fewer variables.".into()
        }
        settings => format!("Give it longer with {settings}."),
    };
    let criterion = convergence.r_hat.map(|_| format!(" That takes {CRITERION}."));
    Some(match converged {
        true => format!("The sampler converged{evidence}."),
        false => format!(
            "The sampler did NOT converge{evidence}, so the edge probabilities are imprecise.{} \
             {advice}",
            criterion.unwrap_or_default(),
        ),
    })
}
