//! Departures from normality that real data show.

use gaussnet_core::{Rng, Sample};
use rand::RngExt;
use rand_distr::ChiSquared;
use serde::{Deserialize, Serialize};

/// The distribution of the observed values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Margins {
    /// Multivariate normal.
    Normal,
    /// Multivariate t with 4 degrees of freedom: each row is scaled by its own random factor.
    HeavyTailed,
    /// Log-normal.
    Skewed,
    /// Five unevenly filled levels.
    Ordinal,
}

const DEGREES_OF_FREEDOM: f64 = 4.0;
const CUTS: [f64; 4] = [-1.2, -0.5, 0.1, 1.0];

impl Margins {
    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::Normal => "normal",
            Self::HeavyTailed => "multivariate t with 4 degrees of freedom",
            Self::Skewed => "log-normal",
            Self::Ordinal => "cut into five levels",
        }
    }

    pub(crate) fn apply(self, sample: &mut Sample, rng: &mut Rng) {
        let chi_squared = ChiSquared::new(DEGREES_OF_FREEDOM).expect("a positive constant");
        for row in sample.groups.iter_mut().flat_map(|group| group.row_iter_mut()) {
            let values = row.iter_mut();
            match self {
                Self::Normal => return,
                Self::HeavyTailed => {
                    let scale = (DEGREES_OF_FREEDOM / rng.sample(chi_squared)).sqrt();
                    values.for_each(|x| *x *= scale);
                }
                Self::Skewed => values.for_each(|x| *x = libm::exp(*x)),
                Self::Ordinal => {
                    values.for_each(|x| *x = 1.0 + CUTS.partition_point(|cut| cut < x) as f64);
                }
            }
        }
    }
}

/// Gives each variable of the later groups a mean from U(−3, 3) and a scale from 1/4 to 4.
pub(crate) fn rescale(sample: &mut Sample, rng: &mut Rng) {
    for column in sample.groups[1..].iter_mut().flat_map(|group| group.col_iter_mut()) {
        let (mean, scale) = (rng.random_range(-3.0..3.0), libm::exp2(rng.random_range(-2.0..2.0)));
        column.iter_mut().for_each(|x| *x = mean + scale * *x);
    }
}
