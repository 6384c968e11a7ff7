//! Exact MC/DC analysis.

mod ir;
mod limits;
mod symbolic;

pub use ir::{
    Arithmetic, Connective, DataModel, Decision, Enumeration, Floats, Origin, Relation, Semantics, Type, Value,
    Variable,
};
pub use symbolic::{Cancel, Shortfall};
