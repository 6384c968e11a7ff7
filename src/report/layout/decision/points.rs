//! The tables that say which tests meet MUMCUT's obligations on the terms of a decision's DNF.
//!
//! A *point* is a kind of test. At a unique true point (`utp`) of a term, that term is true and no other is. At a near
//! false point (`nfp`) of one of its literals, only that literal of the term is false, and so is the decision. Some
//! obligations also ask that a condition outside the term be true, or false, at such a point.

use crate::analysis::decision::{Obligation, Status};
use crate::analysis::view::DecisionView;
use crate::criteria::Goal;
use crate::report::layout::document::{Block, Column, Span, Tone, table};
use crate::report::layout::labels::Labels;
use crate::report::layout::obligations::cell;

/// A table for each criterion on the DNF, with a row for each point and a column for each condition outside some term.
pub(super) fn tables(decision: &DecisionView<'_>, labels: &Labels<'_>) -> Vec<Block> {
    let by_criterion = decision.obligations.chunk_by(|one, next| one.criterion() == next.criterion());
    by_criterion.filter(|all| all[0].term().is_some()).filter_map(|all| points(decision, labels, all)).collect()
}

/// The table for the obligations of one criterion.
fn points(decision: &DecisionView<'_>, labels: &Labels<'_>, obligations: &[Obligation]) -> Option<Block> {
    let rows: Vec<&[Obligation]> =
        obligations.chunk_by(|a, b| (a.term(), a.condition()) == (b.term(), b.condition())).collect();
    // A column is left out if no row has a cell in it.
    let column = |heading: &str, cell_of: &dyn Fn(&[Obligation]) -> Option<Span>| {
        let cells: Vec<Option<Span>> = rows.iter().map(|row| cell_of(row)).collect();
        let is_used = cells.iter().any(Option::is_some);
        is_used.then(|| Column::new(heading, cells.into_iter().map(Option::unwrap_or_default)))
    };
    let unconstrained = |row: &[Obligation], is_pair: bool| {
        let found = row.iter().find(|it| it.outside().is_none() && (it.goal() == Goal::Pair) == is_pair);
        found.map(|it| cell(decision, it, it.tests()))
    };
    let term = |row: &[Obligation]| row[0].term().filter(|_| row[0].condition().is_none());
    let mut columns = Vec::new();
    columns.extend(column("term", &|row| Some(Tone::Plain.on((term(row)? + 1).to_string()))).map(Column::numeric));
    columns.extend(column("point", &|row| Some(Tone::Plain.on(labels.point_name(&row[0])))));
    columns.extend(column("any", &|row| unconstrained(row, false)));
    columns.extend(column("pair", &|row| unconstrained(row, true)));
    for (id, label) in labels.names.iter().enumerate() {
        columns
            .extend(column(label, &|row| both_values(decision, row, id)).map(|column| column.under("as true/false")));
    }

    let noun = if decision.is_measured { "row" } else { "test" };
    let mut title = format!("Points of {}, by {noun} number", obligations[0].criterion());
    for (status, meaning) in
        [(Status::Infeasible, "infeasible"), (Status::Unknown, "unknown"), (Status::Feasible, "missing")]
    {
        if obligations.iter().any(|it| it.outside().is_some() && !it.is_covered() && it.status() == status) {
            title += &format!("; {} {meaning}", mark(status));
        }
    }
    table(title, columns)
}

/// What stands in place of a test for an obligation of this status that no test meets.
fn mark(status: Status) -> &'static str {
    match status {
        Status::Infeasible => "x",
        Status::Unknown => "?",
        Status::Feasible => "o",
    }
}

/// The tests in which an outside condition is true and false, such as `3/x`, if the row asks for either.
fn both_values(decision: &DecisionView<'_>, row: &[Obligation], id: usize) -> Option<Span> {
    let sides = [true, false].map(|value| row.iter().find(|it| it.outside() == Some((id, value))));
    let worst = sides.into_iter().flatten().min_by_key(|it| (it.is_covered(), it.status() == Status::Infeasible))?;
    let texts = sides.map(|side| match side {
        None => "-".to_owned(),
        Some(it) if it.tests().is_empty() => mark(it.status()).to_owned(),
        Some(it) => decision.tests.list(it.tests(), &[]),
    });
    Some(cell(decision, worst, &[]).tone.on(texts.join("/")))
}
