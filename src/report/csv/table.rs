//! Writes rows of text as CSV that is safe to open in a spreadsheet.

use std::borrow::Cow;

use crate::report::words::escape_controls;

const INFALLIBLE: &str = "rows are of one length, and a vector takes any write";

pub(super) struct CsvTable(csv::Writer<Vec<u8>>);

impl CsvTable {
    pub(super) fn new() -> Self {
        Self(csv::WriterBuilder::new().buffer_capacity(512).from_writer(Vec::new()))
    }

    /// A table of just this row.
    pub(super) fn of_row(cells: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let mut table = Self::new();
        table.cells(cells).end_row();
        table
    }

    /// Adds cells to the current row.
    pub(super) fn cells(&mut self, cells: impl IntoIterator<Item: AsRef<str>>) -> &mut Self {
        for cell in cells {
            self.cell(cell.as_ref());
        }
        self
    }

    pub(super) fn cell(&mut self, text: &str) -> &mut Self {
        self.0.write_field(escape_formula(text).as_bytes()).expect(INFALLIBLE);
        self
    }

    /// Every row must have as many cells as the first.
    pub(super) fn end_row(&mut self) {
        self.0.write_record(None::<&[u8]>).expect(INFALLIBLE);
    }

    pub(super) fn into_bytes(self) -> Vec<u8> {
        self.0.into_inner().expect(INFALLIBLE)
    }

    #[cfg(any(feature = "c", feature = "lustre"))]
    pub(super) fn into_string(self) -> String {
        String::from_utf8(self.into_bytes()).expect("every cell is text")
    }
}

/// Puts an apostrophe before what a spreadsheet would run as a formula.
fn escape_formula(cell: &str) -> Cow<'_, str> {
    let cell = escape_controls(cell);
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@']) && !cell.parse().is_ok_and(f64::is_finite);
    if is_formula { format!("'{cell}").into() } else { cell }
}
