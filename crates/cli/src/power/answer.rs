//! A plan in words, for the terminal and the report.

use std::path::Path;

use anyhow::Result;
use gaussnet_analysis::power::{Basis, Effect, Plan, Point};
use gaussnet_core::results::Summary;
use gaussnet_core::{Chart, ChartStyle, Line};
use gaussnet_report::{Block, Figure, Names, Page, Section, Table, prose, write_figures};

use crate::terminal::counted;

/// One of a point's rates, if it has it.
type Rate = fn(&Point) -> Option<Summary>;

/// Each rate's column in `power.csv`, and its title.
pub const RATES: [(&str, &str, Rate); 3] = [
    ("power", "Power", |point| Some(point.power)),
    ("false_positive_rate", "False-positive rate", |point| Some(point.false_positives)),
    ("pair_power", "Power to name a pair", |point| point.pair_power),
];

/// The rates that this plan has.
fn rates(plan: &Plan) -> impl Iterator<Item = (&'static str, Rate)> {
    let known =
        RATES.into_iter().filter(|(_, _, rate)| plan.curve.iter().any(|p| rate(p).is_some()));
    known.map(|(_, title, rate)| (title, rate))
}

/// The subjects of a study whose first group has `n`.
fn subjects(plan: &Plan, n: usize) -> String {
    match plan.goal.groups(n) {
        _ if plan.persistence.is_some() => format!("{n} pairs"),
        [first, second] if first == second => format!("{n} subjects in each group"),
        [first, second] => {
            format!("{first} subjects in the first group and {second} in the second")
        }
    }
}

fn percent(share: f64) -> String {
    format!("{}%", (1e3 * share).round() / 10.0)
}

/// The finding, then what qualifies it.
pub fn paragraphs(plan: &Plan) -> Vec<String> {
    let p_value = plan.pilot.as_ref().and_then(|pilot| pilot.1).unwrap_or(f64::NAN);
    let state =
        "--change plans for a difference that you state, such as the least that would matter";
    let Some(last) = plan.curve.last() else {
        return vec![
            format!("The pilot shows no difference to plan for (p = {p_value:.3})."),
            format!(
                "Noise alone would make its groups differ this much, so any sample size would be a \
                 guess. The networks may still differ: {state}."
            ),
        ];
    };
    let goal = format!("{} power at level {}", percent(plan.goal.power), plan.goal.alpha);
    let size = match plan.needed() {
        Some(n) if n == plan.curve[0].sizes[0] => {
            format!("{}, the fewest simulated, give {goal}.", subjects(plan, n))
        }
        Some(n) => format!("About {} give {goal}.", subjects(plan, n)),
        None => {
            format!(
                "{} do not give {goal}. Try larger sizes with --n.",
                subjects(plan, last.sizes[0])
            )
        }
    };
    let mut paragraphs = match plan.basis {
        Basis::Estimated { supported: false, .. } => vec![
            format!(
                "The pilot cannot support a firm plan: it is only just significant (p = \
                 {p_value:.3}), which a very small difference would explain too."
            ),
            format!("What follows assumes one that needs about five times its subjects. {size}"),
        ],
        Basis::Estimated { share, .. } => vec![
            size,
            format!(
                "The pilot's networks differ (p = {p_value:.3}). A pilot overstates a difference, so \
                 the plan is for one {:.0}% as large.",
                100.0 * share
            ),
        ],
        Basis::Share(share) => {
            let noise = if p_value > 0.05 {
                format!(
                    " That difference may be noise alone, and the answer then tells only of the \
                     pilot's size: {state}."
                )
            } else {
                String::new()
            };
            let assumed = format!(
                "This assumes, as --share says, that {} of the pilot's difference (p = \
                 {p_value:.3}) is real.{noise}",
                percent(share)
            );
            vec![size, assumed]
        }
        Basis::Stated(effect) => vec![size, stated(plan, effect)],
        Basis::NoDifference => vec![size],
    };
    if let (Basis::Estimated { cautious, bounded, .. }, Some(n)) = (plan.basis, plan.cautious()) {
        let (share, subjects) = (100.0 * cautious, subjects(plan, n));
        paragraphs.push(match bounded {
            true => format!(
                "The difference may be as little as {share:.0}% of the pilot's (a lower 99% \
                 confidence bound), which would need about {subjects}."
            ),
            false => format!(
                "The pilot is too weak to put an upper limit on the size. A cautious plan, for \
                 {share:.0}% of its difference, needs about {subjects}. Alternatively, {state}."
            ),
        });
    }
    paragraphs.extend(last.pair_power.map(|_| {
        let pair = match plan.basis {
            Basis::Stated(_) => "a given changed pair",
            _ => "the pair that stands out most in the pilot",
        };
        let size = match plan.needed_for_pair() {
            Some(n) if n == plan.curve[0].sizes[0] => format!("at most {}", subjects(plan, n)),
            Some(n) => format!("about {}", subjects(plan, n)),
            None => format!("more than {}", subjects(plan, last.sizes[0])),
        };
        format!("To name {pair} as often, at a false discovery rate of 0.05, takes {size}.")
    }));
    if plan.goal.missing > 0.0 {
        let beyond =
            if matches!(plan.basis, Basis::Stated(_)) { "" } else { ", beyond the pilot's" };
        let share = percent(plan.goal.missing);
        paragraphs.push(format!("The sizes allow for {share} of cells missing at random{beyond}."));
    }
    if plan.spent > 0 {
        paragraphs.push(format!("Add {} to every size, for the covariates.", plan.spent));
    }
    paragraphs
}

fn stated(plan: &Plan, Effect { pairs, change }: Effect) -> String {
    let network = match plan.pilot {
        Some(_) => "have the pilot's network, and are measured without ties or limits",
        None => "form a chain, and are measured without ties or limits",
    };
    let visits =
        plan.persistence.map(|kept| format!(" A subject's two visits correlate by {kept:.2}."));
    format!(
        "This is for a change of {change} in {} among {} variables, which otherwise {network}.{}",
        counted(pairs, "partial correlation"),
        plan.variables.len(),
        visits.unwrap_or_default(),
    )
}

fn table(plan: &Plan) -> Option<Table> {
    let unequal = plan.goal.ratio != 1.0;
    let mut header = vec!["n"];
    header.extend(unequal.then_some("n2").into_iter().chain(rates(plan).map(|rate| rate.0)));
    let shown = |s: Summary| format!("{:.2} ({:.2}, {:.2})", s.value, s.lower, s.upper);
    let row = |point: &Point| {
        let sizes = point.sizes[..1 + usize::from(unequal)].iter().map(usize::to_string);
        sizes.chain(rates(plan).filter_map(|(_, rate)| rate(point).map(shown))).collect()
    };
    let studies = plan.replicates();
    let caption = format!("Rates over {studies} simulated studies, with 95% intervals");
    (!plan.curve.is_empty()).then(|| Table::new(caption, &header, plan.curve.iter().map(row)))
}

/// The plan for the terminal.
pub fn text(plan: &Plan) -> String {
    prose(&paragraphs(plan)) + &table(plan).map_or(String::new(), |table| format!("\n{table}"))
}

fn chart(plan: &Plan) -> Chart {
    let line = |(title, rate): (&str, Rate)| Line {
        label: title.into(),
        x: plan.curve.iter().map(|point| point.sizes[0] as f64).collect(),
        y: plan.curve.iter().filter_map(rate).map(|rate| rate.value).collect(),
        interval: plan.curve.iter().filter_map(rate).map(|rate| [rate.lower, rate.upper]).collect(),
        ..Line::default()
    };
    let power = plan.goal.power;
    let answer = plan.needed().map(|n| Line {
        label: format!("{} power at n = {n}", percent(power)).into(),
        x: vec![0.0, n as f64, n as f64],
        y: vec![power, power, 0.0],
        ..Line::default()
    });
    let unit = match plan.persistence {
        Some(_) => "pairs",
        None if plan.goal.ratio == 1.0 => "subjects in each group",
        None => "subjects in the first group",
    };
    Chart {
        name: "power".into(),
        title: "How often the test calls the networks different when they are (power) and when \
                they are not, with 95% Monte Carlo intervals"
            .into(),
        x_label: format!("Number of {unit}"),
        y_label: "Share of studies".into(),
        style: ChartStyle::Marked,
        lines: rates(plan).map(line).chain(answer).collect(),
        ..Chart::default()
    }
}

/// Writes `report.html` and its figure in the folder `dir`.
pub fn write_report(plan: &Plan, dir: &Path) -> Result<()> {
    let figure = |_| Figure::of_chart(&chart(plan), &Names::default());
    let figures: Vec<Figure> = plan.populations.iter().map(figure).collect();
    let mut paragraphs = paragraphs(plan).into_iter();
    let mut answer: Vec<Block> = paragraphs.next().map(Block::Lead).into_iter().collect();
    answer.extend(paragraphs.map(Block::Text));
    answer.extend(figures.iter().cloned().map(Block::Figure));
    answer.extend(table(plan).map(Block::Table));
    let method = plan.populations.as_ref().map(|_| {
        Block::Text(format!(
            "Each simulated study draws two groups from normal populations, and applies the \
             permutation test of gaussnet compare. The size is where a probit line through the \
             rates reaches the power. power.toml is the same simulation as a study for gaussnet \
             run. This is gaussnet {}, with seed {}.",
            env!("CARGO_PKG_VERSION"),
            plan.goal.seed,
        ))
    });
    let (mut subtitle, mut notes) = (format!("{} variables", plan.variables.len()), None);
    if let Some((data, _)) = &plan.pilot {
        let groups = data.groups.iter().map(|group| format!("{} (n = {})", group.name, group.n));
        subtitle = format!("Pilot: {}, {subtitle}", groups.collect::<Vec<_>>().join(" and "));
        let variables = format!("Variables: {}.", plan.variables.join(", "));
        notes = Some(Block::List(data.notes.iter().cloned().chain([variables]).collect()));
    }
    let sections = vec![
        Section::new("Answer", answer),
        Section::new("Method", method),
        Section::new("The pilot", notes),
    ];
    if !figures.is_empty() {
        write_figures(&figures, dir)?;
    }
    let title = "Sample size for comparing two networks".into();
    Ok(Page { title, subtitle, sections, ..Page::default() }.write(dir)?)
}
