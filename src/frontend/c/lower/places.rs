//! Lowers C's lvalues to places, and their uses to loads, decays and assignments.
//!
//! A *place* is the IR's lvalue: a variable, a member, an element or the target of a pointer. The *races* of some
//! operands are the writes that C's unspecified order of evaluation may put before or after each.

use std::sync::Arc;

use super::lowerer::{Lowerer, Typing, Usage};
use crate::frontend::c::ast::{self, Expr, SymbolId};
use crate::frontend::c::tokens::Name;
use crate::frontend::c::types::{Field, Kind, Ty, member_path};
use crate::ir::ArithOp;
use crate::procedure::{
    Assignment, Binding, ExprId, ExprKind, Operands, Pair, Place, PlaceId, PlaceKind, Races, Range, TypeId,
};

/// A place with its C type.
pub(super) struct Lvalue<'u> {
    pub place: PlaceId,
    /// With the qualifiers of the objects that it is a part of.
    pub ty: Ty,
    /// Its declaration, if it is a member of a record.
    field: Option<&'u Field>,
}

impl Lvalue<'_> {
    pub(super) fn is_bit_field(&self) -> bool {
        self.field.is_some_and(|field| field.is_bit_field)
    }

    /// Whether it is a bit-field with fewer bits than its type, whose value is therefore an `int`.
    fn is_narrow_bit_field(&self) -> bool {
        self.field.is_some_and(|field| field.bits.is_some())
    }
}

impl<'u> Lowerer<'u> {
    /// Any expression that is no lvalue gives a temporary.
    pub(super) fn lvalue(&mut self, id: ast::ExprId) -> Lvalue<'u> {
        let node = self.body.node(id);
        let range = node.range;
        let lvalue = match node.expr {
            Expr::Name(symbol) => self.named(symbol, range),
            Expr::Deref(pointer) => self.dereference(pointer, range),
            Expr::Index(left, right) => self.subscript(left, right, range),
            Expr::Member(whole, name) => {
                let whole = self.lvalue(whole);
                self.member(whole, name, range)
            }
            Expr::Compound(ref ty, list) => {
                let value = self.initial_value(list, ty);
                return self.add_place(PlaceKind::Temporary(value), ty.clone(), range);
            }
            Expr::String(ref bytes) => {
                let address = self.value(id);
                let element = self.type_of(address).pointee().cloned().unwrap_or(Ty::UNKNOWN);
                let array = Ty::from(Kind::Array(Arc::new(element), bytes.as_ref().map(|it| it.len() as u64)));
                let pointer = self.convert(address, &array.clone().pointer_to());
                return self.add_place(PlaceKind::Pointee(pointer), array, range);
            }
            _ => {
                let value = self.value(id);
                return self.temporary(value, range);
            }
        };
        if let Some(typings) = &mut self.typings {
            let usage = Usage::Object { bit_field: lvalue.field.and_then(|field| field.bit_field) };
            typings.push(Typing { id, ty: lvalue.ty.clone(), usage });
        }
        lvalue
    }

    fn add_place(&mut self, kind: PlaceKind, ty: Ty, range: Range) -> Lvalue<'u> {
        self.procedure.places.push(Place { kind, range });
        Lvalue { place: PlaceId::new(self.procedure.places.len() - 1), ty, field: None }
    }

    pub(super) fn named(&mut self, symbol: SymbolId, range: Range) -> Lvalue<'u> {
        let object = self.object(symbol);
        self.add_place(PlaceKind::Object(object), self.unit.symbol(symbol).ty.clone(), range)
    }

    fn temporary(&mut self, value: ExprId, range: Range) -> Lvalue<'u> {
        self.add_place(PlaceKind::Temporary(value), self.type_of(value).clone(), range)
    }

    fn dereference(&mut self, pointer: ast::ExprId, range: Range) -> Lvalue<'u> {
        let pointer = self.value(pointer);
        if let Some(pointee) = self.type_of(pointer).pointee() {
            return self.add_place(PlaceKind::Pointee(pointer), pointee.clone(), range);
        }
        let unknown = self.discard_one(pointer, range);
        self.temporary(unknown, range)
    }

    /// `a[i]` may also be written `i[a]`.
    fn subscript(&mut self, left: ast::ExprId, right: ast::ExprId, range: Range) -> Lvalue<'u> {
        let operands = self.pair(left, right);
        let pointer = usize::from(self.type_of(operands.exprs[1]).pointee().is_some());
        if let Some(element) = self.type_of(operands.exprs[pointer]).pointee().cloned() {
            return self.add_place(PlaceKind::Element { operands, pointer }, element, range);
        }
        let unknown = self.discard(Operands { exprs: operands.exprs.into(), races: operands.races }, range);
        self.temporary(unknown, range)
    }

    fn member(&mut self, mut lvalue: Lvalue<'u>, name: Name, range: Range) -> Lvalue<'u> {
        let Some(path) = member_path(&self.unit.records, &lvalue.ty, name) else {
            let opaque = self.opaque_type();
            return self.add_place(PlaceKind::UnknownPart(lvalue.place, opaque), Ty::UNKNOWN, range);
        };
        for (record, index) in path {
            let field = &self.unit.records[record as usize].fields[index];
            let kind = PlaceKind::Field(lvalue.place, self.record_with_fields(record), index);
            lvalue = Lvalue { field: Some(field), ..self.add_place(kind, field.ty.within(&lvalue.ty), range) };
        }
        lvalue
    }

    /// The value of an lvalue. An array or a function decays to a pointer, and anything else is loaded.
    pub(super) fn rvalue(&mut self, id: ast::ExprId) -> ExprId {
        let lvalue = self.lvalue(id);
        let pointee = match &lvalue.ty.kind {
            Kind::Array(element, _) => Some(element.within(&lvalue.ty)),
            Kind::Function(..) => Some(lvalue.ty.clone()),
            _ => None,
        };
        let (kind, ty) = match pointee {
            Some(pointee) => (ExprKind::Decay(lvalue.place), self.lower_type(&pointee.pointer_to())),
            None => (ExprKind::Load(lvalue.place), self.value_type(&lvalue)),
        };
        self.add(kind, ty, self.body.node(id).range)
    }

    /// The type of the value that an access to the lvalue gives.
    fn value_type(&mut self, lvalue: &Lvalue<'_>) -> TypeId {
        self.tally.bit_fields += usize::from(lvalue.is_bit_field());
        if !lvalue.is_narrow_bit_field() {
            return self.lower_type(&lvalue.ty);
        }
        self.tally.narrowed_bit_fields += usize::from(self.is_narrowed(lvalue));
        self.int_type()
    }

    /// Whether it is a bit-field that computes as `int`, although its declared type does not.
    fn is_narrowed(&self, lvalue: &Lvalue<'_>) -> bool {
        let target = self.unit.target;
        lvalue.is_narrow_bit_field()
            && lvalue.ty.sort(target).is_some_and(|sort| sort.promoted(target.model()) != target.int())
    }

    /// `target = source`, or with an operator `target += source` and the like.
    pub(super) fn assign(
        &mut self,
        op: Option<ArithOp>,
        target: ast::ExprId,
        source: ast::ExprId,
        range: Range,
    ) -> ExprId {
        let races = self.races(&[source, target]);
        let source = self.value(source);
        let target = self.lvalue(target);
        let (assignment, ty) = self.assignment(op, &target, source, range);
        self.add(ExprKind::Assign(Assignment { races, ..assignment }), ty, range)
    }

    /// What the pointer leads to, for an access that is atomic whatever its type says.
    fn atomic_pointee(&mut self, pointer: ast::ExprId, range: Range) -> Lvalue<'u> {
        let pointer = self.value(pointer);
        let pointee = self.type_of(pointer).pointee().cloned().unwrap_or(Ty::UNKNOWN);
        let ty = Ty { is_atomic: true, is_volatile: true, ..pointee };
        let pointer = self.convert(pointer, &ty.clone().pointer_to());
        self.add_place(PlaceKind::Pointee(pointer), ty, range)
    }

    pub(super) fn atomic_load(&mut self, pointer: ast::ExprId, range: Range) -> ExprId {
        let lvalue = self.atomic_pointee(pointer, range);
        let ty = self.lower_type(&lvalue.ty.unqualified());
        self.add(ExprKind::Load(lvalue.place), ty, range)
    }

    pub(super) fn atomic_store(&mut self, pointer: ast::ExprId, source: ast::ExprId, range: Range) -> ExprId {
        let races = self.races(&[source, pointer]);
        let source = self.value(source);
        let target = self.atomic_pointee(pointer, range);
        let (assignment, ty) = self.assignment(None, &target, source, range);
        let store = self.add(ExprKind::Assign(Assignment { races, ..assignment }), ty, range);
        self.convert(store, &Kind::Void.into())
    }

    /// `++` or `--`.
    pub(super) fn increment(&mut self, op: ArithOp, target: ast::ExprId, is_postfix: bool, range: Range) -> ExprId {
        let one = self.integer(1, self.unit.target.int(), range);
        let target = self.lvalue(target);
        let (assignment, ty) = self.assignment(Some(op), &target, one, range);
        let expr = self.add(ExprKind::Assign(Assignment { yields_old: is_postfix, ..assignment }), ty, range);
        // gcc promotes the value of `x++` as a bit-field, and clang does not.
        if is_postfix && self.is_narrowed(&target) { self.discard_one(expr, range) } else { expr }
    }

    /// An assignment without races that yields the new value, and the type of that value.
    fn assignment(
        &mut self,
        op: Option<ArithOp>,
        target: &Lvalue<'_>,
        source: ExprId,
        range: Range,
    ) -> (Assignment, TypeId) {
        let ty = self.value_type(target);
        let (source_type, source_range) = (self.procedure[source].ty, self.procedure[source].range);
        let mut new = self.add(ExprKind::Bound(Binding::Source), source_type, source_range);
        if let Some(op) = op {
            let old = self.add(ExprKind::Bound(Binding::Old), ty, range);
            new = self.binary(op, Pair { exprs: [old, new], races: Races::default() }, range);
        }
        let assignment = Assignment {
            source,
            target: target.place,
            races: Races::default(),
            loads_target: op.is_some(),
            stored: self.convert(new, &target.ty),
            yields_old: false,
        };
        (assignment, ty)
    }
}
