//! A chain under one hypothesis: the split of the variance, then Z, then each network given Z.

use gaussnet_core::linalg::{inverse, partial_correlations};
use gaussnet_core::{Matrix, Result, Rng, Scatter, Seed, pair_count, pair_index, pairs};

use super::visits::Visits;
use super::{Latent, Manifest, Split};
use crate::differentiation::{Scores, penalty};
use crate::gibbs::{
    Chain, Draws, EdgeSums, Kernel, NodeDraws, Prior, Sampler, State, Tally, Tuned,
};

/// Iterations between draws of the values that are tied, beyond a limit or missing.
const REDRAW: usize = 4;

/// What every chain starts from.
pub(super) struct Start {
    pub tuned: Tuned,
    /// The groups together with half of their variance, on the tuned scale.
    pub half: Scatter,
    pub visits: Option<Visits>,
}

/// A chain's own latent values.
struct Unknown<'a> {
    visits: Visits,
    scale: &'a [f64],
    rng: Rng,
    iterations: usize,
}

/// The precision of Y + Z.
pub(super) fn observed_precision(shared: &Matrix, own: &Matrix) -> Result<Matrix> {
    inverse(&(inverse(shared)? + inverse(own)?))
}

/// The manifest log likelihood less the penalty for each network's edges.
pub(super) fn score(data: &Manifest, precisions: &[Matrix], edges: &[usize]) -> Result<f64> {
    let penalties: f64 = edges.iter().zip(data.sizes()).map(|(&edges, n)| penalty(edges, n)).sum();
    Ok(data.log_likelihood(precisions)? - penalties)
}

/// An observed network: the edges that are in the shared network or in an own one.
pub(super) struct Observed {
    pub edges: EdgeSums,
    /// With detail: the draws for the pairs' intervals, and for the nodes'.
    pub draws: Option<(Draws, NodeDraws)>,
}

/// Lists hold the shared network first, then the own ones.
pub(super) struct MdlChain<'a> {
    /// The data that both hypotheses are scored on, and those of the present latent values.
    scored: &'a Manifest,
    data: Manifest,
    unknown: Option<Unknown<'a>>,
    sizes: Vec<usize>,
    latent: Latent,
    split: Split,
    prior: Prior,
    kernels: Vec<Kernel<f64>>,
    precisions: Vec<Matrix>,
    tallies: Vec<Tally>,
    /// One per own network.
    pub observed: Vec<Observed>,
    pub scores: Option<Scores>,
}

impl<'a> MdlChain<'a> {
    pub fn new(
        data: &'a Manifest,
        Start { tuned, half, visits }: &'a Start,
        (number, seed): (usize, Seed),
        detail: bool,
    ) -> Result<Self> {
        let unknown = visits.clone().map(|visits| Unknown {
            visits,
            scale: &tuned.scale,
            rng: seed.child("visits").rng(),
            iterations: 0,
        });
        let (sizes, p) = (data.sizes(), tuned.scale.len());
        let start = |k| Ok(Sampler::new(tuned, half, number, seed.nth(k))?.kernel);
        let kernels: Vec<Kernel<f64>> = (0..sizes.len()).map(start).collect::<Result<_>>()?;
        let observed = |_| Observed {
            edges: EdgeSums::new(p),
            draws: detail.then(|| (Draws::new(p), NodeDraws::new())),
        };
        Ok(Self {
            scored: data,
            data: data.clone(),
            unknown,
            latent: Latent::new(data, seed.child("latent")),
            split: Split::new(data, seed.child("split")),
            prior: tuned.prior,
            precisions: kernels.iter().map(Kernel::precision).collect(),
            tallies: kernels.iter().map(|kernel| Tally::new(kernel, detail)).collect(),
            observed: (1..sizes.len()).map(observed).collect(),
            scores: None,
            sizes,
            kernels,
        })
    }

    fn record_observed(&mut self) -> Result<()> {
        let shared = &self.kernels[0];
        for (k, observed) in self.observed.iter_mut().enumerate() {
            // Given Z the networks are independent.
            let own = &self.kernels[k + 1];
            let either = |(a, b): (&f32, &f32)| 1.0 - (1.0 - a) * (1.0 - b);
            observed.edges.add(shared.inclusion().iter().zip(own.inclusion()).map(either));
            if let Some((draws, nodes)) = &mut observed.draws {
                let precision = || observed_precision(&self.precisions[0], &self.precisions[k + 1]);
                draws.offer(precision)?;
                let (p, mut outcome) = (self.data.p, Ok(()));
                nodes.offer(p, |link| {
                    outcome = precision().map(|precision| {
                        let links =
                            partial_correlations(&precision).into_iter().zip(union([shared, own]));
                        pairs(p).zip(links).for_each(|((i, j), (x, edge))| link(i, j, x, edge));
                    });
                });
                outcome?;
            }
        }
        if let Some(scores) = &mut self.scores {
            let edges: Vec<usize> = self.kernels.iter().map(Kernel::edges).collect();
            scores.push(score(self.scored, &self.precisions, &edges)?);
        }
        Ok(())
    }
}

/// Whether each pair is an edge of either network, in pair order.
fn union(kernels: [&Kernel<f64>; 2]) -> Vec<bool> {
    let p = kernels[0].diagonal().len();
    let mut edges = vec![false; pair_count(p)];
    for kernel in kernels {
        kernel.for_each_entry(|i, j, _, edge| edges[pair_index(p, i, j)] |= edge);
    }
    edges
}

impl Chain for MdlChain<'_> {
    fn step(&mut self, keep: bool) -> Result<()> {
        if let Some(Unknown { visits, scale, rng, iterations }) = &mut self.unknown {
            *iterations += 1;
            if iterations.is_multiple_of(REDRAW) {
                let groups = visits.redraw(&self.precisions, scale, rng)?;
                self.data = Manifest::new(groups.each_ref(), self.data.copies == 2);
            }
        }
        self.split.update(
            &self.data,
            (&mut self.kernels, &mut self.precisions),
            &self.prior,
            !keep,
        );
        self.latent.draw(&self.data, &self.precisions)?;
        for (k, kernel) in self.kernels.iter_mut().enumerate() {
            kernel.observe(&self.latent.scatters[k], self.sizes[k]);
            kernel.sweep(&self.prior, keep)?;
            kernel.write_precision(&mut self.precisions[k]);
            self.tallies[k].record(kernel, keep)?;
        }
        if keep { self.record_observed() } else { Ok(()) }
    }

    fn tallies(&self) -> &[Tally] {
        &self.tallies
    }
}
