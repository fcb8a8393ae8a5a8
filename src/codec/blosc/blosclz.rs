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
            output.get_mut(written..written + control + 1)?.copy_from_slice(input.split_off(..control + 1)?);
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
            let end = written.checked_add(length).filter(|&end| end <= output.len())?;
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

/// Appends a greedy encoding of `input`, which must not be empty.
#[cfg(feature = "encode")]
pub fn compress(input: &[u8], output: &mut Buffer) -> Result<()> {
    const HASH_BITS: u32 = 14;
    let word = |at: usize| u32::from_le_bytes([input[at], input[at + 1], input[at + 2], input[at + 3]]);
    let slot = |at: usize| (word(at).wrapping_mul(0x9e37_79b1) >> (32 - HASH_BITS)) as usize;
    let mut stream = Vec::with_capacity(input.len() / 2);
    let literals = |stream: &mut Vec<u8>, bytes: &[u8]| {
        for run in bytes.chunks(32) {
            stream.push(run.len() as u8 - 1);
            stream.extend_from_slice(run);
        }
    };
    let mut latest = vec![0u32; 1 << HASH_BITS];
    let (mut at, mut pending) = (1, 0);
    // c-blosc drops a match that ends the stream, so the last byte is always a literal.
    let end = input.len() - 1;
    while at + 4 <= end {
        let from = core::mem::replace(&mut latest[slot(at)], at as u32) as usize;
        let distance = at - from - 1;
        let length = match distance <= NEAR + 0xffff && word(from) == word(at) {
            true => input[from..].iter().zip(&input[at..end]).take_while(|(a, b)| a == b).count(),
            false => 0,
        };
        if length < if distance < NEAR { 4 } else { 6 } {
            at += 1;
            continue;
        }
        literals(&mut stream, &input[pending..at]);
        stream.push(((length - 2).min(7) << 5 | distance.min(NEAR) >> 8) as u8);
        if let Some(extra) = length.checked_sub(9) {
            stream.resize(stream.len() + extra / 255, 255);
            stream.push((extra % 255) as u8);
        }
        stream.push(distance.min(NEAR) as u8);
        if let Some(beyond) = distance.checked_sub(NEAR) {
            stream.extend_from_slice(&(beyond as u16).to_be_bytes());
        }
        at += length;
        pending = at;
        if at + 2 <= end {
            latest[slot(at - 2)] = at as u32 - 2;
        }
    }
    literals(&mut stream, &input[pending..]);
    output.extend(&stream)
}
