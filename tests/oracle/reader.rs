//! Reads back the expressions that the crate writes, and evaluates them with none of its code.

use crate::model::{Inputs, NAMES};

const LEVELS: [&[&str]; 11] = [
    &["<=>"],
    &["=>"],
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["+", "-"],
    &["*", "/", "%"],
];

/// An operator with its operands, or a name or a number with none.
#[derive(Debug)]
pub struct Expression(String, Vec<Expression>);

impl Expression {
    pub fn read(text: &str) -> Self {
        let spaced = text.replace('(', " ( ").replace(')', " ) ").replace('!', "! ").replace("! =", "!=");
        let mut tokens: Vec<&str> = spaced.split_whitespace().rev().collect();
        let expression = select(&mut tokens);
        assert!(tokens.is_empty(), "{text}");
        expression
    }

    /// `None` if something undefined is evaluated.
    pub fn outcome(&self, inputs: &Inputs, strict: bool) -> Option<bool> {
        self.value(inputs, strict).map(|value| value != 0)
    }

    fn is_boolean(&self) -> bool {
        match &*self.0 {
            "&" | "|" | "^" | "?" => self.1.iter().rev().take(2).all(Self::is_boolean),
            word => !["x", "y", "m", "+", "-", "*", "/", "%"].contains(&word) && word.parse::<i64>().is_err(),
        }
    }

    fn value(&self, inputs: &Inputs, strict: bool) -> Option<i64> {
        let strict = strict && self.is_boolean() && !LEVELS[7..].concat().contains(&&*self.0);
        let of = |at: usize| self.1[at].value(inputs, strict);
        if strict {
            (0..self.1.len()).try_for_each(|at| of(at).map(drop))?;
        }
        let truth = |at: usize| Some(of(at)? != 0);
        Some(match (&*self.0, self.1.len()) {
            (word @ ("true" | "false"), 0) => (word == "true").into(),
            (word, 0) => {
                NAMES.iter().position(|name| *name == word).map_or_else(|| word.parse().unwrap(), |at| inputs[at])
            }
            ("!", _) => (!truth(0)?).into(),
            ("?", _) => of(if truth(0)? { 1 } else { 2 })?,
            ("&&", _) => (truth(0)? && truth(1)?).into(),
            ("||", _) => (truth(0)? || truth(1)?).into(),
            ("=>", _) => (!truth(0)? || truth(1)?).into(),
            ("<=>", _) => (truth(0)? == truth(1)?).into(),
            (op, _) => match (op, of(0)?, of(1)?) {
                ("+", a, b) => a + b,
                ("-", a, b) => a - b,
                ("*", a, b) => a * b,
                ("/", a, b) => a.checked_div(b)?,
                ("%", a, b) => a.checked_rem(b)?,
                ("&", a, b) => a & b,
                ("|", a, b) => a | b,
                ("^", a, b) => a ^ b,
                ("!=", a, b) => (a != b).into(),
                (_, a, b) => op.contains(["<", "=", ">"][(a.cmp(&b) as i8 + 1) as usize]).into(),
            },
        })
    }
}

fn select(tokens: &mut Vec<&str>) -> Expression {
    let selector = binary(tokens, 0);
    if tokens.pop_if(|token| *token == "?").is_none() {
        return selector;
    }
    let then = select(tokens);
    assert_eq!(tokens.pop(), Some(":"));
    Expression("?".into(), vec![selector, then, select(tokens)])
}

fn binary(tokens: &mut Vec<&str>, level: usize) -> Expression {
    let Some(operators) = LEVELS.get(level) else { return operand(tokens) };
    let mut left = binary(tokens, level + 1);
    while let Some(op) = tokens.pop_if(|token| operators.contains(token)) {
        left = Expression(op.into(), vec![left, binary(tokens, level + usize::from(op != "=>"))]);
    }
    left
}

fn operand(tokens: &mut Vec<&str>) -> Expression {
    match tokens.pop().unwrap() {
        "!" => Expression("!".into(), vec![operand(tokens)]),
        "(" => {
            let inner = select(tokens);
            assert_eq!(tokens.pop(), Some(")"));
            inner
        }
        word => Expression(word.into(), Vec::new()),
    }
}
