//! Runs a program step by step in the plain evaluator, with exact reals.
//!
//! The evaluator computes each real as a float too. Comparisons, `floor` and the values that are shown come from the
//! fractions. The floats say only whether two reals are neighbours, and take over if a fraction outgrows its limit.
//!
//! The state lies in *cells*, each of which keeps a value from one step to the next, as Lustre's `pre` does.

use hashbrown::HashMap;

use super::real::{self, Exact, Real};
use super::{Machine, ProgramDecision};
use crate::ir::{
    ConditionId, Evaluator, Key, KeyRange, KeySet, Number, Op, Shape, TermId, Trace, Val, VarId, Variable, Witness,
};

/// A test of a program: the inputs of each step, from the initial state.
#[derive(Clone, Debug, Default)]
pub struct Sequence {
    pub(crate) name: Option<String>,
    /// Start values of cells that have no initial value. Any other such cell starts at the value of its domain that is
    /// nearest to zero. Cells are matched by name, so a test also serves the program's other structures and its
    /// mutants.
    pub(crate) start: Vec<(Variable, Number)>,
    /// For each step, a value for each of `Machine::inputs`.
    pub(crate) steps: Vec<Vec<Number>>,
}

/// Why a step is not valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum InvalidStep {
    /// The value of this input, or the start value of this cell, is outside its domain.
    Domain(VarId),
    /// The assertion at this position is false or undefined.
    Assertion(usize),
    /// This variable's equation divides by zero.
    Undefined(VarId),
    /// The property at this position divides by zero.
    UndefinedProperty(usize),
    /// The step is valid for all that is known, but this variable needs more than 128 bits.
    TooWide(VarId),
}

impl Machine {
    /// What an input may be, or a cell may start at.
    pub(crate) fn domain(&self, id: VarId) -> KeySet {
        self.model.variable(id).0.domain(self.model.semantics)
    }

    /// The value of a variable's domain that is nearest to zero.
    pub(crate) fn nearest_to_zero(&self, id: VarId) -> Number {
        let domain = self.domain(id);
        let nearest = domain.ranges().iter().map(|range| 0.clamp(range.low, range.high)).min_by_key(|key| key.abs());
        Number::of_key(nearest.unwrap_or(0), self.model.variable(id).0.sort)
    }
}

/// The values of the cells between two steps.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct State {
    /// In the order of `Machine::cells`.
    pub numbers: Vec<Number>,
    /// The exact values of the real cells, or `None` if reals are computed as floats.
    pub reals: Option<HashMap<VarId, Real>>,
}

/// A program in some state, with the values of the last step that it took.
pub(crate) struct Simulator<'m> {
    machine: &'m Machine,
    evaluator: Evaluator<'m>,
    /// By `VarId`: the inputs of the last step, and the state for the next.
    given: Vec<Number>,
    /// What `given` holds in the initial state.
    initial: Vec<Number>,
    /// For each input.
    domains: Vec<KeySet>,
    /// The terms that are not constant.
    varying: Vec<TermId>,
    /// The value of each equation, and the variable that it defines.
    roots: Vec<(TermId, VarId)>,
    /// Whether a test starts with exact reals.
    starts_exact: bool,
    /// The exact values of the real cells, or `None` if reals are computed as floats.
    real_cells: Option<HashMap<VarId, Real>>,
    /// By `TermId`, the exact value of each real that was defined in the last step.
    reals: Vec<Option<Real>>,
}

impl<'m> Simulator<'m> {
    /// A simulator in the initial state, in which each start value is the one nearest to zero.
    pub(crate) fn new(machine: &'m Machine) -> Self {
        let mut simulator = Self::rounding(machine);
        if machine.has_reals() {
            simulator.starts_exact = true;
            simulator.reals = machine.terms.ids().map(|id| machine.reals.get(&id).cloned()).collect();
            simulator.start_reals();
        }
        simulator
    }

    /// As [`new`](Self::new), but reals are computed as `f64`, as compiled code would.
    pub(crate) fn rounding(machine: &'m Machine) -> Self {
        let mut initial = vec![Number::Int(0); machine.model.streams.len()];
        for cell in &machine.cells {
            initial[cell.id.index()] = cell.initial.unwrap_or_else(|| machine.nearest_to_zero(cell.id));
        }
        let (varying, constant): (Vec<_>, Vec<_>) =
            machine.terms.ids().partition(|id| machine.terms[*id].constant.is_none());
        let mut evaluator = Evaluator::new(&machine.terms);
        evaluator.run(constant, &[]);
        let domains = machine.inputs.iter().map(|id| machine.domain(*id)).collect();
        let roots = machine.roots().zip(machine.model.equations.iter().map(|equation| equation.target)).collect();
        Self {
            machine,
            evaluator,
            given: initial.clone(),
            initial,
            domains,
            varying,
            roots,
            starts_exact: false,
            real_cells: None,
            reals: Vec::new(),
        }
    }

    fn start_reals(&mut self) {
        let exact = |id: VarId| match self.given[id.index()] {
            Number::Float(value) => Some((id, real::of_float(value))),
            Number::Int(_) => None,
        };
        self.real_cells = self.starts_exact.then(|| self.machine.cells.iter().filter_map(|it| exact(it.id)).collect());
    }

    /// Whether a real has outgrown its limit since the test began, so that floats have taken over.
    pub(crate) fn has_rounded(&self) -> bool {
        self.starts_exact && self.real_cells.is_none()
    }

    /// Goes back to the initial state. Start values for cells that this program lacks are passed over.
    pub(crate) fn restart(&mut self, start: &[(Variable, Number)]) -> Result<(), InvalidStep> {
        self.given.copy_from_slice(&self.initial);
        let machine = self.machine;
        let model = &self.machine.model;
        for (variable, value) in start {
            let mut open = machine.cells.iter().filter(|cell| cell.initial.is_none());
            let Some(cell) = open.find(|cell| model.variable(cell.id).name() == variable.name()) else { continue };
            if !self.admits(&machine.domain(cell.id), cell.id, *value) {
                return Err(InvalidStep::Domain(cell.id));
            }
            self.given[cell.id.index()] = *value;
        }
        self.start_reals();
        Ok(())
    }

    fn admits(&self, domain: &KeySet, id: VarId, value: Number) -> bool {
        let sort = self.machine.model.variable(id).0.sort;
        matches!(value, Number::Float(_)) == sort.is_float() && domain.contains(value.key(sort))
    }

    /// Takes one step, whose values can then be read. If the step is not valid, the state is as it was.
    pub(crate) fn step(&mut self, inputs: &[Number]) -> Result<(), InvalidStep> {
        let machine = self.machine;
        debug_assert_eq!(inputs.len(), machine.inputs.len());
        for ((id, domain), value) in machine.inputs.iter().zip(&self.domains).zip(inputs) {
            if !self.admits(domain, *id, *value) {
                return Err(InvalidStep::Domain(*id));
            }
            self.given[id.index()] = *value;
        }
        if !self.evaluate_exactly() {
            for (id, value) in self.real_cells.take().into_iter().flatten() {
                self.given[id.index()] = Number::Float(real::nearest(&value));
            }
            self.evaluator.run(self.varying.iter().copied(), &self.given);
        }
        if let Some(broken) = machine.assertions.iter().position(|term| self.truth(*term) != Some(true)) {
            return Err(InvalidStep::Assertion(broken));
        }
        for (term, target) in &self.roots {
            match self.evaluator.value(*term) {
                Val::Undefined => return Err(InvalidStep::Undefined(*target)),
                Val::Wide(_) => return Err(InvalidStep::TooWide(*target)),
                Val::Int(_) | Val::Float(_) => {}
            }
        }
        if let Some(broken) = machine.properties.iter().position(|term| self.truth(*term).is_none()) {
            return Err(InvalidStep::UndefinedProperty(broken));
        }
        for cell in &machine.cells {
            self.given[cell.id.index()] = self.number(cell.next);
            if let Some(cells) = &mut self.real_cells
                && let Some(value) = &self.reals[cell.next.index()]
            {
                cells.insert(cell.id, value.clone());
            }
        }
        Ok(())
    }

    /// Evaluates the step with exact reals, unless there are none or one of them outgrows its limit.
    fn evaluate_exactly(&mut self) -> bool {
        let Some(cells) = &self.real_cells else { return false };
        let terms = &self.machine.terms;
        for &id in &self.varying {
            self.evaluator.run([id], &self.given);
            if !real::is_involved(terms, id) {
                continue;
            }
            let result = match (terms[id].op, self.evaluator.value(id)) {
                (Op::Var(var), Val::Float(value)) => {
                    Some(Exact::Real(cells.get(&var).cloned().unwrap_or_else(|| real::of_float(*value))))
                }
                (op, _) => {
                    let other = |operand| self.evaluator.value(operand).clone();
                    real::apply(op, terms[id].sort, |operand| self.reals[operand.index()].as_ref(), other)
                }
            };
            match result {
                Some(Exact::Real(value)) if !real::is_within_limit(&value) => return false,
                Some(Exact::Real(value)) => self.reals[id.index()] = Some(value),
                Some(Exact::Other(value)) => self.evaluator.set(id, value),
                None => {
                    self.reals[id.index()] = None;
                    self.evaluator.set(id, Val::Undefined);
                }
            }
        }
        true
    }

    /// The state before the next step.
    pub(crate) fn state(&self) -> State {
        let numbers = self.machine.cells.iter().map(|cell| self.given[cell.id.index()]).collect();
        State { numbers, reals: self.real_cells.clone() }
    }

    pub(crate) fn set_state(&mut self, state: &State) {
        for (cell, value) in self.machine.cells.iter().zip(&state.numbers) {
            self.given[cell.id.index()] = *value;
        }
        self.real_cells.clone_from(&state.reals);
    }

    /// The exact value of a real term in the last step, if it is known.
    pub(crate) fn real(&self, term: TermId) -> Option<&Real> {
        self.real_cells.as_ref().and_then(|_| self.reals[term.index()].as_ref())
    }

    /// Every term's value in the last step.
    pub(crate) fn evaluator(&self) -> &Evaluator<'m> {
        &self.evaluator
    }

    pub(crate) fn truth(&self, term: TermId) -> Option<bool> {
        self.evaluator.value(term).truth()
    }

    /// A variable's value in the last step, which was valid. A real is rounded to the nearest float.
    pub(crate) fn value(&self, id: VarId) -> Number {
        let term = self.machine.values[id.index()];
        self.real(term).map_or_else(|| self.number(term), |value| Number::Float(real::nearest(value)))
    }

    fn number(&self, term: TermId) -> Number {
        match *self.evaluator.value(term) {
            Val::Int(value) => Number::Int(value),
            Val::Float(value) => Number::Float(value),
            // A valid step gives no variable such a value.
            Val::Undefined | Val::Wide(_) => Number::Int(0),
        }
    }

    /// What the last step shows about a decision, if control reached it. The witness has no inputs.
    pub(crate) fn witness(&self, decision: &ProgramDecision, shape: &Shape) -> Option<Witness> {
        if !decision.guard.iter().all(|(term, value)| self.truth(*term) == Some(*value)) {
            return None;
        }
        let trace = Trace::new(shape, |id| self.truth(shape.condition(id).term)).ok()?;
        let quantity_values =
            shape.comparisons().iter().zip(shape.ids()).map(|(_, id)| self.quantity_value(shape, id)).collect();
        Some(Witness { quantity_values, ..Witness::of_trace(trace) })
    }

    /// How a comparison's operands stand to each other, for the boundary criteria. The floats give the distance, and
    /// the exact fractions say which is the greater.
    fn quantity_value(&self, shape: &Shape, condition: ConditionId) -> Key {
        let Some(comparison) = shape.comparison(condition) else { return 0 };
        let value = self.evaluator.quantity_value(comparison.quantity);
        let Op::Compare(_, left, right) = self.machine.terms[shape.condition(condition).term].op else {
            return value;
        };
        let (Some(left), Some(right)) = (self.real(left), self.real(right)) else { return value };
        if left == right {
            comparison.equal.low
        } else if comparison.apart(left > right, 1, None).intersect(KeyRange::point(value)).is_empty() {
            // The floats put them on the wrong sides. They count as two steps apart, so that they do not pass for
            // neighbours.
            comparison.apart(left > right, 2, Some(2)).low
        } else {
            value
        }
    }
}
