//! The module `cf`, as released in 0.1.0.

use std::fmt::Debug;
use std::ops::Range;

use zarr_wasm::cf::{Calendar, Coding, Index, Kind, TimeUnits};
use zarr_wasm::{Result, cf};

use super::any;

fn calendar() {
    all_variants! { Calendar {
        Standard,
        ProlepticGregorian,
        Julian,
        NoLeap,
        AllLeap,
        Day360,
    }}
    implements!(Calendar: Send, Sync, Debug, Clone, Copy, PartialEq);
    let _: fn(&str) -> Result<Calendar> = Calendar::parse;
    let _: fn(Calendar) -> bool = Calendar::is_real;
    let _: fn(Calendar, (i64, u8, u8)) -> Option<i64> = Calendar::day_number;
    let _: fn(Calendar, i64) -> (i64, u8, u8) = Calendar::date;
}

fn coding() {
    all_fields! { Coding {
        kind: Kind,
        missing: Vec<u8>,
        scale: f64,
        offset: f64,
        time: Option<TimeUnits>,
    }}
    implements!(Coding: Send, Sync, Debug, Clone, PartialEq);
    let _: fn(&Coding, &[u8], usize, &mut Vec<u8>) = Coding::decode;
    let _: fn(&Coding, &[u8], &Coding, &mut Vec<u8>) -> Result<()> = Coding::recode;
}

fn kind() {
    all_variants! { Kind {
        Int(usize),
        UInt(usize),
        Float(usize),
    }}
    implements!(Kind: Send, Sync, Debug, Clone, Copy, PartialEq);
    let _: fn(Kind) -> usize = Kind::size;
}

fn index() {
    implements!(Index: Send, Sync);
    let _: fn(&[f64]) -> Index = Index::new;
    let _: fn(&Index, [f64; 2]) -> Vec<u32> = Index::within;
    let _: fn(&Index, f64) -> Vec<u32> = Index::neighbours;
    let _: fn(&Index, Option<[f64; 2]>, Option<[f64; 2]>, u32) -> Result<Range<u32>> = Index::range;
}

fn time_units() {
    all_fields! { TimeUnits {
        calendar: Calendar,
        epoch: i128,
        step: i128,
    }}
    implements!(TimeUnits: Send, Sync, Debug, Clone, Copy, PartialEq);
    let _: fn(&str, Calendar) -> Result<TimeUnits> = TimeUnits::parse;
}

fn cf_functions() {
    let _: fn(&str, Calendar) -> Result<i128> = cf::duration;
    let _: fn(i128, Calendar) -> String = cf::format;
    let _: fn(i128) -> f64 = cf::milliseconds;
    let _: fn(&str, Calendar) -> Result<Range<i128>> = cf::period;
}
