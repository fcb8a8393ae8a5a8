//! Computing on blocks of elements: formulas such as `hypot(u, v)`, and reductions of their values.
//!
//! A [`Program`] is compiled from the text of formulas, with NumPy's types. An [`Evaluator`] runs
//! it on a [`Block`] of operands, a *batch* of a few hundred elements at a time, so that no
//! intermediate result is larger than a batch. Each value in a batch takes one *lane* of 64 bits.
//!
//! A [`Reducer`] folds each batch into the cells of a reduction. A *cell* holds the running state
//! of one element of the result, such as the sum and the count that give a mean.
//!
//! ```
//! use zarr_wasm::Buffer;
//! use zarr_wasm::compute::{Block, Evaluator, Operand, Program};
//! use zarr_wasm::dtype::DataType;
//!
//! let mut program = Program::default();
//! let x = program.input(0, &DataType::UInt(1))?;
//! let result = program.formula("x * 2 + 1", &mut |name| Ok((name == "x").then(|| x.clone())))?;
//!
//! let operands = [Operand { bytes: &[1, 2, 200], shape: &[3] }];
//! let block = Block { shape: &[3], operands: &operands };
//! let mut output = Buffer::default();
//! Evaluator::new(program, &[&result])?.write(&block, &result, &mut output)?;
//! // As in NumPy, the result is a uint8, and wraps round.
//! assert_eq!(output[..], [3, 5, 145]);
//! # Ok::<(), zarr_wasm::Error>(())
//! ```

mod arithmetic;
mod bins;
mod evaluate;
pub mod fold;
mod functions;
mod lanes;
mod lexer;
mod operand;
mod operators;
mod parser;
mod program;
mod reduce;

pub use bins::Bins;
pub use evaluate::Evaluator;
pub use operand::{Block, Operand};
pub use parser::{MAX_FORMULA_DEPTH, MAX_FORMULA_LENGTH};
pub use program::{Program, Term};
pub use reduce::{Method, Reducer, Reduction};
