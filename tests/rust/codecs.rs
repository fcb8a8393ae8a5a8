mod plugins;

use crate::{array, random, sample};
use zarr_wasm::codec::{Context, blosc::blosclz, shuffle};
use zarr_wasm::{Buffer, ErrorKind};

fn compressors() -> Vec<String> {
    let names = ["blosclz", "lz4", "snappy", "zlib", "zstd"];
    let blosc = names.iter().flat_map(|name| {
        (0..3).map(move |shuffle| {
            format!(r#"{{"id": "blosc", "cname": "{name}", "shuffle": {shuffle}, "clevel": 1}}"#)
        })
    });
    blosc
        .chain(
            [
                "zstd",
                "gzip",
                "zlib",
                "lz4",
                "shuffle",
                "crc32c",
                "fletcher32",
            ]
            .map(|name| format!("\"{name}\"")),
        )
        .collect()
}

fn encoded(
    dtype: &str,
    length: u64,
    compressor: &str,
) -> (std::rc::Rc<zarr_wasm::codec::Pipeline>, Vec<u8>, Vec<u8>) {
    let array = array(&format!(
        r#"{{"shape": [{length}], "chunks": [{length}], "dtype": "{dtype}", "compressor": {compressor}}}"#
    ));
    let (pipeline, data) = (
        array.pipeline(&[length]).unwrap(),
        sample(length, length as usize * array.elements.size),
    );
    let stored = pipeline
        .encode(&data, &mut Buffer::default(), &mut Context::default())
        .unwrap()
        .to_vec();
    (pipeline, data, stored)
}

#[test]
fn every_compressor_round_trips_every_width_whole_and_in_part() {
    for compressor in compressors() {
        for (dtype, length) in [
            ("u1", 1),
            ("u1", 130),
            ("<u2", 50_003),
            (">f4", 20_000),
            ("<f8", 9_001),
            ("|V3", 30_000),
            ("|V300", 99),
        ] {
            let (pipeline, data, stored) = encoded(dtype, length, &compressor);
            let (mut buffer, context) = (Buffer::default(), &mut Context::default());
            let width = data.len() / length as usize;
            let part = length as usize / 3 * width..(length as usize / 2 + 1) * width;
            let decoded = pipeline
                .decode(
                    &stored,
                    &mut buffer,
                    Some(std::slice::from_ref(&part)),
                    context,
                )
                .unwrap();
            assert!(decoded[part.clone()] == data[part], "{compressor} {dtype}");
            assert!(
                pipeline
                    .decode(&stored, &mut buffer, None, context)
                    .unwrap()
                    == data,
                "{compressor} {dtype}"
            );
        }
    }
}

#[test]
fn damaged_bytes_give_an_error_or_a_whole_chunk_but_never_a_panic() {
    let mut next = random(1);
    for compressor in compressors() {
        let (pipeline, data, stored) = encoded("<u4", 600, &compressor);
        let (mut buffer, context) = (Buffer::default(), &mut Context::default());
        for _ in 0..300 {
            let mut damaged = stored.clone();
            let reach = if next(2) == 0 {
                24
            } else {
                stored.len() as u64
            };
            damaged[next(reach) as usize] = next(256) as u8;
            match pipeline.decode(&damaged, &mut buffer, None, context) {
                Ok(chunk) => assert_eq!(chunk.len(), data.len()),
                Err(error) => {
                    assert!(
                        matches!(error.kind, ErrorKind::CorruptChunk | ErrorKind::Unsupported),
                        "{error}"
                    )
                }
            }
            let cut = &stored[..next(stored.len() as u64) as usize];
            assert!(
                pipeline.decode(cut, &mut buffer, None, context).is_err(),
                "{compressor} cut to {}",
                cut.len()
            );
        }
    }
}

#[test]
fn blosclz_repeats_an_overlapping_match() {
    let mut output = [0; 8];
    assert_eq!(
        blosclz::decompress(&[1, b'a', b'b', 3 << 5, 1, 0, b'!'], &mut output),
        Some(8)
    );
    assert_eq!(&output, b"abababa!");
    assert_eq!(
        blosclz::decompress(&[0, b'a', 3 << 5, 1, 0, b'!'], &mut output),
        None
    );
}

#[test]
fn the_bit_shuffle_puts_each_bit_in_its_row() {
    let (width, count) = (3, 40);
    let (input, mut output) = (sample(5, width * count), vec![0; width * count]);
    shuffle::shuffle_bits(width, &input, &mut output, &mut vec![0; width * count]);
    let bit = |bytes: &[u8], at: usize| bytes[at / 8] >> (at % 8) & 1;
    for (element, row) in
        (0..count).flat_map(|element| (0..8 * width).map(move |row| (element, row)))
    {
        assert_eq!(
            bit(&output, row * count + element),
            bit(&input, element * 8 * width + row)
        );
    }
}
