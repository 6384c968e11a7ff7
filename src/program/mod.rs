//! What can be done with a [`Program`](crate::Program): running, restructuring, exporting, solving and mutating it.

mod solve;

pub use solve::{DecisionAnalysis, ProgramAnalysis};
pub(crate) use solve::{Distinction, Pool, distinguish};
