//! Parses one chunk of a C file, which is a declaration or a function definition outside any function.

use tree_sitter::Node;

use super::outline::Attribute;
use super::parser::{Meaning, Parsed, Parser, Refusal, children};
use super::render;
use crate::frontend::c::ast::{Body, Definition};
use crate::frontend::c::tokens::Name;
use crate::support::limits::C_FUNCTION_TOKENS;

impl Parser {
    /// The name before the first parameter list. It is a guess, made before parsing.
    pub(super) fn function_name(&self) -> Option<Name> {
        let head = &self.chunk.kept[..self.chunk.body.unwrap_or(self.chunk.kept.len())];
        let names = head.iter().enumerate().find(|&(index, &at)| {
            let token = self.unit.text.token(at);
            let word = self.unit.text.word(at);
            let opens = self.kept_word(index + 1) == "(" || [1, 2].map(|n| self.kept_word(index + n)) == [")", "("];
            let is_reserved = render::is_type_keyword(word) || render::is_qualifier(word) || render::is_typeof(word);
            opens && token.is_word() && !is_reserved && !matches!(self.meaning(token.name), Some(Meaning::Type(_)))
        });
        names.map(|(_, at)| self.unit.text.token(*at).name)
    }

    /// Whether the chunk may declare a type outside the body of a function.
    pub(super) fn defines_types(&self) -> bool {
        let head = 0..self.chunk.body.unwrap_or(self.chunk.kept.len());
        head.into_iter().any(|at| matches!(self.kept_word(at), "typedef" | "{"))
    }

    /// The names that a chunk which cannot be parsed may define.
    pub(super) fn defined_names(&self) -> Vec<Name> {
        if self.chunk.body.is_some() {
            return self.function_name().into_iter().collect();
        }
        let mut depth = 0;
        let is_outside = |at: &&u32| {
            let word = self.unit.text.word(**at);
            depth += i32::from(word == "{") - i32::from(word == "}");
            depth == 0
        };
        let has_value = (0..self.chunk.kept.len()).any(|at| self.kept_word(at) == "=");
        self.chunk
            .kept
            .iter()
            .filter(|_| has_value)
            .filter(is_outside)
            .map(|at| self.unit.text.token(*at).name)
            .collect()
    }

    /// Drops all between the braces of a function's body, so that only its head is parsed.
    pub(super) fn empty_body(&mut self) {
        if let Some(open) = self.chunk.body.filter(|open| open + 1 < self.chunk.kept.len()) {
            self.chunk.kept.drain(open + 1..self.chunk.kept.len() - 1);
            self.chunk.attributes.retain(|it| it.at <= open);
        }
    }

    /// About how many decisions the body has, by its keywords and operators.
    pub(super) fn count_decisions(&self) -> usize {
        let mut count = 0;
        // Whether the present statement has been counted already.
        let mut is_counted = false;
        for at in self.chunk.body.into_iter().flat_map(|open| open..self.chunk.kept.len()) {
            match self.kept_word(at) {
                "while" if at + 3 < self.chunk.kept.len() && [2, 3].map(|on| self.kept_word(at + on)) == ["0", ")"] => {
                }
                "if" | "while" | "for" | "?" => (count, is_counted) = (count + 1, true),
                "&&" | "||" if !is_counted => (count, is_counted) = (count + 1, true),
                ";" | "{" => is_counted = false,
                _ => {}
            }
        }
        count
    }

    /// Declares what the chunk declares, and gives its definition if it is a function.
    pub(super) fn parse_chunk(&mut self) -> Parsed<Option<Definition>> {
        self.scopes.truncate(1);
        self.body = Body::default();
        self.switches.clear();
        self.enclosures.clear();
        self.all_escape = false;
        self.may_have_vla = false;
        self.depth = 0;
        self.function = None;
        if let Some(&at) = self.chunk.kept.get(C_FUNCTION_TOKENS) {
            return Err(Refusal { at, why: format!("it has more than {C_FUNCTION_TOKENS} tokens") });
        }
        let is_type = |name| matches!(self.meaning(name), Some(Meaning::Type(_)));
        self.rendering = render::render(&self.unit.text, &self.chunk, is_type);
        let at = self.chunk.kept[0];
        let whole = |why: &str| Refusal { at, why: why.to_owned() };
        let tree = self.grammar.parse(&self.rendering.text, None).ok_or_else(|| whole("it cannot be parsed"))?;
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

    /// What the chunk uses that would make code run, or mean something, other than as it is written.
    fn unsupported(&self) -> Option<&'static str> {
        let mut attributes = self.chunk.attributes.iter();
        let found =
            attributes.find_map(|it| if let Attribute::Unsupported(what) = it.attribute { Some(what) } else { None });
        // The opening brace of the body, unless that is empty.
        let statements = self.chunk.body.and_then(|open| self.chunk.kept.get(open + 2).and(self.chunk.kept.get(open)));
        // Such pragmas give each thread its own copy of a variable.
        let is_parallel = |(at, pragma): &(u32, String)| {
            statements.is_some_and(|open| (open + 1..=self.chunk.range().last).contains(at))
                && (pragma.starts_with("omp ") || pragma.starts_with("acc "))
        };
        found.or(self.unit.text.pragmas.iter().any(is_parallel).then_some("a pragma of OpenMP or OpenACC"))
    }

    /// The first of the innermost errors under the node.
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
}
