//! Whole models that run in steps. It needs the feature `lustre`.
//!
//! [`Lustre`] reads a [`Program`], whose methods run, restructure, export, analyse and mutate it.

mod experiment;
mod export;
mod faults;
mod inline;
mod mutation;
mod oracles;
mod outline;
mod run;
mod solve;
pub(crate) mod study;

pub use experiment::Experiment;
pub use faults::ProgramFault;
pub use mutation::{ProgramMutant, ProgramMutation};
pub use run::Run;
#[cfg(feature = "report")]
pub(crate) use solve::observed;
pub use solve::{DecisionAnalysis, ProgramAnalysis};
pub use study::Study;

pub use crate::frontend::lustre::Lustre;
pub use crate::ir::program::{Program, Sequence};
