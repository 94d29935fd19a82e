//! Small matrices whose rows are padded to whole vectors, for many changes of rank one.

use std::ops::Index;

use faer::MatMut;
use fearless_simd::f64x4;
use fearless_simd::prelude::*;
use gaussnet_core::simd::Lanes;

/// A matrix, indexed by row.
#[derive(Debug, Clone)]
pub struct Rows {
    width: usize,
    lanes: Vec<Lanes>,
}

impl Rows {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        let width = columns.div_ceil(4);
        Self { width, lanes: vec![Lanes::default(); rows * width] }
    }

    #[inline(always)]
    pub fn at(&self, i: usize, j: usize) -> f64 {
        Lanes::flatten(&self.lanes)[4 * i * self.width + j]
    }

    /// The matrix with its padding, for faer.
    pub fn view_mut(&mut self) -> MatMut<'_, f64> {
        let (rows, columns) = (self.lanes.len() / self.width, 4 * self.width);
        MatMut::from_row_major_slice_mut(Lanes::flatten_mut(&mut self.lanes), rows, columns)
    }

    /// Adds factor·x_i·x to each row i.
    #[inline(always)]
    pub fn add_outer<S: Simd>(&mut self, simd: S, factor: f64, x: &[Lanes]) {
        for (row, own) in self.lanes.chunks_exact_mut(self.width).zip(Lanes::flatten(x)) {
            add_scaled(simd, row, factor * own, x);
        }
    }

    /// Turns [A | B] into [A⁻¹ | A⁻¹B], for a positive definite A, by Gauss-Jordan elimination.
    /// `pivot` is room for a row.
    #[inline(always)]
    pub fn invert<S: Simd>(&mut self, simd: S, pivot: &mut [Lanes]) {
        for j in 0..self.lanes.len() / self.width {
            let inverse = 1.0 / self.at(j, j);
            for (scaled, x) in pivot.iter_mut().zip(&self[j]) {
                scaled.store(x.load(simd) * inverse);
            }
            for row in self.lanes.chunks_exact_mut(self.width) {
                let factor = -Lanes::flatten(row)[j];
                add_scaled(simd, row, factor, pivot);
                Lanes::flatten_mut(row)[j] = factor * inverse;
            }
            Lanes::flatten_mut(pivot)[j] = inverse;
            self.lanes[j * self.width..][..self.width].copy_from_slice(pivot);
        }
    }
}

impl Index<usize> for Rows {
    type Output = [Lanes];

    #[inline(always)]
    fn index(&self, i: usize) -> &[Lanes] {
        &self.lanes[i * self.width..][..self.width]
    }
}

#[inline(always)]
fn add_scaled<S: Simd>(simd: S, y: &mut [Lanes], factor: f64, x: &[Lanes]) {
    for (y, x) in y.iter_mut().zip(x) {
        y.store(x.load(simd).mul_add_precise(factor, y.load(simd)));
    }
}

/// Writes a + factor·b.
#[inline(always)]
pub fn combined<S: Simd>(simd: S, out: &mut [Lanes], a: &[Lanes], factor: f64, b: &[Lanes]) {
    for ((out, a), b) in out.iter_mut().zip(a).zip(b) {
        out.store(b.load(simd).mul_add_precise(factor, a.load(simd)));
    }
}

#[inline(always)]
pub fn dot<S: Simd>(simd: S, a: &[Lanes], b: &[Lanes]) -> f64 {
    let mut sum = f64x4::splat(simd, 0.0);
    for (a, b) in a.iter().zip(b) {
        sum = a.load(simd).mul_add_precise(b.load(simd), sum);
    }
    sum.to_array().iter().sum()
}
