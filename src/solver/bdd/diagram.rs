//! The reduced ordered BDD of a decision as users see it: a plain list of nodes, with no type of the BDD library in it.

use biodivine_lib_bdd::BddPointer;

use super::manager::BddManager;
use super::order::input_order;
use crate::ir::{ConditionId, Shape};
use crate::solver::aig::Circuit;
use crate::solver::budget::Budget;
use crate::solver::encode::node_gates;
use crate::solver::shortfall::Shortfall;

/// The nodes that the BDD may have at the default effort.
const LARGEST: u64 = 1_000_000;

/// Where an edge of a [`Diagram`] leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Branch {
    /// To the decision's outcome.
    Outcome(bool),
    /// To the node with this number.
    Node(usize),
}

/// The reduced ordered BDD of a decision's Boolean structure.
///
/// Conditions with the same syntax tree are one variable of the diagram. Beyond that, what the conditions mean
/// plays no part, so a path may be one that no input takes.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "report"), expect(dead_code, reason = "only reports read all of it"))]
pub struct Diagram {
    /// The decision, with the numbering of its conditions that the nodes use.
    pub(crate) shape: Shape,
    root: Branch,
    /// From the top down: each node's condition, then its low edge and its high edge.
    nodes: Vec<(ConditionId, [Branch; 2])>,
}

impl Diagram {
    pub(crate) fn new(shape: Shape, budget: &Budget) -> Result<Self, Shortfall> {
        let mut circuit = Circuit::new();
        let inputs: Vec<_> = shape.ids().map(|_| circuit.input()).collect();
        let outcome = node_gates(&mut circuit, &shape, |id| inputs[id.index()], &[])[shape.data().logic.len() - 1];
        let order = input_order(&circuit, &[], &[outcome]);
        let mut bdds = BddManager::new(&order, LARGEST, budget)?;
        let bdd = bdds.conjoin(&circuit, &bdds.constant_true(), outcome)?;

        // Number the inner nodes by level. The library's pointers 0 and 1 are the terminals.
        let mut inner: Vec<BddPointer> = bdd.pointers().filter(|pointer| !pointer.is_terminal()).collect();
        inner.sort_by_key(|pointer| bdd.var_of(*pointer));
        let mut branches = vec![Branch::Outcome(false), Branch::Outcome(true)];
        branches.resize(bdd.size().max(2), Branch::Node(0));
        inner.iter().enumerate().for_each(|(number, pointer)| branches[pointer.to_index()] = Branch::Node(number));
        let nodes = inner.iter().map(|pointer| {
            let links = [bdd.low_link_of(*pointer), bdd.high_link_of(*pointer)];
            (ConditionId::new(order[bdd.var_of(*pointer).to_index()]), links.map(|link| branches[link.to_index()]))
        });
        Ok(Self { nodes: nodes.collect(), root: branches[bdd.root_pointer().to_index()], shape })
    }

    /// How many nodes it has, besides the two outcomes.
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    /// Where every path starts.
    #[cfg(feature = "report")]
    pub(crate) fn root(&self) -> Branch {
        self.root
    }

    /// The inner nodes from the top down: the text of the condition that each asks about, then where it leads if that
    /// is false, and if it is true.
    #[cfg(feature = "report")]
    pub(crate) fn nodes(&self) -> impl ExactSizeIterator<Item = (&str, Branch, Branch)> {
        self.nodes.iter().map(|&(id, [low, high])| (self.shape.occurrence(id).text.as_str(), low, high))
    }
}
