//! Exact MC/DC analysis.

mod analysis;
mod criteria;
mod error;
mod explain;
mod ir;
mod limits;
mod smtlib;
mod suite;
mod symbolic;

pub use analysis::{Analysis, Condition, Count, Obligation, Options, Pairs, Status, Test, Vector, Verdict};
pub use criteria::{Criterion, Goal};
pub use explain::{Finding, FindingKind, Premise, Reason};
pub use ir::{
    Arithmetic, Connective, DataModel, Decision, Enumeration, Floats, Origin, Relation, Semantics, Type, Value,
    Variable,
};
pub use symbolic::{Branch, Cancel, Diagram, Shortfall};
