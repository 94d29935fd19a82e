//! The figures of an analysis.

use gaussnet_core::{Graph, Network, NetworkId};

use super::Analysis;
use crate::figure::heatmap::{HeatMaps, MOST_SQUARES, Map};
use crate::figure::network::{MOST_CLASSES, MOST_EDGES, MOST_NAMED, Networks};
use crate::words::{distinct, join, thousands};
use crate::{Figure, Names};

const MOST_PANELS: usize = 12;

/// The groups' networks, their heat maps, and any shared and own networks.
pub fn networks(analysis: &Analysis) -> Vec<Figure> {
    let mut groups = analysis.groups();
    if groups.is_empty() {
        return Vec::new();
    }
    let cut = (groups.len() > MOST_PANELS)
        .then(|| format!(" The first {MOST_PANELS} of {} groups are shown.", groups.len()));
    groups.truncate(MOST_PANELS);
    let differing = analysis.difference().map(|difference| &difference.graph);
    let subject =
        if groups.len() == 1 { "The network." } else { "Each group's network, on one layout." };
    let mut figures = vec![
        graphs(analysis, "networks", subject, &groups, differing),
        heat_maps(analysis, &groups, differing),
    ];
    figures.iter_mut().for_each(|figure| figure.caption.extend(cut.as_deref()));

    let mut parts = analysis.components();
    parts.retain(|(_, network)| network.id != NetworkId::Common);
    if !parts.is_empty() {
        let subject = "The network that the groups share, and what each has of its own.";
        figures.push(graphs(analysis, "components", subject, &parts, None));
    }
    figures
}

/// The first of the charts that the methods returned.
pub fn diagnostics(analysis: &Analysis) -> Vec<Figure> {
    let groups: Vec<String> = analysis.data.groups.iter().map(|group| group.name.clone()).collect();
    let names = Names { groups: &groups, variables: &analysis.data.variables };
    let charts = analysis.fits().flat_map(|fit| &fit.estimate.charts);
    charts.take(MOST_PANELS).map(|chart| Figure::of_chart(chart, &names)).collect()
}

fn when(condition: bool, sentence: impl Into<String>) -> String {
    if condition { sentence.into() } else { String::new() }
}

fn graphs(
    analysis: &Analysis,
    name: &str,
    subject: &str,
    panels: &[(String, &Network)],
    differing: Option<&Graph>,
) -> Figure {
    let (variables, labels) = (&analysis.data.variables, &analysis.labels);
    let crowded = panels.iter().any(|(_, network)| network.graph.edge_count() > MOST_EDGES);
    let marked = differing.is_some_and(|graph| graph.edge_count() > 0);
    let many_classes = distinct(labels.iter().flatten()).len() > MOST_CLASSES;
    let unnamed = variables.len() > MOST_NAMED;
    let caption = [
        subject.into(),
        "An edge is drawn where its probability is above one half.".into(),
        "A wider line is a stronger partial correlation.".into(),
        when(marked, "The thick, dark lines are the pairs that differ."),
        when(crowded, format!("Only the {} strongest edges are drawn.", thousands(MOST_EDGES))),
        when(many_classes, format!("Only the first {MOST_CLASSES} classes of nodes are coloured.")),
        when(unnamed, "To see the nodes' names, open networks.graphml in Cytoscape."),
    ];
    Figure::new(name, join(caption, " "), Networks { panels, variables, labels, differing }.draw())
}

fn heat_maps(
    analysis: &Analysis,
    groups: &[(String, &Network)],
    differing: Option<&Graph>,
) -> Figure {
    let indicators = |graph: &Graph| graph.flags().iter().map(|&flag| f64::from(flag)).collect();
    let map = |(name, network): &(String, &Network)| Map {
        title: name.clone(),
        below: network.partial_correlation.clone().unwrap_or_default(),
        above: network.probability.clone().unwrap_or_else(|| indicators(&network.graph)),
    };
    let mut maps: Vec<Map> = groups.iter().map(map).collect();
    if let ([first, second], Some(differing)) = (&maps[..], differing) {
        maps.push(Map {
            title: format!("{} − {}", second.title, first.title),
            below: second.below.iter().zip(&first.below).map(|(b, a)| b - a).collect(),
            above: indicators(differing),
        });
    }
    let (variables, order) = (&analysis.data.variables, &analysis.data.file_order);
    let compared = maps.len() > groups.len();
    let caption = [
        "Partial correlations below the diagonal, and edge probabilities above it.".into(),
        "The variables are in the order of the file.".into(),
        when(compared, "The last panel has the change below, and the pairs that differ above."),
        when(order.len() > MOST_SQUARES, "Each square shows the strongest of several pairs."),
    ];
    Figure::new("heat-map", join(caption, " "), HeatMaps { maps, variables, order }.draw())
}
