//! The update of one column, entry by entry.
//!
//! For entry i, with q = s·M_ii and τ_g = q + 1/ν_g²:
//!
//! ```text
//! b = q·u_i − S_ij − s·w_i
//! log odds(edge) = logit π + log(ν0/ν1) + ½ log(τ_0/τ_1) + ½ b² (1/τ_1 − 1/τ_0)
//! u_i ~ N(b/τ_g, 1/τ_g),    then w += Δu_i · M_i
//! ```
//!
//! Only w_i depends on the entries before it. Everything else is worked out ahead, in vectors,
//! which leaves two multiply-adds and one branch on the path from one entry to the next.
//! Step sizes and odds have single precision; Ω and Σ have double precision throughout.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f64x4};
use gaussnet_core::simd::{Lanes, exp, ln, narrow, widen};

use super::slab::Slab;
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
    /// The change in u_i, if it falls in the spike, is `step[0] + step[1]`·w_i.
    step: [Lanes; 2],
    /// The log odds of an edge are y² − ln(`against`), where y = `evidence[0] + evidence[1]`·w_i.
    evidence: [Lanes; 2],
    against: [f32; 4],
    /// The entry is an edge if y² exceeds this.
    threshold: Lanes,
    /// 1/√τ_1.
    slab_deviation: [f32; 4],
    normal: [f32; 4],
    y_squared: Lanes,
}

/// What a sweep needs of the prior.
pub struct Constants {
    spike_precision: f64,
    pub slab_precision: f64,
    evidence_scale: f32,
    prior_odds_against: f32,
}

impl Constants {
    #[inline(always)]
    pub fn new(prior: &Prior) -> Self {
        let (spike_precision, slab_precision) = (prior.nu0.powi(-2), prior.nu1.powi(-2));
        Self {
            spike_precision,
            slab_precision,
            evidence_scale: ((spike_precision - slab_precision) / 2.0).sqrt() as f32,
            prior_odds_against: ((1.0 - prior.pi) / prior.pi * prior.nu1 / prior.nu0) as f32,
        }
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
    /// A whole number of pairs of blocks.
    pub blocks: &'a mut [Block],
}

impl<S: Simd> Column<'_, S> {
    /// Finds u, w and the two rank-one terms that turn the last column's M into this one's:
    /// Σ = M_last + `closing`·xx', where x is the last column's w, and M = Σ − Σ_j Σ_j'/Σ_jj.
    #[inline(always)]
    pub fn open(&mut self, closing: f64, omega: &[Lanes]) {
        let (simd, vectors, home, lane) = (self.simd, self.vectors, self.j / 4, self.j % 4);
        let x_j = self.blocks[home].w[lane];
        let pivot = (x_j * closing).mul_add(x_j, self.blocks[home].diagonal[lane]);
        let (weight, minus_inverse) = (f64x4::splat(simd, x_j * closing), -1.0 / pivot);
        let row = &self.tiles[home * vectors..][..vectors];
        let omega = &omega[..4 * vectors * vectors];
        for (v, block) in self.blocks[..vectors].iter_mut().enumerate() {
            let x = block.w.load(simd);
            let sigma = weight.mul_add_precise(x, row[v][lane].load(simd));
            let (scaled, w) = (x * closing, sigma * minus_inverse);
            let diagonal = scaled.mul_add_precise(x, block.diagonal.load(simd));
            block.diagonal.store(w.mul_add_precise(sigma, diagonal));
            block.left[0].store(scaled);
            block.right[0].store(x);
            block.left[1].store(w);
            block.right[1].store(sigma);
            block.w.store(w);
            let u = |k: usize| omega[(4 * v + k) * vectors + home][lane];
            block.u.store(f64x4::load_array(simd, [u(0), u(1), u(2), u(3)]));
        }
    }

    /// Works out all of each entry's update that does not depend on w.
    #[inline(always)]
    pub fn prepare(&mut self, prior: &Constants, (normals, uniforms): (&[f32], &[f32])) {
        let (simd, s, pairs) = (self.simd, self.s, self.vectors.div_ceil(2));
        let (normals, uniforms) =
            (&normals.as_chunks().0[..pairs], &uniforms.as_chunks().0[..pairs]);
        for (k, pair) in self.blocks.as_chunks_mut::<2>().0[..pairs].iter_mut().enumerate() {
            let q = [pair[0].diagonal.load(simd) * s, pair[1].diagonal.load(simd) * s];
            let q_single = narrow(q).abs();
            let spike = 1.0 / (q_single + prior.spike_precision as f32).sqrt();
            let slab_root = (q_single + prior.slab_precision as f32).sqrt();
            let slab = 1.0 / slab_root;
            let against = spike * slab_root * prior.prior_odds_against;
            let uniform = f32x8::load_array_ref(simd, &uniforms[k]);
            let threshold = widen(ln(against * (uniform / (1.0 - uniform))));
            let scale = widen(spike * slab * prior.evidence_scale);
            let jitter = widen(spike * f32x8::load_array_ref(simd, &normals[k]));
            let variance = widen(spike * spike);
            for (half, block) in pair.iter_mut().enumerate() {
                let Some(scatter) = self.scatter.get(2 * k + half) else { break };
                let (u, scatter) = (block.u.load(simd), scatter.load(simd));
                let pull = u.mul_add_precise(prior.spike_precision, scatter);
                block.step[0].store((-pull).mul_add_precise(variance[half], jitter[half]));
                block.step[1].store(variance[half] * -s);
                block.evidence[0].store(q[half].mul_sub_precise(u, scatter) * scale[half]);
                block.evidence[1].store(scale[half] * -s);
                block.threshold.store(threshold[half]);
                block.against = against.to_array().as_chunks().0[half];
                block.slab_deviation = slab.to_array().as_chunks().0[half];
                block.normal = normals[k].as_chunks().0[half];
            }
        }
        self.hold(self.j);
        for padding in self.p..4 * self.vectors {
            self.hold(padding);
        }
    }

    /// Keeps entry `i` at zero and out of the slab.
    #[inline(always)]
    fn hold(&mut self, i: usize) {
        let (block, lane) = (&mut self.blocks[i / 4], i % 4);
        (block.step[0][lane], block.step[1][lane]) = (0.0, 0.0);
        block.threshold[lane] = f64::INFINITY;
    }

    /// Draws each entry in turn, and lists those that fall in the slab.
    ///
    /// Rows of M are formed one block ahead of their use. That work fills the time in which each
    /// entry waits for the one before it, and M passes through the cache once.
    #[inline(always)]
    pub fn scan(&mut self, prior: &Constants, slab: &mut Slab) {
        slab.clear();
        self.form_rows(0);
        for b in 0..self.vectors {
            if b + 1 < self.vectors {
                self.form_rows(b + 1);
            }
            let changes = self.draw_block(b, prior, slab);
            self.shift_by_block(b, changes);
        }
    }

    #[inline(always)]
    fn form_rows(&mut self, b: usize) {
        let simd = self.simd;
        let [first, second] = self.blocks[b].left;
        let tiles = &mut self.tiles[b * self.vectors..][..self.vectors];
        for (tile, block) in tiles.iter_mut().zip(&self.blocks[..self.vectors]) {
            let (x, sigma) = (block.right[0].load(simd), block.right[1].load(simd));
            for r in 0..4 {
                let closed = x.mul_add_precise(first[r], tile[r].load(simd));
                tile[r].store(sigma.mul_add_precise(second[r], closed));
            }
        }
    }

    /// Draws the four entries of block `b`, and returns the changes in u.
    #[inline(always)]
    fn draw_block(&mut self, b: usize, prior: &Constants, slab: &mut Slab) -> [f64; 4] {
        let (block, tile) = (&mut self.blocks[b], &self.tiles[b * self.vectors + b]);
        let (mut w, mut changes) = (block.w.0, [0.0; 4]);
        for r in 0..4 {
            let y = block.evidence[1][r].mul_add(w[r], block.evidence[0][r]);
            block.y_squared[r] = y * y;
            changes[r] = if y * y > block.threshold[r] {
                slab.push(4 * b + r);
                let deviation = f64::from(block.slab_deviation[r]);
                let variance = deviation * deviation;
                let pull = block.u[r].mul_add(prior.slab_precision, self.scatter[b][r]);
                let step = pull.mul_add(-variance, deviation * f64::from(block.normal[r]));
                (variance * -self.s).mul_add(w[r], step)
            } else {
                block.step[1][r].mul_add(w[r], block.step[0][r])
            };
            for later in r + 1..4 {
                w[later] = changes[r].mul_add(tile[r][later], w[later]);
            }
        }
        changes
    }

    #[inline(always)]
    fn shift_by_block(&mut self, b: usize, changes: [f64; 4]) {
        let simd = self.simd;
        let tiles = &self.tiles[b * self.vectors..][..self.vectors];
        let blocks = &mut self.blocks[..self.vectors];
        // The next block is waiting for its w, so it comes first.
        for v in (b + 1..self.vectors).chain(0..b + 1) {
            let mut w = blocks[v].w.load(simd);
            for r in 0..4 {
                w = tiles[v][r].load(simd).mul_add_precise(changes[r], w);
            }
            blocks[v].w.store(w);
        }
        let u = blocks[b].u.load(simd) + f64x4::load_array(simd, changes);
        blocks[b].u.store(u);
    }

    /// Adds `change` to u_i, and keeps w = Mu.
    #[inline(always)]
    pub fn shift(&mut self, i: usize, change: f64) {
        let simd = self.simd;
        self.blocks[i / 4].u[i % 4] += change;
        let tiles = &self.tiles[i / 4 * self.vectors..][..self.vectors];
        for (tile, block) in tiles.iter().zip(&mut self.blocks[..self.vectors]) {
            block.w.store(tile[i % 4].load(simd).mul_add_precise(change, block.w.load(simd)));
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
        for (out, [low, high]) in out.iter_mut().zip(self.blocks.as_chunks().0) {
            let y_squared = narrow([low.y_squared.load(simd), high.y_squared.load(simd)]);
            let against = f32x8::from_slice(simd, [low.against, high.against].as_flattened());
            (1.0 / against.mul_add_precise(exp(-y_squared), 1.0)).store_array(out);
        }
    }

    /// Writes u into `row`, and returns u'Mu.
    #[inline(always)]
    pub fn close(&self, row: &mut [Lanes]) -> f64 {
        let simd = self.simd;
        let mut sum = f64x4::splat(simd, 0.0);
        for (out, block) in row.iter_mut().zip(&self.blocks[..self.vectors]) {
            *out = block.u;
            sum = block.u.load(simd).mul_add_precise(block.w.load(simd), sum);
        }
        sum.reduce_sum()
    }
}
