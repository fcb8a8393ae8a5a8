//! The CF decoding or recoding that is applied to a chunk's elements as they are read.

use super::boundary::parse_argument;
use crate::cf::{Calendar, Coding, Kind, TimeUnits};
use crate::dtype::{DataType, description};
use crate::prelude::*;
use serde::Deserialize;
use tsify::Tsify;

/// What a variable's stored numbers stand for.
#[derive(Tsify, Deserialize)]
pub struct CfCoding {
    /// How the stored bytes are read, which `_Unsigned` may change.
    #[tsify(type = r#""int" | "uint" | "float""#)]
    kind: String,
    size: usize,
    /// The bytes of the stored elements that mean "missing", side by side.
    missing: Vec<u8>,
    /// The scale, as decimal text, because JSON has no NaN or infinity.
    scale: String,
    /// The offset, also as decimal text.
    offset: String,
    /// The units of time, such as `days since 1970-01-01`, if the numbers are times.
    #[tsify(optional)]
    units: Option<String>,
    calendar: String,
}

/// How to convert the elements of a chunk as they are read.
///
/// Without `to`, stored numbers are decoded to the values that they stand for. With it, they are
/// recoded to the numbers that stand for the same values in that coding. Decoding to the data type
/// `r128` gives each value as an exact 128-bit integer.
#[derive(Tsify, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ConversionSpec {
    from: CfCoding,
    #[tsify(optional)]
    to: Option<CfCoding>,
    /// The JSON of the resulting data type.
    dtype_json: String,
    /// What an error message calls the converted data, such as `the variable "t"`.
    subject: String,
    /// Whether the values are the labels of a coordinate, which recoding must not round.
    #[tsify(optional)]
    are_labels: Option<bool>,
}

impl CfCoding {
    fn parse(self) -> Result<Coding> {
        let kind = match self.kind.as_str() {
            "int" => Kind::Int(self.size),
            "uint" => Kind::UInt(self.size),
            _ => Kind::Float(self.size),
        };
        let time = match &self.units {
            Some(units) => Some(TimeUnits::parse(units, Calendar::parse(&self.calendar)?)?),
            None => None,
        };
        let number = |text: String| crate::json::float(&text.into()).unwrap_or(f64::NAN);
        Ok(Coding {
            kind,
            missing: self.missing,
            scale: number(self.scale),
            offset: number(self.offset),
            time,
        })
    }
}

/// A parsed [`ConversionSpec`], ready to apply.
pub struct Conversion {
    from: Coding,
    to: Option<Coding>,
    dtype: DataType,
    subject: String,
    #[cfg_attr(
        not(feature = "encode"),
        expect(dead_code, reason = "only recoding reads it")
    )]
    are_labels: bool,
}

impl Conversion {
    pub fn new(spec: ConversionSpec) -> Result<Self> {
        Ok(Self {
            from: spec.from.parse()?,
            to: spec.to.map(CfCoding::parse).transpose()?,
            dtype: description::parse(&parse_argument(&spec.dtype_json)?)?.0,
            subject: spec.subject,
            are_labels: spec.are_labels == Some(true),
        })
    }

    /// The type of the converted elements.
    pub fn dtype(&self) -> &DataType {
        &self.dtype
    }

    /// Converts packed elements. Narrow floats among them must have been widened to float32.
    pub fn apply<'a>(&self, elements: &'a [u8], output: &'a mut Vec<u8>) -> Result<&'a [u8]> {
        let count = elements.len() / self.from.kind.size();
        let length = count.saturating_mul(self.dtype.size());
        if output
            .try_reserve(length.saturating_sub(output.len()))
            .is_err()
        {
            fail!(
                LimitExceeded,
                "there is no memory to convert a chunk of {count} elements"
            );
        }
        match (&self.to, &self.dtype) {
            (Some(target), _) => {
                output.clear();
                let recoded = self.recode(elements, target, output);
                recoded.map_err(|error| error.with_context(&self.subject))?;
            }
            (None, DataType::Float(_)) => {
                // Decoding overwrites every byte, so the previous chunk's need not be cleared.
                output.resize(length, 0);
                self.from.decode_into(elements, self.dtype.size(), output);
            }
            (None, DataType::Raw(_)) => {
                output.clear();
                self.from.decode_keys(elements, output);
            }
            // `_Unsigned` and xarray's booleans only read the same bytes as another type.
            (None, _) => return Ok(elements),
        }
        Ok(output)
    }

    #[cfg(feature = "encode")]
    fn recode(&self, elements: &[u8], target: &Coding, output: &mut Vec<u8>) -> Result<()> {
        self.from.recode(elements, target, output)?;
        let Some(float) = self.dtype.narrow_float() else {
            if self.are_labels {
                self.from.check_labels(elements, target, output)?;
            }
            return Ok(());
        };
        let wide = output
            .as_chunks()
            .0
            .iter()
            .map(|&bytes| f32::from_le_bytes(bytes).into());
        *output = float.narrow(&wide.collect::<Vec<f64>>())?;
        if self.are_labels || target.time.is_some() {
            let mut held = Buffer::default();
            float.widen(output, &mut held)?;
            self.from.check_labels(elements, target, &held)?;
        }
        Ok(())
    }

    #[cfg(not(feature = "encode"))]
    fn recode(&self, _: &[u8], _: &Coding, _: &mut Vec<u8>) -> Result<()> {
        fail!(Unsupported, "recoding needs the full build")
    }
}
