//! A program is a list of steps, each of which computes one value from those of earlier steps.
//!
//! Whatever its type, a value is held in a *lane* of 64 bits: a float as a float64, and an integer
//! or a boolean as an int64. A step whose type is narrower is followed by one that rounds or wraps
//! it. For the four basic operations and the square root, that gives exactly NumPy's result.

use super::functions::Function;
use super::operators::Operator;
use crate::dtype::{DataType, Float, named, promote};
use crate::prelude::*;

pub(super) const FLOAT64: DataType = DataType::Float(Float::F64);
pub(super) const INT64: DataType = DataType::Int(8);
pub(super) const UINT64: DataType = DataType::UInt(8);

/// What a step's lanes hold, which decides how its operation works.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LaneKind {
    Floats,
    Signed,
    /// Only uint64 needs unsigned lanes. All narrower integers fit in signed ones.
    Unsigned,
}

impl LaneKind {
    pub fn of(dtype: &DataType) -> Self {
        match dtype {
            DataType::Float(_) => Self::Floats,
            DataType::UInt(8) => Self::Unsigned,
            _ => Self::Signed,
        }
    }
}

/// One operation of a program. Its arguments are earlier steps, which it refers to by index.
#[derive(Clone)]
pub(super) enum Step {
    /// The elements of an operand, which has this type.
    Load {
        operand: usize,
        dtype: DataType,
        as_floats: bool,
    },
    /// A constant, given as the bits of its lane.
    Constant(u64),
    IntegerToFloat(usize, LaneKind),
    /// Drops the fraction, and refuses what no 64-bit integer holds.
    FloatToInteger(usize),
    /// Rounds or wraps the lanes to values of this type.
    Narrow(usize, DataType),
    Function(usize, Function),
    Binary(Operator, [(usize, LaneKind); 2]),
    /// A choice between two values. The steps are the condition, the value where it is true, and
    /// the value where it is false.
    Where([usize; 3]),
}

impl Step {
    /// The steps whose values it takes.
    pub fn arguments(&self) -> Vec<usize> {
        match self {
            Self::Load { .. } | Self::Constant(_) => Vec::new(),
            Self::IntegerToFloat(only, _)
            | Self::FloatToInteger(only)
            | Self::Narrow(only, _)
            | Self::Function(only, _) => vec![*only],
            Self::Binary(_, [(left, _), (right, _)]) => vec![*left, *right],
            Self::Where(all) => all.to_vec(),
        }
    }
}

/// The value of one step of a [`Program`].
#[derive(Clone)]
pub struct Term {
    pub(super) step: usize,
    /// The type of its elements.
    pub dtype: DataType,
    /// Whether it is a plain number, such as the `2` in `x * 2`. NumPy calls that *weak*, because
    /// it takes the type of the array that it is combined with.
    pub(super) is_weak: bool,
    /// The value of a plain integer, where that is known.
    pub(super) integer: Option<i128>,
}

impl Term {
    pub(super) fn is_float(&self) -> bool {
        LaneKind::of(&self.dtype) == LaneKind::Floats
    }
}

/// The steps of one or more formulas.
#[derive(Default)]
pub struct Program {
    pub(super) steps: Vec<Step>,
}

/// The least and the greatest value of an integer type.
pub(super) fn integer_range(dtype: &DataType) -> [i128; 2] {
    let count = 1 << (8 * dtype.size());
    match dtype {
        DataType::Int(_) => [-count / 2, count / 2 - 1],
        _ => [0, count - 1],
    }
}

/// The type in which NumPy combines two terms.
pub(super) fn common_dtype(a: &Term, b: &Term) -> DataType {
    let (array, number) = match (a.is_weak, b.is_weak) {
        (false, true) => (a, b),
        (true, false) => (b, a),
        (true, true) if !a.is_float() && !b.is_float() => return INT64,
        _ => return promote(&a.dtype, &b.dtype).expect("terms are numbers"),
    };
    if number.is_float() && !array.is_float() {
        FLOAT64
    } else if array.dtype == DataType::Bool {
        INT64
    } else {
        array.dtype.clone()
    }
}

/// The float type in which NumPy applies a function such as `sqrt` to this type.
pub(super) fn float_dtype(dtype: &DataType) -> DataType {
    promote(dtype, &DataType::Float(Float::F16)).expect("terms are numbers")
}

impl Program {
    /// Adds a step whose lanes already hold values of this type.
    pub(super) fn add(&mut self, step: Step, dtype: DataType) -> Term {
        self.steps.push(step);
        Term {
            step: self.steps.len() - 1,
            dtype,
            is_weak: false,
            integer: None,
        }
    }

    /// Adds a step, and then another that rounds or wraps its result if `dtype` has under 64 bits.
    pub(super) fn add_narrowed(&mut self, step: Step, dtype: DataType) -> Term {
        let wide = self.add(step, dtype.clone());
        if dtype.size() == size_of::<u64>() {
            return wide;
        }
        self.add(Step::Narrow(wide.step, dtype.clone()), dtype)
    }

    /// The elements of the block's operand with this number. Floats that are narrower than float32
    /// must have been widened to it.
    pub fn input(&mut self, operand: usize, dtype: &DataType) -> Result<Term> {
        let dtype = match dtype {
            DataType::Float(_) => float_dtype(dtype),
            _ => Self::number_type(dtype)?,
        };
        let load = Step::Load {
            operand,
            dtype: dtype.clone(),
            as_floats: false,
        };
        Ok(self.add(load, dtype))
    }

    /// Returns `dtype` if a term can have that type, and otherwise fails.
    fn number_type(dtype: &DataType) -> Result<DataType> {
        match dtype {
            DataType::Bool | DataType::Int(_) | DataType::UInt(_) => Ok(dtype.clone()),
            DataType::Float(_) if float_dtype(dtype) == *dtype => Ok(dtype.clone()),
            _ => fail!(
                InvalidValue,
                "computing needs booleans, integers or floats, not {}",
                named::name(dtype)
            ),
        }
    }

    pub(super) fn boolean(&mut self, value: bool) -> Term {
        self.add(Step::Constant(value.into()), DataType::Bool)
    }

    pub(super) fn float(&mut self, value: f64) -> Term {
        Term {
            is_weak: true,
            ..self.add(Step::Constant(value.to_bits()), FLOAT64)
        }
    }

    pub(super) fn integer(&mut self, value: i128) -> Result<Term> {
        let dtype = if i64::try_from(value).is_ok() {
            INT64
        } else if u64::try_from(value).is_ok() {
            UINT64
        } else {
            fail!(InvalidValue, "the integer is beyond 64 bits; use a float")
        };
        Ok(Term {
            is_weak: true,
            integer: Some(value),
            ..self.add(Step::Constant(value as u64), dtype)
        })
    }

    /// Converts a term to another type, as NumPy's `astype` does. Integers wrap round.
    pub fn cast(&mut self, term: &Term, dtype: &DataType) -> Result<Term> {
        let dtype = Self::number_type(dtype)?;
        let from = LaneKind::of(&term.dtype);
        let to = LaneKind::of(&dtype);
        let holds_all = promote(&term.dtype, &dtype).as_ref() == Some(&dtype);
        let step = if dtype == DataType::Bool && !holds_all {
            let zero = self.add(Step::Constant(0), dtype.clone());
            let arguments = [(term.step, from), (zero.step, from)];
            return Ok(self.add(Step::Binary(Operator::NotEqual, arguments), dtype));
        } else if from == LaneKind::Floats && to != LaneKind::Floats {
            Step::FloatToInteger(term.step)
        } else if from != LaneKind::Floats && to == LaneKind::Floats {
            self.conversion_to_float(term)
        } else if holds_all || dtype.size() == size_of::<u64>() {
            return Ok(Term {
                step: term.step,
                dtype,
                is_weak: false,
                integer: None,
            });
        } else {
            return Ok(self.add(Step::Narrow(term.step, dtype.clone()), dtype));
        };
        Ok(if holds_all {
            self.add(step, dtype)
        } else {
            self.add_narrowed(step, dtype)
        })
    }

    /// The step that converts an integer term to floats. If the term is an operand, the step loads
    /// it again as floats, which is quicker than converting its lanes.
    fn conversion_to_float(&self, term: &Term) -> Step {
        match &self.steps[term.step] {
            Step::Load { operand, dtype, .. } if *dtype == term.dtype => Step::Load {
                operand: *operand,
                dtype: dtype.clone(),
                as_floats: true,
            },
            _ => Step::IntegerToFloat(term.step, LaneKind::of(&term.dtype)),
        }
    }

    /// As [`Self::cast`], but a plain integer that the type cannot hold is refused.
    pub(super) fn cast_if_it_fits(&mut self, term: &Term, dtype: &DataType) -> Result<Term> {
        let [least, greatest] = integer_range(dtype);
        let is_beyond = |integer| integer < least || integer > greatest;
        if LaneKind::of(dtype) != LaneKind::Floats && term.integer.is_some_and(is_beyond) {
            let name = named::name(dtype);
            fail!(
                InvalidValue,
                "the integer does not fit in {name}; use a float, or astype first"
            );
        }
        self.cast(term, dtype)
    }
}
