//! One numbering for the objects and records of all the modules that an execution enters.
//!
//! Each function has a module of its own, and a location must mean the same in all of them. The ids of the *root*
//! module, in which the execution starts, stay as they are, and the others follow.

use hashbrown::HashMap;

use crate::ir::{IntType, Sort};
use crate::procedure::prove::location::{Location, Root, Selector};
use crate::procedure::prove::outline::{Outline, Reach};
use crate::procedure::{
    Field, GlobalId, Layout, Module, Object, ObjectId, Program, Qualifiers, RecordId, Storage, TypeId, TypeKind,
};

pub(super) struct Linkage<'p> {
    pub root: &'p Module,
    /// How many of the root's locals are parameters.
    pub parameter_count: usize,
    program: Option<&'p dyn Program>,
    objects: Vec<LinkedObject>,
    /// For each record, a module that declares it, with its fields if any module has them, and its id there.
    records: Vec<(&'p Module, RecordId)>,
    by_global: HashMap<GlobalId, ObjectId>,
    by_key: HashMap<u64, RecordId>,
}

#[derive(Clone, Copy)]
pub(super) struct LinkedObject {
    /// The least reach of code that may change it without naming it. There is none if it is read-only.
    pub reach: Option<Reach>,
    pub global: Option<GlobalId>,
    pub may_be_alias: bool,
    /// Its declaration, unless it is a temporary. Its type and its index mean something only in the root module.
    pub declared: Option<Object>,
    /// Its number of elements, if it is an array that the linker cannot make longer.
    pub length: Option<u64>,
}

/// For each object and record of one module, its id in the execution.
#[derive(Default)]
pub(super) struct Links {
    objects: Vec<ObjectId>,
    records: Vec<RecordId>,
}

/// Where an integer lies within a union.
pub(super) struct Overlay {
    pub offset: u64,
    pub int: IntType,
}

impl Links {
    pub(super) fn object(&self, id: ObjectId) -> ObjectId {
        self.objects[id.index()]
    }

    pub(super) fn record(&self, id: RecordId) -> RecordId {
        self.records[id.index()]
    }

    pub(super) fn layout(&self, layout: Layout) -> Layout {
        if let Layout::Record(id) = layout { Layout::Record(self.record(id)) } else { layout }
    }
}

impl<'p> Linkage<'p> {
    pub(super) fn new(
        root: &'p Module,
        parameter_count: usize,
        outline: &Outline,
        program: Option<&'p dyn Program>,
    ) -> (Self, Links) {
        let (by_global, by_key) = (HashMap::new(), HashMap::new());
        let mut linkage =
            Self { root, parameter_count, program, objects: Vec::new(), records: Vec::new(), by_global, by_key };
        let links = linkage.link(root, outline);
        (linkage, links)
    }

    /// Links a module for one call, so its locals are new objects each time.
    pub(super) fn link(&mut self, module: &'p Module, outline: &Outline) -> Links {
        let mut keys = vec![None; module.records.len()];
        for ty in &module.types {
            if let TypeKind::Record(id) = ty.kind {
                keys[id.index()] = Some(ty.key);
            }
        }
        let records = keys.into_iter().enumerate().map(|(at, key)| self.record(module, RecordId::new(at), key));
        let records = records.collect();
        let links = Links { records, objects: module.objects.iter().map(|it| self.object(module, *it)).collect() };
        for &object in &outline.confined {
            self.objects[links.object(object).index()].reach = Some(Reach::Everything);
        }
        links
    }

    fn record(&mut self, module: &'p Module, id: RecordId, key: Option<u64>) -> RecordId {
        let new = RecordId::new(self.records.len());
        let linked = key.map_or(new, |key| *self.by_key.entry(key).or_insert(new));
        if linked == new {
            self.records.push((module, id));
        } else if !module[id].fields.is_empty() {
            self.records[linked.index()] = (module, id);
        }
        linked
    }

    fn object(&mut self, module: &Module, object: Object) -> ObjectId {
        let new = ObjectId::new(self.objects.len());
        let linked = object.global.map_or(new, |global| *self.by_global.entry(global).or_insert(new));
        if linked != new {
            return linked;
        }
        let kind = module[object.ty].kind;
        let is_private = || {
            let is_hidden = !object.is_external && !object.may_be_alias && !matches!(kind, TypeKind::Function);
            is_hidden && self.program.zip(object.global).is_some_and(|(it, id)| !it.global(id).is_address_taken)
        };
        let reach = match object.storage {
            Storage::Local { escapes, .. } => Some(if escapes { Reach::Pointers } else { Reach::Everything }),
            _ if object.is_read_only => None,
            _ => Some(if is_private() { Reach::Shared } else { Reach::Pointers }),
        };
        let length =
            if let (TypeKind::Array { length, .. }, false) = (kind, object.is_external) { length } else { None };
        let Object { global, may_be_alias, .. } = object;
        self.objects.push(LinkedObject { reach, global, may_be_alias, declared: Some(object), length });
        new
    }

    pub(super) fn global(&mut self, id: GlobalId) -> ObjectId {
        let global = self.program.expect("only a program has other functions to name a global").global(id);
        self.object(&global.module, global.module[global.object])
    }

    /// A new object that has no name.
    pub(super) fn temporary(&mut self, reach: Reach) -> ObjectId {
        let object =
            LinkedObject { reach: Some(reach), global: None, may_be_alias: false, declared: None, length: None };
        self.objects.push(object);
        ObjectId::new(self.objects.len() - 1)
    }

    pub(super) fn get(&self, id: ObjectId) -> &LinkedObject {
        &self.objects[id.index()]
    }

    /// Whether code of this reach may change the location.
    pub(super) fn is_within(&self, location: &Location, reach: Reach) -> bool {
        match location.root {
            Root::Object(object) => self.get(object).reach.is_some_and(|least| least <= reach),
            Root::Pointee(..) => true,
        }
    }

    /// Whether a call may change it.
    pub(super) fn is_shared(&self, location: &Location) -> bool {
        self.is_within(location, Reach::Shared)
    }

    /// Whether it is a local variable or a temporary, or a part of one.
    pub(super) fn is_local(&self, location: &Location) -> bool {
        matches!(location.root, Root::Object(object) if self.get(object).global.is_none())
    }

    pub(super) fn is_in_union(&self, selector: Selector) -> bool {
        let Selector::Field(record, _) = selector else { return false };
        let (module, id) = self.records[record.index()];
        module[id].is_union
    }

    /// Whether two locations with one root share no byte. An index that varies is not trusted to stay within its array.
    pub(super) fn are_disjoint(&self, one: &Location, other: &Location) -> bool {
        let Some(fork) = one.fork(other) else { return false };
        let mut rest = one.selectors[fork..].iter().chain(&other.selectors[fork..]);
        !rest.any(|it| matches!(it, Selector::VaryingElement(_))) && !self.is_in_union(one.selectors[fork])
    }

    /// Where the integer lies that these selectors lead to from a union.
    pub(super) fn overlay(&self, selectors: &[Selector]) -> Option<Overlay> {
        let mut offset = 0_u64;
        let mut part: Option<(&Module, TypeId)> = None;
        for selector in selectors {
            let (module, ty, start) = match *selector {
                Selector::Field(record, index) => {
                    let (module, id) = self.records[record.index()];
                    let Field { ty, bit_field: None, offset, .. } = *module[id].fields.get(index)? else { return None };
                    (module, ty, offset?)
                }
                Selector::Element(index) => {
                    let (module, array) = part?;
                    let TypeKind::Array { element, .. } = module[array].kind else { return None };
                    (module, element, module[element].size?.checked_mul(index.try_into().ok()?)?)
                }
                Selector::VaryingElement(_) => return None,
            };
            offset = offset.checked_add(start)?;
            part = Some((module, ty));
        }
        let (module, ty) = part.filter(|_| self.is_in_union(selectors[0]))?;
        if let TypeKind::Number(Sort::Int(int)) = module[ty].kind { Some(Overlay { offset, int }) } else { None }
    }

    /// The type and the qualifiers, in the root module, of the part that the selectors pick from something of this
    /// type. There are none if that module does not know the part.
    pub(super) fn root_type(&self, mut ty: TypeId, selectors: &[Selector]) -> Option<(TypeId, Qualifiers)> {
        let mut qualifiers = self.root[ty].qualifiers;
        for selector in selectors {
            ty = match (*selector, self.root[ty].kind) {
                (Selector::Field(record, index), TypeKind::Record(own)) if record == own => {
                    self.root[own].fields.get(index)?.ty
                }
                (Selector::Element(_), TypeKind::Array { element, .. }) => element,
                _ => return None,
            };
            qualifiers = qualifiers | self.root[ty].qualifiers;
        }
        Some((ty, qualifiers))
    }
}
