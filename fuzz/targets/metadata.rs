//! The input is tried as each kind of metadata file. It may be refused, but must not panic.
#![no_main]

use zarr_wasm::Array;
use zarr_wasm::index::Elements;
use zarr_wasm::metadata::{Kind, Node, consolidated};
use zarr_wasm_fuzz::{LIMITS, decode, encode, first_projection};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for file_name in ["zarr.json", ".zarray", ".zmetadata"] {
        let files = vec![(file_name.into(), bytes.into())];
        let Ok(Some(node)) = Node::read_within(&files, &LIMITS) else {
            continue;
        };
        consolidated::entries(&node);
        if let Some(array) = open_array(&node) {
            let _ = array.chunks_and_shards();
            read_and_write_first_element(&array, bytes);
        }
    }
});

fn open_array(node: &Node) -> Option<Array> {
    // A group's document goes through the array parser too.
    let metadata = node.array_within(&LIMITS).ok()?;
    if node.kind != Kind::Array {
        return None;
    }
    Array::within(metadata, Vec::new(), &LIMITS).ok()
}

/// An array that opens must be safe to read and to write. `garbage` stands in for a stored chunk.
fn read_and_write_first_element(array: &Array, garbage: &[u8]) {
    let Some(projection) = first_projection(array, None, Some(1)) else {
        return;
    };
    let element = if array.elements.variable {
        // This is an empty element, whose content would start right after its handle.
        Elements::handle(array.elements.size, 0).to_vec()
    } else {
        vec![1; array.elements.size]
    };
    let _ = decode(array, &projection, garbage);
    if let Some(stored) = encode(array, &projection, &element) {
        let _ = decode(array, &projection, &stored);
    }
}
