//! Runs mutants against what the original gives on some tests.

use super::Run;
use crate::ir::program::{Machine, Simulator};
use crate::ir::{Number, VarId};

/// The variables whose values are compared, as nested sets: each list adds to those before it.
pub(crate) struct Oracles(pub Vec<Vec<VarId>>);

/// How a test shows a mutant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Sighting {
    /// The position of the smallest oracle that sees it.
    pub oracle: usize,
    pub step: usize,
}

impl Oracles {
    /// The mutant has the original's ids. A step that it cannot finish is seen by every oracle.
    pub(crate) fn sightings<'a>(
        &'a self,
        mutant: &'a Machine,
        runs: &'a [Run],
    ) -> impl Iterator<Item = Option<Sighting>> + 'a {
        let mut simulator = Simulator::new(mutant);
        runs.iter().map(move |run| {
            let (mut best, is_started) = (None::<Sighting>, simulator.restart(&run.test.start).is_ok());
            for (step, (inputs, expected)) in run.test.steps.iter().zip(&run.values).enumerate() {
                if !is_started || simulator.step(inputs).is_err() {
                    return Some(Sighting { oracle: 0, step });
                }
                let sees = |ids: &Vec<VarId>| ids.iter().any(|id| differ(simulator.value(*id), expected[id.index()]));
                match self.0[..best.map_or(self.0.len(), |best| best.oracle)].iter().position(sees) {
                    Some(0) => return Some(Sighting { oracle: 0, step }),
                    Some(oracle) => best = Some(Sighting { oracle, step }),
                    None => {}
                }
            }
            best
        })
    }
}

fn differ(one: Number, other: Number) -> bool {
    one != other
        && !matches!((one, other), (Number::Float(one), Number::Float(other)) if one.is_nan() && other.is_nan())
}
