//! `spike-slab`: one network per group.

use gaussnet_core::{Estimate, Method, NetworkId, Result, Run, Sample, Scatter, Shape, require};
use serde::{Deserialize, Serialize};

use crate::gibbs::{Evaluate, Settings, fit_networks};

/// Each group's network under the spike-and-slab prior of Wang (2015).
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SpikeSlab(pub Settings);

impl Method for SpikeSlab {
    fn describe(&self) -> String {
        format!("A spike-and-slab model of each group's network. {}", self.0.describe())
    }

    fn check(&self, shape: &Shape) -> Result<()> {
        let unused = "is for `cl` and `mdl`, which compare networks";
        require(self.0.prior_identical.is_none(), "prior_identical", unused)?;
        require(self.0.evaluate.is_none(), "evaluate", unused)?;
        self.0.check(shape)
    }

    fn cost(&self, shape: &Shape) -> f64 {
        self.0.cost(shape.p, shape.sizes.len() as f64)
    }

    fn fit(&self, sample: &Sample, run: &Run) -> Result<Estimate> {
        self.check(&sample.shape())?;
        let ids = (0..).map(NetworkId::Group);
        let networks: Vec<_> = ids.zip(sample.groups.iter().map(Scatter::of)).collect();
        // Nothing is compared, so no draw needs a score.
        let settings = Settings { evaluate: Some(Evaluate::Mean), ..self.0 };
        Ok(fit_networks(&settings, &networks, run)?.0)
    }
}
