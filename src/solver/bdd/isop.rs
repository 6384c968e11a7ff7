//! An irredundant sum of products (ISOP) of a decision, read off its BDD by the Minato-Morreale algorithm (Minato,
//! 1992).
//!
//! Each product is a prime implicant, and none can be dropped: `a && (b || !c)` gives `(a && b) || (a && !c)`.
//!
//! Obligations' ids name the products, so nothing but the decision may bear on the result: the BDD is in source order,
//! and its limits do not grow with the effort that the user allows.

use std::sync::Arc;

use biodivine_lib_bdd::{Bdd, op_function};

use super::manager::BddManager;
use crate::ir::{ConditionId, Literal, Products, Shape};
use crate::solver::aig::Circuit;
use crate::solver::budget::Budget;
use crate::solver::encode::node_gates;
use crate::support::limits::{DNF_CONDITIONS, DNF_LITERALS, DNF_NODES};

/// The decision's ISOP over its conditions, or `None` if that is past the limits on conditions, literals or nodes.
pub(crate) fn prime_cover(shape: &Shape) -> Option<Products> {
    if shape.conditions.len() > DNF_CONDITIONS {
        return None;
    }
    let mut circuit = Circuit::new();
    let inputs: Vec<_> = shape.ids().map(|_| circuit.input()).collect();
    let outcome = node_gates(&mut circuit, shape, |id| inputs[id.index()], &[])[shape.data().logic.len() - 1];
    let order: Vec<usize> = (0..inputs.len()).collect();
    let mut bdds = BddManager::new(&order, DNF_NODES as u64, &Budget::default()).ok()?;
    let function = bdds.conjoin(&circuit, &bdds.constant_true(), outcome).ok()?;
    let mut cover = Cover { products: Vec::new(), path: Vec::new(), room: DNF_LITERALS };
    cover.between(&function, &function)?;
    Some(Products(Arc::new(cover.products)))
}

/// The state of the recursion, with the products found so far.
struct Cover {
    products: Vec<Vec<Literal>>,
    /// The literals chosen on the way down, with which every product found from here starts.
    path: Vec<Literal>,
    /// The literals that may still be added.
    room: usize,
}

impl Cover {
    /// Adds products whose disjunction is implied by `lower` and implies `upper`, and returns that disjunction. Each
    /// call that goes deeper adds a product, and each level takes a condition, so the limits bound both work and depth.
    fn between(&mut self, lower: &Bdd, upper: &Bdd) -> Option<Bdd> {
        if lower.is_false() {
            return Some(lower.clone());
        }
        if upper.is_true() {
            self.room = self.room.checked_sub(self.path.len())?;
            self.products.push(self.path.clone());
            return Some(upper.clone());
        }
        let top = lower.var_of(lower.root_pointer()).min(upper.var_of(upper.root_pointer()));
        let [lowers, uppers] = [lower, upper].map(|set| [false, true].map(|value| set.var_restrict(top, value)));
        // What lies outside `upper` for the other value can be covered only with this literal.
        let mut with_literal = |value: bool| {
            let (own, other) = (usize::from(value), usize::from(!value));
            self.path.push((ConditionId::new(top.to_index()), value));
            let covered = self.between(&apply(&lowers[own], &uppers[other], op_function::and_not)?, &uppers[own])?;
            self.path.pop();
            Some((apply(&lowers[own], &covered, op_function::and_not)?, covered.var_select(top, value)))
        };
        let (high_uncovered, high) = with_literal(true)?;
        let (low_uncovered, low) = with_literal(false)?;
        // The rest is covered by products that do not mention the top variable.
        let uncovered = apply(&high_uncovered, &low_uncovered, op_function::or)?;
        let either = self.between(&uncovered, &apply(&uppers[0], &uppers[1], op_function::and)?)?;
        apply(&apply(&high, &low, op_function::or)?, &either, op_function::or)
    }
}

fn apply(left: &Bdd, right: &Bdd, op: fn(Option<bool>, Option<bool>) -> Option<bool>) -> Option<Bdd> {
    Bdd::binary_op_with_limit(DNF_NODES, left, right, op)
}
