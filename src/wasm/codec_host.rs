//! The door to codecs outside this instance: the built-in plug-ins, and users' own.

use super::boundary::{CoreError, from_js, json_to_js, to_js};
use super::scratch::with_scratch;
use crate::codec::{CustomCall, CustomChunk, CustomCodecs, Size};
use crate::dtype::description;
use crate::prelude::*;
use js_sys::Uint8Array;
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

/// One use of an outside codec on one chunk.
#[derive(Tsify, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CodecCall {
    name: String,
    /// The codec's configuration in the array's metadata.
    #[serde(with = "serde_wasm_bindgen::preserve")]
    #[tsify(type = "Record<string, unknown> | null")]
    config: JsValue,
    /// Tells apart two uses of one codec in a chain.
    depth: u32,
    is_encoding: bool,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    #[tsify(type = "Uint8Array")]
    input: Uint8Array,
    /// The chunk's shape and data type where the codec stands in the chain.
    shape: Vec<u64>,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    #[tsify(type = "DataType")]
    dtype: JsValue,
    /// The most bytes that decoding may produce, and whether it must produce just so many.
    most_decoded_bytes: usize,
    is_size_exact: bool,
}

#[wasm_bindgen]
extern "C" {
    /// Gives the codec's output, its refusal, or undefined if the answer is not ready yet.
    #[wasm_bindgen(
        typescript_type = "{ run(call: CodecCall): Uint8Array | CoreError | undefined }"
    )]
    pub type CodecHost;

    #[wasm_bindgen(method, js_name = run)]
    fn answer(this: &CodecHost, call: JsValue) -> JsValue;
}

fn refusal(CoreError { code, message }: CoreError) -> Error {
    let kinds = [
        ErrorKind::InvalidMetadata,
        ErrorKind::Unsupported,
        ErrorKind::LimitExceeded,
    ];
    let kind = kinds.into_iter().find(|kind| kind.code() == code);
    Error {
        kind: kind.unwrap_or(ErrorKind::CorruptChunk),
        message,
    }
}

impl CustomCodecs for CodecHost {
    fn run(&mut self, _: CustomCall) -> Result<Option<Vec<u8>>> {
        unreachable!("the core calls `run_on_chunk`")
    }

    fn run_on_chunk(&mut self, call: CustomCall, chunk: &CustomChunk) -> Result<Option<Vec<u8>>> {
        let call = CodecCall {
            name: call.name.into(),
            config: json_to_js(call.config),
            depth: call.depth,
            is_encoding: call.encode,
            input: call.input.into(),
            shape: chunk.shape.to_vec(),
            dtype: json_to_js(&description::describe(chunk.dtype)),
            most_decoded_bytes: chunk.decoded_size.limit(),
            is_size_exact: matches!(chunk.decoded_size, Size::Exact(_)),
        };
        let answer = self.answer(to_js(&call).into());
        if answer.is_undefined() {
            return Ok(None);
        }
        match answer.dyn_into::<Uint8Array>() {
            Ok(output) => Ok(Some(output.to_vec())),
            Err(error) => Err(refusal(from_js(&Ts::new_unchecked(error)))),
        }
    }

    fn provides_plugin(&self, _: &str) -> bool {
        true
    }
}

#[wasm_bindgen(js_name = setCodecHost)]
pub fn set_codec_host(host: CodecHost) {
    with_scratch(|scratch| scratch.workspace.context.custom = Some(Box::new(host)));
}
