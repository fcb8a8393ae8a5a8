//! Helpers that read single settings from a codec's JSON configuration.

use crate::json::{self, Value};
use crate::prelude::*;

/// Reads an integer that only encoding uses. A missing or bad one gives the default, so that the
/// data can still be read.
#[cfg(feature = "encode")]
pub fn lenient_integer(config: &Value, key: &str, default: i32) -> i32 {
    json::member(config, key)
        .and_then(json::integer)
        .and_then(|value| value.try_into().ok())
        .unwrap_or(default)
}

/// Reads a number that must be there.
pub fn required_number(config: &Value, key: &str) -> Result<f64> {
    let value = json::required(config, key)?;
    json::float(value)
        .ok_or_else(|| error!(InvalidMetadata, "\"{key}\" must be a number, not {value}"))
}

/// Reads a whole number of 0 or more.
pub fn length(config: &Value, key: &str, default: u64) -> Result<u64> {
    match json::member(config, key) {
        Some(value) => json::length(value, key),
        None => Ok(default),
    }
}

/// Reads a setting that is one of several names, and returns the value that is paired with that
/// name. The first pair is the default.
pub fn choice<T: Copy, const N: usize>(
    config: &Value,
    key: &str,
    choices: [(&str, T); N],
) -> Result<T> {
    let index = index_of_choice(config, key, &choices.map(|(name, _)| name))?;
    let (_, value) = choices[index];
    Ok(value)
}

/// The part of [`choice`] that is not generic, and so is compiled only once.
fn index_of_choice(config: &Value, key: &str, names: &[&str]) -> Result<usize> {
    let Some(value) = json::member(config, key) else {
        return Ok(0);
    };
    match names.iter().position(|&name| value.as_str() == Some(name)) {
        Some(index) => Ok(index),
        None => fail!(
            InvalidMetadata,
            "\"{key}\" must be one of {}, not {value}",
            names.join(", ")
        ),
    }
}
