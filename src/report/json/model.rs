//! The JSON reports on a Lustre model. Each has one entry, which describes the model and then gives the results.
//!
//! A *view* is a result in the form that decisions, models and functions share. `Traces` are tests with the simulated
//! values of each step.

use serde::Serialize;

use super::review::Reviewed;
use super::serialize::adapters::Map;
use super::serialize::mutants::MutantEntry;
use super::serialize::values::{Minimum, VariableValue};
use super::stream;
use super::writer::to_stream;
use crate::analysis::faults::Score;
use crate::analysis::measure::{Coverage, Justifications};
use crate::analysis::program::ProgramMutation;
use crate::analysis::view::{AnalysisView, DecisionView, MutationView};
use crate::ir::program::Program;
use crate::ir::{VarId, Variable};
use crate::report::content::traces::{Traces, Violation, notes};
use crate::report::settings::Settings;
use crate::report::totals::Totals;

#[derive(Serialize)]
struct ModelEntry<'a, T> {
    name: &'a str,
    file: &'a str,
    inputs: Vec<&'a Variable>,
    outputs: Vec<&'a Variable>,
    assumptions: Vec<&'a str>,
    notes: Vec<String>,
    #[serde(flatten)]
    results: T,
}

/// A whole report, whose entry ends with the fields of `results`.
pub(crate) fn report(
    program: &Program,
    results: impl Serialize,
    settings: &Settings,
    totals: Option<&Totals>,
) -> String {
    let entry = ModelEntry {
        name: program.name(),
        file: program.file(),
        inputs: program.inputs().collect(),
        outputs: program.outputs().collect(),
        assumptions: program.0.model.assertions.iter().map(|assertion| assertion.name.as_str()).collect(),
        notes: notes(program),
        results,
    };
    stream::in_memory(|out| {
        stream::begin_report(out, settings, None, "programs")?;
        to_stream(&entry, out)?;
        stream::end_report(out, totals)
    })
}

#[derive(Serialize)]
struct TestEntry<'a, V, S> {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    /// The values that the test gives to state that the model does not initialise.
    #[serde(skip_serializing_if = "Option::is_none")]
    start: Option<S>,
    steps: Vec<StepEntry<V>>,
}

#[derive(Serialize)]
struct StepEntry<V> {
    inputs: V,
    outputs: V,
}

fn tests<'a>(traces: &'a Traces<'a>) -> Vec<impl Serialize + 'a> {
    let named = |(variable, value): (&'a Variable, _)| (variable.name(), VariableValue(variable, value));
    let mut entries = Vec::new();
    for (test, run) in traces.runs.iter().enumerate() {
        let values =
            |step, ids: &'a [VarId]| Map(move || ids.iter().map(move |id| named(traces.value(test, step, *id))));
        let step =
            |step| StepEntry { inputs: values(step, &traces.program.0.inputs), outputs: values(step, &traces.shown) };
        let start = (!run.test.start.is_empty()).then_some(Map(move || run.test.start().map(named)));
        entries.push(TestEntry { name: run.test.name(), start, steps: (0..run.test.len()).map(step).collect() });
    }
    entries
}

#[derive(Serialize)]
struct SimulationResults<'a, T> {
    tests: Vec<T>,
    violations: Vec<Violation<'a>>,
}

pub(crate) fn simulation<'a>(traces: &'a Traces<'a>) -> impl Serialize + 'a {
    SimulationResults { tests: tests(traces), violations: traces.violations().collect() }
}

#[derive(Serialize)]
struct AnalysisResults<'a, T> {
    decisions: Vec<Reviewed<'a, &'a DecisionView<'a>>>,
    tests: Vec<T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    add: Option<Vec<T>>,
    minimum: Minimum,
    #[serde(skip_serializing_if = "Option::is_none")]
    coverage: Option<Coverage>,
}

/// The results of an analysis, whose obligations refer to the tests `cited`. If those were measured, `added` are the
/// tests to add.
pub(crate) fn analysis<'a>(
    view: &'a AnalysisView<'a>,
    cited: &'a Traces<'a>,
    added: Option<&'a Traces<'a>>,
    justifications: &'a Justifications,
) -> impl Serialize + 'a {
    AnalysisResults {
        decisions: view.decisions().iter().map(|it| Reviewed::new(it, it.obligations, justifications)).collect(),
        tests: tests(cited),
        add: added.map(tests),
        minimum: Minimum::new(view.suite.size, view.suite.lower_bound),
        coverage: view.is_measured().then(|| Coverage::new(view.obligations(), justifications)),
    }
}

#[derive(Serialize)]
struct MutationResults<'a, T> {
    seed: u64,
    tests: Vec<T>,
    mutants: Vec<MutantEntry<'a, T>>,
    score: Score,
}

/// `killers` has a test for each mutant that has a killer, in the mutants' order.
pub(crate) fn mutation<'a>(
    mutation: &ProgramMutation,
    view: &'a MutationView<'a>,
    suite: &'a Traces<'a>,
    killers: &'a Traces<'a>,
) -> impl Serialize + 'a {
    let mut killers = tests(killers).into_iter();
    let mutants = view.mutants.iter().zip(mutation.mutants());
    let mutants =
        mutants.map(|(mutant, own)| MutantEntry { mutant, killer: own.killer().and_then(|_| killers.next()) });
    MutationResults { seed: mutation.seed(), tests: tests(suite), mutants: mutants.collect(), score: view.score }
}
