//! Gaps in the shape of the JSON report: functions as `programs`, with `covered` on each obligation, and `add`.

use serde::Serialize;

use super::GapReport;
use super::entries::{Kind, condition_of};
use crate::analysis::c::{self, Basis, CaseGap, Closing, DecisionGaps, Gaps};
use crate::analysis::decision::{Obligation, Vector};
use crate::analysis::measure::Coverage;
use crate::analysis::serialize::Minimum;
use crate::report::functions::json::{Condition, Head, Span, test};
use crate::report::json::{start, to_bytes};
use crate::report::measured::{Accepted, accepted};

#[derive(Serialize)]
struct Function<'a, T> {
    name: &'a str,
    file: &'a str,
    span: Span,
    decisions: Vec<Decision<'a>>,
    unmeasured: Vec<Head<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    switches: Vec<Switch<'a>>,
    /// A report does not have the inputs of the calls that were made.
    tests: [(); 0],
    add: Vec<T>,
    minimum: Minimum,
    coverage: Coverage,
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
    executed: &'a [Vector],
    contradictions: &'a [String],
    overrated: &'a [usize],
    #[serde(skip_serializing_if = "<[usize]>::is_empty")]
    underrated: &'a [usize],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    constants: Vec<String>,
}

#[derive(Serialize)]
struct Switch<'a> {
    line: usize,
    obligations: Vec<Label<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    accepted: Vec<Accepted<'a>>,
}

#[derive(Serialize)]
struct Label<'a> {
    #[serde(flatten)]
    obligation: &'a Obligation,
    line: usize,
    text: &'a str,
    covered: bool,
}

#[derive(Serialize)]
struct Judged<'a> {
    #[serde(flatten)]
    obligation: Obligation,
    covered: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    executed: Vec<usize>,
    #[serde(skip_serializing_if = "<[usize]>::is_empty")]
    add: &'a [usize],
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    marked: bool,
}

#[derive(Serialize)]
struct Unmatched<'a> {
    file: &'a str,
    line: usize,
    column: Option<usize>,
    function: &'a str,
    reason: &'a str,
    stale: bool,
    obligations: usize,
    covered: usize,
}

#[derive(Serialize)]
struct Totals {
    decisions: usize,
    obligations: usize,
    coverage: Coverage,
    several_conditions: Coverage,
    add: usize,
    contradictions: usize,
    unmatched: usize,
    unmeasured: usize,
}

#[derive(Serialize)]
struct Rest<'a> {
    tool: &'static str,
    reports: &'a [String],
    #[serde(skip_serializing_if = "<[String]>::is_empty")]
    notes: &'a [String],
    unmatched: Vec<Unmatched<'a>>,
    totals: Totals,
}

impl<'a> GapReport<'a> {
    /// One object, with each function on a line of its own.
    pub(super) fn to_json(&self) -> String {
        let unmatched = |it: &'a c::Unmatched| Unmatched {
            file: &it.file,
            line: it.line,
            column: it.column,
            function: &it.function,
            reason: &it.reason,
            stale: it.is_stale(),
            obligations: it.obligations,
            covered: it.covered,
        };
        let totals = Totals {
            decisions: self.functions.iter().map(|it| it.decisions.len()).sum(),
            obligations: self.coverage().total(),
            coverage: self.coverage(),
            several_conditions: self.coverage_of(|operands| operands > 1),
            add: self.calls(),
            contradictions: self.count(Kind::Contradiction),
            unmatched: self.count(Kind::Unmatched),
            unmeasured: self.count(Kind::Unmeasured),
        };
        let (tool, reports) = (self.matching.tool.name(), &self.matching.reports);
        let rest = to_bytes(&Rest {
            tool,
            reports,
            notes: self.matching.notes(),
            unmatched: self.matching.unmatched().iter().map(unmatched).collect(),
            totals,
        });
        let programs =
            self.functions.iter().map(|it| to_bytes(&self.function(it))).collect::<Vec<_>>().join(&b",\n"[..]);
        let parts = [&start(&self.settings)[..], b",\"programs\":[\n", &programs, b"\n],", &rest[1..], b"\n"];
        String::from_utf8(parts.concat()).expect("JSON is UTF-8")
    }

    fn function(&self, gaps: &'a Gaps) -> Function<'a, impl Serialize> {
        let function = gaps.function();
        let unmeasured = gaps.decisions.iter().filter(|it| it.basis == Basis::Nothing);
        Function {
            name: function.name(),
            file: gaps.listing.name(),
            span: (&function.span()).into(),
            decisions: gaps.decisions.iter().map(|it| self.decision(gaps, it)).collect(),
            unmeasured: unmeasured.map(|it| (&function.decisions()[it.index]).into()).collect(),
            switches: gaps.cases.chunk_by(|a, b| a.subject == b.subject).map(|it| self.switch(it)).collect(),
            tests: [],
            add: gaps.to_add().iter().map(test).collect(),
            minimum: Minimum { lower_bound: gaps.lower_bound, proved: gaps.lower_bound == gaps.to_add().len() },
            coverage: Coverage::new(gaps.obligations(), self.justifications),
        }
    }

    fn switch(&self, cases: &'a [CaseGap]) -> Switch<'a> {
        let label = |it: &'a CaseGap| Label {
            obligation: &it.obligation,
            line: it.span.start().0,
            text: &it.text,
            covered: false,
        };
        let accepted = cases.iter().flat_map(|it| accepted(std::slice::from_ref(&it.obligation), self.justifications));
        Switch {
            line: cases[0].subject.start().0,
            obligations: cases.iter().map(label).collect(),
            accepted: accepted.collect(),
        }
    }

    fn decision(&self, gaps: &'a Gaps, own: &'a DecisionGaps) -> Decision<'a> {
        let decision = &gaps.function().decisions()[own.index];
        let condition =
            |id| Condition { id, text: condition_of(decision, Some(id)), span: decision.span_of(Some(id)).into() };
        let judged = |(it, closing): (&Obligation, &'a Closing)| Judged {
            obligation: it.met_by(std::iter::empty(), false),
            covered: it.is_covered(),
            executed: it.tests().iter().copied().chain(closing.executed).collect(),
            add: &closing.add,
            marked: closing.add.iter().any(|at| gaps.to_add()[*at].is_marked()),
        };
        Decision {
            head: decision.into(),
            conditions: decision.operands().iter().filter_map(|it| it.condition()).map(condition).collect(),
            assumptions: decision.decision().assumptions().collect(),
            obligations: own.obligations.iter().zip(&own.closings).map(judged).collect(),
            accepted: accepted(&own.obligations, self.justifications),
            executed: &own.executed,
            contradictions: &own.contradictions,
            overrated: &own.overrated,
            underrated: &own.underrated,
            constants: gaps.function().constants(decision),
        }
    }
}
