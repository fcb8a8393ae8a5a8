//! BloscLZ, Blosc's own LZ77 format.
//!
//! A control byte below 32 is followed by that many literals plus one. Otherwise its top three bits are
//! a match's length less two (7 continues in the following bytes, 255 at a time), and its low five bits
//! with the next byte are the distance less one (8191 continues in two more bytes). A stream starts and
//! ends with literals.

#[cfg(feature = "encode")]
use crate::prelude::*;

const NEAR: usize = 8191;

/// Returns the bytes written, or `None` if the stream is damaged or does not fit.
pub fn decompress(mut input: &[u8], output: &mut [u8]) -> Option<usize> {
    let next = |input: &mut &[u8]| input.split_off_first().map(|&byte| usize::from(byte));
    let (mut control, mut written) = (next(&mut input)? & 31, 0usize);
    loop {
        if control < 32 {
            output
                .get_mut(written..written + control + 1)?
                .copy_from_slice(input.split_off(..control + 1)?);
            written += control + 1;
        } else {
            let mut length = (control >> 5) + 2;
            let mut more = length == 9;
            while more {
                let extra = next(&mut input)?;
                (length, more) = (length.checked_add(extra)?, extra == 255);
            }
            let mut distance = (control & 31) << 8 | next(&mut input)?;
            if distance == NEAR {
                distance += next(&mut input)? << 8 | next(&mut input)?;
            }
            let from = written.checked_sub(distance + 1)?;
            let end = written
                .checked_add(length)
                .filter(|&end| end <= output.len())?;
            // An overlapping match repeats a pattern, so each copy can be twice as long as the last.
            while written < end {
                let step = (written - from).min(end - written);
                output.copy_within(from..from + step, written);
                written += step;
            }
        }
        match next(&mut input) {
            Some(byte) => control = byte,
            None => return Some(written),
        }
    }
}

/// Appends the compressed form of `input`.
#[cfg(feature = "encode")]
pub fn compress(input: &[u8], output: &mut Buffer) -> Result<()> {
    use crate::codec::matches::{self, Sink};
    let start = output.len();
    let mut sink = Sink::new(output.grow(input.len() + input.len() / 32 + 32)?);
    let literals = |sink: &mut Sink, all: core::ops::Range<usize>| {
        for from in all.clone().step_by(32) {
            let run = from..all.end.min(from + 32);
            sink.byte(run.len() as u8 - 1);
            sink.literals(input, run);
        }
    };
    let pays = |distance, length| distance <= NEAR || (distance <= NEAR + 0x10000 && length > 5);
    let rest = matches::find(input, 1, pays, |before, distance, length| {
        literals(&mut sink, before);
        let near = (distance - 1).min(NEAR);
        sink.byte(((length - 2).min(7) << 5 | near >> 8) as u8);
        length
            .checked_sub(9)
            .into_iter()
            .for_each(|more| sink.long_count(more));
        sink.byte(near as u8);
        if near == NEAR {
            ((distance - 1 - NEAR) as u16)
                .to_be_bytes()
                .into_iter()
                .for_each(|byte| sink.byte(byte));
        }
    });
    literals(&mut sink, rest);
    let end = start + sink.written;
    output.truncate(end);
    Ok(())
}
