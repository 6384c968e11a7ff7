//! Evaluates the condition of an `#if`, in which every integer has 64 bits.

use super::macros::Macros;
use crate::frontend::c::tokens::{Class, Names, Token};
use crate::frontend::expr::c_literal;
use crate::ir::{Number, Semantics};
use crate::support::limits::C_MACRO_DEPTH;

/// The binary operators by precedence, from the loosest.
const LEVELS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// An `intmax_t` or a `uintmax_t`.
#[derive(Clone, Copy)]
struct Integer {
    bits: i64,
    is_unsigned: bool,
}

impl From<bool> for Integer {
    fn from(value: bool) -> Self {
        Self { bits: value.into(), is_unsigned: false }
    }
}

impl Integer {
    fn value(self, is_unsigned: bool) -> i128 {
        if is_unsigned { (self.bits as u64).into() } else { self.bits.into() }
    }
}

/// Parses by precedence climbing, and evaluates as it goes.
struct Reader<'t> {
    rest: &'t [Token],
    names: &'t Names,
    macros: &'t Macros,
    depth: usize,
}

/// Whether the condition after `#if` is true. There is no answer if it is malformed.
pub(super) fn holds(mut line: &[Token], macros: &mut Macros, names: &mut Names) -> Option<bool> {
    let mut tokens = Vec::new();
    while let Some(first) = line.first() {
        if names.text(first.name) == "defined" {
            // The name after `defined` is not expanded.
            tokens.extend(line.split_off(..=line.iter().skip(1).position(Token::is_word)? + 1)?);
        } else {
            macros.expand_next(&mut line, names, &mut tokens);
        }
    }
    let mut reader = Reader { rest: &tokens, names, macros, depth: 0 };
    let value = reader.conditional()?;
    reader.rest.is_empty().then_some(value.bits != 0)
}

impl<'t> Reader<'t> {
    fn peek(&self) -> &'t str {
        self.rest.first().map_or("", |token| self.names.text(token.name))
    }

    fn eat(&mut self, text: &str) -> bool {
        self.peek() == text && self.rest.split_off_first().is_some()
    }

    fn deeper(&mut self, read: impl FnOnce(&mut Self) -> Option<Integer>) -> Option<Integer> {
        self.depth += 1;
        let value = if self.depth < C_MACRO_DEPTH { read(self) } else { None };
        self.depth -= 1;
        value
    }

    fn conditional(&mut self) -> Option<Integer> {
        let selector = self.binary(0)?;
        if !self.eat("?") {
            return Some(selector);
        }
        let then = self.deeper(Self::conditional).filter(|_| self.eat(":"))?;
        let otherwise = self.deeper(Self::conditional)?;
        let bits = if selector.bits != 0 { then.bits } else { otherwise.bits };
        Some(Integer { bits, is_unsigned: then.is_unsigned || otherwise.is_unsigned })
    }

    /// Reads operands and the operators between them that are at least at the level `loosest`.
    fn binary(&mut self, loosest: usize) -> Option<Integer> {
        let mut left = self.unary()?;
        while let Some(level) = LEVELS.iter().position(|it| it.contains(&self.peek())).filter(|it| *it >= loosest) {
            let operator = self.names.text(self.rest.split_off_first()?.name);
            left = apply(operator, left, self.binary(level + 1)?);
        }
        Some(left)
    }

    fn unary(&mut self) -> Option<Integer> {
        let token = self.rest.split_off_first()?;
        let text = self.names.text(token.name);
        match (text, token.class) {
            ("(", _) => self.deeper(Self::conditional).filter(|_| self.eat(")")),
            ("!", _) => Some((self.deeper(Self::unary)?.bits == 0).into()),
            ("+", _) => self.deeper(Self::unary),
            ("-", _) => self.deeper(Self::unary).map(|it| Integer { bits: it.bits.wrapping_neg(), ..it }),
            ("~", _) => self.deeper(Self::unary).map(|it| Integer { bits: !it.bits, ..it }),
            ("defined", _) => {
                let is_bracketed = self.eat("(");
                let name = self.rest.split_off_first()?.name;
                (!is_bracketed || self.eat(")")).then(|| self.macros.is_defined(name).into())
            }
            (_, Class::Word | Class::Painted) => {
                // A name that is no macro is 0. So is a query such as `__has_feature(x)`, which only a compiler could
                // answer.
                if self.eat("(") {
                    while self.names.text(self.rest.split_off_first()?.name) != ")" {}
                }
                Some(false.into())
            }
            (_, class) => {
                let (Number::Int(value), _) = c_literal(text, Semantics::new())? else { return None };
                let has_suffix = class == Class::Number && text.contains(['u', 'U']);
                Some(Integer { bits: value as i64, is_unsigned: has_suffix || value > i64::MAX.into() })
            }
        }
    }
}

fn apply(operator: &str, left: Integer, right: Integer) -> Integer {
    let is_unsigned = left.is_unsigned || (right.is_unsigned && !matches!(operator, "<<" | ">>"));
    let (a, b) = (left.value(is_unsigned), right.value(is_unsigned));
    let number = |value: i128| Integer { bits: value as i64, is_unsigned };
    match operator {
        "||" => (a != 0 || b != 0).into(),
        "&&" => (a != 0 && b != 0).into(),
        "==" => (a == b).into(),
        "!=" => (a != b).into(),
        "<" => (a < b).into(),
        "<=" => (a <= b).into(),
        ">" => (a > b).into(),
        ">=" => (a >= b).into(),
        "|" => number(a | b),
        "^" => number(a ^ b),
        "&" => number(a & b),
        "<<" => number(a << b.clamp(0, 64)),
        ">>" => number(a >> b.clamp(0, 64)),
        "+" => number(a + b),
        "-" => number(a - b),
        "*" => number(a.wrapping_mul(b)),
        // A zero divisor is valid where it is skipped.
        "/" => number(a.checked_div(b).unwrap_or(0)),
        _ => number(a.checked_rem(b).unwrap_or(0)),
    }
}
