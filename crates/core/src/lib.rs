//! The vocabulary shared by the gaussnet crates. Nothing here reads or writes a file.
//!
//! A [`Generator`] draws a [`Sample`] and its [`Truth`]. A [`Method`] sees only the sample and
//! returns an [`Estimate`]. All randomness comes from a [`Seed`].

mod chart;
pub mod convergence;
mod error;
mod estimate;
mod graph;
pub mod linalg;
pub mod results;
mod roles;
mod sample;
mod seed;
mod settings;
pub mod simd;
pub mod table;
pub mod transform;

pub use chart::{Chart, ChartStyle, Line};
pub use error::{Error, Result, require};
pub use estimate::{Convergence, Difference, Estimate, Network, NetworkId};
pub use graph::{Graph, pair_count, pair_index, pairs};
pub use linalg::Matrix;
pub use roles::{Generator, Method, Run, Source};
pub use sample::{Dataset, Sample, Scatter, Shape, Truth};
pub use seed::{Rng, Seed};
pub use settings::{Configured, Settings};
