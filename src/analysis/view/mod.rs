//! One view of the results on every subject: a decision that stands alone, a Lustre model or a C function.
//!
//! The public result types differ by subject. Reports read them through the views here, so each table, sentence and
//! JSON entry is written once. A view borrows its result, and that of a lone decision's analysis allocates nothing.
//!
//! `standalone`, `model` and `function` make the views of their subjects. Another front end adds one such file.
//! The feature `serde` alone needs only `decision` and `mutant`.

#[cfg(feature = "report")]
mod analysis;
mod decision;
#[cfg(all(feature = "c", feature = "report"))]
mod function;
#[cfg(all(feature = "lustre", feature = "report"))]
mod model;
mod mutant;
#[cfg(feature = "report")]
mod mutation;
#[cfg(feature = "report")]
mod standalone;
#[cfg(feature = "report")]
mod suite;

#[cfg(feature = "report")]
pub(crate) use self::analysis::AnalysisView;
pub(crate) use self::decision::{ConditionView, DecisionView, ObligationView, SourceSpan, SubjectKind};
pub(crate) use self::mutant::MutantView;
#[cfg(feature = "report")]
pub(crate) use self::mutation::{ClassScore, MutationView};
#[cfg(feature = "report")]
pub(crate) use self::suite::{SuiteRole, SuiteView, TestNames};
