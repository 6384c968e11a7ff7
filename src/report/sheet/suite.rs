//! The table of tests.

use hashbrown::{HashMap, HashSet};
use unicode_width::UnicodeWidthStr;

use super::{Sheet, number_column, outcome_column, table};
use crate::analysis::decision::{Condition, Obligation, Test};
use crate::ir::{Number, Origin, Type};
use crate::report::document::{Block, Column, Span, Tone};

/// Inputs whose columns would be wider than this are listed by name instead.
const WIDEST_INPUTS: usize = 100;

impl Sheet<'_> {
    /// A condition's value is stressed in the tests that `obligations` cite for it.
    pub(super) fn tests(&self, title: String, tests: &[Test], obligations: &[Obligation]) -> Option<Block> {
        let cited = obligations.iter().flat_map(|it| it.tests().iter().map(|test| (*test, it.condition())));
        let cited: HashSet<_> = cited.collect();
        let values =
            self.value_columns(tests.iter().map(Test::conditions), |test, id| cited.contains(&(test, Some(id))));

        let variables = self.shape.decision.variables();
        let mut inputs: Vec<usize> =
            (0..variables.len()).filter(|it| variables[*it].origin() != Origin::Macro).collect();
        let least_width: usize = inputs.iter().map(|it| variables[*it].name().width().max("false".len()) + 2).sum();
        if self.labels.are_own_names || self.is_wide() || least_width > WIDEST_INPUTS {
            let echoes = self.echoes(tests);
            inputs.retain(|input| !echoes.contains(input));
        }
        let columns: Vec<Column> = inputs.into_iter().map(|input| self.input_column(input, tests)).collect();

        let mut all = vec![number_column("test", tests.len())];
        let outcome = outcome_column(tests.iter().map(Test::outcome));
        if columns.iter().map(|column| width(column) + 2).sum::<usize>() <= WIDEST_INPUTS {
            all.extend(columns.into_iter().chain(values).chain([outcome]));
        } else {
            all.extend(values.into_iter().chain([outcome, listed(&columns, tests.len())]));
        }
        table(title, all)
    }

    /// The Boolean inputs that are a condition, and whose column would say just what that condition's does.
    fn echoes(&self, tests: &[Test]) -> HashSet<usize> {
        let mut first_with_text = HashMap::new();
        for condition in Condition::all(self.shape) {
            first_with_text.entry(condition.text()).or_insert(condition.id());
        }
        let variables = self.shape.decision.variables().iter().enumerate();
        let flags = variables.filter(|(_, variable)| *variable.ty() == Type::Bool);
        let echoes = flags.filter(|&(input, variable)| {
            let shown = |test: &Test| test.read[input].then(|| test.inputs[input] != Number::Int(0));
            let id = first_with_text.get(variable.name());
            id.is_some_and(|id| tests.iter().all(|test| shown(test) == test.trace.facts[*id].shown()))
        });
        echoes.map(|(input, _)| input).collect()
    }

    fn input_column(&self, input: usize, tests: &[Test]) -> Column {
        let cell = |test: &Test| match test.read[input] {
            true => Tone::Plain.on(self.speller.spell(input, test.inputs[input])),
            false => Tone::Faint.on("-"),
        };
        let column = Column::new(self.shape.decision.variables()[input].name(), tests.iter().map(cell)).under("inputs");
        let is_number = |cell: &Span| cell.text.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit());
        let is_numeric = column.cells.iter().all(is_number) && column.cells.iter().any(|it| it.tone != Tone::Faint);
        Column { is_numeric, ..column }
    }
}

fn width(column: &Column) -> usize {
    column.cells.iter().map(|cell| cell.text.width()).fold(column.heading.width(), usize::max)
}

/// One column that names the inputs that each test reads.
fn listed(columns: &[Column], rows: usize) -> Column {
    let cell = |row: usize| {
        let read = columns.iter().filter(|column| column.cells[row].tone != Tone::Faint);
        let assignments: Vec<_> =
            read.map(|column| format!("{} = {}", column.heading, column.cells[row].text)).collect();
        Tone::Plain.on(assignments.join(", "))
    };
    Column::new("inputs", (0..rows).map(cell))
}
