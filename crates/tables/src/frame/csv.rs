//! Tables as CSV, for R and for spreadsheets.

use std::borrow::Cow;
use std::path::Path;

use gaussnet_core::table::{Column, Table};

use super::{FileError, write_atomic};

/// Writes a table with a header. Missing values are empty, and numbers keep every digit.
pub fn write_csv(table: &Table, path: &Path) -> Result<(), FileError> {
    write_atomic(path, |file| {
        let mut writer = csv::Writer::from_writer(file);
        writer.write_record(table.columns.iter().map(|(name, _)| inert(name).into_owned()))?;
        for row in 0..table.columns.first().map_or(0, |(_, column)| height(column)) {
            for (_, column) in &table.columns {
                writer.write_field(field(column, row).unwrap_or_default().as_bytes())?;
            }
            writer.write_record(None::<&[u8]>)?;
        }
        writer.flush()
    })
}

fn height(column: &Column) -> usize {
    match column {
        Column::Int(values) => values.len(),
        Column::Float(values) => values.len(),
        Column::Text(values) => values.len(),
        Column::Bool(values) => values.len(),
    }
}

fn field(column: &Column, row: usize) -> Option<Cow<'_, str>> {
    match column {
        Column::Int(values) => values[row].map(|x| x.to_string().into()),
        // Unlike `{}`, this writes 1e-46 with an exponent.
        Column::Float(values) => values[row].map(|x| format!("{x:?}").into()),
        Column::Text(values) => values[row].as_deref().map(inert),
        // R reads only the capitals as logical.
        Column::Bool(values) => values[row].map(|x| if x { "TRUE" } else { "FALSE" }.into()),
    }
}

/// Puts an apostrophe before text that a spreadsheet would run. Names such as `-log10p` and
/// `+ctrl` can call nothing, and stay as they are.
fn inert(text: &str) -> Cow<'_, str> {
    let start = text.trim_start();
    let calls = start.starts_with(['+', '-', '@']) && start.contains(['(', '|', '!']);
    if calls || start.starts_with('=') { format!("'{text}").into() } else { text.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_survive_and_formulas_do_not_run() {
        let text = ["-log10p", "=1+1", "@SUM(A1)", "a,\"b\""].map(|s| Some(s.to_string()));
        let numbers = vec![Some(1e-46), Some(-0.5), None, Some(2.0)];
        let columns =
            vec![("name".into(), Column::Text(text.into())), ("x".into(), Column::Float(numbers))];
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/table.csv");
        write_csv(&Table { columns }, &path).unwrap();
        let expected = "name,x\n-log10p,1e-46\n'=1+1,-0.5\n'@SUM(A1),\n\"a,\"\"b\"\"\",2.0\n";
        assert_eq!(std::fs::read_to_string(path).unwrap(), expected);
    }
}
