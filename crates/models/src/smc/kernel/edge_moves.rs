//! Changes to the edges of one node, while its column of K is integrated out.

use fearless_simd::Simd;
use gaussnet_core::{Rng, pair_index};
use rand::RngExt;

use super::constant_ratio::Ends;
use super::{Kernel, State, Workspace};
use crate::smc::nodes::Nodes;
use crate::smc::prior::EdgeOdds;

/// A visit to node `j`, whose column has been removed from the state's covariance.
pub struct EdgeMoves<'a, S> {
    simd: S,
    kernel: &'a Kernel,
    j: usize,
    prior_odds: EdgeOdds<'a>,
    edges: usize,
    state: &'a mut State,
    work: &'a mut Workspace,
    rng: &'a mut Rng,
}

impl<'a, S: Simd> EdgeMoves<'a, S> {
    #[inline(always)]
    pub fn at(
        simd: S,
        kernel: &'a Kernel,
        (j, prior_odds): (usize, EdgeOdds<'a>),
        state: &'a mut State,
        work: &'a mut Workspace,
        rng: &'a mut Rng,
    ) -> Self {
        work.regression.reset(&state.covariance, &kernel.target.rate[j], kernel.p);
        for i in state.graph.neighbours(j) {
            work.regression.flip(simd, &state.covariance, i);
        }
        let s = kernel.target.rate[j][j];
        work.regression.bayes_factors(simd, s, Nodes::NONE, &mut work.bayes_factors);
        Self { simd, kernel, j, prior_odds, edges: state.graph.edge_count(), state, work, rng }
    }

    /// Offers each edge a flip, with Barker's acceptance probability.
    #[inline(always)]
    pub fn flip_each(&mut self) {
        for i in Nodes::all(self.kernel.p).without(self.j) {
            let was_present = self.neighbours().has(i);
            let (odds, [least, most]) = (self.odds(i), self.bounds(i));
            let uniform: f64 = self.rng.random();
            let wins = |ratio: f64| odds * ratio * (1.0 - uniform) > uniform;

            // The chance of winning outright is known. Only the rest is counted as it falls.
            let mut present = wins(least);
            let mut probability = odds * least / (1.0 + odds * least);
            if wins(most) && !present {
                present = wins(self.exchange_ratio(i, true));
                probability += f64::from(present);
            }
            self.work.edge_probability[pair_index(self.kernel.p, i, self.j)] += probability / 2.0;
            if present != was_present {
                self.flip_with_factors(i, Nodes::NONE);
            }
        }
    }

    /// Takes a random neighbour's edge away and offers it to any node, in proportion to its odds.
    ///
    /// Of two correlated variables either may be the neighbour, and flips alone would pass from
    /// one to the other only through the unlikely graphs with both or neither. This is the
    /// visit's last move, so it leaves the Bayes factors behind.
    #[inline(always)]
    pub fn swap_one(&mut self) {
        let choice = self.rng.random_range(0..self.neighbours().size().max(1) as u32);
        let Some(old) = self.neighbours().nth(choice as usize) else { return };
        let rivals = Nodes::all(self.kernel.p).without(self.j) - self.neighbours().without(old);
        self.flip_with_factors(old, rivals);

        let mut total = 0.0;
        self.work.cumulative_odds.clear();
        for i in rivals {
            total += self.odds(i) * self.bounds(i)[1];
            self.work.cumulative_odds.push((i, total));
        }
        let point = total * self.rng.random::<f64>();
        let found = self.work.cumulative_odds.iter().find(|&&(_, sum)| sum > point);
        let new = found.map_or(old, |&(i, _)| i);
        let accepted = new != old && self.accepts_swap(old, new);
        self.flip(if accepted { new } else { old });
    }

    /// Corrects a swap for having used the upper bounds of the two ratios of constants.
    #[inline(always)]
    fn accepts_swap(&mut self, old: usize, new: usize) -> bool {
        let ([least, most], uniform) = (self.bounds(new), self.rng.random::<f64>());
        if uniform * most < least {
            return true;
        }
        let gained = self.exchange_ratio(new, true) / most;
        uniform < gained || uniform * self.exchange_ratio(old, false) / self.bounds(old)[1] < gained
    }

    #[inline(always)]
    fn neighbours(&self) -> Nodes {
        self.state.graph.neighbours(self.j)
    }

    /// The odds of the edge to `i`, but for the ratio of prior constants.
    #[inline(always)]
    fn odds(&self, i: usize) -> f64 {
        let others = self.edges - usize::from(self.neighbours().has(i));
        self.prior_odds.of(i, self.j, others) * self.work.bayes_factors[i]
    }

    #[inline(always)]
    fn bounds(&self, i: usize) -> [f64; 2] {
        self.kernel.ratio.bounds(Ends::of(&self.state.graph, i, self.j))
    }

    #[inline(always)]
    fn flip(&mut self, i: usize) {
        self.edges = if self.neighbours().has(i) { self.edges - 1 } else { self.edges + 1 };
        self.state.graph.flip(i, self.j);
    }

    #[inline(always)]
    fn flip_with_factors(&mut self, i: usize, rivals: Nodes) {
        self.flip(i);
        let Workspace { regression, bayes_factors, .. } = self.work;
        regression.flip(self.simd, &self.state.covariance, i);
        let s = self.kernel.target.rate[self.j][self.j];
        regression.bayes_factors(self.simd, s, rivals, bayes_factors);
    }

    /// The ratio of prior constants for the edge to `i`, given the auxiliary matrix. If the kernel
    /// has exchange sweeps, a copy first makes them on the graph with that edge `flipped`, or not.
    fn exchange_ratio(&mut self, i: usize, flipped: bool) -> f64 {
        let Self { simd, kernel, j, ref state, ref mut work, ref mut rng, .. } = *self;
        let renewed = (kernel.exchange_sweeps > 0).then(|| {
            let (mut graph, mut matrix) = (state.graph.clone(), state.auxiliary.clone());
            if flipped {
                graph.flip(i, j);
            }
            // Column j comes first: it alone does not yet have this graph's zeros.
            for node in (0..kernel.p).cycle().skip(j).take(kernel.exchange_sweeps * kernel.p) {
                kernel.redraw_under_prior(&mut matrix, &graph, node, &mut work.column, rng);
            }
            matrix
        });
        let (matrix, ends) =
            (renewed.as_ref().unwrap_or(&state.auxiliary), Ends::of(&state.graph, i, j));
        simd.vectorize(
            #[inline(always)]
            || kernel.ratio.given(simd, matrix, ends, &mut work.canonical),
        )
    }
}
