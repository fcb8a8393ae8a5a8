//! The bindings: the only module that knows JavaScript exists. `js/engine` is their only caller.
//!
//! Chunks cross through two input buffers that JavaScript fills, and come back as views of wasm memory
//! that stay valid until the next call.

#[cfg(feature = "wasm-views")]
mod cf;
#[cfg(feature = "wasm")]
mod chunks;
#[cfg(feature = "wasm")]
mod compiled;
#[cfg(all(feature = "wasm", feature = "encode"))]
mod copying;
#[cfg(feature = "wasm")]
mod nodes;
#[cfg(feature = "wasm")]
mod plans;
pub mod values;
#[cfg(feature = "wasm-views")]
mod views;
pub mod words;
#[cfg(all(feature = "wasm", feature = "encode"))]
mod writing;

#[cfg(feature = "wasm")]
pub use compiled::Compiled;
