//! Any file as a stream of rows of text.

use std::fmt;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use csv::StringRecord;
use flate2::bufread::MultiGzDecoder;

use super::select::Selection;
use super::{Error, Options, Result, cells, parquet, refuse, text, workbook};

/// One row of a file.
pub struct Row {
    /// The line or row number that an editor or a spreadsheet shows.
    pub line: usize,
    pub cells: StringRecord,
}

impl Row {
    /// A cell without its padding. Past the row's end, cells are empty.
    pub fn cell(&self, index: usize) -> &str {
        cells::trimmed(self.cells.get(index).unwrap_or(""))
    }

    /// The cells that are not empty.
    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(cells::trimmed).filter(|cell| !cell.is_empty())
    }
}

/// An open table.
pub struct Stream {
    pub rows: Box<dyn Iterator<Item = Result<Row>>>,
    /// Whether the format guarantees that the first row is the header.
    pub starts_with_header: bool,
    /// Whether this is text separated by semicolons.
    pub semicolons: bool,
}

/// A file, or one worksheet of it.
#[derive(Clone)]
pub struct Source {
    pub path: PathBuf,
    pub worksheet: Option<String>,
    /// The name of its group, when each source holds one.
    pub name: String,
}

impl Source {
    /// A file, named without its folder and extensions.
    pub fn file(path: &Path) -> Self {
        let gzip = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("gz"));
        let unzipped = if gzip { path.with_extension("") } else { path.into() };
        let name = cells::label(&unzipped.file_stem().unwrap_or_default().to_string_lossy());
        Self { path: path.into(), worksheet: None, name }
    }

    /// The sources that the options list, with distinct names.
    pub fn all(options: &Options) -> Result<Vec<Self>> {
        let mut sources: Vec<Self> = options.files.iter().map(|path| Self::file(path)).collect();
        match (&mut sources[..], &options.sheets[..]) {
            ([], _) => refuse!("no data file was given"),
            (_, []) => {}
            (files, [sheet]) => {
                files.iter_mut().for_each(|file| file.worksheet = Some(sheet.clone()))
            }
            ([file], sheets) => {
                let of_sheet = |name: &String| Self {
                    worksheet: Some(name.clone()),
                    name: name.clone(),
                    ..file.clone()
                };
                sources = sheets.iter().map(of_sheet).collect();
            }
            _ => refuse!("give several files or several worksheets with --sheet, not both"),
        }
        if sources.len() > 1 && options.group.is_none() && options.levels.len() == sources.len() {
            let chooses = |level: &String| sources.iter().any(|source| &source.name == level);
            if !options.levels.iter().all(chooses) {
                let levels = options.levels.iter().map(|level| cells::label(level));
                sources.iter_mut().zip(levels).for_each(|(source, level)| source.name = level);
            }
        }
        if (1..sources.len()).any(|k| sources[..k].iter().any(|s| s.name == sources[k].name)) {
            for (k, source) in sources.iter_mut().enumerate() {
                source.name = format!("{} ({})", source.name, k + 1);
            }
        }
        Ok(sources)
    }

    /// Opens the table, whose first bytes tell its format. Empty rows are skipped.
    /// A columnar file uses the `selection` to leave most of a large table unread.
    pub fn open(&self, selection: Option<&Selection>, notes: &mut Vec<String>) -> Result<Stream> {
        let mut file = BufReader::new(File::open(&self.path).map_err(|e| self.unreadable(e))?);
        let mut stream = match file.fill_buf().map_err(|e| self.unreadable(e))? {
            [0x1f, 0x8b, ..] => text::open(self, MultiGzDecoder::new(file))?,
            [b'P', b'A', b'R', b'1', ..] => self.guarded(|| parquet::open(self, selection))?,
            [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
                self.guarded(|| workbook::open(self, notes))?
            }
            _ if self.worksheet.is_some() => {
                refuse!("--sheet is for workbooks, and {} is not one", self.path.display())
            }
            _ => text::open(self, file)?,
        };
        let is_empty = |row: &Result<Row>| row.as_ref().is_ok_and(|r| r.filled().next().is_none());
        stream.rows = Box::new(stream.rows.filter(move |row| !is_empty(row)));
        Ok(stream)
    }

    /// The libraries for binary formats panic on some damaged files.
    fn guarded(&self, open: impl FnOnce() -> Result<Stream>) -> Result<Stream> {
        catch_unwind(AssertUnwindSafe(open)).map_err(|_| self.unreadable("the file is damaged"))?
    }

    /// The error for a failure below the level of tables.
    pub fn unreadable(&self, cause: impl fmt::Display) -> Error {
        Error(format!("cannot read {self}: {cause}"))
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.path.display())?;
        self.worksheet.iter().try_for_each(|name| write!(f, " (worksheet `{name}`)"))
    }
}
