//! Telling whether variables are in rows or in columns, from a table's first rows.

use gaussnet_core::Matrix;
use gaussnet_core::transform::Transform;

use super::layout::Layout;
use super::select::{self, Selection};
use super::sheet::Sheet;
use super::source::Source;
use super::{Decimal, Options, Orientation, Result, cells, names, refuse};

/// Decides by the names that the user gave, and refuses to guess from the numbers.
pub fn decide(
    source: &Source,
    layout: &Layout,
    options: &Options,
    selection: &Selection,
    samples: Option<&Sheet>,
) -> Result<Orientation> {
    if let Some(orientation) = options.variables_in {
        return Ok(orientation);
    }
    let header = &layout.header;
    let labels: Vec<String> = layout.head.iter().map(|row| cells::label(row.cell(0))).collect();
    let has_annotation = |list: &[String]| {
        let found = |wanted| names::find(list.iter().map(String::as_str), wanted).is_some();
        options.annotations().iter().any(|(_, wanted)| found(wanted))
    };
    let in_samples = |list: &[String]| samples.and_then(|s| s.key_for(list)).map_or(0, |key| key.1);
    let accessions = |list: &[String]| 2 * list.iter().filter(|x| names::is_accession(x)).count();
    if in_samples(&header[1..]) > in_samples(&labels) {
        return Ok(Orientation::Rows);
    }
    if has_annotation(&header[1..]) || selection.is_subset() && selection.wanted(header).chooses_any
    {
        return Ok(Orientation::Columns);
    }
    if has_annotation(&labels)
        || accessions(&labels) > labels.len()
        || selection.is_subset() && selection.wanted(&labels).chooses_any
    {
        return Ok(Orientation::Rows);
    }
    if has_annotation(header) || in_samples(&labels) > 0 || accessions(header) > header.len() {
        return Ok(Orientation::Columns);
    }
    match doubt(layout) {
        Some(reason) => refuse!(
            "{source} may have its variables in rows, since {reason}. If so, give --variables-in \
             rows, with --samples FILE for a sheet of the samples' groups. If each row is a \
             subject, give --variables-in columns."
        ),
        None => Ok(Orientation::Columns),
    }
}

/// A reason to think that the rows are not subjects.
fn doubt(layout: &Layout) -> Option<String> {
    let (corner, rows) = (&layout.header[0], &layout.head[layout.descriptions..]);
    let columns: Vec<usize> = (1..layout.header.len()).filter(|&j| layout.numeric[j]).collect();
    let numbered = rows.iter().zip(1..).all(|(row, k)| row.cell(0) == k.to_string());
    let labelled = !numbered && (names::is_row_names(corner) || !layout.numeric[0]);
    if names::lists_variables(corner) {
        return Some(format!("its first column is {}", names::quote(corner)));
    }
    let mut described = layout.head[..layout.descriptions].iter().map(|row| row.cell(0));
    if let Some(label) = described.find(|label| layout.descriptions == 1 && names::is_group(label))
    {
        return Some(format!("it has a row named {}", names::quote(label)));
    }
    if !labelled || layout.numeric[1..].contains(&false) && names::is_id(corner) {
        return None;
    }
    if columns.len() > 3 * rows.len() && rows.len() < 200 && !select::far_too_many(columns.len()) {
        return Some(format!("it has {} named rows and {} columns", rows.len(), columns.len()));
    }
    let value = |i: usize, j: usize| {
        let cell = rows[i].cell(columns[j]);
        cells::number(cell, Decimal::Point).or(cells::number(cell, Decimal::Comma)).unwrap_or(0.0)
    };
    let values = Matrix::from_fn(rows.len(), columns.len().min(200), value);
    (columns.len() >= 8 && concordance(&values) > 0.75)
        .then(|| "all its columns rank the rows in much the same order".into())
}

/// The mean correlation of the columns' normal scores. Variables differ far more in level than
/// subjects do, so it is near 1 when the rows are variables.
fn concordance(values: &Matrix) -> f64 {
    let scores = Transform::NormalScores.apply(values);
    let (n, p) = (scores.nrows() as f64, scores.ncols() as f64);
    let squared_totals: f64 = scores.row_iter().map(|row| row.sum().powi(2)).sum();
    (squared_totals / n - p) / (p * (p - 1.0))
}
