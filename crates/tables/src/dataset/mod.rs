//! Users' data files, read into a raw sample with names.
//!
//! A file becomes rows of cells (`format`), then named fields (`table`), then rows with numbers
//! (`subjects`), then groups (`assemble`). Nothing is transformed or filled in. Whatever is left out
//! on the way gets a note, and whatever is ambiguous gets an error that names the flag which
//! settles it.

mod assemble;
mod cells;
mod classes;
mod codes;
mod column;
mod degenerate;
mod format;
mod groups;
mod layout;
mod long;
mod measurements;
mod names;
mod options;
mod orientation;
mod remarks;
mod samples;
mod select;
mod sheet;
mod source;
mod square;
mod subjects;
mod table;
mod totals;
mod values;
mod visits;
mod vocabulary;

use std::collections::HashSet;
use std::path::Path;

use gaussnet_core::Sample;

pub use options::{Decimal, Options, Orientation};
pub use square::Square;

/// The most variables that a data set may have.
pub const MAX_VARIABLES: usize = 4_000;
/// The most values, subjects times chosen variables, that a file may have.
pub const MAX_VALUES: usize = 20_000_000;
/// The most bytes that those values may take as text.
const MAX_BYTES: usize = 450_000_000;
/// The fewest subjects that a group may have.
pub const MIN_SUBJECTS: usize = 5;

/// Why files could not be read. The message names the cause, and what to do about it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

/// A result whose error is an [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Returns an [`Error`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::dataset::Error(format!($($message)*))) };
}
use refuse;

/// A data set. The order of a file's rows and columns changes nothing here but `file_order`.
#[derive(Debug, Clone, PartialEq)]
pub struct Data {
    /// The variables' names, in name order (`x2` before `x10`).
    pub variables: Vec<String>,
    /// Indices into `variables`, as the first file lists them.
    pub file_order: Vec<usize>,
    /// The groups, in the order of `levels` or of the files, or else by stage, number and name.
    pub groups: Vec<Group>,
    /// The covariates' names.
    pub covariates: Vec<String>,
    /// Whether the groups are visits of the same subjects.
    pub paired: bool,
    /// The names of the sample's classes, after [`Data::classify`].
    pub classes: Vec<String>,
    /// The measurements as they were made, with their covariates.
    pub sample: Sample,
    /// A sentence on each thing that was left out or assumed.
    pub notes: Vec<String>,
}

/// One group's subjects, sorted by their values.
#[derive(Debug, Clone, PartialEq)]
pub struct Group {
    /// The group's level, its file's name, or `all`.
    pub name: String,
    /// Each subject's id, or else its place in the file.
    pub ids: Vec<String>,
}

/// Reads a data set.
///
/// ```no_run
/// use gaussnet_tables::dataset::{Options, read};
///
/// let files = vec!["methylation.csv".into()];
/// let data = read(&Options { files, group: Some("age".into()), ..Options::default() })?;
/// println!("{} variables in {} groups", data.variables.len(), data.groups.len());
/// # Ok::<(), gaussnet_tables::dataset::Error>(())
/// ```
pub fn read(options: &Options) -> Result<Data> {
    options.check()?;
    let mut notes = Vec::new();
    let samples = options.samples.as_ref().map(|path| samples::Samples::read(path, options));
    let samples = samples.transpose()?;
    let mut sheets = Vec::new();
    for source in source::Source::all(options)? {
        sheets.push(table::read(&source, options, samples.as_ref(), &mut notes)?);
    }
    if !options.suffixes.is_empty() {
        sheets = visits::split(&sheets, options, &mut notes)?;
    }
    let subjects = subjects::Subjects::of(sheets, options, &mut notes)?;
    let mut seen = HashSet::new();
    notes.retain(|note| seen.insert(note.clone()));
    assemble::data(subjects, options, notes)
}

/// The line number and trimmed cells of each row that is not empty, in a file of any format.
pub fn read_rows(path: &Path) -> Result<Vec<(usize, Vec<String>)>> {
    let cells = |row: &source::Row| (0..row.cells.len()).map(|j| row.cell(j).into()).collect();
    let source = source::Source::file(path);
    let rows = format::open(&source, &Options::default(), None, &mut Vec::new())?.rows;
    rows.map(|row| row.map(|row| (row.line, cells(&row)))).collect()
}
