//! Finds the conditions that are strongly coupled: equal to each other, or to each other's negation, in every test in
//! which all conditions are defined. `x > 5` and `x <= 5` are an example.
//!
//! The method is that of SAT sweeping. All conditions start in one candidate class. Two members are compared at a time,
//! and either they are proved equivalent, or the counterexample splits every class that it can.
//!
//! The `Shape` is the decision with its conditions numbered, and the *engine* finds inputs that make given gates true.

use crate::ir::{ConditionId, Replayer, Shape};
use crate::solver::aig::Gate;
use crate::solver::budget::Budget;
use crate::solver::engine::Engine;
use crate::solver::shortfall::Shortfall;

pub(crate) struct Coupling {
    /// For each condition, the first member of its proved class, which may be itself.
    leaders: Vec<ConditionId>,
    /// For each condition, what ran out before it could be told from the others of its candidate class.
    doubts: Vec<Option<Shortfall>>,
}

impl Coupling {
    pub(crate) fn new(shape: &Shape, budget: &Budget) -> Self {
        let mut coupling = Self { leaders: shape.ids().collect(), doubts: vec![None; shape.conditions.len()] };
        let mut engine = Engine::new(shape, [], budget);
        let mut replayer = Replayer::new(shape);
        let all_defined = engine.circuit.all(engine.flow.conditions().iter().map(|condition| condition.defined));
        let mut values_where = |engine: &mut Engine<'_>, gate: Gate| -> Result<Option<Vec<bool>>, Shortfall> {
            let Some(inputs) = engine.find(&[all_defined, gate], &[])? else { return Ok(None) };
            replayer.replay(inputs).map_err(|_| Shortfall::Replay)?;
            shape.ids().map(|id| replayer.value(id)).collect::<Option<_>>().map(Some).ok_or(Shortfall::Replay)
        };
        // Values are compared relative to this first test, which makes a condition and its negation look alike.
        let first = match values_where(&mut engine, Gate::TRUE) {
            Ok(first) => first.unwrap_or_else(|| vec![false; shape.conditions.len()]),
            Err(shortfall) => {
                coupling.doubts.fill(Some(shortfall));
                return coupling;
            }
        };
        let mut classes = vec![shape.ids().collect::<Vec<_>>()];
        while let Some(mut class) = classes.pop() {
            let &[leader, member, ..] = &class[..] else { continue };
            let [a, b] = [leader, member].map(|id| engine.flow.of(id).value.is(first[id.index()]));
            let disagree = engine.circuit.xor(a, b);
            match values_where(&mut engine, disagree) {
                Ok(Some(values))
                    if (values[leader.index()] == first[leader.index()])
                        != (values[member.index()] == first[member.index()]) =>
                {
                    let split = |class: Vec<ConditionId>| -> [Vec<_>; 2] {
                        let (same, changed) = class.into_iter().partition(|id| values[id.index()] == first[id.index()]);
                        [same, changed]
                    };
                    classes =
                        classes.into_iter().chain([class]).flat_map(split).filter(|part| part.len() > 1).collect();
                    continue;
                }
                Ok(None) => coupling.leaders[member.index()] = leader,
                undecided => {
                    let shortfall = undecided.err().unwrap_or(Shortfall::Replay);
                    class.iter().for_each(|id| coupling.doubts[id.index()] = Some(shortfall));
                }
            }
            class.remove(1);
            classes.push(class);
        }
        coupling
    }

    /// The other conditions that are proved to be coupled with this one, in ascending order.
    pub(crate) fn partners(&self, id: ConditionId) -> Vec<ConditionId> {
        let all = (0..self.leaders.len()).map(ConditionId::new);
        all.filter(|other| *other != id && self.leaders[other.index()] == self.leaders[id.index()]).collect()
    }

    /// What ran out, if the condition may be coupled with more than its [`partners`](Self::partners).
    pub(crate) fn doubt(&self, id: ConditionId) -> Option<Shortfall> {
        self.doubts[self.leaders[id.index()].index()]
    }
}
