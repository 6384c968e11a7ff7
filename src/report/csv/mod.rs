//! CSV reports: the tests of a suite, in the form that is read back, or the rows of a table.

pub(super) mod decision;
#[cfg(feature = "c")]
pub(super) mod function;
#[cfg(feature = "c")]
pub(super) mod gaps;
#[cfg(feature = "lustre")]
pub(super) mod model;
mod table;
