//! Reads strings that are stored as their places in a list of labels, counted from 1. The number 0
//! stands for the empty string.
//!
//! - Specification: <https://numcodecs.readthedocs.io/en/stable/filter/categorize.html>
//! - Names: `categorize`

use super::elements::ElementWriter;
use crate::codec::Size;
use crate::dtype::Numeric;
use crate::json::{self, Value};
use crate::prelude::*;

/// Decodes a `categorize` chunk into `output`, and fails if it holds more than `size` allows.
/// Python objects are given as the `vlen-utf8` codec stores them.
pub fn decode_categorize(
    config: &Value,
    input: &[u8],
    output: &mut Buffer,
    size: Size,
) -> Result<()> {
    let labels = json::list(json::required(config, "labels")?, "labels")?;
    let code_type = Numeric::parse(json::member(config, "astype").unwrap_or(&"u1".into()))?;
    if !input.len().is_multiple_of(code_type.size) {
        fail!(CorruptChunk, "ends in the middle of a number");
    }
    let mut writer = ElementWriter::new(json::required(config, "dtype")?, output, size)?;
    for bytes in input.chunks_exact(code_type.size) {
        let code = code_type.load(bytes).float();
        let place = code as usize;
        if place as f64 != code || place > labels.len() {
            let count = labels.len();
            fail!(CorruptChunk, "holds {code}, but there are {count} labels");
        }
        match place {
            0 => writer.push(&Value::Null)?,
            _ => writer.push(&labels[place - 1])?,
        }
    }
    Ok(())
}
