//! Arithmetic on columns that are padded to whole vectors.

use fearless_simd::prelude::*;
use fearless_simd::{SimdFloatElement, f32x8, f64x8};
use gaussnet_core::Rng;
use gaussnet_core::simd::exp;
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

/// `f32` or `f64`.
pub trait Real: SimdFloatElement + Into<f64> + Send + Sync + 'static {
    /// Eight of them.
    type Vector<S: Simd>: SimdFloat<S, Element = Self, Array = [Self; LANES]>;

    /// The nearest one.
    fn of(x: f64) -> Self;

    /// A vector in single precision.
    fn single<S: Simd>(vector: Self::Vector<S>) -> f32x8<S>;

    /// A vector from single precision.
    fn from_single<S: Simd>(vector: f32x8<S>) -> Self::Vector<S>;

    /// `self` · `factor` + `term`, rounded once.
    fn fused(self, factor: Self, term: Self) -> Self;
}

impl Real for f32 {
    type Vector<S: Simd> = f32x8<S>;

    #[inline(always)]
    fn of(x: f64) -> Self {
        x as f32
    }

    #[inline(always)]
    fn single<S: Simd>(vector: f32x8<S>) -> f32x8<S> {
        vector
    }

    #[inline(always)]
    fn from_single<S: Simd>(vector: f32x8<S>) -> f32x8<S> {
        vector
    }

    #[inline(always)]
    fn fused(self, factor: Self, term: Self) -> Self {
        self.mul_add(factor, term)
    }
}

impl Real for f64 {
    type Vector<S: Simd> = f64x8<S>;

    #[inline(always)]
    fn of(x: f64) -> Self {
        x
    }

    #[inline(always)]
    fn single<S: Simd>(vector: f64x8<S>) -> f32x8<S> {
        let (low, high) = vector.split();
        low.narrow(high)
    }

    #[inline(always)]
    fn from_single<S: Simd>(vector: f32x8<S>) -> f64x8<S> {
        let (low, high) = vector.widen();
        low.combine(high)
    }

    #[inline(always)]
    fn fused(self, factor: Self, term: Self) -> Self {
        self.mul_add(factor, term)
    }
}

#[inline(always)]
pub fn load<S: Simd, T: Real>(simd: S, values: &[T; LANES]) -> T::Vector<S> {
    T::Vector::load_array_ref(simd, values)
}

/// 0 to 7.
#[inline(always)]
pub fn lane_numbers<S: Simd>(simd: S) -> f32x8<S> {
    f32x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0])
}

/// `sum` += `weight` · `column`.
#[inline(always)]
pub fn add_scaled<S: Simd>(simd: S, sum: &mut [f64], weight: f64, column: &[f64]) {
    for (sum, x) in vectors_mut(sum).iter_mut().zip(vectors(column)) {
        load(simd, x).mul_add(weight, load(simd, sum)).store_array(sum);
    }
}

/// Writes the sum of the numbered columns, each times its weight.
#[inline(always)]
pub fn combine<'a, S: Simd, T: Real>(
    simd: S,
    sum: &mut [T],
    weights: &[f64],
    column: impl Fn(usize) -> &'a [T],
) {
    let (sum, zero) = (vectors_mut(sum), T::Vector::splat(simd, T::default()));
    if weights.is_empty() {
        sum.fill([T::default(); LANES]);
    }
    for first in (0..weights.len()).step_by(4) {
        let term = |k: usize| {
            let column = &vectors(column(k.min(weights.len() - 1)))[..sum.len()];
            (column, T::of(weights.get(k).copied().unwrap_or(0.0)))
        };
        let terms = [term(first), term(first + 1), term(first + 2), term(first + 3)];
        for b in 0..sum.len() {
            let mut total = if first == 0 { zero } else { load(simd, &sum[b]) };
            for (column, weight) in terms {
                total = load(simd, &column[b]).mul_add(weight, total);
            }
            total.store_array(&mut sum[b]);
        }
    }
}

/// Writes the probabilities of the edges with these log odds, from lane `first` on. Returns the first
/// of those that the logistic `noise` flips, given `signs` of 1 for absent edges and −1 for present ones.
#[inline(always)]
pub fn next_flip<S: Simd>(
    odds: f32x8<S>,
    [signs, noise]: [&[f32; LANES]; 2],
    first: usize,
    out: &mut [f32; LANES],
) -> Option<usize> {
    let (simd, signs) = (odds.simd, load(odds.simd, signs));
    let ahead = lane_numbers(simd).simd_ge(first as f32);
    ahead.select(signs.abs() / (exp(-odds) + 1.0), load(simd, out)).store_array(out);
    let flips = (((odds - load(simd, noise)) * signs).simd_gt(0.0) & ahead).to_bitmask();
    (flips != 0).then(|| flips.trailing_zeros() as usize)
}

/// The swaps that a variable with so many neighbours tries.
pub fn swaps(neighbours: usize) -> usize {
    neighbours.div_ceil(4)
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
