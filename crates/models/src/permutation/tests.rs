use gaussnet_core::{Covariate, Matrix};
use rand::RngExt;
use rand_distr::ChiSquared;

use super::*;
use crate::pairs::tests::{chain, chains, noise};

fn fit(sample: &Sample, seed: Seed) -> Estimate {
    let method = Permutation { permutations: 99, ..Permutation::default() };
    method.check(&sample.shape()).unwrap();
    method.fit(sample, &Run::new(seed.child("fit"))).unwrap()
}

/// Over 500 samples, a level of 0.05 gives a rate within these bounds but for 1 time in 300.
#[track_caller]
fn assert_level(draw: impl Fn(Seed) -> Sample + Sync) {
    let method = Permutation { permutations: 39, ..Permutation::default() };
    let rejects = |&k: &usize| {
        let run = Run::new(Seed::new(2).nth(k));
        method.verdict(&draw(Seed::new(1).nth(k)), &run).unwrap().differential == Some(true)
    };
    let rate = (0..500).into_par_iter().filter(rejects).count() as f64 / 500.0;
    assert!((0.02..=0.08).contains(&rate), "{rate}");
}

#[test]
fn a_huge_effect_gives_the_smallest_p_value_and_equal_groups_give_one() {
    for paired in [false, true] {
        for seed in (0..10).map(Seed::new) {
            let mut sample = Sample::new(chains([60, 60], 5, [0.9, -0.5], seed).groups, paired);
            assert_eq!(fit(&sample, seed).p_value, Some(0.01));
            sample.groups[1] = sample.groups[0].clone();
            let estimate = fit(&sample, seed);
            assert_eq!(estimate.p_value, Some(1.0));
            assert!(estimate.differences[0].clone().q_value.unwrap().iter().all(|&q| q == 1.0));
        }
    }
}

#[test]
fn a_hasty_test_gives_the_full_tests_verdict_with_fewer_labellings() {
    let (mut disagreements, mut rejections, mut early) = (0, 0, 0);
    for k in 0..600 {
        let sample = chains([60, 60], 6, [0.45, 0.45 - 0.1 * (k % 6) as f64], Seed::new(1).nth(k));
        let [full, hasty] = [false, true].map(|hasty| {
            let method = Permutation { permutations: 99, hasty, ..Permutation::default() };
            method.verdict(&sample, &Run::new(Seed::new(2).nth(k))).unwrap()
        });
        disagreements += usize::from(full.differential != hasty.differential);
        rejections += usize::from(full.differential == Some(true));
        early += usize::from(full.numbers["evidence"] != hasty.numbers["evidence"]);
    }
    assert!(
        disagreements <= 6 && (150..450).contains(&rejections),
        "{disagreements}, {rejections}"
    );
    assert!(early > 400, "{early}");
}

#[test]
fn the_level_holds_when_the_small_group_has_heavy_tails() {
    assert_level(|seed| {
        let (mut sample, mut rng) = (chains([25, 100], 6, [0.3, 0.3], seed), seed.rng());
        for row in sample.groups[0].row_iter_mut() {
            let scale = rng.sample(ChiSquared::<f64>::new(5.0).unwrap()).sqrt();
            row.iter_mut().for_each(|x| *x /= scale);
        }
        sample
    });
}

#[test]
fn the_level_holds_for_pairs_that_are_not_exchangeable() {
    assert_level(|seed| {
        let (first, fresh) = (noise(40, 5, seed.nth(0)), noise(40, 5, seed.nth(1)));
        let second =
            Matrix::from_fn(40, 5, |i, j| 0.8 * first[(i, (j + 1) % 5)] + 0.6 * fresh[(i, j)]);
        Sample::repeated(vec![chain(first, 0.5), chain(second, 0.5)])
    });
}

#[test]
fn the_level_holds_after_adjusting_for_many_covariates() {
    assert_level(|seed| {
        let mut sample = chains([30, 30], 6, [0.4, 0.4], seed);
        let covariates = [0, 1].map(|k| {
            let z = noise(30, 8, seed.child("z").nth(k));
            sample.groups[k] += &z * noise(8, 6, seed.child("effects").nth(k)) * faer::Scale(0.3);
            Vec::from_iter((0..8).map(|j| Covariate::Numeric(z.col_as_slice(j).into())))
        });
        Sample { covariates: covariates.into(), ..sample }
    });
}

/// Four answers, of which the lowest is commoner in each later group.
fn answers(mut sample: Sample) -> Sample {
    let last = sample.groups.len() as f64 - 1.0;
    for (k, group) in sample.groups.iter_mut().enumerate() {
        let answer = |x: f64| (x - 1.2 * k as f64 / last + 1.5).floor().clamp(0.0, 3.0);
        group.col_iter_mut().flat_map(|x| x.iter_mut()).for_each(|x| *x = answer(*x));
    }
    sample
}

#[test]
fn the_level_holds_for_a_shift_against_a_floor_with_an_irrelevant_covariate() {
    assert_level(|seed| {
        let age = |k| noise(150, 1, seed.child("age").nth(k)).col_as_slice(0).to_vec();
        let covariates = (0..2).map(|k| vec![Covariate::Numeric(age(k))]).collect();
        Sample { covariates, ..answers(chains([150, 150], 5, [0.8, 0.8], seed)) }
    });
}

#[test]
fn the_level_holds_when_high_scorers_skip_items_in_one_group() {
    assert_level(|seed| {
        let mut sample = chains([150, 150], 5, [0.7, 0.7], seed);
        for mut row in sample.groups[1].row_iter_mut().filter(|row| row[2] > 0.4) {
            (row[1], row[3]) = (f64::NAN, f64::NAN);
        }
        sample
    });
}

/// Visits that are more alike the closer they are, with these correlations along their chains.
fn visits(n: usize, correlations: &[f64], seed: Seed) -> Sample {
    let mut innovations = noise(n, 6, seed);
    let visit = |(k, &r): (usize, &f64)| {
        innovations = 0.8 * &innovations + 0.6 * noise(n, 6, seed.nth(k));
        chain(innovations.clone(), r)
    };
    Sample::repeated(correlations.iter().enumerate().map(visit).collect())
}

#[test]
fn the_level_holds_for_visits_that_drift_apart_with_ties_and_drop_out() {
    assert_level(|seed| visits(30, &[0.6; 6], seed));
    let stays = |visit: usize, row: usize| row >= 8 * visit;
    assert_level(|seed| answers(visits(60, &[0.6; 4], seed)).select(&[0, 1, 2, 3], stays));
}

#[test]
fn contrasts_and_the_trend_find_the_visit_that_changed() {
    let (seed, sample) = (Seed::new(3), visits(150, &[0.6, 0.6, 0.6, 0.2], Seed::new(3)));
    let estimate = fit(&sample, seed);
    assert!(estimate.p_value == Some(0.01) && estimate.trend_p_value.unwrap() <= 0.05);
    let differs = |d: &gaussnet_core::Difference| d.test.as_ref().unwrap().networks.differs;
    assert_eq!(estimate.differences.len(), 6);
    assert!(estimate.differences.iter().all(|d| differs(d) == (d.groups[1] == 3)));

    let method = Permutation { permutations: 99, reference: Some(4), ..Permutation::default() };
    let against = method.fit(&sample, &Run::new(seed.child("fit"))).unwrap().differences;
    assert_eq!(Vec::from_iter(against.iter().map(|d| d.groups)), [[3, 0], [3, 1], [3, 2]]);
    assert_eq!(against[0].change[0], -estimate.differences[2].change[0]);
}

#[test]
fn units_and_threads_change_nothing() {
    let seed = Seed::new(4);
    let mut sample = answers(chains([30, 45], 12, [0.5, 0.3], seed));
    sample.groups[0][(3, 4)] = f64::NAN;
    let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let expected = pool(1).install(|| fit(&sample, seed));
    sample.groups[1].col_iter_mut().flat_map(|x| x.iter_mut()).for_each(|x| *x = 1e6 * x.exp());
    assert_eq!(pool(3).install(|| fit(&sample, seed)), expected);
}

#[test]
fn tiny_tied_and_wide_samples_give_finite_answers() {
    for seed in (0..150).map(Seed::new) {
        let mut rng = seed.rng();
        let (n, p, paired) = (rng.random_range(5..12), rng.random_range(2..22), rng.random());
        let (r, step) =
            ([0.0, 0.9, 1.0][rng.random_range(0..3)], [1e-9, 1.0, 3.0][rng.random_range(0..3)]);
        let mut sample = Sample::new(chains([n, n], p, [r, 0.9], seed).groups, paired);
        for column in sample.groups.iter_mut().flat_map(Matrix::col_iter_mut) {
            column.iter_mut().for_each(|x| *x = (*x / step).round());
        }
        for _ in 0..rng.random_range(0..3) * n {
            let group = &mut sample.groups[rng.random_range(0..2)];
            group[(rng.random_range(0..n), rng.random_range(0..p))] = f64::NAN;
        }
        let estimate = fit(&sample, seed);
        let difference = estimate.differences[0].clone();
        let mut p_values = difference.p_value.iter().flatten().chain(&estimate.p_value);
        assert!(p_values.all(|p| (0.0..=1.0).contains(p)));
        let test = difference.test.unwrap();
        assert!(test.nodes.iter().all(|node| (0.0..=1.0).contains(&node.q_value)));
        let mut changes = difference.change.iter().zip(difference.interval.unwrap());
        assert!(
            changes
                .all(|(x, [low, high])| (low..=high).contains(x) && x.abs() <= test.change_bound)
        );
    }
}

#[test]
fn settings_that_cannot_work_are_refused() {
    let shape = Shape { p: 5, sizes: vec![20, 20], paired: false };
    let problem = |method: Permutation, shape| method.check(&shape).unwrap_err().to_string();
    let few = Permutation { permutations: 10, ..Permutation::default() };
    assert!(problem(few, shape.clone()).contains("at least 19"));
    assert!(problem(Permutation::default(), Shape { sizes: vec![20], ..shape }).contains("two"));
}
