//! Makes one complete JPEG stream of a chunk and the codec's settings.

use super::settings::Settings;
use crate::image::corrupt;
use zarr_wasm::Result;

const START_OF_IMAGE: [u8; 2] = [0xFF, 0xD8];
const END_OF_IMAGE: [u8; 2] = [0xFF, 0xD9];
const START_OF_SCAN: u8 = 0xDA;
const JFIF_MARKER: u8 = 0xE0;
const ADOBE_MARKER: u8 = 0xEE;
/// An Adobe segment without its last byte, which is the [`Transform`].
const ADOBE_SEGMENT_START: &[u8] = b"\xFF\xEE\x00\x0EAdobe\x00\x64\x00\x00\x00\x00";

/// The colour conversion that the decoder is to make, numbered as in an Adobe segment.
#[derive(Clone, Copy)]
pub enum Transform {
    None = 0,
    FromYCbCr = 1,
    FromYcck = 2,
}

/// Puts the shared tables and header in front of the chunk. Fails if the result has no end.
pub fn assemble(settings: &Settings, chunk: &[u8]) -> Result<Vec<u8>> {
    let mut stream = match &settings.header {
        Some(header) => [header, chunk, &END_OF_IMAGE].concat(),
        None => chunk.to_vec(),
    };
    if let Some(tables) = &settings.tables {
        let tables = after_start(tables)?;
        let tables = tables.strip_suffix(&END_OF_IMAGE).unwrap_or(tables);
        stream = [&START_OF_IMAGE, tables, after_start(&stream)?].concat();
    }
    // A progressive image that has lost its last scans would otherwise decode, only blurred.
    let (_, scans) = split_at_first_scan(&stream)?;
    if !scans.windows(2).rev().any(|pair| pair == END_OF_IMAGE) {
        return Err(corrupt("the image is cut short"));
    }
    Ok(stream)
}

/// The stream with an Adobe segment in place of any that say what its colour space is. The decoder
/// has no other way to be told.
pub fn with_transform(stream: &[u8], transform: Transform) -> Result<Vec<u8>> {
    let (segments, scans) = split_at_first_scan(stream)?;
    let mut relabelled = [&START_OF_IMAGE, ADOBE_SEGMENT_START, &[transform as u8]].concat();
    for segment in segments {
        if !matches!(segment[1], JFIF_MARKER | ADOBE_MARKER) {
            relabelled.extend_from_slice(segment);
        }
    }
    relabelled.extend_from_slice(scans);
    Ok(relabelled)
}

fn after_start(stream: &[u8]) -> Result<&[u8]> {
    let rest = stream.strip_prefix(&START_OF_IMAGE);
    rest.ok_or_else(|| corrupt("does not start as a JPEG image does"))
}

/// The segments before the first scan, each with its marker, and the rest of the stream.
fn split_at_first_scan(stream: &[u8]) -> Result<(Vec<&[u8]>, &[u8])> {
    let damaged = || corrupt("the image's header is damaged or cut short");
    let mut segments = Vec::new();
    let mut rest = after_start(stream)?;
    loop {
        match *rest {
            [0xFF, START_OF_SCAN, ..] => return Ok((segments, rest)),
            // Any number of these may pad a marker.
            [0xFF, 0xFF, ..] => rest = &rest[1..],
            [0xFF, _, high_byte, low_byte, ..] => {
                let length = 2 + usize::from(u16::from_be_bytes([high_byte, low_byte]));
                let (segment, after) = rest.split_at_checked(length).ok_or_else(damaged)?;
                segments.push(segment);
                rest = after;
            }
            _ => return Err(damaged()),
        }
    }
}
