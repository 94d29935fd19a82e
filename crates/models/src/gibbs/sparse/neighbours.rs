//! The neighbours of one variable, with its whole column of Ω integrated out.
//!
//! With M the inverse of Ω without row and column j, s = S_jj + 2r, b = S_j/s, μ the slab's
//! precision over s, and Q = M + μI, the entries of the neighbours N are
//!
//! ```text
//! u ~ N(−Hb_N, H/s),    H = Q_NN⁻¹
//! ```
//!
//! One more neighbour i has the Bayes factor √(μ/v_i) · exp(s·r_i²/2v_i), where
//! v_i = Q_ii − Q_iN H Q_Ni and r_i = b_i − Q_iN H b_N. A change of N costs O(p·|N|).

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f64x8};
use gaussnet_core::simd::{exp, ln};
use gaussnet_core::{Matrix, Rng};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::covariance::Covariance;
use crate::gibbs::vectors::{
    LANES, add_columns, add_scaled, draw_rival, load, padded, rounded, vectors, vectors_mut,
};

/// What a variable is to the column, as a number that vectors can test.
const OUTSIDE: f32 = 1.0;
const NEIGHBOUR: f32 = -1.0;
const BARRED: f32 = 0.0;

/// The column that is being drawn.
#[derive(Debug, Clone)]
pub struct Neighbours {
    pub members: Vec<usize>,
    s: f64,
    mu: f64,
    /// The members' columns of M.
    columns: Matrix,
    h: Matrix,
    /// Hb_N.
    coefficients: Vec<f64>,
    /// For every variable. A member's v and r are as if it were left out.
    role: Vec<f32>,
    /// μ times the square of the edge's prior odds.
    appeal: Vec<f32>,
    v: Vec<f64>,
    r: Vec<f64>,
    /// Room for a combination of `columns`, for its weights, and for the odds of a swap.
    combined: Vec<f64>,
    weights: Vec<f64>,
    odds: Vec<f32>,
    /// The number of passes over a column so far, for the model of cost.
    pub passes: usize,
}

impl Neighbours {
    pub fn new(p: usize) -> Self {
        let length = padded(p);
        Self {
            members: Vec::new(),
            s: 0.0,
            mu: 0.0,
            columns: Matrix::zeros(length, LANES),
            h: Matrix::zeros(LANES, LANES),
            coefficients: Vec::new(),
            role: vec![BARRED; length],
            appeal: vec![1.0; length],
            v: vec![1.0; length],
            r: vec![0.0; length],
            combined: vec![0.0; length],
            weights: vec![0.0; length + LANES],
            odds: vec![0.0; length],
            passes: 0,
        }
    }

    /// Starts column `j` with these members. `slab` is the slab's precision, and `odds` are each
    /// variable's [prior odds](super::EdgePrior::odds).
    #[inline(always)]
    pub fn open<S: Simd>(
        &mut self,
        simd: S,
        (j, members): (usize, &[usize]),
        m: &mut Covariance,
        (s, scatter): (f64, &[f64]),
        (slab, odds): (f64, &[f32]),
    ) {
        let (p, inverse, mu) = (scatter.len(), 1.0 / s, slab / s);
        self.appeal
            .iter_mut()
            .zip(odds)
            .for_each(|(out, x)| *out = x.max(odds[j]).powi(2) * mu as f32);
        self.v.iter_mut().zip(m.diagonal()).for_each(|(v, x)| *v = x + mu);
        self.r.iter_mut().zip(scatter).for_each(|(r, x)| *r = x * inverse);
        self.role[..p].fill(OUTSIDE);
        (self.s, self.mu, self.role[j], self.v[j], self.r[j]) = (s, mu, BARRED, 1.0, 0.0);
        self.members.clear();
        self.coefficients.clear();
        self.reserve(members.len());
        m.columns(simd, members, &mut self.columns);
        for &i in members {
            self.admit(simd, i);
        }
        self.leave_each_out();
    }

    fn reserve(&mut self, count: usize) {
        if count > self.h.ncols() {
            let room = padded(count + count / 2);
            self.columns.resize_with(self.v.len(), room, |_, _| 0.0);
            self.h.resize_with(room, room, |_, _| 0.0);
        }
    }

    /// Draws each edge in turn, and writes the probability that it had.
    #[inline(always)]
    pub fn scan<S: Simd>(
        &mut self,
        simd: S,
        m: &mut Covariance,
        logistics: &[f32],
        inclusion: &mut [f32],
    ) {
        let lanes = f32x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
        for (b, (out, noise)) in
            vectors_mut(inclusion).iter_mut().zip(vectors(logistics)).enumerate()
        {
            let mut first = 0;
            loop {
                let role = f32x8::load_array_ref(simd, &vectors(&self.role)[b]);
                let (v, r) = (load(simd, &vectors(&self.v)[b]), load(simd, &vectors(&self.r)[b]));
                let odds = self.log_factors(b, v, r);
                let ahead = lanes.simd_ge(first as f32);
                let probability = role.abs() / (exp(-odds) + 1.0);
                ahead.select(probability, f32x8::load_array_ref(simd, out)).store_array(out);
                let flips = ((odds - f32x8::load_array_ref(simd, noise)) * role).simd_gt(0.0);
                let flips = (flips & ahead).to_bitmask();
                if flips == 0 {
                    break;
                }
                first = flips.trailing_zeros() as usize + 1;
                self.flip(simd, m, LANES * b + first - 1);
            }
        }
        self.passes += 8;
    }

    #[inline(always)]
    fn log_factors<S: Simd>(&self, b: usize, v: f64x8<S>, r: f64x8<S>) -> f32x8<S> {
        let appeal = f32x8::load_array_ref(v.simd, &vectors(&self.appeal)[b]);
        let (inverse, r) = (1.0 / rounded(v).max(self.mu as f32), rounded(r));
        (r * r * inverse).mul_add(self.s as f32, ln(appeal * inverse)) * 0.5
    }

    /// Draws the variable in one member's place from all that are not members. Single flips seldom
    /// exchange two correlated variables, since a graph with both or with neither is unlikely.
    #[inline(always)]
    pub fn swap<S: Simd>(&mut self, simd: S, m: &mut Covariance, rng: &mut Rng) {
        let slot = rng.random_range(0..self.members.len());
        let (leaving, [variance, coefficient]) = (self.members[slot], self.project(simd, slot));
        (self.role[leaving], self.combined[leaving]) = (OUTSIDE, 0.0);
        let none = f32x8::splat(simd, f32::NEG_INFINITY);
        for b in 0..self.v.len() / LANES {
            let t = load(simd, &vectors(&self.combined)[b]);
            let v = (t * variance).mul_add(t, load(simd, &vectors(&self.v)[b]));
            let r = t.mul_add(coefficient, load(simd, &vectors(&self.r)[b]));
            let outside = f32x8::load_array_ref(simd, &vectors(&self.role)[b]).simd_gt(0.0);
            let odds = outside.select(self.log_factors(b, v, r), none);
            odds.store_array(&mut vectors_mut(&mut self.odds)[b]);
        }
        self.role[leaving] = NEIGHBOUR;
        self.passes += 8;
        if let Some(entering) = draw_rival(simd, &mut self.odds, leaving, rng) {
            for i in [leaving, entering] {
                self.flip(simd, m, i);
            }
        }
    }

    #[inline(always)]
    fn flip<S: Simd>(&mut self, simd: S, m: &mut Covariance, i: usize) {
        match self.members.iter().position(|&member| member == i) {
            Some(slot) => self.dismiss(simd, slot),
            None => {
                let slot = self.members.len();
                self.reserve(slot + 1);
                m.column(simd, i, self.columns.col_as_slice_mut(slot));
                self.admit(simd, i);
            }
        }
        self.leave_each_out();
    }

    /// Makes `i` a member. Its column of M is already in the next slot.
    #[inline(always)]
    fn admit<S: Simd>(&mut self, simd: S, i: usize) {
        let (count, length) = (self.members.len(), padded(self.members.len() + 1));
        let inverse = 1.0 / self.v[i].max(self.mu);
        let coefficient = self.r[i] * inverse;
        // The weights are (−H Q_Ni, 1).
        let column = self.columns.col_as_slice(count);
        (0..count).for_each(|a| self.combined[a] = -column[self.members[a]]);
        self.weights[..length].fill(0.0);
        add_columns(simd, &mut self.weights[..length], &self.h, &self.combined[..count]);
        self.weights[count] = 1.0;
        self.h.col_as_slice_mut(count).fill(0.0);
        self.members.push(i);
        self.coefficients.push(0.0);
        self.role[i] = NEIGHBOUR;
        self.combine(simd);
        self.pivot(simd, inverse, coefficient);
    }

    /// Takes away the member in `slot`, and moves the last one there.
    #[inline(always)]
    fn dismiss<S: Simd>(&mut self, simd: S, slot: usize) {
        let (i, last) = (self.members[slot], self.members.len() - 1);
        let left_out = (self.v[i], self.r[i]);
        let [variance, coefficient] = self.project(simd, slot);
        self.pivot(simd, -variance, -coefficient);
        ((self.v[i], self.r[i]), self.role[i]) = (left_out, OUTSIDE);
        self.members.swap_remove(slot);
        self.coefficients.swap_remove(slot);
        if slot < last {
            faer::perm::swap_cols_idx(self.columns.as_mut(), slot, last);
            faer::perm::swap_cols_idx(self.h.as_mut(), slot, last);
        }
        for a in 0..last {
            let column = self.h.col_as_slice_mut(a);
            column[slot] = column[last];
            column[last] = 0.0;
        }
    }

    /// Combines the columns by H's column for a member, and returns that member's v and r.
    #[inline(always)]
    fn project<S: Simd>(&mut self, simd: S, slot: usize) -> [f64; 2] {
        let (i, length) = (self.members[slot], padded(self.members.len()));
        self.weights[..length].copy_from_slice(&self.h.col_as_slice(slot)[..length]);
        self.combine(simd);
        [self.v[i], self.r[i]]
    }

    #[inline(always)]
    fn combine<S: Simd>(&mut self, simd: S) {
        self.combined.fill(0.0);
        add_columns(simd, &mut self.combined, &self.columns, &self.weights[..self.members.len()]);
        self.passes += self.members.len() + 2;
    }

    /// The rank-one change that goes with `weights` and their combination of the columns.
    #[inline(always)]
    fn pivot<S: Simd>(&mut self, simd: S, inverse: f64, coefficient: f64) {
        let weights = &self.weights[..padded(self.members.len())];
        for a in 0..self.members.len() {
            add_scaled(simd, self.h.col_as_slice_mut(a), inverse * weights[a], weights);
            self.coefficients[a] += coefficient * weights[a];
        }
        let others = vectors_mut(&mut self.v).iter_mut().zip(vectors_mut(&mut self.r));
        for ((v, r), t) in others.zip(vectors(&self.combined)) {
            let t = load(simd, t);
            (t * -inverse).mul_add(t, load(simd, v)).store_array(v);
            t.mul_add(-coefficient, load(simd, r)).store_array(r);
        }
    }

    #[inline(always)]
    fn leave_each_out(&mut self) {
        for (a, &i) in self.members.iter().enumerate() {
            self.v[i] = 1.0 / self.h[(a, a)];
            self.r[i] = self.coefficients[a] * self.v[i];
        }
    }

    /// Draws u, and returns it with Mu. This spends H, so the column must be opened again.
    #[inline(always)]
    pub fn draw<S: Simd>(&mut self, simd: S, rng: &mut Rng) -> (&[f64], &mut [f64]) {
        let (count, length) = (self.members.len(), padded(self.members.len()));
        self.weights[..length].fill(0.0);
        // Cholesky's factorisation, of which each column is used as it is found.
        for a in 0..count {
            let column = &mut self.combined[..length];
            column.copy_from_slice(&self.h.col_as_slice(a)[..length]);
            column[..a].fill(0.0);
            let inverse = if column[a] > 0.0 { 1.0 / column[a] } else { 0.0 };
            let noise = rng.sample::<f64, _>(StandardNormal) * (inverse / self.s).sqrt();
            add_scaled(simd, &mut self.weights[..length], noise, column);
            for b in a + 1..count {
                add_scaled(simd, self.h.col_as_slice_mut(b), -inverse * column[b], column);
            }
        }
        for a in 0..count {
            self.weights[a] -= self.coefficients[a];
        }
        self.combine(simd);
        (&self.weights[..count], &mut self.combined)
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::Level;
    use gaussnet_core::linalg::inverse;
    use gaussnet_core::{Seed, vectorized};

    use super::*;

    #[test]
    fn flips_keep_each_variables_left_out_variance_and_residual() {
        let (p, rng) = (27, &mut Seed::new(3).rng());
        let root = Matrix::from_fn(40, p, |_, _| rng.random_range(-1.0..1.0));
        let (m, b) = (root.transpose() * &root, root.row(0).iter().copied().collect::<Vec<_>>());
        let (mut covariance, mut column) = (Covariance::new(&m), Neighbours::new(p));
        vectorized!(Level::new(), simd => {
            column.open(simd, (0, &[3, 9, 1]), &mut covariance, (2.0, &b), (3.0, &[1.0; 32]));
            for _ in 0..150 {
                column.flip(simd, &mut covariance, rng.random_range(1..p));
            }
        });
        assert!(column.members.len() > LANES);
        for i in 1..p {
            let set: Vec<usize> =
                column.members.iter().copied().filter(|&k| k != i).chain([i]).collect();
            let q = |x: usize, y: usize| m[(set[x], set[y])] + if x == y { 1.5 } else { 0.0 };
            let (last, h) =
                (set.len() - 1, inverse(&Matrix::from_fn(set.len(), set.len(), q)).unwrap());
            let v = 1.0 / h[(last, last)];
            let r = v * (0..=last).map(|x| h[(last, x)] * b[set[x]] / 2.0).sum::<f64>();
            assert!((column.v[i] - v).abs() < 1e-9 && (column.r[i] - r).abs() < 1e-9, "{i}");
        }
    }
}
