//! One p-value from several statistics (Tippett's rule, calibrated on the same permutations).

use super::contrast::Distances;

/// How the level is shared among the statistics. Plain correlations get the most: to first order,
/// they are where a change to a few entries of the precision matrix shows best.
const SHARES: [f64; 4] = [0.35, 0.45, 0.1, 0.1];

/// The share of labellings, the observed first one included, that are as extreme as it.
///
/// A labelling's extremity is its smallest p-value relative to its share. Those often tie, and
/// ties are settled by the largest standardised statistic.
pub fn p_value(labellings: &[Distances]) -> f64 {
    let count = labellings.len() as f64;
    let mut extremity = vec![(f64::NEG_INFINITY, f64::NEG_INFINITY); labellings.len()];
    for k in 0..labellings[0].len() {
        let values: Vec<f64> = labellings.iter().map(|distances| f64::from(distances[k])).collect();
        let mut sorted = values.clone();
        sorted.sort_unstable_by(f64::total_cmp);
        let mean = sorted.iter().sum::<f64>() / count;
        let spread = sorted.iter().map(|x| (x - mean).powi(2)).sum::<f64>().sqrt();
        for (value, (rarity, excess)) in values.iter().zip(&mut extremity) {
            let as_large = sorted.len() - sorted.partition_point(|x| x < value);
            *rarity = rarity.max(SHARES[k] / as_large as f64);
            *excess = excess.max((value - mean) / spread.max(f64::MIN_POSITIVE));
        }
    }
    extremity.iter().filter(|&&other| other >= extremity[0]).count() as f64 / count
}
