//! Cells become numbers, and the sources become one list of subjects.

use std::collections::{BTreeMap, BTreeSet};

use super::select::{self, Role};
use super::sheet::{Field, Sheet};
use super::{Decimal, MAX_VARIABLES, Options, Result, cells, names, refuse};

/// One row of the data: a subject, or one of its visits.
pub struct Subject {
    /// Where it is, such as `line 7`.
    pub place: String,
    pub group: Option<String>,
    pub id: Option<String>,
    /// The variables' values, NaN where missing.
    pub values: Vec<f64>,
    /// The covariates' cells, `None` where missing. Numbers are written with a decimal point.
    pub covariates: Vec<Option<String>>,
    /// How each missing value was written.
    pub markers: Vec<String>,
}

/// All rows of all sources.
pub struct Subjects {
    /// The variables, as the first source lists them.
    pub variables: Vec<String>,
    /// Each covariate's name, and whether it is numeric.
    pub covariates: Vec<(String, bool)>,
    /// How messages refer to the ids, if there are any.
    pub ids: Option<String>,
    /// The groups' order, if each source is one.
    pub sources: Vec<String>,
    pub rows: Vec<Subject>,
}

impl Subjects {
    pub fn of(sheets: Vec<Sheet>, options: &Options, notes: &mut Vec<String>) -> Result<Self> {
        for (flag, name) in options.annotations() {
            sheets.iter().try_for_each(|sheet| sheet.field(flag, name).map(drop))?;
        }
        let fields = sheets.iter().map(|sheet| variables(sheet, options, notes));
        let fields = align(&sheets, fields.collect::<Result<_>>()?)?;
        let by_source = sheets.len() > 1 && options.group.is_none();
        let mut subjects = Self {
            variables: fields[0].iter().map(|field| field.name.clone()).collect(),
            covariates: covariates(&sheets, options, notes)?,
            ids: None,
            sources: sheets.iter().filter(|_| by_source).map(|s| s.source.name.clone()).collect(),
            rows: Vec::new(),
        };
        for (sheet, fields) in sheets.iter().zip(&fields) {
            subjects.append(sheet, fields, sheets.len() > 1, options)?;
        }
        Ok(subjects)
    }

    fn append(
        &mut self,
        sheet: &Sheet,
        fields: &[&Field],
        several: bool,
        options: &Options,
    ) -> Result<()> {
        let mut covariates = Vec::new();
        for (name, numeric) in &self.covariates {
            let field = sheet.field("--covariates", name)?;
            // A sample sheet need not write numbers as the data file does.
            let parser = numeric.then(|| Parser::new(sheet, &[field], options)).transpose()?;
            covariates.push((field, parser));
        }
        let parser = Parser::new(sheet, fields, options)?;
        let group = options.group.as_ref().map(|name| sheet.field("--group", name)).transpose()?;
        let id = id_field(sheet, options)?;
        if let Some(field) = id {
            let unnamed = names::is_row_names(&field.name);
            self.ids =
                Some(if unnamed { "the samples' names".into() } else { names::quote(&field.name) });
        }
        let label = |field: &Field, i: usize| {
            (!cells::is_missing(&field.cells[i], &options.missing))
                .then(|| cells::label(&field.cells[i]))
        };
        for i in 0..sheet.len() {
            let values: Vec<f64> =
                fields.iter().map(|f| parser.value(f, i)).collect::<Result<_>>()?;
            let absent = fields.iter().zip(&values).filter(|(_, value)| value.is_nan());
            let markers = absent.map(|(field, _)| field.cells[i].to_string()).collect();
            let covariate = |(field, parser): &(&Field, Option<Parser>)| match parser {
                Some(parser) => {
                    parser.value(field, i).map(|x| x.is_finite().then(|| x.to_string()))
                }
                None => Ok(label(field, i)),
            };
            let whole = if several { &sheet.source.name } else { "all" };
            let of_source = if several { format!(" of {}", sheet.source) } else { String::new() };
            self.rows.push(Subject {
                place: sheet.place(i) + &of_source,
                group: group.map_or(Some(whole.into()), |field| label(field, i)),
                id: id.and_then(|field| label(field, i)),
                values,
                covariates: covariates.iter().map(covariate).collect::<Result<_>>()?,
                markers,
            });
        }
        Ok(())
    }
}

/// Reads the numbers of one sheet.
struct Parser<'a> {
    sheet: &'a Sheet,
    decimal: Decimal,
    missing: &'a [String],
    /// The user's missing values that are numbers, so that -99 also matches -99.0.
    codes: Vec<f64>,
}

impl<'a> Parser<'a> {
    fn new(sheet: &'a Sheet, fields: &[&Field], options: &'a Options) -> Result<Self> {
        let all = fields.iter().flat_map(|field| &field.cells);
        let decimal = match options
            .decimal
            .map_or_else(|| cells::decimal_mark(all, sheet.semicolons), Ok)
        {
            Ok(decimal) => decimal,
            Err(cell) => refuse!(
                "in {}, the mark in {} could be a decimal mark or a thousands separator. Say which \
                 the decimal mark is, with --decimal point or --decimal comma.",
                sheet.source,
                names::quote(cell)
            ),
        };
        let codes = options.missing.iter().filter_map(|code| code.trim().parse().ok()).collect();
        Ok(Self { sheet, decimal, missing: &options.missing, codes })
    }

    /// A subject's value, or NaN if it is missing.
    fn value(&self, field: &Field, subject: usize) -> Result<f64> {
        let cell = &field.cells[subject];
        match cells::number(cell, self.decimal) {
            Some(value) if !self.codes.contains(&value) => Ok(value),
            None if !cells::is_missing(cell, self.missing) => {
                let advice = match cells::is_number(cell) {
                    true => "Its decimal mark differs from the others'.",
                    false => "If it marks a missing value, name it with --missing.",
                };
                refuse!(
                    "{}, {}: {} in {} is not a number. {advice} --exclude leaves out a variable.",
                    self.sheet.source,
                    self.sheet.place(subject),
                    names::quote(cell),
                    names::quote(&field.name)
                )
            }
            _ => Ok(f64::NAN),
        }
    }
}

/// Whether a field has some numbers, and at least as many as it has texts.
fn is_mostly_numbers(field: &Field, missing: &[String]) -> bool {
    let numbers = field.cells.iter().filter(|cell| cells::is_number(cell));
    let numbers = numbers.take(field.cells.len() / 2 + 1).count();
    let texts = || field.cells.iter().filter(|cell| cells::is_text(cell, missing)).count();
    numbers > 0 && (2 * numbers >= field.cells.len() || numbers >= texts())
}

/// Whether a field only counts the rows, from 0 or 1.
fn counts_rows(field: &Field) -> bool {
    (0..2).any(|start| field.cells.iter().zip(start..).all(|(cell, k)| cell.parse() == Ok(k)))
}

/// The sheet's variables. The other candidates get a note.
fn variables<'a>(
    sheet: &'a Sheet,
    options: &Options,
    notes: &mut Vec<String>,
) -> Result<Vec<&'a Field>> {
    let source = &sheet.source;
    if sheet.len() == 0 {
        refuse!("{source} has no rows of data");
    }
    let mut left_out: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    let mut variables = Vec::new();
    let id = id_field(sheet, options)?.map(|field| &field.name);
    let is_spare_id = |field: &Field| {
        names::is_id(&field.name) && Some(&field.name) != id && !options.names(&field.name)
    };
    for (position, field) in sheet.fields.iter().enumerate() {
        let is_empty = || field.cells.iter().all(|cell| cells::is_missing(cell, &options.missing));
        let is_numeric = || is_mostly_numbers(field, &options.missing);
        let reason = match field.role {
            Role::Annotation if field.name.is_empty() && position > 0 && is_numeric() => "no name",
            Role::Annotation if is_spare_id(field) && is_numeric() => "an id's name",
            Role::Annotation | Role::Unused => continue,
            _ if is_empty() => "no values",
            Role::Candidate if !is_numeric() => "text",
            Role::Candidate if names::is_date(&field.name) => "dates",
            Role::Candidate if sheet.len() >= 8 && counts_rows(field) => "only row numbers",
            Role::Candidate | Role::Variable => {
                variables.push(field);
                continue;
            }
        };
        left_out.entry(reason).or_default().push(&field.name);
    }
    let mut reasons = String::new();
    for (reason, list) in left_out {
        let (count, list) = (names::count(list.len(), "field"), names::quote_all(list));
        notes.push(format!("Left out {count} of {source} with {reason}: {list}."));
        reasons += &format!(" These have {reason}: {list}.");
    }
    let mut seen = BTreeSet::new();
    if let Some(field) = variables.iter().find(|field| !seen.insert(&field.name)) {
        refuse!("{source} has two variables named {}. Rename one.", names::quote(&field.name));
    }
    match variables.len() {
        count @ 0..2 => refuse!(
            "a network needs two or more numeric variables, and {source} has {count}.{reasons}"
        ),
        count if count > MAX_VARIABLES => Err(select::too_large(source)),
        _ => Ok(variables),
    }
}

/// Puts every sheet's variables in the first one's order.
fn align<'a>(sheets: &[Sheet], fields: Vec<Vec<&'a Field>>) -> Result<Vec<Vec<&'a Field>>> {
    let by_name = |fields: &[&'a Field]| -> BTreeMap<&'a str, &'a Field> {
        fields.iter().map(|field| (&field.name[..], *field)).collect()
    };
    let first = by_name(&fields[0]);
    let aligned = sheets.iter().zip(&fields).map(|(sheet, own)| {
        let own = by_name(own);
        let sides = [(&sheets[0], &first, &own), (sheet, &own, &first)];
        let differences = sides.iter().filter_map(|(sheet, here, there)| {
            let only = names::quote_all(here.keys().filter(|name| !there.contains_key(*name)));
            (!only.is_empty()).then(|| format!("Only {} has numbers for {only}. ", sheet.source))
        });
        match differences.collect::<String>() {
            text if text.is_empty() => Ok(fields[0].iter().map(|f| own[&f.name[..]]).collect()),
            text => refuse!("the variables differ. {text}Rename them, or choose the shared ones with --variables."),
        }
    });
    aligned.collect()
}

/// The covariates' names, and whether each is numeric.
fn covariates(
    sheets: &[Sheet],
    options: &Options,
    notes: &mut Vec<String>,
) -> Result<Vec<(String, bool)>> {
    let mut covariates = Vec::new();
    for name in options.covariate_names() {
        let field = sheets[0].field("--covariates", name)?;
        let coded = options.categorical.contains(name) || names::is_categorical(name);
        covariates.push((field.name.clone(), !coded && is_mostly_numbers(field, &options.missing)));
    }
    if !covariates.is_empty() {
        let described = covariates.iter().map(|(name, numeric)| {
            format!("{} ({})", names::quote(name), if *numeric { "numeric" } else { "categorical" })
        });
        notes.push(format!("Adjusted each group for {}.", names::list(described)));
    }
    Ok(covariates)
}

/// The field that the user named as the id, or else the likeliest one.
fn id_field<'a>(sheet: &'a Sheet, options: &Options) -> Result<Option<&'a Field>> {
    if let Some(name) = &options.id {
        return sheet.field("--id", name).map(Some);
    }
    let distinct = |field: &Field| field.cells.iter().collect::<BTreeSet<_>>().len();
    let could_be_id = |&(position, field): &(usize, &Field)| {
        let numbered = || field.cells.iter().all(|cell| cell.parse::<u64>().is_ok());
        let labels_rows = position == 0 && names::is_row_names(&field.name) && !numbered();
        field.role == Role::Annotation
            && (labels_rows || names::is_id(&field.name))
            && !options.names(&field.name)
            && !names::is_categorical(&field.name)
    };
    // Of a sample's id and its subject's, the subject's repeats.
    let fields = sheet.fields.iter().enumerate().filter(could_be_id).map(|(_, field)| field);
    Ok(fields.filter(|field| distinct(field) > 2).min_by_key(|field| distinct(field)))
}
