//! Simulated Gaussian networks and populations. Nothing here knows a method.

use gaussnet_core::Generator;
use serde::Deserializer;

/// The name of every built-in generator.
pub const KINDS: &[&str] = &[];

/// The built-in generator of this name with these settings, or `None` if there is no such name.
pub fn generator<'de, D: Deserializer<'de>>(
    _kind: &str,
    _settings: D,
) -> Option<Result<Box<dyn Generator>, D::Error>> {
    None
}
