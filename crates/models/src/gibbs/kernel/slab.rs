//! The joint draw of a column's slab entries.
//!
//! A variable's neighbours are often strongly correlated, and then entries drawn one at a time
//! barely move. The spike's entries are held by their prior and do not need this.

use fearless_simd::Simd;
use gaussnet_core::simd::Noise;

use super::column::{Column, Constants};
use crate::gibbs::vectors::{LANES, Real};

/// Longer lists are drawn in parts of this size, so that a dense column stays within O(p²).
const LARGEST: usize = 32;

/// The draw is over-relaxed (Adler 1981): its mean lies this share of the way past the conditional
/// mean, and its noise is smaller to match. The squares of the two sum to one.
const OVERSHOOT: f64 = 0.8;
const NOISE: f64 = 0.6;

/// Working memory for the joint draw.
#[derive(Debug, Clone)]
pub struct Slab {
    entries: Vec<usize>,
    factor: Box<[[f64; LARGEST]; LARGEST]>,
    solution: [f64; LARGEST],
}

impl Slab {
    pub fn new(p: usize) -> Self {
        let factor = Box::new([[0.0; LARGEST]; LARGEST]);
        Self { entries: vec![0; p + 2 * LANES], factor, solution: [0.0; LARGEST] }
    }

    /// Draws the column's edges from their normal distribution given the rest of the column.
    #[inline(always)]
    pub fn redraw<S: Simd, T: Real>(
        &mut self,
        column: &mut Column<S, T>,
        prior: &Constants,
        noise: &mut Noise,
    ) {
        let (factor, solution) = (&mut *self.factor, &mut self.solution);
        let mut count = 0;
        for b in 0..column.vectors {
            let edges = column.edges(b);
            for (entry, lane) in
                self.entries[count..][..LANES].iter_mut().zip(SET_BITS[edges % 256])
            {
                *entry = LANES * b + usize::from(lane);
            }
            count += edges.count_ones() as usize;
        }
        for part in self.entries[..count].chunks(LARGEST) {
            let normals = noise.normals(column.simd, part.len());
            // The commonest sizes get their own unrolled copies, which stay in registers.
            match part.len() {
                1 => {}
                2 => draw(column, prior, part, normals, &mut [[0.0; 2]; 2], &mut [0.0; 2]),
                3 => draw(column, prior, part, normals, &mut [[0.0; 3]; 3], &mut [0.0; 3]),
                4 => draw(column, prior, part, normals, &mut [[0.0; 4]; 4], &mut [0.0; 4]),
                5 => draw(column, prior, part, normals, &mut [[0.0; 5]; 5], &mut [0.0; 5]),
                6 => draw(column, prior, part, normals, &mut [[0.0; 6]; 6], &mut [0.0; 6]),
                _ => draw(column, prior, part, normals, factor, solution),
            }
        }
    }
}

/// Moves u by an over-relaxed Q⁻¹h + N(0, Q⁻¹), where h is the gradient of the log density and Q = LDL'.
#[inline(always)]
fn draw<S: Simd, T: Real, const N: usize>(
    column: &mut Column<S, T>,
    prior: &Constants,
    entries: &[usize],
    normals: &[f32],
    q: &mut [[f64; N]; N],
    h: &mut [f64; N],
) {
    let k = entries.len().min(N);
    for a in 0..k {
        let (i, b) = (entries[a], entries[a] / LANES);
        let at = |values: &[T; LANES]| -> f64 { values[i % LANES].into() };
        let pull = at(&column.blocks[b].u).mul_add(prior.precisions[1], at(&column.scatter[b]));
        h[a] = at(&column.blocks[b].w).mul_add(-column.s, -pull);
        for b in a..k {
            q[a][b] = column.s * column.m(i, entries[b]);
        }
        q[a][a] += prior.precisions[1];
    }
    // Elimination leaves L' in the upper triangle, and L' times the move in h.
    for a in 0..k {
        let inverse = 1.0 / q[a][a];
        for b in a + 1..k {
            let ratio = q[a][b] * inverse;
            for c in b..k {
                q[b][c] = ratio.mul_add(-q[a][c], q[b][c]);
            }
            h[b] = ratio.mul_add(-h[a], h[b]);
            q[a][b] = ratio;
        }
        let noise = NOISE * f64::from(normals[a]);
        h[a] = q[a][a].sqrt().mul_add(noise, (1.0 + OVERSHOOT) * h[a]) * inverse;
    }
    for a in (0..k).rev() {
        for b in a + 1..k {
            h[a] = q[a][b].mul_add(-h[b], h[a]);
        }
    }
    column.shift(&entries[..k], &h[..k]);
}

/// The positions of the set bits of each byte, so that listing them takes no branch.
static SET_BITS: [[u8; LANES]; 256] = {
    let (mut table, mut k) = ([[0; LANES]; 256], 0);
    while k < 256 * LANES {
        let (mask, lane) = (k / LANES, k % LANES);
        table[mask][(mask % (1 << lane)).count_ones() as usize] = lane as u8;
        k += 1;
    }
    table
};
