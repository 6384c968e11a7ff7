//! Seeded random models, as Lustre text.

use crate::support::rng::Rng;

pub(super) struct Writer {
    rng: Rng,
    /// Whether integers grow without bound. Otherwise a model has a few dozen states.
    is_unbounded: bool,
    /// The variables that the equation being written may read in this step.
    truths: Vec<&'static str>,
    numbers: Vec<&'static str>,
}

impl Writer {
    pub(super) fn model(seed: u64, is_unbounded: bool) -> String {
        let rng = Rng::new(seed);
        let mut writer = Self { rng, is_unbounded, truths: vec!["a", "b"], numbers: vec!["n"] };
        let mut text = format!(
            "node main(a, b: bool; n: {}) returns (out: bool);\nvar p, q, ok: bool; x, y: int;\nlet\n",
            if is_unbounded { "int" } else { "subrange [-1, 1] of int" }
        );
        for name in ["p", "x", "q", "y", "ok", "out"] {
            let value = if let "x" | "y" = name {
                let value = writer.number(2);
                writer.numbers.push(name);
                if is_unbounded { value } else { format!("{value} mod 3") }
            } else {
                let value = writer.truth(2 + u32::from(name == "out"));
                writer.truths.push(name);
                value
            };
            text += &format!("  {name} = {value};\n");
        }
        if seed.is_multiple_of(4) {
            text += &format!("  assert a or {};\n", writer.truth(1));
        }
        text + "  --%PROPERTY ok;\ntel\n"
    }

    fn below(&mut self, end: usize) -> usize {
        self.rng.next_u32() as usize % end
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.below(choices.len())]
    }

    fn truth(&mut self, depth: u32) -> String {
        let inner = depth.saturating_sub(1);
        match self.below(if depth == 0 { 9 } else { 28 }) {
            0..5 => self.pick(&self.truths.clone()).to_owned(),
            5..8 => format!("({} -> pre {})", self.pick(&["true", "false", "a"]), self.pick(&["p", "q"])),
            8 if self.below(3) == 0 => "(pre p)".to_owned(),
            8..11 => format!("(not {})", self.truth(inner)),
            11..21 => {
                let operator = self.pick(&["and", "and", "and", "or", "or", "or", "=>", "xor", "="]);
                format!("({} {operator} {})", self.truth(inner), self.truth(inner))
            }
            21 => format!("({} -> {})", self.truth(inner), self.truth(inner)),
            22 => format!("(if {} then {} else {})", self.truth(inner), self.truth(inner), self.truth(inner)),
            _ => format!("({} {} {})", self.number(inner), self.pick(&["<", "<=", "=", "<>", ">"]), self.number(0)),
        }
    }

    fn number(&mut self, depth: u32) -> String {
        let inner = depth.saturating_sub(1);
        match self.below(if depth == 0 { 6 } else { 20 }) {
            0..2 => self.pick(&self.numbers.clone()).to_owned(),
            2..4 => self.pick(&["0", "1", "2"]).to_owned(),
            4..6 => format!("({} -> pre {})", self.pick(&["0", "1"]), self.pick(&["x", "y"])),
            6..11 => format!("(if {} then {} else {})", self.truth(inner), self.number(inner), self.number(inner)),
            11..17 => format!("({} {} {})", self.number(inner), self.pick(&["+", "+", "-"]), self.number(inner)),
            17 if !self.is_unbounded => {
                format!("({} {} {})", self.number(inner), self.pick(&["div", "*"]), self.pick(&self.numbers.clone()))
            }
            _ => format!("({} {} {})", self.number(inner), self.pick(&["*", "div", "mod"]), self.pick(&["2", "(-3)"])),
        }
    }
}
