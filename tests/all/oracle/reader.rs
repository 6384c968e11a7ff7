//! Reads back the expressions that the crate writes, and evaluates them with none of its code.

use crate::oracle::model::{Inputs, NAMES};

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

pub enum Expression {
    Number(i64),
    Truth(bool),
    Variable(usize),
    /// With whether it joins conditions.
    Operator(String, bool, Vec<Expression>),
}

impl Expression {
    fn new(op: &str, operands: Vec<Self>) -> Self {
        let joins = match op {
            "&" | "|" | "^" | "?" => operands.iter().rev().take(2).all(Self::is_boolean),
            _ => !LEVELS[7..].concat().contains(&op),
        };
        Self::Operator(op.into(), joins, operands)
    }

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
        match self {
            Self::Number(_) => false,
            Self::Truth(_) => true,
            Self::Variable(at) => *at < 3,
            Self::Operator(op, joins, _) => *joins || op.contains(['<', '=', '>']),
        }
    }

    fn value(&self, inputs: &Inputs, strict: bool) -> Option<i64> {
        let (op, strict, operands) = match self {
            Self::Number(value) => return Some(*value),
            Self::Truth(value) => return Some((*value).into()),
            Self::Variable(at) => return Some(inputs[*at]),
            Self::Operator(op, joins, operands) => (op.as_str(), strict && *joins, operands),
        };
        let values: [_; 3] = std::array::from_fn(|at| operands.get(at).map_or(Some(0), |it| it.value(inputs, strict)));
        if strict && values.contains(&None) {
            return None;
        }
        let (of, truth) = (|at: usize| values[at], |at: usize| Some(values[at]? != 0));
        Some(match op {
            "!" => (!truth(0)?).into(),
            "?" => of(if truth(0)? { 1 } else { 2 })?,
            "&&" => (truth(0)? && truth(1)?).into(),
            "||" => (truth(0)? || truth(1)?).into(),
            "=>" => (!truth(0)? || truth(1)?).into(),
            "<=>" => (truth(0)? == truth(1)?).into(),
            _ => match (op, of(0)?, of(1)?) {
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
    Expression::new("?", vec![selector, then, select(tokens)])
}

fn binary(tokens: &mut Vec<&str>, level: usize) -> Expression {
    let Some(operators) = LEVELS.get(level) else { return operand(tokens) };
    let mut left = binary(tokens, level + 1);
    while let Some(op) = tokens.pop_if(|token| operators.contains(token)) {
        left = Expression::new(op, vec![left, binary(tokens, level + usize::from(op != "=>"))]);
    }
    left
}

fn operand(tokens: &mut Vec<&str>) -> Expression {
    match tokens.pop().unwrap() {
        "!" => Expression::new("!", vec![operand(tokens)]),
        "(" => {
            let inner = select(tokens);
            assert_eq!(tokens.pop(), Some(")"));
            inner
        }
        word => {
            let variable = NAMES.iter().position(|name| *name == word).map(Expression::Variable);
            variable
                .or(word.parse().map(Expression::Truth).ok())
                .unwrap_or_else(|| Expression::Number(word.parse().unwrap()))
        }
    }
}
