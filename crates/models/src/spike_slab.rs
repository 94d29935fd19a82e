//! `spike-slab`: one network per group.

use gaussnet_core::{Estimate, Method, Result, Run, Sample, Shape, require};
use serde::{Deserialize, Serialize};

use crate::gibbs::{Settings, fit_networks};

/// Each group's network under a spike-and-slab prior: one with exact zeros by default, or that
/// of Wang (2015).
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SpikeSlab(pub Settings);

impl Method for SpikeSlab {
    fn version(&self) -> String {
        "4".into()
    }

    fn describe(&self) -> String {
        format!(
            "A spike-and-slab model of each group's network. {}",
            self.0.describe(self.0.adapts())
        )
    }

    fn check(&self, shape: &Shape) -> Result<()> {
        let unused = "is for `cl` and `mdl`, which compare networks";
        require(self.0.prior_identical.is_none(), "prior_identical", unused)?;
        require(self.0.evaluate.is_none(), "evaluate", unused)?;
        self.0.check(shape)?;
        self.0.check_memory(shape.p, shape.sizes.len(), self.0.adapts())
    }

    fn resolved(&self, shape: &Shape) -> gaussnet_core::Settings {
        self.0.resolved(shape.p, self.0.adapts(), false)
    }

    fn cost(&self, shape: &Shape) -> f64 {
        self.0.networks_cost(shape.p, shape.sizes.len())
    }

    fn fit(&self, sample: &Sample, run: &Run) -> Result<Estimate> {
        self.check(&sample.shape())?;
        Ok(fit_networks(&self.0, sample, false, run)?.0)
    }
}
