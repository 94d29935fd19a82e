//! Methods and generators that live outside the program: users' scripts and matrix files.

mod generator;
mod launch;
mod matrices;
mod method;
mod worker;

use std::path::Path;

use gaussnet_core::{Error, Result};

use crate::Registry;

/// Adds their kinds to a registry.
pub fn register(registry: &mut Registry) {
    let (methods, generators) = (launch::Launcher::default(), launch::Launcher::default());
    registry
        .add_method_with("command", move |method: method::CommandMethod, folder| {
            method.connect(&methods, folder)
        })
        .add_generator_with("command", move |generator: generator::CommandGenerator, folder| {
            generator.connect(&generators, folder)
        })
        .add_generator_with("matrices", matrices::Matrices::load);
}

/// A version that changes with the content of any of these files, each named by a setting.
fn fingerprint(files: &[(&str, impl AsRef<Path>)]) -> Result<String> {
    let mut hasher = blake3::Hasher::new();
    for (key, path) in files {
        let path = path.as_ref();
        let content = std::fs::read(path).map_err(|cause| {
            Error::setting(key, format!("names {}, which cannot be read: {cause}", path.display()))
        })?;
        hasher.update(blake3::hash(&content).as_bytes());
    }
    Ok(format!("1-{}", &hasher.finalize().to_hex()[..16]))
}
