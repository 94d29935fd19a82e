//! The machinery under `spike-slab`, `cl` and `mdl`: a kernel, and chains of it run to convergence.

mod chain;
mod draws;
mod driver;
mod kernel;
mod network;
mod prior;
mod settings;
mod tally;
mod thinned;
mod tuning;

pub(crate) use chain::Sampler;
pub(crate) use draws::Draws;
pub(crate) use driver::{Chain, Driver};
pub use kernel::Kernel;
pub(crate) use network::fit_networks;
pub use prior::Prior;
pub use settings::{Evaluate, Settings};
pub(crate) use tally::{EdgeSums, Posterior, Tally, estimate};
use thinned::Thinned;
pub(crate) use tuning::Tuned;
