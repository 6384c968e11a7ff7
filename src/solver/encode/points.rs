//! Gates for the points at which MUMCUT tests one product of a DNF.
//!
//! At a *unique true point* the product is true and no other is. At a *near false point* of one of its literals, that
//! literal is false, the product's others are true, and the decision is false. For the product `a && b` of
//! `(a && b) || c`, these are `a && b && !c` and, for the literal `a`, `!a && b && !c`.
//!
//! The `Flow` has the gates of the decision's outcome and of each condition's value.

use std::collections::BTreeMap;

use super::flow::Flow;
use crate::ir::{ConditionId, Literal, Point};
use crate::solver::aig::{Circuit, Gate};

/// The gates made so far, by product and flipped literal. Many goals share each.
#[derive(Default)]
pub(crate) struct PointGates(BTreeMap<(usize, Option<ConditionId>), Gate>);

impl PointGates {
    /// The gate that is true in the tests that are such a point.
    pub(crate) fn gate(&mut self, circuit: &mut Circuit, flow: &Flow, point: &Point) -> Gate {
        let Point { product, flipped, outside } = point;
        let literal = |&(id, value): &Literal| flow.of(id).value.is(value != (Some(id) == *flipped));
        let anywhere = *self.0.entry((product.index, *flipped)).or_insert_with(|| {
            let own = circuit.all(product.literals().iter().map(literal));
            if flipped.is_some() {
                return circuit.and(own, !flow.outcome);
            }
            // A product with an opposite literal is false already. In each other, some further literal must be false.
            let agrees = |&(id, value): &Literal| product.value_of(id) != Some(!value);
            product.others().filter(|other| other.iter().all(agrees)).fold(own, |alone, other| {
                let rest = circuit.all(other.iter().filter(|(id, _)| product.value_of(*id).is_none()).map(literal));
                circuit.and(alone, !rest)
            })
        });
        outside.iter().fold(anywhere, |gate, outside| circuit.and(gate, literal(outside)))
    }
}
