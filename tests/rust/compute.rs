//! Formulas without JavaScript. The interop tests compare many more with NumPy.

use super::random;
use zarr_wasm::compute::{
    Block, Evaluator, MAX_FORMULA_DEPTH, MAX_FORMULA_LENGTH, Operand, Program,
};
use zarr_wasm::dtype::{DataType, Float};
use zarr_wasm::{Buffer, ErrorKind, Result};

/// The value of a formula in which `x` is the int32 3.
fn evaluate(text: &str) -> Result<f64> {
    let mut program = Program::default();
    let x = program.input(0, &DataType::Int(4))?;
    let result = program.formula(text, &mut |name| Ok((name == "x").then(|| x.clone())))?;
    let result = program.cast(&result, &DataType::Float(Float::F64))?;
    let operands = [Operand {
        bytes: &3_i32.to_le_bytes(),
        shape: &[1],
    }];
    let block = Block {
        shape: &[1],
        operands: &operands,
    };
    let mut output = Buffer::default();
    Evaluator::new(program, &[&result])?.write(&block, &result, &mut output)?;
    Ok(f64::from_le_bytes(output[..].try_into().unwrap()))
}

#[test]
fn operators_bind_as_in_python() {
    for (text, expected) in [
        ("-x ** 2", -9.0),
        ("2 ** x ** 2", 512.0),
        ("2.0 ** -x", 0.125),
        ("x - 1 - 1", 1.0),
        ("-x // 2", -2.0),
        ("-x % 5", 2.0),
        ("1 + x * 2", 7.0),
        ("x & 1 + 1", 2.0),
        ("x | 4 ^ 6 & 3", 7.0),
        ("x & 1 == 1", 1.0),
        ("~x + 1", -3.0),
    ] {
        assert_eq!(evaluate(text).unwrap(), expected, "{text}");
    }
}

#[test]
fn a_formula_may_reach_its_limits_but_not_pass_them() {
    let nested = |depth: usize| format!("{}x{}", "(".repeat(depth), ")".repeat(depth));
    let padded = |length: usize| format!("x{}", " ".repeat(length - 1));
    for text in [nested(MAX_FORMULA_DEPTH - 1), padded(MAX_FORMULA_LENGTH)] {
        assert_eq!(evaluate(&text).unwrap(), 3.0);
    }
    for text in [
        nested(MAX_FORMULA_DEPTH + 1),
        format!("{}x", "-".repeat(1000)),
        format!("{}x", "x**".repeat(1000)),
        padded(MAX_FORMULA_LENGTH + 1),
    ] {
        assert_eq!(evaluate(&text).unwrap_err().kind, ErrorKind::LimitExceeded);
    }
}

#[test]
fn random_text_is_computed_or_refused() {
    let tokens = [
        "x",
        "x",
        "2",
        "0",
        "1e400",
        "0.5",
        "+",
        "-",
        "**",
        "//",
        "%",
        "&",
        "~",
        "<",
        "(",
        ")",
        ",",
        "clip(",
        "abs(",
        "é",
        " ",
        "nan",
        "9223372036854775807",
    ];
    let mut next = random(1);
    let mut computed_count = 0;
    for _ in 0..50_000 {
        let text: String = (0..1 + next(7))
            .map(|_| tokens[next(tokens.len() as u64) as usize])
            .collect();
        match evaluate(&text) {
            Ok(_) => computed_count += 1,
            Err(error) => assert_eq!(error.kind, ErrorKind::InvalidValue, "{text}"),
        }
    }
    assert!(computed_count > 1000);
}
