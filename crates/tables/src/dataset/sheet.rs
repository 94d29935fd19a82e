//! One table as named fields with a cell per subject, whichever way round the file has them.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use csv::StringRecord;

use super::layout::Layout;
use super::select::{self, Role, Selection};
use super::source::{Row, Source};
use super::{MAX_VALUES, Options, Orientation, Result, cells, names, orientation, refuse};

/// How many of a file's names are remembered, for messages.
const REMEMBERED: usize = 10_000;

/// A variable or an annotation.
pub struct Field {
    pub name: String,
    pub role: Role,
    /// One trimmed cell per subject.
    pub cells: StringRecord,
}

/// The needed fields of one source.
pub struct Sheet {
    pub source: Source,
    pub fields: Vec<Field>,
    /// Each subject's line, or its column when variables are in rows.
    places: Vec<usize>,
    orientation: Orientation,
    /// The first names in the file, needed or not.
    pub names: Vec<String>,
    /// Whether the file is text separated by semicolons.
    pub semicolons: bool,
}

impl Sheet {
    /// Reads the fields that the options ask for, and adds those of the sample sheet.
    pub fn read(
        source: &Source,
        options: &Options,
        samples: Option<&Sheet>,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let mut selection = Selection::new(options)?;
        let known: Vec<&String> = options.annotations().iter().map(|&(_, name)| name).collect();
        // Where variables are in rows, these names start rows and say nothing of the header.
        let known = if options.variables_in == Some(Orientation::Rows) { &[][..] } else { &known };
        let layout = Layout::of(source, source.open(Some(&selection), notes)?, options, known)?;
        refuse_square_matrix(source, &layout)?;
        let mut sheet = match orientation::decide(source, &layout, options, &selection, samples)? {
            Orientation::Columns => {
                let roles = layout.header.iter().map(|name| selection.role(name)).collect();
                Self::from_columns(source, layout, roles, notes)?
            }
            Orientation::Rows => {
                let names_at = column_of_names(source, &layout, samples)?;
                Self::from_rows(source, (layout, names_at), &mut selection, options, notes)?
            }
        };
        selection.finish(source, &sheet.names)?;
        if let Some(samples) = samples {
            sheet.join(samples, notes)?;
        }
        Ok(sheet)
    }

    /// Reads a sample sheet, all of whose columns are annotations.
    pub fn of_samples(path: &Path, options: &Options) -> Result<Self> {
        let (source, notes) = (Source::file(path), &mut Vec::new());
        let known: Vec<&String> = options.annotations().iter().map(|&(_, name)| name).collect();
        let layout = Layout::of(&source, source.open(None, notes)?, &Options::default(), &known)?;
        let roles = vec![Role::Annotation; layout.header.len()];
        // A row of text may be a sample. A row of units names no sample, and so does no harm.
        Self::from_columns(&source, Layout { descriptions: 0, ..layout }, roles, notes)
    }

    fn empty(source: &Source, layout: &Layout, orientation: Orientation) -> Self {
        let (fields, places, names) = Default::default();
        let (source, semicolons) = (source.clone(), layout.stream.semicolons);
        Self { source, fields, places, orientation, names, semicolons }
    }

    fn from_columns(
        source: &Source,
        mut layout: Layout,
        mut roles: Vec<Role>,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let mut sheet = Self::empty(source, &layout, Orientation::Columns);
        if roles[0] == Role::Unused && !layout.numeric[0] {
            // It may hold the samples' names.
            roles[0] = Role::Annotation;
        }
        let needed: Vec<usize> = (0..roles.len()).filter(|&j| roles[j] != Role::Unused).collect();
        if select::far_too_many(needed.len()) {
            return Err(select::too_large(source));
        }
        let field = |&j: &usize| Field {
            name: layout.header[j].clone(),
            role: roles[j],
            cells: StringRecord::new(),
        };
        sheet.fields = needed.iter().map(field).collect();
        sheet.names = layout.header.iter().take(REMEMBERED).cloned().collect();
        let mut skipped: Vec<usize> =
            layout.head.drain(..layout.descriptions).map(|r| r.line).collect();
        for_each_row(source, layout, &mut skipped, |row| {
            for (field, &j) in sheet.fields.iter_mut().zip(&needed) {
                field.cells.push_field(row.cell(j));
            }
            sheet.places.push(row.line);
            sheet.places.len() * needed.len() <= MAX_VALUES
        })?;
        note_skipped(source, &skipped, notes);
        Ok(sheet)
    }

    fn from_rows(
        source: &Source,
        (layout, names_at): (Layout, usize),
        selection: &mut Selection,
        options: &Options,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let mut sheet = Self::empty(source, &layout, Orientation::Rows);
        let body = &layout.head[layout.descriptions..];
        let is_text = |&j: &usize| {
            !layout.numeric[j]
                && body.iter().any(|row| cells::is_text(row.cell(j), &options.missing))
        };
        let named =
            (0..layout.header.len()).filter(|&j| j != names_at && !layout.header[j].is_empty());
        let (text, columns): (Vec<usize>, Vec<usize>) =
            named.filter(|&j| !selection.excludes(&layout.header[j])).partition(is_text);
        notes.push(format!("Read {source} with a row per variable and a column per sample."));
        if !text.is_empty() {
            let list = names::quote_all(text.iter().map(|&j| &layout.header[j]));
            notes.push(format!("Left out the columns of {source} that hold text: {list}."));
        }
        sheet.places = columns.iter().map(|j| j + 1).collect();
        // Like row names, the samples' names are ids unless the user names other ids.
        let corner = &layout.header[names_at];
        let is_id = options.id.as_ref().is_some_and(|id| names::same(corner, id));
        let name = if is_id { corner.clone() } else { String::new() };
        let cells = columns.iter().map(|&j| &layout.header[j]).collect();
        sheet.fields.push(Field { name, role: Role::Annotation, cells });

        let mut skipped = Vec::new();
        for_each_row(source, layout, &mut skipped, |row| {
            let name = cells::label(row.cell(names_at));
            let role = selection.role(&name);
            if sheet.names.len() < REMEMBERED {
                sheet.names.push(name.clone());
            }
            if role != Role::Unused {
                let cells = columns.iter().map(|&j| row.cell(j)).collect();
                sheet.fields.push(Field { name, role, cells });
            }
            let count = sheet.fields.len();
            !select::far_too_many(count) && count * columns.len() <= MAX_VALUES
        })?;
        note_skipped(source, &skipped, notes);
        Ok(sheet)
    }

    /// The number of subjects.
    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// Where a subject is in the file.
    pub fn place(&self, subject: usize) -> String {
        let unit = if self.orientation == Orientation::Rows { "column" } else { "line" };
        format!("{unit} {}", self.places[subject])
    }

    /// The field that a flag names.
    pub fn field(&self, flag: &str, wanted: &str) -> Result<&Field> {
        match names::find(self.fields.iter().map(|field| &field.name[..]), wanted) {
            Some(position) => Ok(&self.fields[position]),
            None => refuse!(
                "{flag} names {}, which {} does not have. It has {}.{}",
                names::quote(wanted),
                self.source,
                names::quote_all(self.names.iter().filter(|name| !name.is_empty())),
                names::suggest(wanted, self.names.iter().map(String::as_str))
            ),
        }
    }

    /// The field of this sample sheet that has the most of these labels, and how many it has.
    pub fn key_for(&self, labels: &[String]) -> Option<(&Field, usize)> {
        let labels: BTreeSet<String> = labels.iter().map(|label| label.to_lowercase()).collect();
        let shared = |field: &Field| {
            let own = field.cells.iter().map(|cell| cells::label(cell).to_lowercase());
            BTreeSet::from_iter(own).intersection(&labels).filter(|x| !x.is_empty()).count()
        };
        // Row names come last among equals, since they may only count the rows.
        let counted = self.fields.iter().rev().map(|field| (field, shared(field)));
        counted.max_by_key(|&(field, count)| (count, !names::is_row_names(&field.name)))
    }

    /// Adds a sample sheet's columns, matching samples by name and never by position.
    fn join(&mut self, samples: &Sheet, notes: &mut Vec<String>) -> Result<()> {
        let own =
            self.fields.iter().enumerate().filter(|(j, f)| *j == 0 || f.role == Role::Annotation);
        let matches = own.filter_map(|(_, field)| {
            let labels: Vec<String> = field.cells.iter().map(cells::label).collect();
            let (key, count) = samples.key_for(&labels).filter(|&(_, count)| count > 0)?;
            Some(((count, !names::is_row_names(&field.name)), key, labels))
        });
        let Some((_, key, labels)) = matches.max_by_key(|found| found.0) else {
            refuse!(
                "no column of {} has the names of the samples in {}, which start {}",
                samples.source,
                self.source,
                names::quote_all(self.fields.iter().take(1).flat_map(|f| f.cells.iter().take(3)))
            );
        };
        let mut rows = HashMap::new();
        for (row, label) in key.cells.iter().map(cells::label).enumerate() {
            if rows.insert(label.clone(), row).is_some() && labels.contains(&label) {
                refuse!("{} lists the sample {} twice", samples.source, names::quote(&label));
            }
        }
        // A sample that the sheet lacks may be there in another letter case.
        let taken: BTreeSet<&String> = labels.iter().collect();
        let spare = key.cells.iter().map(cells::label).zip(0..).filter(|x| !taken.contains(&x.0));
        let spare: HashMap<_, _> = spare.map(|(label, row)| (label.to_lowercase(), row)).collect();
        for label in &labels {
            if let Some(&row) = spare.get(&label.to_lowercase()) {
                rows.entry(label.clone()).or_insert(row);
            }
        }
        let absent: Vec<&String> = labels.iter().filter(|x| !rows.contains_key(*x)).collect();
        if !absent.is_empty() {
            let (count, list) = (names::count(absent.len(), "sample"), names::quote_all(absent));
            notes.push(format!("Left out {count} that {} does not list: {list}.", samples.source));
        }
        let kept: Vec<usize> = (0..self.len()).filter(|&i| rows.contains_key(&labels[i])).collect();
        self.places = kept.iter().map(|&i| self.places[i]).collect();
        for field in &mut self.fields {
            field.cells = kept.iter().map(|&i| &field.cells[i]).collect();
        }
        for field in samples.fields.iter().filter(|field| !names::is_row_names(&field.name)) {
            let cells = kept.iter().map(|&i| &field.cells[rows[&labels[i]]]).collect();
            self.fields.push(Field { name: field.name.clone(), role: Role::Annotation, cells });
        }
        self.names.splice(..0, samples.names.iter().cloned());
        Ok(())
    }
}

/// Where a table with a row per variable has their names: first, unless that column is a sample.
fn column_of_names(source: &Source, layout: &Layout, samples: Option<&Sheet>) -> Result<usize> {
    let corner = &layout.header[..1];
    if samples.and_then(|sheet| sheet.key_for(corner)).is_none_or(|(_, count)| count == 0) {
        return Ok(0);
    }
    match layout.numeric.iter().position(|numeric| !numeric) {
        Some(position) => Ok(position),
        None => refuse!("{source} needs the variables' names in its first column"),
    }
}

/// Visits the body's rows while `visit` says that the table is within the limits.
/// Footnotes and totals at its end are added to `skipped`.
fn for_each_row(
    source: &Source,
    layout: Layout,
    skipped: &mut Vec<usize>,
    mut visit: impl FnMut(&Row) -> bool,
) -> Result<()> {
    let width = layout.header.len();
    let mut held: Vec<Row> = Vec::new();
    for row in layout.head.into_iter().map(Ok).chain(layout.stream.rows) {
        let row = row?;
        let is_footnote = row.filled().nth(1).is_none() && !row.filled().any(cells::is_number);
        let may_be_footer = is_footnote || row.filled().take(1).any(names::is_summary);
        held.push(row);
        if may_be_footer {
            continue;
        }
        for row in held.drain(..) {
            let length = row.cells.len();
            if length < width || (width..length).any(|j| !row.cell(j).is_empty()) {
                refuse!(
                    "{source}, line {}: there are {length} cells where the header has {width}. \
                     Look for a stray separator or quote, or a file that was cut short.",
                    row.line
                );
            }
            if !visit(&row) {
                return Err(select::too_large(source));
            }
        }
    }
    skipped.extend(held.iter().map(|row| row.line));
    Ok(())
}

fn note_skipped(source: &Source, lines: &[usize], notes: &mut Vec<String>) {
    if !lines.is_empty() {
        let list = names::list(lines.iter().map(usize::to_string));
        let count = names::count(lines.len(), "line");
        notes.push(format!("Skipped {count} of units, remarks or totals in {source}: {list}."));
    }
}

/// Refuses a table whose rows are named like its columns, or that is symmetric.
fn refuse_square_matrix(source: &Source, layout: &Layout) -> Result<()> {
    let (header, rows) = (&layout.header, &layout.head);
    let same_names = rows
        .iter()
        .zip(&header[1..])
        .all(|(row, name)| cells::label(row.cell(0)) == *name && name.parse::<u32>().is_err());
    let size = rows.len().min(header.len());
    let is_symmetric = |offset: usize| {
        let entry = |i: usize, j: usize| rows[i].cell(j + offset).chars().take(8);
        let mirrored = |i| (0..i).all(|j| entry(i, j).eq(entry(j, i)));
        size >= 3 && rows.len() == (header.len() - offset).min(200) && (0..size).all(mirrored)
    };
    if (same_names && size >= 2 && header.len() > 2) || is_symmetric(0) || is_symmetric(1) {
        refuse!(
            "{source} looks like a correlation or covariance matrix. The data themselves are \
             needed, with a row per subject."
        );
    }
    Ok(())
}
