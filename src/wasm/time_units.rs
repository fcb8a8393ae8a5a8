//! Telling times from other numbers. It decides a variable's data type, so both builds have it.

use crate::cf::{Calendar, TimeUnits};
use wasm_bindgen::prelude::*;

/// Whether times in these units are real dates, or undefined if they are not units of time.
#[wasm_bindgen(js_name = isRealTime)]
pub fn is_real_time(units: &str, calendar: &str) -> Option<bool> {
    let calendar = Calendar::parse(calendar).ok()?;
    TimeUnits::parse(units, calendar)
        .ok()
        .map(|_| calendar.is_real())
}
