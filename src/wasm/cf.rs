//! The CF conventions. Times cross as milliseconds since 1970 in their own calendar.

use crate::cf::{self, Calendar, Coding, Index, Kind, TimeUnits};
use crate::prelude::*;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// See `Recipe` in `js/dataset/coding.ts`.
    pub type Recipe;
    #[wasm_bindgen(method, getter)]
    fn kind(this: &Recipe) -> String;
    #[wasm_bindgen(method, getter)]
    fn size(this: &Recipe) -> usize;
    #[wasm_bindgen(method, getter)]
    fn missing(this: &Recipe) -> Vec<u8>;
    #[wasm_bindgen(method, getter)]
    fn scale(this: &Recipe) -> f64;
    #[wasm_bindgen(method, getter)]
    fn offset(this: &Recipe) -> f64;
    #[wasm_bindgen(method, getter)]
    fn units(this: &Recipe) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn calendar(this: &Recipe) -> String;
}

fn to_coding(recipe: &Recipe) -> Result<Coding> {
    let kind = match recipe.kind().as_str() {
        "int" => Kind::Int(recipe.size()),
        "uint" => Kind::UInt(recipe.size()),
        _ => Kind::Float(recipe.size()),
    };
    let time = recipe
        .units()
        .map(|units| TimeUnits::parse(&units, Calendar::parse(&recipe.calendar())?))
        .transpose()?;
    Ok(Coding {
        kind,
        missing: recipe.missing(),
        scale: recipe.scale(),
        offset: recipe.offset(),
        time,
    })
}

/// The bytes of floats of `size` bytes.
#[wasm_bindgen]
pub fn decode(recipe: &Recipe, stored: &[u8], size: usize) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    to_coding(recipe)?.decode(stored, size, &mut out);
    Ok(out)
}

#[wasm_bindgen]
pub fn recode(from: &Recipe, to: &Recipe, stored: &[u8]) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    to_coding(from)?
        .recode(stored, &to_coding(to)?, &mut out)
        .map(|()| out)
}

/// Whether times in these units are real dates, or undefined if they are not units of time.
#[wasm_bindgen(js_name = isRealTime)]
pub fn is_real_time(units: &str, calendar: &str) -> Option<bool> {
    let calendar = Calendar::parse(calendar).ok()?;
    TimeUnits::parse(units, calendar)
        .ok()
        .map(|_| calendar.is_real())
}

/// Its start and its length.
#[wasm_bindgen]
pub fn period(text: &str, calendar: &str) -> Result<Vec<f64>> {
    let period = cf::period(text, Calendar::parse(calendar)?)?;
    Ok(vec![
        cf::milliseconds(period.start),
        cf::milliseconds(period.end - period.start),
    ])
}

#[wasm_bindgen]
pub fn duration(text: &str, calendar: &str) -> Result<f64> {
    cf::duration(text, Calendar::parse(calendar)?).map(cf::milliseconds)
}

/// To the microsecond, one to a line.
#[wasm_bindgen(js_name = formatTimes)]
pub fn format_times(times: &[f64], calendar: &str) -> Result<String> {
    let calendar = Calendar::parse(calendar)?;
    let text = |&time: &f64| match time.abs() < 1e18 {
        true => cf::format(
            libm::floor(time) as i128 * 1_000_000
                + libm::rint((time - libm::floor(time)) * 1e3) as i128 * 1000,
            calendar,
        ),
        false => "NaT".into(),
    };
    Ok(times.iter().map(text).collect::<Vec<_>>().join("\n"))
}

#[wasm_bindgen]
pub struct Labels(Index, u32);

#[wasm_bindgen]
impl Labels {
    #[wasm_bindgen(constructor)]
    pub fn new(values: &[f64]) -> Self {
        Self(Index::new(values), values.len() as u32)
    }

    pub fn within(&self, low: f64, high: f64) -> Vec<u32> {
        self.0.within([low, high])
    }

    pub fn neighbours(&self, label: f64) -> Vec<u32> {
        self.0.neighbours(label)
    }

    /// Each end is its least and greatest value, or empty if the range is open there.
    pub fn range(&self, start: &[f64], stop: &[f64]) -> Result<Vec<u32>> {
        let range = self
            .0
            .range(start.try_into().ok(), stop.try_into().ok(), self.1)?;
        Ok(vec![range.start, range.end])
    }
}
