//! Settings as plain data, for seeds, keys and provenance.

use std::collections::BTreeMap;

use serde::Serialize;

/// Settings by name, in name order.
pub type Settings = BTreeMap<String, serde_json::Value>;

/// The settings of a method or generator. Any struct that is `Serialize` and `Default` has them.
pub trait Configured {
    /// Every setting that has a value, defaults included.
    fn settings(&self) -> Settings;

    /// The settings that differ from their defaults.
    ///
    /// Seeds are made from these alone, so a setting added in a later release reseeds nothing.
    /// The price is that changing a default needs a new algorithm version.
    fn changed_settings(&self) -> Settings;
}

impl<T: Serialize + Default> Configured for T {
    fn settings(&self) -> Settings {
        match serde_json::to_value(self) {
            Ok(serde_json::Value::Object(map)) => {
                map.into_iter().filter(|(_, value)| !value.is_null()).collect()
            }
            _ => Settings::new(),
        }
    }

    fn changed_settings(&self) -> Settings {
        let defaults = T::default().settings();
        let mut settings = self.settings();
        settings.retain(|key, value| defaults.get(key) != Some(value));
        settings
    }
}
