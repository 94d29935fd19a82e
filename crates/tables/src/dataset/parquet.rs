//! Parquet files, of which only the wanted rows and columns are decoded.
//!
//! This uses polars' decoder directly: its data frames would need a build feature for each of
//! R's factors, small integers and dates.

use std::fs::File;
use std::io::{Cursor, Read, Seek, SeekFrom};

use csv::StringRecord;
use polars::prelude::PolarsResult;
use polars_arrow::array::{Array, BooleanArray, PrimitiveArray, Utf8ViewArray};
use polars_arrow::datatypes::{ArrowDataType, Field};
use polars_parquet::read::schema::parquet_to_arrow_schema;
use polars_parquet::read::{
    BasicDecompressor, FileMetadata, Filter, PageReader, column_iter_to_arrays, read_metadata,
};

use super::select::{self, Selection};
use super::source::{Row, Source, Stream};
use super::{MAX_VALUES, Result, names, refuse};

/// Streams the header, then the rows.
pub fn open(source: &Source, selection: Option<&Selection>) -> Result<Stream> {
    let mut file = File::open(&source.path).map_err(|e| source.unreadable(e))?;
    let metadata = read_metadata(&mut file).map_err(|e| source.unreadable(e))?;
    let schema = parquet_to_arrow_schema(metadata.schema().fields());
    let mut fields: Vec<&Field> = schema.iter_values().filter(|f| !f.dtype.is_nested()).collect();
    // pandas stores row names last.
    fields.sort_by_key(|field| !names::is_row_names(&field.name));
    let height = metadata.num_rows;
    if height > MAX_VALUES || fields.is_empty() {
        refuse!("{source} has {height} rows and {} columns of single values", fields.len());
    }
    let read = |field, rows: &[usize]| match column(&file, &metadata, field, rows) {
        Ok(cells) if cells.len() == rows.len() => Ok(cells),
        Ok(_) => Err(source.unreadable("the file is damaged")),
        Err(error) => Err(source.unreadable(error)),
    };
    let header = |fields: &[&Field]| Vec::from_iter(fields.iter().map(|f| f.name.to_string()));

    let mut rows: Vec<usize> = (0..height).collect();
    if let Some(selection) = selection.filter(|selection| selection.is_subset()) {
        let wanted = selection.wanted(&header(&fields));
        if wanted.chooses_any {
            fields = wanted.positions.iter().map(|&j| fields[j]).collect();
        } else {
            let labels: Vec<String> = read(fields[0], &rows)?.iter().map(Into::into).collect();
            let wanted = selection.wanted(&labels);
            rows = if wanted.chooses_any { wanted.positions } else { rows };
        }
    }
    if rows.len() * fields.len() > MAX_VALUES || select::far_too_many(rows.len().min(fields.len()))
    {
        return Err(select::too_large(source));
    }
    let columns = fields.iter().map(|field| read(field, &rows)).collect::<Result<Vec<_>>>()?;
    let body = rows.into_iter().enumerate().map(move |(i, row)| Row {
        line: row + 1,
        cells: columns.iter().map(|cells| &cells[i]).collect(),
    });
    let rows = std::iter::once(Row { line: 0, cells: header(&fields).into() }).chain(body).map(Ok);
    Ok(Stream { rows: Box::new(rows), starts_with_header: true, semicolons: false })
}

/// One column's cells in the given rows, which are in increasing order.
fn column(
    mut file: &File,
    metadata: &FileMetadata,
    field: &Field,
    mut rows: &[usize],
) -> PolarsResult<StringRecord> {
    let (mut cells, mut start) = (StringRecord::new(), 0);
    for group in &metadata.row_groups {
        let end = start + group.num_rows().min(metadata.num_rows);
        let here;
        (here, rows) = rows.split_at(rows.partition_point(|&row| row < end));
        let chunk = group.columns_under_root_iter(&field.name).and_then(|mut all| all.next());
        if let Some(chunk) = chunk.filter(|_| !here.is_empty()) {
            let (place, mut bytes) = (chunk.byte_range(), Vec::new());
            file.seek(SeekFrom::Start(place.start))?;
            file.take(place.end - place.start).read_to_end(&mut bytes)?;
            let mut mask = vec![false; end - start];
            here.iter().for_each(|row| mask[row - start] = true);
            let pages = PageReader::new(Cursor::new(bytes.into()), chunk, vec![], usize::MAX);
            let (arrays, _) = column_iter_to_arrays(
                vec![BasicDecompressor::new(pages, vec![])],
                vec![&chunk.descriptor().descriptor.primitive_type],
                field.clone(),
                Some(Filter::new_masked(mask.into())),
            )?;
            arrays.iter().for_each(|array| append(&**array, &mut cells));
        }
        start = end;
    }
    Ok(cells)
}

/// Writes each value as the text that a CSV file would have.
fn append(array: &dyn Array, cells: &mut StringRecord) {
    let suffix = match array.dtype() {
        ArrowDataType::Decimal(_, scale) => format!("e-{scale}"),
        // Dates and times are stored as numbers, and must not pass for variables.
        ArrowDataType::Date32 | ArrowDataType::Timestamp(..) => " (date)".into(),
        _ => String::new(),
    };
    macro_rules! append_as {
        ($($kind:ty),*) => {$(
            if let Some(values) = array.as_any().downcast_ref::<$kind>() {
                let texts = values.iter().map(|x| x.map_or("NA".into(), |x| format!("{x}{suffix}")));
                return cells.extend(texts);
            }
        )*};
    }
    type Of<T> = PrimitiveArray<T>;
    append_as!(Of<f64>, Of<f32>, Utf8ViewArray, BooleanArray, Of<i128>);
    append_as!(Of<i64>, Of<i32>, Of<i16>, Of<i8>, Of<u64>, Of<u32>, Of<u16>, Of<u8>);
    cells.extend(std::iter::repeat_n("", array.len()));
}
