//! Decodes chunks, shard indexes and zip entries.
//!
//! JavaScript first copies the bytes into the *stored buffer*; see [`super::scratch`]. A
//! `projection` argument is a [`packed`] chunk projection, which says which elements of the chunk
//! are wanted.

use super::boundary::{to_js, to_lengths};
use super::scratch::{view_of, with_scratch};
use super::{WasmArray, packed};
use crate::codec::checksum::crc32;
use crate::codec::deflate::{Framing, inflate};
use crate::index::{Selection, Selector};
use crate::plan::{ChunkProjection, Plan};
use crate::prelude::*;
use js_sys::Uint8Array;
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

/// Where a shard keeps its index.
#[derive(Tsify, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ShardIndexLayout {
    byte_length: usize,
    is_at_start: bool,
    /// How many inner chunks the shard can hold.
    slot_count: usize,
}

impl WasmArray {
    fn read_projection(&self, projection: &ChunkProjection) -> Result<Uint8Array> {
        with_scratch(|scratch| {
            let elements = scratch
                .workspace
                .read(&self.array, projection, &scratch.stored)?;
            self.present(elements, &mut scratch.output).map(view_of)
        })
    }
}

#[wasm_bindgen]
impl WasmArray {
    /// Returns a projection's elements from the chunk in the stored buffer. It decodes only as much
    /// of the chunk as they need.
    pub fn read(&self, projection: &[f64]) -> Result<Uint8Array> {
        self.read_projection(&packed::unpack_projection(projection))
    }

    /// The key of the stored object that holds the element at `point`.
    #[wasm_bindgen(js_name = keyAt)]
    pub fn key_at(&self, point: &[f64]) -> String {
        let layout = &self.array.layout;
        let positions = layout.objects.axes.iter().zip(to_lengths(point));
        let coordinates: Vec<u64> = positions
            .map(|(edges, position)| edges.locate(position).index)
            .collect();
        layout.keys.key(&coordinates)
    }

    /// The element at `point`, from the stored chunk that holds it.
    #[wasm_bindgen(js_name = readElement)]
    pub fn read_element(&self, point: &[f64]) -> Result<Uint8Array> {
        let selectors = point.iter().map(|&index| Selector::Index(index as i64));
        let selection = Selection::new(&self.array.metadata.shape, selectors.collect())?;
        let mut plan = Plan::new(&self.array, selection)?;
        let task = plan.next().expect("an element lies in an object");
        self.read_projection(&task.parts[0])
    }

    /// Returns another projection's elements without decoding again. The last `read` must have
    /// decoded the whole chunk.
    #[wasm_bindgen(js_name = readAgain)]
    pub fn read_again(&self, projection: &[f64]) -> Result<Uint8Array> {
        let projection = packed::unpack_projection(projection);
        with_scratch(|scratch| {
            let elements = scratch
                .workspace
                .reread(&self.array, &projection, &scratch.stored)?;
            self.present(elements, &mut scratch.output).map(view_of)
        })
    }

    /// Decodes the whole chunk in the stored buffer. The elements keep their stored data type and
    /// their stored order of axes.
    pub fn decode(&self, projection: &[f64]) -> Result<Uint8Array> {
        let projection = packed::unpack_projection(projection);
        with_scratch(|scratch| {
            scratch
                .workspace
                .decode(&self.array, &projection, &scratch.stored)
                .map(view_of)
        })
    }

    /// Returns a projection's elements from a chunk that is already decoded. The stored buffer must
    /// hold the output of `decode`.
    pub fn extract(&self, projection: &[f64]) -> Result<Uint8Array> {
        let projection = packed::unpack_projection(projection);
        with_scratch(|scratch| {
            let elements = scratch
                .workspace
                .extract(&self.array, &projection, &scratch.stored)?;
            self.present(elements, &mut scratch.output).map(view_of)
        })
    }

    /// The packed byte ranges of the decoded chunk that hold a projection's elements. An empty list
    /// means that the whole chunk is needed.
    #[wasm_bindgen(js_name = byteRanges)]
    pub fn byte_ranges(&self, projection: &[f64]) -> Vec<f64> {
        let ranges = packed::unpack_projection(projection).byte_ranges(self.array.elements);
        let ranges = ranges.unwrap_or_default().into_iter();
        packed::pack_ranges(&mut ranges.map(|range| range.start as u64..range.end as u64))
    }

    /// Where a shard of this shape keeps its index.
    #[wasm_bindgen(js_name = shardIndexLayout)]
    pub fn shard_index_layout(&self, shard_shape: &[f64]) -> Result<Ts<ShardIndexLayout>> {
        let index = self.array.shard_index(&to_lengths(shard_shape))?;
        Ok(to_js(&ShardIndexLayout {
            byte_length: index.size,
            is_at_start: index.at_start,
            slot_count: index.slots(),
        }))
    }

    /// Decodes the shard index in the stored buffer, and returns the packed byte range of each
    /// inner chunk. An absent chunk has -1 for its start and its end.
    #[wasm_bindgen(js_name = decodeShardIndex)]
    pub fn decode_shard_index(&self, shard_shape: &[f64]) -> Result<Vec<f64>> {
        let index = self.array.shard_index(&to_lengths(shard_shape))?;
        let entries =
            with_scratch(|scratch| index.decode(&scratch.stored, &mut scratch.workspace.context))?;
        let mut words = Vec::with_capacity(2 * entries.len());
        for entry in entries {
            words.extend(entry.map_or([-1.0; 2], |range| [range.start as f64, range.end as f64]));
        }
        Ok(words)
    }
}

/// The content of the zip entry in the stored buffer, checked against its size and CRC.
#[wasm_bindgen]
pub fn unzip(is_deflated: bool, size: f64, crc: u32) -> Result<Uint8Array> {
    let size = size as usize;
    with_scratch(|scratch| {
        let context = &mut scratch.workspace.context;
        let mut content = &scratch.stored[..];
        if is_deflated {
            let inflated = scratch.values.resize(size)?;
            let length = inflate(content, inflated, Framing::Bare, context)?;
            content = &inflated[..length.unwrap_or(0)];
        }
        if content.len() != size || crc32(content, context) != crc {
            fail!(
                CorruptChunk,
                "the zip entry does not match its size or checksum"
            );
        }
        Ok(view_of(content))
    })
}
