//! What a function's suite does to the mutants of its decisions.

use super::analysis::CAnalysis;
use super::function::{CDecision, CFunction};
use super::mutants;
use super::suite::Suite;
use super::test::CTest;
use crate::analysis::{Options, Test};
use crate::error::Error;
use crate::faults::{Faults, Mutant, Mutation, Score};
use crate::syntax::FaultClass;

/// The mutants of a C function's decisions, and what its suite does to them.
#[derive(Clone, Debug)]
pub struct CMutation {
    analysis: CAnalysis,
    /// For each decision, with the suite's number for each of the mutation's tests.
    mutations: Vec<(Mutation, Vec<usize>)>,
}

impl CFunction {
    /// Makes the mutants of each decision, and tries the criteria's suite on them. A test kills a mutant if it reaches
    /// the decision, and the mutant has the other outcome there or is undefined.
    ///
    /// The classes that are made are the relational ones, off-by-one, logical, negation, dropped and stuck.
    ///
    /// # Errors
    ///
    /// As for [`analyze`](Self::analyze), or [`Faults::detection`] is asked for.
    pub fn mutate(&self, faults: &Faults, options: &Options) -> Result<CMutation, Error> {
        if faults.detection {
            return Err(Error::usage("the chance of detection is not worked out for C functions"));
        }
        let function = self.prepared(options)?;
        let suite = Suite::new(&function, options);
        let rows: Vec<Vec<(usize, Test)>> = suite.rows().collect();
        let (mut analysis, mut mutations) = (suite.publish(true), Vec::new());
        for (decision, rows) in function.decisions().iter().zip(rows) {
            let (mut numbers, rows): (Vec<usize>, Vec<Test>) = rows.into_iter().unzip();
            let mutants = mutants::of(&function, decision, &faults.classes);
            let mut mutation = Mutation::of_rows(&decision.decision, &mutants, rows, faults, options);
            if function.parts().model.sites[decision.site].leaves.iter().skip(1).any(|leaf| leaf.has_effects) {
                mutation.doubt_equivalents("it has the same outcome, but may change which side effects happen");
            }
            for test in &mutation.tests()[mutation.given()..] {
                numbers.push(analysis.tests.len());
                analysis.tests.extend(function.complete(decision, test));
            }
            mutations.push((mutation, numbers));
        }
        Ok(CMutation { analysis, mutations })
    }
}

impl CMutation {
    /// The obligations and the suite, which ends with any tests that [`Faults::complete`] has added.
    pub fn analysis(&self) -> &CAnalysis {
        &self.analysis
    }

    /// Each mutant with its decision, and if it is killed, the number of a test of the suite that kills it. That takes
    /// the place of [`Mutant::killed_by`].
    pub fn mutants(&self) -> impl Iterator<Item = (&CDecision, &Mutant, Option<usize>)> {
        self.analysis.function.decisions().iter().zip(&self.mutations).flat_map(|(decision, (mutation, numbers))| {
            mutation.mutants().iter().map(move |it| (decision, it, it.killed_by().map(|row| numbers[row])))
        })
    }

    /// A call that would kill a mutant that is alive.
    pub fn killer(&self, decision: &CDecision, mutant: &Mutant) -> Option<CTest> {
        self.analysis.function.complete(decision, mutant.killer()?)
    }

    /// How the mutants of one class fare, or all of them.
    pub fn score(&self, class: Option<FaultClass>) -> Score {
        self.mutations.iter().map(|(mutation, _)| mutation.score(class)).sum()
    }
}
