//! Runs a mutant on tests that the original has run, and compares their values.
//!
//! An *oracle* is a set of variables whose values a test checks. A test kills the mutant under an oracle if one of
//! those differs at some step.

use super::Run;
use super::solve::is_same;
use crate::ir::VarId;
use crate::ir::program::{Machine, Simulator};

/// Nested oracles, smallest first: each list adds its variables to those before it.
pub(crate) struct Oracles(pub Vec<Vec<VarId>>);

/// How a test kills a mutant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Kill {
    /// The position of the smallest oracle under which it does.
    pub oracle: usize,
    /// The first step at which that oracle sees a difference.
    pub step: usize,
}

impl Oracles {
    /// For each run of the original, how its test kills the mutant, if it does. The mutant must have the original's
    /// ids. A step that it cannot finish kills it under every oracle.
    pub(crate) fn kills<'a>(&'a self, mutant: &'a Machine, runs: &'a [Run]) -> impl Iterator<Item = Option<Kill>> + 'a {
        let mut simulator = Simulator::new(mutant);
        runs.iter().map(move |run| {
            let mut best = None::<Kill>;
            let is_started = simulator.restart(&run.test.start).is_ok();
            for (step, (inputs, expected)) in run.test.steps.iter().zip(&run.values).enumerate() {
                if !is_started || simulator.step(inputs).is_err() {
                    return Some(Kill { oracle: 0, step });
                }
                let sees = |ids: &Vec<VarId>| ids.iter().any(|id| !is_same(simulator.value(*id), expected[id.index()]));
                match self.0[..best.map_or(self.0.len(), |best| best.oracle)].iter().position(sees) {
                    Some(0) => return Some(Kill { oracle: 0, step }),
                    Some(oracle) => best = Some(Kill { oracle, step }),
                    None => {}
                }
            }
            best
        })
    }
}
