//! The coverage criteria, and the obligations that each puts on a decision.

mod logic;
mod mumcut;
mod names;
mod relational;

pub use names::{Criterion, Goal};

use crate::ir::{Key, Need, Role, Shape};
use crate::symbolic::{Budget, Shortfall};

/// An obligation that has no verdict yet.
#[derive(Clone, Debug)]
pub(crate) struct Requirement {
    pub criterion: Criterion,
    pub goal: Goal,
    pub need: Need,
    /// Why the need may ask for more than the criterion does, so that refuting it proves nothing.
    pub doubt: Option<Shortfall>,
    /// Other values of the macros may couple more conditions than the stand-ins do, and so allow more pairs.
    pub may_couple_more: bool,
    /// How far apart the operands are to be, when that is more than the one step of an exact boundary.
    pub distance: Option<Key>,
}

impl Requirement {
    pub(crate) fn new(criterion: Criterion, goal: Goal, need: Need) -> Self {
        Self { criterion, goal, need, doubt: None, may_couple_more: false, distance: None }
    }
}

/// Collects one criterion's requirements.
struct Sink<'r> {
    criterion: Criterion,
    requirements: &'r mut Vec<Requirement>,
}

impl Sink<'_> {
    fn add(&mut self, goal: Goal, need: Need) -> &mut Requirement {
        let position = self.requirements.len();
        self.requirements.push(Requirement::new(self.criterion, goal, need));
        &mut self.requirements[position]
    }
}

/// The requirements by criterion, then by condition. With `nearest`, an unattainable boundary moves outward.
pub(crate) fn requirements(shape: &Shape, criteria: &[Criterion], nearest: bool, budget: &Budget) -> Vec<Requirement> {
    let mut requirements = Vec::with_capacity(2 * shape.conditions.len());
    for &criterion in criteria {
        let sink = &mut Sink { criterion, requirements: &mut requirements };
        match criterion {
            Criterion::Decision => logic::decision(sink),
            Criterion::Condition => logic::condition(sink, shape),
            Criterion::Masking => logic::masking(sink, shape),
            Criterion::UniqueCause | Criterion::Racc => logic::unique_cause(sink, shape),
            Criterion::UniqueCauseMasking => logic::unique_cause_masking(sink, shape, budget),
            Criterion::Ror => relational::ror(sink, shape),
            Criterion::Boundary => relational::boundary(sink, shape, Role::Evaluated),
            Criterion::MaskingBoundary => relational::boundary(sink, shape, Role::Flips),
            Criterion::Observable => logic::observable(sink, shape),
            Criterion::Property | Criterion::Switch => {}
            Criterion::Gacc => logic::general_active_clause(sink, shape),
            Criterion::Cacc => logic::correlated_active_clause(sink, shape),
            Criterion::Mumcut => mumcut::mumcut(sink, shape),
            Criterion::MinimalMumcut => mumcut::minimal_mumcut(sink, shape, budget),
        }
    }
    if nearest {
        relational::move_to_nearest(&mut requirements, shape, budget);
    }
    requirements
}
