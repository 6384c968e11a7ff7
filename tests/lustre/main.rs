//! The Lustre front end, the simulator, the two structures and the exports.
#![cfg(feature = "lustre")]

mod errors;
mod meaning;
mod paper;
mod premises;
mod random;
mod structures;
#[cfg(feature = "table")]
mod tables;

use mcdc::Value;
use mcdc::program::{Lustre, Program, Sequence};

fn parse(text: &str) -> Program {
    Lustre::new("model.lus", text).parse().unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// A test whose steps are written like `T 3, F -1`.
fn sequence(steps: &str) -> Sequence {
    let value = |word: &str| match word {
        "T" | "F" => Value::Bool(word == "T"),
        _ => word.parse().map_or_else(|_| Value::Float(word.parse().unwrap()), Value::Int),
    };
    steps.split(',').fold(Sequence::new(), |test, step| test.step(step.split_whitespace().map(value)))
}

/// The outputs of each step.
fn outputs(program: &Program, test: &Sequence) -> Result<Vec<Vec<Value>>, mcdc::Error> {
    let run = program.simulate(test)?;
    let step = |step| program.outputs().map(|output| run.value(step, output.name()).unwrap()).collect();
    Ok((0..test.len()).map(step).collect())
}
