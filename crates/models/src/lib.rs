//! Samplers and tests for Gaussian graphical models. They see data, never the truth.
//!
//! Each method is a settings struct that implements [`Method`].

pub mod permutation;
pub mod smc;

use gaussnet_core::Method;
use serde::Deserializer;

/// The `kind` of every built-in method.
pub const KINDS: &[&str] = &[];

/// The built-in method of this kind with these settings, or `None` if there is no such kind.
pub fn method<'de, D: Deserializer<'de>>(
    _kind: &str,
    _settings: D,
) -> Option<Result<Box<dyn Method>, D::Error>> {
    None
}
