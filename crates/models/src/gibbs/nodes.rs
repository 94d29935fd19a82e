//! Each variable's degree, strength and expected influence, with intervals from a sampler's draws.

use gaussnet_core::stats::quantile;
use gaussnet_core::{Bounded, Network, Node, pairs};

use super::Thinned;

/// The most draws that a chain stores.
const DRAWS: usize = 256;

/// Takes two variables, their partial correlation, and whether they are an edge.
pub(crate) type Link<'a> = &'a mut dyn FnMut(usize, usize, f64, bool);

/// One chain's evenly thinned draws of the three measures of each variable.
pub(crate) struct NodeDraws(Thinned<Vec<[f32; 3]>>);

impl NodeDraws {
    pub fn new() -> Self {
        Self(Thinned::new(DRAWS))
    }

    /// Counts a draw, and asks for each of its pairs once only if it is to be stored.
    pub fn offer(&mut self, p: usize, links: impl FnOnce(Link)) {
        if self.0.wants_next() {
            self.0.items.push(measures(p, links).iter().map(|x| x.map(|x| x as f32)).collect());
        }
    }

    /// The measures of the network as it is reported, or none if there are no draws. Each interval
    /// holds the central 95% of the draws, and that value.
    pub fn nodes<'a>(chains: impl Iterator<Item = &'a Self>, network: &Network) -> Vec<Node> {
        let draws: Vec<_> = chains.flat_map(|chain| &chain.0.items).collect();
        let Some(partials) = network.partial_correlation.as_ref().filter(|_| !draws.is_empty())
        else {
            return Vec::new();
        };
        let p = network.graph.p();
        let values = measures(p, |link| {
            for (((i, j), &partial), &edge) in pairs(p).zip(partials).zip(network.graph.flags()) {
                link(i, j, partial, edge);
            }
        });
        let node = |j: usize| {
            let [degree, strength, expected_influence] = [0, 1, 2].map(|k| {
                let mut sorted: Vec<f64> = draws.iter().map(|draw| draw[j][k].into()).collect();
                sorted.sort_unstable_by(f64::total_cmp);
                Bounded::holding(values[j][k], [0.025, 0.975].map(|x| quantile(&sorted, x)))
            });
            let (lower, upper) = (degree.lower.floor(), degree.upper.ceil());
            let degree = Bounded { lower, upper, ..degree };
            Node { degree, strength, expected_influence, connectivity: None }
        };
        (0..p).map(node).collect()
    }
}

fn measures(p: usize, links: impl FnOnce(Link)) -> Vec<[f64; 3]> {
    let mut sums = vec![[0.0; 3]; p];
    links(&mut |i, j, partial, edge| {
        for [degree, strength, influence] in sums.get_disjoint_mut([i, j]).expect("a pair") {
            *degree += f64::from(edge);
            *strength += partial.abs();
            *influence += partial;
        }
    });
    sums
}

#[cfg(test)]
mod tests {
    use gaussnet_core::NetworkId;

    use super::*;

    #[test]
    fn values_are_the_reported_networks_and_intervals_the_draws() {
        let network = Network {
            partial_correlation: Some(vec![0.5, -0.1, 0.0]),
            ..Network::from_probabilities(NetworkId::Common, 3, vec![1.0, 0.4, 0.0])
        };
        let mut draws = NodeDraws::new();
        for k in 0..=200 {
            draws.offer(3, |link| {
                link(0, 1, 0.4 + f64::from(k) / 1000.0, true);
                link(0, 2, if k % 5 < 2 { -0.25 } else { 0.0 }, k % 5 < 2);
            });
        }
        let nodes = NodeDraws::nodes([&draws].into_iter(), &network);
        assert_eq!(nodes[0].degree, Bounded { value: 1.0, lower: 1.0, upper: 2.0 });
        assert_eq!((nodes[0].strength.value, nodes[0].expected_influence.value), (0.6, 0.4));
        let Bounded { lower, upper, .. } = nodes[1].strength;
        assert!((lower - 0.405).abs() < 1e-6 && (upper - 0.595).abs() < 1e-6);
        assert!(NodeDraws::nodes([].into_iter(), &network).is_empty());
    }
}
