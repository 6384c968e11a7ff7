//! Where an lvalue lies, and whether two may overlap. Types are never taken to keep them apart.

use smallvec::SmallVec;

use super::values::{Key, Value};
use super::{Cause, Run, Source, Told};
use crate::frontend::c::ast::{Expr, ExprId, Storage, SymbolId};
use crate::frontend::c::text::Range;
use crate::frontend::c::tokens::Name;
use crate::frontend::c::types::{BitField, Field, Kind, Layout, Ty};
use crate::ir::{IntType, Number, TermId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Root {
    Object(SymbolId),
    /// An array of this layout that starts where the pointer leads.
    Pointee(TermId, Layout),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Step {
    /// A record, and a position in its fields.
    Field(u32, u32),
    Element(i64),
    At(TermId),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub root: Root,
    pub steps: SmallVec<[Step; 3]>,
}

impl Place {
    pub(super) fn of(symbol: SymbolId) -> Self {
        Self { root: Root::Object(symbol), steps: SmallVec::new() }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Location {
    /// A scalar local that no pointer can lead to.
    Slot(usize),
    Memory(Place),
    /// Anywhere that is shared.
    Lost,
}

#[derive(Clone, Debug)]
pub(super) struct Lvalue {
    pub location: Location,
    pub ty: Ty,
    pub bits: Option<IntType>,
    pub bit_field: Option<BitField>,
    /// The pointer that an access goes through, and its text.
    pub through: Option<(TermId, Range)>,
    /// It lies beyond the ends of its object.
    pub is_outside: bool,
    /// An index that varies, and the length of its array.
    pub bounds: Option<(TermId, u64)>,
    pub text: Range,
}

impl Lvalue {
    fn part(mut self, step: Step, ty: &Ty) -> Self {
        match &mut self.location {
            Location::Memory(place) => place.steps.push(step),
            other => *other = Location::Lost,
        }
        Self { ty: ty.within(&self.ty), ..self }
    }

    fn lost(ty: Ty, text: Range) -> Self {
        Self {
            location: Location::Lost,
            ty,
            bits: None,
            bit_field: None,
            through: None,
            is_outside: false,
            bounds: None,
            text,
        }
    }
}

impl<'u> Run<'u> {
    pub(super) fn slot_of(&self, symbol: SymbolId) -> Option<usize> {
        let symbol = self.unit.symbol(symbol);
        let Storage::Local(local) = symbol.storage else { return None };
        (!symbol.escapes && symbol.ty.sort(self.unit.target).is_some()).then_some(local)
    }

    pub(super) fn object(&self, symbol: SymbolId, text: Range) -> Lvalue {
        let location = self.slot_of(symbol).map_or_else(|| Location::Memory(Place::of(symbol)), Location::Slot);
        Lvalue { location, ..Lvalue::lost(self.unit.symbol(symbol).ty.clone(), text) }
    }

    /// Evaluates what it takes to find the object, and does not access it.
    pub(super) fn lvalue(&mut self, id: ExprId) -> Lvalue {
        let (body, node) = (self.body, self.body.node(id));
        let lvalue = match node.expr {
            Expr::Name(symbol) => self.object(symbol, node.range),
            Expr::Deref(pointer) => {
                let value = self.value(pointer);
                self.element(value, Step::Element(0), body.node(pointer).range)
            }
            Expr::Index(left, right) => {
                let [a, b] = self.pair(left, right);
                let (pointer, index, text) = if b.ty.pointee().is_some() { (b, a, right) } else { (a, b, left) };
                let size = Kind::Number(self.unit.target.size()).into();
                let index = index.term.or_else(|| self.convert(index, &size, node.range).term);
                let step = index.map(|index| match self.constant(index) {
                    Some(Number::Int(at)) if i64::try_from(at).is_ok() => Step::Element(at as i64),
                    _ => Step::At(index),
                });
                self.element(pointer, step.expect("a size has a term"), body.node(text).range)
            }
            Expr::Member(record, name) => {
                let whole = self.lvalue(record);
                self.member(whole, name)
            }
            _ => return Lvalue::lost(self.value(id).ty, node.range),
        };
        self.observe_object(id, &lvalue);
        Lvalue { text: node.range, ..lvalue }
    }

    fn element(&mut self, pointer: Value, step: Step, text: Range) -> Lvalue {
        let (Some(term), Some(ty)) = (pointer.term, pointer.ty.pointee()) else {
            return Lvalue::lost(Ty::UNKNOWN, text);
        };
        let mut lost = Lvalue { through: Some((term, text)), ..Lvalue::lost(ty.clone(), text) };
        let layout = ty.layout(self.unit.target);
        if let (Step::At(index), Some(&(length, own))) = (step, self.lengths.get(&term)) {
            lost.bounds = (own == layout).then_some((index, length));
        }
        let known = self
            .addresses
            .get(&term)
            .filter(|(_, held, _)| layout.is_some() && held.layout(self.unit.target) == layout);
        if let Some((mut place, held, length)) = known.cloned() {
            let is_first = place.steps.last() == Some(&Step::Element(0));
            // Code that indexes past a member or a row reaches its neighbours.
            let is_within = !matches!(step, Step::Element(at) if at < 0 || at as u64 >= length);
            if (is_first && is_within) || step == Step::Element(0) {
                place.steps.last_mut().filter(|_| is_first).into_iter().for_each(|last| *last = step);
                let through = if let Root::Pointee(pointer, _) = place.root { Some((pointer, text)) } else { None };
                return Lvalue { location: Location::Memory(place), ty: ty.within(&held), through, ..lost };
            }
            lost.is_outside = self.leaves_array(&place, step);
        }
        let place =
            layout.map(|layout| Place { root: Root::Pointee(term, layout), steps: SmallVec::from_slice(&[step]) });
        Lvalue { location: place.map_or(Location::Lost, Location::Memory), ..lost }
    }

    /// Whether the step from the start of a named array leaves it. One with linkage may be longer than is declared.
    fn leaves_array(&self, start: &Place, step: Step) -> bool {
        let (Root::Object(id), [Step::Element(0)], Step::Element(at)) = (start.root, &start.steps[..], step) else {
            return false;
        };
        let symbol = self.unit.symbol(id);
        let Kind::Array(_, Some(length)) = symbol.ty.kind else { return false };
        (symbol.is_static || symbol.storage != Storage::Global) && !u64::try_from(at).is_ok_and(|at| at < length)
    }

    fn member(&self, mut whole: Lvalue, name: Name) -> Lvalue {
        let mut path = Vec::new();
        if !self.find_member(&whole.ty, name, &mut path) {
            return Lvalue { ty: Ty::UNKNOWN, ..whole };
        }
        for (step, field) in path {
            whole = Lvalue { bits: field.bits, bit_field: field.bit_field, ..whole.part(step, &field.ty) };
        }
        whole
    }

    /// Looks inside the members that have no name too.
    fn find_member(&self, ty: &Ty, name: Name, path: &mut Vec<(Step, &'u Field)>) -> bool {
        let Kind::Record(record) = ty.kind else { return false };
        for (index, field) in self.unit.records[record as usize].fields.iter().enumerate() {
            path.push((Step::Field(record, index as u32), field));
            if field.name.map_or_else(|| self.find_member(&field.ty, name, path), |own| own == name) {
                return true;
            }
            path.pop();
        }
        false
    }

    /// `&`, or what an array or a function becomes.
    pub(super) fn address(&mut self, lvalue: Lvalue, decays: bool) -> Value {
        // A member of one element often stands for any number.
        let length = match &lvalue.ty.kind {
            Kind::Array(element, Some(length @ 2..)) if decays => Some((*length, element.layout(self.unit.target))),
            _ => None,
        };
        let base = lvalue.through;
        let value = self.start_of(lvalue, decays);
        match base {
            // `&*p` accesses nothing, and `&((T *)0)->member` is how `offsetof` used to be written.
            Some((pointer, text)) if value.term != Some(pointer) && self.constant(pointer).is_none() => {
                self.risk_zero(pointer, Told::NonNull(text));
                self.presume(value.term, pointer);
            }
            Some((pointer, _)) => self.presume(value.term, pointer),
            None => self.presume_not_zero(value.term),
        }
        self.lengths.extend(value.term.zip(length));
        value
    }

    fn start_of(&mut self, mut lvalue: Lvalue, decays: bool) -> Value {
        let (mut length, mut overlaps) = (1, false);
        if let (true, Kind::Array(element, own)) = (decays, lvalue.ty.kind.clone()) {
            length = own.unwrap_or(1);
            // A member without elements of its own lies over whatever follows it.
            overlaps = matches!(own, None | Some(0))
                && matches!(&lvalue.location, Location::Memory(it) if !it.steps.is_empty());
            lvalue = lvalue.part(Step::Element(0), &element);
        }
        let (ty, text) = (lvalue.ty.clone().pointer_to(), lvalue.text);
        if let (Kind::Function(..), Some((pointer, _))) = (&lvalue.ty.kind, lvalue.through) {
            return Value { term: Some(pointer), ty };
        }
        let Location::Memory(place) = lvalue.location else { return self.open(&ty, text, Cause::Address, text.first) };
        let is_non_null = match place.root {
            Root::Pointee(pointer, _) if place.steps[..] == [Step::Element(0)] => {
                return Value { term: Some(pointer), ty };
            }
            Root::Pointee(..) => false,
            // Whatever the linker resolves may be weak.
            Root::Object(symbol) => {
                let symbol = self.unit.symbol(symbol);
                !symbol.may_be_alias && (symbol.is_static || symbol.storage != Storage::Global)
            }
        };
        let value = self.open_once(Key::Address(place.clone()), &ty, text, Cause::Address);
        if let Some(term) = value.term {
            if is_non_null {
                self.set_non_null(term);
            }
            if !overlaps {
                self.addresses.entry(term).or_insert((place, lvalue.ty, length));
            }
        }
        value
    }

    /// Whether a call, or a write through a pointer, may change it.
    pub(super) fn is_shared(&self, place: &Place) -> bool {
        let Root::Object(symbol) = place.root else { return true };
        let symbol = self.unit.symbol(symbol);
        if let Storage::Local(_) = symbol.storage { symbol.escapes } else { !is_constant(&symbol.ty) }
    }

    pub(super) fn may_overlap(&self, one: &Place, other: &Place) -> bool {
        match (one.root, other.root) {
            (a, b) if a == b => !self.part_ways(one, other),
            (Root::Object(a), Root::Object(b)) => {
                let both = [a, b].map(|id| self.unit.symbol(id));
                both.iter().any(|it| it.may_be_alias) && both.iter().all(|it| !matches!(it.storage, Storage::Local(_)))
            }
            (Root::Pointee(..), Root::Pointee(..)) => true,
            (Root::Object(symbol), Root::Pointee(pointer, _)) | (Root::Pointee(pointer, _), Root::Object(symbol)) => {
                // A pointer that the caller gave cannot lead to what did not exist yet.
                let is_older = self.var_of(pointer).is_some_and(|var| matches!(var.source, Source::Entry(_)));
                let is_local = matches!(self.unit.symbol(symbol).storage, Storage::Local(_));
                self.is_shared(&Place::of(symbol)) && !(is_older && is_local)
            }
        }
    }

    /// Whether two parts of one object are apart. An index that varies is not trusted to stay within its array.
    fn part_ways(&self, one: &Place, other: &Place) -> bool {
        let Some(at) = one.steps.iter().zip(&other.steps).position(|(a, b)| a != b) else { return false };
        let varies = one.steps[at..].iter().chain(&other.steps[at..]).any(|step| matches!(step, Step::At(_)));
        !varies && !self.is_union(one.steps[at])
    }

    pub(super) fn is_union(&self, step: Step) -> bool {
        matches!(step, Step::Field(record, _) if self.unit.records[record as usize].is_union)
    }
}

pub(super) fn is_constant(ty: &Ty) -> bool {
    ty.is_const || matches!(&ty.kind, Kind::Array(element, _) if is_constant(element))
}
