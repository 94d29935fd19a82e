//! Shapes and text on a kuva scene, which renders them as SVG and as PNG.

use kuva::backend::raster::RasterBackend;
use kuva::backend::svg::SvgBackend;
use kuva::render::color::Color;
pub use kuva::render::render::TextAnchor as Anchor;
use kuva::render::render::{PathData, Primitive, Scene};

use crate::words::{join, one_line, width};

/// A position, in pixels from the top left corner.
pub type Xy = (f64, f64);

/// Red, green and blue.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rgb(pub u8, pub u8, pub u8);

pub const INK: Rgb = Rgb(0x1d, 0x23, 0x29);
pub const GREY: Rgb = Rgb(0x5a, 0x65, 0x70);
pub const GRID: Rgb = Rgb(0xe6, 0xe9, 0xec);
pub const WHITE: Rgb = Rgb(0xff, 0xff, 0xff);
pub const BLUE: Rgb = Rgb(0x00, 0x72, 0xb2);
pub const VERMILION: Rgb = Rgb(0xd5, 0x5e, 0x00);

/// Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
/// Their yellow, too pale for a line, is replaced by a grey.
pub const PALETTE: [Rgb; 8] = [
    BLUE,
    VERMILION,
    Rgb(0x00, 0x9e, 0x73),
    Rgb(0xcc, 0x79, 0xa7),
    Rgb(0xe6, 0x9f, 0x00),
    Rgb(0x56, 0xb4, 0xe9),
    Rgb(0x00, 0x00, 0x00),
    Rgb(0x99, 0x99, 0x99),
];

impl Rgb {
    /// The colour mixed with white: 1 leaves it as it is, and 0 gives white.
    pub fn tint(self, strength: f64) -> Self {
        let mix = |c: u8| (255.0 - (255.0 - f64::from(c)) * strength.clamp(0.0, 1.0)).round() as u8;
        Self(mix(self.0), mix(self.1), mix(self.2))
    }
}

impl From<Rgb> for Color {
    fn from(Rgb(red, green, blue): Rgb) -> Self {
        Self::Rgb(red, green, blue)
    }
}

/// How a line is drawn.
#[derive(Debug, Clone, Copy)]
pub struct Pen {
    pub colour: Rgb,
    pub width: f64,
    pub dashes: Option<&'static str>,
}

impl Pen {
    pub const fn solid(colour: Rgb, width: f64) -> Self {
        Self { colour, width, dashes: None }
    }
}

/// How text is set.
#[derive(Debug, Clone, Copy)]
pub struct Font {
    pub size: u32,
    pub colour: Rgb,
}

impl Font {
    pub const TITLE: Self = Self { size: 13, colour: INK };
    pub const LABEL: Self = Self { size: 12, colour: INK };
    pub const TICK: Self = Self { size: 11, colour: GREY };

    /// The width of an average character, in the wider of the SVG's and the PNG's typefaces.
    pub fn advance(self) -> f64 {
        0.6 * f64::from(self.size)
    }

    /// The room that the text needs.
    pub fn width(self, text: &str) -> f64 {
        self.advance() * width(text) as f64
    }
}

/// A drawing in progress.
#[derive(Debug)]
pub struct Canvas(Scene);

/// Rounds to a quarter of a pixel, which keeps files short and hides rounding differences
/// between machines.
fn snap(x: f64) -> f64 {
    (x * 4.0).round() / 4.0
}

impl Canvas {
    pub fn new(width: f64, height: f64) -> Self {
        let mut scene = Scene::new(width.ceil(), height.ceil());
        scene.font_family = Some("Helvetica, Arial, sans-serif".into());
        Self(scene)
    }

    pub fn width(&self) -> f64 {
        self.0.width
    }

    pub fn line(&mut self, from: Xy, to: Xy, pen: Pen) {
        self.0.add(Primitive::Line {
            x1: snap(from.0),
            y1: snap(from.1),
            x2: snap(to.0),
            y2: snap(to.1),
            stroke: pen.colour.into(),
            stroke_width: snap(pen.width),
            stroke_dasharray: pen.dashes.map(String::from),
        });
    }

    pub fn polyline(&mut self, points: impl IntoIterator<Item = Xy>, pen: Pen) {
        self.0.add(Primitive::PolyLine {
            points: points.into_iter().map(|(x, y)| (snap(x), snap(y))).collect(),
            stroke: pen.colour.into(),
            stroke_width: snap(pen.width),
            stroke_dasharray: pen.dashes.map(String::from),
        });
    }

    pub fn polygon(&mut self, corners: impl IntoIterator<Item = Xy>, fill: Rgb, outline: Pen) {
        let corners: Vec<String> =
            corners.into_iter().map(|(x, y)| format!("{} {}", snap(x), snap(y))).collect();
        self.0.add(Primitive::Path(Box::new(PathData {
            d: format!("M{}Z", corners.join("L")),
            fill: Some(fill.into()),
            stroke: outline.colour.into(),
            stroke_width: snap(outline.width),
            opacity: None,
            stroke_dasharray: None,
        })));
    }

    pub fn rectangle(&mut self, corner: Xy, size: Xy, fill: Rgb) {
        self.0.add(Primitive::Rect {
            x: snap(corner.0),
            y: snap(corner.1),
            width: snap(size.0),
            height: snap(size.1),
            fill: fill.into(),
            stroke: None,
            stroke_width: None,
            opacity: None,
        });
    }

    pub fn circle(&mut self, centre: Xy, radius: f64, fill: Rgb, outline: Pen) {
        self.0.add(Primitive::Circle {
            cx: snap(centre.0),
            cy: snap(centre.1),
            r: snap(radius),
            fill: fill.into(),
            fill_opacity: None,
            stroke: Some(outline.colour.into()),
            stroke_width: Some(snap(outline.width)),
        });
    }

    /// Level text whose middle is at the height of `at`.
    pub fn text(&mut self, at: Xy, text: &str, font: Font, anchor: Anchor) {
        self.turned_text(at, text, font, anchor, 0.0);
    }

    /// Text turned clockwise about `at`.
    pub fn turned_text(&mut self, at: Xy, text: &str, font: Font, anchor: Anchor, degrees: f64) {
        if text.is_empty() {
            return;
        }
        let to_baseline = 0.35 * f64::from(font.size);
        let (sin, cos) = degrees.to_radians().sin_cos();
        self.0.add(Primitive::Text {
            x: snap(at.0 - to_baseline * sin),
            y: snap(at.1 + to_baseline * cos),
            // kuva would set text between dollar signs as mathematics.
            content: one_line(text).replace('$', r"\$"),
            size: font.size,
            anchor,
            rotate: (degrees != 0.0).then(|| snap(degrees)),
            bold: false,
            color: Some(font.colour.into()),
        });
    }

    /// An SVG document that scales to the room it is given.
    pub fn svg(&self) -> String {
        let start = format!(r#"<svg viewBox="0 0 {} {}" "#, self.0.width, self.0.height);
        SvgBackend::new().render_scene(&self.0).replacen("<svg ", &start, 1)
    }

    /// A PNG file with at least 300 dots per inch across a page of 16 cm.
    pub fn png(&self) -> Result<Vec<u8>, String> {
        let scale = (1900.0 / self.0.width).clamp(2.0, 3.0);
        let mut scene = Scene::new(self.0.width, self.0.height);
        scene.elements = self.0.elements.iter().map(|shape| scale_dashes(shape, scale)).collect();
        RasterBackend::new().with_scale(scale as f32).render_scene(&scene)
    }
}

/// kuva's raster back end scales every length but those of dashes.
fn scale_dashes(shape: &Primitive, scale: f64) -> Primitive {
    let mut shape = shape.clone();
    if let Primitive::Line { stroke_dasharray: Some(dashes), .. }
    | Primitive::PolyLine { stroke_dasharray: Some(dashes), .. } = &mut shape
    {
        let lengths = dashes.split(' ').filter_map(|length| length.parse::<f64>().ok());
        *dashes = join(lengths.map(|length| (scale * length).to_string()), " ");
    }
    shape
}
