//! A permutation test of whether groups have the same network, and of where they differ.
//!
//! `pool` redraws the groups from latent values, `networks` estimates each one's correlations,
//! `distance` measures how far apart those are, and `combine` turns the measures into one p-value.
//! [`pairs`](crate::pairs) then tests the pairs, nodes and classes of each contrast.

mod combine;
mod distance;
mod networks;
mod pool;

use std::sync::atomic::{AtomicUsize, Ordering};

use gaussnet_core::stats::benjamini_hochberg;
use gaussnet_core::transform::Transform;
use gaussnet_core::{Error, Estimate, Finding, Method, Result, Run, Sample, Seed, Shape, require};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::pairs::Fits;
use combine::Verdict;
use distance::{Alternative, Distances, Ruler};
use pool::Pool;

/// The fewest subjects in a group.
const FEWEST_SUBJECTS: usize = 5;
/// The most groups.
const MOST_GROUPS: usize = 32;
/// The most permutations.
const MOST_PERMUTATIONS: usize = 10_000_000;
/// Permutations that share one random stream and one workspace.
const BLOCK: usize = 50;
/// A hasty test looks at its verdict after each so many labellings.
const GLANCE: usize = 10;
/// It is plain once the observed labelling is the most extreme, with this much evidence.
const OVERWHELMING: f64 = 4.5;

/// The permutation test's settings.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Permutation {
    /// The number of random relabellings. The smallest p-value is 1 / (`permutations` + 1).
    pub permutations: usize,
    /// The networks are called different when the p-value is at most this.
    pub alpha: f64,
    /// The false discovery rate at which contrasts, pairs, nodes and classes are called different.
    pub fdr: f64,
    /// What is done to each group's variables first. The test compares correlations, so `none`
    /// and `standardize` give the same answer.
    pub transform: Transform,
    /// The group, counted from 1, that each other one is contrasted with. Otherwise every two are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<usize>,
    /// Whether to stop once the verdict is plain. The p-value is then rough, and there are no
    /// differences if none could be called. So this is for callers that only count calls.
    #[serde(skip)]
    pub hasty: bool,
}

impl Default for Permutation {
    fn default() -> Self {
        let transform = Transform::NormalScores;
        Self { permutations: 999, alpha: 0.05, fdr: 0.05, transform, reference: None, hasty: false }
    }
}

/// Reports that so many more labellings are done.
type Count<'a> = &'a (dyn Fn(usize) -> Result<()> + Sync);

impl Permutation {
    /// The test of all groups alone: the p-value, its kind and its evidence, as [`fit`](Self::fit)
    /// gives them.
    pub fn verdict(&self, sample: &Sample, run: &Run) -> Result<Estimate> {
        let (pool, count) = (self.pool(sample, run.seed)?, self.counter(1, run));
        Ok(self.estimate(self.test(&pool, Alternative::Any, run.seed, &count)?))
    }

    fn estimate(&self, Verdict { p_value, evidence, kind }: Verdict) -> Estimate {
        Estimate {
            differential: Some(p_value <= self.alpha),
            p_value: Some(p_value),
            kind: Some(kind),
            numbers: [("evidence".into(), evidence)].into(),
            ..Estimate::default()
        }
    }

    /// The transformation, which must at least standardise.
    fn transform(&self) -> Transform {
        if self.transform == Transform::None { Transform::Standardize } else { self.transform }
    }

    fn pool(&self, sample: &Sample, seed: Seed) -> Result<Pool> {
        Pool::new(sample, self.transform(), seed.child("latent"))
    }

    /// The first and second group of each contrast.
    fn contrasts(&self, groups: usize) -> Vec<[usize; 2]> {
        match self.reference {
            Some(number) => {
                (0..groups).filter(|k| k + 1 != number).map(|k| [number - 1, k]).collect()
            }
            None => gaussnet_core::pairs(groups).map(<[usize; 2]>::from).collect(),
        }
    }

    /// Turns counts of labellings into the progress of so many tests.
    fn counter<'a>(&self, tests: usize, run: &Run<'a>) -> impl Fn(usize) -> Result<()> + use<'a> {
        let (done, progress) = (AtomicUsize::new(0), run.progress);
        let all = (tests * (self.permutations + 1)) as f64;
        move |more| progress((done.fetch_add(more, Ordering::Relaxed) + more) as f64 / all)
    }

    /// Judges the distances between the observed groups by those of relabelled ones.
    fn test(&self, pool: &Pool, against: Alternative, seed: Seed, count: Count) -> Result<Verdict> {
        let ruler = Ruler::new(pool, against, self.permutations + 1, seed.child("ruler"))?;
        let (ruler, all) = (&ruler, self.permutations + 1);
        let block = |block: usize| {
            let (mut workspace, mut rng) = (ruler.workspace(), seed.nth(block).rng());
            (block * BLOCK..all.min((block + 1) * BLOCK)).map(move |number| {
                if number > 0 {
                    pool.reseat(&mut workspace.labelling, against.moves(), &mut rng);
                }
                ruler.distances(&mut workspace)
            })
        };
        let blocks = 0..all.div_ceil(BLOCK);
        if self.hasty {
            return Ok(self.until_plain(blocks.flat_map(block)));
        }
        let counted = |number| {
            let distances: Vec<Distances> = block(number).collect();
            count(distances.len()).map(|()| distances)
        };
        Ok(combine::verdict(
            &blocks.into_par_iter().map(counted).collect::<Result<Vec<_>>>()?.concat(),
        ))
    }

    /// Stops when too many labellings are as extreme for the rest to matter (Besag and Clifford
    /// 1991), or when none comes near.
    fn until_plain(&self, mut labellings: impl Iterator<Item = Distances>) -> Verdict {
        let (mut seen, all): (Vec<_>, _) =
            (labellings.by_ref().take(GLANCE).collect(), self.permutations + 1);
        loop {
            seen.extend(labellings.by_ref().take(GLANCE));
            let verdict = combine::verdict(&seen);
            let as_extreme = (verdict.p_value * seen.len() as f64).round();
            let lost = as_extreme > self.alpha * all as f64 + 1.0;
            let won =
                verdict.p_value <= self.alpha.min(self.fdr) && verdict.evidence > OVERWHELMING;
            if lost || won || seen.len() == all {
                return verdict;
            }
        }
    }

    /// The test of all groups, and each contrast's.
    fn tests(&self, sample: &Sample, run: &Run) -> Result<(Estimate, Vec<Verdict>)> {
        let contrasts = self.contrasts(sample.groups.len());
        let several = sample.groups.len() > 2;
        let count = self.counter(if several { contrasts.len() + 2 } else { 1 }, run);
        let pool = self.pool(sample, run.seed)?;
        let overall = self.test(&pool, Alternative::Any, run.seed, &count)?;
        if !several {
            return Ok((self.estimate(overall), vec![overall]));
        }
        let trend = self.test(&pool, Alternative::Trend, run.seed.child("trend"), &count)?;
        let contrast = |&[a, b]: &[usize; 2]| {
            let (groups, seed) = ([a.min(b), a.max(b)], run.seed.child("contrast"));
            let seed = seed.nth(groups[0]).nth(groups[1]);
            self.test(&self.pool(&sample.of_groups(&groups), seed)?, Alternative::Any, seed, &count)
        };
        let verdicts = contrasts.par_iter().map(contrast).collect::<Result<_>>()?;
        Ok((Estimate { trend_p_value: Some(trend.p_value), ..self.estimate(overall) }, verdicts))
    }
}

impl Method for Permutation {
    fn version(&self) -> String {
        "4".into()
    }

    fn describe(&self) -> String {
        let scale = match self.transform {
            Transform::NormalScores => "latent normal scores",
            Transform::None | Transform::Standardize => "standardised values",
        };
        format!(
            "A permutation test on each group's {scale}, with {} relabellings, at level {}. It \
             combines broad and local changes in correlations and in partial correlations. Pairs \
             are called different at a false discovery rate of {}.",
            self.permutations, self.alpha, self.fdr
        )
    }

    fn check(&self, shape: &Shape) -> Result<()> {
        let allowed = (1..=MOST_PERMUTATIONS).contains(&self.permutations);
        require(allowed, "permutations", format!("must be from 1 to {MOST_PERMUTATIONS}"))?;
        for (key, rate) in [("alpha", self.alpha), ("fdr", self.fdr)] {
            require(rate > 0.0 && rate < 1.0, key, "must be between 0 and 1")?;
        }
        let needed = (1.0 / self.alpha).ceil() - 1.0;
        let problem = format!("must be at least {needed} for a p-value to reach {}", self.alpha);
        require(self.permutations as f64 >= needed, "permutations", problem)?;
        let groups = shape.sizes.len();
        if !(2..=MOST_GROUPS).contains(&groups) {
            let problem =
                format!("`permutation` compares two to {MOST_GROUPS} groups, not {groups}");
            return Err(Error::failed(problem));
        }
        let known = self.reference.is_none_or(|number| (1..=groups).contains(&number));
        require(known, "reference", format!("must be a group's number, from 1 to {groups}"))?;
        if shape.p < 2 || shape.sizes.iter().any(|&n| n < FEWEST_SUBJECTS) {
            return Err(Error::failed(format!(
                "`permutation` needs two variables, and {FEWEST_SUBJECTS} subjects in each group"
            )));
        }
        Ok(())
    }

    fn cost(&self, shape: &Shape) -> f64 {
        let (p, groups) = (shape.p as f64, shape.sizes.len());
        let group = shape.sizes.iter().sum::<usize>() as f64 / groups as f64;
        let measured = if groups == 2 { 2 } else { 2 * (groups + self.contrasts(groups).len()) };
        let one = group * p * (3e-9 + 4e-11 * p) + 2e-9 * p * p;
        (self.permutations + 200) as f64 * measured as f64 * one
    }

    fn fit(&self, sample: &Sample, run: &Run) -> Result<Estimate> {
        let fits = || Fits::new(sample, self.transform(), run.seed.child("pairs"));
        let (tests, early) = rayon::join(|| self.tests(sample, run), || (!self.hasty).then(fits));
        let (mut estimate, verdicts) = tests?;
        if self.hasty && estimate.p_value > Some(self.alpha.max(self.fdr)) {
            return Ok(estimate);
        }
        let fits = early.unwrap_or_else(fits)?;
        // Nothing is called different within something that is not.
        let overall = estimate.p_value.unwrap_or(1.0);
        let p_values: Vec<f64> = verdicts.iter().map(|verdict| verdict.p_value).collect();
        let rate = if verdicts.len() == 1 { self.alpha } else { self.fdr };
        let contrasts = self.contrasts(sample.groups.len()).into_iter().zip(verdicts);
        for ((groups, verdict), q_value) in contrasts.zip(benjamini_hochberg(&p_values)) {
            let q_value = q_value.max(overall);
            let networks = Finding { p_value: verdict.p_value, q_value, differs: q_value <= rate };
            estimate.differences.push(fits.difference(groups, networks, verdict.kind, self.fdr));
        }
        Ok(estimate)
    }
}

#[cfg(test)]
mod tests;
