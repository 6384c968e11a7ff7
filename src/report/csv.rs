//! The CSV report: one row for each test, or for each pair.

use std::borrow::Cow;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Write};

use hashbrown::HashMap;

use super::document::harmless;
use super::listing::Listing;
use super::sheet::truth;
use crate::analysis::decision::{Condition, Test, Vector};
use crate::analysis::measure::Measurement;
use crate::ir::{Decision, Origin, Value, Variable};
use crate::support::error::Error;

/// The inputs of all the decisions, by first use.
#[derive(Debug)]
pub(super) struct Columns {
    names: Vec<String>,
    places: HashMap<String, usize>,
    /// Of the names, so that two reports' columns are quick to compare.
    pub hash: u64,
}

impl Columns {
    pub(super) fn new(decisions: &[Decision]) -> Self {
        let mut columns = Self { names: Vec::new(), places: HashMap::new(), hash: 0 };
        for variable in decisions.iter().flat_map(Decision::variables) {
            if variable.origin() != Origin::Macro && !columns.places.contains_key(variable.name()) {
                columns.places.insert(variable.name().to_owned(), columns.names.len());
                columns.names.push(variable.name().to_owned());
            }
        }
        columns.hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(&columns.names);
        columns
    }

    pub(super) fn header(&self) -> Vec<u8> {
        let inputs = self.names.iter().map(String::as_str);
        rows([["decision", "test"].into_iter().chain(inputs).chain(["expected"])])
    }

    /// Unread inputs have their values too. The cells of other decisions' inputs are empty.
    pub(super) fn tests(&self, decision: &Decision, tests: &[Test]) -> Result<Vec<u8>, Error> {
        let mut table = Vec::with_capacity(tests.len());
        for (test, number) in tests.iter().zip(1_usize..) {
            let mut inputs = vec![String::new(); self.names.len()];
            for (variable, value) in test.inputs() {
                let place = self.places.get(variable.name()).ok_or_else(|| super::foreign(decision))?;
                inputs[*place] = variable.spell(value);
            }
            let start = [decision.name().to_owned(), number.to_string()];
            table.extend(rows([start.into_iter().chain(inputs).chain([test.outcome().to_string()])]));
        }
        Ok(table)
    }

    /// The rows, with `-` where they leave a value out, and then the tests to add.
    pub(super) fn measurement(&self, measurement: &Measurement, out: &mut impl Write) -> io::Result<()> {
        let decision = measurement.decision();
        let refuse = |error: Error| io::Error::new(io::ErrorKind::InvalidInput, error);
        let mut write = |name: String, inputs: Vec<(&Variable, Option<Value>)>, expected: bool| {
            let mut cells = vec![String::new(); self.names.len()];
            for (variable, value) in inputs {
                let place = self.places.get(variable.name()).ok_or_else(|| refuse(super::foreign(decision)))?;
                cells[*place] = value.map_or_else(|| "-".to_owned(), |value| variable.spell(value));
            }
            out.write_all(&rows([[decision.name().to_owned(), name]
                .into_iter()
                .chain(cells)
                .chain([expected.to_string()])]))
        };
        for row in measurement.rows() {
            let mut unread = row.unread().peekable();
            let mut is_given = |variable: &Variable| unread.next_if(|it| it.name() == variable.name()).is_none();
            let inputs = row.inputs().map(|(variable, value)| (variable, is_given(variable).then_some(value)));
            let name = row.name().map_or_else(|| (row.index() + 1).to_string(), str::to_owned);
            write(name, inputs.collect(), row.expected().unwrap_or(row.outcome()))?;
        }
        for (test, number) in measurement.to_add().iter().zip(1_usize..) {
            write(
                format!("new {number}"),
                test.inputs().map(|(it, value)| (it, Some(value))).collect(),
                test.outcome(),
            )?;
        }
        Ok(())
    }
}

pub(super) fn pairs_header() -> Vec<u8> {
    let start = ["decision", "condition", "text", "status", "pairs"];
    rows([start.into_iter().chain(["true_vector", "true_outcome", "false_vector", "false_outcome"])])
}

/// A condition with no pair to list still gets a row, for its count.
pub(super) fn pairs(listing: &Listing<'_>) -> Vec<u8> {
    let cells = |it: &Vector| [it.conditions().iter().copied().map(truth).collect(), it.outcome().to_string()];
    rows(Condition::all(listing.shape).zip(&listing.conditions).flat_map(|(condition, pairs)| {
        let start = [
            listing.shape.decision.name().to_owned(),
            condition.id().to_string(),
            condition.text().to_owned(),
            pairs.status().to_string(),
            pairs.count.as_ref().map(ToString::to_string).unwrap_or_default(),
        ];
        (0..pairs.first.len().max(1)).map(move |place| {
            let ends = pairs.first.get(place).map(|pair| pair.each_ref().map(cells)).unwrap_or_default();
            start.clone().into_iter().chain(ends.into_iter().flatten())
        })
    }))
}

pub(super) fn rows(rows: impl IntoIterator<Item: IntoIterator<Item: AsRef<str>>>) -> Vec<u8> {
    const INFALLIBLE: &str = "rows are of one length, and a vector takes any write";
    let mut writer = csv::WriterBuilder::new().buffer_capacity(512).from_writer(Vec::new());
    for row in rows {
        row.into_iter().for_each(|cell| writer.write_field(defused(cell.as_ref()).as_bytes()).expect(INFALLIBLE));
        writer.write_record(None::<&[u8]>).expect(INFALLIBLE);
    }
    writer.into_inner().expect(INFALLIBLE)
}

/// Puts an apostrophe before what a spreadsheet would run as a formula.
fn defused(cell: &str) -> Cow<'_, str> {
    let cell = harmless(cell);
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@']) && !cell.parse().is_ok_and(f64::is_finite);
    if is_formula { format!("'{cell}").into() } else { cell }
}
