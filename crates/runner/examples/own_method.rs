//! A study with a method and a generator that are defined here, outside gaussnet's own crates.
//!
//! Run it with `cargo run --release --example own_method`.

use gaussnet_core::linalg::{inverse, partial_correlations};
use gaussnet_core::{
    Dataset, Estimate, Generator, Graph, Matrix, Method, Network, NetworkId, Result, Run, Sample,
    Scatter, Seed, Shape, Source, require,
};
use gaussnet_generators::{Population, shape};
use gaussnet_runner::{Registry, Study};
use serde::{Deserialize, Serialize};

/// Calls an edge where the sample partial correlation is large. Its fields are its settings.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Threshold {
    cutoff: f64,
}

impl Method for Threshold {
    fn describe(&self) -> String {
        format!("Sample partial correlations above {}.", self.cutoff)
    }

    fn check(&self, _: &Shape) -> Result<()> {
        require((0.0..1.0).contains(&self.cutoff), "cutoff", "must be from 0 to 1")
    }

    fn fit(&self, sample: &Sample, _: &Run) -> Result<Estimate> {
        let mut estimate = Estimate::default();
        for (k, group) in sample.groups.iter().enumerate() {
            let partial = partial_correlations(&inverse(&Scatter::of(group).matrix)?);
            let graph =
                Graph::from_flags(sample.p(), partial.iter().map(|r| r.abs() > self.cutoff));
            estimate.networks.push(Network::from_graph(NetworkId::Group(k), graph));
        }
        Ok(estimate)
    }
}

/// One group in which the first variable is joined to all others.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Star {
    p: usize,
    n: usize,
}

impl Generator for Star {
    fn describe(&self) -> String {
        "A star.".into()
    }

    fn shape(&self) -> Result<Shape> {
        shape(self.p, (self.n, None), 1, false)
    }

    fn source(&self, _: Seed) -> Result<Source> {
        let (n, spoke) = (self.n, 0.9 / (self.p as f64).sqrt());
        let entry = |i, j| if i == j { 1.0 } else { spoke * f64::from(i == 0 || j == 0) };
        let covariances = [inverse(&Matrix::from_fn(self.p, self.p, entry))?];
        let population = Population::new(&covariances, None)?;
        let truth = Population::truth(&covariances)?;
        Ok(Box::new(move |seed| {
            Ok(Dataset { sample: population.draw(&[n], seed), truth: truth.clone() })
        }))
    }
}

const STUDY: &str = r#"
replicates = 100

[data]
generator = "star"
p = 10
n = [50, 200]

[[method]]
kind = "threshold"
cutoff = 0.2

[[method]]
kind = "spike-slab"
"#;

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let mut registry = Registry::default();
    registry.add_method::<Threshold>("threshold").add_generator::<Star>("star");

    let folder = tempfile::tempdir()?;
    let file = folder.path().join("star.toml");
    std::fs::write(&file, STUDY)?;
    Study::load(&file, &registry)?.run(folder.path())?;
    print!("{}", std::fs::read_to_string(folder.path().join("summary.csv"))?);
    Ok(())
}
