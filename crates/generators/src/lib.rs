//! Simulated Gaussian networks and populations. Nothing here knows a method.
//!
//! A [`Design`] draws graphs from a [`Family`], turns them into precision matrices, and samples
//! the [`Population`] that they define.

mod design;
mod family;
mod margins;
mod networks;
mod population;
mod precision;

pub use design::{Dependence, Design, Graphs, Relation};
pub use family::Family;
use gaussnet_core::Generator;
pub use margins::Margins;
pub use population::{Population, shape};
pub use precision::Weights;
use serde::{Deserialize, Deserializer};

/// The name of every built-in generator.
pub const KINDS: &[&str] = &[
    "chain",
    "nearest-neighbours",
    "barabasi-albert",
    "community",
    "multiplicative",
    "joint-multiplicative",
];

/// The built-in generator of this name with these settings, or `None` if there is no such name.
pub fn generator<'de, D: Deserializer<'de>>(
    kind: &str,
    settings: D,
) -> Option<Result<Box<dyn Generator>, D::Error>> {
    let family = match kind {
        "chain" => Family::Chain,
        "nearest-neighbours" => Family::NearestNeighbours,
        "barabasi-albert" => Family::BarabasiAlbert,
        "community" => Family::Community,
        "multiplicative" => Family::Multiplicative,
        "joint-multiplicative" => Family::JointMultiplicative,
        _ => return None,
    };
    Some(Design::deserialize(settings).map(|design| Box::new(Design { family, ..design }) as _))
}
