//! Completes a test of one decision to a call of the whole function, and merges calls whose inputs agree.
//!
//! A call is *exact* for a test if its replay reaches the decision with the test's condition values, and is not
//! expected to crash. That must hold for all values of the havoc variables, which stand for what is not modelled.

use super::function::Function;
use super::input::Input;
use super::site::DecisionSite;
use crate::analysis::decision::Test;
use crate::ir::{Number, Shape, Sort, Type, VarId, Witness};
use crate::procedure::prove::{Ending, Extent, Replay, Safety};

/// A new call tries to join this many of the calls so far.
const MERGE_TRIES: usize = 16;

/// Each call holds a value for every term, so a function's tests may be replayed on this many in all. Further tests are marked.
const MOST_REPLAYED_TERMS: usize = 2_000_000;

/// Values for some variables of a symbolic execution, sorted by variable.
pub(super) type Valuation = Vec<(VarId, Number)>;

/// A value for every variable, and what the function does with them.
pub(super) struct ConcreteCall<'f> {
    /// The inputs that tests of decisions have chosen. The others are free to change.
    pub fixed: Valuation,
    /// By the index of the variable.
    pub values: Vec<Number>,
    pub ending: Ending,
    /// The index of the exit that it takes, if that is known.
    pub exit: Option<usize>,
    pub safety: Safety,
    pub replay: Replay<'f>,
}

impl ConcreteCall<'_> {
    /// Whether it may do something undefined, and its ending does not say so.
    fn is_risky(&self) -> bool {
        self.safety.violated.is_some() && self.ending != Ending::Undefined
    }

    /// Its ending, or `Undefined` if it is risky. Endings are ordered from the best to the worst.
    fn worst_ending(&self) -> Ending {
        if self.is_risky() { Ending::Undefined } else { self.ending }
    }

    /// The values of the decision's conditions and compared numbers in this call, if it is known to get there.
    pub(super) fn witness(&self, function: &Function, decision: &DecisionSite, shape: &Shape) -> Option<Witness> {
        if !decision.path_conditions.iter().all(|path| self.replay.holds(*path)) {
            return None;
        }
        let inputs = || decision.variables.iter().map(|id| self.values[id.index()]).collect();
        self.replay.witness(function.execution().site(decision.site), shape, inputs)
    }
}

/// The values that a test of the decision depends on.
pub(super) fn values_read(decision: &DecisionSite, test: &Test) -> Valuation {
    let read = (0..decision.variables.len()).filter(|at| test.read[*at]);
    let mut values: Valuation = read.map(|at| (decision.variables[at], test.inputs[at])).collect();
    values.sort_unstable_by_key(|(id, _)| *id);
    values
}

impl Function {
    /// The call for a test of the decision, if it is exact.
    pub(super) fn exact(&self, decision: &DecisionSite, shape: &Shape, test: &Test) -> Option<ConcreteCall<'_>> {
        if decision.extent != Extent::Whole {
            return None;
        }
        let call = self.call_for(decision, test);
        let witness = call.witness(self, decision, shape).filter(|_| !call.is_risky())?;
        // Relational goals also need the numbers that are compared.
        let has_operands = shape.comparisons().is_empty() || !witness.quantity_values.is_empty();
        (has_operands && witness.trace.shown().eq(test.trace.shown())).then_some(call)
    }

    /// Whether one more test can be replayed after this many.
    pub(super) fn has_room(&self, tests: usize) -> bool {
        tests * self.execution().terms.len() < MOST_REPLAYED_TERMS
    }

    /// The call that has those of the test's values which a caller can set.
    pub(super) fn call_for(&self, decision: &DecisionSite, test: &Test) -> ConcreteCall<'_> {
        let mut fixed = values_read(decision, test);
        fixed.retain(|(id, _)| !self.execution().variables[id.index()].is_havoc());
        self.call(fixed)
    }

    /// Gives the free inputs values with which the function ends well, if all zeros or all ones will do.
    fn call(&self, fixed: Valuation) -> ConcreteCall<'_> {
        let zeros = self.call_with(fixed, 0);
        if zeros.worst_ending() <= Ending::Unknown {
            return zeros;
        }
        let ones = self.call_with(zeros.fixed.clone(), 1);
        if (ones.worst_ending(), ones.is_risky()) < (zeros.worst_ending(), zeros.is_risky()) { ones } else { zeros }
    }

    /// Replays the call that has the `fixed` values, and `filler` for each other variable that can have it.
    fn call_with(&self, fixed: Valuation, filler: i128) -> ConcreteCall<'_> {
        let execution = self.execution();
        let variables = execution.variables.iter().zip(&self.all_decisions().inputs);
        let mut values: Vec<Number> =
            variables.map(|(it, input)| self.free_value(it.sort, input.as_ref(), filler)).collect();
        for &(id, value) in &fixed {
            values[id.index()] = value;
        }
        let replay = Replay::new(execution, &mut values);
        let (ending, exit) = replay.ending();
        ConcreteCall { fixed, values, ending, exit, safety: replay.safety(exit.is_some()), replay }
    }

    /// The value of a variable that no test has chosen: `filler` if it can have that. A pointer is never null.
    fn free_value(&self, sort: Sort, input: Option<&Input>, filler: i128) -> Number {
        let is_restricted = |it: &&Input| it.variable.0.range.is_some() || matches!(it.variable.ty(), Type::Enum(_));
        match (sort, input.filter(is_restricted)) {
            (Sort::Pointer(_), _) => Number::Int(1),
            (Sort::F32 | Sort::F64, _) => Number::Float(filler as f64),
            (_, Some(input)) => {
                let domain = input.variable.0.domain(self.0.unit.target.semantics);
                Number::Int(if domain.contains(filler) { filler } else { domain.ranges()[0].high })
            }
            (_, None) => Number::Int(filler),
        }
    }
}

/// Adds a call to the list, or joins it with one whose fixed inputs agree if the joint call ends no worse.
pub(super) fn merge<'f>(function: &'f Function, calls: &mut Vec<ConcreteCall<'f>>, new: ConcreteCall<'f>) {
    for known in calls.iter_mut().filter(|known| agree(&new.fixed, &known.fixed)).take(MERGE_TRIES) {
        let mut both = [&known.fixed[..], &new.fixed].concat();
        both.sort_by_key(|(id, _)| *id);
        both.dedup_by_key(|(id, _)| *id);
        let tolerated = known.ending.min(new.ending).max(Ending::Unknown);
        let has_values_already = new.fixed.iter().all(|(id, value)| known.values[id.index()] == *value);
        if has_values_already && known.ending <= tolerated {
            known.fixed = both;
            return;
        }
        let joint = function.call(both);
        if joint.ending <= tolerated && !joint.is_risky() {
            *known = joint;
            return;
        }
    }
    calls.push(new);
}

/// Whether no variable has different values in the two.
fn agree(one: &Valuation, other: &Valuation) -> bool {
    let other_value = |id| other.binary_search_by_key(&id, |(id, _)| *id).ok().map(|at| other[at].1);
    one.iter().all(|(id, value)| other_value(*id).is_none_or(|other| other == *value))
}
