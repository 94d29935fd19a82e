//! The joint draw of a column's slab entries.
//!
//! A variable's neighbours are often strongly correlated, and then entries drawn one at a time
//! barely move. The spike's entries are held by their prior and do not need this.

use fearless_simd::Simd;
use gaussnet_core::simd::Noise;

use super::column::{Column, Constants};

/// Longer lists are drawn in parts of this size, so that a dense column stays within O(p²).
const LARGEST: usize = 32;

/// The entries of the current column that are edges.
#[derive(Debug, Clone)]
pub struct Slab {
    entries: Vec<usize>,
    count: usize,
    factor: Box<[[f64; LARGEST]; LARGEST]>,
    solution: [f64; LARGEST],
}

impl Slab {
    pub fn new(p: usize) -> Self {
        let factor = Box::new([[0.0; LARGEST]; LARGEST]);
        Self { entries: vec![0; p], count: 0, factor, solution: [0.0; LARGEST] }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.count = 0;
    }

    #[inline(always)]
    pub fn push(&mut self, i: usize) {
        self.entries[self.count] = i;
        self.count += 1;
    }

    #[inline(always)]
    pub fn entries(&self) -> &[usize] {
        &self.entries[..self.count]
    }

    /// Draws the listed entries from their normal distribution given the rest of the column.
    #[inline(always)]
    pub fn redraw<S: Simd>(
        &mut self,
        column: &mut Column<S>,
        prior: &Constants,
        noise: &mut Noise,
    ) {
        let (factor, solution) = (&mut *self.factor, &mut self.solution);
        for part in self.entries[..self.count].chunks(LARGEST) {
            let normals = noise.normals(column.simd, part.len());
            // The commonest sizes get their own unrolled copies, which stay in registers.
            match part.len() {
                1 => {}
                2 => draw(column, prior, part, normals, &mut [[0.0; 2]; 2], &mut [0.0; 2]),
                3 => draw(column, prior, part, normals, &mut [[0.0; 3]; 3], &mut [0.0; 3]),
                4 => draw(column, prior, part, normals, &mut [[0.0; 4]; 4], &mut [0.0; 4]),
                _ => draw(column, prior, part, normals, factor, solution),
            }
        }
    }
}

/// Moves u by Q⁻¹h + N(0, Q⁻¹), where h is the gradient of the log density and Q = LDL'.
#[inline(always)]
fn draw<S: Simd, const N: usize>(
    column: &mut Column<S>,
    prior: &Constants,
    entries: &[usize],
    normals: &[f32],
    q: &mut [[f64; N]; N],
    h: &mut [f64; N],
) {
    let k = entries.len().min(N);
    for a in 0..k {
        let (i, block) = (entries[a], &column.blocks[entries[a] / 4]);
        let pull = block.u[i % 4].mul_add(prior.slab_precision, column.scatter[i / 4][i % 4]);
        h[a] = block.w[i % 4].mul_add(-column.s, -pull);
        for b in a..k {
            q[a][b] = column.s * column.m(i, entries[b]);
        }
        q[a][a] += prior.slab_precision;
    }
    // Elimination leaves L' in the upper triangle, and D⁻¹L⁻¹h + N(0, D⁻¹) in h.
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
        h[a] = q[a][a].sqrt().mul_add(normals[a].into(), h[a]) * inverse;
    }
    for a in (0..k).rev() {
        for b in a + 1..k {
            h[a] = q[a][b].mul_add(-h[b], h[a]);
        }
        column.shift(entries[a], h[a]);
    }
}
