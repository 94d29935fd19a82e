//! The look of a series, and the legend that explains it.

use super::canvas::{Anchor, Canvas, Font, GREY, INK, PALETTE, Pen, Rgb, WHITE, Xy};
use crate::words::shorten;

/// The height of one line of a legend.
const LINE: f64 = 20.0;
/// The room for an entry's sample.
const SAMPLE: f64 = 32.0;

/// A series' look. Shapes repeat what colours say, so that a figure also reads in grey.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Style {
    /// Chooses the colour and the shape. `None` is black, for a legend's entry about variants.
    pub hue: Option<usize>,
    /// Chooses the dashes, and what fills the shape.
    pub variant: usize,
}

impl Style {
    /// The number of variants that look different.
    pub const VARIANTS: usize = 4;

    pub fn colour(self) -> Rgb {
        self.hue.map_or(INK, |hue| PALETTE[hue % PALETTE.len()])
    }

    pub fn pen(self, width: f64) -> Pen {
        let dashes = [None, Some("5 3"), Some("1.5 3"), Some("9 4")][self.variant % Self::VARIANTS];
        Pen { colour: self.colour(), width, dashes }
    }

    pub fn mark(self, canvas: &mut Canvas, at: Xy, radius: f64) {
        let fills = [self.colour(), WHITE, self.colour().tint(0.35), GREY.tint(0.6)];
        let fill = fills[self.variant % Self::VARIANTS];
        let outline = Pen::solid(self.colour(), 1.25);
        let corners: &[Xy] = match self.hue.unwrap_or(0) % 5 {
            0 => return canvas.circle(at, radius, fill, outline),
            1 => &[(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)],
            2 => &[(0.0, -1.2), (1.1, 0.8), (-1.1, 0.8)],
            3 => &[(0.0, -1.25), (1.25, 0.0), (0.0, 1.25), (-1.25, 0.0)],
            _ => &[(0.0, 1.2), (1.1, -0.8), (-1.1, -0.8)],
        };
        let corners = corners.iter().map(|(x, y)| (at.0 + radius * x, at.1 + radius * y));
        canvas.polygon(corners, fill, outline);
    }
}

/// One entry of a legend: a line, a mark or both, then a label.
#[derive(Debug, Clone)]
pub struct Key {
    pub label: String,
    pub line: Option<Pen>,
    pub mark: Option<Style>,
}

/// Entries set in centred lines.
#[derive(Debug)]
pub struct Legend(Vec<Vec<Key>>);

impl Legend {
    /// Entries without a label are left out.
    pub fn new(keys: impl IntoIterator<Item = Key>, width: f64) -> Self {
        let mut lines: Vec<Vec<Key>> = Vec::new();
        for mut key in keys.into_iter().filter(|key| !key.label.is_empty()) {
            key.label = shorten(&key.label, 60);
            match lines.last_mut() {
                Some(line) if room(line) + room(std::slice::from_ref(&key)) < width - 20.0 => {
                    line.push(key);
                }
                _ => lines.push(vec![key]),
            }
        }
        Self(lines)
    }

    pub fn height(&self) -> f64 {
        LINE * self.0.len() as f64
    }

    pub fn draw(&self, canvas: &mut Canvas, top: f64) {
        for (i, line) in self.0.iter().enumerate() {
            let (mut x, y) = ((canvas.width() - room(line)) / 2.0, top + LINE * (i as f64 + 0.5));
            for key in line {
                if let Some(pen) = key.line {
                    canvas.line((x, y), (x + SAMPLE - 6.0, y), pen);
                }
                if let Some(style) = key.mark {
                    let centre = if key.line.is_some() { 13.0 } else { 21.0 };
                    style.mark(canvas, (x + centre, y), 3.5);
                }
                canvas.text((x + SAMPLE, y), &key.label, Font::LABEL, Anchor::Start);
                x += room(std::slice::from_ref(key));
            }
        }
    }
}

fn room(keys: &[Key]) -> f64 {
    keys.iter().map(|key| SAMPLE + Font::LABEL.width(&key.label) + 14.0).sum()
}
