//! The spike-and-slab prior on a precision matrix.

/// ω_ij ~ N(0, `nu1`²) with probability `pi` and N(0, `nu0`²) otherwise, and ω_jj is exponential,
/// all restricted to positive definite Ω (Wang 2015).
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Prior {
    /// The spike's standard deviation.
    pub nu0: f64,
    /// The slab's standard deviation.
    pub nu1: f64,
    /// The probability of an edge.
    pub pi: f64,
    /// The rate of the diagonal's exponential distribution.
    pub diagonal_rate: f64,
}
