//! The parser's state, and the way from a node of tree-sitter's to the tokens that it stands for.
//!
//! It works on one *chunk* at a time: a declaration or a function definition, without its attributes. A `u32` is the
//! position of a token in the whole file, and a `usize` is its index in the chunk.

use std::cell::OnceCell;

use hashbrown::{HashMap, HashSet};
use tree_sitter::Node;

use super::outline::{Attribute, AttributeUse, Chunk};
use super::packing::Pragmas;
use super::render::{self, Rendering};
use crate::frontend::c::ast::{Body, Case, Event, ExprId, Initialiser, SymbolId, Unit};
use crate::frontend::c::text::Range;
use crate::frontend::c::tokens::Name;
use crate::frontend::c::types::Ty;
use crate::ir::{Number, Sort};
use crate::support::limits::C_NESTING;

/// Why a chunk cannot be parsed, and the token at fault.
#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    pub at: u32,
    pub why: String,
}

pub(super) type Parsed<T> = Result<T, Refusal>;

/// A part of a statement that a jump may stand in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Enclosure {
    Switch,
    /// A loop's body.
    Body,
    /// A loop's condition. Compilers differ on which loop a `break` there, or in the step, leaves.
    Condition,
    Step,
}

/// What an ordinary identifier stands for.
#[derive(Clone, Debug)]
pub(super) enum Meaning {
    Type(Ty),
    Object(SymbolId),
    /// An enumerator, and its value if that is known.
    Constant(Option<(Number, Sort)>),
    /// An enumerator whose type is `int` for some compilers and its enum's for others. The sort is this compiler's.
    Disputed(i128, Sort),
}

#[derive(Default)]
pub(super) struct Scope {
    pub names: HashMap<Name, Meaning>,
    /// The structs, unions and enums by their tags.
    pub tags: HashMap<Name, Ty>,
    /// The attributes of enums that were declared before they are defined. clang keeps those.
    pub enum_attributes: Vec<(Name, Attribute)>,
}

pub(super) struct Parser {
    pub unit: Unit,
    pub grammar: tree_sitter::Parser,
    pub initialisers: Vec<Initialiser>,
    /// The code that could not be parsed.
    pub unread: Vec<Range>,
    /// The name of the function that is being parsed.
    pub function: Option<Name>,
    /// The open scopes, from the file's inwards.
    pub scopes: Vec<Scope>,
    /// The objects and functions with linkage, whichever scope declared them.
    pub linked: HashMap<Name, SymbolId>,
    pub chunk: Chunk,
    pub rendering: Rendering,
    /// The function that is being built.
    pub body: Body,
    /// Each open switch's first token and its cases.
    pub switches: Vec<(u32, Vec<Case>)>,
    /// The function may use a macro that is not known, and so may assign to any local.
    pub all_escape: bool,
    /// The chunk has declared an array whose length may vary.
    pub may_have_vla: bool,
    /// The lengths that may vary in the latest declarator.
    pub lengths: Vec<ExprId>,
    /// The switches and the parts of loops around the present statement, from the outermost.
    pub enclosures: Vec<Enclosure>,
    /// The names that a pragma leaves to the linker.
    pub aliases: HashSet<Name>,
    pub packing: Pragmas,
    /// The records whose tags have been declared with attributes that may change their layouts.
    pub irregular_records: HashSet<u32>,
    /// Whether all the files are in UTF-8, so that the spelling of a string has the bytes that were written.
    pub is_utf8: OnceCell<bool>,
    /// How many fragments lie around the present node.
    pub fragments: usize,
    /// How deeply the present node is nested.
    pub depth: usize,
}

impl Parser {
    pub(super) fn new(unit: Unit) -> Self {
        let pragmas = unit.text.pragmas.iter().filter_map(|(_, pragma)| pragma.split_once(' '));
        let renaming = pragmas.filter(|(kind, _)| matches!(*kind, "weak" | "redefine_extname"));
        let aliases =
            renaming.flat_map(|(_, rest)| rest.split([' ', '='])).filter_map(|it| unit.text.names.find(it)).collect();
        let mut grammar = tree_sitter::Parser::new();
        grammar.set_language(&tree_sitter_c::LANGUAGE.into()).expect("the grammar is built for this version");
        Self {
            packing: Pragmas::read(&unit),
            unit,
            grammar,
            initialisers: Vec::new(),
            unread: Vec::new(),
            function: None,
            irregular_records: HashSet::new(),
            is_utf8: OnceCell::new(),
            fragments: 0,
            scopes: vec![Scope::default()],
            linked: HashMap::new(),
            chunk: Chunk::default(),
            rendering: Rendering::default(),
            body: Body::default(),
            switches: Vec::new(),
            all_escape: false,
            may_have_vla: false,
            lengths: Vec::new(),
            enclosures: Vec::new(),
            aliases,
            depth: 0,
        }
    }

    /// The spelling of the token with this index in the chunk, or nothing past its end.
    pub(super) fn kept_word(&self, at: usize) -> &str {
        self.chunk.kept.get(at).map_or("", |token| self.unit.text.word(*token))
    }

    pub(super) fn refuse(&self, node: Node<'_>, why: impl Into<String>) -> Refusal {
        Refusal { at: self.first(node), why: why.into() }
    }

    /// The indexes in the chunk of the first and the last token of the node.
    pub(super) fn extent(&self, node: Node<'_>) -> (usize, usize) {
        let origins = &self.rendering.origins;
        let origin = |byte: usize| origins.get(byte).or(origins.last()).copied().unwrap_or_default();
        let last = self.chunk.kept.len() - 1;
        let (first, end) = (origin(node.start_byte()).0, origin(node.end_byte().saturating_sub(1)).1);
        ((first as usize).min(last), (end.max(first) as usize).min(last))
    }

    pub(super) fn range(&self, node: Node<'_>) -> Range {
        let (first, last) = self.extent(node);
        Range { first: self.chunk.kept[first], last: self.chunk.kept[last] }
    }

    /// The position of the first token of the node.
    pub(super) fn first(&self, node: Node<'_>) -> u32 {
        self.range(node).first
    }

    /// The spelling of the first token of the node.
    pub(super) fn word(&self, node: Node<'_>) -> &str {
        self.unit.text.word(self.first(node))
    }

    /// The interned spelling of the first token of the node.
    pub(super) fn name(&self, node: Node<'_>) -> Name {
        self.unit.text.token(self.first(node)).name
    }

    /// The child that tree-sitter's grammar gives this name.
    pub(super) fn field<'t>(&self, node: Node<'t>, field: &str) -> Parsed<Node<'t>> {
        node.child_by_field_name(field).ok_or_else(|| self.refuse(node, "this form is not supported"))
    }

    /// Whether the attribute stands in or next to these tokens of the chunk, or among the qualifiers before them.
    pub(super) fn has_attribute(&self, wanted: Attribute, tokens: std::ops::Range<usize>) -> bool {
        let counts = |it| it == wanted || (wanted == Attribute::Opaque && matches!(it, Attribute::Mode(_)));
        self.attributes_at(tokens).iter().any(|it| counts(it.attribute))
    }

    /// The attributes in or next to these tokens of the chunk, or among the qualifiers before them.
    pub(super) fn attributes_at(&self, tokens: std::ops::Range<usize>) -> &[AttributeUse] {
        let all = &self.chunk.attributes;
        let earlier = &all[..all.partition_point(|it| it.at <= tokens.end)];
        if earlier.is_empty() {
            return earlier;
        }
        let start = (0..tokens.start).rev().take_while(|at| render::is_qualifier(self.kept_word(*at))).last();
        &earlier[earlier.partition_point(|it| it.at < start.unwrap_or(tokens.start))..]
    }

    /// Whether tokens of the chunk that are not parsed may hold an assignment, a call or a decision.
    pub(super) fn may_act(&self, mut tokens: std::ops::Range<usize>) -> bool {
        tokens.any(|at| match self.kept_word(at) {
            "++" | "--" | "?" | "&&" | "||" => true,
            "==" | "!=" | "<=" | ">=" => false,
            "(" => matches!(self.meaning(self.unit.text.token(self.chunk.kept[at - 1]).name), Some(Meaning::Object(_))),
            word => word.ends_with('='),
        })
    }

    pub(super) fn meaning(&self, name: Name) -> Option<&Meaning> {
        self.scopes.iter().rev().find_map(|scope| scope.names.get(&name))
    }

    /// The innermost scope.
    pub(super) fn scope(&mut self) -> &mut Scope {
        let last = self.scopes.len() - 1;
        &mut self.scopes[last]
    }

    /// Reads in a new scope.
    pub(super) fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.scopes.push(Scope::default());
        let result = read(self)?;
        self.scopes.pop();
        Ok(result)
    }

    /// Reads code that is no part of the function, into a body of its own. The parser can go on even if that fails.
    pub(super) fn apart<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<(T, Body)> {
        let (depth, scopes) = (self.depth, self.scopes.len());
        let body = std::mem::take(&mut self.body);
        let lengths = std::mem::take(&mut self.lengths);
        let switches = std::mem::take(&mut self.switches);
        let enclosures = std::mem::take(&mut self.enclosures);
        let result = read(self);
        (self.depth, self.lengths, self.switches, self.enclosures) = (depth, lengths, switches, enclosures);
        self.scopes.truncate(scopes);
        let own = std::mem::replace(&mut self.body, body);
        own.undeclared.iter().for_each(|name| self.note_undeclared(*name));
        Ok((result?, own))
    }

    /// Reads one level deeper, unless the stack might not allow that.
    pub(super) fn deeper<T>(&mut self, node: Node<'_>, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.depth += 1;
        self.body.depth = self.body.depth.max(self.depth);
        if self.depth > C_NESTING {
            return Err(self.refuse(node, format!("it is nested more than {C_NESTING} levels deep")));
        }
        let result = read(self)?;
        self.depth -= 1;
        Ok(result)
    }

    pub(super) fn note_event(&mut self, at: u32, event: Event) {
        self.body.events.push((at, event));
    }

    pub(super) fn note_undeclared(&mut self, name: Name) {
        if !self.body.undeclared.contains(&name) {
            self.body.undeclared.push(name);
        }
    }
}

/// The children that are not punctuation.
pub(super) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}

/// All the children that tree-sitter's grammar gives this name.
pub(super) fn fields<'t>(node: Node<'t>, field: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(field, &mut node.walk()).collect()
}
