//! CSV for C functions: one row for each input of each test, since functions share no inputs.
//!
//! If the built-in preprocessor has read any file, a last column says which preprocessor read each function.
//!
//! A test is `marked` if it rests on values that are not modelled, so that no real call may do what it says.

use super::table::CsvTable;
use crate::analysis::c::{FunctionAnalysis, TestCall};
use crate::report::content::calls::{calls, spell};
use crate::report::settings::Settings;

pub(crate) fn header(settings: &Settings) -> Vec<u8> {
    let titles = ["file", "function", "test", "marked", "input", "value"];
    CsvTable::of_row(titles.into_iter().chain(settings.preprocessor.map(|_| "preprocessor"))).into_bytes()
}

pub(crate) fn tests(analysis: &FunctionAnalysis, settings: &Settings) -> Vec<u8> {
    let function = analysis.function();
    let span = function.span();
    let preprocessor =
        settings.preprocessor.map(|built_in| if function.is_read_by_built_in() { built_in } else { "compiler" });
    let mut table = CsvTable::new();
    for (test, number) in analysis.tests().iter().zip(1_usize..) {
        for (name, value) in rows(test) {
            table.cell(span.file()).cell(function.name()).cell(&number.to_string()).cell(&test.is_marked().to_string());
            table.cell(&name).cell(&value).cells(preprocessor).end_row();
        }
    }
    table.into_bytes()
}

/// Each input with its value. Those of a call before the last are named as in `call 1: up`.
fn rows(test: &TestCall) -> Vec<(String, String)> {
    let (calls, mut rows) = (calls(test), Vec::new());
    for (call, number) in calls.iter().zip(1..) {
        let prefix = if number < calls.len() { format!("call {number}: ") } else { String::new() };
        rows.extend(
            call.inputs.iter().map(|(input, value)| (format!("{prefix}{}", input.name()), spell(input, *value))),
        );
        rows.extend((call.repeats > 1).then(|| (format!("call {number}: repeats"), call.repeats.to_string())));
    }
    rows
}
