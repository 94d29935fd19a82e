//! Arithmetic on columns that are padded to whole vectors.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f64x8};
use gaussnet_core::simd::exp;
use gaussnet_core::{Matrix, Rng};
use rand::RngExt;

/// Numbers in a vector.
pub const LANES: usize = 8;

/// The length of a column of `p` numbers.
pub fn padded(p: usize) -> usize {
    p.next_multiple_of(LANES)
}

#[inline(always)]
pub fn vectors<T>(column: &[T]) -> &[[T; LANES]] {
    column.as_chunks().0
}

#[inline(always)]
pub fn vectors_mut<T>(column: &mut [T]) -> &mut [[T; LANES]] {
    column.as_chunks_mut().0
}

#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[f64; LANES]) -> f64x8<S> {
    f64x8::load_array_ref(simd, values)
}

/// A vector rounded to single precision.
#[inline(always)]
pub fn rounded<S: Simd>(vector: f64x8<S>) -> f32x8<S> {
    let (low, high) = vector.split();
    low.narrow(high)
}

/// `sum` += `weight` · `column`.
#[inline(always)]
pub fn add_scaled<S: Simd>(simd: S, sum: &mut [f64], weight: f64, column: &[f64]) {
    for (sum, x) in vectors_mut(sum).iter_mut().zip(vectors(column)) {
        load(simd, x).mul_add(weight, load(simd, sum)).store_array(sum);
    }
}

/// Adds the first columns of `matrix` to `sum`, each times its weight.
#[inline(always)]
pub fn add_columns<S: Simd>(simd: S, sum: &mut [f64], matrix: &Matrix, weights: &[f64]) {
    let (fours, rest) = weights.as_chunks::<4>();
    let count = sum.len() / LANES;
    for (k, weights) in fours.iter().enumerate() {
        let column = |r: usize| &vectors(matrix.col_as_slice(4 * k + r))[..count];
        let columns = [column(0), column(1), column(2), column(3)];
        for (b, sum) in vectors_mut(sum).iter_mut().enumerate() {
            let mut total = load(simd, sum);
            for r in 0..4 {
                total = load(simd, &columns[r][b]).mul_add(weights[r], total);
            }
            total.store_array(sum);
        }
    }
    for (r, &weight) in rest.iter().enumerate() {
        add_scaled(simd, sum, weight, matrix.col_as_slice(4 * fours.len() + r));
    }
}

/// Draws a place by its log odds, which are used up. `None` if it is the `present` one.
#[inline(always)]
pub fn draw_rival<S: Simd>(
    simd: S,
    odds: &mut [f32],
    present: usize,
    rng: &mut Rng,
) -> Option<usize> {
    let mut largest = f32x8::splat(simd, f32::NEG_INFINITY);
    for odds in vectors(odds) {
        largest = largest.max(f32x8::load_array_ref(simd, odds));
    }
    let (largest, mut total) = (largest.reduce_max(), f32x8::splat(simd, 0.0));
    for odds in vectors_mut(odds) {
        let relative = f32x8::load_array_ref(simd, odds) - largest;
        let weight = relative.simd_gt(-60.0).select(exp(relative), f32x8::splat(simd, 0.0));
        weight.store_array(odds);
        total += weight;
    }
    let mut rest = rng.random::<f32>() * total.reduce_sum() - std::mem::take(&mut odds[present]);
    if rest < 0.0 {
        return None;
    }
    odds.iter().position(|weight| {
        rest -= weight;
        rest < 0.0
    })
}
