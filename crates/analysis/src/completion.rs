//! What a model leaves out of its answer: a script that only calls edges still gets every table.

use gaussnet_core::linalg::partial_correlations;
use gaussnet_core::stats::Z95;
use gaussnet_core::transform::Transform;
use gaussnet_core::{Bounded, Estimate, Network, NetworkId, Node, Result, Sample, Seed, pairs};
use gaussnet_models::pairs;

/// Gives each group's network partial correlations, intervals and nodes, and each difference the
/// two values that it is made of.
pub fn complete(
    estimate: &mut Estimate,
    sample: &Sample,
    transform: Transform,
    seed: Seed,
) -> Result<()> {
    let unshrunk = |k| {
        pairs::estimate(&sample.of_groups(&[k]), transform, seed.nth(k))
            .map(|mut all| all.remove(0))
    };
    for network in &mut estimate.networks {
        let implied = network.precision.take().as_ref().map(partial_correlations);
        network.partial_correlation = network.partial_correlation.take().or(implied);
        let NetworkId::Group(k) = network.id else { continue };
        if network.interval.is_none() || network.partial_correlation.is_none() {
            let own = unshrunk(k)?;
            let values = network.partial_correlation.get_or_insert(own.values);
            // A shrunken estimate can lie outside the interval of one that is not.
            let holding = |(ends, &x)| Bounded::holding(x, ends).ends();
            let intervals = own.intervals.into_iter().zip(&*values).map(holding);
            network.interval.get_or_insert_with(|| intervals.collect());
        }
        if network.nodes.is_empty() {
            network.nodes = nodes(network);
        }
    }
    let values = |k| {
        let network = estimate.networks.iter().find(|network| network.id == NetworkId::Group(k));
        let own = network.and_then(|network| network.partial_correlation.clone());
        own.map_or_else(|| unshrunk(k).map(|own| own.values), Ok)
    };
    for difference in estimate.differences.iter_mut().filter(|found| found.values.is_none()) {
        let [first, second]: [Vec<f64>; 2] =
            [values(difference.groups[0])?, values(difference.groups[1])?];
        difference.change = second.iter().zip(&first).map(|(b, a)| b - a).collect();
        difference.values = Some([first, second]);
    }
    estimate.path.clear();
    Ok(())
}

/// A sum over one node's edges.
#[derive(Clone, Copy, Default)]
struct Sum {
    value: f64,
    /// The sum of the middles of the edges' intervals, which no penalty has shrunk.
    middle: f64,
    variance: f64,
}

impl Sum {
    fn add(&mut self, sign: f64, value: f64, [lower, upper]: [f64; 2]) {
        self.value += sign * value;
        self.middle += sign * 0.5 * (lower + upper);
        self.variance += (0.5 * (upper - lower) / Z95).powi(2);
    }

    fn bounded(self, least: f64) -> Bounded {
        let (value, reach) = (self.value, Z95 * self.variance.sqrt());
        let lower = value.min(self.middle - reach).max(least);
        Bounded { value, lower, upper: value.max(self.middle + reach) }
    }
}

/// The nodes of a network that has no draws. Sums are over the called edges. The degree reaches
/// from those among them whose interval excludes zero, to them and all other such pairs.
fn nodes(network: &Network) -> Vec<Node> {
    let p = network.graph.p();
    let (mut degrees, mut sums) = (vec![Bounded::default(); p], vec![[Sum::default(); 2]; p]);
    let estimates = network.partial_correlation.iter().flatten();
    let estimates = estimates.zip(network.interval.iter().flatten());
    for (((i, j), &edge), (&value, &ends)) in pairs(p).zip(network.graph.flags()).zip(estimates) {
        let clear = ends[0] > 0.0 || ends[1] < 0.0;
        for node in [i, j] {
            degrees[node].value += f64::from(edge);
            degrees[node].lower += f64::from(edge && clear);
            degrees[node].upper += f64::from(edge || clear);
            if edge {
                sums[node][0].add(value.signum(), value, ends);
                sums[node][1].add(1.0, value, ends);
            }
        }
    }
    let node = |(degree, [sizes, signed]): (Bounded, [Sum; 2])| Node {
        degree,
        strength: sizes.bounded(0.0),
        expected_influence: signed.bounded(f64::NEG_INFINITY),
        connectivity: None,
    };
    degrees.into_iter().zip(sums).map(node).collect()
}
