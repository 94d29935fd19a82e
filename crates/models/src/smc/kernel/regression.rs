//! A regression whose predictors come and go, by the sweep operator (Goodnight 1979).
//!
//! For a matrix M, a column b and the predictors N, it keeps for every other i
//!
//! ```text
//! v = M_ii − M_iN M_NN⁻¹ M_Ni    r = b_i − M_iN M_NN⁻¹ b_N
//! ```
//!
//! and for each predictor −1/v and its coefficient r/v, with v and r as if it were left out.
//! A change of N costs O(p·|N|).

use std::f64::consts::TAU;

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::square::{LANES, Square, add_scaled, padded};
use crate::smc::nodes::Nodes;

/// Beyond e to this power an edge is certain under any prior, and its odds must stay finite.
const LARGEST_EXPONENT: f64 = 300.0;

/// M and b, swept on the predictors. Only the predictors' rows are kept.
pub struct Regression {
    swept: Nodes,
    rows: Square,
    diagonal: Vec<f64>,
    residual: Vec<f64>,
    pivot: Vec<f64>,
}

impl Regression {
    pub fn new(p: usize) -> Self {
        let row = vec![0.0; padded(p)];
        Self {
            swept: Nodes::NONE,
            rows: Square::zeros(p),
            diagonal: row.clone(),
            residual: row.clone(),
            pivot: row,
        }
    }

    /// Starts with no predictors.
    #[inline(always)]
    pub fn reset(&mut self, m: &Square, b: &[f64], p: usize) {
        self.swept = Nodes::NONE;
        self.residual.copy_from_slice(b);
        (0..p).for_each(|i| self.diagonal[i] = m[i][i]);
    }

    /// The variance that `i` would explain if it became a predictor.
    #[inline(always)]
    pub fn gain(&self, i: usize) -> f64 {
        self.residual[i] * self.residual[i] / self.diagonal[i]
    }

    /// The predictors with their coefficients.
    #[inline(always)]
    pub fn coefficients(&self) -> impl Iterator<Item = (usize, f64)> {
        self.swept.map(|i| (i, self.residual[i]))
    }

    /// The Bayes factor of each edge at node j, with j's whole column of K integrated out.
    ///
    /// In the notation of [`column`](super::column), with b = B_j, s = B_jj and the neighbours as
    /// predictors, an edge multiplies the integral by √(2π / sv) · exp(r² / 2sv).
    ///
    /// Huge factors are capped. Those of the `rivals`, which are not predictors, are instead
    /// divided by one number, so that they can be compared with each other.
    #[inline(always)]
    pub fn bayes_factors<S: Simd>(&self, simd: S, s: f64, rivals: Nodes, factors: &mut [f64]) {
        let largest = rivals.map(|i| self.gain(i)).fold(0.0, f64::max) / (2.0 * s);
        let excess = (largest - LARGEST_EXPONENT).max(0.0);
        let [diagonal, residual] =
            [&self.diagonal, &self.residual].map(|x| x.as_chunks::<LANES>().0);
        for ((factor, d), r) in
            factors.as_chunks_mut::<LANES>().0.iter_mut().zip(diagonal).zip(residual)
        {
            let (d, r) = (f64x8::load_array_ref(simd, d), f64x8::load_array_ref(simd, r));
            let inverse = f64x8::splat(simd, 1.0 / s) / d.abs();
            let precision = d.simd_lt(0.0).select(d * (-1.0 / s), inverse);
            let exponent = (r * r * inverse * 0.5 - excess).max(0.0);
            ((precision * TAU).sqrt() * capped_exp(exponent)).store_array(factor);
        }
    }

    /// Makes `i` a predictor, or no longer one.
    #[inline(always)]
    pub fn flip<S: Simd>(&mut self, simd: S, m: &Square, i: usize) {
        let adding = !self.swept.has(i);
        let others = self.swept.without(i);
        if adding {
            self.pivot.copy_from_slice(&m[i]);
            for k in others {
                add_scaled(simd, &mut self.pivot, -m[i][k], &self.rows[k]);
            }
            others.for_each(|k| self.pivot[k] = self.rows[k][i]);
        } else {
            self.pivot.copy_from_slice(&self.rows[i]);
        }

        let inverse = 1.0 / self.diagonal[i];
        let signed = if adding { inverse } else { -inverse };
        for k in others {
            let row = &mut self.rows[k];
            add_scaled(simd, row, -self.pivot[k] * inverse, &self.pivot);
            row[i] = self.pivot[k] * signed;
        }
        let residual = self.residual[i];
        add_scaled(simd, &mut self.residual, -residual * inverse, &self.pivot);
        for ((diagonal, own), &x) in
            self.diagonal.iter_mut().zip(&mut self.rows[i]).zip(&self.pivot)
        {
            *diagonal -= x * x * inverse;
            *own = x * signed;
        }
        self.residual[i] = residual * signed;
        self.diagonal[i] = -inverse;
        self.rows[i][i] = -inverse;
        self.swept = if adding { others.with(i) } else { others };
    }
}

/// exp x for x ≥ 0, up to the largest exponent, as the 1024th power of a Taylor polynomial.
/// Its relative error is below 1e-9.
#[inline(always)]
fn capped_exp<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    let small = x.min(LARGEST_EXPONENT) * (1.0 / 1024.0);
    let mut value = small * 0.1 + 1.0;
    for order in (1..10).rev() {
        value = value * (small * (1.0 / f64::from(order))) + 1.0;
    }
    for _ in 0..10 {
        value *= value;
    }
    value
}

#[cfg(test)]
mod tests {
    use fearless_simd::Level;
    use gaussnet_core::vectorized;

    use super::*;

    #[test]
    fn exponential_is_accurate_up_to_its_cap() {
        let x = [0.0, 1e-9, 0.3, 1.0, 17.5, 123.0, 300.0, 1e9];
        let found =
            vectorized!(Level::new(), simd => capped_exp(f64x8::load_array(simd, x)).to_array());
        for (x, found) in x.into_iter().zip(found) {
            assert!((found / libm::exp(x.min(LARGEST_EXPONENT)) - 1.0).abs() < 1e-9, "{x}");
        }
    }
}
