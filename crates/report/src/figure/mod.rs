//! Figures, as SVG and PNG with the same layout.

mod axis;
pub(crate) mod canvas;
mod chart;
pub(crate) mod heatmap;
mod layout;
pub(crate) mod legend;
pub(crate) mod network;
pub(crate) mod plot;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::Arc;

pub use chart::Names;
use gaussnet_tables::frame::write_bytes;
use rayon::prelude::*;

use self::canvas::Canvas;
use crate::table::markdown::escape;
use crate::words::slug;
use crate::{Error, Result};

/// A finished drawing with its caption.
#[derive(Debug, Clone)]
pub struct Figure {
    /// Its files' name, without an extension.
    pub name: String,
    /// What it shows, as plain text.
    pub caption: String,
    canvas: Arc<Canvas>,
    svg: Arc<str>,
}

impl Figure {
    pub(crate) fn new(name: &str, caption: impl Into<String>, canvas: Canvas) -> Self {
        let svg = canvas.svg().into();
        Self { name: name.into(), caption: caption.into(), canvas: Arc::new(canvas), svg }
    }

    /// The drawing as an SVG document.
    pub fn svg(&self) -> &str {
        &self.svg
    }

    pub(crate) fn width(&self) -> f64 {
        self.canvas.width()
    }
}

/// Writes each figure as SVG and PNG in `dir/figures`, with their captions in `README.md` there.
///
/// Figures that an earlier call listed and this one does not make are removed. Other files stay.
pub fn write_figures(figures: &[Figure], dir: &Path) -> Result<()> {
    let dir = dir.join("figures");
    let index = dir.join("README.md");
    let names = file_names(figures);
    for stale in listed(&fs::read_to_string(&index).unwrap_or_default()) {
        if !names.iter().any(|name| name == stale) {
            // The user may have removed them already.
            let _ = fs::remove_file(dir.join(format!("{stale}.svg")));
            let _ = fs::remove_file(dir.join(format!("{stale}.png")));
        }
    }

    let entries = figures.iter().zip(&names).map(|(figure, name)| {
        format!("\n![{name}]({name}.png)\n\n{} [SVG]({name}.svg)\n", escape(&figure.caption))
    });
    write_bytes(&index, entries.fold(String::from(INDEX_TITLE), |text, entry| text + &entry))?;
    figures.par_iter().zip(&names).try_for_each(|(figure, name)| {
        write_bytes(&dir.join(format!("{name}.svg")), figure.svg())?;
        let png = figure.canvas.png().map_err(|why| Error::Render(format!("{name}.png: {why}")))?;
        Ok(write_bytes(&dir.join(format!("{name}.png")), png)?)
    })
}

const INDEX_TITLE: &str = "# Figures drawn by gaussnet\n";

/// The figures named in an index that [`write_figures`] wrote.
fn listed(index: &str) -> impl Iterator<Item = &str> {
    let entries = index.strip_prefix(INDEX_TITLE).unwrap_or_default().lines();
    let names = entries.filter_map(|line| Some(line.strip_prefix("![")?.split_once(']')?.0));
    names.filter(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'))
}

/// A safe and distinct file name for each figure.
fn file_names(figures: &[Figure]) -> Vec<String> {
    let mut taken = BTreeSet::new();
    let name = |figure: &Figure| {
        let stem = Some(slug(&figure.name)).filter(|stem| !stem.is_empty());
        let stem = stem.unwrap_or_else(|| "figure".into());
        let mut name = stem.clone();
        for number in 2.. {
            if taken.insert(name.clone()) {
                break;
            }
            name = format!("{stem}-{number}");
        }
        name
    };
    figures.iter().map(name).collect()
}
