//! CSV for a Lustre model: one row for each step of each test, in the form that is read back.

use hashbrown::HashSet;

use super::table::CsvTable;
use crate::report::content::traces::Traces;

/// The `tests`, and then any `added` to them. The columns are the inputs, the outputs and other observed variables, and
/// any start values of uninitialised state, which stand in a test's first row.
pub(crate) fn tests(tests: &Traces<'_>, added: Option<&Traces<'_>>) -> String {
    let machine = &*tests.program.0;
    let suites = || std::iter::once(tests).chain(added);
    let variables = || machine.inputs.iter().chain(&tests.shown).copied();
    let mut start_names: Vec<&str> = Vec::new();
    for (variable, _) in suites().flat_map(|traces| &traces.runs).flat_map(|run| run.test.start()) {
        if !start_names.contains(&variable.name()) {
            start_names.push(variable.name());
        }
    }
    let names = variables().map(|id| machine.model.variable(id).name());
    let mut table = CsvTable::of_row(["test", "step"].into_iter().chain(names).chain(start_names.iter().copied()));

    let mut taken = HashSet::new();
    for traces in suites() {
        for (test, run) in traces.runs.iter().enumerate() {
            let name = unique_name(traces.name(test), &mut taken);
            for step in 0..run.test.len() {
                table.cell(&name).cell(&(step + 1).to_string());
                for (variable, value) in variables().map(|id| traces.value(test, step, id)) {
                    table.cell(&variable.spell(value));
                }
                for name in &start_names {
                    let start = run.test.start().find(|(variable, _)| step == 0 && variable.name() == *name);
                    table.cell(&start.map(|(variable, value)| variable.spell(value)).unwrap_or_default());
                }
                table.end_row();
            }
        }
    }
    table.into_string()
}

/// Numbers a name that is taken, as in `brake (2)`, since two tests of one name would be read back as one.
fn unique_name(own: String, taken: &mut HashSet<String>) -> String {
    let mut name = own.clone();
    let mut number = 1;
    while !taken.insert(name.clone()) {
        number += 1;
        name = format!("{own} ({number})");
    }
    name
}
