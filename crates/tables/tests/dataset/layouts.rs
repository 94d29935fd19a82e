//! Each way of saving a table gives the clean file's result, or an error that names the cause.

use std::io::Write;

use gaussnet_tables::dataset::{Decimal, MAX_VARIABLES, Orientation, Square};
use polars::prelude::{Column, DataFrame, ParquetWriter};

use super::*;

pub fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn parquet(table: &[Vec<String>]) -> Vec<u8> {
    let column = |cells: Vec<String>| {
        let numbers: Result<Vec<f64>, _> = cells[1..].iter().map(|cell| cell.parse()).collect();
        let name = cells[0].as_str().into();
        match numbers {
            Ok(numbers) => Column::new(name, numbers),
            Err(_) => Column::new(name, &cells[1..]),
        }
    };
    let columns = transposed(table).into_iter().map(column).collect();
    let mut bytes = Vec::new();
    let mut frame = DataFrame::new(table.len() - 1, columns).unwrap();
    ParquetWriter::new(&mut bytes).finish(&mut frame).unwrap();
    bytes
}

#[test]
fn values_land_in_their_group_and_variable() {
    let text = "g,b,a\nu,5,1\nv,1,9\nu,3,2\nv,2,7\nu,4,3\nv,4,8\nu,1,5\nv,3,6\nu,9,4\nv,0,5\n";
    let data = load(text, &Options { group: Some("g".into()), ..Options::default() }).unwrap();
    assert_eq!((data.variables, data.file_order), (strings(&["a", "b"]), vec![1, 0]));
    assert_eq!(data.sample.groups[0].col_as_slice(0), [1.0, 2.0, 3.0, 4.0, 5.0]);
    assert_eq!(data.sample.groups[0].col_as_slice(1), [5.0, 3.0, 4.0, 9.0, 1.0]);
    assert_eq!(data.sample.groups[1].col_as_slice(1), [0.0, 3.0, 2.0, 4.0, 1.0]);
    assert_eq!(data.notes, ["Used 2 variables: `b`, `a`."]);
}

#[test]
fn usual_ways_of_saving_give_the_clean_result() {
    let table = tidy(8, 3, 1);
    let text = csv(&table);
    let (header, body) = text.split_once('\n').unwrap();
    let numbered: String =
        body.lines().zip(1..).map(|(line, k)| format!("\"{k}\",{line}\n")).collect();
    let texts = [
        joined(&table, ";").replace('.', ","),
        joined(&table, "\t").replace('.', ","),
        joined(&table, "|"),
        joined(&table, "   "),
        joined(&table, ", "),
        text.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\""))).collect(),
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace('\n', ",\n\n"),
        text.replace('-', "−"),
        format!("\u{feff}{}", text.trim_end()),
        format!("sep=,\nStudy 4, visit 2\n\n{text},,,,\nTotal,,1,2,3\nValues are in mg\n"),
        format!(",,panel,,\n{header}\n,,mg,mg,g\n{body}"),
        format!("\"\",{header}\n{numbered}"),
        format!("{header}\n{numbered}"),
        format!("count,{header}\n{numbered}"),
    ];
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let clean = load(&text, &paired()).unwrap();
    for bytes in
        texts.map(String::into_bytes).into_iter().chain([gzip(&text), parquet(&table), utf16])
    {
        let found = load(&bytes, &paired());
        assert_same(
            &found.unwrap_or_else(|e| panic!("{e}\n{}", String::from_utf8_lossy(&bytes))),
            &clean,
        );
    }
}

#[test]
fn a_laboratory_workbook_and_typed_parquet_give_the_clean_result() {
    let row = |i: usize| {
        let (x1, x2) = ((i * 7 % 11) as f64 + 0.5, (i * i % 13) as f64 / 4.0);
        format!("{},{x1},{x2},{}\n", ["a", "b"][i % 2], i * 5 % 17)
    };
    let text = String::from("group,x1,x2,x3\n") + &(0..12).map(row).collect::<String>();
    let clean = load(text, &grouped()).unwrap();
    assert_same(&load(include_bytes!("typed.parquet"), &grouped()).unwrap(), &clean);
    let workbook = include_bytes!("report.xlsx");
    let data = load(workbook, &grouped()).unwrap();
    assert_same(&data, &clean);
    assert_says(&data.notes.join(" "), &["`Results`", "6, 7, 8", "`date`"]);
    assert_refused(workbook, &Options { sheets: strings(&["Data"]), ..grouped() }, &["`Notes`"]);
}

#[test]
fn variables_in_rows_take_groups_from_a_row_or_a_sample_sheet() {
    let mut table = tidy(8, 4, 2);
    let clean = load(csv(&table), &paired()).unwrap();
    table.iter_mut().enumerate().for_each(|(i, row)| row.insert(0, format!("array{i}")));
    assert_same(&load(csv(&transposed(&table)), &paired()).unwrap(), &clean);

    let folder = TempDir::new().unwrap();
    let features = csv(&transposed(&columns(&table, &[0, 3, 4, 5, 6])));
    let mut sheet = columns(&table, &[2, 0, 1]);
    sheet[1..].reverse();
    let options = Options { samples: Some(write(&folder, "samples", csv(&sheet))), ..paired() };
    assert_same(&load(&features, &options).unwrap(), &clean);
    assert_same(&load(csv(&columns(&table, &[0, 3, 4, 5, 6])), &options).unwrap(), &clean);

    assert_same(&load(features.replace("array", "ARRAY"), &options).unwrap(), &clean);
    let mut names_last = transposed(&columns(&table, &[0, 3, 4, 5, 6]));
    names_last.iter_mut().for_each(|row| row.rotate_left(1));
    assert_same(&load(csv(&names_last), &options).unwrap(), &clean);

    let mut with_ages = sheet.clone();
    for (k, row) in with_ages.iter_mut().enumerate() {
        row.push(["age", "about 40", "40"][k.min(2)].into());
    }
    write(&folder, "samples", csv(&with_ages));
    assert_same(&load(&features, &options).unwrap(), &clean);

    write(&folder, "samples", csv(&sheet[..16]));
    assert_says(&load(&features, &options).unwrap().notes.join(" "), &["`array1`", "`s0`"]);
    write(&folder, "samples", csv(&sheet).replace("array2,", "array1,"));
    assert_refused(&features, &options, &["`array1` twice"]);
}

#[test]
fn variables_are_chosen_by_name_pattern_range_or_file() {
    let folder = TempDir::new().unwrap();
    let list = format!("@{}", write(&folder, "list", "x10\r\n\r\n1,6-diol\r\n").display());
    let text = csv(&tidy(8, 12, 3)).replacen("x5", "\"1,6-diol\"", 1);
    let choose = |variables: &[&str], exclude: &[&str]| {
        let (variables, exclude) = (strings(variables), strings(exclude));
        load(&text, &Options { variables, exclude, ..grouped() })
            .map(|data| data.variables.join(" "))
    };
    assert_eq!(choose(&["x1*"], &["x11"]).unwrap(), "x1 x10 x12");
    assert_eq!(choose(&["x7:x9", "x2", "x2"], &[]).unwrap(), "x2 x7 x8 x9");
    assert_eq!(choose(&["1", "6-diol", "x3"], &[]).unwrap(), "1,6-diol x3");
    assert_eq!(choose(&[&list], &[]).unwrap(), "1,6-diol x10");
    assert_says(&choose(&["x1", "X2"], &[]).unwrap_err(), &["`X2`", "Did you mean `x2`"]);
    assert_says(&choose(&["x9:x7"], &[]).unwrap_err(), &["`x9:x7`"]);
    assert_says(&choose(&[], &["y"]).unwrap_err(), &["--exclude", "`y`"]);
}

#[test]
fn an_array_is_refused_but_a_subset_of_it_is_read() {
    let mut table =
        columns(&tidy(3, 2 * MAX_VARIABLES + 9, 4), &Vec::from_iter(1..2 * MAX_VARIABLES + 11));
    table[0].iter_mut().enumerate().for_each(|(j, name)| *name = format!("cg{j:08}"));
    table.iter_mut().enumerate().for_each(|(i, row)| row[0] = format!("array{i}"));
    let subset =
        Options { variables: strings(&["cg00004000", "cg00003000"]), ..Options::default() };
    let clean = load(csv(&columns(&table, &[0, 3000, 4000])), &Options::default()).unwrap();
    let tall = transposed(&table);
    for bytes in [csv(&table).into_bytes(), gzip(&csv(&tall)), parquet(&tall)] {
        assert_refused(&bytes, &Options::default(), &["4000", "--variables @FILE"]);
        assert_same(&load(&bytes, &subset).unwrap(), &clean);
    }
}

#[test]
fn ambiguous_files_name_the_flag_that_settles_them() {
    let text = "a;b\n1,200;3\n2,500;1\n1,700;4\n3,100;2\n900;9\n";
    assert_refused(text, &Options::default(), &["`1,200`", "--decimal"]);
    for (decimal, largest) in [(Decimal::Point, 3100.0), (Decimal::Comma, 900.0)] {
        let data = load(text, &Options { decimal: Some(decimal), ..Options::default() }).unwrap();
        assert_eq!(data.sample.groups[0][(4, 0)], largest);
    }

    let table = columns(&tidy(5, 3, 5), &[2, 3, 4]);
    let text = format!("long,full,names\n{}", csv(&table));
    assert_refused(&text, &Options::default(), &["1, 2", "--header-row"]);
    let data = load(&text, &Options { header_row: Some(2), ..Options::default() }).unwrap();
    assert_eq!(data.variables, ["x1", "x2", "x3"]);
    assert_refused(csv(&table[1..]), &Options::default(), &["no header"]);
}

#[test]
fn a_table_that_may_be_transposed_is_not_guessed_at() {
    let mut table = tidy(20, 5, 6);
    table.iter_mut().enumerate().for_each(|(i, row)| row[0] = format!("v{i}"));
    table[0][0].clear();
    let table = columns(&table, &[0, 2, 3, 4, 5, 6]);
    let text = csv(&transposed(&table));
    assert_refused(&text, &Options::default(), &["--variables-in rows"]);
    let options = Options { variables_in: Some(Orientation::Rows), ..Options::default() };
    assert_same(&load(text, &options).unwrap(), &load(csv(&table), &Options::default()).unwrap());
}

#[test]
fn bad_cells_and_rows_are_located() {
    let mut table = tidy(8, 3, 7);
    table[4][3] = "lost".into();
    let text = csv(&table).replace('\n', "\r\n\r\n");
    assert_refused(&text, &grouped(), &["line 9", "`lost`", "`x2`", "--missing"]);
    let data = load(&text, &Options { missing: strings(&["lost"]), ..grouped() }).unwrap();
    assert_eq!(missing_cells(&data), 1);
    table[4].pop();
    assert_refused(csv(&table), &grouped(), &["line 5", "4 cells"]);
    assert_refused([1, 2, 0, 3].repeat(99), &grouped(), &["not a table", "--encoding"]);
    assert_refused(gzip(&"1,".repeat(2_100_000)), &grouped(), &["line 1", "2 million cells"]);
    assert_refused("", &grouped(), &["no rows"]);
    let zipped = gzip(&csv(&tidy(300, 3, 7)));
    assert_refused(&zipped[..zipped.len() - 20], &grouped(), &["cannot read"]);
    assert_refused(csv(&tidy(8, 3, 7)).replace("group", "groups"), &grouped(), &["mean `groups`"]);
}

#[test]
fn classes_come_from_any_column_of_an_annotation() {
    let (mut data, folder) =
        (load(csv(&tidy(8, 3, 8)), &grouped()).unwrap(), TempDir::new().unwrap());
    data.classify(&write(&folder, "genes", "x1\tGFI1\nx2\t\nx3\tAHRR\n"), None).unwrap();
    assert_eq!(
        (&data.classes, &data.sample.classes),
        (&strings(&["AHRR", "GFI1"]), &vec![Some(1), None, Some(0)])
    );
    let path = write(&folder, "genes", "gene,probe,chr\nA,x3,1\nB,x2,1\nC,x1,7\n");
    data.classify(&path, Some("chr")).unwrap();
    assert_eq!(data.sample.classes, [Some(1), Some(0), Some(0)]);
    assert_says(&data.classify(&path, Some("arm")).unwrap_err().to_string(), &["`arm`", "`chr`"]);
}

#[test]
fn square_matrices_are_read_with_or_without_names() {
    let folder = TempDir::new().unwrap();
    let read =
        |text: &str| Square::read(&write(&folder, "matrix", text)).map_err(|e| e.to_string());
    let texts = [
        ("1,0.5\n2,3\n", ""),
        ("a,b\n1,0.5\n2,3\n", "a b"),
        ("7,9\n1,0.5\n2,3\n", "7 9"),
        ("\"\",a,b\na,1,0.5\nb,2,3\n", "a b"),
        ("\"\",V1,V2\n1,1,0.5\n2,2,3\n", "V1 V2"),
        (",0,1\n0,1,0.5\n1,2,3\n", "0 1"),
        ("7 9\n7 1 0.5\n9 2 3\n", "7 9"),
        ("Covariances\n\na;b;\n1;0,5;\n2;3;\n", "a b"),
    ];
    for (text, names) in texts {
        let square = read(text).unwrap();
        assert_eq!(square.values, faer::mat![[1.0, 0.5], [2.0, 3.0]], "{text}");
        assert_eq!(square.names.join(" "), names);
    }
    assert_says(&read("a,b,c\n1,0.5,0\n0.5,1,0\n").unwrap_err(), &["not a square"]);
    assert_says(&read("a,b\nNA,0.5\n2,3\n").unwrap_err(), &["line 2", "`NA`"]);
    assert_says(&read("a,b,c\nNA,1,0\n1,3,1\n0,1,3\n").unwrap_err(), &["line 2", "`NA`"]);
    assert_says(&read(",a,b\nb,1,0.5\na,2,3\n").unwrap_err(), &["another order"]);
}
