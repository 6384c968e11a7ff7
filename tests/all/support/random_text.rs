//! Seeded random decisions, as text that is valid C unless the caller adds words of its own.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

pub const INTEGER_TYPES: &[&str] =
    &["int8_t", "uint8_t", "int16_t", "uint16_t", "int32_t", "uint32_t", "int64_t", "uint64_t"];
pub const C_TYPES: &[&str] =
    &["char", "signed char", "unsigned char", "short", "int", "unsigned", "long", "unsigned long long", "size_t"];
pub const FLOAT_TYPES: &[&str] = &["float", "double"];

const SMALL: &[&str] = &["1", "2", "3", "4", "5", "7", "10", "16", "100", "127"];
const INTEGERS: &[&str] = &[
    "-1",
    "-2",
    "-128",
    "128",
    "255",
    "256",
    "32767",
    "32768",
    "-32768",
    "65535",
    "0x80",
    "0xFF",
    "0x8000",
    "0xffff",
    "0377",
    "0b101",
    "'a'",
    "'\\n'",
    "'\\xff'",
    "'\\200'",
    "1u",
    "10U",
    "-1u",
    "3L",
    "-3l",
    "2ul",
    "5LL",
    "7ull",
    "2147483647",
    "2147483648",
    "-2147483648",
    "0x7fffffff",
    "0x80000000",
    "-0x80000000",
    "0xFFFFFFFF",
    "4294967295",
    "4294967295u",
    "020000000000",
    "9223372036854775807",
    "0x8000000000000000",
    "18446744073709551615u",
];
const FLOATS: &[&str] = &[
    "0.1",
    "0.1f",
    "0.5",
    "2.5",
    "-2.5",
    "1.",
    ".25f",
    "3.0f",
    "1e3",
    "1e-40",
    "255.5",
    "-0.0",
    "16777217.0",
    "1e10f",
    "3.5e38",
    "9007199254740992.0",
    "0x1.8p1",
];
const RELATIONS: &[&str] = &["<", "<=", ">", ">=", "==", "!="];

/// What decisions are made of.
#[derive(Default)]
pub struct Vocabulary {
    /// Each variable's name and type.
    pub variables: Vec<(&'static str, &'static str)>,
    pub casts: Vec<&'static str>,
    /// Operators that join conditions, besides `&&` and `||`.
    pub connectives: Vec<&'static str>,
    /// Whole conditions.
    pub conditions: Vec<&'static str>,
    /// All variables have one type, and nothing converts without a cast, as Rust's arithmetic demands.
    pub uniform: bool,
    /// How deep the operands of a comparison may be.
    pub depth: u32,
}

/// An operand, and how tightly its outermost operator binds in C.
#[derive(Clone)]
struct Operand {
    text: String,
    level: u8,
    is_float: bool,
}

const UNARY: u8 = 13;
const COMPARISON: u8 = 9;

impl Operand {
    fn tight(text: impl Into<String>, is_float: bool) -> Self {
        Self { text: text.into(), level: UNARY, is_float }
    }

    /// With no brackets that C does not need, so that precedence is put to the test.
    fn at(&self, level: u8) -> String {
        if self.level < level { format!("({})", self.text) } else { self.text.clone() }
    }
}

pub struct Generator {
    random: ChaCha8Rng,
    pub vocabulary: Vocabulary,
    /// The conditions and operands so far. Using them again makes conditions that depend on each other.
    conditions: Vec<String>,
    operands: Vec<Operand>,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        let random = ChaCha8Rng::seed_from_u64(seed);
        Self { random, vocabulary: Vocabulary::default(), conditions: Vec::new(), operands: Vec::new() }
    }

    pub fn below(&mut self, end: usize) -> usize {
        (self.random.next_u64() % end as u64) as usize
    }

    pub fn one_in(&mut self, chances: usize) -> bool {
        self.below(chances) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// A decision with about this many conditions.
    pub fn decision(&mut self, conditions: usize) -> String {
        if conditions <= 1 {
            return self.condition();
        }
        if conditions >= 3 && self.one_in(6) {
            let parts = [1, conditions - 2, 1].map(|size| self.decision(size));
            return format!("(({}) ? ({}) : ({}))", parts[0], parts[1], parts[2]);
        }
        let connectives = [&["&&", "||", "&&", "||"], &self.vocabulary.connectives[..]].concat();
        let (connective, first) = (self.pick(&connectives), 1 + self.below(conditions - 1));
        let (left, right) = (self.decision(first), self.decision(conditions - first));
        match (connective, self.below(5)) {
            ("&&" | "||", 0) => format!("!({left} {connective} {right})"),
            ("&&" | "||", 1) => format!("{left} {connective} {right}"),
            ("&&" | "||", _) => format!("({left} {connective} {right})"),
            _ => format!("(!({left}) {connective} !({right}))"),
        }
    }

    pub fn condition(&mut self) -> String {
        let depth = self.below(self.vocabulary.depth as usize + 1) as u32;
        let condition = match self.below(10) {
            0 if !self.conditions.is_empty() => self.pick(&self.conditions.clone()),
            1..=3 if !self.vocabulary.conditions.is_empty() => {
                self.pick(&self.vocabulary.conditions.clone()).to_owned()
            }
            4 => format!("!{}", self.operand(depth).at(UNARY)),
            _ => self.comparison(depth),
        };
        self.conditions.push(condition.clone());
        condition
    }

    fn comparison(&mut self, depth: u32) -> String {
        let is_repeated = !self.operands.is_empty() && self.one_in(4);
        let varying = if is_repeated { self.pick(&self.operands.clone()) } else { self.operand(depth) };
        self.operands.push(varying.clone());
        let (left, right) = self.with_partner(varying, depth.saturating_sub(1), true);
        format!("{} {} {}", left.at(COMPARISON + 1), self.pick(RELATIONS), right.at(COMPARISON + 1))
    }

    /// Adds a second operand on either side. Two constants never meet, since compilers differ on their overflows.
    fn with_partner(&mut self, varying: Operand, depth: u32, floats: bool) -> (Operand, Operand) {
        let partner = match self.one_in(2) {
            true if floats => self.operand(depth),
            true => self.integer(depth),
            false => self.literal(floats, varying.is_float),
        };
        if self.one_in(5) { (partner, varying) } else { (varying, partner) }
    }

    fn literal(&mut self, floats: bool, beside_float: bool) -> Operand {
        match self.below(8) {
            _ if self.vocabulary.uniform && beside_float => Operand::tight(self.pick(&FLOATS[2..5]), true),
            _ if self.vocabulary.uniform => Operand::tight(self.pick(SMALL), false),
            chance if floats && (chance == 0 || (beside_float && chance < 6)) => {
                Operand::tight(self.pick(FLOATS), true)
            }
            0..4 => Operand::tight(self.pick(SMALL), false),
            _ => Operand::tight(self.pick(INTEGERS), false),
        }
    }

    fn integer(&mut self, depth: u32) -> Operand {
        let operand = self.operand(depth);
        if operand.is_float { cast(self.pick(INTEGER_TYPES), &operand) } else { operand }
    }

    /// An operand that reads a variable.
    fn operand(&mut self, depth: u32) -> Operand {
        let (name, ty) = self.pick(&self.vocabulary.variables.clone());
        if depth == 0 {
            return Operand::tight(name, FLOAT_TYPES.contains(&ty));
        }
        let below = self.below(depth as usize) as u32;
        let (inner, uniform) = (self.operand(depth - 1), self.vocabulary.uniform);
        match self.below(16) {
            0 => Operand::tight(format!("{} {}", self.pick(&["-", "-", "+"]), inner.at(UNARY)), inner.is_float),
            1 if !inner.is_float => Operand::tight(format!("~{}", inner.at(UNARY)), false),
            2 | 3 => {
                let converted = cast(self.pick(&self.vocabulary.casts.clone()), &inner);
                if uniform { cast(ty, &converted) } else { converted }
            }
            4 => {
                let function = match inner.is_float {
                    _ if uniform => "abs(",
                    true => self.pick(&["fabs(", "fabsf("]),
                    false => self.pick(&["abs((int)", "llabs("]),
                };
                Operand::tight(format!("{function}{})", inner.at(UNARY)), inner.is_float)
            }
            5 => {
                let (a, b) = self.with_partner(inner, below, true);
                Operand::tight(
                    format!("{}({}, {})", self.pick(&["min", "max"]), a.text, b.text),
                    a.is_float || b.is_float,
                )
            }
            6 => {
                let (selector, (a, b)) = (self.comparison(below), self.with_partner(inner, below, true));
                Operand {
                    text: format!("{selector} ? {} : {}", a.text, b.text),
                    level: 3,
                    is_float: a.is_float || b.is_float,
                }
            }
            7 if !uniform => match self.below(3) {
                0 => Operand::tight(format!("!{}", inner.at(UNARY)), false),
                1 => Operand::tight(format!("({})", self.comparison(below)), false),
                _ => Operand::tight(format!("({} {} {name})", inner.at(6), self.pick(&["&&", "||"])), false),
            },
            8 if !inner.is_float && self.one_in(2) => {
                let count = Operand::tight(self.pick(&["0", "1", "3", "7", "8", "15", "24", "31"]), false);
                binary(&inner, self.pick(&[("<<", 10), (">>", 10)]), &count)
            }
            8..12 if !inner.is_float => {
                let (a, b) = self.with_partner(inner, below, false);
                binary(&a, self.pick(&[("%", 12), ("<<", 10), (">>", 10), ("&", 7), ("^", 6), ("|", 5)]), &b)
            }
            _ => {
                let (a, b) = self.with_partner(inner, below, true);
                binary(&a, self.pick(&[("+", 11), ("-", 11), ("+", 11), ("-", 11), ("*", 12), ("/", 12)]), &b)
            }
        }
    }
}

fn cast(ty: &str, operand: &Operand) -> Operand {
    Operand::tight(format!("({ty}){}", operand.at(UNARY)), FLOAT_TYPES.contains(&ty))
}

fn binary(left: &Operand, (operator, level): (&str, u8), right: &Operand) -> Operand {
    let text = format!("{} {operator} {}", left.at(level), right.at(level + 1));
    Operand { text, level, is_float: left.is_float || right.is_float }
}
