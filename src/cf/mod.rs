//! The [CF conventions](https://cfconventions.org/cf-conventions/cf-conventions.html), as xarray
//! applies them.
//!
//! A [`Coding`] turns a variable's stored numbers into what they stand for: it masks missing
//! values, undoes packing, and counts times in [`TimeUnits`] of a [`Calendar`]. An [`Index`] finds
//! labels among the decoded values of a coordinate, and a [`KeyIndex`] among their exact ones.
//!
//! An *instant* is the number of nanoseconds from 1970-01-01 in its own calendar.
//!
//! ```
//! use zarr_wasm::cf::{self, Calendar, TimeUnits};
//!
//! let units = TimeUnits::parse("days since 2000-01-01", Calendar::Day360)?;
//! let instant = units.epoch + 59 * units.step;
//! assert_eq!(cf::format(instant, units.calendar), "2000-02-30");
//! # Ok::<(), zarr_wasm::Error>(())
//! ```

mod calendar;
mod coding;
mod duration;
mod grouping;
mod kind;
mod lookup;
mod recoding;
mod scanner;
mod time;

pub use calendar::Calendar;
pub use coding::{Coding, MISSING_KEY, packing_slack};
pub use duration::duration;
pub use grouping::{DatePart, Frequency, MAX_PERIODS};
pub use kind::Kind;
pub use lookup::{Index, KeyIndex, float_key};
pub use time::{TimeUnits, format, milliseconds, period};
