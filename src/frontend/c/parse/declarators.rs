//! Parses declarators and declarations, and enters what they declare into the scopes.
//!
//! The nodes are tree-sitter's, for one *chunk*: a declaration or a function definition at file scope. Its *kept*
//! tokens are those left when attributes are taken out. A `u32` is the position of a token in the whole file.

use std::sync::Arc;

use tree_sitter::Node;

use super::attributes::bears_on_layout;
use super::outline::Attribute;
use super::parser::{Meaning, Parsed, Parser, children, fields};
use super::render::is_qualifier;
use super::specifiers::{Specifiers, qualify};
use crate::frontend::c::ast::{Expr, ExprId, Stmt, StmtId, Storage, Symbol, SymbolId};
use crate::frontend::c::lower::{constant, has_decision};
use crate::frontend::c::tokens::Name;
use crate::frontend::c::types::{Kind, Shape, Ty};
use crate::ir::Number;
use crate::support::limits::C_DERIVATIONS;

/// What a declarator makes of the type in its specifiers.
pub(super) struct Declared<'t> {
    /// The token of its name.
    pub name: Option<u32>,
    pub ty: Ty,
    /// The parameter list that is closest to the name.
    pub parameters: Option<Node<'t>>,
}

impl Parser {
    /// Applies the pointers, arrays and functions of a declarator to a type, from the outside in.
    pub(super) fn declarator<'t>(&mut self, mut next: Option<Node<'t>>, ty: Ty) -> Parsed<Declared<'t>> {
        let mut declared = Declared { name: None, ty, parameters: None };
        while let Some(node) = next {
            if declared.ty.depth() > C_DERIVATIONS {
                return Err(self.refuse(node, format!("its type has more than {C_DERIVATIONS} levels")));
            }
            next = node.child_by_field_name("declarator");
            match node.kind().trim_start_matches("abstract_") {
                "pointer_declarator" => {
                    declared.ty = declared.ty.pointer_to();
                    let start = self.extent(node).0 + 1;
                    let end = (start..).find(|at| !is_qualifier(self.kept_word(*at))).unwrap_or(start);
                    qualify(&mut declared.ty, (start..end).map(|at| self.kept_word(at)));
                    declared.ty.is_restrict = self.has_attribute(Attribute::Restrict, start..end);
                }
                "array_declarator" => {
                    let size = node.child_by_field_name("size").filter(Node::is_named);
                    let length = size.map(|size| self.length(size)).transpose()?.flatten();
                    declared.ty = Kind::Array(Arc::new(declared.ty), length.and_then(|it| it.try_into().ok())).into();
                    let inside = next.map(|inner| self.extent(inner).1 + 2);
                    declared.ty.is_restrict = inside.is_some_and(|at| self.has_attribute(Attribute::Restrict, at..at));
                }
                "function_declarator" => {
                    let list = self.field(node, "parameters")?;
                    declared.ty = Kind::Function(Arc::new(declared.ty), Arc::new(self.prototype(list))).into();
                    declared.parameters = Some(list);
                }
                "parenthesized_declarator" => next = children(node).pop(),
                "identifier" | "field_identifier" | "type_identifier" => declared.name = Some(self.first(node)),
                _ => return Err(self.refuse(node, "this declarator is not supported")),
            }
        }
        Ok(declared)
    }

    /// The type in a cast or in `sizeof`.
    pub(super) fn type_name(&mut self, node: Node<'_>) -> Parsed<Ty> {
        let base = self.specifiers(self.field(node, "type")?)?.ty;
        let mut ty = self.declarator(node.child_by_field_name("declarator"), base)?.ty;
        let (first, last) = self.extent(node);
        if self.attributes_at(first..last + 1).iter().any(|it| bears_on_layout(it.attribute)) {
            ty.shape = Shape::Aligned(None);
        }
        Ok(if self.has_attribute(Attribute::Opaque, first..last + 1) { Ty::UNKNOWN } else { ty })
    }

    /// The value of an expression in a type, if it is constant.
    pub(super) fn integer(&mut self, node: Node<'_>) -> Parsed<Option<i128>> {
        let id = self.expression(node)?;
        if self.body.node(id).calls || self.body.node(id).assigns {
            return Err(self.refuse(node, "a call or an assignment inside a type is not supported"));
        }
        Ok(constant(&self.unit, &self.body, id, None)
            .and_then(|it| if let Number::Int(it) = it { Some(it) } else { None }))
    }

    /// The length of an array, if it is constant. One that may vary is noted, to be evaluated where it is declared.
    fn length(&mut self, node: Node<'_>) -> Parsed<Option<i128>> {
        let before = self.body.nodes.len();
        let length = self.integer(node)?;
        if length.is_none() && self.scopes.len() > 1 {
            self.may_have_vla = true;
            let names_object = self.body.nodes[before..].iter().any(|it| matches!(it.expr, Expr::Name(_)));
            let id = ExprId::new(self.body.nodes.len() - 1);
            if names_object && has_decision(&self.unit, &self.body, id) {
                return Err(self.refuse(node, "a decision in the size of a variable-length array is not supported"));
            }
            self.lengths.extend(names_object.then_some(id));
        }
        Ok(length)
    }

    /// Declares the names of a declaration, and gives the statements that run when control passes it.
    pub(super) fn declaration(&mut self, node: Node<'_>) -> Parsed<Vec<StmtId>> {
        let base = self.specifiers(self.field(node, "type")?)?;
        let declarators = fields(node, "declarator");
        let (first, last) = self.extent(node);
        let mut statements = Vec::new();
        let extents: Vec<_> = declarators.iter().map(|it| self.extent(*it)).collect();
        for (index, item) in declarators.iter().enumerate() {
            let value = item.child_by_field_name("value");
            self.lengths.clear();
            let declarator = if value.is_some() { self.field(*item, "declarator")? } else { *item };
            let Declared { name: Some(at), mut ty, .. } = self.declarator(Some(declarator), base.ty.clone())? else {
                continue;
            };
            for length in std::mem::take(&mut self.lengths) {
                statements.push(self.push(Stmt::ArrayLength(length)));
            }
            let name = self.unit.text.token(at).name;
            let is_at_file_scope = self.scopes.len() == 1;
            let is_renamed = (is_at_file_scope || base.is_extern) && self.aliases.contains(&name);
            let follows_unknown_macro = is_at_file_scope && self.rendering.drops_first;
            let is_opaque = is_renamed || follows_unknown_macro || self.has_attribute(Attribute::Opaque, first..last);
            let has_mode = base.is_typedef && declarators.len() == 1 && !follows_unknown_macro;
            if let Some(kind) = self.with_mode(&ty, first..last).filter(|_| has_mode) {
                (ty.kind, ty.rank) = (kind, None);
            } else if is_opaque && !matches!(ty.kind, Kind::Function(..)) {
                (ty.kind, ty.shape) = (Kind::Unknown, Shape::Natural);
            }
            if base.is_typedef {
                match self.request_of_declarator(node, &extents, index) {
                    Some(request) if request.alignment.is_none() => {}
                    request => ty.shape = Shape::Aligned(request.and_then(|it| it.alignment)),
                }
                self.scope().names.insert(name, Meaning::Type(ty));
                continue;
            }
            let has_length = !self.has_empty_brackets(at);
            let is_defined = value.is_some() || !(base.is_extern || matches!(ty.kind, Kind::Function(..)));
            let is_placed = self.has_attribute(Attribute::Placed, first..last)
                || (value.is_some() && self.follows_section_pragma(at));
            let id = self.declare(at, ty, &base, declarators.len() == 1);
            self.note_linkage(id, first..last);
            let request = is_defined.then(|| self.request_of_declarator(node, &extents, index)).flatten();
            let symbol = &mut self.unit.symbols[id.index()];
            symbol.alignment = symbol.alignment.max(request.and_then(|it| it.alignment).unwrap_or(1));
            symbol.is_defined |= is_defined;
            symbol.may_be_alias |= is_opaque;
            symbol.has_length |= has_length;
            if is_placed {
                symbol.is_placed = true;
                symbol.value = None;
            }
            if let Storage::Local(_) = symbol.storage {
                let value = value.map(|value| self.local_initialiser(id, value)).transpose()?;
                statements.push(self.push(Stmt::Declare(id, value, at)));
            } else if let Some(value) = value {
                self.static_initialiser(id, value, at)?;
            }
        }
        Ok(statements)
    }

    /// Whether the name at this token is declared as `name[]`.
    pub(super) fn has_empty_brackets(&self, at: u32) -> bool {
        let after = self.chunk.kept.partition_point(|it| *it <= at);
        let bracket = (after..).find(|at| self.kept_word(*at) != ")").unwrap_or(after);
        let is_pointer = bracket > after && self.kept_word(after.wrapping_sub(2)) != "(";
        !is_pointer && [bracket, bracket + 1].map(|at| self.kept_word(at)) == ["[", "]"]
    }

    /// Whether a pragma before the token may have chosen a section, as `#pragma clang section rodata=".calib"` does.
    fn follows_section_pragma(&self, token: u32) -> bool {
        let places =
            |word: &str| matches!(&*word.to_ascii_lowercase(), "section" | "const_seg" | "constseg" | "location");
        self.unit.text.pragmas.iter().any(|(at, pragma)| *at <= token && pragma.split(' ').take(2).any(places))
    }

    /// Declares the name at the token. `is_alone` says that its declaration has no other declarator.
    pub(super) fn declare(&mut self, at: u32, ty: Ty, base: &Specifiers, is_alone: bool) -> SymbolId {
        self.declare_as(self.unit.text.token(at).name, at, ty, base, is_alone)
    }

    /// Enters a symbol into the innermost scope. One with linkage is merged with its earlier declarations.
    pub(super) fn declare_as(&mut self, name: Name, at: u32, ty: Ty, base: &Specifiers, is_alone: bool) -> SymbolId {
        let is_function = matches!(ty.kind, Kind::Function(..));
        let storage = match base.is_static {
            _ if self.scopes.len() == 1 || base.is_extern || is_function => Storage::Global,
            true => Storage::StaticLocal,
            false => Storage::Local(self.body.locals.len()),
        };
        // These attributes strengthen proofs, so they count only where they can mean nothing else.
        let says = |wanted| is_alone && self.chunk.attributes.iter().any(|it| it.attribute == wanted && it.is_outside);
        let [never_returns, is_pure, returns_non_null] =
            [Attribute::NeverReturns, Attribute::Pure, Attribute::ReturnsNonNull]
                .map(|it| self.scopes.len() == 1 && says(it));
        // To believe this of a function only weakens proofs, so it may be taken for more names than it is meant for.
        let returns_twice = self.has_attribute(Attribute::ReturnsTwice, 0..self.chunk.kept.len());
        let escapes = self.can_decay(&ty);
        let is_system = self.unit.text.file(at).is_system;
        let symbol = Symbol {
            is_static: base.is_static,
            escapes,
            never_returns,
            returns_twice,
            is_pure,
            returns_non_null,
            is_system,
            ..Symbol::new(name, ty, storage)
        };
        let id = match self.linked.get(&name).filter(|_| storage == Storage::Global) {
            Some(&id) => {
                let known = &mut self.unit.symbols[id.index()];
                known.never_returns |= never_returns;
                known.returns_twice |= returns_twice;
                known.is_pure |= is_pure;
                known.returns_non_null |= returns_non_null;
                known.declarations += 1;
                let says_less = match (&known.ty.kind, &symbol.ty.kind) {
                    (Kind::Function(_, earlier), Kind::Function(_, own)) => earlier.has_prototype && !own.has_prototype,
                    (earlier, own) => matches!((earlier, own), (Kind::Unknown, _) | (_, Kind::Array(_, None))),
                };
                if !says_less {
                    known.ty = symbol.ty;
                }
                id
            }
            None => {
                self.unit.symbols.push(symbol);
                SymbolId::new(self.unit.symbols.len() - 1)
            }
        };
        match storage {
            Storage::Global => drop(self.linked.insert(name, id)),
            Storage::Local(_) => self.body.locals.push(id),
            Storage::StaticLocal => {}
        }
        self.scope().names.insert(name, Meaning::Object(id));
        id
    }
}
