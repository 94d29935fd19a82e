//! Σ = Ω⁻¹ under a stream of rank-one changes.
//!
//! A sweep reads only a few columns between changes. So the changes are held back, added to the
//! columns that are read, and applied many at a time as one matrix product.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, Par};
use fearless_simd::prelude::*;
use gaussnet_core::Matrix;

use crate::gibbs::vectors::{add_columns, add_scaled, load, padded, vectors, vectors_mut};

/// Up to this many variables, Σ stays in the nearest cache and each change is applied at once.
const SMALL: usize = 48;

/// Σ = `applied` + Σ_t `weights[t]` x_t x_t', where x_t is column t of `held`.
#[derive(Debug, Clone)]
pub struct Covariance {
    /// Past [`SMALL`], only the lower triangle is kept.
    applied: Matrix,
    held: Matrix,
    weights: Vec<f64>,
    /// Σ's diagonal, with every change in it.
    diagonal: Vec<f64>,
    /// Room for the factors of products.
    weighted: Matrix,
    coefficients: Vec<f64>,
    /// The numbers of changes and of columns read so far, for the model of cost.
    pub changes: usize,
    pub reads: usize,
}

impl Covariance {
    pub fn new(sigma: &Matrix) -> Self {
        let p = sigma.nrows();
        let room = if p <= SMALL { 0 } else { (p / 16).clamp(16, 64).next_multiple_of(8) };
        let entry = |i: usize, j: usize| if i < p { sigma[(i.max(j), i.min(j))] } else { 0.0 };
        Self {
            applied: Matrix::from_fn(padded(p), p, entry),
            held: Matrix::zeros(padded(p), room),
            weights: Vec::new(),
            diagonal: (0..padded(p)).map(|i| entry(i, i)).collect(),
            weighted: Matrix::zeros(padded(p), room),
            coefficients: Vec::new(),
            changes: 0,
            reads: 0,
        }
    }

    #[inline(always)]
    pub fn diagonal(&self) -> &[f64] {
        &self.diagonal
    }

    /// Σ += `weight` · xx'.
    #[inline(always)]
    pub fn change<S: Simd>(&mut self, simd: S, weight: f64, x: &[f64]) {
        self.changes += 1;
        if self.held.ncols() == 0 {
            for j in 0..self.applied.ncols() {
                add_scaled(simd, self.applied.col_as_slice_mut(j), weight * x[j], x);
            }
        } else {
            let t = self.weights.len();
            self.held.col_as_slice_mut(t).copy_from_slice(x);
            for (out, x) in
                vectors_mut(self.weighted.col_as_slice_mut(t)).iter_mut().zip(vectors(x))
            {
                (load(simd, x) * weight).store_array(out);
            }
            self.weights.push(weight);
        }
        for (sum, x) in vectors_mut(&mut self.diagonal).iter_mut().zip(vectors(x)) {
            let x = load(simd, x);
            (x * weight).mul_add(x, load(simd, sum)).store_array(sum);
        }
        if self.weights.len() == self.held.ncols().max(1) {
            self.apply();
        }
    }

    #[inline(never)]
    fn apply(&mut self) {
        let p = self.applied.ncols();
        triangular::matmul(
            self.applied.subrows_mut(0, p),
            BlockStructure::TriangularLower,
            Accum::Add,
            self.held.subrows(0, p),
            BlockStructure::Rectangular,
            self.weighted.subrows(0, p).transpose(),
            BlockStructure::Rectangular,
            1.0,
            Par::Seq,
        );
        self.weights.clear();
        (0..p).for_each(|j| self.diagonal[j] = self.applied[(j, j)]);
    }

    /// Writes column `j` of Σ.
    #[inline(always)]
    pub fn column<S: Simd>(&mut self, simd: S, j: usize, out: &mut [f64]) {
        self.applied_column(j, out);
        self.coefficients.clear();
        self.coefficients.extend((0..self.weights.len()).map(|t| self.weighted[(j, t)]));
        add_columns(simd, out, &self.held, &self.coefficients);
    }

    /// Writes these columns of Σ into the first ones of `out`.
    #[inline(always)]
    pub fn columns<S: Simd>(&mut self, simd: S, chosen: &[usize], out: &mut Matrix) {
        let (count, held) = (chosen.len(), self.weights.len());
        if count < 3 || held < 4 {
            for (k, &j) in chosen.iter().enumerate() {
                self.column(simd, j, out.col_as_slice_mut(k));
            }
            return;
        }
        self.coefficients.clear();
        for (k, &j) in chosen.iter().enumerate() {
            self.applied_column(j, out.col_as_slice_mut(k));
            self.coefficients.extend((0..held).map(|t| self.weighted[(j, t)]));
        }
        let coefficients = faer::MatRef::from_column_major_slice(&self.coefficients, held, count);
        let (out, held) = (out.subcols_mut(0, count), self.held.subcols(0, held));
        matmul(out, Accum::Add, held, coefficients, 1.0, Par::Seq);
    }

    #[inline(always)]
    fn applied_column(&mut self, j: usize, out: &mut [f64]) {
        self.reads += 1;
        let above = if self.held.ncols() == 0 { 0 } else { j };
        out[above..].copy_from_slice(&self.applied.col_as_slice(j)[above..]);
        out[..above].iter_mut().zip(self.applied.row(j).iter()).for_each(|(out, x)| *out = *x);
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::Level;
    use gaussnet_core::vectorized;

    use super::*;

    #[test]
    fn columns_hold_every_change_whether_applied_or_held_back() {
        for p in [5, SMALL + 3] {
            let mut expected = Matrix::identity(p, p);
            let (mut sigma, mut found) = (Covariance::new(&expected), Matrix::zeros(padded(p), 4));
            for t in 0..40 {
                let wave = |i: usize| if i < p { ((i * 7 + t * t) as f64).sin() } else { 0.0 };
                let (x, weight) = ((0..padded(p)).map(wave).collect::<Vec<_>>(), wave(2));
                expected += Matrix::from_fn(p, p, |i, j| weight * x[i] * x[j]);
                let chosen = &[t % p, 0, p - 1, p / 2][..1 + t % 4];
                vectorized!(Level::new(), simd => {
                    sigma.change(simd, weight, &x);
                    sigma.columns(simd, chosen, &mut found);
                });
                for (k, &j) in chosen.iter().enumerate() {
                    assert!((found.col(k).subrows(0, p) - expected.col(j)).norm_max() < 1e-12);
                    assert!((sigma.diagonal()[j] - expected[(j, j)]).abs() < 1e-12);
                }
            }
        }
    }
}
