//! Copies a codec's settings from the user's options to the metadata, checking them on the way.

use crate::json::{self, Value};
use crate::prelude::*;
use core::ops::RangeInclusive;

/// The settings of one codec. They are written in the order in which they are set.
pub struct Settings<'a> {
    /// The settings as the user gave them.
    options: &'a Value,
    /// The settings for the metadata.
    written: Value,
    /// The keys that the codec has. Any other is a mistake.
    known_keys: Vec<&'static str>,
}

impl<'a> Settings<'a> {
    /// Starts with nothing written and no key known.
    pub fn new(options: &'a Value) -> Self {
        Self {
            options,
            written: json::object([]),
            known_keys: Vec::new(),
        }
    }

    /// Makes `key` known, without writing it.
    pub fn allow(&mut self, key: &'static str) {
        self.known_keys.push(key);
    }

    /// Makes `key` known, and returns what the user gave for it.
    pub fn read(&mut self, key: &'static str) -> Option<&'a Value> {
        self.allow(key);
        json::member(self.options, key)
    }

    /// Writes a setting.
    pub fn write(&mut self, key: &str, value: Value) {
        json::insert(&mut self.written, key, value);
    }

    /// Writes those of `keys` that the user gave, unchecked.
    pub fn copy(&mut self, keys: &[&'static str]) {
        for key in keys {
            if let Some(value) = self.read(key) {
                self.write(key, value.clone());
            }
        }
    }

    /// Writes what the user gave for `key`, unchecked, or else `default`.
    pub fn copy_or(&mut self, key: &'static str, default: Value) {
        let value = self.read(key).cloned().unwrap_or(default);
        self.write(key, value);
    }

    /// Writes everything that the user gave, and takes none of it for a mistake.
    pub fn copy_all(&mut self) {
        self.written = self.options.clone();
        self.options = &Value::Null;
    }

    /// Writes a whole number that must lie in `range`. Without a default, the user must give it.
    pub fn integer(
        &mut self,
        key: &'static str,
        range: RangeInclusive<i64>,
        default: Option<i64>,
    ) -> Result<()> {
        let default = default.map_or(Value::Null, Value::from);
        let value = self.read(key).unwrap_or(&default);
        let number = json::integer(value).and_then(|number| i64::try_from(number).ok());
        let Some(number) = number.filter(|number| range.contains(number)) else {
            fail!(
                InvalidValue,
                "\"{key}\" must be a whole number from {} to {}, not {value}",
                range.start(),
                range.end()
            )
        };
        self.write(key, number.into());
        Ok(())
    }

    /// The written settings. Fails if the user gave an unknown key, or a value that is not JSON.
    pub fn finish(self) -> Result<Value> {
        for (key, _) in self.options.as_object().into_iter().flatten() {
            if !self.known_keys.contains(&key.as_str()) {
                fail!(
                    InvalidValue,
                    "has no setting \"{key}\"; its settings are: {}",
                    self.known_keys.join(", ")
                );
            }
        }
        if !json::is_strict(&self.written) {
            fail!(
                InvalidValue,
                "a setting is NaN or Infinity; write it as a string"
            );
        }
        Ok(self.written)
    }
}
