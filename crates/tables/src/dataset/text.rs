//! Delimited text.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use csv::{ErrorKind, ReaderBuilder, StringRecord};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::source::{Row, Source, Stream};
use super::{Error, Result, cells};

/// Streams the rows of UTF-8 text, or of text with a byte-order mark.
pub fn open(source: &Source, bytes: impl Read + 'static) -> Result<Stream> {
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    let mut text = BufReader::new(LineFeeds { inner: decoded, after_return: false });
    let mut start = Vec::new();
    for line in 0..200 {
        if line < 4 || start.len() < 1 << 20 {
            text.read_until(b'\n', &mut start).map_err(|e| source.unreadable(e))?;
        }
    }
    let separator = separator(&start);
    let rows = rows(source.clone(), Cursor::new(start).chain(text), separator);
    Ok(Stream { rows: Box::new(rows), starts_with_header: false, semicolons: separator == b';' })
}

fn rows(source: Source, text: impl Read, separator: u8) -> impl Iterator<Item = Result<Row>> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(separator).buffer_capacity(1 << 16);
    // With a line feed after every record, the reader's position is always one line past it.
    let mut reader = builder.from_reader(text.chain(&b"\n"[..]));
    let mut cells = StringRecord::new();
    std::iter::from_fn(move || {
        let outcome = reader.read_record(&mut cells);
        let line = reader.position().line() as usize - 1;
        match outcome {
            Ok(false) => None,
            Ok(true) if separator == b' ' => {
                Some(Ok(Row { line, cells: cells.iter().filter(|c| !c.is_empty()).collect() }))
            }
            Ok(true) => Some(Ok(Row { line, cells: cells.clone() })),
            Err(error) if matches!(error.kind(), ErrorKind::Utf8 { .. }) => {
                Some(Err(Error(format!(
                    "{source}, line {line}: this is not UTF-8 text. Save the table as \
                     \"CSV UTF-8\", xlsx or Parquet."
                ))))
            }
            Err(error) => Some(Err(source.unreadable(error))),
        }
    })
}

/// The separator that splits most lines and leaves the most numbers.
/// Spaces occur inside names, so they are the last resort.
fn separator(start: &[u8]) -> u8 {
    let score = |separator| {
        let source = Source::file("".as_ref());
        let rows: Vec<Row> = rows(source, start, separator).flatten().collect();
        // The upper rows may be titles.
        let rows = &rows[rows.len() / 2..];
        let split = rows.iter().filter(|row| row.cells.len() > 1).count();
        let cells = rows.iter().flat_map(|row| row.filled().take(100));
        let numbers = cells.filter(|cell| cells::is_number(cell)).count();
        (2 * split > rows.len()).then_some((numbers, split, separator != b',', separator))
    };
    [b',', b';', b'\t', b'|'].into_iter().filter_map(score).max().map_or(b' ', |best| best.3)
}

/// Text in which every kind of line end is a line feed, so that lines can be counted.
struct LineFeeds<R> {
    inner: R,
    after_return: bool,
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.inner.read(buffer)?;
            if !self.after_return && !buffer[..length].contains(&b'\r') {
                return Ok(length);
            }
            let mut kept = 0;
            for k in 0..length {
                let byte = buffer[k];
                buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                kept += usize::from(!(self.after_return && byte == b'\n'));
                self.after_return = byte == b'\r';
            }
            if kept > 0 || length == 0 {
                return Ok(kept);
            }
        }
    }
}
