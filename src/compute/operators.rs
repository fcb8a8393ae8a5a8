//! Adds the steps of operators to a program, with the result types of NumPy 2.

use super::functions::Function;
use super::program::{FLOAT64, LaneKind, Step, common_dtype, float_dtype};
use super::{Program, Term};
use crate::dtype::DataType;
use crate::prelude::*;

/// An operator, or a function of two arguments.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
    Power,
    And,
    Or,
    Xor,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    /// This and `Maximum` give NaN if either argument is NaN.
    Minimum,
    Maximum,
    /// This and `MaximumOfNumbers` ignore an argument that is NaN.
    MinimumOfNumbers,
    MaximumOfNumbers,
    Hypot,
    Arctan2,
}

impl Operator {
    pub fn is_comparison(self) -> bool {
        use Operator::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        matches!(
            self,
            Less | LessOrEqual | Greater | GreaterOrEqual | Equal | NotEqual
        )
    }

    /// Applies the operator to two integer constants as Python does, without wrapping round.
    /// Returns `None` if the operator has to be run as a step instead.
    ///
    /// A result beyond 128 bits saturates, and is then refused as too large.
    fn on_plain_integers(self, a: i128, b: i128) -> Option<i128> {
        Some(match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a.saturating_mul(b),
            Self::Power => a.saturating_pow(u32::try_from(b).ok()?),
            _ => return None,
        })
    }
}

fn step_and_kind(term: &Term) -> (usize, LaneKind) {
    (term.step, LaneKind::of(&term.dtype))
}

/// Returns the operator that NumPy really applies, and the type to which it converts both
/// arguments. For example, `+` on two booleans is `|`, and `/` on two integers works in float64.
fn resolve_types(operator: Operator, left: &Term, right: &Term) -> Result<(Operator, DataType)> {
    let common = common_dtype(left, right);
    let are_floats = LaneKind::of(&common) == LaneKind::Floats;
    let has_negative_exponent = left.is_weak && right.integer.is_some_and(i128::is_negative);
    Ok(match (operator, common) {
        (Operator::Add, DataType::Bool) => (Operator::Or, DataType::Bool),
        (Operator::Subtract, DataType::Bool) => {
            fail!(InvalidValue, "booleans cannot be subtracted; use ^")
        }
        (Operator::FloorDivide | Operator::Remainder | Operator::Power, DataType::Bool) => {
            (operator, DataType::Int(1))
        }
        (Operator::Divide, _) if !are_floats => (operator, FLOAT64),
        (Operator::Power, _) if has_negative_exponent => (operator, FLOAT64),
        (Operator::Hypot | Operator::Arctan2, common) if left.is_weak || right.is_weak => {
            (operator, float_dtype(&common))
        }
        // NumPy takes the first float type that holds each argument.
        (Operator::Hypot | Operator::Arctan2, _) => {
            let [left, right] = [left, right].map(|term| Term {
                dtype: float_dtype(&term.dtype),
                ..*term
            });
            (operator, common_dtype(&left, &right))
        }
        (Operator::And | Operator::Or | Operator::Xor, _) if are_floats => fail!(
            InvalidValue,
            "&, | and ^ need booleans or integers; put each comparison in brackets"
        ),
        (_, common) => (operator, common),
    })
}

impl Program {
    pub(super) fn binary(&mut self, operator: Operator, left: &Term, right: &Term) -> Result<Term> {
        if let (Some(a), Some(b)) = (left.integer, right.integer)
            && let Some(integer) = operator.on_plain_integers(a, b)
        {
            return self.integer(integer);
        }
        // Integers are compared by their values, even where no one type holds them both.
        if operator.is_comparison() && !left.is_float() && !right.is_float() {
            let step = Step::Binary(operator, [step_and_kind(left), step_and_kind(right)]);
            return Ok(self.add(step, DataType::Bool));
        }
        let (operator, dtype) = resolve_types(operator, left, right)?;
        let first = step_and_kind(&self.cast_if_it_fits(left, &dtype)?);
        let second = step_and_kind(&self.cast_if_it_fits(right, &dtype)?);
        if operator.is_comparison() {
            return Ok(self.add(Step::Binary(operator, [first, second]), DataType::Bool));
        }
        // Like NumPy, compute `x ** 2` as a product and `x ** 0.5` as a square root. The root
        // matters, because it differs from `pow` at minus infinity.
        let is_root = matches!(self.steps[right.step], Step::Constant(bits) if bits == HALF_BITS);
        let step = match operator {
            Operator::Power if right.integer == Some(2) => {
                Step::Binary(Operator::Multiply, [first, first])
            }
            Operator::Power if is_root && right.is_float() => {
                Step::Function(first.0, Function::Sqrt)
            }
            _ => Step::Binary(operator, [first, second]),
        };
        Ok(Term {
            is_weak: left.is_weak && right.is_weak,
            ..self.add_narrowed(step, dtype)
        })
    }

    pub(super) fn negate(&mut self, term: &Term) -> Result<Term> {
        if term.dtype == DataType::Bool {
            fail!(InvalidValue, "booleans have no sign; use ~");
        }
        if !term.is_float() {
            let zero = self.integer(0)?;
            return self.binary(Operator::Subtract, &zero, term);
        }
        let step = Step::Function(term.step, Function::Negate);
        Ok(Term {
            is_weak: term.is_weak,
            ..self.add(step, term.dtype.clone())
        })
    }

    pub(super) fn invert(&mut self, term: &Term) -> Result<Term> {
        if term.is_float() {
            fail!(InvalidValue, "~ needs booleans or integers");
        }
        if let Some(integer) = term.integer {
            return self.integer(!integer);
        }
        let ones = if term.dtype == DataType::Bool {
            1
        } else {
            u64::MAX
        };
        let mask = self.add(Step::Constant(ones), term.dtype.clone());
        let step = Step::Binary(Operator::Xor, [step_and_kind(term), step_and_kind(&mask)]);
        Ok(self.add_narrowed(step, term.dtype.clone()))
    }
}

/// The bits of the exponent that makes a power a square root.
const HALF_BITS: u64 = 0.5_f64.to_bits();
