//! `zarr-wasm-bindgen INPUT.wasm FOLDER` writes core.js, core.d.ts and core_bg.wasm into the
//! folder.

use std::error::Error;
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [input, folder] = &arguments[..] else {
        return Err("usage: zarr-wasm-bindgen INPUT.wasm FOLDER".into());
    };
    Bindgen::new()
        .input_path(input)
        .out_name("core")
        .web(true)?
        .typescript(true)
        .generate(folder)?;
    Ok(())
}
