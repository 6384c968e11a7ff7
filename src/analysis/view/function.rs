//! The views of results on a C function. A *view* borrows a result, and gives it the form in which reports read those
//! of decisions, models and functions alike.
//!
//! A call is *marked* if it rests on values that are not modelled, so that no real call may do what it says.

use std::borrow::Cow;

use super::analysis::{AnalysisView, Decisions};
use super::decision::{DecisionSpans, DecisionView, Evidence, SourceSpan, SubjectKind};
use super::mutant::MutantView;
use super::mutation::{ClassScore, MutationView};
use super::suite::{SuiteRole, SuiteView, TestNames};
use crate::analysis::c::{
    DecisionAnalysis, DecisionGaps, DecisionSite, FunctionAnalysis, FunctionMutant, FunctionMutation, Gaps, Span,
};
use crate::analysis::faults::{FaultClass, MutantStatus};
use crate::ir::Shape;
use crate::procedure::generate::Symptom;

const KIND: SubjectKind = SubjectKind::Function;

impl From<&Span> for SourceSpan {
    fn from(span: &Span) -> Self {
        Self { file: span.file().to_owned(), start: span.start(), end: span.end(), is_expanded: span.is_expanded() }
    }
}

fn spans(site: &DecisionSite) -> DecisionSpans {
    let conditions = site.operands().iter().filter(|operand| operand.condition().is_some());
    DecisionSpans {
        switch_line: site.subject().map(|span| span.start().0),
        whole: site.span().into(),
        conditions: conditions.map(|operand| operand.span().into()).collect(),
    }
}

impl<'a> AnalysisView<'a> {
    pub(crate) fn of_function(analysis: &'a FunctionAnalysis) -> Self {
        let tests = analysis.tests();
        let suite = SuiteView {
            marked: tests.iter().filter(|test| test.is_marked()).count(),
            is_partial: analysis.obligations().any(|it| it.obstacle().is_some()),
            ..SuiteView::new(SuiteRole::Whole, tests.len(), analysis.lower_bound())
        };
        let view = |decision: &'a DecisionAnalysis| DecisionView {
            findings: decision.findings(),
            tests: TestNames::Calls(tests),
            spans: Some(spans(decision.site())),
            ..DecisionView::new(KIND, decision.shape(), decision.obligations())
        };
        let decisions = Decisions::Many(analysis.decisions().iter().map(view).collect());
        Self { kind: KIND, decisions, labels: analysis.labels().iter().map(view).collect(), suite }
    }
}

impl<'a> DecisionView<'a> {
    /// One decision or label of a function in a compiler's coverage report. `shape` is that decision's.
    pub(crate) fn of_gaps(function: &Gaps, decision: &'a DecisionGaps, shape: &'a Shape) -> Self {
        // A closing says how an obligation is met: by which calls to add, and with which vector that was executed.
        let evidence = decision.obligations.iter().zip(&decision.closings).map(|(obligation, closing)| Evidence {
            executed: obligation.tests().iter().copied().chain(closing.given).collect(),
            add: &closing.tests,
            is_marked: TestNames::Calls(function.to_add()).any_is_marked(&closing.tests),
        });
        Self {
            is_measured: true,
            spans: Some(spans(function.function().decision_at(decision.index))),
            evidence: evidence.collect(),
            ..Self::new(KIND, shape, &decision.obligations)
        }
    }

    /// For a label, the line and the text of what its switch tests.
    pub(crate) fn switch(&self) -> Option<(usize, &'a str)> {
        Some((self.spans.as_ref()?.switch_line?, &self.shape.data().label()?.subject))
    }

    /// Whether this label and the other belong to one switch.
    pub(crate) fn is_in_switch_of(&self, other: &Self) -> bool {
        let switch = |it: &Self| it.shape.data().label().map(|label| label.switch);
        switch(self) == switch(other)
    }
}

impl<'a> MutationView<'a> {
    pub(crate) fn of_function(mutation: &'a FunctionMutation) -> Self {
        let classes = FaultClass::ALL
            .iter()
            .map(|class| ClassScore { class: class.name(), score: mutation.score_where(|it| it == *class) });
        Self {
            kind: KIND,
            mutants: mutation.mutants().map(mutant).collect(),
            classes: classes.filter(|class| class.score.total() > 0).collect(),
            score: mutation.score(),
            tests: TestNames::Calls(mutation.analysis().tests()),
            original: None,
        }
    }
}

fn mutant(mutant: FunctionMutant<'_>) -> MutantView<'_> {
    let symptom = |symptom| match symptom {
        Symptom::Output => "output",
        Symptom::Undefined => "undefined",
        Symptom::Abort => "abort",
        Symptom::Timeout => "timeout",
    };
    MutantView {
        class: mutant.class().name(),
        text: mutant.text(),
        decision: Some(mutant.site().decision().name()),
        line: Some(mutant.site().span().start().0),
        condition: mutant.condition(),
        equation: None,
        status: mutant.status(),
        killed_by: mutant.killed_by(),
        killed_at: None,
        is_undefined: mutant.symptom() == Some(Symptom::Undefined),
        symptom: mutant.symptom().map(symptom),
        is_confirmed: (mutant.status() == MutantStatus::Alive).then(|| !mutant.is_unconfirmed()),
        premises: Some(mutant.premises()).filter(|premises| !premises.is_empty()),
        reason: mutant.reason().map(Cow::Borrowed),
        detection: None,
    }
}
