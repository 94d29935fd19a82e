//! One group's partial correlations, and how much each subject moves them.

use fearless_simd::Level;
use gaussnet_core::linalg::{dot, partial_correlations, standardize};
use gaussnet_core::neighbours::{Correlations, Neighbours, Regression};
use gaussnet_core::{Matrix, Result, pair_count, pairs, vectorized};
use rayon::prelude::*;

use crate::single::{Single, lower_scatter, sum};

/// The degrees of freedom that a conditioning variable costs if it was searched for. The search
/// spends some, and leaves a bias from the weak predictors that it passed over.
const SELECTED: f64 = 4.0 / 3.0;
/// The least share of a pair's information that its measurements are taken to hold.
const LEAST_INFORMATION: f64 = 0.01;

/// What an estimate's variance gains from the noise of the latent draws, and from being estimated
/// along with other pairs, for each share of information that is hidden. Small groups' draws
/// stay nearer to their start, so it is half of that with this many subjects.
const HIDDEN_NOISE: (f64, f64) = (0.5, 100.0);
/// A Fisher z's relative error for each share of a variance that selection may pass over.
const PASSED_OVER: f64 = 1.25;
/// The least information for which a weakened estimate is restored in full.
const RESTORED: f64 = 0.1;

/// Draws of one group's latent errors.
pub struct Draws {
    /// Evenly spaced along a chain.
    pub errors: Vec<Matrix>,
    /// The predictors that they were drawn under.
    pub neighbours: Neighbours,
}

/// Vectors are in pair order.
pub struct Group {
    pub values: Vec<f64>,
    /// The variance of each Fisher z if the latent values are normal.
    pub variances: Vec<f64>,
    /// The mean square of each pair's influences, which is 1 if they are.
    pub tails: Vec<f64>,
    /// A pair's measurements hold the product of its variables' shares of its information.
    shares: Vec<f64>,
    /// The share of each variable's residual variance that ranking, whose noise is near 1/n, could add.
    rank_noise: Vec<f64>,
    /// Each variable's standardised residuals on its neighbours, raised for a subject's leverage.
    pub residuals: Single,
    /// The lower triangle of the residuals' correlations.
    correlations: Single,
}

impl Group {
    pub fn new(own: &Correlations, neighbours: &Neighbours, draws: &Draws) -> Result<Self> {
        let (n, p) = draws.errors[0].shape();
        let regressions = neighbours.regressions(own)?;
        let residuals_of = |errors: &Matrix| {
            let mut residuals = Regression::all_residuals(&regressions, errors);
            (0..p).for_each(|j| standardize(residuals.col_as_slice_mut(j)));
            residuals
        };
        let plain: Vec<Matrix> = draws.errors.iter().map(residuals_of).collect();
        let mut residuals = Single::from_fn(n, p, |i, j| plain[0][(i, j)] as f32);
        let mut correlations = Single::zeros(p, p);
        lower_scatter(&residuals, 0..residuals.nrows(), &mut correlations);
        correlations *= faer::Scale(1.0 / n as f32);
        let raised = leverage_factors(&draws.errors[0], &plain[0], &regressions);
        for j in 0..p {
            residuals.col_as_slice_mut(j).iter_mut().zip(&raised).for_each(|(x, f)| *x *= f);
        }
        let (values, given) = partials(own, neighbours)?;
        // Few ranks can agree exactly by chance, so this is a continuity correction.
        let largest = 1.0 - (6.0 / (n as f64).powi(3)).max(1e-6);
        let rank_noise = |fit: &Regression| {
            ((own.deviations[fit.target] / fit.deviation).powi(2) / n as f64).min(1.0)
        };
        let mut group = Self {
            values: Vec::new(),
            variances: Vec::new(),
            tails: Vec::new(),
            shares: information_shares(&plain),
            rank_noise: regressions.iter().map(rank_noise).collect(),
            residuals,
            correlations,
        };
        // What is drawn for a pair that the chain left out is unrelated, and dilutes its estimate.
        let restored = |((i, j), r): ((usize, usize), &f64)| {
            let (r, seen) = (r.clamp(-largest, largest), group.information(i, j).max(RESTORED));
            if seen == 1.0 {
                return r;
            }
            let ways = [(i, j), (j, i)].map(|(a, b)| f64::from(draws.neighbours.predicts(a, b)));
            let factor = (1.0 - (1.0 - seen) * 0.5 * (ways[0] + ways[1])) / seen;
            libm::tanh(factor * libm::atanh(r)).clamp(-largest, largest)
        };
        group.values = pairs(p).zip(&values).map(restored).collect();
        let price = if *neighbours == Neighbours::All { 1.0 } else { SELECTED };
        let variance = |((i, j), given): (_, &usize)| {
            1.0 / (own.n as f64 - price * *given as f64 - 3.0).max(1.0) / group.information(i, j)
        };
        group.variances = pairs(p).zip(&given).map(variance).collect();
        let own = (&group, &group.residuals);
        group.tails = cross_products([own, own]).iter().map(|total| total / n as f64).collect();
        Ok(group)
    }

    pub fn p(&self) -> usize {
        self.shares.len()
    }

    /// The share of a pair's information that ties and gaps leave.
    pub fn information(&self, i: usize, j: usize) -> f64 {
        (self.shares[i] * self.shares[j]).clamp(LEAST_INFORMATION, 1.0)
    }

    /// The correlation of two variables' residuals.
    pub fn correlation(&self, i: usize, j: usize) -> f32 {
        if i == j { 1.0 } else { self.correlations[(i.max(j), i.min(j))].clamp(-0.999, 0.999) }
    }

    /// A subject's influence on a pair's Fisher z, as a function of its two residuals.
    #[inline(always)]
    pub fn influence(&self, i: usize, j: usize) -> impl Fn(f32, f32) -> f32 + use<> {
        let r = self.correlation(i, j);
        let (scale, half) = ((1.0 - r * r).recip(), 0.5 * r);
        move |x, y| scale * (x * y - half * (x * x + y * y))
    }

    /// What to add to a pair's [`tails`](Self::tails) for the values that were drawn.
    pub fn hidden_noise(&self, i: usize, j: usize) -> f64 {
        let n = self.residuals.nrows() as f64;
        HIDDEN_NOISE.0 * n / (n + HIDDEN_NOISE.1) * (1.0 - self.information(i, j))
    }

    /// Of each Fisher z. A weak predictor that was passed over, and the noise of ranking, each change
    /// a partial correlation in proportion to its size. That cancels between groups, but one group's
    /// errors must allow for it.
    pub fn standard_errors(&self) -> Vec<f64> {
        let ratio = |((i, j), tails)| tails + self.hidden_noise(i, j);
        let ratios = at_least_typical(pairs(self.p()).zip(&self.tails).map(ratio).collect());
        let passed = PASSED_OVER * Neighbours::passed_over(self.residuals.nrows(), self.p());
        let error = |(pair, (i, j)): (usize, (usize, usize))| {
            let share = passed.hypot(self.rank_noise[i].midpoint(self.rank_noise[j]));
            let bias = share * libm::atanh(self.values[pair]);
            (self.variances[pair] * ratios[pair] + bias * bias).sqrt()
        };
        pairs(self.p()).enumerate().map(error).collect()
    }
}

/// Raises ratios of variances to their mean. One pair's is noisy, and a low estimate would make a
/// false discovery.
pub fn at_least_typical(mut ratios: Vec<f64>) -> Vec<f64> {
    let typical = (ratios.iter().sum::<f64>() / ratios.len() as f64).max(0.01);
    ratios.iter_mut().for_each(|ratio| *ratio = ratio.max(typical));
    ratios
}

/// The correlations whose Fisher z's are `reach` from that of `r`.
pub fn interval(r: f64, reach: f64) -> [f64; 2] {
    let t = libm::tanh(reach);
    [(r - t) / (1.0 - r * t), (r + t) / (1.0 + r * t)]
}

/// For each pair, the sum over rows of the products of two groups' influences. Each group comes
/// with the rows of its residuals that are to be matched.
pub fn cross_products([(a, of_a), (b, of_b)]: [(&Group, &Single); 2]) -> Vec<f64> {
    let p = a.p();
    let row = |i: usize| {
        let mut totals = Vec::with_capacity(p - i);
        vectorized!(Level::new(), _simd => for j in i + 1..p {
            let (first, second) = (a.influence(i, j), b.influence(i, j));
            let columns = [(of_a, i), (of_a, j), (of_b, i), (of_b, j)].map(|(of, k)| of.col_as_slice(k));
            totals.push(f64::from(sum(columns, |[w, x, y, z]| first(w, x) * second(y, z))));
        });
        totals
    };
    (0..p).into_par_iter().flat_map_iter(row).collect()
}

/// Each pair's partial correlation, and the number of variables that it is conditioned on.
fn partials(own: &Correlations, neighbours: &Neighbours) -> Result<(Vec<f64>, Vec<usize>)> {
    let p = own.matrix.nrows();
    let Neighbours::Some(lists) = neighbours else {
        let precision = own.precision(&Vec::from_iter(0..p))?;
        return Ok((partial_correlations(&precision), vec![p - 2; pair_count(p)]));
    };
    let row = |i: usize| {
        let (mut set, mut workspace, mut row) = (Vec::new(), Vec::new(), Vec::new());
        let mut predicts = vec![false; p];
        lists[i].iter().for_each(|&k| predicts[k] = true);
        vectorized!(Level::new(), _simd => for j in i + 1..p {
            set.clear();
            set.extend(lists[i].iter().filter(|&&k| k != j));
            set.extend(lists[j].iter().filter(|&&k| k != i && !predicts[k]));
            set.extend([i, j]);
            row.push((own.partial(&set, &mut workspace), set.len() - 2));
        });
        row
    };
    Ok((0..p).into_par_iter().flat_map_iter(row).unzip())
}

/// For each subject, the fourth root of 1/(1 − leverage), relative to that of the mean leverage.
/// Outliers pull the regressions towards them, and would otherwise hide their own influence.
fn leverage_factors(errors: &Matrix, residuals: &Matrix, regressions: &[Regression]) -> Vec<f32> {
    let (n, p) = errors.shape();
    // With all predictors this is x'Kx, whose mean is p.
    let mut distances = vec![0.0; n];
    for j in 0..p {
        let (x, r) = (errors.col_as_slice(j), residuals.col_as_slice(j));
        let scale = n as f64 / dot(x, r).max(1e-100);
        (0..n).for_each(|i| distances[i] += scale * x[i] * r[i]);
    }
    let used = regressions.iter().map(|own| own.terms.len() + 1).sum::<usize>() as f64 / p as f64;
    let free = |distance: f64| (1.0 - used / p as f64 * distance / (n - 1) as f64).max(0.1);
    distances.iter().map(|&d| (free(p as f64) / free(d)).sqrt().sqrt() as f32).collect()
}

/// Each variable's share of information, from draws of standardised residuals.
///
/// Two independent draws of a subject's influence have in common only what was measured, so their
/// mean product is the observed information (Louis 1982). One pair's is too noisy to use.
fn information_shares(draws: &[Matrix]) -> Vec<f64> {
    let ((n, p), half) = (draws[0].shape(), draws.len() / 2);
    // For each variable, the sum over its pairs and the rows of the two draws' influences' product.
    let products = |a: &Matrix, b: &Matrix| -> Vec<f64> {
        let both = Matrix::from_fn(n, p, |i, j| a[(i, j)] * b[(i, j)]);
        let mut totals = vec![0.0; n];
        (0..p).for_each(|j| totals.iter_mut().zip(both.col_as_slice(j)).for_each(|(t, x)| *t += x));
        (0..p).map(|j| both.col_as_slice(j)).map(|own| dot(own, &totals) - dot(own, own)).collect()
    };
    let mut sums = vec![[f64::MIN_POSITIVE; 2]; p];
    for (a, b) in draws[..half].iter().zip(&draws[half..]) {
        for (place, weight, terms) in
            [(0, 1.0, products(a, b)), (1, 0.5, products(a, a)), (1, 0.5, products(b, b))]
        {
            sums.iter_mut().zip(terms).for_each(|(sum, term)| sum[place] += weight * term);
        }
    }
    let means: Vec<f64> =
        sums.iter().map(|[seen, all]| (seen / all).max(LEAST_INFORMATION)).collect();
    let typical = (means.iter().sum::<f64>() / p as f64).sqrt();
    means.iter().map(|mean| mean / typical).collect()
}
