//! What a chain remembers of one network, and the posterior that several chains give.

use gaussnet_core::convergence::{Diagnostics, Mixing};
use gaussnet_core::linalg::partial_correlations;
use gaussnet_core::{
    Chart, Convergence, Estimate, Line, Matrix, Network, NetworkId, Result, pairs,
};

use super::{Draws, Kernel, Tuned};

/// Convergence is judged on the edge count and on this many evenly spaced diagonal entries.
const MONITORED: usize = 10;
const TRACE_POINTS: usize = 1_000;

/// Sums of edge probabilities over sweeps. Each edge is counted from both of its ends.
pub(crate) struct EdgeSums {
    p: usize,
    sums: Vec<f64>,
    sweeps: usize,
}

impl EdgeSums {
    pub fn new(p: usize) -> Self {
        Self { p, sums: vec![0.0; p * p], sweeps: 0 }
    }

    /// Adds one sweep, given the probabilities of each variable's edges.
    pub fn add<I: Iterator<Item = f32>>(&mut self, row: impl Fn(usize) -> I) {
        for (j, sums) in self.sums.chunks_exact_mut(self.p).enumerate() {
            sums.iter_mut().zip(row(j)).for_each(|(sum, x)| *sum += f64::from(x));
        }
        self.sweeps += 1;
    }

    fn mean(&self, (i, j): (usize, usize)) -> f64 {
        (self.sums[i * self.p + j] + self.sums[j * self.p + i]) / (2 * self.sweeps) as f64
    }

    /// The probability of each edge over chains of one length.
    pub fn probabilities(chains: &[&Self]) -> Vec<f64> {
        let mean = |pair| chains.iter().map(|chain| chain.mean(pair)).sum::<f64>();
        pairs(chains[0].p).map(|pair| mean(pair) / chains.len() as f64).collect()
    }
}

/// One chain's record of one network.
pub(crate) struct Tally {
    edges: EdgeSums,
    /// The sum of Ω's draws, in the upper triangle.
    precision: Matrix,
    /// The monitored diagonal entries and then the edge count, at every sweep.
    traces: Vec<Vec<f64>>,
    /// The monitored diagonal entries before the first sweep.
    start: Vec<f64>,
    draws: Option<Draws>,
}

fn monitored(p: usize) -> impl Iterator<Item = usize> {
    (0..p.min(MONITORED)).map(move |k| k * p / p.min(MONITORED))
}

impl Tally {
    pub fn new(kernel: &Kernel, detail: bool) -> Self {
        let p = kernel.p();
        Self {
            edges: EdgeSums::new(p),
            precision: Matrix::zeros(p, p),
            traces: vec![Vec::new(); p.min(MONITORED) + 1],
            start: monitored(p).map(|j| kernel.diagonal()[j]).collect(),
            draws: detail.then(|| Draws::new(p)),
        }
    }

    pub fn record(&mut self, kernel: &Kernel, keep: bool) -> Result<()> {
        let (p, diagonal) = (kernel.p(), kernel.diagonal());
        if keep || self.draws.is_some() {
            let values = monitored(p).map(|j| diagonal[j]).chain([kernel.edges() as f64]);
            self.traces.iter_mut().zip(values).for_each(|(trace, x)| trace.push(x));
        }
        if keep {
            self.edges.add(|j| kernel.inclusion(j).iter().copied());
            for j in 0..p {
                let sums = self.precision.col_as_slice_mut(j);
                sums.iter_mut().zip(kernel.below_diagonal(j)).for_each(|(sum, x)| *sum += x);
                sums[j] += diagonal[j];
            }
            if let Some(draws) = &mut self.draws {
                draws.offer(|| Ok(kernel.precision()))?;
            }
        }
        Ok(())
    }

    fn kept(&self, quantity: usize) -> &[f64] {
        let trace = &self.traces[quantity];
        &trace[trace.len() - self.edges.sweeps..]
    }
}

/// The largest R-hat and the smallest effective sample size over networks, each with its chains.
pub(super) fn worst_mixing(networks: &[Vec<&Tally>]) -> Option<Mixing> {
    let first = networks[0][0];
    let diagnostics = Diagnostics::new(networks[0].len(), first.edges.sweeps)?;
    let quantities = networks.iter().flat_map(|chains| {
        (0..first.traces.len())
            .map(|k| chains.iter().map(|chain| chain.kept(k)).collect::<Vec<_>>())
    });
    quantities
        .filter_map(|chains| diagnostics.mixing(&chains))
        .reduce(|a, b| Mixing { r_hat: a.r_hat.max(b.r_hat), ess: a.ess.min(b.ess) })
}

/// The largest standard error of an edge's probability, judged by the spread between chains.
pub(super) fn edge_error(chains: &[&Tally]) -> f64 {
    let count = chains.len() as f64;
    let error = |pair| {
        let means = || chains.iter().map(move |chain| chain.edges.mean(pair));
        let grand = means().sum::<f64>() / count;
        let squares: f64 = means().map(|mean| (mean - grand).powi(2)).sum();
        (squares / (count * (count - 1.0).max(1.0))).sqrt()
    };
    pairs(chains[0].edges.p).map(error).fold(0.0, f64::max)
}

/// One network's posterior, on the data's own scale.
pub(crate) struct Posterior {
    pub network: Network,
    /// The posterior mean of Ω.
    pub precision: Matrix,
    pub convergence: Convergence,
    pub draws: usize,
    traces: Option<Chart>,
}

impl Posterior {
    pub fn new(id: NetworkId, chains: &[&Tally], tuned: &Tuned, convergence: Convergence) -> Self {
        let (p, draws) = (chains[0].edges.p, chains[0].edges.sweeps);
        let sum = |i: usize, j: usize| chains.iter().map(|c| c.precision[(i, j)]).sum::<f64>();
        let total = (draws * chains.len()) as f64;
        let precision =
            tuned.rescale(&Matrix::from_fn(p, p, |i, j| sum(i.min(j), i.max(j)) / total));
        let probability =
            EdgeSums::probabilities(&chains.iter().map(|c| &c.edges).collect::<Vec<_>>());
        let network = Network {
            partial_correlation: Some(partial_correlations(&precision)),
            interval: Draws::intervals(chains.iter().flat_map(|chain| &chain.draws)),
            ..Network::from_probabilities(id, p, probability)
        };
        let traces = chains[0].draws.is_some().then(|| trace_chart(id, chains, tuned));
        Self { network, precision, convergence, draws, traces }
    }
}

fn trace_chart(id: NetworkId, chains: &[&Tally], tuned: &Tuned) -> Chart {
    let length = chains[0].traces[0].len();
    let sweeps: Vec<usize> = (0..=length).step_by(length.div_ceil(TRACE_POINTS)).collect();
    let mut lines = Vec::new();
    for (k, j) in monitored(tuned.scale.len()).enumerate() {
        for (number, chain) in chains.iter().enumerate() {
            let at = |&t: &usize| if t == 0 { chain.start[k] } else { chain.traces[k][t - 1] };
            lines.push(Line {
                panel: format!("ω({0},{0})", j + 1),
                label: format!("chain {}", number + 1),
                x: sweeps.iter().map(|&t| t as f64).collect(),
                y: sweeps.iter().map(|t| at(t) * tuned.scale[j].powi(2)).collect(),
                interval: Vec::new(),
            });
        }
    }
    Chart {
        name: format!("traces-{id}"),
        title: format!("Diagonal entries of the precision matrix of {id}, burn-in included"),
        x_label: "Iteration".into(),
        y_label: "Precision".into(),
        lines,
        ..Chart::default()
    }
}

/// The networks, their worst convergence and their traces, as a method's answer.
pub(crate) fn estimate(posteriors: Vec<Posterior>, burn_in: usize) -> Estimate {
    let convergence = posteriors.iter().map(|one| one.convergence).reduce(Convergence::worst);
    let draws = posteriors.iter().map(|posterior| posterior.draws).max().unwrap_or(0);
    let mut estimate = Estimate { convergence, ..Estimate::default() };
    estimate.numbers.insert("iterations".into(), (burn_in + draws) as f64);
    for posterior in posteriors {
        estimate.networks.push(posterior.network);
        estimate.charts.extend(posterior.traces);
    }
    estimate
}
