//! What a function's suite does to the mutants of its decisions.

use hashbrown::HashSet;

use super::analysis::FunctionAnalysis;
use super::exact_suite::Suite;
use super::function::Function;
use super::mutants;
use super::site::DecisionSite;
use super::test::TestCall;
use crate::analysis::decision::{Options, Test};
use crate::analysis::faults::{Faults, Mutant, MutantStatus, Mutation, Score};
use crate::explain::{Premise, Reason};
use crate::ir::mutation::FaultClass;
use crate::support::error::Error;

/// The mutants of a C function's decisions, and what its suite does to them.
#[derive(Clone, Debug)]
pub struct FunctionMutation {
    pub(super) analysis: FunctionAnalysis,
    /// For each decision, its mutation, and the number in the function's suite of each of that mutation's tests.
    pub(super) mutations: Vec<(Mutation, Vec<usize>)>,
}

impl Function {
    /// Makes the mutants of each decision, and tries the criteria's suite on them. A test kills a mutant if it reaches
    /// the decision, and the mutant has the other outcome there or is undefined.
    ///
    /// ```
    /// use mcdc::Options;
    /// use mcdc::c::SourceFile;
    /// use mcdc::faults::Faults;
    ///
    /// let unit = SourceFile::new("tests/data/brake/brake.c").function("pad_needs_service").parse()?;
    /// let mutation = unit.functions()[0].mutate(&Faults::new().complete(true), &Options::new())?;
    /// assert_eq!(mutation.score().alive(), 0);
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
        let function = self.prepared(options)?;
        let suite = Suite::new(&function, options);
        let rows: Vec<Vec<(usize, Test)>> = suite.rows().collect();
        let mut analysis = suite.publish(true);
        let mut mutations = Vec::new();
        for (decision, rows) in function.decisions().iter().zip(rows) {
            let (mut numbers, rows): (Vec<usize>, Vec<Test>) = rows.into_iter().unzip();
            let mutants = mutants::of(&function, decision, &faults.classes)?;
            let mut mutation = Mutation::of_rows(&decision.decision, &mutants, rows, faults, options);
            // Terms hold no side effects, and a mutant may skip or evaluate any operand but the first.
            if function.sites()[decision.site].leaves.iter().skip(1).any(|leaf| leaf.has_effects)
                || mutants::may_change_volatile_reads(&function, decision)
            {
                mutation
                    .doubt_equivalents("it has the same outcome, but may change which side effects happen", |_| true);
            }
            doubt_new_reads(&mut mutation, &function, decision, options)?;
            for test in &mutation.tests()[mutation.given()..] {
                numbers.push(analysis.tests.len());
                analysis.tests.extend(function.complete(decision, test));
            }
            mutations.push((mutation, numbers));
        }
        let mut mutation = FunctionMutation { analysis, mutations };
        mutation.compare_variants(faults, options);
        Ok(mutation)
    }
}

/// The bounds of arrays, the validity of pointers and uninitialised locals are not modelled. So a mutant stays
/// equivalent only if it is also proved to make no such read in a test in which the decision does not:
/// `i <= n && a[i] && i < n` has the outcomes of `i < n && a[i] && i < n`, but reads `a[n]`.
fn doubt_new_reads(
    mutation: &mut Mutation,
    function: &Function,
    decision: &DecisionSite,
    options: &Options,
) -> Result<(), Error> {
    fn equivalents(mutation: &Mutation) -> impl Iterator<Item = &Mutant> {
        mutation.mutants().iter().filter(|mutant| mutant.status() == MutantStatus::Equivalent)
    }

    let faults = Faults::new().classes(equivalents(mutation).map(Mutant::class));
    if faults.classes.is_empty() {
        return Ok(());
    }
    let Some(mut guarded) = mutants::with_guarded_reads(function, decision, &faults.classes)? else { return Ok(()) };
    let claimed: HashSet<String> = equivalents(mutation).map(|mutant| mutant.text().to_owned()).collect();
    guarded.mutants.retain(|mutant| claimed.contains(&mutant.text));
    let rechecked = Mutation::of_rows(&decision.decision, &guarded, Vec::new(), &faults, options);
    let confirmed: HashSet<&str> = equivalents(&rechecked).map(Mutant::text).collect();
    let why = "it has the same outcome, but may make an invalid read where the decision makes none";
    mutation.doubt_equivalents(why, |mutant| !confirmed.contains(mutant.text()));
    Ok(())
}

impl FunctionMutation {
    /// The obligations and the suite, which ends with any tests that [`Faults::complete`] has added.
    pub fn analysis(&self) -> &FunctionAnalysis {
        &self.analysis
    }

    /// The mutants, by decision, then by class and then from the left.
    pub fn mutants(&self) -> impl Iterator<Item = FunctionMutant<'_>> {
        let function = &self.analysis.function;
        function.decisions().iter().zip(&self.mutations).flat_map(move |(site, (mutation, numbers))| {
            mutation.mutants().iter().map(move |mutant| FunctionMutant { function, site, mutant, numbers })
        })
    }

    /// How the mutants fare.
    pub fn score(&self) -> Score {
        self.mutations.iter().map(|(mutation, _)| mutation.score()).sum()
    }

    #[cfg(feature = "report")]
    pub(crate) fn score_of(&self, class: FaultClass) -> Score {
        self.mutations.iter().map(|(mutation, _)| mutation.score_of(class)).sum()
    }
}

/// A C function with one small mistake in one of its decisions.
#[derive(Clone, Copy, Debug)]
pub struct FunctionMutant<'m> {
    function: &'m Function,
    site: &'m DecisionSite,
    pub(crate) mutant: &'m Mutant,
    /// The number in the function's suite of each test of the decision's mutation.
    numbers: &'m [usize],
}

impl<'m> FunctionMutant<'m> {
    /// The decision that is changed.
    pub fn site(self) -> &'m DecisionSite {
        self.site
    }

    /// The kind of mistake.
    pub fn class(self) -> FaultClass {
        self.mutant.class()
    }

    /// The decision with the mistake.
    pub fn text(self) -> &'m str {
        self.mutant.text()
    }

    /// The verdict.
    pub fn status(self) -> MutantStatus {
        self.mutant.status()
    }

    /// If it is killed, the number of a test of the suite that kills it.
    pub fn killed_by(self) -> Option<usize> {
        self.mutant.killed_by().map(|row| self.numbers[row])
    }

    /// If it is alive, a call that would kill it.
    pub fn killer(self) -> Option<TestCall> {
        self.function.complete(self.site, self.mutant.killer()?)
    }

    /// If it is equivalent, what the proof may take for granted.
    pub fn premises(self) -> &'m [Premise] {
        self.mutant.premises()
    }

    /// Why it is unknown.
    pub fn reason(self) -> Option<&'m Reason> {
        self.mutant.reason()
    }
}
