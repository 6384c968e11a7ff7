//! One borrowed form in which reports read a mutant with its verdict, be it of a decision, a model or a C function.

use std::borrow::Cow;

use crate::analysis::faults::{Detection, Mutant, MutantStatus};
use crate::explain::{Premise, Reason};

/// A mutant without the test that would kill it, whose type depends on the subject.
pub(crate) struct MutantView<'a> {
    pub class: &'static str,
    /// The mutated decision or expression.
    pub text: &'a str,
    /// In a function, the name of the decision that is changed.
    pub decision: Option<&'a str>,
    /// In a function or a model, the line that is changed.
    pub line: Option<usize>,
    /// The condition that is changed, if the mutant is of a decision and changes only one.
    pub condition: Option<usize>,
    /// In a model, where the change is. It may lie outside any decision.
    pub equation: Option<MutatedEquation<'a>>,
    pub status: MutantStatus,
    /// A test of the suite that kills it.
    pub killed_by: Option<usize>,
    /// In a model, the step at which that test kills it.
    pub killed_at: Option<usize>,
    /// It is killed by being undefined, and not by another outcome.
    pub is_undefined: bool,
    /// In a function, how the test that kills it, or would, tells it apart.
    pub symptom: Option<&'static str>,
    /// In a function, if it is alive, whether a whole test has been run that kills it.
    pub is_confirmed: Option<bool>,
    /// What a proof of equivalence takes for granted. `None` leaves them out of a report.
    pub premises: Option<&'a [Premise]>,
    /// Why it is unknown.
    pub reason: Option<Cow<'a, Reason>>,
    pub detection: Option<&'a Detection>,
}

#[derive(Clone, Copy)]
pub(crate) struct MutatedEquation<'a> {
    /// The variable that the equation defines.
    pub variable: &'a str,
    /// The expression that the mutant's text replaces.
    pub original: &'a str,
}

impl<'a> MutantView<'a> {
    /// A mutant of a decision that stands alone.
    pub(crate) fn of_decision(mutant: &'a Mutant) -> Self {
        Self {
            class: mutant.class().name(),
            text: mutant.text(),
            decision: None,
            line: None,
            condition: mutant.condition(),
            equation: None,
            status: mutant.status(),
            killed_by: mutant.killed_by(),
            killed_at: None,
            is_undefined: mutant.is_undefined(),
            symptom: None,
            is_confirmed: None,
            premises: (mutant.status() == MutantStatus::Equivalent).then(|| mutant.premises()),
            reason: mutant.reason().map(Cow::Borrowed),
            detection: mutant.detection(),
        }
    }
}
