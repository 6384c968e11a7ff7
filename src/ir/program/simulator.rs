//! Runs a program step by step in the plain evaluator.

use super::{Machine, ProgramDecision};
use crate::ir::{Evaluator, KeySet, Number, Shape, TermId, Trace, Val, VarId, Variable, Witness};

/// A test of a program: the inputs of each step, from the initial state.
#[derive(Clone, Debug, Default)]
pub struct Sequence {
    pub(crate) name: Option<String>,
    /// Start values of cells that have no initial value; any other such cell starts at `Machine::plain`. Cells are
    /// matched by name, so a test also serves the program's other structures and its mutants.
    pub(crate) start: Vec<(Variable, Number)>,
    /// For each step, a value for each of `Machine::inputs`.
    pub(crate) steps: Vec<Vec<Number>>,
}

/// Why a step is not valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Halt {
    /// The value of this input, or the start value of this cell, is outside its domain.
    Domain(VarId),
    /// The assertion at this position is false or undefined.
    Assertion(usize),
    /// This variable's equation divides by zero.
    Undefined(VarId),
    /// So does the property at this position.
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
    pub(crate) fn plain(&self, id: VarId) -> Number {
        let domain = self.domain(id);
        let nearest = domain.ranges().iter().map(|range| 0.clamp(range.low, range.high)).min_by_key(|key| key.abs());
        Number::of_key(nearest.unwrap_or(0), self.model.variable(id).0.sort)
    }
}

pub(crate) struct Simulator<'m> {
    machine: &'m Machine,
    evaluator: Evaluator<'m>,
    /// By `VarId`: the inputs of the last step, and the state for the next.
    given: Vec<Number>,
    initial: Vec<Number>,
    domains: Vec<KeySet>,
    /// The terms that are not constant.
    varying: Vec<TermId>,
    roots: Vec<(TermId, VarId)>,
}

impl<'m> Simulator<'m> {
    /// In the initial state, with plain start values.
    pub(crate) fn new(machine: &'m Machine) -> Self {
        let mut initial = vec![Number::Int(0); machine.model.streams.len()];
        for cell in &machine.cells {
            initial[cell.id.index()] = cell.initial.unwrap_or_else(|| machine.plain(cell.id));
        }
        let (varying, constant): (Vec<_>, Vec<_>) =
            machine.terms.ids().partition(|id| machine.terms[*id].constant.is_none());
        let mut evaluator = Evaluator::new(&machine.terms);
        evaluator.run(constant, &[]);
        let domains = machine.inputs.iter().map(|id| machine.domain(*id)).collect();
        let roots = machine.roots().zip(machine.model.equations.iter().map(|equation| equation.target)).collect();
        Self { machine, evaluator, given: initial.clone(), initial, domains, varying, roots }
    }

    /// Goes back to the initial state. Start values for cells that this program lacks are passed over.
    pub(crate) fn restart(&mut self, start: &[(Variable, Number)]) -> Result<(), Halt> {
        self.given.copy_from_slice(&self.initial);
        let (machine, model) = (self.machine, &self.machine.model);
        for (variable, value) in start {
            let mut open = machine.cells.iter().filter(|cell| cell.initial.is_none());
            let Some(cell) = open.find(|cell| model.variable(cell.id).name() == variable.name()) else { continue };
            if !self.admits(&machine.domain(cell.id), cell.id, *value) {
                return Err(Halt::Domain(cell.id));
            }
            self.given[cell.id.index()] = *value;
        }
        Ok(())
    }

    fn admits(&self, domain: &KeySet, id: VarId, value: Number) -> bool {
        let sort = self.machine.model.variable(id).0.sort;
        matches!(value, Number::Float(_)) == sort.is_float() && domain.contains(value.key(sort))
    }

    /// Takes one step, whose values can then be read. After a halt, the state is as it was.
    pub(crate) fn step(&mut self, inputs: &[Number]) -> Result<(), Halt> {
        let machine = self.machine;
        debug_assert_eq!(inputs.len(), machine.inputs.len());
        for ((id, domain), value) in machine.inputs.iter().zip(&self.domains).zip(inputs) {
            if !self.admits(domain, *id, *value) {
                return Err(Halt::Domain(*id));
            }
            self.given[id.index()] = *value;
        }
        self.evaluator.run(self.varying.iter().copied(), &self.given);
        if let Some(broken) = machine.assertions.iter().position(|term| self.truth(*term) != Some(true)) {
            return Err(Halt::Assertion(broken));
        }
        for (term, target) in &self.roots {
            match self.evaluator.value(*term) {
                Val::Undefined => return Err(Halt::Undefined(*target)),
                Val::Wide(_) => return Err(Halt::TooWide(*target)),
                Val::Int(_) | Val::Float(_) => {}
            }
        }
        if let Some(broken) = machine.properties.iter().position(|term| self.truth(*term).is_none()) {
            return Err(Halt::UndefinedProperty(broken));
        }
        for cell in &machine.cells {
            self.given[cell.id.index()] = self.number(cell.next);
        }
        Ok(())
    }

    /// The state before the next step, in the order of `Machine::cells`.
    pub(crate) fn state(&self) -> impl Iterator<Item = Number> {
        self.machine.cells.iter().map(|cell| self.given[cell.id.index()])
    }

    pub(crate) fn set_state(&mut self, state: &[Number]) {
        self.machine.cells.iter().zip(state).for_each(|(cell, value)| self.given[cell.id.index()] = *value);
    }

    /// Every term's value in the last step.
    pub(crate) fn evaluator(&self) -> &Evaluator<'m> {
        &self.evaluator
    }

    pub(crate) fn truth(&self, term: TermId) -> Option<bool> {
        self.evaluator.value(term).truth()
    }

    /// A variable's value in the last step, which was valid.
    pub(crate) fn value(&self, id: VarId) -> Number {
        self.number(self.machine.values[id.index()])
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
        let gauges = shape.gauges().iter();
        let readings = gauges.map(|gauge| gauge.map_or(0, |gauge| self.evaluator.reading(gauge.subject))).collect();
        Some(Witness { readings, ..Witness::of_trace(trace) })
    }
}
