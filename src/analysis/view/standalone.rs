//! The views of results on a decision that stands alone. A *view* borrows a result, and gives it the form in which
//! reports read those of decisions, models and functions alike.

use super::analysis::{AnalysisView, Decisions};
use super::decision::{DecisionView, SubjectKind};
use super::mutant::MutantView;
use super::mutation::{ClassScore, MutationView};
use super::suite::{SuiteRole, SuiteView, TestNames};
use crate::analysis::decision::Analysis;
use crate::analysis::faults::Mutation;
use crate::analysis::measure::{Measurement, Row};

const KIND: SubjectKind = SubjectKind::Decision;

impl<'a> AnalysisView<'a> {
    pub(crate) fn of_analysis(analysis: &'a Analysis) -> Self {
        let suite = SuiteView::new(SuiteRole::Whole, analysis.tests().len(), analysis.lower_bound());
        Self { kind: KIND, decisions: Decisions::One(DecisionView::of_analysis(analysis)), labels: Vec::new(), suite }
    }

    pub(crate) fn of_measurement(measurement: &'a Measurement) -> Self {
        let mut decision = DecisionView::of_measurement(measurement);
        // A row's number in its file names it only if every row has a number of its own.
        let lines = || measurement.rows().map(Row::line);
        if lines().all(|line| line.is_some()) && lines().is_sorted_by(|a, b| a < b) {
            decision.tests = TestNames::FileRows(measurement);
        }
        let suite = SuiteView::new(SuiteRole::AddedToMeasured, measurement.to_add().len(), measurement.lower_bound());
        Self { kind: KIND, decisions: Decisions::One(decision), labels: Vec::new(), suite }
    }
}

impl SuiteView {
    /// The tests of a mutation that the user did not give.
    pub(crate) fn of_mutation(mutation: &Mutation) -> Self {
        let given = mutation.given();
        let role = if given == 0 { SuiteRole::Whole } else { SuiteRole::AddedToGiven(given) };
        Self::new(role, mutation.tests().len() - given, mutation.lower_bound() - given)
    }
}

impl<'a> MutationView<'a> {
    pub(crate) fn of_decision(mutation: &'a Mutation) -> Self {
        let classes =
            mutation.classes().map(|class| ClassScore { class: class.name(), score: mutation.score_of(class) });
        Self {
            kind: KIND,
            mutants: mutation.mutants().iter().map(MutantView::of_decision).collect(),
            classes: classes.collect(),
            score: mutation.score(),
            tests: TestNames::Numbers,
            original: Some(&mutation.original),
        }
    }
}
