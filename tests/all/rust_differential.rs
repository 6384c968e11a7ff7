//! Compiles random expressions and some of their mutants with rustc, in one program, and runs them on random inputs and
//! on our tests. That checks the parser, the printer, the typing, the evaluator and the proofs about outcomes.

use std::collections::HashMap;
use std::fmt::Write;
use std::fs::{self, File};
use std::process::Command;

use mcdc::faults::{Faults, MutantStatus};
use mcdc::{Criterion, Decision, ErrorKind, Floats, Goal, Options, Semantics, Source, Status, Syntax, Test, Value};

use crate::support::random_rust::{Generator, MODE, VARIABLES};
use crate::support::tools;

const ROWS: usize = 24;
const MUTANTS: usize = 4;

/// It reads lines of a function's number and its inputs, and prints `T`, `F`, or `P` for a panic.
const MAIN: &str = r#"
fn main() {
    std::panic::set_hook(Box::new(|_| {}));
    for line in std::io::stdin().lines() {
        let row: Vec<i128> = line.unwrap().split(' ').map(|it| it.parse().unwrap()).collect();
        let outcome = std::panic::catch_unwind(|| call(FUNCTIONS[row[0] as usize], &row[1..]));
        print!("{}", match outcome { Ok(true) => 'T', Ok(false) => 'F', Err(_) => 'P' });
    }
}
"#;

type Inputs = HashMap<String, Value>;

/// What the compiled program is asked, and what it may answer.
#[derive(Default)]
struct Trial {
    functions: Vec<String>,
    input: String,
    /// For each line of the input, the letters that may be printed, and what that would show.
    expected: Vec<(String, String)>,
}

impl Trial {
    fn add_function(&mut self, text: &str) -> usize {
        self.functions.push(text.to_owned());
        self.functions.len() - 1
    }

    fn expect(&mut self, function: usize, inputs: &Inputs, letters: impl Into<String>, why: &str) {
        self.input += &function.to_string();
        for name in VARIABLES.iter().map(|it| it.0).chain(["mode", "found.is_some()"]) {
            let bits = |name: &str| match inputs.get(name) {
                Some(&Value::Bool(value)) => value.into(),
                Some(&Value::Int(value)) => value,
                Some(&Value::Float(value)) => value.to_bits().into(),
                _ => 0,
            };
            // An input of 128 bits comes in halves.
            let upper = bits(&format!("({name} >> 64) as u64")) | bits(&format!("({name} >> 64) as i64"));
            write!(self.input, " {}", bits(name) | upper << 64 | bits(&format!("{name} as u64"))).unwrap();
        }
        self.input.push('\n');
        let mut shown: Vec<String> = inputs.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        shown.sort();
        self.expected
            .push((letters.into(), format!("{why}: `{}` with {}", self.functions[function], shown.join(", "))));
    }

    fn program(&self) -> String {
        let mut text = "#![allow(warnings, arithmetic_overflow, unconditional_panic)]\n".to_owned();
        writeln!(text, "#![deny(overflowing_literals)]\n#[derive(Clone, Copy)] {MODE}").unwrap();
        let mut parameters = String::new();
        let mut arguments = String::new();
        for (at, (name, ty)) in VARIABLES.iter().enumerate() {
            write!(parameters, "{name}: {ty}, ").unwrap();
            arguments += &match *ty {
                "bool" => format!("row[{at}] != 0, "),
                "char" => format!("char::from_u32(row[{at}] as u32).unwrap(), "),
                "f32" | "f64" => format!("f64::from_bits(row[{at}] as u64) as {ty}, "),
                _ => format!("row[{at}] as {ty}, "),
            };
        }
        let (parameters, at) = (parameters + "mode: Mode, found: Option<u8>", VARIABLES.len());
        write!(arguments, "match row[{at}] {{ 0 => Mode::Off, 1 => Mode::Slow, _ => Mode::Fast }}, ").unwrap();
        writeln!(text, "fn call(function: fn({parameters}) -> bool, row: &[i128]) -> bool {{").unwrap();
        writeln!(text, "    function({arguments}(row[{}] != 0).then_some(0))\n}}", at + 1).unwrap();
        writeln!(text, "const FUNCTIONS: &[fn({parameters}) -> bool] = &[").unwrap();
        for function in &self.functions {
            writeln!(text, "    |{parameters}| {function},").unwrap();
        }
        text + "];" + MAIN
    }
}

fn letter(outcome: bool) -> &'static str {
    if outcome { "T" } else { "F" }
}

fn inputs_of(test: &Test) -> Inputs {
    test.inputs().map(|(variable, value)| (variable.name().to_owned(), value)).collect()
}

fn random_inputs(generator: &mut Generator, decision: &Decision) -> Inputs {
    let floats = [0.0, -0.0, 0.1, 1.5, -2.0, 255.9, -129.0, 1e10, 3e38, f32::NAN, f32::INFINITY, f32::NEG_INFINITY];
    let mut value = |ty: &str| match ty {
        "bool" => Value::Bool(generator.below(2) == 1),
        "Mode" => Value::Int(generator.pick(&[0, 1, 7])),
        "char" => Value::Int(generator.pick(&[0, 39, 60, 97, 98, 127, 233, 0xD7FF, 0xE000, 0x10_FFFF])),
        "f32" | "f64" => generator.pick(&floats).into(),
        _ => Value::Int(generator.integer(ty).try_into().unwrap()),
    };
    decision.variables().iter().map(|it| (it.name().to_owned(), value(it.ty().name()))).collect()
}

fn add_case(trial: &mut Trial, generator: &mut Generator, decision: &Decision) {
    let function = trial.add_function(decision.text());
    let options = Options::new().effort(0.02).criteria([Criterion::Decision, Criterion::Condition]);
    let analysis = decision.analyze(&options);
    let is_refuted = |goal| {
        let mut outcomes = analysis.obligations().iter().filter(|it| it.condition().is_none());
        outcomes.any(|it| it.goal() == goal && it.status() == Status::Infeasible)
    };
    let mut rows: Vec<(Inputs, bool)> = analysis.tests().iter().map(|it| (inputs_of(it), it.outcome())).collect();
    let mut recorder = decision.measure(&options);
    for _ in 0..ROWS {
        let inputs = random_inputs(generator, decision);
        match recorder.add_inputs(inputs.iter().map(|(name, value)| (name.as_str(), *value))) {
            Ok(outcome) => rows.push((inputs, outcome)),
            Err(_) => trial.expect(function, &inputs, "P", "undefined"),
        }
    }
    for (inputs, outcome) in &rows {
        assert!(!is_refuted(if *outcome { Goal::True } else { Goal::False }), "{}: {inputs:?}", decision.text());
        trial.expect(function, inputs, letter(*outcome), "outcome");
    }
    // Judging the mutants of a long expression would take most of the time.
    if decision.text().len() > 60 {
        return;
    }
    let mutation = decision.mutate(&Faults::new(), &options).unwrap();
    for _ in 0..MUTANTS.min(mutation.mutants().len()) {
        let mutant = &mutation.mutants()[generator.below(mutation.mutants().len())];
        let function = trial.add_function(mutant.text());
        if let Some(killer) = mutant.killer().or(mutant.killed_by().map(|at| &mutation.tests()[at])) {
            let letters = if mutant.is_undefined() { "P" } else { letter(!killer.outcome()) };
            trial.expect(function, &inputs_of(killer), letters, &format!("killed mutant of `{}`", decision.text()));
        }
        for (inputs, outcome) in rows.iter().filter(|_| mutant.status() == MutantStatus::Equivalent) {
            trial.expect(function, inputs, letter(*outcome), &format!("equivalent to `{}`", decision.text()));
        }
    }
}

#[test]
fn random_expressions_mean_what_they_mean_to_rustc() {
    let Some(rustc) = tools::find("RUSTC", "rustc") else { return };
    let source = Source::new().syntax(Syntax::Rust).semantics(Semantics::new().with_floats(Floats::All));
    let source = source.expression(format!("{MODE}; var mode: Mode"));
    let source = VARIABLES.iter().fold(source, |source, (name, ty)| source.var(format!("{name}: {ty}")));
    let (mut trial, seeds, mut refused) = (Trial::default(), tools::seeds(150), 0);
    for seed in seeds.clone() {
        let mut generator = Generator::new(seed);
        let text = generator.decision();
        match source.clone().expression(&text).parse() {
            Ok(decisions) => add_case(&mut trial, &mut generator, &decisions[0]),
            // A constant overflows or divides by zero, which rustc refuses too unless it is told not to.
            Err(error) if error.diagnostics()[0].kind() == ErrorKind::Value => refused += 1,
            Err(error) => panic!("seed {seed}: {text}: {error}"),
        }
    }
    assert!(refused * 6 <= seeds.count() + 6, "{refused} expressions were refused");

    let folder = tools::scratch();
    let [code, program, input] = ["cases.rs", "cases", "input"].map(|name| folder.path().join(name));
    fs::write(&code, trial.program()).unwrap();
    fs::write(&input, &trial.input).unwrap();
    let flags = ["--edition=2024", "-Coverflow-checks=on", "-o"];
    let compiled = Command::new(rustc).args(flags).args([&program, &code]).output().unwrap();
    assert!(compiled.status.success(), "{}", String::from_utf8_lossy(&compiled.stderr));
    let printed = Command::new(&program).stdin(File::open(&input).unwrap()).output().unwrap().stdout;
    assert_eq!(printed.len(), trial.expected.len());
    for (letter, (allowed, why)) in printed.iter().zip(&trial.expected) {
        assert!(allowed.as_bytes().contains(letter), "rustc gives {}, not {allowed}, for {why}", char::from(*letter));
    }
    assert!(b"TFP".iter().all(|letter| printed.contains(letter)));
}
