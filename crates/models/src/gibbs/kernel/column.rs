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
//! Step sizes and odds have single precision; Ω and Σ have double precision throughout.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f64x4};
use gaussnet_core::simd::{Lanes, exp, ln, narrow, widen};

use crate::gibbs::Prior;

/// Four rows of four columns.
pub type Tile = [Lanes; 4];

/// The working values of four consecutive entries of the column.
#[derive(Debug, Clone, Default)]
pub struct Block {
    /// M's diagonal.
    pub diagonal: Lanes,
    pub u: Lanes,
    /// Mu, except that entry j is −1.
    pub w: Lanes,
    /// M is the last column's M plus Σ_k `left[k]` `right[k]`'.
    left: [Lanes; 2],
    right: [Lanes; 2],
    /// v − w_i.
    offset: Lanes,
    /// In the spike and in the slab, u_i changes by `intercept + slope`·v.
    intercept: [Lanes; 2],
    slope: [Lanes; 2],
    /// The log odds of an edge are v²/`spread` less [`Octet::against`].
    spread: Lanes,
    /// The entry is an edge if v² exceeds this.
    threshold: Lanes,
    v_squared: Lanes,
}

/// The single-precision values of eight consecutive entries.
#[derive(Debug, Clone, Default)]
#[repr(align(32))]
pub struct Octet {
    /// τ, 1/τ and a draw from N(0, τ), for the spike and the slab.
    tau: [[f32; 8]; 2],
    variance: [[f32; 8]; 2],
    jitter: [[f32; 8]; 2],
    /// The log odds against an edge when v = 0.
    against: [f32; 8],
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
pub struct Column<'a, S: Simd> {
    pub simd: S,
    pub j: usize,
    pub p: usize,
    /// Vectors in a row.
    pub vectors: usize,
    /// S_jj + 2r.
    pub s: f64,
    /// Row j of S.
    pub scatter: &'a [Lanes],
    pub tiles: &'a mut [Tile],
    pub blocks: &'a mut [Block],
    pub octets: &'a mut [Octet],
}

impl<S: Simd> Column<'_, S> {
    /// Finds u, w and the two rank-one terms that turn the last column's M into this one's:
    /// Σ = M_last + `inverse_gamma`·xx', where x is the last column's w, and M = Σ − Σ_j Σ_j'/Σ_jj.
    #[inline(always)]
    pub fn open(&mut self, inverse_gamma: f64, omega: &[Lanes]) {
        let (simd, vectors, home, lane) = (self.simd, self.vectors, self.j / 4, self.j % 4);
        let x_j = self.blocks[home].w[lane];
        let pivot = (x_j * inverse_gamma).mul_add(x_j, self.blocks[home].diagonal[lane]);
        let (weight, minus_inverse) = (f64x4::splat(simd, x_j * inverse_gamma), -1.0 / pivot);
        let (row, inverse_s) = (&self.tiles[home * vectors..][..vectors], 1.0 / self.s);
        for (b, block) in self.blocks.iter_mut().enumerate() {
            let x = block.w.load(simd);
            let sigma = weight.mul_add_precise(x, row[b][lane].load(simd));
            let (scaled, w) = (x * inverse_gamma, sigma * minus_inverse);
            let diagonal = scaled.mul_add_precise(x, block.diagonal.load(simd));
            let diagonal = w.mul_add_precise(sigma, diagonal);
            let rows = &omega[4 * b * vectors + home..][..=3 * vectors];
            let entry = |r: usize| rows[r * vectors][lane];
            let u = f64x4::load_array(simd, [entry(0), entry(1), entry(2), entry(3)]);
            block
                .offset
                .store((-u).mul_add_precise(diagonal, self.scatter[b].load(simd) * inverse_s));
            block.diagonal.store(diagonal);
            block.left[0].store(scaled);
            block.right[0].store(x);
            block.left[1].store(w);
            block.right[1].store(sigma);
            block.w.store(w);
            block.u.store(u);
        }
    }

    /// Works out all of each entry's update that does not depend on v, eight entries at a time.
    #[inline(always)]
    pub fn prepare(&mut self, prior: &Constants, (normals, logistics): (&[f32], &[f32])) {
        let (simd, s, pairs) = (self.simd, self.s, self.vectors.div_ceil(2));
        let (normals, logistics) =
            (&normals.as_chunks().0[..pairs], &logistics.as_chunks().0[..pairs]);
        let spread = prior.spread / (s * s);
        let octets = &mut self.octets[..pairs];
        // Three short loops, so that the processor overlaps the slow steps of different entries.
        for (k, (octet, pair)) in octets.iter_mut().zip(self.blocks.chunks(2)).enumerate() {
            let diagonal =
                narrow([pair[0].diagonal.load(simd), pair[pair.len() - 1].diagonal.load(simd)])
                    .abs();
            // Entry j and the padding neither move nor become edges.
            let index =
                f32x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]) + (8 * k) as f32;
            let live = index.simd_ne(self.j as f32) & index.simd_lt(self.p as f32);
            let one = live.select(f32x8::splat(simd, 1.0), f32x8::splat(simd, 0.0));
            let base = live
                .select(f32x8::splat(simd, prior.prior_against), f32x8::splat(simd, f32::INFINITY));
            base.store_array(&mut octet.against);
            for g in 0..2 {
                let tau = diagonal.mul_add_precise(s as f32, prior.precisions[g] as f32);
                tau.store_array(&mut octet.tau[g]);
                (one / tau).store_array(&mut octet.variance[g]);
            }
        }
        for (octet, normal) in octets.iter_mut().zip(normals) {
            let load = |values: &[f32; 8]| f32x8::load_array_ref(simd, values);
            let ratio = load(&octet.tau[1]) * load(&octet.variance[0]);
            for g in 0..2 {
                (load(&octet.tau[g]).sqrt() * load(normal)).store_array(&mut octet.jitter[g]);
            }
            ln(ratio).mul_add_precise(0.5, load(&octet.against)).store_array(&mut octet.against);
        }
        for (b, block) in self.blocks.iter_mut().enumerate() {
            let octet = &octets[b / 2];
            let load = |values: &[f32; 8]| widen(simd, &values.as_chunks().0[b % 2]);
            let (diagonal, u) = (block.diagonal.load(simd), block.u.load(simd));
            let tau = [
                diagonal.mul_add_precise(s, prior.precisions[0]),
                diagonal.mul_add_precise(s, prior.precisions[1]),
            ];
            for g in 0..2 {
                let variance = load(&octet.variance[g]);
                block.intercept[g]
                    .store((-tau[g]).mul_add_precise(u, load(&octet.jitter[g])) * variance);
                block.slope[g].store(variance * -s);
            }
            let spread = tau[0] * tau[1] * spread;
            block.spread.store(spread);
            block.threshold.store((load(&octet.against) + load(&logistics[b / 2])) * spread);
        }
    }

    /// Draws each entry in turn. Rows of M are formed as they are needed, so that M passes
    /// through the cache once.
    #[inline(always)]
    pub fn scan(&mut self) {
        let (simd, vectors) = (self.simd, self.vectors);
        let mut v = self.blocks[0].w.load(simd) + self.blocks[0].offset.load(simd);
        self.form_rows(0);
        for b in 0..vectors {
            let changes = self.draw_block(b, v.to_array());
            if let Some(next) = self.blocks.get(b + 1) {
                let start = next.w.load(simd) + next.offset.load(simd);
                v = shifted(start, &self.tiles[b * vectors + b + 1], changes);
                // This needs none of the draws above, and so fills the time that they wait.
                self.form_rows(b + 1);
            }
            self.shift_by_block(b, changes);
        }
    }

    /// A bit for each entry of block `b` that was drawn as an edge.
    #[inline(always)]
    pub fn edges(&self, b: usize) -> usize {
        let (simd, block) = (self.simd, &self.blocks[b]);
        block.v_squared.load(simd).simd_gt(block.threshold.load(simd)).to_bitmask() as usize
    }

    /// The number of edges to earlier variables. No later column of this sweep draws them again.
    #[inline(always)]
    pub fn settled_edges(&self) -> usize {
        let mut count = (self.edges(self.j / 4) % (1 << (self.j % 4))).count_ones();
        for b in 0..self.j / 4 {
            count += self.edges(b).count_ones();
        }
        count as usize
    }

    #[inline(always)]
    fn shift_by_block(&mut self, b: usize, changes: [f64; 4]) {
        let tiles = &self.tiles[b * self.vectors..][..self.vectors];
        for (block, tile) in self.blocks.iter_mut().zip(tiles) {
            block.w.store(shifted(block.w.load(self.simd), tile, changes));
        }
    }

    #[inline(always)]
    fn form_rows(&mut self, b: usize) {
        let simd = self.simd;
        let [first, second] = self.blocks[b].left;
        let tiles = &mut self.tiles[b * self.vectors..][..self.vectors];
        for (tile, block) in tiles.iter_mut().zip(&*self.blocks) {
            let (x, sigma) = (block.right[0].load(simd), block.right[1].load(simd));
            for r in 0..4 {
                let closed = x.mul_add_precise(first[r], tile[r].load(simd));
                tile[r].store(sigma.mul_add_precise(second[r], closed));
            }
        }
    }

    /// Draws the four entries of block `b`, and returns the changes in u.
    #[inline(always)]
    fn draw_block(&mut self, b: usize, mut v: [f64; 4]) -> [f64; 4] {
        let (block, tile) = (&mut self.blocks[b], &self.tiles[b * self.vectors + b]);
        let mut changes = [0.0; 4];
        for r in 0..4 {
            let change = |g: usize| block.slope[g][r].mul_add(v[r], block.intercept[g][r]);
            let square = v[r] * v[r];
            changes[r] = select_unpredictable(square > block.threshold[r], change(1), change(0));
            block.v_squared[r] = square;
            block.u[r] += changes[r];
            for later in r + 1..4 {
                v[later] = changes[r].mul_add(tile[r][later], v[later]);
            }
        }
        changes
    }

    /// Adds `changes` to these entries of u, and keeps w = Mu.
    #[inline(always)]
    pub fn shift(&mut self, entries: &[usize], changes: &[f64]) {
        let simd = self.simd;
        for (&i, &change) in entries.iter().zip(changes) {
            let u = &mut self.blocks[i / 4].u;
            u.store(UNIT[i % 4].load(simd).mul_add_precise(change, u.load(simd)));
        }
        for (b, block) in self.blocks.iter_mut().enumerate() {
            let mut w = block.w.load(simd);
            for (&i, &change) in entries.iter().zip(changes).rev() {
                w = self.tiles[i / 4 * self.vectors + b][i % 4]
                    .load(simd)
                    .mul_add_precise(change, w);
            }
            block.w.store(w);
        }
    }

    /// M_ik.
    #[inline(always)]
    pub fn m(&self, i: usize, k: usize) -> f64 {
        self.tiles[i / 4 * self.vectors + k / 4][i % 4][k % 4]
    }

    /// Writes the probability with which each entry was drawn as an edge.
    #[inline(always)]
    pub fn inclusion(&self, out: &mut [[f32; 8]]) {
        let simd = self.simd;
        for ((out, pair), octet) in out.iter_mut().zip(self.blocks.chunks(2)).zip(&*self.octets) {
            let mut log_odds = [f64x4::splat(simd, 0.0); 2];
            for (log_odds, block) in log_odds.iter_mut().zip(pair) {
                *log_odds = block.v_squared.load(simd) / block.spread.load(simd);
            }
            (1.0 / (exp(f32x8::load_array_ref(simd, &octet.against) - narrow(log_odds)) + 1.0))
                .store_array(out);
        }
    }

    /// Writes u into `row`, and returns u'Mu.
    #[inline(always)]
    pub fn close(&self, row: &mut [Lanes]) -> f64 {
        let simd = self.simd;
        let mut sum = f64x4::splat(simd, 0.0);
        for (out, block) in row.iter_mut().zip(&*self.blocks) {
            *out = block.u;
            sum = block.u.load(simd).mul_add_precise(block.w.load(simd), sum);
        }
        sum.reduce_sum()
    }
}

/// `vector` plus each row of the tile times its change.
#[inline(always)]
fn shifted<S: Simd>(mut vector: f64x4<S>, tile: &Tile, changes: [f64; 4]) -> f64x4<S> {
    for r in 0..4 {
        vector = tile[r].load(vector.simd).mul_add_precise(changes[r], vector);
    }
    vector
}

const UNIT: Tile = [
    Lanes([1.0, 0.0, 0.0, 0.0]),
    Lanes([0.0, 1.0, 0.0, 0.0]),
    Lanes([0.0, 0.0, 1.0, 0.0]),
    Lanes([0.0, 0.0, 0.0, 1.0]),
];
