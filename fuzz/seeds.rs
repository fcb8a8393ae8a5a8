//! Writes each target's first inputs into corpus/, from this crate's own encoders.

use std::fs;
use zarr_wasm::Buffer;
use zarr_wasm::codec::blosc::blosclz;
use zarr_wasm::index::Elements;
use zarr_wasm_fuzz::{
    BLOSC_OPTIONS, SHARD_OPTIONS, STRING_OPTIONS, create_array, create_node, encode,
    first_projection,
};

/// The JSON of data types, each with a fill value.
const DTYPES_AND_FILLS: [(&str, &str); 12] = [
    (r#""int16""#, "-1"),
    (r#"">f8""#, r#""NaN""#),
    (r#""float32""#, r#""0x7fc00001""#),
    (r#""float8_e4m3""#, "0.5"),
    (r#""complex64""#, r#"[1.5, "-Infinity"]"#),
    (r#""<U3""#, r#""é""#),
    (r#""|S4""#, r#""YWI=""#),
    (r#""r16""#, "[1, 2]"),
    (r#""<M8[10ms]""#, r#""NaT""#),
    (r#""string""#, r#""gap""#),
    (
        r#"[["a", "<i2"], ["", "|V2"], ["b", [["c", ">f4", [2, 2]]]]]"#,
        "null",
    ),
    (
        r#"{"name": "struct", "configuration": {"fields": [{"name": "a", "data_type": "bool"}]}}"#,
        r#"{"a": true}"#,
    ),
];

/// Options for a float32 array, as the members of a JSON object.
const CODEC_OPTIONS: [&str; 9] = [
    r#""zarrFormat": 2, "order": "F", "filters": ["delta", "shuffle"], "compressor": "zlib""#,
    r#""zarrFormat": 2, "compressor": "lz4",
       "filters": [{"id": "fixedscaleoffset", "scale": 10, "astype": "<i2"}]"#,
    r#""zarrFormat": 2,
       "filters": [{"id": "quantize", "digits": 2}, {"id": "astype", "encode_dtype": "<f8"}]"#,
    r#""shards": [4, 4], "compressor": "blosc", "dimensionNames": ["y", null],
       "attrs": {"a": [1, {"b": 2.5}]}"#,
    r#""codecs": [{"name": "transpose", "configuration": {"order": [1, 0]}},
                  "bytes", "gzip", "crc32c"]"#,
    r#""codecs": [{"name": "scale_offset", "scale": 2},
                  {"name": "cast_value", "data_type": "int8", "out_of_range": "clamp"}]"#,
    r#""codecs": [{"name": "bitround", "keepbits": 3}, "bytes", "fletcher32", "adler32"]"#,
    r#""codecs": [{"name": "packbits", "padding_encoding": "first_byte",
                   "first_bit": 1, "last_bit": 5}]"#,
    r#""codecs": [{"name": "sharding_indexed", "chunk_shape": [1, 1], "codecs": ["zstd"]},
                  "crc32"]"#,
];

/// Of the operands that targets/formula.rs has.
const FORMULAS: [&str; 5] = [
    "where((d > 0) & ~a, hypot(d, b), nan)",
    "-c ** 2 // (b % 7) + 1_000 - 2.5e-3",
    "clip(c, -1, 9223372036854775807) ^ b | True",
    "isfinite(log1p(abs(d))) == (a != False)",
    "minimum(sign(c), round(arctan2(pi, d))) / inf",
];

/// Documents that creating an array does not give: consolidated groups, and a rectilinear grid.
const OTHER_DOCUMENTS: [&str; 3] = [
    r#"{"metadata": {".zgroup": {"zarr_format": 2}, "a/.zattrs": {"x": NaN}}}"#,
    r#"{"zarr_format": 3, "node_type": "group",
        "consolidated_metadata": {"kind": "inline", "metadata": {"a": {}}}}"#,
    r#"{"zarr_format": 3, "node_type": "array", "shape": [9], "data_type": "int8",
        "codecs": ["bytes"],
        "chunk_grid": {"name": "rectilinear", "configuration": {"chunk_shapes": [[[2, 2], 5]]}}}"#,
];

/// A calendar, and on the next line time units, a date or a duration.
const CALENDARS_AND_UNITS: [&str; 6] = [
    "standard\ndays since 1582-10-04",
    "julian\nHours since -1-1-1 0:0:0.0 -6:00",
    "360_day\nmonths since 2000-02-30T12:00Z",
    "noleap\nns after 19700101 120000 UTC",
    "all_leap\n2020-02",
    "proleptic_gregorian\n6 hours",
];

fn main() {
    save("metadata", metadata_seeds());
    save("dtype", dtype_seeds());
    save("cf_units", cf_units_seeds());
    save("blosc", blosc_seeds());
    save("blosclz", blosclz_seeds());
    save("shard_index", shard_seeds());
    save("vlen", vlen_seeds());
    save("formula", FORMULAS.map(Vec::from).to_vec());
}

fn save(target: &str, seeds: Vec<Vec<u8>>) {
    let folder = format!("{}/corpus/{target}", env!("CARGO_MANIFEST_DIR"));
    fs::create_dir_all(&folder).unwrap();
    for (index, seed) in seeds.into_iter().enumerate() {
        fs::write(format!("{folder}/seed-{index}"), seed).unwrap();
    }
}

fn metadata_seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for (dtype, _fill) in DTYPES_AND_FILLS {
        // The field list has a sub-array, which only v2 can store.
        let format = if dtype.starts_with('[') { 2 } else { 3 };
        let options = format!(r#""dtype": {dtype}, "zarrFormat": {format}"#);
        seeds.push(array_document(&options));
    }
    for options in CODEC_OPTIONS {
        seeds.push(array_document(&format!(r#""dtype": "float32", {options}"#)));
    }
    seeds.extend(OTHER_DOCUMENTS.map(Vec::from));
    seeds
}

/// The main document of a small array. `options` are the members of a JSON object.
fn array_document(options: &str) -> Vec<u8> {
    let options = format!(r#"{{"shape": [4, 6], "chunks": [2, 2], {options}}}"#);
    let (_file_name, content) = create_node(&options).files().remove(0);
    content
}

fn dtype_seeds() -> Vec<Vec<u8>> {
    DTYPES_AND_FILLS
        .iter()
        .map(|(dtype, fill)| format!("[{dtype}, {fill}]").into_bytes())
        .collect()
}

fn cf_units_seeds() -> Vec<Vec<u8>> {
    CALENDARS_AND_UNITS
        .iter()
        .map(|lines| format!("{lines}\n12345678").into_bytes())
        .collect()
}

fn blosc_seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for name in ["blosclz", "lz4", "snappy", "zlib", "zstd"] {
        for shuffle in 0..3 {
            let block_size = 512 * shuffle;
            let compressor = format!(
                r#"{{"id": "blosc", "cname": "{name}", "shuffle": {shuffle},
                     "blocksize": {block_size}}}"#
            );
            let options = BLOSC_OPTIONS.replace(r#""blosc""#, &compressor);
            seeds.push(stored_chunk(&options, &compressible_numbers()));
        }
    }
    seeds
}

fn blosclz_seeds() -> Vec<Vec<u8>> {
    let numbers = compressible_numbers();
    let mut compressed = Buffer::default();
    blosclz::compress(&numbers, &mut compressed).unwrap();
    vec![compressed.to_vec(), numbers]
}

fn shard_seeds() -> Vec<Vec<u8>> {
    let numbers = compressible_numbers();
    vec![
        stored_chunk(SHARD_OPTIONS, &numbers[200..216]),
        stored_chunk(SHARD_OPTIONS, &numbers[..16]),
    ]
}

/// One chunk whose six strings are the prefixes of `zarr!`.
fn vlen_seeds() -> Vec<Vec<u8>> {
    const STRING_COUNT: usize = 6;
    const HANDLE_SIZE: usize = 8;
    let mut values = Vec::new();
    for length in 0..STRING_COUNT {
        values.extend(Elements::handle(STRING_COUNT * HANDLE_SIZE, length));
    }
    values.extend(b"zarr!");
    vec![stored_chunk(STRING_OPTIONS, &values)]
}

/// The bytes of 700 32-bit integers, with enough repetition for a compressor to find.
fn compressible_numbers() -> Vec<u8> {
    (0..700u32)
        .flat_map(|index| (index / 3 * (index % 7)).to_le_bytes())
        .collect()
}

/// The stored bytes of an array's first chunk, when it holds these packed values.
fn stored_chunk(options: &str, values: &[u8]) -> Vec<u8> {
    let array = create_array(options);
    let whole = first_projection(&array, None, None).unwrap();
    encode(&array, &whole, values).unwrap()
}
