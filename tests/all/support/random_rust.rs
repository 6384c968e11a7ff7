//! Seeded random expressions that are valid Rust, with few more brackets than its precedence needs.

use num_bigint::BigInt;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

/// The inputs, besides `mode: Mode` and `found: Option<u8>`.
pub const VARIABLES: [(&str, &str); 19] = [
    ("a", "u8"),
    ("b", "u8"),
    ("i", "i8"),
    ("j", "i8"),
    ("h", "i16"),
    ("w", "u16"),
    ("m", "i32"),
    ("n", "i32"),
    ("u", "u32"),
    ("l", "i64"),
    ("z", "u64"),
    ("s", "i128"),
    ("t", "u128"),
    ("f", "f32"),
    ("d", "f64"),
    ("c", "char"),
    ("e", "char"),
    ("p", "bool"),
    ("q", "bool"),
];

/// It is a statement of both languages.
pub const MODE: &str = "enum Mode { Off, Slow, Fast = 7 }";

const INTEGERS: [&str; 12] = ["u8", "u8", "i8", "i8", "i16", "u16", "i32", "u32", "i64", "u64", "i128", "u128"];
const FLOATS: [&str; 2] = ["f32", "f64"];
const CHARACTERS: [&str; 8] = [r"'\0'", r"'\''", "'<'", "'a'", r"'\x7f'", "'é'", r"'\u{d7ff}'", "char::MAX"];

/// The levels of precedence in the Rust Reference, from the loosest.
const LEVELS: [&[&str]; 11] = [
    &["||"],
    &["&&"],
    &["==", "!=", "<", "<=", ">", ">="],
    &["|"],
    &["^"],
    &["&"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
    &["as"],
    &["unary"],
];
const POSTFIX: usize = LEVELS.len();

fn level(op: &str) -> usize {
    LEVELS.iter().position(|level| level.contains(&op)).unwrap()
}

/// An expression, with the level of its loosest operator.
struct Text(String, usize);

impl Text {
    fn at_least(self, level: usize) -> String {
        if self.1 < level { format!("({})", self.0) } else { self.0 }
    }

    fn binary(self, op: &str, right: Self) -> Self {
        let own = level(op);
        let ends_with_type = self.0.rsplit(' ').nth(1) == Some("as");
        let left = if ends_with_type && op.starts_with('<') { POSTFIX } else { own + usize::from(own == level("==")) };
        Self(format!("{} {op} {}", self.at_least(left), right.at_least(own + 1)), own)
    }

    fn unary(self, op: &str) -> Self {
        Self(format!("{op}{}", self.at_least(level("unary"))), level("unary"))
    }

    fn cast(self, ty: &str) -> Self {
        Self(format!("{} as {ty}", self.at_least(level("as"))), level("as"))
    }

    fn method(self, name: &str, arguments: &[Self]) -> Self {
        let arguments: Vec<&str> = arguments.iter().map(|it| it.0.as_str()).collect();
        atom(format!("{}.{name}({})", self.at_least(POSTFIX), arguments.join(", ")))
    }
}

fn atom(text: impl Into<String>) -> Text {
    let text = text.into();
    let level = if text.starts_with('-') { level("unary") } else { POSTFIX };
    Text(text, level)
}

pub struct Generator(ChaCha8Rng);

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.next_u32() as usize % count
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// A value of an integer type, which is most often near zero or an end.
    pub fn integer(&mut self, ty: &str) -> BigInt {
        let (bits, is_signed) = (ty[1..].parse::<u32>().unwrap(), ty.starts_with('i'));
        let count = BigInt::from(1) << bits;
        let low: BigInt = if is_signed { -&count / 2 } else { 0.into() };
        let near = self.below(4);
        match self.below(8) {
            0 => low + near,
            1 => low + count - 1 - near,
            2 => low + (BigInt::from(self.0.next_u64()) << 64 | BigInt::from(self.0.next_u64())) % count,
            3 if is_signed => -BigInt::from(near),
            _ => self.below(12).into(),
        }
    }

    pub fn decision(&mut self) -> String {
        self.boolean(3).0
    }

    fn boolean(&mut self, depth: usize) -> Text {
        let Some(depth) = depth.checked_sub(1) else { return self.condition(1) };
        match self.below(12) {
            0..=2 => {
                let op = self.pick(&["&&", "||", "&&", "||", "&", "|", "^", "==", "<"]);
                self.boolean(depth).binary(op, self.boolean(depth))
            }
            3 => self.boolean(depth).unary("!"),
            4 => self.choice(depth, |this| this.boolean(depth / 2)),
            _ => self.condition(depth + 1),
        }
    }

    fn condition(&mut self, depth: usize) -> Text {
        let (relation, ty) = (self.pick(LEVELS[level("==")]), self.pick(&INTEGERS));
        let float = self.pick(&FLOATS);
        match self.below(16) {
            0 => atom(self.pick(&["p", "q", "found.is_some()", "found.is_none()", "matches!(found, Some(_))"])),
            1 => atom("found").binary(self.pick(&["==", "!="]), atom("None")),
            2 => self.character().binary(relation, self.character()),
            3 => self.number(float, depth).method(self.pick(&["is_nan", "is_finite", "is_infinite"]), &[]),
            4 => self.number(float, depth).binary(relation, self.operand(float, depth - 1)),
            5 | 6 => {
                let (subject, pattern) = self.test(depth);
                let guard = if self.below(4) == 0 { format!(" if {}", self.boolean(0).0) } else { String::new() };
                atom(format!("matches!({}, {pattern}{guard})", subject.0))
            }
            7 => {
                let ty = if self.below(4) == 0 { float } else { ty };
                let [low, high] = [(); 2].map(|()| self.operand(ty, 0).0);
                let range = match self.below(4) {
                    0 => format!("({low}..{high})"),
                    1 => format!("({low}..)"),
                    2 => format!("(..={high})"),
                    _ => format!("({low}..={high})"),
                };
                atom(range).method("contains", &[self.number(ty, depth).unary("&")])
            }
            8 => self.operand(ty, depth).binary(relation, self.number(ty, depth - 1)),
            _ => self.number(ty, depth).binary(relation, self.operand(ty, depth - 1)),
        }
    }

    /// A value, and a pattern for its type.
    fn test(&mut self, depth: usize) -> (Text, String) {
        let ty = self.pick(&INTEGERS);
        let kind = self.below(5);
        let alternative = |this: &mut Self| {
            let mut ends = match kind {
                0 => return this.pick(&["Mode::Off", "Mode::Slow", "Mode::Fast"]).to_owned(),
                1 => [(); 2]
                    .map(|()| this.below(CHARACTERS.len()))
                    .map(|at| (BigInt::from(at), CHARACTERS[at].to_owned())),
                _ => [(); 2].map(|()| this.integer(ty)).map(|value| (value.clone(), value.to_string())),
            };
            ends.sort();
            let [(_, low), (_, high)] = ends;
            match this.below(12) {
                0 => "_".to_owned(),
                1 => format!("{low}.."),
                2 => format!("..={high}"),
                3 | 4 if low != high => format!("{low}..{high}"),
                3..=7 => format!("{low}..={high}"),
                _ => low,
            }
        };
        let pattern = (0..=self.below(3)).map(|_| alternative(self)).collect::<Vec<_>>().join(" | ");
        let pattern = if pattern.starts_with("..") { format!("| {pattern}") } else { pattern };
        match kind {
            0 => (atom("mode"), pattern),
            1 => (self.character(), pattern),
            _ => (self.number(ty, depth - 1), pattern),
        }
    }

    fn choice(&mut self, depth: usize, mut arm: impl FnMut(&mut Self) -> Text) -> Text {
        let mut text = String::new();
        for _ in 0..=self.below(4) / 3 {
            let selector = match self.below(3) {
                0 => {
                    let (subject, pattern) = self.test(1);
                    let chained = self.pick(&["", "", " && p"]);
                    format!("let {pattern} = {}{chained}", subject.0)
                }
                _ => self.boolean(depth / 2).0,
            };
            text += &format!("if {selector} {{ {} }} else ", arm(self).0);
        }
        // At the start of a block, an `if` without brackets would be a statement.
        atom(format!("({text}{{ {} }})", arm(self).0))
    }

    fn character(&mut self) -> Text {
        match self.below(5) {
            0 => self.number("u8", 0).cast("char"),
            1 | 2 => atom(self.pick(&CHARACTERS)),
            _ => atom(self.pick(&["c", "e"])),
        }
    }

    /// A number that may take its type from what it meets.
    fn operand(&mut self, ty: &str, depth: usize) -> Text {
        match self.below(8) {
            0..=3 => self.literal(ty),
            4 if ty.starts_with('f') => self.literal(ty).binary("*", self.literal(ty)),
            4 => self.literal(ty).unary("!"),
            5 if depth > 0 && !ty.starts_with('f') => atom("1").binary("<<", self.number("u8", 0)),
            _ => self.number(ty, depth),
        }
    }

    fn literal(&mut self, ty: &str) -> Text {
        if ty.starts_with('f') {
            return atom(self.pick(&["0.0", "0.1", "1.5", "-2.0", "1e10", "2.5E-3", "16_777_217.0", "255.9"]));
        }
        let value = self.integer(ty);
        atom(match self.below(8) {
            0 if value >= BigInt::ZERO => format!("{value:#x}"),
            1 if value >= BigInt::ZERO => format!("0{value}"),
            2 if value >= BigInt::ZERO => format!("{value:#b}"),
            3 if ty == "u8" => format!("b'{}'", u8::try_from(value).unwrap().escape_ascii()),
            _ => value.to_string(),
        })
    }

    /// A number that has this type whatever it meets.
    fn number(&mut self, ty: &str, depth: usize) -> Text {
        let (is_float, has_sign) = (ty.starts_with('f'), !ty.starts_with('u'));
        let Some(depth) = depth.checked_sub(1) else {
            let names: Vec<&str> = VARIABLES.iter().filter(|it| it.1 == ty).map(|it| it.0).collect();
            return match self.below(16) {
                0 if is_float => atom(format!("{ty}::{}", self.pick(&["NAN", "MIN", "NEG_INFINITY", "EPSILON"]))),
                0 => atom(format!("{ty}::{}", self.pick(&["MIN", "MAX"]))),
                1 if !is_float => atom(format!("{}_{ty}", self.integer(ty))),
                2 => self.literal(ty).cast(ty),
                _ => atom(self.pick(&names)),
            };
        };
        let other = self.pick(&INTEGERS);
        let own = self.number(ty, depth);
        match self.below(18) {
            0 if has_sign => own.unary("-"),
            1 if has_sign => own.method("abs", &[]),
            2 => own.method(self.pick(&["min", "max"]), &[self.operand(ty, depth)]),
            3 => own.method("clamp", &[self.operand(ty, 0), self.operand(ty, 0)]),
            4 => self.number(other, depth).cast(ty),
            5 if !ty.ends_with("128") => {
                let float = self.pick(&FLOATS);
                self.number(float, depth).cast(ty)
            }
            6 => self.choice(depth, |this| this.number(ty, depth / 2)),
            // No float is divided, since the sign of a zero from `min` or `max` is unspecified.
            _ if is_float => own.binary(self.pick(&["+", "-", "*"]), self.operand(ty, depth)),
            0 | 7 => own.unary("!"),
            1 | 8 => {
                let ones = self.number(other, depth).method("count_ones", &[]);
                let choices = [ones, self.boolean(0), self.character(), atom("mode"), self.literal(ty).unary("!")];
                choices.into_iter().nth(self.below(5)).unwrap().cast(ty)
            }
            9 => own.binary(self.pick(&["<<", ">>"]), self.operand("u8", 0)),
            10 => own.method(self.pick(&["wrapping_shl", "wrapping_shr"]), &[self.operand("u32", 0)]),
            11 if has_sign => {
                own.method(self.pick(&["wrapping_neg", "wrapping_abs", "saturating_neg", "saturating_abs"]), &[])
            }
            11 => own.method("wrapping_neg", &[]),
            12 => {
                let name = format!("wrapping_{}", self.pick(&["add", "sub", "mul", "div", "rem"]));
                own.method(&name, &[self.operand(ty, depth)])
            }
            13 => {
                let name = format!("saturating_{}", self.pick(&["add", "sub", "mul", "div"]));
                own.method(&name, &[self.operand(ty, depth)])
            }
            _ => own.binary(self.pick(&["+", "-", "*", "/", "%", "&", "|", "^"]), self.operand(ty, depth)),
        }
    }
}
