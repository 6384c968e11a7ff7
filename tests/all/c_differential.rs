//! Runs our tests through a C compiler. It compiles each decision's own text, so it checks the parser, the literals,
//! the promotions and the casts as well as the evaluator, and its sanitizer stops at anything undefined.

use crate::support::random_text;
use crate::support::tools;

use std::ffi::OsStr;
use std::fmt::Write;
use std::fs::{self, File};
use std::process::Command;

use mcdc::{Criterion, DataModel, Floats, Options, Semantics, Source, Value};
use random_text::{C_TYPES, FLOAT_TYPES, Generator, INTEGER_TYPES, Vocabulary};

const NAMES: [&str; 3] = ["x", "y", "z"];

/// `main` reads rows of a decision, a part of it and three inputs, and prints the value of each.
const BEFORE: &str = "
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
static union { unsigned long long whole; double real; } in[3];
";
const MAIN: &str = r#"
int main(void) {
    int decision, part;
    setvbuf(stdout, NULL, _IONBF, 0);
    while (scanf("%d %d %llu %llu %llu", &decision, &part, &in[0].whole, &in[1].whole, &in[2].whole) == 5)
        putchar('0' + decisions[decision](part));
    return 0;
}
"#;

/// Decisions as C functions, and what we say that they give.
#[derive(Default)]
struct Program {
    functions: Vec<String>,
    rows: String,
    /// For each row, the expected value and how to reproduce it.
    claims: Vec<(bool, String)>,
}

impl Program {
    /// Adds a decision with its suite, and one more test for each of the `pins` that evaluates nothing undefined.
    fn add(&mut self, variables: &[(&str, &str)], text: &str, pins: &[Vec<String>], semantics: Semantics) {
        let criteria = [Criterion::Masking, Criterion::Ror, Criterion::Boundary];
        let mut parts = vec![text.to_owned()];
        for pin in [&Vec::new()].into_iter().chain(pins) {
            let mut source = String::new();
            for (position, (name, ty)) in variables.iter().enumerate() {
                let pinned = pin.get(position).filter(|_| *ty != "bool");
                let range = pinned.map(|value| format!(" in {value}..={value}")).unwrap_or_default();
                write!(source, "var {name}: {ty}{range}; ").unwrap();
            }
            write!(source, "decision d = {text}").unwrap();
            let parsed = Source::new().file("case", &source).semantics(semantics).parse();
            let decisions = parsed.unwrap_or_else(|error| panic!("{source}\n{error}"));
            let decision = decisions.iter().find(|decision| decision.name() == "d").unwrap();
            let options =
                Options::new().criteria(if pin.is_empty() { &criteria[..] } else { &[Criterion::Decision] }.to_vec());
            let analysis = decision.analyze(&options.effort(0.01));
            parts.truncate(1);
            parts.extend(analysis.conditions().map(|condition| condition.text().to_owned()));
            for test in analysis.tests() {
                let inputs = NAMES.map(|name| test.input(name));
                let [x, y, z] = inputs.map(word);
                for (part, value) in [Some(test.outcome())].into_iter().chain(test.conditions()).enumerate() {
                    let Some(value) = value else { continue };
                    writeln!(self.rows, "{} {part} {x} {y} {z}", self.functions.len()).unwrap();
                    self.claims.push((value, format!("{source}\n  we say `{}` is {value} at {inputs:?}", parts[part])));
                }
            }
        }
        self.functions.push(function(self.functions.len(), variables, &parts));
    }

    /// Each claim that the compiled program contradicts.
    fn disagreements(&self, compiler: &OsStr, semantics: Semantics) -> Vec<String> {
        let directory = tools::scratch();
        let [source, rows, binary] = ["decisions.c", "rows", "decisions"].map(|name| directory.path().join(name));
        let names: String = (0..self.functions.len()).map(|number| format!("d{number},")).collect();
        let table = format!("static int (*const decisions[])(int) = {{{names}}};");
        fs::write(&source, [BEFORE, &self.functions.concat(), &table, MAIN].concat()).unwrap();
        fs::write(&rows, &self.rows).unwrap();
        let compiled = Command::new(compiler)
            .args(["-std=gnu11", "-w", "-ffp-contract=off", "-fsanitize=undefined,float-cast-overflow"])
            .args(["-fno-sanitize-recover", if semantics.signed_char() { "-fsigned-char" } else { "-funsigned-char" }])
            .args([source.as_os_str(), "-lm".as_ref(), "-o".as_ref(), binary.as_os_str()])
            .output()
            .unwrap();
        assert!(compiled.status.success(), "{}", String::from_utf8_lossy(&compiled.stderr));

        let run = Command::new(&binary).stdin(File::open(&rows).unwrap()).output().unwrap();
        let wrong = self.claims.iter().zip(&run.stdout).filter(|((value, _), printed)| *value != (**printed == b'1'));
        let stopped = self.claims.get(run.stdout.len());
        let stopped = stopped.map(|(_, claim)| format!("{claim}\n  {}", String::from_utf8_lossy(&run.stderr)));
        wrong.map(|((_, claim), _)| claim.clone()).chain(stopped).collect()
    }
}

/// The variables are `volatile`, or the compiler would fold overflows away.
fn function(number: usize, variables: &[(&str, &str)], parts: &[String]) -> String {
    let mut text = format!("static int d{number}(int part) {{\n");
    for (position, (name, ty)) in variables.iter().enumerate() {
        let field = if FLOAT_TYPES.contains(ty) { "real" } else { "whole" };
        writeln!(text, "    volatile {ty} {name} = in[{position}].{field};").unwrap();
    }
    for (part, expression) in parts.iter().enumerate() {
        writeln!(text, "    if (part == {part}) return ({expression}) ? 1 : 0;").unwrap();
    }
    text + "    abort();\n}\n"
}

fn word(input: Option<Value>) -> u64 {
    match input {
        Some(Value::Bool(value)) => value.into(),
        Some(Value::Int(value)) => value as u64,
        Some(Value::Float(value)) => value.to_bits(),
        _ => 0,
    }
}

fn host() -> Semantics {
    let model = if size_of::<std::ffi::c_long>() == 8 { DataModel::Lp64 } else { DataModel::Ilp32 };
    Semantics::new().with_data_model(model)
}

/// A value of the type, often an extreme one. Suites prefer tame values, at which few conversions show.
fn wild_value(generator: &mut Generator, ty: &str, semantics: Semantics) -> String {
    let is_unsigned = ty.starts_with('u') || ty == "size_t" || (ty == "char" && !semantics.signed_char());
    let bits = match ty {
        "float" | "double" => {
            return generator
                .pick(&["0.0", "-0.75", "2.5", "-129.5", "255.5", "16777216.0", "-4294967296.0"])
                .to_owned();
        }
        _ if ty.ends_with("char") || ty.ends_with("8_t") => 8,
        _ if ty == "short" || ty.ends_with("16_t") => 16,
        _ if ty.ends_with("long long") || ty.ends_with("64_t") => 64,
        "long" | "size_t" if semantics.data_model() == DataModel::Lp64 => 64,
        _ => 32,
    };
    let (low, high) = if is_unsigned { (0, (1i128 << bits) - 1) } else { (-(1 << (bits - 1)), (1 << (bits - 1)) - 1) };
    let (small, any) = (generator.below(40) as i128, generator.below(usize::MAX) as i128 % (high - low));
    match generator.pick(&[low, high, high - small, small, low.max(-small), low + any]) {
        value if value == i64::MIN.into() => "INT64_MIN".to_owned(),
        value => value.to_string(),
    }
}

fn check_random_decisions(semantics: Semantics, first_seed: u64) {
    let Some(compiler) = tools::find("CC", "cc") else { return };
    let mut program = Program::default();
    let types = [INTEGER_TYPES, C_TYPES, FLOAT_TYPES, FLOAT_TYPES, &["char", "bool"]].concat();
    for seed in tools::seeds(120) {
        let mut generator = Generator::new(first_seed + seed);
        let variables = NAMES.map(|name| (name, generator.pick(&types))).to_vec();
        let (casts, connectives) = (types.clone(), vec!["&", "|", "^"]);
        generator.vocabulary =
            Vocabulary { variables: variables.clone(), casts, connectives, depth: 3, ..Default::default() };
        let size = 1 + generator.below(3);
        let text = generator.decision(size);
        let mut pin = |_| variables.iter().map(|(_, ty)| wild_value(&mut generator, ty, semantics)).collect();
        program.add(&variables, &text, &[(); 8].map(&mut pin), semantics);
    }
    assert!(program.claims.len() > 10 * program.functions.len(), "too few tests to show anything");
    let disagreements = program.disagreements(&compiler, semantics);
    assert!(disagreements.is_empty(), "C disagrees:\n{}", disagreements.join("\n"));
}

#[test]
fn c_agrees_on_random_decisions() {
    check_random_decisions(host(), 0);
}

#[test]
fn c_agrees_with_unsigned_char_and_all_floats() {
    check_random_decisions(host().with_signed_char(false).with_floats(Floats::All), 1 << 32);
}

#[test]
fn a_wrong_value_and_an_overflow_are_caught() {
    let Some(compiler) = tools::find("CC", "cc") else { return };
    let exact = host().with_arithmetic(mcdc::Arithmetic::Exact);
    let mut program = Program::default();
    program.add(&[("x", "uint32_t")], "x - 1 < 10", &[vec!["0".to_owned()]], exact);
    program.add(&[("x", "int32_t")], "x * x > 10", &[vec!["65536".to_owned()]], exact);
    let disagreements = program.disagreements(&compiler, exact).join("\n");
    assert!(disagreements.contains("we say `x - 1 < 10` is true at [Some(Int(0))"), "{disagreements}");
    assert!(disagreements.contains("signed integer overflow"), "{disagreements}");
}
