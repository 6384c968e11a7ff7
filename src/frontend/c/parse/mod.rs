//! From tokens to functions with resolved names, by way of tree-sitter.

mod declarators;
mod expressions;
mod outline;
mod render;
mod specifiers;
mod statements;

use hashbrown::{HashMap, HashSet};
use tree_sitter::Node;

pub(crate) use self::expressions::read_literal;
use self::outline::{Attribute, Chunk, Outline};
use self::render::Rendering;
use self::statements::Enclosure;
use super::ast::{Body, Case, Definition, Event, ExprId, SymbolId, Unit};
use super::text::Range;
use super::tokens::Name;
use super::types::Ty;
use crate::ir::{Number, Sort};
use crate::support::limits::{C_FUNCTION_TOKENS, C_NESTING};

/// Why a chunk is left out.
#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    pub at: u32,
    pub why: String,
}

type Parsed<T> = Result<T, Refusal>;

/// A chunk of the user's code that is left out.
pub(crate) struct Omission {
    /// The name, if it is a function.
    pub function: Option<String>,
    pub refusal: Refusal,
    /// About how many it holds.
    pub decisions: usize,
}

#[derive(Clone, Debug)]
enum Meaning {
    Type(Ty),
    Object(SymbolId),
    /// An enumerator, and its value if that is known.
    Constant(Option<(Number, Sort)>),
}

#[derive(Default)]
struct Scope {
    names: HashMap<Name, Meaning>,
    tags: HashMap<Name, Ty>,
    /// The attributes of enums that were declared before they are defined. clang keeps those.
    enum_attributes: Vec<(Name, Attribute)>,
}

struct Parser {
    unit: Unit,
    /// The file's is first.
    scopes: Vec<Scope>,
    /// What has linkage, whichever scope declared it.
    linked: HashMap<Name, SymbolId>,
    chunk: Chunk,
    rendering: Rendering,
    body: Body,
    /// Each open switch's first token and its cases.
    switches: Vec<(u32, Vec<Case>)>,
    /// A macro that is not known may assign to any local.
    all_escape: bool,
    /// The chunk has declared an array whose length may vary.
    may_have_vla: bool,
    /// Those lengths, of the latest declarator.
    lengths: Vec<ExprId>,
    enclosures: Vec<Enclosure>,
    /// The names that a pragma leaves to the linker.
    aliases: HashSet<Name>,
    depth: usize,
}

/// Parses the functions of the user's files that are `wanted`.
pub(crate) fn run(unit: Unit, wanted: impl Fn(&str) -> bool) -> (Unit, Vec<Definition>, Vec<Omission>) {
    let (linked, chunk, rendering, body, switches, all_escape, may_have_vla, lengths, enclosures) = Default::default();
    let pragmas = unit.text.pragmas.iter().filter_map(|(_, it)| it.split_once(' '));
    let aliases = pragmas.filter(|(kind, _)| matches!(*kind, "weak" | "redefine_extname"));
    let aliases =
        aliases.flat_map(|(_, rest)| rest.split([' ', '='])).filter_map(|it| unit.text.names.find(it)).collect();
    let scopes = vec![Scope::default()];
    let mut it = Parser {
        unit,
        scopes,
        linked,
        chunk,
        rendering,
        body,
        switches,
        all_escape,
        may_have_vla,
        lengths,
        enclosures,
        aliases,
        depth: 0,
    };
    let mut grammar = tree_sitter::Parser::new();
    grammar.set_language(&tree_sitter_c::LANGUAGE.into()).expect("the grammar is built for this version");
    let text = &it.unit.text;
    let is_own = |token: &&super::tokens::Token| !text.files[token.spot.file as usize].is_system;
    let used: HashSet<Name> =
        text.tokens.iter().filter(|token| token.is_word()).filter(is_own).map(|it| it.name).collect();

    let (mut outline, mut definitions, mut omissions) = (Outline::new(&it.unit.text), Vec::new(), Vec::new());
    while let Some(chunk) = outline.next(&it.unit.text) {
        it.unit.bodies.extend(chunk.body.map(|open| Range { first: chunk.kept[open], ..chunk.range() }));
        it.chunk = chunk;
        let is_system = it.unit.text.file(it.chunk.range().last).is_system;
        let name = it.function_name();
        if is_system && name.is_some_and(|name| !used.contains(&name)) && !it.defines_types() {
            continue;
        }
        let function = name.filter(|_| it.chunk.body.is_some()).map(|name| it.unit.text.names.text(name).to_owned());
        if is_system || function.as_deref().is_some_and(|name| !wanted(name)) {
            it.empty_body();
        }
        let is_reported = !is_system && function.as_deref().is_none_or(&wanted);
        match it.parse_chunk(&mut grammar) {
            Ok(definition) => definitions.extend(definition.filter(|_| is_reported)),
            Err(refusal) if is_reported => {
                omissions.push(Omission { function, refusal, decisions: it.count_decisions() });
                // Its callers can still use its type.
                it.empty_body();
                let _ = it.parse_chunk(&mut grammar);
            }
            Err(_) => {}
        }
    }
    (it.unit, definitions, omissions)
}

impl Parser {
    fn kept_word(&self, at: usize) -> &str {
        self.chunk.kept.get(at).map_or("", |token| self.unit.text.word(*token))
    }

    /// The name before the first parameter list. It is a guess, made before parsing.
    fn function_name(&self) -> Option<Name> {
        let head = &self.chunk.kept[..self.chunk.body.unwrap_or(self.chunk.kept.len())];
        let names = head.iter().enumerate().find(|&(index, &at)| {
            let (token, word) = (self.unit.text.token(at), self.unit.text.word(at));
            let opens = self.kept_word(index + 1) == "(" || [1, 2].map(|n| self.kept_word(index + n)) == [")", "("];
            let is_reserved = render::is_type_keyword(word) || render::is_qualifier(word) || render::is_typeof(word);
            opens && token.is_word() && !is_reserved && !matches!(self.meaning(token.name), Some(Meaning::Type(_)))
        });
        names.map(|(_, at)| self.unit.text.token(*at).name)
    }

    fn defines_types(&self) -> bool {
        let head = 0..self.chunk.body.unwrap_or(self.chunk.kept.len());
        head.into_iter().any(|at| matches!(self.kept_word(at), "typedef" | "{"))
    }

    fn empty_body(&mut self) {
        if let Some(open) = self.chunk.body.filter(|open| open + 1 < self.chunk.kept.len()) {
            self.chunk.kept.drain(open + 1..self.chunk.kept.len() - 1);
            self.chunk.attributes.retain(|(at, ..)| *at <= open);
        }
    }

    fn count_decisions(&self) -> usize {
        let (mut count, mut is_counted) = (0, false);
        for at in self.chunk.body.into_iter().flat_map(|open| open..self.chunk.kept.len()) {
            match self.kept_word(at) {
                "if" | "while" | "for" | "?" => (count, is_counted) = (count + 1, true),
                "&&" | "||" if !is_counted => (count, is_counted) = (count + 1, true),
                ";" | "{" => is_counted = false,
                _ => {}
            }
        }
        count
    }

    fn parse_chunk(&mut self, grammar: &mut tree_sitter::Parser) -> Parsed<Option<Definition>> {
        self.scopes.truncate(1);
        (self.body, self.switches, self.enclosures, self.all_escape, self.may_have_vla, self.depth) =
            Default::default();
        if let Some(&at) = self.chunk.kept.get(C_FUNCTION_TOKENS) {
            return Err(Refusal { at, why: format!("it has more than {C_FUNCTION_TOKENS} tokens") });
        }
        let is_type = |name| matches!(self.meaning(name), Some(Meaning::Type(_)));
        self.rendering = render::render(&self.unit.text, &self.chunk, is_type);
        let whole = |why: &str| Refusal { at: self.chunk.kept[0], why: why.to_owned() };
        let tree = grammar.parse(&self.rendering.text, None).ok_or_else(|| whole("it cannot be parsed"))?;
        let root = tree.root_node();
        if root.has_error() {
            return Err(self.syntax_error(root));
        }
        if let Some(what) = self.unsupported() {
            return Err(whole(&format!("{what} is not supported")));
        }
        let mut definition = None;
        for item in children(root) {
            match item.kind() {
                "function_definition" => definition = Some(self.definition(item)?),
                "declaration" => drop(self.declaration(item)?),
                "struct_specifier" | "union_specifier" | "enum_specifier" => drop(self.specifiers(item)?),
                _ => return Err(self.refuse(item, "this is neither a declaration nor a function")),
            }
        }
        Ok(definition)
    }

    fn unsupported(&self) -> Option<&'static str> {
        let mut attributes = self.chunk.attributes.iter();
        let found = attributes.find_map(|it| if let Attribute::Unsupported(what) = it.1 { Some(what) } else { None });
        // These give each thread its own copy of a variable. The third token is past the head of an emptied body.
        let statements = self.chunk.body.and_then(|open| self.chunk.kept.get(open + 2).and(self.chunk.kept.get(open)));
        let is_parallel = |(at, pragma): &(u32, String)| {
            statements.is_some_and(|open| (open + 1..=self.chunk.range().last).contains(at))
                && (pragma.starts_with("omp ") || pragma.starts_with("acc "))
        };
        found.or(self.unit.text.pragmas.iter().any(is_parallel).then_some("a pragma of OpenMP or OpenACC"))
    }

    fn syntax_error(&self, mut node: Node<'_>) -> Refusal {
        while let Some(inner) = node.children(&mut node.walk()).find(Node::has_error) {
            node = inner;
        }
        let at = self.first(node);
        let why = match node.is_missing() {
            true if node.is_named() => format!("something is missing near `{}`", self.unit.text.word(at)),
            true => format!("`{}` is missing near `{}`", node.kind(), self.unit.text.word(at)),
            false => format!("the syntax near `{}` is not understood", self.unit.text.word(at)),
        };
        Refusal { at, why }
    }

    fn refuse(&self, node: Node<'_>, why: impl Into<String>) -> Refusal {
        Refusal { at: self.first(node), why: why.into() }
    }

    /// The positions in the chunk of a node's first and last token.
    fn extent(&self, node: Node<'_>) -> (usize, usize) {
        let origins = &self.rendering.origins;
        let origin = |byte: usize| origins.get(byte).or(origins.last()).copied().unwrap_or_default();
        let last = self.chunk.kept.len() - 1;
        let (first, end) = (origin(node.start_byte()).0, origin(node.end_byte().saturating_sub(1)).1);
        ((first as usize).min(last), (end.max(first) as usize).min(last))
    }

    fn range(&self, node: Node<'_>) -> Range {
        let (first, last) = self.extent(node);
        Range { first: self.chunk.kept[first], last: self.chunk.kept[last] }
    }

    fn first(&self, node: Node<'_>) -> u32 {
        self.range(node).first
    }

    fn word(&self, node: Node<'_>) -> &str {
        self.unit.text.word(self.first(node))
    }

    fn name(&self, node: Node<'_>) -> Name {
        self.unit.text.token(self.first(node)).name
    }

    fn field<'t>(&self, node: Node<'t>, field: &str) -> Parsed<Node<'t>> {
        node.child_by_field_name(field).ok_or_else(|| self.refuse(node, "this form is not supported"))
    }

    /// Whether the attribute stands in or next to these tokens of the chunk, with the qualifiers before them.
    fn has(&self, wanted: Attribute, tokens: std::ops::Range<usize>) -> bool {
        let start = || (0..tokens.start).rev().take_while(|at| render::is_qualifier(self.kept_word(*at))).last();
        let is_near = |at| (start().unwrap_or(tokens.start)..=tokens.end).contains(at);
        self.chunk.attributes.iter().any(|(at, it, _)| *it == wanted && is_near(at))
    }

    /// Whether tokens of the chunk that are not parsed may hold an assignment, a call or a decision.
    fn may_act(&self, mut tokens: std::ops::Range<usize>) -> bool {
        tokens.any(|at| match self.kept_word(at) {
            "++" | "--" | "?" | "&&" | "||" => true,
            "==" | "!=" | "<=" | ">=" => false,
            "(" => matches!(self.meaning(self.unit.text.token(self.chunk.kept[at - 1]).name), Some(Meaning::Object(_))),
            word => word.ends_with('='),
        })
    }

    fn meaning(&self, name: Name) -> Option<&Meaning> {
        self.scopes.iter().rev().find_map(|scope| scope.names.get(&name))
    }

    fn scope(&mut self) -> &mut Scope {
        let last = self.scopes.len() - 1;
        &mut self.scopes[last]
    }

    fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.scopes.push(Scope::default());
        let result = read(self)?;
        self.scopes.pop();
        Ok(result)
    }

    fn deeper<T>(&mut self, node: Node<'_>, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.depth += 1;
        self.body.depth = self.body.depth.max(self.depth);
        if self.depth > C_NESTING {
            return Err(self.refuse(node, format!("it is nested more than {C_NESTING} levels deep")));
        }
        let result = read(self)?;
        self.depth -= 1;
        Ok(result)
    }

    fn record(&mut self, at: u32, event: Event) {
        self.body.events.push((at, event));
    }

    fn note_undeclared(&mut self, name: Name) {
        if !self.body.undeclared.contains(&name) {
            self.body.undeclared.push(name);
        }
    }
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}

fn fields<'t>(node: Node<'t>, field: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(field, &mut node.walk()).collect()
}
