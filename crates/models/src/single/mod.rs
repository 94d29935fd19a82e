//! Single-precision columns, for statistics that need six digits and are computed many times.
//!
//! Sums keep eight running totals, so every instruction set gives the same bits. These functions
//! are inlined into callers that were entered through [`gaussnet_core::vectorized`].

mod scatter;

pub use scatter::lower_scatter;

/// A matrix in single precision.
pub type Single = faer::Mat<f32>;

/// The values in single precision.
pub fn narrowed(values: &[f64]) -> impl Iterator<Item = f32> {
    values.iter().map(|&x| x as f32)
}

/// The sum of `term` over the rows of columns of one length.
#[inline(always)]
pub fn sum<const N: usize>(columns: [&[f32]; N], term: impl Fn([f32; N]) -> f32) -> f32 {
    let chunks = columns.map(|column| column[..columns[0].len()].as_chunks::<8>());
    let mut totals = [0.0; 8];
    for k in 0..chunks[0].0.len() {
        let rows: [&[f32; 8]; N] = std::array::from_fn(|column| &chunks[column].0[k]);
        for lane in 0..8 {
            totals[lane] += term(std::array::from_fn(|column| rows[column][lane]));
        }
    }
    let rest = (0..chunks[0].1.len()).map(|k| term(std::array::from_fn(|c| chunks[c].1[k])));
    totals.iter().sum::<f32>() + rest.sum::<f32>()
}

/// The inner product.
#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    sum([a, b], |[x, y]| x * y)
}

/// Adds a multiple of `other`.
#[inline(always)]
pub fn add(values: &mut [f32], multiple: f32, other: &[f32]) {
    values.iter_mut().zip(other).for_each(|(x, y)| *x += multiple * y);
}

/// 1/√x, or 0 for a sum of squares of standardised values that is only rounding error.
#[inline(always)]
pub fn inverse_root(x: f32) -> f32 {
    if x > 1e-6 { x.sqrt().recip() } else { 0.0 }
}
