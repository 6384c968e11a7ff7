//! Runs a function's model on inputs, with the open variables unknown. What has a value then has it in a real run.

use crate::frontend::c::run::{Link, Model, Risk, Site, Told};
use crate::ir::{Evaluator, Number, Op, Shape, Sort, TermId, Trace, Val, Witness};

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

/// How a run stands to the operations that could make it crash.
pub(super) struct Exposure {
    /// The first that it may get to and is not safe from.
    pub failure: Option<Risk>,
    /// The terms whose inputs keep it safe from the others.
    pub terms: Vec<TermId>,
}

pub(super) struct Replay<'m> {
    model: &'m Model,
    evaluator: Evaluator<'m>,
    /// For each variable.
    pub is_known: Vec<bool>,
    /// `a || b` is true if `b` is, even though `a` is not known.
    truths: Vec<Option<bool>>,
    /// For each fact, whether it and all before it are true.
    holds: Vec<bool>,
}

impl<'m> Replay<'m> {
    /// Each loop is in its first round, and what it has opened gets that round's value in `inputs`.
    pub(super) fn new(model: &'m Model, inputs: &mut [Number]) -> Self {
        let mut evaluator = Evaluator::new(&model.terms);
        let mut is_known: Vec<bool> = model.variables.iter().map(|var| !var.is_open()).collect();
        for id in model.terms.ids() {
            let variable = model.terms.variable(id).map(|var| var.index());
            if let Some((var, first)) =
                variable.and_then(|var| Some((var, number(&evaluator, model.variables[var].first?)?)))
            {
                (inputs[var], is_known[var]) = (first, true);
            }
            evaluator.run_without(std::iter::once(id), inputs, |var| !is_known[var.index()]);
        }
        let mut truths: Vec<Option<bool>> = Vec::with_capacity(model.terms.len());
        for id in model.terms.ids() {
            let of = |id: TermId| truths[id.index()];
            truths.push(evaluator.value(id).truth().or_else(|| match model.terms[id].op {
                _ if !model.infos[id.index()].first_reads_open => None,
                Op::Not(inner) => of(inner).map(|inner| !inner),
                Op::Guarded(guard, inner) if model.terms[id].sort == Sort::Bool => {
                    of(inner).filter(|_| of(guard) == Some(true))
                }
                Op::Connect(connective, left, right) => match (of(left), of(right)) {
                    (Some(left), Some(right)) => Some(connective.apply(left, right)),
                    (left, right) => connective.skips_at().filter(|at| left.or(right) == Some(*at)),
                },
                _ => None,
            }));
        }
        let mut holds: Vec<bool> = Vec::with_capacity(model.facts.len());
        for fact in &model.facts {
            holds.push(truths[fact.term.index()] == Some(true) && fact.parent.is_none_or(|at| holds[at as usize]));
        }
        Self { model, evaluator, is_known, truths, holds }
    }

    pub(super) fn holds(&self, link: Link) -> bool {
        link.is_none_or(|at| self.holds[at as usize])
    }

    pub(super) fn truth(&self, term: TermId) -> Option<bool> {
        self.truths[term.index()]
    }

    /// What the run shows of a decision, that it reaches, if it gets through and its conditions are known.
    pub(super) fn witness(&self, site: &Site, shape: &Shape, inputs: impl FnOnce() -> Vec<Number>) -> Option<Witness> {
        self.holds(site.end).then_some(())?;
        let terms: Vec<TermId> = site.conditions().map(|(term, _)| term).collect();
        let trace = Trace::new(shape, |id| self.truth(terms[id.index()])).ok()?;
        if shape.comparisons().is_empty() {
            return Some(Witness::of_trace(trace));
        }
        // Whether a condition flips also rests on those that are skipped, and a reading on more than a truth.
        terms
            .iter()
            .all(|term| {
                self.evaluator.value(*term).truth().is_some() || !self.model.infos[term.index()].first_reads_open
            })
            .then_some(())?;
        crate::ir::Replayer::new(shape).replay(inputs()).ok().or(Some(Witness::of_trace(trace)))
    }

    /// With the position of the exit that is taken, if that is known.
    pub(super) fn ending(&self) -> (Ending, Option<usize>) {
        let Model { exits, facts, infos, .. } = self.model;
        let Some(at) = exits.iter().position(|exit| self.holds(exit.path)) else {
            // A branch on something undefined goes neither way.
            let is_undefined = |fact: &crate::frontend::c::run::Fact| {
                self.holds(fact.parent)
                    && !fact.told.is_hazard()
                    && !infos[fact.term.index()].first_reads_open
                    && self.truth(fact.term).is_none()
            };
            return (if facts.iter().any(is_undefined) { Ending::Undefined } else { Ending::Unknown }, None);
        };
        let hazards =
            std::iter::successors(exits[at].hazards, |at| facts[*at as usize].parent).map(|at| facts[at as usize].term);
        let doubt = |term: TermId| match self.truth(term) {
            Some(true) => Ending::Returns,
            None if infos[term.index()].first_reads_open => Ending::Unknown,
            _ => Ending::Undefined,
        };
        let own = if exits[at].returns { Ending::Returns } else { Ending::Stops };
        (hazards.map(doubt).fold(own, Ending::max), Some(at))
    }

    /// The risks of the run. `ends` says that it is known which way the function is left.
    pub(super) fn exposure(&self, ends: bool) -> Exposure {
        let Model { facts, infos, risks, back_edges, .. } = self.model;
        // For each fact, the first on its path that keeps the run from getting there.
        let blockers = |blocks: &dyn Fn(TermId) -> bool| {
            let mut all: Vec<Link> = Vec::with_capacity(facts.len());
            for (at, fact) in (0..).zip(facts) {
                let is_false = self.truth(fact.term) == Some(false) && blocks(fact.term);
                // A run that is followed to its end takes no jump that is not followed.
                let is_blocked = is_false || (ends && matches!(fact.told, Told::Somehow(_)));
                all.push(fact.parent.and_then(|parent| all[parent as usize]).or(is_blocked.then_some(at)));
            }
            move |path: Link| path.and_then(|at| all[at as usize])
        };
        let is_fixed = |term: TermId| !infos[term.index()].reads_open;
        let (in_first_round, in_any_round) = (blockers(&|_| true), blockers(&is_fixed));
        let repeats = back_edges.iter().any(|path| in_first_round(*path).is_none());
        let mut exposure = Exposure { failure: None, terms: Vec::new() };
        for risk in risks {
            let info = infos[risk.term.index()];
            // Of a loop's later rounds we know only what stays the same, and a pointer that is given mostly does.
            let is_steady = !info.reads_open || (matches!(risk.told, Told::NonNull(_)) && info.first_reads_input);
            let blocker = if repeats && is_steady { in_any_round(risk.path) } else { in_first_round(risk.path) };
            if let Some(fact) = blocker.map(|at| facts[at as usize]) {
                exposure.terms.push(fact.term);
                // A driver does not choose what a later call returns.
                exposure.terms.extend(infos[fact.term.index()].reads_call.then_some(risk.term));
                continue;
            }
            exposure.terms.push(risk.term);
            let is_safe = self.truth(risk.term);
            if !is_safe.unwrap_or(!risk.must_be_shown && info.first_reads_open) {
                exposure.failure.get_or_insert(*risk);
            }
        }
        exposure
    }

    pub(super) fn number(&self, term: TermId) -> Option<Number> {
        number(&self.evaluator, term)
    }
}

fn number(evaluator: &Evaluator<'_>, term: TermId) -> Option<Number> {
    match *evaluator.value(term) {
        Val::Int(value) => Some(Number::Int(value)),
        Val::Float(value) => Some(Number::Float(value)),
        Val::Undefined | Val::Wide(_) => None,
    }
}
