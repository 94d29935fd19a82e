//! What a user says about their files.

use std::path::PathBuf;

/// How to read a data set. Messages name each field by the flag given here.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Options {
    /// One file, or one file per group.
    pub files: Vec<PathBuf>,
    /// `--group`: the column that gives each subject's group.
    pub group: Option<String>,
    /// `--levels`: the groups to use, in order. With one file per group, their names.
    pub levels: Vec<String>,
    /// `--id`: the column that identifies subjects. By default, one with a name such as `id`.
    pub id: Option<String>,
    /// `--paired`: every group holds the same subjects.
    pub paired: bool,
    /// `--unpaired`: equal ids in different groups are different subjects.
    pub unpaired: bool,
    /// `--variables`: names, patterns with `*`, ranges `first:last`, or `@FILE` with a name a line.
    /// A name that was split at its commas is put together again. By default, all numeric columns.
    pub variables: Vec<String>,
    /// `--exclude`: columns to leave out, written like `variables`.
    pub exclude: Vec<String>,
    /// `--covariates`: columns to adjust for.
    pub covariates: Vec<String>,
    /// `--categorical`: further covariates, whose numbers are codes for categories.
    pub categorical: Vec<String>,
    /// `--variables-in rows|columns`: needed only where the file leaves it in doubt.
    pub variables_in: Option<Orientation>,
    /// `--samples`: a sample sheet, with a row per sample and columns such as its group.
    pub samples: Option<PathBuf>,
    /// `--sheet`: a workbook's worksheet, or one worksheet per group.
    pub sheets: Vec<String>,
    /// `--header-row`: the line that holds the names, counted from 1.
    pub header_row: Option<usize>,
    /// `--decimal point|comma`: needed only where every number could be read both ways.
    pub decimal: Option<Decimal>,
    /// `--missing`: further ways of writing a missing value, such as `<LOD` or `-99`.
    pub missing: Vec<String>,
    /// Whether two groups are to be compared. There must then be exactly two, and ids that they
    /// share need `paired` or `unpaired`.
    pub comparing: bool,
}

/// Where a table has its variables.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Orientation {
    /// A column per variable and a row per subject.
    Columns,
    /// A row per variable and a column per subject.
    Rows,
}

/// The mark between a number's whole and fractional parts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decimal {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

impl std::str::FromStr for Orientation {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "columns" => Ok(Self::Columns),
            "rows" => Ok(Self::Rows),
            _ => Err("expected `rows` or `columns`"),
        }
    }
}

impl std::str::FromStr for Decimal {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "point" | "." => Ok(Self::Point),
            "comma" | "," => Ok(Self::Comma),
            _ => Err("expected `point` or `comma`"),
        }
    }
}

impl Options {
    /// The covariates of both kinds, in name order.
    pub(super) fn covariate_names(&self) -> Vec<&String> {
        let mut names: Vec<&String> = self.covariates.iter().chain(&self.categorical).collect();
        names.sort();
        names.dedup();
        names
    }

    /// Whether a flag gives this column as the group, the id or a covariate.
    pub(super) fn names(&self, column: &str) -> bool {
        self.annotations().iter().any(|(_, name)| super::names::same(column, name))
    }

    /// The columns that describe subjects, each with the flag that named it.
    pub(super) fn annotations(&self) -> Vec<(&'static str, &String)> {
        let group = self.group.iter().map(|name| ("--group", name));
        let id = self.id.iter().map(|name| ("--id", name));
        let covariates = self.covariate_names().into_iter().map(|name| ("--covariates", name));
        group.chain(id).chain(covariates).collect()
    }
}
