//! A paragraph for a paper's methods: what was done to these data, and nothing that was not.

use gaussnet_analysis::{Analysis, Caution, Fitted, Scale};
use gaussnet_core::transform::Transform;

use super::verdict::{self, listed, setting};
use crate::words::{counted, join, number, p_value, thousands};

/// Each source as the paragraph cites it, and in full.
const SOURCES: [(&str, &str); 11] = [
    (
        "Adefisoye, Arshad and Zhang 2025",
        "Adefisoye J, Arshad SH, Zhang H (2025). A composite likelihood approach to Gaussian \
         network differentiation with application to epigenetics. Manuscript.",
    ),
    (
        "Benjamini and Hochberg 1995",
        "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate. Journal of the \
         Royal Statistical Society B 57(1), 289–300.",
    ),
    (
        "Besag 1975",
        "Besag J (1975). Statistical analysis of non-lattice data. The Statistician 24(3), 179–195.",
    ),
    (
        "Blondel et al. 2008",
        "Blondel VD, Guillaume J-L, Lambiotte R, Lefebvre E (2008). Fast unfolding of communities \
         in large networks. Journal of Statistical Mechanics 2008(10), P10008.",
    ),
    (
        "Danaher, Wang and Witten 2014",
        "Danaher P, Wang P, Witten DM (2014). The joint graphical lasso for inverse covariance \
         estimation across multiple classes. Journal of the Royal Statistical Society B 76(2), \
         373–397.",
    ),
    (
        "Dieterle et al. 2006",
        "Dieterle F, Ross A, Schlotterbeck G, Senn H (2006). Probabilistic quotient normalization \
         as robust method to account for dilution of complex biological mixtures. Analytical \
         Chemistry 78(13), 4281–4290.",
    ),
    (
        "Friedman, Hastie and Tibshirani 2008",
        "Friedman J, Hastie T, Tibshirani R (2008). Sparse inverse covariance estimation with the \
         graphical lasso. Biostatistics 9(3), 432–441.",
    ),
    (
        "Hoff 2007",
        "Hoff PD (2007). Extending the rank likelihood for semiparametric copula estimation. \
         Annals of Applied Statistics, doi:10.1214/07-AOAS107.",
    ),
    (
        "Ren et al. 2015",
        "Ren Z, Sun T, Zhang C, Zhou H (2015). Asymptotic normality and optimalities in estimation \
         of large Gaussian graphical models. Annals of Statistics 43, 991–1026.",
    ),
    (
        "Tan et al. 2017",
        "Tan LSL, Jasra A, De Iorio M, Ebbels TMD (2017). Bayesian inference for multiple Gaussian \
         graphical models with application to metabolic association networks. Annals of Applied \
         Statistics 11(4), 2222–2251.",
    ),
    (
        "Wang 2015",
        "Wang H (2015). Scaling it up: stochastic search structure learning in graphical models. \
         Bayesian Analysis 10(2), 351–377.",
    ),
];

pub fn paragraph(analysis: &Analysis) -> String {
    let mut sentences = data(analysis);
    sentences.extend(analysis.test.iter().flat_map(|fit| test(analysis, fit)));
    sentences.extend(analysis.cautions.iter().map(sensitivity));
    sentences.extend(analysis.model.iter().flat_map(|fit| model(analysis, fit)));
    let version = env!("CARGO_PKG_VERSION");
    sentences.push(format!("The analysis used gaussnet {version} with seed {}.", analysis.seed));
    join(sentences, " ")
}

/// The sources that the paragraph cites.
pub fn references(analysis: &Analysis) -> Vec<String> {
    let text = paragraph(analysis);
    let cited = SOURCES.iter().filter(|(short, _)| text.contains(&format!("({short})")));
    cited.map(|&(_, full)| full.into()).collect()
}

fn when(condition: bool, sentence: impl Into<String>) -> String {
    if condition { sentence.into() } else { String::new() }
}

fn data(analysis: &Analysis) -> Vec<String> {
    let data = &analysis.data;
    let within = when(data.groups.len() > 1, " within each group");
    let share = |cells: usize| number(100.0 * cells as f64 / data.cells() as f64);
    let ranked = analysis.transform == Transform::NormalScores;
    let latent = [
        when(ranked && data.tied > 0, format!("the ties of {}", counted(data.tied, "variable"))),
        when(
            data.censored > 0,
            format!("values beyond a limit ({}% of all)", share(data.censored)),
        ),
        when(data.missing > 0, format!("missing values ({}% of all)", share(data.missing))),
    ];
    let latent = listed(latent.iter().filter(|kind| !kind.is_empty()), usize::MAX);
    let covariates = verdict::covariates(analysis);
    vec![
        format!(
            "We analysed {} in {}.",
            counted(data.variables.len(), "variable"),
            verdict::sizes(analysis)
        ),
        when(
            data.outliers_dropped > 0,
            format!("That leaves out {}.", counted(data.outliers_dropped, "outlying sample")),
        ),
        match data.level_removed {
            Some(Scale::Ratio) => "Each sample's values were divided by their median ratio to the \
                                   group's typical values (Dieterle et al. 2006)."
                .into(),
            Some(Scale::Difference) => "Each sample's median difference from the group's typical \
                                        values was subtracted from its values."
                .into(),
            None => String::new(),
        },
        match analysis.transform {
            Transform::None => "The values were not transformed.".into(),
            Transform::Standardize => format!("Each variable was standardised{within}."),
            Transform::NormalScores => {
                format!("Each variable was replaced by the normal scores of its ranks{within}.")
            }
        },
        when(!latent.is_empty(), format!("Latent normal values stood for {latent} (Hoff 2007).")),
        when(data.missing > 0, "This assumes that values are missing at random."),
        when(!covariates.is_empty(), format!("The variables were adjusted for {covariates}.")),
        when(
            data.covariates.iter().any(|covariate| covariate.levels.is_empty())
                && analysis.transform != Transform::None,
            "Curved effects and interactions were added wherever the data showed them.",
        ),
    ]
}

fn test(analysis: &Analysis, test: &Fitted) -> Vec<String> {
    let (paired, groups) = (analysis.data.paired, analysis.data.groups.len());
    let scheme = match (paired, groups) {
        (false, _) => "relabellings of the subjects",
        (true, 2) => "swaps of the two visits within subjects",
        (true, _) => "shuffles of the visits within subjects",
    };
    let [permutations, alpha, fdr] =
        ["permutations", "alpha", "fdr"].map(|key| setting(test, key).unwrap_or(f64::NAN));
    let mut firsts = analysis.differences().iter().map(|found| found.groups[0]);
    let reference = firsts.next().filter(|&first| firsts.all(|other| other == first));
    let contrasts = match reference {
        Some(k) => format!("each group against “{}”", analysis.group_name(k)),
        None => "every two groups".into(),
    };
    let classes = analysis.data.classes.len();
    let tested = [
        when(groups > 2, format!("the contrasts of {contrasts}")),
        "each pair's partial correlation".into(),
        "each variable's connections".into(),
        when(classes > 0, format!("those of each of {classes} classes of variables")),
    ];
    vec![
        format!(
            "Whether the networks differ was tested at level {alpha} with {} random {scheme}. The \
             test combines statistics for many small and for a few large differences, in \
             correlations and in partial correlations.",
            thousands(permutations as usize),
        ),
        "A pair's partial correlations were estimated without shrinkage, given the variables that \
         predict either of the two (Ren et al. 2015)."
            .into(),
        format!(
            "We tested {}, with the false discovery rate of each family held at {fdr} \
             (Benjamini and Hochberg 1995).",
            listed(tested.iter().filter(|what| !what.is_empty()), usize::MAX),
        ),
    ]
}

fn sensitivity(caution: &Caution) -> String {
    let (without, p_value) = (verdict::cause(caution), p_value(caution.p_value()));
    format!("The test was repeated without {without}, and then gave p = {p_value}.")
}

fn model(analysis: &Analysis, Fitted { method, estimate }: &Fitted) -> Vec<String> {
    let source = match &method.kind[..] {
        "spike-slab" => " (Wang 2015)",
        "cl" | "mdl" => " (Adefisoye, Arshad and Zhang 2025)",
        "smc" => " (Tan et al. 2017)",
        "glasso" => " (Friedman, Hastie and Tibshirani 2008)",
        "joint-glasso" => " (Danaher, Wang and Witten 2014)",
        _ => "",
    };
    let networks = if analysis.data.groups.len() == 1 { "network was" } else { "networks were" };
    let convergence = estimate.convergence.map(|found| {
        let verb = if found.converged { "met" } else { "did not meet" };
        format!("The fit {verb} its criterion of convergence{}.", verdict::diagnostics(found))
    });
    // A built-in method's description starts with a noun phrase.
    let mut letters = method.description.chars();
    let estimated = match letters.next().filter(|_| !source.is_empty()) {
        Some(first) => format!("{source}: {}{}", first.to_lowercase(), letters.as_str()),
        None => ".".into(),
    };
    vec![
        format!("The {networks} estimated with {}{estimated}", method.name),
        when(
            analysis.is_pseudo(),
            "The likelihood was replaced by a pseudo-likelihood (Besag 1975): the square root of \
             the product of each variable's regression on its neighbours.",
        ),
        convergence.unwrap_or_default(),
        when(
            !analysis.groups().is_empty(),
            "Modules were found by the Louvain method (Blondel et al. 2008), with edges weighted \
             by their size.",
        ),
    ]
}
