//! A Gibbs sampler for the spike-and-slab posterior that costs O(p³) a sweep.
//!
//! Wang (2015) draws column j of Ω as u ~ N(−Q⁻¹S_j, Q⁻¹) and ω_jj = γ + u'Mu, where M is the
//! inverse of Ω without row and column j, Q = s·M + diag(1/ν²) and s = S_jj + 2r. This kernel has
//! the same posterior, and never factorises Q:
//!
//! 1. M and w = Mu follow from Σ = Ω⁻¹ by a rank-one update.
//! 2. Each edge indicator is drawn with its own u_i integrated out, and then u_i.
//! 3. The entries that fell in the slab are drawn again as one block.
//! 4. γ is drawn. Σ = M + xx'/γ, with x = w except x_j = −1, is left for the next column to form.

mod column;
mod slab;

use faer::MatMut;
use fearless_simd::{Level, Simd, SimdBase};
use gaussnet_core::linalg::inverse;
use gaussnet_core::simd::Noise;
use gaussnet_core::{Matrix, Result, Seed, vectorized};

use super::vectors::{LANES, Real, padded};
use super::{Prior, State};
use column::{Block, Column, GROUP, Tile};

/// Sweeps between fresh inversions of Ω, which remove the rounding error that Σ gathers.
const REFRESH: usize = 200;

/// One chain's precision matrix, and all the memory that a sweep needs. Σ has the precision `T`.
#[derive(Debug, Clone)]
pub struct Kernel<T> {
    p: usize,
    /// The last column's M, in tiles.
    tiles: Vec<Tile<T>>,
    /// The last column's 1/γ.
    inverse_gamma: T,
    blocks: Vec<Block<T>>,
    /// Row j is u as column j last drew it, so the lower triangle is current between sweeps.
    omega: Vec<[T; LANES]>,
    diagonal: Vec<f64>,
    scatter: Vec<[T; LANES]>,
    n: usize,
    /// Row j is each edge's probability given the rest of the state, when column j was drawn.
    inclusion: Vec<[f32; LANES]>,
    /// Row j has a bit for each entry that column j drew as an edge.
    indicators: Vec<u8>,
    slab: slab::Slab,
    edges: usize,
    sweeps: usize,
    noise: Noise,
    level: Level,
}

impl<T: Real> Kernel<T> {
    /// A chain at the positive definite `start`, with no data yet.
    pub fn new(start: &Matrix, seed: Seed) -> Result<Self> {
        let (p, zeros) = (start.nrows(), [T::default(); LANES]);
        let vectors = p.div_ceil(LANES);
        let mut kernel = Self {
            p,
            tiles: vec![Tile::default(); 2 * vectors * vectors],
            inverse_gamma: T::default(),
            blocks: vec![Block::default(); vectors],
            omega: vec![zeros; padded(p) * vectors],
            diagonal: vec![0.0; p],
            scatter: vec![zeros; p * vectors],
            n: 0,
            inclusion: vec![[0.0; LANES]; p * vectors],
            indicators: vec![0; p * vectors],
            slab: slab::Slab::new(p),
            edges: 0,
            sweeps: 0,
            noise: Noise::new(seed, p),
            level: Level::new(),
        };
        kernel.set_precision(start);
        kernel.refresh()?;
        Ok(kernel)
    }

    /// Uses these vector instructions instead of the best that the processor has.
    #[must_use]
    pub fn with_level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// Sets the data: S = X'X, and the number of rows of X.
    pub fn observe(&mut self, scatter: &Matrix, n: usize) {
        pack(scatter, &mut self.scatter);
        self.n = n;
    }

    /// Draws every column once. With `inclusion`, it also records [`State::inclusion`].
    pub fn sweep(&mut self, prior: &Prior, inclusion: bool) -> Result<()> {
        vectorized!(wide self.level, simd => self.sweep_with(simd, prior, inclusion));
        self.sweeps += 1;
        if self.sweeps.is_multiple_of(REFRESH) || !self.diagonal.iter().sum::<f64>().is_finite() {
            self.refresh()?;
        }
        Ok(())
    }

    /// With wide vectors, networks of 9 to 32 variables get copies of the sweep whose loops have
    /// a known length. They are about a tenth faster.
    #[inline(always)]
    fn sweep_with<S: Simd>(&mut self, simd: S, prior: &Prior, inclusion: bool) {
        macro_rules! sized {
            ($($vectors:literal)*) => {
                match self.p.div_ceil(LANES) {
                    $($vectors if const { S::f64s::LEN >= 4 } => simd.vectorize(
                        #[inline(always)]
                        || self.columns(simd, $vectors, prior, inclusion),
                    ),)*
                    vectors => self.columns(simd, vectors, prior, inclusion),
                }
            };
        }
        sized!(2 3 4);
    }

    #[inline(always)]
    fn columns<S: Simd>(&mut self, simd: S, vectors: usize, prior: &Prior, inclusion: bool) {
        let p = self.p;
        let constants = column::Constants::new(simd, prior);
        let shape = self.n as f64 / 2.0 + 1.0;
        self.edges = 0;
        for j in 0..p {
            let scatter = &self.scatter[j * vectors..][..vectors];
            let s = scatter[j / LANES][j % LANES].into() + 2.0 * prior.diagonal_rate;
            let gamma = self.noise.gamma(simd, shape) * 2.0 / s;
            let (tiles, blocks) =
                (&mut self.tiles[..2 * vectors * vectors], &mut self.blocks[..vectors]);
            let mut column = Column { simd, j, p, vectors, s, scatter, tiles, blocks };
            column.open(self.inverse_gamma, &self.omega);
            column.prepare(&constants, self.noise.take(simd, p));
            column.scan();
            self.edges += column.settled_edges();
            if inclusion {
                column.inclusion(&mut self.inclusion[j * vectors..][..vectors]);
                let indicators = &mut self.indicators[j * vectors..][..vectors];
                for b in 0..vectors {
                    indicators[b] = column.edges(b) as u8;
                }
            }
            // Every other sweep gives as little error for the time spent as every sweep does.
            if (j + self.sweeps).is_multiple_of(2) {
                self.slab.redraw(&mut column, &constants, &mut self.noise);
            }
            self.diagonal[j] = gamma + column.close(&mut self.omega[j * vectors..][..vectors]);
            self.inverse_gamma = T::of(1.0 / gamma);
        }
    }

    fn refresh(&mut self) -> Result<()> {
        let sigma = inverse(&self.precision()).map_err(|_| {
            gaussnet_core::Error::failed(
                "the precision matrix became singular: some variables are almost exact \
                 combinations of others, or their scales are extreme",
            )
        })?;
        self.blocks.fill(Block::default());
        self.set_covariance(|i| sigma.col_as_slice(i));
        Ok(())
    }

    fn set_precision(&mut self, precision: &Matrix) {
        pack(precision, &mut self.omega);
        for (j, row) in self.omega.chunks_mut(self.blocks.len()).take(self.p).enumerate() {
            (self.diagonal[j], row.as_flattened_mut()[j]) = (precision[(j, j)], T::default());
        }
    }

    fn set_covariance<'a>(&mut self, row: impl Fn(usize) -> &'a [f64]) {
        for i in 0..self.p {
            let tiles = &mut self.tiles[i / GROUP * self.blocks.len()..];
            for (tile, values) in tiles.iter_mut().zip(row(i).chunks(LANES)) {
                copy_part(&mut tile.0[i % GROUP], values, T::of);
            }
            self.blocks[i / LANES].diagonal[i % LANES] = T::of(row(i)[i]);
        }
        self.inverse_gamma = T::default();
    }

    /// Ω's entries in row `j`, up to the diagonal.
    fn row(&self, j: usize) -> impl Iterator<Item = f64> {
        self.omega.as_flattened()[j * padded(self.p)..][..j].iter().map(|&x| x.into())
    }

    /// Writes Σ into the first columns of `out`, whose columns are each in one piece.
    pub fn write_covariance(&self, mut out: MatMut<f64>) {
        for i in 0..self.p {
            let column =
                out.as_mut().col_mut(i).try_as_col_major_mut().expect("it is in one piece");
            let factor = self.inverse_gamma * self.blocks[i / LANES].w[i % LANES];
            let tiles = self.tiles[i / GROUP * self.blocks.len()..].iter().zip(&self.blocks);
            for (out, (tile, block)) in column.as_slice_mut().chunks_mut(LANES).zip(tiles) {
                let entry = |l: usize| (tile.0[i % GROUP][l] + factor * block.w[l]).into();
                copy_part(out, &std::array::from_fn::<f64, LANES, _>(entry), |x| x);
            }
        }
    }

    /// Moves the chain to Ω, whose inverse has these rows.
    pub fn set<'a>(&mut self, precision: &Matrix, covariance: impl Fn(usize) -> &'a [f64]) {
        self.set_precision(precision);
        self.set_covariance(covariance);
    }

    /// Writes Ω into `out`.
    pub fn write_precision(&self, out: &mut Matrix) {
        for j in 0..self.p {
            for (i, value) in self.row(j).enumerate() {
                (out[(i, j)], out[(j, i)]) = (value, value);
            }
            out[(j, j)] = self.diagonal[j];
        }
    }
}

impl<T: Real> State for Kernel<T> {
    fn diagonal(&self) -> &[f64] {
        &self.diagonal
    }

    fn edges(&self) -> usize {
        self.edges
    }

    fn inclusion(&self) -> &[f32] {
        self.inclusion.as_flattened()
    }

    fn for_each_entry(&self, mut visit: impl FnMut(usize, usize, f64, bool)) {
        for (j, indicators) in self.indicators.chunks(self.blocks.len()).enumerate() {
            for (i, value) in self.row(j).enumerate() {
                visit(i, j, value, indicators[i / LANES] >> (i % LANES) & 1 == 1);
            }
        }
    }

    fn add_entries_to(&self, sums: &mut [f64]) {
        sums.iter_mut().zip(self.omega.as_flattened()).for_each(|(sum, &x)| *sum += x.into());
    }
}

/// Copies a symmetric matrix into rows padded to whole vectors.
fn pack<T: Real>(matrix: &Matrix, rows: &mut [[T; LANES]]) {
    let p = matrix.nrows();
    for (j, row) in rows.as_flattened_mut().chunks_mut(padded(p)).take(p).enumerate() {
        row.iter_mut().zip(matrix.col_as_slice(j)).for_each(|(out, &x)| *out = T::of(x));
    }
}

/// Copies as many numbers as both have, up to a vector. Loops of a known length need no call.
#[inline(always)]
fn copy_part<T>(out: &mut [T], values: &[f64], convert: impl Fn(f64) -> T) {
    for l in 0..LANES {
        if let (Some(out), Some(&x)) = (out.get_mut(l), values.get(l)) {
            *out = convert(x);
        }
    }
}
