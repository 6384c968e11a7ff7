//! The sentences that close a report's section on a decision, a model or a C function.

use super::document::{Span, Tone};
use super::figures::{self, Breakdown};
use super::style::Style;
use crate::analysis::faults::Score;
use crate::analysis::measure::{Coverage, Justifications};
use crate::analysis::view::{AnalysisView, SubjectKind, SuiteRole, SuiteView};
use crate::report::totals::Totals;
use crate::report::words::counted;

/// Such as "6 obligations: 5 feasible, 1 infeasible. 3 tests, proved smallest."
pub(super) fn closing(view: &AnalysisView<'_>, justifications: &Justifications) -> Vec<Span> {
    let mut spans = if view.is_measured() {
        breakdown(&Breakdown::of_coverage(Coverage::new(view.obligations(), justifications)))
    } else {
        verdict_counts(&Totals::of_view(view), "obligation")
    };
    spans.push(suite(&view.suite, view.kind));
    spans
}

/// Such as "6 obligations: 5 feasible, 1 infeasible." `noun` is what the obligations are called.
pub(super) fn verdict_counts(totals: &Totals, noun: &str) -> Vec<Span> {
    let mut spans = vec![Tone::Plain.on(counted(totals.obligations, noun))];
    for figure in figures::of_verdicts(totals).into_iter().filter(|it| it.value > 0) {
        spans.push(Tone::Plain.on(if spans.len() == 1 { ": " } else { ", " }));
        spans.push(figure.tone.on(format!("{} {}", figure.value, figure.label)));
    }
    spans.push(Tone::Plain.on("."));
    spans
}

/// Such as "10 mutants: 8 killed (88.8%), 1 alive, 1 equivalent."
pub(super) fn score(score: Score) -> Vec<Span> {
    breakdown(&Breakdown::of_score(score))
}

/// The first part is always named, with its share, and the others unless they are zero.
fn breakdown(Breakdown { whole, parts, share }: &Breakdown) -> Vec<Span> {
    let mut spans = vec![Tone::Plain.on(format!("{} {}", whole.value, whole.label))];
    for (position, part) in parts.iter().enumerate() {
        let words = part.tone.on(format!("{} {}", part.value, part.label));
        if position == 0 {
            spans.extend([Tone::Plain.on(": "), words, Tone::Plain.on(format!(" ({share})"))]);
        } else if part.value > 0 {
            spans.extend([Tone::Plain.on(", "), words]);
        }
    }
    spans.push(Tone::Plain.on("."));
    spans
}

/// Such as " 3 tests, proved smallest." It follows another sentence, so it starts with a space.
pub(super) fn suite(suite: &SuiteView, kind: SubjectKind) -> Span {
    let style = Style::of(kind);
    let tests = extent(suite.size, suite.steps);
    let proof = minimality(suite, style);
    Tone::Plain.on(match suite.role {
        SuiteRole::Whole if suite.is_partial && suite.marked == 0 => format!(" {tests}."),
        SuiteRole::Whole => format!(" {tests}, {proof}."),
        SuiteRole::AddedToMeasured if suite.size == 0 => " No test to add.".to_owned(),
        SuiteRole::AddedToMeasured if style.to_add_leads => format!(" To add: {tests}, {proof}."),
        SuiteRole::AddedToMeasured => format!(" {tests} to add, {proof}."),
        SuiteRole::AddedToGiven(given) if suite.size == 0 => format!(" {} given.", counted(given, "test")),
        SuiteRole::AddedToGiven(given) => format!(" {given} given and {tests} to add, {proof}."),
    })
}

/// Such as "3 tests", or for sequences "3 tests of 7 steps in all".
pub(super) fn extent(tests: usize, steps: Option<usize>) -> String {
    let Some(steps) = steps else { return counted(tests, "test") };
    format!("{} of {}{}", counted(tests, "test"), counted(steps, "step"), if tests > 1 { " in all" } else { "" })
}

/// What is proved of the suite's size. With marked tests, which may have no real call, the size proves nothing.
fn minimality(suite: &SuiteView, style: &Style) -> String {
    let is_whole = suite.role == SuiteRole::Whole;
    let superlative = if is_whole { style.superlative } else { "fewest" };
    if suite.marked > 0 {
        format!("{} marked", suite.marked)
    } else if suite.is_smallest() {
        format!("proved {superlative}")
    } else if is_whole && style.bound_is_needed {
        format!("not proved {superlative}: at least {} are needed", suite.lower_bound)
    } else {
        format!("not proved {superlative}: the lower bound is {}", suite.lower_bound)
    }
}
