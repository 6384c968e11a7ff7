//! Random C functions with loops, jumps, aliasing and calls. Each condition is wrapped in `C(n, …)`, which the
//! analysis sees as brackets and the compiled program as a probe.

use std::fmt::Write;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

pub const DECLARATIONS: &str = "\
typedef unsigned char byte;
typedef struct { int x; unsigned low : 2; int sign : 2; byte y; } pair;
enum mode { OFF, ON, AUTO = 3 };
extern int g;
extern volatile int port;
extern pair s;
int ask(int site);
void poke(int *where);
_Noreturn void stop(void);
";

pub const SIGNATURE: &str = "(int a, byte b, unsigned c, int *p, int *q)";

pub struct Generator {
    random: ChaCha8Rng,
    /// Whether to use what is not modelled.
    is_wild: bool,
    conditions: usize,
    calls: usize,
    labels: usize,
    loops: usize,
    in_loop: bool,
}

impl Generator {
    pub fn function(seed: u64) -> String {
        let random = ChaCha8Rng::seed_from_u64(seed);
        let is_wild = !seed.is_multiple_of(3);
        let mut it = Self { random, is_wild, conditions: 0, calls: 0, labels: 0, loops: 0, in_loop: false };
        let mut text = format!("int f{seed}{SIGNATURE} {{\nint x = {}, y = a, z = 1, fuel = 3;\n", it.below(3));
        text += "int *r = &z, list[2] = {0, 1}; union { int word; byte low; } u; enum mode m = b; u.word = 0;\n";
        text += &it.block(3, 5);
        (0..it.labels).for_each(|label| writeln!(text, "out{label}: {}", it.statement_of(0)).unwrap());
        text + &format!("return {} ? x : y;\n}}\n", it.decision(2))
    }

    fn below(&mut self, count: usize) -> usize {
        self.random.next_u32() as usize % count
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len())]
    }

    fn place(&mut self) -> &'static str {
        let plain = ["a", "a", "b", "c", "x", "x", "y", "z", "g", "g", "*r", "s.x", "s.low", "s.sign", "m", "*p", "*q"];
        let plain = &plain[..if self.is_wild { plain.len() } else { plain.len() - 2 }];
        let wild = ["list[a & 1]", "list[0]", "list[1]", "u.word", "u.low", "port", "s.y"];
        if self.is_wild && self.below(6) == 0 { self.pick(&wild) } else { self.pick(plain) }
    }

    fn call(&mut self) -> String {
        self.calls += 1;
        format!("ask({})", self.calls % 32)
    }

    fn number(&mut self, depth: usize) -> String {
        match self.below(if depth == 0 { 4 } else { 12 }) {
            0 => self.pick(&["0", "1", "2", "3", "-1", "1u", "AUTO", "255", "sizeof(byte)"]).to_owned(),
            1..=5 => self.place().to_owned(),
            6 | 7 => format!("({}) {} {}", self.number(depth - 1), self.pick(&["+", "-", "&", "|", "^"]), self.place()),
            8 => format!(
                "({}){}({})",
                self.pick(&["byte", "unsigned", "_Bool", "short"]),
                self.pick(&["-", "~", ""]),
                self.number(0)
            ),
            9 => format!("({}) {}", self.number(depth - 1), self.pick(&["/ 2", "% 3", ">> 1", "* 2", "- 1", "+ 1"])),
            10 => format!("({} ? {} : {})", self.decision(0), self.number(0), self.number(0)),
            _ if self.is_wild => format!("{} + {}", self.place(), self.call()),
            _ => self.place().to_owned(),
        }
    }

    fn condition(&mut self) -> String {
        let relation = self.pick(&["<", "<=", "==", "!=", ">", ">="]);
        let text = match self.below(16) {
            0..=2 => self.place().to_owned(),
            3 if self.is_wild => format!("({} = {}) {relation} 1", self.pick(&["x", "g", "*p", "s.low"]), self.call()),
            4 if self.is_wild => {
                format!("{}{} {relation} 1", self.pick(&["x", "y", "(*q)", "b"]), self.pick(&["++", "--"]))
            }
            5 if self.is_wild => self.pick(&["p == q", "r != p", "q == &g", "r == &z"]).to_owned(),
            6 if self.is_wild => format!("{} {relation} 1", self.call()),
            7..=11 => format!("{} {relation} {}", self.place(), self.below(4)),
            _ => format!("{} {relation} ({})", self.place(), self.number(1)),
        };
        self.conditions += 1;
        format!("C({}, {text})", self.conditions)
    }

    fn decision(&mut self, depth: usize) -> String {
        let text = match self.below(if depth == 0 { 1 } else { 3 }) {
            0 => self.condition(),
            kind => format!("({} {} {})", self.decision(depth - 1), ["&&", "||"][kind - 1], self.decision(depth - 1)),
        };
        if self.below(5) == 0 { format!("!{text}") } else { text }
    }

    fn block(&mut self, depth: usize, most: usize) -> String {
        (0..=self.below(most)).map(|_| self.statement_of(depth) + "\n").collect()
    }

    fn looped(&mut self, depth: usize) -> String {
        let outer = std::mem::replace(&mut self.in_loop, true);
        let block = self.block(depth - 1, 3);
        self.in_loop = outer;
        block
    }

    /// Every loop burns fuel in a condition of its own, so that it ends.
    fn fuel(&mut self) -> String {
        self.conditions += 1;
        format!("C({}, fuel-- > 0)", self.conditions)
    }

    fn statement_of(&mut self, depth: usize) -> String {
        let kinds = if self.is_wild { 22 } else { 13 };
        match self.below(if depth == 0 { 5 } else { kinds }) {
            0..=2 => format!("{} {} {};", self.place(), self.pick(&["=", "=", "+=", "&=", "^="]), self.number(2)),
            3 => format!("if ({}) return {};", self.decision(1), self.number(0)),
            4 => format!("{}++;", self.pick(&["x", "y", "b", "s.low", "g"])),
            5..=7 => format!("if ({}) {{\n{}}}", self.decision(2), self.block(depth - 1, 3)),
            8 | 9 => format!(
                "if ({}) {{\n{}}} else {}",
                self.decision(1),
                self.block(depth - 1, 2),
                self.statement_of(depth - 1)
            ),
            10 => {
                let mut text = format!("switch ({}) {{\n", self.number(1));
                for label in ["case 0:", "case 1: case 4 ... 6:", "default:", "case 2:"] {
                    if self.below(4) > 0 {
                        write!(text, "{label} {}{}", self.block(depth - 1, 2), self.pick(&["break;", "break;", ""]))
                            .unwrap();
                    }
                }
                text + "}"
            }
            11 if self.in_loop => format!("if ({}) {};", self.decision(0), self.pick(&["break", "continue"])),
            11 => format!("if ({}) stop();", self.decision(1)),
            12 => {
                self.labels += 1;
                format!("if ({}) goto out{};", self.decision(1), self.labels - 1)
            }
            13 => format!("while ({} && {}) {{\n{}}}", self.fuel(), self.decision(0), self.looped(depth)),
            14 => format!("do {{\n{}}} while ({} && {});", self.looped(depth), self.decision(0), self.fuel()),
            15 => format!("for (x = 0; {}; x++) {{\n{}}}", self.fuel(), self.looped(depth)),
            16 => format!("do {{\n{}}} while (0);", self.looped(depth)),
            17 => format!("poke({});", self.pick(&["r", "p", "&g", "list", "&s.x", "&y"])),
            18 => format!("r = {};", self.pick(&["p", "q", "&g", "&z", "&s.x", "list + 1", "list", "&u.word"])),
            19 => {
                self.loops += 1;
                let label = self.loops;
                format!("{{ back{label}: {} if ({}) goto back{label}; }}", self.block(depth - 1, 2), self.fuel())
            }
            20 => {
                self.loops += 1;
                let (label, entry) = (self.loops, self.decision(0));
                let (fuel, before, after) = (self.fuel(), self.looped(depth), self.looped(depth));
                format!("{{ if ({entry}) goto in{label}; while ({fuel}) {{\n{before} in{label}: {after}}} }}")
            }
            _ => format!("{};", self.call()),
        }
    }
}
