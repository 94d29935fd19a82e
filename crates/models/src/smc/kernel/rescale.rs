//! Gibbs updates of K along vv', for nearly collinear variables.
//!
//! Their part of K is close to a large multiple of some vv', which column updates can change only
//! by small steps. If v is zero outside a clique, K + t·vv' keeps its zeros, and
//! γ = 1/v'Σv + t is Gamma(δ/2, rate v'Bv/2). Here v'x is a node's residual in the data, after
//! regression on a clique of its neighbours.

use fearless_simd::Simd;
use gaussnet_core::Rng;
use rand::RngExt;

use super::column::GWishart;
use super::square::add_scaled;
use super::{State, Workspace};

/// The update is skipped where the residual keeps more than this share of the node's variance.
const COLLINEAR: f64 = 0.5;

/// Redraws the variance of each collinear node's residual, in the state's covariance.
#[inline(always)]
pub fn rescale_residuals<S: Simd>(
    simd: S,
    target: &GWishart,
    State { graph, covariance, .. }: &mut State,
    Workspace { regression, direction, .. }: &mut Workspace,
    rng: &mut Rng,
) {
    for j in 0..graph.p() {
        let (b, mut candidates) = (&target.rate[j], graph.neighbours(j));
        let mut rate = b[j];
        regression.reset(&target.rate, b, graph.p());
        while let Some((i, gain)) =
            candidates.map(|i| (i, regression.gain(i))).max_by(|a, b| a.1.total_cmp(&b.1))
        {
            rate -= gain;
            regression.flip(simd, &target.rate, i);
            candidates = candidates & graph.neighbours(i);
        }
        if rate > COLLINEAR * b[j] {
            continue;
        }
        direction.copy_from_slice(&covariance[j]);
        for (i, coefficient) in regression.coefficients() {
            add_scaled(simd, direction, -coefficient, &covariance[i]);
        }
        let before =
            regression.coefficients().fold(direction[j], |sum, (i, c)| sum - c * direction[i]);
        let change = rate / rng.sample(target.schur_complement) - before;
        direction.iter_mut().for_each(|x| *x *= change.abs().sqrt() / before);
        covariance.add_outer(simd, change.signum(), direction);
    }
}
