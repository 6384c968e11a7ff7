//! Which small mistakes in a decision a suite would miss, and suites that miss none.
//!
//! Start at [`Decision::mutate`](crate::Decision::mutate), or at
//! [`Measurement::mutate`](crate::measure::Measurement::mutate) for tests that exist. A mutant is killed by a test in
//! which it is undefined or has the other outcome.

// A `pool` of tests is run on all mutants at once by the `simulator`. Each mutant that none kills goes to the solver,
// which finds a killer or proves it equivalent (`killability`). `completion` and `detection` are optional further
// steps.

mod analyser;
mod candidates;
mod completion;
mod detection;
mod killability;
mod making;
mod mutant;
mod mutation;
mod pool;
mod settings;
mod simulator;
mod verdict;

pub use detection::{Detection, Method, Suites};
#[cfg(feature = "c")]
pub(crate) use making::making_budget;
pub use mutant::{Mutant, MutantStatus, Score};
pub use mutation::Mutation;
pub use settings::Faults;

pub use crate::ir::mutation::FaultClass;
