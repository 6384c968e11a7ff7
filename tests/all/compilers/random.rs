//! Random functions, in which compilers merge, negate and skip decisions. Each runs once, so the value of each variable
//! is known, and a condition that is credited with the other value shows a record that went to the wrong place.

use std::fmt::Write;
use std::process::Command;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::Value;

use crate::compilers::{Bench, Family, MCDC, tools};

const FUNCTIONS: usize = 60;
const VARIABLES: u32 = 24;

const MACROS: &str = "#define LIKELY(x) __builtin_expect(!!(x), 1)\n#define SAME(x) (x)\n#define BOTH(x, y) ((x) && (y))\n\
    #define WHEN(x, s) do { if (x) s; } while (0)\nint h(int a) { return a; }\n";

struct Generator {
    rng: TestRng,
    /// Each variable is used once.
    used: u32,
}

impl Generator {
    fn expression(&mut self, depth: u32) -> String {
        if depth == 0 || self.used + 8 > VARIABLES || self.rng.next_u32().is_multiple_of(5) {
            self.used += 1;
            return format!("v{}", (self.used - 1) % VARIABLES);
        }
        let forms = [
            "(@ && @)",
            "(@ || @)",
            "(@ && @)",
            "(@ || @)",
            "!@",
            "LIKELY(@)",
            "SAME(@)",
            "BOTH(@, @)",
            "(@ ? @ : @)",
            "(@ ? @ : 0)",
            "(@ ? 1 : @)",
            "(@ ? 0 : @)",
            "(@ ? @ : 1)",
            "(int)@",
            "h(@)",
        ];
        self.fill(&forms, depth - 1)
    }

    fn fill(&mut self, forms: &[&str], depth: u32) -> String {
        let mut parts = forms[self.rng.next_u32() as usize % forms.len()].split('@');
        let start = parts.next().unwrap().to_owned();
        parts.fold(start, |text, part| text + &self.expression(depth) + part)
    }
}

/// The program, and for each function the values of its variables as bits.
fn program(seed: u64) -> (String, Vec<u32>) {
    let rng = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed.to_le_bytes(); 4].concat());
    let (mut generator, mut code, mut calls, mut values) =
        (Generator { rng, used: 0 }, MACROS.to_owned(), String::new(), Vec::new());
    let parameters: Vec<String> = (0..VARIABLES).map(|at| format!("int v{at}")).collect();
    for at in 0..FUNCTIONS {
        generator.used = 0;
        let statements =
            ["return @;", "if (@) return 1;", "while (@) return 1;", "WHEN(@, return 1);", "return @ ? h(1) : h(2);"];
        let (body, bits) = (generator.fill(&statements, 1 + at as u32 % 3), generator.rng.next_u32());
        writeln!(code, "int f{at}({}) {{\n{body}\nreturn 0; }}", parameters.join(", ")).unwrap();
        let arguments: Vec<String> = (0..VARIABLES).map(|at| (bits >> at & 1).to_string()).collect();
        write!(calls, "f{at}({});", arguments.join(",")).unwrap();
        values.push(bits);
    }
    (format!("{code}int main(void) {{ {calls} }}\n"), values)
}

fn no_variable_is_credited_with_the_other_value(family: Family) {
    let Some(bench) = Bench::new(family, "gates") else { return };
    let (mut checked, mut decisions, mut unmeasured) = (0, 0, 0);
    for seed in tools::seeds(3) {
        let (code, values) = program(seed);
        bench.write("code.c", &code);
        let report = bench.measure(&format!("run{seed}"), &["code.c", "-w"]);
        let output = Command::new(MCDC).args(["gaps", &report, "--format", "json"]).current_dir(&bench.folder).output();
        let report: Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
        decisions += report["totals"]["decisions"].as_u64().unwrap();
        unmeasured += report["totals"]["unmeasured"].as_u64().unwrap();
        let each = |value: &'_ Value, key: &str| value[key].as_array().unwrap().clone();
        for function in each(&report, "programs") {
            let at: usize = function["name"].as_str().unwrap()[1..].parse().unwrap();
            for decision in each(&function, "decisions") {
                let line = code.lines().nth(decision["line"].as_u64().unwrap() as usize - 1).unwrap();
                for (id, condition) in each(&decision, "conditions").iter().enumerate() {
                    let name = condition["text"].as_str().unwrap().strip_prefix('v');
                    let Some(variable) = name.and_then(|it| it.parse::<u32>().ok()) else { continue };
                    let covered = each(&decision, "obligations")
                        .into_iter()
                        .filter(|it| it["covered"] == true && it["condition"] == id);
                    let mut shown: Vec<Value> =
                        covered.map(|it| it["goal"].as_str().unwrap().parse().unwrap()).collect();
                    shown.extend(
                        each(&decision, "executed")
                            .iter()
                            .map(|it| it["conditions"][id].clone())
                            .filter(|it| !it.is_null()),
                    );
                    let value = values[at] >> variable & 1 == 1;
                    assert!(shown.iter().all(|it| *it == value), "seed {seed}: v{variable} is {value} in {line}");
                    checked += shown.len();
                }
            }
        }
    }
    assert!(checked > 100 && 2 * unmeasured < decisions, "{checked} checked; {unmeasured} of {decisions} not measured");
}

#[test]
fn clang_credits_no_other_value() {
    no_variable_is_credited_with_the_other_value(Family::Clang);
}

#[test]
fn gcc_credits_no_other_value() {
    no_variable_is_credited_with_the_other_value(Family::Gcc);
}
