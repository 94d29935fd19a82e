//! Heat maps of pairs: a signed value below the diagonal, and a probability above it.

use gaussnet_core::{pair_index, pairs};

use super::canvas::{Anchor, BLUE, Canvas, Font, GREY, INK, Pen, Rgb, VERMILION, Xy};
use super::network::MOST_NAMED;
use crate::words::{fixed, shorten};

/// With more variables than this, a square stands for the strongest of several pairs.
pub const MOST_SQUARES: usize = 100;
/// Squares paler than this are left white.
const FAINTEST: f64 = 0.03;
const TITLE: f64 = 30.0;

/// One heat map. Its values are in pair order.
pub struct Map {
    pub title: String,
    pub below: Vec<f64>,
    pub above: Vec<f64>,
}

/// What the figure shows.
pub struct HeatMaps<'a> {
    pub maps: Vec<Map>,
    pub variables: &'a [String],
    /// The variables from top to bottom.
    pub order: &'a [usize],
}

fn signed_colour(share: f64) -> Rgb {
    if share < 0.0 { VERMILION.tint(-share) } else { BLUE.tint(share) }
}

impl HeatMaps<'_> {
    /// The number of variables along one side of a square.
    fn pooled(&self) -> usize {
        self.order.len().div_ceil(MOST_SQUARES)
    }

    fn squares(&self) -> usize {
        self.order.len().div_ceil(self.pooled())
    }

    /// Each square's value of largest size, row by row, in the lower triangle.
    fn pool(&self, values: &[f64]) -> Vec<f64> {
        let (p, pooled, squares) = (self.order.len(), self.pooled(), self.squares());
        let mut largest = vec![0.0f64; squares * squares];
        for (column, row) in pairs(p).filter(|_| !values.is_empty()) {
            let value = values[pair_index(p, self.order[row], self.order[column])];
            let square = &mut largest[row / pooled * squares + column / pooled];
            if value.abs() > square.abs() {
                *square = value;
            }
        }
        largest
    }

    /// The rows that get a label: all by name, or a few by number.
    fn ticks(&self) -> Vec<(usize, String)> {
        let rows = self.order.iter().enumerate();
        match self.order.len() {
            ..=MOST_NAMED => rows.map(|(row, &i)| (row, shorten(&self.variables[i], 20))).collect(),
            p => (0..=4).map(|k| (k * p / 4).max(1)).map(|k| (k - 1, k.to_string())).collect(),
        }
    }

    pub fn draw(&self) -> Canvas {
        let (p, ticks) = (self.order.len(), self.ticks());
        let font = Font { size: if (31..=MOST_NAMED).contains(&p) { 7 } else { 10 }, colour: GREY };
        let cell = if p > MOST_NAMED { 4.0 } else { (300.0 / p as f64).floor().clamp(8.0, 30.0) };
        let side = cell * self.squares() as f64;
        let margin = 14.0 + ticks.iter().map(|tick| font.width(&tick.1)).fold(0.0, f64::max);
        let columns = if self.maps.len() > 4 || side < 310.0 { 3 } else { 2 }.min(self.maps.len());
        let step = (margin + side + 14.0, TITLE + side + margin);
        let bottom = step.1 * self.maps.len().div_ceil(columns) as f64;
        let width = (step.0 * columns as f64).max(500.0);
        let left = (width - step.0 * columns as f64) / 2.0 + margin;
        let largest =
            self.maps.iter().flat_map(|map| &map.below).fold(0.1, |a: f64, b| a.max(b.abs()));
        let limit = (10.0 * largest).ceil() / 10.0;

        let mut canvas = Canvas::new(width, bottom + 58.0);
        for ((k, map), letter) in self.maps.iter().enumerate().zip('A'..='Z') {
            let x = (left + step.0 * (k % columns) as f64).round();
            let y = (TITLE + step.1 * (k / columns) as f64).round();
            let title = format!("({letter}) {}", shorten(&map.title, (side / 7.5) as usize + 4));
            canvas.text((x, y - 13.0), &title, Font::TITLE, Anchor::Start);
            self.draw_squares(&mut canvas, map, (x, y), cell, limit);
            let corners = [(x, y), (x + side, y), (x + side, y + side), (x, y + side), (x, y)];
            canvas.polyline(corners, Pen::solid(GREY, 0.5));
            canvas.line((x, y), (x + side, y + side), Pen::solid(GREY, 0.5));
            for (row, label) in &ticks {
                let along = cell * (*row as f64 + 0.5) / self.pooled() as f64;
                canvas.text((x - 4.0, y + along), label, font, Anchor::End);
                canvas.turned_text((x + along, y + side + 4.0), label, font, Anchor::End, -90.0);
            }
        }
        let signed = |share: f64| signed_colour(2.0 * share - 1.0);
        let (below, above) = ("Below: partial correlation", "Above: edge probability");
        colour_bar(&mut canvas, (width / 2.0 - 210.0, bottom), below, [-limit, limit], signed);
        colour_bar(&mut canvas, (width / 2.0 + 30.0, bottom), above, [0.0, 1.0], |x| INK.tint(x));
        canvas
    }

    fn draw_squares(&self, canvas: &mut Canvas, map: &Map, corner: Xy, cell: f64, limit: f64) {
        let squares = self.squares();
        let at = |row: usize, column: usize| {
            (corner.0 + cell * column as f64, corner.1 + cell * row as f64)
        };
        for (k, (below, above)) in
            self.pool(&map.below).iter().zip(self.pool(&map.above)).enumerate()
        {
            let (row, column) = (k / squares, k % squares);
            if above >= FAINTEST {
                canvas.rectangle(at(column, row), (cell, cell), INK.tint(above));
            }
            if below.abs() >= FAINTEST * limit {
                canvas.rectangle(at(row, column), (cell, cell), signed_colour(below / limit));
            }
        }
    }
}

fn colour_bar(
    canvas: &mut Canvas,
    at: Xy,
    title: &str,
    ends: [f64; 2],
    colour: impl Fn(f64) -> Rgb,
) {
    let ((x, y), steps, step) = ((at.0.round(), at.1), 15, 12.0);
    let width = f64::from(steps) * step;
    canvas.text((x + width / 2.0, y + 10.0), title, Font::LABEL, Anchor::Middle);
    for k in (0..steps).map(f64::from) {
        canvas.rectangle((x + step * k, y + 22.0), (step, 10.0), colour(k / f64::from(steps - 1)));
    }
    for share in [0.0, 0.5, 1.0] {
        let label = fixed(ends[0] + share * (ends[1] - ends[0]), 1);
        canvas.text((x + share * width, y + 43.0), &label, Font::TICK, Anchor::Middle);
    }
}
