//! Edge probabilities against true edges.

/// How well probabilities rank true edges above non-edges.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ranking {
    /// The area under the ROC curve: the chance that an edge outranks a non-edge, ties counting
    /// a half. It needs both an edge and a non-edge.
    pub roc_auc: Option<f64>,
    /// The area under the precision-recall curve as average precision, with tied pairs called
    /// together. It needs an edge.
    pub pr_auc: Option<f64>,
}

impl Ranking {
    /// Sweeps the threshold down through the probabilities.
    pub fn of(probability: &[f64], truth: &[bool]) -> Self {
        let mut pairs: Vec<_> = probability.iter().copied().zip(truth.iter().copied()).collect();
        pairs.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let (mut edges, mut gaps, mut wins, mut precision) = (0.0, 0.0, 0.0, 0.0);
        for tied in pairs.chunk_by(|a, b| a.0 == b.0) {
            let new_edges = tied.iter().filter(|pair| pair.1).count() as f64;
            let new_gaps = tied.len() as f64 - new_edges;
            wins += new_gaps * (edges + 0.5 * new_edges);
            edges += new_edges;
            gaps += new_gaps;
            precision += new_edges * edges / (edges + gaps);
        }
        Self {
            roc_auc: (edges * gaps > 0.0).then(|| wins / (edges * gaps)),
            pr_auc: (edges > 0.0).then(|| precision / edges),
        }
    }
}

/// The Brier score: the mean squared distance of the probabilities from the truth.
pub fn brier(probability: &[f64], truth: &[bool]) -> Option<f64> {
    let errors = probability.iter().zip(truth).map(|(x, &edge)| x - f64::from(edge));
    (!truth.is_empty()).then(|| errors.map(|e| e * e).sum::<f64>() / truth.len() as f64)
}
