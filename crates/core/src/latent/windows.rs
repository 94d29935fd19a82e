//! What one variable's measurements in one group say about its latent values.

use std::ops::Range;

use rand::RngExt;
use rand_distr::{Exp1, StandardNormal};

use crate::{Rng, Side};

/// The windows that one column's latent values lie in.
#[derive(Debug, Clone, Default)]
pub struct Windows {
    /// The rows that have a rank, in increasing order. Empty if values are taken as they are.
    ranked: Vec<usize>,
    /// Each run of equal measurements in `ranked`.
    levels: Vec<Range<usize>>,
    /// The rows that have neither a rank nor a value.
    loose: Vec<(usize, Bound)>,
}

#[derive(Debug, Clone, Copy)]
enum Bound {
    Missing,
    /// Beyond every latent value of this level.
    Level(Side, usize),
    /// Beyond this value.
    Value(Side, f64),
}

impl Windows {
    /// Windows in which a measured value is its own latent value.
    pub fn of_values(column: &[f64], sides: &[Option<Side>]) -> Self {
        let bound = |(row, (&x, side)): (usize, (&f64, &Option<Side>))| match side {
            _ if x.is_nan() => Some((row, Bound::Missing)),
            Some(side) => Some((row, Bound::Value(*side, x))),
            None => None,
        };
        let loose = column.iter().zip(sides).enumerate().filter_map(bound).collect();
        Self { loose, ..Self::default() }
    }

    /// Windows in which only the order of the measurements is known.
    pub fn of_ranks(column: &[f64], sides: &[Option<Side>]) -> Self {
        let exact = || column.iter().zip(sides).filter(|(_, side)| side.is_none()).map(|(x, _)| *x);
        let least = exact().fold(f64::INFINITY, f64::min);
        let greatest = exact().fold(f64::NEG_INFINITY, f64::max);
        // Cells beyond a limit that no measured value passes are tied with each other.
        let key = |(&x, side): (&f64, &Option<Side>)| match side {
            None => x,
            Some(Side::Below) if x <= least => f64::NEG_INFINITY,
            Some(Side::Above) if x >= greatest => f64::INFINITY,
            Some(_) => f64::NAN,
        };
        let keys: Vec<f64> = column.iter().zip(sides).map(key).collect();
        let (unranked, mut ranked): (Vec<usize>, Vec<usize>) =
            (0..keys.len()).partition(|&row| keys[row].is_nan());
        ranked.sort_by(|&a, &b| keys[a].total_cmp(&keys[b]));
        let mut end = 0;
        let run = |rows: &[usize]| {
            end += rows.len();
            end - rows.len()..end
        };
        let levels: Vec<_> = ranked.chunk_by(|&a, &b| keys[a] == keys[b]).map(run).collect();
        let bound = |row: usize| {
            let value = |level: &Range<usize>| keys[ranked[level.start]];
            let level = match sides[row] {
                _ if column[row].is_nan() => None,
                Some(Side::Below) => Some(levels.partition_point(|l| value(l) < column[row])),
                _ => levels.partition_point(|l| value(l) <= column[row]).checked_sub(1),
            };
            let known = sides[row].zip(level.filter(|&level| level < levels.len()));
            (row, known.map_or(Bound::Missing, |(side, level)| Bound::Level(side, level)))
        };
        let loose = unranked.into_iter().map(bound).collect();
        Self { ranked, levels, loose }
    }

    /// Whether any cell is missing, or censored among measured values.
    pub fn has_loose_cells(&self) -> bool {
        !self.loose.is_empty()
    }

    /// The rows of which nothing is known.
    pub fn missing(&self) -> impl Iterator<Item = usize> {
        self.loose.iter().filter(|(_, bound)| matches!(bound, Bound::Missing)).map(|&(row, _)| row)
    }

    /// The rows of each tie, single rows included, in increasing order.
    pub fn ties(&self) -> impl Iterator<Item = &[usize]> {
        self.levels.iter().map(|level| &self.ranked[level.clone()])
    }

    /// Writes values in a random order that the windows allow.
    pub fn shuffle(&self, values: &mut [f64], rng: &mut Rng) {
        let mut within = |start: usize, end: usize| {
            start as f64 + (end - start) as f64 * if end > start + 1 { rng.random() } else { 0.5 }
        };
        for level in &self.levels {
            for &row in &self.ranked[level.clone()] {
                values[row] = within(level.start, level.end);
            }
        }
        for &(row, bound) in &self.loose {
            values[row] = match bound {
                Bound::Level(Side::Below, level) => within(0, self.levels[level].start),
                Bound::Level(Side::Above, level) => {
                    within(self.levels[level].end, self.ranked.len())
                }
                _ => within(0, self.ranked.len().max(2)),
            };
        }
    }

    /// Follows a change of the latent values' unit.
    pub fn rescale(&mut self, factor: f64) {
        for (_, bound) in &mut self.loose {
            if let Bound::Value(_, limit) = bound {
                *limit *= factor;
            }
        }
    }

    /// Redraws each value within its window (Hoff 2007), from a normal distribution with this
    /// deviation, from whose mean the value now lies its residual away. Values that are not tied
    /// stay as they are, unless `all` are to move.
    pub fn draw(
        &self,
        values: &mut [f64],
        (residuals, deviations): (&[f64], &[f64]),
        all: bool,
        rng: &mut Rng,
    ) {
        let edge = |values: &[f64], side: Side, level: &Range<usize>| {
            let own = self.ranked[level.clone()].iter().map(|&row| values[row]);
            match side {
                Side::Below => own.fold(f64::INFINITY, f64::min),
                Side::Above => own.fold(f64::NEG_INFINITY, f64::max),
            }
        };
        for (k, level) in self.levels.iter().enumerate().filter(|(_, level)| all || level.len() > 1)
        {
            let (below, above) = (self.levels[..k].last(), self.levels.get(k + 1));
            let window = [
                below.map_or(f64::NEG_INFINITY, |below| edge(values, Side::Above, below)),
                above.map_or(f64::INFINITY, |above| edge(values, Side::Below, above)),
            ];
            for &row in &self.ranked[level.clone()] {
                let (value, residual, deviation) = (values[row], residuals[row], deviations[row]);
                // A tie's window is wide, and an independent draw that falls in it mixes best.
                let fresh = || value - residual + deviation * rng.sample::<f64, _>(StandardNormal);
                let fresh =
                    (level.len() > 1).then(fresh).filter(|x| window[0] < *x && *x < window[1]);
                values[row] =
                    fresh.unwrap_or_else(|| slice(value, residual, deviation, window, rng));
            }
        }
        for &(row, bound) in &self.loose {
            let (mean, deviation) = (values[row] - residuals[row], deviations[row]);
            let (side, limit) = match bound {
                Bound::Missing => {
                    values[row] = mean + deviation * rng.sample::<f64, _>(StandardNormal);
                    continue;
                }
                Bound::Level(side, level) => (side, edge(values, side, &self.levels[level])),
                Bound::Value(side, limit) => (side, limit),
            };
            let window = match side {
                Side::Below => [f64::NEG_INFINITY, limit],
                Side::Above => [limit, f64::INFINITY],
            };
            let inside = values[row].clamp(window[0], window[1]);
            values[row] = slice(inside, inside - mean, deviation, window, rng);
        }
    }
}

/// One slice-sampling step on a truncated normal (Damien and Walker 2001). Unlike inversion, it
/// needs no special function, and is as accurate far out in a tail.
#[inline]
fn slice(value: f64, residual: f64, deviation: f64, [low, high]: [f64; 2], rng: &mut Rng) -> f64 {
    let drop: f64 = rng.sample(Exp1);
    let reach = (residual * residual + 2.0 * deviation * deviation * drop).sqrt();
    let (low, high) = (low.max(value - residual - reach), high.min(value - residual + reach));
    low + (high - low) * (f64::from(rng.random::<u32>()) + 0.5) / 4_294_967_296.0
}
