//! Parses Lustre expressions by operator precedence, as in Dijkstra's shunting-yard algorithm.
//!
//! The output is in postfix order. Operators and brackets that still lack operands wait on a stack of the parser's own
//! and not in recursive calls, since generated models nest deeply.

use super::ast::{Expr, Item, Name};
use super::diagnostic::{Diagnostic, Fallible};
use super::lexer::{Class, Token};
use super::parser::Parser;
use super::reals::too_many_digits;
use crate::ir::program::real;
use crate::support::error::ErrorKind;
use crate::support::limits;

/// The strength of `pre`, `not` and the minus sign, which bind more tightly than any binary operator.
const PREFIX: u8 = 8;

/// A binary operator's strength. The two weakest group to the right.
fn strength(symbol: &str) -> Option<u8> {
    Some(match symbol {
        "->" => 1,
        "=>" => 2,
        "or" | "xor" => 3,
        "and" => 4,
        "=" | "<>" | "<" | "<=" | ">" | ">=" => 5,
        "+" | "-" => 6,
        "*" | "/" | "div" | "mod" => 7,
        _ => return None,
    })
}

/// A construct that has been started and waits for an operand. Any count in it includes that operand.
enum Open<'t> {
    /// An operator that waits for its last operand, with its strength.
    Operator(Item<'t>, u8),
    /// An item such as a call or an array, after the token that will end it.
    Until(&'static str, Item<'t>),
    /// After `if`.
    If,
    /// After `then`.
    Then,
    /// After the `[` that follows an operand.
    Index,
    /// After `condact(`: the node and the number of its arguments once the call has been read, and the number of
    /// operands.
    Condact(Option<(Name<'t>, usize)>, usize),
}

/// The state of one expression that is being parsed.
#[derive(Default)]
struct Pending<'t> {
    /// The output so far.
    items: Vec<(Item<'t>, std::ops::Range<usize>)>,
    /// The open constructs, innermost last, each with the offset at which its text starts.
    open: Vec<(Open<'t>, usize)>,
    /// Where the last whole operand starts, with its brackets.
    start: usize,
}

impl<'t> Parser<'t> {
    pub(super) fn expression(&mut self) -> Fallible<Expr<'t>> {
        let mut pending = Pending::default();
        loop {
            while !self.operand(&mut pending)? {}
            if pending.open.len() > limits::LUSTRE_NESTING {
                let message = format!("this expression is nested over {} levels deep", limits::LUSTRE_NESTING);
                return Err(
                    Diagnostic::at(ErrorKind::Limit, &self.peek(0).span, message).help("name some of its parts")
                );
            }
            if !self.follow(&mut pending)? {
                return Ok(Expr(pending.items));
            }
        }
    }

    /// A literal or a name.
    pub(super) fn atom(&mut self) -> Fallible<Expr<'t>> {
        let token = self.peek(0).clone();
        let item = match (token.class, token.text) {
            (Class::Name, name) => Item::Name(name),
            (Class::Number, _) => number(&token)?,
            (_, word @ ("true" | "false")) => Item::Bool(word == "true"),
            _ => return Err(self.expected("an expression")),
        };
        Ok(Expr(vec![(item, self.next().span)]))
    }

    /// Takes an operand and returns true, or takes what opens one.
    fn operand(&mut self, pending: &mut Pending<'t>) -> Fallible<bool> {
        let token = self.peek(0).clone();
        let name = Name { text: token.text, span: token.span.clone() };
        let start = token.span.start;
        let is_name = token.class == Class::Name;
        let (open, length) = match (token.text, self.peek(1).text) {
            ("pre" | "not" | "-", _) => (Open::Operator(Item::Unary(token.text), PREFIX), 1),
            ("if", _) => (Open::If, 1),
            ("(", _) => (Open::Until(")", Item::Tuple(1)), 1),
            ("[", _) => (Open::Until("]", Item::Array(1)), 1),
            ("real" | "floor", "(") => (Open::Until(")", Item::Unary(token.text)), 2),
            ("condact", "(") => (Open::Condact(None, 1), 2),
            (_, "(") if is_name => (Open::Until(")", Item::Call(name, 1)), 2),
            (_, "{") if is_name && self.peek(3).text != ":=" => (Open::Until("}", Item::Record(name, Vec::new())), 2),
            _ => {
                pending.items.extend(self.atom()?.0);
                pending.start = start;
                return Ok(true);
            }
        };
        for _ in 0..length {
            self.next();
        }
        let open = match open {
            Open::Until(_, Item::Call(name, _)) if self.eat(")") => {
                self.finish(pending, Item::Call(name, 0), start);
                return Ok(true);
            }
            Open::Until(end, Item::Record(name, _)) => Open::Until(end, Item::Record(name, vec![self.field("=")?])),
            open => open,
        };
        pending.open.push((open, start));
        Ok(false)
    }

    /// A field's name, and then this token.
    fn field(&mut self, then: &str) -> Fallible<Name<'t>> {
        let name = self.name()?;
        self.expect(then).map(|()| name)
    }

    /// Outputs an item whose operands are all there. Brackets around one operand leave no item.
    fn finish(&self, pending: &mut Pending<'t>, item: Item<'t>, start: usize) {
        pending.start = start;
        if !matches!(item, Item::Tuple(1)) {
            pending.items.push((item, self.since(start)));
        }
    }

    /// Takes what follows an operand, up to the next one. Returns false at the end of the expression.
    fn follow(&mut self, pending: &mut Pending<'t>) -> Fallible<bool> {
        loop {
            let open = if self.eat(".") {
                let field = self.name()?;
                self.finish(pending, Item::Field(field), pending.start);
                continue;
            } else if self.eat("[") {
                Open::Index
            } else if self.eat("{") {
                Open::Until("}", Item::WithField(self.field(":=")?))
            } else if let Some(strength) = strength(self.peek(0).text) {
                self.reduce(pending, if strength <= 2 { strength + 1 } else { strength });
                Open::Operator(Item::Binary(self.next().text), strength)
            } else {
                self.reduce(pending, 0);
                let Some((open, start)) = pending.open.pop() else { return Ok(false) };
                let Some(open) = self.advance(pending, open, start)? else { continue };
                pending.start = start;
                open
            };
            pending.open.push((open, pending.start));
            return Ok(true);
        }
    }

    /// Applies the waiting operators that are at least so strong.
    fn reduce(&self, pending: &mut Pending<'t>, least: u8) {
        let is_due = |(open, _): &mut (Open<'t>, usize)| matches!(open, Open::Operator(_, it) if *it >= least);
        while let Some((Open::Operator(item, _), start)) = pending.open.pop_if(is_due) {
            self.finish(pending, item, start);
        }
    }

    /// Takes the token that follows an operand of `open`. Returns what then waits for the next operand, or `None` if
    /// the token closed it.
    fn advance(&mut self, pending: &mut Pending<'t>, open: Open<'t>, start: usize) -> Fallible<Option<Open<'t>>> {
        let (end, item) = match open {
            Open::If => return self.expect("then").map(|()| Some(Open::Then)),
            Open::Then => return self.expect("else").map(|()| Some(Open::Operator(Item::If, 0))),
            Open::Index if self.eat(":=") => return Ok(Some(Open::Until("]", Item::WithIndex))),
            Open::Index => ("]", Item::Index),
            Open::Condact(None, 1) => return self.expect(",").map(|()| Some(Open::Condact(None, 2))),
            Open::Condact(None, count) => match pending.items.pop() {
                Some((Item::Call(node, arguments), _)) => {
                    return self.advance(pending, Open::Condact(Some((node, arguments)), count), start);
                }
                _ => {
                    let message = "the second argument of `condact` must be a call of a node";
                    return Err(Diagnostic::at(ErrorKind::Syntax, &self.since(pending.start), message));
                }
            },
            Open::Condact(call, count) if self.eat(",") => return Ok(Some(Open::Condact(call, count + 1))),
            Open::Condact(Some((node, arguments)), count) => {
                (")", Item::Condact { node, arguments, defaults: count - 2 })
            }
            Open::Until(end, mut item) => {
                let goes_on = match &mut item {
                    Item::Tuple(count) | Item::Array(count) | Item::Call(_, count) if self.eat(",") => {
                        *count += 1;
                        true
                    }
                    Item::Record(_, fields) if self.eat(";") && self.peek(0).text != end => {
                        fields.push(self.field("=")?);
                        true
                    }
                    _ => false,
                };
                if goes_on {
                    return Ok(Some(Open::Until(end, item)));
                }
                (end, item)
            }
            Open::Operator(..) => return Ok(Some(open)),
        };
        self.expect(end)?;
        self.finish(pending, item, start);
        Ok(None)
    }
}

fn number<'t>(token: &Token<'_>) -> Fallible<Item<'t>> {
    let too_large = || Diagnostic::at(ErrorKind::Value, &token.span, "this number is too large");
    if token.text.bytes().all(|byte| byte.is_ascii_digit()) {
        let value = token.text.parse().ok().filter(|value| *value < 1 << limits::LUSTRE_LITERAL_BITS);
        return value.map(Item::Integer).ok_or_else(too_large);
    }
    if !token.text.parse().is_ok_and(f64::is_finite) {
        return Err(too_large());
    }
    let value = real::parse(token.text).map(|value| Item::Real(value.into()));
    value.ok_or_else(|| too_many_digits(&token.span))
}
