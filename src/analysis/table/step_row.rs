//! One row of a program's tests, before the rows are grouped into tests.

use super::problems::RowPosition;
use crate::ir::Number;

pub(super) struct StepRow {
    pub position: RowPosition,
    /// The name of its test, which may be empty.
    pub test: String,
    /// Whether it is the first of a list of steps in JSON, and so starts a test whatever that is called.
    pub is_first: bool,
    /// Its number, if the table has a column for that.
    pub step: Option<i128>,
    pub inputs: Vec<Number>,
    /// The expected values and start values that it gives, each paired with its variable's position in the heading.
    pub others: Vec<(usize, Number)>,
}
