//! Parses declarators, declarations and function definitions, and enters what they declare into the scopes.
//!
//! The nodes are tree-sitter's, for one *chunk*: a declaration or a function definition at file scope. Its *kept*
//! tokens are those left when attributes are taken out. A `u32` is the position of a token in the whole file.

use std::sync::Arc;

use hashbrown::HashSet;
use tree_sitter::Node;

use super::outline::Attribute;
use super::parser::{Meaning, Parsed, Parser, Refusal, children, fields};
use super::render::is_qualifier;
use super::specifiers::{Specifiers, qualify};
use crate::frontend::c::ast::{Body, Definition, Expr, ExprId, Stmt, StmtId, Storage, Symbol, SymbolId};
use crate::frontend::c::lower::{constant, has_decision};
use crate::frontend::c::text::Range;
use crate::frontend::c::tokens::{Class, Name};
use crate::frontend::c::types::{Kind, Ty};
use crate::ir::Number;
use crate::support::limits::C_DERIVATIONS;

/// What a declarator makes of the type in its specifiers.
pub(super) struct Declared<'t> {
    /// The token of its name.
    pub name: Option<u32>,
    pub ty: Ty,
    /// The parameter list that is closest to the name.
    parameters: Option<Node<'t>>,
}

impl Parser {
    /// Applies the pointers, arrays and functions of a declarator to a type, from the outside in.
    pub(super) fn declarator<'t>(&mut self, mut next: Option<Node<'t>>, ty: Ty) -> Parsed<Declared<'t>> {
        let mut declared = Declared { name: None, ty, parameters: None };
        while let Some(node) = next {
            if derivations(&declared.ty) > C_DERIVATIONS {
                return Err(self.refuse(node, format!("its type has more than {C_DERIVATIONS} levels")));
            }
            next = node.child_by_field_name("declarator");
            match node.kind().trim_start_matches("abstract_") {
                "pointer_declarator" => {
                    declared.ty = declared.ty.pointer_to();
                    let words = (self.extent(node).0 + 1..).map(|at| self.kept_word(at));
                    qualify(&mut declared.ty, words.take_while(|word| is_qualifier(word)));
                }
                "array_declarator" => {
                    let size = node.child_by_field_name("size").filter(Node::is_named);
                    let length = size.map(|size| self.length(size)).transpose()?.flatten();
                    declared.ty = Kind::Array(Arc::new(declared.ty), length.and_then(|it| it.try_into().ok())).into();
                }
                "function_declarator" => {
                    let list = self.field(node, "parameters")?;
                    let spelling = self.unit.text.expanded(self.range(list));
                    declared.ty = Kind::Function(Arc::new(declared.ty), spelling.into()).into();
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
        let ty = self.declarator(node.child_by_field_name("declarator"), base)?.ty;
        let (first, last) = self.extent(node);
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
        for item in &declarators {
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
            if is_opaque && !matches!(ty.kind, Kind::Function(..)) {
                ty.kind = Kind::Unknown;
            }
            if base.is_typedef {
                self.scope().names.insert(name, Meaning::Type(ty));
                continue;
            }
            let has_length = self.is_given_length(at);
            if let (Kind::Array(_, length @ None), Some(list), false) = (&mut ty.kind, value, has_length) {
                *length = self.listed_length(list, &base.ty);
            }
            let is_placed = self.has_attribute(Attribute::Placed, first..last)
                || (value.is_some() && self.follows_section_pragma(at));
            let id = self.declare(at, ty, &base, declarators.len() == 1);
            let symbol = &mut self.unit.symbols[id.index()];
            symbol.may_be_alias |= is_opaque;
            symbol.has_length |= has_length;
            if is_placed {
                symbol.is_placed = true;
                symbol.value = None;
            }
            if let Storage::Local(_) = symbol.storage {
                let value = value.map(|value| self.expression(value)).transpose()?;
                statements.push(self.push(Stmt::Declare(id, value, at)));
            } else if let Some(value) = value {
                self.note_constant(id, value, at)?;
            }
        }
        Ok(statements)
    }

    /// False if the name at this token is declared as `name[]`, and no earlier declaration has given it a length.
    fn is_given_length(&self, at: u32) -> bool {
        let after = self.chunk.kept.partition_point(|it| *it <= at);
        let bracket = (after..).find(|at| self.kept_word(*at) != ")").unwrap_or(after);
        let earlier = self.linked.get(&self.unit.text.token(at).name).filter(|_| self.scopes.len() == 1);
        [bracket, bracket + 1].map(|at| self.kept_word(at)) != ["[", "]"]
            || earlier.is_some_and(|id| self.unit.symbol(*id).has_length)
    }

    /// Works out the initialiser of a global or a static local, if that is a scalar that nothing can change.
    fn note_constant(&mut self, id: SymbolId, initialiser: Node<'_>, at: u32) -> Parsed<()> {
        let symbol = self.unit.symbol(id);
        let is_fixed = symbol.ty.is_const && !symbol.ty.is_volatile && !symbol.is_placed;
        if let Some(sort) = symbol.ty.sort(self.unit.target).filter(|_| is_fixed) {
            let value = self.expression(initialiser)?;
            self.unit.symbols[id.index()].value = constant(&self.unit, &self.body, value, Some(sort));
            self.unit.symbols[id.index()].valued_at = at;
        }
        Ok(())
    }

    /// Whether a pragma before the token may have chosen a section, as `#pragma clang section rodata=".calib"` does.
    fn follows_section_pragma(&self, token: u32) -> bool {
        let places =
            |word: &str| matches!(&*word.to_ascii_lowercase(), "section" | "const_seg" | "constseg" | "location");
        self.unit.text.pragmas.iter().any(|(at, pragma)| *at <= token && pragma.split(' ').take(2).any(places))
    }

    /// The length that an initialiser gives an array, where each item is plainly one element.
    fn listed_length(&self, list: Node<'_>, base: &Ty) -> Option<u64> {
        let items = (list.kind() == "initializer_list").then(|| children(list))?;
        let is_flat =
            base.sort(self.unit.target).is_some() && self.kept_word(self.extent(list).0.wrapping_sub(3)) == "[";
        let has_text = |it: Range| (it.first..=it.last).any(|at| self.unit.text.token(at).class == Class::String);
        let is_element = |item: &Node<'_>| match item.kind() {
            "initializer_list" => true,
            "initializer_pair" => false,
            _ => is_flat && !has_text(self.range(*item)),
        };
        items.iter().all(is_element).then_some(items.len() as u64)
    }

    /// Declares a parameter that has no name, since it still takes its place in a call.
    fn declare_unnamed(&mut self, ty: Ty, base: &Specifiers, node: Node<'_>) {
        let name = self.unit.text.names.intern(&format!("unnamed_{}", self.body.locals.len() + 1));
        self.declare_as(name, self.first(node), ty, base, false);
    }

    /// Declares the name at the token. `is_alone` says that its declaration has no other declarator.
    fn declare(&mut self, at: u32, ty: Ty, base: &Specifiers, is_alone: bool) -> SymbolId {
        self.declare_as(self.unit.text.token(at).name, at, ty, base, is_alone)
    }

    /// Enters a symbol into the innermost scope. One with linkage is merged with its earlier declarations.
    fn declare_as(&mut self, name: Name, at: u32, ty: Ty, base: &Specifiers, is_alone: bool) -> SymbolId {
        let is_function = matches!(ty.kind, Kind::Function(..));
        let storage = match base.is_static {
            _ if self.scopes.len() == 1 || base.is_extern || is_function => Storage::Global,
            true => Storage::StaticLocal,
            false => Storage::Local(self.body.locals.len()),
        };
        // These attributes strengthen proofs, so they count only where they can mean nothing else.
        let says = |wanted| is_alone && self.chunk.attributes.iter().any(|it| it.attribute == wanted && it.is_outside);
        let [never_returns, is_pure] =
            [Attribute::NeverReturns, Attribute::Pure].map(|it| self.scopes.len() == 1 && says(it));
        // To believe this of a function only weakens proofs, so it may be taken for more names than it is meant for.
        let returns_twice = self.has_attribute(Attribute::ReturnsTwice, 0..self.chunk.kept.len());
        let escapes = self.can_decay(&ty);
        let symbol = Symbol {
            name,
            ty,
            storage,
            is_static: base.is_static,
            value: None,
            valued_at: 0,
            is_placed: false,
            has_length: false,
            escapes,
            may_be_alias: false,
            never_returns,
            returns_twice,
            is_pure,
            is_system: self.unit.text.file(at).is_system,
        };
        let id = match self.linked.get(&name).filter(|_| storage == Storage::Global) {
            Some(&id) => {
                let known = &mut self.unit.symbols[id.index()];
                known.never_returns |= never_returns;
                known.returns_twice |= returns_twice;
                known.is_pure |= is_pure;
                if !matches!((&known.ty.kind, &symbol.ty.kind), (Kind::Unknown, _) | (_, Kind::Array(_, None))) {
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

    pub(super) fn definition(&mut self, node: Node<'_>) -> Parsed<Definition> {
        let base = self.specifiers(self.field(node, "type")?)?;
        let declared = self.declarator(node.child_by_field_name("declarator"), base.ty.clone())?;
        let (Some(at), Kind::Function(result, _), Some(list)) = (declared.name, &declared.ty.kind, declared.parameters)
        else {
            return Err(self.refuse(node, "this is not the head of a function"));
        };
        let result = Ty::clone(result);
        let symbol = self.declare(at, declared.ty.clone(), &base, true);
        self.scoped(|it| {
            it.parameters(node, list)?;
            it.body.parameters = it.body.locals.len();
            it.body.top = it.block(it.field(node, "body")?)?;
            Ok(())
        })?;
        let mut body = std::mem::take(&mut self.body);
        body.end = self.chunk.range().last;
        body.events.sort_by_key(|(at, _)| *at);
        body.locals.iter().for_each(|id| self.unit.symbols[id.index()].escapes |= self.all_escape);
        check_labels(&body)?;
        let is_old_style = children(node).iter().any(|it| it.kind() == "declaration");
        Ok(Definition { symbol, result, is_old_style, range: self.chunk.range(), body })
    }

    /// Declares the parameters in the order of the list, also where an old-style definition declares them after it.
    fn parameters(&mut self, definition: Node<'_>, list: Node<'_>) -> Parsed<()> {
        let mut typed = Vec::new();
        let old_style: Vec<Node<'_>> =
            children(definition).into_iter().filter(|it| it.kind() == "declaration").collect();
        let listed = if old_style.is_empty() { children(list) } else { old_style.clone() };
        for item in listed.into_iter().filter(|item| item.kind() != "variadic_parameter") {
            let base = self.specifiers(self.field(item, "type")?)?;
            let (first, last) = self.extent(item);
            let declarators = fields(item, "declarator");
            if declarators.is_empty() && !matches!(base.ty.kind, Kind::Void | Kind::Unknown) {
                self.declare_unnamed(base.ty.clone(), &base, item);
            }
            for declarator in declarators {
                let Declared { name, ty, .. } = self.declarator(Some(declarator), base.ty.clone())?;
                let ty = match &ty.kind {
                    _ if self.has_attribute(Attribute::Opaque, first..last + 1) => Ty::UNKNOWN,
                    Kind::Array(element, _) => element.within(&ty).pointer_to(),
                    Kind::Function(..) => ty.pointer_to(),
                    _ => ty,
                };
                match name {
                    Some(at) => typed.push((at, Specifiers { ty, is_static: false, is_extern: false, ..base.clone() })),
                    None => self.declare_unnamed(ty, &base, item),
                }
            }
            // The type of the next parameter may name this one.
            if old_style.is_empty()
                && let Some((at, base)) = typed.pop()
            {
                self.declare(at, base.ty.clone(), &base, false);
            }
        }
        if !old_style.is_empty() {
            let order: Vec<_> = children(list).into_iter().map(|name| self.name(name)).collect();
            if order.len() != typed.len() {
                return Err(self.refuse(list, "a parameter has no declaration"));
            }
            typed.sort_by_key(|(at, _)| order.iter().position(|name| *name == self.unit.text.token(*at).name));
        }
        for (at, base) in typed {
            self.declare(at, base.ty.clone(), &base, false);
        }
        Ok(())
    }
}

/// Refuses a body in which a `goto` has no label or more than one.
fn check_labels(body: &Body) -> Parsed<()> {
    let mut labels = HashSet::new();
    for statement in &body.statements {
        if let Stmt::Label(name, at) = *statement
            && !labels.insert(name)
        {
            let why = "two labels have this name, and `__label__` is not supported".to_owned();
            return Err(Refusal { at, why });
        }
    }
    if let Some((_, at)) = body.gotos.iter().find(|(name, _)| !labels.contains(name)) {
        return Err(Refusal { at: *at, why: "the label of this `goto` is missing".to_owned() });
    }
    Ok(())
}

/// How many pointers, arrays and functions the type is made of.
fn derivations(ty: &Ty) -> usize {
    let inner = |ty: &&Ty| match &ty.kind {
        Kind::Pointer(inner) | Kind::Array(inner, _) | Kind::Function(inner, _) => Some(Arc::clone(inner)),
        _ => None,
    };
    std::iter::successors(inner(&ty), |ty| inner(&&**ty)).count()
}
