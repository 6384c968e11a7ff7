//! The mutants of a function's decisions, and what its suite does to them.

use super::analysis::FunctionAnalysis;
use super::function::Function;
use super::site::DecisionSite;
use super::test::TestCall;
use super::trial::{self, Evidence, Judged, Outcome};
use crate::analysis::decision::Options;
use crate::analysis::faults::{Faults, MutantStatus, Score};
use crate::explain::{Premise, Reason};
use crate::ir::mutation::FaultClass;
use crate::support::error::Error;

/// The mutants of a C function's decisions, and what its suite does to them.
#[derive(Clone, Debug)]
pub struct FunctionMutation {
    pub(super) analysis: FunctionAnalysis,
    pub(super) mutants: Vec<Judged>,
    /// The tests that were found to kill the mutants that are alive.
    killers: Vec<TestCall>,
    /// The class of each change that was not made into a mutant before the time limit.
    unmade: Vec<FaultClass>,
}

impl Function {
    /// Makes the mutants of each decision, and runs the criteria's whole tests on them. A test kills a mutant that
    /// returns or writes another value, calls a stub in another way, does something undefined, or does not return.
    ///
    /// ```
    /// use mcdc::Options;
    /// use mcdc::c::SourceFile;
    /// use mcdc::faults::Faults;
    ///
    /// let unit = SourceFile::new("tests/data/brake/brake.c").function("pad_needs_service").parse()?;
    /// let score = unit.functions()[0].mutate(&Faults::new().complete(true), &Options::new())?.score();
    /// assert_eq!(score.alive(), score.unconfirmed());
    /// # Ok::<(), mcdc::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`analyze`](Self::analyze), or [`Faults::detection`] is asked for, or a decision has too many mutants.
    pub fn mutate(&self, faults: &Faults, options: &Options) -> Result<FunctionMutation, Error> {
        if faults.detection {
            return Err(Error::usage("the chance of detection is not worked out for C functions"));
        }
        let mut analysis = self.analyze(options)?;
        let Outcome { mut mutants, tests, mut killers, unmade } = trial::run(&analysis, faults, options)?;
        analysis.tests = tests;
        if faults.complete {
            for mutant in &mut mutants {
                if let Evidence::Alive { killer, symptom } = mutant.evidence {
                    mutant.evidence = Evidence::Killed { test: analysis.tests.len() + killer, symptom };
                }
            }
            analysis.tests.append(&mut killers);
        }
        let mut mutation = FunctionMutation { analysis, mutants, killers, unmade };
        mutation.compare_variants(faults, options);
        Ok(mutation)
    }
}

impl FunctionMutation {
    /// The obligations and the suite, which ends with any tests that [`Faults::complete`] has added.
    pub fn analysis(&self) -> &FunctionAnalysis {
        &self.analysis
    }

    /// The mutants, by decision, then by class and then from the left.
    pub fn mutants(&self) -> impl Iterator<Item = FunctionMutant<'_>> {
        self.mutants.iter().map(|judged| FunctionMutant { mutation: self, judged })
    }

    /// How the mutants fare. Those that a timeout left no time to make are not listed, and count as unknown.
    pub fn score(&self) -> Score {
        self.score_where(|_| true)
    }

    pub(crate) fn score_where(&self, counts: impl Fn(FaultClass) -> bool) -> Score {
        let made = || self.mutants().filter(|mutant| counts(mutant.class()));
        let unmade = self.unmade.iter().filter(|class| counts(**class)).map(|_| MutantStatus::Unknown);
        let score: Score = made().map(FunctionMutant::status).chain(unmade).collect();
        score.with_unconfirmed(made().filter(|mutant| mutant.is_unconfirmed()).count())
    }
}

/// A C function with one small mistake in one of its decisions.
#[derive(Clone, Copy, Debug)]
pub struct FunctionMutant<'m> {
    mutation: &'m FunctionMutation,
    judged: &'m Judged,
}

impl<'m> FunctionMutant<'m> {
    /// The decision that is changed.
    pub fn site(self) -> &'m DecisionSite {
        self.mutation.analysis.function.decision_at(self.judged.site)
    }

    /// The kind of mistake.
    pub fn class(self) -> FaultClass {
        self.judged.class
    }

    /// The decision with the mistake.
    pub fn text(self) -> &'m str {
        &self.judged.text
    }

    /// The verdict. One that is alive is known to be killable only if its [killer](Self::killer) is not marked.
    pub fn status(self) -> MutantStatus {
        match self.judged.evidence {
            Evidence::Killed { .. } => MutantStatus::Killed,
            Evidence::Alive { .. } | Evidence::Unconfirmed(_) => MutantStatus::Alive,
            Evidence::Equivalent(_) => MutantStatus::Equivalent,
            Evidence::Unknown(_) => MutantStatus::Unknown,
        }
    }

    /// If it is killed, the number of a test of the suite that kills it.
    pub fn killed_by(self) -> Option<usize> {
        if let Evidence::Killed { test, .. } = self.judged.evidence { Some(test) } else { None }
    }

    /// If it is alive, a whole test that has been run and kills it. Where none was found, it is a
    /// [marked](TestCall::is_marked) test, with values that give the mutant another outcome at the decision.
    pub fn killer(self) -> Option<TestCall> {
        let why = "no whole test was found in which the mutant does anything else than the function";
        match &self.judged.evidence {
            Evidence::Alive { killer, .. } => Some(self.mutation.killers[*killer].clone()),
            Evidence::Unconfirmed(test) => Some(self.mutation.analysis.function.marked(self.site(), test, why)),
            _ => None,
        }
    }

    /// If it is equivalent, what the proof may take for granted.
    pub fn premises(self) -> &'m [Premise] {
        if let Evidence::Equivalent(premises) = &self.judged.evidence { premises } else { &[] }
    }

    /// Why it is unknown.
    pub fn reason(self) -> Option<&'m Reason> {
        if let Evidence::Unknown(reason) = &self.judged.evidence { Some(reason) } else { None }
    }

    /// It is alive, and no whole test is known to kill it.
    pub(crate) fn is_unconfirmed(self) -> bool {
        matches!(self.judged.evidence, Evidence::Unconfirmed(_))
    }

    /// The number of the condition that is changed, if the change lies within one.
    #[cfg(feature = "report")]
    pub(crate) fn condition(self) -> Option<usize> {
        self.judged.condition
    }

    /// How the test that kills it, or would, tells it from the function.
    #[cfg(feature = "report")]
    pub(crate) fn symptom(self) -> Option<crate::procedure::generate::Symptom> {
        match self.judged.evidence {
            Evidence::Killed { symptom, .. } | Evidence::Alive { symptom, .. } => Some(symptom),
            _ => None,
        }
    }
}
