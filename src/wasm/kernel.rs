//! Runs formulas and reductions on blocks of elements; see [`crate::compute`].
//!
//! JavaScript copies each operand of a block into a buffer of the kernel. One operand may instead
//! be decoded here from a stored chunk, which saves copying it out of wasm and back in.

use super::boundary::{from_js, parse_argument};
use super::formulas::{compile, dtype_of};
use super::scratch::{view_of, with_scratch};
use super::{WasmArray, packed};
use crate::compute::fold::OrderKeys;
use crate::compute::{Bins, Block, Evaluator, Method, Operand, Reducer, Reduction, Term};
use crate::dtype::DataType;
use crate::prelude::*;
use js_sys::Uint8Array;
use serde::Deserialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

/// All that any thread needs to build a `WasmKernel`.
#[derive(Tsify, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct KernelSpec {
    /// The JSON of a list of `FormulaNode`s.
    nodes_json: String,
    /// The number of the node that gives the values.
    values: usize,
    /// The reduction to apply to the values. Without one, the values themselves are the result.
    #[tsify(optional)]
    reduction: Option<ReductionSpec>,
}

/// A reduction to apply. Each optional field is used by only some of the methods; see `Method` in
/// src/compute/reduce.rs.
#[derive(Tsify, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReductionSpec {
    #[tsify(type = r#""sum" | "mean" | "min" | "max" | "std"
            | "mode" | "range" | "histogram" | "digits""#)]
    method: String,
    skips_nan: bool,
    /// The JSON of the data type of the results.
    dtype_json: String,
    /// The number of the node that gives the weights.
    #[tsify(optional)]
    weights: Option<usize>,
    #[tsify(optional)]
    ddof: Option<f64>,
    #[tsify(optional)]
    window_size: Option<usize>,
    #[tsify(optional, type = "bigint")]
    mask: Option<u64>,
    #[tsify(optional, type = "Float64Array")]
    edges: Option<Vec<f64>>,
    #[tsify(optional)]
    digits: Option<DigitsSpec>,
}

/// The settings of one pass of the search for quantiles; see `Method::Digits`.
#[derive(Tsify, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DigitsSpec {
    #[tsify(type = "bigint[]")]
    prefixes: Vec<u64>,
    prefix_bits: u32,
    digit_bits: u32,
}

impl ReductionSpec {
    fn into_method(self) -> Result<Method> {
        if let Some(digits) = self.digits {
            return Ok(Method::Digits {
                prefixes: digits.prefixes,
                prefix_bits: digits.prefix_bits,
                digit_bits: digits.digit_bits,
            });
        }
        let method = match self.method.as_str() {
            "sum" => Method::Sum,
            "mean" => Method::Mean,
            "min" => Method::Min,
            "max" => Method::Max,
            "std" => Method::Std {
                ddof: self.ddof.unwrap_or_default(),
            },
            "mode" => Method::Mode {
                window_size: self.window_size.unwrap_or_default(),
                mask: self.mask,
            },
            "histogram" => Method::Histogram {
                edges: self.edges.unwrap_or_default(),
            },
            "range" => Method::Range,
            other => fail!(Unsupported, "there is no reduction {other}"),
        };
        Ok(method)
    }
}

/// The shape of one block and of its operands. `bins` has an entry for each axis in a reduction,
/// and is otherwise empty.
#[derive(Tsify, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BlockSpec {
    shape: Vec<usize>,
    operand_shapes: Vec<Vec<usize>>,
    bins: Vec<BinsSpec>,
}

/// Which cell of a reduction each position along one axis goes to; see `Bins` in
/// src/compute/bins.rs.
///
/// If `listed` is given, it holds the cell of each position, or -1 for a position that is left out.
/// Otherwise the other fields describe windows of equal width.
#[derive(Tsify, Deserialize)]
pub struct BinsSpec {
    first: usize,
    width: usize,
    phase: usize,
    #[tsify(optional, type = "Int32Array")]
    listed: Option<Vec<i32>>,
}

impl From<BinsSpec> for Bins {
    fn from(spec: BinsSpec) -> Self {
        let to_cell = |cell: i32| usize::try_from(cell).ok();
        match spec.listed {
            Some(cells) => Self::Listed(cells.into_iter().map(to_cell).collect()),
            None => Self::Windows {
                first: spec.first,
                width: spec.width,
                phase: spec.phase,
            },
        }
    }
}

/// What a kernel does with each block.
enum Work {
    /// Computes the term for each element.
    Elements(Evaluator, Term),
    /// Folds the block into the cells. The results have this data type.
    Reduction(Box<Reducer>, DataType),
}

/// A compiled formula or reduction, with the buffers that it works in.
#[wasm_bindgen]
pub struct WasmKernel {
    work: Work,
    /// The elements of each operand, which JavaScript fills in.
    operands: Vec<Buffer>,
    cell_shape: Vec<usize>,
    cells: Vec<f64>,
    /// The cells that `merge` adds to `cells`. JavaScript fills them in.
    other_cells: Vec<f64>,
    output: Buffer,
}

/// Gives JavaScript a view of the bytes of some cells, on the same terms as [`view_of`].
fn view_of_cells(words: &[f64]) -> Uint8Array {
    // SAFETY: the pointer and the length are those of `words`, all of whose bytes are initialised.
    // Bytes need no alignment, and whatever JavaScript writes to them is a valid `f64`.
    view_of(unsafe { core::slice::from_raw_parts(words.as_ptr().cast(), size_of_val(words)) })
}

impl WasmKernel {
    /// Computes one block. `decoded` may give an operand's number and its elements, which are then
    /// used in place of that operand's buffer.
    fn run(&mut self, spec: BlockSpec, decoded: Option<(usize, &[u8])>) -> Result<()> {
        let bytes_of = |index: usize| match decoded {
            Some((own_index, bytes)) if own_index == index => bytes,
            _ => &self.operands[index][..],
        };
        let shapes = spec.operand_shapes.iter().enumerate();
        let operands: Vec<Operand> = shapes
            .map(|(index, shape)| Operand {
                bytes: bytes_of(index),
                shape,
            })
            .collect();
        let block = Block {
            shape: &spec.shape,
            operands: &operands,
        };
        match &mut self.work {
            Work::Elements(evaluator, result) => evaluator.write(&block, result, &mut self.output),
            Work::Reduction(reducer, _) => {
                let bins: Vec<Bins> = spec.bins.into_iter().map(Bins::from).collect();
                reducer.add(&block, (&bins, &self.cell_shape), &mut self.cells)
            }
        }
    }
}

#[wasm_bindgen]
impl WasmKernel {
    #[wasm_bindgen(constructor)]
    pub fn new(spec: Ts<KernelSpec>) -> Result<WasmKernel> {
        let spec = from_js(&spec);
        let (program, terms) = compile(&parse_argument(&spec.nodes_json)?, &mut |_| {})?;
        let values = terms[spec.values].clone()?;
        let work = match spec.reduction {
            None => Work::Elements(Evaluator::new(program, &[&values])?, values),
            Some(spec) => {
                let dtype = dtype_of(&parse_argument(&spec.dtype_json)?)?;
                let reduction = Reduction {
                    values,
                    weights: spec.weights.map(|index| terms[index].clone()).transpose()?,
                    skips_nan: spec.skips_nan,
                    method: spec.into_method()?,
                };
                Work::Reduction(Box::new(Reducer::new(program, reduction)?), dtype)
            }
        };
        Ok(Self {
            work,
            operands: Vec::new(),
            cell_shape: Vec::new(),
            cells: Vec::new(),
            other_cells: Vec::new(),
            output: Buffer::default(),
        })
    }

    /// How many bytes a cell has, or 0 if the kernel has no reduction.
    #[wasm_bindgen(js_name = cellBytes)]
    pub fn cell_bytes(&self) -> usize {
        match &self.work {
            Work::Reduction(reducer, _) => reducer.cell_words() * size_of::<f64>(),
            Work::Elements(..) => 0,
        }
    }

    /// Starts again, with cells of this shape that hold no values.
    pub fn reset(&mut self, cell_shape: Vec<usize>) -> Result<()> {
        if let Work::Reduction(reducer, _) = &self.work {
            let count = cell_shape.iter().copied().fold(1, usize::saturating_mul);
            reducer.reset(&mut self.cells, count)?;
        }
        self.cell_shape = cell_shape;
        Ok(())
    }

    /// Sizes the buffer of an operand, and returns it to be filled.
    #[wasm_bindgen(js_name = operandBuffer)]
    pub fn operand_buffer(&mut self, index: usize, length: f64) -> Result<Uint8Array> {
        if self.operands.len() <= index {
            self.operands.resize_with(index + 1, Buffer::default);
        }
        Ok(view_of(self.operands[index].resize(length as usize)?))
    }

    /// Computes a block whose operands are all in their buffers.
    pub fn add(&mut self, block: Ts<BlockSpec>) -> Result<()> {
        self.run(from_js(&block), None)
    }

    /// Like `add`, but takes one operand from a projection of the chunk in the stored buffer, so
    /// that its elements never leave wasm.
    #[wasm_bindgen(js_name = addDecoding)]
    pub fn add_decoding(
        &mut self,
        block: Ts<BlockSpec>,
        operand: usize,
        array: &WasmArray,
        projection: &[f64],
    ) -> Result<()> {
        let projection = packed::unpack_projection(projection);
        with_scratch(|scratch| {
            let stored = scratch
                .workspace
                .read(&array.array, &projection, &scratch.stored)?;
            let elements = array.present(stored, &mut scratch.output)?;
            self.run(from_js(&block), Some((operand, elements)))
        })
    }

    /// A view of the cells, which JavaScript may read or fill in.
    pub fn cells(&self) -> Uint8Array {
        view_of_cells(&self.cells)
    }

    /// A view of a second set of cells of the same size, which JavaScript fills in before `merge`.
    #[wasm_bindgen(js_name = otherCells)]
    pub fn other_cells(&mut self) -> Uint8Array {
        self.other_cells.resize(self.cells.len(), 0.0);
        view_of_cells(&self.other_cells)
    }

    /// Merges the second set of cells into the kernel's own.
    pub fn merge(&mut self) {
        if let Work::Reduction(reducer, _) = &self.work {
            reducer.merge(&mut self.cells, &self.other_cells);
        }
    }

    /// The elements of the last block, or for a reduction the result of each cell.
    pub fn finish(&mut self) -> Result<Uint8Array> {
        if let Work::Reduction(reducer, dtype) = &self.work {
            reducer.finish(&mut self.cells, dtype, &mut self.output)?;
        }
        Ok(view_of(&self.output))
    }
}

/// How many bits there are in the integer keys by which values of this type are sorted.
#[wasm_bindgen(js_name = orderKeyBits)]
pub fn order_key_bits(dtype_json: &str) -> Result<u32> {
    Ok(OrderKeys::of(&dtype_of(&parse_argument(dtype_json)?)?).bits)
}

/// The value of this type that has the given sorting key.
#[wasm_bindgen(js_name = valueOfOrderKey)]
pub fn value_of_order_key(dtype_json: &str, key: u64) -> Result<f64> {
    Ok(OrderKeys::of(&dtype_of(&parse_argument(dtype_json)?)?).value_of(key))
}
