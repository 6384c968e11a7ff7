//! What objects hold. Writes and joins are only noted, and a term is made when something is read.

use super::places::{Location, Lvalue, is_constant};
use super::risks::Presumption;
use super::values::{Key, Value};
use super::{Cause, Place, Root, Run, Source, Step, Told, Var};
use crate::frontend::c::ast::{Storage, SymbolId};
use crate::frontend::c::text::Range;
use crate::frontend::c::types::{Fusing, Kind};
use crate::ir::{ArithOp, Connective, IntType, Sort, TermId};

/// A read looks back through this many joins, and this many writes between two of them.
pub(super) const JOINS: usize = 48;
pub(super) const WRITES: usize = 512;

/// What a local holds. The last field of a join, here and below, is its token.
#[derive(Clone, Copy, Debug)]
pub(super) enum Slot {
    Unset,
    Term(TermId),
    Open(Cause, u32),
    /// At the head of a loop, with the slot before it.
    Round(u32, u32),
    Join(TermId, u32, u32, u32),
}

#[derive(Clone, Debug)]
pub(super) enum Memory {
    Entry,
    /// Without a value, the cause says why.
    Write {
        place: Place,
        value: Result<TermId, Cause>,
        at: u32,
        before: u32,
    },
    /// Of all that is shared, or if it is total, of everything.
    Forget {
        cause: Cause,
        at: u32,
        is_total: bool,
        before: u32,
    },
    Join(TermId, u32, u32, u32),
}

impl Run<'_> {
    pub(super) fn set_slot(&mut self, local: usize, slot: Slot) {
        self.state.locals[local] = self.slots.len() as u32;
        self.slots.push(slot);
    }

    pub(super) fn remember(&mut self, memory: Memory) {
        if let Memory::Forget { .. } | Memory::Write { place: Place { root: Root::Pointee(..), .. }, .. } = memory {
            self.disturbances += 1;
        }
        self.state.memory = self.memories.len() as u32;
        self.memories.push(memory);
    }

    pub(super) fn clobber(&mut self, cause: Cause, at: u32) {
        self.remember(Memory::Forget { cause, at, is_total: false, before: self.state.memory });
    }

    pub(super) fn overwrite(&mut self, symbol: SymbolId, cause: Cause, at: u32) {
        self.remember(Memory::Write { place: Place::of(symbol), value: Err(cause), at, before: self.state.memory });
    }

    /// Gives the parameters the values that the caller passed.
    pub(super) fn enter(&mut self) {
        for (local, &symbol) in self.body.locals[..self.body.parameters].iter().enumerate() {
            let lvalue = self.object(symbol, Range::default());
            if lvalue.ty.sort(self.unit.target).is_some() {
                let term = self.recall(&Place::of(symbol), 0, &lvalue, 0);
                self.set_slot(local, Slot::Term(term));
            }
        }
    }

    fn access(&mut self, lvalue: &Lvalue) {
        if let Some((pointer, text)) = lvalue.through {
            // Firmware reads from address 0 on purpose.
            if self.constant(pointer).is_none() || !lvalue.ty.is_volatile {
                self.require_non_null(pointer, text);
            }
        }
        self.keep_within(lvalue);
        if lvalue.is_outside {
            let never = self.boolean(false);
            self.require(never, Told::Defined(lvalue.text));
        }
    }

    fn keep_within(&mut self, lvalue: &Lvalue) {
        if let Some((index, length)) = lvalue.bounds {
            self.prefer_between(index, [0, length - 1], lvalue.text);
        }
    }

    /// A test that takes the value outside these limits is marked. No proof rests on them.
    pub(super) fn prefer_between(&mut self, value: TermId, limits: [u64; 2], text: Range) {
        if self.state.is_dead || self.constant(value).is_some() {
            return;
        }
        self.risk_range(value, limits, text);
        if self.info(value).is_adrift(true) {
            return;
        }
        let is_within = self.is_between(value, limits);
        let is_harmless = self.open_truth(Some(text), Cause::Bounds, text.first);
        let is_safe = self.connect(Connective::Or, is_within, is_harmless);
        self.require(is_safe, Told::Defined(text));
    }

    pub(super) fn require_non_null(&mut self, pointer: TermId, text: Range) {
        self.risk_zero(pointer, Told::NonNull(text));
        let mut is_safe = self.typer.truth(pointer);
        if self.unit.target.may_use_null {
            let is_mapped = self.open_truth(None, Cause::Address, text.first);
            is_safe = self.connect(Connective::Or, is_safe, is_mapped);
        }
        self.require(is_safe, Told::NonNull(text));
    }

    /// At an atomic access, another thread may hand over what it has written.
    fn synchronise(&mut self, lvalue: &Lvalue) {
        if lvalue.ty.is_atomic {
            (self.has_atomics, self.record.is_partial) = (true, true);
            self.clobber(Cause::Atomic, lvalue.text.first);
        }
    }

    pub(super) fn load(&mut self, lvalue: Lvalue) -> Value {
        if matches!(lvalue.ty.kind, Kind::Array(..) | Kind::Function(..)) {
            self.keep_within(&lvalue);
            return self.address(lvalue, true);
        }
        self.synchronise(&lvalue);
        let Some(sort) = lvalue.ty.sort(self.unit.target) else {
            self.reads += 1;
            // What has an unknown type may be an array, which is not accessed.
            if matches!(lvalue.ty.kind, Kind::Record(_)) {
                self.access(&lvalue);
            } else if let Some((pointer, text)) = lvalue.through.filter(|_| !matches!(lvalue.ty.kind, Kind::Void)) {
                self.risk_zero(pointer, Told::NonNull(text));
            }
            return Value { term: None, ty: lvalue.ty };
        };
        if let Location::Memory(Place { root: Root::Object(symbol), steps }) = &lvalue.location
            && let (Some(value), true) = (self.unit.symbol(*symbol).value, steps.is_empty())
        {
            // Only the optimiser knows a value that comes later in the file, and it may fuse what it folds.
            let is_late = self.unit.symbol(*symbol).valued_at > lvalue.text.first;
            self.reads += usize::from(is_late && sort.is_float() && self.unit.target.fusing != Fusing::Never);
            return Value { term: Some(self.typer.literal(value, sort)), ty: lvalue.ty };
        }
        self.reads += 1;
        self.access(&lvalue);
        let at = lvalue.text.first;
        self.record.is_partial |= lvalue.ty.is_volatile;
        let older_terms = self.typer.terms().len();
        let term = match &lvalue.location {
            _ if lvalue.ty.is_volatile => self.open_object(&lvalue, Cause::Volatile, at),
            Location::Slot(local) => self.held(self.state.locals[*local], &lvalue, 0),
            Location::Memory(place) if self.unordered > 0 && self.is_shared(place) => {
                self.open_object(&lvalue, Cause::Order, at)
            }
            Location::Memory(place) => self.recall(place, self.state.memory, &lvalue, 0),
            Location::Lost => self.open_object(&lvalue, Cause::Address, at),
        };
        if let (Location::Memory(place), false) = (&lvalue.location, lvalue.ty.is_volatile) {
            self.note_constant_read(term);
            if term.index() >= older_terms && self.info(term).first_reads_open {
                let (place, memory, lvalue) = (place.clone(), self.state.memory, lvalue.clone());
                self.presumptions.insert(term, Presumption::Stored { place, memory, lvalue });
            }
        }
        self.promoted(term, &lvalue)
    }

    /// A `const` object is taken to keep its value, although a call may program the memory that it lies in.
    fn note_constant_read(&mut self, term: TermId) {
        let Some(id) = self.typer.terms().variable(term) else { return };
        if matches!(self.variables[id.index()].source, Source::Open { cause: Cause::Constant, .. })
            && *self.constant_reads.entry(id).or_insert(self.disturbances) < self.disturbances
            && !self.reread_constants.contains(&id)
        {
            self.reread_constants.push(id);
        }
    }

    /// A bit-field's value is an `int`, whatever its declared type.
    fn promoted(&mut self, term: TermId, lvalue: &Lvalue) -> Value {
        let value = Value { term: Some(term), ty: lvalue.ty.clone() };
        if lvalue.bits.is_none() {
            return value;
        }
        self.met.narrowed += usize::from(self.is_narrowed(lvalue));
        self.convert(value, &Kind::Number(self.unit.target.int()).into(), lvalue.text)
    }

    pub(super) fn is_narrowed(&self, lvalue: &Lvalue) -> bool {
        let target = self.unit.target;
        lvalue.bits.is_some() && lvalue.ty.sort(target).is_some_and(|it| it.promoted(target.model()) != target.int())
    }

    fn object_variable(&mut self, lvalue: &Lvalue, source: Source) -> TermId {
        let own = lvalue.ty.sort(self.unit.target).expect("only scalars are read");
        let sort = if lvalue.bits.is_some() { self.unit.target.int() } else { own };
        self.variable(Var { ty: lvalue.ty.clone(), sort, source, bits: lvalue.bits, is_non_null: false, first: None })
    }

    fn open_object(&mut self, lvalue: &Lvalue, cause: Cause, at: u32) -> TermId {
        self.object_variable(lvalue, Source::Open { text: Some(lvalue.text), cause, at })
    }

    fn open_in_loop(&mut self, lvalue: &Lvalue, first: Option<TermId>, at: u32) -> TermId {
        let first = first.filter(|first| !self.info(*first).is_adrift(true));
        let term = self.open_object(lvalue, Cause::Loop, at);
        self.variables.last_mut().into_iter().for_each(|var| var.first = first);
        term
    }

    fn held(&mut self, slot: u32, lvalue: &Lvalue, joins: usize) -> TermId {
        let term = match (self.slots[slot as usize], self.keyed.get(&Key::Slot(slot))) {
            (Slot::Term(term), _) | (_, Some(&term)) => return term,
            (Slot::Unset, _) => return self.open_object(lvalue, Cause::Unset, lvalue.text.first),
            (Slot::Open(cause, at), _) => self.open_object(lvalue, cause, at),
            (Slot::Round(before, at), _) => {
                let first = (joins < JOINS).then(|| self.held(before, lvalue, joins + 1));
                let term = self.open_in_loop(lvalue, first.filter(|_| self.knows_first), at);
                first.into_iter().for_each(|first| self.presume(Some(term), first));
                term
            }
            (Slot::Join(.., at), _) if joins >= JOINS => self.open_object(lvalue, Cause::Large, at),
            (Slot::Join(selector, one, other, at), _) => {
                let arms = [one, other].map(|arm| self.held(arm, lvalue, joins + 1));
                self.merged(selector, arms, lvalue, at)
            }
        };
        self.keyed.insert(Key::Slot(slot), term);
        term
    }

    fn merged(&mut self, selector: TermId, [one, other]: [TermId; 2], lvalue: &Lvalue, at: u32) -> TermId {
        let cause = |arm| match self.var_of(arm)?.source {
            Source::Open { cause, at, .. } if matches!(cause, Cause::Call | Cause::Alias | Cause::Large) => {
                Some((cause, at))
            }
            _ => None,
        };
        // To choose between two things that could each be anything would only make work for the solver.
        if let (Some((cause, at)), Some(_), true) = (cause(one), cause(other), one != other) {
            return self.open_object(lvalue, cause, at);
        }
        let term = self.select(selector, one, other);
        if self.is_large(term) { self.open_object(lvalue, Cause::Large, at) } else { term }
    }

    pub(super) fn recall(&mut self, place: &Place, mut memory: u32, lvalue: &Lvalue, joins: usize) -> TermId {
        let is_shared = self.is_shared(place);
        let is_local =
            matches!(place.root, Root::Object(id) if matches!(self.unit.symbol(id).storage, Storage::Local(_)));
        let mut found = Some((Cause::Large, lvalue.text.first));
        for _ in 0..WRITES {
            found = match &self.memories[memory as usize] {
                Memory::Write { place: written, value: Ok(term), .. } if written == place => return *term,
                &Memory::Write { place: ref written, value, at, .. } if self.may_overlap(written, place) => {
                    Some((value.err().filter(|_| written.root == place.root).unwrap_or(Cause::Alias), at))
                }
                &Memory::Forget { cause, at, is_total, .. } if is_shared || (is_total && is_local) => Some((cause, at)),
                Memory::Write { before, .. } | Memory::Forget { before, .. } => {
                    memory = *before;
                    continue;
                }
                &Memory::Join(.., at) => (joins == JOINS).then_some((Cause::Large, at)),
                Memory::Entry => self.why_no_input(place).map(|cause| (cause, lvalue.text.first)),
            };
            break;
        }
        let key = Key::Read(place.clone(), memory);
        if let Some(term) = self.keyed.get(&key) {
            return *term;
        }
        let term = match (found, &self.memories[memory as usize]) {
            (Some((Cause::Unset, at)), _) => return self.open_object(lvalue, Cause::Unset, at),
            (Some((Cause::Loop, at)), &(Memory::Write { before, .. } | Memory::Forget { before, .. })) => {
                let first = (self.knows_first && joins < JOINS).then(|| self.recall(place, before, lvalue, joins + 1));
                self.open_in_loop(lvalue, first, at)
            }
            (Some((cause, at)), _) => self.open_object(lvalue, cause, at),
            (None, &Memory::Join(selector, one, other, at)) => {
                let arms = [one, other].map(|arm| self.recall(place, arm, lvalue, joins + 1));
                self.merged(selector, arms, lvalue, at)
            }
            (None, _) => self.object_variable(lvalue, Source::Entry(place.clone())),
        };
        self.keyed.insert(key, term);
        term
    }

    /// Why a test cannot simply give the value that the place has on entry.
    pub(super) fn why_no_input(&self, place: &Place) -> Option<Cause> {
        let of_root = match place.root {
            Root::Object(symbol) => match self.unit.symbol(symbol).storage {
                Storage::Local(local) => (local >= self.body.parameters).then_some(Cause::Unset),
                _ if is_constant(&self.unit.symbol(symbol).ty) => Some(Cause::Constant),
                storage => (storage == Storage::StaticLocal).then_some(Cause::Static),
            },
            Root::Pointee(pointer, layout) => {
                let given = self.var_of(pointer).filter(|var| matches!(var.source, Source::Entry(_)));
                let declared = given.and_then(|var| var.ty.pointee()?.layout(self.unit.target));
                (declared != Some(layout)).then_some(Cause::Address)
            }
        };
        let of_step = |step: &Step| match *step {
            Step::At(_) | Step::Element(..0) => Some(Cause::Index),
            step => self.is_union(step).then_some(Cause::Union),
        };
        of_root.or_else(|| place.steps.iter().find_map(of_step))
    }

    /// Gives the value that was stored. `text` is where it came from.
    pub(super) fn store(&mut self, lvalue: &Lvalue, value: Value, text: Range) -> Value {
        let at = lvalue.text.first;
        let mut term = self.convert(value, &lvalue.ty, text).term;
        if let (Some(whole), Some(bits)) = (term, lvalue.bits) {
            term = self.truncated(whole, bits);
        }
        if term.is_some_and(|term| self.is_large(term)) {
            term = Some(self.open_object(lvalue, Cause::Large, at));
        }
        self.reads += 1;
        self.access(lvalue);
        self.note_write(lvalue, term.is_some());
        match (&lvalue.location, term) {
            (Location::Slot(local), _) => self.set_slot(*local, term.map_or(Slot::Unset, Slot::Term)),
            (Location::Memory(place), _) => {
                let (place, value) = (place.clone(), term.ok_or(Cause::Whole));
                self.remember(Memory::Write { place, value, at, before: self.state.memory });
            }
            (Location::Lost, _) => self.clobber(Cause::Alias, at),
        }
        self.synchronise(lvalue);
        match term {
            Some(_) if lvalue.ty.is_volatile => {
                let term = self.open_object(lvalue, Cause::Volatile, at);
                self.promoted(term, lvalue)
            }
            Some(term) => self.promoted(term, lvalue),
            None => Value { term, ty: lvalue.ty.clone() },
        }
    }

    /// What a bit-field keeps of a value, as an `int`.
    fn truncated(&mut self, term: TermId, bits: IntType) -> Option<TermId> {
        let int: Sort = self.unit.target.int();
        let (mask, sign) = (self.integer((1 << bits.bits) - 1, int), self.integer(-bits.min(), int));
        let whole = self.typer.cast(term, int).ok()?;
        let mut low = self.typer.arith(ArithOp::BitAnd, whole, mask).ok()?;
        if bits.signed {
            let flipped = self.typer.arith(ArithOp::BitXor, low, sign).ok()?;
            low = self.typer.arith(ArithOp::Sub, flipped, sign).ok()?;
        }
        Some(self.folded(low))
    }
}
