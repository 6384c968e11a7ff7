//! The JSON entries of a C function's analysis and of its mutants.
//!
//! A *view* is a result in the form that decisions, models and functions share. A test is `marked` if it rests on
//! values that are not modelled, and its `widenings` say which.

use hashbrown::HashSet;
use serde::Serialize;

use super::review::Reviewed;
use super::serialize::adapters::Map;
use super::serialize::mutants::MutantEntry;
use super::serialize::values::Minimum;
use super::switches::{self, SwitchEntry};
use super::writer::to_bytes;
use crate::analysis::c::{Defect, FunctionAnalysis, FunctionMutant, FunctionMutation, Input, Role, TestCall};
use crate::analysis::decision::Vector;
use crate::analysis::faults::Score;
use crate::analysis::measure::Justifications;
use crate::analysis::view::{AnalysisView, DecisionView, MutationView, SourceSpan};
use crate::explain::Finding;
use crate::ir::{Type, Value};
use crate::report::content::calls::{Call, calls};

pub(crate) fn analysis(
    analysis: &FunctionAnalysis,
    view: &AnalysisView<'_>,
    justifications: &Justifications,
) -> Vec<u8> {
    to_bytes(&function_entry(analysis, view, justifications))
}

#[derive(Serialize)]
struct MutationEntry<'a, F, T> {
    #[serde(flatten)]
    function: F,
    score: Score,
    mutants: Vec<MutantEntry<'a, T>>,
    /// How many mutants there was no time to make.
    #[serde(skip_serializing_if = "Option::is_none")]
    unlisted: Option<usize>,
}

/// `analysis` is the view of the mutation's own analysis.
pub(crate) fn mutation(
    mutation: &FunctionMutation,
    analysis: &AnalysisView<'_>,
    justifications: &Justifications,
) -> Vec<u8> {
    let view = MutationView::of_function(mutation);
    let killers: Vec<Option<TestCall>> = mutation.mutants().map(FunctionMutant::killer).collect();
    let mutants = view.mutants.iter().zip(&killers);
    to_bytes(&MutationEntry {
        function: function_entry(mutation.analysis(), analysis, justifications),
        score: view.score,
        unlisted: Some(view.score.total() - view.mutants.len()).filter(|count| *count > 0),
        mutants: mutants.map(|(mutant, killer)| MutantEntry { mutant, killer: killer.as_ref().map(test) }).collect(),
    })
}

#[derive(Serialize)]
struct FunctionEntry<'a, T, D> {
    name: &'a str,
    file: String,
    span: SourceSpan,
    #[serde(rename = "static")]
    is_static: bool,
    /// The entry of the compilation database by which it was compiled.
    #[serde(skip_serializing_if = "Option::is_none")]
    entry: Option<&'a str>,
    inputs: Vec<InputEntry<'a>>,
    undeclared: Vec<&'a str>,
    decisions: Vec<DecisionEntry<'a>>,
    switches: Vec<Reviewed<'a, SwitchEntry<'a>>>,
    tests: Vec<T>,
    minimum: Minimum,
    defects: Vec<D>,
}

#[derive(Serialize)]
struct DecisionEntry<'a> {
    #[serde(flatten)]
    shared: Reviewed<'a, &'a DecisionView<'a>>,
    vectors: Vec<VectorInTest<'a>>,
    findings: &'a [Finding],
}

/// What a decision does in one of the function's tests.
#[derive(Serialize)]
struct VectorInTest<'a> {
    test: usize,
    #[serde(flatten)]
    vector: &'a Vector,
}

fn function_entry<'a>(
    analysis: &'a FunctionAnalysis,
    view: &'a AnalysisView<'a>,
    justifications: &'a Justifications,
) -> FunctionEntry<'a, impl Serialize, impl Serialize> {
    let function = analysis.function();
    let span = SourceSpan::from(&function.span());
    let decisions = view.decisions().iter().zip(analysis.decisions()).map(|(view, own)| DecisionEntry {
        shared: Reviewed::new(view, view.obligations, justifications),
        vectors: own.vectors().map(|(test, vector)| VectorInTest { test, vector }).collect(),
        findings: view.findings,
    });
    FunctionEntry {
        name: function.name(),
        file: span.file.clone(),
        span,
        is_static: function.is_static(),
        entry: function.entry(),
        inputs: all_inputs(analysis).map(input_entry).collect(),
        undeclared: function.undeclared().collect(),
        decisions: decisions.collect(),
        switches: switches::entries(&view.labels, |_| &[], justifications),
        defects: analysis.defects().iter().map(defect).collect(),
        tests: analysis.tests().iter().map(test).collect(),
        minimum: Minimum::new(view.suite.size, view.suite.lower_bound),
    }
}

#[derive(Serialize)]
struct DefectEntry<'a, T> {
    kind: &'static str,
    span: SourceSpan,
    text: &'a str,
    test: T,
}

pub(super) fn defect(it: &Defect) -> impl Serialize {
    DefectEntry { kind: it.kind().name(), span: it.span().into(), text: it.text(), test: test(it.test()) }
}

/// The function's own inputs, and then those that only its tests have.
fn all_inputs(analysis: &FunctionAnalysis) -> impl Iterator<Item = &Input> {
    let tests = analysis.tests().iter().chain(analysis.defects().iter().map(Defect::test));
    let of_tests = tests.flat_map(TestCall::steps).flat_map(|step| &step.inputs).map(|(input, _)| input);
    let mut seen = HashSet::new();
    analysis.function().inputs().chain(of_tests).filter(move |input| seen.insert(input.name()))
}

#[derive(Serialize)]
struct InputEntry<'a> {
    name: &'a str,
    #[serde(rename = "type")]
    ty: &'a Type,
    c_type: &'a str,
    role: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    because: Option<Because<'a>>,
}

/// Why a value that the function computes is treated as an input.
#[derive(Serialize)]
struct Because<'a> {
    text: &'a str,
}

fn input_entry(input: &Input) -> InputEntry<'_> {
    let (role, because) = match input.role() {
        Role::Parameter(_) => ("parameter", None),
        Role::Global { .. } => ("global", None),
        Role::Call { .. } => ("call", None),
        Role::Widened(text) => ("widened", Some(Because { text })),
    };
    InputEntry { name: input.name(), ty: input.variable().ty(), c_type: input.c_type(), role, because }
}

/// It has the shape of a model's test, with a step for each call.
#[derive(Serialize)]
struct TestEntry<'a, S> {
    #[serde(skip_serializing_if = "Option::is_none")]
    through: Option<&'a str>,
    steps: Vec<S>,
    marked: bool,
    widenings: &'a [String],
    ending: &'static str,
}

#[derive(Serialize)]
struct StepEntry<I, O> {
    inputs: I,
    outputs: O,
    /// How often the call is made, if that is more than once.
    #[serde(skip_serializing_if = "Option::is_none")]
    repeats: Option<u32>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum InputValue<'a> {
    Enumerator(&'a str),
    Value(Value),
}

fn named_value((input, value): (&Input, Value)) -> (&str, InputValue<'_>) {
    (input.name(), input.enumerator(value).map_or(InputValue::Value(value), InputValue::Enumerator))
}

pub(super) fn test(test: &TestCall) -> impl Serialize {
    let steps = calls(test).into_iter().map(|Call { inputs, repeats, result }| StepEntry {
        inputs: Map(move || inputs.clone().into_iter().map(named_value)),
        outputs: Map(move || result.map(|value| ("return", value))),
        repeats: Some(repeats).filter(|it| *it > 1),
    });
    TestEntry {
        through: test.through(),
        steps: steps.collect(),
        marked: test.is_marked(),
        widenings: test.widenings(),
        ending: test.ending().name(),
    }
}
