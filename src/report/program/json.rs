//! Programs in the shape of the JSON report.

use serde::Serialize;

use super::notes;
use super::steps::Steps;
use crate::analysis::decision::{Condition, Obligation};
use crate::analysis::measure::{Coverage, Justifications};
use crate::analysis::program::{DecisionAnalysis, ProgramAnalysis, Run};
use crate::analysis::serialize::{Input, Map, Minimum};
use crate::ir::program::Program;
use crate::ir::{VarId, Variable};
use crate::report::measured::{Accepted, accepted};

/// The fields that every command's entry for a program starts with, and then its own.
#[derive(Serialize)]
pub(super) struct Described<'a, T> {
    name: &'a str,
    file: &'a str,
    inputs: Vec<&'a Variable>,
    outputs: Vec<&'a Variable>,
    assumptions: Vec<&'a str>,
    notes: Vec<String>,
    #[serde(flatten)]
    results: T,
}

pub(super) fn described<T>(program: &Program, results: T) -> Described<'_, T> {
    Described {
        name: program.name(),
        file: program.file(),
        inputs: program.inputs().collect(),
        outputs: program.outputs().collect(),
        assumptions: program.0.model.assertions.iter().map(|check| check.name.as_str()).collect(),
        notes: notes(program).collect(),
        results,
    }
}

#[derive(Serialize)]
struct Test<'a, V, S> {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    start: Option<S>,
    steps: Vec<Step<V>>,
}

#[derive(Serialize)]
struct Step<V> {
    inputs: V,
    outputs: V,
}

pub(super) fn tests<'a>(steps: &'a Steps<'_>) -> Vec<impl Serialize + 'a> {
    let named = |(variable, value): (&'a Variable, _)| (variable.name(), Input(variable, value));
    let test = |(number, run): (usize, &'a Run)| {
        let values =
            |step, ids: &'a [VarId]| Map(move || ids.iter().map(move |id| named(steps.value(number, step, *id))));
        let step = |step| Step { inputs: values(step, &steps.program.0.inputs), outputs: values(step, &steps.shown) };
        let start = (!run.test.start.is_empty()).then_some(Map(move || run.test.start().map(named)));
        Test { name: run.test.name(), start, steps: (0..run.test.len()).map(step).collect() }
    };
    steps.runs.iter().enumerate().map(test).collect()
}

#[derive(Serialize)]
struct Violation<'a> {
    property: &'a str,
    test: usize,
    step: usize,
}

pub(super) fn simulation<'a>(steps: &'a Steps<'_>) -> impl Serialize + 'a {
    #[derive(Serialize)]
    struct Simulation<'a, T> {
        tests: T,
        violations: Vec<Violation<'a>>,
    }
    let runs = steps.runs.iter().enumerate();
    let violations =
        runs.flat_map(|(test, run)| run.violations().map(move |(property, step)| Violation { property, test, step }));
    Simulation { tests: tests(steps), violations: violations.collect() }
}

#[derive(Serialize)]
struct Analysis<'a, T> {
    decisions: Vec<Decision<'a>>,
    tests: T,
    #[serde(skip_serializing_if = "Option::is_none")]
    add: Option<T>,
    minimum: Minimum,
    #[serde(skip_serializing_if = "Option::is_none")]
    coverage: Option<Coverage>,
}

#[derive(Serialize)]
struct Decision<'a> {
    name: &'a str,
    line: usize,
    text: &'a str,
    conditions: Vec<Condition<'a>>,
    obligations: Vec<Placed<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    accepted: Vec<Accepted<'a>>,
}

#[derive(Serialize)]
struct Placed<'a> {
    #[serde(flatten)]
    obligation: &'a Obligation,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    steps: &'a [usize],
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    optimistic: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    covered: Option<bool>,
}

pub(super) fn analysis<'a, 'p>(
    analysis: &'a ProgramAnalysis,
    suite: &'a Steps<'p>,
    add: Option<&'a Steps<'p>>,
    justifications: &'a Justifications,
) -> impl Serialize + 'a {
    let placed = |obligation: &'a Obligation| Placed {
        obligation,
        steps: obligation.steps(),
        optimistic: obligation.is_optimistic(),
        covered: add.map(|_| obligation.is_covered()),
    };
    let decision = |it: &'a DecisionAnalysis| Decision {
        name: it.name(),
        line: it.line(),
        text: it.text(),
        conditions: it.conditions().collect(),
        obligations: it.obligations().iter().map(placed).collect(),
        accepted: accepted(it.obligations(), justifications),
    };
    Analysis {
        decisions: analysis.decisions().iter().map(decision).collect(),
        tests: tests(suite),
        add: add.map(tests),
        minimum: Minimum { lower_bound: analysis.lower_bound(), proved: analysis.is_smallest() },
        coverage: add.map(|_| Coverage::new(analysis.obligations(), justifications)),
    }
}
