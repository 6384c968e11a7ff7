//! Tokens to statements. A bad statement is reported and skipped, and the rest are still read.

mod access;
mod expression;
mod mistakes;
mod notations;

use hashbrown::HashSet;

use super::Syntax;
use super::ast::{Ast, Bounds, Form, Kind, Literal, Named, NodeId, Statement, Symbol, Variant};
use super::lexer::{self, STAR, Tok, Token, arith};
use super::problem::{Outcome, Problem, Problems};
use super::text::{Content, Texts};
use crate::ir::{ArithOp, Number, Semantics, Sort};
use crate::support::error::ErrorKind;
use crate::support::limits;
use expression::{Operand, Pending};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Keyword {
    Var,
    Const,
    Let,
    Type,
    Enum,
    Pure,
    Assume,
    Decision,
}

struct Parser<'t> {
    texts: &'t Texts,
    semantics: Semantics,
    syntax: Syntax,
    ast: Ast,
    statements: Vec<Statement>,
    problems: Problems,
    tokens: Vec<Token>,
    at: usize,
    /// The types declared so far.
    types: HashSet<&'t str>,
    /// The names that were taken not to be declared types.
    doubted_types: Vec<&'t str>,
    /// The names that an earlier reading found to be values.
    values: HashSet<String>,
    /// The names that were taken for types, or for words of `and then` and `or else`, because of how they stand.
    guessed_names: Vec<&'t str>,
    /// The names that the statement in hand declares.
    declared: Vec<Named>,
    operands: Vec<Operand>,
    pending: Vec<Pending>,
    /// How many brackets are open.
    depth: usize,
}

pub(super) fn parse(texts: &Texts, semantics: Semantics, syntax: Syntax) -> (Ast, Vec<Statement>, Problems) {
    let first = Parser::run(texts, semantics, syntax, HashSet::new(), HashSet::new());
    // What `(t) - x` means depends on whether `t` is a type, or a value, which a later statement may show.
    let values = first.misread_values();
    let misread = !values.is_empty() || first.doubted_types.iter().any(|name| first.types.contains(name));
    let parser = if misread { Parser::run(texts, semantics, syntax, first.types, values) } else { first };
    (parser.ast, parser.statements, parser.problems)
}

impl<'t> Parser<'t> {
    fn run(
        texts: &'t Texts,
        semantics: Semantics,
        syntax: Syntax,
        types: HashSet<&'t str>,
        values: HashSet<String>,
    ) -> Self {
        let mut parser = Self {
            texts,
            semantics,
            syntax,
            ast: Ast::default(),
            statements: Vec::new(),
            problems: Problems::default(),
            tokens: Vec::new(),
            at: 0,
            types,
            doubted_types: Vec::new(),
            values,
            guessed_names: Vec::new(),
            declared: Vec::new(),
            operands: Vec::new(),
            pending: Vec::new(),
            depth: 0,
        };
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

    fn document(&mut self, content: Content) {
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

    fn token(&self, at: usize) -> Token {
        self.tokens[at.min(self.tokens.len() - 1)]
    }

    fn peek(&self) -> Token {
        self.token(self.at)
    }

    fn bump(&mut self) -> Token {
        let token = self.peek();
        self.at += usize::from(token.tok != Tok::End);
        token
    }

    fn eat(&mut self, tok: Tok) -> bool {
        let found = self.peek().tok == tok;
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, tok: Tok, wanted: &str) -> Outcome<Token> {
        let found = self.peek().tok == tok && !self.starts_statement(self.at);
        if found { Ok(self.bump()) } else { Err(self.expected(wanted)) }
    }

    fn text(&self, token: Token) -> &'t str {
        self.texts.get(token.span)
    }

    fn is_word(&self, at: usize, word: &str) -> bool {
        self.token(at).tok == Tok::Name && self.text(self.token(at)) == word
    }

    fn is_declared_type(&mut self, name: &'t str) -> bool {
        let found = self.types.contains(name);
        if !found {
            self.doubted_types.push(name);
        }
        found
    }

    /// A word is a keyword only where it could not be a name in an expression.
    fn keyword_at(&self, at: usize) -> Option<Keyword> {
        let (word, next) = (self.token(at), self.token(at + 1));
        if word.tok != Tok::Name || next.starts_line {
            return None;
        }
        let keyword = match self.text(word) {
            "var" => Keyword::Var,
            "const" => Keyword::Const,
            "let" => Keyword::Let,
            "type" => Keyword::Type,
            "enum" => Keyword::Enum,
            "pure" => Keyword::Pure,
            "assume" => Keyword::Assume,
            "decision" => Keyword::Decision,
            _ => return None,
        };
        let declares = match keyword {
            Keyword::Assume => starts_operand(next.tok) || is_also_prefix(next.tok),
            Keyword::Var if next.tok == STAR || next.tok == Tok::Open => {
                let line = self.tokens[at + 1..].iter().take_while(|token| !token.starts_line);
                let mut marks = line.filter(|token| matches!(token.tok, Tok::Colon | Tok::Question | Tok::Semicolon));
                marks.next().is_some_and(|mark| mark.tok == Tok::Colon)
            }
            _ => next.tok == Tok::Name && !(self.is_word(at + 1, "as") && self.token(at + 2).tok == Tok::Name),
        };
        declares.then_some(keyword)
    }

    /// Whether a line starts here with what can only be a new statement.
    fn starts_statement(&self, at: usize) -> bool {
        self.token(at).starts_line && self.keyword_at(at).is_some()
    }

    fn statement(&mut self) -> Outcome<Statement> {
        let Some(keyword) = self.keyword_at(self.at) else {
            self.refuse_c_statement()?;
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

    fn right_side(&mut self) -> Outcome<NodeId> {
        if self.peek().tok == Tok::Colon {
            return Err(self.expected("`=`").help("to give a value a type, write a cast such as `(u8)5`"));
        }
        self.expect(Tok::Assign, "`=`")?;
        self.expression()
    }

    fn definition(&mut self) -> Outcome<Statement> {
        let name = self.declarator()?;
        if self.peek().tok != Tok::End {
            return Ok(Statement::Const(name, self.right_side()?));
        }
        let one = Literal::new(Number::Int(1), Sort::Int(self.semantics.data_model().int()), Form::Plain);
        Ok(Statement::Const(name, self.ast.push(Kind::Literal(one), name.span)))
    }

    fn name(&mut self) -> Outcome<Named> {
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

/// Whether the token starts an operand, and is never a binary operator.
fn starts_operand(tok: Tok) -> bool {
    matches!(tok, Tok::Name | Tok::Number | Tok::Character | Tok::String | Tok::Open | Tok::Not | Tok::Tilde)
}

/// Whether the token is a binary operator that can also start an operand.
fn is_also_prefix(tok: Tok) -> bool {
    [ArithOp::Add, ArithOp::Sub, ArithOp::Mul, ArithOp::BitAnd].map(arith).contains(&tok)
}
