//! What text means, judged by the plain evaluator on the lowered terms.

mod arithmetic;
mod names;
mod structure;

use crate::frontend::expr::source::Source;
use crate::ir::{Arithmetic, Decision, Evaluator, Logic, Number, Semantics};

fn read(source: Source) -> Vec<Decision> {
    source.parse().unwrap_or_else(|error| panic!("{error}"))
}

fn under(semantics: Semantics, text: &str) -> Decision {
    read(Source::new().semantics(semantics).expression(text)).swap_remove(0)
}

fn with(arithmetic: Arithmetic, text: &str) -> Decision {
    under(Semantics::new().with_arithmetic(arithmetic), text)
}

fn one(text: &str) -> Decision {
    text.parse().unwrap_or_else(|error| panic!("{error}"))
}

/// The Boolean tree, with brackets around each operator and each condition in `[]`.
fn tree(decision: &Decision) -> String {
    let mut texts: Vec<String> = Vec::new();
    for node in &decision.0.logic {
        texts.push(match *node {
            Logic::Constant(value) => value.to_string(),
            Logic::Leaf(leaf) => format!("[{}]", decision.0.occurrences[leaf.index()].text),
            Logic::Not(a) => format!("!{}", texts[a.index()]),
            Logic::Connect(op, a, b) => format!("({} {} {})", texts[a.index()], op.symbol(), texts[b.index()]),
            Logic::Select(s, a, b) => format!("({} ? {} : {})", texts[s.index()], texts[a.index()], texts[b.index()]),
        });
    }
    texts.pop().unwrap()
}

/// Each variable with its type, and each macro with its stand-in too.
fn variables(decision: &Decision) -> String {
    let describe = |variable: &crate::Variable| match variable.stand_in() {
        Some(value) => format!("{}: {} = {value}", variable.name(), variable.ty()),
        None => format!("{}: {}", variable.name(), variable.ty()),
    };
    decision.variables().iter().map(describe).collect::<Vec<_>>().join(", ")
}

/// The value of each condition, or `None` where it is undefined.
fn conditions(decision: &Decision, inputs: &[(&str, Number)]) -> Vec<Option<bool>> {
    let value = |variable: &crate::Variable| {
        let given = inputs.iter().find(|(name, _)| *name == variable.name()).map(|&(_, value)| value);
        given.or(variable.0.stand_in).unwrap_or_else(|| panic!("no value for {}", variable.name()))
    };
    let inputs: Vec<_> = decision.variables().iter().map(value).collect();
    let mut evaluator = Evaluator::new(&decision.0.terms);
    evaluator.run(decision.0.terms.ids(), &inputs);
    decision.0.occurrences.iter().map(|each| evaluator.value(each.term).truth()).collect()
}

/// The value of the last condition on integer inputs.
fn last(decision: &Decision, inputs: &[(&str, i128)]) -> Option<bool> {
    let inputs: Vec<_> = inputs.iter().map(|&(name, value)| (name, Number::Int(value))).collect();
    conditions(decision, &inputs).pop().unwrap()
}
