//! Redrawing the groups from their pooled subjects.
//!
//! If the networks are equal, the subjects' latent errors are exchangeable. Everything else belongs
//! to a *seat* in a group: the covariates' effects, the cells that are missing, and the group's
//! margins with their ties. A relabelling moves errors between seats and measures them there.

use std::collections::BTreeMap;
use std::ops::Range;

use gaussnet_core::latent::{Chain, Latent};
use gaussnet_core::transform::Transform;
use gaussnet_core::{Result, Rng, Sample, Seed, pairs};
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::single::{Single, add, dot, inverse_root, narrowed};

/// A group's ties normally keep their sizes. But the sizes of a small group's ties say much about
/// its correlations, and beside a large group nothing offsets that. So a group of at most this many,
/// and at most half of the largest, keeps the latent values that its ties lie between instead.
const SMALL_GROUP: usize = 100;

/// The groups, stacked. At first each row is in the seat of the same number.
pub struct Pool {
    /// Each group's seats.
    pub groups: Vec<Range<usize>>,
    /// One over the variance of a Fisher z in each group, if its values are normal.
    pub precisions: Vec<f32>,
    /// The seats that hold the same subjects: each group with itself, and visits with later ones.
    pub overlaps: Vec<Overlap>,
    /// Each seat's group.
    group_of: Vec<u8>,
    /// For each group, an orthonormal basis of its intercept and covariates.
    bases: Vec<Vec<Vec<f32>>>,
    /// For visits: the subjects with each number of them, and their rows.
    subjects: Option<Vec<Vec<Vec<usize>>>>,
    columns: Vec<Column>,
}

/// Two runs of seats whose subjects are the same.
pub struct Overlap {
    pub groups: [usize; 2],
    pub starts: [usize; 2],
    pub length: usize,
}

/// One variable.
struct Column {
    errors: Vec<f32>,
    scoring: Scoring,
    /// Each group's scores in increasing order, unless values are not ranked.
    scores: Vec<f32>,
    /// For each group, the latent values that its ties lie between, if it is [small](SMALL_GROUP).
    cuts: Vec<Vec<[f32; 2]>>,
    /// The seats where it is missing, each with the slope of its group's scores.
    missing: Vec<(usize, f32)>,
    /// How far each error is from what the rest of its subject predicts, if any is missing.
    surprises: Vec<f32>,
}

/// How errors become the values that are correlated.
enum Scoring {
    AsTheyAre,
    /// By their ranks within groups, which follow from these rows in increasing order of error.
    Ranked(Vec<u32>),
    /// By their ranks after each seat's mean has been added.
    Shifted(Vec<f32>),
}

/// How a subject's visits are moved.
#[derive(Clone, Copy, PartialEq)]
pub enum Moves {
    /// Into any order.
    Shuffled,
    /// Into the reverse order, or not at all. That is right for a trend even if close visits are
    /// more alike than distant ones.
    Reversed,
}

/// One labelling of the pool.
pub struct Labelling {
    /// Each seat's values, standardised within groups and free of covariates.
    pub values: Single,
    /// The row in each seat.
    rows: Vec<u32>,
    /// The seat of each row.
    seats: Vec<u32>,
    keys: Vec<u64>,
}

impl Pool {
    /// Draws latent errors under one network for all groups.
    pub fn new(sample: &Sample, transform: Transform, seed: Seed) -> Result<Self> {
        let all: Vec<usize> = (0..sample.groups.len()).collect();
        let mut chain = Chain::new(sample, &all, transform, seed)?;
        let surprises = chain.release()?;
        let (mut groups, mut group_of) = (Vec::new(), Vec::new());
        for (k, group) in sample.groups.iter().enumerate() {
            groups.push(group_of.len()..group_of.len() + group.nrows());
            group_of.resize(groups[k].end, k as u8);
        }
        let column = |j| Column::new(&chain.groups, j, surprises.col_as_slice(j));
        let basis = |latent: &Latent| {
            latent.design().basis().iter().map(|direction| narrowed(direction).collect()).collect()
        };
        let by_count = |visits: Vec<Vec<usize>>| {
            let mut subjects = BTreeMap::<usize, Vec<_>>::new();
            visits.into_iter().for_each(|rows| subjects.entry(rows.len()).or_default().push(rows));
            subjects.into_values().collect()
        };
        let precision = |latent: &Latent| (latent.design().rows_left() - 3) as f32;
        Ok(Self {
            precisions: chain.groups.iter().map(precision).collect(),
            overlaps: overlaps(&groups, &group_of, &sample.visits().unwrap_or_default()),
            groups,
            group_of,
            bases: chain.groups.iter().map(basis).collect(),
            subjects: sample.visits().map(by_count),
            columns: (0..sample.p()).map(column).collect(),
        })
    }

    /// The number of variables.
    pub fn p(&self) -> usize {
        self.columns.len()
    }

    /// Whether the groups are visits.
    pub fn paired(&self) -> bool {
        self.subjects.is_some()
    }

    /// The seating that was observed, not yet [measured](Self::measure).
    pub fn observed(&self) -> Labelling {
        let rows: Vec<u32> = (0..self.group_of.len() as u32).collect();
        let values = Single::zeros(rows.len(), self.p());
        Labelling { values, seats: rows.clone(), rows, keys: Vec::new() }
    }

    /// Shuffles independent subjects. Visits move within their subject, and subjects who missed
    /// some also change places with those who missed as many.
    pub fn reseat(
        &self,
        Labelling { rows, seats, .. }: &mut Labelling,
        moves: Moves,
        rng: &mut Rng,
    ) {
        match &self.subjects {
            None => rows.shuffle(rng),
            Some(classes) => {
                let mut own = Vec::new();
                for class in classes {
                    let mut order: Vec<usize> = (0..class.len()).collect();
                    if class[0].len() < self.groups.len() {
                        order.shuffle(rng);
                    }
                    for (places, subject) in class.iter().zip(order) {
                        own.clone_from(&class[subject]);
                        if moves == Moves::Shuffled && own.len() > 2 {
                            own.shuffle(rng);
                        } else if rng.random() {
                            own.reverse();
                        }
                        places.iter().zip(&own).for_each(|(&seat, &row)| rows[seat] = row as u32);
                    }
                }
            }
        }
        rows.iter().zip(0..).for_each(|(&row, seat)| seats[row as usize] = seat);
    }

    /// Fills in the values that the seated errors would have given.
    #[inline(always)]
    pub fn measure(&self, Labelling { values, rows, seats, keys }: &mut Labelling) {
        for (j, column) in self.columns.iter().enumerate() {
            let values = values.col_as_slice_mut(j);
            let seated = |seat: usize| column.errors[rows[seat] as usize];
            match &column.scoring {
                Scoring::AsTheyAre => gather(values, &column.errors, rows),
                Scoring::Ranked(order) => self.rank(order, seats, &column.scores, values),
                Scoring::Shifted(effects) => {
                    for (group, cuts) in self.groups.iter().zip(&column.cuts) {
                        keys.clear();
                        keys.extend(group.clone().map(|s| key(seated(s) + effects[s], s)));
                        keys.sort_unstable();
                        let scored = keys.iter().zip(&column.scores[group.clone()]);
                        scored.for_each(|(&key, &score)| values[key as u32 as usize] = score);
                        for ends in cuts {
                            let [from, to] =
                                ends.map(|end| keys.partition_point(|&k| k < key(end, 0)));
                            let tied = || keys[from..to].iter().map(|&key| key as u32 as usize);
                            let mean =
                                tied().map(|seat| values[seat]).sum::<f32>() / (to - from) as f32;
                            tied().for_each(|seat| values[seat] = mean);
                        }
                    }
                }
            }
            // The drawn part of a missing cell is noise. Taking it out leaves every correlation's
            // expectation the same in all labellings, even if the other cells predict the gap.
            for &(seat, slope) in &column.missing {
                values[seat] -= slope * column.surprises[rows[seat] as usize];
            }
            for (group, basis) in self.groups.iter().zip(&self.bases) {
                let values = &mut values[group.clone()];
                for direction in basis {
                    add(values, -dot(direction, values), direction);
                }
                let scale = inverse_root(dot(values, values) / values.len() as f32);
                values.iter_mut().for_each(|x| *x *= scale);
            }
        }
    }

    /// Gives each seat the next score of its group, in the order of the errors.
    #[inline(always)]
    fn rank(&self, order: &[u32], seats: &[u32], scores: &[f32], values: &mut [f32]) {
        let seats = order.iter().map(|&row| seats[row as usize] as usize);
        if let [_, second] = &self.groups[..] {
            // Two counters stay in registers, which is twice as fast.
            let (mut next_first, mut next_second) = (0, second.start);
            for seat in seats {
                let first = seat < second.start;
                values[seat] =
                    scores[std::hint::select_unpredictable(first, next_first, next_second)];
                next_first += usize::from(first);
                next_second += usize::from(!first);
            }
        } else {
            let mut next: Vec<usize> = self.groups.iter().map(|group| group.start).collect();
            for seat in seats {
                let next = &mut next[usize::from(self.group_of[seat])];
                values[seat] = scores[*next];
                *next += 1;
            }
        }
    }
}

impl Column {
    fn new(groups: &[Latent], j: usize, surprises: &[f64]) -> Self {
        let (mut errors, mut effects) = (Vec::new(), Vec::new());
        let (mut scores, mut missing, mut cuts) = (Vec::new(), Vec::new(), Vec::<Vec<_>>::new());
        let largest = groups.iter().map(|group| group.errors().nrows()).max().unwrap_or(0);
        for group in groups {
            let (margin, own) = (group.margin(j), group.errors().col_as_slice(j));
            let slope = margin.slope as f32;
            missing.extend(margin.missing.iter().map(|row| (errors.len() + row, slope)));
            let afresh = own.len() <= SMALL_GROUP.min(largest / 2) && !margin.cuts.is_empty();
            scores.extend(narrowed(if afresh { &margin.untied } else { &margin.scores }));
            cuts.push(
                margin.cuts.iter().filter(|_| afresh).map(|ends| ends.map(|x| x as f32)).collect(),
            );
            errors.extend_from_slice(own);
            let values = group.values().col_as_slice(j);
            effects.extend(values.iter().zip(own).map(|(value, error)| (value - error) as f32));
        }
        let scoring = if scores.is_empty() {
            Scoring::AsTheyAre
        } else if groups.iter().all(|group| group.design().is_empty())
            && cuts.iter().all(Vec::is_empty)
        {
            let mut order: Vec<u32> = (0..errors.len() as u32).collect();
            order.sort_unstable_by(|&a, &b| errors[a as usize].total_cmp(&errors[b as usize]));
            Scoring::Ranked(order)
        } else {
            Scoring::Shifted(effects)
        };
        let surprises = if missing.is_empty() { Vec::new() } else { narrowed(surprises).collect() };
        Self { errors: narrowed(&errors).collect(), scoring, scores, cuts, missing, surprises }
    }
}

fn overlaps(groups: &[Range<usize>], group_of: &[u8], visits: &[Vec<usize>]) -> Vec<Overlap> {
    let own = groups
        .iter()
        .enumerate()
        .flat_map(|(k, seats)| seats.clone().map(move |s| ([k; 2], [s; 2])));
    let shared = visits.iter().flat_map(|rows| pairs(rows.len()).map(|(a, b)| [rows[a], rows[b]]));
    let shared = shared.map(|seats| (seats.map(|seat| usize::from(group_of[seat])), seats));
    let mut matches: Vec<([usize; 2], [usize; 2])> = own.chain(shared).collect();
    matches.sort_unstable();
    let runs = matches.chunk_by(|a, b| a.0 == b.0 && a.1.map(|seat| seat + 1) == b.1);
    runs.map(|run| Overlap { groups: run[0].0, starts: run[0].1, length: run.len() }).collect()
}

/// Writes the `errors` of these rows. Eight a turn is twice as fast as one.
#[inline(always)]
fn gather(values: &mut [f32], errors: &[f32], rows: &[u32]) {
    let ((eights, rest), (rows, other_rows)) = (values.as_chunks_mut::<8>(), rows.as_chunks::<8>());
    for (values, rows) in eights.iter_mut().zip(rows) {
        (0..8).for_each(|k| values[k] = errors[rows[k] as usize]);
    }
    rest.iter_mut().zip(other_rows).for_each(|(out, &row)| *out = errors[row as usize]);
}

/// An integer that sorts like the value, with the seat in its lower half.
#[inline(always)]
fn key(value: f32, seat: usize) -> u64 {
    let ordered = value.to_bits() ^ ((value.to_bits() as i32 >> 31) as u32 | 1 << 31);
    u64::from(ordered) << 32 | seat as u64
}
