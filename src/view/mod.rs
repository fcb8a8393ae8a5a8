//! Lazy views: index maps over arrays, which compose without touching an element.
//!
//! A [`View`] is a tree of operations with arrays at its leaves. Each operation makes its own shape
//! out of one or more *inputs*. A view answers three questions:
//!
//! - [`View::pieces`] says what to read: ordinary selections of the arrays, each with its place in
//!   the result.
//! - [`View::tiles`] says in which order to read a large view, so that each chunk is needed once.
//! - [`View::grain`] says which regular grid is most like the view's chunks.
//!
//! ```
//! use zarr_wasm::view::{Factor, Op, Progression, View};
//!
//! // The transpose of an array of 2 by 3.
//! let array = View { shape: vec![2, 3], op: Op::Array { id: 7, chunks: vec![2, 3] } };
//! let view = View { shape: vec![3, 2], op: Op::Transpose(Box::new(array), vec![1, 0]) };
//! let mut pieces = Vec::new();
//! view.pieces(&mut |id, piece| pieces.push((id, piece.factors)))?;
//!
//! // The array is read whole. Its rows go 1 apart in the result, and its columns 2 apart.
//! let rows = Progression { start: 0, step: 1, count: 2, aim: 1 };
//! let columns = Progression { start: 0, step: 1, count: 3, aim: 2 };
//! assert_eq!(pieces, [(7, vec![Factor::Along(0, rows), Factor::Along(1, columns)])]);
//! # Ok::<(), zarr_wasm::Error>(())
//! ```

mod concat;
mod locality;
mod piece;
mod points;
mod progression;
#[cfg(feature = "encode")]
mod reach;
mod reshape;
mod resolve;
mod select;
mod tiled;
mod tiles;

pub use piece::{Factor, Piece};
pub use points::Points;
pub use progression::Progression;
pub use select::{Choice, Listed};
pub use tiles::{Grain, Tile};

use crate::prelude::*;

/// An array, or an index map over other views.
pub struct View {
    /// The shape of its result.
    pub shape: Vec<u64>,
    /// Where its elements come from.
    pub op: Op,
}

/// How a view is made from its inputs.
pub enum Op {
    /// The array that the caller knows as `id`, which is read in units of `chunks`.
    Array { id: u64, chunks: Vec<u64> },
    /// Some elements of the input. The choices cover the input's axes, in order.
    Select(Box<View>, Vec<Choice>),
    /// Axis `n` is axis `order[n]` of the input.
    Transpose(Box<View>, Vec<usize>),
    /// The same elements in C order.
    Reshape(Box<View>),
    /// The parts one after another along `axis`.
    Concat { parts: Vec<View>, axis: usize },
    /// Merges several axes of the input `of` into the one axis `axis`. They start at `axis`, and
    /// are as many as `tiling` has. The merged axis runs through one whole tile after another.
    Tiled {
        of: Box<View>,
        axis: usize,
        tiling: Grain,
    },
    /// Spreads the input `of` out along `axis`, with gaps. `places` pairs positions of the view, in
    /// ascending order, with the positions of the input that they hold. Any other position holds
    /// the value that the caller knows as `filler`.
    Spread {
        of: Box<View>,
        axis: usize,
        places: Vec<(u64, u64)>,
        filler: u64,
    },
}
