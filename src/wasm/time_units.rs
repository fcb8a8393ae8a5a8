//! Recognises and compares units of time. Both builds have these bindings, because they decide a
//! variable's data type.

use crate::cf::{Calendar, TimeUnits};
use wasm_bindgen::prelude::*;

/// Whether times in this calendar are real dates, which JavaScript's `Date` can hold. It is
/// undefined if the units or the calendar cannot be parsed.
#[wasm_bindgen(js_name = isRealTime)]
pub fn is_real_time(units: &str, calendar: &str) -> Option<bool> {
    let calendar = Calendar::parse(calendar).ok()?;
    TimeUnits::parse(units, calendar)
        .ok()
        .map(|_| calendar.is_real())
}

/// Whether every number stands for the same instant in both units, however they are spelled.
#[wasm_bindgen(js_name = areSameTimeUnits)]
pub fn are_same_time_units(
    units: &str,
    calendar: &str,
    other_units: &str,
    other_calendar: &str,
) -> bool {
    let parse = |units, calendar| TimeUnits::parse(units, Calendar::parse(calendar).ok()?).ok();
    let (Some(own), Some(other)) = (parse(units, calendar), parse(other_units, other_calendar))
    else {
        return false;
    };
    own.calendar.shares_instants_with(other.calendar)
        && own.epoch == other.epoch
        && own.step == other.step
}
