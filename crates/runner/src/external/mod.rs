//! Methods and generators that live outside the program.

use crate::Registry;

/// Adds their kinds to a registry.
pub fn register(_registry: &mut Registry) {}
