//! `cl`: composite likelihood.

use gaussnet_core::{Estimate, Method, Result, Run, Sample, Shape};
use serde::{Deserialize, Serialize};

use crate::differentiation::decide;
use crate::gibbs::{Settings, fit_networks};

/// The comparison of Adefisoye, Arshad and Zhang (2025). It fits each group's network and a common
/// one, and multiplies the groups' likelihoods whether or not they are independent.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Cl(pub Settings);

impl Method for Cl {
    fn version(&self) -> String {
        "4".into()
    }

    fn describe(&self) -> String {
        format!(
            "Composite likelihood: spike-and-slab models of each group's network and of a common \
             one, compared by their penalised likelihoods. {}",
            self.0.describe(self.0.adapts())
        )
    }

    fn check(&self, shape: &Shape) -> Result<()> {
        shape.require_two_groups("cl")?;
        self.0.require_exact()?;
        self.0.check(shape)?;
        self.0.check_memory(shape.p, 3, self.0.adapts())
    }

    fn resolved(&self, shape: &Shape) -> gaussnet_core::Settings {
        self.0.resolved(shape.p, self.0.adapts(), true)
    }

    fn cost(&self, shape: &Shape) -> f64 {
        self.0.networks_cost(shape.p, 3)
    }

    fn fit(&self, sample: &Sample, run: &Run) -> Result<Estimate> {
        self.check(&sample.shape())?;
        let (mut estimate, scores) = fit_networks(&self.0, sample, true, run)?;
        let separate: Vec<f64> = scores[0].iter().zip(&scores[1]).map(|(a, b)| a + b).collect();
        decide(&mut estimate, &self.0, &scores[2], &separate);
        Ok(estimate)
    }
}
