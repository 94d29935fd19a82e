//! Populations for an effect that the planner states.

use faer::Scale;
use gaussnet_core::linalg::{cholesky, inverse, unit_diagonal};
use gaussnet_core::{Error, Matrix, Result, Seed, pair_index, pairs};
use rand::seq::SliceRandom;

use super::populations::Direction;
use super::trials::Trials;
use super::{Effect, SIZES, curve, evidence};
use crate::Watcher;

/// The partial correlation of neighbours in the network that is assumed without a pilot.
const CHAIN: f64 = 0.25;
/// The most pairs that may be tried in vain.
const PATIENCE: usize = 500;

/// The correlations of that network.
pub fn chain(p: usize) -> Result<Matrix> {
    let entry = |i: usize, j: usize| [1.0, -CHAIN, 0.0][i.abs_diff(j).min(2)];
    Ok(unit_diagonal(&inverse(&Matrix::from_fn(p, p, entry))?))
}

/// From these correlations to ones in which some partial correlations have changed.
///
/// The pairs are random ones that are not edges, and that share as few variables as they can. The
/// test finds a change more easily in an edge or around one variable, so this errs on the safe side.
pub fn direction(
    first: &Matrix,
    effect: Effect,
    persistence: Option<f64>,
    seed: Seed,
) -> Result<Direction> {
    let (p, mut precision) = (first.nrows(), unit_diagonal(&inverse(first)?));
    let mut left: Vec<(usize, usize)> = pairs(p).collect();
    left.shuffle(&mut seed.rng());
    let (mut uses, mut changed, mut failures) = (vec![0; p], Vec::new(), 0);
    while changed.len() < effect.pairs {
        let rank = |&k: &usize| (precision[left[k]].abs() > 0.1, uses[left[k].0] + uses[left[k].1]);
        let Some(next) = (0..left.len()).min_by_key(rank).filter(|_| failures < PATIENCE) else {
            return Err(Error::failed(format!(
                "no network was found in which {} of these {p} variables' partial correlations \
                 change by {}: give a smaller --change, or fewer --changed-edges",
                effect.pairs, effect.change,
            )));
        };
        let (i, j) = left.swap_remove(next);
        let moved = [-effect.change, effect.change].into_iter().map(|step| {
            let mut moved = precision.clone();
            (moved[(i, j)], moved[(j, i)]) = (moved[(i, j)] + step, moved[(i, j)] + step);
            moved
        });
        match moved.into_iter().find(|moved| cholesky(moved).is_ok()) {
            Some(moved) => {
                precision = moved;
                changed.push(pair_index(p, i, j));
                (uses[i], uses[j]) = (uses[i] + 1, uses[j] + 1);
            }
            None => failures += 1,
        }
    }
    let half = (unit_diagonal(&inverse(&precision)?) - first) * Scale(0.5);
    Ok(Direction { pooled: first + &half, steps: [-&half, half], persistence, changed })
}

/// Roughly the size of two equal groups that have 80% power at level 0.05.
pub fn equal_size(
    direction: &Direction,
    effect: Effect,
    seed: Seed,
    watcher: Watcher,
) -> Result<f64> {
    let trials = Trials { direction, alpha: 0.05, missing: 0.0 };
    let progress = watcher("finding the sizes to simulate");
    let start = 20.0 / (effect.change * effect.change * (effect.pairs as f64).sqrt());
    let half = curve::half_point(start, SIZES, 16, |n, count, batch| {
        progress(1.0 - libm::exp2(-0.5 * batch as f64))?;
        let found = trials.verdicts([n as usize; 2], 1.0, (count, seed.nth(batch)), true)?;
        Ok(found.iter().filter(|trial| trial.rejects).count() as f64 / count as f64)
    })?;
    Ok(half * evidence::needed(0.8, 0.05) / evidence::CRITICAL)
}
