//! An *objective* is a coverage obligation before it has a verdict, such as "`a` decides as true". Each criterion adds
//! its own to one list.

use super::names::{Criterion, Goal};
use crate::ir::{Key, Requirement};
use crate::solver::Shortfall;

/// One thing that a criterion asks for. `criterion` and `goal` name it for users, and `requirement` says which tests
/// meet it.
#[derive(Clone, Debug)]
pub(crate) struct Objective {
    pub criterion: Criterion,
    pub goal: Goal,
    pub requirement: Requirement,
    /// What ran out while the requirement was worked out. It may then ask for more than the criterion does, so refuting
    /// it proves nothing.
    pub doubt: Option<Shortfall>,
    /// Whether the pair's conditions depend on macros, which are constants of unknown value. Their real values may
    /// couple more conditions than the values that tests assume for them do, and so allow more pairs.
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
pub(super) struct Sink<'r> {
    pub criterion: Criterion,
    pub objectives: &'r mut Vec<Objective>,
}

impl Sink<'_> {
    pub(super) fn add(&mut self, goal: Goal, requirement: Requirement) -> &mut Objective {
        let position = self.objectives.len();
        self.objectives.push(Objective::new(self.criterion, goal, requirement));
        &mut self.objectives[position]
    }
}
