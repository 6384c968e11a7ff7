//! What reports read of an analysis: the verdicts on the obligations, and the suite that meets the feasible ones.
//!
//! A *view* borrows a result, and has the same form for every *subject*: a lone decision, a Lustre model or a C
//! function.

use super::decision::{DecisionView, SubjectKind};
use super::suite::{SuiteRole, SuiteView};
use crate::analysis::decision::Obligation;

/// An analysis or a measurement of one subject.
pub(crate) struct AnalysisView<'a> {
    pub kind: SubjectKind,
    pub(super) decisions: Decisions<'a>,
    /// The labels of a C function's switches, each as a decision with one obligation.
    pub labels: Vec<DecisionView<'a>>,
    pub suite: SuiteView,
}

/// A decision that stands alone is held in place, so that its view allocates nothing.
pub(super) enum Decisions<'a> {
    One(DecisionView<'a>),
    #[cfg(any(feature = "c", feature = "lustre"))]
    Many(Vec<DecisionView<'a>>),
}

impl<'a> AnalysisView<'a> {
    /// In the order of the source.
    pub(crate) fn decisions(&self) -> &[DecisionView<'a>] {
        match &self.decisions {
            Decisions::One(decision) => std::slice::from_ref(decision),
            #[cfg(any(feature = "c", feature = "lustre"))]
            Decisions::Many(decisions) => decisions,
        }
    }

    /// The decisions, and then the labels.
    pub(crate) fn decisions_and_labels(&self) -> impl Iterator<Item = &DecisionView<'a>> {
        self.decisions().iter().chain(&self.labels)
    }

    /// The obligations of all the decisions and labels.
    pub(crate) fn obligations(&self) -> impl Iterator<Item = &'a Obligation> {
        self.decisions_and_labels().flat_map(|decision| decision.obligations)
    }

    /// Whether the user's own tests were measured, so that a feasible obligation may be uncovered.
    pub(crate) fn is_measured(&self) -> bool {
        self.suite.role == SuiteRole::AddedToMeasured
    }
}
