//! Moves elements into and out of lanes. The compiler turns these loops into SIMD.
//!
//! A *lane* holds one value in 64 bits, and always has the Rust type `f64`. An integer is kept as
//! the float with the same bits. No float arithmetic is done on such a lane, so its bits survive.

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

/// How many lanes each iteration of a loop handles. In wasm an iteration costs as much as a few
/// operations, and the compiler does not unroll loops itself.
const GROUP_LANES: usize = 8;

/// Sets each `output[i]` to `apply(output[i], input[i])`. The slices must have the same length.
#[inline(always)]
pub(super) fn update<A: Copy>(input: &[A], output: &mut [f64], apply: impl Fn(f64, A) -> f64) {
    let (groups, rest) = output.as_chunks_mut::<GROUP_LANES>();
    let (input_groups, input_rest) = input.as_chunks::<GROUP_LANES>();
    for (group, &inputs) in groups.iter_mut().zip(input_groups) {
        for index in 0..GROUP_LANES {
            group[index] = apply(group[index], inputs[index]);
        }
    }
    for (lane, &input) in rest.iter_mut().zip(input_rest) {
        *lane = apply(*lane, input);
    }
}

/// Sets each `output[i]` to `apply(input[i])`.
#[inline(always)]
pub(super) fn map<A: Lane, R: Lane>(input: &[f64], output: &mut [f64], apply: impl Fn(A) -> R) {
    update(input, output, |_, lane| {
        apply(A::from_lane(lane)).into_lane()
    });
}

/// Sets each `output[i]` to `apply(left[i], right[i])`.
#[inline(always)]
pub(super) fn map_pairs<A: Lane, R: Lane>(
    [left, right]: [&[f64]; 2],
    output: &mut [f64],
    apply: impl Fn(A, A) -> R,
) {
    let apply = |a, b| apply(A::from_lane(a), A::from_lane(b)).into_lane();
    let (groups, rest) = output.as_chunks_mut::<GROUP_LANES>();
    let (left_groups, left_rest) = left.as_chunks::<GROUP_LANES>();
    let (right_groups, right_rest) = right.as_chunks::<GROUP_LANES>();
    for ((group, &a), &b) in groups.iter_mut().zip(left_groups).zip(right_groups) {
        for index in 0..GROUP_LANES {
            group[index] = apply(a[index], b[index]);
        }
    }
    for ((lane, &a), &b) in rest.iter_mut().zip(left_rest).zip(right_rest) {
        *lane = apply(a, b);
    }
}

#[inline(always)]
fn load_each<const SIZE: usize, R: Lane>(
    bytes: &[u8],
    lanes: &mut [f64],
    read: impl Fn([u8; SIZE]) -> R,
) {
    let elements = &bytes.as_chunks().0[..lanes.len()];
    update(elements, lanes, |_, element| read(element).into_lane());
}

/// The size of an element in an operand, in which a float16 has been widened to float32.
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

/// Rounds a group of lanes to float32 with SIMD. The compiler would turn two conversions in a row
/// into scalar code, so `black_box` hides the value between them.
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
#[inline(always)]
fn round_group(group: &[f64; GROUP_LANES]) -> [f64; GROUP_LANES] {
    use core::arch::wasm32::{
        f32x4_demote_f64x2_zero, f64x2, f64x2_extract_lane, f64x2_promote_low_f32x4,
    };
    let demote = |pair: usize| f32x4_demote_f64x2_zero(f64x2(group[2 * pair], group[2 * pair + 1]));
    let narrow = core::hint::black_box([demote(0), demote(1), demote(2), demote(3)]);
    let mut rounded = [0.0; GROUP_LANES];
    for (pair, floats) in rounded.as_chunks_mut().0.iter_mut().zip(narrow) {
        let wide = f64x2_promote_low_f32x4(floats);
        *pair = [f64x2_extract_lane::<0>(wide), f64x2_extract_lane::<1>(wide)];
    }
    rounded
}

#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
fn round_group(group: &[f64; GROUP_LANES]) -> [f64; GROUP_LANES] {
    group.map(|value| f64::from(value as f32))
}

fn round_to_float32(input: &[f64], output: &mut [f64]) {
    let (groups, rest) = output.as_chunks_mut();
    let (input_groups, input_rest) = input.as_chunks();
    for (group, unrounded) in groups.iter_mut().zip(input_groups) {
        *group = round_group(unrounded);
    }
    map(input_rest, rest, |value: f64| f64::from(value as f32));
}

/// Rounds floats, or wraps integers, to values of a type of under 64 bits.
pub(super) fn narrow(dtype: &DataType, input: &[f64], output: &mut [f64]) {
    let unused_bits = 64 - 8 * dtype.size();
    match dtype {
        DataType::Float(Float::F32) => round_to_float32(input, output),
        DataType::Float(float) => map(input, output, |x| float.round(x)),
        DataType::Int(_) => map(input, output, |x: i64| x << unused_bits >> unused_bits),
        _ => map(input, output, |x: u64| x << unused_bits >> unused_bits),
    }
}

/// Rounds float lanes to the nearest integers if `dtype` is an integer type, ready for [`store`].
pub(super) fn round_if_integers(dtype: &DataType, lanes: &mut [f64]) {
    /// Adding 1.5 × 2^52 rounds a smaller number, and leaves the integer in the sum's low bits.
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    let convert: fn(&mut f64) = match dtype {
        DataType::Float(_) => return,
        DataType::Int(8) => |lane| *lane = (libm::rint(*lane) as i64).into_lane(),
        DataType::UInt(8) => |lane| *lane = (libm::rint(*lane) as u64).into_lane(),
        // Only the low bits of a narrower integer are stored, so the sum's high bits do no harm.
        _ => return lanes.iter_mut().for_each(|lane| *lane += ROUNDER),
    };
    lanes.iter_mut().for_each(convert);
}
