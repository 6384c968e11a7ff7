//! Gates that say when each condition is evaluated, decides and flips. One sweep from the root serves them all.

use smallvec::SmallVec;

use super::atoms::BoolSignal;
use super::circuit::{Circuit, Gate};
use crate::ir::{ConditionId, Logic, LogicId, Shape};

#[derive(Clone, Copy, Debug)]
pub(crate) struct ConditionFlow {
    pub value: Gate,
    pub defined: Gate,
    pub evaluated: Gate,
    /// It decides as false, and as true.
    decides_as: [Gate; 2],
}

impl ConditionFlow {
    pub(crate) fn decides_as(&self, value: bool) -> Gate {
        self.decides_as[usize::from(value)]
    }
}

#[derive(Clone, Copy)]
struct Context {
    evaluated: Gate,
    /// Keeping the two values apart makes each goal a plain conjunction, and gives goals that are the same (each
    /// operand of `&&` deciding as true) the same gate.
    decides_as: [Gate; 2],
}

type NodeGates = SmallVec<[Gate; 16]>;

pub(crate) struct Flow {
    pub outcome: Gate,
    conditions: Vec<ConditionFlow>,
    /// Made on first use.
    flips: Vec<Gate>,
}

impl Flow {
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

    /// True when nothing undefined is evaluated.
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

    pub(crate) fn has_flips(&self) -> bool {
        !self.flips.is_empty()
    }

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

    /// For each node, whether it may be false and whether it may be true, where an undefined condition may be either.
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

/// The value of each node of the tree. A node whose operands are as in `earlier` keeps its gate from there.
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
