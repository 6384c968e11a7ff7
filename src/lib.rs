//! Exact MC/DC: which obligations of a decision a test can meet, which none can, and the smallest suite.
//!
//! ```
//! use mcdc::{Decision, Options};
//!
//! let decision: Decision = "speed > 120 && (door_open || speed > 60)".parse()?;
//! let analysis = decision.analyze(&Options::new());
//! assert_eq!(analysis.tests().len(), 3);
//! for reason in analysis.obligations().iter().filter_map(|obligation| obligation.reason()) {
//!     println!("{reason}");
//! }
//! # Ok::<(), mcdc::Error>(())
//! ```
//!
//! A [`Decision`] comes from text ([`Source`], or `parse`) or from a tool's own syntax tree ([`Builder`]). Its methods
//! ask the questions, under the criteria and budgets in [`Options`].
//!
//! Every "feasible" has a test that a plain evaluator has replayed, and every "infeasible" and "smallest" is proved.
//! All else is "unknown", with a [`Reason`].

mod analysis;
mod builder;
#[cfg(feature = "c")]
mod c;
mod criteria;
mod error;
mod explain;
mod faults;
mod ir;
mod limits;
#[cfg(feature = "lustre")]
mod lustre;
mod measure;
mod program;
mod reach;
#[cfg(feature = "report")]
mod report;
mod rewrite;
#[cfg(feature = "serde")]
mod serialize;
mod smtlib;
mod source;
mod suite;
#[cfg(test)]
mod sweep;
mod symbolic;
mod syntax;
#[cfg(feature = "table")]
mod table;
#[cfg(feature = "proptest")]
pub mod testing;

pub use analysis::{Analysis, Condition, Count, Dnf, Obligation, Options, Pairs, Status, Test, Vector, Verdict};
pub use builder::{BinaryOperator, Builder, Expr, UnaryOperator};
#[cfg(feature = "c")]
pub use c::{
    CAnalysis, CDecision, CDecisionAnalysis, CEnding, CFunction, CGaps, CInput, CMatching, CMutation, COperand,
    CRecorded, CRole, CSkipped, CSource, CSpan, CTest, CUnit, CUnmatched, CoverageData,
};
pub use criteria::{Criterion, Goal};
pub use error::{Diagnostic, Error, ErrorKind, Place};
pub use explain::{Finding, FindingKind, Premise, Reason};
pub use faults::{Detection, Faults, Method, Mutant, MutantStatus, Mutation, Score, Suites};
pub use ir::program::{Program, Sequence};
pub use ir::{
    Arithmetic, Connective, DataModel, Decision, Enumeration, Floats, Origin, Relation, Semantics, Type, Value,
    Variable,
};
#[cfg(feature = "lustre")]
pub use lustre::Lustre;
pub use measure::{Coverage, Justifications, Measurement, Recorder, Row, Stale};
#[cfg(feature = "lustre")]
pub use program::Study;
pub use program::{DecisionAnalysis, Experiment, ProgramAnalysis, ProgramFault, ProgramMutant, ProgramMutation, Run};
#[cfg(all(feature = "c", feature = "report"))]
pub use report::{CDriver, GapReport};
#[cfg(feature = "report")]
pub use report::{Format, ProgramReport, Report, ReportWriter, Section, Totals};
pub use rewrite::{Adequacy, Counterexample, Judgement, Rewrite, Simplification};
pub use source::Source;
pub use symbolic::{Branch, Cancel, Diagram, Shortfall};
pub use syntax::{Counting, FaultClass, Syntax};
#[cfg(feature = "table")]
pub use table::{TestFile, read_tests};

/// Runs the manual's Rust examples as tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/embedding.md")]
#[cfg_attr(feature = "lustre", doc = include_str!("../docs/models.md"))]
#[cfg_attr(feature = "proptest", doc = include_str!("../docs/rewrites.md"))]
struct Manual;
