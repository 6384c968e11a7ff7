//! Decides which combinations of conditions some input attains, and finds such inputs.
//!
//! There are two levels. The Boolean one sees a circuit over atoms, as truth tables, BDDs or clauses. When it has
//! chosen values for the atoms, `theory` finds inputs that give them, or a reason why none do, which is kept as a
//! lemma.

mod atoms;
mod budget;
mod circuit;
mod composition;
mod coupling;
mod diagram;
mod diagrams;
mod engine;
mod flow;
#[cfg(test)]
pub(crate) mod injector;
mod inquiry;
mod miter;
#[cfg(feature = "lustre")]
pub(crate) mod model_checker;
mod order;
mod points;
mod primes;
mod sat;
pub(crate) mod set_cover;
mod space;
pub(crate) mod theory;
mod ties;
mod vectors;

pub(crate) use atoms::BoolSignal;
#[cfg(feature = "report")]
pub(crate) use budget::GRACE;
pub(crate) use budget::{Budget, Deadline};
pub use budget::{Cancel, Shortfall};
pub(crate) use circuit::{Circuit, Gate, Node};
pub(crate) use composition::{Projection, SelfComposition};
pub(crate) use coupling::Coupling;
#[cfg(feature = "report")]
pub(crate) use diagram::Branch;
pub use diagram::Diagram;
pub(crate) use engine::{Engine, SearchResult, Selectors, probes};
pub(crate) use flow::Flow;
pub(crate) use inquiry::{Reply, RequirementSolver};
pub(crate) use miter::Miter;
pub(crate) use primes::prime_cover;
pub(crate) use sat::{Lit, Sat, TseitinEncoding};
pub(crate) use vectors::{PairWalk, VectorSet};
