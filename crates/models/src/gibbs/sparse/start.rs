//! Where a chain starts.

use gaussnet_core::linalg::rescaled;
use gaussnet_core::{Matrix, Rng, Scatter};
use rand::RngExt;

/// What is added to a hub's correlations, in standard errors.
const HUB_FAVOUR: f64 = 4.0;

/// The precision matrix of a forest of clear correlations.
///
/// It is Prim's maximum spanning forest after noise of up to three standard errors is added to each
/// correlation, so chains start from different graphs wherever the data leave a choice. A hub's links
/// are favoured: it soon loses false ones, but could take thousands of sweeps to gather true ones.
pub fn random_forest(data: &Scatter, hubs: &[usize], rng: &mut Rng) -> Matrix {
    let (p, error) = (data.matrix.nrows(), (data.n as f64).sqrt().recip());
    let correlation = |i: usize, j: usize| {
        data.matrix[(i, j)] / (data.matrix[(i, i)] * data.matrix[(j, j)]).sqrt()
    };
    let clear = libm::tanh(error * (3.0 + libm::log(p as f64).sqrt()));
    let mut omega = Matrix::identity(p, p);
    // Each variable outside the forest, with the size of its best link into it, and that parent.
    let mut outside: Vec<(usize, f64, Option<usize>)> = (0..p).map(|i| (i, clear, None)).collect();
    // Of equal links the last is taken, so the forest grows from the clearest hub.
    outside.swap(hubs.first().copied().unwrap_or(0), p - 1);
    while let Some(best) = (0..outside.len()).max_by(|&a, &b| outside[a].1.total_cmp(&outside[b].1))
    {
        let (j, _, parent) = outside.swap_remove(best);
        if let Some(i) = parent {
            let rho = correlation(i, j);
            let entry = -rho / (1.0 - rho * rho);
            (omega[(i, j)], omega[(j, i)]) = (entry, entry);
            [i, j].into_iter().for_each(|k| omega[(k, k)] -= rho * entry);
        }
        let favour = if hubs.contains(&j) { HUB_FAVOUR } else { 0.0 };
        for (i, size, parent) in &mut outside {
            let rho = correlation(*i, j).abs();
            let noisy = rho + error * (1.0 - rho * rho) * (favour + rng.random_range(-3.0..3.0));
            if noisy > *size {
                (*size, *parent) = (noisy, Some(j));
            }
        }
    }
    let scale = |j: usize| (data.n as f64 / data.matrix[(j, j)]).sqrt();
    rescaled(&omega, &(0..p).map(scale).collect::<Vec<_>>())
}
