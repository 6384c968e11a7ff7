//! Exact MC/DC analysis.

mod analysis;
mod builder;
mod criteria;
mod error;
mod explain;
mod ir;
mod limits;
mod measure;
#[cfg(feature = "report")]
mod report;
#[cfg(feature = "serde")]
mod serialize;
mod smtlib;
mod source;
mod suite;
mod symbolic;
mod syntax;
#[cfg(feature = "table")]
mod table;

pub use analysis::{Analysis, Condition, Count, Obligation, Options, Pairs, Status, Test, Vector, Verdict};
pub use builder::{BinaryOperator, Builder, Expr, UnaryOperator};
pub use criteria::{Criterion, Goal};
pub use error::{Diagnostic, Error, ErrorKind, Place};
pub use explain::{Finding, FindingKind, Premise, Reason};
pub use ir::{
    Arithmetic, Connective, DataModel, Decision, Enumeration, Floats, Origin, Relation, Semantics, Type, Value,
    Variable,
};
pub use measure::{Coverage, Justifications, Measurement, Recorder, Row, Stale};
#[cfg(feature = "report")]
pub use report::{Format, Report, ReportWriter, Section, Totals};
pub use source::Source;
pub use symbolic::{Branch, Cancel, Diagram, Shortfall};
pub use syntax::{Counting, Syntax};
#[cfg(feature = "table")]
pub use table::read_tests;
