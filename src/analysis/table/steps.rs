//! Reads the tests of a program from a table with a row for each step, runs them, and compares the values that the
//! table expects.

use std::io::Read;
use std::sync::Arc;

use hashbrown::HashMap;

use super::format;
use super::intake::Intake;
use super::problem::problem;
use super::problems::Problems;
use super::step_row::StepRow;
use crate::ir::program::{Machine, Program, Purpose, Sequence, Simulator};
use crate::ir::{Decision, DecisionData, DecisionKind, Logic, Number, Terms, VarId};
use crate::support::error::Error;

/// What [`Program::read_tests`] found in a file.
#[derive(Clone, Debug)]
pub struct TestFile {
    tests: Vec<Sequence>,
    notes: Vec<String>,
    mismatches: Vec<String>,
}

impl TestFile {
    /// The tests, in the order of their first rows. Each runs to its end.
    pub fn tests(&self) -> &[Sequence] {
        &self.tests
    }

    /// A remark on each thing that was passed over, such as a title or a column that is no variable.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// A sentence on each value that the file expects and the program does not give, with its row.
    pub fn mismatches(&self) -> &[String] {
        &self.mismatches
    }
}

impl Program {
    /// Reads a file of tests, in any form that [`read_tests`](super::read_tests) takes. A row is a step, with a column
    /// for each input. A `test` column says which test it belongs to, and a `step` column where; without them the file
    /// is one test. A column for an output or a local holds expected values, and one such as `pre x` a start value.
    ///
    /// ```
    /// let text = "node sum(x: int) returns (total: int); let total = x + (0 -> pre total); tel";
    /// let program = mcdc::program::Lustre::new("sum.lus", text).parse()?;
    /// let file = program.read_tests("t.csv", "test,step,x,total\nA,1,3,3\nA,2,4,7\nB,1,5,6\n".as_bytes())?;
    /// assert_eq!((file.tests().len(), file.mismatches().len()), (2, 1));
    /// # Ok::<(), mcdc::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The file cannot be read or lacks an input, its steps have a gap, or a step is not valid.
    pub fn read_tests(&self, name: &str, mut input: impl Read) -> Result<TestFile, Error> {
        let machine = &*self.0;
        // After the inputs come all variables but the state cells that have a fixed initial value.
        let has_column = |id: &VarId| !matches!(machine.model.purpose(*id), Purpose::Input | Purpose::State(Some(_)));
        let ids: Vec<VarId> = machine.inputs.iter().copied().chain(machine.model.ids().filter(has_column)).collect();
        let heading = heading(machine, &ids);
        let mut intake = Intake::of_steps(name, &heading, machine.inputs.len());
        format::read(name, &mut input, &mut intake)?;
        let mut tests = Vec::new();
        let mut mismatches = Vec::new();
        let mut first_rounded = None;
        // Rows that were refused would show as gaps.
        let rows = if intake.problems.is_empty() { std::mem::take(&mut intake.steps) } else { Vec::new() };
        for Group { name, rows } in group(rows, &mut intake.problems) {
            let mut test = Sequence { name, ..Sequence::default() };
            let given = rows[0].others.iter().filter(|(at, _)| machine.model.is_cell(ids[*at]));
            test.start = given.map(|(at, value)| (machine.model.variable(ids[*at]).clone(), *value)).collect();
            test.steps = rows.iter().map(|row| row.inputs.clone()).collect();
            // A recording of compiled code has the values that floats give, so those are accepted too, with a note.
            let mut rounding = machine.has_reals().then(|| Simulator::rounding(machine));
            rounding.take_if(|it| it.restart(&test.start).is_err());
            let compare = |step: usize, simulator: &Simulator<'_>| {
                rounding.take_if(|it| it.step(&rows[step].inputs).is_err());
                for &(at, expected) in &rows[step].others {
                    let variable = machine.model.variable(ids[at]);
                    let actual = simulator.value(ids[at]);
                    if agree(expected, actual) {
                        continue;
                    }
                    if rounding.as_ref().is_some_and(|it| agree(expected, it.value(ids[at]))) {
                        first_rounded
                            .get_or_insert_with(|| intake.problems.place(rows[step].position, None).to_string());
                    } else {
                        let [expected, actual] = [expected, actual].map(|it| variable.spell(variable.0.value_of(it)));
                        let place = intake.problems.place(rows[step].position, None);
                        mismatches.push(format!("{place}: expected {expected}, but `{}` is {actual}", variable.name()));
                    }
                }
            };
            if let Err((step, message)) = machine.run(&test, compare) {
                intake.problems.add(rows[step].position, None, problem(message));
            }
            tests.push(test);
        }
        let mut notes = intake.finish()?;
        notes.extend(
            first_rounded
                .map(|place| format!("some expected values are those of `f64`, not of exact reals, first at {place}")),
        );
        Ok(TestFile { tests, mismatches, notes })
    }
}

/// Whether the values are equal, to the fifteen digits that a spreadsheet keeps of a real.
fn agree(expected: Number, actual: Number) -> bool {
    match (expected, actual) {
        (Number::Float(one), Number::Float(other)) => {
            one == other || (one.is_nan() && other.is_nan()) || (one - other).abs() < 1e-14 * one.abs()
        }
        _ => expected == actual,
    }
}

/// A decision that only lists the variables, for the header to be matched against.
fn heading(machine: &Machine, ids: &[VarId]) -> Decision {
    Decision(Arc::new(DecisionData {
        name: String::new(),
        text: String::new(),
        location: None,
        path: None,
        kind: DecisionKind::Stated,
        semantics: machine.model.semantics,
        variables: ids.iter().map(|id| machine.model.variable(*id).clone()).collect(),
        terms: Terms::default(),
        logic: vec![Logic::Constant(true)],
        occurrences: Vec::new(),
        assumptions: Vec::new(),
        written: None,
        provenance: None,
        notes: Vec::new(),
    }))
}

/// The rows of one test.
struct Group {
    name: Option<String>,
    rows: Vec<StepRow>,
}

/// Each test's rows, in the order of its steps. A row with no name goes on with the test above, as under merged cells,
/// unless it has that test's first step again.
fn group(rows: Vec<StepRow>, problems: &mut Problems) -> Vec<Group> {
    let mut tests = Vec::<Group>::new();
    let mut named = HashMap::new();
    let mut current = None;
    for row in rows {
        let name = Some(row.test.clone()).filter(|name| !name.is_empty());
        let known = match &name {
            _ if row.is_first => None,
            Some(name) => named.get(name).copied(),
            None => current.filter(|at: &usize| row.step.is_none() || row.step != tests[*at].rows[0].step),
        };
        let at = known.unwrap_or_else(|| {
            named.extend(name.clone().map(|name| (name, tests.len())));
            tests.push(Group { name, rows: Vec::new() });
            tests.len() - 1
        });
        tests[at].rows.push(row);
        current = Some(at);
    }
    // Steps count from 1, unless some row has step 0.
    let first = i128::from(tests.iter().flat_map(|test| &test.rows).all(|row| row.step != Some(0)));
    tests.retain_mut(|Group { rows, .. }| {
        rows.sort_by_key(|row| row.step);
        let Some((row, due)) = rows.iter().zip(first..).find(|(row, due)| row.step.is_some_and(|step| step != *due))
        else {
            return true;
        };
        let step = row.step.unwrap_or(due);
        let message = if step == due - 1 {
            format!("the test has step {step} twice")
        } else {
            format!("the test has step {step}, but no step {due}")
        };
        problems.add(row.position, None, problem(message).help("number each test's steps 1, 2, 3 and so on"));
        false
    });
    tests
}
