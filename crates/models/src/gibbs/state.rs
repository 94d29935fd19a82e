//! What the tallies read from a kernel.

use gaussnet_core::Matrix;

use super::vectors::padded;

/// One draw of a precision matrix and its graph.
pub trait State {
    /// The diagonal of Ω.
    fn diagonal(&self) -> &[f64];

    /// The number of edges.
    fn edges(&self) -> usize;

    /// Rows padded to a multiple of eight. Row j has the probability with which column j drew each
    /// edge. Its mean over sweeps has less variance than the mean of the indicator.
    fn inclusion(&self) -> &[f32];

    /// Visits i < j, ω_ij and whether the pair is an edge. Exact zeros may be left out.
    fn for_each_entry(&self, visit: impl FnMut(usize, usize, f64, bool));

    /// Adds Ω's entries below the diagonal to rows that are padded to a multiple of eight.
    /// Anything may be added to the other places.
    fn add_entries_to(&self, sums: &mut [f64]) {
        let row = padded(self.p());
        self.for_each_entry(|i, j, value, _| sums[j * row + i] += value);
    }

    /// The number of variables.
    fn p(&self) -> usize {
        self.diagonal().len()
    }

    /// Ω.
    fn precision(&self) -> Matrix {
        let mut omega = Matrix::zeros(self.p(), self.p());
        self.for_each_entry(|i, j, value, _| (omega[(i, j)], omega[(j, i)]) = (value, value));
        self.diagonal().iter().enumerate().for_each(|(j, &value)| omega[(j, j)] = value);
        omega
    }
}
