//! The criteria on the operands of comparisons: ROR (Kaminski, Ammann and Offutt), and boundary and masking boundary
//! coverage (Suman and others).
//!
//! For `x > 10`, ROR asks for `x < 10`, `x == 10` and `x > 10`, which between them kill every replacement of the
//! operator. Boundary coverage asks for 9, 10 and 11. A *step* is 1 for integers, and one representable value for
//! floats.
//!
//! Each comparison is normalised to one *quantity*, here `x`, whose values are numbered in order by integer *keys*. An
//! objective asks for a range of keys while the comparison has a *role*: it is evaluated, or it *flips* the decision,
//! so that negating it alone would change the outcome. The `shape` is the decision with its conditions numbered.

use super::names::Goal;
use super::objective::{Objective, Sink};
use crate::ir::{ConditionId, Key, KeyRange, NormalisedComparison, Replayer, Requirement, Role, Shape, Single};
use crate::solver::{Budget, Engine, RequirementSolver, SearchResult, Shortfall};

pub(super) fn ror(sink: &mut Sink<'_>, shape: &Shape) {
    for (condition, comparison) in comparisons(shape) {
        let orders =
            [(Goal::Less, comparison.less()), (Goal::Equal, comparison.equal), (Goal::Greater, comparison.greater())];
        let asks_for_nan = comparison.floats && shape.data().semantics.asks_for_unordered();
        for (goal, range) in orders.into_iter().chain(asks_for_nan.then_some((Goal::Unordered, KeyRange::NAN))) {
            sink.add(goal, in_range(condition, Role::Flips, range));
        }
    }
}

/// The operands are equal, and one step apart on either side, while the comparison has this role.
pub(super) fn boundary(sink: &mut Sink<'_>, shape: &Shape, role: Role) {
    for (condition, comparison) in comparisons(shape) {
        let next_to = |above| comparison.apart(above, 1, Some(1));
        for (goal, range) in [(Goal::Below, next_to(false)), (Goal::At, comparison.equal), (Goal::Above, next_to(true))]
        {
            sink.add(goal, in_range(condition, role, range));
        }
    }
}

/// Moves each `below` and `above` that no test attains to the closest distance on its side that one does.
pub(super) fn move_to_nearest(objectives: &mut [Objective], shape: &Shape, budget: &Budget) {
    let is_beside = |objective: &&mut Objective| matches!(objective.goal, Goal::Below | Goal::Above);
    let mut beside: Vec<_> = objectives.iter_mut().filter(is_beside).collect();
    let mut engine = Engine::new(shape, beside.iter().map(|objective| &objective.requirement), budget);
    for objective in &mut beside {
        let Requirement::Single(Single::InRange { condition, role, .. }) = objective.requirement else { continue };
        let Some(comparison) = shape.comparison(condition) else { continue };
        let above = objective.goal == Goal::Above;
        // The distance between the operands in some test in which it is within these limits.
        let attained = |nearest: Key, farthest: Option<Key>| -> SearchResult<Key> {
            let requirement = in_range(condition, role, comparison.apart(above, nearest, farthest));
            let found =
                RequirementSolver::default().meet(&mut Engine::new(shape, [&requirement], budget), &requirement)?;
            let Some(inputs) = found.into_iter().flatten().next() else { return Ok(None) };
            let witness = Replayer::new(shape).replay(inputs).map_err(|_| Shortfall::Replay)?;
            let distance = comparison.distance(witness.quantity_values[condition.index()]);
            let is_asked_for = nearest <= distance && farthest.is_none_or(|farthest| distance <= farthest);
            if is_asked_for { Ok(Some(distance)) } else { Err(Shortfall::Replay) }
        };
        let exact = RequirementSolver::default().meet(&mut engine, &objective.requirement);
        match exact.and_then(|exact| if exact.is_some() { Ok(Some(1)) } else { least_distance(attained) }) {
            Ok(Some(1)) => {}
            // No distance is attained. The reason must refute the whole side, whatever values the constants that were
            // not given have.
            Ok(None) => objective.requirement = in_range(condition, role, comparison.apart(above, 1, None)),
            Ok(Some(distance)) => {
                objective.requirement = in_range(condition, role, comparison.apart(above, distance, Some(distance)));
                objective.distance = Some(distance);
            }
            Err(shortfall) => objective.doubt = Some(shortfall),
        }
    }
}

/// The least distance above 1 that is attained. It is usually small, so this is an exponential search and then a binary
/// one.
fn least_distance(attained: impl Fn(Key, Option<Key>) -> SearchResult<Key>) -> SearchResult<Key> {
    let Some(mut best) = attained(2, None)? else { return Ok(None) };
    let mut excluded = 1;
    while excluded + 1 < best {
        let farthest = (2 * excluded).min(excluded + (best - excluded) / 2);
        match attained(excluded + 1, Some(farthest))? {
            Some(distance) => best = distance,
            None => excluded = farthest,
        }
    }
    // All huge values share one key, so a distance that large is not exact.
    if best < KeyRange::ORDERED.high / 2 { Ok(Some(best)) } else { Err(Shortfall::Search) }
}

fn comparisons(shape: &Shape) -> impl Iterator<Item = (ConditionId, NormalisedComparison)> {
    shape.ids().filter_map(|condition| Some((condition, shape.comparison(condition)?)))
}

fn in_range(condition: ConditionId, role: Role, range: KeyRange) -> Requirement {
    Requirement::Single(Single::InRange { condition, role, range })
}
