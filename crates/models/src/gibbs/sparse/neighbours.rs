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

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use gaussnet_core::simd::ln;
use gaussnet_core::{Matrix, Rng};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::covariance::{Covariance, panelled};
use crate::gibbs::vectors::{
    LANES, Real, add_scaled, combine, draw_rival, load, next_flip, padded, vectors, vectors_mut,
};

/// What a variable is to the column, as a number that vectors can test.
const OUTSIDE: f32 = 1.0;
const NEIGHBOUR: f32 = -1.0;
const BARRED: f32 = 0.0;

/// The column that is being drawn.
#[derive(Debug, Clone)]
pub struct Neighbours<T> {
    pub members: Vec<usize>,
    s: f64,
    mu: f64,
    /// The members' columns of M.
    columns: faer::Mat<T>,
    h: Matrix,
    /// Hb_N.
    coefficients: Vec<f64>,
    /// For every variable. A member's v and r are as if it were left out.
    role: Vec<f32>,
    /// μ times the square of the edge's prior odds.
    appeal: Vec<f32>,
    v: Vec<T>,
    r: Vec<T>,
    /// Room for a combination of `columns`, for its weights, and for the odds of a swap.
    combined: Vec<T>,
    weights: Vec<f64>,
    odds: Vec<f32>,
    /// Room for a number for each member.
    gathered: Vec<f64>,
    /// The number of passes over a column so far, for the model of cost.
    pub passes: usize,
}

impl<T: Real> Neighbours<T> {
    pub fn new(p: usize) -> Self {
        let (length, zero) = (panelled(p), T::default());
        Self {
            members: Vec::new(),
            s: 0.0,
            mu: 0.0,
            columns: faer::Mat::from_fn(length, LANES, |_, _| zero),
            h: Matrix::zeros(LANES, LANES),
            coefficients: Vec::new(),
            role: vec![BARRED; length],
            appeal: vec![1.0; length],
            v: vec![zero; length],
            r: vec![zero; length],
            combined: vec![zero; length],
            gathered: vec![0.0; length],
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
        m: &mut Covariance<T>,
        (s, scatter): (f64, &[f64]),
        (slab, odds): (f64, &[f32]),
    ) {
        let (p, inverse, mu) = (scatter.len(), 1.0 / s, slab / s);
        self.appeal
            .iter_mut()
            .zip(odds)
            .for_each(|(out, x)| *out = x.max(odds[j]).powi(2) * mu as f32);
        self.v.iter_mut().zip(m.diagonal()).for_each(|(v, x)| *v = *x + T::of(mu));
        self.r.iter_mut().zip(scatter).for_each(|(r, x)| *r = T::of(x * inverse));
        self.role[..p].fill(OUTSIDE);
        (self.s, self.mu, self.role[j]) = (s, mu, BARRED);
        self.set(j, [1.0, 0.0]);
        self.members.clear();
        self.coefficients.clear();
        self.reserve(members.len());
        for (slot, &i) in members.iter().enumerate() {
            m.column(simd, i, self.columns.col_as_slice_mut(slot));
            self.admit(simd, i);
        }
        self.leave_each_out();
    }

    /// A variable's v and r.
    #[inline(always)]
    fn get(&self, i: usize) -> [f64; 2] {
        [self.v[i].into(), self.r[i].into()]
    }

    #[inline(always)]
    fn set(&mut self, i: usize, [v, r]: [f64; 2]) {
        (self.v[i], self.r[i]) = (T::of(v), T::of(r));
    }

    /// A member's v and r, as if it were left out.
    #[inline(always)]
    fn left_out(&self, slot: usize) -> [f64; 2] {
        let v = 1.0 / self.h[(slot, slot)];
        [v, self.coefficients[slot] * v]
    }

    fn reserve(&mut self, count: usize) {
        if count > self.h.ncols() {
            let room = padded(count + count / 2);
            self.columns.resize_with(self.v.len(), room, |_, _| T::default());
            self.h.resize_with(room, room, |_, _| 0.0);
        }
    }

    /// Draws each edge in turn, and writes the probability that it had.
    #[inline(always)]
    pub fn scan<S: Simd>(
        &mut self,
        simd: S,
        m: &mut Covariance<T>,
        logistics: &[f32],
        inclusion: &mut [f32],
    ) {
        for (b, (out, noise)) in
            vectors_mut(inclusion).iter_mut().zip(vectors(logistics)).enumerate()
        {
            let mut first = 0;
            loop {
                let (v, r) = (load(simd, &vectors(&self.v)[b]), load(simd, &vectors(&self.r)[b]));
                let (odds, roles) = (self.log_factors(simd, b, v, r), &vectors(&self.role)[b]);
                let Some(lane) = next_flip(odds, [roles, noise], first, out) else { break };
                self.flip(simd, m, LANES * b + lane);
                first = lane + 1;
            }
        }
        self.passes += 8;
    }

    #[inline(always)]
    fn log_factors<S: Simd>(
        &self,
        simd: S,
        b: usize,
        v: T::Vector<S>,
        r: T::Vector<S>,
    ) -> f32x8<S> {
        let appeal = load(simd, &vectors(&self.appeal)[b]);
        let (inverse, r) = (1.0 / T::single(v).max(self.mu as f32), T::single(r));
        (r * r * inverse).mul_add(self.s as f32, ln(appeal * inverse)) * 0.5
    }

    /// Draws the variable in one member's place from all that are not members. Single flips seldom
    /// exchange two correlated variables, since a graph with both or with neither is unlikely.
    #[inline(always)]
    pub fn swap<S: Simd>(&mut self, simd: S, m: &mut Covariance<T>, rng: &mut Rng) {
        let slot = rng.random_range(0..self.members.len());
        let (leaving, [variance, coefficient]) = (self.members[slot], self.project(simd, slot));
        (self.role[leaving], self.combined[leaving]) = (OUTSIDE, T::default());
        let none = f32x8::splat(simd, f32::NEG_INFINITY);
        for b in 0..self.v.len() / LANES {
            let t = load(simd, &vectors(&self.combined)[b]);
            let v = (t * T::of(variance)).mul_add(t, load(simd, &vectors(&self.v)[b]));
            let r = t.mul_add(T::of(coefficient), load(simd, &vectors(&self.r)[b]));
            let outside = f32x8::load_array_ref(simd, &vectors(&self.role)[b]).simd_gt(0.0);
            let odds = outside.select(self.log_factors(simd, b, v, r), none);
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
    fn flip<S: Simd>(&mut self, simd: S, m: &mut Covariance<T>, i: usize) {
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
        let [v, r] = self.get(i);
        let inverse = 1.0 / v.max(self.mu);
        // The weights are (−H Q_Ni, 1).
        let column = self.columns.col_as_slice(count);
        (0..count).for_each(|a| self.gathered[a] = -column[self.members[a]].into());
        let (weights, h) = (&mut self.weights[..length], &self.h);
        combine(simd, weights, &self.gathered[..count], |a| h.col_as_slice(a));
        self.weights[count] = 1.0;
        self.h.col_as_slice_mut(count).fill(0.0);
        self.members.push(i);
        self.coefficients.push(0.0);
        self.role[i] = NEIGHBOUR;
        self.combine(simd);
        self.pivot(simd, inverse, r * inverse);
    }

    /// Takes away the member in `slot`, and moves the last one there.
    #[inline(always)]
    fn dismiss<S: Simd>(&mut self, simd: S, slot: usize) {
        let (i, last) = (self.members[slot], self.members.len() - 1);
        let [variance, coefficient] = self.project(simd, slot);
        self.pivot(simd, -variance, -coefficient);
        self.set(i, [variance, coefficient]);
        self.role[i] = OUTSIDE;
        self.members.swap_remove(slot);
        self.coefficients.swap_remove(slot);
        if slot < last {
            move_column(&mut self.columns, last, slot);
            move_column(&mut self.h, last, slot);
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
        let length = padded(self.members.len());
        self.weights[..length].copy_from_slice(&self.h.col_as_slice(slot)[..length]);
        self.combine(simd);
        self.left_out(slot)
    }

    #[inline(always)]
    fn combine<S: Simd>(&mut self, simd: S) {
        let weights = &self.weights[..self.members.len()];
        combine(simd, &mut self.combined, weights, |a| self.columns.col_as_slice(a));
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
            (t * T::of(-inverse)).mul_add(t, load(simd, v)).store_array(v);
            t.mul_add(T::of(-coefficient), load(simd, r)).store_array(r);
        }
    }

    #[inline(always)]
    fn leave_each_out(&mut self) {
        for slot in 0..self.members.len() {
            self.set(self.members[slot], self.left_out(slot));
        }
    }

    /// Draws u, and returns it with Mu. This spends H, so the column must be opened again.
    #[inline(always)]
    pub fn draw<S: Simd>(&mut self, simd: S, rng: &mut Rng) -> (&[f64], &mut [T]) {
        let (count, length) = (self.members.len(), padded(self.members.len()));
        self.weights[..length].fill(0.0);
        // Cholesky's factorisation, of which each column is used as it is found.
        for a in 0..count {
            let column = &mut self.gathered[..length];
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

/// Copies a column to an earlier one.
#[inline(always)]
fn move_column<T: Copy>(matrix: &mut faer::Mat<T>, from: usize, to: usize) {
    let (to, from) = matrix.two_cols_mut(to, from);
    let [to, from] =
        [to, from].map(|x| x.try_as_col_major_mut().expect("it is a Mat").as_slice_mut());
    to.copy_from_slice(from);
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
        let (mut covariance, mut column) = (Covariance::<f64>::new(&m), Neighbours::new(p));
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
