//! Edge probabilities from the sweeps of several chains, and their Monte Carlo error.

use gaussnet_core::pairs;

use super::vectors::padded;

/// Sums of edge probabilities over sweeps. Each edge is counted from both of its ends.
///
/// Rows are padded as in [`State::inclusion`](super::State::inclusion).
pub(crate) struct EdgeSums {
    p: usize,
    sums: Vec<f64>,
    sweeps: usize,
}

impl EdgeSums {
    pub fn new(p: usize) -> Self {
        Self { p, sums: vec![0.0; p * padded(p)], sweeps: 0 }
    }

    /// Adds one sweep's probabilities.
    #[inline(always)]
    pub fn add(&mut self, probabilities: impl Iterator<Item = f32>) {
        self.sums.iter_mut().zip(probabilities).for_each(|(sum, x)| *sum += f64::from(x));
        self.sweeps += 1;
    }

    /// The number of sweeps that were added.
    pub fn sweeps(&self) -> usize {
        self.sweeps
    }

    fn mean(&self, (i, j): (usize, usize)) -> f64 {
        let row = padded(self.p);
        (self.sums[i * row + j] + self.sums[j * row + i]) / (2 * self.sweeps) as f64
    }

    /// The probability of each edge over chains of one length.
    pub fn probabilities(chains: &[&Self]) -> Vec<f64> {
        let mean = |pair| chains.iter().map(|chain| chain.mean(pair)).sum::<f64>();
        pairs(chains[0].p).map(|pair| mean(pair) / chains.len() as f64).collect()
    }

    /// The largest standard error of an edge's probability, judged by the spread between chains.
    pub fn largest_error(chains: &[&Self]) -> f64 {
        let count = chains.len() as f64;
        let error = |pair| {
            let means = || chains.iter().map(move |chain| chain.mean(pair));
            let grand = means().sum::<f64>() / count;
            let squares: f64 = means().map(|mean| (mean - grand).powi(2)).sum();
            (squares / (count * (count - 1.0).max(1.0))).sqrt()
        };
        pairs(chains[0].p).map(error).fold(0.0, f64::max)
    }
}
