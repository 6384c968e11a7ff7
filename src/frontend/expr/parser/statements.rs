//! Parses statements, such as `var x: u8 in 0..=9`, `let e = a || b` and `decision d = e && c`.

use super::state::{Keyword, Parser};
use crate::frontend::expr::ast::{Bounds, Form, Kind, Literal, Named, NodeId, Statement, Variant};
use crate::frontend::expr::lexer::{STAR, Tok};
use crate::frontend::expr::problem::{Outcome, Problem};
use crate::frontend::expr::text::Content;
use crate::ir::{Number, Sort};

impl Parser<'_> {
    /// Parses the tokens of one document. A statement with a mistake is reported, and kept as `Statement::Broken`.
    pub(super) fn document(&mut self, content: Content) {
        let read: fn(&mut Self) -> Outcome<Statement> = match content {
            Content::File | Content::Expression => Self::statement,
            Content::Variable => Self::variables,
            Content::Assumption => Self::assumption,
            Content::Definition => Self::definition,
        };
        let mut may_end = content == Content::File;
        while !self.problems.is_full() {
            while self.eat(Tok::Semicolon) {}
            if may_end && self.peek().tok == Tok::End {
                break;
            }
            let start = self.at;
            self.declared.clear();
            match read(self).and_then(|statement| self.end_of_statement(&statement).map(|()| statement)) {
                Ok(statement) => self.statements.push(statement),
                Err(problem) => {
                    self.problems.add(problem);
                    self.statements.push(Statement::Broken(self.declared.clone()));
                    self.recover(start);
                }
            }
            may_end = true;
        }
    }

    fn statement(&mut self) -> Outcome<Statement> {
        let Some(keyword) = self.keyword_at(self.at) else {
            if !self.ast.is_rust() {
                self.refuse_c_statement()?;
            }
            return Ok(Statement::Decision(None, self.expression()?));
        };
        self.bump();
        match keyword {
            Keyword::Var => self.variables(),
            Keyword::Const => Ok(Statement::Const(self.declarator()?, self.right_side()?)),
            Keyword::Let => Ok(Statement::Let(self.declarator()?, self.right_side()?)),
            Keyword::Type => {
                let name = self.new_type()?;
                self.expect(Tok::Assign, "`=`")?;
                Ok(Statement::Alias(name, self.type_name()?))
            }
            Keyword::Enum => self.enumeration(),
            Keyword::Pure => self.declarators().map(Statement::Pure),
            Keyword::Assume => self.assumption(),
            Keyword::Decision => Ok(Statement::Decision(Some(self.name()?), self.right_side()?)),
        }
    }

    fn end_of_statement(&self, statement: &Statement) -> Outcome<()> {
        match statement {
            _ if self.peek().starts_line || self.peek().tok == Tok::Semicolon => Ok(()),
            Statement::Var { .. } | Statement::Alias(..) | Statement::Enum(..) | Statement::Pure(_) => {
                Err(self.expected("the end of the statement"))
            }
            _ => Err(self.missing_operator()),
        }
    }

    fn assumption(&mut self) -> Outcome<Statement> {
        self.expression().map(Statement::Assume)
    }

    /// `= EXPRESSION`
    fn right_side(&mut self) -> Outcome<NodeId> {
        if self.peek().tok == Tok::Colon {
            let cast = if self.ast.is_rust() { "5 as u8" } else { "(u8)5" };
            return Err(self.expected("`=`").help(format!("to give a value a type, write a cast such as `{cast}`")));
        }
        self.expect(Tok::Assign, "`=`")?;
        self.expression()
    }

    /// `NAME=VALUE`, or `NAME` alone for 1.
    fn definition(&mut self) -> Outcome<Statement> {
        let name = self.declarator()?;
        if self.peek().tok != Tok::End {
            return Ok(Statement::Const(name, self.right_side()?));
        }
        let one = Literal::new(Number::Int(1), Sort::Int(self.semantics.data_model().int()), Form::Plain);
        Ok(Statement::Const(name, self.ast.push(Kind::Literal(one), name.span)))
    }

    pub(super) fn name(&mut self) -> Outcome<Named> {
        let token = self.expect(Tok::Name, "a name")?;
        Ok(Named { symbol: self.ast.symbols.intern(self.text(token)), span: token.span })
    }

    /// A name to declare, which may be spelt like `p->len`.
    fn declarator(&mut self) -> Outcome<Named> {
        let is_spelt = matches!(self.peek().tok, STAR | Tok::Open)
            || matches!(self.token(self.at + 1).tok, Tok::Dot | Tok::Arrow | Tok::Path | Tok::Open | Tok::OpenSquare);
        let named = if is_spelt {
            let id = self.expression()?;
            let (symbol, span) = (self.ast[id].kind.symbol(), self.ast[id].span);
            Named { symbol: symbol.ok_or_else(|| Problem::syntax(span, "expected a name"))?, span }
        } else {
            self.name()?
        };
        self.declared.push(named);
        Ok(named)
    }

    fn declarators(&mut self) -> Outcome<Vec<Named>> {
        let mut names = vec![self.declarator()?];
        while self.eat(Tok::Comma) {
            names.push(self.declarator()?);
        }
        Ok(names)
    }

    fn variables(&mut self) -> Outcome<Statement> {
        let names = self.declarators()?;
        if !self.eat(Tok::Colon) {
            return Err(self.expected("`:` and a type").help("for example, `x: u8` or `x, y: i32 in 0..=100`"));
        }
        let ty = self.type_name()?;
        let has_bounds = self.is_word(self.at, "in") && !self.peek().starts_line;
        Ok(Statement::Var { names, ty, bounds: if has_bounds { Some(self.bounds()?) } else { None } })
    }

    fn bounds(&mut self) -> Outcome<Bounds> {
        self.bump();
        let (first, low) = (self.peek(), self.expression()?);
        let inclusive = self.eat(Tok::Through);
        if !inclusive {
            self.expect(Tok::Until, "`..=` or `..`")?;
        }
        if self.peek().starts_line {
            return Err(self.expected("the end of the range"));
        }
        let high = self.expression()?;
        Ok(Bounds { low, high, inclusive, span: first.span.to(self.token(self.at - 1).span) })
    }

    fn new_type(&mut self) -> Outcome<Named> {
        let name = self.name()?;
        self.types.insert(self.texts.get(name.span));
        self.declared.push(name);
        Ok(name)
    }

    fn enumeration(&mut self) -> Outcome<Statement> {
        let name = self.new_type()?;
        self.expect(Tok::OpenBrace, "`{`")?;
        let mut variants = Vec::new();
        while variants.is_empty() || !self.eat(Tok::CloseBrace) {
            let variant = self.name()?;
            let qualified = format!("{}::{}", self.texts.get(name.span), self.texts.get(variant.span));
            let qualified = self.ast.symbols.intern(&qualified);
            self.declared.extend([variant, Named { symbol: qualified, ..variant }]);
            let value = if self.eat(Tok::Assign) { Some(self.expression()?) } else { None };
            variants.push(Variant { name: variant, qualified, value });
            if self.peek().tok != Tok::CloseBrace {
                self.expect(Tok::Comma, "`,` or `}`")?;
            }
        }
        Ok(Statement::Enum(name, variants))
    }
}
