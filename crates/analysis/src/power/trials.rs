//! Simulated studies, each given the test that `compare` would give it.

use std::sync::atomic::{AtomicUsize, Ordering};

use gaussnet_core::transform::Transform;
use gaussnet_core::{Error, Estimate, Method, Result, Run, Sample, Seed, Shape};
use gaussnet_generators::{Population, blank_cells};
use gaussnet_metrics::{Statistic, proportion, summarise};
use gaussnet_models::permutation::Permutation;
use rayon::prelude::*;

use super::Point;
use super::populations::Direction;
use crate::Progress;

/// A test rejects if it is among this many of the most extreme labellings. Fewer would cost power.
pub const EXTREME: f64 = 5.0;
/// A group is large from this many subjects, and this many for each variable.
const LARGE: (usize, usize) = (300, 10);

/// Unless their number is given, the studies of each size are as many as fit into this much of the
/// test's [cost](Method::cost), in multiples of the fewest, up to the most.
const BUDGET: f64 = 12.0;
const STUDIES: (usize, usize) = (50, 400);
/// Missing cells multiply that cost by about this.
const COST_OF_GAPS: f64 = 3.0;

/// The permutations with which a test at level `alpha` rejects this many extreme labellings.
pub fn permutations(extreme: f64, alpha: f64) -> usize {
    (extreme / alpha).ceil() as usize - 1
}

/// Studies of populations along one direction.
pub struct Trials<'a> {
    pub direction: &'a Direction,
    pub alpha: f64,
    /// The share of cells that are blanked, completely at random.
    pub missing: f64,
}

/// One study's verdict.
pub struct Trial {
    pub rejects: bool,
    pub evidence: f64,
}

/// What one batch of studies is drawn from.
struct Batch {
    population: Population,
    sizes: [usize; 2],
}

impl Trials<'_> {
    /// Among large groups, power depends only on their size times the squared difference. So they
    /// are stood in for by smaller ones that differ more, as far as populations can.
    fn batch(&self, sizes: [usize; 2], multiple: f64) -> Result<Batch> {
        let large = LARGE.0.max(LARGE.1 * self.direction.pooled.nrows());
        let mut times = (sizes[0].min(sizes[1]) as f64 / large as f64).max(1.0);
        // Near the edge of the possible, Fisher's z grows faster than the difference.
        while times > 1.0 && !self.direction.allows(2.0 * multiple * times.sqrt()) {
            times = (0.7 * times).max(1.0);
        }
        let population = self.direction.sampler(multiple * times.sqrt())?;
        Ok(Batch { population, sizes: sizes.map(|n| (n as f64 / times).round() as usize) })
    }

    fn draw(&self, batch: &Batch, seed: Seed) -> Sample {
        let mut sample = batch.population.draw(&batch.sizes, seed.child("data"));
        if self.missing > 0.0 {
            let whole = sample.groups.clone();
            blank_cells(&mut sample, self.missing, seed);
            // Three subjects stay whole, so that even a tiny group can be analysed.
            for (group, whole) in sample.groups.iter_mut().zip(whole) {
                group.subrows_mut(0, 3).copy_from(whole.subrows(0, 3));
            }
        }
        sample
    }

    /// The values are normal already, and ranking them would only take time.
    fn test(&self, extreme: f64) -> Permutation {
        let permutations = permutations(extreme, self.alpha);
        let transform = Transform::Standardize;
        Permutation { permutations, alpha: self.alpha, transform, ..Permutation::default() }
    }

    fn run<T: Send>(
        &self,
        batch: &Batch,
        (count, seed): (usize, Seed),
        analyse: impl Fn(&Sample, &Run) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let one = |k| analyse(&self.draw(batch, seed.nth(k)), &Run::new(seed.nth(k).child("test")));
        (0..count).into_par_iter().map(one).collect()
    }

    /// The verdicts of `count` studies of populations that differ by this multiple. Their evidence
    /// is rough if they are [`hasty`](Permutation::hasty).
    pub fn verdicts(
        &self,
        sizes: [usize; 2],
        multiple: f64,
        (count, seed): (usize, Seed),
        hasty: bool,
    ) -> Result<Vec<Trial>> {
        let test = Permutation { hasty, ..self.test(EXTREME) };
        self.run(&self.batch(sizes, multiple)?, (count, seed), |sample, run| {
            let Estimate { differential, numbers, .. } = test.verdict(sample, run)?;
            Ok(Trial { rejects: differential == Some(true), evidence: numbers["evidence"] })
        })
    }

    fn affordable(&self, batches: &[[Batch; 2]]) -> usize {
        let (p, paired) = (self.direction.pooled.nrows(), self.direction.persistence.is_some());
        let shape = |[batch, _]: &[Batch; 2]| Shape { p, sizes: batch.sizes.into(), paired };
        let cost: f64 = batches.iter().map(|batch| self.test(EXTREME).cost(&shape(batch))).sum();
        let count = BUDGET / cost / if self.missing > 0.0 { COST_OF_GAPS } else { 1.0 };
        (count as usize / STUDIES.0 * STUDIES.0).clamp(STUDIES.0, STUDIES.1)
    }

    /// The rates at each of these sizes.
    pub fn curve(
        &self,
        sizes: &[[usize; 2]],
        count: Option<usize>,
        seed: Seed,
        progress: &Progress,
    ) -> Result<Vec<Point>> {
        let changed = &self.direction.changed;
        let batches = |&sizes| Ok([self.batch(sizes, 1.0)?, self.batch(sizes, 0.0)?]);
        let batches: Vec<[Batch; 2]> = sizes.iter().map(batches).collect::<Result<_>>()?;
        let count = count.unwrap_or_else(|| self.affordable(&batches));
        let all = count * batches.iter().flatten().map(|batch| batch.sizes[0]).sum::<usize>();
        let done = AtomicUsize::new(0);
        let outcome = |test: &Permutation, with_pairs: bool, sample: &Sample, run: &Run| {
            let found = if with_pairs { test.fit(sample, run) } else { test.verdict(sample, run) }?;
            let rows = sample.groups[0].nrows();
            progress((done.fetch_add(rows, Ordering::Relaxed) + rows) as f64 / all as f64)?;
            let flags = found.differences.first().map(|found| found.graph.flags());
            let named = changed.iter().filter(|&&pair| flags.is_some_and(|flags| flags[pair]));
            let named = with_pairs.then(|| named.count() as f64 / changed.len() as f64);
            Ok((f64::from(found.differential == Some(true)), named))
        };
        // The level is exact with the fewest permutations that can reject.
        let (test, quick) = (Permutation { hasty: true, ..self.test(EXTREME) }, self.test(1.0));
        let point = |(&sizes, [different, equal]): (&[usize; 2], &[Batch; 2])| {
            let seeds = |name: &str| (count, seed.child(name).nth(sizes[0]));
            let analyse =
                |sample: &Sample, run: &Run| outcome(&test, !changed.is_empty(), sample, run);
            let (found, named): (Vec<_>, Vec<_>) =
                self.run(different, seeds("different"), analyse)?.into_iter().unzip();
            let analyse = |sample: &Sample, run: &Run| Ok(outcome(&quick, false, sample, run)?.0);
            let false_positives = self.run(equal, seeds("equal"), analyse)?;
            let named: Vec<f64> = named.into_iter().flatten().collect();
            let rate = |all| proportion(all).ok_or_else(|| Error::failed("nothing was simulated"));
            let one = changed.len() == 1;
            let pair_power =
                summarise(if one { Statistic::Proportion } else { Statistic::MeanShare }, &named);
            Ok(Point {
                sizes,
                power: rate(&found)?,
                pair_power,
                false_positives: rate(&false_positives)?,
            })
        };
        sizes.iter().zip(&batches).map(point).collect()
    }
}
