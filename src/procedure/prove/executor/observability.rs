//! Finds the paths on which a decision's outcome can be seen from outside, by self-composition.
//!
//! The procedure is executed again on the same inputs with that outcome negated, and a miter compares the two
//! executions: the return values, the final values of globals and pointees, and the calls that are made with their
//! arguments.
//!
//! A *site* is one decision in the code. An execution's *effects* are those things that are compared, and are *partial*
//! if it does something else that might be seen. Equal effects then prove nothing.

use super::reference::{Reference, Target};
use super::symbolic_executor::{Effects, ReturnEffect, SymbolicExecutor};
use crate::ir::{Op, Relation, TermId};
use crate::procedure::ExprId;
use crate::procedure::prove::execution::{ObservedSite, Site};
use crate::procedure::prove::facts::{FactOrigin, PathCondition};

/// No further decision of a procedure is observed once its executions have made this many terms.
const MOST_TERMS: usize = 60_000;

/// How many levels of if-then-else a comparison is pushed through.
const SELECT_DEPTH: usize = 8;

impl SymbolicExecutor<'_> {
    /// Notes a store among the effects. `has_value` says that what is stored is modelled.
    pub(super) fn note_write(&mut self, reference: &Reference, has_value: bool) {
        let is_volatile = reference.qualifiers.is_volatile;
        let location = match &reference.target {
            Target::Memory(location) => location,
            Target::Register(_) if !is_volatile => return,
            Target::Register(_) | Target::Unknown => {
                self.effects.is_partial = true;
                return;
            }
        };
        // Only final values are compared, but a call may read an earlier one, and a device sees each write.
        if self.linkage.is_shared(location) && (!has_value || is_volatile || self.procedure.has_calls) {
            self.effects.is_partial = true;
        }
        let is_output = has_value && !is_volatile && !self.linkage.is_local(location);
        if is_output && self.effects.written.iter().all(|other| other.location() != Some(location)) {
            self.effects.written.push(reference.clone());
        }
    }

    /// An entry for each site of the execution that has just ended.
    pub(super) fn observe_sites(&mut self) -> Vec<Option<ObservedSite>> {
        let sites = self.found.sites.clone();
        let exits = self.found.exits.clone();
        let original = std::mem::take(&mut self.effects);
        let observed = sites.iter().map(|site| self.observe(site, &original)).collect();
        self.found.sites = sites;
        self.found.exits = exits;
        observed
    }

    /// The site, restricted to the paths on which negating it shows. It is `None` if one call may evaluate the decision
    /// several times, or the procedure is too large.
    fn observe(&mut self, site: &Site, original: &Effects) -> Option<ObservedSite> {
        if site.repeats || self.terms.arena().len() >= MOST_TERMS {
            return None;
        }
        self.mode.negated = site.formula();
        self.found.exits.clear();
        self.following.extra_steps = 0;
        self.run_body();
        let negated = std::mem::take(&mut self.effects);
        // What the second execution does after something undefined cannot be compared.
        let may_be_undefined = self.found.exits.iter().any(|exit| exit.definedness.is_some());

        let differs = self.miter([original, &negated]);
        let is_miter_partial = std::mem::take(&mut self.effects).is_partial;
        let is_partial = original.is_partial || negated.is_partial || may_be_undefined || is_miter_partial;
        let is_complete = !is_partial && !self.terms.support(differs).any_round.havoc;
        let path = self.facts.extend(site.path, differs, FactOrigin::Observed(site.range.first));
        Some(ObservedSite { site: Site { path, ..site.clone() }, is_complete })
    }

    fn path_term(&mut self, path: PathCondition) -> TermId {
        self.terms.all(self.facts.since(path, None).iter().map(|fact| fact.term))
    }

    /// A term that is true only if the two executions have different effects.
    fn miter(&mut self, executions: [&Effects; 2]) -> TermId {
        let mut differs = self.results_differ(executions);
        let mut calls: Vec<ExprId> = executions.iter().flat_map(|it| &it.calls).map(|it| it.call).collect();
        calls.sort_unstable_by_key(|call| (self.procedure[*call].range.last, *call));
        calls.dedup();
        for call in calls {
            let never = self.terms.boolean(false);
            let effects = executions.map(|it| it.calls.iter().find(|effect| effect.call == call));
            let is_made = effects.map(|effect| effect.map_or(never, |it| self.path_term(it.path)));
            let only_one_calls = self.any_unequal([is_made]);
            let operands_differ = match effects {
                [Some(one), Some(other)] => {
                    self.any_unequal(one.operands.iter().zip(&other.operands).map(|(a, b)| [*a, *b]))
                }
                _ => never,
            };
            let calls_differently = self.terms.and(is_made[0], operands_differ);
            differs = self.terms.or(differs, only_one_calls);
            differs = self.terms.or(differs, calls_differently);
        }
        differs
    }

    /// Whether both executions return, and with another value or another content of something that they write.
    fn results_differ(&mut self, executions: [&Effects; 2]) -> TermId {
        let taken: [Vec<TermId>; 2] =
            executions.map(|it| it.returns.iter().map(|it| self.path_term(it.path)).collect());
        let never = self.terms.boolean(false);
        let returns = taken.each_ref().map(|paths| paths.iter().fold(never, |any, path| self.terms.or(any, *path)));

        let mut outputs = Vec::from_iter(self.at_return(executions, &taken, |_, exit| exit.value));
        for reference in executions.iter().flat_map(|it| &it.written) {
            let Some(location) = reference.location() else { continue };
            let content =
                |it: &mut Self, exit: &ReturnEffect| Some(it.read_memory(location, exit.memory, reference, 0));
            outputs.extend(self.at_return(executions, &taken, content));
        }
        let differs = self.any_unequal(outputs);

        let always_returns =
            self.found.exits.iter().all(|it| it.returns) && executions.iter().all(|it| it.calls.is_empty());
        if always_returns {
            return differs;
        }
        let differs = self.terms.and(returns[1], differs);
        self.terms.and(returns[0], differs)
    }

    /// For each execution, a value at whichever return it takes. `taken` has the path of each return.
    fn at_return(
        &mut self,
        executions: [&Effects; 2],
        taken: &[Vec<TermId>; 2],
        mut value_at: impl FnMut(&mut Self, &ReturnEffect) -> Option<TermId>,
    ) -> Option<[TermId; 2]> {
        let [one, other] = [0, 1].map(|index| {
            let mut later = None;
            for (exit, &is_taken) in executions[index].returns.iter().zip(&taken[index]).rev() {
                if let Some(value) = value_at(self, exit) {
                    later = Some(later.map_or(value, |later| self.terms.select(is_taken, value, later)));
                }
            }
            later
        });
        Some([one?, other?])
    }

    fn any_unequal(&mut self, pairs: impl IntoIterator<Item = [TermId; 2]>) -> TermId {
        let mut any = self.terms.boolean(false);
        for [one, other] in pairs {
            let unequal = self.unequal(one, other, SELECT_DEPTH);
            any = self.terms.or(any, unequal);
        }
        any
    }

    /// Compares the arms of an if-then-else one by one, which leaves the solver Boolean structure and plain
    /// comparisons.
    fn unequal(&mut self, one: TermId, other: TermId, depth: usize) -> TermId {
        if one == other {
            return self.terms.boolean(false);
        }
        for (choice, rest) in [(one, other), (other, one)] {
            if let (Op::Select(selector, then, otherwise), 1..) = (self.terms.op(choice), depth) {
                let [then, otherwise] = [then, otherwise].map(|arm| self.unequal(arm, rest, depth - 1));
                return self.terms.select(selector, then, otherwise);
            }
        }
        if self.terms.sort(one).is_float() {
            // Two NaNs need not differ, and two zeros may, so only an order between the two is sure to be a difference.
            self.effects.is_partial = true;
            let less = self.terms.typer.compare(Relation::Less, one, other);
            let greater = self.terms.typer.compare(Relation::Greater, one, other);
            return self.terms.or(less, greater);
        }
        let unequal = self.terms.typer.compare(Relation::NotEqual, one, other);
        self.terms.folded(unequal)
    }
}
