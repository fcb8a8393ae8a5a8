//! NumPy's type promotion: the smallest type that holds the values of two others.
//!
//! ```
//! use zarr_wasm::dtype::{DataType, promote};
//!
//! let joint = promote(&DataType::Int(1), &DataType::UInt(2));
//! assert_eq!(joint, Some(DataType::Int(4)));
//! ```

use super::{DataType, Float, UTF32_CHAR_SIZE};

/// The IEEE float of this many bytes, or float64 for more.
fn float_of_size(size: usize) -> Float {
    match size {
        ..=2 => Float::F16,
        3..=4 => Float::F32,
        _ => Float::F64,
    }
}

/// The bytes of the smallest IEEE float that NumPy takes to hold a number type's values.
fn float_size_for(dtype: &DataType) -> Option<usize> {
    match dtype {
        DataType::Bool => Some(1),
        DataType::Int(size) | DataType::UInt(size) => Some(2 * size),
        DataType::Float(float) | DataType::Complex(float) => {
            // Some of the other narrow formats reach further than float16 does.
            let is_ieee = float_of_size(float.size()) == *float;
            Some(if is_ieee { float.size() } else { 4 })
        }
        _ => None,
    }
}

/// The smallest type that holds the values of both `a` and `b`, as NumPy chooses it. Returns `None`
/// if there is no such type, as for a number and a string.
pub fn promote(a: &DataType, b: &DataType) -> Option<DataType> {
    use DataType::{Bool, Chars, Complex, Int, String, UInt, Utf32};
    if a == b {
        return Some(a.clone());
    }
    Some(match (a, b) {
        (Bool, other) | (other, Bool) if float_size_for(other).is_some() => other.clone(),
        (Int(a), Int(b)) => Int(*a.max(b)),
        (UInt(a), UInt(b)) => UInt(*a.max(b)),
        (Int(signed), UInt(unsigned @ ..8)) | (UInt(unsigned @ ..8), Int(signed)) => {
            Int((2 * unsigned).max(*signed))
        }
        (Chars(a), Chars(b)) => Chars(*a.max(b)),
        (Utf32(a), Utf32(b)) => Utf32(*a.max(b)),
        (Chars(narrow), Utf32(wide)) | (Utf32(wide), Chars(narrow)) => {
            Utf32((narrow * UTF32_CHAR_SIZE).max(*wide))
        }
        (String, Chars(_) | Utf32(_)) | (Chars(_) | Utf32(_), String) => String,
        _ => {
            let size = float_size_for(a)?.max(float_size_for(b)?);
            if matches!((a, b), (Complex(_), _) | (_, Complex(_))) {
                Complex(float_of_size(size.max(4)))
            } else {
                DataType::Float(float_of_size(size))
            }
        }
    })
}
