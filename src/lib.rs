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
//! let document = json::parse(br#"{"zarr_format": 2, "shape": [6], "chunks": [3], "dtype": "|u1"}"#)?;
//! let array = Array::new(ArrayMetadata::parse(&document)?, Vec::new())?;
//! let selection = Selection::new(&array.metadata.shape, vec![Selector::List(vec![5, 3])])?;
//!
//! let task = Plan::new(&array, selection)?.next().unwrap();
//! assert_eq!(task.key, "1");
//! let mut workspace = Workspace::default();
//! assert_eq!(workspace.read(&array, &task.parts[0], &[30, 40, 50])?, [50, 30]);
//! # Ok::<(), zarr_wasm::Error>(())
//! ```
#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct Manual;

#[macro_use]
mod error;
mod array;
mod buffer;
pub mod cf;
pub mod codec;
pub mod dtype;
pub mod index;
pub mod json;
mod limits;
pub mod metadata;
pub mod plan;
pub mod text;
pub mod view;
#[cfg(feature = "bindings")]
pub mod wasm;
mod workspace;

pub use array::Array;
pub use buffer::Buffer;
pub use error::{Error, ErrorKind, Result};
pub use limits::Limits;
#[cfg(feature = "encode")]
pub use workspace::Outcome;
pub use workspace::Workspace;

/// The parts of the standard prelude that `no_std` leaves out.
mod prelude {
    pub use crate::{Buffer, Error, ErrorKind, Result};
    pub use alloc::string::{String, ToString};
    pub use alloc::{boxed::Box, format, vec, vec::Vec};
}
