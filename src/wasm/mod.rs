//! The bindings: the only module that knows JavaScript exists. `js/engine` is their only caller.
//!
//! Chunks cross through two input buffers that JavaScript fills, and come back as views of wasm memory
//! that stay valid until the next call.

mod chunks;
mod compiled;
mod nodes;
mod plans;
pub mod values;
pub mod words;
#[cfg(feature = "encode")]
mod writing;

pub use compiled::Compiled;
