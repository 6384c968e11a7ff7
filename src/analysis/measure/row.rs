//! A row that was measured, as results show it.

use std::fmt;

use super::Measurement;
use super::classes::Signature;
use crate::ir::{Origin, Value, Variable};

/// One of the rows of a [`Measurement`].
#[derive(Clone, Copy)]
pub struct Row<'m> {
    pub(super) measurement: &'m Measurement,
    pub(super) index: usize,
}

impl<'m> Row<'m> {
    /// Its number, counted from 0 in the order in which the rows were added.
    pub fn index(self) -> usize {
        self.index
    }

    /// Its line in a text file or its row in a spreadsheet, counted from 1, if it was read from one.
    pub fn line(self) -> Option<usize> {
        Some(self.measurement.store.provenance(self.index).line as usize).filter(|line| *line > 0)
    }

    /// What the `test` column of its file calls it.
    pub fn name(self) -> Option<&'m str> {
        Some(self.measurement.store.provenance(self.index).name).filter(|name| !name.is_empty())
    }

    /// The outcome that its file expects.
    pub fn expected(self) -> Option<bool> {
        self.measurement.store.provenance(self.index).expected
    }

    /// Each input with its value, in the order of [`Decision::variables`](crate::Decision::variables). One that was
    /// left out has a value that satisfies the assumptions. A row that was added as a vector has none.
    pub fn inputs(self) -> impl Iterator<Item = (&'m Variable, Value)> {
        let store = &self.measurement.store;
        self.variables().map(move |(at, variable)| (variable, variable.0.value_of(store.input(self.index, at))))
    }

    /// The inputs that were left out.
    pub fn unread(self) -> impl Iterator<Item = &'m Variable> {
        let store = &self.measurement.store;
        self.variables().filter(move |(at, _)| store.is_left_out(self.index, *at)).map(|(_, variable)| variable)
    }

    /// The value of each condition, or `None` where it is skipped.
    pub fn conditions(self) -> impl ExactSizeIterator<Item = Option<bool>> {
        let signature = self.signature();
        (0..self.measurement.shape.conditions.len()).map(move |condition| signature.shown(condition))
    }

    /// The value of the decision.
    pub fn outcome(self) -> bool {
        self.signature().outcome()
    }

    /// Whether the other rows cover as much without this one. Two redundant rows may stand in for each other, so
    /// dropping both can lose coverage: [`Measurement::subset`] says what is safe to keep.
    pub fn is_redundant(self) -> bool {
        self.measurement.essential.binary_search(&self.index).is_err()
    }

    /// The row as a test. Only the inputs that were given count as read.
    pub(crate) fn to_test(self) -> Option<crate::analysis::decision::Test> {
        let Measurement { shape, store, .. } = self.measurement;
        let (variables, has_inputs) = (0..shape.data().variables.len(), self.has_inputs());
        let input = |at| if has_inputs { store.input(self.index, at) } else { crate::ir::Number::Int(0) };
        Some(crate::analysis::decision::Test {
            decision: shape.decision.clone(),
            inputs: variables.clone().map(input).collect(),
            trace: self.signature().trace(shape)?,
            read: variables.map(|at| has_inputs && !store.is_left_out(self.index, at)).collect(),
        })
    }

    pub(crate) fn has_inputs(self) -> bool {
        self.measurement.store.entries[self.index].has_inputs
    }

    fn signature(self) -> Signature<'m> {
        self.measurement.classes.signature(self.measurement.store.entries[self.index].class as usize)
    }

    fn variables(self) -> impl Iterator<Item = (usize, &'m Variable)> {
        let variables = if self.has_inputs() { self.measurement.decision().variables() } else { &[] };
        variables.iter().enumerate().filter(|(_, variable)| variable.origin() != Origin::Macro)
    }
}

impl fmt::Debug for Row<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let conditions: Vec<_> = self.conditions().collect();
        f.debug_struct("Row").field("index", &self.index).field("conditions", &conditions).finish_non_exhaustive()
    }
}
