//! One latent normal treatment of every measurement.
//!
//! A measurement is a window on a latent value: a point, an interval (a tie, an ordinal level, a
//! value beyond a limit) or the whole line (a missing cell). Each group has its own windows. A
//! latent value is its subject's covariate effects plus an error, and the network is the errors'.

mod chain;
mod windows;

use rand::RngExt;
use rand_distr::StandardNormal;

pub use chain::Chain;
use windows::Windows;

use crate::linalg::{dot, standardize};
use crate::neighbours::Regression;
use crate::transform::covariates::Design;
use crate::transform::{Transform, scores};
use crate::{Matrix, Result, Rng, Sample, Scatter, Seed, Side};

/// Ties that hide less of a variable's variance than this share, or than a quarter of one
/// subject's, are only rounding. Their cells keep the mean of their scores.
const ROUNDING: f64 = 0.002;
/// The most rounds of fitting a margin to covariates. Only effects of many deviations need them.
const MARGIN_ROUNDS: usize = 200;

/// A sampler's redraws between fits of a margin that only missing cells can move.
const REDRAWS_PER_MARGIN: usize = 8;

/// One group's latent values.
#[derive(Debug, Clone)]
pub struct Latent {
    transform: Transform,
    design: Design,
    windows: Vec<Windows>,
    /// Whether each variable has windows that are wide enough to draw in.
    free: Vec<bool>,
    /// Whether those are of ties.
    tied: Vec<bool>,
    /// Whether each variable's values have left their scores, and keep only their order.
    unpinned: Vec<bool>,
    /// Normal quantiles, one for each rank.
    quantiles: Vec<f64>,
    values: Matrix,
    /// The values less the covariates' effects.
    errors: Matrix,
    redraws: usize,
}

/// What makes one variable's latent values look like its measurements again.
#[derive(Debug, Clone, Default)]
pub struct Margin {
    /// The score of each rank, which tied ranks share. Empty if values are not ranked.
    pub scores: Vec<f64>,
    /// The same before ties share them.
    pub untied: Vec<f64>,
    /// The latent values that each tie lies between, unless ties are only rounding.
    pub cuts: Vec<[f64; 2]>,
    /// The slope of the scores on the latent values.
    pub slope: f64,
    /// The rows that were not measured.
    pub missing: Vec<usize>,
}

impl Latent {
    /// A draw of one group's latent values under its own network.
    pub fn new(sample: &Sample, group: usize, transform: Transform, seed: Seed) -> Result<Self> {
        Ok(Chain::new(sample, &[group], transform, seed)?.groups.remove(0))
    }

    /// Values that lie in their windows, but are not yet related to each other there.
    fn start(sample: &Sample, group: usize, transform: Transform, rng: &mut Rng) -> Result<Self> {
        let mut values = sample.groups[group].clone();
        let (n, p) = values.shape();
        let mut sides = vec![vec![None; n]; p];
        for cell in sample.censored.iter().filter(|cell| cell.group == group) {
            sides[cell.variable][cell.row] = Some(cell.side);
        }
        let ranked = transform == Transform::NormalScores;
        let quantiles = if ranked { scores::normal_quantiles(n) } else { Vec::new() };
        let (mut windows, mut free, mut tied) = (Vec::new(), Vec::new(), Vec::new());
        for (j, sides) in sides.iter().enumerate() {
            let column = values.col_as_slice_mut(j);
            let (own, hidden) = match ranked {
                true => start_ranks(column, sides, &quantiles, rng),
                false => (start_values(column, sides, transform), 0.0),
            };
            tied.push(!is_rounding(hidden, n));
            free.push(own.has_loose_cells() || tied[j]);
            windows.push(own);
        }
        let covariates = sample.covariates.get(group).map_or(&[][..], Vec::as_slice);
        let mut design = Design::new(n, covariates.iter())?;
        if transform != Transform::None {
            design.add_curves(covariates, &values);
        }
        let errors = Matrix::zeros(n, p);
        let unpinned = vec![false; p];
        let mut latent = Self {
            transform,
            design,
            windows,
            free,
            tied,
            unpinned,
            quantiles,
            values,
            errors,
            redraws: 0,
        };
        for j in 0..p {
            latent.design.require_residual(latent.values.col_as_slice(j), &sample.name(j))?;
            latent.settle(j, if latent.free[j] { 1 } else { MARGIN_ROUNDS });
        }
        Ok(latent)
    }

    /// Whether every value is known, so that [`redraw`](Self::redraw) changes nothing.
    pub fn is_fixed(&self) -> bool {
        !self.free.contains(&true)
    }

    /// From now on redraws all of a ranked variable's values, between their neighbours in rank.
    /// Scores have the noise of ranking, which matters where other variables almost determine them.
    pub fn unpin(&mut self, j: usize) {
        if self.transform == Transform::NormalScores {
            (self.free[j], self.unpinned[j]) = (true, true);
        }
    }

    /// The latent values.
    pub fn values(&self) -> &Matrix {
        &self.values
    }

    /// The latent values less their means and the covariates' effects.
    pub fn errors(&self) -> &Matrix {
        &self.errors
    }

    /// The intercept and the covariates' effects that are fitted.
    pub fn design(&self) -> &Design {
        &self.design
    }

    /// The scatter of the errors, which counts one row fewer for each covariate effect. It is
    /// standardised unless the transformation is `none`.
    pub fn scatter(&self) -> Scatter {
        if self.design.is_empty() {
            return Scatter::of(&self.values);
        }
        Scatter { n: self.design.rows_left(), matrix: self.errors.transpose() * &self.errors }
    }

    /// Redraws the unknown values given the errors' precision matrix, on the scale of the scatter.
    pub fn redraw(&mut self, precision: &Matrix, rng: &mut Rng) {
        let n = self.values.nrows();
        let (mut residuals, mut deviations) = (vec![0.0; n], vec![0.0; n]);
        for j in 0..self.free.len() {
            if self.free[j] {
                let regression = Regression::of_precision(precision, j);
                regression.residuals(&self.errors, &mut residuals);
                deviations.fill(regression.deviation);
                self.draw(j, &mut residuals, &deviations, rng);
                let due = self.tied[j] || self.redraws.is_multiple_of(REDRAWS_PER_MARGIN);
                self.settle(j, usize::from(due));
            }
        }
        self.redraws += 1;
    }

    /// Redraws one variable's covariate effects and then its values, given each row's residual
    /// from its conditional mean, which is used up, and its conditional deviation.
    fn draw(&mut self, j: usize, residuals: &mut [f64], deviations: &[f64], rng: &mut Rng) {
        let (values, errors) = (self.values.col_as_slice_mut(j), self.errors.col_as_slice_mut(j));
        let deviation = deviations.iter().sum::<f64>() / deviations.len() as f64;
        for direction in self.design.basis() {
            let noise: f64 = rng.sample(StandardNormal);
            let shift = dot(direction, residuals) + deviation * noise;
            for ((error, residual), x) in errors.iter_mut().zip(&mut *residuals).zip(direction) {
                *error -= shift * x;
                *residual -= shift * x;
            }
        }
        errors.iter_mut().zip(&*values).for_each(|(error, value)| *error -= value);
        self.windows[j].draw(values, (residuals, deviations), self.unpinned[j], rng);
        errors.iter_mut().zip(&*values).for_each(|(error, value)| *error += value);
    }

    /// Gives one variable the margin that the model implies, in the order that its values have,
    /// and its errors unit variance. Draws alone would move a margin only by 1/n in a sweep.
    /// With no `rounds` of fitting, the margin stays.
    fn settle(&mut self, j: usize, rounds: usize) {
        let (values, errors) = (self.values.col_as_slice_mut(j), self.errors.col_as_slice_mut(j));
        if self.transform == Transform::NormalScores && !self.unpinned[j] && rounds > 0 {
            scores::Ranks::of(values).fit(&self.design, &self.quantiles, rounds, values);
        }
        errors.copy_from_slice(values);
        self.design.remove_from(errors);
        if self.transform != Transform::None {
            let variance = dot(errors, errors) / self.design.rows_left() as f64;
            let factor = if variance > 1e-20 { variance.sqrt().recip() } else { 0.0 };
            values.iter_mut().chain(errors).for_each(|x| *x *= factor);
            self.windows[j].rescale(factor);
        }
    }

    /// One variable's margin. A missing cell belongs to a tie if it was drawn among that tie's.
    pub fn margin(&self, j: usize) -> Margin {
        let (values, windows) = (self.values.col_as_slice(j), &self.windows[j]);
        let missing = windows.missing().collect();
        if self.transform != Transform::NormalScores {
            return Margin { missing, slope: 1.0, ..Margin::default() };
        }
        let (ranks, mut fitted) = (scores::Ranks::of(values), values.to_vec());
        ranks.fit(&self.design, &self.quantiles, MARGIN_ROUNDS, &mut fitted);
        let mut rank = vec![0; values.len()];
        ranks.order().iter().enumerate().for_each(|(place, &row)| rank[row] = place);
        let mut scores: Vec<f64> = ranks.order().iter().map(|&row| fitted[row]).collect();
        let sorted: Vec<f64> = ranks.order().iter().map(|&row| values[row]).collect();
        let (untied, mut cuts) = (scores.clone(), Vec::new());
        // The point between the value with this rank and the one under it.
        let cut = |rank: usize| match rank {
            0 => f64::NEG_INFINITY,
            _ => sorted.get(rank).map_or(f64::INFINITY, |above| above.midpoint(sorted[rank - 1])),
        };
        for tie in windows.ties().filter(|tie| tie.len() > 1) {
            let span = |(low, high): (usize, usize), &row: &usize| {
                (low.min(rank[row]), high.max(rank[row]))
            };
            let (first, last) = tie.iter().fold((usize::MAX, 0), span);
            let mean = scores[first..=last].iter().sum::<f64>() / (last + 1 - first) as f64;
            scores[first..=last].fill(mean);
            cuts.extend(self.tied[j].then(|| [cut(first), cut(last + 1)]));
        }
        standardize(&mut scores);
        let spread = dot(&sorted, &sorted) - sorted.iter().sum::<f64>().powi(2) / rank.len() as f64;
        Margin { slope: dot(&scores, &sorted) / spread.max(1e-100), scores, untied, cuts, missing }
    }
}

/// Replaces measurements by normal scores. Gives their windows, and the squares that ties hide.
fn start_ranks(
    column: &mut [f64],
    sides: &[Option<Side>],
    quantiles: &[f64],
    rng: &mut Rng,
) -> (Windows, f64) {
    let windows = Windows::of_ranks(column, sides);
    windows.shuffle(column, rng);
    scores::Ranks::of(column).assign(quantiles, column);
    let mut means = column.to_vec();
    for tie in windows.ties() {
        let mean = tie.iter().map(|&row| column[row]).sum::<f64>() / tie.len() as f64;
        tie.iter().for_each(|&row| means[row] = mean);
    }
    let hidden = dot(column, column) - dot(&means, &means);
    if is_rounding(hidden, column.len()) {
        column.copy_from_slice(&means);
    }
    (windows, hidden)
}

fn is_rounding(hidden: f64, n: usize) -> bool {
    hidden <= (ROUNDING * n as f64).max(0.25)
}

/// Fills missing cells with the mean, and standardises if asked. Gives the windows.
fn start_values(column: &mut [f64], sides: &[Option<Side>], transform: Transform) -> Windows {
    let missing: Vec<usize> = (0..column.len()).filter(|&row| column[row].is_nan()).collect();
    if transform == Transform::None && missing.is_empty() {
        return Windows::of_values(column, sides);
    }
    let count = (column.len() - missing.len()) as f64;
    let mean = column.iter().filter(|x| !x.is_nan()).map(|x| x / count).sum();
    missing.iter().for_each(|&row| column[row] = mean);
    if transform == Transform::Standardize {
        standardize(column);
    }
    let mut marked = column.to_vec();
    missing.iter().for_each(|&row| marked[row] = f64::NAN);
    Windows::of_values(&marked, sides)
}

#[cfg(test)]
mod tests;
