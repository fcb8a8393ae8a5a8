//! The module `codec`, as released in 0.1.0.

use std::fmt::Debug;
use std::ops::Range;

use zarr_wasm::codec::blosc::blosclz;
use zarr_wasm::codec::shuffle::scalar;
use zarr_wasm::codec::{
    ChunkSpec, CodecSpec, Context, CustomCall, CustomCodecs, Pipeline, Role, ShardConfig,
    ShardIndex, Size, Traits, Wanted, shuffle, zstd,
};
use zarr_wasm::dtype::{DataType, Numeric};
use zarr_wasm::json::Value;
use zarr_wasm::{Buffer, Error, Result, codec};

use super::any;

fn zstd_fast_state() {
    implements!(zstd::fast::State: Default);
    let _: fn(&mut zstd::fast::State, &[u8], &mut [u8]) -> Result<Option<usize>> =
        zstd::fast::State::decompress;
    let _: fn(&mut zstd::fast::State, &[u8], &mut [u8], usize) -> Result<bool> =
        zstd::fast::State::decompress_start;
    let _: for<'a> fn(&'a mut zstd::fast::State, &[u8], i32, bool) -> &'a [u8] =
        zstd::fast::State::compress;
}

#[cfg(feature = "ruzstd")]
fn zstd_small_state() {
    implements!(zstd::small::State: Send, Sync, Default);
    let _: fn(&mut zstd::small::State, &[u8], &mut [u8]) -> Result<Option<usize>> =
        zstd::small::State::decompress;
}

fn context() {
    public_fields! { Context {
        custom: Option<Box<dyn CustomCodecs>>,
    }}
    implements!(Context: Default);
    let _: u8 = any::<&mut Context>().with_buffer(|_: &mut Buffer, _: &mut Context| 0);
}

fn custom_call<'a>() {
    all_fields! { CustomCall {
        name: &'a str,
        config: &'a Value,
        depth: u32,
        encode: bool,
        input: &'a [u8],
    }}
    implements!(CustomCall<'a>: Send, Sync);
}

/// A program's own codecs, which define only the methods that the release asked for.
struct OwnCodecs;

impl CustomCodecs for OwnCodecs {
    fn run(&mut self, _: CustomCall<'_>) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }
}

fn pipeline() {
    public_fields! { Pipeline {
        encoded: Size,
        traits: Traits,
    }}
    let _: fn(&[CodecSpec], ChunkSpec<'_>) -> Result<Pipeline> = Pipeline::new;
    let _: fn(&Pipeline) -> usize = Pipeline::stage_count;
    let _: fn(&Pipeline) -> bool = Pipeline::keeps_positions;
    let _: for<'a> fn(
        &Pipeline,
        &'a [u8],
        &'a mut Buffer,
        Option<&[Range<usize>]>,
        &mut Context,
    ) -> Result<&'a [u8]> = Pipeline::decode;
    let _: for<'a> fn(&Pipeline, &'a [u8], &'a mut Buffer, &mut Context) -> Result<&'a [u8]> =
        Pipeline::encode;
}

fn shard_index() {
    public_fields! { ShardIndex {
        counts: Vec<u64>,
        size: usize,
        at_start: bool,
    }}
    let _: fn(&ShardConfig, &[u64]) -> Result<ShardIndex> = ShardIndex::new;
    let _: fn(&ShardIndex) -> usize = ShardIndex::slots;
    let _: fn(&ShardIndex, &[u8], &mut Context) -> Result<Vec<Option<Range<u64>>>> =
        ShardIndex::decode;
    let _: fn(&ShardIndex, &[Option<u64>], &mut Context) -> Result<Vec<u8>> = ShardIndex::encode;
}

fn shard_config() {
    all_fields! { ShardConfig {
        chunk_shape: Vec<u64>,
        codecs: Vec<CodecSpec>,
        index_codecs: Vec<CodecSpec>,
        index_at_start: bool,
    }}
    implements!(ShardConfig: Send, Sync, Debug, Clone);
    let _: fn(&Value) -> Result<ShardConfig> = ShardConfig::parse;
}

fn chunk_spec<'a>() {
    all_fields! { ChunkSpec {
        dtype: DataType,
        big_endian: bool,
        shape: Vec<u64>,
        fill: Vec<u8>,
        size: Size,
        custom: &'a [String],
        depth: u32,
        traits: Traits,
    }}
    implements!(ChunkSpec<'a>: Send, Sync, Debug, Clone);
    let _: fn(&DataType, &[u64], &[u8], &'a [String]) -> Result<ChunkSpec<'a>> = ChunkSpec::new;
    let _: fn(&ChunkSpec<'a>) -> usize = ChunkSpec::count;
    let _: fn(&ChunkSpec<'a>) -> Result<Numeric> = ChunkSpec::numeric;
    let _: fn(&ChunkSpec<'a>) -> Result<()> = ChunkSpec::expect_elements;
    let _: fn(&mut ChunkSpec<'a>, &Numeric, &Numeric) -> Result<()> = ChunkSpec::retype;
    let _: fn(&mut ChunkSpec<'a>, Size) = ChunkSpec::become_bytes;
    let _: fn(&mut ChunkSpec<'a>) = ChunkSpec::compress;
}

fn size() {
    all_variants! { Size {
        Exact(usize),
        AtMost(usize),
    }}
    implements!(Size: Send, Sync, Debug, Clone, Copy, PartialEq);
    let _: fn(Size) -> usize = Size::limit;
    let _: fn(Size, Box<dyn FnOnce(u64) -> u64>) -> Size = Size::map;
    let _: fn(Size, u64) -> Result<usize> = Size::check;
    let _: fn(Size) -> Error = Size::overrun;
    let _: fn(
        Size,
        &[u8],
        &mut Buffer,
        &mut dyn FnMut(&mut [u8]) -> Result<Option<usize>>,
    ) -> Result<()> = Size::decode_with;
}

fn traits() {
    all_fields! { Traits {
        rare: Option<&'static str>,
        custom: bool,
        refuses_values: bool,
    }}
    implements!(Traits: Send, Sync, Debug, Clone, Default);
}

fn codec_spec() {
    all_fields! { CodecSpec {
        name: String,
        config: Value,
        optional: bool,
    }}
    implements!(CodecSpec: Send, Sync, Debug, Clone, PartialEq);
    let _: fn(&str, Value) -> CodecSpec = CodecSpec::new;
    let _: fn(&CodecSpec) -> &str = CodecSpec::id;
    let _: fn(&CodecSpec) -> Option<Role> = CodecSpec::role;
    let _: fn(&Value, &str) -> Result<Vec<CodecSpec>> = CodecSpec::parse_chain;
}

fn role() {
    all_variants! { Role {
        ArrayToArray,
        ArrayToBytes,
        BytesToBytes,
    }}
    implements!(Role: Send, Sync, Debug, Clone, Copy, PartialEq);
}

fn wanted<'a>() {
    all_fields! { Wanted {
        size: Size,
        ranges: Option<&'a [Range<usize>]>,
    }}
    implements!(Wanted<'a>: Send, Sync, Clone, Copy);
}

fn blosclz_functions() {
    let _: fn(&[u8], &mut [u8]) -> Option<usize> = blosclz::decompress;
    let _: fn(&[u8], &mut Buffer) -> Result<()> = blosclz::compress;
}

fn scalar_functions() {
    let _: fn(usize, &[u8], &mut [u8], Range<usize>) = scalar::interleave;
    let _: fn(usize, &[u8], &mut [u8], Range<usize>) = scalar::deinterleave;
    let _: fn(&[u8], &mut [u8], Range<usize>) = scalar::rows_to_plane;
    let _: fn(&[u8], &mut [u8], Range<usize>) = scalar::plane_to_rows;
}

fn shuffle_functions() {
    let _: fn(usize, &[u8], &mut [u8], Range<usize>) = shuffle::unshuffle_bytes;
    let _: fn(usize, &[u8], &mut [u8], Range<usize>, &mut [u8]) = shuffle::unshuffle_bits;
    let _: fn(usize, &[u8], &mut [u8]) = shuffle::shuffle_bytes;
    let _: fn(usize, &[u8], &mut [u8], &mut [u8]) = shuffle::shuffle_bits;
}

fn codec_functions() {
    let _: fn(&[u8], &mut [u8]) -> Result<Option<usize>> = codec::inflate_bare;
    let _: fn(&Value, usize) -> Result<Vec<usize>> = codec::parse_order;
}

#[test]
fn constants_keep_their_values() {
    assert_eq!(const { codec::MAX_CHUNK_BYTES }, 2_147_483_631_usize);
}
