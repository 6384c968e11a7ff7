//! Gates for the unique true points and near false points of a DNF.

use std::collections::BTreeMap;

use super::circuit::{Circuit, Gate};
use super::flow::Flow;
use crate::ir::{ConditionId, Literal, Point};

/// The gates made so far, by product and flipped literal. Many goals share each.
#[derive(Default)]
pub(super) struct PointGates(BTreeMap<(usize, Option<ConditionId>), Gate>);

impl PointGates {
    pub(super) fn gate(&mut self, circuit: &mut Circuit, flow: &Flow, point: &Point) -> Gate {
        let Point { product, flipped, outside } = point;
        let literal = |&(id, value): &Literal| flow.of(id).value.is(value != (Some(id) == *flipped));
        let anywhere = *self.0.entry((product.index, *flipped)).or_insert_with(|| {
            let own = circuit.all(product.literals().iter().map(literal));
            if flipped.is_some() {
                return circuit.and(own, !flow.outcome);
            }
            let agrees = |&(id, value): &Literal| product.value_of(id) != Some(!value);
            product.others().filter(|other| other.iter().all(agrees)).fold(own, |alone, other| {
                let rest = circuit.all(other.iter().filter(|(id, _)| product.value_of(*id).is_none()).map(literal));
                circuit.and(alone, !rest)
            })
        });
        outside.iter().fold(anywhere, |gate, outside| circuit.and(gate, literal(outside)))
    }
}
