//! The settings of `smc`, their checks, and the graph prior that they describe.

use gaussnet_core::{Error, Result, Shape, pair_count, require};
use serde::{Deserialize, Serialize};

use super::connectivity::{Coefficient, Multiplicative};
use super::nodes::MAX_NODES;
use super::prior::GraphPrior;
use super::tempering::MAX_TEMPERATURES;

/// The most memory that the particles of one fit may take, in bytes.
const MAX_MEMORY: f64 = 4e9;

/// The range of `a` and `b`.
const SHAPES: std::ops::RangeInclusive<f64> = 0.01..=1e6;

/// G-Wishart graphical models of any number of groups, fitted by sequential Monte Carlo.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Smc {
    /// The prior on graphs.
    pub prior: Prior,
    /// The first shape of the Beta law in the multiplicative and beta-binomial priors; 1 if unset.
    pub a: Option<f64>,
    /// Its second shape; 1 if unset.
    pub b: Option<f64>,
    /// Whether the multiplicative prior's `a` and `b` are matched, group by group, to the degrees
    /// of a shrinkage estimate of the network.
    pub match_degrees: bool,
    /// The Erdős-Rényi prior's edge probability; 2/(p − 1) if unset.
    pub density: Option<f64>,
    /// The joint prior's variances: one for all covariates, or one each; 1 if unset.
    pub sigma2: Option<Numbers>,
    /// The joint prior's covariates, a row per group. If unset, an intercept and an indicator of
    /// each group after the first.
    pub covariates: Option<Numbers>,
    /// The degrees of freedom δ of the G-Wishart prior, whose rate matrix is the identity.
    pub delta: f64,
    /// The number of particles.
    pub particles: usize,
    /// The number of equally spaced temperatures. If unset, they adapt.
    pub temperatures: Option<usize>,
    /// The sweeps at each temperature. If unset, they adapt.
    pub moves: Option<usize>,
    /// The largest Monte Carlo standard error that an edge probability may keep.
    pub tolerance: f64,
    /// The most sweeps that a particle makes at temperature one to reach that.
    pub max_sweeps: usize,
    /// Gibbs sweeps that renew the auxiliary matrix before each use. Many make the exchange
    /// algorithm exact, which serves to check the default of none.
    pub exchange_sweeps: usize,
    /// An edge is differential when two groups' probabilities of it differ by more than this.
    pub kappa: f64,
}

impl Default for Smc {
    fn default() -> Self {
        Self {
            prior: Prior::Multiplicative,
            a: None,
            b: None,
            match_degrees: false,
            density: None,
            sigma2: None,
            covariates: None,
            delta: 3.0,
            particles: 256,
            temperatures: None,
            moves: None,
            tolerance: 0.005,
            max_sweeps: 2000,
            exchange_sweeps: 0,
            kappa: 0.5,
        }
    }
}

/// A family of priors on graphs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Prior {
    /// Every graph is equally likely.
    Uniform,
    /// Independent edges of probability `density`.
    ErdosRenyi,
    /// Independent edges whose one probability is Beta(`a`, `b`).
    BetaBinomial,
    /// Every number of edges is equally likely, and so is every graph of one size.
    Size,
    /// Edge i–j has probability π_i π_j, with π_i ~ Beta(`a`, `b`), in each group alone.
    Multiplicative,
    /// The same, with logit π_i in each group a regression on that group's `covariates`.
    Joint,
}

/// A number, a list or a table. Text such as `"10, 0.01"` or `"1, 0; 1, 1"` gives a list or a
/// table in a study file, where a TOML list is an axis.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected numbers, such as 1, \"10, 0.01\" or \"1, 0; 1, 1\"")]
pub enum Numbers {
    /// One number.
    One(f64),
    /// One row.
    List(Vec<f64>),
    /// Several rows.
    Table(Vec<Vec<f64>>),
    /// Numbers between commas, and rows between semicolons.
    Text(String),
}

impl Numbers {
    fn rows(&self, key: &str) -> Result<Vec<Vec<f64>>> {
        let number = |text: &str| {
            let problem = || format!("has `{}` where a number belongs", text.trim());
            text.trim().parse().map_err(|_| Error::setting(key, problem()))
        };
        match self {
            Self::One(x) => Ok(vec![vec![*x]]),
            Self::List(row) => Ok(vec![row.clone()]),
            Self::Table(rows) => Ok(rows.clone()),
            Self::Text(text) => {
                text.split(';').map(|row| row.split(',').map(number).collect()).collect()
            }
        }
    }
}

impl Smc {
    pub(super) fn check_for(&self, shape: &Shape) -> Result<()> {
        if !(2..=MAX_NODES).contains(&shape.p) {
            return Err(Error::failed(format!(
                "`smc` takes 2 to {MAX_NODES} variables, not {}; `spike-slab` takes more",
                shape.p
            )));
        }
        if shape.sizes.iter().min().is_none_or(|&n| n < 2) {
            return Err(Error::failed("`smc` needs at least two subjects in each group"));
        }
        self.check_prior()?;
        self.check_sampler()?;
        let groups = self.graph_prior(shape)?.groups();
        // Three padded matrices and their copies in resampling, and a few small vectors.
        let bytes = groups * (48 * shape.p * shape.p.next_multiple_of(8) + 1000);
        let most = (MAX_MEMORY / bytes as f64) as usize;
        let problem = format!("must be from 16 to {most} for these data, to fit in 4 GB");
        require((16..=most).contains(&self.particles), "particles", problem)
    }

    fn check_prior(&self) -> Result<()> {
        let has_shapes = matches!(self.prior, Prior::Multiplicative | Prior::BetaBinomial);
        for (key, value) in [("a", self.a), ("b", self.b)] {
            let Some(value) = value else { continue };
            require(has_shapes, key, "needs the prior `multiplicative` or `beta-binomial`")?;
            require(!self.match_degrees, key, "cannot be set together with `match_degrees`")?;
            require(SHAPES.contains(&value), key, "must be from 0.01 to 1e6")?;
        }
        for (key, is_set, prior, name) in [
            ("match_degrees", self.match_degrees, Prior::Multiplicative, "multiplicative"),
            ("density", self.density.is_some(), Prior::ErdosRenyi, "erdos-renyi"),
            ("sigma2", self.sigma2.is_some(), Prior::Joint, "joint"),
            ("covariates", self.covariates.is_some(), Prior::Joint, "joint"),
        ] {
            require(!is_set || self.prior == prior, key, format!("needs the prior `{name}`"))?;
        }
        let inside = self.density.is_none_or(|x| x > 0.0 && x < 1.0);
        require(inside, "density", "must be above 0 and below 1")?;
        require((3.0..=1000.0).contains(&self.delta), "delta", "must be from 3 to 1000")
    }

    fn check_sampler(&self) -> Result<()> {
        for (key, value, least, most) in [
            ("temperatures", self.temperatures, 1, MAX_TEMPERATURES),
            ("moves", self.moves, 1, 10_000),
            ("max_sweeps", Some(self.max_sweeps), 1, 1_000_000),
            ("exchange_sweeps", Some(self.exchange_sweeps), 0, 1000),
        ] {
            let inside = value.is_none_or(|x| (least..=most).contains(&x));
            require(inside, key, format!("must be from {least} to {most}"))?;
        }
        for (key, x) in [("tolerance", self.tolerance), ("kappa", self.kappa)] {
            require(x > 0.0 && x < 1.0, key, "must be above 0 and below 1")?;
        }
        Ok(())
    }

    /// The prior, before any matching to the data.
    pub(super) fn graph_prior(&self, shape: &Shape) -> Result<GraphPrior> {
        let (a, b) = (self.a.unwrap_or(1.0), self.b.unwrap_or(1.0));
        // 2/(p − 1) expects p edges, which is too many for two or three nodes.
        let sparse = if shape.p > 3 { shape.p as f64 / pair_count(shape.p) as f64 } else { 0.5 };
        Ok(match self.prior {
            Prior::Uniform => GraphPrior::Bernoulli(0.5),
            Prior::ErdosRenyi => GraphPrior::Bernoulli(self.density.unwrap_or(sparse)),
            Prior::BetaBinomial | Prior::Size => GraphPrior::BetaBinomial { a, b },
            Prior::Multiplicative => GraphPrior::multiplicative(a, b),
            Prior::Joint => {
                let covariates = self.covariate_rows(shape.sizes.len())?;
                let coefficients = self.coefficient_laws(covariates[0].len())?;
                GraphPrior::Multiplicative(Multiplicative { covariates, coefficients })
            }
        })
    }

    fn covariate_rows(&self, groups: usize) -> Result<Vec<Vec<f64>>> {
        let key = "covariates";
        let Some(given) = &self.covariates else {
            let row = |k| (0..groups).map(|q| f64::from(q == 0 || q == k)).collect();
            return Ok((0..groups).map(row).collect());
        };
        let rows = given.rows(key)?;
        let example = "as in \"1, 0; 1, 1\"";
        let problem = format!("needs a row per group, {example}: {groups}, not {}", rows.len());
        require(rows.len() == groups, key, problem)?;
        let even = rows.iter().all(|row| !row.is_empty() && row.len() == rows[0].len());
        require(even, key, format!("needs rows of one length, {example}"))?;
        require(rows.iter().flatten().all(|x| x.abs() <= 1e6), key, "must be from -1e6 to 1e6")?;
        Ok(rows)
    }

    fn coefficient_laws(&self, count: usize) -> Result<Vec<Coefficient>> {
        let key = "sigma2";
        let variances = self.sigma2.as_ref().unwrap_or(&Numbers::One(1.0)).rows(key)?.concat();
        let given = variances.len();
        let problem = format!("needs one variance, or one per covariate: {count}, not {given}");
        require(given == 1 || given == count, key, problem)?;
        let inside = variances.iter().all(|&x| x > 0.0 && x <= 1e4);
        require(inside, key, "must be above 0 and at most 10000")?;
        let law = |variance: &f64| Coefficient::Normal { sd: variance.sqrt() };
        Ok(variances.iter().cycle().take(count).map(law).collect())
    }
}
