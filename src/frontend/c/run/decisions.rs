//! Finds the decisions, and their conditions as compilers count them: only `&&`, `||` and `!` join conditions.

use super::values::Value;
use super::{Link, Run};
use crate::frontend::c::ast::{Expr, ExprId};
use crate::frontend::c::text::Range;
use crate::ir::{Connective, Logic, LogicId, OccurrenceId, Op, Relation, TermId};

/// How two numbers are compared, and each with its text.
type Comparison = (Relation, [(TermId, Range); 2]);

#[derive(Clone, Debug)]
pub(crate) struct Leaf {
    pub range: Range,
    /// Nothing if it is a constant expression, and so no condition.
    pub term: Option<TermId>,
    /// Whether an odd number of `!` stand right before it, and above it in the whole decision.
    pub is_negated: bool,
    pub is_inverted: bool,
    pub has_effects: bool,
    /// Its operator binds less tightly than `||`.
    pub is_loose: bool,
    pub reads_boolean: bool,
    /// Or what may be one.
    pub reads_float: bool,
    pub comparison: Option<Comparison>,
}

#[derive(Clone, Debug)]
pub(crate) struct Site {
    pub root: ExprId,
    pub range: Range,
    pub logic: Vec<Logic>,
    pub leaves: Vec<Leaf>,
    pub path: Link,
    pub hazards: Link,
    /// The path after it, if control can leave from within a condition.
    pub end: Link,
    /// One call of the function may evaluate it more than once.
    pub repeats: bool,
}

impl Site {
    pub(crate) fn conditions(&self) -> impl Iterator<Item = (TermId, Range)> {
        self.leaves.iter().filter_map(|leaf| Some((leaf.term?, leaf.range)))
    }

    fn push(&mut self, node: Logic) -> LogicId {
        self.logic.push(node);
        LogicId::new(self.logic.len() - 1)
    }
}

impl Run<'_> {
    /// Whether the expression is `&&` or `||`, under any number of `!`.
    pub(super) fn is_joined(&self, mut id: ExprId) -> bool {
        while let Expr::Not(inner) = self.body.node(id).expr {
            id = inner;
        }
        matches!(self.body.node(id).expr, Expr::Logical(..))
    }

    /// Evaluates a decision, and gives its outcome.
    pub(super) fn decision(&mut self, id: ExprId) -> TermId {
        self.decision_with_value(id).0
    }

    /// Also gives the value of the expression, for `a ?: b`.
    pub(super) fn decision_with_value(&mut self, id: ExprId) -> (TermId, Value) {
        let (range, path) = (self.body.node(id).range, self.state.path);
        let hazards = self.state.hazards.filter(|_| !self.state.is_dead);
        let repeats = self.repeats > 0 || self.body.is_wild || !self.body.gotos.is_empty();
        let mut site =
            Site { root: id, range, logic: Vec::new(), leaves: Vec::new(), path, hazards, end: None, repeats };
        let departures = self.departures;
        let (_, outcome, value) = self.test(id, &mut site, false, false);
        site.end = self.state.path.filter(|_| self.departures > departures);
        let outcome = self.is(outcome, self.negated != Some(id));
        if site.conditions().next().is_some() {
            self.sites.push(site);
        }
        (outcome, value.unwrap_or_else(|| self.number(outcome)))
    }

    fn test(
        &mut self,
        id: ExprId,
        site: &mut Site,
        is_negated: bool,
        is_inverted: bool,
    ) -> (LogicId, TermId, Option<Value>) {
        match self.body.node(id).expr {
            Expr::Not(inner) => {
                let (inner, term, _) = self.test(inner, site, !is_negated, !is_inverted);
                (site.push(Logic::Not(inner)), self.not(term), None)
            }
            Expr::Logical(connective, left, right) => {
                let (left_text, end) = (self.body.node(left).range, self.body.node(right).range.last);
                let (left, left_term, _) = self.test(left, site, false, is_inverted);
                let (right, right_term, _) = self.rejoining(|it| {
                    let (_, mut skipping) = it.branch(left_term, left_text);
                    if connective == Connective::Or {
                        std::mem::swap(&mut it.state, &mut skipping);
                    }
                    let right = it.test(right, site, false, is_inverted);
                    it.join(skipping, end);
                    right
                });
                (
                    site.push(Logic::Connect(connective, left, right)),
                    self.connect(connective, left_term, right_term),
                    None,
                )
            }
            _ => {
                let (range, reads, hazards) = (self.body.node(id).range, self.reads, self.state.hazards);
                let (path, implied, met) = (self.state.path, self.implied.len(), self.met);
                let (value, comparison) = self.leaf(id);
                // As in `assert(p && "why")`.
                let is_text = matches!(self.body.node(id).expr, Expr::Text);
                let truth = if is_text { self.boolean(true) } else { self.truth(&value, range) };
                self.reads = if is_text { reads } else { self.reads };
                let constant = self.known(truth).filter(|_| self.reads == reads);
                let node = constant.map_or(Logic::Leaf(OccurrenceId::new(site.conditions().count())), Logic::Constant);
                let mut term = constant.is_none().then(|| self.guarded(truth, hazards));
                // In `p && p->x`, the second is undefined wherever the first would have it skipped.
                for (_, guard) in self.implied.drain(implied..).filter(|(fact, _)| *fact > site.path && *fact <= path) {
                    term = term.map(|term| self.typer.guarded(guard, term));
                }
                let is_loose =
                    matches!(self.body.node(id).expr, Expr::Assign(..) | Expr::Comma(..) | Expr::Conditional(..));
                let has_effects = self.body.node(id).assigns;
                let (reads_boolean, reads_float) = (self.met.booleans > met.booleans, self.met.floats > met.floats);
                site.leaves.push(Leaf {
                    range,
                    term,
                    is_negated,
                    is_inverted,
                    has_effects,
                    is_loose,
                    reads_boolean,
                    reads_float,
                    comparison,
                });
                (site.push(node), truth, Some(value))
            }
        }
    }

    fn leaf(&mut self, id: ExprId) -> (Value, Option<Comparison>) {
        let Expr::Compare(relation, left, right) = self.body.node(id).expr else { return (self.value(id), None) };
        let operands = self.pair(left, right);
        let operands = self.promote_both(operands, self.body.node(id).range);
        let side = |at: usize, id| {
            Some((operands[at].term.filter(|_| operands[at].ty.pointee().is_none())?, self.body.node(id).range))
        };
        let comparison = side(0, left).zip(side(1, right)).map(|sides| (relation, sides.into()));
        let truth = self.compare(relation, operands, self.body.node(id).range);
        (self.number(truth), comparison)
    }

    /// The condition, undefined unless the hazards since `before` hold. Its own operations need no guard.
    fn guarded(&mut self, truth: TermId, before: Link) -> TermId {
        let (_, [added, _]) = self.diverge([self.state.hazards, before]);
        let cone = if added.is_empty() { Default::default() } else { self.typer.terms().cone([truth]) };
        added.into_iter().rev().fold(truth, |term, hazard| {
            let terms = self.typer.terms();
            let is_own = matches!(terms[hazard.term].op, Op::Connect(Connective::EagerOr, truth, _)
                if terms[truth].op.operands().iter().all(|operation| cone.binary_search(operation).is_ok()));
            if is_own { term } else { self.typer.guarded(hazard.term, term) }
        })
    }
}
