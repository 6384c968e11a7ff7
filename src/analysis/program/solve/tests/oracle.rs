//! Brute force: every reachable state, through the simulator. Effects are followed forwards here, unlike anywhere else.

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::hash::Hash;

use crate::ir::program::{Kind, Machine, Simulator, Site};
use crate::ir::{Number, Requirement, Shape, Sort, Type, Val, Witness};

pub(super) type State = Vec<i128>;

/// Every way to give each of these variables a value of its domain, or zero if that is vast.
fn combinations(machine: &Machine, ids: &[crate::ir::VarId]) -> Vec<Vec<Number>> {
    ids.iter().fold(vec![Vec::new()], |rows, id| {
        let range = machine.domain(*id).ranges()[0];
        let values = if range.high - range.low < 4 { range.low..=range.high } else { 0..=0 };
        rows.iter().flat_map(|row| values.clone().map(|it| [&row[..], &[Number::Int(it)]].concat())).collect()
    })
}

pub(super) struct Stepper<'m> {
    pub machine: &'m Machine,
    pub simulator: Simulator<'m>,
}

impl<'m> Stepper<'m> {
    pub(super) fn new(machine: &'m Machine) -> Self {
        Self { machine, simulator: Simulator::new(machine) }
    }

    pub(super) fn state(&self) -> State {
        self.simulator.state().numbers.iter().map(|value| value.key(Sort::Exact)).collect()
    }

    pub(super) fn starts(&mut self) -> Vec<State> {
        let open: Vec<_> =
            self.machine.cells.iter().filter(|cell| cell.initial.is_none()).map(|cell| cell.id).collect();
        let cells = || open.iter().map(|id| self.machine.model.variable(*id).clone());
        let starts = combinations(self.machine, &open).into_iter().map(|row| cells().zip(row).collect::<Vec<_>>());
        let starts: Vec<_> = starts.collect();
        starts.iter().map(|start| self.simulator.restart(start).map(|()| self.state()).unwrap()).collect()
    }

    pub(super) fn step(&mut self, state: &State, inputs: &[Number]) -> Option<State> {
        let numbers = state.iter().copied().map(Number::Int).collect();
        self.simulator.set_state(&crate::ir::program::State { numbers, reals: None });
        self.simulator.step(inputs).ok().map(|()| self.state())
    }

    pub(super) fn outputs(&self) -> Vec<Number> {
        self.machine.outputs.iter().map(|id| self.simulator.value(*id)).collect()
    }
}

/// The fewest steps after which `step` says that the end is reached. It also gives the nodes that may follow.
pub(super) fn shortest<N: Clone + Eq + Hash>(
    machine: &Machine,
    starts: Vec<N>,
    mut step: impl FnMut(&N, &[Number]) -> (bool, Vec<N>),
) -> Option<usize> {
    let (inputs, mut seen) = (combinations(machine, &machine.inputs), starts.iter().cloned().collect::<HashSet<N>>());
    let mut queue: VecDeque<(N, usize)> = starts.into_iter().map(|node| (node, 1)).collect();
    while let Some((node, length)) = queue.pop_front() {
        for inputs in &inputs {
            let (is_end, next) = step(&node, inputs);
            if is_end {
                return Some(length);
            }
            queue.extend(next.into_iter().filter(|next| seen.insert(next.clone())).map(|next| (next, length + 1)));
        }
    }
    None
}

/// Whether any reachable steps meet the requirement of the decision at this position.
pub(super) fn is_feasible(
    machine: &Machine,
    decision: usize,
    shape: &Shape,
    requirements: &[&Requirement],
) -> Vec<bool> {
    let (mut stepper, mut shown, mut seen) = (Stepper::new(machine), Vec::<Witness>::new(), HashSet::new());
    shortest(machine, stepper.starts(), |state, inputs| {
        let next = stepper.step(state, inputs);
        let witness = next.as_ref().and_then(|_| stepper.simulator.witness(&machine.decisions()[decision], shape));
        shown.extend(witness.filter(|it| seen.insert((it.trace.clone(), it.quantity_values.clone()))));
        (false, next.into_iter().collect())
    });
    let is_met = |requirement: &&Requirement| match requirement {
        Requirement::Single(single) => shown.iter().any(|witness| single.is_met_by(witness)),
        Requirement::Pair(pair) => shown.iter().any(|a| shown.iter().any(|b| pair.is_met_by(&a.trace, &b.trace))),
    };
    requirements.iter().map(is_met).collect()
}

/// Which cells carry the effect after the last step, and whether an output did. It starts at `source`, if anywhere.
fn spread(stepper: &Stepper<'_>, cells: &BTreeSet<usize>, source: Option<Site>) -> (BTreeSet<usize>, bool) {
    let (machine, mut tagged, mut next) = (stepper.machine, cells.clone(), BTreeSet::new());
    for (position, equation) in machine.model.equations.iter().enumerate() {
        let value = |node: usize| stepper.simulator.evaluator().value(machine.sites[position][node]);
        let mut tags: Vec<bool> = Vec::new();
        for (at, node) in equation.tree.nodes().iter().enumerate() {
            let operands = equation.tree.operands(at);
            let (tag, is) = (|at: usize| tags[operands[at]], |at: usize| value(operands[at]).truth() == Some(true));
            let is_open = |at: usize| *value(operands[at]) == Val::Undefined;
            let passed = match node.kind {
                Kind::Read(id) => tagged.contains(&id.index()),
                Kind::Connect(op) => {
                    (tag(0) && (is_open(1) || op.apply(true, is(1)) != op.apply(false, is(1))))
                        || (tag(1) && (is_open(0) || op.apply(is(0), true) != op.apply(is(0), false)))
                }
                Kind::If => {
                    (tag(0) && (is_open(1) || value(operands[1]) != value(operands[2]))) || tag(2 - usize::from(is(0)))
                }
                Kind::Arrow(first) => tag(usize::from(stepper.simulator.value(first) == Number::Int(0))),
                _ => (0..operands.len()).any(tag),
            };
            tags.push(passed || source == Some(Site { equation: position, node: at }));
        }
        if tags[equation.tree.root()] {
            let set = if machine.model.is_cell(equation.target) { &mut next } else { &mut tagged };
            set.insert(equation.target.index());
        }
    }
    (next, machine.outputs.iter().any(|id| tagged.contains(&id.index())))
}

/// The length of a shortest test in which the requirement is met and the effect of its condition reaches an output.
/// With `must_change`, negating the condition at that step must also change an output.
pub(super) fn observes(
    machine: &Machine,
    decision: usize,
    shape: &Shape,
    requirement: &Requirement,
    must_change: bool,
) -> Option<usize> {
    let (Requirement::Single(single), decision) = (requirement, &machine.decisions()[decision]) else { return None };
    let leaf = Site { equation: decision.root.equation, node: decision.leaves[requirement.condition()?.index()] };
    let mut model = machine.model.clone();
    model.assertions.clear();
    let unchecked = Machine::new(model.clone());
    let tree = &mut model.equations[leaf.equation].tree;
    *tree = tree.edited(leaf.node, |tree, node| {
        tree.push(node.kind.clone(), node.ty.clone(), node.line);
        tree.push(Kind::Not, Type::Bool, node.line);
    });
    let negated = Machine::new(model);
    let [mut own, mut unchecked, mut negated] = [machine, &unchecked, &negated].map(Stepper::new);
    // The state, and once the effect has started: the cells that carry it, whether it has arrived, and the state of
    // the run with the negation until that has changed an output.
    type Node = (State, Option<(BTreeSet<usize>, bool, Option<State>)>);
    let starts: Vec<Node> = own.starts().into_iter().map(|state| (state, None)).collect();
    shortest(machine, starts, |(state, effect), inputs| {
        let Some(next) = own.step(state, inputs) else { return (false, Vec::new()) };
        let mut nodes: Vec<Node> = effect.is_none().then(|| (next.clone(), None)).into_iter().collect();
        let ((cells, arrives), has_arrived, faulty, before) = match effect {
            Some((cells, has_arrived, before)) => {
                (spread(&own, cells, None), *has_arrived, &mut unchecked, before.as_ref())
            }
            None if own.simulator.witness(decision, shape).is_some_and(|it| single.is_met_by(&it)) => {
                (spread(&own, &BTreeSet::new(), Some(leaf)), false, &mut negated, must_change.then_some(state))
            }
            None => return (false, nodes),
        };
        let after = match before.map(|before| faulty.step(before, inputs)) {
            Some(None) => return (false, nodes),
            Some(Some(after)) if faulty.outputs() == own.outputs() => Some(after),
            _ => None,
        };
        let is_end = (arrives || has_arrived) && after.is_none();
        nodes.push((next, Some((cells, arrives || has_arrived, after))));
        (is_end, nodes)
    })
}
