//! Builds the BDDs of a circuit's gates on demand, caches them, and keeps every operation within a budget of nodes.
//!
//! Each circuit input is one BDD variable, and the order is fixed. The library has no shared node table and no
//! complement edges: each BDD is a value of its own, and a gate's negation is folded into the operation that uses it.

use biodivine_lib_bdd::{Bdd, BddVariable, BddVariableSet, op_function};

use super::order;
use crate::solver::aig::{Circuit, Gate, Node};
use crate::solver::budget::Budget;
use crate::solver::shortfall::Shortfall;

/// The nodes that all cached BDDs may have together, at 12 bytes each.
const KEPT_NODES: u64 = 16_000_000;

/// The nodes that one BDD may have when there is no SAT solver to fall back on.
pub(crate) const LARGEST_ALONE: u64 = 250_000;

/// Overflows lower the limit on one BDD no further than this.
const LEAST_LIMIT: usize = 4_000;

/// The largest product of the sizes of an operation's operands. The library's own limit bounds the result but not the
/// work, which this product does.
const OPERAND_PRODUCT: u64 = 2_000_000_000;

/// The library numbers its variables with 16 bits.
const MOST_VARIABLES: usize = 65_000;

/// A BDD, and whether to take its complement.
type Operand<'b> = (&'b Bdd, bool);

pub(crate) struct BddManager {
    variables: BddVariableSet,
    /// Each circuit input's place in the variable order.
    levels: Vec<usize>,
    /// The BDD of each circuit node that has been needed.
    cache: Vec<Option<Bdd>>,
    /// The most nodes that one BDD may have.
    largest: usize,
    /// The nodes that the cache can still take.
    room: u64,
    budget: Budget,
}

impl BddManager {
    /// `order` lists the inputs from the root down. No BDD may have more than `largest` nodes at the default effort.
    pub(crate) fn new(order: &[usize], largest: u64, budget: &Budget) -> Result<Self, Shortfall> {
        if order.len() > MOST_VARIABLES {
            return Err(Shortfall::Nodes);
        }
        Ok(Self {
            variables: BddVariableSet::new_anonymous(order.len() as u16),
            levels: order::levels(order),
            cache: Vec::new(),
            largest: usize::try_from(budget.scaled(largest)).unwrap_or(usize::MAX),
            room: budget.scaled(KEPT_NODES),
            budget: budget.clone(),
        })
    }

    /// Keeps the cache, and takes the time limit of a later call.
    pub(crate) fn resume(&mut self, budget: &Budget) {
        self.budget = budget.clone();
    }

    pub(crate) fn constant_true(&self) -> Bdd {
        self.variables.mk_true()
    }

    pub(crate) fn variable(&self, input: usize) -> BddVariable {
        BddVariable::from_index(self.levels[input])
    }

    /// The conjunction of `set` and the gate's function.
    pub(crate) fn conjoin(&mut self, circuit: &Circuit, set: &Bdd, gate: Gate) -> Result<Bdd, Shortfall> {
        self.build(circuit, gate)?;
        self.and((set, false), self.operand(gate))
    }

    /// As `conjoin`, for a caller that has no other method. A full cache is emptied. An overflow halves the limit on
    /// one BDD, so that a decision with many hopeless questions does not spend the whole of it on each.
    pub(crate) fn conjoin_alone(&mut self, circuit: &Circuit, set: &Bdd, gate: Gate) -> Result<Bdd, Shortfall> {
        let mut conjoined = self.conjoin(circuit, set, gate);
        if conjoined.is_err() && self.room < self.largest as u64 {
            self.clear();
            conjoined = self.conjoin(circuit, set, gate);
        }
        if matches!(conjoined, Err(Shortfall::Nodes)) && self.largest > LEAST_LIMIT {
            self.largest /= 2;
        }
        conjoined
    }

    /// Quantifies an input existentially. It is computed as `set` or `set` with the input flipped, since the library's
    /// own `exists` takes no limit.
    pub(crate) fn exists(&self, set: &Bdd, input: usize) -> Result<Bdd, Shortfall> {
        self.check_cost(set, set)?;
        let flipped = (set, Some(self.variable(input)));
        Bdd::fused_binary_flip_op_with_limit(self.largest, (set, None), flipped, None, op_function::or)
            .ok_or(Shortfall::Nodes)
    }

    /// Empties the cache.
    pub(crate) fn clear(&mut self) {
        self.cache.clear();
        self.room = self.budget.scaled(KEPT_NODES);
    }

    /// Writes into `point` one model of a satisfiable BDD. From the root down, each input is false if it can be.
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

    /// Caches the BDD of each node in the gate's cone.
    fn build(&mut self, circuit: &Circuit, gate: Gate) -> Result<(), Shortfall> {
        self.cache.resize(circuit.nodes().len(), None);
        let mut pending = vec![gate.node()];
        while let Some(&index) = pending.last() {
            let node = circuit.nodes()[index];
            if self.cache[index].is_some() {
                pending.pop();
            } else if let Some(missing) = node.operands().find(|operand| self.cache[operand.node()].is_none()) {
                pending.push(missing.node());
            } else {
                let bdd = self.combine(node)?;
                self.room = self.room.checked_sub(bdd.size() as u64).ok_or(Shortfall::Nodes)?;
                // A clone has no spare capacity.
                self.cache[index] = Some(bdd.clone());
            }
        }
        Ok(())
    }

    /// The BDD of a node whose operands are cached.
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

    /// The cached BDD of a gate's node, with the gate's sign.
    fn operand(&self, gate: Gate) -> Operand<'_> {
        (self.cache[gate.node()].as_ref().expect("callers build a gate before they use it"), gate.is_negated())
    }

    fn and(&self, left: Operand<'_>, right: Operand<'_>) -> Result<Bdd, Shortfall> {
        self.apply(left, right, op_function::and)
    }

    fn apply(
        &self,
        (left, negate_left): Operand<'_>,
        (right, negate_right): Operand<'_>,
        op: impl Fn(Option<bool>, Option<bool>) -> Option<bool>,
    ) -> Result<Bdd, Shortfall> {
        self.check_cost(left, right)?;
        let negated = |a: Option<bool>, b: Option<bool>| op(a.map(|a| a != negate_left), b.map(|b| b != negate_right));
        Bdd::binary_op_with_limit(self.largest, left, right, negated).ok_or(Shortfall::Nodes)
    }

    /// Fails if the time is up, or an operation on these two could take too long.
    fn check_cost(&self, left: &Bdd, right: &Bdd) -> Result<(), Shortfall> {
        self.budget.check()?;
        let fits = left.size() as u64 * right.size() as u64 <= self.budget.scaled(OPERAND_PRODUCT);
        if fits { Ok(()) } else { Err(Shortfall::Nodes) }
    }
}
