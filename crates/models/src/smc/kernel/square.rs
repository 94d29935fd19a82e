//! Small symmetric matrices whose rows are padded to whole SIMD vectors.
//!
//! Every operation works lane by lane and none is fused, so all instruction sets give the same bits.

use std::ops::{Index, IndexMut};

use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use gaussnet_core::simd::Lanes;

pub const LANES: usize = 8;

/// The length of a padded row.
pub fn padded(p: usize) -> usize {
    p.next_multiple_of(LANES)
}

/// y += a·x, for padded rows.
#[inline(always)]
pub fn add_scaled<S: Simd>(simd: S, y: &mut [f64], a: f64, x: &[f64]) {
    for (y, x) in y.as_chunks_mut::<LANES>().0.iter_mut().zip(x.as_chunks::<LANES>().0) {
        (f64x8::load_array_ref(simd, y) + f64x8::load_array_ref(simd, x) * a).store_array(y);
    }
}

/// A square matrix, indexed by row.
#[derive(Debug, Clone)]
pub struct Square {
    stride: usize,
    values: Vec<Lanes>,
}

impl Square {
    pub fn zeros(p: usize) -> Self {
        Self { stride: padded(p), values: vec![Lanes::default(); p * padded(p) / 4] }
    }

    pub fn identity(p: usize) -> Self {
        let mut square = Self::zeros(p);
        (0..p).for_each(|i| square[i][i] = 1.0);
        square
    }

    /// Adds sign·xx'.
    #[inline(always)]
    pub fn add_outer<S: Simd>(&mut self, simd: S, sign: f64, x: &[f64]) {
        let mut rest = Lanes::flatten_mut(&mut self.values);
        for &factor in x {
            let Some((row, tail)) = rest.split_at_mut_checked(self.stride) else { break };
            add_scaled(simd, row, sign * factor, x);
            rest = tail;
        }
    }

    /// Makes the leading block the rows and columns `nodes` of `source`.
    #[inline(always)]
    pub fn gather(&mut self, source: &Self, nodes: &[usize]) {
        for (k, &i) in nodes.iter().enumerate() {
            let (row, from) = (&mut self[k], &source[i]);
            row[padded(nodes.len()) - LANES..][..LANES].fill(0.0);
            let start = k / LANES * LANES;
            row[start..].iter_mut().zip(&nodes[start..]).for_each(|(x, &j)| *x = from[j]);
        }
    }

    /// Gaussian elimination of these pivots from the upper triangle of the leading block of `size`.
    /// Eliminated rows hold DL' of the factorisation LDL', and the others the Schur complement.
    #[inline(always)]
    pub fn eliminate<S: Simd>(&mut self, simd: S, pivots: std::ops::Range<usize>, size: usize) {
        let (stride, end) = (self.stride, padded(size));
        for k in pivots {
            let (pivot, mut rest) =
                Lanes::flatten_mut(&mut self.values)[k * stride..].split_at_mut(stride);
            let scale = -1.0 / pivot[k];
            for i in k + 1..size {
                let (row, tail) = rest.split_at_mut(stride);
                let start = i / LANES * LANES;
                add_scaled(simd, &mut row[start..end], pivot[i] * scale, &pivot[start..end]);
                rest = tail;
            }
        }
    }
}

impl Index<usize> for Square {
    type Output = [f64];

    #[inline(always)]
    fn index(&self, i: usize) -> &[f64] {
        &Lanes::flatten(&self.values)[i * self.stride..][..self.stride]
    }
}

impl IndexMut<usize> for Square {
    #[inline(always)]
    fn index_mut(&mut self, i: usize) -> &mut [f64] {
        &mut Lanes::flatten_mut(&mut self.values)[i * self.stride..][..self.stride]
    }
}
