//! X'X, which is most of a relabelling's work.

use std::ops::Range;

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::{Accum, Par};
use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x8};
use gaussnet_core::vectorized;

use super::Single;

/// Inner products are summed over this many rows at a time, which stay in the nearest caches.
const STRETCH: usize = 1_024;

/// Writes the lower triangle of X'X for these rows of X, and may write above it.
///
/// faer first copies the columns, which pays only if each is used often. Tall ones are multiplied
/// where they lie, twelve pairs at a time.
pub fn lower_scatter(data: &Single, rows: Range<usize>, result: &mut Single) {
    let p = data.ncols();
    if rows.len() < (2 * p).max(8) {
        let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
        let data = data.subrows(rows.start, rows.len());
        matmul(result, lower, Accum::Replace, data.transpose(), full, data, full, 1.0, Par::Seq);
        return;
    }
    result.fill(0.0);
    let parts = rows.len().div_ceil(STRETCH);
    vectorized!(Level::new(), simd => for part in 0..parts {
        let [start, end] = [part, part + 1].map(|k| rows.start + k * rows.len() / parts);
        let column = |j: usize| &data.col_as_slice(j.min(p - 1))[start..end];
        for j in (0..p).step_by(3) {
            let right = [column(j), column(j + 1), column(j + 2)];
            for i in (j..p).step_by(4) {
                let left = [column(i), column(i + 1), column(i + 2), column(i + 3)];
                for (j, products) in (j..p).zip(inner_products(simd, left, right)) {
                    let out = &mut result.col_as_slice_mut(j)[i..];
                    match out.first_chunk_mut::<4>() {
                        Some(out) => (0..4).for_each(|r| out[r] += products[r]),
                        None => out.iter_mut().zip(products).for_each(|(out, x)| *out += x),
                    }
                }
            }
        }
    });
}

/// Each of the `right` columns with each of the `left`. All have one length, of eight or more.
#[inline(always)]
fn inner_products<S: Simd>(simd: S, left: [&[f32]; 4], right: [&[f32]; 3]) -> [[f32; 4]; 3] {
    let (length, zero) = (left[0].len(), f32x8::splat(simd, 0.0));
    let load =
        |column: &[f32], start: usize| f32x8::from_slice(simd, &column[..length][start..][..8]);
    // The last eight rows come first, without those that the whole vectors will cover.
    let from_end = f32x8::load_array(simd, [7.0, 6.0, 5.0, 4.0, 3.0, 2.0, 1.0, 0.0]);
    let mut sums = [[zero; 4]; 3];
    for c in 0..3 {
        let y = from_end.simd_lt((length % 8) as f32).select(load(right[c], length - 8), zero);
        for r in 0..4 {
            sums[c][r] = load(left[r], length - 8) * y;
        }
    }
    let whole =
        |column: &[f32], k: usize| f32x8::load_array_ref(simd, &column[..length].as_chunks().0[k]);
    for k in 0..length / 8 {
        let y = [whole(right[0], k), whole(right[1], k), whole(right[2], k)];
        for r in 0..4 {
            for c in 0..3 {
                sums[c][r] = whole(left[r], k).mul_add(y[c], sums[c][r]);
            }
        }
    }
    [totals(sums[0]), totals(sums[1]), totals(sums[2])]
}

/// Each vector's sum.
#[inline(always)]
fn totals<S: Simd>(vectors: [f32x8<S>; 4]) -> [f32; 4] {
    let half = |k: usize| vectors[k].split().0 + vectors[k].split().1;
    let (a, b, c, d) = (half(0), half(1), half(2), half(3));
    let (ab, cd) = (a.unzip_low(b) + a.unzip_high(b), c.unzip_low(d) + c.unzip_high(d));
    (ab.unzip_low(cd) + ab.unzip_high(cd)).to_array()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shape_gives_the_plain_sums() {
        for (p, n) in [(1, 3), (1, 8), (2, 9), (5, 9), (5, 16), (7, 31), (14, 45), (3, STRETCH + 1)]
        {
            let data = Single::from_fn(n + 5, p, |i, j| ((i * i + 3 * j * i + j) % 7) as f32 - 3.0);
            let mut found = Single::ones(p, p);
            lower_scatter(&data, 2..n + 2, &mut found);
            for (i, j) in (0..p).flat_map(|i| (0..=i).map(move |j| (i, j))) {
                let expected: f32 = (2..n + 2).map(|k| data[(k, i)] * data[(k, j)]).sum();
                assert_eq!(found[(i, j)], expected, "{n} × {p}: {i}, {j}");
            }
        }
    }
}
