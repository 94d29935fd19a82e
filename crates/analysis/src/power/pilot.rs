//! From a pilot study to populations that a larger study can be planned on.
//!
//! A pilot's groups differ by the true difference plus noise, and the noise alone grows with the
//! number of pairs. So its difference gives only a direction. How far to go along it follows from
//! the pilot's evidence, and from simulated pilots of the same size. Those are complete and normal,
//! so whatever ties and gaps cost the real pilot is carried into the plan.

use faer::Scale;
use gaussnet_core::latent::Latent;
use gaussnet_core::linalg::{dot, inverse, unit_diagonal};
use gaussnet_core::stats::normal_quantile;
use gaussnet_core::transform::Transform;
use gaussnet_core::{Difference, Estimate, Matrix, Method, Result, Run, Sample, Seed, pairs};
use gaussnet_models::permutation::Permutation;

use super::evidence::{self, CRITICAL};
use super::populations::Direction;
use super::trials::{EXTREME, Trial, Trials, permutations};
use super::{Basis, curve};
use crate::{TEST, Watcher};

/// Under this p-value, too few permutations are as extreme to measure the evidence by.
const FINE_ENOUGH: f64 = 0.005;
/// The test's evidence stops growing soon after one pair has this normal deviate. Luck then plays no
/// part, and the observed difference can be taken as it is, less its noise.
const OVERWHELMING: f64 = 10.0;
/// The short tests of the pilot whose median evidence is matched.
const REPEATS: usize = 7;
/// The pairs under this q-value keep their whole change in the direction.
const STANDS_OUT: f64 = 0.1;
/// Simulated pilots in each of the last three batches of a search, for a pilot whose p-value is
/// fine enough and for a stronger one. Evidence that is large varies less for its size.
const TRIALS: [usize; 2] = [50, 16];

/// A pilot study, and the test's view of it.
pub struct Pilot {
    /// Each group's correlations, shrunk as far as there are few subjects for the variables.
    correlations: Vec<Matrix>,
    pooled: Matrix,
    /// Each group's subjects, less its covariate effects.
    sizes: Vec<usize>,
    test: Option<Estimate>,
    /// Its evidence, as a simulated pilot's test would measure it.
    evidence: f64,
    /// The most covariate effects in a group.
    pub spent: usize,
    /// The mean correlation of a variable between two visits.
    pub persistence: Option<f64>,
}

/// The difference to plan for.
pub struct Fit {
    pub basis: Basis,
    pub direction: Direction,
    /// Roughly the size of two equal groups that have 80% power at level 0.05.
    pub equal_size: f64,
}

impl Pilot {
    pub fn new(
        sample: &Sample,
        transform: Transform,
        seed: Seed,
        watcher: Watcher,
    ) -> Result<Self> {
        let test = Permutation { transform, ..Permutation::default() };
        // The seed is `compare`'s, so that the two commands give a pilot the same p-value.
        let tested = (sample.groups.len() > 1).then(|| {
            test.check(&sample.shape())?;
            test.fit(sample, &Run { progress: &watcher("permuting"), ..Run::new(seed.child(TEST)) })
        });
        let tested: Option<Estimate> = tested.transpose()?;
        let evidence = match &tested {
            Some(found) if found.p_value < Some(FINE_ENOUGH) => {
                short_evidence(sample, &test, seed)?
            }
            _ => 0.0,
        };
        let latent = |k| Latent::new(sample, k, transform, seed.child("latent").nth(k));
        let latents: Vec<Latent> = (0..sample.groups.len()).map(latent).collect::<Result<_>>()?;
        let sizes: Vec<usize> = latents.iter().map(|own| own.scatter().n).collect();
        let (p, total) = (sample.p(), sizes.iter().sum::<usize>() as f64);
        let kept = 1.0 - (p as f64 / total).powi(2).clamp(1e-4, 0.5);
        let shrunk = |own: &Latent| {
            let all = unit_diagonal(&own.scatter().matrix);
            Matrix::from_fn(p, p, |i, j| if i == j { 1.0 } else { kept * all[(i, j)] })
        };
        let correlations: Vec<Matrix> = latents.iter().map(shrunk).collect();
        let add = |sum: Matrix, (own, &n): (&Matrix, &usize)| sum + own * Scale(n as f64 / total);
        let spent = sample.groups.iter().zip(&sizes).map(|(group, n)| group.nrows() - n).max();
        Ok(Self {
            pooled: correlations.iter().zip(&sizes).fold(Matrix::zeros(p, p), add),
            correlations,
            sizes,
            test: tested,
            evidence,
            spent: spent.unwrap_or(0),
            persistence: persistence(sample, &latents),
        })
    }

    pub fn pooled(&self) -> &Matrix {
        &self.pooled
    }

    pub fn p_value(&self) -> Option<f64> {
        self.test.as_ref()?.p_value
    }

    /// The difference at this `share`, or else at the one that a significant pilot supports.
    pub fn fit(&self, share: Option<f64>, seed: Seed, watcher: Watcher) -> Result<Option<Fit>> {
        let test =
            self.test.as_ref().filter(|test| share.is_some() || test.differential == Some(true));
        let Some(test) = test else { return Ok(None) };
        let (direction, without_noise) = self.direction(&test.differences[0])?;
        let [n1, n2] = [self.sizes[0], self.sizes[1]].map(|n| n.max(5) as f64);
        let size = 2.0 * n1 * n2 / (n1 + n2);
        let sizes =
            if self.persistence.is_some() { [size; 2] } else { [n1, n2] }.map(|n| n as usize);

        let (trials, progress) = (
            Trials { direction: &direction, alpha: 0.05, missing: 0.0 },
            watcher("simulating pilots"),
        );
        let (p_value, observed) = (test.p_value.unwrap_or(1.0), self.evidence);
        let count = TRIALS[usize::from(p_value < FINE_ENOUGH)];
        // The squared share at which half of the simulated pilots pass. Only step 1 reads evidence.
        let search = |step: usize, start: f64, passes: &dyn Fn(&Trial) -> bool| {
            curve::half_point(start, (1e-6, 1.0), count, |square, count, batch| {
                progress(0.5 * (step as f64 + 1.0 - libm::exp2(-0.5 * batch as f64)))?;
                let seed = seed.child("pilots").nth(step).nth(batch);
                let found = trials.verdicts(sizes, square.sqrt(), (count, seed), step == 0)?;
                Ok(found.iter().filter(|trial| passes(trial)).count() as f64 / count as f64)
            })
        };
        let critical = search(0, 0.25 / observed.clamp(1.0, 16.0).sqrt(), &|trial| trial.rejects)?;
        let share_at = |strength: f64| (critical * strength / CRITICAL).sqrt().min(1.0);
        let (basis, share) = match share {
            Some(share) => (Basis::Share(share), share),
            None => {
                let mut evidence = -normal_quantile(p_value);
                if test.differences[0].score.iter().flatten().any(|&z| z > OVERWHELMING) {
                    evidence = evidence.max(CRITICAL * without_noise * without_noise / critical);
                } else if p_value < FINE_ENOUGH {
                    let start = 2.0 * critical;
                    let matched = search(1, start, &|trial| trial.evidence >= observed)?;
                    evidence = evidence.max(CRITICAL * matched / critical);
                }
                let [(expected, supported), (lowest, bounded)] = evidence::strengths(evidence);
                let share = share_at(expected);
                let cautious = share * (lowest / expected).sqrt();
                (Basis::Estimated { share, supported, cautious, bounded }, share)
            }
        };
        let equal_size = size * evidence::needed(0.8, 0.05) / CRITICAL * critical / (share * share);
        Ok(Some(Fit { basis, direction: direction.scaled(share), equal_size }))
    }

    /// As large as the pilot's difference, with the shape that the true one is likely to have.
    ///
    /// Noise spreads over all pairs, so an observed difference is more diffuse than the true one.
    /// The pairs that stand out keep their part of it, and the rest is shrunk by its noise.
    /// Also gives the share of the observed difference that is left of it then.
    fn direction(&self, found: &Difference) -> Result<(Direction, f64)> {
        let observed = &self.correlations[1] - &self.correlations[0];
        let q_values = found.q_value.iter().flatten().enumerate();
        let changed: Vec<usize> =
            q_values.filter(|(_, q)| **q <= STANDS_OUT).map(|(k, _)| k).collect();
        let edges = effect_of_pairs(&self.pooled, &found.change, &changed)?;
        let rest = &observed - &edges;

        let [n1, n2] = [self.sizes[0] as f64, self.sizes[1] as f64];
        let variance = (1.0 / n1 + 1.0 / n2) * (1.0 - self.persistence.unwrap_or(0.0).powi(2));
        let square =
            |pair: (usize, usize)| (rest[pair] / (1.0 - self.pooled[pair].powi(2))).powi(2);
        let squares: f64 = pairs(observed.nrows()).map(square).sum();
        let noise = variance * (found.change.len() - changed.len()) as f64 / squares.max(1e-100);
        let real = if changed.is_empty() { 1.0 } else { (1.0 - noise).max(0.0).sqrt() };

        let p_value = |k: &usize| found.p_value.as_ref().map_or(0.0, |all| all[*k]);
        let strongest = changed.iter().copied().min_by(|a, b| p_value(a).total_cmp(&p_value(b)));
        let strongest = Vec::from_iter(strongest);
        // With all of the noise the groups are the pilot's own, which are possible.
        let with_noise = |tenths: u8| {
            let shape = &edges + &rest * Scale(real + (1.0 - real) * f64::from(tenths) / 10.0);
            let unit = observed.norm_l2() / shape.norm_l2().max(1e-100) / (n1 + n2);
            let steps = [-n2, n1].map(|other| &shape * Scale(unit * other));
            let (pooled, changed) = (self.pooled.clone(), strongest.clone());
            Direction { pooled, steps, persistence: self.persistence, changed }
        };
        let possible = (0..10).map(with_noise).find(|found| found.allows(1.0));
        let left = (&edges + &rest * Scale(real)).norm_l2() / observed.norm_l2().max(1e-100);
        Ok((possible.unwrap_or_else(|| with_noise(10)), left.min(1.0)))
    }
}

/// Evidence is measured against the spread of the relabellings, which a few of them underrate.
fn short_evidence(sample: &Sample, test: &Permutation, seed: Seed) -> Result<f64> {
    let test = Permutation { permutations: permutations(EXTREME, test.alpha), ..test.clone() };
    let evidence = |k: usize| {
        let run = Run::new(seed.child("short").nth(k));
        test.verdict(sample, &run).map(|found| found.numbers["evidence"])
    };
    let mut all: Vec<f64> = (0..REPEATS).map(evidence).collect::<Result<_>>()?;
    all.sort_unstable_by(f64::total_cmp);
    Ok(all[REPEATS / 2])
}

/// What these pairs' changes of partial correlation do to the correlations, to first order.
fn effect_of_pairs(pooled: &Matrix, change: &[f64], changed: &[usize]) -> Result<Matrix> {
    let (p, precision) = (pooled.nrows(), inverse(pooled)?);
    let mut entries = Matrix::zeros(p, p);
    for (k, (i, j)) in pairs(p).enumerate().filter(|(k, _)| changed.binary_search(k).is_ok()) {
        let entry = change[k] * (precision[(i, i)] * precision[(j, j)]).sqrt();
        (entries[(i, j)], entries[(j, i)]) = (entry, entry);
    }
    let moved = pooled * entries * pooled;
    let rescaled = |i, j| moved[(i, j)] - 0.5 * pooled[(i, j)] * (moved[(i, i)] + moved[(j, j)]);
    Ok(Matrix::from_fn(p, p, rescaled))
}

/// The mean correlation of a variable between the visits of those who came to both.
fn persistence(sample: &Sample, latents: &[Latent]) -> Option<f64> {
    let (visits, [first, second]) = (sample.visits()?, latents) else { return None };
    let both: Vec<&Vec<usize>> = visits.iter().filter(|rows| rows.len() == 2).collect();
    let correlation = |j: usize| {
        let (first, second) = (first.errors().col_as_slice(j), second.errors().col_as_slice(j));
        let (a, b): (Vec<f64>, Vec<f64>) =
            both.iter().map(|rows| (first[rows[0]], second[rows[1] - first.len()])).unzip();
        dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt().max(1e-100)
    };
    Some(((0..sample.p()).map(correlation).sum::<f64>() / sample.p() as f64).clamp(0.0, 0.95))
}
