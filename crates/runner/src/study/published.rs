//! Published values, matched to a study's cells and methods.

use std::collections::BTreeMap;

use gaussnet_core::results::Published;
use serde_json::Value;

use super::{Study, spells};
use crate::{Error, Result};

/// The columns that are not data settings. The first three are required.
const COLUMNS: [&str; 8] =
    ["method", "metric", "value", "network", "lower", "upper", "table", "note"];

impl Study {
    /// Reads the file that `published` names. A row belongs to each cell that has its settings
    /// and each method that has its name; other rows are another study's.
    pub fn published(&self) -> Result<Vec<Published>> {
        let Some(name) = &self.published else { return Ok(Vec::new()) };
        let path = self.file.folder.join(name);
        let fail = |cause| Error::Study(format!("published values in {}: {cause}", path.display()));
        let reader = csv::ReaderBuilder::new().trim(csv::Trim::All).from_path(&path);
        self.match_rows(reader.map_err(|error| fail(error.to_string()))?).map_err(fail)
    }

    fn match_rows(&self, mut reader: csv::Reader<std::fs::File>) -> Parsed<Vec<Published>> {
        let header = reader.headers().map_err(|error| error.to_string())?.clone();
        let names: Vec<String> = header.iter().map(str::to_lowercase).collect();
        if let Some(name) = COLUMNS[..3].iter().find(|name| !names.iter().any(|n| n == *name)) {
            return Err(format!("the first line, split at commas, has no column `{name}`"));
        }
        let settings = self.settings_named(&names)?;
        let mut published = Vec::new();
        for record in reader.records() {
            let record = record.map_err(|error| error.to_string())?;
            let given = |(_, text): &(&str, &str)| !matches!(*text, "" | "NA");
            let row = Row(names.iter().map(String::as_str).zip(&record).filter(given).collect());
            if row.0.is_empty() {
                continue;
            }
            let line = record.position().map_or(0, csv::Position::line);
            let entry = row.entry().map_err(|cause| format!("line {line}: {cause}"))?;
            for job in &self.jobs {
                let method = &self.methods[job.method];
                let named = [&method.name, &method.family].iter().any(|n| *n == row.text("method"));
                if named && settings.iter().all(|(name, of)| row.allows(name, &of[job.cell])) {
                    published.push(Published {
                        cell: job.cell,
                        method: job.method,
                        ..entry.clone()
                    });
                }
            }
        }
        if published.is_empty() {
            tracing::warn!("no published value has one of this study's methods and cells");
        }
        Ok(published)
    }

    /// The columns that are data settings.
    fn settings_named<'a>(&self, names: &'a [String]) -> Parsed<Vec<Setting<'a>>> {
        let column = |name: &'a String| {
            let values: Vec<_> = self.cells.iter().map(|cell| cell.setting(name)).collect();
            if values.iter().all(Option::is_none) {
                return Err(format!("the column `{name}` is no data setting of this study"));
            }
            Ok((name.as_str(), values))
        };
        let is_setting = |name: &&String| !name.is_empty() && !COLUMNS.contains(&name.as_str());
        names.iter().filter(is_setting).map(column).collect()
    }
}

type Parsed<T> = std::result::Result<T, String>;

/// A data setting's name, and its value in each cell.
type Setting<'a> = (&'a str, Vec<Option<Value>>);

/// A line's fields that are not empty, by column.
struct Row<'a>(BTreeMap<&'a str, &'a str>);

impl Row<'_> {
    fn text(&self, column: &str) -> &str {
        self.0.get(column).unwrap_or(&"")
    }

    fn number(&self, column: &str) -> Parsed<Option<f64>> {
        let parse = |text: &&str| {
            let number = text.parse().ok().filter(|x: &f64| x.is_finite());
            number.ok_or_else(|| format!("`{column}` is `{text}`, not a number such as 0.95"))
        };
        self.0.get(column).map(parse).transpose()
    }

    /// An empty field allows any level.
    fn allows(&self, setting: &str, level: &Option<Value>) -> bool {
        self.0.get(setting).is_none_or(|text| level.as_ref().is_some_and(|v| spells(text, v)))
    }

    fn entry(&self) -> Parsed<Published> {
        if let Some(column) = COLUMNS[..3].iter().find(|column| !self.0.contains_key(*column)) {
            return Err(format!("`{column}` is empty"));
        }
        Ok(Published {
            table: self.text("table").into(),
            network: self.text("network").into(),
            metric: self.text("metric").into(),
            value: self.number("value")?.unwrap_or_default(),
            interval: self.number("lower")?.zip(self.number("upper")?).map(Into::into),
            note: self.text("note").into(),
            ..Published::default()
        })
    }
}
