//! Makes a frame of the first blocks of another, so that decoding can stop early.
//!
//! The format is described in RFC 8878, section 3.1.1.

use crate::prelude::*;
use structured_zstd::MAX_BLOCK_SIZE;
use structured_zstd::decoding::{self, FrameContentSize};

const MAGIC_NUMBER: [u8; 4] = 0xFD2F_B528_u32.to_le_bytes();
/// The descriptor of a frame with no stated size, no checksum and no dictionary.
const PLAIN_DESCRIPTOR: u8 = 0;
/// A window descriptor holds the base-2 logarithm of the window's size, less this.
const MIN_WINDOW_LOG: u32 = 10;

const BLOCK_HEADER_BYTES: usize = 3;
/// The bit of a block's first byte that marks it as the last of its frame.
const LAST_BLOCK: u8 = 1;
/// The type of a block that repeats one byte. Its header states the decoded size.
const RUN_LENGTH_BLOCK: u32 = 1;

/// Writes to `short_frame` a frame of those blocks of `frame` that hold its first `needed` bytes.
/// If the encoder wrote a block among them that is not full, they may hold fewer bytes than that.
///
/// Returns false if no block can be left out. It also returns false unless `frame` is one whole
/// frame that states `decoded_size` as its size, and has no checksum to verify.
pub(super) fn shorten_frame(
    frame: &[u8],
    decoded_size: usize,
    needed: usize,
    short_frame: &mut Vec<u8>,
) -> bool {
    // As a rule every block but the last is full, which gives the number of blocks at the end that
    // are not needed.
    let block_bytes = MAX_BLOCK_SIZE as usize;
    let needed_count = needed.div_ceil(block_bytes);
    let spare_count = decoded_size
        .div_ceil(block_bytes)
        .saturating_sub(needed_count);
    if spare_count == 0 || needed_count == 0 {
        return false;
    }
    let Some(starts) = block_starts(frame, decoded_size) else {
        return false;
    };
    let kept_count = starts.len().saturating_sub(spare_count);
    if kept_count == 0 {
        return false;
    }

    let window_log = (decoded_size - 1).ilog2() + 1;
    let window_descriptor = ((window_log - MIN_WINDOW_LOG) << 3) as u8;
    short_frame.clear();
    short_frame.extend_from_slice(&MAGIC_NUMBER);
    short_frame.extend_from_slice(&[PLAIN_DESCRIPTOR, window_descriptor]);
    let last_start = short_frame.len() + starts[kept_count - 1] - starts[0];
    let blocks = &frame[starts[0]..starts[kept_count]];
    if short_frame.try_reserve_exact(blocks.len()).is_err() {
        return false;
    }
    short_frame.extend_from_slice(blocks);
    short_frame[last_start] |= LAST_BLOCK;
    true
}

/// Where each block starts, or `None` if the frame is not one that can be shortened.
fn block_starts(frame: &[u8], decoded_size: usize) -> Option<Vec<usize>> {
    let magicless = false;
    let header = decoding::read_frame_header_info(frame, magicless).ok()?;
    let states_size = header.content_size == FrameContentSize::Known(decoded_size as u64);
    if !states_size || header.content_checksum || header.dictionary_id.is_some() {
        return None;
    }
    let mut starts = Vec::new();
    let mut position = header.header_size;
    loop {
        let &[low, middle, high] = frame.get(position..)?.first_chunk()?;
        let block_header = u32::from_le_bytes([low, middle, high, 0]);
        let content_bytes = match (block_header >> 1) & 0b11 {
            RUN_LENGTH_BLOCK => 1,
            _ => (block_header >> 3) as usize,
        };
        starts.push(position);
        position += BLOCK_HEADER_BYTES + content_bytes;
        if low & LAST_BLOCK != 0 {
            return (position == frame.len()).then_some(starts);
        }
    }
}
