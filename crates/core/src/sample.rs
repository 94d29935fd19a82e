//! Data, and the truth behind simulated data.

use crate::linalg::{Matrix, centred};
use crate::{Graph, Result};

/// The size and layout of a sample: all that is known of it while a study is planned.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Shape {
    /// The number of variables.
    pub p: usize,
    /// The number of subjects in each group.
    pub sizes: Vec<usize>,
    /// Whether row i of every group is the same subject.
    pub paired: bool,
}

impl Shape {
    /// Fails unless there are exactly two groups, naming the method `kind` that needs them.
    pub fn require_two_groups(&self, kind: &str) -> Result<()> {
        match self.sizes.len() {
            2 => Ok(()),
            k => Err(crate::Error::failed(format!("`{kind}` compares two groups, not {k}"))),
        }
    }
}

/// What a method sees: finite values of the same variables in one or more groups.
#[derive(Debug, Clone, PartialEq)]
pub struct Sample {
    /// One matrix per group, with a row per subject.
    pub groups: Vec<Matrix>,
    /// Whether row i of every group is the same subject.
    pub paired: bool,
}

impl Sample {
    /// The number of variables.
    pub fn p(&self) -> usize {
        self.groups.first().map_or(0, Matrix::ncols)
    }

    /// The sample's size and layout.
    pub fn shape(&self) -> Shape {
        let sizes = self.groups.iter().map(Matrix::nrows).collect();
        Shape { p: self.p(), sizes, paired: self.paired }
    }
}

/// The sufficient statistics of a Gaussian network: S = X'X and the number of rows.
#[derive(Debug, Clone, PartialEq)]
pub struct Scatter {
    /// The number of rows of X.
    pub n: usize,
    /// X'X.
    pub matrix: Matrix,
}

impl Scatter {
    /// The scatter of data about their column means.
    pub fn of(data: &Matrix) -> Self {
        let x = centred(data);
        Self { n: x.nrows(), matrix: x.transpose() * &x }
    }

    /// The scatter of two groups that share a covariance but not a mean.
    pub fn pooled(&self, other: &Self) -> Self {
        Self { n: self.n + other.n, matrix: &self.matrix + &other.matrix }
    }
}

/// What a generator knows and a method never sees.
#[derive(Debug, Clone, PartialEq)]
pub struct Truth {
    /// The graph that each group's estimate is scored against.
    pub graphs: Vec<Graph>,
    /// Whether all groups have the same network.
    pub identical: bool,
    /// The graph of the component that dependent groups share.
    pub shared: Option<Graph>,
    /// For two groups, the pairs whose partial correlation differs between them.
    pub changed: Option<Graph>,
}

/// One replicate's data with its truth.
#[derive(Debug, Clone, PartialEq)]
pub struct Dataset {
    /// What methods are given.
    pub sample: Sample,
    /// What they are scored against.
    pub truth: Truth,
}
