//! The public methods of [`Report`](super::Report), by kind of subject. Each picks what writes its format.

mod decision;
#[cfg(feature = "c")]
mod function;
#[cfg(feature = "c")]
mod gaps;
#[cfg(feature = "lustre")]
mod model;
mod rewrite;
