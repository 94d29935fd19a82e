//! A grid of panels with points, lines and intervals, under one legend.

use kuva::render::render_utils::wrap_text;

use super::axis::Axis;
pub use super::axis::Scale;
use super::canvas::{Anchor, Canvas, Font, GREY, GRID, Pen, VERMILION, Xy};
use super::legend::{Key, Legend, Style};
use crate::words::shorten;

/// The most names that an axis lists.
pub const MOST_NAMES: usize = 64;

const TITLE_LINE: f64 = 16.0;

/// Panels that share their horizontal quantity. If that is a list of names, each panel is turned
/// on its side so that they can be read.
#[derive(Debug, Clone, Default)]
pub struct Plot {
    pub x_label: String,
    pub x_scale: Scale,
    pub panels: Vec<Panel>,
    pub columns: usize,
    /// Thin lines without marks.
    pub traces: bool,
    /// The legend's labels.
    pub keys: Vec<(String, Style)>,
    /// A line above the panels that travels with the picture, or empty.
    pub warning: String,
}

#[derive(Debug, Clone, Default)]
pub struct Panel {
    pub title: String,
    pub y_label: String,
    pub y_scale: Scale,
    /// Panels with the same number share a vertical range.
    pub range: usize,
    /// A value to draw a line at, such as a test's level.
    pub reference: Option<f64>,
    pub series: Vec<Series>,
}

#[derive(Debug, Clone, Default)]
pub struct Series {
    pub style: Style,
    /// A value that is not finite leaves a gap in the line.
    pub points: Vec<Point>,
}

#[derive(Debug, Clone, Copy)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    pub interval: Option<[f64; 2]>,
}

impl Panel {
    fn points(&self) -> impl Iterator<Item = &Point> {
        self.series.iter().flat_map(|series| &series.points)
    }

    fn values(&self) -> impl Iterator<Item = f64> {
        let of = |point: &Point| point.interval.into_iter().flatten().chain([point.y]);
        self.points().flat_map(of).chain(self.reference)
    }
}

/// Where a panel's data are drawn.
struct Frame {
    corner: Xy,
    size: Xy,
    x: Axis,
    y: Axis,
    sideways: bool,
}

impl Frame {
    /// The pixel of a point, moved `shift` pixels along x.
    fn pixel(&self, x: f64, y: f64, shift: f64) -> Xy {
        let (x, y, (left, top), (width, height)) =
            (self.x.place(x), self.y.place(y), self.corner, self.size);
        if self.sideways {
            (left + y * width, top + x * height + shift)
        } else {
            (left + x * width + shift, top + (1.0 - y) * height)
        }
    }

    fn draw_axes(&self, canvas: &mut Canvas, labels: [&str; 2], first_column: bool) {
        let ((left, top), (width, height)) = (self.corner, self.size);
        let (right, bottom) = (left + width, top + height);
        let (across, up) = if self.sideways { (&self.y, &self.x) } else { (&self.x, &self.y) };
        let (grid, edge) = (Pen::solid(GRID, 0.75), Pen::solid(GREY, 0.75));
        for (value, label) in &up.ticks {
            let place = up.place(*value);
            let y = top + height * if self.sideways { place } else { 1.0 - place };
            canvas.line((left, y), (right, y), grid);
            if first_column || !self.sideways {
                canvas.text((left - 6.0, y), label, Font::TICK, Anchor::End);
            }
        }
        let mut free_from = f64::MIN;
        for (value, label) in &across.ticks {
            let (x, half) = (left + width * across.place(*value), Font::TICK.width(label) / 2.0);
            canvas.line((x, bottom), (x, bottom + 4.0), edge);
            if self.sideways {
                canvas.line((x, top), (x, bottom), grid);
            }
            if x - half >= free_from {
                canvas.text((x, bottom + 13.0), label, Font::TICK, Anchor::Middle);
                free_from = x + half + 3.0;
            }
        }
        canvas.polyline([(left, top), (left, bottom), (right, bottom)], edge);

        let fit =
            |text: &str, room: f64| shorten(text, (room / Font::LABEL.advance()) as usize + 8);
        let below = fit(labels[usize::from(self.sideways)], width);
        canvas.text((left + width / 2.0, bottom + 30.0), &below, Font::LABEL, Anchor::Middle);
        if !self.sideways {
            let (at, beside) = ((left - 54.0, top + height / 2.0), fit(labels[1], height));
            canvas.turned_text(at, &beside, Font::LABEL, Anchor::Middle, -90.0);
        }
    }
}

impl Plot {
    fn names(&self) -> Option<&[String]> {
        match &self.x_scale {
            Scale::Names(names) => Some(names),
            _ => None,
        }
    }

    fn legend(&self, width: f64) -> Legend {
        let key = |(label, style): &(String, Style)| Key {
            label: label.clone(),
            line: self.names().is_none().then(|| style.pen(1.5)),
            mark: (!self.traces).then_some(*style),
        };
        Legend::new(self.keys.iter().map(key), width)
    }

    /// The size of each panel's data area.
    fn frame_size(&self, columns: usize) -> Xy {
        let width = [440.0, 280.0, 230.0, 190.0][columns.min(4) - 1];
        let series = self.panels.iter().map(|panel| panel.series.len()).max().unwrap_or(1);
        let height = match self.names() {
            Some(names) => (names.len() as f64 * (10.0 + 6.0 * series as f64)).clamp(90.0, 1100.0),
            None if self.traces && self.panels.len() > 4 => 100.0,
            None => [250.0, 180.0, 160.0, 150.0][columns.min(4) - 1],
        };
        (width, height)
    }

    /// Each panel's letter and title, broken into lines.
    fn titles(&self, width: f64) -> Vec<Vec<String>> {
        let room = (width / Font::TITLE.advance()) as usize;
        let title = |(panel, letter): (&Panel, char)| match self.panels.len() {
            1 => wrap_text(&shorten(&panel.title, 2 * room), room),
            _ => wrap_text(&shorten(&format!("({letter}) {}", panel.title), 3 * room), room),
        };
        self.panels.iter().zip(('A'..='Z').cycle()).map(title).collect()
    }

    pub fn draw(&self) -> Canvas {
        let columns = self.columns.clamp(1, self.panels.len().max(1));
        let size = self.frame_size(columns);
        let longest =
            |names: &[String]| names.iter().map(|n| Font::TICK.width(n)).fold(0.0, f64::max);
        let (margin, gutter) = self.names().map_or((0.0, 68.0), |names| (longest(names), 18.0));
        let width = margin + columns as f64 * (gutter + size.0 + 12.0) + 6.0;

        let titles = self.titles(size.0 + 20.0);
        let above = 12.0 + TITLE_LINE * titles.iter().map(Vec::len).max().unwrap_or(0) as f64;
        let top = if self.warning.is_empty() { 4.0 } else { 26.0 };
        let step = (gutter + size.0 + 12.0, above + size.1 + 42.0);
        let bottom = top + step.1 * self.panels.len().div_ceil(columns) as f64;
        let legend = self.legend(width);

        let mut canvas = Canvas::new(width, bottom + legend.height() + 8.0);
        let alarm = Font { colour: VERMILION, ..Font::TITLE };
        canvas.text((width / 2.0, 14.0), &self.warning, alarm, Anchor::Middle);
        for (i, (panel, title)) in self.panels.iter().zip(&titles).enumerate() {
            let (row, column) = ((i / columns) as f64, (i % columns) as f64);
            let corner = (margin + gutter + column * step.0, top + above + row * step.1);
            for (up, line) in title.iter().rev().enumerate() {
                let at = (corner.0, corner.1 - 12.0 - TITLE_LINE * up as f64);
                canvas.text(at, line, Font::TITLE, Anchor::Start);
            }
            let frame = self.frame(panel, corner, size);
            frame.draw_axes(&mut canvas, [&self.x_label, &panel.y_label], column == 0.0);
            self.draw_data(&mut canvas, panel, &frame);
        }
        legend.draw(&mut canvas, bottom + 2.0);
        canvas
    }

    fn frame(&self, panel: &Panel, corner: Xy, size: Xy) -> Frame {
        let alike = || self.panels.iter().filter(|other| other.range == panel.range);
        let x = Axis::new(&self.x_scale, alike().flat_map(Panel::points).map(|point| point.x));
        let y = Axis::new(&panel.y_scale, alike().flat_map(Panel::values));
        Frame { corner, size, x, y, sideways: self.names().is_some() }
    }

    fn draw_data(&self, canvas: &mut Canvas, panel: &Panel, frame: &Frame) {
        if let Some(level) = panel.reference {
            let pen = Pen { colour: GREY, width: 1.0, dashes: Some("3 3") };
            canvas.line(frame.pixel(f64::MIN, level, 0.0), frame.pixel(f64::MAX, level, 0.0), pen);
        }
        let shown = |point: &Point| self.x_scale.admits(point.x) && panel.y_scale.admits(point.y);
        let count = panel.series.len() as f64;
        // Series at the same levels stand side by side, so that no interval hides another.
        let spacing = match &self.x_scale {
            Scale::Names(names) => (0.75 * frame.size.1 / (names.len() as f64 * count)).min(6.0),
            Scale::Levels => (30.0 / count).min(6.0),
            _ => 0.0,
        };
        let mut marks = Vec::new();
        for (k, series) in panel.series.iter().enumerate() {
            let shift = spacing * (k as f64 - (count - 1.0) / 2.0);
            let pixel = |point: &Point| frame.pixel(point.x, point.y, shift);
            let joined = series.points.split(|point| !shown(point)).filter(|_| !frame.sideways);
            for run in joined.filter(|run| run.len() > 1) {
                let width = if self.traces { 0.75 } else { 1.5 };
                canvas.polyline(run.iter().map(pixel), series.style.pen(width));
            }
            let radius = if series.points.len() > 24 && !frame.sideways { 1.5 } else { 3.0 };
            for point in series.points.iter().filter(|point| shown(point) && !self.traces) {
                if let Some(ends) = point.interval.filter(|ends| ends[0] < ends[1]) {
                    let [from, to] = ends.map(|end| frame.pixel(point.x, end, shift));
                    canvas.line(from, to, Pen::solid(series.style.colour(), 1.0));
                }
                marks.push((series.style, pixel(point), radius));
            }
        }
        marks.into_iter().for_each(|(style, at, radius)| style.mark(canvas, at, radius));
    }
}
