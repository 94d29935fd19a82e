//! The networks as one GraphML graph, for Cytoscape, Gephi and igraph.

use gaussnet_core::Network;

use super::{Analysis, Pair, at};
use crate::words::one_line;

fn escape(text: &str) -> String {
    one_line(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

/// One attribute of the edges.
struct Attribute<'a> {
    name: String,
    kind: &'static str,
    value: Box<dyn Fn(Pair) -> Option<String> + 'a>,
}

impl<'a> Attribute<'a> {
    fn flag(name: String, flags: &'a [bool]) -> Self {
        Self { name, kind: "boolean", value: Box::new(|pair| Some(flags[pair.index].to_string())) }
    }

    fn number(name: String, value: impl Fn(Pair) -> Option<f64> + 'a) -> Self {
        Self {
            name,
            kind: "double",
            value: Box::new(move |pair| Some(format!("{:?}", value(pair)?))),
        }
    }

    fn of_network((name, network): (String, &'a Network)) -> [Self; 3] {
        [
            Self::flag(format!("edge_{name}"), network.graph.flags()),
            Self::number(format!("probability_{name}"), |pair| at(&network.probability, pair)),
            Self::number(format!("partial_correlation_{name}"), |pair| {
                at(&network.partial_correlation, pair)
            }),
        ]
    }
}

/// An edge joins each pair that differs or that any network has. It holds every network's values.
pub fn document(analysis: &Analysis) -> String {
    let mut attributes: Vec<Attribute> =
        analysis.networks().flat_map(Attribute::of_network).collect();
    let mut graphs: Vec<_> = analysis.networks().map(|(_, network)| &network.graph).collect();
    if let Some(difference) = analysis.difference() {
        attributes.push(Attribute::flag("differs".into(), difference.graph.flags()));
        attributes
            .push(Attribute::number("change".into(), |pair| Some(difference.change[pair.index])));
        attributes.push(Attribute::number("q_value".into(), |pair| at(&difference.q_value, pair)));
        graphs.push(&difference.graph);
    }

    let key = |id: &str, owner: &str, name: &str, kind: &str| {
        format!(r#"<key id="{id}" for="{owner}" attr.name="{}" attr.type="{kind}"/>"#, escape(name))
    };
    let data = |key: &str, value: &str| format!(r#"<data key="{key}">{}</data>"#, escape(value));
    let mut lines = vec![
        r#"<?xml version="1.0" encoding="UTF-8"?>"#.to_owned(),
        r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns">"#.to_owned(),
        key("name", "node", "name", "string"),
        key("class", "node", "class", "string"),
    ];
    lines.extend(
        attributes.iter().enumerate().map(|(k, a)| key(&format!("e{k}"), "edge", &a.name, a.kind)),
    );
    lines.push(r#"<graph id="networks" edgedefault="undirected">"#.into());
    for &i in &analysis.data.file_order {
        let label = analysis.labels.get(i).and_then(Option::as_ref);
        let class = label.map(|label| data("class", label)).unwrap_or_default();
        lines.push(format!(
            r#"<node id="n{i}">{}{class}</node>"#,
            data("name", &analysis.data.variables[i])
        ));
    }
    for pair in analysis.pairs().filter(|pair| graphs.iter().any(|graph| graph.flags()[pair.index]))
    {
        let value = |(k, a): (usize, &Attribute)| Some(data(&format!("e{k}"), &(a.value)(pair)?));
        let values: String = attributes.iter().enumerate().filter_map(value).collect();
        lines.push(format!(
            r#"<edge source="n{}" target="n{}">{values}</edge>"#,
            pair.from, pair.to
        ));
    }
    lines.join("\n") + "\n</graph>\n</graphml>\n"
}
