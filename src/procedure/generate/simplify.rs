//! Makes one test plainer to read: fewer calls, fewer inputs that are set, and smaller numbers.

use std::collections::VecDeque;

use hashbrown::{HashMap, HashSet};

use super::coverage::Visit;
use crate::ir::{Key, Sort};
use crate::procedure::interpret::{Choice, Input, NodeId, Plan, Run, from_key, to_key};

/// A number up to this is easy to read.
const READABLE: Key = 300;

struct Simplifier<F> {
    plan: Plan,
    is_changed: bool,
    serves: F,
}

/// The inputs of conditions whose two sides are equal or next to each other. They are worth keeping, since they catch
/// a limit that is off by one. A loop's counter gets to any limit, so only decisions that are visited once count.
pub(super) fn at_boundaries(run: &Run, visits: &[Visit]) -> HashSet<NodeId> {
    let mut counts = HashMap::<usize, usize>::new();
    visits.iter().for_each(|visit| *counts.entry(visit.station).or_default() += 1);
    let conditions = visits.iter().filter(|it| counts[&it.station] == 1).flat_map(|it| &it.conditions);
    let events = conditions.map(|(_, at)| &run.events[*at]);
    let near = events.filter(|it| it.operands[0].wrapping_sub(it.operands[1]).wrapping_add(1) <= 2);
    near.flat_map(|event| run.graph.support(event.node)).map(|input| run.inputs[input].node).collect()
}

/// A plainer plan that still `serves`, if there is one. `inputs` are those of the plan's run, and `causes` those of
/// them that the wanted conditions are computed from. A plan that has lost a step has had nothing else changed.
pub(super) fn simplified(
    plan: Plan,
    inputs: &[Input],
    causes: &[Input],
    at_boundaries: &HashSet<NodeId>,
    serves: impl FnMut(Plan) -> bool,
) -> Option<Plan> {
    let mut it = Simplifier { plan, is_changed: false, serves };
    if !(0..it.plan.steps.len() - 1).rev().any(|step| it.attempt(|plan| drop(plan.steps.remove(step)))) {
        let causes: HashSet<u64> = causes.iter().map(|input| input.keys.place).collect();
        let set =
            || inputs.iter().filter(|it| !it.is_initial && !matches!(it.choice, Choice::Null | Choice::Number(0)));
        it.reset(&set().filter(|it| it.used_at.is_none() && !causes.contains(&it.keys.place)).collect::<Vec<_>>());
        set()
            .filter(|it| matches!(it.sort, Sort::Int(_)) && !at_boundaries.contains(&it.node))
            .for_each(|input| it.shrink(input));
    }
    it.is_changed.then_some(it.plan)
}

impl<F: FnMut(Plan) -> bool> Simplifier<F> {
    fn attempt(&mut self, change: impl FnOnce(&mut Plan)) -> bool {
        let mut simpler = self.plan.clone();
        change(&mut simpler);
        let is_kept = (self.serves)(simpler.clone());
        if is_kept {
            (self.plan, self.is_changed) = (simpler, true);
        }
        is_kept
    }

    /// Resets as many of these as it can, in ever smaller groups.
    fn reset(&mut self, spare: &[&Input]) {
        let mut groups = VecDeque::from([spare]);
        while let Some(group) = groups.pop_front().filter(|group| !group.is_empty()) {
            let reset = |plan: &mut Plan| group.iter().for_each(|input| plan.steps[input.step].unset(input.keys));
            if !self.attempt(reset) && group.len() > 1 {
                groups.extend(<[_; 2]>::from(group.split_at(group.len() / 2)));
            }
        }
    }

    /// Moves a number towards zero, which mostly leaves it at a boundary that the code has.
    fn shrink(&mut self, input: &Input) {
        let Some(&Choice::Number(bits)) = self.plan.steps[input.step].choices.get(&input.keys.place) else { return };
        let value = to_key(bits, input.sort);
        let mut serves = |size: Key| {
            let choice = Choice::Number(from_key(size * value.signum(), input.sort));
            self.attempt(|plan| plan.steps[input.step].set(input.keys, choice))
        };
        let (mut low, mut high) = (0, value.abs());
        if high > READABLE {
            high = [1, 8, 100, high >> 8].into_iter().find(|size| serves(*size)).unwrap_or(high);
        }
        // Most are at a boundary already.
        if high < 2 || !serves(high - 1) {
            return;
        }
        high -= 1;
        while high - low > 1 {
            let middle =
                if high > 16 * (low + 1) { ((low + 1) * high.min(1 << 62)).isqrt() } else { low.midpoint(high) };
            if serves(middle) { high = middle } else { low = middle }
        }
    }
}
