//! Parses Rust's patterns, and the `matches!` and `let` that test a value against one.

use super::rust::{BAR, MINUS};
use super::stack::{Bracket, Next, Pending, Prefix};
use super::state::Parser;
use crate::frontend::expr::ast::{Binary, Kind, Unary};
use crate::frontend::expr::lexer::Tok;
use crate::frontend::expr::problem::{Outcome, Problem};
use crate::frontend::expr::rust::construct::{Construct, VariantTest};
use crate::frontend::expr::text::Span;
use crate::ir::{Connective, Relation};

impl Parser<'_> {
    /// Reads `let PATTERN =`, which then waits for its subject.
    pub(super) fn let_pattern(&mut self) -> Outcome<Next> {
        let start = self.bump().span;
        let test = self.pattern()?;
        self.expect(Tok::Assign, "`=`")?;
        self.pending.push(Pending::Let(test, start));
        Ok(Next::Operand)
    }

    /// Applies a pattern that `pattern` has read. `construct` says whether that was before or after its subject.
    pub(super) fn test(&mut self, test: Option<VariantTest>, construct: Construct, span: Span) -> Outcome<()> {
        match test {
            Some(test) => return self.variant_test(test, span),
            None => self.construct(construct, span),
        }
        Ok(())
    }

    /// Reads the `, PATTERN` of the `matches!` whose text starts at `start`, and then its `)` or the `if` of its guard.
    pub(super) fn matches_pattern(&mut self, start: u32) -> Outcome<Next> {
        self.bump();
        let test = self.pattern()?;
        if self.is_word(self.at, "if") {
            self.test(test, Construct::Matches, Span { start, end: self.token(self.at - 1).span.end })?;
            self.ast.node_mut(self.top().node).is_fragment = true;
            return Ok(self.reopen(Bracket::Guard { start }));
        }
        let span = self.end_matches(start)?;
        self.test(test, Construct::Matches, span).map(|()| Next::Operator)
    }

    /// A guard is evaluated just if the pattern matches, so the two are joined by `&&`.
    pub(super) fn end_guard(&mut self, start: u32) -> Outcome<Next> {
        let span = self.end_matches(start)?;
        let (guard, test) = (self.pop(), self.pop());
        let both = Kind::Binary(Binary::Logic(Connective::And), test.node, guard.node);
        self.push(both, span, test.accesses.max(guard.accesses));
        Ok(Next::Operator)
    }

    fn end_matches(&mut self, start: u32) -> Outcome<Span> {
        self.eat(Tok::Comma);
        let end = self.expect(Tok::Close, "`)`")?.span.end;
        self.drop_bracket();
        Ok(Span { start, end })
    }

    /// Makes `x == None` or `x != None` of the latest two operands, if that is what they and the operator say.
    pub(super) fn comparison_with_none(&mut self, op: Binary) -> Outcome<bool> {
        let Binary::Compare(relation @ (Relation::Equal | Relation::NotEqual)) = op else { return Ok(false) };
        let Kind::Name(name) = self.ast[self.top().node].kind else { return Ok(false) };
        let Some(test) = self.standard_variant(&self.ast.symbols[name]).filter(|test| !test.has_field()) else {
            return Ok(false);
        };
        let none = self.pop().outer;
        self.ast.remove_last();
        let test = if relation == Relation::Equal { test } else { test.negated() };
        self.variant_test(test, self.top().outer.to(none)).map(|()| true)
    }

    /// The test for `Some`, `None`, `Ok` or `Err`, unless a declared enum has a variant of that name.
    fn standard_variant(&self, name: &str) -> Option<VariantTest> {
        VariantTest::of_variant(name).filter(|_| !self.values.contains(name))
    }

    /// Reads a pattern, which becomes the latest operand unless it is a variant of `Option` or `Result`.
    fn pattern(&mut self) -> Outcome<Option<VariantTest>> {
        self.eat(BAR);
        let start = self.at;
        if let Some(test) = self.standard_variant(self.text(self.peek())) {
            self.bump();
            let is_whole = self.fields(start)? == test.has_field() && self.peek().tok != BAR;
            return if is_whole { Ok(Some(test)) } else { Err(self.unsupported_pattern(start)) };
        }
        self.alternative()?;
        while self.eat(BAR) {
            self.alternative()?;
            self.construct(Construct::Either, self.since(start));
        }
        Ok(None)
    }

    fn alternative(&mut self) -> Outcome<()> {
        let start = self.at;
        if self.is_word(start, "_") {
            let span = self.bump().span;
            self.construct(Construct::Wildcard, span);
            return Ok(());
        }
        let has_start = self.bound()?;
        let is_inclusive = self.eat(Tok::Through);
        if is_inclusive || self.eat(Tok::Until) {
            let has_end = self.bound()?;
            if !has_end && (is_inclusive || !has_start) {
                return Err(self.expected("the end of the range"));
            }
            self.construct(Construct::Range { has_start, has_end, is_inclusive }, self.since(start));
        } else if !has_start || self.text(self.peek()) == "@" {
            return Err(self.unsupported_pattern(start));
        } else if self.token(start).tok == Tok::Name && self.fields(start)? {
            self.construct(Construct::Fields, self.since(start));
        }
        Ok(())
    }

    /// Reads a literal or a path, if one is next.
    fn bound(&mut self) -> Outcome<bool> {
        let token = self.peek();
        match (token.tok, self.token(self.at + 1).tok) {
            (Tok::Number | Tok::Character, _) => _ = self.literal()?,
            (Tok::String, _) => self.string()?,
            (MINUS, Tok::Number) => {
                let height = self.pending.len();
                self.pending.push(Pending::Prefix(Prefix::Unary(Unary::Negate), token.span));
                self.bump();
                self.literal()?;
                // The least value of a type takes its sign into the literal.
                if self.pending.len() > height {
                    self.pending.pop();
                    self.prefixed(Prefix::Unary(Unary::Negate), token.span)?;
                }
            }
            (Tok::Name, _) if self.standard_variant(self.text(token)).is_some() => {
                return Err(self.unsupported_pattern(self.at));
            }
            (Tok::Name, _) if !matches!(self.text(token), "if" | "ref" | "mut") => {
                let (symbol, span) = self.path()?;
                self.push(Kind::Name(symbol), span, 0);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Reads the fields of a variant, if it has any. They must match anything, as those of `(_, _)` and `{ .. }` do.
    fn fields(&mut self, start: usize) -> Outcome<bool> {
        let close = match self.peek().tok {
            Tok::Open => Tok::Close,
            Tok::OpenBrace => Tok::CloseBrace,
            _ => return Ok(false),
        };
        self.bump();
        while !self.eat(close) {
            let is_label = self.peek().tok == Tok::Name && self.token(self.at + 1).tok == Tok::Colon;
            if !is_label && !self.is_word(self.at, "_") && !matches!(self.peek().tok, Tok::Until | Tok::Comma) {
                return Err(self.unsupported_pattern(start));
            }
            self.at += 1 + usize::from(is_label);
        }
        Ok(true)
    }

    fn unsupported_pattern(&self, start: usize) -> Problem {
        Problem::syntax(self.token(start).span.to(self.peek().span), "this pattern is not supported")
            .help("use literals, constants, ranges and variants, with `_` for each field and no bindings")
    }
}
