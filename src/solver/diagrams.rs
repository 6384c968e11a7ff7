//! The BDDs of a circuit's gates, built on demand under a budget of nodes.

use biodivine_lib_bdd::{Bdd, BddVariable, BddVariableSet, op_function};

use super::budget::{Budget, Shortfall};
use super::circuit::{Circuit, Gate, Node};
use super::order;

/// The nodes of all remembered gates together, at 12 bytes each.
const KEPT_NODES: u64 = 16_000_000;

/// The library's limit bounds an operation's result but not its work, which the product of the sizes does.
const OPERAND_PRODUCT: u64 = 2_000_000_000;

const MOST_VARIABLES: usize = 65_000;

pub(crate) struct Diagrams {
    variables: BddVariableSet,
    levels: Vec<usize>,
    built: Vec<Option<Bdd>>,
    largest: usize,
    room: u64,
    budget: Budget,
}

impl Diagrams {
    /// `order` lists the inputs from the top down. No diagram may have more than `largest` nodes at the default effort.
    pub(crate) fn new(order: &[usize], largest: u64, budget: &Budget) -> Result<Self, Shortfall> {
        if order.len() > MOST_VARIABLES {
            return Err(Shortfall::Nodes);
        }
        Ok(Self {
            variables: BddVariableSet::new_anonymous(order.len() as u16),
            levels: order::levels(order),
            built: Vec::new(),
            largest: usize::try_from(budget.scaled(largest)).unwrap_or(usize::MAX),
            room: budget.scaled(KEPT_NODES),
            budget: budget.clone(),
        })
    }

    /// Goes on under another time limit.
    pub(crate) fn resume(&mut self, budget: &Budget) {
        self.budget = budget.clone();
    }

    pub(crate) fn everything(&self) -> Bdd {
        self.variables.mk_true()
    }

    pub(crate) fn variable(&self, input: usize) -> BddVariable {
        BddVariable::from_index(self.levels[input])
    }

    /// The points of `set` at which the gate is true.
    pub(crate) fn narrow(&mut self, circuit: &Circuit, set: &Bdd, gate: Gate) -> Result<Bdd, Shortfall> {
        self.build(circuit, gate)?;
        self.and((set, false), self.operand(gate))
    }

    /// The points that differ from one of `set` in this input at most.
    pub(crate) fn forget(&self, set: &Bdd, input: usize) -> Result<Bdd, Shortfall> {
        self.admit(set, set)?;
        let flipped = (set, Some(self.variable(input)));
        Bdd::fused_binary_flip_op_with_limit(self.largest, (set, None), flipped, None, op_function::or)
            .ok_or(Shortfall::Nodes)
    }

    /// Frees the remembered gates.
    pub(crate) fn clear(&mut self) {
        self.built.clear();
        self.room = self.budget.scaled(KEPT_NODES);
    }

    /// Writes one point of a set that is not empty, with inputs false where they can be.
    pub(crate) fn pick(&self, set: &Bdd, point: &mut [bool]) {
        let mut at_level = vec![false; self.levels.len()];
        let mut node = set.root_pointer();
        while !node.is_terminal() {
            let high = set.low_link_of(node).is_zero();
            at_level[set.var_of(node).to_index()] = high;
            node = if high { set.high_link_of(node) } else { set.low_link_of(node) };
        }
        point.iter_mut().zip(&self.levels).for_each(|(value, level)| *value = at_level[*level]);
    }

    fn build(&mut self, circuit: &Circuit, gate: Gate) -> Result<(), Shortfall> {
        self.built.resize(circuit.nodes().len(), None);
        let mut pending = vec![gate.node()];
        while let Some(&index) = pending.last() {
            let node = circuit.nodes()[index];
            if self.built[index].is_some() {
                pending.pop();
            } else if let Some(missing) = node.operands().find(|operand| self.built[operand.node()].is_none()) {
                pending.push(missing.node());
            } else {
                let diagram = self.combine(node)?;
                self.room = self.room.checked_sub(diagram.size() as u64).ok_or(Shortfall::Nodes)?;
                // A clone has no spare capacity.
                self.built[index] = Some(diagram.clone());
            }
        }
        Ok(())
    }

    fn combine(&self, node: Node) -> Result<Bdd, Shortfall> {
        match node {
            Node::False => Ok(self.variables.mk_false()),
            Node::Input(input) => Ok(self.variables.mk_var(self.variable(input as usize))),
            Node::And(a, b) => self.and(self.operand(a), self.operand(b)),
            Node::Xor(a, b) => self.apply(self.operand(a), self.operand(b), op_function::xor),
            Node::Mux(selector, then, otherwise) => {
                let then = self.and(self.operand(selector), self.operand(then))?;
                let otherwise = self.and(self.operand(!selector), self.operand(otherwise))?;
                self.apply((&then, false), (&otherwise, false), op_function::or)
            }
        }
    }

    /// A built gate's node, and whether the gate negates it.
    fn operand(&self, gate: Gate) -> (&Bdd, bool) {
        (self.built[gate.node()].as_ref().expect("callers build a gate before they use it"), gate.is_negated())
    }

    fn and(&self, left: (&Bdd, bool), right: (&Bdd, bool)) -> Result<Bdd, Shortfall> {
        self.apply(left, right, op_function::and)
    }

    fn apply(
        &self,
        (left, negate_left): (&Bdd, bool),
        (right, negate_right): (&Bdd, bool),
        op: impl Fn(Option<bool>, Option<bool>) -> Option<bool>,
    ) -> Result<Bdd, Shortfall> {
        self.admit(left, right)?;
        let negated = |a: Option<bool>, b: Option<bool>| op(a.map(|a| a != negate_left), b.map(|b| b != negate_right));
        Bdd::binary_op_with_limit(self.largest, left, right, negated).ok_or(Shortfall::Nodes)
    }

    fn admit(&self, left: &Bdd, right: &Bdd) -> Result<(), Shortfall> {
        self.budget.check()?;
        let fits = left.size() as u64 * right.size() as u64 <= self.budget.scaled(OPERAND_PRODUCT);
        if fits { Ok(()) } else { Err(Shortfall::Nodes) }
    }
}
