//! Evaluates an execution's terms on concrete inputs, in three-valued logic with the havoc variables unknown.
//!
//! A *havoc* variable stands for a value that the symbolic execution did not model. Whatever gets a value here has that
//! value in a real run with those inputs. Each loop is taken to be in its first round.
//!
//! A *site* is one decision in the code, and a *fact* is one conjunct of a path condition. A *witness* is what a test
//! shows of a decision: its outcome, and the value and the effect of each condition.

use super::execution::{CrashRisk, Execution, Site};
use super::facts::{Fact, FactId, FactOrigin, PathCondition};
use crate::ir::{Evaluator, Number, Op, Replayer, Shape, Sort, TermId, Trace, Val, Witness};

/// What a test leads to once the function has got past the decisions that it is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Ending {
    /// The function returns, if those that it calls do.
    Returns,
    /// That depends on something that is not modelled.
    Unknown,
    /// It calls a function that never returns, as a failed `assert` does.
    Stops,
    /// It does something undefined.
    Undefined,
}

impl Ending {
    /// The name in reports, such as `returns`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Returns => "returns",
            Self::Unknown => "unknown",
            Self::Stops => "stops",
            Self::Undefined => "undefined",
        }
    }
}

/// Whether a run avoids the operations that could make it crash.
pub(crate) struct Safety {
    /// The first one that it may get to, and that is not shown to be safe.
    pub violated: Option<CrashRisk>,
    /// The terms that keep it safe from the others. A test must set the inputs that these read.
    pub grounds: Vec<TermId>,
}

pub(crate) struct Replay<'e> {
    execution: &'e Execution,
    evaluator: Evaluator<'e>,
    /// For each variable, whether it has a value in this run.
    pub is_known: Vec<bool>,
    /// For each term, its truth value if that is known. `a || b` is true if `b` is, even though `a` is unknown.
    truths: Vec<Option<bool>>,
    /// For each fact, whether it and all before it are known to be true.
    holds: Vec<bool>,
}

impl<'e> Replay<'e> {
    /// `values` has an entry for each variable. Those that loops have havocked are set to their first round's values.
    pub(crate) fn new(execution: &'e Execution, values: &mut [Number]) -> Self {
        let mut evaluator = Evaluator::new(&execution.terms);
        let mut is_known: Vec<bool> = execution.variables.iter().map(|it| !it.is_havoc()).collect();
        for id in execution.terms.ids() {
            if let Some(variable) = execution.terms.variable(id)
                && let Some(value) = execution.first_round_of(id).and_then(|first| number(&evaluator, first))
            {
                values[variable.index()] = value;
                is_known[variable.index()] = true;
            }
            evaluator.run_without(std::iter::once(id), values, |variable| !is_known[variable.index()]);
        }
        let truths = kleene_truths(execution, &evaluator);
        let mut holds: Vec<bool> = Vec::with_capacity(execution.facts.len());
        for fact in execution.facts.iter() {
            holds.push(truths[fact.term.index()] == Some(true) && fact.parent.is_none_or(|id| holds[id.index()]));
        }
        Self { execution, evaluator, is_known, truths, holds }
    }

    /// Whether the run is known to satisfy the path condition.
    pub(crate) fn holds(&self, path: PathCondition) -> bool {
        path.is_none_or(|id| self.holds[id.index()])
    }

    pub(crate) fn number(&self, term: TermId) -> Option<Number> {
        number(&self.evaluator, term)
    }

    fn truth(&self, term: TermId) -> Option<bool> {
        self.truths[term.index()]
    }

    fn reads_havoc(&self, term: TermId) -> bool {
        self.execution.support(term).first_round.havoc
    }

    /// What the run shows of a decision that it reaches, if it gets through it and the conditions that it evaluates are
    /// known. `inputs` gives the values of the variables of `shape`.
    pub(crate) fn witness(&self, site: &Site, shape: &Shape, inputs: impl FnOnce() -> Vec<Number>) -> Option<Witness> {
        if !self.holds(site.path_after) {
            return None;
        }
        let conditions: Vec<TermId> = site.conditions().map(|(term, _)| term).collect();
        let trace = Trace::new(shape, |id| self.truth(conditions[id.index()])).ok()?;
        if shape.comparisons().is_empty() {
            return Some(Witness::of_trace(trace));
        }
        // Relational goals need the numbers that are compared, also in the conditions that are skipped.
        if conditions.iter().any(|term| self.evaluator.value(*term).truth().is_none() && self.reads_havoc(*term)) {
            return None;
        }
        Some(Replayer::new(shape).replay(inputs()).unwrap_or_else(|_| Witness::of_trace(trace)))
    }

    /// How the run ends, with the index of the exit that it takes if that is known.
    pub(crate) fn ending(&self) -> (Ending, Option<usize>) {
        let Execution { exits, facts, .. } = self.execution;
        let Some(index) = exits.iter().position(|exit| self.holds(exit.path)) else {
            // A branch that is reached, reads only inputs and still has no value must be undefined.
            let is_undefined = |fact: &Fact| {
                self.holds(fact.parent)
                    && !fact.origin.is_definedness()
                    && !self.reads_havoc(fact.term)
                    && self.truth(fact.term).is_none()
            };
            return (if facts.iter().any(is_undefined) { Ending::Undefined } else { Ending::Unknown }, None);
        };
        let mut ending = if exits[index].returns { Ending::Returns } else { Ending::Stops };
        for is_defined in facts.on(exits[index].definedness).map(|id| facts[id].term) {
            ending = ending.max(match self.truth(is_defined) {
                Some(true) => Ending::Returns,
                None if self.reads_havoc(is_defined) => Ending::Unknown,
                _ => Ending::Undefined,
            });
        }
        (ending, Some(index))
    }

    /// Checks each crash risk that the run may get to. `has_exit` says that it is known how the procedure is left.
    pub(crate) fn safety(&self, has_exit: bool) -> Safety {
        let execution = self.execution;
        let in_first_round = self.blockers(has_exit, |_| true);
        let in_any_round = self.blockers(has_exit, |term| !execution.support(term).any_round.havoc);
        let blocker_of = |blockers: &[Option<FactId>], path: PathCondition| blockers[path?.index()];
        let repeats = execution.back_edges.iter().any(|path| blocker_of(&in_first_round, *path).is_none());
        let mut safety = Safety { violated: None, grounds: Vec::new() };
        for risk in &execution.risks {
            let support = execution.support(risk.is_safe);
            // In a loop's later rounds only what stays the same can be judged, as a pointer from the caller mostly
            // does.
            let is_given_pointer = matches!(risk.origin, FactOrigin::NonNull(_)) && support.first_round.input;
            let is_invariant = !support.any_round.havoc || is_given_pointer;
            let blockers = if repeats && is_invariant { &in_any_round } else { &in_first_round };
            if let Some(blocker) = blocker_of(blockers, risk.path) {
                let blocker = execution.facts[blocker].term;
                safety.grounds.push(blocker);
                // A driver does not choose what a later call returns, so the operation may be reached after all.
                if execution.support(blocker).reads_call {
                    safety.grounds.push(risk.is_safe);
                }
                continue;
            }
            safety.grounds.push(risk.is_safe);
            if !self.truth(risk.is_safe).unwrap_or(!risk.needs_proof && support.first_round.havoc) {
                safety.violated.get_or_insert(*risk);
            }
        }
        safety
    }

    /// For each fact, the first one on its path that keeps the run from getting there. A false fact counts only if its
    /// term is `trusted`.
    fn blockers(&self, has_exit: bool, trusted: impl Fn(TermId) -> bool) -> Vec<Option<FactId>> {
        let mut blockers: Vec<Option<FactId>> = Vec::with_capacity(self.execution.facts.len());
        for (index, fact) in self.execution.facts.iter().enumerate() {
            let is_false = self.truth(fact.term) == Some(false) && trusted(fact.term);
            // A run that is followed to its end takes no jump that is not modelled.
            let blocks = is_false || (has_exit && matches!(fact.origin, FactOrigin::UnknownPath(_)));
            let earlier = fact.parent.and_then(|parent| blockers[parent.index()]);
            blockers.push(earlier.or(blocks.then(|| FactId::new(index))));
        }
        blockers
    }
}

/// The truth value of each term, with Kleene's rules for the connectives above a havoc variable.
fn kleene_truths(execution: &Execution, evaluator: &Evaluator<'_>) -> Vec<Option<bool>> {
    let mut truths: Vec<Option<bool>> = Vec::with_capacity(execution.terms.len());
    for id in execution.terms.ids() {
        let of = |operand: TermId| truths[operand.index()];
        let truth = evaluator.value(id).truth().or_else(|| match execution.terms[id].op {
            // Without a havoc variable, a term lacks a value only if it is undefined.
            _ if !execution.support(id).first_round.havoc => None,
            Op::Not(inner) => of(inner).map(|inner| !inner),
            Op::Guarded(guard, inner) if execution.terms[id].sort == Sort::Bool => {
                of(inner).filter(|_| of(guard) == Some(true))
            }
            Op::Connect(connective, left, right) => match (of(left), of(right)) {
                (Some(left), Some(right)) => Some(connective.apply(left, right)),
                (left, right) => connective.skips_at().filter(|settling| left.or(right) == Some(*settling)),
            },
            _ => None,
        });
        truths.push(truth);
    }
    truths
}

fn number(evaluator: &Evaluator<'_>, term: TermId) -> Option<Number> {
    match *evaluator.value(term) {
        Val::Int(value) => Some(Number::Int(value)),
        Val::Float(value) => Some(Number::Float(value)),
        Val::Undefined | Val::Wide(_) => None,
    }
}
