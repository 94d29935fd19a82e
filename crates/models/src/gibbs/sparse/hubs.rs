//! Which variables the prior treats as hubs.
//!
//! They are chosen once, for all chains. If chains chose, then under a common factor each would
//! settle on hubs of its own, and they would never agree.

use gaussnet_core::Scatter;

/// The shares of the other variables that a hub is tried with.
const SHARES: [f64; 5] = [0.15, 0.3, 0.5, 0.75, 0.95];
/// A hub's log Bayes factor must pass the log of the number of variables by this much.
const EVIDENCE: f64 = 2.0;
/// The prior variance of a correlation that is not zero.
const SLAB: f64 = 0.2;

/// The variables that are the likeliest single predictor of many others, the clearest first.
///
/// Each variable is taken to have no parent, or any one other, or a hub with that hub's share.
pub fn find_hubs(data: &Scatter) -> Vec<usize> {
    let (s, p, n) = (&data.matrix, data.matrix.nrows(), data.n as f64);
    let (each, cost) = (1.0 / p as f64, 0.5 * libm::log1p(SLAB * n));
    let log_factor = |i: usize, j: usize| match i == j {
        true => f64::NEG_INFINITY,
        false => -0.5 * n * libm::log1p(-s[(i, j)].powi(2) / (s[(i, i)] * s[(j, j)])) - cost,
    };
    let without_hubs = |j: usize| {
        let logs: Vec<f64> = (0..p).map(|i| log_factor(i, j)).collect();
        let top = logs.iter().copied().fold(0.0, f64::max);
        let parents: f64 = logs.iter().map(|x| libm::exp(x - top)).sum();
        top + libm::log(libm::exp(-top) + each * parents)
    };
    let mut evidence: Vec<f64> = (0..p).map(without_hubs).collect();
    // What this hub would add to each variable's log evidence, at its best share.
    let gains = |hub: usize, evidence: &[f64]| {
        let ratios: Vec<f64> =
            (0..p).map(|i| libm::exp(log_factor(i, hub) - evidence[i])).collect();
        let at = |share: f64| {
            let gain = |ratio: &f64| libm::log(1.0 - share + share * ratio);
            let mut gains: Vec<f64> = ratios.iter().map(gain).collect();
            gains[hub] = 0.0;
            (gains.iter().sum::<f64>(), gains)
        };
        SHARES.map(at).into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).expect("there are shares")
    };
    let enough = libm::log(p as f64) + EVIDENCE;
    let mut likely: Vec<(usize, f64)> =
        (0..p).map(|j| (j, gains(j, &evidence).0)).filter(|hub| hub.1 > enough).collect();
    likely.sort_by(|a, b| b.1.total_cmp(&a.1));
    likely.retain(|&(hub, _)| {
        let (total, gains) = gains(hub, &evidence);
        if total > enough {
            evidence.iter_mut().zip(gains).for_each(|(sum, gain)| *sum += gain.max(0.0));
        }
        total > enough
    });
    likely.into_iter().map(|hub| hub.0).collect()
}

#[cfg(test)]
mod tests {
    use gaussnet_core::{Matrix, Seed};
    use rand::RngExt;

    use super::*;

    #[test]
    fn a_star_has_one_hub_and_a_chain_or_noise_has_none() {
        let hubs = |weight: f64, parent: fn(usize) -> usize| {
            let rng = &mut Seed::new(1).rng();
            let mut data = Matrix::from_fn(40, 30, |_, _| rng.random_range(-1.0..1.0));
            for j in 1..30 {
                let parent = data.col(parent(j)).to_owned();
                data.col_mut(j).iter_mut().zip(parent.iter()).for_each(|(x, y)| *x += weight * y);
            }
            find_hubs(&Scatter::of(&data))
        };
        assert_eq!(hubs(0.7, |_| 0), [0]);
        assert_eq!(hubs(3.0, |_| 0), [0]);
        assert!(hubs(0.9, |j| j - 1).is_empty() && hubs(0.0, |_| 0).is_empty());
    }
}
