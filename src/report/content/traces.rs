//! Tests of a model, simulated so that a report can show their values at each step.

use crate::analysis::decision::Options;
use crate::analysis::program::{Run, observed};
use crate::ir::program::{Program, Sequence};
use crate::ir::{Value, VarId, Variable};
use crate::support::error::Error;

pub(crate) struct Traces<'p> {
    pub program: &'p Program,
    /// One for each test.
    pub runs: Vec<Run>,
    /// The outputs, and then the other variables that are observed.
    pub shown: Vec<VarId>,
    /// What comes before the number of a test that has no name.
    prefix: &'static str,
}

impl<'p> Traces<'p> {
    /// Fails if a test is not valid, or the options observe a variable that does not exist.
    pub(crate) fn new(program: &'p Program, tests: &[Sequence], options: &Options) -> Result<Self, Error> {
        let mut shown = program.0.outputs.clone();
        for id in observed(&program.0, options.observed.as_deref())? {
            if !shown.contains(&id) && !program.0.inputs.contains(&id) {
                shown.push(id);
            }
        }
        let runs = tests.iter().map(|test| program.simulate(test)).collect::<Result<_, _>>()?;
        Ok(Self { program, runs, shown, prefix: "" })
    }

    /// Names the tests `new 1`, `new 2` and so on, to tell them from those that the user gave.
    pub(crate) fn added(self) -> Self {
        Self { prefix: "new ", ..self }
    }

    pub(crate) fn name(&self, test: usize) -> String {
        self.runs[test].test.name().map_or_else(|| format!("{}{}", self.prefix, test + 1), str::to_owned)
    }

    pub(crate) fn value(&self, test: usize, step: usize, id: VarId) -> (&'p Variable, Value) {
        let variable = self.program.0.model.variable(id);
        (variable, variable.0.value_of(self.runs[test].values[step][id.index()]))
    }

    /// Every step of every test, as the test's position and the step's.
    pub(crate) fn steps(&self) -> impl Iterator<Item = (usize, usize)> {
        self.runs.iter().enumerate().flat_map(|(test, run)| (0..run.test.len()).map(move |step| (test, step)))
    }

    /// The properties that the tests make false.
    pub(crate) fn violations(&self) -> impl Iterator<Item = Violation<'_>> {
        let runs = self.runs.iter().enumerate();
        runs.flat_map(|(test, run)| run.violations().map(move |(property, step)| Violation { property, test, step }))
    }
}

#[derive(serde::Serialize)]
pub(crate) struct Violation<'a> {
    pub property: &'a str,
    pub test: usize,
    pub step: usize,
}

/// What a reader should know about how the model was read.
pub(crate) fn notes(program: &Program) -> Vec<String> {
    let mut notes = Vec::new();
    if program.0.has_reals() {
        notes.push("a `real` is computed as an exact fraction, and shown rounded to `f64`".to_owned());
    }
    if let Some(other) = &program.0.model.other_main {
        let name = program.name();
        notes.push(format!(
            "`{name}` is taken for the main node, where JKind or Kind 2 would take `{other}`; mark one with `--%MAIN`"
        ));
    }
    notes
}
