//! Exact MC/DC analysis.

mod builder;
mod error;
mod ir;
mod limits;
mod source;
mod symbolic;
mod syntax;

pub use builder::{BinaryOperator, Builder, Expr, UnaryOperator};
pub use error::{Diagnostic, Error, ErrorKind, Place};
pub use ir::{
    Arithmetic, Connective, DataModel, Decision, Enumeration, Floats, Origin, Relation, Semantics, Type, Value,
    Variable,
};
pub use source::Source;
pub use symbolic::{Cancel, Shortfall};
pub use syntax::{Counting, Syntax};
