//! The CF conventions, as xarray applies them: <https://cfconventions.org/cf-conventions/cf-conventions.html>

mod calendar;
mod coding;
mod lookup;
mod time;

pub use calendar::Calendar;
pub use coding::{Coding, Kind};
pub use lookup::Index;
pub use time::{TimeUnits, duration, format, milliseconds, period};
