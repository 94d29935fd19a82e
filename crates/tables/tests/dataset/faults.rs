//! Faults in the data themselves give a result with a note, or a named cause.

use gaussnet_core::transform::Transform;

use super::*;

/// The table with one column computed from each row's index and cells.
fn with_column(mut table: Cells, j: usize, value: impl Fn(usize, &[f64]) -> f64) -> Cells {
    for (i, row) in table[1..].iter_mut().enumerate() {
        let numbers: Vec<f64> = row.iter().map(|cell| cell.parse().unwrap_or(0.0)).collect();
        row[j] = value(i, &numbers).to_string();
    }
    table
}

#[test]
fn flat_and_repeated_variables_are_left_out_by_name() {
    let table = tidy(20, 4, 1);
    let clean = load(csv(&columns(&table, &[0, 1, 2, 3, 5])), &grouped()).unwrap();
    let cases = [
        (with_column(table.clone(), 4, |i, x| if i < 20 { x[4] } else { 3.0 }), "group `b`"),
        (with_column(table.clone(), 4, |i, _| f64::from(i == 3)), "but for one"),
        (with_column(table.clone(), 4, |_, x| x[2]), "same as `x1`"),
        (with_column(table.clone(), 4, |_, x| x[3].exp()), "same as `x2`"),
    ];
    for (table, cause) in cases {
        let data = load(csv(&table), &grouped()).unwrap();
        assert_same(&data, &clean);
        assert_eq!(data.file_order, [0, 1, 2]);
        assert_says(&data.notes.join(" "), &["`x3`", cause]);
    }
}

#[test]
fn a_sum_of_other_variables_is_refused_with_its_terms() {
    let table = with_column(tidy(20, 5, 2), 5, |_, x| x[2] + x[4]);
    assert_refused(csv(&table), &grouped(), &["`x4` is a linear combination of `x1`, `x3`,"]);
    assert!(load(csv(&table), &Options { exclude: strings(&["x4"]), ..grouped() }).is_ok());
}

#[test]
fn extreme_scales_and_few_subjects_give_the_same_finite_sample() {
    let table = tidy(8, 20, 3);
    let scaled =
        with_column(with_column(table.clone(), 2, |_, x| 1e-6 * x[2]), 3, |_, x| 1e6 * x[3]);
    let sample = |table| load(csv(table), &paired()).unwrap().sample(Transform::default()).unwrap();
    assert_eq!(sample(&table), sample(&scaled));
    assert!(sample(&table).groups.iter().all(|group| group.ncols() == 20 && group.is_all_finite()));
    assert_refused(csv(&tidy(4, 3, 3)), &grouped(), &["`a` has 4 subjects"]);
}

#[test]
fn a_correlation_matrix_is_refused() {
    let row = |i: i32| (0..6).map(|j| 0.5_f64.powi((i - j).abs()).to_string()).collect();
    let names = strings(&["a", "b", "c", "d", "e", "f"]);
    let mut table: Cells = std::iter::once(names.clone()).chain((0..6).map(row)).collect();
    assert_refused(csv(&table), &Options::default(), &["correlation"]);
    table[1..].iter_mut().zip(names).for_each(|(row, name)| row.insert(0, name));
    assert_refused(csv(&table), &grouped(), &["correlation"]);
}

#[test]
fn missing_values_are_counted_and_a_subject_loses_both_rows() {
    let mut table = tidy(10, 3, 4);
    for (row, column, marker) in [(1, 2, "NA"), (2, 2, ""), (13, 3, "NaN"), (14, 2, "-Inf")] {
        table[row][column] = marker.into();
    }
    let data = load(csv(&table), &paired()).unwrap();
    assert_eq!((data.groups[0].ids.len(), &data.groups[0].ids), (6, &data.groups[1].ids));
    let parts =
        ["4 missing", "`x1` (3)", "`NA` (1)", "empty (1)", "`NaN`", "`-Inf`", "4 of 10", "`s3`"];
    assert_says(&data.notes.join(" "), &parts);
    assert_eq!(load(csv(&table), &grouped()).unwrap().groups[0].ids.len(), 8);
}

#[test]
fn repeated_unmatched_and_shared_ids_are_named() {
    let mut table = tidy(8, 3, 5);
    let comparing = Options { comparing: true, ..grouped() };
    assert_refused(csv(&table), &comparing, &["`id`", "`s0`", "--paired", "--unpaired"]);
    assert!(!load(csv(&table), &Options { unpaired: true, ..comparing }).unwrap().paired);
    table[3][0] = "other".into();
    let data = load(csv(&table), &paired()).unwrap();
    assert_eq!(data.groups[1].ids.len(), 7);
    assert_says(&data.notes.join(" "), &["`other`", "`s2`"]);
    table[3][0] = "s5".into();
    assert_refused(csv(&table), &paired(), &["`s5`", "line 4 and line 7"]);
}

#[test]
fn a_comparison_needs_two_of_the_groups() {
    let text = csv(&tidy(8, 3, 6)).replacen(",b,", ",B,", 1);
    assert_refused(&text, &paired(), &["`B` (1)", "--levels"]);
    let data = load(&text, &Options { levels: strings(&["b", "a"]), ..paired() }).unwrap();
    assert_eq!(data.groups[0].name, "b");
    assert_says(&data.notes.join(" "), &["`B` (1)"]);
    assert_refused(&text, &Options { levels: strings(&["a", "c"]), ..paired() }, &["`c`"]);
}

#[test]
fn files_of_one_group_each_are_matched_by_name() {
    let (table, folder) = (tidy(8, 3, 7), TempDir::new().unwrap());
    let second = columns(&[&table[..1], &table[9..]].concat(), &[4, 2, 0, 3]);
    let first = write(&folder, "a.csv", csv(&columns(&table[..9], &[0, 2, 3, 4])));
    let files = vec![first, write(&folder, "b.csv", csv(&second))];
    let options = Options { files, group: None, ..paired() };
    assert_same(&read(&options).unwrap(), &load(csv(&table), &paired()).unwrap());
    write(&folder, "b.csv", csv(&second).replace("x2", "X_2"));
    assert_says(&read(&options).unwrap_err().to_string(), &["`x2`", "`X_2`", "b.csv"]);
}
