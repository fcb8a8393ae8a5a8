//! Parses, formats and groups CF times, and looks up the labels of a coordinate.
//!
//! Instants, durations and the keys of labels are 128-bit integers. JavaScript passes and receives
//! them as little-endian bytes, 16 for each.

use crate::cf::{self, Calendar, DatePart, Frequency, KeyIndex};
use crate::prelude::*;
use wasm_bindgen::prelude::*;

/// An instant that is this far from 1970, some thirty million years, counts as missing.
const MAX_NANOSECONDS: u128 = 10_u128.pow(24);

fn read_keys(bytes: &[u8]) -> impl Iterator<Item = i128> {
    let (keys, _) = bytes.as_chunks();
    keys.iter().map(|&key| i128::from_le_bytes(key))
}

/// The instant at which text such as `"2020-03"` starts, and the first one after its end.
#[wasm_bindgen(js_name = parsePeriod)]
pub fn parse_period(text: &str, calendar: &str) -> Result<Vec<u8>> {
    let period = cf::period(text, Calendar::parse(calendar)?)?;
    let ends = [period.start.to_le_bytes(), period.end.to_le_bytes()];
    Ok(ends.as_flattened().to_vec())
}

/// The nanoseconds in text such as `"6h"`.
#[wasm_bindgen(js_name = parseDuration)]
pub fn parse_duration(text: &str, calendar: &str) -> Result<Vec<u8>> {
    let duration = cf::duration(text, Calendar::parse(calendar)?)?;
    Ok(duration.to_le_bytes().to_vec())
}

/// Formats each instant as ISO text. A missing one gives `"NaT"`.
#[wasm_bindgen(js_name = formatTimes)]
pub fn format_times(instants: &[u8], calendar: &str) -> Result<Vec<String>> {
    let calendar = Calendar::parse(calendar)?;
    let text_of = |instant: Option<i128>| match instant {
        Some(instant) => cf::format(instant, calendar),
        None => "NaT".into(),
    };
    Ok(read_instants(instants).map(text_of).collect())
}

/// Reads instants from their bytes. Gives `None` for one that is missing or too far from 1970.
fn read_instants(bytes: &[u8]) -> impl Iterator<Item = Option<i128>> {
    read_keys(bytes).map(|key| (key.unsigned_abs() < MAX_NANOSECONDS).then_some(key))
}

/// A part of the date of each instant, such as its `month`. It is NaN for a missing one.
#[wasm_bindgen(js_name = dateParts)]
pub fn date_parts(instants: &[u8], calendar: &str, part: &str) -> Result<Vec<f64>> {
    let calendar = Calendar::parse(calendar)?;
    let part = DatePart::parse(part)?;
    let part_of = |instant| part.of(instant, calendar) as f64;
    let parts = read_instants(instants).map(|instant| instant.map_or(f64::NAN, part_of));
    Ok(parts.collect())
}

/// Divides time into periods, such as months, and returns the start of each. The first period holds
/// the earliest instant, and the last holds the latest.
#[wasm_bindgen(js_name = periodStarts)]
pub fn period_starts(instants: &[u8], calendar: &str, frequency: &str) -> Result<Vec<u8>> {
    let frequency = Frequency::parse(frequency)?;
    let known = || read_instants(instants).flatten();
    let (Some(earliest), Some(latest)) = (known().min(), known().max()) else {
        return Ok(Vec::new());
    };
    let starts = frequency.period_starts([earliest, latest], Calendar::parse(calendar)?)?;
    Ok(starts.into_iter().flat_map(i128::to_le_bytes).collect())
}

/// The number of the period that holds each instant, or -1 for a missing instant. `starts` is the
/// result of `periodStarts`.
#[wasm_bindgen(js_name = periodNumbers)]
pub fn period_numbers(instants: &[u8], starts: &[u8]) -> Vec<i32> {
    let starts: Vec<i128> = read_keys(starts).collect();
    let number_of = |instant| starts.partition_point(|&start| start <= instant) as i32 - 1;
    let numbers = read_instants(instants).map(|instant| instant.map_or(-1, number_of));
    numbers.collect()
}

/// How far a label may be from a value that was unpacked with this scale and offset, and still
/// match it.
#[wasm_bindgen(js_name = packingSlack)]
pub fn packing_slack(label: f64, scale: f64, offset: f64) -> f64 {
    cf::packing_slack(label, scale, offset)
}

/// The labels of a coordinate, sorted for searching. They are either all float64 or all 128-bit
/// integers. The methods take the labels to look for as bytes of the same type.
#[wasm_bindgen]
pub struct WasmLabels {
    index: KeyIndex,
    length: u32,
    are_floats: bool,
}

impl WasmLabels {
    /// The keys of the first and the last label in `labels`, or `None` if there is no label.
    fn first_and_last_keys(&self, labels: &[u8]) -> Option<[i128; 2]> {
        Some(if self.are_floats {
            let key = |bytes: &[u8; 8]| cf::float_key(f64::from_le_bytes(*bytes));
            [key(labels.first_chunk()?), key(labels.last_chunk()?)]
        } else {
            let key = |bytes: &[u8; 16]| i128::from_le_bytes(*bytes);
            [key(labels.first_chunk()?), key(labels.last_chunk()?)]
        })
    }
}

#[wasm_bindgen]
impl WasmLabels {
    #[wasm_bindgen(js_name = ofFloats)]
    pub fn of_floats(labels: &[f64]) -> Self {
        Self {
            index: KeyIndex::of_floats(labels),
            length: labels.len() as u32,
            are_floats: true,
        }
    }

    #[wasm_bindgen(js_name = ofIntegers)]
    pub fn of_integers(labels: &[u8]) -> Self {
        Self {
            index: KeyIndex::new(&mut read_keys(labels)),
            length: (labels.len() / size_of::<i128>()) as u32,
            are_floats: false,
        }
    }

    /// The positions of the labels from the first of `span` to its last, both included.
    pub fn between(&self, span: &[u8]) -> Vec<u32> {
        self.first_and_last_keys(span)
            .map_or_else(Vec::new, |span| self.index.within(span))
    }

    /// The positions of the labels on either side of `label`, the nearer first.
    pub fn neighbours(&self, label: &[u8]) -> Vec<u32> {
        self.first_and_last_keys(label)
            .map_or_else(Vec::new, |[key, _]| self.index.neighbours(key))
    }

    /// The positions from the label `start` to the label `stop`, as the first position and the one
    /// after the last.
    ///
    /// A label such as `2020-03` stands for many values, so each end is given as its least and its
    /// greatest value. An open end is given as no bytes.
    pub fn range(&self, start: &[u8], stop: &[u8]) -> Result<Vec<u32>> {
        let range = self.index.range(
            self.first_and_last_keys(start),
            self.first_and_last_keys(stop),
            self.length,
        )?;
        Ok(vec![range.start, range.end])
    }

    /// Whether the labels ascend or descend, with none missing.
    #[wasm_bindgen(js_name = isSorted)]
    pub fn is_sorted(&self) -> bool {
        self.index.is_sorted()
    }

    /// Whether every label is a multiple of `step`. This is only for integer labels.
    #[wasm_bindgen(js_name = areMultiplesOf)]
    pub fn are_multiples_of(&self, step: &[u8]) -> bool {
        self.first_and_last_keys(step)
            .is_some_and(|[step, _]| step > 0 && self.index.are_multiples_of(step))
    }
}
