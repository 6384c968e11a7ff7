//! Monitors: terms and flags that are added to a program's word-level network, and are true when an obligation is met.
//!
//! They turn each obligation into a goal for the model checker. A *coverpoint* is a decision or a property, named by
//! its position in the coverage model. That model judges the same obligations in the simulator without monitors, so a
//! fault here cannot make a wrong test count.
//!
//! A *requirement* says what one step, or a pair of steps, must do to meet an obligation. A *state cell* is a variable
//! of the program that holds a value from one step to the next.

use hashbrown::HashMap;

use super::coverage_model::CoverageModel;
use super::dialects::ModelEncoding;
use super::instance::Instance;
use super::network::Network;
use crate::ir::program::{Kind, Site};
use crate::ir::{ConditionId, KeyRange, Op, Pair, Quantity, Relation, Role, Shape, Single, Sort, TermId};
use crate::solver::{BoolSignal, Circuit, Flow, Gate, Node};

/// A network that holds the program, and the monitors that have been added so far.
pub(super) struct Monitors<'s> {
    coverage: &'s CoverageModel<'s>,
    pub network: Network,
    pub instance: Instance<'s>,
    /// The Boolean structure of the decisions, which is built as gates and then copied into the network. Its inputs
    /// stand for terms.
    circuit: Circuit,
    /// The term for each node of the circuit, as far as they have been made.
    terms: Vec<TermId>,
    /// By coverpoint, the gates that say when each of its conditions is evaluated and decides the outcome.
    flows: HashMap<usize, Flow>,
    /// For a term, the flag that holds its value from the last restart.
    captures: HashMap<TermId, TermId>,
}

/// The paths on which effects reach observed variables, for observable MC/DC.
///
/// Whether an effect on a state cell will be observed depends on later steps. So each cell has a prophecy input, by
/// which the run *names* it as one whose effect will go on, and the next step checks that it does.
pub(super) struct Paths {
    /// For each node of each equation, whether an effect on it reaches an observed variable or a named cell.
    live: Vec<Vec<TermId>>,
    /// True if every prophecy so far has come true and no cell is named at this step, so that the test may end here.
    pub are_complete: TermId,
    /// For each cell, the input that names it, and the term that says whether an effect on its present value goes on.
    pub prophecies: Vec<(TermId, TermId)>,
}

impl Paths {
    pub(super) fn is_live(&self, site: Site) -> TermId {
        self.live[site.equation][site.node]
    }
}

impl<'s> Monitors<'s> {
    /// A network with the program and no monitors yet. It fails if reals are to be scaled to integers, and the
    /// program's constants do not fit.
    pub(super) fn new(coverage: &'s CoverageModel<'s>, encoding: &ModelEncoding) -> Option<Self> {
        let mut network = Network::new();
        let instance = Instance::new(&mut network, coverage.machine, None, encoding)?;
        let terms = vec![network.constant(false)];

        Some(Self {
            coverage,
            network,
            instance,
            circuit: Circuit::hashed(),
            terms,
            flows: HashMap::new(),
            captures: HashMap::new(),
        })
    }

    /// The term for "control reaches the coverpoint at this step".
    pub(super) fn reaches(&mut self, coverpoint: usize) -> TermId {
        let guard = &self.coverage.coverpoints[coverpoint].decision.guard;
        let guard: Vec<_> =
            guard.iter().map(|&(term, value)| self.network.has(self.instance.term(term), value)).collect();
        self.network.all(guard)
    }

    /// The term for "this step meets the requirement at the coverpoint".
    pub(super) fn meets(&mut self, coverpoint: usize, requirement: &Single) -> TermId {
        let shape = &self.coverage.coverpoints[coverpoint].shape;
        let logic = self.logic(coverpoint, |flow, circuit| {
            let mut role = |condition: ConditionId, role, circuit: &mut Circuit| match role {
                Role::Evaluated => flow.of(condition).evaluated,
                Role::Decides => circuit.or(flow.of(condition).decides_as(false), flow.of(condition).decides_as(true)),
                Role::Flips => flow.flips(circuit, shape, condition),
            };
            let met = match *requirement {
                Single::Outcome(outcome) => flow.outcome.is(outcome),
                Single::Value { condition, role: Role::Decides, value } => flow.of(condition).decides_as(value),
                Single::Value { condition, role: asked, value } => {
                    let has_role = role(condition, asked, circuit);
                    circuit.and(has_role, flow.of(condition).value.is(value))
                }
                Single::InRange { condition, role: asked, .. } => role(condition, asked, circuit),
                _ => unreachable!("the criteria of programs have no other requirements"),
            };
            let safe = flow.safe(circuit);
            circuit.and(safe, met)
        });
        let in_range = match *requirement {
            Single::InRange { condition, range, .. } => self.in_range(shape, condition, range),
            _ => None,
        };
        let reaches = self.reaches(coverpoint);
        self.network.all([reaches, logic].into_iter().chain(in_range))
    }

    /// The term for "the operands of this comparison stand as the range asks", if the condition is a comparison.
    fn in_range(&mut self, shape: &Shape, condition: ConditionId, range: KeyRange) -> Option<TermId> {
        let comparison = shape.comparison(condition)?;
        if let Op::Compare(_, left, right) = self.coverage.machine.terms[shape.condition(condition).term].op
            && comparison.floats
            && self.instance.scale.is_some()
        {
            // Exact reals have no neighbours, so only the side is asked for.
            let relation = if range == comparison.equal {
                Relation::Equal
            } else if range.intersect(comparison.greater()).is_empty() {
                Relation::Less
            } else {
                Relation::Greater
            };
            let compare = Op::Compare(relation, self.instance.term(left), self.instance.term(right));
            return Some(self.network.term(compare, Sort::Bool));
        }
        let Quantity { left, right } = comparison.quantity;
        let quantity = Quantity { left: self.instance.term(left), right: right.map(|it| self.instance.term(it)) };
        Some(self.network.in_range(quantity, range))
    }

    /// The term for "the step at the last restart and this one make the pair". The two halves may lie in different
    /// tests, so the network gets an input that restarts the program, and flags keep the first half's values.
    pub(super) fn meets_pair(&mut self, coverpoint: usize, pair: &Pair) -> TermId {
        if self.network.truth(self.network.restart).is_some() {
            self.network.restart = self.network.choice();
        }
        let [high, low] = [true, false].map(|value| self.meets(coverpoint, &pair.half(value)));
        let outcome = self.logic(coverpoint, |flow, _| flow.outcome);
        let earlier_outcome = self.captured(outcome);
        let mut demands = vec![self.captured(high), low, self.network.differ(earlier_outcome, outcome)];
        for other in self.coverage.coverpoints[coverpoint].shape.ids().filter(|other| pair.keeps_equal(*other)) {
            let evaluated = self.logic(coverpoint, |flow, _| flow.of(other).evaluated);
            let value = self.logic(coverpoint, |flow, _| flow.of(other).value);
            let [was_evaluated, earlier_value] = [evaluated, value].map(|term| self.captured(term));
            let differs = self.network.differ(earlier_value, value);
            let clashes = self.network.all([was_evaluated, evaluated, differs]);
            demands.push(self.network.not(clashes));
        }
        self.network.all(demands)
    }

    /// The value that a Boolean term had at the last restart.
    fn captured(&mut self, term: TermId) -> TermId {
        let network = &mut self.network;
        if network.truth(term).is_some() {
            return term;
        }
        *self.captures.entry(term).or_insert_with(|| {
            let flag = network.flag();
            let next = network.term(Op::Select(network.restart, term, flag), Sort::Bool);
            network.set_next(flag, next);
            flag
        })
    }

    /// Calls `gate` to build a gate over the coverpoint's conditions, and returns that as a term of the network.
    fn logic(&mut self, coverpoint: usize, gate: impl FnOnce(&mut Flow, &mut Circuit) -> Gate) -> TermId {
        if !self.flows.contains_key(&coverpoint) {
            let shape = &self.coverage.coverpoints[coverpoint].shape;
            let terms: Vec<TermId> =
                shape.conditions.iter().map(|condition| self.instance.term(condition.term)).collect();
            let signal = |term| {
                let value = self.network.has(term, true);
                let defined = self.network.defined(term);
                BoolSignal { value: self.gate(value), defined: self.gate(defined) }
            };
            let signals: Vec<BoolSignal> = terms.into_iter().map(signal).collect();
            self.flows.insert(coverpoint, Flow::new(&mut self.circuit, shape, signals.into_iter()));
        }
        let gate = gate(self.flows.get_mut(&coverpoint).expect("it was just made"), &mut self.circuit);
        while let Some(&node) = self.circuit.nodes().get(self.terms.len()) {
            let operands: Vec<TermId> = node.operands().map(|operand| self.term(operand)).collect();
            self.terms.push(match (node, &operands[..]) {
                (Node::And(..), &[a, b]) => self.network.and(a, b),
                (Node::Xor(..), &[a, b]) => self.network.differ(a, b),
                (Node::Mux(..), &[selector, a, b]) => self.network.term(Op::Select(selector, a, b), Sort::Bool),
                _ => unreachable!("an input gets its term when it is made"),
            });
        }
        self.term(gate)
    }

    /// The circuit's input for a Boolean term, or a constant.
    fn gate(&mut self, term: TermId) -> Gate {
        self.network.truth(term).map(Gate::constant).unwrap_or_else(|| {
            self.terms.push(term);
            self.circuit.input()
        })
    }

    fn term(&mut self, gate: Gate) -> TermId {
        self.network.is(self.terms[gate.node()], !gate.is_negated())
    }

    /// Adds the monitors for effects. One backward sweep over the equations serves all conditions.
    pub(super) fn paths(&mut self) -> Paths {
        let machine = self.coverage.machine;
        let model = &self.coverage.machine.model;
        self.instance.compare_values(&mut self.network);
        let never = self.network.constant(false);
        let can_matter = self.can_matter();
        let mut live_variables = vec![never; model.streams.len()];
        for id in &self.coverage.observed {
            live_variables[id.index()] = self.network.constant(true);
        }
        let mut live = vec![Vec::new(); model.equations.len()];
        let mut named = Vec::new();
        for (position, equation) in model.equations.iter().enumerate().rev() {
            let tree = &equation.tree;
            let target = equation.target;
            let mut nodes = vec![never; tree.nodes().len()];
            if !model.is_cell(target) {
                nodes[tree.root()] = live_variables[target.index()];
            } else if can_matter[target.index()] {
                nodes[tree.root()] = self.network.choice();
                named.push((target, nodes[tree.root()]));
            }
            for (at, node) in tree.nodes().iter().enumerate().rev() {
                if let Kind::Read(id) = node.kind {
                    live_variables[id.index()] = self.network.or(live_variables[id.index()], nodes[at]);
                }
                let operands = tree.operands(at);
                let terms: Vec<TermId> =
                    operands.iter().map(|it| self.instance.term(machine.sites[position][*it])).collect();
                for (index, &operand) in operands.iter().enumerate() {
                    let passes = self.passes(&node.kind, &terms, index);
                    nodes[operand] = self.network.and(nodes[at], passes);
                }
            }
            live[position] = nodes;
        }
        let network = &mut self.network;
        // A prophecy fails if a cell was named at the step before, and its effect goes nowhere at this one.
        let mut lost = Vec::new();
        for &(cell, is_named) in &named {
            let was_named = network.flag();
            let is_dead = network.not(live_variables[cell.index()]);
            network.set_next(was_named, is_named);
            lost.push(network.and(was_named, is_dead));
        }
        let is_lost = network.any(lost);
        let was_lost = network.once(is_lost);
        let is_open = network.any(named.iter().map(|(_, is_named)| *is_named).chain([was_lost]));
        let prophecies = named.iter().map(|&(cell, is_named)| (is_named, live_variables[cell.index()])).collect();
        Paths { live, prophecies, are_complete: network.not(is_open) }
    }

    /// Whether an effect on the operand at this position passes the operator.
    fn passes(&mut self, kind: &Kind, operands: &[TermId], position: usize) -> TermId {
        let network = &mut self.network;
        let blocked = match *kind {
            Kind::Connect(op) => match op.transparent_at() {
                Some((_, right)) if position == 0 => network.has(operands[1], !right),
                Some((left, _)) => network.has(operands[0], !left),
                None => network.constant(false),
            },
            Kind::If if position > 0 => return network.has(operands[0], position == 1),
            Kind::If => {
                let differ = network.differ(operands[1], operands[2]);
                let alike = [network.defined(operands[1]), network.defined(operands[2]), network.not(differ)];
                network.all(alike)
            }
            Kind::Arrow(first) => network.has(self.instance.value(first), position == 1),
            _ => network.constant(false),
        };
        network.not(blocked)
    }

    /// For each variable, whether an observed one reads it, directly or not.
    fn can_matter(&self) -> Vec<bool> {
        let model = &self.coverage.machine.model;
        let definitions = model.definitions();
        let mut matters = vec![false; model.streams.len()];
        let mut pending = self.coverage.observed.clone();
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut matters[id.index()], true) {
                pending.extend(definitions[id.index()].iter().flat_map(|at| model.equations[*at].tree.reads()));
            }
        }
        matters
    }
}
