//! The coverage criteria, and the obligations that each puts on a decision.

mod logic;
mod mumcut;
mod names;
mod relational;

pub use names::{Criterion, Goal};

use crate::ir::{Key, Requirement, Role, Shape};
use crate::solver::{Budget, Shortfall};

/// An obligation that has no verdict yet.
#[derive(Clone, Debug)]
pub(crate) struct Objective {
    pub criterion: Criterion,
    pub goal: Goal,
    pub requirement: Requirement,
    /// Why the requirement may ask for more than the criterion does, so that refuting it proves nothing.
    pub doubt: Option<Shortfall>,
    /// Other values of the macros may couple more conditions than the stand-ins do, and so allow more pairs.
    pub may_couple_more: bool,
    /// How far apart the operands are to be, when that is more than the one step of an exact boundary.
    pub distance: Option<Key>,
}

impl Objective {
    pub(crate) fn new(criterion: Criterion, goal: Goal, requirement: Requirement) -> Self {
        Self { criterion, goal, requirement, doubt: None, may_couple_more: false, distance: None }
    }
}

/// Collects one criterion's objectives.
struct Sink<'r> {
    criterion: Criterion,
    objectives: &'r mut Vec<Objective>,
}

impl Sink<'_> {
    fn add(&mut self, goal: Goal, requirement: Requirement) -> &mut Objective {
        let position = self.objectives.len();
        self.objectives.push(Objective::new(self.criterion, goal, requirement));
        &mut self.objectives[position]
    }
}

/// The objectives by criterion, then by condition. With `nearest`, an unattainable boundary moves outward.
pub(crate) fn objectives(shape: &Shape, criteria: &[Criterion], nearest: bool, budget: &Budget) -> Vec<Objective> {
    let mut objectives = Vec::with_capacity(2 * shape.conditions.len());
    for &criterion in criteria {
        let sink = &mut Sink { criterion, objectives: &mut objectives };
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
        relational::move_to_nearest(&mut objectives, shape, budget);
    }
    objectives
}
