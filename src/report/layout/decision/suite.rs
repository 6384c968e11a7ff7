//! The table of a lone decision's tests: their inputs, the conditions' values and the outcome.

use hashbrown::{HashMap, HashSet};
use unicode_width::UnicodeWidthStr;

use super::parts::{DecisionLayout, outcome_column};
use crate::analysis::decision::{Condition, Obligation, Test};
use crate::ir::{Number, Origin, Shape, Type};
use crate::report::layout::document::{Block, Column, Span, Table, Tone};

/// Inputs whose columns would be wider than this are listed by name in one column.
const WIDEST_INPUTS: usize = 100;

/// The cells that obligations rely on, each as a row of the table and a condition.
pub(super) type Citations = HashSet<(usize, usize)>;

/// `row_of` gives the row in which a test stands.
pub(super) fn citations(obligations: &[Obligation], row_of: impl Fn(usize) -> usize) -> Citations {
    let mut cited = Citations::new();
    for obligation in obligations {
        if let Some(condition) = obligation.condition() {
            cited.extend(obligation.tests().iter().map(|test| (row_of(*test), condition)));
        }
    }
    cited
}

/// A table in which no value is stressed.
pub(super) fn plain_table(layout: &DecisionLayout<'_>, title: &str, tests: &[Test]) -> Option<Block> {
    table(layout, title, tests, &Citations::new()).map(Block::Table)
}

/// The first column numbers the tests, and the cited values are stressed. Without tests there is no table.
pub(super) fn table(layout: &DecisionLayout<'_>, title: &str, tests: &[Test], cited: &Citations) -> Option<Table> {
    if tests.is_empty() {
        return None;
    }
    let variables = layout.shape.decision.variables();
    let mut inputs: Vec<usize> = (0..variables.len()).filter(|it| variables[*it].origin() != Origin::Macro).collect();
    let least_width: usize = inputs.iter().map(|it| variables[*it].name().width().max("false".len()) + 2).sum();
    if layout.labels.are_own_names || layout.is_wide() || least_width > WIDEST_INPUTS {
        let repeated = repeated_by_conditions(layout.shape, tests);
        inputs.retain(|input| !repeated.contains(input));
    }
    let inputs: Vec<Column> = inputs.into_iter().map(|input| input_column(layout, input, tests)).collect();
    let values = layout.value_columns(tests.iter().map(Test::conditions), |test, id| cited.contains(&(test, id)));
    let outcome = outcome_column(tests.iter().map(Test::outcome));

    let mut columns = vec![Column::numbering("test", tests.len())];
    if inputs.iter().map(|column| width(column) + 2).sum::<usize>() <= WIDEST_INPUTS {
        columns.extend(inputs);
        columns.extend(values);
        columns.push(outcome);
    } else {
        columns.extend(values);
        columns.extend([outcome, merged(&inputs, tests.len())]);
    }
    Some(Table::new(title, columns))
}

/// The Boolean inputs that are a condition, and whose column would say just what that condition's does.
fn repeated_by_conditions(shape: &Shape, tests: &[Test]) -> HashSet<usize> {
    let mut first_with_text = HashMap::new();
    for condition in Condition::all(shape) {
        first_with_text.entry(condition.text()).or_insert(condition.id());
    }
    let mut repeated = HashSet::new();
    for (input, variable) in shape.decision.variables().iter().enumerate() {
        let shown = |test: &Test| test.read[input].then(|| test.inputs[input] != Number::Int(0));
        if *variable.ty() == Type::Bool
            && let Some(&id) = first_with_text.get(variable.name())
            && tests.iter().all(|test| shown(test) == test.trace.facts[id].shown())
        {
            repeated.insert(input);
        }
    }
    repeated
}

/// The values of one input, with a faint dash where a test does not read it.
fn input_column(layout: &DecisionLayout<'_>, input: usize, tests: &[Test]) -> Column {
    let cell = |test: &Test| {
        if test.read[input] {
            Tone::Plain.on(layout.speller.spell(input, test.inputs[input]))
        } else {
            Tone::Faint.on("-")
        }
    };
    let column = Column::new(layout.shape.decision.variables()[input].name(), tests.iter().map(cell)).under("inputs");
    let is_number = |cell: &Span| cell.text.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit());
    let is_numeric = column.cells.iter().all(is_number) && column.cells.iter().any(|it| it.tone != Tone::Faint);
    Column { is_numeric, ..column }
}

fn width(column: &Column) -> usize {
    column.cells.iter().map(|cell| cell.text.width()).fold(column.heading.width(), usize::max)
}

/// Merges the columns of inputs into one, with cells such as `x = 3, ready = true` that leave out unread inputs.
fn merged(columns: &[Column], rows: usize) -> Column {
    let cell = |row: usize| {
        let read = columns.iter().filter(|column| column.cells[row].tone != Tone::Faint);
        let assignments: Vec<_> =
            read.map(|column| format!("{} = {}", column.heading, column.cells[row].text)).collect();
        Tone::Plain.on(assignments.join(", "))
    };
    Column::new("inputs", (0..rows).map(cell))
}
