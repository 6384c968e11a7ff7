//! The BDD of a decision's Boolean structure, in which each condition is a free variable.

use super::graph::Graph;
use super::manager::BddManager;
use super::order::{input_order, preferring};
use crate::ir::Shape;
use crate::solver::aig::Circuit;
use crate::solver::budget::Budget;
use crate::solver::encode::node_gates;
use crate::solver::shortfall::Shortfall;

/// The nodes that a BDD that users ask for may have at the default effort.
pub(crate) const LARGEST_GRAPH: u64 = 1_000_000;

impl Graph {
    /// The conditions in `first` are at the top, and the others follow in the usual order.
    pub(crate) fn of_structure(shape: &Shape, first: &[usize], budget: &Budget) -> Result<Self, Shortfall> {
        let mut circuit = Circuit::new();
        let inputs: Vec<_> = shape.ids().map(|_| circuit.input()).collect();
        let outcome = node_gates(&mut circuit, shape, |id| inputs[id.index()], &[])[shape.data().logic.len() - 1];
        let order = preferring(first, &input_order(&circuit, &[], &[outcome]));
        let mut bdds = BddManager::new(&order, LARGEST_GRAPH, budget)?;
        let bdd = bdds.conjoin(&circuit, &bdds.constant_true(), outcome)?;
        Ok(Self::read(&bdd, &order.into_iter().map(Some).collect::<Vec<_>>()))
    }
}
