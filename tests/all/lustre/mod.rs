//! The Lustre front end, the simulator, the two structures and the exports.

mod dialects;
mod errors;
mod exports;
mod meaning;
mod numbers;
mod paper;
mod premises;
mod random;
mod structures;
#[cfg(feature = "table")]
mod tables;

use mcdc::program::{Lustre, Program, Sequence};
use mcdc::{Criterion, Obligation, Options, Value};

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

/// A node whose one property is `ok`.
fn claim(inputs: &str, locals: &str, body: &str) -> String {
    let locals = if locals.is_empty() { String::new() } else { format!("var {locals};") };
    format!("node main({inputs}) returns (ok: bool); {locals} let {body} check ok; tel")
}

/// The status, and then the names of its premises or what ran out, as in `infeasible start-values`.
fn verdict(obligation: &Obligation) -> String {
    let mut words = vec![obligation.status().name().to_owned()];
    if let Some(reason) = obligation.reason() {
        words.extend(reason.premises().iter().map(|it| it.name().to_owned()));
        words.extend(reason.shortfall().map(|it| format!("{it:?}")));
    }
    words.join(" ")
}

fn verdicts(program: &Program, criterion: Criterion) -> Vec<String> {
    program.analyze(&Options::new().criteria([criterion]).effort(0.05)).unwrap().obligations().map(verdict).collect()
}

/// The verdict on whether each property can be false, with commas between.
fn falsifiable(text: &str) -> String {
    verdicts(&parse(text), Criterion::Property).join(", ")
}
