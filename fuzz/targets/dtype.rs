//! The input is a JSON list of a data type, in any of its spellings, and a fill value.
#![no_main]

use zarr_wasm::dtype::{DataType, ElementLayout, description, fill, named, numpy};
use zarr_wasm::json::{self, Value};
use zarr_wasm_fuzz::LIMITS;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(input) = json::parse(bytes) else {
        return;
    };
    let spelling = &input[0];
    let fill_value = &input[1];
    let attempts = [
        named::parse(spelling).map(|dtype| (dtype, false)),
        numpy::parse(spelling),
        description::parse(spelling),
    ];
    for (dtype, big_endian) in attempts.into_iter().flatten() {
        if dtype.size() as u64 <= LIMITS.element_bytes {
            check_spellings(&dtype, big_endian);
            check_fill_value(&dtype, big_endian, fill_value);
        }
    }
});

/// A description must parse back to the same size. The other spellings must only not panic.
fn check_spellings(dtype: &DataType, big_endian: bool) {
    let (described, _) = description::parse(&description::describe(dtype)).unwrap();
    assert_eq!(described.size(), dtype.size());
    if let Ok(printed) = named::print(dtype) {
        let _ = named::parse(&printed);
    }
    if let Ok(printed) = numpy::print(dtype, big_endian) {
        let _ = numpy::parse(&printed);
    }
}

/// A fill value that parses must be one whole element, which can be shown to a caller.
fn check_fill_value(dtype: &DataType, big_endian: bool, fill_value: &Value) {
    let Ok(element) = fill::parse(dtype, fill_value, big_endian) else {
        return;
    };
    assert!(dtype.is_variable() || element.len() == dtype.size());
    let _ = fill::print(dtype, &element);
    let widen = true;
    let layout = ElementLayout::new(dtype, &Value::Null, widen).unwrap();
    layout.present(&element, &mut Default::default()).unwrap();
}
