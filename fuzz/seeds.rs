//! Writes each target's first inputs into corpus/, from this crate's own encoders.

use std::fs;
use zarr_wasm::Buffer;
use zarr_wasm::codec::blosc::blosclz;
use zarr_wasm_fuzz::{BLOSC, SHARDS, STRINGS, array, encode, node, part};

const DTYPES: [(&str, &str); 12] = [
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
const LAYOUTS: [&str; 9] = [
    r#""zarrFormat": 2, "order": "F", "filters": ["delta", "shuffle"], "compressor": "zlib""#,
    r#""zarrFormat": 2, "filters": [{"id": "fixedscaleoffset", "scale": 10, "astype": "<i2"}], "compressor": "lz4""#,
    r#""zarrFormat": 2, "filters": [{"id": "quantize", "digits": 2}, {"id": "astype", "encode_dtype": "<f8"}]"#,
    r#""shards": [4, 4], "compressor": "blosc", "dimensionNames": ["y", null], "attrs": {"a": [1, {"b": 2.5}]}"#,
    r#""codecs": [{"name": "transpose", "configuration": {"order": [1, 0]}}, "bytes", "gzip", "crc32c"]"#,
    r#""codecs": [{"name": "scale_offset", "scale": 2}, {"name": "cast_value", "data_type": "int8", "out_of_range": "clamp"}]"#,
    r#""codecs": [{"name": "bitround", "keepbits": 3}, "bytes", "fletcher32", "adler32"]"#,
    r#""codecs": [{"name": "packbits", "padding_encoding": "first_byte", "first_bit": 1, "last_bit": 5}]"#,
    r#""codecs": [{"name": "sharding_indexed", "chunk_shape": [1, 1], "codecs": ["zstd"]}, "crc32"]"#,
];
const OTHER_DOCUMENTS: [&str; 3] = [
    r#"{"metadata": {".zgroup": {"zarr_format": 2}, "a/.zattrs": {"x": NaN}}}"#,
    r#"{"zarr_format": 3, "node_type": "group", "consolidated_metadata": {"kind": "inline", "metadata": {"a": {}}}}"#,
    r#"{"zarr_format": 3, "node_type": "array", "shape": [9], "data_type": "int8", "codecs": ["bytes"],
        "chunk_grid": {"name": "rectilinear", "configuration": {"chunk_shapes": [[[2, 2], 5]]}}}"#,
];
const UNITS: [&str; 6] = [
    "standard\ndays since 1582-10-04",
    "julian\nHours since -1-1-1 0:0:0.0 -6:00",
    "360_day\nmonths since 2000-02-30T12:00Z",
    "noleap\nns after 19700101 120000 UTC",
    "all_leap\n2020-02",
    "proleptic_gregorian\n6 hours",
];

fn save(target: &str, inputs: impl IntoIterator<Item = Vec<u8>>) {
    let folder = format!("{}/corpus/{target}", env!("CARGO_MANIFEST_DIR"));
    fs::create_dir_all(&folder).unwrap();
    for (index, input) in inputs.into_iter().enumerate() {
        fs::write(format!("{folder}/seed-{index}"), input).unwrap();
    }
}

fn chunk(options: &str, values: &[u8]) -> Vec<u8> {
    let array = array(options);
    encode(&array, &part(&array, None, None).unwrap(), values).unwrap()
}

fn main() {
    let document = |rest: String| {
        node(&format!(r#"{{"shape": [4, 6], "chunks": [2, 2], {rest}}}"#))
            .files()
            .remove(0)
            .1
    };
    let typed = DTYPES.map(|(dtype, _)| {
        document(format!(
            r#""dtype": {dtype}, "zarrFormat": {}"#,
            3 - dtype.starts_with('[') as u8
        ))
    });
    let laid_out = LAYOUTS.map(|layout| document(format!(r#""dtype": "float32", {layout}"#)));
    save(
        "metadata",
        typed
            .into_iter()
            .chain(laid_out)
            .chain(OTHER_DOCUMENTS.map(Vec::from)),
    );
    save(
        "dtype",
        DTYPES.map(|(dtype, fill)| format!("[{dtype}, {fill}]").into_bytes()),
    );
    save(
        "cf_units",
        UNITS.map(|lines| format!("{lines}\n12345678").into_bytes()),
    );

    let numbers: Vec<u8> = (0..700u32)
        .flat_map(|at| (at / 3 * (at % 7)).to_le_bytes())
        .collect();
    let settings = ["blosclz", "lz4", "snappy", "zlib", "zstd"].into_iter().flat_map(|name| {
        (0..3).map(move |shuffle| {
            format!(r#"{{"id": "blosc", "cname": "{name}", "shuffle": {shuffle}, "blocksize": {}}}"#, 512 * shuffle)
        })
    });
    save(
        "blosc",
        settings.map(|settings| chunk(&BLOSC.replace(r#""blosc""#, &settings), &numbers)),
    );
    let mut packed = Buffer::default();
    blosclz::compress(&numbers, &mut packed).unwrap();
    save("blosclz", [packed.to_vec(), numbers.clone()]);
    save(
        "shard_index",
        [
            chunk(SHARDS, &numbers[200..216]),
            chunk(SHARDS, &numbers[..16]),
        ],
    );
    let handles = (0..6).flat_map(|at| zarr_wasm::index::Elements::handle(48, at));
    save(
        "vlen",
        [chunk(
            STRINGS,
            &handles.chain(*b"zarr!").collect::<Vec<_>>(),
        )],
    );
}
