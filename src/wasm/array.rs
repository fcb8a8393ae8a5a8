//! An array inside an instance, with the layout in which the caller sees its elements.

use super::boundary::{from_js, json_to_js, parse_argument, to_js};
use super::conversion::{Conversion, ConversionSpec};
use super::metadata::CoreLimits;
use super::scratch::OutputBuffers;
use crate::Array;
use crate::dtype::{DataType, ElementLayout, description};
use crate::metadata::Node;
use crate::plan::Footprint;
use crate::prelude::*;
use js_sys::Uint8Array;
use serde::{Deserialize, Serialize};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

/// All that any thread needs to build a `WasmArray`.
#[derive(Tsify, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ArraySpec {
    /// The array's metadata without its attributes.
    layout_json: String,
    /// The JSON of null for all fields, of one field's name, or of a list of names.
    fields_json: String,
    /// Whether floats of fewer than 32 bits become float32.
    widen_floats: bool,
    #[tsify(optional)]
    conversion: Option<ConversionSpec>,
    /// Names for its axes, in place of any that the metadata has.
    #[tsify(optional)]
    implied_names: Option<Vec<String>>,
    /// The codecs that were given to `registerCodec`, as [`Array::new`] takes them.
    custom_codecs: Vec<String>,
    limits: CoreLimits,
}

/// How an array is stored.
#[derive(Tsify, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ArrayDescription {
    shape: Vec<u64>,
    /// The unit of decoding. On a rectilinear grid, the longest edge along each axis.
    chunks: Vec<u64>,
    #[tsify(optional)]
    shards: Option<Vec<u64>>,
    #[tsify(optional, type = "(string | undefined)[]")]
    dimension_names: Option<Vec<Option<String>>>,
    /// One stored element, which is zeros if the metadata has no fill value.
    #[serde(with = "serde_wasm_bindgen::preserve")]
    #[tsify(type = "Uint8Array")]
    fill: Uint8Array,
    has_fill: bool,
    has_regular_grid: bool,
    /// Whether stored objects are shards whose chunks are planned and decoded one by one.
    is_sharded: bool,
    /// Whether chunks are stored element for element, so that parts can be read by range.
    is_plain: bool,
    /// The bytes of an element in a decoded chunk.
    stored_size: usize,
    /// How many codecs change a chunk's bytes.
    codec_count: usize,
    /// The read-only codecs that it needs, which are downloads of their own.
    plugin_codecs: Vec<&'static str>,
    /// Whether the metadata names DEFLATE. A Blosc chunk may use it even if not.
    uses_deflate: bool,
    /// The codecs from `registerCodec` that it needs.
    custom_codecs: Vec<String>,
    /// Whether a codec can refuse a value that the data type holds.
    refuses_values: bool,
    footprint: ArrayFootprint,
}

/// What an array's parts count for in a memory budget, in bytes.
#[derive(Tsify, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ArrayFootprint {
    pub element: f64,
    /// The most that is decoded at once.
    pub chunk: f64,
    /// A whole stored object: a shard, or else a chunk.
    pub object: f64,
    /// The index of a shard, while the shard is taken apart or put together.
    pub index: f64,
    /// Writing a whole object.
    pub replacing: f64,
    /// Changing part of an object.
    pub modifying: f64,
}

/// The elements that reading gives, or that writing takes.
#[derive(Tsify, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ElementDescription {
    #[serde(with = "serde_wasm_bindgen::preserve")]
    #[tsify(type = "DataType")]
    dtype: JsValue,
    /// The axes that a lone sub-array field adds.
    field_shape: Vec<u64>,
    /// The bytes of a packed element.
    size: usize,
    /// What an element counts for in a memory budget.
    budgeted_size: u64,
    has_all_fields: bool,
    /// Whether they are just the bytes that a chunk is stored as, and so need no decoding.
    is_as_stored: bool,
}

#[wasm_bindgen]
pub struct WasmArray {
    pub(super) array: Array,
    pub(super) layout: ElementLayout,
    conversion: Option<Conversion>,
}

impl WasmArray {
    fn is_as_stored(&self) -> bool {
        // A boolean may be stored as any byte but 0, and is read as 1.
        let is_presented_as_is = self.layout.is_identity() && self.layout.dtype != DataType::Bool;
        self.array.codec_count() == 0 && is_presented_as_is && self.conversion.is_none()
    }

    /// Turns packed stored elements into those that the caller asked for.
    pub(super) fn present<'a>(
        &self,
        stored: &'a [u8],
        buffers: &'a mut OutputBuffers,
    ) -> Result<&'a [u8]> {
        let elements = self.layout.present(stored, &mut buffers.layout)?;
        match &self.conversion {
            Some(conversion) => conversion.apply(elements, &mut buffers.converted),
            None => Ok(elements),
        }
    }
}

#[wasm_bindgen]
impl WasmArray {
    #[wasm_bindgen(constructor)]
    pub fn new(spec: Ts<ArraySpec>) -> Result<WasmArray> {
        let spec = from_js(&spec);
        let node = Node::from_layout_json(parse_argument(&spec.layout_json)?)?;
        let limits = spec.limits.into();
        let mut array = node
            .array_within(&limits)
            .and_then(|metadata| Array::within(metadata, spec.custom_codecs, &limits))
            .map_err(|error| error.with_context(node.file_name()))?;
        if let Some(names) = spec.implied_names
            && names.len() == array.metadata.shape.len()
        {
            array.metadata.dimension_names = Some(names.into_iter().map(Some).collect());
        }
        let fields = parse_argument(&spec.fields_json)?;
        let layout = ElementLayout::new(&array.metadata.dtype, &fields, spec.widen_floats)?;
        let conversion = spec.conversion.map(Conversion::new).transpose()?;
        Ok(Self {
            array,
            layout,
            conversion,
        })
    }

    pub fn describe(&self) -> Result<Ts<ArrayDescription>> {
        let array = &self.array;
        let metadata = &array.metadata;
        let (chunks, shards) = array.chunks_and_shards()?;
        let footprint = Footprint::of(array);
        let outside_codecs = array.outside_codecs();
        Ok(to_js(&ArrayDescription {
            shape: metadata.shape.clone(),
            chunks,
            shards,
            dimension_names: metadata.dimension_names.clone(),
            fill: metadata.fill[..].into(),
            has_fill: metadata.has_fill,
            has_regular_grid: metadata.grid.regular,
            is_sharded: array.is_sharded(),
            is_plain: array.is_plain(),
            stored_size: array.elements.size,
            codec_count: array.codec_count(),
            plugin_codecs: outside_codecs.rare,
            uses_deflate: array.uses_deflate(),
            custom_codecs: outside_codecs.custom,
            refuses_values: array.traits().refuses_values,
            footprint: ArrayFootprint {
                element: footprint.element as f64,
                chunk: footprint.chunk as f64,
                object: footprint.object as f64,
                index: footprint.index as f64,
                replacing: footprint.replacing() as f64,
                modifying: footprint.modifying() as f64,
            },
        }))
    }

    #[wasm_bindgen(js_name = describeElements)]
    pub fn describe_elements(&self) -> Ts<ElementDescription> {
        let (dtype, size) = match &self.conversion {
            Some(conversion) => (conversion.dtype(), conversion.dtype().size()),
            None => (&self.layout.dtype, self.layout.size()),
        };
        to_js(&ElementDescription {
            dtype: json_to_js(&description::describe(dtype)),
            field_shape: self.layout.shape.clone(),
            size,
            budgeted_size: Footprint::of_element(dtype, size),
            has_all_fields: self.layout.is_whole(),
            is_as_stored: self.is_as_stored(),
        })
    }

    /// One stored element, such as the fill value, as reading would give it.
    #[wasm_bindgen(js_name = presentElement)]
    pub fn present_element(&self, stored: &[u8]) -> Result<Uint8Array> {
        Ok(self.present(stored, &mut OutputBuffers::default())?.into())
    }

    /// The place in the grid of the object with this key, or undefined if the key is no object's.
    #[wasm_bindgen(js_name = chunkCoords)]
    pub fn chunk_coords(&self, key: &str) -> Option<Vec<f64>> {
        let rank = self.array.metadata.shape.len();
        let coordinates = self.array.layout.keys.coordinates(key, rank)?;
        Some(
            coordinates
                .into_iter()
                .map(|coordinate| coordinate as f64)
                .collect(),
        )
    }
}
