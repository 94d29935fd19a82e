//! Σ = Ω⁻¹ under a stream of rank-one changes.
//!
//! A sweep reads only a few columns between changes. So the changes are held back, added to the
//! columns that are read, and applied many at a time as one matrix product. The lower triangle lies
//! in panels of rows: that product needs no packing, and half a column is a walk along one panel.

use fearless_simd::prelude::*;
use gaussnet_core::Matrix;

use crate::gibbs::vectors::Real;

/// Rows in a panel.
const HEIGHT: usize = 16;
/// The sums that a product keeps in registers.
const SUMS: usize = 8;

/// The length of a column of `p` numbers, in whole panels.
pub fn panelled(p: usize) -> usize {
    p.next_multiple_of(HEIGHT)
}

/// One panel's part of one column.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
struct Piece<T>([T; HEIGHT]);

/// One of the processor's own vectors in a piece.
#[inline(always)]
fn part<S: Simd, T: Real>(simd: S, piece: &[T; HEIGHT], k: usize) -> T::Native<S> {
    T::Native::from_slice(simd, &piece[k * T::Native::<S>::LEN..][..T::Native::<S>::LEN])
}

#[inline(always)]
fn store<S: Simd, T: Real>(piece: &mut [T; HEIGHT], k: usize, vector: T::Native<S>) {
    vector.store_slice(&mut piece[k * T::Native::<S>::LEN..][..T::Native::<S>::LEN]);
}

/// Σ = `applied` + Σ_t `held`_t `weighted`_t'.
#[derive(Debug, Clone)]
pub struct Covariance<T> {
    /// Each panel's columns, as far as its own last row.
    applied: Vec<Vec<Piece<T>>>,
    /// Each panel has `room` for changes, of which `count` are held.
    held: Vec<Piece<T>>,
    weighted: Vec<Piece<T>>,
    room: usize,
    count: usize,
    /// Σ's diagonal, with every change in it.
    diagonal: Vec<T>,
    /// Room for one row of `weighted`.
    row: Vec<T>,
    /// The numbers of changes and of columns read so far, for the model of cost.
    pub changes: usize,
    pub reads: usize,
}

impl<T: Real> Covariance<T> {
    pub fn new(sigma: &Matrix) -> Self {
        let p = sigma.nrows();
        let room = (p / 20).clamp(8, 32);
        let entry = |i: usize, j: usize| T::of(if i.max(j) < p { sigma[(i, j)] } else { 0.0 });
        let panel = |first: usize| {
            let piece = |j| Piece(std::array::from_fn(|i| entry(first + i, j)));
            (0..first + HEIGHT).map(piece).collect()
        };
        let held = vec![Piece::default(); p.div_ceil(HEIGHT) * room];
        Self {
            applied: (0..p).step_by(HEIGHT).map(panel).collect(),
            weighted: held.clone(),
            held,
            room,
            count: 0,
            diagonal: (0..panelled(p)).map(|j| entry(j, j)).collect(),
            row: vec![T::default(); room],
            changes: 0,
            reads: 0,
        }
    }

    #[inline(always)]
    pub fn diagonal(&self) -> &[T] {
        &self.diagonal
    }

    /// Σ += `weight` · xx'.
    #[inline(always)]
    pub fn change<S: Simd>(&mut self, simd: S, weight: f64, x: &[T]) {
        let pieces = x.as_chunks().0.iter().zip(self.diagonal.as_chunks_mut().0);
        for (panel, (x, diagonal)) in pieces.enumerate() {
            let place = panel * self.room + self.count;
            self.held[place].0 = *x;
            for k in 0..HEIGHT / T::Native::<S>::LEN {
                let (x, sum) = (part(simd, x, k), part(simd, diagonal, k));
                let weighted = x * T::of(weight);
                store::<S, T>(&mut self.weighted[place].0, k, weighted);
                store::<S, T>(diagonal, k, weighted.mul_add(x, sum));
            }
        }
        self.changes += 1;
        self.count += 1;
        if self.count == self.room {
            self.apply(simd);
        }
    }

    #[inline(never)]
    fn apply<S: Simd>(&mut self, simd: S) {
        let weighted = self.weighted.chunks_exact(self.room);
        let panels = self.applied.iter_mut().zip(self.held.chunks_exact(self.room));
        simd.vectorize(
            #[inline(always)]
            || {
                for (panel, held) in panels {
                    for (square, weighted) in
                        panel.as_chunks_mut().0.iter_mut().zip(weighted.clone())
                    {
                        add_product(simd, square, held, weighted);
                    }
                }
            },
        );
        for (j, out) in self.diagonal.iter_mut().enumerate() {
            *out = self.applied[j / HEIGHT][j].0[j % HEIGHT];
        }
        self.count = 0;
    }

    /// Writes column `j` of Σ.
    #[inline(always)]
    pub fn column<S: Simd>(&mut self, simd: S, j: usize, out: &mut [T]) {
        let (home, lane, tall) = (j / HEIGHT, j % HEIGHT, HEIGHT / T::Native::<S>::LEN);
        let row = &mut self.row[..self.count];
        let weighted = &self.weighted[home * self.room..];
        row.iter_mut().zip(weighted).for_each(|(out, piece)| *out = piece.0[lane]);
        let (above, pieces) = (self.applied[home].as_chunks::<HEIGHT>().0, out.as_chunks_mut().0);
        for (out, square) in pieces.iter_mut().zip(above) {
            (0..HEIGHT).for_each(|i| out[i] = square[i].0[lane]);
        }
        for (out, panel) in pieces.iter_mut().zip(&self.applied).skip(home + 1) {
            *out = panel[j].0;
        }
        // The square on the diagonal is symmetric but for rounding, which must not build up.
        pieces[home][lane..].copy_from_slice(&above[home][lane].0[lane..]);
        for (out, held) in pieces.iter_mut().zip(self.held.chunks_exact(self.room)) {
            let mut sums = [T::Native::<S>::splat(simd, T::default()); SUMS];
            for (left, &right) in held.iter().zip(&*row) {
                for k in 0..tall {
                    sums[k] = part(simd, &left.0, k).mul_add(right, sums[k]);
                }
            }
            for k in 0..tall {
                store::<S, T>(out, k, part(simd, out, k) + sums[k]);
            }
        }
        self.reads += 1;
    }
}

/// `square` += Σ_t `left`_t `right`_t'.
#[inline(always)]
fn add_product<S: Simd, T: Real>(
    simd: S,
    square: &mut [Piece<T>; HEIGHT],
    left: &[Piece<T>],
    right: &[Piece<T>],
) {
    let tall = HEIGHT / T::Native::<S>::LEN;
    let wide = SUMS / tall;
    for first in (0..HEIGHT).step_by(wide) {
        let mut sums = [T::Native::<S>::splat(simd, T::default()); SUMS];
        for (left, right) in left.iter().zip(right) {
            let right = &right.0[first..][..wide];
            for k in 0..SUMS {
                sums[k] = part(simd, &left.0, k % tall).mul_add(right[k / tall], sums[k]);
            }
        }
        for k in 0..SUMS {
            let piece = &mut square[first + k / tall].0;
            store::<S, T>(piece, k % tall, part(simd, piece, k % tall) + sums[k]);
        }
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::Level;
    use gaussnet_core::vectorized;

    use super::*;

    fn largest_error<T: Real>(p: usize) -> f64 {
        let (mut expected, mut largest) = (Matrix::identity(p, p), 0.0_f64);
        let (mut sigma, mut found) = (Covariance::new(&expected), vec![T::default(); panelled(p)]);
        for t in 0..40 {
            let wave = |i: usize| if i < p { ((i * 7 + t * t) as f64).sin() } else { 0.0 };
            let (x, j): (Vec<T>, _) = ((0..panelled(p)).map(wave).map(T::of).collect(), 5 * t % p);
            expected += Matrix::from_fn(p, p, |i, j| wave(2) * wave(i) * wave(j));
            vectorized!(wide Level::new(), simd => {
                sigma.change(simd, wave(2), &x);
                sigma.column(simd, j, &mut found);
            });
            for i in 0..p {
                largest = largest.max((found[i].into() - expected[(i, j)]).abs());
                largest = largest.max((sigma.diagonal()[i].into() - expected[(i, i)]).abs());
            }
        }
        largest
    }

    #[test]
    fn columns_hold_every_change_whether_applied_or_held_back() {
        for p in [3, HEIGHT, 51] {
            assert!(largest_error::<f64>(p) < 1e-12 && largest_error::<f32>(p) < 1e-5, "{p}");
        }
    }
}
