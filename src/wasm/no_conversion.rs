//! Stands in for `conversion` in a build without views. Only a view has conversions.

use crate::dtype::DataType;
use crate::prelude::*;

pub type ConversionSpec = serde::de::IgnoredAny;

pub enum Conversion {}

impl Conversion {
    pub fn new(_: ConversionSpec) -> Result<Self> {
        fail!(Unsupported, "converting values needs the full build")
    }

    pub fn dtype(&self) -> &DataType {
        match *self {}
    }

    pub fn apply<'a>(&self, _: &'a [u8], _: &'a mut Vec<u8>) -> Result<&'a [u8]> {
        match *self {}
    }
}
