//! What can be done with a [`Program`](crate::Program): running, restructuring, exporting, solving and mutating it.

mod experiment;
mod export;
mod faults;
mod inline;
mod mutation;
mod oracles;
mod outline;
mod random;
mod run;
mod solve;
#[cfg(feature = "lustre")]
pub(crate) mod study;

pub use experiment::Experiment;
pub use faults::ProgramFault;
pub use mutation::{ProgramMutant, ProgramMutation};
pub use run::Run;
#[cfg(feature = "report")]
pub(crate) use solve::observed;
pub use solve::{DecisionAnalysis, ProgramAnalysis};
#[cfg(feature = "lustre")]
pub use study::Study;
