//! An array, seen in one form.

use super::values::{argument, record, strings, to_js, to_limits};
use crate::Array;
use crate::dtype::{ElementLayout, Float, description};
use crate::index::product;
use crate::json::{self, Value};
use crate::metadata::Node;
use crate::prelude::*;
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Compiled {
    pub(super) array: Array,
    pub(super) form: ElementLayout,
}

#[wasm_bindgen]
impl Compiled {
    /// `recipe` is the JSON of `{ essence, custom, fields, widen, limits }`.
    #[wasm_bindgen(constructor)]
    pub fn new(recipe: &str) -> Result<Compiled> {
        let recipe = argument(recipe)?;
        let node = Node::from_essence(argument(
            json::text(&recipe, "essence").unwrap_or_default(),
        )?)?;
        let limits = to_limits(&json::lengths(&recipe["limits"], "").unwrap_or_default());
        let array = node
            .array_within(&limits)
            .and_then(|metadata| Array::within(metadata, strings(&recipe["custom"]), &limits));
        let array = array.map_err(|error| error.with_context(node.file_name()))?;
        Ok(Self {
            form: ElementLayout::new(
                &array.metadata.dtype,
                &recipe["fields"],
                recipe["widen"] == true,
            )?,
            array,
        })
    }

    /// See `Description` in `js/engine/core-types.ts`.
    pub fn describe(&self) -> Result<JsValue> {
        let Self { array, form } = self;
        let (metadata, traits, (chunks, shards)) =
            (&array.metadata, array.traits(), array.chunks_and_shards()?);
        let bytes = |shape: &[u64]| {
            Value::from(
                product(shape)
                    .saturating_mul(array.elements.size as u64)
                    .min(json::MAX_LENGTH),
            )
        };
        let members = [
            ("shape", json::from_lengths(&metadata.shape)),
            ("chunks", json::from_lengths(&chunks)),
            (
                "shards",
                shards.map_or(Value::Null, |shards| json::from_lengths(&shards)),
            ),
            (
                "dimensionNames",
                metadata
                    .dimension_names
                    .as_ref()
                    .map_or(Value::Null, |names| names.iter().cloned().collect()),
            ),
            ("dtype", description::describe(&form.dtype)),
            ("fieldShape", json::from_lengths(&form.shape)),
            ("size", form.size().into()),
            ("storedSize", array.elements.size.into()),
            ("objectBytes", bytes(&metadata.grid.largest())),
            ("hasFill", metadata.has_fill.into()),
            ("allFields", form.is_whole().into()),
            ("regular", metadata.grid.regular.into()),
            ("sharded", array.is_sharded().into()),
            ("plain", array.is_plain().into()),
            ("rare", traits.rare.map_or(Value::Null, Value::from)),
            ("custom", traits.custom.into()),
            ("refusesValues", traits.refuses_values.into()),
        ];
        let fill = Uint8Array::from(form.present(&metadata.fill, &mut Default::default())?);
        Ok(record(
            &mut members
                .iter()
                .map(|(name, value)| (*name, to_js(value)))
                .chain([("fill", fill.into())]),
        ))
    }
}

pub(super) fn float_named(name: &str) -> Result<Float> {
    Float::named(name.trim_start_matches("complex_"))
        .ok_or_else(|| error!(InvalidValue, "{name} is not a float type"))
}

/// Narrow floats of the named type, as the bytes of float32.
#[wasm_bindgen]
pub fn widen(name: &str, codes: &[u8]) -> Result<Uint8Array> {
    let mut wide = Buffer::default();
    float_named(name)?.widen(codes, &mut wide)?;
    Ok(Uint8Array::from(&wide[..]))
}
