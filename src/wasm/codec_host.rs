//! The door to codecs outside this instance: the built-in plug-ins, and users' own.

use super::boundary::{CoreError, from_js, json_to_js, to_js};
use super::scratch::with_scratch;
use crate::codec::deflate::Framing;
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
    #[wasm_bindgen(
        typescript_type = "{ run(call: CodecCall): Uint8Array | CoreError | undefined; \
        inflate?(input: Uint8Array, mostBytes: number, isBare: boolean): \
        Uint8Array | CoreError | undefined }"
    )]
    pub type CodecHost;

    /// Gives the codec's output, its refusal, or undefined if the answer is not ready yet.
    #[wasm_bindgen(method, js_name = run)]
    fn answer(this: &CodecHost, call: JsValue) -> JsValue;

    /// Gives the output, a refusal, or undefined if the output is longer than `most_bytes`.
    #[wasm_bindgen(method, js_name = inflate)]
    fn inflate_by_plugin(
        this: &CodecHost,
        input: &[u8],
        most_bytes: usize,
        is_bare: bool,
    ) -> JsValue;
}

fn refusal(CoreError { code, message }: CoreError) -> Error {
    let kinds = [
        ErrorKind::InvalidMetadata,
        ErrorKind::Unsupported,
        ErrorKind::LimitExceeded,
        ErrorKind::Pending,
    ];
    let kind = kinds.into_iter().find(|kind| kind.code() == code);
    Error {
        kind: kind.unwrap_or(ErrorKind::CorruptChunk),
        message,
    }
}

/// The bytes that the host has answered with, if any, or its refusal.
fn output_of(answer: JsValue) -> Result<Option<Uint8Array>> {
    if answer.is_undefined() {
        return Ok(None);
    }
    match answer.dyn_into::<Uint8Array>() {
        Ok(output) => Ok(Some(output)),
        Err(error) => Err(refusal(from_js(&Ts::new_unchecked(error)))),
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
        Ok(output_of(answer)?.map(|output| output.to_vec()))
    }

    fn provides_plugin(&self, _: &str) -> bool {
        true
    }

    fn inflate(
        &mut self,
        input: &[u8],
        output: &mut [u8],
        framing: Framing,
    ) -> Result<Option<usize>> {
        let is_bare = matches!(framing, Framing::Bare);
        let answer = self.inflate_by_plugin(input, output.len(), is_bare);
        let Some(inflated) = output_of(answer)? else {
            return Ok(None);
        };
        let length = inflated.length() as usize;
        inflated.copy_to(&mut output[..length]);
        Ok(Some(length))
    }
}

/// Whether this build has a DEFLATE decoder. If not, it calls the host's `inflate`.
#[wasm_bindgen(js_name = hasDeflate)]
pub fn has_deflate() -> bool {
    !cfg!(deflate_plugin)
}

#[wasm_bindgen(js_name = setCodecHost)]
pub fn set_codec_host(host: CodecHost) {
    with_scratch(|scratch| scratch.workspace.context.custom = Some(Box::new(host)));
}
