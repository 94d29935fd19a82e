//! `cl`: composite likelihood.

use gaussnet_core::{Estimate, Method, NetworkId, Result, Run, Sample, Scatter, Shape};
use serde::{Deserialize, Serialize};

use crate::differentiation::decide;
use crate::gibbs::{Settings, fit_networks};

/// The comparison of Adefisoye, Arshad and Zhang (2025). It fits each group's network and a common
/// one, and multiplies the groups' likelihoods whether or not they are independent.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Cl(pub Settings);

impl Method for Cl {
    fn describe(&self) -> String {
        format!(
            "Composite likelihood: spike-and-slab models of each group's network and of a common \
             one, compared by their penalised likelihoods. {}",
            self.0.describe()
        )
    }

    fn check(&self, shape: &Shape) -> Result<()> {
        shape.require_two_groups("cl")?;
        self.0.check(shape)
    }

    fn cost(&self, shape: &Shape) -> f64 {
        self.0.cost(shape.p, 3.0)
    }

    fn fit(&self, sample: &Sample, run: &Run) -> Result<Estimate> {
        self.check(&sample.shape())?;
        let [first, second] = [0, 1].map(|k| Scatter::of(&sample.groups[k]));
        let pooled = first.pooled(&second);
        let networks = [
            (NetworkId::Group(0), first),
            (NetworkId::Group(1), second),
            (NetworkId::Common, pooled),
        ];
        let (mut estimate, scores) = fit_networks(&self.0, &networks, run)?;
        let separate: Vec<f64> = scores[0].iter().zip(&scores[1]).map(|(a, b)| a + b).collect();
        decide(&mut estimate, &self.0, &scores[2], &separate);
        Ok(estimate)
    }
}
