//! One structure's mutants, and which of the study's tests show each.

use fixedbitset::FixedBitSet;

use super::suites::{percent, union};
use super::{Oracle, Tally};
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

pub(super) struct Trial {
    /// The variables in each oracle.
    pub oracle_sizes: [usize; 3],
    /// For each mutant its class, and whether it differs from the original, if that is known.
    mutants: Vec<(ProgramFault, Option<bool>)>,
    /// For each oracle and each test, the mutants that it shows.
    kills: [Vec<FixedBitSet>; 3],
}

impl<'p> Setup<'p> {
    pub(super) fn new(
        program: &'p Program,
        other: &Program,
        options: &Options,
        count: usize,
        mut rng: Rng,
    ) -> Result<Self, Error> {
        let (model, outputs) = (&program.0.model, observed(&program.0, options.observed.as_deref())?);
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
    ) -> Result<Trial, Error> {
        let mut kills = [(); 3].map(|()| vec![FixedBitSet::with_capacity(self.faults.len()); tests.len()]);
        let runs: Vec<Run> = tests.iter().map(|test| self.program.simulate(test)).collect::<Result<_, _>>()?;
        let results = experiment.map(&self.faults, |fault| {
            let mutant = Program::new(fault.seed(&self.program.0.model).0);
            let seen: Vec<Option<usize>> =
                self.oracles.sightings(&mutant.0, &runs).map(|it| Some(it?.oracle)).collect();
            let differs = match seen.contains(&Some(0)) {
                true => Some(true),
                false => match distinguish(self.program, &mutant, options.observed.as_deref(), &options.budget())? {
                    Distinction::Differs(_) => Some(true),
                    Distinction::Equivalent(_) => Some(false),
                    Distinction::Unknown(_) => None,
                },
            };
            done();
            Ok::<_, Error>(((fault.class, differs), seen))
        });
        let mut mutants = Vec::new();
        for result in results {
            let (mutant, seen) = result?;
            for (test, smallest) in seen.into_iter().enumerate() {
                kills.iter_mut().skip(smallest.unwrap_or(usize::MAX)).for_each(|it| it[test].insert(mutants.len()));
            }
            mutants.push(mutant);
        }
        let oracle_sizes = [1, 2, 3].map(|count| self.oracles.0[..count].iter().map(Vec::len).sum());
        Ok(Trial { oracle_sizes, mutants, kills })
    }
}

impl Trial {
    /// The percentage of the mutants of these classes that the tests show, among those that are known to differ.
    pub(super) fn found(
        &self,
        tests: impl IntoIterator<Item = usize>,
        oracle: Oracle,
        classes: &[ProgramFault],
    ) -> Option<f64> {
        let counts = |at: &usize| self.mutants[*at].1 == Some(true) && classes.contains(&self.mutants[*at].0);
        percent(&union(&self.kills[oracle as usize], tests), &(0..self.mutants.len()).filter(counts).collect())
    }

    pub(super) fn tallies(&self) -> Vec<Tally> {
        let tally = |class| {
            let count = |differs| self.mutants.iter().filter(|it| **it == (class, differs)).count();
            Tally { class, distinct: count(Some(true)), equivalent: count(Some(false)), undecided: count(None) }
        };
        ProgramFault::RAJAN.into_iter().chain(ProgramFault::KANDL).map(tally).collect()
    }
}
