//! Tables as Parquet, through polars.

use std::fs::File;
use std::io;
use std::path::Path;

use gaussnet_core::table::{Column, Table};
use polars::prelude as pl;
use polars::prelude::{IntoColumn, NewChunkedArray, SerReader};

use super::{FileError, write_atomic};

/// Writes a table.
pub fn write_parquet(table: &Table, path: &Path) -> Result<(), FileError> {
    write_frames(std::iter::once(frame_of(table)), path)
}

/// Writes tables with the same columns as one file, holding only one of them at a time.
/// There must be at least one, which may have no rows.
pub fn write_parquet_batches(
    batches: impl Iterator<Item = Table>,
    path: &Path,
) -> Result<(), FileError> {
    write_frames(batches.map(|table| frame_of(&table)), path)
}

/// Reads a table. Columns of other types than those of [`Column`] are widened or read as text.
pub fn read_parquet(path: &Path) -> Result<Table, FileError> {
    let read = || {
        let frame = pl::ParquetReader::new(File::open(path)?).finish().map_err(io_error)?;
        let named = |column: &pl::Column| Ok((column.name().to_string(), column_of(column)?));
        let columns = frame.columns().iter().map(named).collect::<pl::PolarsResult<_>>();
        Ok(Table { columns: columns.map_err(io_error)? })
    };
    read().map_err(FileError::on("read", path))
}

fn write_frames(
    mut frames: impl Iterator<Item = pl::PolarsResult<pl::DataFrame>>,
    path: &Path,
) -> Result<(), FileError> {
    write_atomic(path, |file| {
        let write = || {
            let first = frames.next().unwrap_or_else(|| Ok(pl::DataFrame::empty()))?;
            // Snappy is the codec that every reader has.
            let mut writer = pl::ParquetWriter::new(file)
                .with_compression(pl::ParquetCompression::Snappy)
                .with_statistics(pl::StatisticsOptions::empty())
                .set_parallel(false)
                .batched(first.schema())?;
            for frame in std::iter::once(Ok(first)).chain(frames) {
                writer.write_batch(&frame?)?;
            }
            writer.finish()
        };
        write().map(drop).map_err(io_error)
    })
}

fn frame_of(table: &Table) -> pl::PolarsResult<pl::DataFrame> {
    let columns = table.columns.iter().map(|(name, column)| {
        let name = name.as_str().into();
        match column {
            Column::Int(x) => pl::Int64Chunked::from_slice_options(name, x).into_column(),
            Column::Float(x) => pl::Float64Chunked::from_slice_options(name, x).into_column(),
            Column::Text(x) => pl::StringChunked::from_slice_options(name, x).into_column(),
            Column::Bool(x) => pl::BooleanChunked::from_slice_options(name, x).into_column(),
        }
    });
    pl::DataFrame::new_infer_height(columns.collect())
}

fn column_of(column: &pl::Column) -> pl::PolarsResult<Column> {
    let kind = column.dtype();
    Ok(if kind.is_bool() {
        Column::Bool(column.bool()?.iter().collect())
    } else if kind.is_integer() {
        Column::Int(column.cast(&pl::DataType::Int64)?.i64()?.iter().collect())
    } else if kind.is_float() {
        Column::Float(column.cast(&pl::DataType::Float64)?.f64()?.iter().collect())
    } else {
        let text = column.cast(&pl::DataType::String)?;
        Column::Text(text.str()?.iter().map(|value| value.map(String::from)).collect())
    })
}

fn io_error(error: pl::PolarsError) -> io::Error {
    io::Error::other(error.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_type_comes_back_with_its_missing_values() {
        let table = Table {
            columns: vec![
                ("int".into(), Column::Int(vec![Some(i64::MAX), None])),
                ("float".into(), Column::Float(vec![None, Some(0.1)])),
                ("text".into(), Column::Text(vec![Some("=é".into()), None])),
                ("bool".into(), Column::Bool(vec![None, Some(true)])),
            ],
        };
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("table.parquet");
        write_parquet(&table, &path).unwrap();
        assert_eq!(read_parquet(&path).unwrap(), table);
    }
}
