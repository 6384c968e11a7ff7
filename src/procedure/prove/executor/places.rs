//! Finds the storage that a place designates, and takes its address.
//!
//! A *location* is an access path such as `p->items[2]`, and a *reference* is the storage that was found, with its type
//! and the pointer that it is reached through. An address is a *havoc* variable, one that may hold anything. The
//! executor remembers which location each was taken of, its *referent*, so that an access through it goes there. Any
//! other pointer is the root of locations of its own.

use smallvec::smallvec;

use super::reference::{Reference, Target, narrow_bits};
use super::symbolic_executor::{ArrayShape, MemoKey, Referent, SymbolicExecutor, Value};
use crate::ir::TermId;
use crate::procedure::prove::location::{Location, Root, Selector};
use crate::procedure::prove::outline::Reach;
use crate::procedure::prove::variables::HavocCause;
use crate::procedure::{ExprId, Layout, ObjectId, Place, PlaceId, PlaceKind, Range, Storage, TypeId, TypeKind};

const FIRST_ELEMENT: Selector = Selector::Element(0);

impl SymbolicExecutor<'_> {
    /// Evaluates what it takes to find the storage, and does not access it.
    pub(super) fn reference(&mut self, id: PlaceId) -> Reference {
        let module = self.module;
        let Place { ref kind, range } = self.procedure[id];
        let reference = match *kind {
            PlaceKind::Object(object) => self.named(object, range),
            PlaceKind::Pointee(pointer) => {
                let value = self.value(pointer);
                self.element(pointer, value, FIRST_ELEMENT)
            }
            PlaceKind::Element { ref operands, pointer } => {
                let values = self.pair(operands);
                let index = values[1 - pointer].or_else(|| self.havoc(module.size_type, range, HavocCause::Unknown));
                let selector = self.selector(index.expect("the type of a size is a number"));
                self.element(operands.exprs[pointer], values[pointer], selector)
            }
            PlaceKind::Field(whole, record, index) => {
                let field = module[record].fields[index];
                let selector = Selector::Field(self.frame.links.record(record), index);
                Reference { bit_field: narrow_bits(field), ..self.reference(whole).select(module, selector, field.ty) }
            }
            PlaceKind::UnknownPart(whole, ty) => {
                Reference { ty, qualifiers: module[ty].qualifiers, ..self.reference(whole) }
            }
            PlaceKind::Temporary(expr) => self.temporary(id, expr, range),
        };
        Reference { range, ..reference }
    }

    /// A reference to the whole of an object, which this code names.
    pub(super) fn named(&self, object: ObjectId, code: Range) -> Reference {
        Reference { target: self.target_of(object), ..Reference::unknown(self.module, self.module[object].ty, code) }
    }

    pub(super) fn target_of(&self, object: ObjectId) -> Target {
        let is_scalar = self.sort_of(self.module[object].ty).is_some();
        match self.module[object].storage {
            Storage::Local { index, escapes: false } if is_scalar => {
                Target::Register(self.frame.first_register + index)
            }
            _ => Target::Memory(Location::of(self.frame.links.object(object))),
        }
    }

    pub(super) fn selector(&self, index: TermId) -> Selector {
        let constant = self.terms.whole_number(index).and_then(|at| at.try_into().ok());
        constant.map_or(Selector::VaryingElement(index), Selector::Element)
    }

    /// An element of the array that starts where the pointer leads. `expr` gave the pointer its value.
    pub(super) fn element(&mut self, expr: ExprId, value: Value, selector: Selector) -> Reference {
        let module = self.module;
        let code = self.procedure[expr].range;
        let ty = module[self.procedure[expr].ty].pointee().expect("a front end dereferences only pointers");
        let mut reference = Reference::unknown(module, ty, code);
        let Some(pointer) = value else { return reference };
        reference.through = Some((pointer, code));
        if let Some(&hidden) = self.addresses.hidden_qualifiers.get(&pointer) {
            reference.qualifiers = reference.qualifiers | hidden;
        }

        let (pointer, selector) = self.rebased(pointer, selector, module[ty].size);
        let layout = self.layout_of(ty);
        if let Selector::VaryingElement(index) = selector
            && let Some(array) = self.addresses.arrays.get(&pointer).filter(|array| array.element == layout)
        {
            reference.varying_index = Some((index, array.length));
        }
        let array = self.array_key(ty);
        let has_type =
            |it: &&Referent| (it.layout, it.array) == (layout, array) && (layout.is_some() || array.is_some());
        if let Some(referent) = self.addresses.referents.get(&pointer).filter(has_type) {
            if let Some(location) = locate_within(referent, selector) {
                reference.through = if let Root::Pointee(base, _) = location.root { Some((base, code)) } else { None };
                reference.qualifiers = reference.qualifiers | referent.qualifiers;
                reference.target = Target::Memory(location);
                return reference;
            }
            reference.is_out_of_bounds = self.leaves_array(&referent.location, selector);
        }
        if let Some(&owner) = self.addresses.owners.get(&pointer) {
            // No access through a pointer is taken to reach this object, so this one must name it.
            let anywhere = Selector::VaryingElement(self.havoc_truth(None, HavocCause::Index, code.first));
            reference.target = Target::Memory(Location { root: Root::Object(owner), selectors: smallvec![anywhere] });
        } else if let Some(layout) = layout {
            let location = Location { root: Root::Pointee(pointer, layout), selectors: smallvec![selector] };
            reference.target = Target::Memory(location);
        }
        reference
    }

    /// The location of an element of this layout and size, unless the pointer leads into volatile storage.
    pub(super) fn locate(
        &self,
        pointer: TermId,
        selector: Selector,
        layout: Layout,
        size: Option<u64>,
    ) -> Option<Location> {
        if self.addresses.hidden_qualifiers.contains_key(&pointer) {
            return None;
        }
        let (pointer, selector) = self.rebased(pointer, selector, size);
        let referent = self.addresses.referents.get(&pointer).filter(|it| it.layout == Some(layout));
        if referent.is_some_and(|it| it.qualifiers.is_volatile) {
            return None;
        }
        let unknown = || Location { root: Root::Pointee(pointer, layout), selectors: smallvec![selector] };
        Some(referent.and_then(|it| locate_within(it, selector)).unwrap_or_else(unknown))
    }

    /// The same element, counted from the pointer that this one was made from if that can be done.
    pub(super) fn rebased(&self, pointer: TermId, selector: Selector, stride: Option<u64>) -> (TermId, Selector) {
        let rebased = self.addresses.offsets.get(&pointer).filter(|it| Some(it.stride) == stride).and_then(|offset| {
            let sum = match (offset.selector, selector) {
                (own, FIRST_ELEMENT) => own,
                (Selector::Element(a), Selector::Element(b)) => Selector::Element(a.checked_add(b)?),
                _ => return None,
            };
            Some((offset.base, sum))
        });
        rebased.unwrap_or((pointer, selector))
    }

    fn array_key(&self, ty: TypeId) -> Option<u64> {
        matches!(self.module[ty].kind, TypeKind::Array { .. }).then_some(self.module[ty].key)
    }

    /// Whether `start` is the first element of an object that is an array, and the selector picks one outside it.
    fn leaves_array(&self, start: &Location, selector: Selector) -> bool {
        let (Root::Object(id), [FIRST_ELEMENT], Selector::Element(index)) =
            (start.root, &start.selectors[..], selector)
        else {
            return false;
        };
        self.linkage.get(id).length.is_some_and(|length| !u64::try_from(index).is_ok_and(|index| index < length))
    }

    /// `ty` is the type of the address, and `code` the expression that takes it.
    pub(super) fn address_of(&mut self, place: PlaceId, ty: TypeId, code: Range) -> Value {
        let reference = Reference { range: code, ..self.reference(place) };
        self.address(reference, ty, Some(1))
    }

    /// The address of the first element of an array, or of a function. `ty` is the type of the address.
    pub(super) fn decay(&mut self, place: PlaceId, ty: TypeId) -> Value {
        let whole = self.reference(place);
        self.prefer_index_in_bounds(&whole);
        let TypeKind::Array { element, length } = self.module[whole.ty].kind else {
            return self.address(whole, ty, Some(1));
        };
        // A field without elements of its own lies over whatever follows it, so its location says nothing of aliases.
        let is_flexible =
            matches!(length, None | Some(0)) && whole.location().is_some_and(|it| !it.selectors.is_empty());
        let first = whole.select(self.module, FIRST_ELEMENT, element);
        let address = self.address(first, ty, (!is_flexible).then_some(length.unwrap_or(1)))?;
        // An array of one element often stands for any number.
        if let Some(length @ 2..) = length {
            self.addresses.arrays.insert(address, ArrayShape { element: self.layout_of(element), length });
        }
        Some(address)
    }

    /// `length` is the number of elements that start at the address. Without it, what lies there is not remembered.
    fn address(&mut self, reference: Reference, ty: TypeId, length: Option<u64>) -> Value {
        let qualifiers = reference.qualifiers;
        let address = self.address_term(reference, ty, length)?;
        let is_declared_volatile = self.module[ty].pointee().is_some_and(|it| self.module[it].qualifiers.is_volatile);
        if qualifiers.is_volatile && !is_declared_volatile {
            self.addresses.hidden_qualifiers.insert(address, qualifiers);
        }
        Some(address)
    }

    fn address_term(&mut self, reference: Reference, ty: TypeId, length: Option<u64>) -> Value {
        let referent_type = self.module[reference.ty];
        if let (TypeKind::Function, Some((pointer, _))) = (referent_type.kind, reference.through) {
            return Some(pointer);
        }
        let Target::Memory(location) = reference.target else {
            return self.havoc(ty, reference.range, HavocCause::Address);
        };
        let is_non_null = match location.root {
            Root::Pointee(pointer, _) if location.selectors[..] == [FIRST_ELEMENT] => return Some(pointer),
            Root::Pointee(..) => false,
            Root::Object(object) => {
                self.linkage.get(object).declared.is_none_or(|it| !it.may_be_alias && !it.is_external)
            }
        };
        let address = self.havoc_once(MemoKey::Address(location.clone()), ty, reference.range, HavocCause::Address)?;
        if is_non_null {
            self.terms.set_non_null(address);
        }
        if let Root::Object(object) = location.root
            && self.linkage.get(object).reach > Some(Reach::Pointers)
        {
            self.addresses.owners.insert(address, object);
        }
        if let Some(length) = length {
            let (layout, array) = (self.layout_of(reference.ty), self.array_key(reference.ty));
            let referent = Referent { location, layout, array, qualifiers: reference.qualifiers, length };
            let known = self.addresses.referents.entry(address).or_insert(referent);
            known.length = known.length.max(length);
        }
        Some(address)
    }
}

/// The location of an element, counted from the referent, unless it may lie past that and reach a neighbouring field or
/// row.
fn locate_within(referent: &Referent, selector: Selector) -> Option<Location> {
    let mut location = referent.location.clone();
    if selector == FIRST_ELEMENT {
        return Some(location);
    }
    if matches!(selector, Selector::Element(index) if index < 0 || index as u64 >= referent.length) {
        return None;
    }
    *location.selectors.last_mut().filter(|last| **last == FIRST_ELEMENT)? = selector;
    Some(location)
}
