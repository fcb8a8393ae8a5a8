//! The functions that a formula can call, with NumPy's names and types.

use super::operators::Operator;
use super::program::{Step, common_dtype, float_dtype, integer_range};
use super::{Program, Term};
use crate::dtype::DataType;
use crate::prelude::*;

/// A function from one float to another.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Function {
    Negate,
    Abs,
    Sign,
    Floor,
    Ceil,
    Trunc,
    Round,
    Sqrt,
    Cbrt,
    Exp,
    Expm1,
    Log,
    Log2,
    Log10,
    Log1p,
    Sin,
    Cos,
    Tan,
    Arcsin,
    Arccos,
    Arctan,
    Sinh,
    Cosh,
    Tanh,
    Degrees,
    Radians,
}

fn function_named(name: &str) -> Option<Function> {
    Some(match name {
        "abs" => Function::Abs,
        "sign" => Function::Sign,
        "floor" => Function::Floor,
        "ceil" => Function::Ceil,
        "trunc" => Function::Trunc,
        "round" => Function::Round,
        "sqrt" => Function::Sqrt,
        "cbrt" => Function::Cbrt,
        "exp" => Function::Exp,
        "expm1" => Function::Expm1,
        "log" => Function::Log,
        "log2" => Function::Log2,
        "log10" => Function::Log10,
        "log1p" => Function::Log1p,
        "sin" => Function::Sin,
        "cos" => Function::Cos,
        "tan" => Function::Tan,
        "arcsin" | "asin" => Function::Arcsin,
        "arccos" | "acos" => Function::Arccos,
        "arctan" | "atan" => Function::Arctan,
        "sinh" => Function::Sinh,
        "cosh" => Function::Cosh,
        "tanh" => Function::Tanh,
        "degrees" | "rad2deg" => Function::Degrees,
        "radians" | "deg2rad" => Function::Radians,
        _ => return None,
    })
}

fn operator_named(name: &str) -> Option<Operator> {
    Some(match name {
        "minimum" => Operator::Minimum,
        "maximum" => Operator::Maximum,
        "fmin" => Operator::MinimumOfNumbers,
        "fmax" => Operator::MaximumOfNumbers,
        "hypot" => Operator::Hypot,
        "arctan2" | "atan2" => Operator::Arctan2,
        "power" => Operator::Power,
        _ => return None,
    })
}

/// How many arguments the named function takes, or `None` if there is no such function.
fn argument_count(name: &str) -> Option<usize> {
    match name {
        "isnan" | "isinf" | "isfinite" => Some(1),
        "where" | "clip" => Some(3),
        _ if function_named(name).is_some() => Some(1),
        _ => operator_named(name).map(|_| 2),
    }
}

impl Program {
    /// Adds the steps of a call to the named function.
    pub(super) fn call(&mut self, name: &str, arguments: &[Term]) -> Result<Term> {
        let Some(count) = argument_count(name) else {
            fail!(InvalidValue, "there is no function \"{name}\"")
        };
        if arguments.len() != count {
            let given = arguments.len();
            fail!(InvalidValue, "{name} takes {count} arguments, not {given}");
        }
        let result = match (arguments, function_named(name), operator_named(name)) {
            ([only], Some(function), _) => self.apply(function, only)?,
            ([only], None, _) => self.classify(name, only)?,
            ([left, right], _, Some(operator)) => self.binary(operator, left, right)?,
            _ if name == "where" => self.choose(&arguments[0], &arguments[1], &arguments[2])?,
            _ => self.clip(&arguments[0], [&arguments[1], &arguments[2]])?,
        };
        // In NumPy the result of a function is never a plain number, even if its arguments were.
        Ok(Term {
            is_weak: false,
            integer: None,
            ..result
        })
    }

    fn apply(&mut self, function: Function, term: &Term) -> Result<Term> {
        use Function::{Abs, Ceil, Floor, Round, Sign, Trunc};
        let is_signed = matches!(term.dtype, DataType::Int(_));
        match function {
            Abs if is_signed => {
                let negated = self.negate(term)?;
                self.binary(Operator::Maximum, term, &negated)
            }
            Abs | Floor | Ceil | Trunc | Round if !term.is_float() => Ok(term.clone()),
            Sign if !term.is_float() => {
                let ends = [self.integer(-1)?, self.integer(1)?];
                self.clip(term, [&ends[0], &ends[1]])
            }
            _ => {
                let dtype = float_dtype(&term.dtype);
                let step = Step::Function(self.cast(term, &dtype)?.step, function);
                Ok(self.add_narrowed(step, dtype))
            }
        }
    }

    /// Adds the steps of `isnan`, `isinf` or `isfinite`.
    fn classify(&mut self, name: &str, term: &Term) -> Result<Term> {
        if name == "isnan" {
            return self.binary(Operator::NotEqual, term, term);
        }
        let size = self.apply(Function::Abs, term)?;
        let infinity = self.float(f64::INFINITY);
        let operator = if name == "isinf" {
            Operator::Equal
        } else {
            Operator::Less
        };
        self.binary(operator, &size, &infinity)
    }

    /// Adds the steps of `where`.
    fn choose(&mut self, condition: &Term, if_true: &Term, if_false: &Term) -> Result<Term> {
        let dtype = common_dtype(if_true, if_false);
        let steps = [
            self.cast(condition, &DataType::Bool)?.step,
            self.cast_if_it_fits(if_true, &dtype)?.step,
            self.cast_if_it_fits(if_false, &dtype)?.step,
        ];
        Ok(self.add(Step::Where(steps), dtype))
    }

    fn clip(&mut self, term: &Term, [low, high]: [&Term; 2]) -> Result<Term> {
        // A bound outside the range of an integer type clips nothing. It is skipped, because
        // converting it to that type would fail.
        let [least, greatest] = integer_range(&term.dtype);
        let is_integer = matches!(term.dtype, DataType::Int(_) | DataType::UInt(_));
        let mut clipped = term.clone();
        if !(is_integer && low.integer.is_some_and(|bound| bound < least)) {
            clipped = self.binary(Operator::Maximum, &clipped, low)?;
        }
        if !(is_integer && high.integer.is_some_and(|bound| bound > greatest)) {
            clipped = self.binary(Operator::Minimum, &clipped, high)?;
        }
        Ok(clipped)
    }
}
