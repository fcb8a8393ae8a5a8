//! The compressors, checksums and shuffles, on their own and in a pipeline.

mod plugins;

use crate::{array, random, sample};
use std::ops::Range;
use std::rc::Rc;
use zarr_wasm::codec::{Context, Pipeline, blosc::blosclz, shuffle};
use zarr_wasm::{Buffer, ErrorKind, Result};

/// The JSON of each `compressor` option to test: every kind of Blosc, and the codecs by name.
fn compressors() -> Vec<String> {
    let mut options = Vec::new();
    for name in ["blosclz", "lz4", "snappy", "zlib", "zstd"] {
        for shuffle in 0..3 {
            options.push(format!(
                r#"{{"id": "blosc", "cname": "{name}", "shuffle": {shuffle}, "clevel": 1}}"#
            ));
        }
    }
    let names = [
        "zstd",
        "gzip",
        "zlib",
        "lz4",
        "shuffle",
        "crc32c",
        "fletcher32",
    ];
    options.extend(names.map(|name| format!("\"{name}\"")));
    options
}

/// A chunk of sample data, its encoded form, and the pipeline that encoded it.
struct EncodedChunk {
    data: Vec<u8>,
    stored: Vec<u8>,
    pipeline: Rc<Pipeline>,
}

impl EncodedChunk {
    fn new(dtype: &str, length: u64, compressor: &str) -> Self {
        let array = array(&format!(
            r#"{{"shape": [{length}], "chunks": [{length}], "dtype": "{dtype}",
                "compressor": {compressor}}}"#
        ));
        let pipeline = array.pipeline(&[length]).unwrap();
        let data = sample(length, length as usize * array.elements.size);
        let stored = pipeline
            .encode(&data, &mut Buffer::default(), &mut Context::default())
            .unwrap()
            .to_vec();
        Self {
            data,
            stored,
            pipeline,
        }
    }
}

/// Decodes with one buffer and one context, so that what a decode leaves in them is tested too.
struct Decoder<'a> {
    pipeline: &'a Pipeline,
    buffer: Buffer,
    context: Context,
}

impl<'a> Decoder<'a> {
    fn new(pipeline: &'a Pipeline) -> Self {
        Self {
            pipeline,
            buffer: Buffer::default(),
            context: Context::default(),
        }
    }

    /// With a `part`, only those bytes of the result are meaningful.
    fn decode(&mut self, stored: &[u8], part: Option<&Range<usize>>) -> Result<Vec<u8>> {
        let ranges = part.map(std::slice::from_ref);
        self.pipeline
            .decode(stored, &mut self.buffer, ranges, &mut self.context)
            .map(<[u8]>::to_vec)
    }
}

#[test]
fn every_compressor_round_trips_every_width_whole_and_in_part() {
    let dtypes_and_lengths = [
        ("u1", 1),
        ("u1", 130),
        ("<u2", 50_003),
        (">f4", 20_000),
        ("<f8", 9_001),
        ("|V3", 30_000),
        ("|V300", 99),
    ];
    for compressor in compressors() {
        for (dtype, length) in dtypes_and_lengths {
            let chunk = EncodedChunk::new(dtype, length, &compressor);
            let mut decoder = Decoder::new(&chunk.pipeline);
            let length = length as usize;
            let width = chunk.data.len() / length;
            let part = length / 3 * width..(length / 2 + 1) * width;

            // `assert_eq!` would print all of both chunks.
            let partly_decoded = decoder.decode(&chunk.stored, Some(&part)).unwrap();
            assert!(
                partly_decoded[part.clone()] == chunk.data[part],
                "{compressor} {dtype}"
            );
            let decoded = decoder.decode(&chunk.stored, None).unwrap();
            assert!(decoded == chunk.data, "{compressor} {dtype}");
        }
    }
}

#[test]
fn damaged_bytes_give_an_error_or_a_whole_chunk_but_never_a_panic() {
    /// Half of the damage is done this near the start, where the headers are.
    const HEADER_BYTES: u64 = 24;
    let mut random_below = random(1);
    for compressor in compressors() {
        let chunk = EncodedChunk::new("<u4", 600, &compressor);
        let stored_length = chunk.stored.len() as u64;
        let mut decoder = Decoder::new(&chunk.pipeline);
        for _ in 0..300 {
            let reach = match random_below(2) {
                0 => HEADER_BYTES,
                _ => stored_length,
            };
            let wrong_byte = random_below(256) as u8;
            let mut damaged = chunk.stored.clone();
            damaged[random_below(reach) as usize] = wrong_byte;
            match decoder.decode(&damaged, None) {
                Ok(decoded) => assert_eq!(decoded.len(), chunk.data.len()),
                Err(error) => assert!(
                    matches!(error.kind, ErrorKind::CorruptChunk | ErrorKind::Unsupported),
                    "{error}"
                ),
            }

            let cut_length = random_below(stored_length) as usize;
            let outcome = decoder.decode(&chunk.stored[..cut_length], None);
            assert!(outcome.is_err(), "{compressor} cut to {cut_length}");
        }
    }
}

/// The control byte of a BloscLZ match of 5 bytes. The next byte is its distance less one.
const MATCH_OF_5: u8 = 3 << 5;

#[test]
fn blosclz_repeats_an_overlapping_match() {
    let stream = [1, b'a', b'b', MATCH_OF_5, 1, 0, b'!'];
    let mut output = [0; 8];
    assert_eq!(blosclz::decompress(&stream, &mut output), Some(8));
    assert_eq!(&output, b"abababa!");
}

#[test]
fn blosclz_refuses_a_match_from_before_the_start() {
    let stream = [0, b'a', MATCH_OF_5, 1, 0, b'!'];
    assert_eq!(blosclz::decompress(&stream, &mut [0; 8]), None);
}

#[test]
fn the_bit_shuffle_puts_each_bit_in_its_row() {
    let width = 3;
    let count = 40;
    let input = sample(5, width * count);
    let mut output = vec![0; input.len()];
    let mut planes = vec![0; input.len()];
    shuffle::shuffle_bits(width, &input, &mut output, &mut planes);

    let bit = |bytes: &[u8], index: usize| (bytes[index / 8] >> (index % 8)) & 1;
    let bits_per_element = 8 * width;
    for element in 0..count {
        for row in 0..bits_per_element {
            assert_eq!(
                bit(&output, row * count + element),
                bit(&input, element * bits_per_element + row)
            );
        }
    }
}
