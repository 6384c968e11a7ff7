//! What can be done with a [`Program`](crate::Program): running, restructuring, exporting, solving and mutating it.

mod export;
mod inline;
mod outline;
mod run;

pub use run::Run;
