//! Correlations of centred variables, and how much each subject moves them.

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::{Accum, MatRef, Par};
use gaussnet_core::Matrix;

/// The largest correlation. Variables with equal ranks must leave Fisher's z finite.
const LARGEST: f64 = 1.0 - 1e-9;

/// Writes the correlations of centred columns below the diagonal of `result`, and returns one over
/// each column's length. A column of zeros is uncorrelated with the others.
pub fn fill_lower(data: MatRef<f64>, result: &mut Matrix) -> Vec<f64> {
    let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    matmul(&mut *result, lower, Accum::Replace, data.transpose(), full, data, full, 1.0, Par::Seq);
    let scales: Vec<f64> = (0..data.ncols()).map(|j| inverse_root(result[(j, j)])).collect();
    for (j, &scale) in scales.iter().enumerate() {
        let below = result.col_as_slice_mut(j)[j + 1..].iter_mut().zip(&scales[j + 1..]);
        below.for_each(|(x, other)| *x *= scale * other * LARGEST);
    }
    scales
}

/// The correlation matrix of centred columns.
pub fn matrix(data: &Matrix) -> Matrix {
    let p = data.ncols();
    let mut lower = Matrix::zeros(p, p);
    fill_lower(data.as_ref(), &mut lower);
    Matrix::from_fn(p, p, |i, j| if i == j { 1.0 } else { lower[(i.max(j), i.min(j))] })
}

/// 1/√x, or 0 for a sum of squares that is only rounding error.
pub fn inverse_root(x: f64) -> f64 {
    if x > 1e-12 { x.sqrt().recip() } else { 0.0 }
}

/// The correlation of two centred variables, and each subject's influence on its Fisher z.
/// Influences have mean 0, and variance 1 if the variables are normal.
pub fn influence<'a>(x: &'a [f64], y: &'a [f64]) -> (f64, impl Iterator<Item = f64> + Clone + 'a) {
    let add = |[xx, yy, xy]: [f64; 3], (x, y): (&f64, &f64)| [xx + x * x, yy + y * y, xy + x * y];
    let [xx, yy, xy] = x.iter().zip(y).fold([0.0; 3], add);
    let (a, b) = (inverse_root(xx), inverse_root(yy));
    let r = xy * a * b * LARGEST;
    let scale = x.len() as f64 / (1.0 - r * r);
    let subject = move |(x, y): (&f64, &f64)| {
        let (x, y) = (a * x, b * y);
        scale * (x * y - 0.5 * r * (x * x + y * y))
    };
    (r, x.iter().zip(y).map(subject))
}
