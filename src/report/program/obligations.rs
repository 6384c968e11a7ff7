//! The document on a program's obligations.

use super::steps::Steps;
use crate::analysis::decision::{Obligation, Status};
use crate::analysis::measure::{Coverage, Justifications};
use crate::analysis::program::{DecisionAnalysis, ProgramAnalysis};
use crate::criteria::{Criterion, Goal};
use crate::report::Totals;
use crate::report::document::abridged;
use crate::report::document::{Block, Column, Figure, Span, Tone, counted, plural};
use crate::report::sheet::{coverage_sentence, justification, remarks, table, verdict_counts, verdict_title, verdicts};

/// A longer condition is cut in the middle, where a row or a remark names it.
const LONGEST: usize = 62;

pub(super) fn blocks(
    analysis: &ProgramAnalysis,
    tests: &Steps<'_>,
    add: Option<&Steps<'_>>,
    justifications: &Justifications,
) -> (Vec<Block>, Vec<Span>) {
    let mut blocks = tests.blocks("Tests");
    blocks.extend(goals(analysis, tests));
    let each = |title: Span, text: &dyn Fn(&Obligation) -> Option<String>| {
        let all = analysis.decisions().iter().flat_map(|it| it.obligations().iter().map(move |each| (it, each)));
        let item = |(decision, it): (&DecisionAnalysis, _)| {
            Some((
                format!("line {}", decision.line()),
                text(it).map(|text| format!("{}: {text}", subject(decision, it)))?,
            ))
        };
        remarks(title, all.filter_map(item))
    };
    let optimistic = "negating the condition there changes nothing that is observed";
    blocks.extend(each(Tone::Warning.on("Met only optimistically (*)"), &|it| {
        it.is_optimistic().then(|| optimistic.into())
    }));
    if let Some(add) = add {
        let is_missing =
            |it: &Obligation| it.status() != Status::Infeasible && !it.is_covered() && justifications.get(it).is_none();
        blocks.extend(each(Tone::Warning.on("Not covered"), &|it| is_missing(it).then(|| format!("`{}`", it.id()))));
        blocks.extend(add.blocks("Tests to add"));
    }
    for status in [Status::Infeasible, Status::Unknown] {
        blocks.extend(each(verdict_title(status), &|it| {
            it.reason().filter(|_| it.status() == status).map(ToString::to_string)
        }));
    }
    blocks.extend(each(Tone::Strong.on("Accepted"), &|it| justification(it, justifications)));

    let proof = match (analysis.is_smallest(), analysis.lower_bound()) {
        (true, _) => "proved fewest".to_owned(),
        (false, bound) => format!("not proved fewest: the lower bound is {bound}"),
    };
    let (mut outcome, suite) = match add {
        None => (verdict_counts(&totals(analysis), "obligation"), format!(" {}, {proof}.", tests.extent())),
        Some(add) => {
            let suite = if add.runs.is_empty() {
                " No test to add.".to_owned()
            } else {
                format!(" To add: {}, {proof}.", add.extent())
            };
            (coverage_sentence(Coverage::new(analysis.obligations(), justifications)), suite)
        }
    };
    outcome.push(Tone::Plain.on(suite));
    (blocks, outcome)
}

pub(super) fn totals(analysis: &ProgramAnalysis) -> Totals {
    let statuses: Vec<Status> = analysis.obligations().map(Obligation::status).collect();
    let conditions = analysis.decisions().iter().map(|it| it.conditions().len()).sum();
    let (decisions, tests) = (analysis.decisions().len(), analysis.add().unwrap_or(analysis.tests()).len());
    Totals {
        decisions,
        tests,
        proved_smallest: analysis.is_smallest().into(),
        ..Totals::of_verdicts(conditions, statuses.into_iter())
    }
}

pub(super) fn figures(analysis: &ProgramAnalysis) -> Vec<Figure> {
    let totals = totals(analysis);
    let noun = |value, noun| Figure { value, label: plural(value, noun), tone: Tone::Plain };
    let verdict = |(status, value): (Status, usize)| Figure {
        value,
        label: status.name().to_owned(),
        tone: if value > 0 { Tone::Verdict(status) } else { Tone::Plain },
    };
    let mut figures = vec![noun(totals.decisions, "decision"), noun(totals.obligations, "obligation")];
    figures.extend(verdicts(&totals).map(verdict));
    figures.push(noun(analysis.tests().len(), "test"));
    figures.extend(analysis.add().map(|add| Figure { label: "to add".to_owned(), ..noun(add.len(), "") }));
    figures
}

fn subject(decision: &DecisionAnalysis, obligation: &Obligation) -> String {
    let (name, criterion, goal) = (abridged(decision.name(), LONGEST), obligation.criterion(), obligation.goal());
    match obligation.condition().and_then(|id| decision.conditions().nth(id)) {
        Some(condition) => format!("`{name}`, {criterion}, `{}` {goal}", abridged(condition.text(), LONGEST)),
        None => format!("`{name}`, {criterion} {goal}"),
    }
}

/// A row for each decision and one for each of its conditions, unless those would say the same; a column for each goal.
fn goals(analysis: &ProgramAnalysis, tests: &Steps<'_>) -> Option<Block> {
    let mut kinds: Vec<(Criterion, Goal)> = Vec::new();
    for kind in analysis.obligations().map(|it| (it.criterion(), it.goal())) {
        kinds.extend((!kinds.contains(&kind)).then_some(kind));
    }
    let criteria: Vec<Criterion> = kinds.iter().map(|kind| kind.0).collect();
    kinds.sort_by_key(|(criterion, goal)| (criteria.iter().position(|it| it == criterion), *goal));
    let mut columns =
        vec![Column::new("line", []).numeric(), Column::new("decision", []), Column::new("condition", [])];
    columns.extend(kinds.iter().map(|(criterion, goal)| Column::new(goal.name(), []).under(criterion.name())));
    for decision in analysis.decisions() {
        let (first, is_simple) = (columns[0].cells.len(), decision.conditions().all(|it| it.text() == decision.text()));
        let whole = if is_simple { Tone::Plain } else { Tone::Faint }.on(abridged(decision.text(), LONGEST));
        let parts = decision.conditions().filter(|_| !is_simple);
        columns[2].cells.push(whole);
        columns[2].cells.extend(parts.map(|it| Tone::Plain.on(format!("  {}", abridged(it.text(), LONGEST - 2)))));
        columns[0].cells.push(Tone::Faint.on(decision.line().to_string()));
        columns[1].cells.push(Tone::Strong.on(abridged(decision.name(), LONGEST / 2)));
        let rows = columns[2].cells.len();
        columns.iter_mut().for_each(|column| column.cells.resize(rows, Span::default()));
        for obligation in decision.obligations() {
            let row = first + obligation.condition().filter(|_| !is_simple).map_or(0, |id| id + 1);
            let column = kinds.iter().position(|kind| *kind == (obligation.criterion(), obligation.goal()))?;
            columns[3 + column].cells[row] = cell(obligation, tests);
        }
    }
    let title = format!("Obligations of {}, by test.step", counted(analysis.decisions().len(), "decision"));
    table(title, columns)
}

fn cell(obligation: &Obligation, tests: &Steps<'_>) -> Span {
    let places = obligation.tests().iter().zip(obligation.steps()).map(|(test, step)| tests.place(*test, *step));
    let places = places.collect::<Vec<_>>().join(", ");
    match obligation.status() {
        Status::Feasible if !obligation.is_covered() => Tone::Warning.on("missing"),
        Status::Feasible if obligation.is_optimistic() => Tone::Warning.on(places + "*"),
        Status::Feasible => Tone::Plain.on(places),
        status => Tone::Verdict(status).on(status.name()),
    }
}
