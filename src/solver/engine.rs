//! Finds inputs that make given gates true, or proves that there are none.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::atoms::{Atoms, BoolSignal};
use super::budget::{Budget, Shortfall};
use super::circuit::{Circuit, Gate, Node};
use super::flow::Flow;
use super::points::PointGates;
use super::space::{Layout, Space};
use super::theory::{Answer, Constraint, Domain, Theory};
use crate::ir::{
    ConditionId, KeyRange, KeySet, Number, Pair, Quantity, Requirement, Role, Shape, Single, TermId, Trace, VarId,
};

/// Lemmas that one question may learn.
const LEMMAS: u64 = 5_000;

/// After this many, half of the wishes are given up: they are what keeps leading to choices that no input gives.
const LEMMAS_PER_WISH_LIST: u64 = 24;

/// Choices of atoms that the theory may fail to decide before the question is given up.
const DETOURS: usize = 12;

/// Inputs, or a proof that there are none, or neither.
pub(crate) type SearchResult<T = Vec<Number>> = Result<Option<T>, Shortfall>;

/// Circuit inputs that turn parts of the problem on. With all of them true, the problem is the real one.
pub(crate) struct Selectors {
    /// While one is false, its condition is a free Boolean.
    pub conditions: Vec<Gate>,
    pub assumptions: Vec<Gate>,
    /// While it is false, an undefined condition may be evaluated, and has either value.
    pub ban_on_undefined: Gate,
}

/// What the theory says of one choice of atoms.
pub(super) enum Realised {
    Inputs(Vec<Number>),
    /// No input gives it, and a new lemma says so.
    Excluded,
    /// The gate is true at this choice.
    Undecided(Gate, Shortfall),
}

pub(crate) struct Engine<'d> {
    pub shape: &'d Shape,
    pub budget: &'d Budget,
    pub circuit: Circuit,
    pub flow: Flow,
    /// The assumptions hold.
    pub allowed: Gate,
    /// The assumptions hold, and nothing undefined is evaluated.
    pub valid: Gate,
    pub(super) atoms: Atoms,
    /// Facts about the atoms that hold for every input.
    pub(super) lemmas: Vec<Gate>,
    /// `valid` and all lemmas.
    pub(super) known: Gate,
    theory: Theory<'d>,
    space: Space<'d>,
    idle_inputs: Vec<Number>,
    /// For each condition, the gates that say it is not evaluated as true, and not as false. Made on first use.
    agreements: Vec<[Gate; 2]>,
    points: PointGates,
    /// For each condition, whether it has its real meaning. Empty without switches.
    is_real: Vec<Gate>,
    /// The value of each circuit node at the chosen point.
    values: Vec<bool>,
    justified: Vec<bool>,
    pending: Vec<Gate>,
    /// The atoms that justify the chosen point, and what each says.
    literals: SmallVec<[Gate; 8]>,
    constraints: Vec<Constraint>,
}

/// The readings that the requirements ask about.
pub(crate) fn probes<'n>(
    shape: &Shape,
    requirements: impl IntoIterator<Item = &'n Requirement>,
) -> impl Iterator<Item = (Quantity, KeyRange)> {
    requirements.into_iter().filter_map(|requirement| match requirement {
        Requirement::Single(Single::InRange { condition, range, .. }) => {
            Some((shape.comparison(*condition)?.quantity, *range))
        }
        _ => None,
    })
}

impl<'d> Engine<'d> {
    /// An engine that can answer questions about these requirements, and about any that read no gauge.
    pub(crate) fn new<'n>(
        shape: &'d Shape,
        requirements: impl IntoIterator<Item = &'n Requirement>,
        budget: &'d Budget,
    ) -> Self {
        let data = shape.data();
        Self::within(shape, requirements, data.variables.iter().map(|each| each.0.domain(data.semantics)), budget)
    }

    /// As `new`, but the variables have these domains.
    pub(crate) fn within<'n>(
        shape: &'d Shape,
        requirements: impl IntoIterator<Item = &'n Requirement>,
        domains: impl Iterator<Item = KeySet>,
        budget: &'d Budget,
    ) -> Self {
        Self::probing(shape, probes(shape, requirements), domains, budget)
    }

    pub(super) fn probing(
        shape: &'d Shape,
        probes: impl Iterator<Item = (Quantity, KeyRange)>,
        domains: impl Iterator<Item = KeySet>,
        budget: &'d Budget,
    ) -> Self {
        let data = shape.data();
        let domains = domains.zip(&data.variables).map(|(keys, variable)| Domain { sort: variable.0.sort, keys });
        let mut theory = Theory::new(&data.terms, domains.collect(), budget);
        let mut circuit = Circuit::new();
        let conditions = || shape.conditions.iter().map(|condition| condition.term);
        let roots = conditions().chain(data.assumptions.iter().map(|assumption| assumption.term));
        let roots = roots.chain(shape.mutants.iter().copied());
        let atoms = Atoms::new(&mut circuit, &mut theory, &data.terms, roots, probes);
        let flow = Flow::new(&mut circuit, shape, conditions().map(|term| atoms.signal(term)));
        let signals = data.assumptions.iter().map(|assumption| atoms.signal(assumption.term));
        let allowed = circuit.all(signals.flat_map(|signal| [signal.defined, signal.value]));
        let safe = flow.safe(&mut circuit);
        let valid = circuit.and(safe, allowed);
        let idle_inputs = (0..data.variables.len()).map(|index| theory.idle_value(VarId::new(index))).collect();
        Self {
            shape,
            budget,
            circuit,
            flow,
            allowed,
            valid,
            atoms,
            lemmas: Vec::new(),
            known: valid,
            theory,
            space: Space::new(budget),
            idle_inputs,
            agreements: Vec::new(),
            points: PointGates::default(),
            is_real: Vec::new(),
            values: Vec::with_capacity(64),
            justified: Vec::with_capacity(64),
            pending: Vec::with_capacity(16),
            literals: SmallVec::new(),
            constraints: Vec::with_capacity(4),
        }
    }

    /// Makes each condition, each assumption and the ban on undefined behaviour optional. No question may have been
    /// asked yet.
    pub(crate) fn add_selectors(&mut self) -> Selectors {
        let circuit = &mut self.circuit;
        let mut switches =
            Selectors { conditions: Vec::new(), assumptions: Vec::new(), ban_on_undefined: circuit.input() };
        let mut signals = Vec::new();
        for real in self.flow.conditions() {
            let (switch, free) = (circuit.input(), circuit.input());
            let is_real = circuit.and(switch, real.defined);
            let fails = circuit.all([switches.ban_on_undefined, switch, !real.defined]);
            signals.push(BoolSignal { value: circuit.mux(is_real, real.value, free), defined: !fails });
            switches.conditions.push(switch);
            self.is_real.push(is_real);
        }
        self.flow = Flow::new(circuit, self.shape, signals.into_iter());
        self.allowed = Gate::TRUE;
        for assumption in &self.shape.data().assumptions {
            let (switch, signal) = (circuit.input(), self.atoms.signal(assumption.term));
            let excused = circuit.or(signal.value, !signal.defined);
            let fails = circuit.and(switches.ban_on_undefined, !signal.defined);
            let holds = circuit.and(excused, !fails);
            let holds = circuit.or(!switch, holds);
            self.allowed = circuit.and(self.allowed, holds);
            switches.assumptions.push(switch);
        }
        let safe = self.flow.safe(circuit);
        self.valid = circuit.and(safe, self.allowed);
        self.known = self.valid;
        switches
    }

    /// Lets inputs that evaluate something undefined count as tests too.
    pub(crate) fn lift_ban_on_undefined(&mut self) {
        self.valid = self.allowed;
        self.known = self.circuit.all(self.lemmas.iter().copied().chain([self.allowed]));
    }

    /// The gate that is true in the tests that meet the requirement.
    pub(crate) fn gate(&mut self, requirement: &Single) -> Gate {
        match *requirement {
            Single::Outcome(outcome) => self.flow.outcome.is(outcome),
            Single::Value { condition, role: Role::Decides, value } => self.flow.of(condition).decides_as(value),
            Single::Value { condition, role, value } => {
                let role = self.role(condition, role);
                self.circuit.and(role, self.flow.of(condition).value.is(value))
            }
            Single::InRange { condition, role, range } => {
                let role = self.role(condition, role);
                let comparison = self.shape.comparison(condition);
                let reads = comparison.map_or(Gate::FALSE, |comparison| self.atoms.gate(comparison.quantity, range));
                let reads = self.is_real.get(condition.index()).map_or(reads, |real| self.circuit.or(reads, !*real));
                self.circuit.and(role, reads)
            }
            Single::Point(ref point) => self.points.gate(&mut self.circuit, &self.flow, point),
            Single::Vector(ref values) => {
                let flow = &self.flow;
                self.circuit.all(values.iter().flat_map(|&(id, at)| [flow.of(id).evaluated, flow.of(id).value.is(at)]))
            }
            Single::Differs(mutant) => {
                let mutant = self.atoms.signal(self.shape.mutants[mutant]);
                let differs = self.circuit.xor(mutant.value, self.flow.outcome);
                self.circuit.or(!mutant.defined, differs)
            }
        }
    }

    /// The value of one of the shape's mutants, where it is defined.
    pub(crate) fn value(&self, mutant: TermId) -> Gate {
        self.atoms.signal(mutant).value
    }

    pub(crate) fn role(&mut self, condition: ConditionId, role: Role) -> Gate {
        let gates = *self.flow.of(condition);
        match role {
            Role::Evaluated => gates.evaluated,
            Role::Decides => self.circuit.or(gates.decides_as(false), gates.decides_as(true)),
            Role::Flips => self.flow.flips(&mut self.circuit, self.shape, condition),
        }
    }

    /// Gates that are all true in the tests with the same condition vector as this one.
    pub(crate) fn same_vector(&self, trace: &Trace) -> Vec<Gate> {
        trace.shown().map(|(id, value)| self.flow.of(id).value.is(value)).collect()
    }

    /// Gates that are all true in the tests that make a pair with this one, which is its half `side`.
    pub(crate) fn partners(&mut self, pair: &Pair, side: bool, trace: &Trace) -> Vec<Gate> {
        if self.agreements.is_empty() {
            let agreements = self.flow.conditions().iter().map(|condition| {
                [false, true].map(|value| self.circuit.or(!condition.evaluated, condition.value.is(value)))
            });
            self.agreements = agreements.collect();
        }
        let held = trace.shown().filter(|(id, _)| pair.keeps_equal(*id));
        [self.gate(&pair.half(!side)), self.flow.outcome.is(!trace.outcome)]
            .into_iter()
            .chain(held.map(|(id, value)| self.agreements[id.index()][usize::from(value)]))
            .collect()
    }

    /// How often the theory has refuted a choice of atoms.
    pub(crate) fn lemma_count(&self) -> usize {
        self.lemmas.len()
    }

    /// A range that holds every value of the term.
    pub(crate) fn bounds(&mut self, term: TermId) -> Option<KeyRange> {
        let mut readings = self.theory.quantity_values(Quantity::of(term));
        readings.keep(KeyRange::ORDERED);
        Some(KeyRange::new(readings.ranges().first()?.low, readings.ranges().last()?.high))
    }

    /// Starts a region that holds every test in which the gates are true. It may hold more, so only "false" is proved.
    pub(crate) fn open(&mut self, gates: &[Gate]) -> Result<bool, Shortfall> {
        let roots = [self.flow.outcome, self.allowed];
        self.space.open(Layout { circuit: &self.circuit, groups: self.atoms.groups(), roots }, self.known, gates)
    }

    /// Whether it is proved that the gate is false throughout the open region.
    pub(crate) fn excludes(&mut self, gate: Gate) -> bool {
        self.space.admits(&self.circuit, gate, false) == Ok(false)
    }

    /// A test in which all of `required` are true, and of `wanted`, taken in order, each that still can be.
    pub(crate) fn find(&mut self, required: &[Gate], mut wanted: &[Gate]) -> SearchResult {
        let mut gates = Cow::Borrowed(required);
        let mut doubt = None;
        for round in 0..=self.budget.scaled(LEMMAS) {
            if round > 0 && round.is_multiple_of(LEMMAS_PER_WISH_LIST) {
                wanted = &wanted[..wanted.len() / 2];
            }
            if !self.open(&gates)? {
                return doubt.map_or(Ok(None), Err);
            }
            for gate in wanted {
                // A wish that is too hard to decide is simply not granted.
                if self.space.admits(&self.circuit, *gate, true).is_err() {
                    break;
                }
            }
            self.pending.clear();
            self.pending.push(self.valid);
            self.space.gates()[1..].iter().rev().for_each(|gate| self.pending.push(*gate));
            if self.flow.has_flips() {
                self.prefer_defined();
            }
            self.space.pick(&self.circuit, &mut self.values);
            match self.realise_pending(false) {
                Realised::Inputs(inputs) => return Ok(Some(inputs)),
                Realised::Excluded if self.lemmas.len().is_multiple_of(64) => self.budget.check()?,
                Realised::Excluded => {}
                Realised::Undecided(..) if !wanted.is_empty() => wanted = &[],
                Realised::Undecided(_, shortfall) if gates.len() >= required.len() + DETOURS => return Err(shortfall),
                Realised::Undecided(choice, shortfall) => {
                    gates.to_mut().push(!choice);
                    doubt = Some(shortfall);
                }
            }
        }
        Err(Shortfall::Search)
    }

    /// An undefined condition that is skipped lets another flip, but a test should not rest on that if it need not.
    fn prefer_defined(&mut self) {
        for condition in self.flow.conditions().iter().filter(|condition| condition.defined != Gate::TRUE) {
            if self.space.admits(&self.circuit, condition.defined, true).is_err() {
                break;
            }
        }
    }

    /// Makes `point` the choice of atoms that `realise` works on.
    pub(super) fn choose(&mut self, point: &[bool]) {
        self.circuit.simulate(|input| point[input], &mut self.values);
    }

    /// Looks for a valid test in which those of `gates` that are true at the chosen point are true, and which, if
    /// asked, has the point's condition vector.
    pub(super) fn realise(&mut self, gates: &[Gate], whole_vector: bool) -> Realised {
        self.pending.clear();
        self.pending.push(self.valid);
        self.pending.extend(gates.iter().rev().filter(|gate| self.values[gate.node()] != gate.is_negated()));
        self.realise_pending(whole_vector)
    }

    fn realise_pending(&mut self, whole_vector: bool) -> Realised {
        self.justify(whole_vector);
        let mut inputs = self.idle_inputs.clone();
        match self.theory.solve(&self.constraints, &mut inputs) {
            Answer::Satisfied => {
                // A C function's floats may be NaN although nobody has asked for tests with it.
                if self.shape.data().provenance.is_some() {
                    self.theory.prefer_finite(&self.constraints, &mut inputs);
                }
                Realised::Inputs(inputs)
            }
            Answer::Refuted(core) => {
                let lemma = !self.circuit.all(core.into_iter().map(|position| self.literals[position]));
                self.lemmas.push(lemma);
                self.known = self.circuit.and(self.known, lemma);
                Realised::Excluded
            }
            Answer::Unknown(shortfall) => {
                Realised::Undecided(self.circuit.all(self.literals.iter().copied()), shortfall)
            }
        }
    }

    /// Lists atoms, with the values that they have at the chosen point, that are enough to make the pending gates true.
    fn justify(&mut self, whole_vector: bool) {
        let values = &self.values[..];
        let value = |gate: Gate| values[gate.node()] != gate.is_negated();
        let pending = &mut self.pending;
        if whole_vector {
            let conditions = self.flow.conditions().iter().rev();
            pending.extend(conditions.filter(|condition| value(condition.evaluated)).map(|condition| condition.value));
        }
        self.justified.clear();
        self.justified.resize(self.values.len(), false);
        self.literals.clear();
        self.constraints.clear();
        while let Some(gate) = pending.pop() {
            if std::mem::replace(&mut self.justified[gate.node()], true) {
                continue;
            }
            let literal = gate.is(value(gate));
            if let Some(constraint) = self.atoms.constraint(literal) {
                self.literals.push(literal);
                self.constraints.push(constraint);
                continue;
            }
            match self.circuit.nodes()[gate.node()] {
                Node::False | Node::Input(_) => {}
                // One false operand is enough: one that is justified already, or else the one evaluated first.
                Node::And(a, b) if !value(b) && (value(a) || self.justified[b.node()]) => pending.push(b),
                Node::And(a, _) if !value(a) => pending.push(a),
                Node::And(a, b) | Node::Xor(a, b) => [b, a].into_iter().for_each(|operand| pending.push(operand)),
                Node::Mux(selector, a, b) => pending.extend([if value(selector) { a } else { b }, selector]),
            }
        }
    }
}
