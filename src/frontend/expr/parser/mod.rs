//! Tokens to statements. A bad statement is reported and skipped, and the rest are still read.

mod access;
mod expression;
mod mistakes;
mod notations;
mod patterns;
mod rust;
mod stack;
mod state;
mod statements;

use hashbrown::HashSet;

use self::state::Parser;
use super::Syntax;
use super::ast::{Ast, NodeId, Statement, Symbol};
use super::lexer;
use super::problem::{Problem, Problems};
use super::rust::construct::VariantTest;
use super::text::Texts;
use crate::ir::Semantics;
use crate::support::error::ErrorKind;
use crate::support::limits;

pub(super) struct Parsed {
    pub ast: Ast,
    pub statements: Vec<Statement>,
    pub problems: Problems,
}

/// Parses all the texts. It reads them a second time if the first reading took a name for the wrong kind of thing.
pub(super) fn parse(texts: &Texts, semantics: Semantics, syntax: Syntax) -> Parsed {
    let first = Parser::run(texts, semantics, syntax, HashSet::new(), HashSet::new());
    // What `(t) - x` means depends on whether `t` is a type, or a value, which a later statement may show.
    let values = if syntax == Syntax::Rust { first.shadowed_variants() } else { first.misread_values() };
    let misread = !values.is_empty() || first.doubted_types.iter().any(|name| first.types.contains(name));
    let parser = if misread { Parser::run(texts, semantics, syntax, first.types, values) } else { first };
    Parsed { ast: parser.ast, statements: parser.statements, problems: parser.problems }
}

impl<'t> Parser<'t> {
    fn run(
        texts: &'t Texts,
        semantics: Semantics,
        syntax: Syntax,
        types: HashSet<&'t str>,
        values: HashSet<String>,
    ) -> Self {
        let mut parser = Self::new(texts, semantics, syntax, types, values);
        let mut tokens = 0;
        for (document, span) in texts.documents() {
            (parser.tokens, parser.at) = (lexer::tokens(texts.all(), *span, syntax), 0);
            if let Some(excess) = parser.tokens.get(limits::TOKENS - tokens) {
                let message = format!("the input has more than {} tokens", limits::TOKENS);
                parser.problems.keep::<()>(Err(Problem::new(ErrorKind::Limit, excess.span, message)));
                break;
            }
            tokens += parser.tokens.len();
            parser.ast.reserve(parser.tokens.len() * 2 / 3);
            parser.document(document.content);
        }
        parser
    }

    /// Which of Rust's `Some`, `None`, `Ok` and `Err` are variants of a declared enum.
    fn shadowed_variants(&self) -> HashSet<String> {
        let variants = self.statements.iter().flat_map(|statement| match statement {
            Statement::Enum(_, variants) => &variants[..],
            _ => &[],
        });
        let names = variants.map(|variant| &self.ast.symbols[variant.name.symbol]);
        names.filter(|name| VariantTest::of_variant(name).is_some()).map(str::to_owned).collect()
    }

    /// The names that were guessed not to be values, but are declared or used as values.
    fn misread_values(&self) -> HashSet<String> {
        if self.guessed_names.is_empty() {
            return HashSet::new();
        }
        let used = (0..self.ast.len()).filter_map(|at| self.ast[NodeId::new(at)].kind.symbol());
        let mut values: HashSet<Symbol> = used.collect();
        for statement in &self.statements {
            match statement {
                Statement::Var { names, .. } | Statement::Broken(names) => {
                    values.extend(names.iter().map(|it| it.symbol))
                }
                Statement::Const(name, _) | Statement::Let(name, _) => values.extend([name.symbol]),
                Statement::Enum(_, variants) => values.extend(variants.iter().map(|it| it.name.symbol)),
                _ => {}
            }
        }
        let is_value = |name: &&&str| self.ast.symbols.find(name).is_some_and(|symbol| values.contains(&symbol));
        self.guessed_names.iter().filter(is_value).map(|&name| name.to_owned()).collect()
    }
}
