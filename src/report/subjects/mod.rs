//! The public methods of [`Report`](super::Report), with a file for each kind of result. Each method passes its result
//! to the writer of the report's format.

mod decision;
#[cfg(feature = "c")]
mod function;
#[cfg(feature = "c")]
mod gaps;
#[cfg(feature = "lustre")]
mod model;
mod rewrite;
