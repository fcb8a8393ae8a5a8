//! Maps values to unsigned integers, called *keys*, that sort in the same order as the values.

use crate::compute::lanes::Lane;
use crate::dtype::{DataType, Float};

/// The keys of one data type. A key has no more bits than the type needs, so that the search for a
/// quantile, which finds a few bits in each pass, takes few passes.
#[derive(Clone, Copy)]
pub struct OrderKeys {
    /// How many bits a key has.
    pub bits: u32,
    is_float: bool,
    is_signed: bool,
}

impl OrderKeys {
    /// The keys of a boolean, integer or float type.
    pub fn of(dtype: &DataType) -> Self {
        let (size, is_float) = match dtype {
            DataType::Float(float) => (float.size().max(Float::F32.size()), true),
            _ => (dtype.size(), false),
        };
        Self {
            bits: 8 * size as u32,
            is_float,
            is_signed: matches!(dtype, DataType::Int(_)),
        }
    }

    fn top_bit(self) -> u64 {
        1 << (self.bits - 1)
    }

    fn all_bits(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    /// The key of a value, or `None` for NaN. Positive and negative zero have the same key.
    #[inline(always)]
    pub(super) fn key_of(self, lane: f64) -> Option<u64> {
        if !self.is_float {
            let offset = if self.is_signed { self.top_bit() } else { 0 };
            return Some(lane.to_bits().wrapping_add(offset));
        }
        if lane.is_nan() {
            return None;
        }
        let value = lane + 0.0;
        let raw = match self.bits {
            64 => value.to_bits(),
            _ => (value as f32).to_bits().into(),
        };
        let is_negative = raw >= self.top_bit();
        Some(
            raw ^ if is_negative {
                self.all_bits()
            } else {
                self.top_bit()
            },
        )
    }

    /// The inverse of `key_of`.
    pub(super) fn lane_of(self, key: u64) -> f64 {
        if !self.is_float {
            let offset = if self.is_signed { self.top_bit() } else { 0 };
            return key.wrapping_sub(offset).into_lane();
        }
        let is_negative = key < self.top_bit();
        let raw = key
            ^ if is_negative {
                self.all_bits()
            } else {
                self.top_bit()
            };
        match self.bits {
            64 => f64::from_bits(raw),
            _ => f32::from_bits(raw as u32).into(),
        }
    }

    /// The nearest float64 to the value that has this key.
    pub fn value_of(self, key: u64) -> f64 {
        let lane = self.lane_of(key);
        match (self.is_float, self.is_signed) {
            (true, _) => lane,
            (false, true) => i64::from_lane(lane) as f64,
            (false, false) => u64::from_lane(lane) as f64,
        }
    }
}
