//! Finds the tests that close a function's gaps, which are the obligations that a coverage report leaves uncovered.

use crate::analysis::c::generation::{Demand, Generation};
use crate::analysis::c::{DecisionSite, Function};
use crate::analysis::decision::{Options, Status};
use crate::analysis::measure::Measurement;
use crate::ir::Witness;

/// A decision or a label, with what its executed vectors cover.
pub(super) struct Measured<'f> {
    pub decision: &'f DecisionSite,
    pub measurement: Measurement,
    pub executed: Vec<Witness>,
    /// Whether `executed` has every vector that has run and could be a half of a pair.
    pub is_whole: bool,
}

/// The tests to add, and a number of tests below which none would do.
pub(super) fn tests(function: &Function, all: &[Measured<'_>], options: &Options) -> (Generation, usize) {
    let demand = |measured| demand(function, measured);
    let generation = function.generate(&all.iter().map(demand).collect::<Vec<_>>(), options);
    let mut bound = 0;
    for (measured, credits) in all.iter().zip(&generation.credits) {
        // Where a vector that ran is not known, it might have served as a half of a pair.
        let is_exact = measured.is_whole && credits.iter().all(|credit| credit.obstacle.is_none());
        let is_once = is_exact && !function.execution().site(measured.decision.site).repeats;
        bound = bound.max(measured.measurement.lower_bound().min(if is_once { usize::MAX } else { 1 }));
    }
    let bound = function.bound_on_tests(bound, generation.has_sequences).min(generation.tests.len());
    (generation, bound)
}

fn demand<'m>(function: &Function, Measured { decision, measurement, executed, .. }: &'m Measured<'_>) -> Demand<'m> {
    let all = measurement.objectives.iter().zip(measurement.obligations());
    let open = all.map(|(it, own)| {
        (!own.is_covered() && own.status() != Status::Infeasible).then(|| (&it.requirement, own.status()))
    });
    Demand {
        decision,
        shape: &measurement.shape,
        requirements: open.collect(),
        // A driver has its own copy of a static function, and llvm-cov seeks pairs within one copy.
        given: if function.is_static() { &[] } else { executed },
        proposals: (decision, measurement.to_add()),
        must_be_observed: false,
    }
}
