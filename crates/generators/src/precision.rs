//! From graphs to precision matrices.

use faer::Side;
use gaussnet_core::linalg::unit_diagonal;
use gaussnet_core::{Error, Graph, Matrix, Result, Rng, pair_count, pair_index};
use rand::RngExt;
use serde::{Deserialize, Serialize};

/// How the diagonal is chosen once each edge has a weight from ±U(0.5, 1).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Weights {
    /// A multiple of the row's absolute sum (Li and Gui 2006). A hub's edges are weak.
    LiGui,
    /// One value for all rows, which leaves a smallest eigenvalue of 0.2 before scaling.
    Eigenvalue,
}

const SMALLEST_EIGENVALUE: f64 = 0.2;

/// One precision matrix per graph, with a unit diagonal. An edge has the same entry in each.
pub(crate) fn weighted(
    graphs: &[Graph],
    weights: Weights,
    dominance: f64,
    rng: &mut Rng,
) -> Result<Vec<Matrix>> {
    let p = graphs[0].p();
    let entries: Vec<f64> = (0..pair_count(p))
        .map(|_| rng.random_range(0.5..1.0) * if rng.random() { 1.0 } else { -1.0 })
        .collect();
    let entry =
        |graph: &Graph, i, j| if graph.has(i, j) { entries[pair_index(p, i, j)] } else { 0.0 };
    let mut matrices: Vec<Matrix> =
        graphs.iter().map(|graph| Matrix::from_fn(p, p, |i, j| entry(graph, i, j))).collect();

    let mut diagonal = vec![SMALLEST_EIGENVALUE; p];
    for matrix in &matrices {
        let needed: Vec<f64> = match weights {
            Weights::LiGui => matrix.col_iter().map(|row| dominance * row.norm_l1()).collect(),
            Weights::Eigenvalue => {
                let eigenvalues = matrix
                    .self_adjoint_eigenvalues(Side::Lower)
                    .map_err(|_| Error::failed("the eigenvalues of a graph did not converge"))?;
                vec![SMALLEST_EIGENVALUE - eigenvalues[0]; p]
            }
        };
        diagonal.iter_mut().zip(needed).for_each(|(d, needed)| *d = d.max(needed));
    }
    for matrix in &mut matrices {
        (0..p).for_each(|i| matrix[(i, i)] = diagonal[i]);
    }
    Ok(matrices.iter().map(unit_diagonal).collect())
}

/// Fan, Feng and Wu's chain, whose covariance is exp(−decay · |s_i − s_j|) at points spaced by
/// U(0.5, 1). Each graph is a part of the chain: its other entries are zeroed and the diagonal kept.
pub(crate) fn chain(graphs: &[Graph], decay: f64, rng: &mut Rng) -> Vec<Matrix> {
    let p = graphs[0].p();
    let correlations: Vec<f64> =
        (1..p).map(|_| libm::exp(-decay * rng.random_range(0.5..1.0))).collect();
    let precision = |graph: &Graph| {
        let mut omega = Matrix::identity(p, p);
        for (i, &r) in correlations.iter().enumerate() {
            let link = r / (1.0 - r * r);
            omega[(i, i)] += r * link;
            omega[(i + 1, i + 1)] += r * link;
            if graph.has(i, i + 1) {
                (omega[(i, i + 1)], omega[(i + 1, i)]) = (-link, -link);
            }
        }
        omega
    };
    graphs.iter().map(precision).collect()
}
