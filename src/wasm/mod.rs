//! The bindings that the npm package calls. No other module touches a JavaScript value, and
//! `js/core` is the only caller of this one.
//!
//! Values cross in one of three ways:
//!
//! - Most are serde structs, whose TypeScript types are generated from the ones here.
//! - Metadata is JSON text, which keeps its numbers exact.
//! - What is needed once for each chunk is [`packed`] into flat numbers. Chunks themselves go in
//!   through the `scratch` buffers, and come back as views that are valid until the next call.

mod array;
mod boundary;
#[cfg(feature = "wasm-views")]
mod cf;
mod chunks;
mod codec_host;
#[cfg_attr(not(feature = "wasm-views"), path = "no_conversion.rs")]
mod conversion;
#[cfg(feature = "encode")]
mod copying;
mod deprecated;
#[cfg(feature = "encode")]
mod editing;
mod formulas;
#[cfg(feature = "wasm-views")]
mod kernel;
mod metadata;
pub mod packed;
#[cfg(feature = "wasm-views")]
mod packed_view;
#[cfg(feature = "panic-messages")]
mod panics;
mod plans;
mod scratch;
mod selections;
mod time_units;
#[cfg(feature = "wasm-views")]
mod views;
#[cfg(feature = "encode")]
mod writing;

pub use array::WasmArray;
pub use boundary::json_to_js;
#[allow(deprecated)]
pub use deprecated::{Compiled, values, words};
