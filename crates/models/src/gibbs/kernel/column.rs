//! The update of one column, entry by entry.
//!
//! For entry i, with τ_g = s·M_ii + 1/ν_g²:
//!
//! ```text
//! v = w_i − M_ii·u_i + S_ij/s
//! log odds(edge) = logit π + log(ν0/ν1) + ½ log(τ_0/τ_1) + ½ s²v² (1/τ_1 − 1/τ_0)
//! u_i ~ N(−s·v/τ_g, 1/τ_g),    then w += Δu_i · M_i
//! ```
//!
//! Only v depends on the entries before it. Everything else is worked out ahead, in vectors, which
//! leaves two multiply-adds and a select on the path from one entry to the next.
//! Step sizes and odds have single precision, whatever Ω and Σ have.

use std::hint::select_unpredictable;

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use gaussnet_core::simd::{exp, ln};

use crate::gibbs::Prior;
use crate::gibbs::vectors::{LANES, Real, lane_numbers, load};

/// Entries are drawn in groups of half a vector.
pub const GROUP: usize = LANES / 2;

/// One group's rows of M, in one vector of columns.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
pub struct Tile<T>(pub [[T; LANES]; GROUP]);

/// The working values of one vector of the column's entries.
#[derive(Debug, Clone, Default)]
#[repr(C, align(64))]
pub struct Block<T> {
    /// M's diagonal.
    pub diagonal: [T; LANES],
    pub u: [T; LANES],
    /// Mu, except that entry j is −1.
    pub w: [T; LANES],
    /// M is the last column's M plus Σ_k `left[k]` `right[k]`'.
    left: [[T; LANES]; 2],
    right: [[T; LANES]; 2],
    /// v − w_i.
    offset: [T; LANES],
    /// In the spike and in the slab, u_i changes by `intercept + slope`·v.
    intercept: [[T; LANES]; 2],
    slope: [[T; LANES]; 2],
    /// The log odds of an edge are v²/`spread` − `against`.
    spread: [T; LANES],
    /// The entry is an edge if v² exceeds this.
    threshold: [T; LANES],
    v_squared: [T; LANES],
    against: [f32; LANES],
}

/// What a sweep needs of the prior.
pub struct Constants {
    /// 1/ν² for the spike and the slab.
    pub precisions: [f64; 2],
    spread: f64,
    prior_against: f32,
}

impl Constants {
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, prior: &Prior) -> Self {
        let precisions = [prior.nu0.powi(-2), prior.nu1.powi(-2)];
        let odds = (1.0 - prior.pi) / prior.pi * prior.nu1 / prior.nu0;
        let prior_against = ln(f32x8::splat(simd, odds as f32))[0];
        Self { precisions, spread: 2.0 / (precisions[0] - precisions[1]), prior_against }
    }
}

/// Column `j` while it is being drawn.
pub struct Column<'a, S: Simd, T> {
    pub simd: S,
    pub j: usize,
    pub p: usize,
    /// Vectors in a row.
    pub vectors: usize,
    /// S_jj + 2r.
    pub s: f64,
    /// Row j of S.
    pub scatter: &'a [[T; LANES]],
    pub tiles: &'a mut [Tile<T>],
    pub blocks: &'a mut [Block<T>],
}

impl<S: Simd, T: Real> Column<'_, S, T> {
    /// Finds u, w and the two rank-one terms that turn the last column's M into this one's:
    /// Σ = M_last + `inverse_gamma`·xx', where x is the last column's w, and M = Σ − Σ_j Σ_j'/Σ_jj.
    #[inline(always)]
    pub fn open(&mut self, inverse_gamma: T, omega: &[[T; LANES]]) {
        let (simd, vectors, j) = (self.simd, self.vectors, self.j);
        let (home, lane) = (j / LANES, j % LANES);
        let x_j = self.blocks[home].w[lane];
        let weight = x_j * inverse_gamma;
        let minus_inverse = T::of(-1.0) / weight.fused(x_j, self.blocks[home].diagonal[lane]);
        let (row, inverse_s) = (&self.tiles[j / GROUP * vectors..][..vectors], T::of(1.0 / self.s));
        for (b, block) in self.blocks.iter_mut().enumerate() {
            let x = load(simd, &block.w);
            let sigma = x.mul_add_precise(weight, load(simd, &row[b].0[j % GROUP]));
            let (scaled, w) = (x * inverse_gamma, sigma * minus_inverse);
            let diagonal = scaled.mul_add_precise(x, load(simd, &block.diagonal));
            let diagonal = w.mul_add_precise(sigma, diagonal);
            let rows = &omega[LANES * b * vectors + home..][..=(LANES - 1) * vectors];
            let u = T::Vector::from_fn(simd, |r| rows[r * vectors][lane]);
            let offset = (-u).mul_add_precise(diagonal, load(simd, &self.scatter[b]) * inverse_s);
            (block.offset, block.diagonal) = (offset.to_array(), diagonal.to_array());
            block.left = [scaled.to_array(), w.to_array()];
            block.right = [x.to_array(), sigma.to_array()];
            (block.w, block.u) = (w.to_array(), u.to_array());
        }
    }

    /// Works out all of each entry's update that does not depend on v.
    #[inline(always)]
    pub fn prepare(&mut self, prior: &Constants, (normals, logistics): (&[f32], &[f32])) {
        let (simd, s) = (self.simd, T::of(self.s));
        let (normals, logistics) =
            (&normals.as_chunks().0[..self.vectors], &logistics.as_chunks().0[..self.vectors]);
        let (spread, splat) = (T::of(prior.spread / (self.s * self.s)), |x| f32x8::splat(simd, x));
        for (b, block) in self.blocks.iter_mut().enumerate() {
            // Entry j and the padding neither move nor become edges.
            let index = lane_numbers(simd) + (LANES * b) as f32;
            let live = index.simd_ne(self.j as f32) & index.simd_lt(self.p as f32);
            let (diagonal, u) = (load(simd, &block.diagonal).abs(), load(simd, &block.u));
            let tau = |g: usize| diagonal.mul_add_precise(s, T::of(prior.precisions[g]));
            let (tau, one) = ([tau(0), tau(1)], live.select(splat(1.0), splat(0.0)));
            let variance = [one / T::single(tau[0]), one / T::single(tau[1])];
            for g in 0..2 {
                let jitter = T::from_single(T::single(tau[g]).sqrt() * load(simd, &normals[b]));
                let variance = T::from_single(variance[g]);
                block.intercept[g] = ((-tau[g]).mul_add_precise(u, jitter) * variance).to_array();
                block.slope[g] = (variance * -s).to_array();
            }
            let against = live.select(splat(prior.prior_against), splat(f32::INFINITY));
            let against = ln(T::single(tau[1]) * variance[0]).mul_add_precise(0.5, against);
            let spread = tau[0] * spread * tau[1];
            (block.against, block.spread) = (against.to_array(), spread.to_array());
            let threshold = T::from_single(against + load(simd, &logistics[b])) * spread;
            block.threshold = threshold.to_array();
        }
    }

    /// Draws each entry in turn. Rows of M are formed as they are needed, so that M passes
    /// through the cache once.
    #[inline(always)]
    pub fn scan(&mut self) {
        let mut v = self.start(0);
        self.form_rows(0, 0);
        for b in 0..self.vectors {
            v = self.draw_group(b, 0, v);
            if LANES * b + GROUP >= self.p {
                break;
            }
            v = self.draw_group(b, 1, v);
        }
    }

    /// Block `b`'s v, as far as the draws have reached w.
    #[inline(always)]
    fn start(&self, b: usize) -> T::Vector<S> {
        load(self.simd, &self.blocks[b].w) + load(self.simd, &self.blocks[b].offset)
    }

    /// Draws one half of block `b` given its v, and returns the v of the next group's block.
    #[inline(always)]
    fn draw_group(&mut self, b: usize, half: usize, mut next: T::Vector<S>) -> T::Vector<S> {
        let (simd, vectors, first) = (self.simd, self.vectors, GROUP * half);
        let row = (2 * b + half) * vectors;
        let (block, tile) = (&mut self.blocks[b], &self.tiles[row + b].0);
        let (mut v, mut changes) = (next.to_array(), [T::default(); GROUP]);
        for r in 0..GROUP {
            let (i, square) = (first + r, v[first + r] * v[first + r]);
            let change = |g: usize| block.slope[g][i].fused(v[i], block.intercept[g][i]);
            changes[r] = select_unpredictable(square > block.threshold[i], change(1), change(0));
            block.v_squared[i] = square;
            block.u[i] += changes[r];
            for later in i + 1..first + GROUP {
                v[later] = changes[r].fused(tile[r][later], v[later]);
            }
        }
        if LANES * b + first + GROUP < self.p && b + half < vectors {
            let start = if half == 0 { next } else { self.start(b + 1) };
            next = shifted(simd, start, &self.tiles[row + b + half], changes);
            // This needs none of the draws above, and so fills the time that they wait.
            self.form_rows(b + half, 1 - half);
        }
        for (block, tile) in self.blocks.iter_mut().zip(&self.tiles[row..][..vectors]) {
            block.w = shifted(simd, load(simd, &block.w), tile, changes).to_array();
        }
        next
    }

    #[inline(always)]
    fn form_rows(&mut self, b: usize, half: usize) {
        let (simd, [first, second]) = (self.simd, self.blocks[b].left);
        let tiles = &mut self.tiles[(2 * b + half) * self.vectors..][..self.vectors];
        for (tile, block) in tiles.iter_mut().zip(&*self.blocks) {
            let (x, sigma) = (load(simd, &block.right[0]), load(simd, &block.right[1]));
            for (r, row) in tile.0.iter_mut().enumerate() {
                let closed = x.mul_add_precise(first[GROUP * half + r], load(simd, row));
                sigma.mul_add_precise(second[GROUP * half + r], closed).store_array(row);
            }
        }
    }

    /// A bit for each entry of block `b` that was drawn as an edge.
    #[inline(always)]
    pub fn edges(&self, b: usize) -> usize {
        let (simd, block) = (self.simd, &self.blocks[b]);
        load(simd, &block.v_squared).simd_gt(load(simd, &block.threshold)).to_bitmask() as usize
    }

    /// The number of edges to earlier variables. No later column of this sweep draws them again.
    #[inline(always)]
    pub fn settled_edges(&self) -> usize {
        let mut count = (self.edges(self.j / LANES) % (1 << (self.j % LANES))).count_ones();
        for b in 0..self.j / LANES {
            count += self.edges(b).count_ones();
        }
        count as usize
    }

    /// Adds `changes` to these entries of u, and keeps w = Mu.
    #[inline(always)]
    pub fn shift(&mut self, entries: &[usize], changes: &[f64]) {
        let simd = self.simd;
        for (&i, &change) in entries.iter().zip(changes) {
            let (u, unit) = (&mut self.blocks[i / LANES].u, load(simd, &UNITS[i % LANES]));
            T::from_single(unit).mul_add_precise(T::of(change), load(simd, u)).store_array(u);
        }
        for (b, block) in self.blocks.iter_mut().enumerate() {
            let mut w = load(simd, &block.w);
            for (&i, &change) in entries.iter().zip(changes).rev() {
                let row = &self.tiles[i / GROUP * self.vectors + b].0[i % GROUP];
                w = load(simd, row).mul_add_precise(T::of(change), w);
            }
            block.w = w.to_array();
        }
    }

    /// M_ik.
    #[inline(always)]
    pub fn m(&self, i: usize, k: usize) -> f64 {
        self.tiles[i / GROUP * self.vectors + k / LANES].0[i % GROUP][k % LANES].into()
    }

    /// Writes the probability with which each entry was drawn as an edge.
    #[inline(always)]
    pub fn inclusion(&self, out: &mut [[f32; LANES]]) {
        let simd = self.simd;
        for (out, block) in out.iter_mut().zip(&*self.blocks) {
            let gain = T::single(load(simd, &block.v_squared) / load(simd, &block.spread));
            (1.0 / (exp(load(simd, &block.against) - gain) + 1.0)).store_array(out);
        }
    }

    /// Writes u into `row`, and returns u'Mu.
    #[inline(always)]
    pub fn close(&self, row: &mut [[T; LANES]]) -> f64 {
        let simd = self.simd;
        let mut sum = T::Vector::splat(simd, T::default());
        for (out, block) in row.iter_mut().zip(&*self.blocks) {
            *out = block.u;
            sum = load(simd, &block.u).mul_add_precise(load(simd, &block.w), sum);
        }
        sum.reduce_sum().into()
    }
}

/// `vector` plus each row of the tile times its change.
#[inline(always)]
fn shifted<S: Simd, T: Real>(
    simd: S,
    mut vector: T::Vector<S>,
    tile: &Tile<T>,
    changes: [T; GROUP],
) -> T::Vector<S> {
    for r in 0..GROUP {
        vector = load(simd, &tile.0[r]).mul_add_precise(changes[r], vector);
    }
    vector
}

/// The rows of an identity matrix.
const UNITS: [[f32; LANES]; LANES] = {
    let (mut units, mut k) = ([[0.0; LANES]; LANES], 0);
    while k < LANES {
        units[k][k] = 1.0;
        k += 1;
    }
    units
};
