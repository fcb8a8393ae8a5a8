//! What each operator and function does to lanes.

use super::functions::Function;
use super::lanes::{Lane, map, map_pairs};
use super::operators::Operator;
use super::program::LaneKind;
use crate::dtype::Number;
use crate::prelude::*;

fn sign(value: f64) -> f64 {
    if value == 0.0 { 0.0 } else { value.signum() }
}

pub(super) fn apply_function(function: Function, input: &[f64], output: &mut [f64]) {
    // The simple functions each get their own loop, which the compiler turns into SIMD.
    let apply: fn(f64) -> f64 = match function {
        Function::Negate => return map(input, output, |x: f64| -x),
        Function::Abs => return map(input, output, f64::abs),
        Function::Sqrt => return map(input, output, libm::sqrt),
        Function::Floor => return map(input, output, libm::floor),
        Function::Ceil => return map(input, output, libm::ceil),
        Function::Trunc => return map(input, output, libm::trunc),
        Function::Round => return map(input, output, libm::rint),
        Function::Degrees => return map(input, output, f64::to_degrees),
        Function::Radians => return map(input, output, f64::to_radians),
        Function::Sign => sign,
        Function::Cbrt => libm::cbrt,
        Function::Exp => libm::exp,
        Function::Expm1 => libm::expm1,
        Function::Log => libm::log,
        Function::Log2 => libm::log2,
        Function::Log10 => libm::log10,
        Function::Log1p => libm::log1p,
        Function::Sin => libm::sin,
        Function::Cos => libm::cos,
        Function::Tan => libm::tan,
        Function::Arcsin => libm::asin,
        Function::Arccos => libm::acos,
        Function::Arctan => libm::atan,
        Function::Sinh => libm::sinh,
        Function::Cosh => libm::cosh,
        Function::Tanh => libm::tanh,
    };
    map(input, output, apply);
}

/// The remainder with the sign of the divisor, as in Python.
fn float_remainder(a: f64, b: f64) -> f64 {
    let remainder = libm::fmod(a, b);
    if remainder == 0.0 {
        0.0_f64.copysign(b)
    } else if (remainder < 0.0) != (b < 0.0) {
        remainder + b
    } else {
        remainder
    }
}

/// The quotient that goes with [`float_remainder`]. `1 // 0.1` is 9, since 0.1 is a little more
/// than a tenth, although `1 / 0.1` rounds to 10.
fn float_quotient(a: f64, b: f64) -> f64 {
    if b == 0.0 {
        return a / b;
    }
    let remainder = libm::fmod(a, b);
    let is_one_less = remainder != 0.0 && (remainder < 0.0) != (b < 0.0);
    let quotient = libm::rint((a - remainder) / b) - f64::from(is_one_less);
    if quotient == 0.0 {
        0.0_f64.copysign(a / b)
    } else {
        quotient
    }
}

/// The length of the vector `(a, b)`. It calls the slower `libm::hypot` only where a square could
/// overflow or underflow.
fn hypot(a: f64, b: f64) -> f64 {
    let squares = a * a + b * b;
    if (1e-290..1e290).contains(&squares) {
        libm::sqrt(squares)
    } else {
        libm::hypot(a, b)
    }
}

#[inline(always)]
fn either<T>(takes_first: bool, first: T, second: T) -> T {
    if takes_first { first } else { second }
}

fn apply_to_floats(operator: Operator, inputs: [&[f64]; 2], output: &mut [f64]) {
    macro_rules! each {
        ($a:ident, $b:ident, $result:expr) => {
            map_pairs(inputs, output, |$a: f64, $b: f64| $result)
        };
    }
    match operator {
        Operator::Add => each!(a, b, a + b),
        Operator::Subtract => each!(a, b, a - b),
        Operator::Multiply => each!(a, b, a * b),
        Operator::Divide => each!(a, b, a / b),
        Operator::FloorDivide => each!(a, b, float_quotient(a, b)),
        Operator::Remainder => each!(a, b, float_remainder(a, b)),
        Operator::Power => each!(a, b, libm::pow(a, b)),
        Operator::Minimum => each!(a, b, either((a < b) | a.is_nan(), a, b)),
        Operator::Maximum => each!(a, b, either((a > b) | a.is_nan(), a, b)),
        Operator::MinimumOfNumbers => each!(a, b, either((a < b) | b.is_nan(), a, b)),
        Operator::MaximumOfNumbers => each!(a, b, either((a > b) | b.is_nan(), a, b)),
        Operator::Hypot => each!(a, b, hypot(a, b)),
        Operator::Arctan2 => each!(a, b, libm::atan2(a, b)),
        _ => compare::<f64>(operator, inputs, output),
    }
}

fn compare<T: Lane + PartialOrd>(operator: Operator, inputs: [&[f64]; 2], output: &mut [f64]) {
    match operator {
        Operator::Less => map_pairs(inputs, output, |a: T, b| a < b),
        Operator::LessOrEqual => map_pairs(inputs, output, |a: T, b| a <= b),
        Operator::Greater => map_pairs(inputs, output, |a: T, b| a > b),
        Operator::GreaterOrEqual => map_pairs(inputs, output, |a: T, b| a >= b),
        Operator::Equal => map_pairs(inputs, output, |a: T, b| a == b),
        _ => map_pairs(inputs, output, |a: T, b| a != b),
    }
}

/// Compares a uint64 with a signed integer. A negative integer is always the lesser, and any other
/// can be compared as a uint64.
fn compare_mixed(operator: Operator, inputs: [&[f64]; 2], left: LaneKind, output: &mut [f64]) {
    compare::<u64>(operator, inputs, output);
    let is_left_signed = left == LaneKind::Signed;
    let if_negative = match operator {
        Operator::Less | Operator::LessOrEqual => is_left_signed,
        Operator::Greater | Operator::GreaterOrEqual => !is_left_signed,
        _ => operator == Operator::NotEqual,
    };
    let signed = either(is_left_signed, inputs[0], inputs[1]);
    for (result, &lane) in output.iter_mut().zip(signed) {
        if i64::from_lane(lane) < 0 {
            *result = if_negative.into_lane();
        }
    }
}

/// The quotient rounded down, and its remainder. As in NumPy, both are 0 for a divisor of 0.
fn floor_divide(a: i64, b: i64) -> (i64, i64) {
    if b == 0 {
        return (0, 0);
    }
    let quotient = a.wrapping_div(b);
    let remainder = a.wrapping_rem(b);
    if remainder != 0 && (remainder < 0) != (b < 0) {
        (quotient - 1, remainder + b)
    } else {
        (quotient, remainder)
    }
}

fn wrapping_power(mut base: u64, mut exponent: u64) -> u64 {
    let mut power: u64 = 1;
    while exponent > 0 {
        if exponent % 2 == 1 {
            power = power.wrapping_mul(base);
        }
        base = base.wrapping_mul(base);
        exponent /= 2;
    }
    power
}

fn apply_to_integers(
    operator: Operator,
    inputs: [&[f64]; 2],
    lanes: LaneKind,
    output: &mut [f64],
) -> Result<()> {
    use Operator::{Maximum, MaximumOfNumbers, Minimum, MinimumOfNumbers};
    macro_rules! each {
        ($apply:expr) => {
            map_pairs(inputs, output, $apply)
        };
    }
    let is_negative = |&lane: &f64| i64::from_lane(lane) < 0;
    match (operator, lanes) {
        (Operator::Add, _) => each!(u64::wrapping_add),
        (Operator::Subtract, _) => each!(u64::wrapping_sub),
        (Operator::Multiply, _) => each!(u64::wrapping_mul),
        (Operator::And, _) => each!(|a: u64, b| a & b),
        (Operator::Or, _) => each!(|a: u64, b| a | b),
        (Operator::Xor, _) => each!(|a: u64, b| a ^ b),
        (Operator::Power, LaneKind::Signed) if inputs[1].iter().any(is_negative) => fail!(
            InvalidValue,
            "an integer cannot be raised to a negative integer power; use a float"
        ),
        (Operator::Power, _) => each!(wrapping_power),
        (Operator::FloorDivide, LaneKind::Signed) => each!(|a, b| floor_divide(a, b).0),
        (Operator::FloorDivide, _) => each!(|a: u64, b| a.checked_div(b).unwrap_or(0)),
        (Operator::Remainder, LaneKind::Signed) => each!(|a, b| floor_divide(a, b).1),
        (Operator::Remainder, _) => each!(|a: u64, b| a.checked_rem(b).unwrap_or(0)),
        (Minimum | MinimumOfNumbers, LaneKind::Signed) => each!(i64::min),
        (Minimum | MinimumOfNumbers, _) => each!(u64::min),
        (Maximum | MaximumOfNumbers, LaneKind::Signed) => each!(i64::max),
        (Maximum | MaximumOfNumbers, _) => each!(u64::max),
        (_, LaneKind::Signed) => compare::<i64>(operator, inputs, output),
        _ => compare::<u64>(operator, inputs, output),
    }
    Ok(())
}

/// Applies an operator to two batches. Both must have the same kind of lanes, unless the operator
/// is a comparison.
pub(super) fn apply_operator(
    operator: Operator,
    inputs: [&[f64]; 2],
    [left, right]: [LaneKind; 2],
    output: &mut [f64],
) -> Result<()> {
    match left {
        LaneKind::Floats => apply_to_floats(operator, inputs, output),
        _ if left != right => compare_mixed(operator, inputs, left, output),
        _ => apply_to_integers(operator, inputs, left, output)?,
    }
    Ok(())
}

/// Converts floats to integers by dropping their fractions. It refuses NaN and any value beyond 64
/// bits, for which NumPy gives an arbitrary integer.
pub(super) fn floats_to_integers(input: &[f64], output: &mut [f64]) -> Result<()> {
    let held = i64::MIN as f64..u64::MAX as f64;
    if let Some(&beyond) = input.iter().find(|value| !held.contains(value)) {
        fail!(
            InvalidValue,
            "{} cannot become an integer; replace it first, as where(isnan(x), 0, x) does",
            Number::Float(beyond)
        );
    }
    map(input, output, |x: f64| {
        either(x < 0.0, x as i64 as u64, x as u64)
    });
    Ok(())
}
