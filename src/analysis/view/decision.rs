//! One borrowed form in which reports read a decision with its conditions and obligations, whether it stands alone, in
//! a Lustre model or in a C function.

#[cfg(feature = "report")]
use super::suite::TestNames;
use crate::analysis::decision::{Analysis, Condition, Obligation, Status};
use crate::analysis::measure::Measurement;
use crate::explain::Finding;
use crate::ir::Shape;

/// What was analysed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SubjectKind {
    /// A decision that stands alone, with variables and tests of its own.
    Decision,
    /// A Lustre model, whose tests are sequences of steps.
    #[cfg(all(feature = "lustre", feature = "report"))]
    Model,
    /// A C function, whose tests are calls.
    #[cfg(all(feature = "c", feature = "report"))]
    Function,
}

/// What reports read of a decision. A field that does not apply to its subject is empty.
pub(crate) struct DecisionView<'a> {
    pub kind: SubjectKind,
    pub shape: &'a Shape,
    /// By criterion, and then by condition.
    pub obligations: &'a [Obligation],
    pub findings: &'a [Finding],
    /// The tests that the obligations cite.
    #[cfg(feature = "report")]
    pub tests: TestNames<'a>,
    /// Those tests are the user's own, so a feasible obligation may be uncovered.
    pub is_measured: bool,
    /// Where it is written, if its front end knows more than the line.
    pub spans: Option<DecisionSpans>,
    /// One for each obligation if the coverage comes from a compiler's report, and otherwise empty.
    pub evidence: Vec<Evidence<'a>>,
}

pub(crate) struct DecisionSpans {
    pub whole: SourceSpan,
    pub conditions: Vec<SourceSpan>,
    /// For a label, the line of what its switch tests.
    #[cfg(all(feature = "c", feature = "report"))]
    pub switch_line: Option<usize>,
}

/// A stretch of a source file. Each end is a line and a column in bytes, counted from 1.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SourceSpan {
    pub file: String,
    pub start: (usize, usize),
    pub end: (usize, usize),
    /// What is meant is only a part of what a macro in this stretch expands to.
    pub is_expanded: bool,
}

/// What meets an obligation, or would, where a compiler's report has condition vectors in place of tests.
pub(crate) struct Evidence<'a> {
    /// The positions of the executed vectors that meet it, or that are one half of its pair.
    pub executed: Vec<usize>,
    /// The positions of the calls to add for it.
    pub add: &'a [usize],
    /// One of those calls is marked: it gives values at the decision, which no real call may reach.
    pub is_marked: bool,
}

pub(crate) struct ConditionView<'a> {
    pub condition: Condition<'a>,
    pub span: Option<&'a SourceSpan>,
}

/// An obligation, with what its decision's context adds.
pub(crate) struct ObligationView<'a> {
    pub obligation: &'a Obligation,
    /// The test or the pair that meets it.
    pub tests: &'a [usize],
    /// In a model, the step of each of those tests.
    pub steps: &'a [usize],
    /// One of those tests is marked: it gives values at the decision, which no real call may reach.
    pub is_marked: bool,
    /// See [`Obligation::is_optimistic`].
    pub is_optimistic: bool,
    /// `None` unless it is a feasible obligation of a C function.
    pub is_confirmed: Option<bool>,
    /// `None` unless the user's own tests were measured.
    pub is_covered: Option<bool>,
    pub evidence: Option<&'a Evidence<'a>>,
}

impl<'a> DecisionView<'a> {
    /// A decision with plainly numbered tests, and nothing more to say.
    pub(super) fn new(kind: SubjectKind, shape: &'a Shape, obligations: &'a [Obligation]) -> Self {
        Self {
            kind,
            shape,
            obligations,
            findings: &[],
            #[cfg(feature = "report")]
            tests: TestNames::Numbers,
            is_measured: false,
            spans: None,
            evidence: Vec::new(),
        }
    }

    /// A decision that stands alone, with its verdicts.
    pub(crate) fn of_analysis(analysis: &'a Analysis) -> Self {
        Self {
            findings: analysis.findings(),
            ..Self::new(SubjectKind::Decision, &analysis.shape, analysis.obligations())
        }
    }

    /// A decision that stands alone, with the coverage of the user's rows.
    pub(crate) fn of_measurement(measurement: &'a Measurement) -> Self {
        Self { is_measured: true, ..Self::new(SubjectKind::Decision, &measurement.shape, measurement.obligations()) }
    }

    /// The line on which it starts, or 0 if it is in no file.
    pub(crate) fn line(&self) -> usize {
        match &self.spans {
            Some(spans) => spans.whole.start.0,
            None => self.shape.decision.location().map_or(0, |(_, line)| line),
        }
    }

    /// Where a condition is written, or for `None` the whole decision.
    pub(crate) fn span_of(&self, condition: Option<usize>) -> Option<&SourceSpan> {
        let spans = self.spans.as_ref()?;
        Some(condition.and_then(|id| spans.conditions.get(id)).unwrap_or(&spans.whole))
    }

    pub(crate) fn conditions(&self) -> impl ExactSizeIterator<Item = ConditionView<'_>> {
        Condition::all(self.shape)
            .map(|condition| ConditionView { condition, span: self.span_of(Some(condition.id())) })
    }

    pub(crate) fn obligation_views(&self) -> impl ExactSizeIterator<Item = ObligationView<'_>> {
        self.obligations.iter().enumerate().map(|(position, obligation)| {
            let evidence = self.evidence.get(position);
            // With evidence, the obligation's own `tests` number executed vectors, which the evidence lists.
            let tests = if evidence.is_some() { &[] } else { obligation.tests() };
            ObligationView {
                obligation,
                tests,
                steps: obligation.steps(),
                #[cfg(feature = "report")]
                is_marked: self.tests.any_is_marked(tests),
                #[cfg(not(feature = "report"))]
                is_marked: false,
                is_optimistic: obligation.is_optimistic() && evidence.is_none(),
                is_confirmed: (self.spans.is_some() && obligation.status() == Status::Feasible)
                    .then(|| obligation.is_confirmed()),
                is_covered: self.is_measured.then(|| obligation.is_covered()),
                evidence,
            }
        })
    }
}

impl<'a> ObligationView<'a> {
    /// The obligation by itself, outside any decision.
    pub(crate) fn bare(obligation: &'a Obligation) -> Self {
        Self {
            obligation,
            tests: obligation.tests(),
            steps: &[],
            is_marked: false,
            is_optimistic: false,
            is_confirmed: obligation.obstacle().map(|_| false),
            is_covered: None,
            evidence: None,
        }
    }
}
