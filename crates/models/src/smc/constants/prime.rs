//! A graph's prime components: the pieces that no complete separator splits.

use crate::smc::nodes::{Adjacency, Nodes};

/// A minimal elimination order, by the search MCS-M (Berry, Blair, Heggernes and Peyton 2004).
/// Each node comes with its later neighbours in the chordal cover that the order fills in.
pub fn elimination_order(graph: &Adjacency) -> Vec<(usize, Nodes)> {
    let mut later = vec![Nodes::NONE; graph.p()];
    let mut waiting = Nodes::all(graph.p());
    let mut order = Vec::new();
    while let Some(v) = waiting.max_by_key(|&v| later[v].size()) {
        waiting = waiting.without(v);
        let reaches = |&u: &usize| {
            let lighter = waiting.filter(|&w| later[w].size() < later[u].size());
            let inside = lighter.fold(Nodes::NONE, Nodes::with);
            graph.boundary(graph.component(v, inside)).has(u)
        };
        let reached = waiting.filter(reaches).fold(Nodes::NONE, Nodes::with);
        reached.for_each(|u| later[u] = later[u].with(v));
        order.push((v, later[v]));
    }
    order.reverse();
    order
}

/// Each prime component with the complete set that separates it from those after it (Tarjan 1985).
pub fn prime_components(graph: &Adjacency) -> Vec<(Nodes, Nodes)> {
    let mut remaining = Nodes::all(graph.p());
    let mut components = Vec::new();
    for (v, separator) in elimination_order(graph) {
        let separator = separator & remaining;
        if remaining.has(v) && graph.is_complete(separator) {
            let piece = graph.component(v, remaining - separator);
            if piece | separator != remaining {
                components.push((piece | separator, separator));
                remaining = remaining - piece;
            }
        }
    }
    components.push((remaining, Nodes::NONE));
    components
}
