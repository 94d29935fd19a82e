//! The Bayes factor of each edge at one node, with the node's whole column of K integrated out.
//!
//! In the notation of [`column`](super::column), adding i to the neighbours N multiplies the
//! integral by √(2π / sv) · exp(r² / 2sv), where s = B_jj and
//!
//! ```text
//! v = M_ii − M_iN M_NN⁻¹ M_Ni    r = B_ij − M_iN M_NN⁻¹ B_Nj
//! ```
//!
//! The sweep operator (Goodnight 1979) keeps v and r for every i, so a factor costs O(1), and
//! only a change of N costs O(p·|N|).

use std::f64::consts::TAU;

use fearless_simd::Simd;

use super::square::{Square, add_scaled, padded};
use crate::smc::nodes::Nodes;

/// Beyond e to this power an edge is certain under any prior, and its odds must stay finite.
const LARGEST_EXPONENT: f64 = 300.0;

/// M and B's column, swept on the neighbours. Only the neighbours' rows are kept.
pub struct BayesFactors {
    swept: Nodes,
    rows: Square,
    diagonal: Vec<f64>,
    residual: Vec<f64>,
    pivot: Vec<f64>,
    rate: f64,
}

impl BayesFactors {
    pub fn new(p: usize) -> Self {
        let row = vec![0.0; padded(p)];
        Self {
            swept: Nodes::NONE,
            rows: Square::zeros(p),
            diagonal: row.clone(),
            residual: row.clone(),
            pivot: row,
            rate: 1.0,
        }
    }

    /// Starts on node `j` with no neighbours.
    #[inline(always)]
    pub fn reset(&mut self, m: &Square, rate: &Square, j: usize, p: usize) {
        self.swept = Nodes::NONE;
        self.rate = rate[j][j];
        self.residual.copy_from_slice(&rate[j]);
        (0..p).for_each(|i| self.diagonal[i] = m[i][i]);
    }

    /// The factor in favour of the edge to `i`, whether or not it is present.
    #[inline(always)]
    pub fn of(&self, i: usize) -> f64 {
        // A swept node has −1/v on the diagonal and r/v as its residual.
        let diagonal = self.diagonal[i].abs();
        let inverse = 1.0 / (self.rate * diagonal);
        let precision = if self.swept.has(i) { diagonal / self.rate } else { inverse };
        let exponent = 0.5 * self.residual[i] * self.residual[i] * inverse;
        (TAU * precision).sqrt() * libm::exp(exponent.min(LARGEST_EXPONENT))
    }

    /// Makes `i` a neighbour, or no longer one.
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
