//! Collects the operations that could make a test crash. They serve only to judge tests, and no proof rests on them.
//!
//! A *havocked* value is one that is not modelled, and has become a variable that may hold anything. A path's
//! *definedness* facts say that nothing on it was undefined, but are not enough to judge a test: those on havocked
//! values are left out, since no test can steer them, and those in a loop's body are dropped at its end. To judge such
//! an operation, each havoc variable gets a *presumed* value, which is the one that it is likely to have in a test.
//! There each pointer leads to an object of its own, and the functions that are called do no harm. So in `f(); return
//! *g;` the pointer `g` is presumed to be what it was before the call, and `p + 1` is presumed to be null only if `p`
//! is.

use hashbrown::HashMap;

use super::intervals::Intervals;
use super::reference::Reference;
use super::state::{MOST_JOINS, MOST_WRITES, Memory, MemoryId, Written};
use super::symbolic_executor::{Presumption, SymbolicExecutor};
use crate::ir::{ArithOp, KeyRange, Op, Relation, Sort, TermId};
use crate::procedure::Range;
use crate::procedure::prove::execution::CrashRisk;
use crate::procedure::prove::facts::{FactOrigin, LOOK_BACK};
use crate::procedure::prove::location::{Location, Root};
use crate::procedure::prove::outline::Reach;
use crate::procedure::prove::variables::HavocCause;

/// For each term, its copy with presumed values.
type Copies = HashMap<TermId, TermId>;

impl SymbolicExecutor<'_> {
    /// Presumes that a havocked term equals another. That one must be older or constant, so that presumptions form no
    /// cycle.
    pub(super) fn presume(&mut self, havocked: TermId, likely: TermId) {
        if havocked > likely || self.terms.constant(likely).is_some() {
            self.risks.presumptions.entry(havocked).or_insert(Presumption::Term(likely));
        }
    }

    /// Presumes that an address or a size is 1, since only its being zero matters.
    pub(super) fn presume_not_zero(&mut self, havocked: TermId) {
        let one = self.terms.integer(1, self.terms.sort(havocked));
        self.presume(havocked, one);
    }

    /// Notes that a test may crash here unless `is_safe` holds. If it `needs_proof`, not knowing counts as unsafe.
    pub(super) fn note_risk(&mut self, is_safe: TermId, origin: FactOrigin, needs_proof: bool) {
        if !self.is_own_code() || self.state.is_dead || self.terms.known(is_safe) == Some(true) {
            return;
        }
        let is_safe = self.presumed(is_safe, &mut Copies::new(), 0);
        if self.terms.known(is_safe) != Some(true) {
            self.risks.found.push(CrashRisk { path: self.state.path, is_safe, origin, needs_proof });
        }
    }

    /// Notes that the value must not be zero or null, unless the path plainly says so.
    pub(super) fn risk_zero(&mut self, value: TermId, origin: FactOrigin) {
        if !self.is_own_code() {
            return;
        }
        let zero = self.terms.integer(0, Sort::Int(self.module.semantics.data_model().int()));
        let truth = self.terms.typer.truth(value);
        let equals_zero = self.terms.typer.compare(Relation::Equal, value, zero);
        let differs_from_zero = self.terms.typer.compare(Relation::NotEqual, value, zero);
        let path_says = |term, holds| self.facts.implying(self.terms.arena(), self.state.path, term, holds).is_some();
        let is_excluded = path_says(truth, true) || path_says(differs_from_zero, true) || path_says(equals_zero, false);
        if !is_excluded && self.possible_values(value).contains(0) {
            self.note_risk(truth, origin, true);
        }
    }

    /// Notes that the value must lie within these limits, unless it plainly does.
    pub(super) fn risk_outside(&mut self, value: TermId, limits: [u64; 2], code: Range) {
        let possible = self.possible_values(value);
        if possible.low < limits[0].into() || possible.high > limits[1].into() {
            let is_within = self.terms.is_between(value, limits);
            self.note_risk(is_within, FactOrigin::Defined(code), true);
        }
    }

    /// Notes that only zero may be added to a null pointer.
    pub(super) fn risk_offset_from_null(&mut self, base: TermId, offset: TermId, code: Range) {
        if self.terms.constant(base).is_none() {
            let is_set = self.terms.typer.truth(base);
            let stays = self.terms.typer.not(offset);
            let is_defined = self.terms.or(is_set, stays);
            self.note_risk(is_defined, FactOrigin::Defined(code), false);
        }
    }

    /// Notes what the divisor of a division or the count of a shift must be.
    pub(super) fn risk_bad_operand(&mut self, operation: TermId, code: Range) {
        let Some(int) = self.terms.sort(operation).int_type() else { return };
        match self.terms.op(operation) {
            Op::Arith(ArithOp::Div | ArithOp::Rem, _, _, divisor) => self.risk_zero(divisor, FactOrigin::Defined(code)),
            Op::Arith(ArithOp::Shl | ArithOp::Shr, _, _, count) => {
                self.risk_outside(count, [0, u64::from(int.bits) - 1], code);
            }
            _ => {}
        }
    }

    fn possible_values(&self, value: TermId) -> KeyRange {
        let facts = self.facts.on(self.state.path).take(LOOK_BACK).map(|id| self.facts[id].term);
        Intervals::new(&self.terms).assuming(facts).of(value)
    }

    /// The term with presumed values in place of the havocked ones that have any. `depth` counts nested presumptions.
    fn presumed(&mut self, root: TermId, copies: &mut Copies, depth: usize) -> TermId {
        if !self.terms.support(root).first_round.havoc || depth > MOST_JOINS {
            return root;
        }
        for id in self.terms.arena().cone([root]) {
            if copies.contains_key(&id) {
                continue;
            }
            let copy = match self.presumption_of(id, copies, depth) {
                Some(likely) => self.presumed(likely, copies, depth + 1),
                None => {
                    let op = self.terms.op(id).map(|operand| copies[&operand]);
                    self.terms.typer.intern(op, self.terms.sort(id))
                }
            };
            copies.insert(id, copy);
        }
        copies[&root]
    }

    fn presumption_of(&mut self, term: TermId, copies: &mut Copies, depth: usize) -> Option<TermId> {
        if !self.terms.support(term).first_round.havoc {
            return None;
        }
        let (location, memory, reference) = match self.risks.presumptions.get(&term)?.clone() {
            Presumption::Term(likely) => return Some(likely),
            Presumption::Content { location, memory, reference } => (location, memory, reference),
        };
        if let Some(content) = self.presumed_content(&location, memory, &reference, 0) {
            return Some(content);
        }
        // In `p->next->value` the pointer `p->next` may be havocked too. The location is then sought behind its
        // presumed value.
        let Root::Pointee(pointer, layout) = location.root else { return None };
        let Presumption::Content { .. } = self.risks.presumptions.get(&pointer)? else { return None };
        let root = Root::Pointee(self.presumed(pointer, copies, depth + 1), layout);
        self.presumed_content(&Location { root, ..location }, memory, &reference, 0)
    }

    /// What was last stored in the location itself, or else its value on entry. Calls, loops and writes through other
    /// pointers are taken to leave it alone.
    fn presumed_content(
        &mut self,
        location: &Location,
        memory: MemoryId,
        reference: &Reference,
        joins: usize,
    ) -> Option<TermId> {
        let key = (location.clone(), memory);
        if let Some(&known) = self.risks.contents.get(&key) {
            return known;
        }
        let content = self.last_own_write(location, memory).and_then(|version| match self.history[version] {
            Memory::Write { location: ref written, value: Written::Term(term), .. } => {
                (written == location).then_some(term)
            }
            Memory::Join(join) if joins < MOST_JOINS => {
                let [first, second] = join.arms.map(|arm| self.presumed_content(location, arm, reference, joins + 1));
                let either = self.terms.select(join.selector, first?, second?);
                (!self.terms.is_large(either)).then_some(either)
            }
            Memory::Entry if self.input_type(location).is_ok() => {
                Some(self.read_memory(location, MemoryId::entry(), reference, 0))
            }
            _ => None,
        });
        self.risks.contents.insert(key, content);
        content
    }

    /// The latest version of the memory that is not presumed to leave the location alone, if it is near enough.
    fn last_own_write(&self, location: &Location, mut version: MemoryId) -> Option<MemoryId> {
        let is_own = |written: &Location| written.root == location.root && self.may_overlap(written, location);
        for _ in 0..MOST_WRITES {
            version = match self.history[version] {
                Memory::Write { location: ref written, before, .. } if !is_own(written) => before,
                Memory::Write { value: Written::Unknown(HavocCause::Loop), before, .. } => before,
                Memory::Havoc { reach: Reach::Pointers | Reach::Shared, before, .. } => before,
                _ => return Some(version),
            };
        }
        None
    }
}
