//! The two zstd back ends, against each other and against libzstd.

use crate::sample;
use zarr_wasm::Result;
use zarr_wasm::codec::zstd::{fast, small};

const WITH_CHECKSUM: bool = true;

/// What a back end made of some frames.
#[derive(PartialEq)]
enum Outcome {
    Decoded(Vec<u8>),
    NeedsMoreRoom,
    Failed,
}

fn decode(room: usize, decompress: impl FnOnce(&mut [u8]) -> Result<Option<usize>>) -> Outcome {
    let mut output = vec![0; room];
    match decompress(&mut output) {
        Ok(Some(length)) => Outcome::Decoded(output[..length].to_vec()),
        Ok(None) => Outcome::NeedsMoreRoom,
        Err(_) => Outcome::Failed,
    }
}

/// Asserts that each back end, given `room` bytes for its output, comes to the expected outcome.
#[track_caller]
fn assert_both(frames: &[u8], room: usize, expected: Outcome, case: &str) {
    let mut fast = fast::State::default();
    let outcome = decode(room, |output| fast.decompress(frames, output));
    assert!(outcome == expected, "the fast back end, {case}");

    let mut small = small::State::default();
    let outcome = decode(room, |output| small.decompress(frames, output));
    assert!(outcome == expected, "the small back end, {case}");
}

#[test]
fn both_decode_what_libzstd_and_our_encoder_write() {
    let mut encoder = fast::State::default();
    for (seed, level) in [-3, 1, 3, 5, 9, 13, 19].into_iter().enumerate() {
        // The slower levels get less data.
        let data = sample(seed as u64, 30_000 * (7 - seed) + seed);
        let ours = encoder.compress(&data, level, WITH_CHECKSUM).to_vec();
        assert!(::zstd::decode_all(&ours[..]).unwrap() == data);

        let without_size = ::zstd::encode_all(&data[..], level).unwrap();
        let with_size = ::zstd::bulk::compress(&data, level).unwrap();
        let case = format!("level {level}");
        for frame in [ours, without_size, with_size] {
            assert_both(&frame, data.len(), Outcome::Decoded(data.clone()), &case);
            assert_both(&frame, data.len() - 1, Outcome::NeedsMoreRoom, &case);
        }
    }
}

#[test]
fn both_join_frames_and_verify_checksums() {
    let mut encoder = fast::State::default();
    let frame = encoder.compress(b"abc", 3, WITH_CHECKSUM);
    // This is the magic number, the length 1, and one byte to skip.
    let skippable_frame = [0x50, 0x2a, 0x4d, 0x18, 1, 0, 0, 0, 9];
    let mut frames = [frame, &skippable_frame, frame].concat();
    let room = 9;
    let joined = Outcome::Decoded(b"abcabc".to_vec());
    assert_both(&frames, room, joined, "intact");

    *frames.last_mut().unwrap() ^= 1;
    assert_both(&frames, room, Outcome::Failed, "with a wrong checksum");
}

#[test]
fn stopping_early_gives_the_bytes_that_are_needed() {
    const BLOCK: usize = 128 << 10;
    // A run of one byte and incompressible bytes make blocks of the two other types.
    let mut data = sample(1, 3 * BLOCK + 5);
    data.extend(vec![7; 2 * BLOCK]);
    let noise = ::zstd::bulk::compress(&sample(2, 8 * BLOCK), 1).unwrap();
    data.extend(noise);
    data.extend(sample(3, 2 * BLOCK + 77));

    let mut state = fast::State::default();
    for level in [1, 3, 19] {
        let frame = ::zstd::bulk::compress(&data, level).unwrap();
        let mut stop_count = 0;
        for needed in (1..data.len()).step_by(BLOCK / 2 - 1) {
            let mut output = vec![0; data.len()];
            if state.decompress_start(&frame, &mut output, needed).unwrap() {
                assert!(output[..needed] == data[..needed], "level {level}");
                assert!(output != data, "level {level}: all was decoded");
                stop_count += 1;
            }
        }
        assert!(stop_count > data.len() / BLOCK, "level {level}");
    }
}

#[test]
fn frames_that_must_be_checked_whole_are_not_stopped_early() {
    let data = sample(1, 1 << 19);
    let mut state = fast::State::default();
    let with_checksum = state.compress(&data, 3, WITH_CHECKSUM).to_vec();
    let without_size = ::zstd::encode_all(&data[..], 3).unwrap();
    let whole = ::zstd::bulk::compress(&data, 3).unwrap();
    let cut_short = whole[..whole.len() - 1].to_vec();
    let with_a_tail = [&whole[..], &[0]].concat();
    for frame in [with_checksum, without_size, cut_short, with_a_tail] {
        let mut output = vec![0; data.len()];
        assert_eq!(state.decompress_start(&frame, &mut output, 10), Ok(false));
    }
}
