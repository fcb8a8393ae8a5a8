//! The input is the text of a formula. One that compiles must also run.
#![no_main]

use zarr_wasm::Buffer;
use zarr_wasm::compute::{Block, Evaluator, Operand, Program};
use zarr_wasm::dtype::{DataType, Float};

const NAMES: [&str; 4] = ["a", "b", "c", "d"];
const SHAPE: [usize; 1] = [4];

fn run(text: &str) -> zarr_wasm::Result<()> {
    let dtypes = [
        DataType::Bool,
        DataType::UInt(1),
        DataType::Int(8),
        DataType::Float(Float::F32),
    ];
    let mut program = Program::default();
    let mut inputs = Vec::new();
    for (index, dtype) in dtypes.iter().enumerate() {
        inputs.push(program.input(index, dtype)?);
    }
    let result = program.formula(text, &mut |name| {
        let index = NAMES.iter().position(|own| *own == name);
        Ok(index.map(|index| inputs[index].clone()))
    })?;

    let integers = [0, -1, i64::MIN, i64::MAX].map(i64::to_le_bytes);
    let floats = [0.0, -2.5, f32::NAN, f32::INFINITY].map(f32::to_le_bytes);
    let elements: [&[u8]; 4] = [
        &[0, 1, 1, 0],
        &[0, 1, 128, 255],
        integers.as_flattened(),
        floats.as_flattened(),
    ];
    let operands = elements.map(|bytes| Operand {
        bytes,
        shape: &SHAPE,
    });
    let block = Block {
        shape: &SHAPE,
        operands: &operands,
    };
    let mut output = Buffer::default();
    Evaluator::new(program, &[&result])?.write(&block, &result, &mut output)?;
    assert_eq!(output.len(), SHAPE[0] * result.dtype.size());
    Ok(())
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    // Refusing the text is right too. Only a panic, a hang or a wrong length is a fault.
    let _ = run(text);
});
