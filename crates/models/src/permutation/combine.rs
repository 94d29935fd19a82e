//! One p-value from several statistics (Tippett's rule, calibrated on the same permutations).

use super::contrast::Distances;

/// How the level is shared among the statistics. Plain correlations get the most: to first order,
/// they are where a change to a few entries of the precision matrix shows best.
const SHARES: [f64; 4] = [0.35, 0.45, 0.1, 0.1];

/// The share of labellings, the observed first one included, that are as extreme as it.
///
/// A labelling's extremity is its smallest p-value relative to its share. Those often tie, and
/// ties are settled by its [`evidence`].
pub fn p_value(labellings: &[Distances]) -> f64 {
    let mut extremity: Vec<(f64, f64)> =
        labellings.iter().map(evidence(labellings)).map(|x| (0.0, x)).collect();
    for (k, share) in SHARES.iter().enumerate() {
        let mut sorted: Vec<f32> = labellings.iter().map(|distances| distances[k]).collect();
        sorted.sort_unstable_by(f32::total_cmp);
        for (distances, (rarity, _)) in labellings.iter().zip(&mut extremity) {
            let as_large = sorted.len() - sorted.partition_point(|&x| x < distances[k]);
            *rarity = rarity.max(share / as_large as f64);
        }
    }
    let as_extreme = extremity.iter().filter(|&&other| other >= extremity[0]).count();
    as_extreme as f64 / labellings.len() as f64
}

/// A measure like the p-value that goes on growing where that has reached its floor: the largest
/// statistic in deviations from its `null` mean, less a handicap for a small share of the level.
pub fn evidence(null: &[Distances]) -> impl Fn(&Distances) -> f64 + use<> {
    let count = null.len() as f64;
    let scales: [_; SHARES.len()] = std::array::from_fn(|k| {
        let values = || null.iter().map(|distances| f64::from(distances[k]));
        let mean = values().sum::<f64>() / count;
        let deviation = (values().map(|x| (x - mean).powi(2)).sum::<f64>() / count).sqrt();
        // These statistics' tails fall by a factor of about e² for each deviation.
        (mean, deviation.max(1e-12), 0.5 * libm::log(SHARES[k]))
    });
    move |distances| {
        let standardised =
            |(&x, (mean, deviation, handicap))| (f64::from(x) - mean) / deviation + handicap;
        distances.iter().zip(scales).map(standardised).fold(f64::NEG_INFINITY, f64::max)
    }
}
