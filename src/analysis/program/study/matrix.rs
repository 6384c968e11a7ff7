//! The kill matrix of one structure of a program, outlined or inlined: which of the study's tests kill each of its
//! mutants, under each oracle.
//!
//! An oracle is the set of variables whose values a test checks. The three are nested: the outputs, those with the
//! locals that both structures have, and all variables.

use fixedbitset::FixedBitSet;

use super::results::{Oracle, Tally};
use super::suites::{percent, union};
use crate::analysis::decision::Options;
use crate::analysis::program::faults::{self, Fault, ProgramFault};
use crate::analysis::program::oracles::Oracles;
use crate::analysis::program::solve::{Distinction, distinguish, observed};
use crate::analysis::program::{Experiment, Run};
use crate::ir::VarId;
use crate::ir::program::{Program, Purpose, Sequence};
use crate::support::error::Error;
use crate::support::rng::Rng;

/// A structure that is ready for its mutants to be run.
pub(super) struct Setup<'p> {
    program: &'p Program,
    pub faults: Vec<Fault>,
    oracles: Oracles,
}

#[derive(Clone, Copy, PartialEq)]
struct Mutant {
    class: ProgramFault,
    /// Whether some test, of any suite or none, tells it from the original at the outputs, if that is known.
    differs: Option<bool>,
}

pub(super) struct KillMatrix {
    /// The variables in each oracle.
    pub oracle_sizes: [usize; 3],
    mutants: Vec<Mutant>,
    /// For each oracle and each test, the mutants that it shows.
    kills: [Vec<FixedBitSet>; 3],
}

impl<'p> Setup<'p> {
    /// Draws `count` faults for the program. `other` is the same program in the other structure.
    pub(super) fn new(
        program: &'p Program,
        other: &Program,
        options: &Options,
        count: usize,
        mut rng: Rng,
    ) -> Result<Self, Error> {
        let model = &program.0.model;
        let outputs = observed(&program.0, options.observed.as_deref())?;
        let theirs: hashbrown::HashSet<&str> = other.0.model.streams.iter().map(|it| it.variable.name()).collect();
        let is_inner =
            |id: &VarId| matches!(model.purpose(*id), Purpose::Local | Purpose::Output) && !outputs.contains(id);
        let (common, own) = model.ids().filter(is_inner).partition(|id| theirs.contains(model.variable(*id).name()));
        let faults = faults::draw(model, &outputs, count, &mut rng);
        Ok(Self { program, faults, oracles: Oracles(vec![outputs, common, own]) })
    }

    /// Runs each mutant on each test, and asks the model checker about those that no test shows at an output.
    pub(super) fn run(
        self,
        tests: &[&Sequence],
        options: &Options,
        experiment: &Experiment,
        done: &(dyn Fn() + Sync),
    ) -> Result<KillMatrix, Error> {
        let mut kills = [(); 3].map(|()| vec![FixedBitSet::with_capacity(self.faults.len()); tests.len()]);
        let runs: Vec<Run> = tests.iter().map(|test| self.program.simulate(test)).collect::<Result<_, _>>()?;
        let results = experiment.map(&self.faults, |fault| {
            let mutant = Program::new(fault.seed(&self.program.0.model).0);
            // For each test, the smallest oracle with which it kills the mutant.
            let seen: Vec<Option<usize>> = self.oracles.kills(&mutant.0, &runs).map(|it| Some(it?.oracle)).collect();
            let differs = match seen.contains(&Some(0)) {
                true => Some(true),
                false => match distinguish(self.program, &mutant, options.observed.as_deref(), &options.budget())? {
                    Distinction::Differs(_) => Some(true),
                    Distinction::Equivalent(_) => Some(false),
                    Distinction::Unknown(_) => None,
                },
            };
            done();
            Ok::<_, Error>((Mutant { class: fault.class, differs }, seen))
        });
        let mut mutants = Vec::new();
        for result in results {
            let (mutant, seen) = result?;
            for (test, smallest) in seen.into_iter().enumerate() {
                for it in kills.iter_mut().skip(smallest.unwrap_or(usize::MAX)) {
                    it[test].insert(mutants.len());
                }
            }
            mutants.push(mutant);
        }
        let oracle_sizes = [1, 2, 3].map(|count| self.oracles.0[..count].iter().map(Vec::len).sum());
        Ok(KillMatrix { oracle_sizes, mutants, kills })
    }
}

impl KillMatrix {
    /// The percentage of the mutants of these classes that the tests show, among those that are known to differ.
    pub(super) fn found(
        &self,
        tests: impl IntoIterator<Item = usize>,
        oracle: Oracle,
        classes: &[ProgramFault],
    ) -> Option<f64> {
        let counts = |at: &usize| self.mutants[*at].differs == Some(true) && classes.contains(&self.mutants[*at].class);
        percent(&union(&self.kills[oracle as usize], tests), &(0..self.mutants.len()).filter(counts).collect())
    }

    /// For each class of fault, how many mutants differ from the original, are equivalent, or are undecided.
    pub(super) fn tallies(&self) -> Vec<Tally> {
        let tally = |class| {
            let count = |differs| self.mutants.iter().filter(|it| **it == Mutant { class, differs }).count();
            Tally { class, distinct: count(Some(true)), equivalent: count(Some(false)), undecided: count(None) }
        };
        ProgramFault::RAJAN.into_iter().chain(ProgramFault::KANDL).map(tally).collect()
    }
}
