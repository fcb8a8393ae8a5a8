//! `bz2`, `numcodecs.bz2`: one or more bzip2 streams. Read-only.
//!
//! <https://numcodecs.readthedocs.io/en/stable/compression/bz2.html>

use super::*;
use crate::json::Value;

pub(super) fn build(config: &Value, chunk: &mut ChunkSpec) -> Built {
    read_only::build("bz2", DECODE, config, chunk)
}

#[cfg(not(feature = "bz2"))]
const DECODE: Option<read_only::Decode> = None;
#[cfg(feature = "bz2")]
const DECODE: Option<read_only::Decode> = Some(|_, input, output, size| {
    size.decode_with(input, output, &mut |room| decompress(input, room))
});

#[cfg(feature = "bz2")]
fn decompress(mut input: &[u8], output: &mut [u8]) -> Result<Option<usize>> {
    use libbz2_rs_sys::{
        BZ_OK, BZ_STREAM_END, BZ2_bzDecompress, BZ2_bzDecompressEnd, BZ2_bzDecompressInit,
        bz_stream,
    };
    let mut written = 0;
    loop {
        // SAFETY: all zeros is a valid `bz_stream` (null pointers, default allocator). It does not move
        // between Init and End, and its pointers and lengths describe slices that outlive the calls.
        let (status, unread, unwritten) = unsafe {
            let mut stream: bz_stream = core::mem::zeroed();
            if BZ2_bzDecompressInit(&mut stream, 0, 0) != BZ_OK {
                fail!(LimitExceeded, "there is no memory for the decoder");
            }
            (stream.next_in, stream.avail_in) = (input.as_ptr().cast(), input.len() as u32);
            (stream.next_out, stream.avail_out) = (
                output[written..].as_mut_ptr().cast(),
                (output.len() - written) as u32,
            );
            let status = BZ2_bzDecompress(&mut stream);
            BZ2_bzDecompressEnd(&mut stream);
            (status, stream.avail_in as usize, stream.avail_out as usize)
        };
        (input, written) = (&input[input.len() - unread..], output.len() - unwritten);
        match status {
            BZ_STREAM_END if input.is_empty() => return Ok(Some(written)),
            BZ_STREAM_END => {}
            BZ_OK if input.is_empty() => fail!(CorruptChunk, "the stream is cut short"),
            BZ_OK => return Ok(None),
            _ => fail!(CorruptChunk, "the stream is damaged"),
        }
    }
}
