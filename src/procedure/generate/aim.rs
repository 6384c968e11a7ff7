//! Says which comparison of a run must change for a requirement to be met, and how far off it is.

use super::coverage::{Coverage, Visit, quantity};
use crate::ir::{ConditionId, Connective, Key, KeyRange, Logic, LogicId, Requirement, Role, Shape, Single, Trace};
use crate::procedure::interpret::{Run, to_key};
use crate::support::rng::FastRng;

/// What one test is to show of a target.
pub(super) struct Aim {
    pub target: usize,
    pub single: Single,
    /// The other half of a pair, which it must agree with.
    partner: Option<Trace>,
    /// It makes the choices between ways of meeting the requirement, so that they stay the same from run to run.
    seed: u64,
}

/// How near a visit comes to an aim.
#[derive(Clone, Copy, Debug)]
pub(super) struct Approach {
    /// The first event that is not as it should be, or if all are, the last of the visit.
    pub event: usize,
    pub change: Option<Change>,
    /// Less is nearer: first by the conditions that are left, and then by the difference of the operands.
    pub distance: (usize, u128),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Change {
    Outcome(u32),
    /// The left operand is to lie so many steps above the right one.
    Difference(Key),
}

impl Aim {
    pub(super) fn new(coverage: &Coverage<'_>, target: usize, requirement: usize, rng: &mut FastRng) -> Self {
        let (single, partner) = match coverage.targets[target].wanted[requirement] {
            Requirement::Single(single) => (single.clone(), None),
            Requirement::Pair(pair) => {
                let halves: Vec<_> =
                    coverage.known(target).filter_map(|(_, it)| Some((pair.side(&it.trace)?, &it.trace))).collect();
                match halves.get(rng.below(halves.len().max(1))) {
                    Some((side, trace)) => (pair.half(!side), Some((*trace).clone())),
                    None => (pair.half(rng.below(2) == 0), None),
                }
            }
        };
        Self { target, single, partner, seed: rng.next_u64() }
    }

    /// The nearest of the visits. Of several that are as near, `rng` picks one.
    pub(super) fn approach(
        &self,
        coverage: &Coverage<'_>,
        run: &Run,
        visits: &[Visit],
        rng: &mut FastRng,
    ) -> Option<Approach> {
        let station = coverage.progress[self.target].station;
        let own: Vec<&Visit> =
            visits.iter().filter(|visit| visit.station == station && !visit.conditions.is_empty()).collect();
        // A loop may visit it very often, and mostly alike.
        let sample =
            own.iter().enumerate().filter(|(at, _)| *at < 4 || at + 4 >= own.len() || at % (1 + own.len() / 8) == 0);
        let approaches = sample.map(|(_, visit)| self.of_visit(coverage, run, visit));
        let is_any = rng.below(4) == 0;
        approaches.min_by_key(|it| {
            let is_fixed = run.events[it.event].node == crate::procedure::interpret::NodeId::NONE;
            (
                it.change.is_some(),
                if is_any { (0, false, 0) } else { (it.distance.0, is_fixed, it.distance.1) },
                rng.next_u32(),
            )
        })
    }

    fn of_visit(&self, coverage: &Coverage<'_>, run: &Run, visit: &Visit) -> Approach {
        let last = visit.conditions[visit.conditions.len() - 1].1;
        if let Some(outcome) = coverage.progress[self.target].outcome {
            let change = (run.events[last].outcome != outcome).then_some(Change::Outcome(outcome));
            return Approach { event: last, change, distance: (change.iter().count(), 0) };
        }
        let target = &coverage.targets[self.target];
        let values = self.values(target.shape, run, visit);
        for &(condition, event) in &visit.conditions {
            let (own, left) = (&run.events[event], values.len() - condition.index());
            let [a, b] = own.operands.map(|bits| to_key(bits, own.sort));
            if let Single::InRange { condition: its, range, .. } = self.single
                && its == condition
            {
                let Some(value) = quantity(target, condition, own).filter(|value| !range.contains(*value)) else {
                    continue;
                };
                let nearest = value.clamp(range.low, range.high);
                let steps = target.shape.comparison(condition).map_or(0, |it| it.difference_at(nearest));
                let change = Change::Difference(if range == KeyRange::NAN { range.low } else { steps });
                return Approach { event, change: Some(change), distance: (left, value.abs_diff(nearest)) };
            }
            if (own.outcome != 0) != values[condition.index()] {
                return Approach {
                    event,
                    change: Some(Change::Outcome(own.outcome ^ 1)),
                    distance: (left, a.abs_diff(b)),
                };
            }
        }
        Approach { event: last, change: None, distance: (0, 0) }
    }

    /// Values of the conditions that meet the aim, and are like those of the partner and of the visit.
    fn values(&self, shape: &Shape, run: &Run, visit: &Visit) -> Vec<bool> {
        let mut rng = FastRng::fast(self.seed);
        let mut values: Vec<bool> = shape.ids().map(|_| rng.below(2) == 0).collect();
        // Now and then the visit's own values are not kept, since they may be what stands in the way.
        if rng.below(4) != 0 {
            visit.conditions.iter().for_each(|(id, event)| values[id.index()] = run.events[*event].outcome != 0);
        }
        self.partner.iter().flat_map(Trace::shown).for_each(|(id, value)| values[id.index()] = value);
        let mut tree = Tree { shape, values, rng };
        match self.single {
            Single::Outcome(outcome) => tree.force(LogicId::new(shape.data().logic.len() - 1), outcome),
            Single::Value { condition, role, value } => {
                tree.expose(condition, role);
                tree.values[condition.index()] = value;
            }
            Single::InRange { condition, role, .. } => tree.expose(condition, role),
            Single::Vector(ref given) => given.iter().for_each(|(id, value)| tree.values[id.index()] = *value),
            Single::Differs(_) | Single::Point(_) => {}
        }
        tree.values
    }
}

/// A decision's tree of `&&`, `||` and `!`, with a value for each condition.
struct Tree<'a> {
    shape: &'a Shape,
    values: Vec<bool>,
    rng: FastRng,
}

impl Tree<'_> {
    fn node(&self, id: LogicId) -> Logic {
        self.shape.data().logic[id.index()]
    }

    fn value(&self, id: LogicId) -> bool {
        match self.node(id) {
            Logic::Constant(value) => value,
            Logic::Leaf(occurrence) => self.values[self.shape.condition_of(occurrence).index()],
            Logic::Not(inner) => !self.value(inner),
            Logic::Connect(connective, left, right) => connective.apply(self.value(left), self.value(right)),
            Logic::Select(selector, then, otherwise) => self.value(if self.value(selector) { then } else { otherwise }),
        }
    }

    /// Changes few conditions so that the node has the value.
    fn force(&mut self, id: LogicId, value: bool) {
        match self.node(id) {
            Logic::Leaf(occurrence) => self.values[self.shape.condition_of(occurrence).index()] = value,
            Logic::Not(inner) => self.force(inner, !value),
            Logic::Connect(connective, left, right) if value == (connective == Connective::And) => {
                [left, right].into_iter().for_each(|operand| self.force(operand, value));
            }
            Logic::Connect(_, left, right) if self.value(id) != value => {
                let operand = if self.rng.below(2) == 0 { left } else { right };
                self.force(operand, value);
            }
            Logic::Connect(..) | Logic::Constant(_) | Logic::Select(..) => {}
        }
    }

    /// Makes the operands beside the way to a condition let it be evaluated, and for any other role, let it decide.
    fn expose(&mut self, condition: ConditionId, role: Role) {
        let logic = &self.shape.data().logic;
        let is_own = |node: &Logic| matches!(node, Logic::Leaf(it) if self.shape.condition_of(*it) == condition);
        let Some(mut inner) = logic.iter().position(is_own).map(LogicId::new) else { return };
        for (at, node) in logic.iter().enumerate().skip(inner.index()) {
            match *node {
                Logic::Not(operand) if operand == inner => {}
                Logic::Connect(connective, left, right) if right == inner => {
                    self.force(left, connective == Connective::And)
                }
                Logic::Connect(_, left, _) if left == inner && role == Role::Evaluated => {}
                Logic::Connect(connective, left, right) if left == inner => {
                    self.force(right, connective == Connective::And)
                }
                _ => continue,
            }
            inner = LogicId::new(at);
        }
    }
}
