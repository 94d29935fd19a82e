//! Networks side by side on one layout, with the pairs that differ marked.

use gaussnet_core::{Graph, Network, pair_index};

use super::canvas::{Anchor, Canvas, Font, GREY, INK, Pen, WHITE, Xy};
use super::layout::{ring, spread};
use super::legend::{Key, Legend, Style};
use crate::words::{counted, distinct, shorten};

/// Up to this many nodes stand on a ring with their names.
pub const MOST_NAMED: usize = 72;
/// The most edges drawn in one panel. The differing and the strongest are kept.
pub const MOST_EDGES: usize = 3000;
/// The number of node labels that get a look of their own.
pub const MOST_CLASSES: usize = 24;
const TITLE: f64 = 30.0;
/// In a PNG, dashes start again with each piece of a curve, so the pieces are this long.
const DASH_PERIOD: f64 = 12.0;

/// What the figure shows.
pub struct Networks<'a> {
    /// Each panel's name and network.
    pub panels: &'a [(String, &'a Network)],
    pub variables: &'a [String],
    /// Each variable's label, such as its gene. Empty if there are none.
    pub labels: &'a [Option<String>],
    pub differing: Option<&'a Graph>,
}

/// The nodes' places and looks, which all panels share.
struct Nodes<'a> {
    places: Vec<Xy>,
    classes: Vec<&'a str>,
    class: Vec<Option<usize>>,
    /// Their names, if there is room for them.
    names: Vec<String>,
    font: Font,
    /// Half the width of the area that they fill, in pixels.
    radius: f64,
}

fn edge_pen(strength: f64, differs: bool, thickness: f64) -> Pen {
    let width = if differs { 2.0 } else { 0.5 } + 3.5 * strength.abs();
    let colour = if differs { INK } else { GREY.tint(0.65) };
    Pen { colour, width: (width * thickness).max(0.5), dashes: (strength < 0.0).then_some("7 5") }
}

/// For a pair that differs and is no edge of this network.
const ABSENT: Pen = Pen { colour: INK, width: 0.75, dashes: Some("1 3") };

impl<'a> Networks<'a> {
    fn nodes(&self) -> Nodes<'a> {
        let p = self.variables.len();
        let graphs = self.panels.iter().map(|(_, network)| &network.graph).chain(self.differing);
        let union = graphs.fold(Graph::empty(p), |union, graph| union.union(graph));
        let mut classes = distinct(self.labels.iter().flatten().map(String::as_str));
        classes.truncate(MOST_CLASSES);
        let class_of = |i: usize| {
            let label = self.labels.get(i)?.as_ref()?;
            classes.iter().position(|class| class == label)
        };
        let class: Vec<_> = (0..p).map(class_of).collect();
        let font = Font { size: if p > 36 { 9 } else { 11 }, colour: INK };
        if p > MOST_NAMED {
            return Nodes {
                places: spread(&union),
                classes,
                class,
                names: Vec::new(),
                font,
                radius: 225.0,
            };
        }
        let names = self.variables.iter().map(|name| shorten(name, 20)).collect();
        let radius = (80.0 + 2.5 * p as f64).min(170.0);
        Nodes { places: ring(&union, &class), classes, class, names, font, radius }
    }

    fn legend(&self, nodes: &Nodes, width: f64) -> [Legend; 2] {
        let line = |label: &str, pen| Key { label: label.into(), line: Some(pen), mark: None };
        let mut edges = vec![
            line("positive", edge_pen(0.3, false, 1.0)),
            line("negative", edge_pen(-0.3, false, 1.0)),
        ];
        if self.differing.is_some_and(|graph| graph.edge_count() > 0) {
            edges.push(line("differs", edge_pen(0.3, true, 1.0)));
            edges.push(line("differs, no edge here", ABSENT));
        }
        let class = |(hue, label): (usize, &&str)| Key {
            label: label.to_string(),
            line: None,
            mark: Some(Style { hue: Some(hue), variant: 0 }),
        };
        [Legend::new(edges, width), Legend::new(nodes.classes.iter().enumerate().map(class), width)]
    }

    pub fn draw(&self) -> Canvas {
        let nodes = self.nodes();
        let longest = nodes.names.iter().map(|name| nodes.font.width(name)).fold(0.0, f64::max);
        let side = 2.0 * (nodes.radius + longest + 16.0);
        let columns =
            if matches!(self.panels.len(), 3 | 5..) { 3 } else { self.panels.len().min(2) };
        let width = (columns as f64 * side).max(420.0);
        let bottom = self.panels.len().div_ceil(columns) as f64 * (side + TITLE);
        let [edges, classes] = self.legend(&nodes, width);

        let mut canvas = Canvas::new(width, bottom + edges.height() + classes.height() + 8.0);
        for ((k, (name, network)), letter) in self.panels.iter().enumerate().zip('A'..='Z') {
            let middle = width / columns as f64 * ((k % columns) as f64 + 0.5);
            let top = (k / columns) as f64 * (side + TITLE);
            let count = counted(network.graph.edge_count(), "edge");
            let letter = if self.panels.len() > 1 { format!("({letter}) ") } else { String::new() };
            let title = format!("{letter}{}: {count}", shorten(name, 32));
            canvas.text((middle, top + 16.0), &title, Font::TITLE, Anchor::Middle);
            let centre = (middle, top + TITLE + side / 2.0);
            self.draw_edges(&mut canvas, network, &nodes, centre);
            nodes.draw(&mut canvas, centre);
        }
        edges.draw(&mut canvas, bottom);
        classes.draw(&mut canvas, bottom + edges.height());
        canvas
    }

    fn draw_edges(&self, canvas: &mut Canvas, network: &Network, nodes: &Nodes, centre: Xy) {
        let (p, graph) = (self.variables.len(), &network.graph);
        let drawn =
            self.differing.map_or_else(|| graph.clone(), |differing| differing.union(graph));
        let edge = |(i, j)| {
            let values = network.partial_correlation.as_ref();
            let strength = values.map_or(0.3, |values| values[pair_index(p, i, j)]);
            (self.differing.is_some_and(|differing| differing.has(i, j)), strength, i, j)
        };
        let mut edges: Vec<_> = drawn.edges().map(edge).collect();
        edges.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.abs().total_cmp(&b.1.abs())));
        let thickness = if nodes.names.is_empty() { 0.5 } else { 1.0 };
        for &(differs, strength, i, j) in &edges[edges.len().saturating_sub(MOST_EDGES)..] {
            let pen = if graph.has(i, j) { edge_pen(strength, differs, thickness) } else { ABSENT };
            canvas.polyline(nodes.path(i, j, centre), pen);
        }
    }
}

impl Nodes<'_> {
    /// Node i's pixel, moved `outward` pixels from the centre of a ring.
    fn pixel(&self, i: usize, centre: Xy, outward: f64) -> Xy {
        let ((x, y), radius) = (self.places[i], self.radius + outward);
        (centre.0 + radius * x, centre.1 + radius * y)
    }

    /// The way from node i to node j. On a ring it bows inward, clear of the nodes between them.
    fn path(&self, i: usize, j: usize, centre: Xy) -> Vec<Xy> {
        let (from, to) = (self.pixel(i, centre, 0.0), self.pixel(j, centre, 0.0));
        let length = (to.0 - from.0).hypot(to.1 - from.1);
        let seat = std::f64::consts::TAU * self.radius / self.places.len() as f64;
        if self.names.is_empty() || length < 1.1 * seat {
            return vec![from, to];
        }
        let bow = (0.12 + 0.25 * length / self.radius).min(0.5);
        let pieces = (length / DASH_PERIOD).ceil().max(3.0);
        let along = |t: f64, from: f64, to: f64, centre: f64| {
            from + t * (to - from) + 2.0 * t * (1.0 - t) * bow * (centre - (from + to) / 2.0)
        };
        let steps = (0..=pieces as usize).map(|k| k as f64 / pieces);
        steps
            .map(|t| (along(t, from.0, to.0, centre.0), along(t, from.1, to.1, centre.1)))
            .collect()
    }

    fn draw(&self, canvas: &mut Canvas, centre: Xy) {
        let radius = (28.0 / (self.places.len() as f64).sqrt()).clamp(1.25, 5.5);
        for (i, &hue) in self.class.iter().enumerate() {
            let at = self.pixel(i, centre, 0.0);
            match hue {
                Some(_) => Style { hue, variant: 0 }.mark(canvas, at, radius),
                None => canvas.circle(at, radius, WHITE, Pen::solid(GREY, radius.min(4.0) / 3.0)),
            }
        }
        for (i, name) in self.names.iter().enumerate() {
            let (x, y) = self.places[i];
            let (anchor, side) = if x < 0.0 { (Anchor::End, -1.0) } else { (Anchor::Start, 1.0) };
            let degrees = libm::atan2(side * y, side * x).to_degrees();
            canvas.turned_text(
                self.pixel(i, centre, radius + 6.0),
                name,
                self.font,
                anchor,
                degrees,
            );
        }
    }
}
