//! Random models, with their meaning as streams: the value of an expression at a step, by recursion on the step.

use std::fmt;

use mcdc::Value;
use mcdc::program::Sequence;
use proptest::prelude::{Rng, RngExt};
use proptest::test_runner::{RngAlgorithm, TestRng};

const INPUTS: usize = 4;
const OUTPUTS: usize = 2;

enum Expr {
    Literal(Value),
    Read(usize),
    Not(Box<Expr>),
    Binary(&'static str, Box<Expr>, Box<Expr>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    /// `first -> pre later`
    Delay(Box<Expr>, Box<Expr>),
}

/// Variables with even numbers are Boolean. The inputs come first, and the outputs last.
pub struct Model {
    equations: Vec<Expr>,
    random: TestRng,
}

impl Model {
    pub fn new(seed: u8, equations: usize) -> Self {
        let mut model = Self { equations: Vec::new(), random: TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]) };
        for id in INPUTS..INPUTS + equations {
            let expr = model.expr(id % 2 == 0, 3, id, INPUTS + equations);
            model.equations.push(expr);
        }
        model
    }

    /// It reads variables below `known`, and under `pre` any of `all`.
    fn expr(&mut self, boolean: bool, depth: usize, known: usize, all: usize) -> Expr {
        let (choice, detail) =
            (self.random.random_range(if depth == 0 { 0..3 } else { 1..12 }), self.random.next_u32() as usize);
        let mut sub = |boolean, known| Box::new(self.expr(boolean, depth.saturating_sub(1), known, all));
        let small = (detail % 7) as i128 - 3;
        match (choice, boolean) {
            (0, false) => Expr::Literal(Value::Int(small)),
            (0, true) if detail % 4 == 0 => Expr::Literal(Value::Bool(small > 0)),
            (0..=2, _) => Expr::Read(detail % (known / 2) * 2 + usize::from(!boolean)),
            (3, _) => Expr::If(sub(true, known), sub(boolean, known), sub(boolean, known)),
            (4, _) => Expr::Delay(sub(boolean, known), sub(boolean, all)),
            (5, true) => Expr::Not(sub(true, known)),
            (6 | 7, true) => {
                Expr::Binary(["<", "<=", ">", ">=", "=", "<>"][detail % 6], sub(false, known), sub(false, known))
            }
            (_, true) => Expr::Binary(
                ["and", "or", "and", "or", "xor", "=>", "="][detail % 7],
                sub(true, known),
                sub(true, known),
            ),
            (5..=7, false) => {
                let factor = Box::new(Expr::Literal(Value::Int(if small == 0 { 5 } else { small })));
                Expr::Binary(["*", "div", "mod"][choice - 5], sub(false, known), factor)
            }
            (_, false) => Expr::Binary(["+", "-"][detail % 2], sub(false, known), sub(false, known)),
        }
    }

    /// A random test, with the outputs of its steps.
    pub fn test(&mut self, length: usize) -> (Sequence, Vec<Vec<Value>>) {
        let mut history: Vec<Vec<Value>> = Vec::new();
        for step in 0..length {
            let mut input = |id| {
                if id % 2 == 0 { self.random.random_bool(0.5).into() } else { self.random.random_range(-4..=4).into() }
            };
            history.push((0..INPUTS).map(&mut input).collect());
            for equation in &self.equations {
                let value = equation.at(step, &history);
                history[step].push(value);
            }
        }
        let test = history.iter().fold(Sequence::new(), |test, values| test.step(values[..INPUTS].iter().copied()));
        (test, history.iter().map(|values| values[values.len() - OUTPUTS..].to_vec()).collect())
    }
}

impl Expr {
    fn at(&self, step: usize, history: &[Vec<Value>]) -> Value {
        let number = |expr: &Self| match expr.at(step, history) {
            Value::Bool(value) => value.into(),
            Value::Int(value) => value,
            other => panic!("no expression gives {other}"),
        };
        match self {
            Self::Literal(value) => *value,
            Self::Read(id) => history[step][*id],
            Self::Not(a) => (number(a) == 0).into(),
            Self::If(selector, a, b) => if number(selector) == 1 { a } else { b }.at(step, history),
            Self::Delay(first, _) if step == 0 => first.at(0, history),
            Self::Delay(_, later) => later.at(step - 1, history),
            Self::Binary(symbol, a, b) => match (*symbol, number(a), number(b)) {
                ("and", a, b) => (a + b == 2).into(),
                ("or", a, b) => (a + b > 0).into(),
                ("xor" | "<>", a, b) => (a != b).into(),
                ("=>" | "<=", a, b) => (a <= b).into(),
                ("=", a, b) => (a == b).into(),
                ("<", a, b) => (a < b).into(),
                (">", a, b) => (a > b).into(),
                (">=", a, b) => (a >= b).into(),
                ("+", a, b) => (a + b).into(),
                ("-", a, b) => (a - b).into(),
                ("*", a, b) => (a * b).into(),
                ("div", a, b) => a.div_euclid(b).into(),
                (_, a, b) => a.rem_euclid(b).into(),
            },
        }
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Literal(value) => write!(f, "({value})"),
            Self::Read(id) => write!(f, "v{id}"),
            Self::Not(a) => write!(f, "(not {a})"),
            Self::Binary(symbol, a, b) => write!(f, "({a} {symbol} {b})"),
            Self::If(selector, a, b) => write!(f, "(if {selector} then {a} else {b})"),
            Self::Delay(first, later) => write!(f, "({first} -> pre {later})"),
        }
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = INPUTS + self.equations.len();
        let declared = |ids: std::ops::Range<usize>, int| -> String {
            ids.map(|id| format!("v{id}: {}; ", if id % 2 == 0 { "bool" } else { int })).collect()
        };
        let (inputs, outputs) = (declared(0..INPUTS, "subrange [-4, 4] of int"), declared(all - OUTPUTS..all, "int"));
        writeln!(f, "node random({inputs}) returns ({outputs});\nvar {}\nlet", declared(INPUTS..all - OUTPUTS, "int"))?;
        // Backwards, so that the front end has to order them.
        self.equations
            .iter()
            .enumerate()
            .rev()
            .try_for_each(|(at, expr)| writeln!(f, "  v{} = {expr};", at + INPUTS))?;
        writeln!(f, "tel")
    }
}
