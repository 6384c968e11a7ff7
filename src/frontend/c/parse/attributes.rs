//! Finds what the attributes of a declaration apply to, and what they say of layouts and of symbols.
//!
//! A `usize` is the index of a token in the chunk. An attribute is *at* the token that it comes before.

use tree_sitter::Node;

use super::outline::{Attribute, AttributeUse, Chunk};
use super::parser::Parser;
use super::render::is_typeof;
use crate::frontend::c::ast::SymbolId;
use crate::frontend::c::layout::Request;
use crate::frontend::c::types::{Kind, Ty};
use crate::ir::{IntType, Sort};

pub(super) fn bears_on_layout(attribute: Attribute) -> bool {
    matches!(attribute, Attribute::Packed | Attribute::Aligned(_) | Attribute::Alignas(_) | Attribute::Irregular)
}

impl Parser {
    /// The attributes of a struct, a union or an enum itself: those after its keyword, and after its closing brace.
    pub(super) fn own_attributes(&self, specifier: Node<'_>) -> Vec<Attribute> {
        let (first, last) = self.extent(specifier);
        let after_body = specifier.child_by_field_name("body").map(|_| last + 1);
        let uses = [first + 1].into_iter().chain(after_body).flat_map(|at| self.attributes_at(at..at));
        uses.map(|it| it.attribute).filter(|it| bears_on_layout(*it) && !matches!(it, Attribute::Alignas(_))).collect()
    }

    /// What attributes ask of one declarator of a declaration, unless that is in doubt. `extents` has the first and the
    /// last token of each declarator.
    pub(super) fn request_of_declarator(
        &mut self,
        declaration: Node<'_>,
        extents: &[(usize, usize)],
        own: usize,
    ) -> Option<Request> {
        let (first, last) = self.extent(declaration);
        let specifier = declaration.child_by_field_name("type")?;
        let (start, end) = self.extent(specifier);
        let has_body = specifier.child_by_field_name("body").is_some();
        let is_compound = specifier.kind().ends_with("_specifier") || is_typeof(self.word(specifier));
        let mut attributes = Vec::new();
        for &AttributeUse { attribute, at, .. } in self.attributes_at(first..last) {
            let is_inside = is_compound && start < at && at <= end;
            let follows_body = at == end + 1 && !matches!(attribute, Attribute::Alignas(_));
            if !bears_on_layout(attribute) || (has_body && (is_inside || follows_body)) {
                continue;
            }
            if !is_inside && (at <= extents.first()?.0 || at == extents[own].1 + 1) {
                attributes.push(attribute);
            } else if !extents.iter().any(|(_, last)| at == last + 1) {
                return None;
            }
        }
        self.request(&attributes)
    }

    /// What the attributes ask for, unless one is not understood.
    pub(super) fn request(&mut self, attributes: &[Attribute]) -> Option<Request> {
        let mut request = Request::default();
        for attribute in attributes {
            match *attribute {
                Attribute::Packed => request.is_packed = true,
                Attribute::Aligned(brackets) | Attribute::Alignas(brackets) => {
                    let argument = Chunk { kept: (brackets.first..=brackets.last).collect(), ..Chunk::default() };
                    let alignment =
                        u32::try_from(self.value_of_fragment(argument)?).ok().filter(|it| it.is_power_of_two())?;
                    // Of two alignments, compilers may take the last or the greatest.
                    (request.alignment <= Some(alignment)).then_some(())?;
                    request.alignment = Some(alignment);
                }
                _ => return None,
            }
        }
        Some(request)
    }

    /// The type that the attribute `mode` makes of an integer, if it is the only one among these tokens to change types.
    pub(super) fn with_mode(&self, ty: &Ty, tokens: std::ops::Range<usize>) -> Option<Kind> {
        let all = self.attributes_at(tokens).iter().map(|it| it.attribute);
        let changes: Vec<Attribute> = all.filter(|it| matches!(it, Attribute::Mode(_) | Attribute::Opaque)).collect();
        let (&[Attribute::Mode(mode)], &Kind::Number(Sort::Int(int))) = (&changes[..], &ty.kind) else { return None };
        let bits = match self.unit.text.word(mode).trim_matches('_') {
            "QI" | "byte" => 8,
            "HI" => 16,
            "SI" => 32,
            "DI" => 64,
            "word" => self.unit.target.abi.word_bits?,
            "pointer" => self.unit.target.model().pointer().bits,
            _ => return None,
        };
        Some(Kind::Number(Sort::Int(IntType { bits, ..int })))
    }

    /// Notes what the attributes among these tokens say of the linking of a symbol and of its arguments. Each only
    /// weakens proofs and restricts tests, so it may be taken for more names than it is meant for.
    pub(super) fn note_linkage(&mut self, id: SymbolId, tokens: std::ops::Range<usize>) {
        let attributes = self.attributes_at(tokens).to_vec();
        let symbol = &mut self.unit.symbols[id.index()];
        symbol.is_replaceable |= self.aliases.contains(&symbol.name);
        if matches!(&symbol.ty.kind, Kind::Function(_, list) if list.spelling.contains("static")) {
            symbol.non_null_parameters = u64::MAX;
        }
        for AttributeUse { attribute, .. } in attributes {
            match attribute {
                Attribute::NonNull(bits) => symbol.non_null_parameters |= bits,
                Attribute::Inline => symbol.is_replaceable |= !symbol.is_static,
                Attribute::Opaque => symbol.is_replaceable = true,
                Attribute::Alias => (symbol.is_defined, symbol.is_unreadable) = (true, true),
                Attribute::Constructor => (symbol.is_constructor, symbol.is_address_taken) = (true, true),
                Attribute::Exposed | Attribute::Placed => symbol.is_address_taken = true,
                _ => {}
            }
        }
    }
}
