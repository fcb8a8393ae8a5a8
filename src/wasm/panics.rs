//! Hands a panic's message to JavaScript, in a development build. In a release build a panic is
//! only a trap, because the code that formats messages is a large part of a download.

use crate::prelude::*;
use js_sys::Function;
use wasm_bindgen::prelude::*;

std::thread_local! {
    static LISTENER: core::cell::OnceCell<Function> = const { core::cell::OnceCell::new() };
}

/// Calls `listener` with the message and the place of a panic, just before the instance traps.
#[wasm_bindgen(js_name = onPanic)]
pub fn on_panic(listener: Function) {
    LISTENER.with(|cell| cell.get_or_init(|| listener).clone());
    std::panic::set_hook(Box::new(|panic| {
        LISTENER.with(|cell| {
            if let Some(listener) = cell.get() {
                // The trap that follows reports the failure, even if the listener throws.
                let _ = listener.call1(&JsValue::NULL, &panic.to_string().into());
            }
        });
    }));
}
