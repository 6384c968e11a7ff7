//! Decides which combinations of conditions some input attains, and finds such inputs.

mod budget;
mod circuit;
mod sat;
mod theory;

pub use budget::{Cancel, Shortfall};
