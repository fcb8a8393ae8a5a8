//! The two zstd back ends, against each other and against libzstd.

use crate::sample;
use zarr_wasm::codec::zstd::{fast, small};

fn both(frames: &[u8], room: usize) -> [Result<Option<Vec<u8>>, ()>; 2] {
    let (mut first, mut second) = (vec![0; room], vec![0; room]);
    let outcomes = [
        fast::State::default().decompress(frames, &mut first),
        small::State::default().decompress(frames, &mut second),
    ];
    let [a, b] = outcomes.map(|outcome| outcome.map_err(drop));
    [
        a.map(|length| length.map(|length| first[..length].to_vec())),
        b.map(|length| length.map(|length| second[..length].to_vec())),
    ]
}

#[test]
fn both_decode_what_libzstd_and_our_encoder_write() {
    let mut encoder = fast::State::default();
    for (seed, level) in [-3, 1, 3, 5, 9, 13, 19].into_iter().enumerate() {
        let data = sample(seed as u64, 30_000 * (7 - seed) + seed);
        let ours = encoder.compress(&data, level, true).to_vec();
        assert!(::zstd::decode_all(&ours[..]).unwrap() == data);
        // The stream states no size, and the bulk frame does.
        for frame in [
            ours,
            ::zstd::encode_all(&data[..], level).unwrap(),
            ::zstd::bulk::compress(&data, level).unwrap(),
        ] {
            assert!(
                both(&frame, data.len()) == [Ok(Some(data.clone())), Ok(Some(data.clone()))],
                "level {level}"
            );
            assert_eq!(both(&frame, data.len() - 1), [Ok(None), Ok(None)]);
        }
    }
}

#[test]
fn both_join_frames_and_verify_checksums() {
    let frame = fast::State::default().compress(b"abc", 3, true).to_vec();
    let skippable = [0x50, 0x2a, 0x4d, 0x18, 1, 0, 0, 0, 9];
    let mut frames = [&frame[..], &skippable, &frame].concat();
    assert_eq!(
        both(&frames, 9),
        [Ok(Some(b"abcabc".to_vec())), Ok(Some(b"abcabc".to_vec()))]
    );
    *frames.last_mut().unwrap() ^= 1;
    assert_eq!(both(&frames, 9), [Err(()), Err(())]);
}
