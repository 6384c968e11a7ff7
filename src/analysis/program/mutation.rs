//! Which seeded faults a program's tests find.

use super::faults::{self, ProgramFault};
use super::oracles::Oracles;
use super::solve::{Distinction, distinguish, observed};
use super::{Experiment, Run};
use crate::analysis::decision::Options;
use crate::analysis::faults::{MutantStatus, Score};
use crate::explain::Premise;
use crate::ir::VarId;
use crate::ir::program::{Program, Sequence};
use crate::solver::Shortfall;
use crate::support::error::{Error, ErrorKind};
use crate::support::rng::Rng;

/// Mutants of a program, and what some tests make of them.
#[derive(Clone, Debug)]
pub struct ProgramMutation {
    program: Program,
    tests: Vec<Sequence>,
    mutants: Vec<ProgramMutant>,
    seed: u64,
}

/// A program with one fault.
#[derive(Clone, Debug)]
pub struct ProgramMutant {
    class: ProgramFault,
    line: usize,
    variable: String,
    original: String,
    text: String,
    verdict: MutantVerdict,
    premises: Vec<Premise>,
}

#[derive(Clone, Debug)]
enum MutantVerdict {
    Killed {
        test: usize,
        step: usize,
    },
    /// No test kills it, and this is what the model checker says of it.
    Survived(Distinction),
}

impl Program {
    /// Seeds faults, and runs the tests on each. A test kills a mutant if an observed value differs or the mutant
    /// divides by zero. Each survivor is proved equivalent, or gets a test that would kill it.
    ///
    /// ```
    /// use mcdc::program::{Experiment, Lustre};
    /// use mcdc::Options;
    ///
    /// let text = "node n(a, b: bool) returns (out: bool); let out = false -> pre (a or b); tel";
    /// let (program, options) = (Lustre::new("n.lus", text).parse()?, Options::new());
    /// let suite = program.analyze(&options)?;
    /// let mutation = program.mutate(suite.tests(), &Experiment::new(), &options)?;
    /// assert!(mutation.score().alive() > 0);
    /// # Ok::<(), mcdc::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// A test is not valid, or nothing is observed.
    pub fn mutate(
        &self,
        tests: &[Sequence],
        experiment: &Experiment,
        options: &Options,
    ) -> Result<ProgramMutation, Error> {
        let model = &self.0.model;
        let names = options.observed.as_deref();
        let oracles = Oracles(vec![self.required_observed(options)?]);
        let faults = faults::draw(model, &oracles.0[0], experiment.mutants, &mut Rng::with_stream(experiment.seed, 0));
        let runs: Vec<Run> = tests.iter().map(|test| self.simulate(test)).collect::<Result<_, _>>()?;
        let done = options.counter(faults.len());
        let mutants = experiment.map(&faults, |fault| {
            let (mutant, text) = fault.seed(model);
            let mutant = Self::new(mutant);
            let equation = &model.equations[fault.site.equation];
            let first = oracles.kills(&mutant.0, &runs).enumerate().find_map(|(test, it)| Some((test, it?.step)));
            let verdict = match first {
                Some((test, step)) => MutantVerdict::Killed { test, step },
                None => MutantVerdict::Survived(distinguish(self, &mutant, names, &options.budget())?),
            };
            let premises = match &verdict {
                MutantVerdict::Survived(Distinction::Equivalent(proof)) => {
                    proof.premises(self, |model| fault.seed(model).0, names, &options.budget())
                }
                _ => Vec::new(),
            };
            done();
            let variable = model.variable(equation.target).name().to_owned();
            let original = model.text(&equation.tree, fault.site.node);
            Ok(ProgramMutant {
                class: fault.class,
                line: fault.line(model),
                variable,
                original,
                text,
                verdict,
                premises,
            })
        });
        let mut mutants = mutants.into_iter().collect::<Result<Vec<_>, Error>>()?;
        let mut added = Vec::<Run>::new();
        let is_wanted = |(_, mutant): &(_, &mut ProgramMutant)| experiment.completes && mutant.killer().is_some();
        for (fault, mutant) in faults.iter().zip(&mut mutants).filter(is_wanted) {
            // The mutant's own killing test is added last, and is taken out again if an earlier addition kills it too.
            added.extend(mutant.killer().map(|test| self.simulate(test)).transpose()?);
            let faulty = Self::new(fault.seed(model).0);
            let first = oracles.kills(&faulty.0, &added).enumerate().find_map(|(test, it)| Some((test, it?.step)));
            if first.is_none_or(|(test, _)| test + 1 < added.len()) {
                added.pop();
            }
            first
                .into_iter()
                .for_each(|(test, step)| mutant.verdict = MutantVerdict::Killed { test: tests.len() + test, step });
        }
        let tests = runs.into_iter().chain(added).map(|run| run.test).collect();
        Ok(ProgramMutation { program: self.clone(), tests, mutants, seed: experiment.seed })
    }

    /// The observed variables, of which there is at least one.
    pub(super) fn required_observed(&self, options: &Options) -> Result<Vec<VarId>, Error> {
        let required_observed = observed(&self.0, options.observed.as_deref())?;
        if required_observed.is_empty() {
            let message = format!("`{}` has no outputs", self.name());
            return Err(Error::of_settings(ErrorKind::Empty, message, "name the variables to observe", &["observe"]));
        }
        Ok(required_observed)
    }
}

impl ProgramMutation {
    /// The program without faults.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The tests that were given, and then any that [`Experiment::complete`] added.
    pub fn tests(&self) -> &[Sequence] {
        &self.tests
    }

    /// The mutants, by class and then by line.
    pub fn mutants(&self) -> &[ProgramMutant] {
        &self.mutants
    }

    /// The seed that the mutants were drawn from.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// How many have each status.
    pub fn score(&self) -> Score {
        self.mutants.iter().map(ProgramMutant::status).collect()
    }
}

impl ProgramMutant {
    /// The kind of fault.
    pub fn class(&self) -> ProgramFault {
        self.class
    }

    /// The line of the fault, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The variable in whose equation it lies.
    pub fn variable(&self) -> &str {
        &self.variable
    }

    /// The expression that it replaces.
    pub fn original(&self) -> &str {
        &self.original
    }

    /// The faulty expression. If the value goes to another variable, a comment names that.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What the tests make of it.
    pub fn status(&self) -> MutantStatus {
        match self.verdict {
            MutantVerdict::Killed { .. } => MutantStatus::Killed,
            MutantVerdict::Survived(Distinction::Differs(_)) => MutantStatus::Alive,
            MutantVerdict::Survived(Distinction::Equivalent(_)) => MutantStatus::Equivalent,
            MutantVerdict::Survived(Distinction::Unknown(_)) => MutantStatus::Unknown,
        }
    }

    /// If it is killed, the number of the first test that kills it.
    pub fn killed_by(&self) -> Option<usize> {
        if let MutantVerdict::Killed { test, .. } = self.verdict { Some(test) } else { None }
    }

    /// The step at which that test does so, counted from 0.
    pub fn killed_at(&self) -> Option<usize> {
        if let MutantVerdict::Killed { step, .. } = self.verdict { Some(step) } else { None }
    }

    /// If it is alive, a test that kills it in its last step.
    pub fn killer(&self) -> Option<&Sequence> {
        if let MutantVerdict::Survived(Distinction::Differs(test)) = &self.verdict { Some(test) } else { None }
    }

    /// If it is equivalent, what the proof of that takes for granted.
    pub fn premises(&self) -> &[Premise] {
        &self.premises
    }

    /// If its status is unknown, what ran out.
    pub fn shortfall(&self) -> Option<Shortfall> {
        if let MutantVerdict::Survived(Distinction::Unknown(shortfall)) = self.verdict { Some(shortfall) } else { None }
    }
}
