//! One variable's regression on its neighbours, with the coefficients and the variance integrated out.
//!
//! With S the scatter, μ the slab's precision, Q = S + μI and H = Q_NN⁻¹ for the neighbours N, one
//! more neighbour i has the Bayes factor
//!
//! ```text
//! √(μ/v_i) · (1 − r_i²/(v_i·R))^−a,    v_i = Q_ii − Q_iN H Q_Ni,    r_i = S_ij − Q_iN H S_Nj
//! ```
//!
//! where R is the residual sum of squares and a = n/2 + 1. A change of N costs O(p·|N|).

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use gaussnet_core::simd::ln;
use gaussnet_core::{Matrix, Scatter};

use crate::gibbs::vectors::{combine, padded, vectors, vectors_mut};
use crate::single::Single;

/// What all regressions share.
#[derive(Debug, Clone)]
pub struct Shared {
    /// S in single precision, which the O(p) parts need no more than.
    rounded: Single,
    /// a, μ, and what the prior on the variance adds to a sum of squares.
    pub shape: f64,
    mu: f64,
    prior_squares: f64,
    /// Room for weights of the neighbours, and for that combination of their columns.
    weights: Vec<f64>,
    combined: Vec<f32>,
    /// The number of passes over a column so far, for the model of cost.
    pub passes: usize,
}

impl Shared {
    pub fn new(p: usize, slab: f64, diagonal_rate: f64) -> Self {
        Self {
            rounded: Single::zeros(padded(p), p),
            shape: 1.0,
            mu: slab.powi(-2),
            prior_squares: 2.0 * diagonal_rate,
            weights: Vec::new(),
            combined: vec![0.0; padded(p)],
            passes: 0,
        }
    }

    pub fn observe(&mut self, data: &Scatter) {
        self.shape = data.n as f64 / 2.0 + 1.0;
        for j in 0..data.matrix.ncols() {
            let column = self.rounded.col_as_slice_mut(j).iter_mut();
            column.zip(data.matrix.col_as_slice(j)).for_each(|(out, &x)| *out = x as f32);
        }
    }

    /// Combines the columns of S for these variables by the weights.
    #[inline(always)]
    fn combine<S: Simd>(&mut self, simd: S, members: &[usize]) {
        combine(simd, &mut self.combined, &self.weights, |k| self.rounded.col_as_slice(members[k]));
        self.passes += members.len() + 4;
    }

    /// The log Bayes factors of variables with these v and r.
    #[inline(always)]
    fn log_factors<S: Simd>(&self, v: f32x8<S>, r: f32x8<S>, squares: f64) -> f32x8<S> {
        let inverse = 1.0 / v.max(self.mu as f32);
        let least = (self.prior_squares / squares) as f32;
        let left = (r * r * inverse).mul_add(-squares.recip() as f32, 1.0).max(least.min(1.0));
        ln(left).mul_add(-self.shape as f32, ln(inverse * self.mu as f32) * 0.5)
    }

    /// The log Bayes factor of a neighbour, given the residual `squares` with it.
    fn log_factor(&self, [v, r]: [f64; 2], squares: f64) -> f32 {
        let (gain, price) = (r * r / (v * squares), self.mu / v);
        self.shape as f32 * libm::log1pf(gain as f32) + 0.5 * libm::logf(price as f32)
    }
}

#[derive(Debug, Clone)]
pub struct Regression {
    target: usize,
    pub members: Vec<usize>,
    h: Vec<Vec<f64>>,
    pub coefficients: Vec<f64>,
    /// R.
    pub squares: f64,
    /// For every variable. Those of members and of the target are not kept.
    v: Vec<f32>,
    r: Vec<f32>,
}

impl Regression {
    /// It has to be [`rebuilt`](Self::rebuild) before it is used.
    pub fn new(target: usize, members: Vec<usize>, p: usize) -> Self {
        let (v, r) = (vec![1.0; padded(p)], vec![0.0; padded(p)]);
        Self { target, members, h: Vec::new(), coefficients: Vec::new(), squares: 0.0, v, r }
    }

    /// Works everything out afresh, for new data or to remove the rounding errors of many changes.
    /// `diagonal` is that of S.
    #[inline(always)]
    pub fn rebuild<S: Simd>(&mut self, simd: S, shared: &mut Shared, s: &Matrix, diagonal: &[f32]) {
        self.v.iter_mut().zip(diagonal).for_each(|(v, x)| *v = x + shared.mu as f32);
        self.r.copy_from_slice(shared.rounded.col_as_slice(self.target));
        self.squares = s[(self.target, self.target)] + shared.prior_squares;
        self.h.clear();
        self.coefficients.clear();
        for i in std::mem::take(&mut self.members) {
            self.admit(simd, shared, s, i);
        }
    }

    /// Adds `i` or takes it away.
    #[inline(always)]
    pub fn flip<S: Simd>(&mut self, simd: S, shared: &mut Shared, s: &Matrix, i: usize) {
        match self.slot(i) {
            Some(slot) => self.dismiss(simd, shared, slot),
            None => self.admit(simd, shared, s, i),
        }
    }

    pub fn slot(&self, i: usize) -> Option<usize> {
        self.members.iter().position(|&member| member == i)
    }

    /// A member's v and r, as if it were left out.
    pub fn left_out(&self, slot: usize) -> [f64; 2] {
        let v = self.h[slot][slot].recip();
        [v, self.coefficients[slot] * v]
    }

    #[inline(always)]
    fn admit<S: Simd>(&mut self, simd: S, shared: &mut Shared, s: &Matrix, i: usize) {
        // The weights are (−H Q_Ni, 1), and v and r are worked out in double precision.
        let column = s.col_as_slice(i);
        shared.weights.clear();
        shared.weights.resize(self.members.len(), 0.0);
        let (mut v, mut r) = (column[i] + shared.mu, column[self.target]);
        for ((row, &k), coefficient) in self.h.iter().zip(&self.members).zip(&self.coefficients) {
            shared.weights.iter_mut().zip(row).for_each(|(weight, h)| *weight -= column[k] * h);
            r -= column[k] * coefficient;
        }
        v += self.members.iter().zip(&shared.weights).map(|(&k, w)| column[k] * w).sum::<f64>();
        shared.weights.push(1.0);
        self.h.iter_mut().for_each(|row| row.push(0.0));
        self.h.push(vec![0.0; shared.weights.len()]);
        self.members.push(i);
        self.coefficients.push(0.0);
        shared.combine(simd, &self.members);
        let inverse = v.max(shared.mu).recip();
        self.pivot(simd, shared, inverse, r * inverse);
        self.squares = (self.squares - r * r * inverse).max(shared.prior_squares);
    }

    #[inline(always)]
    fn dismiss<S: Simd>(&mut self, simd: S, shared: &mut Shared, slot: usize) {
        let [v, r] = self.project(simd, shared, slot);
        self.pivot(simd, shared, -v, -r);
        self.squares += r * r / v;
        let i = self.members.swap_remove(slot);
        (self.v[i], self.r[i]) = (v as f32, r as f32);
        self.coefficients.swap_remove(slot);
        self.h.swap_remove(slot);
        self.h.iter_mut().for_each(|row| _ = row.swap_remove(slot));
    }

    /// Combines the columns by H's row for a member, and returns that member's v and r.
    #[inline(always)]
    fn project<S: Simd>(&self, simd: S, shared: &mut Shared, slot: usize) -> [f64; 2] {
        shared.weights.clone_from(&self.h[slot]);
        shared.combine(simd, &self.members);
        self.left_out(slot)
    }

    /// The rank-one change that goes with the shared weights and their combination of the columns.
    #[inline(always)]
    fn pivot<S: Simd>(&mut self, simd: S, shared: &Shared, inverse: f64, coefficient: f64) {
        for ((row, own), weight) in
            self.h.iter_mut().zip(&mut self.coefficients).zip(&shared.weights)
        {
            row.iter_mut()
                .zip(&shared.weights)
                .for_each(|(h, other)| *h += inverse * weight * other);
            *own += coefficient * weight;
        }
        let others = vectors_mut(&mut self.v).iter_mut().zip(vectors_mut(&mut self.r));
        for ((v, r), t) in others.zip(vectors(&shared.combined)) {
            let t = f32x8::load_array_ref(simd, t);
            (t * -inverse as f32).mul_add(t, f32x8::load_array_ref(simd, v)).store_array(v);
            t.mul_add(-coefficient as f32, f32x8::load_array_ref(simd, r)).store_array(r);
        }
    }

    /// Writes each variable's log Bayes factor for being a neighbour, given the other neighbours.
    #[inline(always)]
    pub fn write_factors<S: Simd>(&self, simd: S, shared: &mut Shared, out: &mut [f32]) {
        for ((out, v), r) in vectors_mut(out).iter_mut().zip(vectors(&self.v)).zip(vectors(&self.r))
        {
            let [v, r] = [v, r].map(|x| f32x8::load_array_ref(simd, x));
            shared.log_factors(v, r, self.squares).store_array(out);
        }
        for (slot, &i) in self.members.iter().enumerate() {
            out[i] = shared.log_factor(self.left_out(slot), self.squares);
        }
        shared.passes += 16;
    }

    /// The same for taking one member's place. Those of the other members mean nothing.
    #[inline(always)]
    pub fn write_rivals<S: Simd>(
        &self,
        simd: S,
        shared: &mut Shared,
        slot: usize,
        out: &mut [f32],
    ) {
        let [variance, covariance] = self.project(simd, shared, slot);
        let squares = self.squares + covariance * covariance / variance;
        for (b, out) in vectors_mut(out).iter_mut().enumerate() {
            let load = |column: &[f32]| f32x8::load_array_ref(simd, &vectors(column)[b]);
            let t = load(&shared.combined);
            let v = (t * variance as f32).mul_add(t, load(&self.v));
            let r = t.mul_add(covariance as f32, load(&self.r));
            shared.log_factors(v, r, squares).store_array(out);
        }
        out[self.members[slot]] = shared.log_factor([variance, covariance], self.squares);
        shared.passes += 24;
    }
}
