//! The items at the root of the crate, as released in 0.1.0.

use std::fmt::{Arguments, Debug, Display};
use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use zarr_wasm::codec::{Context, Pipeline, ShardIndex, Traits};
use zarr_wasm::dtype::Form;
use zarr_wasm::index::Elements;
use zarr_wasm::metadata::ArrayMetadata;
use zarr_wasm::plan::{Layout, Part};
use zarr_wasm::{Array, Buffer, Error, ErrorKind, Limits, Outcome, Result, Workspace};

use super::any;

fn array() {
    public_fields! { Array {
        metadata: ArrayMetadata,
        layout: Layout,
        elements: Elements,
    }}
    let _: fn(ArrayMetadata, Vec<String>) -> Result<Array> = Array::new;
    let _: fn(ArrayMetadata, Vec<String>, &Limits) -> Result<Array> = Array::within;
    let _: fn(&Array) -> bool = Array::is_sharded;
    let _: fn(&Array) -> Result<(Vec<u64>, Option<Vec<u64>>)> = Array::chunks_and_shards;
    let _: fn(&Array) -> &Traits = Array::traits;
    let _: fn(&Array) -> bool = Array::is_plain;
    let _: fn(&Array) -> usize = Array::codec_count;
    let _: fn(&Array, &[u64]) -> Result<Rc<Pipeline>> = Array::pipeline;
    let _: fn(&Array, &[u64]) -> Result<ShardIndex> = Array::shard_index;
}

fn buffer() {
    implements!(Buffer: Send, Sync, Default, Deref<Target = [u8]>, DerefMut);
    let _: fn(&mut Buffer, usize) -> Result<&mut [u8]> = Buffer::resize;
    let _: fn(&mut Buffer, usize) = Buffer::truncate;
    let _: fn(&mut Buffer, usize) -> Result<&mut [u8]> = Buffer::grow;
    let _: fn(&mut Buffer, &[u8]) -> Result<()> = Buffer::extend;
    let _: fn(&mut Buffer, &[u8]) -> Result<()> = Buffer::assign;
}

fn error() {
    all_fields! { Error {
        kind: ErrorKind,
        message: String,
    }}
    implements!(Error: Send, Sync, Debug, Clone, PartialEq, Eq, Display, std::error::Error);
    let _: fn(ErrorKind, Arguments<'_>) -> Error = Error::new;
    let _: fn(Error, &str) -> Error = Error::within;
    let _: fn(Error) -> Error = Error::of_argument;
}

fn error_kind() {
    all_variants! { ErrorKind {
        InvalidMetadata,
        InvalidSelection,
        InvalidValue,
        Unsupported,
        CorruptChunk,
        LimitExceeded,
        Pending,
    }}
    implements!(ErrorKind: Send, Sync, Debug, Clone, Copy, PartialEq, Eq);
    let _: fn(ErrorKind) -> &'static str = ErrorKind::code;
}

fn result<T>() {
    let _: std::result::Result<T, Error> = any::<Result<T>>();
}

fn limits() {
    all_fields! { Limits {
        metadata_depth: u64,
        rank: u64,
        record_depth: u64,
        element_bytes: u64,
        chunk_bytes: u64,
    }}
    implements!(Limits: Send, Sync, Debug, Clone, Copy, PartialEq);
    let _: Limits = const { Limits::WIDEST };
}

fn outcome<'a>() {
    all_variants! { Outcome {
        Store(&'a [u8]),
        Remove,
        Keep,
    }}
    implements!(Outcome<'a>: Send, Sync, Debug, PartialEq);
}

fn workspace() {
    public_fields! { Workspace {
        context: Context,
    }}
    implements!(Workspace: Default);
    let _: for<'a> fn(&'a mut Workspace, &Array, &Part, &'a [u8]) -> Result<&'a [u8]> =
        Workspace::decode;
    let _: for<'a> fn(&'a mut Workspace, &Array, &Part, &'a [u8]) -> Result<&'a [u8]> =
        Workspace::read;
    let _: for<'a> fn(&'a mut Workspace, &Array, &Part, &'a [u8]) -> Result<&'a [u8]> =
        Workspace::reread;
    let _: for<'a> fn(&'a mut Workspace, &Array, &Part, &'a [u8]) -> Result<&'a [u8]> =
        Workspace::extract;
    let _: for<'a> fn(
        &'a mut Workspace,
        &Array,
        &Part,
        (&Form, &'a [u8]),
        Option<&[u8]>,
        bool,
    ) -> Result<Outcome<'a>> = Workspace::write;
    let _: for<'a> fn(&'a mut Workspace, &Array, &Part, &[u8], bool) -> Result<Outcome<'a>> =
        Workspace::trim;
}
