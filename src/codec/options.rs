//! Reading a codec's configuration.

use crate::json::{self, Value};
use crate::prelude::*;

/// A setting that only encoding uses. A bad one gives the default, so that the data can still be read.
#[cfg(feature = "encode")]
pub fn setting(config: &Value, key: &str, default: i32) -> i32 {
    json::member(config, key)
        .and_then(json::integer)
        .and_then(|value| value.try_into().ok())
        .unwrap_or(default)
}

pub fn number(config: &Value, key: &str) -> Result<f64> {
    let value = json::required(config, key)?;
    json::float(value)
        .ok_or_else(|| error!(InvalidMetadata, "\"{key}\" must be a number, not {value}"))
}

/// The position in `choices` of a setting, which defaults to the first.
pub fn choice(config: &Value, key: &str, choices: &[&str]) -> Result<usize> {
    let Some(value) = json::member(config, key) else {
        return Ok(0);
    };
    let found = choices
        .iter()
        .position(|&choice| value.as_str() == Some(choice));
    found.ok_or_else(|| {
        error!(
            InvalidMetadata,
            "\"{key}\" must be one of {}, not {value}",
            choices.join(", ")
        )
    })
}
