//! From tokens to functions with resolved names.
//!
//! `outline` cuts the tokens into *chunks*, each one declaration or function definition, so that one which cannot be
//! parsed costs no other. `render` spells a chunk so that tree-sitter's grammar cannot misread it, and the [`Parser`]
//! turns tree-sitter's nodes into our own syntax tree.

mod chunks;
mod declarators;
mod expressions;
mod outline;
mod parser;
mod render;
mod specifiers;
mod statements;

use hashbrown::HashSet;

pub(crate) use self::expressions::read_literal;
use self::outline::Outline;
use self::parser::{Parser, Refusal};
use super::ast::{Definition, Unit};
use super::text::Range;
use super::tokens::{Name, Token};

pub(crate) struct ParsedFile {
    /// With the symbols and the records that the file declares.
    pub unit: Unit,
    pub definitions: Vec<Definition>,
    pub omissions: Vec<Omission>,
}

/// A declaration or a function of the user's that could not be parsed.
pub(crate) struct Omission {
    /// The name, if it is a function.
    pub function: Option<String>,
    pub refusal: Refusal,
    /// About how many decisions it holds.
    pub decisions: usize,
}

/// Parses the functions of the user's files that are `wanted`.
pub(crate) fn run(unit: Unit, wanted: impl Fn(&str) -> bool) -> ParsedFile {
    let mut parser = Parser::new(unit);
    let mut grammar = tree_sitter::Parser::new();
    grammar.set_language(&tree_sitter_c::LANGUAGE.into()).expect("the grammar is built for this version");
    let text = &parser.unit.text;
    let is_own = |token: &&Token| !text.files[token.spot.file as usize].is_system;
    let used: HashSet<Name> =
        text.tokens.iter().filter(|token| token.is_word()).filter(is_own).map(|it| it.name).collect();

    let mut outline = Outline::new(&parser.unit.text);
    let mut definitions = Vec::new();
    let mut omissions = Vec::new();
    while let Some(chunk) = outline.next(&parser.unit.text) {
        parser.unit.bodies.extend(chunk.body.map(|open| Range { first: chunk.kept[open], ..chunk.range() }));
        parser.chunk = chunk;
        let is_system = parser.unit.text.file(parser.chunk.range().last).is_system;
        let name = parser.function_name();
        // System headers declare thousands of functions, of which few are used.
        if is_system && name.is_some_and(|name| !used.contains(&name)) && !parser.defines_types() {
            continue;
        }
        let function =
            name.filter(|_| parser.chunk.body.is_some()).map(|name| parser.unit.text.names.text(name).to_owned());
        if is_system || function.as_deref().is_some_and(|name| !wanted(name)) {
            parser.empty_body();
        }
        let is_reported = !is_system && function.as_deref().is_none_or(&wanted);
        match parser.parse_chunk(&mut grammar) {
            Ok(definition) => definitions.extend(definition.filter(|_| is_reported)),
            Err(refusal) if is_reported => {
                omissions.push(Omission { function, refusal, decisions: parser.count_decisions() });
                // Its callers can still use its type.
                parser.empty_body();
                let _ = parser.parse_chunk(&mut grammar);
            }
            Err(_) => {}
        }
    }
    ParsedFile { unit: parser.unit, definitions, omissions }
}
