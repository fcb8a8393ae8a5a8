//! Decompresses one or more bzip2 streams.
//!
//! - Specification: <https://numcodecs.readthedocs.io/en/stable/compression/bz2.html>
//! - Names: `bz2`, `numcodecs.bz2`

use crate::codec::Size;
use crate::json::Value;
use crate::prelude::*;
use core::ffi::c_int;
use libbz2_rs_sys::{
    BZ_OK, BZ_STREAM_END, BZ2_bzDecompress, BZ2_bzDecompressEnd, BZ2_bzDecompressInit, bz_stream,
};

/// Decodes a `bz2` chunk into `output`, and fails if it holds more than `size` allows. Nothing in
/// the configuration affects decoding.
pub fn decode_bz2(_config: &Value, input: &[u8], output: &mut Buffer, size: Size) -> Result<()> {
    size.decode_with(input, output, &mut |room| decompress(input, room))
}

/// Returns how many bytes it wrote, or `None` if `output` is too small.
fn decompress(mut input: &[u8], output: &mut [u8]) -> Result<Option<usize>> {
    let mut written = 0;
    loop {
        let progress = decompress_stream(input, &mut output[written..])?;
        input = &input[progress.read..];
        written += progress.written;
        match progress.status {
            BZ_STREAM_END if input.is_empty() => return Ok(Some(written)),
            // Another stream follows.
            BZ_STREAM_END => {}
            BZ_OK if input.is_empty() => fail!(CorruptChunk, "the stream is cut short"),
            BZ_OK => return Ok(None),
            _ => fail!(CorruptChunk, "the stream is damaged"),
        }
    }
}

/// How far one call of the library got.
struct Progress {
    status: c_int,
    read: usize,
    written: usize,
}

/// Decompresses until the first stream ends, the input runs out or the output is full.
fn decompress_stream(input: &[u8], output: &mut [u8]) -> Result<Progress> {
    // SAFETY: all zeros is a valid `bz_stream` (null pointers, default allocator). It does not move
    // between Init and End, and its pointers and lengths describe slices that outlive the calls.
    unsafe {
        let mut stream: bz_stream = core::mem::zeroed();
        if BZ2_bzDecompressInit(&mut stream, 0, 0) != BZ_OK {
            fail!(LimitExceeded, "there is no memory for the decoder");
        }
        stream.next_in = input.as_ptr().cast();
        stream.avail_in = input.len() as u32;
        stream.next_out = output.as_mut_ptr().cast();
        stream.avail_out = output.len() as u32;
        let status = BZ2_bzDecompress(&mut stream);
        BZ2_bzDecompressEnd(&mut stream);
        Ok(Progress {
            status,
            read: input.len() - stream.avail_in as usize,
            written: output.len() - stream.avail_out as usize,
        })
    }
}
