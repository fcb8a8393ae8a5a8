//! Decoding chunks and shard indexes.

use super::values::{lengths, to_js};
use super::{Compiled, words};
use crate::codec::{CustomCall, CustomCodecs, inflate_bare};
use crate::prelude::*;
use crate::{Workspace, json};
use core::cell::RefCell;
use js_sys::{Function, Uint8Array};
use wasm_bindgen::prelude::*;

#[derive(Default)]
pub(super) struct Bench {
    pub workspace: Workspace,
    /// A stored chunk, and values to write.
    pub inputs: [Buffer; 2],
    presented: [Buffer; 2],
}

std::thread_local! {
    static BENCH: RefCell<Bench> = RefCell::default();
}

pub(super) fn with_bench<T>(job: impl FnOnce(&mut Bench) -> T) -> T {
    BENCH.with_borrow_mut(job)
}

pub(super) fn view(bytes: &[u8]) -> Uint8Array {
    // SAFETY: the bytes are in the bench, which only another call can change or move, and the caller
    // uses a view before it makes another call.
    unsafe { Uint8Array::view(bytes) }
}

/// Sizes one of the two input buffers, and returns it to be filled.
#[wasm_bindgen]
pub fn input(which: usize, length: f64) -> Result<Uint8Array> {
    with_bench(|bench| {
        bench.inputs[which]
            .resize(length as usize)
            .map(|bytes| view(bytes))
    })
}

/// The content of the zip entry in input 0, checked against its size and CRC.
#[wasm_bindgen]
pub fn unzip(deflated: bool, size: f64, crc: u32) -> Result<Uint8Array> {
    with_bench(
        |Bench {
             inputs: [entry, inflated],
             ..
         }| {
            let whole = !deflated
                || inflate_bare(entry, inflated.resize(size as usize)?)? == Some(size as usize);
            let content = if deflated { inflated } else { entry };
            if !whole || content.len() != size as usize || zlib_rs::crc32::crc32(0, content) != crc
            {
                fail!(
                    CorruptChunk,
                    "the zip entry does not match its size or checksum"
                );
            }
            Ok(view(content))
        },
    )
}

struct Host(Function);

impl CustomCodecs for Host {
    fn run(&mut self, call: CustomCall) -> Result<Option<Vec<u8>>> {
        let members = [
            ("name", call.name.into()),
            ("config", call.config.clone()),
            ("depth", call.depth.into()),
            ("encode", call.encode.into()),
        ];
        match self.0.call2(
            &JsValue::NULL,
            &to_js(&json::object(members)),
            &Uint8Array::from(call.input),
        ) {
            Ok(answer) => Ok(answer.dyn_ref().map(Uint8Array::to_vec)),
            Err(_) => fail!(Unsupported, "could not be called"),
        }
    }
}

/// Sets the function that answers for custom codecs.
#[wasm_bindgen(js_name = setHost)]
pub fn set_host(host: Function) {
    with_bench(|bench| bench.workspace.context.custom = Some(Box::new(Host(host))));
}

#[wasm_bindgen]
impl Compiled {
    /// The part's elements from input 0, which holds a stored chunk or, if `decoded`, the output of `decode`.
    /// With `again`, the last call was for a whole cover of the same chunk.
    pub fn read(&self, part: &[f64], decoded: bool, again: bool) -> Result<Uint8Array> {
        with_bench(
            |Bench {
                 workspace,
                 inputs: [chunk, _],
                 presented,
             }| {
                let part = words::to_part(part);
                let packed = match (decoded, again) {
                    (true, _) => workspace.extract(&self.array, &part, chunk),
                    (_, true) => workspace.reread(&self.array, &part, chunk),
                    _ => workspace.read(&self.array, &part, chunk),
                };
                self.form.present(packed?, presented).map(view)
            },
        )
    }

    /// The whole of the stored chunk in input 0.
    pub fn decode(&self, part: &[f64]) -> Result<Uint8Array> {
        with_bench(|bench| {
            bench
                .workspace
                .decode(&self.array, &words::to_part(part), &bench.inputs[0])
                .map(view)
        })
    }

    /// The starts and ends of the bytes of the decoded chunk that a part needs; empty for all of them.
    #[wasm_bindgen(js_name = byteRanges)]
    pub fn byte_ranges(&self, part: &[f64]) -> Vec<f64> {
        let ranges = words::to_part(part)
            .byte_ranges(self.array.elements)
            .unwrap_or_default();
        ranges
            .iter()
            .flat_map(|range| [range.start as f64, range.end as f64])
            .collect()
    }

    /// `[size in bytes, whether it is at the start, slots]` of the index of a shard of this shape.
    #[wasm_bindgen(js_name = indexLayout)]
    pub fn index_layout(&self, shape: &[f64]) -> Result<Vec<f64>> {
        let index = self.array.shard_index(&lengths(shape))?;
        Ok(vec![
            index.size as f64,
            index.at_start.into(),
            index.slots() as f64,
        ])
    }

    /// The start and end of each inner chunk, or -1 for both, from the index in input 0.
    #[wasm_bindgen(js_name = decodeIndex)]
    pub fn decode_index(&self, shape: &[f64]) -> Result<Vec<f64>> {
        let index = self.array.shard_index(&lengths(shape))?;
        let entries =
            with_bench(|bench| index.decode(&bench.inputs[0], &mut bench.workspace.context))?;
        Ok(entries
            .into_iter()
            .flat_map(|entry| {
                entry.map_or([-1.0; 2], |range| [range.start as f64, range.end as f64])
            })
            .collect())
    }
}
