//! Terms that are true when an obligation is met. `survey` and `effects` judge the same things without them.

use hashbrown::HashMap;

use super::dialects::Encoding;
use super::image::Image;
use super::network::Network;
use super::survey::Survey;
use crate::ir::program::{Kind, Site};
use crate::ir::{self, ConditionId, Op, Pair, Relation, Role, Single, Sort, TermId};
use crate::solver::{BoolSignal, Circuit, Flow, Gate, Node};

pub(super) struct Watch<'s> {
    survey: &'s Survey<'s>,
    pub network: Network,
    pub image: Image<'s>,
    /// The logic of the decisions, whose inputs are terms.
    circuit: Circuit,
    /// The term for each node of the circuit, as far as they have been made.
    terms: Vec<TermId>,
    flows: HashMap<usize, Flow>,
    /// For a term, the flag that holds its value from the last restart.
    captures: HashMap<TermId, TermId>,
}

/// Where effects go, if at each step the run may name cells whose values will be observed later.
pub(super) struct Paths {
    /// For each node of each equation, whether an effect on it reaches an observed variable or a named cell.
    live: Vec<Vec<TermId>>,
    /// Each cell that was named has passed its effect on, and none is named at this step.
    pub are_complete: TermId,
    /// For each cell, the choice that names it, and whether an effect on its present value goes on.
    pub prophecies: Vec<(TermId, TermId)>,
}

impl Paths {
    pub(super) fn is_live(&self, site: Site) -> TermId {
        self.live[site.equation][site.node]
    }
}

impl<'s> Watch<'s> {
    /// It fails if the encoding's grid cannot hold the program's constants.
    pub(super) fn new(survey: &'s Survey<'s>, encoding: &Encoding) -> Option<Self> {
        let mut network = Network::new();
        let (image, terms) = (Image::new(&mut network, survey.machine, None, encoding)?, vec![network.constant(false)]);
        let (flows, captures) = Default::default();
        Some(Self { survey, network, image, circuit: Circuit::hashed(), terms, flows, captures })
    }

    /// Whether control reaches the subject.
    pub(super) fn reaches(&mut self, subject: usize) -> TermId {
        let guard = &self.survey.subjects[subject].decision.guard;
        let guard: Vec<_> = guard.iter().map(|&(term, value)| self.network.has(self.image.term(term), value)).collect();
        self.network.all(guard)
    }

    /// Whether this step meets the requirement.
    pub(super) fn meets(&mut self, subject: usize, requirement: &Single) -> TermId {
        let shape = &self.survey.subjects[subject].shape;
        let logic = self.logic(subject, |flow, circuit| {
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
                _ => unreachable!("the criteria of programs have no other needs"),
            };
            let safe = flow.safe(circuit);
            circuit.and(safe, met)
        });
        let reads = match *requirement {
            Single::InRange { condition, range, .. } => shape.comparison(condition).map(|comparison| {
                if let Op::Compare(_, left, right) = self.survey.machine.terms[shape.condition(condition).term].op
                    && comparison.floats
                    && self.image.scale.is_some()
                {
                    // Exact reals have no neighbours, so only the side is asked for.
                    let relation = if range == comparison.equal {
                        Relation::Equal
                    } else if range.intersect(comparison.greater()).is_empty() {
                        Relation::Less
                    } else {
                        Relation::Greater
                    };
                    return self
                        .network
                        .term(Op::Compare(relation, self.image.term(left), self.image.term(right)), Sort::Bool);
                }
                let ir::Quantity { left, right } = comparison.quantity;
                let subject = ir::Quantity { left: self.image.term(left), right: right.map(|it| self.image.term(it)) };
                self.network.reads(subject, range)
            }),
            _ => None,
        };
        let reaches = self.reaches(subject);
        self.network.all([reaches, logic].into_iter().chain(reads))
    }

    /// Whether the step at the last restart and this one are such a pair.
    pub(super) fn meets_pair(&mut self, subject: usize, pair: &Pair) -> TermId {
        if self.network.truth(self.network.restart).is_some() {
            self.network.restart = self.network.choice();
        }
        let [high, low] = [true, false].map(|value| self.meets(subject, &pair.half(value)));
        let outcome = self.logic(subject, |flow, _| flow.outcome);
        let earlier_outcome = self.captured(outcome);
        let mut demands = vec![self.captured(high), low, self.network.differ(earlier_outcome, outcome)];
        for other in self.survey.subjects[subject].shape.ids().filter(|other| pair.keeps_equal(*other)) {
            let evaluated = self.logic(subject, |flow, _| flow.of(other).evaluated);
            let value = self.logic(subject, |flow, _| flow.of(other).value);
            let [was_evaluated, earlier_value] = [evaluated, value].map(|term| self.captured(term));
            let differs = self.network.differ(earlier_value, value);
            let clashes = self.network.all([was_evaluated, evaluated, differs]);
            demands.push(self.network.not(clashes));
        }
        self.network.all(demands)
    }

    fn captured(&mut self, term: TermId) -> TermId {
        let network = &mut self.network;
        if network.truth(term).is_some() {
            return term;
        }
        *self.captures.entry(term).or_insert_with(|| {
            let flag = network.flag();
            let next = network.term(Op::Select(network.restart, term, flag), Sort::Bool);
            network.feed(flag, next);
            flag
        })
    }

    /// The term for a gate of the subject's logic.
    fn logic(&mut self, subject: usize, gate: impl FnOnce(&mut Flow, &mut Circuit) -> Gate) -> TermId {
        if !self.flows.contains_key(&subject) {
            let shape = &self.survey.subjects[subject].shape;
            let terms: Vec<TermId> = shape.conditions.iter().map(|condition| self.image.term(condition.term)).collect();
            let signal = |term| {
                let (value, defined) = (self.network.has(term, true), self.network.defined(term));
                BoolSignal { value: self.gate(value), defined: self.gate(defined) }
            };
            let signals: Vec<BoolSignal> = terms.into_iter().map(signal).collect();
            self.flows.insert(subject, Flow::new(&mut self.circuit, shape, signals.into_iter()));
        }
        let gate = gate(self.flows.get_mut(&subject).expect("it was just made"), &mut self.circuit);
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

    fn gate(&mut self, term: TermId) -> Gate {
        self.network.truth(term).map(Gate::constant).unwrap_or_else(|| {
            self.terms.push(term);
            self.circuit.input()
        })
    }

    fn term(&mut self, gate: Gate) -> TermId {
        self.network.is(self.terms[gate.node()], !gate.is_negated())
    }

    /// One backward sweep serves all conditions, because the run says in advance which cells an effect will pass.
    pub(super) fn paths(&mut self) -> Paths {
        let (machine, model) = (self.survey.machine, &self.survey.machine.model);
        self.image.compare_values(&mut self.network);
        let (never, can_matter) = (self.network.constant(false), self.can_matter());
        let mut live_variables = vec![never; model.streams.len()];
        self.survey.observed.iter().for_each(|id| live_variables[id.index()] = self.network.constant(true));
        let (mut live, mut named) = (vec![Vec::new(); model.equations.len()], Vec::new());
        for (position, equation) in model.equations.iter().enumerate().rev() {
            let (tree, target) = (&equation.tree, equation.target);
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
                    operands.iter().map(|it| self.image.term(machine.sites[position][*it])).collect();
                for (index, &operand) in operands.iter().enumerate() {
                    let passes = self.passes(&node.kind, &terms, index);
                    nodes[operand] = self.network.and(nodes[at], passes);
                }
            }
            live[position] = nodes;
        }
        let network = &mut self.network;
        let lost: Vec<TermId> = (named.iter())
            .map(|&(cell, is_named)| {
                let (was_named, is_dead) = (network.flag(), network.not(live_variables[cell.index()]));
                network.feed(was_named, is_named);
                network.and(was_named, is_dead)
            })
            .collect();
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
            Kind::Arrow(first) => network.has(self.image.value(first), position == 1),
            _ => network.constant(false),
        };
        network.not(blocked)
    }

    /// For each variable, whether an observed one reads it, directly or not.
    fn can_matter(&self) -> Vec<bool> {
        let model = &self.survey.machine.model;
        let (definitions, mut matters) = (model.definitions(), vec![false; model.streams.len()]);
        let mut pending = self.survey.observed.clone();
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut matters[id.index()], true) {
                pending.extend(definitions[id.index()].iter().flat_map(|at| model.equations[*at].tree.reads()));
            }
        }
        matters
    }
}
