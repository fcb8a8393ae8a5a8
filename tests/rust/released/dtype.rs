//! The module `dtype`, as released in 0.1.0.

use std::fmt::{Debug, Display};

use zarr_wasm::dtype::{
    DataType, Field, Float, Form, Number, Numeric, Record, Rounding, Swaps, TimeUnit, description,
    fill, named, numpy,
};
use zarr_wasm::json::Value;
use zarr_wasm::{Buffer, Error, Result};

use super::any;

fn swaps() {
    implements!(Swaps: Send, Sync, Debug, Clone, PartialEq);
    let _: fn(&DataType, bool) -> Swaps = Swaps::new;
    let _: fn(&Swaps) -> bool = Swaps::is_empty;
    let _: fn(&Swaps, &mut [u8]) = Swaps::apply;
}

fn float() {
    implements!(Float: Send, Sync, Debug, Clone, Copy, PartialEq);
    let _: Float = const { Float::F16 };
    let _: Float = const { Float::F32 };
    let _: Float = const { Float::F64 };
    let _: fn(&str) -> Option<Float> = Float::named;
    let _: fn(Float) -> &'static str = Float::name;
    let _: fn(Float) -> usize = Float::size;
    let _: fn(Float) -> u32 = Float::mantissa_bits;
    let _: fn(Float) -> u64 = Float::nan;
    let _: fn(Float, bool) -> u64 = Float::saturated;
    let _: fn(Float, u64) -> f64 = Float::decode;
    let _: fn(Float, f64, Rounding) -> Option<u64> = Float::encode;
    let _: fn(Float, f64) -> u64 = Float::nearest;
    let _: fn(Float, f64) -> f64 = Float::round;
    let _: fn(Float, &[u8], &mut Buffer) -> Result<()> = Float::widen;
    let _: fn(Float, &[f64]) -> Result<Vec<u8>> = Float::narrow;
}

fn rounding() {
    all_variants! { Rounding {
        NearestEven,
        NearestAway,
        TowardsZero,
        TowardsPositive,
        TowardsNegative,
    }}
    implements!(Rounding: Send, Sync, Debug, Clone, Copy, PartialEq);
    let _: fn(Rounding, f64) -> f64 = Rounding::apply;
}

fn form() {
    public_fields! { Form {
        dtype: DataType,
        shape: Vec<u64>,
    }}
    implements!(Form: Send, Sync, Debug, Clone);
    let _: fn(&DataType, &Value, bool) -> Result<Form> = Form::new;
    let _: fn(&Form) -> usize = Form::size;
    let _: fn(&Form) -> bool = Form::is_whole;
    let _: for<'a> fn(&Form, &'a [u8], &'a mut [Buffer; 2]) -> Result<&'a [u8]> = Form::present;
    let _: fn(&Form) -> bool = Form::is_identity;
    let _: fn(&Form, &mut [u8], &[u8]) = Form::overwrite;
}

fn number() {
    all_variants! { Number {
        Int(i128),
        Float(f64),
    }}
    implements!(Number: Send, Sync, Debug, Clone, Copy, PartialEq, Display);
    let _: fn(Number) -> f64 = Number::float;
    let _: fn(Number, Number) -> bool = Number::same;
}

fn numeric() {
    all_fields! { Numeric {
        dtype: DataType,
        big_endian: bool,
        size: usize,
    }}
    implements!(Numeric: Send, Sync, Debug, Clone, PartialEq);
    let _: fn(&DataType, bool) -> Result<Numeric> = Numeric::new;
    let _: fn(&Value) -> Result<Numeric> = Numeric::parse;
    let _: fn(&Numeric) -> Option<Float> = Numeric::float;
    let _: fn(&Numeric) -> (i128, i128) = Numeric::range;
    let _: fn(&Numeric, &[u8]) -> u64 = Numeric::load_bits;
    let _: fn(&Numeric, u64, &mut [u8]) = Numeric::store_bits;
    let _: fn(&Numeric, &[u8]) -> Number = Numeric::load;
    let _: fn(&Numeric, Number, &mut [u8]) = Numeric::store;
    let _: fn(&Numeric, Number) -> bool = Numeric::holds;
    let _: fn(&Numeric, Number) -> Error = Numeric::misfit;
}

fn field() {
    all_fields! { Field {
        name: String,
        dtype: DataType,
        shape: Vec<u64>,
        offset: usize,
        big_endian: bool,
    }}
    implements!(Field: Send, Sync, Debug, Clone, PartialEq);
    let _: fn(&Field) -> usize = Field::count;
    let _: fn(&Field) -> usize = Field::size;
}

fn record() {
    all_fields! { Record {
        fields: Vec<Field>,
        size: usize,
    }}
    implements!(Record: Send, Sync, Debug, Clone, PartialEq, Default);
    let _: fn(&mut Record, &str, DataType, Vec<u64>, bool) -> Result<()> = Record::push;
    let _: fn(&mut Record, u64) -> Result<()> = Record::pad;
    let _: for<'a> fn(&'a Record, &str) -> Option<&'a Field> = Record::field;
    let _: fn(Record) -> Result<DataType> = Record::finish;
}

fn data_type() {
    all_variants! { DataType {
        Bool,
        Int(usize),
        UInt(usize),
        Float(Float),
        Complex(Float),
        DateTime(TimeUnit),
        TimeDelta(TimeUnit),
        Utf32(usize),
        Chars(usize),
        Raw(usize),
        String,
        Bytes,
        Struct(Record),
    }}
    implements!(DataType: Send, Sync, Debug, Clone, PartialEq);
    let _: fn(&DataType) -> usize = DataType::size;
    let _: fn(&DataType) -> bool = DataType::is_variable;
    let _: fn(&DataType) -> Option<Float> = DataType::narrow_float;
}

fn time_unit() {
    all_fields! { TimeUnit {
        name: &'static str,
        scale: u64,
    }}
    implements!(TimeUnit: Send, Sync, Debug, Clone, Copy, PartialEq);
    let _: fn(&str, u64) -> Result<TimeUnit> = TimeUnit::new;
}

fn description_functions() {
    let _: fn(&DataType) -> Value = description::describe;
    let _: fn(&Value) -> Result<(DataType, bool)> = description::parse;
}

fn fill_functions() {
    let _: fn(&DataType, &Value, bool) -> Result<Vec<u8>> = fill::parse;
    let _: fn(&Numeric, &Value) -> Result<Number> = fill::parse_number;
    let _: fn(&DataType, &[u8]) -> Value = fill::print_stored;
    let _: fn(&DataType, &[u8]) -> Result<Value> = fill::print;
}

fn named_functions() {
    let _: fn(&Value) -> Result<DataType> = named::parse;
    let _: fn(&DataType) -> String = named::name;
    let _: fn(&DataType) -> Result<Value> = named::print;
}

fn numpy_functions() {
    let _: fn(&Value) -> Result<(DataType, bool)> = numpy::parse;
    let _: fn(&DataType, bool) -> Result<Value> = numpy::print;
}
