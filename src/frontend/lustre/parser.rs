//! A recursive-descent parser for declarations, nodes and statements. It stops at the first error.
//!
//! It reads JKind's dialect, and those forms of Kind 2's that mean the same here, such as `check` and `int^3`. For
//! other constructs it says that they are not supported, and what to write instead.

use super::ast::{Base, Constant, Declaration, Definition, Expr, File, Item, Name, Node, Statement, TypeExpr};
use super::diagnostic::{Diagnostic, Fallible, Span};
use super::lexer::{CONTRACTS, Class, Token, lex};
use crate::ir::program::is_keyword;
use crate::support::error::ErrorKind;

pub(super) struct Parser<'t> {
    tokens: Vec<Token<'t>>,
    at: usize,
}

pub(super) fn parse(text: &str) -> Fallible<File<'_>> {
    let mut parser = Parser { tokens: lex(text)?, at: 0 };
    let mut file = File::default();
    while parser.peek(0).class != Class::End {
        if parser.eat("type") {
            parser.repeat(|parser| parser.type_definition().map(|it| file.types.push(it)))?;
        } else if parser.eat("const") {
            parser.repeat(|parser| parser.constant().map(|it| file.constants.push(it)))?;
        } else if parser.eat("node") || parser.eat("function") {
            file.nodes.push(parser.node()?);
        } else {
            return Err(parser.expected("`node`, `type` or `const`"));
        }
    }
    Ok(file)
}

/// What to say of a word that starts a construct of other dialects. Such words are names here.
fn unsupported(word: &str) -> Option<(&'static str, &'static str)> {
    Some(match word {
        "when" | "current" | "merge" | "activate" | "restart" => {
            ("clocks are not supported", "call a node under `condact` instead")
        }
        "contract" | "imported" => ("contracts are not supported", CONTRACTS),
        "fby" => ("`fby` is not supported", "write `a -> pre b` for `a fby b`"),
        "automaton" => ("automata are not supported", "keep the state in an enum variable"),
        "include" | "package" => ("a model must be one file", "paste in the declarations that it needs"),
        _ => return None,
    })
}

impl<'t> Parser<'t> {
    pub(super) fn peek(&self, ahead: usize) -> &Token<'t> {
        &self.tokens[(self.at + ahead).min(self.tokens.len() - 1)]
    }

    pub(super) fn next(&mut self) -> Token<'t> {
        self.at += 1;
        self.tokens[(self.at - 1).min(self.tokens.len() - 1)].clone()
    }

    /// From `start` to the end of the last token taken.
    pub(super) fn since(&self, start: usize) -> Span {
        start..self.tokens[self.at - 1].span.end
    }

    /// Takes the next token if it has this text.
    pub(super) fn eat(&mut self, text: &str) -> bool {
        let is_there = self.peek(0).text == text;
        self.at += usize::from(is_there);
        is_there
    }

    pub(super) fn expect(&mut self, text: &str) -> Fallible<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// The error for a next token that is not `what`, with a hint if the text looks like another dialect.
    pub(super) fn expected(&self, what: &str) -> Diagnostic {
        let last = &self.tokens[self.at.saturating_sub(1)];
        let token = self.peek(0);
        for each in [token, last] {
            if let Some((message, help)) = unsupported(each.text) {
                return Diagnostic::at(ErrorKind::Syntax, &each.span, message).help(help);
            }
        }
        let found = if token.class == Class::End { "the end of the file".into() } else { format!("`{}`", token.text) };
        let diagnostic = Diagnostic::at(ErrorKind::Syntax, &token.span, format!("expected {what}, found {found}"));
        match [token, last].iter().find(|each| each.class == Class::Name && is_keyword(&each.text.to_lowercase())) {
            Some(shouted) => diagnostic.help(format!("keywords are in lower case: `{}`", shouted.text.to_lowercase())),
            None if what == "`;`" => diagnostic.related("the statement may end here", &last.span),
            None => diagnostic,
        }
    }

    pub(super) fn name(&mut self) -> Fallible<Name<'t>> {
        if self.peek(0).class != Class::Name {
            return Err(self.expected("a name"));
        }
        let Token { text, span, .. } = self.next();
        Ok(Name { text, span })
    }

    fn names(&mut self) -> Fallible<Vec<Name<'t>>> {
        let mut names = vec![self.name()?];
        while self.eat(",") {
            names.push(self.name()?);
        }
        Ok(names)
    }

    /// Parses one or more definitions, each with its `;`, since one keyword may stand before several.
    fn repeat(&mut self, mut one: impl FnMut(&mut Self) -> Fallible<()>) -> Fallible<()> {
        loop {
            one(self)?;
            self.expect(";")?;
            if self.peek(0).class != Class::Name {
                return Ok(());
            }
        }
    }

    fn type_definition(&mut self) -> Fallible<(Name<'t>, Definition<'t>)> {
        let name = self.name()?;
        self.expect("=")?;
        let definition = if self.eat("enum") {
            self.expect("{")?;
            let variants = self.names()?;
            self.expect("}")?;
            Definition::Enum(variants)
        } else if self.eat("struct") || self.peek(0).text == "{" {
            self.expect("{")?;
            Definition::Struct(self.declarations("}")?)
        } else {
            Definition::Alias(self.ty()?)
        };
        Ok((name, definition))
    }

    fn constant(&mut self) -> Fallible<Constant<'t>> {
        let name = self.name()?;
        let ty = if self.eat(":") { Some(self.ty()?) } else { None };
        self.expect("=")?;
        Ok(Constant { name, ty, value: self.expression()? })
    }

    fn ty(&mut self) -> Fallible<TypeExpr<'t>> {
        let start = self.peek(0).span.start;
        let base = if self.eat("subrange") {
            self.expect("[")?;
            let low = self.expression()?;
            self.expect(",")?;
            let high = self.expression()?;
            ["]", "of", "int"].into_iter().try_for_each(|text| self.expect(text))?;
            Base::Subrange(low, high)
        } else if self.peek(0).class == Class::Name || matches!(self.peek(0).text, "bool" | "int" | "real") {
            let Token { text, span, .. } = self.next();
            Base::Named(Name { text, span })
        } else {
            return Err(self.expected("a type"));
        };
        let mut sizes = Vec::new();
        loop {
            if self.eat("[") {
                sizes.push(self.expression()?);
                self.expect("]")?;
            } else if self.eat("^") {
                sizes.push(self.atom()?);
            } else {
                return Ok(TypeExpr { base, sizes, span: self.since(start) });
            }
        }
    }

    /// Groups such as `a, b: int`, up to and including `end`.
    fn declarations(&mut self, end: &str) -> Fallible<Vec<Declaration<'t>>> {
        let mut declarations = Vec::new();
        while !self.eat(end) {
            self.eat(if end == "let" { "var" } else { "const" });
            let names = self.names()?;
            self.expect(":")?;
            let ty = self.ty()?;
            declarations.extend(names.into_iter().map(|name| Declaration { name, ty: ty.clone() }));
            if self.peek(0).text != end {
                self.expect(";")?;
            }
        }
        Ok(declarations)
    }

    fn node(&mut self) -> Fallible<Node<'t>> {
        let name = self.name()?;
        self.expect("(")?;
        let inputs = self.declarations(")")?;
        self.expect("returns")?;
        self.expect("(")?;
        let outputs = self.declarations(")")?;
        self.eat(";");
        if matches!(self.peek(0).text, "node" | "function" | "type" | "") {
            let diagnostic = Diagnostic::at(ErrorKind::Syntax, &name.span, format!("`{}` has no body", name.text));
            return Err(diagnostic.help("uninterpreted functions are not supported; give it one with `let` … `tel`"));
        }
        let locals =
            if self.eat("var") { self.declarations("let")? } else { self.expect("let").map(|()| Vec::new())? };
        let mut node = Node { name, inputs, outputs, locals, statements: Vec::new(), main: None };
        while !self.eat("tel") {
            if self.peek(0).text == "--%MAIN" {
                node.main = Some(self.next().span);
                self.eat(";");
            } else {
                node.statements.push(self.statement()?);
                self.expect(";")?;
            }
        }
        let _ = self.eat(";") || self.eat(".");
        Ok(node)
    }

    /// What follows `--%PROPERTY` or `check`.
    fn property(&mut self) -> Fallible<Statement<'t>> {
        let next = self.peek(1);
        let starts_claim = matches!(next.class, Class::Quoted | Class::Name | Class::Number)
            || matches!(next.text, "not" | "pre" | "if" | "true" | "false");
        if starts_claim && self.peek(0).text == "reachable" {
            let diagnostic = Diagnostic::at(ErrorKind::Syntax, &self.peek(0).span, "`reachable` is not supported");
            return Err(diagnostic.help("write `check not (…)`: a test that makes it false reaches the state"));
        }
        if starts_claim {
            self.eat("invariant");
        }
        let name = (self.peek(0).class == Class::Quoted).then(|| self.next().text.trim_matches('"'));
        let start = self.peek(0).span.start;
        let claim = self.expression()?;
        if !self.eat("provided") {
            return Ok(Statement::Property(name, claim));
        }
        // `claim provided condition` means `condition => claim`.
        let Expr(mut items) = self.expression()?;
        items.extend(claim.0);
        items.push((Item::Binary("=>"), self.since(start)));
        Ok(Statement::Property(name, Expr(items)))
    }

    fn statement(&mut self) -> Fallible<Statement<'t>> {
        if self.eat("assert") {
            return Ok(Statement::Assertion(self.expression()?));
        }
        // `check` is a keyword of Kind 2 alone, so a variable may have that name.
        if self.eat("--%PROPERTY") || (!matches!(self.peek(1).text, "=" | ",") && self.eat("check")) {
            return self.property();
        }
        let targets = if self.eat("(") {
            let names = if self.peek(0).text == ")" { Vec::new() } else { self.names()? };
            self.expect(")").map(|()| names)?
        } else if self.peek(0).class == Class::Name {
            self.names()?
        } else {
            return Err(self.expected("an equation or `tel`"));
        };
        self.expect("=")?;
        Ok(Statement::Equation(targets, self.expression()?))
    }
}
