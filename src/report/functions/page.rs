//! The document on a C function.

use super::spell;
use crate::analysis::c::{DecisionAnalysis, Ending, FunctionAnalysis, Input, TestCall};
use crate::analysis::decision::{Obligation, Status};
use crate::analysis::measure::Justifications;
use crate::criteria::{Criterion, Goal};
use crate::report::Totals;
use crate::report::document::abridged;
use crate::report::document::{Block, Column, Document, Span, Tone, counted};
use crate::report::sheet::{justification, remarks, table, verdict_counts, verdict_title};

/// With more inputs than this, the tests are a list and not a table.
const MOST_COLUMNS: usize = 12;

/// A longer condition is cut in the middle.
const LONGEST: usize = 56;

pub(super) fn analysis(analysis: &FunctionAnalysis, totals: &Totals, justifications: &Justifications) -> Document {
    let mut blocks = tests(analysis.tests());
    blocks.extend(goals(analysis));
    let each = |title: Span, text: &dyn Fn(&Obligation) -> Option<String>| {
        let all = analysis.decisions().iter().flat_map(|it| it.obligations().iter().map(move |each| (it, each)));
        let mut items: Vec<_> = all.filter_map(|(at, it)| Some((place(at, it.condition()), text(it)?))).collect();
        items.dedup();
        remarks(title, items)
    };
    for status in [Status::Infeasible, Status::Unknown] {
        blocks.extend(each(verdict_title(status), &|it| {
            it.reason().filter(|_| it.status() == status).map(ToString::to_string)
        }));
    }
    blocks.extend(each(Tone::Strong.on("Accepted"), &|it| justification(it, justifications)));
    let findings = analysis
        .decisions()
        .iter()
        .flat_map(|at| at.findings().iter().map(|it| (place(at, it.condition()), it.text().to_owned())));
    blocks.extend(remarks(Tone::Warning.on("Findings"), findings));
    let mut outcome = verdict_counts(totals, "obligation");
    outcome.push(Tone::Plain.on(suite(analysis)));
    document(analysis, blocks, outcome)
}

pub(super) fn suite(analysis: &FunctionAnalysis) -> String {
    let marked = analysis.tests().iter().filter(|test| test.is_marked()).count();
    let proof = match (marked, analysis.is_smallest()) {
        (1.., _) => format!("{marked} marked"),
        (0, true) => "proved smallest".to_owned(),
        (0, false) => format!("not proved smallest: the lower bound is {}", analysis.lower_bound()),
    };
    format!(" {}, {proof}.", counted(analysis.tests().len(), "test"))
}

pub(super) fn document(analysis: &FunctionAnalysis, mut blocks: Vec<Block>, outcome: Vec<Span>) -> Document {
    let (function, span) = (analysis.function(), analysis.function().span());
    let notes = analysis.decisions().iter().take(1).flat_map(|it| it.site().decision().notes());
    blocks.extend(remarks(Tone::Warning.on("Left open"), notes.map(|note| (String::new(), note.to_owned()))));
    blocks.extend(remarks(Tone::Strong.on("Compiled by"), function.entry().map(|it| (String::new(), it.to_owned()))));
    let parameters: Vec<String> = function.parameters().map(|(_, declaration)| declaration).collect();
    let result = function.result_type().unwrap_or_else(|| "void".to_owned());
    let gap = if result.ends_with('*') { "" } else { " " };
    let text = format!("{result}{gap}{}({})", function.name(), parameters.join(", "));
    let (name, location) = (function.name().to_owned(), Some(format!("{}:{}", span.file(), span.start().0)));
    Document { name, location, formula: vec![Tone::Plain.on(&text)], text, blocks, outcome }
}

/// The line and column of a condition, or of the whole decision.
pub(super) fn place(decision: &DecisionAnalysis, condition: Option<usize>) -> String {
    let (line, column) = decision.site().span_of(condition).start();
    format!("{line}:{column}")
}

pub(super) fn listed(test: &TestCall) -> String {
    let values: Vec<String> =
        test.inputs().map(|(input, value)| format!("`{} = {}`", input.name(), spell(input, value))).collect();
    if values.is_empty() { "any inputs".to_owned() } else { values.join(", ") }
}

fn ending(test: &TestCall) -> Span {
    match (test.ending(), test.result()) {
        (Ending::Returns, Some(value)) => Tone::Plain.on(value.to_string()),
        (Ending::Returns | Ending::Unknown, _) => Tone::Faint.on("-"),
        (Ending::Stops, _) => Tone::Warning.on("does not return"),
        (Ending::Undefined, _) => Tone::Warning.on("undefined behaviour"),
    }
}

pub(super) fn tests(tests: &[TestCall]) -> Vec<Block> {
    let numbered = || tests.iter().zip(1_usize..);
    let exact = || numbered().filter(|(test, _)| !test.is_marked());
    let mut inputs: Vec<&Input> = Vec::new();
    for (input, _) in exact().flat_map(|(test, _)| test.inputs()) {
        let is_new = inputs.len() <= MOST_COLUMNS && inputs.iter().all(|known| known.name() != input.name());
        inputs.extend(is_new.then_some(input));
    }
    let mut blocks = Vec::new();
    if inputs.len() <= MOST_COLUMNS {
        let mut columns =
            vec![Column::new("#", exact().map(|(_, number)| Tone::Plain.on(number.to_string()))).numeric()];
        for input in inputs {
            let cell = |(test, _): (&TestCall, _)| match test.inputs().find(|(it, _)| it.name() == input.name()) {
                Some((_, value)) => Tone::Plain.on(spell(input, value)),
                None => Tone::Faint.on("-"),
            };
            columns.push(Column::new(abridged(input.name(), LONGEST / 2), exact().map(cell)).numeric());
        }
        let endings = Column::new("returns", exact().map(|(test, _)| ending(test))).numeric();
        columns.extend(endings.cells.iter().any(|cell| cell.tone != Tone::Faint).then_some(endings));
        blocks.extend(table("Tests", columns));
    } else {
        let item = |(test, number): (&TestCall, usize)| match ending(test) {
            Span { tone: Tone::Plain, text } => (number.to_string(), format!("{}; returns {text}", listed(test))),
            Span { tone: Tone::Warning, text } => (number.to_string(), format!("{}; then {text}", listed(test))),
            _ => (number.to_string(), listed(test)),
        };
        blocks.extend(remarks(Tone::Strong.on("Tests"), exact().map(item)));
    }
    let marked =
        numbered().filter(|(test, _)| test.is_marked()).map(|(test, number)| (format!("{number}*"), listed(test)));
    blocks.extend(remarks(Tone::Warning.on("Marked tests: the values needed at the decision"), marked));
    let mut seen = hashbrown::HashSet::new();
    let widenings = tests.iter().flat_map(TestCall::widenings).filter(|it| seen.insert(*it));
    blocks.extend(remarks(Tone::Strong.on("Why they are marked"), widenings.map(|it| (String::new(), it.clone()))));
    blocks
}

/// A row for each decision and one for each of its conditions, unless it has only one; a column for each goal.
fn goals(analysis: &FunctionAnalysis) -> Option<Block> {
    let mut kinds: Vec<(Criterion, Goal)> = Vec::new();
    for kind in analysis.obligations().map(|it| (it.criterion(), it.goal())) {
        kinds.extend((!kinds.contains(&kind)).then_some(kind));
    }
    let mut columns = vec![Column::new("line", []).numeric(), Column::new("condition", [])];
    columns.extend(kinds.iter().map(|(criterion, goal)| Column::new(goal.name(), []).under(criterion.name())));
    for it in analysis.decisions() {
        let (first, text) = (columns[0].cells.len(), it.site().decision().text());
        let is_simple = it.conditions().all(|condition| condition.text() == text);
        columns[0].cells.push(Tone::Faint.on(it.site().span().start().0.to_string()));
        columns[1].cells.push(if is_simple { Tone::Plain } else { Tone::Faint }.on(abridged(text, LONGEST)));
        let parts = it.conditions().filter(|_| !is_simple);
        columns[1].cells.extend(parts.map(|it| Tone::Plain.on(format!("  {}", abridged(it.text(), LONGEST - 2)))));
        let rows = columns[1].cells.len();
        columns.iter_mut().for_each(|column| column.cells.resize(rows, Span::default()));
        for obligation in it.obligations() {
            let row = first + obligation.condition().filter(|_| !is_simple).map_or(0, |id| id + 1);
            let column = kinds.iter().position(|kind| *kind == (obligation.criterion(), obligation.goal()))?;
            columns[2 + column].cells[row] = cell(obligation, analysis.tests());
        }
    }
    table("Obligations, by test", columns)
}

pub(super) fn number(at: usize, tests: &[TestCall]) -> String {
    format!("{}{}", at + 1, if tests[at].is_marked() { "*" } else { "" })
}

fn cell(obligation: &Obligation, tests: &[TestCall]) -> Span {
    let numbers = obligation.tests().iter().map(|at| number(*at, tests)).collect::<Vec<_>>().join(", ");
    match obligation.status() {
        Status::Feasible if obligation.is_optimistic() => Tone::Warning.on(numbers + " (effect not shown)"),
        Status::Feasible if numbers.contains('*') => Tone::Warning.on(numbers),
        Status::Feasible => Tone::Plain.on(numbers),
        status => Tone::Verdict(status).on(status.name()),
    }
}
