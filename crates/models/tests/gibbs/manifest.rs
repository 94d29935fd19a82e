//! The manifest likelihood against the normal density that it stands for.

use gaussnet_core::linalg::{inverse, log_det, trace_of_product};
use gaussnet_core::{Matrix, Seed};
use gaussnet_models::mdl::Manifest;

use crate::{chain, simulate};

#[test]
fn the_manifest_likelihood_is_a_normal_density_in_2p_variables() {
    let (p, rng) = (4, &mut Seed::new(1).rng());
    let omega = [chain(p, 0.3), chain(p, -0.45) * 2.0, chain(p, 0.1) * 0.5];
    for (n, identical) in [(3, false), (40, false), (3, true), (40, true)] {
        let [first, second] = [1, 2].map(|k| simulate(&omega[k], n, rng));
        let used = &omega[..if identical { 2 } else { 3 }];
        let sigma: Vec<Matrix> = used.iter().map(|omega| inverse(omega).unwrap()).collect();
        let (shared, last) = (&sigma[0], &sigma[sigma.len() - 1]);
        let joint = faer::concat![[shared + &sigma[1], shared], [shared, shared + last]];
        let x = faer::concat![[first, second]];
        let quadratic = trace_of_product(&inverse(&joint).unwrap(), &(x.transpose() * &x));
        let constant = (2 * p) as f64 * std::f64::consts::TAU.ln() + log_det(&joint).unwrap();
        let expected = -(n as f64 * constant + quadratic) / 2.0;
        let found = Manifest::new([&first, &second], identical).log_likelihood(used).unwrap();
        assert!((found - expected).abs() < 1e-9, "{found}, not {expected}");
    }
}
