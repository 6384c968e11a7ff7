//! k-induction with the engine's own arithmetic, which needs no width. It proves what relates unbounded integers to
//! each other, such as that two running sums add up to a third.

use std::sync::Arc;

use super::{Network, Source, ranges};
use crate::ir::{
    Assumption, Decision, DecisionData, DecisionKind, KeySet, Logic, Notation, Op, Origin, Relation, Semantics, Shape,
    Sort, TermId, TermInterner, Type, VarId, Variable, VariableData,
};
use crate::solver::theory::BoundsTable;
use crate::solver::{Budget, Engine, Shortfall};

/// The most steps of an induction.
const STEPS: usize = 8;

/// The terms that all questions together may hold. One on which the engine gives up counts as `FAILURE` more.
const TERMS: u64 = 60_000;
const FAILURE: u64 = 50_000;

/// The engine is made for single decisions. A question of more terms than this could take it minutes.
const LARGEST: usize = 800;

/// For each goal that is refuted, the steps of its induction. The `refuted` goals serve as lemmas.
pub(in crate::analysis::program::solve) fn refute(
    network: &Network,
    goals: &[TermId],
    refuted: &[TermId],
    budget: &Budget,
) -> Vec<Option<usize>> {
    let (mut proofs, cone) = (vec![None; goals.len()], network.cone(goals.iter().copied()));
    let is_beyond_it = |id: &TermId| network.is_partial(*id) || network.terms()[*id].sort.is_float();
    if goals.is_empty() || cone.iter().any(is_beyond_it) {
        return proofs;
    }
    // A lemma about other state would only make the questions longer.
    let is_near = |lemma: &TermId| {
        let is_known = |id: &TermId| network.source(*id).is_none() || cone.binary_search(id).is_ok();
        network.cone([*lemma]).iter().all(|id| is_known(id) && !is_beyond_it(id))
    };
    let mut lemmas: Vec<TermId> = refuted.iter().take(goals.len() + 16).copied().filter(is_near).collect();
    let cone = network.cone(goals.iter().chain(&lemmas).copied());
    let [_, bounds] = ranges::infer(network, &cone);
    let mut prover = Prover { network, bounds, budget, terms_left: budget.scaled(TERMS) };
    let mut open: Vec<usize> = (0..goals.len()).collect();
    for k in 0..=STEPS {
        if k > 0 {
            open.retain(|at| prover.excludes(goals[*at], k - 1, true, &[], &[]));
        }
        // Each goal is tried alone first, as the others may only lengthen its question.
        let mut together = Vec::new();
        for &at in &open {
            if prover.excludes(goals[at], k, false, &[goals[at]], &[]) {
                proofs[at] = Some(k);
                lemmas.push(goals[at]);
            } else {
                together.push(at);
            }
        }
        while !together.is_empty() && together.len() + lemmas.len() > 1 {
            let missed: Vec<TermId> = together.iter().map(|at| goals[*at]).collect();
            together.retain(|at| prover.excludes(goals[*at], k, false, &missed, &lemmas));
            if together.len() == missed.len() {
                together.drain(..).for_each(|at| proofs[at] = Some(k));
                lemmas.extend(missed);
            }
        }
        open.retain(|at| proofs[*at].is_none());
    }
    proofs
}

struct Prover<'p> {
    network: &'p Network,
    /// Those of the steps after the first.
    bounds: BoundsTable,
    budget: &'p Budget,
    terms_left: u64,
}

impl Prover<'_> {
    /// Whether it is proved that the goal is false at step `last` of a path on which the `lemmas` are always false, and
    /// the `missed` ones are until then. The path is a run, or else starts anywhere.
    fn excludes(&mut self, goal: TermId, last: usize, is_run: bool, missed: &[TermId], lemmas: &[TermId]) -> bool {
        if self.terms_left == 0 || self.budget.check().is_err() {
            return false;
        }
        let network = self.network;
        let cone = network.cone(missed.iter().chain(lemmas).copied().chain([goal]));
        let size = cone.len() * (last + 1);
        self.terms_left = self.terms_left.saturating_sub(size.min(LARGEST) as u64);
        if size > LARGEST {
            return false;
        }
        let (mut path, mut facts, mut before) = (Path::default(), Vec::new(), Vec::<TermId>::new());
        for step in 0..=last {
            let mut now = vec![network.first; network.terms().len()];
            for &id in &cone {
                let sort = network.terms()[id].sort;
                now[id.index()] = match network.source(id) {
                    Some(Source::Input(keys)) => path.variable(sort, keys.clone()),
                    Some(Source::First) if step > 0 => before[network.restart.index()],
                    Some(Source::Register(next) | Source::Flag(next)) if step > 0 => before[next.index()],
                    Some(Source::First) if is_run => path.term(Op::Int(1), sort),
                    Some(Source::Flag(_)) if is_run => path.term(Op::Int(0), sort),
                    Some(Source::Register(_)) => path.variable(sort, self.bounds[id].range.into()),
                    Some(_) => path.variable(sort, sort.ordered_keys().into()),
                    None => path.term(network.terms()[id].op.map(|operand| now[operand.index()]), sort),
                };
            }
            let absent = lemmas.iter().chain(if step < last { missed } else { &[] });
            facts.extend(absent.map(|goal| path.term(Op::Not(now[goal.index()]), Sort::Bool)));
            facts.push(now[network.constraint.index()]);
            before = now;
        }
        facts.push(before[goal.index()]);
        let answer = path.satisfiable(facts, self.budget);
        self.terms_left = self.terms_left.saturating_sub(if answer.is_err() { FAILURE } else { 0 });
        answer == Ok(false)
    }
}

/// The terms of several steps.
#[derive(Default)]
struct Path {
    interner: TermInterner,
    variables: Vec<Variable>,
    domains: Vec<KeySet>,
    facts: Vec<TermId>,
}

impl Path {
    fn term(&mut self, op: Op, sort: Sort) -> TermId {
        if let Op::Select(selector, a, b) = op
            && let Some(value) = self.interner.terms()[selector].constant
        {
            return if value.key(Sort::Bool) == 0 { b } else { a };
        }
        match op {
            // With a name for the result, the Boolean solver picks the arm, and learns from its mistakes.
            Op::Select(selector, a, b) if sort != Sort::Bool => {
                let chosen = self.variable(sort, sort.ordered_keys().into());
                let [a, b] = [a, b].map(|arm| self.term(Op::Compare(Relation::Equal, chosen, arm), Sort::Bool));
                let fact = self.term(Op::Select(selector, a, b), Sort::Bool);
                self.facts.push(fact);
                chosen
            }
            _ => self.interner.intern(op, sort),
        }
    }

    fn variable(&mut self, sort: Sort, keys: KeySet) -> TermId {
        if let [only] = keys.ranges()
            && only.low == only.high
        {
            return self.term(Op::Int(only.low), sort);
        }
        let (name, ty) = (String::new(), if sort == Sort::Bool { Type::Bool } else { Type::Integer });
        let (origin, notation) = (Origin::Declared, Notation::Decimal);
        self.variables.push(Variable(Arc::new(VariableData {
            name,
            ty,
            sort,
            origin,
            range: None,
            stand_in: None,
            notation,
            is_computed: false,
        })));
        self.domains.push(keys);
        self.term(Op::Var(VarId::new(self.domains.len() - 1)), sort)
    }

    fn satisfiable(mut self, facts: Vec<TermId>, budget: &Budget) -> Result<bool, Shortfall> {
        let data = DecisionData {
            name: String::new(),
            text: String::new(),
            location: None,
            path: None,
            kind: DecisionKind::Stated,
            semantics: Semantics::new(),
            variables: self.variables,
            terms: self.interner.finish(),
            logic: vec![Logic::Constant(true)],
            occurrences: Vec::new(),
            assumptions: facts
                .into_iter()
                .chain(self.facts)
                .map(|term| Assumption { phrase: None, term, text: String::new() })
                .collect(),
            notes: Vec::new(),
            written: None,
            provenance: None,
        };
        let shape = Shape::strict(&Decision(Arc::new(data)));
        Engine::within(&shape, [], self.domains.into_iter(), budget).find(&[], &[]).map(|found| found.is_some())
    }
}
