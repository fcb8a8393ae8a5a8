//! Zarr v2 and v3 without I/O.
//!
//! The crate turns metadata and a selection into work (which keys, which byte ranges, which
//! elements go where) and turns bytes into elements and back. The caller moves the bytes.
//!
//! ```
//! use zarr_wasm::index::{Selection, Selector};
//! use zarr_wasm::plan::Plan;
//! use zarr_wasm::{Array, Workspace, json, metadata::ArrayMetadata};
//!
//! let zarray = br#"{"zarr_format": 2, "shape": [6], "chunks": [3], "dtype": "|u1"}"#;
//! let document = json::parse(zarray)?;
//! let array = Array::new(ArrayMetadata::parse(&document)?, Vec::new())?;
//! let selection = Selection::new(&array.metadata.shape, vec![Selector::List(vec![5, 3])])?;
//!
//! // Both elements are in the second chunk, so the plan has one task.
//! let task = Plan::new(&array, selection)?.next().unwrap();
//! assert_eq!(task.key, "1");
//!
//! // The caller fetches the bytes that are stored under that key.
//! let stored = [30, 40, 50];
//! let mut workspace = Workspace::default();
//! assert_eq!(workspace.read(&array, &task.parts[0], &stored)?, [50, 30]);
//! # Ok::<(), zarr_wasm::Error>(())
//! ```
#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

// The examples in the manual run as doc tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct Manual;

// This comes first, so that every other module sees its macros.
#[macro_use]
mod error;
mod array;
mod buffer;
pub mod cf;
pub mod codec;
pub mod compute;
pub mod dtype;
pub mod index;
pub mod json;
mod limits;
pub mod metadata;
pub mod plan;
pub mod text;
pub mod view;
#[cfg(feature = "wasm")]
pub mod wasm;
mod workspace;

pub use array::Array;
pub use buffer::Buffer;
pub use error::{Error, ErrorKind, Result};
pub use limits::Limits;
#[cfg(feature = "encode")]
pub use workspace::Outcome;
pub use workspace::Workspace;

/// The parts of the standard prelude that `no_std` leaves out, and the crate's commonest types.
mod prelude {
    pub use crate::{Buffer, Error, ErrorKind, Result};
    pub use alloc::string::{String, ToString};
    pub use alloc::{boxed::Box, format, vec, vec::Vec};
}
