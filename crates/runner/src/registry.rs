//! The kinds of method and generator that a study file can name.

use std::collections::BTreeMap;
use std::path::Path;

use gaussnet_core::{Generator, Method};
use serde::de::DeserializeOwned;
use toml::de::ValueDeserializer;

/// Why settings were refused.
pub(crate) enum Refusal {
    /// They do not fit the struct.
    Toml(toml::de::Error),
    /// They fit it, and cannot be used.
    Unusable(gaussnet_core::Error),
}

type Factory<T> = Box<dyn Fn(ValueDeserializer, &Path) -> Result<Box<T>, Refusal>>;

/// Factories by kind.
pub(crate) type Kinds<T> = BTreeMap<String, Factory<T>>;

/// Makes methods and generators from their settings. The default has every built-in kind.
pub struct Registry {
    pub(crate) methods: Kinds<dyn Method>,
    pub(crate) generators: Kinds<dyn Generator>,
}

impl Default for Registry {
    fn default() -> Self {
        let mut registry = Self {
            methods: built_in(gaussnet_models::KINDS, |kind, settings| {
                gaussnet_models::method(kind, settings)
            }),
            generators: built_in(gaussnet_generators::KINDS, |kind, settings| {
                gaussnet_generators::generator(kind, settings)
            }),
        };
        crate::external::register(&mut registry);
        registry
    }
}

impl Registry {
    /// Lets studies say `kind = "…"` for a method whose struct holds its settings.
    pub fn add_method<M: Method + DeserializeOwned + 'static>(&mut self, kind: &str) -> &mut Self {
        self.add_method_with(kind, |method: M, _| Ok(method))
    }

    /// Adds a method that is made from settings of type `S` and the study file's folder.
    pub fn add_method_with<S: DeserializeOwned, M: Method + 'static>(
        &mut self,
        kind: &str,
        make: impl Fn(S, &Path) -> gaussnet_core::Result<M> + 'static,
    ) -> &mut Self {
        self.methods.insert(kind.into(), factory(make, |made| Box::new(made) as _));
        self
    }

    /// Lets studies say `generator = "…"` for a generator whose struct holds its settings.
    pub fn add_generator<G: Generator + DeserializeOwned + 'static>(
        &mut self,
        kind: &str,
    ) -> &mut Self {
        self.add_generator_with(kind, |generator: G, _| Ok(generator))
    }

    /// Adds a generator that is made from settings of type `S` and the study file's folder.
    pub fn add_generator_with<S: DeserializeOwned, G: Generator + 'static>(
        &mut self,
        kind: &str,
        make: impl Fn(S, &Path) -> gaussnet_core::Result<G> + 'static,
    ) -> &mut Self {
        self.generators.insert(kind.into(), factory(make, |made| Box::new(made) as _));
        self
    }
}

fn factory<S: DeserializeOwned, Made: 'static, Role: ?Sized + 'static>(
    make: impl Fn(S, &Path) -> gaussnet_core::Result<Made> + 'static,
    erase: fn(Made) -> Box<Role>,
) -> Factory<Role> {
    Box::new(move |settings, folder| {
        let settings = S::deserialize(settings).map_err(Refusal::Toml)?;
        make(settings, folder).map(erase).map_err(Refusal::Unusable)
    })
}

type Lookup<Role> = fn(&str, ValueDeserializer) -> Option<Result<Box<Role>, toml::de::Error>>;

fn built_in<Role: ?Sized + 'static>(kinds: &[&'static str], make: Lookup<Role>) -> Kinds<Role> {
    let entry = |&kind: &&'static str| {
        let factory: Factory<Role> = Box::new(move |settings, _| {
            make(kind, settings).expect("every listed kind exists").map_err(Refusal::Toml)
        });
        (kind.to_string(), factory)
    };
    kinds.iter().map(entry).collect()
}
