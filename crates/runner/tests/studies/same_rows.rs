//! The same rows, however a study is split or extended.

use gaussnet_runner::replay::{Agreement, cells_matching, replay};

use crate::toy::{BASE, Out, Release, parse_as, study};

const ROW: [&str; 9] =
    ["p", "n", "method", "replicate", "network", "data_seed", "fit_seed", "brier", "seen"];

#[test]
fn threads_and_shards_change_nothing() {
    let study = study(&BASE.replace("replicates = 10", "replicates = 30"));
    let expected = Out::of(&study).results();
    for (threads, shards) in [(1, 0), (2, 0), (8, 0), (0, 1), (0, 7), (0, 100)] {
        let out = Out::new();
        (1..=shards).rev().for_each(|number| out.shard(&study, number, shards));
        if threads > 0 {
            out.execute(&study, &out.missing(&study), threads);
        }
        assert_eq!(out.missing(&study).fits(), 0);
        study.run(out.path()).unwrap();
        assert_eq!(out.results(), expected, "{threads} threads, {shards} shards");
    }
}

#[test]
fn overlapping_writers_leave_no_duplicate() {
    let (study, out) = (study(BASE), Out::new());
    std::thread::scope(|scope| {
        for (number, count) in [(1, 2), (1, 2), (2, 2), (1, 3)] {
            let (study, out) = (&study, &out);
            scope.spawn(move || out.shard(study, number, count));
        }
    });
    study.run(out.path()).unwrap();
    assert_eq!(out.results(), Out::of(&study).results());
}

#[test]
fn every_method_sees_the_same_data_whatever_the_others_are() {
    let before = Out::of(&study(BASE)).rows("replicates.parquet", &ROW);
    let (head, a, b) = match BASE.split("[[method]]").collect::<Vec<_>>()[..] {
        [head, a, b] => (head, a, b),
        _ => unreachable!(),
    };
    let reordered = [head, "\nkind = 'guess'\niterations = 5\n", b, a].join("[[method]]");
    let after = Out::of(&study(&reordered)).rows("replicates.parquet", &ROW);
    assert!(before.iter().all(|row| after.contains(row)));
    let data_of = |method: &str| -> Vec<_> {
        after.iter().filter(|row| row[2] == method).map(|row| (&row[5], &row[8])).collect()
    };
    assert_eq!(data_of("a").len(), 80);
    assert_eq!(data_of("a"), data_of("guess"));
}

#[test]
fn only_new_work_runs() {
    let out = Out::of(&study(BASE));
    for (old, new, fits) in [
        ("replicates = 10", "replicates = 20", 80),
        ("replicates = 10", "replicates = 4", 0),
        ("[50, 100]", "[50, 75, 100]", 40),
        ("p = [3, 5]\nn = [50, 100]", "n = [100, 50]\np = [5, 3]", 0),
        ("scale = 0.1", "scale = 0.10", 0),
        ("scale = 0.1", "scale = 0.1\nempty = false", 0),
        ("name = \"b\"", "name = \"renamed\"", 0),
        ("shift = 0.25", "shift = [0.25, 1]", 40),
        ("seed = 7", "seed = 8", 80),
    ] {
        assert!(BASE.contains(old));
        assert_eq!(out.missing(&study(&BASE.replace(old, new))).fits(), fits, "{new}");
    }
    for replicates in ["replicates = 20", "replicates = 4"] {
        let changed = study(&BASE.replace("replicates = 10", replicates));
        changed.run(out.path()).unwrap();
        assert_eq!(out.results(), Out::of(&changed).results());
    }
}

#[test]
fn other_settings_and_versions_are_neither_mixed_in_nor_lost() {
    let (first, changed) = (study(BASE), study(&BASE.replace("0.25", "0.5")));
    let out = Out::of(&first);
    let expected = out.results();
    changed.run(out.path()).unwrap();
    assert_eq!(out.results(), Out::of(&changed).results());
    assert_eq!(out.store().index(&changed).unwrap().other_rows, 40);

    let newer = parse_as(BASE, Release { version: 2, ..Release::default() }).unwrap();
    assert_eq!(out.missing(&newer).fits(), 80);
    assert_eq!(Out::of(&newer).results(), expected, "a version is no part of a seed");

    assert_eq!(out.missing(&first).fits(), 0);
    first.run(out.path()).unwrap();
    assert_eq!(out.results(), expected);
}

#[test]
fn charts_rerun_only_first_replicates_and_change_no_result() {
    let (out, charted) = (Out::of(&study(BASE)), study(&format!("charts = true\n{BASE}")));
    let expected = out.results();
    assert_eq!(out.missing(&charted).fits(), 8);
    let results = charted.run(out.path()).unwrap();
    assert!(results.outcomes.iter().all(|outcome| outcome.charts[0].lines[0].x == [2.0]));
    assert_eq!((out.missing(&charted).fits(), out.results()), (0, expected));
}

#[test]
fn a_replicate_replays_alone_and_a_drifted_method_is_caught() {
    let text = BASE.replace("replicates = 10", "replicates = 100");
    let study = study(&text);
    let out = Out::of(&study);
    let index = out.store().index(&study).unwrap();
    assert_eq!(
        (cells_matching(&study, "p=5,n=50.0"), cells_matching(&study, "3")),
        (vec![2], vec![2])
    );

    let replayed = replay(&study, &index, 2, 99, |_| true).unwrap();
    assert!(
        replayed.fits.len() == 2 && replayed.fits.iter().all(|it| it.agreement == Agreement::Same)
    );
    replayed.export(out.path()).unwrap();
    assert_eq!(out.text("data.csv").lines().count(), 101);
    assert!(out.text("truth.csv").starts_with("network,from,to\nx1,V1,V2\nx1,V2,V3\n"));

    let drifted = parse_as(&text, Release { drifted: true, ..Release::default() }).unwrap();
    let replayed = replay(&drifted, &index, 2, 99, |name| name == "b").unwrap();
    assert!(
        matches!(replayed.fits[..], [ref fit] if matches!(fit.agreement, Agreement::Different(_)))
    );
}

#[test]
fn paired_differences_cancel_what_the_data_share() {
    let out = Out::of(&study(&format!("reference = 'b'\n{BASE}")));
    let rows = out.rows("differences.parquet", &["metric", "method", "reference", "value", "mcse"]);
    let seen: Vec<_> = rows.iter().filter(|row| row[0] == "seen").collect();
    assert_eq!(seen.len(), 4);
    for row in seen {
        let (value, mcse): (f64, f64) = (row[3].parse().unwrap(), row[4].parse().unwrap());
        assert!(row[1..3] == ["a", "b"] && (value + 0.25).abs() < 1e-12 && mcse < 1e-12, "{row:?}");
    }
}
