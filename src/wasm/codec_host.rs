//! Calls the codecs that run outside this wasm instance: the package's plug-ins, and the codecs
//! that users register.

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
    /// The most bytes that decoding may produce.
    most_decoded_bytes: usize,
    /// Whether decoding must produce exactly that many bytes.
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

    /// Runs a codec. Returns its output, an error, or undefined if the output is not ready yet.
    #[wasm_bindgen(method, js_name = run)]
    fn answer(this: &CodecHost, call: JsValue) -> JsValue;

    /// Decompresses DEFLATE. Returns the output, an error, or undefined if the output is longer
    /// than `most_bytes`.
    #[wasm_bindgen(method, js_name = inflate)]
    fn inflate_by_plugin(
        this: &CodecHost,
        input: &[u8],
        most_bytes: usize,
        is_bare: bool,
    ) -> JsValue;
}

/// Converts an error that the host has returned. Any code that is not listed means a corrupt chunk.
fn error_from_host(CoreError { code, message }: CoreError) -> Error {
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

/// Reads the host's answer, which is bytes, an error, or undefined (`None`).
fn output_of(answer: JsValue) -> Result<Option<Uint8Array>> {
    if answer.is_undefined() {
        return Ok(None);
    }
    match answer.dyn_into::<Uint8Array>() {
        Ok(output) => Ok(Some(output)),
        Err(error) => Err(error_from_host(from_js(&Ts::new_unchecked(error)))),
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

/// Sets the object through which this instance calls plug-ins and registered codecs.
#[wasm_bindgen(js_name = setCodecHost)]
pub fn set_codec_host(host: CodecHost) {
    with_scratch(|scratch| scratch.workspace.context.custom = Some(Box::new(host)));
}
