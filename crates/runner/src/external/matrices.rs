//! `generator = "matrices"`: Gaussian groups whose covariances or precisions are in files.

use std::path::Path;

use gaussnet_core::linalg::{cholesky, inverse};
use gaussnet_core::{Dataset, Error, Generator, Matrix, Result, Seed, Shape, Source, require};
use gaussnet_generators::{Population, Relation, shape};
use gaussnet_tables::dataset::Square;
use serde::{Deserialize, Serialize};

use super::fingerprint;

/// The files, relative to the study file, and the sizes to draw.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Matrices {
    covariance: Option<String>,
    precision: Option<String>,
    covariance2: Option<String>,
    precision2: Option<String>,
    cross_covariance: Option<String>,
    n: usize,
    n2: Option<usize>,
    groups: Option<usize>,
    truth: Option<Relation>,
    #[serde(skip)]
    covariances: Vec<Matrix>,
    #[serde(skip)]
    cross: Option<Matrix>,
    #[serde(skip)]
    version: String,
}

impl Matrices {
    pub fn load(mut self, folder: &Path) -> Result<Self> {
        let (mut files, mut variables) = (Vec::new(), Vec::new());
        let mut read = |key: &'static str, name: &Option<String>| {
            let path = name.as_ref().map(|name| folder.join(name));
            files.extend(path.clone().map(|path| (key, path)));
            path.map(|path| read_matrix(key, &path, &mut variables)).transpose()
        };
        let mut group = |keys: [&'static str; 2], names: [&Option<String>; 2]| match (
            read(keys[0], names[0])?,
            read(keys[1], names[1])?,
        ) {
            (Some(covariance), None) => positive_definite(keys[0], covariance).map(Some),
            (None, Some(precision)) => inverse(&positive_definite(keys[1], precision)?).map(Some),
            (None, None) => Ok(None),
            _ => Err(Error::setting(keys[1], format!("cannot go with `{}`", keys[0]))),
        };
        let first = group(["covariance", "precision"], [&self.covariance, &self.precision])?
            .ok_or_else(|| Error::setting("covariance", "or `precision` must name a file"))?;
        let second = group(["covariance2", "precision2"], [&self.covariance2, &self.precision2])?;
        self.cross = read("cross_covariance", &self.cross_covariance)?;

        let p = first.nrows();
        let key = if self.covariance2.is_some() { "covariance2" } else { "precision2" };
        for (key, other) in [(key, &second), ("cross_covariance", &self.cross)] {
            let fits = other.as_ref().is_none_or(|other| other.nrows() == p);
            require(fits, key, format!("must be {p} × {p}, like the first group's matrix"))?;
        }
        let second = second.filter(|_| self.truth != Some(Relation::Identical));
        self.covariances = vec![first; self.shape_for(p)?.sizes.len()];
        if let Some(second) = second {
            require(self.covariances.len() == 2, "groups", "must be 2 with a second matrix")?;
            self.covariances[1] = second;
        }
        if self.truth == Some(Relation::Differential) {
            let differ = !Population::truth(&self.covariances)?.identical;
            require(differ, "truth", "is differential, but the partial correlations are the same")?;
        }
        if self.cross.is_some() {
            let possible = Population::new(&self.covariances, self.cross.as_ref()).is_ok();
            require(possible, "cross_covariance", "is too large for the groups' covariances")?;
        }
        self.version = fingerprint(&files)?;
        Ok(self)
    }

    fn shape_for(&self, p: usize) -> Result<Shape> {
        shape(p, (self.n, self.n2), self.groups.unwrap_or(2), self.cross.is_some())
    }
}

/// Reads a matrix, whose names must agree with the `names` of the first that had any.
fn read_matrix(key: &str, path: &Path, names: &mut Vec<String>) -> Result<Matrix> {
    let square = Square::read(path).map_err(|cause| {
        Error::setting(key, format!("names a file that cannot be used: {cause}"))
    })?;
    if names.is_empty() {
        names.clone_from(&square.names);
    }
    // A cross-covariance may tell the second visit's variables apart by name.
    let exempt = key == "cross_covariance" && !square.reorders(names);
    let difference = names.iter().zip(&square.names).find(|(first, own)| first != own && !exempt);
    match difference {
        Some((first, own)) => Err(Error::setting(
            key,
            format!("names a matrix that has `{own}` where the first group's has `{first}`"),
        )),
        None => Ok(square.values),
    }
}

fn positive_definite(key: &str, matrix: Matrix) -> Result<Matrix> {
    let symmetric = (&matrix - matrix.transpose()).norm_max() <= 1e-6 * matrix.norm_max();
    require(symmetric, key, "names a matrix that is not symmetric")?;
    require(cholesky(&matrix).is_ok(), key, "names a matrix that is not positive definite")?;
    Ok(matrix)
}

impl Generator for Matrices {
    fn version(&self) -> String {
        self.version.clone()
    }

    fn describe(&self) -> String {
        let pairing = if self.cross.is_some() { "Paired" } else { "Independent" };
        format!("{pairing} normal groups whose matrices are read from files.")
    }

    fn shape(&self) -> Result<Shape> {
        self.shape_for(self.covariances[0].nrows())
    }

    fn source(&self, _: Seed) -> Result<Source> {
        let population = Population::new(&self.covariances, self.cross.as_ref())?;
        let (truth, sizes) = (Population::truth(&self.covariances)?, self.shape()?.sizes);
        Ok(Box::new(move |seed| {
            Ok(Dataset { sample: population.draw(&sizes, seed), truth: truth.clone() })
        }))
    }
}
