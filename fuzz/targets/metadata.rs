#![no_main]

use zarr_wasm::metadata::{Kind, Node, consolidated};
use zarr_wasm::{Array, Workspace};
use zarr_wasm_fuzz::{LIMITS, encode, part};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for name in ["zarr.json", ".zarray", ".zmetadata"] {
        let Ok(Some(node)) = Node::read_within(&vec![(name.into(), bytes.into())], &LIMITS) else {
            continue;
        };
        consolidated::entries(&node);
        let metadata = node
            .array_within(&LIMITS)
            .ok()
            .filter(|_| node.kind == Kind::Array);
        let Some(array) =
            metadata.and_then(|metadata| Array::within(metadata, Vec::new(), &LIMITS).ok())
        else {
            continue;
        };
        array.chunks_and_shards().ok();
        // An array that opens must be safe to read and to write.
        let Some(part) = part(&array, None, Some(1)) else {
            continue;
        };
        let value = if array.elements.variable {
            vec![8, 0, 0, 0, 0, 0, 0, 0]
        } else {
            vec![1; array.elements.size]
        };
        for stored in [Some(bytes.to_vec()), encode(&array, &part, &value)]
            .into_iter()
            .flatten()
        {
            Workspace::default().read(&array, &part, &stored).ok();
        }
    }
});
