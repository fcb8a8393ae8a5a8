//! Turns the bytes of a stored document into text.
//!
//! `encoding_rs::UTF_8.decode` does this in one call, but it links the tables of every legacy
//! encoding: version 0.8.44 adds 125 KB to a gzipped wasm build (opt-level `s`, LTO). So this
//! module reads the byte order mark itself and leaves the decoding to the standard library.

use crate::prelude::*;
use alloc::borrow::Cow;

/// Decodes UTF-8 with or without a byte order mark, or UTF-16 with one. The mark is dropped.
///
/// Anything else is refused. The error's message has no subject, so that the caller can put the
/// document's name in front of it.
///
/// ```
/// use zarr_wasm::text::decode;
///
/// assert_eq!(decode(b"\xef\xbb\xbf{}")?, "{}");
/// assert_eq!(decode(b"\xff\xfe{\0}\0")?, "{}");
/// assert!(decode(b"caf\xe9").is_err());
/// # Ok::<(), zarr_wasm::Error>(())
/// ```
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => decode_utf16(rest, u16::from_le_bytes).map(Cow::Owned),
        [0xfe, 0xff, rest @ ..] => decode_utf16(rest, u16::from_be_bytes).map(Cow::Owned),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => str::from_utf8(rest).ok().map(Cow::Borrowed),
    };
    // UTF-16 without a mark, and UTF-32, can pass as valid text that is full of NULs.
    match text {
        Some(text) if !text.contains('\0') => Ok(text),
        _ => fail!(InvalidMetadata, "is not UTF-8 text; save it as UTF-8"),
    }
}

/// Ignores an odd byte at the end, such as a newline that a tool appended.
fn decode_utf16(bytes: &[u8], read_code_unit: fn([u8; 2]) -> u16) -> Option<String> {
    let (pairs, _odd_byte) = bytes.as_chunks();
    let code_units: Vec<u16> = pairs.iter().map(|&pair| read_code_unit(pair)).collect();
    String::from_utf16(&code_units).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_utf8_and_marked_utf16() {
        let encodings: [&[u8]; 4] = [
            b"\xc3\xa9\xf0\x9f\x8c\x8d",
            b"\xef\xbb\xbf\xc3\xa9\xf0\x9f\x8c\x8d",
            b"\xff\xfe\xe9\x00\x3c\xd8\x0d\xdf",
            b"\xfe\xff\x00\xe9\xd8\x3c\xdf\x0d",
        ];
        for bytes in encodings {
            assert_eq!(decode(bytes).unwrap(), "\u{e9}\u{1f30d}");
        }
    }

    #[test]
    fn refuses_other_encodings() {
        let latin1 = b"caf\xe9";
        let unmarked_utf16 = b"{\0}\0";
        let utf32 = b"\xff\xfe\0\0{\0\0\0";
        let lone_surrogate = b"\xff\xfe\x3c\xd8";
        for bytes in [&latin1[..], unmarked_utf16, utf32, lone_surrogate] {
            let error = decode(bytes).unwrap_err();
            assert_eq!(error.kind, ErrorKind::InvalidMetadata);
            assert_eq!(error.message, "is not UTF-8 text; save it as UTF-8");
        }
    }
}
