//! Which conditions equal each other, or each other's negation, in every test in which all conditions are defined.

use super::budget::{Budget, Shortfall};
use super::circuit::Gate;
use super::engine::Engine;
use crate::ir::{ConditionId, Replayer, Shape};

pub(crate) struct Coupling {
    /// For each condition, the first that it is proved to be coupled with.
    leaders: Vec<ConditionId>,
    /// For each condition, why it may be coupled with more.
    doubts: Vec<Option<Shortfall>>,
}

impl Coupling {
    /// Starts from the guess that all are coupled. Each test that tells two apart splits every group that it can.
    pub(crate) fn new(shape: &Shape, budget: &Budget) -> Self {
        let mut coupling = Self { leaders: shape.ids().collect(), doubts: vec![None; shape.conditions.len()] };
        let (mut engine, mut replayer) = (Engine::new(shape, [], budget), Replayer::new(shape));
        let all_defined = engine.circuit.all(engine.flow.conditions().iter().map(|condition| condition.defined));
        let mut values_where = |engine: &mut Engine<'_>, gate: Gate| -> Result<Option<Vec<bool>>, Shortfall> {
            let Some(inputs) = engine.find(&[all_defined, gate], &[])? else { return Ok(None) };
            replayer.replay(inputs).map_err(|_| Shortfall::Replay)?;
            shape.ids().map(|id| replayer.value(id)).collect::<Option<_>>().map(Some).ok_or(Shortfall::Replay)
        };
        let first = match values_where(&mut engine, Gate::TRUE) {
            Ok(first) => first.unwrap_or_else(|| vec![false; shape.conditions.len()]),
            Err(shortfall) => {
                coupling.doubts.fill(Some(shortfall));
                return coupling;
            }
        };
        let mut groups = vec![shape.ids().collect::<Vec<_>>()];
        while let Some(mut group) = groups.pop() {
            let (&[leader, ..], Some(member)) = (&group[..], group.get(1).copied()) else { continue };
            let [a, b] = [leader, member].map(|id| engine.flow.of(id).value.is(first[id.index()]));
            let disagree = engine.circuit.xor(a, b);
            match values_where(&mut engine, disagree) {
                Ok(Some(values))
                    if (values[leader.index()] == first[leader.index()])
                        != (values[member.index()] == first[member.index()]) =>
                {
                    let split = |group: Vec<ConditionId>| -> [Vec<_>; 2] {
                        let (same, changed) = group.into_iter().partition(|id| values[id.index()] == first[id.index()]);
                        [same, changed]
                    };
                    groups = groups.into_iter().chain([group]).flat_map(split).filter(|part| part.len() > 1).collect();
                    continue;
                }
                Ok(None) => coupling.leaders[member.index()] = leader,
                undecided => {
                    let shortfall = undecided.err().unwrap_or(Shortfall::Replay);
                    group.iter().for_each(|id| coupling.doubts[id.index()] = Some(shortfall));
                }
            }
            group.remove(1);
            groups.push(group);
        }
        coupling
    }

    /// The other conditions that are proved to be coupled with this one, in ascending order.
    pub(crate) fn partners(&self, id: ConditionId) -> Vec<ConditionId> {
        let all = (0..self.leaders.len()).map(ConditionId::new);
        all.filter(|other| *other != id && self.leaders[other.index()] == self.leaders[id.index()]).collect()
    }

    pub(crate) fn doubt(&self, id: ConditionId) -> Option<Shortfall> {
        self.doubts[self.leaders[id.index()].index()]
    }
}
