//! CSV for decisions that stand alone: one row for each test, or for each pair.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Write};

use hashbrown::HashMap;

use super::table::CsvTable;
use crate::analysis::decision::{Condition, Test};
use crate::analysis::measure::Measurement;
use crate::ir::{Decision, Origin, Variable};
use crate::report::content::pairs::PairListing;
use crate::report::words::{truth, unexpected_decision};
use crate::support::error::Error;

/// A column for each input of all the decisions of a report, by first use.
#[derive(Debug)]
pub(crate) struct Columns {
    names: Vec<String>,
    positions: HashMap<String, usize>,
    /// A hash of the names, so that two reports' columns are quick to compare.
    pub hash: u64,
}

impl Columns {
    pub(crate) fn new(decisions: &[Decision]) -> Self {
        let mut columns = Self { names: Vec::new(), positions: HashMap::new(), hash: 0 };
        for variable in decisions.iter().flat_map(Decision::variables) {
            if variable.origin() != Origin::Macro && !columns.positions.contains_key(variable.name()) {
                columns.positions.insert(variable.name().to_owned(), columns.names.len());
                columns.names.push(variable.name().to_owned());
            }
        }
        columns.hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(&columns.names);
        columns
    }

    pub(crate) fn header(&self) -> Vec<u8> {
        let inputs = self.names.iter().map(String::as_str);
        CsvTable::of_row(["decision", "test"].into_iter().chain(inputs).chain(["expected"])).into_bytes()
    }

    /// A row for each test. An input that the test does not read has its value too.
    pub(crate) fn tests(&self, decision: &Decision, tests: &[Test]) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        for (test, number) in tests.iter().zip(1_usize..) {
            bytes.extend(self.test_row(decision, &number.to_string(), test)?);
        }
        Ok(bytes)
    }

    /// The measured rows, with `-` where they leave a value out, and then the tests to add.
    pub(crate) fn measurement(&self, measurement: &Measurement, out: &mut dyn Write) -> io::Result<()> {
        let decision = measurement.decision();
        let refuse = |error: Error| io::Error::new(io::ErrorKind::InvalidInput, error);
        for row in measurement.rows() {
            // The unread inputs come in the order of all the inputs.
            let mut unread = row.unread().peekable();
            let values =
                row.inputs().map(|(variable, value)| match unread.next_if(|it| it.name() == variable.name()) {
                    Some(_) => (variable, "-".to_owned()),
                    None => (variable, variable.spell(value)),
                });
            let name = row.name().map_or_else(|| (row.index() + 1).to_string(), str::to_owned);
            let expected = row.expected().unwrap_or(row.outcome());
            out.write_all(&self.row(decision, &name, values, expected).map_err(refuse)?)?;
        }
        for (test, number) in measurement.to_add().iter().zip(1_usize..) {
            out.write_all(&self.test_row(decision, &format!("new {number}"), test).map_err(refuse)?)?;
        }
        Ok(())
    }

    fn test_row(&self, decision: &Decision, name: &str, test: &Test) -> Result<Vec<u8>, Error> {
        let values = test.inputs().map(|(variable, value)| (variable, variable.spell(value)));
        self.row(decision, name, values, test.outcome())
    }

    /// The cells of other decisions' inputs are empty.
    fn row<'v>(
        &self,
        decision: &Decision,
        name: &str,
        values: impl Iterator<Item = (&'v Variable, String)>,
        expected: bool,
    ) -> Result<Vec<u8>, Error> {
        let mut cells = vec![String::new(); self.names.len()];
        for (variable, value) in values {
            let position = self.positions.get(variable.name()).ok_or_else(|| unexpected_decision(decision))?;
            cells[*position] = value;
        }
        let mut table = CsvTable::new();
        table.cell(decision.name()).cell(name).cells(cells).cell(&expected.to_string()).end_row();
        Ok(table.into_bytes())
    }
}

pub(crate) fn pairs_header() -> Vec<u8> {
    let start = ["decision", "condition", "text", "status", "pairs"];
    let pair = ["true_vector", "true_outcome", "false_vector", "false_outcome"];
    CsvTable::of_row(start.into_iter().chain(pair)).into_bytes()
}

/// A row for each pair that is listed. A condition with none still gets a row, for its count.
pub(crate) fn pairs(listing: &PairListing<'_>) -> Vec<u8> {
    let mut table = CsvTable::new();
    for (condition, pairs) in Condition::all(listing.shape).zip(&listing.conditions) {
        let id = condition.id().to_string();
        let count = pairs.count.as_ref().map(ToString::to_string).unwrap_or_default();
        let start = [listing.shape.decision.name(), &id, condition.text(), pairs.status().name(), &count];
        if pairs.first.is_empty() {
            table.cells(start).cells([""; 4]).end_row();
        }
        for pair in &pairs.first {
            table.cells(start);
            for vector in pair {
                let letters: String = vector.conditions().iter().copied().map(truth).collect();
                table.cell(&letters).cell(&vector.outcome().to_string());
            }
            table.end_row();
        }
    }
    table.into_bytes()
}
