//! One row of a program's tests, as it is read.

use super::cell::{Cell, excerpt};
use super::header::Layout;
use super::intake::Intake;
use super::problems::Spot;
use crate::ir::Number;

pub(super) struct StepRow {
    pub spot: Spot,
    pub test: String,
    /// It is the first of a list of steps, so it starts a test whatever that is called.
    pub is_first: bool,
    pub step: Option<i128>,
    pub inputs: Vec<Number>,
    /// By position in the heading.
    pub others: Vec<(usize, Number)>,
}

impl Intake<'_, '_> {
    pub(super) fn step(&mut self, spot: Spot, layout: &Layout, cells: &[Cell<'_>], inputs: usize) {
        if !self.has_columns(spot, layout, &[0]) || !self.read_cells(0, spot, layout, cells) {
            return;
        }
        let variables = self.vocabulary.decisions[0].variables();
        if let Some(at) = self.given[..inputs].iter().position(Option::is_none) {
            let complaint =
                (format!("`{}` has no value", variables[at].name()), "give each input in each step".to_owned());
            return self.problems.add(spot, layout.bindings[0].columns[at].map(|column| (column, layout)), complaint);
        }
        let mut step = None;
        if let Some(column) = layout.step {
            step = cells[column].shown().parse().ok().or_else(|| cells[column].integer().ok());
            if step.is_none() {
                let message = format!("`{}` is not the number of a step", excerpt(&cells[column].shown()));
                return self.problems.add(
                    spot,
                    Some((column, layout)),
                    (message, "count from 1, or from 0".to_owned()),
                );
            }
        }
        let others =
            self.given.iter().enumerate().skip(inputs).filter_map(|(at, value)| Some((at, (*value)?))).collect();
        let test = layout.name.map(|column| cells[column].shown().into_owned()).unwrap_or_default();
        let inputs = self.given[..inputs].iter().flatten().copied().collect();
        self.steps.push(StepRow { spot, test, is_first: false, step, inputs, others });
    }
}
