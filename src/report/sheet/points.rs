//! The DNF, and the tables that say which tests meet the obligations on its terms.

use super::goals::cell;
use super::{Sheet, numbers, remarks, table};
use crate::analysis::decision::{Obligation, Status};
use crate::criteria::Goal;
use crate::ir::Product;
use crate::report::document::{Block, Column, Span, Tone};

impl Sheet<'_> {
    pub(super) fn dnf(&self) -> Option<Block> {
        let dnf = self.shape.dnf.as_ref()?;
        let spell = |product: &Product| product.text_over(|id| self.label(Some(id.index())).to_owned());
        let terms = dnf.iter().map(|product| (format!("term {}", product.index + 1), format!("`{}`", spell(&product))));
        remarks(Tone::Strong.on("DNF"), terms.chain(dnf.0.is_empty().then(|| (String::new(), "`false`".to_owned()))))
    }

    /// A table for each criterion on the DNF, with a row for each kind of point and a column for each condition that
    /// is outside some term. `noun` is what the tests are called.
    pub(super) fn points(&self, obligations: &[Obligation], noun: &str) -> Vec<Block> {
        let runs = obligations.chunk_by(|left, right| left.criterion() == right.criterion());
        runs.filter(|run| run[0].term().is_some()).filter_map(|run| self.points_of(run, noun)).collect()
    }

    fn points_of(&self, run: &[Obligation], noun: &str) -> Option<Block> {
        let rows: Vec<&[Obligation]> =
            run.chunk_by(|a, b| (a.term(), a.condition()) == (b.term(), b.condition())).collect();
        let column = |heading: &str, cell: &dyn Fn(&[Obligation]) -> Option<Span>| {
            let cells: Vec<Option<Span>> = rows.iter().map(|row| cell(row)).collect();
            let is_used = cells.iter().any(Option::is_some);
            is_used.then(|| Column::new(heading, cells.into_iter().map(Option::unwrap_or_default)))
        };
        let alone = |row: &[Obligation], is_pair: bool| {
            let found = row.iter().find(|it| it.outside().is_none() && (it.goal() == Goal::Pair) == is_pair);
            found.map(|it| cell(it, it.tests()))
        };
        let term = |row: &[Obligation]| row[0].term().filter(|_| row[0].condition().is_none());
        let mut columns = vec![
            column("term", &|row| Some(Tone::Plain.on((term(row)? + 1).to_string()))).map(Column::numeric),
            column("point", &|row| Some(Tone::Plain.on(self.point_name(&row[0])))),
            column("any", &|row| alone(row, false)),
            column("pair", &|row| alone(row, true)),
        ];
        columns.extend(
            self.labels.names.iter().enumerate().map(|(id, label)| {
                column(label, &|row| both_values(row, id)).map(|column| column.under("as true/false"))
            }),
        );
        let criterion = run[0].criterion();
        let marks =
            [(Some(Status::Infeasible), "x infeasible"), (Some(Status::Unknown), "? unknown"), (None, "o missing")];
        let gap = |it: &Obligation| Some(it.status()).filter(|status| *status != Status::Feasible);
        let gaps = || run.iter().filter(|it| it.outside().is_some() && !it.is_covered());
        let legend = marks.iter().filter(|(status, _)| gaps().any(|it| gap(it) == *status));
        let legend: String = legend.map(|(_, meaning)| format!("; {meaning}")).collect();
        table(format!("Points of {criterion}, by {noun} number{legend}"), columns.into_iter().flatten().collect())
    }

    /// Such as `utp` or `nfp of !b`.
    fn point_name(&self, obligation: &Obligation) -> String {
        let Some((id, value)) = obligation.literal() else { return obligation.goal().to_string() };
        format!("{} of {}{}", obligation.goal(), if value { "" } else { "!" }, self.label(Some(id)))
    }

    /// What a remark calls an obligation on a term.
    pub(super) fn point_subject(&self, obligation: &Obligation) -> Option<String> {
        let outside = obligation.outside().map(|(id, value)| format!(", {} {value}", self.label(Some(id))));
        Some(format!("term {} {}{}", obligation.term()? + 1, self.point_name(obligation), outside.unwrap_or_default()))
    }
}

/// The tests in which an outside condition is true and false, if the row asks for either.
fn both_values(row: &[Obligation], id: usize) -> Option<Span> {
    let sides = [true, false].map(|value| row.iter().find(|it| it.outside() == Some((id, value))));
    let worst = sides.into_iter().flatten().min_by_key(|it| (it.is_covered(), it.status() == Status::Infeasible))?;
    let marks = sides.map(|side| match side.map(|it| (it.status(), it.tests())) {
        None => "-".to_owned(),
        Some((Status::Infeasible, _)) => "x".to_owned(),
        Some((Status::Unknown, _)) => "?".to_owned(),
        Some((Status::Feasible, [])) => "o".to_owned(),
        Some((Status::Feasible, tests)) => numbers(tests),
    });
    Some(cell(worst, &[]).tone.on(marks.join("/")))
}
