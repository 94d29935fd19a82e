//! Equation (4) of Adefisoye, Arshad and Zhang (2025): the probability that two networks differ.
//!
//! With a the likelihood if they are identical and b if they are not,
//!
//! ```text
//! P(identical) = 1 / (1 + exp(log b − log a + λ)),   λ = ½(|E| log n − |E1| log n1 − |E2| log n2)
//! ```
//!
//! It is a rule like BIC, not a posterior probability, and it is not calibrated.

use gaussnet_core::Estimate;

use crate::gibbs::Settings;

/// Log likelihoods less their penalties: one at the posterior mean, or one per kept draw.
pub(crate) type Scores = Vec<f64>;

/// One network's share of λ.
pub(crate) fn penalty(edges: usize, n: usize) -> f64 {
    edges as f64 * libm::log(n as f64) / 2.0
}

/// Adds the probability and the verdict to an estimate, averaging over the scores.
pub(crate) fn decide(
    estimate: &mut Estimate,
    settings: &Settings,
    identical: &[f64],
    differential: &[f64],
) {
    let prior = settings.prior_identical.unwrap_or(0.5);
    let prior_log_odds = libm::log(prior / (1.0 - prior));
    let probability = |(a, b): (&f64, &f64)| 1.0 / (1.0 + libm::exp(a - b + prior_log_odds));
    let count = identical.len().min(differential.len()) as f64;
    let mean = identical.iter().zip(differential).map(probability).sum::<f64>() / count;
    estimate.probability_differential = Some(mean);
    estimate.differential = Some(mean > 0.5);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_probability_follows_equation_four() {
        let (log_a, log_b) = (-100.0, -96.0);
        let lambda = 0.5 * (3.0 * 50f64.ln() - 2.0 * 20f64.ln() - 4.0 * 30f64.ln());
        let differential = log_b - penalty(2, 20) - penalty(4, 30);
        for (prior, prior_odds) in [(None, 1.0), (Some(0.8), 4.0)] {
            let settings = Settings { prior_identical: prior, ..Settings::default() };
            let mut estimate = Estimate::default();
            decide(&mut estimate, &settings, &[log_a - penalty(3, 50)], &[differential]);
            let identical = 1.0 / (1.0 + (log_b - log_a + lambda).exp() / prior_odds);
            assert!((estimate.probability_differential.unwrap() + identical - 1.0).abs() < 1e-12);
            assert_eq!(estimate.differential, Some(identical < 0.5));
        }
    }
}
