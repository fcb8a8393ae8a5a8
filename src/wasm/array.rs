//! [`WasmArray`], which is JavaScript's handle on an array, and the structs that describe it.
//!
//! Its methods for planning, reading and writing are in `plans.rs`, `chunks.rs` and `writing.rs`.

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
    /// The fields to read or write, as JSON: null for all of them, one name, or a list of names.
    fields_json: String,
    /// Whether floats of fewer than 32 bits become float32.
    widen_floats: bool,
    #[tsify(optional)]
    conversion: Option<ConversionSpec>,
    /// Names for the array's axes, which replace any in the metadata. They are ignored unless there
    /// is one for each axis.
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
    /// The built-in codecs that the array needs and that are downloaded separately, as plug-ins.
    plugin_codecs: Vec<&'static str>,
    /// Whether the metadata names DEFLATE. If it does not, the header of a Blosc chunk still may.
    uses_deflate: bool,
    /// The codecs from `registerCodec` that the array needs.
    custom_codecs: Vec<String>,
    /// Whether a codec can refuse a value that the data type holds.
    refuses_values: bool,
    footprint: ArrayFootprint,
}

/// How many bytes a memory budget reserves for each part of an array.
#[derive(Tsify, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ArrayFootprint {
    /// The size of one element.
    pub element: f64,
    /// The size of the largest chunk, once it is decoded.
    pub chunk: f64,
    /// The size of a whole stored object, which is a shard or else a chunk.
    pub object: f64,
    /// The memory that a shard's index takes while the shard is read or written.
    pub index: f64,
    /// The memory that is needed to write a whole object.
    pub replacing: f64,
    /// The memory that is needed to change part of an object.
    pub modifying: f64,
}

/// The elements that reading gives, or that writing takes.
#[derive(Tsify, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ElementDescription {
    #[serde(with = "serde_wasm_bindgen::preserve")]
    #[tsify(type = "DataType")]
    dtype: JsValue,
    /// The axes that are added to the result when a sub-array field is selected on its own.
    field_shape: Vec<u64>,
    /// The bytes of a packed element.
    size: usize,
    /// How many bytes a memory budget reserves for an element.
    budgeted_size: u64,
    has_all_fields: bool,
    /// Whether the stored bytes of a chunk are these elements already, and so need no decoding.
    is_as_stored: bool,
}

/// An array with its codecs built, and the form in which the caller reads and writes its elements.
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
    /// Parses the metadata and builds the codecs. Fails if the array is invalid or beyond the
    /// limits.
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

    /// Says how the array is stored.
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

    /// Says what elements reading gives and writing takes.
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

    /// Converts one stored element, such as the fill value, to the form that reading gives.
    #[wasm_bindgen(js_name = presentElement)]
    pub fn present_element(&self, stored: &[u8]) -> Result<Uint8Array> {
        Ok(self.present(stored, &mut OutputBuffers::default())?.into())
    }

    /// The grid coordinates of the stored object with this key, or undefined if the key is not a
    /// chunk key of this array.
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
