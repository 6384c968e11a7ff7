//! The obligations of a whole program: verdicts, tests of several steps, and a suite.
//!
//! `coverage_model` lists the obligations. `instance` copies the program into a word-level `network`, `monitors` adds a
//! goal for each obligation, and `query` has it bit-blasted and model checked. `search` drives that, and replays every
//! test in the simulator: only what the replay shows counts as met. `reasons` and `premises` explain the rest, and
//! `miter` compares a program with a mutant.

mod coverage_model;
mod dialects;
mod effect_check;
mod effects;
mod injector;
mod instance;
mod miter;
mod monitors;
mod network;
mod pool;
mod premises;
mod query;
mod reasons;
mod scale;
mod search;
mod start_values;

use std::sync::Arc;

pub(crate) use self::coverage_model::observed;
use self::coverage_model::{CoverageModel, Replay};
pub(super) use self::effects::is_same;
pub(crate) use self::miter::{Distinction, distinguish};
pub(crate) use self::pool::Pool;
use self::search::{Evidence, TestGenerator};
use crate::analysis::decision::{Condition, Identity, Obligation, Options};
use crate::analysis::measure::{Coverage, Justifications};
use crate::ir::Shape;
use crate::ir::program::{InvalidStep, Program, Sequence};
use crate::solver::model_checker::Runs;
use crate::support::error::{Error, ErrorKind};

/// The obligations of a program with their verdicts, and tests that meet the feasible ones.
#[derive(Clone, Debug)]
pub struct ProgramAnalysis {
    program: Program,
    decisions: Vec<DecisionAnalysis>,
    tests: Vec<Sequence>,
    /// The tests to add, if tests were given to be measured.
    add: Option<Vec<Sequence>>,
    lower_bound: usize,
}

/// A decision of a program, or a property, with its obligations.
#[derive(Clone, Debug)]
pub struct DecisionAnalysis {
    pub(crate) shape: Shape,
    obligations: Vec<Obligation>,
}

impl Program {
    /// Gives every obligation its verdict, and finds a small suite of short tests. An obligation is infeasible only if
    /// no test of any length meets it.
    ///
    /// ```
    /// use mcdc::program::Lustre;
    /// use mcdc::{Criterion, Options};
    ///
    /// let text = "node n(a, b: bool) returns (out: bool); let out = false -> pre (a or b); tel";
    /// let analysis = Lustre::new("n.lus", text).parse()?.analyze(&Options::new().criteria([Criterion::Observable]))?;
    /// assert!(analysis.obligations().all(|obligation| obligation.is_covered()));
    /// assert_eq!(analysis.tests().len(), 3);
    /// # Ok::<(), mcdc::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// A criterion is not among [`Criterion::OF_PROGRAMS`](crate::Criterion::OF_PROGRAMS), an observed variable does
    /// not exist, or [`Options::nearest`] is set.
    pub fn analyze(&self, options: &Options) -> Result<ProgramAnalysis, Error> {
        self.examine(None, options)
    }

    /// Says which obligations these tests cover, gives the others their verdicts, and finds tests to add.
    ///
    /// ```
    /// use mcdc::program::Lustre;
    /// use mcdc::{Criterion, Options};
    ///
    /// let text = "node n(a, b: bool) returns (out: bool); let out = false -> pre (a or b); tel";
    /// let program = Lustre::new("n.lus", text).parse()?;
    /// let masking = program.analyze(&Options::new())?;
    /// // Those tests end before the output can show anything.
    /// let measured = program.measure(masking.tests(), &Options::new().criteria([Criterion::Observable]))?;
    /// assert!(measured.obligations().all(|obligation| !obligation.is_covered()));
    /// assert_eq!(measured.to_add().len(), 3);
    /// # Ok::<(), mcdc::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`analyze`](Self::analyze), or a test has a step that is not valid.
    pub fn measure(&self, tests: &[Sequence], options: &Options) -> Result<ProgramAnalysis, Error> {
        self.examine(Some(tests), options)
    }

    /// Analyses the program, or measures the `given` tests.
    fn examine(&self, given: Option<&[Sequence]>, options: &Options) -> Result<ProgramAnalysis, Error> {
        let coverage = CoverageModel::new(&self.0, options)?;
        let replays = given.into_iter().flatten().enumerate().map(|(number, test)| replay(&coverage, number, test));
        let mut generator = TestGenerator::run(&coverage, replays.collect::<Result<_, _>>()?, Runs::Few, options);
        let given_tests: Vec<usize> = (0..generator.given).collect();
        let (mut wanted, unmet): (Vec<_>, Vec<_>) =
            (0..coverage.targets.len()).partition(|at| generator.covering_steps(*at).is_some());
        wanted.retain(|at| coverage.covering_steps(*at, &generator.replays, &given_tests).is_none());
        let chosen = generator.reduce(&wanted);
        let lower_bound = generator.lower_bound(&wanted, &chosen);
        let mut reasons = unmet.iter().zip(reasons::explain(&generator, &unmet)).peekable();

        let listed = if given.is_some() { &given_tests } else { &chosen };
        let mut decisions = Vec::new();
        for coverpoint in &coverage.coverpoints {
            let identity = Arc::new(Identity::new(&coverpoint.shape));
            let obligation = |at: usize| {
                let Evidence { mut covering_steps, is_optimistic } = generator.evidence(at, listed).unwrap_or_default();
                // An obligation numbers its tests by their positions in the list that is reported.
                for (test, _) in &mut covering_steps {
                    *test = listed.iter().position(|it| it == test).unwrap_or(0);
                }
                let reason = reasons.next_if(|(unmet, _)| **unmet == at).map(|(_, reason)| reason);
                let objective = &coverage.targets[at].objective;
                Obligation::of_program(identity.clone(), objective, &covering_steps, is_optimistic, reason)
            };
            let obligations = coverpoint.targets.clone().map(obligation).collect();
            decisions.push(DecisionAnalysis { shape: coverpoint.shape.clone(), obligations });
        }
        let found = chosen.iter().map(|test| generator.replays[*test].sequence.clone()).collect();
        let (tests, add) = match given {
            Some(given) => (given.to_vec(), Some(found)),
            None => (found, None),
        };
        Ok(ProgramAnalysis { program: self.clone(), decisions, tests, add, lower_bound })
    }
}

/// Replays the given test with this number, counted from 0. One that is not valid is an error.
fn replay(coverage: &CoverageModel<'_>, number: usize, test: &Sequence) -> Result<Replay, Error> {
    let model = &coverage.machine.model;
    let name = test.name.clone().unwrap_or_else(|| (number + 1).to_string());
    if test.steps.iter().any(|inputs| inputs.len() != coverage.machine.inputs.len()) {
        return Err(Error::usage(format!("test {name} does not have the inputs of `{}`", model.name)));
    }
    coverage.replay(test.clone()).map_err(|(step, invalid)| {
        let cause = match invalid {
            InvalidStep::Domain(id) => format!("`{}` is outside its type or range", model.variable(id).name()),
            InvalidStep::Assertion(at) => format!("the assertion `{}` does not hold", model.assertions[at].name),
            InvalidStep::Undefined(id) => format!("`{}` is undefined", model.variable(id).name()),
            InvalidStep::UndefinedProperty(at) => format!("`{}` is undefined", model.properties[at].name),
            InvalidStep::TooWide(id) => format!("`{}` needs more than 128 bits", model.variable(id).name()),
        };
        Error::new(ErrorKind::Value, format!("test {name}, step {}: {cause}", step + 1), None)
    })
}

impl ProgramAnalysis {
    /// The program that was analysed.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The decisions that have obligations, in the order of the source, and then the properties.
    pub fn decisions(&self) -> &[DecisionAnalysis] {
        &self.decisions
    }

    /// The obligations of all the decisions.
    pub fn obligations(&self) -> impl Iterator<Item = &Obligation> {
        self.decisions.iter().flat_map(DecisionAnalysis::obligations)
    }

    /// How many obligations [`tests`](Self::tests) cover.
    pub fn coverage(&self) -> Coverage {
        Coverage::new(self.obligations(), &Justifications::default())
    }

    /// The tests that the obligations refer to: those that were measured, or else a suite that meets every feasible
    /// obligation and from which no test can be dropped.
    pub fn tests(&self) -> &[Sequence] {
        &self.tests
    }

    /// Tests that, together with [`tests`](Self::tests), meet every feasible obligation.
    pub fn to_add(&self) -> &[Sequence] {
        self.add().unwrap_or_default()
    }

    /// [`to_add`](Self::to_add), if tests were measured.
    pub(crate) fn add(&self) -> Option<&[Sequence]> {
        self.add.as_deref()
    }

    /// No fewer tests, however long, could take the place of the suite or of [`to_add`](Self::to_add).
    pub fn lower_bound(&self) -> usize {
        self.lower_bound
    }

    /// Whether the suite, or [`to_add`](Self::to_add), is proved to have as few tests as can be.
    pub fn is_smallest(&self) -> bool {
        self.add().unwrap_or(&self.tests).len() == self.lower_bound
    }
}

impl DecisionAnalysis {
    /// The variable whose equation it stands in, with a number if that has several; or the property's name.
    pub fn name(&self) -> &str {
        self.shape.decision.name()
    }

    /// The expression, on one line.
    pub fn text(&self) -> &str {
        self.shape.decision.text()
    }

    /// The line at which it starts, counted from 1.
    pub fn line(&self) -> usize {
        self.shape.decision.location().map_or(0, |(_, line)| line)
    }

    /// Its conditions, from the left.
    pub fn conditions(&self) -> impl ExactSizeIterator<Item = Condition<'_>> {
        Condition::all(&self.shape)
    }

    /// Its obligations, by criterion and then by condition.
    pub fn obligations(&self) -> &[Obligation] {
        &self.obligations
    }
}

#[cfg(test)]
mod tests;
