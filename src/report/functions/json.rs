//! C functions in the shape of the JSON report.

use std::path::Path;

use serde::Serialize;

use crate::analysis::c::{self, DecisionAnalysis, DecisionSite, FunctionAnalysis, Role, TestCall, TranslationUnit};
use crate::analysis::decision::{Obligation, Vector};
use crate::analysis::measure::Justifications;
use crate::analysis::serialize::{Map, Minimum};
use crate::explain::Finding;
use crate::ir::{Type, Value};
use crate::report::document::{Figure, Tone, plural};
use crate::report::json::{start, to_bytes};
use crate::report::measured::{Accepted, accepted};
use crate::report::settings::Settings;
use crate::support::error::Error;

/// What could not be read.
#[derive(Debug, Serialize)]
pub(in crate::report) struct Unread {
    skipped: Vec<Skipped>,
    missing_headers: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unread: Vec<UnreadFile>,
}

#[derive(Debug, Serialize)]
struct UnreadFile {
    file: String,
    reason: String,
}

#[derive(Debug, PartialEq, Serialize)]
struct Skipped {
    function: Option<String>,
    span: Span,
    reason: String,
    decisions: usize,
}

#[derive(Debug, PartialEq, Serialize)]
pub(super) struct Span {
    file: String,
    start: (usize, usize),
    end: (usize, usize),
    expanded: bool,
}

impl From<&c::Span> for Span {
    fn from(it: &c::Span) -> Self {
        Self { file: it.file().to_owned(), start: it.start(), end: it.end(), expanded: it.is_expanded() }
    }
}

impl Unread {
    pub(super) fn new(units: &[TranslationUnit]) -> Self {
        let mut skipped = Vec::new();
        for it in units.iter().flat_map(TranslationUnit::skipped) {
            let (function, reason) = (it.function().map(str::to_owned), it.reason().to_owned());
            let it = Skipped { function, span: it.span().into(), reason, decisions: it.decisions() };
            skipped.extend((!skipped.contains(&it)).then_some(it));
        }
        let mut missing_headers: Vec<String> =
            units.iter().flat_map(TranslationUnit::missing_headers).cloned().collect();
        missing_headers.sort();
        missing_headers.dedup();
        Self { skipped, missing_headers, unread: Vec::new() }
    }

    pub(super) fn add(&mut self, file: &Path, error: &Error) {
        self.unread.push(UnreadFile { file: file.display().to_string(), reason: error.to_string() });
    }

    pub(in crate::report) fn figures(&self) -> Vec<Figure> {
        let functions = self.skipped.iter().filter(|it| it.function.is_some()).count();
        let all = [(functions, "function", " skipped"), (self.unread.len(), "file", " not read")].into_iter();
        let figure = |(value, noun, rest)| Figure { value, label: plural(value, noun) + rest, tone: Tone::Warning };
        all.filter(|(value, ..)| *value > 0).map(figure).collect()
    }
}

pub(super) fn header(settings: &Settings, unread: &Unread) -> Vec<u8> {
    let unread = to_bytes(unread);
    [&start(settings)[..], b",", &unread[1..unread.len() - 1], b",\"programs\":[\n"].concat()
}

#[derive(Serialize)]
pub(super) struct Function<'a, T> {
    name: &'a str,
    file: String,
    span: Span,
    #[serde(rename = "static")]
    is_static: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    entry: Option<&'a str>,
    inputs: Vec<Input<'a>>,
    undeclared: Vec<&'a str>,
    decisions: Vec<Decision<'a>>,
    tests: Vec<T>,
    minimum: Minimum,
}

#[derive(Serialize)]
struct Input<'a> {
    name: &'a str,
    #[serde(rename = "type")]
    ty: &'a Type,
    c_type: &'a str,
    role: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    because: Option<Because<'a>>,
}

#[derive(Serialize)]
struct Because<'a> {
    text: &'a str,
}

/// What every report says of a decision.
#[derive(Serialize)]
pub(super) struct Head<'a> {
    name: &'a str,
    line: usize,
    text: &'a str,
    span: Span,
}

impl<'a> From<&'a DecisionSite> for Head<'a> {
    fn from(it: &'a DecisionSite) -> Self {
        let (name, text) = (it.decision().name(), it.decision().text());
        Self { name, line: it.span().start().0, text, span: it.span().into() }
    }
}

#[derive(Serialize)]
struct Decision<'a> {
    #[serde(flatten)]
    head: Head<'a>,
    conditions: Vec<Condition<'a>>,
    assumptions: Vec<&'a str>,
    obligations: Vec<Judged<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    accepted: Vec<Accepted<'a>>,
    vectors: Vec<Shown<'a>>,
    findings: &'a [Finding],
}

#[derive(Serialize)]
pub(super) struct Condition<'a> {
    pub id: usize,
    pub text: &'a str,
    pub span: Span,
}

#[derive(Serialize)]
struct Judged<'a> {
    #[serde(flatten)]
    obligation: &'a Obligation,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    marked: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    optimistic: bool,
}

#[derive(Serialize)]
struct Shown<'a> {
    test: usize,
    #[serde(flatten)]
    vector: &'a Vector,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Given<'a> {
    Enumerator(&'a str),
    Value(Value),
}

pub(super) fn test(test: &TestCall) -> impl Serialize {
    #[derive(Serialize)]
    struct Test<'a, S> {
        steps: [S; 1],
        marked: bool,
        widenings: &'a [String],
        ending: &'static str,
    }
    #[derive(Serialize)]
    struct Step<I, O> {
        inputs: I,
        outputs: O,
    }
    fn given((input, value): (&c::Input, Value)) -> (&str, Given<'_>) {
        (input.name(), input.enumerator(value).map_or(Given::Value(value), Given::Enumerator))
    }
    let step =
        Step { inputs: Map(|| test.inputs().map(given)), outputs: Map(|| test.result().map(|it| ("return", it))) };
    Test { steps: [step], marked: test.is_marked(), widenings: test.widenings(), ending: test.ending().name() }
}

fn inputs(function: &c::Function) -> Vec<Input<'_>> {
    let input = |it: &'_ c::Input| match it.role() {
        Role::Parameter(_) => "parameter",
        Role::Global { .. } => "global",
        Role::Call { .. } => "call",
        Role::Widened(_) => "widened",
    };
    let all = function.inputs().map(|it| Input {
        name: it.name(),
        ty: it.variable().ty(),
        c_type: it.c_type(),
        role: input(it),
        because: if let Role::Widened(why) = it.role() { Some(Because { text: why }) } else { None },
    });
    all.collect()
}

fn decision<'a>(it: &'a DecisionAnalysis, tests: &[TestCall], justifications: &'a Justifications) -> Decision<'a> {
    let (place, own) = (it.site(), it.site().decision());
    let spans = place.operands().iter().filter(|operand| operand.condition().is_some()).map(|it| it.span().into());
    let judged = |obligation: &'a Obligation| Judged {
        obligation,
        marked: obligation.tests().iter().any(|test| tests[*test].is_marked()),
        optimistic: obligation.is_optimistic(),
    };
    Decision {
        head: place.into(),
        conditions: it
            .conditions()
            .zip(spans)
            .map(|(it, span)| Condition { id: it.id(), text: it.text(), span })
            .collect(),
        assumptions: own.assumptions().collect(),
        obligations: it.obligations().iter().map(judged).collect(),
        accepted: accepted(it.obligations(), justifications),
        vectors: it.vectors().map(|(test, vector)| Shown { test, vector }).collect(),
        findings: it.findings(),
    }
}

pub(super) fn function<'a>(
    it: &'a FunctionAnalysis,
    justifications: &'a Justifications,
) -> Function<'a, impl Serialize> {
    let (function, span) = (it.function(), it.function().span());
    Function {
        name: function.name(),
        file: span.file().to_owned(),
        span: (&span).into(),
        is_static: function.is_static(),
        entry: function.entry(),
        inputs: inputs(function),
        undeclared: function.undeclared().collect(),
        decisions: it.decisions().iter().map(|each| decision(each, it.tests(), justifications)).collect(),
        tests: it.tests().iter().map(test).collect(),
        minimum: Minimum { lower_bound: it.lower_bound(), proved: it.is_smallest() },
    }
}

pub(super) fn analysis(analysis: &FunctionAnalysis, justifications: &Justifications) -> Vec<u8> {
    to_bytes(&function(analysis, justifications))
}
