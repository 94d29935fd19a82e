//! How strong a difference is, given the evidence of a pilot that was lucky enough to be significant.
//!
//! Strength is the number of subjects times the squared difference, scaled so that a test at level
//! 0.05 has half power at [`CRITICAL`]. A pilot's evidence is the normal deviate of its p-value. At
//! strength m it is close to normal with mean m and variance 1 + 0.3 m, whether the difference is
//! in one pair (the largest of many squared deviates) or in all (their sum).

use gaussnet_core::stats::{normal_cdf, normal_quantile};

/// The evidence of p = 0.05.
pub const CRITICAL: f64 = 1.644_853_626_951_472;
const SPREAD: f64 = 0.3;

/// A pilot that is barely significant is as likely from no difference at all, so some weakest one
/// must be assumed. A plan is for at most this many times the pilot's subjects, and a cautious one
/// for at most that many.
const MOST_GROWTH: [f64; 2] = [5.0, 12.0];
/// The chances that each of the two leaves of evidence as strong as the pilot's. The first is a
/// little under one half, since too few subjects lose more power than as many too many gain.
const CHANCES: [f64; 2] = [0.48, 0.01];

/// The chance of at least this evidence.
fn chance(evidence: f64, strength: f64) -> f64 {
    normal_cdf((strength - evidence) / (1.0 + SPREAD * strength).sqrt())
}

/// The least strength, from `least` up, for which a rising condition holds.
fn weakest(least: f64, holds: impl Fn(f64) -> bool) -> f64 {
    let (mut low, mut high) = (least, 1e7);
    for _ in 0..60 {
        let middle = 0.5 * (low + high);
        *if holds(middle) { &mut high } else { &mut low } = middle;
    }
    low
}

/// The strength that gives this power at this level.
pub fn needed(power: f64, alpha: f64) -> f64 {
    weakest(0.01, |strength| chance(-normal_quantile(alpha), strength) >= power)
}

/// The strength to plan for, then a lower 99% confidence bound, both allowing for the pilot's having
/// been significant. Each comes with whether it is the pilot's, and not the weakest assumed.
pub fn strengths(evidence: f64) -> [(f64, bool); 2] {
    [0, 1].map(|k| {
        let least = needed(0.8, 0.05) / MOST_GROWTH[k];
        let likely =
            |strength| chance(evidence, strength) >= CHANCES[k] * chance(CRITICAL, strength);
        (weakest(least, likely), !likely(least))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn luck_is_discounted_only_near_the_threshold() {
        let [(barely, supported), (lowest, bounded)] = strengths(-normal_quantile(0.04));
        assert!(!supported && !bounded);
        assert!((needed(0.8, 0.05) / barely - 5.0).abs() < 1e-6 && lowest < barely);

        // Far above it, they are 0.05 and 2.33 deviations under the evidence.
        for ((strength, own), deviations) in strengths(20.0).into_iter().zip([0.05015, 2.32635]) {
            let reach = strength + deviations * (1.0 + SPREAD * strength).sqrt();
            assert!(own && (reach - 20.0).abs() < 1e-3);
        }
    }
}
