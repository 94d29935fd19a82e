//! Normal values that could have given each group's ranks.
//!
//! Ranking within groups adds noise, which weakens strong correlations. A relabelled group is
//! ranked again, so if it were drawn from the scores it would have that noise twice, and the test
//! would reject too often in small groups. It is drawn from these values instead. They come
//! from a short chain on the rank likelihood (Hoff 2007) of one network for both groups.

use gaussnet_core::{Matrix, Rng};
use rand::RngExt;

use super::correlation;
use super::neighbours::Regression;

/// Between groups larger than this, ranking adds too little noise to be worth undoing.
pub const LARGEST_GROUP: usize = 1000;

/// The regressions are fitted this many times, and each fit is used for this many sweeps.
const ROUNDS: usize = 3;
const SWEEPS: usize = 10;
/// How far past its neighbour a group's smallest or largest value may lie.
const REACH: f64 = 2.5;

/// Moves pooled `scores` towards normal values with the same order within each group.
///
/// `orders` has each variable's rows in increasing order, or `None` to leave it as it is.
pub fn impute(scores: &Matrix, first: usize, orders: &[Option<&[u32]>], rng: &mut Rng) -> Matrix {
    let split = |order: &[u32]| -> (Vec<u32>, Vec<u32>) {
        order.iter().partition(|&&row| (row as usize) < first)
    };
    let groups: Vec<_> = orders.iter().map(|order| order.map(split)).collect();
    let (mut values, rows) = (scores.clone(), scores.nrows());
    let mut residuals = vec![0.0; rows];
    for _ in 0..ROUNDS {
        let regressions = Regression::select_all(&correlation::matrix(&values), rows);
        for (j, groups) in (0..SWEEPS).flat_map(|_| groups.iter().enumerate()) {
            let Some((upper, lower)) = groups else { continue };
            regressions[j].residuals(&values, j, &mut residuals);
            let variance = residuals.iter().map(|x| x * x).sum::<f64>() / rows as f64;
            for order in [upper, lower] {
                update(values.col_as_slice_mut(j), order, &residuals, variance, rng);
            }
        }
    }
    values
}

/// One Metropolis step for each value, proposed uniformly between its neighbours in `order`.
fn update(values: &mut [f64], order: &[u32], residuals: &[f64], variance: f64, rng: &mut Rng) {
    let mut low = values[order[1] as usize] - REACH;
    for (rank, &row) in order.iter().enumerate() {
        let high = order.get(rank + 1).map_or(low + REACH, |&next| values[next as usize]);
        let (value, residual) = (&mut values[row as usize], residuals[row as usize]);
        let step = low + (high - low) * f64::from(rng.random::<f32>()) - *value;
        let rise = step * (residual + 0.5 * step) / variance;
        // 1 − x is below exp(−x), and settles nearly every step.
        let uniform = f64::from(rng.random::<f32>());
        if uniform < 1.0 - rise || uniform < libm::exp(-rise) {
            *value += step;
        }
        low = *value;
    }
}
