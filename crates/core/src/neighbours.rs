//! The variables that predict each variable, and its regression on them.

use fearless_simd::Level;
use rayon::prelude::*;

use crate::linalg::inverse;
use crate::{Matrix, Result, Scatter, vectorized};

/// The most neighbours that are selected for one variable.
const MOST: usize = 40;
/// With this many subjects for each variable, nothing is gained by leaving a variable out.
const PLENTY: f64 = 10.0;
/// A share of a variance that cannot be told from rounding error.
const NEGLIGIBLE: f64 = 1e-7;

/// One group's correlations.
#[derive(Debug, Clone)]
pub struct Correlations {
    /// The number of subjects behind them.
    pub n: usize,
    /// The correlation matrix. A constant is uncorrelated with the other variables.
    pub matrix: Matrix,
    /// Each variable's standard deviation.
    pub deviations: Vec<f64>,
}

impl Correlations {
    /// The correlations of a scatter matrix.
    pub fn of(Scatter { n, matrix }: &Scatter) -> Self {
        let p = matrix.nrows();
        let lengths: Vec<f64> = (0..p).map(|j| matrix[(j, j)].sqrt().max(1e-100)).collect();
        let entry = |i, j| if i == j { 1.0 } else { matrix[(i, j)] / (lengths[i] * lengths[j]) };
        let deviations = lengths.iter().map(|length| length / (*n as f64).sqrt()).collect();
        Self { n: *n, matrix: Matrix::from_fn(p, p, entry), deviations }
    }

    /// The inverse of these variables' correlations, which exists even if two are copies.
    pub fn precision(&self, set: &[usize]) -> Result<Matrix> {
        let entry = |a: usize, b: usize| match a == b {
            true => 1.0 + NEGLIGIBLE,
            false => self.matrix[(set[a], set[b])],
        };
        inverse(&Matrix::from_fn(set.len(), set.len(), entry))
    }

    /// The partial correlation of the last two of these variables, given the others.
    #[inline(always)]
    pub fn partial(&self, set: &[usize], workspace: &mut Vec<f64>) -> f64 {
        // Eliminates the others one by one from the lower triangle, which is packed by columns.
        workspace.clear();
        for (a, &j) in set.iter().enumerate() {
            let column = self.matrix.col_as_slice(j);
            workspace.push(1.0 + NEGLIGIBLE);
            workspace.extend(set[a + 1..].iter().map(|&i| column[i]));
        }
        let mut rest = &mut workspace[..];
        for size in (3..=set.len()).rev() {
            let (pivot, later) = rest.split_at_mut(size);
            let (scale, mut start) = (pivot[0].recip(), 0);
            for a in 1..size {
                let (share, column) = (pivot[a] * scale, &mut later[start..start + size - a]);
                column.iter_mut().zip(&pivot[a..]).for_each(|(x, y)| *x -= share * y);
                start += size - a;
            }
            rest = later;
        }
        rest[1] / (rest[0] * rest[2]).sqrt()
    }
}

/// Each variable's predictors, which are the same in all groups.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Neighbours {
    /// All the other variables.
    All,
    /// A list for each variable, with the most useful first.
    Some(Vec<Vec<usize>>),
}

impl Neighbours {
    /// The predictors that clearly matter. Forward selection adds one while it raises twice the log
    /// likelihood by more than the best of p useless ones would (Foster and George's 2 log p).
    pub fn clear(groups: &[Correlations]) -> Self {
        Self::select(groups, 1.0)
    }

    /// As many predictors as the smallest group can afford. Leaving out a weak one is a bias that
    /// does not shrink with n, so the price of a predictor falls smoothly to nothing.
    pub fn affordable(groups: &[Correlations]) -> Self {
        let strictness = strictness(fewest(groups), groups[0].matrix.nrows());
        if strictness == 0.0 { Self::All } else { Self::select(groups, strictness) }
    }

    /// The largest share of a variance that an [`affordable`](Self::affordable) selection may pass
    /// over, with `n` subjects and `p` variables.
    pub fn passed_over(n: usize, p: usize) -> f64 {
        (strictness(n, p) * 2.0 * libm::log(p as f64) / n as f64).min(1.0)
    }

    fn select(groups: &[Correlations], strictness: f64) -> Self {
        let p = groups[0].matrix.nrows();
        let usual = 2.0 * libm::log(p as f64);
        let penalties = [strictness * usual, 2.0 * usual + 6.0 + 2.0 * groups.len() as f64];
        let most = MOST.min(fewest(groups) / 4);
        Self::Some((0..p).into_par_iter().map(|j| forward(groups, j, penalties, most)).collect())
    }

    /// Whether `predictor` is one of the target's.
    pub fn predicts(&self, predictor: usize, target: usize) -> bool {
        match self {
            Self::All => true,
            Self::Some(lists) => lists[target].contains(&predictor),
        }
    }

    /// Each variable's regression in one group.
    pub fn regressions(&self, group: &Correlations) -> Result<Vec<Regression>> {
        let regression = |set: &[usize], place: usize, precision: &Matrix| {
            let (own, deviation) = (precision[(place, place)], group.deviations[set[place]]);
            let term = |(a, &k): (usize, &usize)| {
                let coefficient = -precision[(a, place)] / own * deviation / group.deviations[k];
                (a != place && group.deviations[k] > 1e-90).then_some((k, coefficient))
            };
            let terms: Vec<_> = set.iter().enumerate().filter_map(term).collect();
            Regression { target: set[place], terms, deviation: deviation / own.sqrt() }
        };
        match self {
            Self::All => {
                let all: Vec<usize> = (0..group.matrix.nrows()).collect();
                let precision = group.precision(&all)?;
                Ok(all.iter().map(|&j| regression(&all, j, &precision)).collect())
            }
            Self::Some(lists) => (lists.iter().enumerate())
                .map(|(j, list)| {
                    let set = [&[j], &list[..]].concat();
                    Ok(regression(&set, 0, &group.precision(&set)?))
                })
                .collect(),
        }
    }
}

fn strictness(n: usize, p: usize) -> f64 {
    (1.0 - n as f64 / (PLENTY * p as f64)).max(0.0).powi(2)
}

fn fewest(groups: &[Correlations]) -> usize {
    groups.iter().map(|group| group.n).min().unwrap_or(0)
}

/// A predictor must beat the first penalty by the effect that the groups have in common, or the
/// second, which chance hardly reaches, by their own effects. Predictors that were chosen for
/// differing between groups by chance would make the pairs next to them differ too.
fn forward(groups: &[Correlations], target: usize, penalties: [f64; 2], most: usize) -> Vec<usize> {
    let mut states: Vec<Given> = groups.iter().map(|group| Given::nothing(group, target)).collect();
    let subjects = groups.iter().map(|group| group.n).sum::<usize>() as f64;
    let mut chosen = Vec::new();
    let mut sums = [0, 1].map(|_| vec![0.0; groups[0].matrix.nrows()]);
    while chosen.len() < most {
        let [common, own] = &mut sums;
        common.fill(0.0);
        own.fill(0.0);
        vectorized!(Level::new(), _simd => for state in &states {
            let weight = (state.group.n as f64 / subjects).sqrt();
            for ((common, own), deviate) in common.iter_mut().zip(&mut *own).zip(state.deviates()) {
                *common += weight * deviate;
                *own += deviate * deviate;
            }
        });
        let gain =
            |(common, own): (&f64, &f64)| (common * common - penalties[0]).max(own - penalties[1]);
        let gains = common.iter().zip(&*own).map(gain).enumerate();
        let gains = gains.filter(|&(k, gain)| k != target && gain > 0.0);
        let Some((best, _)) = gains.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
        states.iter_mut().for_each(|state| state.add(best));
        chosen.push(best);
    }
    chosen
}

/// One group's moments, given the predictors that have been chosen.
struct Given<'a> {
    group: &'a Correlations,
    target: usize,
    variances: Vec<f64>,
    /// Each variable's covariance with the target.
    covariances: Vec<f64>,
    /// The columns of a Cholesky factor that is pivoted on the predictors.
    factor: Vec<Vec<f64>>,
}

impl<'a> Given<'a> {
    fn nothing(group: &'a Correlations, target: usize) -> Self {
        let covariances = group.matrix.col_as_slice(target).to_vec();
        let variances = vec![1.0; covariances.len()];
        Self { group, target, variances, covariances, factor: Vec::new() }
    }

    /// The signed root of what each variable would add to twice the log likelihood.
    #[inline(always)]
    fn deviates(&self) -> impl Iterator<Item = f64> {
        let (n, left) = (self.group.n as f64, self.variances[self.target]);
        self.variances.iter().zip(&self.covariances).map(move |(&variance, covariance)| {
            // For the share s that is explained, −log(1 − s) is close to s / (1 − s/2).
            let scale = (n / (variance * left - 0.5 * covariance * covariance)).sqrt();
            if variance.min(left) > 10.0 * NEGLIGIBLE { covariance * scale } else { 0.0 }
        })
    }

    fn add(&mut self, predictor: usize) {
        if self.variances[predictor] <= 10.0 * NEGLIGIBLE {
            return;
        }
        let mut column = self.group.matrix.col_as_slice(predictor).to_vec();
        for earlier in &self.factor {
            let share = earlier[predictor];
            column.iter_mut().zip(earlier).for_each(|(x, e)| *x -= e * share);
        }
        let scale = self.variances[predictor].sqrt().recip();
        let of_target = column[self.target] * scale;
        let moments = self.variances.iter_mut().zip(&mut self.covariances);
        for (x, (variance, covariance)) in column.iter_mut().zip(moments) {
            *x *= scale;
            *variance -= *x * *x;
            *covariance -= *x * of_target;
        }
        self.factor.push(column);
    }
}

/// One variable's conditional distribution given the others.
#[derive(Debug, Clone, PartialEq)]
pub struct Regression {
    /// The variable.
    pub target: usize,
    /// Each predictor with its coefficient.
    pub terms: Vec<(usize, f64)>,
    /// The residual standard deviation.
    pub deviation: f64,
}

impl Regression {
    /// The regression that a precision matrix implies.
    pub fn of_precision(precision: &Matrix, target: usize) -> Self {
        let column = precision.col_as_slice(target);
        let used = column.iter().enumerate().filter(|&(k, &x)| k != target && x != 0.0);
        let terms = used.map(|(k, x)| (k, -x / column[target])).collect();
        Self { target, terms, deviation: column[target].sqrt().recip() }
    }

    /// Writes the residuals of the target's column of `data`.
    pub fn residuals(&self, data: &Matrix, result: &mut [f64]) {
        result.copy_from_slice(data.col_as_slice(self.target));
        vectorized!(Level::new(), _simd => for &(k, coefficient) in &self.terms {
            for (x, y) in result.iter_mut().zip(data.col_as_slice(k)) {
                *x -= coefficient * y;
            }
        });
    }

    /// The residuals of every column.
    pub fn all_residuals(regressions: &[Self], data: &Matrix) -> Matrix {
        let mut result = Matrix::zeros(data.nrows(), data.ncols());
        for regression in regressions {
            regression.residuals(data, result.col_as_slice_mut(regression.target));
        }
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chain_and_its_coefficients_are_recovered_with_or_without_selection() {
        let matrix = Matrix::from_fn(7, 7, |i, j| 0.5_f64.powi(i.abs_diff(j) as i32));
        let group = [Correlations::of(&Scatter { n: 200, matrix })];
        assert_eq!(Neighbours::affordable(&group), Neighbours::All);
        for (neighbours, count) in [(Neighbours::clear(&group), 2), (Neighbours::All, 6)] {
            let terms = &neighbours.regressions(&group[0]).unwrap()[3].terms;
            let expected = |k: usize| if k.abs_diff(3) == 1 { 0.4 } else { 0.0 };
            assert_eq!(terms.len(), count);
            assert!(terms.iter().all(|&(k, b)| (b - expected(k)).abs() < 1e-6));
        }
    }
}
