//! Suites as code: table-driven tests of lone decisions in C or Rust, and a driver that calls the user's C functions.

mod c;
mod dialect;
#[cfg(feature = "c")]
mod driver;
mod expression;
mod file;
mod names;
mod rust;
mod unit;

pub(super) use self::dialect::Language;
#[cfg(feature = "c")]
pub use self::driver::Driver;
pub(super) use self::file::TestFile;
