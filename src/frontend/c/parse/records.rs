//! Parses structs and unions, and has them laid out.

use std::sync::Arc;

use tree_sitter::Node;

use super::outline::Attribute;
use super::parser::{Meaning, Parsed, Parser, children};
use crate::frontend::c::abi::{Extent, VaList};
use crate::frontend::c::layout::{Member, Rules};
use crate::frontend::c::text::Range;
use crate::frontend::c::types::{BitField, Field, Kind, Record, Shape, Ty};
use crate::ir::{IntType, Sort};

/// The members of a record so far.
#[derive(Default)]
struct Members {
    fields: Vec<Field>,
    /// For each field, what its layout depends on, if that is known.
    shapes: Vec<Option<Member>>,
}

impl Parser {
    /// Defines a struct or a union, or refers to one by its tag.
    pub(super) fn record_type(&mut self, node: Node<'_>) -> Parsed<Ty> {
        let tag = node.child_by_field_name("name").map(|it| self.name(it));
        let body = node.child_by_field_name("body");
        // `struct s;` hides any outer `s`.
        let is_alone = self.kept_word(self.extent(node).1 + 1) == ";";
        let visible = if body.is_some() || is_alone { self.scopes.len() - 1 } else { 0 };
        let known = tag.and_then(|tag| self.scopes[visible..].iter().rev().find_map(|scope| scope.tags.get(&tag)));
        let id = match known.map(|ty| &ty.kind) {
            Some(&Kind::Record(id)) if body.is_none() || !self.unit.records[id as usize].is_defined => id,
            _ => {
                let id = self.unit.records.len() as u32;
                self.unit.records.push(Record { can_decay: true, ..Record::default() });
                self.scope().tags.extend(tag.map(|tag| (tag, Kind::Record(id).into())));
                id
            }
        };
        if let Some(body) = body {
            let mut members = Members::default();
            children(body).into_iter().try_for_each(|member| self.members(member, &mut members))?;
            let extent = self.lay_out(node, id, &mut members);
            let mut fields = members.fields;
            // A record that held itself would have no end.
            let is_open = |ty: &Ty| matches!(ty.kind, Kind::Record(id) if !self.unit.records[id as usize].is_defined);
            fields.iter_mut().filter(|field| is_open(&field.ty)).for_each(|field| field.ty = Ty::UNKNOWN);
            let can_decay = fields.iter().any(|field| self.can_decay(&field.ty));
            let defined_at = self.range(node).last;
            let is_union = node.kind() == "union_specifier";
            self.unit.records[id as usize] =
                Record { is_union, is_defined: true, can_decay, fields, extent, defined_at };
        } else if !self.own_attributes(node).is_empty() {
            self.irregular_records.insert(id);
        }
        Ok(self.tagged(node, Kind::Record(id)))
    }

    /// Gives the fields of the record their offsets, if its layout is certain.
    fn lay_out(&mut self, node: Node<'_>, id: u32, members: &mut Members) -> Option<Extent> {
        let abi = self.unit.target.abi;
        let request = self.request(&self.own_attributes(node)).filter(|_| !self.irregular_records.contains(&id))?;
        let rules = Rules {
            abi,
            is_union: node.kind() == "union_specifier",
            request,
            pragma: self.packing.of(self.range(node)),
        };
        let shapes: Vec<Member> = members.shapes.iter().copied().collect::<Option<_>>()?;
        let layout = rules.lay_out(&shapes)?;
        for ((field, shape), start) in members.fields.iter_mut().zip(shapes).zip(layout.starts) {
            field.offset = (shape.width.is_none() || !abi.is_big_endian).then_some(start / 8);
            field.shift = (start % 8) as u8;
        }
        Some(layout.extent)
    }

    /// Declares the types that the compiler itself has names for.
    pub(super) fn declare_builtin_types(&mut self) {
        let names = &self.unit.text.names;
        let wide = ["__int128_t", "__uint128_t"].into_iter().filter_map(|word| names.find(word));
        let mut types: Vec<_> = wide.map(|name| (name, Ty { shape: Shape::Scalar(16), ..Ty::UNKNOWN })).collect();
        if let (Some(name), Some(list)) = (names.find("__builtin_va_list"), self.unit.target.abi.va_list) {
            types.push((name, self.va_list(list)));
        }
        self.scope().names.extend(types.into_iter().map(|(name, ty)| (name, Meaning::Type(ty))));
    }

    /// A type that is stored and passed as `va_list` is. It has no member that code could name.
    fn va_list(&mut self, list: VaList) -> Ty {
        let word = self.unit.target.model().pointer().bits / 8;
        let extent = self.unit.target.abi.scalar(word.into()).map(|it| Extent { size: it.size * list.words, ..it });
        let record = Ty::from(Kind::Record(self.unit.records.len() as u32));
        let fields = vec![Field { offset: Some(0), ..Field::new(None, Ty::from(Kind::Void).pointer_to()) }];
        self.unit.records.push(Record {
            is_union: false,
            is_defined: true,
            can_decay: true,
            fields,
            extent,
            defined_at: 0,
        });
        if list.is_array { Kind::Array(Arc::new(record), Some(1)).into() } else { record }
    }

    /// Whether the type is or may hold an array, so that an address in it can be had without `&`.
    pub(super) fn can_decay(&self, ty: &Ty) -> bool {
        match ty.kind {
            Kind::Record(id) => self.unit.records[id as usize].can_decay,
            Kind::Array(..) | Kind::Unknown => true,
            _ => false,
        }
    }

    /// Adds the fields of one member declaration.
    fn members(&mut self, node: Node<'_>, members: &mut Members) -> Parsed<()> {
        let type_node = self.field(node, "type")?;
        let (first, last) = self.extent(node);
        let base = self.specifiers(type_node)?;
        let mut declarators: Vec<(Node<'_>, Option<Node<'_>>)> = Vec::new();
        for part in children(node).into_iter().filter(|part| *part != type_node) {
            match declarators.last_mut() {
                Some((_, width)) if part.kind() == "bitfield_clause" => *width = Some(part),
                _ => declarators.push((part, None)),
            }
        }
        let extents: Vec<_> =
            declarators.iter().map(|&(it, width)| (self.extent(it).0, self.extent(width.unwrap_or(it)).1)).collect();
        if declarators.is_empty() {
            // Whether a record with a tag or a typedef's name is a member here depends on the compiler's flags.
            let is_anonymous = matches!(type_node.kind(), "struct_specifier" | "union_specifier")
                && type_node.child_by_field_name("name").is_none();
            let ty = if is_anonymous { base.ty.clone() } else { Ty::UNKNOWN };
            let shape = self.request_of_declarator(node, &[], 0).zip(self.extent_of(&ty, false));
            members.shapes.push(shape.map(|(request, extent)| Member { extent, width: None, is_named: true, request }));
            members.fields.push(Field::new(None, ty));
        }
        for (index, (declarator, width)) in declarators.into_iter().enumerate() {
            let declared = self.declarator(Some(declarator), base.ty.clone())?;
            let ty = if self.has_attribute(Attribute::Opaque, first..last) { Ty::UNKNOWN } else { declared.ty };
            // A bit-field without a name was given one for the grammar's sake, at its colon.
            let name = declared.name.filter(|at| self.unit.text.token(*at).is_word());
            let extent = self.extent_of(&ty, name.is_some_and(|at| self.has_empty_brackets(at)));
            let shape = self.request_of_declarator(node, &extents, index).zip(extent);
            let mut shape =
                shape.map(|(request, extent)| Member { extent, width: None, is_named: name.is_some(), request });
            let mut field = Field::new(name.map(|at| self.unit.text.token(at).name), ty);
            if let Some(width) = width {
                let width = children(width).pop().ok_or_else(|| self.refuse(width, "the width is missing"))?;
                let bits = self.integer(width)?;
                self.make_bit_field(&mut field, bits, self.range(width), base.is_signless);
                let bits = bits.and_then(|it| u8::try_from(it).ok());
                shape = shape.zip(bits).map(|(shape, bits)| Member { width: Some(bits.into()), ..shape });
            }
            members.fields.push(field);
            members.shapes.push(shape);
        }
        Ok(())
    }

    /// The room that a member of this type takes. One that `is_flexible` is an array that takes none.
    fn extent_of(&self, ty: &Ty, is_flexible: bool) -> Option<Extent> {
        let size = if is_flexible { 0 } else { self.unit.size_of(ty)? };
        Some(Extent { size, alignment: self.unit.alignment_of(ty)? })
    }

    /// Gives the field this many bits, if that is known. `width` is the expression for them.
    fn make_bit_field(&self, field: &mut Field, bits: Option<i128>, width: Range, is_signless: bool) {
        field.is_bit_field = true;
        let target = self.unit.target;
        let int = field.ty.sort(target).and_then(Sort::int_type);
        let bits = bits.and_then(|it| u8::try_from(it).ok());
        field.bit_field = int.zip(bits).map(|(int, bits)| BitField { int: IntType { bits, ..int }, width });
        match int.zip(bits) {
            Some((int, _)) if int.signed && is_signless && target.unsigned_bit_fields => field.ty = Ty::UNKNOWN,
            Some((int, bits)) if bits == int.bits => {
                // It is promoted as a bit-field, whatever the rule for its enum is.
                if let Kind::Enum { promoted, .. } = &mut field.ty.kind {
                    *promoted = Sort::Int(int).promoted(target.model());
                }
            }
            Some((int, bits)) if bits > 0 && bits < int.bits.min(target.model().int().bits) => {
                field.bits = Some(IntType { bits, ..int });
            }
            // Compilers differ on the type in which a bit-field computes that is wider than `int`.
            _ => field.ty = Ty::UNKNOWN,
        }
    }
}
