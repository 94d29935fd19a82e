//! A quick estimate of a network, from the shrunk correlations of Schäfer and Strimmer (2005).

use std::f64::consts::SQRT_2;

use gaussnet_core::linalg::{centred, inverse, partial_correlations};
use gaussnet_core::{Graph, Matrix, Result, pairs};

/// The false discovery rate at which edges are called.
const FALSE_DISCOVERY_RATE: f64 = 0.1;

/// The median of |z| for a standard normal z.
const NORMAL_MEDIAN: f64 = 0.674_489_750_196_081_7;

/// The correlation matrix, shrunk towards the identity by λ = Σ var(r_ij) / Σ r_ij².
fn shrunk_correlations(data: &Matrix) -> Matrix {
    let (n, p) = (data.nrows() as f64, data.ncols());
    let mut z = centred(data);
    for j in 0..p {
        let column = z.col_as_slice_mut(j);
        let norm = column.iter().map(|x| x * x).sum::<f64>().sqrt().max(f64::MIN_POSITIVE);
        column.iter_mut().for_each(|x| *x /= norm);
    }
    let products = |i, j| z.col_as_slice(i).iter().zip(z.col_as_slice(j)).map(|(x, y)| x * y);
    let r = Matrix::from_fn(p, p, |i, j| products(i, j).sum());
    let variance = |(i, j)| {
        let squares: f64 = products(i, j).map(|w| w * w).sum();
        (n * squares - r[(i, j)] * r[(i, j)]) / (n - 1.0)
    };
    let signal: f64 = pairs(p).map(|pair| r[pair] * r[pair]).sum();
    let noise: f64 = pairs(p).map(variance).sum();
    // A little shrinkage always remains, so that collinear variables have an inverse.
    let lambda = if noise < signal { (noise / signal).max(1e-6) } else { 1.0 };
    Matrix::from_fn(p, p, |i, j| if i == j { 1.0 } else { (1.0 - lambda) * r[(i, j)] })
}

/// The pairs whose shrunk partial correlation stands out, by Benjamini and Hochberg's rule.
///
/// Shrinkage narrows the null distribution, so its scale is read from the median pair. In a dense
/// network that pair is an edge, and the scale without shrinkage is used if it is smaller.
pub fn shrinkage_graph(data: &Matrix) -> Result<Graph> {
    let (n, p) = (data.nrows(), data.ncols());
    let partial = partial_correlations(&inverse(&shrunk_correlations(data))?);
    let z: Vec<f64> = partial.iter().map(|&r| libm::atanh(r.abs())).collect();
    let mut sorted = z.clone();
    sorted.sort_by(|a, b| b.total_cmp(a));
    let unshrunk = 1.0 / (n.saturating_sub(p + 1) as f64).sqrt();
    let scale = (sorted[z.len() / 2] / NORMAL_MEDIAN).min(unshrunk);
    let passes = |&rank: &usize| {
        let p_value = libm::erfc(sorted[rank] / (scale * SQRT_2));
        p_value * z.len() as f64 <= FALSE_DISCOVERY_RATE * (rank + 1) as f64
    };
    let weakest = (0..z.len()).rfind(passes).map_or(f64::INFINITY, |rank| sorted[rank]);
    Ok(Graph::from_flags(p, z.iter().map(|&z| z >= weakest)))
}
