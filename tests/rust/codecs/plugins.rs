//! Custom codecs, and the plug-ins that stand in for rare codecs.

use std::cell::RefCell;
use std::rc::Rc;
use zarr_wasm::codec::{
    Context, CustomCall, CustomChunk, CustomCodecs, Size, array_to_bytes_codec,
};
use zarr_wasm::dtype::DataType;
use zarr_wasm::metadata::ArrayMetadata;
use zarr_wasm::{Array, Buffer, ErrorKind, Result, json};

const CHUNK_SHAPE: [u64; 2] = [2, 3];
/// The bytes of one chunk of `array_with`.
const CHUNK: [u8; 12] = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12];

/// An array of `uint16` with one chunk. `codecs` is the inside of its v3 codec list.
fn array_with(codecs: &str, custom: &[&str]) -> Array {
    let document = format!(
        r#"{{"zarr_format": 3, "node_type": "array", "shape": [2, 3], "data_type": "uint16",
            "chunk_grid": {{"name": "regular", "configuration": {{"chunk_shape": [2, 3]}}}},
            "chunk_key_encoding": "default", "fill_value": 0, "codecs": [{codecs}]}}"#
    );
    let metadata = ArrayMetadata::parse(&json::parse(document.as_bytes()).unwrap()).unwrap();
    let custom = custom.iter().map(|name| name.to_string()).collect();
    Array::new(metadata, custom).unwrap()
}

/// A sharding codec with one inner chunk and an index that has no checksum.
fn shard_of(codecs: &str) -> String {
    format!(
        r#"{{"name": "sharding_indexed", "configuration":
            {{"chunk_shape": [2, 3], "codecs": [{codecs}], "index_codecs": ["bytes"]}}}}"#
    )
}

fn context_with(codecs: impl CustomCodecs + 'static) -> Context {
    let mut context = Context::default();
    context.custom = Some(Box::new(codecs));
    context
}

fn decode(array: &Array, stored: &[u8], context: &mut Context) -> Result<Vec<u8>> {
    let pipeline = array.pipeline(&CHUNK_SHAPE)?;
    let mut buffer = Buffer::default();
    let decoded = pipeline.decode(stored, &mut buffer, None, context)?;
    Ok(decoded.to_vec())
}

/// What one call of `run_on_chunk` was told.
#[derive(Debug, PartialEq)]
struct RecordedCall {
    name: String,
    depth: u32,
    encode: bool,
    shape: Vec<u64>,
    dtype: DataType,
    decoded_size: Size,
}

/// Offers every plug-in, records each call and answers with the input.
#[derive(Clone, Default)]
struct Recorder {
    calls: Rc<RefCell<Vec<RecordedCall>>>,
}

impl CustomCodecs for Recorder {
    fn run(&mut self, _: CustomCall) -> Result<Option<Vec<u8>>> {
        panic!("the crate calls run_on_chunk, not run")
    }

    fn run_on_chunk(&mut self, call: CustomCall, chunk: &CustomChunk) -> Result<Option<Vec<u8>>> {
        self.calls.borrow_mut().push(RecordedCall {
            name: call.name.into(),
            depth: call.depth,
            encode: call.encode,
            shape: chunk.shape.to_vec(),
            dtype: chunk.dtype.clone(),
            decoded_size: chunk.decoded_size,
        });
        Ok(Some(call.input.to_vec()))
    }

    fn provides_plugin(&self, _: &str) -> bool {
        true
    }
}

/// Implements only `run`, and reverses the bytes.
struct Reverser;

impl CustomCodecs for Reverser {
    fn run(&mut self, call: CustomCall) -> Result<Option<Vec<u8>>> {
        Ok(Some(call.input.iter().rev().copied().collect()))
    }
}

#[test]
fn a_custom_codec_may_implement_only_run() {
    let array = array_with(r#""bytes", "reverse""#, &["reverse"]);
    let reversed: Vec<u8> = CHUNK.into_iter().rev().collect();
    let decoded = decode(&array, &reversed, &mut context_with(Reverser));
    assert_eq!(decoded.unwrap(), CHUNK);
}

#[test]
fn a_custom_codec_is_told_about_the_chunk_where_it_stands() {
    let transpose = r#"{"name": "transpose", "configuration": {"order": [1, 0]}}"#;
    let array = array_with(&format!(r#"{transpose}, "bytes", "mine""#), &["mine"]);
    let recorder = Recorder::default();
    let mut context = context_with(recorder.clone());
    let pipeline = array.pipeline(&CHUNK_SHAPE).unwrap();
    let mut buffer = Buffer::default();
    let stored = pipeline.encode(&CHUNK, &mut buffer, &mut context).unwrap();
    decode(&array, stored, &mut context).unwrap();

    let expected = [true, false].map(|encode| RecordedCall {
        name: "mine".into(),
        depth: 2,
        encode,
        shape: vec![3, 2],
        dtype: DataType::UInt(2),
        decoded_size: Size::Exact(CHUNK.len()),
    });
    assert_eq!(*recorder.calls.borrow(), expected);
}

#[test]
fn an_array_to_bytes_codec_gets_little_endian_elements_wherever_it_stands() {
    let entry = array_to_bytes_codec("mine");
    let after_big_endian = r#"{"name": "bytes", "configuration": {"endian": "big"}}, "mine""#;
    for codecs in [r#""mine""#, after_big_endian] {
        let array = array_with(codecs, &[&entry]);
        let mut context = context_with(Recorder::default());
        let pipeline = array.pipeline(&CHUNK_SHAPE).unwrap();
        let mut buffer = Buffer::default();
        let stored = pipeline.encode(&CHUNK, &mut buffer, &mut context).unwrap();
        assert_eq!(stored, CHUNK);
        assert_eq!(decode(&array, &CHUNK, &mut context).unwrap(), CHUNK);
    }
}

#[test]
fn an_image_codec_is_decoded_only_by_a_plugin() {
    let array = array_with(r#""imagecodecs_png""#, &[]);
    assert_eq!(array.plugin_codecs(), ["imagecodecs_png"]);
    let decoded = decode(&array, &CHUNK, &mut context_with(Recorder::default()));
    assert_eq!(decoded.unwrap(), CHUNK);
    let error = decode(&array, &CHUNK, &mut Context::default()).unwrap_err();
    assert_eq!(error.kind, ErrorKind::Unsupported);
    assert_eq!(error.message, "imagecodecs_png: needs a plug-in");
}

#[test]
fn plugin_codecs_names_each_rare_codec_once_at_any_depth() {
    let inner = shard_of(r#""numcodecs.pcodec", "numcodecs.bz2""#);
    let outer = shard_of(&format!(r#"{inner}, "lzma", "bz2""#));
    let array = array_with(&outer, &[]);
    assert_eq!(array.plugin_codecs(), ["pcodec", "bz2", "lzma"]);
}

#[test]
fn plugin_codecs_leaves_out_common_and_replaced_codecs() {
    let array = array_with(r#""bytes", "zstd", "numcodecs.bz2""#, &["bz2"]);
    assert!(array.plugin_codecs().is_empty());
}

#[test]
fn a_rare_codec_cannot_be_written_even_with_a_plugin() {
    let array = array_with(r#""bytes", "bz2""#, &[]);
    let pipeline = array.pipeline(&CHUNK_SHAPE).unwrap();
    let mut context = context_with(Recorder::default());
    let mut buffer = Buffer::default();
    let outcome = pipeline.encode(&CHUNK, &mut buffer, &mut context);
    let error = outcome.unwrap_err();
    assert_eq!(error.kind, ErrorKind::Unsupported);
    assert_eq!(error.message, "bz2: can be read but not written");
}

#[cfg(not(any(feature = "bz2", feature = "lzma", feature = "pcodec")))]
mod without_features {
    use super::*;

    #[test]
    fn rare_codecs_go_to_the_plugin_each_with_its_own_depth() {
        let inner = shard_of(r#""numcodecs.pcodec", "bz2""#);
        let array = array_with(&format!(r#"{inner}, "bz2", "numcodecs.lzma""#), &[]);
        let index = [0, CHUNK.len() as u64].map(u64::to_le_bytes);
        let stored = [&CHUNK[..], index.as_flattened()].concat();
        let recorder = Recorder::default();
        let decoded = decode(&array, &stored, &mut context_with(recorder.clone()));
        assert_eq!(decoded.unwrap(), CHUNK);

        let calls = recorder.calls.borrow();
        let names: Vec<_> = calls.iter().map(|call| call.name.as_str()).collect();
        assert_eq!(names, ["lzma", "bz2", "bz2", "pcodec"]);
        let depths: std::collections::HashSet<_> = calls.iter().map(|call| call.depth).collect();
        assert_eq!(depths.len(), calls.len());
        assert_eq!(calls[3].shape, CHUNK_SHAPE);
        assert_eq!(calls[3].dtype, DataType::UInt(2));
        assert_eq!(calls[3].decoded_size, Size::Exact(CHUNK.len()));
    }

    #[test]
    fn a_plugins_answer_of_the_wrong_size_is_refused() {
        let array = array_with(r#""bytes", "bz2""#, &[]);
        let outcome = decode(&array, &CHUNK[1..], &mut context_with(Recorder::default()));
        assert_eq!(outcome.unwrap_err().kind, ErrorKind::CorruptChunk);
    }

    #[test]
    fn without_a_plugin_the_error_names_the_feature() {
        let array = array_with(r#""bytes", "bz2""#, &[]);
        for mut context in [Context::default(), context_with(Reverser)] {
            let error = decode(&array, &CHUNK, &mut context).unwrap_err();
            assert_eq!(error.kind, ErrorKind::Unsupported);
            assert_eq!(error.message, "bz2: needs the Cargo feature \"bz2\"");
        }
    }
}

/// The bzip2 and LZMA streams are `CHUNK` as Python's `bz2` and `lzma` modules compress it.
#[cfg(all(feature = "bz2", feature = "lzma", feature = "pcodec"))]
mod with_features {
    use super::*;
    use zarr_wasm::codec::rare::{decode_bz2, decode_lzma, decode_pcodec};
    use zarr_wasm::json::Value;

    const BZ2: &str = "425a683931415926535935846a6800000040003ffc20002201a06840d0340b3c48abcde3e2ee\
        48a70a1206b08d4d00";
    const XZ: &str = "fd377a585a000004e6d6b4460200210116000000742fe5a301000b0102030405060708090a0b\
        0c00cc2ae848d8a6dd9b0001240ca618d8d81fb6f37d010000000004595a";
    const LZMA_ALONE: &str =
        "5d00008000ffffffffffffffff0000809d61d30d5dae193edb843efd3521fff5098000";
    const RAW_DELTA_LZMA2: &str = "e0000b00075d000080dba95c000000";
    const RAW_LZMA1: &str = "00008082655ea7b066a06b6d4fad014b8fffffcf630000";

    type Decoder = fn(&Value, &[u8], &mut Buffer, Size) -> Result<()>;

    fn from_hex(text: &str) -> Vec<u8> {
        let byte_at = |start: usize| u8::from_str_radix(&text[start..start + 2], 16).unwrap();
        (0..text.len()).step_by(2).map(byte_at).collect()
    }

    fn assert_decodes_within_size(decoder: Decoder, config: &str, stored: &[u8]) {
        let config = json::parse(config.as_bytes()).unwrap();
        let mut output = Buffer::default();
        for size in [Size::Exact(CHUNK.len()), Size::AtMost(100)] {
            decoder(&config, stored, &mut output, size).unwrap();
            assert_eq!(*output, CHUNK, "{config}");
        }
        let too_small = Size::AtMost(CHUNK.len() - 2);
        let outcome = decoder(&config, stored, &mut output, too_small);
        assert_eq!(outcome, Err(too_small.overrun()), "{config}");
    }

    #[test]
    fn decode_bz2_reads_a_stream_within_its_size() {
        assert_decodes_within_size(decode_bz2, "{}", &from_hex(BZ2));
    }

    #[test]
    fn decode_bz2_joins_streams() {
        let stored = from_hex(BZ2).repeat(2);
        let mut output = Buffer::default();
        decode_bz2(&Value::Null, &stored, &mut output, Size::AtMost(100)).unwrap();
        assert_eq!(*output, CHUNK.repeat(2));
    }

    #[test]
    fn decode_lzma_reads_every_container_within_its_size() {
        let delta_lzma2 = r#"{"format": 3, "filters": [{"id": 3, "dist": 2}, {"id": 33}]}"#;
        let lzma1 =
            r#"{"format": 3, "filters": [{"id": 4611686018427387905, "lc": 1, "lp": 2, "pb": 0}]}"#;
        assert_decodes_within_size(decode_lzma, r#"{"format": 1}"#, &from_hex(XZ));
        assert_decodes_within_size(decode_lzma, r#"{"format": 2}"#, &from_hex(LZMA_ALONE));
        assert_decodes_within_size(decode_lzma, delta_lzma2, &from_hex(RAW_DELTA_LZMA2));
        assert_decodes_within_size(decode_lzma, lzma1, &from_hex(RAW_LZMA1));
    }

    #[test]
    fn decode_pcodec_reads_what_pco_writes_within_its_size() {
        let (pairs, _) = CHUNK.as_chunks();
        let numbers: Vec<u16> = pairs.iter().copied().map(u16::from_le_bytes).collect();
        let stored = pco::standalone::simple_compress(&numbers, &Default::default()).unwrap();
        assert_decodes_within_size(decode_pcodec, "{}", &stored);
    }

    #[test]
    fn a_decoder_that_is_compiled_in_is_preferred_to_a_plugin() {
        let array = array_with(r#""bytes", "bz2""#, &[]);
        let recorder = Recorder::default();
        let decoded = decode(&array, &from_hex(BZ2), &mut context_with(recorder.clone()));
        assert_eq!(decoded.unwrap(), CHUNK);
        assert!(recorder.calls.borrow().is_empty());
    }
}
