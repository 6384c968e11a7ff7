//! Which small mistakes in a decision a suite would miss, and suites that miss none.
//!
//! Start at [`Decision::mutate`], or at [`Measurement::mutate`] for tests that exist. A mutant is killed by a test in
//! which it is undefined or has the other outcome.

// The `simulator` tries many tests on all mutants at once. Each mutant that none kills goes to the engine, which finds a
// killer or proves it equivalent.

mod analyser;
mod candidates;
mod completion;
mod detection;
mod mutant;
mod pool;
mod simulator;
mod verdict;

pub use detection::{Detection, Method, Suites};
pub use mutant::{Mutant, MutantStatus, Score};

pub use crate::ir::mutation::FaultClass;

use self::analyser::{Killability, MutantAnalyser};
use self::completion::Start;
#[cfg(feature = "c")]
use self::mutant::MutantVerdict;
use self::pool::Pool;
use crate::analysis::decision::{Condition, Options, Status, Test};
use crate::analysis::measure::Measurement;
use crate::criteria::Objective;
#[cfg(feature = "c")]
use crate::explain::Reason;
use crate::ir::mutation::{MutantSet, MutantTerm};
use crate::ir::{Decision, MutantRequest, Replayer, Shape};
use crate::solver::{Budget, Deadline};
use crate::suite::{Feasibility, SuiteOptions};
use crate::support::error::Error;

/// The share of a timeout in which mutants are made. Judging and writing them takes longer than that.
const MAKING_SHARE: f64 = 0.25;

/// Which mutants are wanted, and what is to be found out about them. The default is every class but
/// [`FaultClass::RelationalCore`], whose mutants are among those of [`FaultClass::Relational`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Faults {
    pub(crate) classes: Vec<FaultClass>,
    pub(crate) complete: bool,
    pub(crate) detection: bool,
}

impl Default for Faults {
    fn default() -> Self {
        let classes = FaultClass::ALL.iter().copied().filter(|class| *class != FaultClass::RelationalCore);
        Self { classes: classes.collect(), complete: false, detection: false }
    }
}

impl Faults {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes only the mutants of these classes.
    pub fn classes(self, classes: impl IntoIterator<Item = FaultClass>) -> Self {
        let mut classes: Vec<FaultClass> = classes.into_iter().collect();
        classes.sort_unstable();
        classes.dedup();
        Self { classes, ..self }
    }

    /// Asks for a smallest suite that meets the criteria and also kills every mutant that any test kills.
    pub fn complete(self, complete: bool) -> Self {
        Self { complete, ..self }
    }

    /// Also works out how likely the criteria's suites are to kill each mutant.
    pub fn detection(self, detection: bool) -> Self {
        Self { detection, ..self }
    }
}

/// A decision's mutants, and what a suite does to them.
#[derive(Clone, Debug)]
pub struct Mutation {
    pub(crate) shape: Shape,
    pub(crate) options: Options,
    /// The decision, spaced as the mutants are.
    pub(crate) original: String,
    mutants: Vec<Mutant>,
    /// The class of each change that was not made into a mutant before the time limit, in order.
    pub(crate) unmade: Vec<FaultClass>,
    tests: Vec<Test>,
    given: usize,
    lower_bound: usize,
    unknown_obligations: usize,
    suites: Option<Suites>,
}

impl Decision {
    /// Makes the mutants, and tries a smallest suite for the criteria on them.
    ///
    /// ```
    /// use mcdc::faults::{FaultClass, Faults};
    /// use mcdc::{Criterion, Decision, Options};
    ///
    /// let decision: Decision = "(a && b) || c".parse()?;
    /// let options = Options::new().criteria([Criterion::UniqueCause]).strict(true);
    /// let faults = Faults::new().classes([FaultClass::Logical]);
    ///
    /// let mutation = decision.mutate(&faults, &options)?;
    /// let alive = mutation.mutants().iter().find(|mutant| mutant.text() == "(a && b) ^ c").unwrap();
    /// assert!(alive.killer().unwrap().conditions().all(|value| value == Some(true)));
    ///
    /// assert_eq!(decision.mutate(&faults.complete(true), &options)?.score().alive(), 0);
    /// # Ok::<(), mcdc::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The decision is part of a program, or has too many mutants.
    pub fn mutate(&self, faults: &Faults, options: &Options) -> Result<Mutation, Error> {
        let (budget, shape) = (options.budget(), options.shape(self));
        let mutants = make(&shape, &faults.classes, &budget)?;
        let objectives = options.objectives(&shape, &budget);
        let analyser = MutantAnalyser::new(&shape, &objectives, &mutants, &budget);
        let suite = analyser.suite(SuiteOptions { alternatives: 0, ..options.choice });
        let unknown = suite.verdicts.iter().filter(|verdict| matches!(verdict, Feasibility::Unknown(_))).count();
        let start = Start::new(Vec::new(), feasible(&objectives, &suite.verdicts), suite.tests, suite.lower_bound);
        Ok(Mutation::new(&analyser, &mutants, start, None, unknown, faults, options))
    }
}

impl Measurement {
    /// Makes the decision's mutants, and tries the rows on them. A row kills a mutant only if it does so whatever the
    /// inputs that it leaves out. Under a timeout, it has the time that measuring has left.
    ///
    /// ```
    /// use mcdc::faults::Faults;
    /// use mcdc::{Decision, Options, Value};
    ///
    /// let decision: Decision = "speed > 120".parse()?;
    /// let mut recorder = decision.measure(&Options::new());
    /// recorder.add_inputs([("speed", Value::Int(0))])?;
    /// recorder.add_inputs([("speed", Value::Int(200))])?;
    /// let mutation = recorder.finish().mutate(&Faults::new())?;
    /// assert!(mutation.mutants().iter().any(|it| it.text() == "speed >= 120" && it.killed_by().is_none()));
    /// # Ok::<(), mcdc::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// A row was added as a vector, and so has no inputs; or as for [`Decision::mutate`].
    pub fn mutate(&self, faults: &Faults) -> Result<Mutation, Error> {
        let (shape, budget) = (&self.shape, self.options.budget());
        let rows: Option<Vec<Test>> = self.rows().map(|row| row.to_test().filter(|_| row.has_inputs())).collect();
        let rows =
            rows.ok_or_else(|| Error::usage("a row that is only a condition vector cannot be run on mutants"))?;
        let mutants = make(shape, &faults.classes, &budget)?;
        let analyser = MutantAnalyser::new(shape, &self.objectives, &mutants, &budget);

        let gaps = self.objectives.iter().zip(self.obligations());
        let open = gaps.filter(|(_, it)| it.status() == Status::Feasible && !it.is_covered()).map(|(open, _)| open);
        let mut replayer = Replayer::new(shape);
        let to_add = self.to_add().iter().filter_map(|test| replayer.replay(test.inputs.clone()).ok()).collect();
        let traces = rows.iter().filter(|_| faults.complete).map(|row| row.trace.clone()).collect();
        let start = Start::new(traces, open.collect(), to_add, self.lower_bound());
        let unknown = self.obligations().iter().filter(|it| it.status() == Status::Unknown).count();
        Ok(Mutation::new(&analyser, &mutants, start, Some(rows), unknown, faults, &self.options))
    }
}

/// The mutants that can be made in a share of the time, and the class of each of the others.
fn make(shape: &Shape, classes: &[FaultClass], budget: &Budget) -> Result<MutantSet, Error> {
    let deadline = budget.time_left().and_then(|left| Deadline::after(left.mul_f64(MAKING_SHARE)));
    let making = Budget::new(1.0, deadline, None);
    let data = shape.data();
    let written = data.editable()?;
    let request = MutantRequest {
        classes,
        is_strict: !shape.short_circuit,
        terms: &data.terms,
        conditions: data.occurrences.iter().map(|occurrence| occurrence.term).collect(),
        is_late: &|| making.check_quick().is_err(),
    };
    written.tree.mutants(written.root, &data.name, &request)
}

fn feasible<'r>(objectives: &'r [Objective], verdicts: &[Feasibility]) -> Vec<&'r Objective> {
    objectives.iter().zip(verdicts).filter(|(_, verdict)| **verdict == Feasibility::Met).map(|(each, _)| each).collect()
}

impl Mutation {
    fn new(
        analyser: &MutantAnalyser<'_>,
        mutants: &MutantSet,
        start: Start<'_>,
        rows: Option<Vec<Test>>,
        unknown_obligations: usize,
        faults: &Faults,
        options: &Options,
    ) -> Self {
        let mut pool = Pool::new(analyser, &start.suite, faults.complete || faults.detection);
        let (has_rows, mut tests) = (rows.is_some(), rows.unwrap_or_default());
        let (given, by_rows) = (tests.len(), analyser.first_kills(&tests));
        let killabilities = analyser.killabilities(&mut pool);
        let can_die = |rival: &usize| matches!(killabilities[*rival], Killability::Killable);

        let (added, lower_bound) = if faults.complete {
            let open: Vec<usize> =
                (0..by_rows.len()).filter(|rival| by_rows[*rival].is_none()).filter(can_die).collect();
            completion::complete(analyser, &mut pool, &start, &open)
        } else if has_rows {
            (Vec::new(), 0)
        } else {
            (start.suite, start.lower_bound)
        };
        tests.extend(added.into_iter().map(|witness| analyser.test(witness)));
        let by_added = analyser.first_kills(&tests[given..]);
        let kills = by_rows.into_iter().zip(by_added).map(|(row, added)| row.or(added.map(|it| it.after(given))));
        let verdicts = verdict::verdicts(analyser, &pool, &killabilities, kills);

        let mortal: Vec<usize> = (0..killabilities.len()).filter(can_die).collect();
        let (suites, detections) = faults.detection.then(|| detection::detect(analyser, &pool, &mortal)).unzip();
        let mutant = |(edit, &rival): (&MutantTerm, &usize)| Mutant {
            class: edit.class,
            text: edit.text.clone(),
            condition: edit.occurrence.map(|occurrence| analyser.shape.condition_of(occurrence).index()),
            verdict: verdicts[rival].clone(),
            detection: detections
                .as_ref()
                .and_then(|all: &Vec<Detection>| Some(all[mortal.binary_search(&rival).ok()?].clone())),
        };
        let mut published: Vec<Mutant> = mutants.mutants.iter().zip(&analyser.rival_of).map(mutant).collect();
        verdict::doubt_strict_equivalents(&mut published, analyser, &faults.classes, options);
        Self {
            shape: analyser.shape.clone(),
            options: options.clone(),
            original: mutants.original.clone(),
            mutants: published,
            unmade: mutants.unmade.clone(),
            tests,
            given,
            lower_bound: given + lower_bound,
            unknown_obligations,
            suites,
        }
    }

    /// The decision that was mutated.
    pub fn decision(&self) -> &Decision {
        &self.shape.decision
    }

    /// Its conditions, from the left.
    pub fn conditions(&self) -> impl ExactSizeIterator<Item = Condition<'_>> {
        Condition::all(&self.shape)
    }

    /// Its mutants, by class and then from the left.
    pub fn mutants(&self) -> &[Mutant] {
        &self.mutants
    }

    /// The classes that have any mutant.
    pub(crate) fn classes(&self) -> impl Iterator<Item = FaultClass> {
        let mut classes: Vec<FaultClass> =
            self.mutants.iter().map(Mutant::class).chain(self.unmade.iter().copied()).collect();
        classes.dedup();
        classes.into_iter()
    }

    /// How the mutants fare. Those that a timeout left no time to make are not listed, and count as unknown.
    pub fn score(&self) -> Score {
        self.score_where(|_| true)
    }

    pub(crate) fn score_of(&self, class: FaultClass) -> Score {
        self.score_where(|each| each == class)
    }

    fn score_where(&self, counts: impl Fn(FaultClass) -> bool) -> Score {
        let made = self.mutants.iter().filter(|mutant| counts(mutant.class)).map(Mutant::status);
        made.chain(self.unmade.iter().filter(|class| counts(**class)).map(|_| MutantStatus::Unknown)).collect()
    }

    /// The suite. Any rows that were given come first.
    pub fn tests(&self) -> &[Test] {
        &self.tests
    }

    /// How many of the tests are rows that were given.
    pub fn given(&self) -> usize {
        self.given
    }

    /// No suite with fewer tests holds the given rows and does what was asked of this one.
    pub fn lower_bound(&self) -> usize {
        self.lower_bound
    }

    /// Whether the suite is proved to be a smallest one.
    pub fn is_smallest(&self) -> bool {
        self.tests.len() == self.lower_bound
    }

    /// How many of the criteria's obligations are unknown, and so are not met by the suite for certain.
    pub fn unknown_obligations(&self) -> usize {
        self.unknown_obligations
    }

    /// The suites that each [`Mutant::detection`] is about, if [`Faults::detection`] asked for that.
    pub fn suites(&self) -> Option<&Suites> {
        self.suites.as_ref()
    }
}

#[cfg(feature = "c")]
impl Mutation {
    /// Tries these tests on mutants that another front end has made.
    pub(crate) fn of_rows(
        decision: &Decision,
        mutants: &MutantSet,
        rows: Vec<Test>,
        faults: &Faults,
        options: &Options,
    ) -> Self {
        let (shape, budget) = (Shape::short_circuiting(decision), options.budget());
        let (analyser, start) =
            (MutantAnalyser::new(&shape, &[], mutants, &budget), Start::new(Vec::new(), Vec::new(), Vec::new(), 0));
        Self::new(&analyser, mutants, start, Some(rows), 0, faults, options)
    }

    pub(crate) fn doubt_equivalents(&mut self, why: &str, is_in_doubt: impl Fn(&Mutant) -> bool) {
        for mutant in self.mutants.iter_mut().filter(|it| it.status() == MutantStatus::Equivalent && is_in_doubt(it)) {
            mutant.verdict =
                MutantVerdict::Unknown(Reason::of_program(why.to_owned(), None, Vec::new(), Vec::new()).into());
        }
    }
}
