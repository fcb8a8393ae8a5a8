//! BloscLZ, Blosc's own LZ77 format.
//!
//! A stream is a list of literal runs and matches, each of which starts with a control byte. It
//! starts and ends with literals.
//!
//! - A control byte below 32 is followed by that many literals plus one.
//! - In any other, the top three bits are a match's length less two. If they are 7, the length
//!   continues in the following bytes, 255 at a time. The low five bits, with the next byte, are
//!   the distance less one. If they are 8191, the distance continues in two more bytes.

#[cfg(feature = "encode")]
use crate::codec::matches::{self, Match, Writer};
#[cfg(feature = "encode")]
use crate::prelude::*;
#[cfg(feature = "encode")]
use core::ops::Range;

/// The most literals that follow one control byte.
const MAX_LITERALS: usize = 32;
/// Where a match's length starts in the control byte.
const LENGTH_SHIFT: u32 = 5;
/// The bits of the control byte below the length.
const LOW_BITS: usize = (1 << LENGTH_SHIFT) - 1;
/// What is subtracted from a match's length before it is stored.
const LENGTH_BIAS: usize = 2;
/// The stored length that says that more of it follows.
const LENGTH_CONTINUES: usize = 7;
/// The stored distance that says that more of it follows.
const DISTANCE_CONTINUES: usize = 8191;

/// Returns how many bytes it wrote, or `None` if the stream is damaged or does not fit.
pub fn decompress(mut input: &[u8], output: &mut [u8]) -> Option<usize> {
    // The stream starts with literals, whatever the top bits of its first byte are.
    let mut control = take_byte(&mut input)? & LOW_BITS;
    let mut written = 0;
    loop {
        if control < MAX_LITERALS {
            let count = control + 1;
            let literals = input.split_off(..count)?;
            let target = output.get_mut(written..written + count)?;
            target.copy_from_slice(literals);
            written += count;
        } else {
            let length = take_length(control, &mut input)?;
            let distance = take_distance(control, &mut input)?;
            written = copy_match(output, written, distance, length)?;
        }
        match take_byte(&mut input) {
            Some(byte) => control = byte,
            None => return Some(written),
        }
    }
}

#[inline(always)]
fn take_byte(input: &mut &[u8]) -> Option<usize> {
    input.split_off_first().map(|&byte| usize::from(byte))
}

#[inline(always)]
fn take_length(control: usize, input: &mut &[u8]) -> Option<usize> {
    let stored = control >> LENGTH_SHIFT;
    let mut length = stored + LENGTH_BIAS;
    let mut continues = stored == LENGTH_CONTINUES;
    while continues {
        let extra = take_byte(input)?;
        length = length.checked_add(extra)?;
        continues = extra == 255;
    }
    Some(length)
}

#[inline(always)]
fn take_distance(control: usize, input: &mut &[u8]) -> Option<usize> {
    let mut stored = ((control & LOW_BITS) << 8) | take_byte(input)?;
    if stored == DISTANCE_CONTINUES {
        let high_byte = take_byte(input)?;
        let low_byte = take_byte(input)?;
        stored += (high_byte << 8) | low_byte;
    }
    Some(stored + 1)
}

/// Repeats earlier output at `start`, and returns where the repeat ends.
#[inline(always)]
fn copy_match(output: &mut [u8], start: usize, distance: usize, length: usize) -> Option<usize> {
    let source = start.checked_sub(distance)?;
    let end = start.checked_add(length)?;
    if end > output.len() {
        return None;
    }
    // An overlapping match repeats a pattern, so each copy can be twice as long as the last.
    let mut position = start;
    while position < end {
        let count = (position - source).min(end - position);
        output.copy_within(source..source + count, position);
        position += count;
    }
    Some(end)
}

/// Appends the compressed form of `input` to `output`.
#[cfg(feature = "encode")]
pub fn compress(input: &[u8], output: &mut Buffer) -> Result<()> {
    let start = output.len();
    let worst_case_and_slack = input.len() + input.len() / MAX_LITERALS + 32;
    let mut writer = Writer::new(output.grow(worst_case_and_slack)?);
    let stride = 1;
    let last_literals = matches::find(input, stride, is_worth_storing, |literals, found| {
        write_literals(&mut writer, input, literals);
        write_match(&mut writer, found);
    });
    write_literals(&mut writer, input, last_literals);
    let end = start + writer.written;
    output.truncate(end);
    Ok(())
}

/// A far match takes two more bytes to store, so it has to be longer.
#[cfg(feature = "encode")]
#[inline(always)]
fn is_worth_storing(candidate: Match) -> bool {
    const MAX_NEAR_DISTANCE: usize = DISTANCE_CONTINUES;
    const MAX_FAR_DISTANCE: usize = MAX_NEAR_DISTANCE + (1 << 16);
    const MIN_FAR_LENGTH: usize = 6;
    let Match { distance, length } = candidate;
    distance <= MAX_NEAR_DISTANCE || (distance <= MAX_FAR_DISTANCE && length >= MIN_FAR_LENGTH)
}

#[cfg(feature = "encode")]
#[inline(always)]
fn write_literals(writer: &mut Writer, input: &[u8], literals: Range<usize>) {
    for start in literals.clone().step_by(MAX_LITERALS) {
        let run = start..literals.end.min(start + MAX_LITERALS);
        writer.byte(run.len() as u8 - 1);
        writer.literals(input, run);
    }
}

#[cfg(feature = "encode")]
#[inline(always)]
fn write_match(writer: &mut Writer, found: Match) {
    let length = found.length - LENGTH_BIAS;
    let distance = found.distance - 1;
    let short_length = length.min(LENGTH_CONTINUES);
    let short_distance = distance.min(DISTANCE_CONTINUES);
    writer.byte(((short_length << LENGTH_SHIFT) | (short_distance >> 8)) as u8);
    if short_length == LENGTH_CONTINUES {
        writer.long_count(length - LENGTH_CONTINUES);
    }
    writer.byte(short_distance as u8);
    if short_distance == DISTANCE_CONTINUES {
        writer.pair(((distance - DISTANCE_CONTINUES) as u16).to_be_bytes());
    }
}
