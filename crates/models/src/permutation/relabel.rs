//! Redrawing the groups from the pooled subjects.

use gaussnet_core::{Matrix, Rng, Seed};
use rand::RngExt;
use rand::seq::SliceRandom;

use super::latent;

/// The share of a group that one value may have in a variable that is ranked again.
const MOST_TIED: f64 = 0.1;

/// Both groups' standardised values, the first group's rows above the second's.
pub struct Pool {
    pub values: Matrix,
    /// The size of the first group.
    pub first: usize,
    pub paired: bool,
    /// For each variable that is ranked again, how.
    rankings: Vec<Option<Ranking>>,
}

/// What gives a relabelled group its own normal scores without sorting.
///
/// Scores from few ranks are noisier than scores from many, which weakens a small group's
/// correlations. Unless relabelled groups are ranked again, that would pass for a difference.
struct Ranking {
    /// The pool's rows in increasing order of the variable.
    order: Vec<u32>,
    /// The first group's scores in increasing order, then the second's.
    scores: Vec<f64>,
}

/// One labelling of the pool.
pub struct Relabelled {
    /// Laid out and standardised like [`Pool::values`].
    pub values: Matrix,
    /// The row that each of the pool's rows has here.
    rows: Vec<u32>,
}

impl Pool {
    /// `ranked` says that the groups hold normal scores.
    pub fn new(groups: &[Matrix; 2], paired: bool, ranked: bool, seed: Seed) -> Self {
        let values = faer::concat![[groups[0]], [groups[1]]];
        let (first, rng) = (groups[0].nrows(), &mut seed.rng());
        let ranking = |j| ranked.then(|| Ranking::of(values.col_as_slice(j), first, rng)).flatten();
        let mut rankings: Vec<Option<Ranking>> = (0..values.ncols()).map(ranking).collect();
        if ranked && first.min(values.nrows() - first) <= latent::LARGEST_GROUP {
            let orders = rankings.iter().map(|ranking| Some(&ranking.as_ref()?.order[..]));
            let latent = latent::impute(&values, first, &orders.collect::<Vec<_>>(), rng);
            for (j, ranking) in rankings.iter_mut().enumerate() {
                ranking
                    .iter_mut()
                    .for_each(|ranking| sort(&mut ranking.order, latent.col_as_slice(j)));
            }
        }
        Self { values, first, paired, rankings }
    }

    /// The labelling that was observed.
    pub fn observed(&self) -> Relabelled {
        Relabelled { values: self.values.clone(), rows: (0..self.values.nrows() as u32).collect() }
    }

    /// Swaps each pair with probability one half, or shuffles subjects that are not paired.
    pub fn redraw(&self, relabelled: &mut Relabelled, rng: &mut Rng) {
        let Relabelled { values, rows } = relabelled;
        if self.paired {
            let (first, second) = rows.split_at_mut(self.first);
            for (a, b) in first.iter_mut().zip(second) {
                (*a, *b) = if rng.random() { (*b, *a) } else { (*a, *b) };
            }
        } else {
            rows.shuffle(rng);
        }
        for (j, ranking) in self.rankings.iter().enumerate() {
            let column = values.col_as_slice_mut(j);
            if let Some(ranking) = ranking {
                ranking.assign(rows, self.first, column);
            } else {
                let pooled = self.values.col_as_slice(j);
                rows.iter().zip(pooled).for_each(|(&row, &x)| column[row as usize] = x);
                let (first, second) = column.split_at_mut(self.first);
                standardize(first);
                standardize(second);
            }
        }
    }
}

impl Ranking {
    /// `None` for a variable with large ties, such as an ordinal one. Its levels have slightly
    /// different scores in the two groups, and ranking would pull each level apart.
    fn of(pooled: &[f64], first: usize, rng: &mut Rng) -> Option<Self> {
        let mut scores = pooled.to_vec();
        let (above, below) = scores.split_at_mut(first);
        for group in [above, below] {
            group.sort_unstable_by(f64::total_cmp);
            let most = (MOST_TIED * group.len() as f64).max(2.0);
            if group.chunk_by(|a, b| a == b).any(|tie| tie.len() as f64 > most) {
                return None;
            }
        }
        // Groups of one size have the same scores, and neither may always rank first.
        let mut order: Vec<u32> = (0..pooled.len() as u32).collect();
        order.shuffle(rng);
        sort(&mut order, pooled);
        Some(Self { order, scores })
    }

    fn assign(&self, rows: &[u32], first: usize, column: &mut [f64]) {
        let (mut next_first, mut next_second) = (0, first);
        for &pooled in &self.order {
            let row = rows[pooled as usize] as usize;
            let in_first = row < first;
            column[row] =
                self.scores[std::hint::select_unpredictable(in_first, next_first, next_second)];
            next_first += usize::from(in_first);
            next_second += usize::from(!in_first);
        }
    }
}

/// Sorts rows by their values. Values that differ only by rounding keep their order.
fn sort(rows: &mut [u32], values: &[f64]) {
    let rounded = |row: u32| values[row as usize] as f32;
    rows.sort_by(|&a, &b| rounded(a).total_cmp(&rounded(b)));
}

/// Standardises values that are already of about unit size. Constants become zeros.
fn standardize(values: &mut [f64]) {
    let n = values.len() as f64;
    let column = faer::ColRef::from_slice(values);
    let mean = column.sum() / n;
    let variance = column.transpose() * column / n - mean * mean;
    let scale = if variance > 1e-12 { variance.sqrt().recip() } else { 0.0 };
    values.iter_mut().for_each(|x| *x = (*x - mean) * scale);
}
