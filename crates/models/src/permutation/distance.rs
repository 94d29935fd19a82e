//! How far apart the groups' networks are.
//!
//! Ties weaken a group's correlations, so equal networks need not give equal Fisher z's. Each
//! pair's differences are therefore centred and scaled by a few relabellings that serve no other
//! purpose. Being the same for all the others, they leave the test exact.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x8};
use gaussnet_core::simd::exp;
use gaussnet_core::{Kind, Result, Seed, pair_count, vectorized};
use rayon::prelude::*;

use super::networks::{Networks, Pooled};
use super::pool::{Labelling, Moves, Pool};
use crate::single::{add, dot, sum};

/// The statistics, in the order of [`KINDS`].
pub type Distances = [f32; 4];

/// What each statistic looks for.
pub const KINDS: [Kind; 4] =
    [Kind::ManyCorrelations, Kind::FewCorrelations, Kind::ManyPartials, Kind::FewPartials];

/// The relabellings that centre and scale: this many blocks of this many, but no more than the test has.
const REHEARSALS: [usize; 2] = [2, 24];
/// τ²/(1 + τ²), for a changed pair whose standardised difference has prior variance τ². It is
/// smaller for residuals, where changes that plain correlations miss tend to come several at once.
const SIGNALS: [f32; 2] = [0.85, 0.45];
/// The share of the prior on the changed pair that is spread over all pairs, edges or not.
const ANYWHERE: f64 = 0.4;

/// The differences that are looked for.
#[derive(Clone, Copy, PartialEq)]
pub enum Alternative {
    Any,
    /// A steady change over the groups' order.
    Trend,
}

impl Alternative {
    pub fn moves(self) -> Moves {
        if self == Self::Trend { Moves::Reversed } else { Moves::Shuffled }
    }

    /// Contrasts among the groups that are uncorrelated and of unit variance, by Gram-Schmidt.
    fn contrasts(self, precisions: &[f32], covariances: &[f32]) -> Vec<Vec<f32>> {
        let count = precisions.len();
        let mut contrasts: Vec<Vec<f32>> = match self {
            Self::Trend => {
                let total = precisions.iter().sum::<f32>();
                let mean = (0..count).map(|k| k as f32 * precisions[k]).sum::<f32>() / total;
                vec![(0..count).map(|k| precisions[k] * (k as f32 - mean)).collect()]
            }
            Self::Any => {
                let step = |k| (0..count).map(move |g| f32::from(g == k) - f32::from(g + 1 == k));
                (1..count).map(|k| step(k).collect()).collect()
            }
        };
        for k in 0..contrasts.len() {
            let (done, later) = contrasts.split_at_mut(k + 1);
            let own = &mut done[k];
            let scale = covariance(own, own, covariances).max(1e-12).sqrt().recip();
            own.iter_mut().for_each(|x| *x *= scale);
            for other in later {
                let shared = covariance(own, other, covariances);
                add(other, -shared, own);
            }
        }
        contrasts
    }
}

fn covariance(a: &[f32], b: &[f32], covariances: &[f32]) -> f32 {
    a.iter().zip(covariances.chunks(a.len())).map(|(x, row)| x * dot(row, b)).sum()
}

/// What stays the same over labellings.
pub struct Ruler<'a> {
    pool: &'a Pool,
    pooled: Pooled,
    alternative: Alternative,
    /// For variables and for residuals.
    scales: [Scale; 2],
    /// The prior probability that each pair is the one that changed.
    prior: Vec<f32>,
}

/// Makes each pair's squared differences a chi-square.
#[derive(Clone, Default)]
struct Scale {
    /// For each group, the Fisher z's to expect.
    centres: Vec<Vec<f32>>,
    factors: Vec<f32>,
}

/// Memory that one thread reuses.
pub struct Workspace {
    pub labelling: Labelling,
    networks: Networks,
    squares: [Vec<f32>; 2],
}

/// Sums over rehearsals: of the Fisher z's, and of their squared contrasts.
struct Sums {
    z: [Vec<Vec<f32>>; 2],
    squares: [Vec<f32>; 2],
    covariances: Vec<f32>,
}

impl<'a> Ruler<'a> {
    pub fn new(
        pool: &'a Pool,
        alternative: Alternative,
        labellings: usize,
        seed: Seed,
    ) -> Result<Self> {
        let mut labelling = pool.observed();
        pool.reseat(&mut labelling, Moves::Shuffled, &mut seed.rng());
        pool.measure(&mut labelling);
        let sizes = pool.precisions.iter().map(|&precision| precision as usize + 3);
        let subjects = if pool.paired() { sizes.max().unwrap_or(0) } else { sizes.sum() };
        let pooled = Pooled::new(&labelling.values, subjects)?;
        let mut networks = Networks::new(pool);
        networks.refill(pool, &pooled, &mut labelling);
        let contrasts = alternative.contrasts(&pool.precisions, &networks.covariances);
        let (prior, scales) = (prior(&pooled.evidence), Default::default());
        let mut ruler = Self { pool, pooled, alternative, scales, prior };

        let each = labellings.div_ceil(REHEARSALS[0]).clamp(2, REHEARSALS[1]);
        let rehearse = |k| ruler.rehearse(&contrasts, each, seed.nth(k));
        let blocks: Vec<Sums> = (0..REHEARSALS[0]).into_par_iter().map(rehearse).collect();
        let sums = blocks.into_iter().reduce(|mut all, block| {
            all.add(&block.z, &block.squares, &block.covariances);
            all
        });
        let Sums { z, squares, covariances } = sums.expect("there are rehearsals");
        let count = (REHEARSALS[0] * each) as f32;
        // Later contrasts have unit variance in their own labellings, which these have only in one.
        let variances = contrasts.iter().map(|own| covariance(own, own, &covariances) / count);
        let variance = variances.sum::<f32>() / contrasts.len() as f32;
        for (scale, (z, squares)) in ruler.scales.iter_mut().zip(z.into_iter().zip(squares)) {
            *scale = Scale::new(z, &squares[..pair_count(pool.p())], &contrasts, count);
            scale.factors.iter_mut().for_each(|factor| *factor *= variance);
        }
        Ok(ruler)
    }

    /// A workspace that holds the observed seating.
    pub fn workspace(&self) -> Workspace {
        let squares = [0, 1].map(|_| vec![0.0; self.prior.len()]);
        Workspace { labelling: self.pool.observed(), networks: Networks::new(self.pool), squares }
    }

    fn rehearse(&self, contrasts: &[Vec<f32>], count: usize, seed: Seed) -> Sums {
        let Workspace { mut labelling, mut networks, mut squares } = self.workspace();
        let covariances = networks.covariances.clone();
        let mut sums = Sums { z: networks.z.clone(), squares: squares.clone(), covariances };
        let mut rng = seed.rng();
        for _ in 0..count {
            self.pool.reseat(&mut labelling, self.alternative.moves(), &mut rng);
            networks.refill(self.pool, &self.pooled, &mut labelling);
            for (z, squares) in networks.z.iter().zip(&mut squares) {
                square(z, contrasts, squares);
            }
            sums.add(&networks.z, &squares, &networks.covariances);
        }
        sums
    }

    /// The distances between the groups of the workspace's seating.
    pub fn distances(&self, workspace: &mut Workspace) -> Distances {
        let Workspace { labelling, networks, squares } = workspace;
        networks.refill(self.pool, &self.pooled, labelling);
        let contrasts = self.alternative.contrasts(&self.pool.precisions, &networks.covariances);
        vectorized!(Level::new(), simd => {
            let mut distances = [0.0; 4];
            for (set, (z, scale)) in networks.z.iter_mut().zip(&self.scales).enumerate() {
                z.iter_mut().zip(&scale.centres).for_each(|(z, centres)| add(z, -1.0, centres));
                let (squares, signal) = (&mut squares[set], SIGNALS[set]);
                square(z, &contrasts, squares);
                squares.iter_mut().zip(&scale.factors).for_each(|(x, factor)| *x *= factor);
                distances[2 * set] = sum([squares], |[x]| x).sqrt();
                // The Bayes factor for a change in one pair, on the scale of that pair's deviate.
                for chunk in squares.as_chunks_mut::<8>().0 {
                    exp(f32x8::load_array_ref(simd, chunk) * (0.5 * signal)).store_array(chunk);
                }
                let factor = sum([squares, &self.prior], |[x, prior]| x * prior);
                distances[2 * set + 1] = (2.0 / signal * libm::logf(factor)).max(0.0).sqrt();
            }
            distances
        })
    }
}

impl Sums {
    fn add(&mut self, z: &[Vec<Vec<f32>>; 2], squares: &[Vec<f32>; 2], covariances: &[f32]) {
        let totals = self.z.iter_mut().flatten().chain(&mut self.squares);
        for (total, term) in totals.zip(z.iter().flatten().chain(squares)) {
            add(total, 1.0, term);
        }
        add(&mut self.covariances, 1.0, covariances);
    }
}

impl Scale {
    /// From sums over `count` relabellings. Centres are shrunk to each other, and variances to their
    /// mean, as far as the noise of so few explains their spread.
    fn new(
        mut centres: Vec<Vec<f32>>,
        squares: &[f32],
        contrasts: &[Vec<f32>],
        count: f32,
    ) -> Self {
        centres.iter_mut().flatten().for_each(|z| *z /= count);
        let mut offsets = vec![0.0; centres[0].len()];
        square(&centres, contrasts, &mut offsets);
        let freedom = contrasts.len() as f32 * (count - 1.0);
        let variance =
            |(total, offset): (&f32, &f32)| f64::from((total - count * offset) / freedom);
        let variances: Vec<f64> = squares.iter().zip(&offsets).map(variance).collect();
        let average = |term: &dyn Fn(usize) -> f64| {
            (0..variances.len()).map(term).sum::<f64>() / variances.len() as f64
        };
        let kept = |noise: f64, spread: f64| (1.0 - noise / spread.max(1e-30)).clamp(0.0, 1.0);
        let mean = average(&|k| variances[k]);
        let noise = mean * contrasts.len() as f64 / f64::from(count);
        let of_centres = kept(noise, average(&|k| offsets[k].into())) as f32;
        centres.iter_mut().flatten().for_each(|z| *z *= of_centres);
        let noise = average(&|k| 2.0 * variances[k].powi(2) / f64::from(freedom));
        let of_variances = kept(noise, average(&|k| (variances[k] - mean).powi(2)));
        let factor = |variance: &f64| match mean > 1e-6 {
            true => (mean + of_variances * (variance - mean)).max(0.01 * mean).recip() as f32,
            false => 0.0,
        };
        let mut factors: Vec<f32> = variances.iter().map(factor).collect();
        factors.resize(offsets.len(), 0.0);
        Self { centres, factors }
    }
}

/// Writes each pair's sum of squared contrasts.
#[inline(always)]
fn square(z: &[Vec<f32>], contrasts: &[Vec<f32>], result: &mut [f32]) {
    for (k, result) in result.as_chunks_mut::<8>().0.iter_mut().enumerate() {
        *result = [0.0; 8];
        for contrast in contrasts {
            let mut difference = [0.0; 8];
            for (&coefficient, z) in contrast.iter().zip(z) {
                add(&mut difference, coefficient, &z.as_chunks::<8>().0[k]);
            }
            (0..8).for_each(|lane| result[lane] += difference[lane] * difference[lane]);
        }
    }
}

/// An edge that one group gains or loses shows in the pooled network too, and what the pool shows
/// says nothing about a difference by chance. So its likely edges get most of the prior.
fn prior(evidence: &[f64]) -> Vec<f32> {
    let edges: Vec<f64> = evidence.iter().map(|x| 1.0 / (1.0 + libm::exp(3.0 - 0.5 * x))).collect();
    let (total, count) = (edges.iter().sum::<f64>(), edges.len() as f64);
    let weight = |edge: &f64| (ANYWHERE / count + (1.0 - ANYWHERE) * edge / total) as f32;
    let mut prior: Vec<f32> = edges.iter().map(weight).collect();
    prior.resize(prior.len().next_multiple_of(8), 0.0);
    prior
}
