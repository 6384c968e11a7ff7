//! Builds a decision's tree as gates, with gates that say what part each condition plays in a test. Together they are
//! its *flow*. They are built from a `Shape`: the decision, with how its conditions are counted and whether its
//! operators short-circuit. There are three parts to play, called *roles*:
//!
//! - A condition is *evaluated* unless an operator short-circuits it.
//! - It *decides* if it is evaluated, and no operator on its path to the root masks it. This is the notion of masking
//!   MC/DC: in `a && b`, a false `a` decides whatever the skipped `b` would have been.
//! - It *flips* the decision if it is evaluated, and changing it alone changes the outcome. This is the Boolean
//!   difference of the decision with respect to it: a false `a` flips `a && b` only if `b` would be true.
//!
//! Like observability in circuit testing, each is found for all conditions in one sweep from the root, so the circuit
//! stays linear in the size of the tree. A *merged* condition, which has several occurrences, needs its two cofactors.
//!
//! `ir/trace.rs` works out the same roles for one test without gates, and replays all that is found with these.

use smallvec::SmallVec;

use super::atoms::BoolSignal;
use crate::ir::{ConditionId, Logic, LogicId, Shape};
use crate::solver::aig::{Circuit, Gate};

/// The gates of one condition.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ConditionFlow {
    pub value: Gate,
    pub defined: Gate,
    pub evaluated: Gate,
    /// The gates that say it decides while it is false, and while it is true.
    decides_as: [Gate; 2],
}

impl ConditionFlow {
    pub(crate) fn decides_as(&self, value: bool) -> Gate {
        self.decides_as[usize::from(value)]
    }
}

/// What the sweep hands down to a node of the tree: when that node is evaluated, and when it decides.
#[derive(Clone, Copy)]
struct Context {
    evaluated: Gate,
    /// Indexed by the node's value. Keeping the two values apart makes each goal a plain conjunction, and gives goals
    /// that are the same (each operand of `&&` deciding as true) the same gate.
    decides_as: [Gate; 2],
}

type NodeGates = SmallVec<[Gate; 16]>;

/// The gates of a decision: its outcome, and the roles of its conditions.
pub(crate) struct Flow {
    pub outcome: Gate,
    conditions: Vec<ConditionFlow>,
    /// For each condition, the gate that says it flips the decision. Few criteria need them, so they are made on first
    /// use.
    flips: Vec<Gate>,
}

impl Flow {
    /// `signals` has the gates of each condition of the shape, in order.
    pub(crate) fn new(circuit: &mut Circuit, shape: &Shape, signals: impl Iterator<Item = BoolSignal>) -> Self {
        let unreached = [Gate::FALSE; 2];
        let mut conditions: Vec<_> = signals
            .map(|BoolSignal { value, defined }| ConditionFlow {
                value,
                defined,
                evaluated: Gate::TRUE,
                decides_as: unreached,
            })
            .collect();
        let logic = &shape.data().logic;
        let values = node_gates(circuit, shape, |id| conditions[id.index()].value, &[]);
        let value = |node: LogicId| values[node.index()];
        let outcome = values[logic.len() - 1];

        let root = Context { evaluated: Gate::TRUE, decides_as: [!outcome, outcome] };
        let mut contexts = SmallVec::<[Context; 16]>::from_elem(root, logic.len());
        for (index, node) in logic.iter().enumerate().rev() {
            let Context { evaluated, decides_as: [as_false, as_true] } = contexts[index];
            let decides_as = |value: bool| if value { as_true } else { as_false };
            // The context of an operand whose value does not say which outcome it decides, as under `^`.
            let either_way = |circuit: &mut Circuit, passes: Gate, operand: LogicId| {
                let decides = circuit.or(as_false, as_true);
                let decides = circuit.and(decides, passes);
                Context { evaluated, decides_as: [false, true].map(|at| circuit.and(decides, value(operand).is(at))) }
            };
            match *node {
                Logic::Constant(_) => {}
                Logic::Leaf(occurrence) => {
                    let condition = &mut conditions[shape.condition_of(occurrence).index()];
                    (condition.evaluated, condition.decides_as) = (evaluated, [as_false, as_true]);
                }
                Logic::Not(inner) => contexts[inner.index()] = Context { evaluated, decides_as: [as_true, as_false] },
                Logic::Connect(op, left, right) => {
                    let Some((left_at, right_at)) = op.transparent_at() else {
                        contexts[left.index()] = either_way(circuit, Gate::TRUE, left);
                        contexts[right.index()] = either_way(circuit, Gate::TRUE, right);
                        continue;
                    };
                    // An operand is open when it lets the other one through, as a true operand of `&&` does.
                    // If both are open, both decide. Otherwise the operator has its other value, and only an
                    // operand that is not open can decide.
                    let (left_open, right_open) = (value(left).is(left_at), value(right).is(right_at));
                    let (both, one) =
                        (decides_as(op.apply(left_at, right_at)), decides_as(!op.apply(left_at, right_at)));
                    let skips = shape.skips_at(op).is_some();
                    let by_left = circuit.all([one, !left_open, if skips { Gate::TRUE } else { right_open }]);
                    let by_right = circuit.all([one, left_open, !right_open]);
                    let ordered = |at: bool, alone: Gate| if at { [alone, both] } else { [both, alone] };
                    let reached = if skips { circuit.and(evaluated, left_open) } else { evaluated };
                    contexts[left.index()] = Context { evaluated, decides_as: ordered(left_at, by_left) };
                    contexts[right.index()] = Context { evaluated: reached, decides_as: ordered(right_at, by_right) };
                }
                Logic::Select(selector, then, otherwise) => {
                    let passes =
                        if shape.short_circuit { Gate::TRUE } else { circuit.xor(value(then), value(otherwise)) };
                    contexts[selector.index()] = either_way(circuit, passes, selector);
                    for (arm, taken) in [(then, value(selector)), (otherwise, !value(selector))] {
                        contexts[arm.index()] = Context {
                            evaluated: if shape.short_circuit { circuit.and(evaluated, taken) } else { evaluated },
                            decides_as: [false, true].map(|at| circuit.all([decides_as(at), taken, value(arm).is(at)])),
                        };
                    }
                }
            }
        }

        // A merged condition decides where its Boolean difference, the XOR of its two cofactors, is true.
        for merged in shape.ids().filter(|id| shape.condition(*id).merged) {
            let [low, high] = [Gate::FALSE, Gate::TRUE].map(|fixed| {
                let leaf = |id: ConditionId| if id == merged { fixed } else { conditions[id.index()].value };
                node_gates(circuit, shape, leaf, &values)[logic.len() - 1]
            });
            let flips = circuit.xor(low, high);
            let condition = &mut conditions[merged.index()];
            condition.decides_as = [false, true].map(|at| circuit.and(flips, condition.value.is(at)));
        }
        Self { outcome, conditions, flips: Vec::new() }
    }

    pub(crate) fn of(&self, id: ConditionId) -> &ConditionFlow {
        &self.conditions[id.index()]
    }

    pub(crate) fn conditions(&self) -> &[ConditionFlow] {
        &self.conditions
    }

    /// The gate that is true when no evaluated condition is undefined.
    pub(crate) fn safe(&self, circuit: &mut Circuit) -> Gate {
        self.conditions.iter().fold(Gate::TRUE, |safe, condition| {
            let fails = circuit.and(condition.evaluated, !condition.defined);
            circuit.and(safe, !fails)
        })
    }

    /// True when the condition is evaluated and flips the decision.
    pub(crate) fn flips(&mut self, circuit: &mut Circuit, shape: &Shape, id: ConditionId) -> Gate {
        if self.flips.is_empty() {
            self.flips = self.all_flips(circuit, shape);
        }
        self.flips[id.index()]
    }

    /// Whether any question has asked about flipping.
    pub(crate) fn has_flips(&self) -> bool {
        !self.flips.is_empty()
    }

    /// Sweeps from the root. A change passes an operator if the other operand may have the value that lets it through.
    fn all_flips(&self, circuit: &mut Circuit, shape: &Shape) -> Vec<Gate> {
        let logic = &shape.data().logic;
        let may_be = self.possible_values(circuit, shape);
        let may_be = |node: LogicId, value: bool| may_be[node.index()][usize::from(value)];
        let mut flips = vec![Gate::FALSE; self.conditions.len()];
        let mut contexts = vec![Gate::TRUE; logic.len()];
        for (index, node) in logic.iter().enumerate().rev() {
            let context = contexts[index];
            let mut pass =
                |circuit: &mut Circuit, child: LogicId, when| contexts[child.index()] = circuit.and(context, when);
            match *node {
                Logic::Constant(_) => {}
                Logic::Leaf(occurrence) => {
                    let id = shape.condition_of(occurrence);
                    let condition = self.of(id);
                    flips[id.index()] = if shape.condition(id).merged {
                        circuit.any(condition.decides_as)
                    } else {
                        circuit.and(condition.evaluated, context)
                    };
                }
                Logic::Not(inner) => pass(circuit, inner, Gate::TRUE),
                Logic::Connect(op, left, right) => {
                    pass(circuit, left, op.transparent_at().map_or(Gate::TRUE, |(_, at)| may_be(right, at)));
                    pass(circuit, right, op.transparent_at().map_or(Gate::TRUE, |(at, _)| may_be(left, at)));
                }
                Logic::Select(selector, then, otherwise) => {
                    let ways = [false, true].map(|at| circuit.and(may_be(then, at), may_be(otherwise, !at)));
                    let arms_differ = circuit.any(ways);
                    pass(circuit, selector, arms_differ);
                    pass(circuit, then, may_be(selector, true));
                    pass(circuit, otherwise, may_be(selector, false));
                }
            }
        }
        flips
    }

    /// For each node, whether it may be false and whether it may be true. This is a dual-rail encoding of three-valued
    /// logic, in which an undefined condition may be either.
    fn possible_values(&self, circuit: &mut Circuit, shape: &Shape) -> Vec<[Gate; 2]> {
        let mut nodes: Vec<[Gate; 2]> = Vec::with_capacity(shape.data().logic.len());
        for node in &shape.data().logic {
            let may_be = |node: LogicId, value: bool| nodes[node.index()][usize::from(value)];
            let branch = |circuit: &mut Circuit, selector: LogicId, then: Gate, otherwise: Gate| {
                let ways = [circuit.and(may_be(selector, true), then), circuit.and(may_be(selector, false), otherwise)];
                circuit.any(ways)
            };
            nodes.push([false, true].map(|wanted| match *node {
                Logic::Constant(constant) => Gate::constant(constant == wanted),
                Logic::Leaf(occurrence) => {
                    let condition = self.of(shape.condition_of(occurrence));
                    circuit.or(condition.value.is(wanted), !condition.defined)
                }
                Logic::Not(inner) => may_be(inner, !wanted),
                Logic::Connect(op, left, right) => match op.transparent_at() {
                    Some((a, b)) if op.apply(a, b) == wanted => circuit.and(may_be(left, a), may_be(right, b)),
                    Some((a, b)) => circuit.or(may_be(left, !a), may_be(right, !b)),
                    None => {
                        let with_true = op.apply(true, true) == wanted;
                        branch(circuit, left, may_be(right, with_true), may_be(right, !with_true))
                    }
                },
                Logic::Select(selector, then, otherwise) => {
                    branch(circuit, selector, may_be(then, wanted), may_be(otherwise, wanted))
                }
            }));
        }
        nodes
    }
}

/// The gate of each node of the decision's tree, given those of the conditions. The root's is last.
///
/// `earlier` is the result of another call, or empty. A node whose operands are as they were there keeps its gate, so a
/// cofactor costs only the nodes above the condition that is fixed.
pub(crate) fn node_gates(
    circuit: &mut Circuit,
    shape: &Shape,
    leaf: impl Fn(ConditionId) -> Gate,
    earlier: &[Gate],
) -> NodeGates {
    let mut gates = NodeGates::with_capacity(shape.data().logic.len());
    for (index, node) in shape.data().logic.iter().enumerate() {
        let gate = |node: LogicId| gates[node.index()];
        let unchanged = |nodes: &[LogicId]| nodes.iter().all(|node| earlier.get(node.index()) == Some(&gate(*node)));
        gates.push(match *node {
            Logic::Constant(constant) => Gate::constant(constant),
            Logic::Leaf(occurrence) => leaf(shape.condition_of(occurrence)),
            Logic::Not(inner) => !gate(inner),
            Logic::Connect(_, a, b) if unchanged(&[a, b]) => earlier[index],
            Logic::Select(a, b, c) if unchanged(&[a, b, c]) => earlier[index],
            Logic::Connect(op, left, right) => circuit.connect(op, gate(left), gate(right)),
            Logic::Select(selector, then, otherwise) => circuit.mux(gate(selector), gate(then), gate(otherwise)),
        });
    }
    gates
}
