//! Each group's network in one labelling, as two sets of Fisher z's.
//!
//! They are of the variables' own correlations, and of those of their residuals from regressions on
//! their neighbours. The second are the partial correlations to first order, up to sign, and need
//! no matrix inverse, so they exist when variables outnumber subjects. The regressions come from
//! the pooled data, and are the same for every labelling.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x8};
use gaussnet_core::neighbours::{Correlations, Neighbours, Regression};
use gaussnet_core::simd::ln;
use gaussnet_core::{Matrix, Result, Scatter, pair_count, pairs, vectorized};

use super::pool::{Labelling, Overlap, Pool};
use crate::single::{Single, add, dot, inverse_root, lower_scatter, sum};

/// The largest correlation. Variables with equal ranks must leave Fisher's z finite.
const LARGEST: f32 = 1.0 - 1e-6;

/// The network of the groups together.
pub struct Pooled {
    regressions: Vec<Regression>,
    /// The square of each partial correlation's test statistic, in pair order.
    pub evidence: Vec<f64>,
}

impl Pooled {
    /// Estimates it from the values of any labelling.
    pub fn new(values: &Single, subjects: usize) -> Result<Self> {
        let p = values.ncols();
        let mut lower = Single::zeros(p, p);
        lower_scatter(values, 0..values.nrows(), &mut lower);
        // A little ridge covers the rounding of single precision.
        let entry = |i: usize, j: usize| {
            f64::from(lower[(i.max(j), i.min(j))]) * if i == j { 1.0 + 1e-5 } else { 1.0 }
        };
        let mut pooled =
            Correlations::of(&Scatter { n: subjects, matrix: Matrix::from_fn(p, p, entry) });
        pooled.deviations.fill(1.0);
        let regressions = Neighbours::clear(std::slice::from_ref(&pooled)).regressions(&pooled)?;
        // A pair's coefficients take its correlation out of the residuals; this puts it back.
        let with_variables = Regression::all_residuals(&regressions, &pooled.matrix);
        let covariances =
            Regression::all_residuals(&regressions, &with_variables.transpose().to_owned());
        let mut restored = covariances.clone();
        for Regression { target, terms, .. } in &regressions {
            for &(k, coefficient) in terms {
                restored[(k.max(*target), k.min(*target))] += coefficient * covariances[(k, k)];
            }
        }
        let square = |(i, j): (usize, usize)| {
            subjects as f64 * restored[(j, i)].powi(2) / (covariances[(i, i)] * covariances[(j, j)])
        };
        Ok(Self { regressions, evidence: pairs(p).map(square).collect() })
    }
}

/// The groups' networks, with the memory that one thread reuses to compute them.
pub struct Networks {
    /// For variables and for residuals, for each group: Fisher z's in pair order, then zeros up to
    /// a multiple of eight.
    pub z: [Vec<Vec<f32>>; 2],
    /// The covariances between the groups of a typical pair's Fisher z's, row by row.
    pub covariances: Vec<f32>,
    residuals: Single,
    scatter: Single,
    scales: Vec<f32>,
    totals: Vec<f32>,
    /// For each group, what a sum of squared products would be for normal values.
    normal: Vec<f32>,
}

impl Networks {
    pub fn new(pool: &Pool) -> Self {
        let (p, count) = (pool.p(), pool.groups.len());
        let z = vec![vec![0.0; pair_count(p).next_multiple_of(8)]; count];
        Self {
            z: [z.clone(), z],
            covariances: vec![0.0; count * count],
            residuals: Single::zeros(pool.groups[count - 1].end, p),
            scatter: Single::zeros(p, p),
            scales: vec![0.0; p],
            totals: Vec::new(),
            normal: vec![0.0; count],
        }
    }

    /// Measures a labelling, and estimates its groups' networks.
    pub fn refill(&mut self, pool: &Pool, pooled: &Pooled, labelling: &mut Labelling) {
        vectorized!(Level::new(), simd => self.fill(simd, pool, pooled, labelling));
    }

    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, pool: &Pool, pooled: &Pooled, labelling: &mut Labelling) {
        pool.measure(labelling);
        let Self { z, residuals, scatter, scales, normal, .. } = self;
        for Regression { target, terms, .. } in &pooled.regressions {
            let column = residuals.col_as_slice_mut(*target);
            column.copy_from_slice(labelling.values.col_as_slice(*target));
            for &(k, coefficient) in terms {
                add(column, -coefficient as f32, labelling.values.col_as_slice(k));
            }
        }
        for (k, seats) in pool.groups.iter().enumerate() {
            let mut squares = 0.0;
            for (data, z) in [&labelling.values, &*residuals].into_iter().zip(&mut *z) {
                lower_scatter(data, seats.clone(), scatter);
                correlations(scatter, scales, &mut z[k]);
                squares = dot(&z[k], &z[k]);
                fisher(simd, &mut z[k]);
            }
            for (j, scale) in scales.iter().enumerate() {
                residuals.col_as_slice_mut(j)[seats.clone()].iter_mut().for_each(|x| *x *= scale);
            }
            normal[k] = (pair_count(scales.len()) as f32 + 2.0 * squares) * pool.precisions[k]
                / seats.len() as f32;
        }
        self.studentise(pool);
    }

    /// Sums, over pairs and shared subjects, the products of two groups' products of residuals.
    ///
    /// Judging differences by these keeps the level when the smaller group has the heavier tails,
    /// and when close visits are more alike than distant ones.
    #[inline(always)]
    fn studentise(&mut self, pool: &Pool) {
        let Self { covariances, residuals, totals, normal, .. } = self;
        let count = pool.groups.len();
        covariances.fill(0.0);
        for Overlap { groups: [a, b], starts, length } in &pool.overlaps {
            totals.clear();
            totals.resize(2 * length, 0.0);
            let (totals, products) = totals.split_at_mut(*length);
            for j in 0..residuals.ncols() {
                let [x, y] = starts.map(|start| &residuals.col_as_slice(j)[start..start + length]);
                for i in 0..*length {
                    products[i] += x[i] * y[i] * totals[i];
                    totals[i] += x[i] * y[i];
                }
            }
            covariances[a * count + b] +=
                sum([products], |[x]| x) / (normal[*a] * normal[*b]).sqrt();
            covariances[b * count + a] = covariances[a * count + b];
        }
        // Groups that are nearly copies, or constant, must leave the matrix invertible.
        (0..count).for_each(|k| covariances[k * count + k] += 0.01 / pool.precisions[k]);
    }
}

/// Writes the correlations in pair order, and one over each variable's length.
#[inline(always)]
fn correlations(scatter: &Single, scales: &mut [f32], mut result: &mut [f32]) {
    (0..scales.len()).for_each(|j| scales[j] = inverse_root(scatter[(j, j)]));
    for (j, &scale) in scales.iter().enumerate() {
        let below = scatter.col_as_slice(j)[j + 1..].iter().zip(&scales[j + 1..]);
        let own = result.split_off_mut(..below.len()).expect("there is a place for each pair");
        for (r, (x, other)) in own.iter_mut().zip(below) {
            *r = (x * scale * other).clamp(-LARGEST, LARGEST);
        }
    }
}

#[inline(always)]
fn fisher<S: Simd>(simd: S, correlations: &mut [f32]) {
    for chunk in correlations.as_chunks_mut::<8>().0 {
        let r = f32x8::load_array_ref(simd, chunk);
        (ln((r + 1.0) / (-r + 1.0)) * 0.5).store_array(chunk);
    }
}
