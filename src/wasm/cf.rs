//! CF's times, and looking labels up. A time crosses as milliseconds since 1970 in its calendar.

use super::boundary::to_js;
use crate::cf::{self, Calendar, Index, TimeUnits};
use crate::prelude::*;
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

/// Times beyond this many milliseconds, as well as NaN, are shown as "NaT".
const MOST_MILLISECONDS: f64 = 1e18;

/// Whether times in these units are real dates, or undefined if they are not units of time.
#[wasm_bindgen(js_name = isRealTime)]
pub fn is_real_time(units: &str, calendar: &str) -> Option<bool> {
    let calendar = Calendar::parse(calendar).ok()?;
    TimeUnits::parse(units, calendar)
        .ok()
        .map(|_| calendar.is_real())
}

/// The stretch of time that text such as `"2020-03"` stands for.
#[derive(Tsify, Serialize)]
pub struct Period {
    start: f64,
    length: f64,
}

#[wasm_bindgen(js_name = parsePeriod)]
pub fn parse_period(text: &str, calendar: &str) -> Result<Ts<Period>> {
    let period = cf::period(text, Calendar::parse(calendar)?)?;
    Ok(to_js(&Period {
        start: cf::milliseconds(period.start),
        length: cf::milliseconds(period.end - period.start),
    }))
}

/// The milliseconds in text such as `"6h"`.
#[wasm_bindgen(js_name = parseDuration)]
pub fn parse_duration(text: &str, calendar: &str) -> Result<f64> {
    cf::duration(text, Calendar::parse(calendar)?).map(cf::milliseconds)
}

fn format_time(time: f64, calendar: Calendar) -> String {
    if time.is_nan() || time.abs() >= MOST_MILLISECONDS {
        return "NaT".into();
    }
    let milliseconds = libm::floor(time);
    let microseconds = libm::rint((time - milliseconds) * 1e3);
    cf::format(
        milliseconds as i128 * 1_000_000 + microseconds as i128 * 1000,
        calendar,
    )
}

/// ISO text for each time, to the microsecond.
#[wasm_bindgen(js_name = formatTimes)]
pub fn format_times(times: &[f64], calendar: &str) -> Result<Vec<String>> {
    let calendar = Calendar::parse(calendar)?;
    Ok(times
        .iter()
        .map(|&time| format_time(time, calendar))
        .collect())
}

/// The labels of a coordinate, sorted for searching.
#[wasm_bindgen]
pub struct WasmLabels {
    index: Index,
    length: u32,
}

#[derive(Tsify, Serialize)]
pub struct PositionRange {
    start: u32,
    stop: u32,
}

#[wasm_bindgen]
impl WasmLabels {
    #[wasm_bindgen(constructor)]
    pub fn new(labels: &[f64]) -> Self {
        Self {
            index: Index::new(labels),
            length: labels.len() as u32,
        }
    }

    /// The positions of the labels from `low` to `high`, both included.
    pub fn between(&self, low: f64, high: f64) -> Vec<u32> {
        self.index.within([low, high])
    }

    /// The positions of the labels on either side of `label`, the nearer first.
    pub fn neighbours(&self, label: f64) -> Vec<u32> {
        self.index.neighbours(label)
    }

    /// Each end is the least and the greatest value that it stands for, or empty if it is open.
    pub fn range(&self, start: &[f64], stop: &[f64]) -> Result<Ts<PositionRange>> {
        let range = self
            .index
            .range(start.try_into().ok(), stop.try_into().ok(), self.length)?;
        Ok(to_js(&PositionRange {
            start: range.start,
            stop: range.end,
        }))
    }
}
