//! Shows the results on a Lustre model as *views*: the borrowed form in which reports read any kind of result.

use std::borrow::Cow;

use super::analysis::{AnalysisView, Decisions};
use super::decision::{DecisionView, SubjectKind};
use super::mutant::{MutantView, MutatedEquation};
use super::mutation::{ClassScore, MutationView};
use super::suite::{SuiteRole, SuiteView, TestNames};
use crate::analysis::program::{ProgramAnalysis, ProgramMutant, ProgramMutation};
use crate::explain::Reason;
use crate::ir::program::Sequence;

const KIND: SubjectKind = SubjectKind::Model;

impl<'a> AnalysisView<'a> {
    pub(crate) fn of_model(analysis: &'a ProgramAnalysis) -> Self {
        let (role, found) = match analysis.add() {
            Some(added) => (SuiteRole::AddedToMeasured, added),
            None => (SuiteRole::Whole, analysis.tests()),
        };
        let suite = SuiteView {
            steps: Some(found.iter().map(Sequence::len).sum()),
            ..SuiteView::new(role, found.len(), analysis.lower_bound())
        };
        let decisions = analysis.decisions().iter().map(|decision| DecisionView {
            tests: TestNames::Sequences(analysis.tests()),
            is_measured: role == SuiteRole::AddedToMeasured,
            ..DecisionView::new(KIND, &decision.shape, decision.obligations())
        });
        Self { kind: KIND, decisions: Decisions::Many(decisions.collect()), labels: Vec::new(), suite }
    }
}

impl<'a> MutationView<'a> {
    pub(crate) fn of_model(mutation: &'a ProgramMutation) -> Self {
        let runs = mutation.mutants().chunk_by(|one, next| one.class() == next.class());
        let classes = runs.map(|run| ClassScore {
            class: run[0].class().name(),
            score: run.iter().map(ProgramMutant::status).collect(),
        });
        Self {
            kind: KIND,
            mutants: mutation.mutants().iter().map(mutant).collect(),
            classes: classes.collect(),
            score: mutation.score(),
            tests: TestNames::Sequences(mutation.tests()),
            original: None,
        }
    }
}

fn mutant(mutant: &ProgramMutant) -> MutantView<'_> {
    MutantView {
        class: mutant.class().name(),
        text: mutant.text(),
        decision: None,
        line: Some(mutant.line()),
        condition: None,
        equation: Some(MutatedEquation { variable: mutant.variable(), original: mutant.original() }),
        status: mutant.status(),
        killed_by: mutant.killed_by(),
        killed_at: mutant.killed_at(),
        is_undefined: false,
        symptom: None,
        is_confirmed: None,
        premises: Some(mutant.premises()).filter(|premises| !premises.is_empty()),
        reason: mutant.shortfall().map(|shortfall| Cow::Owned(Reason::ran_out(shortfall))),
        detection: None,
    }
}
