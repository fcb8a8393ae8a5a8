//! Lanes, and moving elements into and out of them. The compiler turns these loops into SIMD.
//!
//! Every lane is kept as an `f64`. An integer is kept as the float with the same bits, which is
//! only ever copied.

use crate::dtype::{DataType, Float};

/// A value that a lane can hold.
pub(super) trait Lane: Copy {
    fn from_lane(lane: f64) -> Self;
    fn into_lane(self) -> f64;
}

impl Lane for f64 {
    fn from_lane(lane: f64) -> Self {
        lane
    }

    fn into_lane(self) -> f64 {
        self
    }
}

impl Lane for u64 {
    fn from_lane(lane: f64) -> Self {
        lane.to_bits()
    }

    fn into_lane(self) -> f64 {
        f64::from_bits(self)
    }
}

impl Lane for i64 {
    fn from_lane(lane: f64) -> Self {
        lane.to_bits() as i64
    }

    fn into_lane(self) -> f64 {
        f64::from_bits(self as u64)
    }
}

impl Lane for bool {
    fn from_lane(lane: f64) -> Self {
        lane.to_bits() != 0
    }

    fn into_lane(self) -> f64 {
        f64::from_bits(self.into())
    }
}

#[inline(always)]
pub(super) fn map<A: Lane, R: Lane>(input: &[f64], output: &mut [f64], apply: impl Fn(A) -> R) {
    for (result, &lane) in output.iter_mut().zip(input) {
        *result = apply(A::from_lane(lane)).into_lane();
    }
}

#[inline(always)]
pub(super) fn map_pairs<A: Lane, R: Lane>(
    [left, right]: [&[f64]; 2],
    output: &mut [f64],
    apply: impl Fn(A, A) -> R,
) {
    for ((result, &a), &b) in output.iter_mut().zip(left).zip(right) {
        *result = apply(A::from_lane(a), A::from_lane(b)).into_lane();
    }
}

#[inline(always)]
fn load_each<const SIZE: usize, R: Lane>(
    bytes: &[u8],
    lanes: &mut [f64],
    read: impl Fn([u8; SIZE]) -> R,
) {
    for (lane, &element) in lanes.iter_mut().zip(bytes.as_chunks().0) {
        *lane = read(element).into_lane();
    }
}

/// The bytes of an element as an operand has it, where a float16 has been widened to float32.
pub(super) fn operand_size(dtype: &DataType) -> usize {
    match dtype {
        DataType::Float(float) => float.size().max(size_of::<f32>()),
        _ => dtype.size(),
    }
}

/// Fills `lanes` from the start of `bytes`. With `as_floats`, integers become floats.
pub(super) fn load(dtype: &DataType, as_floats: bool, bytes: &[u8], lanes: &mut [f64]) {
    macro_rules! load_integers {
        ($integer:ty) => {
            if as_floats {
                load_each(bytes, lanes, |raw| <$integer>::from_le_bytes(raw) as f64)
            } else {
                load_each(bytes, lanes, |raw| <$integer>::from_le_bytes(raw) as i64)
            }
        };
    }
    match dtype {
        DataType::Float(Float::F64) => load_each(bytes, lanes, f64::from_le_bytes),
        DataType::Float(_) => load_each(bytes, lanes, |raw| f64::from(f32::from_le_bytes(raw))),
        DataType::Int(1) => load_integers!(i8),
        DataType::Int(2) => load_integers!(i16),
        DataType::Int(4) => load_integers!(i32),
        DataType::Int(_) => load_integers!(i64),
        DataType::UInt(2) => load_integers!(u16),
        DataType::UInt(4) => load_integers!(u32),
        DataType::UInt(8) => load_integers!(u64),
        _ => load_integers!(u8),
    }
}

#[inline(always)]
fn store_each<const SIZE: usize, A: Lane>(
    lanes: &[f64],
    bytes: &mut [u8],
    write: impl Fn(A) -> [u8; SIZE],
) {
    for (element, &lane) in bytes.as_chunks_mut().0.iter_mut().zip(lanes) {
        *element = write(A::from_lane(lane));
    }
}

/// Writes the lanes to the start of `bytes`, as elements of this type.
pub(super) fn store(dtype: &DataType, lanes: &[f64], bytes: &mut [u8]) {
    match (dtype, dtype.size()) {
        (_, 8) => store_each(lanes, bytes, u64::to_le_bytes),
        (DataType::Float(_), 4) => store_each(lanes, bytes, |x: f64| (x as f32).to_le_bytes()),
        (DataType::Float(float), _) => {
            store_each(lanes, bytes, |x| (float.nearest(x) as u16).to_le_bytes());
        }
        (_, 4) => store_each(lanes, bytes, |x: u64| (x as u32).to_le_bytes()),
        (_, 2) => store_each(lanes, bytes, |x: u64| (x as u16).to_le_bytes()),
        _ => store_each(lanes, bytes, |x: u64| [x as u8]),
    }
}

/// Rounds floats, or wraps integers, to values of a type of under 64 bits.
pub(super) fn narrow(dtype: &DataType, input: &[f64], output: &mut [f64]) {
    let unused_bits = 64 - 8 * dtype.size();
    match dtype {
        DataType::Float(Float::F32) => map(input, output, |x: f64| f64::from(x as f32)),
        DataType::Float(float) => map(input, output, |x| float.round(x)),
        DataType::Int(_) => map(input, output, |x: i64| x << unused_bits >> unused_bits),
        _ => map(input, output, |x: u64| x << unused_bits >> unused_bits),
    }
}
