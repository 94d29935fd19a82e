//! How far apart two groups' networks are.
//!
//! Two sets of correlations are compared: the variables' own, and those of their residuals from
//! regressions on their neighbours. The second are the partial correlations to first order, up to
//! sign, and need no matrix inverse, so they exist when variables outnumber subjects. Regressions
//! and weights come from the pooled data, and so are the same for every labelling.

use faer::MatRef;
use gaussnet_core::Matrix;
use rayon::prelude::*;

use super::correlation::{self, influence, inverse_root};
use super::neighbours::Regression;
use super::relabel::Pool;

/// For the variables, then for their residuals: the 2-norm of the standardised differences,
/// which many small changes raise, and their 12-norm, which a few larger ones do.
pub type Distances = [f32; 4];

/// What stays the same over labellings.
pub struct Contrast {
    first: usize,
    rows: usize,
    paired: bool,
    regressions: Vec<Regression>,
    /// For variables and for residuals, one over each difference's deviation, in pair order.
    weights: [Vec<f64>; 2],
}

/// Memory that one thread reuses.
pub struct Workspace {
    residuals: Matrix,
    correlations: [Matrix; 2],
}

impl Contrast {
    pub fn new(pool: &Pool) -> Self {
        let (rows, p) = pool.values.shape();
        let pooled = correlation::matrix(&pool.values);
        let subjects = if pool.paired { pool.first } else { rows };
        let regressions = Regression::select_all(&pooled, subjects);
        let mut residuals = Matrix::zeros(rows, p);
        fill_residuals(&regressions, &pool.values, &mut residuals);
        let weights = [&pool.values, &residuals].map(|data| weights(data, pool));
        Self { first: pool.first, rows, regressions, weights, paired: pool.paired }
    }

    pub fn workspace(&self) -> Workspace {
        let p = self.regressions.len();
        let correlations = [Matrix::zeros(p, p), Matrix::zeros(p, p)];
        Workspace { residuals: Matrix::zeros(self.rows, p), correlations }
    }

    /// The distances between the upper and lower rows of standardised values.
    pub fn distances(&self, values: &Matrix, workspace: &mut Workspace) -> Distances {
        let Workspace { residuals, correlations } = workspace;
        fill_residuals(&self.regressions, values, residuals);
        let mut fill = |data: &Matrix, weights: &[f64]| {
            let (upper, lower) = data.split_at_row(self.first);
            let scales =
                [0, 1].map(|k| correlation::fill_lower([upper, lower][k], &mut correlations[k]));
            (norms(correlations, weights), scales)
        };
        let ([a, b], _) = fill(values, &self.weights[0]);
        let ([c, d], scales) = fill(residuals, &self.weights[1]);
        let (upper, lower) = residuals.split_at_row(self.first);
        let variance = |k: usize| typical_variance([upper, lower][k], &scales[k], &correlations[k]);
        // Swapping within pairs gives the right variance whatever the two groups' tails.
        let scale = if self.paired { 1.0 } else { inverse_root(variance(0) + variance(1)) };
        // Labellings that differ only by rounding must tie.
        [a, b, c, d].map(|norm| if norm > 1e-7 { (norm * scale) as f32 } else { 0.0 })
    }
}

fn fill_residuals(regressions: &[Regression], values: &Matrix, residuals: &mut Matrix) {
    for (j, regression) in regressions.iter().enumerate() {
        regression.residuals(values, j, residuals.col_as_slice_mut(j));
    }
}

/// One over the deviation, across labellings, of each difference between Fisher z's.
///
/// The pairs' variances are shrunk to their mean as far as noise explains their spread. A changed
/// pair inflates its own pooled variance, and would otherwise be weighted down for it.
pub fn weights(data: &Matrix, pool: &Pool) -> Vec<f64> {
    let (rows, p) = data.shape();
    let terms = if pool.paired { pool.first } else { rows } as f64;
    let moments = |i: usize, j: usize| {
        let (_, influences) = influence(data.col_as_slice(i), data.col_as_slice(j));
        let add = |(second, fourth): (f64, f64), x: f64| (second + x * x, fourth + x.powi(4));
        let (second, fourth) = if pool.paired {
            let later = influences.clone().skip(pool.first);
            influences.zip(later).map(|(a, b)| a - b).fold((0.0, 0.0), add)
        } else {
            influences.fold((0.0, 0.0), add)
        };
        (second, fourth - second * second / terms)
    };
    let pairs = (0..p).into_par_iter().flat_map_iter(|i| (i + 1..p).map(move |j| moments(i, j)));
    let (variances, noises): (Vec<f64>, Vec<f64>) = pairs.unzip();
    let mean = variances.iter().sum::<f64>() / variances.len() as f64;
    let spread: f64 = variances.iter().map(|variance| (variance - mean).powi(2)).sum();
    let kept = (1.0 - noises.iter().sum::<f64>() / spread.max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    let size = (pool.first * (rows - pool.first)) as f64;
    variances
        .iter()
        .map(|variance| inverse_root((mean + kept * (variance - mean)) / size))
        .collect()
}

/// The 2-norm and the 12-norm of the weighted differences between two sets of correlations.
fn norms([first, second]: &[Matrix; 2], mut weights: &[f64]) -> [f64; 2] {
    let (mut squares, mut twelfths) = (0.0, 0.0);
    for j in 0..first.ncols() {
        let (a, b) = (&first.col_as_slice(j)[j + 1..], &second.col_as_slice(j)[j + 1..]);
        for ((a, b), weight) in a.iter().zip(b).zip(weights) {
            // The Fisher z's differ by atanh t for t = (a − b)/(1 − ab), and its square is close
            // to t²/(1 − 2t²/3).
            let (above, below) = ((a - b).powi(2), (1.0 - a * b).powi(2));
            let square = weight * weight * above / (below - above * (2.0 / 3.0));
            let sixth = square * square * square;
            squares += square;
            twelfths += sixth * sixth;
        }
        weights = &weights[a.len()..];
    }
    [squares.sqrt(), libm::pow(twelfths, 1.0 / 12.0)]
}

/// The variance of a Fisher z in one group: its kurtosis, relative to the normal's, over its size.
///
/// Dividing by it keeps the test's level when the smaller group has the heavier tails.
fn typical_variance(data: MatRef<f64>, scales: &[f64], correlations: &Matrix) -> f64 {
    let n = data.nrows();
    let mut totals = vec![0.0; n];
    let mut products = vec![0.0; n];
    let mut normal = 0.0;
    for (j, (column, scale)) in data.col_iter().zip(scales).enumerate() {
        let column = column.try_as_col_major().expect("columns are contiguous").as_slice();
        for ((x, total), product) in column.iter().zip(&mut totals).zip(&mut products) {
            let square = (x * scale).powi(2);
            *product += square * *total;
            *total += square;
        }
        normal +=
            correlations.col_as_slice(j)[j + 1..].iter().map(|r| 1.0 + 2.0 * r * r).sum::<f64>();
    }
    products.iter().sum::<f64>() / normal
}
