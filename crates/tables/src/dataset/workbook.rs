//! Excel and OpenDocument workbooks.

use std::io::Cursor;

use calamine::{Data, Range, Reader, open_workbook_auto_from_rs};

use super::source::{Row, Source, Stream};
use super::{Result, cells, names, refuse};

/// Streams the chosen worksheet, or else the first that has a table of numbers.
pub fn open(source: &Source, notes: &mut Vec<String>) -> Result<Stream> {
    let bytes = std::fs::read(&source.path).map_err(|e| source.unreadable(e))?;
    let mut workbook = open_workbook_auto_from_rs(Cursor::new(&bytes[..])).map_err(|_| {
        source.unreadable("it is a damaged workbook, or an archive to unpack first")
    })?;
    let all = workbook.sheet_names();
    let mut read = |name: &str| workbook.worksheet_range(name).map_err(|e| source.unreadable(e));
    if let Some(wanted) = &source.worksheet {
        let Some(found) = names::find(all.iter().map(String::as_str), wanted) else {
            refuse!("{source} does not exist. The worksheets are {}.", names::quote_all(&all));
        };
        return Ok(stream(read(&all[found])?));
    }
    for name in &all {
        let range = read(name)?;
        if has_numbers(&range) {
            if all.len() > 1 {
                notes.push(format!(
                    "Read the worksheet {} of {source}. --sheet chooses among {}.",
                    names::quote(name),
                    names::quote_all(&all)
                ));
            }
            return Ok(stream(range));
        }
    }
    Ok(stream(all.first().map_or(Ok(Range::empty()), |name| read(name))?))
}

fn has_numbers(range: &Range<Data>) -> bool {
    let numbers = |row: &[Data]| row.iter().filter(|cell| cells::is_number(&text(cell))).count();
    range.rows().filter(|row| numbers(row) >= 2).nth(1).is_some()
}

fn stream(range: Range<Data>) -> Stream {
    let first_line = range.start().map_or(0, |(row, _)| row as usize) + 1;
    let rows = (0..range.height())
        .map(move |i| Ok(Row { line: first_line + i, cells: range[i].iter().map(text).collect() }));
    Stream { rows: Box::new(rows), starts_with_header: false, semicolons: false }
}

fn text(cell: &Data) -> String {
    match cell {
        // A date is stored as a number, and must not pass for a variable.
        Data::DateTime(date) => {
            let (year, month, day, hour, minute, ..) = date.to_ymd_hms_milli();
            let time =
                if hour + minute > 0 { format!(" {hour:02}:{minute:02}") } else { "".into() };
            format!("{year}-{month:02}-{day:02}{time}")
        }
        _ => cell.to_string(),
    }
}
