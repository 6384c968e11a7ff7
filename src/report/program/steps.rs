//! Tests of several steps, as tables.

use crate::analysis::decision::Options;
use crate::analysis::program::{Run, observed};
use crate::ir::program::{Program, Sequence};
use crate::ir::{Type, Value, VarId, Variable};
use crate::report::document::{Block, Column, Tone, counted};
use crate::report::sheet::{remarks, table, truth};
use crate::support::error::Error;

/// Some tests with the values that they give.
pub(super) struct Steps<'p> {
    pub program: &'p Program,
    pub runs: Vec<Run>,
    /// The outputs, and then the other variables that are observed.
    pub shown: Vec<VarId>,
    /// What comes before the number of a test that has no name.
    prefix: &'static str,
}

impl<'p> Steps<'p> {
    pub(super) fn new(program: &'p Program, tests: &[Sequence], options: &Options) -> Result<Self, Error> {
        let mut shown = program.0.outputs.clone();
        for id in observed(&program.0, options.observed.as_deref())? {
            shown.extend((!shown.contains(&id) && !program.0.inputs.contains(&id)).then_some(id));
        }
        let runs = tests.iter().map(|test| program.simulate(test)).collect::<Result<_, _>>()?;
        Ok(Self { program, runs, shown, prefix: "" })
    }

    /// They come on top of tests that were given.
    pub(super) fn added(self) -> Self {
        Self { prefix: "new ", ..self }
    }

    pub(super) fn name(&self, test: usize) -> String {
        self.runs[test].test.name().map_or_else(|| format!("{}{}", self.prefix, test + 1), str::to_owned)
    }

    /// A test and its step, for people, who count from 1.
    pub(super) fn place(&self, test: usize, step: usize) -> String {
        format!("{}.{}", self.name(test), step + 1)
    }

    /// Such as "3 tests of 7 steps in all".
    pub(super) fn extent(&self) -> String {
        let (tests, steps) = (counted(self.runs.len(), "test"), counted(self.rows().count(), "step"));
        format!("{tests} of {steps}{}", if self.runs.len() > 1 { " in all" } else { "" })
    }

    pub(super) fn value(&self, test: usize, step: usize, id: VarId) -> (&'p Variable, Value) {
        let variable = self.program.0.model.variable(id);
        (variable, variable.0.value_of(self.runs[test].values[step][id.index()]))
    }

    fn rows(&self) -> impl Iterator<Item = (usize, usize)> {
        self.runs.iter().enumerate().flat_map(|(test, run)| (0..run.test.len()).map(move |step| (test, step)))
    }

    pub(super) fn blocks(&self, title: &str) -> Vec<Block> {
        let names =
            self.rows().map(|(test, step)| Tone::Strong.on(if step == 0 { self.name(test) } else { String::new() }));
        let numbers = self.rows().map(|(_, step)| Tone::Plain.on((step + 1).to_string()));
        let mut columns = vec![Column::new("test", names).numeric(), Column::new("step", numbers).numeric()];
        let machine = &*self.program.0;
        for &id in machine.inputs.iter().chain(&self.shown) {
            let cells = self.rows().map(|(test, step)| match self.value(test, step, id) {
                (_, Value::Bool(value)) => Tone::Plain.on(truth(Some(value))),
                (variable, value) => Tone::Plain.on(variable.spell(value)),
            });
            let variable = machine.model.variable(id);
            let group =
                [(&machine.inputs, "inputs"), (&machine.outputs, "outputs")].into_iter().find(|it| it.0.contains(&id));
            let column = Column::new(variable.name(), cells).under(group.map_or("observed", |it| it.1));
            columns.push(if matches!(variable.ty(), Type::Bool | Type::Enum(_)) { column } else { column.numeric() });
        }
        let starts = self.runs.iter().enumerate().filter(|(_, run)| !run.test.start.is_empty()).map(|(test, run)| {
            let values = run.test.start().map(|(cell, value)| format!("`{} = {}`", cell.name(), cell.spell(value)));
            (self.name(test), values.collect::<Vec<_>>().join(", "))
        });
        table(title, columns).into_iter().chain(remarks(Tone::Strong.on("Start values, by test"), starts)).collect()
    }
}

/// A row for each step, in the form that is read back. Start values stand in a test's first row.
pub(super) fn csv(tests: &Steps<'_>, add: Option<&Steps<'_>>) -> String {
    let (machine, all) = (&*tests.program.0, || std::iter::once(tests).chain(add));
    let ids = || machine.inputs.iter().chain(&tests.shown);
    let mut cells: Vec<&str> = Vec::new();
    for (cell, _) in all().flat_map(|it| &it.runs).flat_map(|run| &run.test.start) {
        cells.extend((!cells.contains(&cell.name())).then_some(cell.name()));
    }
    let names = ids().map(|id| machine.model.variable(*id).name());
    let mut rows: Vec<Vec<String>> =
        vec![["test", "step"].into_iter().chain(names).chain(cells.clone()).map(str::to_owned).collect()];
    let mut taken = hashbrown::HashSet::new();
    for (steps, test) in all().flat_map(|steps| (0..steps.runs.len()).map(move |test| (steps, test))) {
        // Two tests of one name would be read back as one.
        let numbered = (2..).map(|number: usize| format!("{} ({number})", steps.name(test)));
        let name = std::iter::once(steps.name(test)).chain(numbered).find(|name| taken.insert(name.clone()));
        for step in 0..steps.runs[test].test.len() {
            let values = ids().map(|id| Some(steps.value(test, step, *id)));
            let start = |cell: &&str| steps.runs[test].test.start().find(|it| step == 0 && it.0.name() == *cell);
            let values = values.chain(cells.iter().map(start)).map(|it| it.map(|(it, value)| it.spell(value)));
            rows.push(
                [name.clone(), Some((step + 1).to_string())]
                    .into_iter()
                    .chain(values)
                    .map(Option::unwrap_or_default)
                    .collect(),
            );
        }
    }
    String::from_utf8(crate::report::csv::rows(rows)).expect("every cell is text")
}
