//! The operations that could make a test crash. They serve only to judge tests, and no proof rests on them.
//!
//! A hazard on an open value is no fact on the path, since no test can steer it, and a hazard in a loop is dropped at the
//! loop's end. A test must be safe from those too. In a test each pointer leads to an object of its own, and the
//! functions that are called are taken to do no harm. So a value that a write or a call has opened is *presumed* to be
//! what it was before, and an address that is computed from a pointer is presumed to be null only if that is.

use hashbrown::HashMap;

use super::memory::{JOINS, Memory, WRITES};
use super::places::Lvalue;
use super::{Cause, Link, Place, Root, Run, Told};
use crate::frontend::c::text::Range;
use crate::ir::{ArithOp, Connective, IntType, KeyRange, Number, Op, Relation, Sort, TermId};

/// How far back on the path to look for a fact that bounds a value.
const LOOK_BACK: usize = 32;

/// An operation that is undefined unless a term is true.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Risk {
    pub path: Link,
    /// With the presumed values in place of open ones.
    pub term: TermId,
    pub told: Told,
    /// A test is marked unless the term is shown to be true. Otherwise that takes the term being shown not to be:
    /// a counter whose value is not known is not expected to overflow, but a divisor may well be zero.
    pub must_be_shown: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Presumption {
    Term(TermId),
    /// What the place holds in this state of the memory, if no call and no write through another pointer has changed it.
    Stored {
        place: Place,
        memory: u32,
        lvalue: Lvalue,
    },
}

impl Run<'_> {
    /// `stand_in` must be older than `open`, so that presumptions form no cycle.
    pub(super) fn presume(&mut self, open: Option<TermId>, stand_in: TermId) {
        if let Some(open) = open.filter(|open| *open > stand_in || self.constant(stand_in).is_some()) {
            self.presumptions.entry(open).or_insert(Presumption::Term(stand_in));
        }
    }

    /// For an address or a size.
    pub(super) fn presume_not_zero(&mut self, open: Option<TermId>) {
        if let Some(term) = open {
            let one = self.integer(1, self.typer.sort(term));
            self.presume(open, one);
        }
    }

    pub(super) fn note_risk(&mut self, term: TermId, told: Told, must_be_shown: bool) {
        if self.state.is_dead || self.known(term) == Some(true) {
            return;
        }
        let term = self.presumed(term, &mut HashMap::new(), 0);
        if self.known(term) != Some(true) {
            self.risks.push(Risk { path: self.state.path, term, told, must_be_shown });
        }
    }

    /// The value must not be zero or null.
    pub(super) fn risk_zero(&mut self, value: TermId, told: Told) {
        let truth = self.typer.truth(value);
        let zero = self.integer(0, self.unit.target.int());
        let [is_zero, is_other] = [Relation::Equal, Relation::NotEqual].map(|it| self.typer.compare(it, value, zero));
        let is_excluded = [(truth, true), (is_other, true), (is_zero, false)]
            .into_iter()
            .any(|(term, holds)| self.settling(self.state.path, term, holds).is_some());
        if !is_excluded && self.possible_values(value).contains(0) {
            self.note_risk(truth, told, true);
        }
    }

    /// The value must lie between these limits.
    pub(super) fn risk_range(&mut self, value: TermId, limits: [u64; 2], text: Range) {
        let possible = self.possible_values(value);
        if possible.low < limits[0].into() || possible.high > limits[1].into() {
            let is_within = self.is_between(value, limits);
            self.note_risk(is_within, Told::Defined(text), true);
        }
    }

    /// Only zero may be added to a null pointer.
    pub(super) fn risk_offset(&mut self, base: TermId, offset: Option<TermId>, text: Range) {
        if let Some(offset) = offset.filter(|_| self.constant(base).is_none()) {
            let (is_set, stays) = (self.typer.truth(base), self.typer.not(offset));
            let is_defined = self.connect(Connective::Or, is_set, stays);
            self.note_risk(is_defined, Told::Defined(text), false);
        }
    }

    /// Notes what the operands of a division or a shift must be.
    pub(super) fn risk_operands(&mut self, operation: TermId, text: Range) {
        let term = self.typer.terms()[operation];
        match (term.op, term.sort.int_type()) {
            (Op::Arith(ArithOp::Div | ArithOp::Rem, _, _, divisor), Some(_)) => {
                self.risk_zero(divisor, Told::Defined(text));
            }
            (Op::Arith(ArithOp::Shl | ArithOp::Shr, _, _, count), Some(int)) => {
                self.risk_range(count, [0, u64::from(int.bits) - 1], text);
            }
            _ => {}
        }
    }

    pub(super) fn is_between(&mut self, value: TermId, limits: [u64; 2]) -> TermId {
        let sort = Sort::Int(IntType::signed(64));
        let [low, high] = limits.map(|limit| self.integer(limit.min(i64::MAX as u64).into(), sort));
        let [above, below] =
            [(low, value), (value, high)].map(|(a, b)| self.typer.compare(Relation::LessOrEqual, a, b));
        self.connect(Connective::And, above, below)
    }

    /// The term with presumed values in place of the open ones that have any.
    fn presumed(&mut self, root: TermId, copies: &mut HashMap<TermId, TermId>, depth: usize) -> TermId {
        if !self.info(root).first_reads_open || depth > JOINS {
            return root;
        }
        for id in self.typer.terms().cone([root]) {
            if copies.contains_key(&id) {
                continue;
            }
            let stand_in = match self.presumptions.get(&id).cloned() {
                _ if !self.info(id).first_reads_open => None,
                Some(Presumption::Term(term)) => Some(term),
                Some(Presumption::Stored { place, memory, lvalue }) => {
                    self.undisturbed(&place, memory, &lvalue, 0).or_else(|| {
                        let place = self.behind_presumed_pointer(place, copies, depth + 1)?;
                        self.undisturbed(&place, memory, &lvalue, 0)
                    })
                }
                None => None,
            };
            let term = self.typer.terms()[id];
            let copy = match stand_in {
                Some(stand_in) => self.presumed(stand_in, copies, depth + 1),
                None => self.typer.intern(term.op.map(|operand| copies[&operand]), term.sort),
            };
            copies.insert(id, copy);
        }
        copies[&root]
    }

    /// The same place behind the presumed value of its pointer, if that was itself read from memory.
    fn behind_presumed_pointer(
        &mut self,
        place: Place,
        copies: &mut HashMap<TermId, TermId>,
        depth: usize,
    ) -> Option<Place> {
        let Root::Pointee(pointer, layout) = place.root else { return None };
        let is_stored = matches!(self.presumptions.get(&pointer), Some(Presumption::Stored { .. }));
        is_stored.then(|| Place { root: Root::Pointee(self.presumed(pointer, copies, depth), layout), ..place })
    }

    /// What was last stored in the place itself, or else its value on entry.
    fn undisturbed(&mut self, place: &Place, start: u32, lvalue: &Lvalue, joins: usize) -> Option<TermId> {
        if let Some(known) = self.undisturbed.get(&(place.clone(), start)) {
            return *known;
        }
        let (mut memory, mut found) = (start, None);
        for _ in 0..WRITES {
            found = match self.memories[memory as usize] {
                Memory::Write { place: ref written, value, before, .. } => {
                    let is_own = written.root == place.root && self.may_overlap(written, place);
                    if !is_own || value == Err(Cause::Loop) {
                        memory = before;
                        continue;
                    }
                    value.ok().filter(|_| written == place)
                }
                Memory::Forget { is_total: false, before, .. } => {
                    memory = before;
                    continue;
                }
                Memory::Join(selector, one, other, _) if joins < JOINS => {
                    let [one, other] = [one, other].map(|arm| self.undisturbed(place, arm, lvalue, joins + 1));
                    let either = one.zip(other).map(|(one, other)| self.select(selector, one, other));
                    either.filter(|term| !self.is_large(*term))
                }
                Memory::Entry if self.why_no_input(place).is_none() => Some(self.recall(place, 0, lvalue, 0)),
                _ => None,
            };
            break;
        }
        self.undisturbed.insert((place.clone(), start), found);
        found
    }

    /// Bounds on an integer or a pointer, from its form and from comparisons with constants on the path.
    fn possible_values(&self, value: TermId) -> KeyRange {
        let (mut range, mut link) = (self.bounds_of_form(value, 4), self.state.path);
        for _ in 0..LOOK_BACK {
            let Some(fact) = link.map(|at| self.facts[at as usize]) else { break };
            self.narrow(&mut range, value, fact.term, true, 4);
            link = fact.parent;
        }
        range
    }

    fn bounds_of_form(&self, value: TermId, depth: usize) -> KeyRange {
        let term = self.typer.terms()[value];
        let whole = term.sort.ordered_keys();
        if let Some(Number::Int(value)) = term.constant {
            return KeyRange::point(value);
        }
        if let Some(bits) = self.var_of(value).and_then(|var| var.bits) {
            return KeyRange::new(bits.min(), bits.max());
        }
        let (Op::Arith(op, _, a, b), 1..) = (term.op, depth) else { return whole };
        let [a, b] = [a, b].map(|operand| self.bounds_of_form(operand, depth - 1));
        let range = match op {
            ArithOp::BitAnd if a.low >= 0 && b.low >= 0 => KeyRange::new(0, a.high.min(b.high)),
            ArithOp::BitAnd if a.low >= 0 || b.low >= 0 => KeyRange::new(0, if a.low >= 0 { a.high } else { b.high }),
            ArithOp::BitOr if a.low >= 0 && b.low >= 0 => KeyRange::new(a.low.max(b.low), whole.high),
            ArithOp::Rem if a.low >= 0 && b.low > 0 => KeyRange::new(0, b.high - 1),
            ArithOp::Div if a.low >= 0 && b.low > 0 => KeyRange::new(0, a.high / b.low),
            ArithOp::Shr if a.low >= 0 && (0..64).contains(&b.low) => KeyRange::new(0, a.high >> b.low),
            ArithOp::Add => KeyRange::new(a.low + b.low, a.high + b.high),
            ArithOp::Sub => KeyRange::new(a.low - b.high, a.high - b.low),
            _ => whole,
        };
        if whole.contains(range.low) && whole.contains(range.high) { range } else { whole }
    }

    /// Leaves out of the range what the fact excludes when it has this truth value.
    fn narrow(&self, range: &mut KeyRange, value: TermId, fact: TermId, holds: bool, depth: usize) {
        match self.typer.terms()[fact].op {
            Op::Not(inner) => self.narrow(range, value, inner, !holds, depth),
            Op::Connect(connective, left, right) if depth > 0 && connective.skips_at() == Some(!holds) => {
                self.narrow(range, value, left, holds, depth - 1);
                self.narrow(range, value, right, holds, depth - 1);
            }
            Op::Compare(relation, left, right) if left == value => {
                let Some(Number::Int(limit)) = self.constant(right) else { return };
                match (relation, holds) {
                    (Relation::Less, true) | (Relation::GreaterOrEqual, false) => {
                        range.high = range.high.min(limit - 1)
                    }
                    (Relation::LessOrEqual, true) | (Relation::Greater, false) => range.high = range.high.min(limit),
                    (Relation::Greater, true) | (Relation::LessOrEqual, false) => range.low = range.low.max(limit + 1),
                    (Relation::GreaterOrEqual, true) | (Relation::Less, false) => range.low = range.low.max(limit),
                    (Relation::Equal, true) | (Relation::NotEqual, false) => *range = KeyRange::point(limit),
                    (Relation::NotEqual, true) | (Relation::Equal, false) => {
                        range.low += i128::from(range.low == limit)
                    }
                }
            }
            _ => {}
        }
    }
}
