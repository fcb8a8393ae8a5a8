#![no_main]

use zarr_wasm::dtype::{ElementLayout, description, fill, named, numpy};
use zarr_wasm::json;

// The input is the JSON of a data type and a fill value.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(pair) = json::parse(bytes) else { return };
    let parsed = [
        named::parse(&pair[0]).map(|dtype| (dtype, false)),
        numpy::parse(&pair[0]),
        description::parse(&pair[0]),
    ];
    for (dtype, big_endian) in parsed
        .into_iter()
        .flatten()
        .filter(|(dtype, _)| dtype.size() <= 1 << 12)
    {
        assert_eq!(
            description::parse(&description::describe(&dtype))
                .unwrap()
                .0
                .size(),
            dtype.size()
        );
        named::print(&dtype)
            .and_then(|printed| named::parse(&printed))
            .ok();
        numpy::print(&dtype, big_endian)
            .and_then(|printed| numpy::parse(&printed))
            .ok();
        let Ok(element) = fill::parse(&dtype, &pair[1], big_endian) else {
            continue;
        };
        assert!(dtype.is_variable() || element.len() == dtype.size());
        fill::print(&dtype, &element).ok();
        ElementLayout::new(&dtype, &json::Value::Null, true)
            .unwrap()
            .present(&element, &mut Default::default())
            .unwrap();
    }
});
