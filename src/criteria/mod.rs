//! The coverage criteria, and the obligations that each puts on a decision.
//!
//! Each criterion is a function that lists [`Objective`]s: obligations in the one form that the solver reads, and as
//! yet without a verdict. Masking MC/DC on `a && b` lists four: `a` and `b` each decide as true and as false.

mod logic;
mod mumcut;
mod names;
mod objective;
mod relational;

pub use names::{Criterion, Goal};
pub(crate) use objective::Objective;

use self::objective::Sink;
use crate::ir::{Requirement, Role, Shape, Single};
use crate::solver::Budget;

/// The objectives of these criteria for the decision in `shape`, by criterion and then by condition. With `nearest`, a
/// boundary goal that no test attains is replaced by the nearest that one does.
pub(crate) fn objectives(shape: &Shape, criteria: &[Criterion], nearest: bool, budget: &Budget) -> Vec<Objective> {
    // Every criterion asks just one thing of a label: that its switch jumps there.
    if let Some(label) = shape.data().label() {
        let goal = if label.is_default { Goal::Default } else { Goal::Case };
        return vec![Objective::new(Criterion::Switch, goal, Requirement::Single(Single::Outcome(true)))];
    }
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
