//! The table that says which tests meet each obligation.

use hashbrown::HashMap;

use super::{Sheet, numbers, table};
use crate::analysis::decision::{Obligation, Status};
use crate::criteria::{Criterion, Goal};
use crate::report::document::{Block, Column, Span, Tone};

impl Sheet<'_> {
    /// A row for each condition, and a column for each goal. Obligations on the DNF have tables of their own.
    pub(super) fn goals(&self, obligations: &[Obligation]) -> Option<Block> {
        let obligations: Vec<&Obligation> = obligations.iter().filter(|it| !it.criterion().needs_dnf()).collect();
        let mut rows: Vec<Option<usize>> = (0..self.verdicts.len()).map(Some).collect();
        rows.extend(obligations.iter().any(|it| it.condition().is_none()).then_some(None));
        let mut columns = self.condition_columns(&rows);
        let mut are_all_pairs = true;
        for run in obligations.chunk_by(|left, right| left.criterion() == right.criterion()) {
            let criterion = run[0].criterion();
            are_all_pairs &= has_pairs(criterion);
            let by_place: HashMap<_, _> = run.iter().map(|it| ((it.condition(), it.goal()), it)).collect();
            let column = |heading: Goal, goal: Goal, cell: &dyn Fn(&Obligation) -> Span| {
                let cells = rows.iter().map(|row| by_place.get(&(*row, goal)).map(|it| cell(it)).unwrap_or_default());
                Column::new(heading.name(), cells).under(criterion.name())
            };
            let mut goals: Vec<Goal> = run.iter().map(|it| it.goal()).collect();
            goals.sort_unstable();
            goals.dedup();
            if goals == [Goal::Pair] {
                // Spread over two columns, a pair reads as masking's two goals do.
                columns.push(column(Goal::True, Goal::Pair, &|it| cell(it, it.tests().get(..1).unwrap_or_default())));
                columns.push(column(Goal::False, Goal::Pair, &|it| cell(it, it.tests().get(1..).unwrap_or_default())));
            } else {
                columns.extend(goals.into_iter().map(|goal| column(goal, goal, &|it| cell(it, it.tests()))));
            }
        }
        let title = if are_all_pairs { "Independence pairs, by test number" } else { "Obligations, by test number" };
        table(title, columns).filter(|_| !obligations.is_empty())
    }
}

fn has_pairs(criterion: Criterion) -> bool {
    matches!(
        criterion,
        Criterion::Masking | Criterion::UniqueCause | Criterion::UniqueCauseMasking | Criterion::Cacc | Criterion::Racc
    )
}

pub(super) fn cell(obligation: &Obligation, tests: &[usize]) -> Span {
    match (obligation.status(), obligation.nearest()) {
        (Status::Feasible, _) if !obligation.is_covered() => Tone::Warning.on("missing"),
        (Status::Feasible, None) => Tone::Plain.on(numbers(tests)),
        (Status::Feasible, Some(steps)) => Tone::Plain.on(format!("{} ({steps} apart)", numbers(tests))),
        (status, _) => Tone::Verdict(status).on(status.name()),
    }
}
