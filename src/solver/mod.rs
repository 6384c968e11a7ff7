//! Decides which combinations of conditions some input attains, and finds such inputs.
//!
//! It is a lazy SMT solver. The Boolean level sees a circuit over *atoms*, such as `x > 10`, and finds a model of it.
//! The theory then finds inputs that give the atoms those values, or an unsat core, which becomes a theory lemma.
//! `engine` holds that loop, and is the place to start reading.
//!
//! | Module | Holds |
//! |---|---|
//! | `budget`, `shortfall` | the limits on work, and which of them ran out |
//! | `backend` | the choice among truth tables, BDDs and SAT |
//! | `aig` | circuits, as and-inverter graphs with XOR and multiplexer nodes |
//! | `sat`, `bdd` | a SAT solver and BDDs, both of which read circuits |
//! | `region` | a conjunction of gates, held as a truth table, a BDD or SAT assumptions |
//! | `theory` | the solver for conjunctions of constraints on integers and floats |
//! | `encode` | the circuit of a decision |
//! | `engine` | the loop between `region` and `theory` |
//! | `queries` | questions about several tests, or two decisions |
//! | `model_checker` | reachability in circuits with latches |
//! | `set_cover` | the fewest tests of a pool that meet given goals |

mod aig;
mod backend;
mod bdd;
mod budget;
mod encode;
mod engine;
#[cfg(test)]
pub(crate) mod injector;
#[cfg(feature = "lustre")]
pub(crate) mod model_checker;
mod queries;
mod region;
mod sat;
pub(crate) mod set_cover;
mod shortfall;
pub(crate) mod theory;

pub(crate) use aig::Gate;
#[cfg(feature = "lustre")]
pub(crate) use aig::{Circuit, Node};
pub use backend::Backend;
pub use bdd::{Branch, Node as BddNode};
pub(crate) use bdd::{Graph, preferring, prime_cover};
pub use budget::Cancel;
#[cfg(feature = "report")]
pub(crate) use budget::GRACE;
pub(crate) use budget::{Budget, Deadline};
#[cfg(feature = "lustre")]
pub(crate) use encode::{BoolSignal, Flow};
pub(crate) use engine::{Engine, SearchResult, Selectors, SuspendedEngine, probes};
pub(crate) use queries::{
    Coupling, Miter, PairWalk, Projection, Reply, RequirementSolver, SelfComposition, VectorSet, attainable_assignments,
};
#[cfg(feature = "lustre")]
pub(crate) use sat::TseitinEncoding;
pub(crate) use sat::{Lit, Sat};
pub use shortfall::Shortfall;
