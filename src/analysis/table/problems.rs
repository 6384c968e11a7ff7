//! What is wrong with a file of tests, each with its place.

use super::cell::{Complaint, excerpt};
use super::header::{Layout, letters};
use crate::support::error::{Diagnostic, Error, ErrorKind, RawDiagnostic};

/// Further problems are only counted.
const PROBLEMS_LISTED: usize = 20;

/// Where a row is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Spot {
    /// The line of a text file or the row of a sheet, counted from 1. It is 0 for the file as a whole.
    pub line: usize,
    /// In JSON, where a line may hold many tests, the number of this one.
    pub test: Option<usize>,
}

impl Spot {
    pub(super) fn line(line: usize) -> Self {
        Self { line, test: None }
    }
}

pub(super) struct Problems {
    /// The name of the file, and of the sheet if it has sheets.
    pub source: String,
    listed: Vec<Diagnostic>,
    further_rows: usize,
    last: Spot,
}

impl Problems {
    pub(super) fn new(file: &str) -> Self {
        Self { source: file.to_owned(), listed: Vec::new(), further_rows: 0, last: Spot::default() }
    }

    pub(super) fn place(&self, spot: Spot, column: Option<(usize, &Layout)>) -> String {
        let source = &self.source;
        let title = |(column, layout): (usize, &Layout)| excerpt(&layout.titles[column]);
        match (spot, column) {
            (Spot { line: 0, .. }, _) => source.clone(),
            (Spot { line, test: None }, None) => format!("{source}, row {line}"),
            (Spot { line, test: None }, Some(it)) => {
                format!("{source}, row {line}, column {} (`{}`)", letters(it.0), title(it))
            }
            (Spot { line, test: Some(test) }, None) => format!("{source}, line {line}, test {test}"),
            (Spot { line, test: Some(test) }, Some(it)) => {
                format!("{source}, line {line}, test {test}, `{}`", title(it))
            }
        }
    }

    pub(super) fn add(&mut self, spot: Spot, column: Option<(usize, &Layout)>, complaint: Complaint) {
        if self.listed.len() < PROBLEMS_LISTED {
            self.add_at(self.place(spot, column), complaint);
        } else if spot != self.last {
            self.further_rows += 1;
        }
        self.last = spot;
    }

    /// A problem with the whole file.
    pub(super) fn fail(&mut self, message: impl Into<String>, help: &str) {
        self.add_at(self.source.clone(), (message.into(), help.to_owned()));
    }

    pub(super) fn add_at(&mut self, place: String, (message, help): Complaint) {
        let message = format!("{place}: {message}");
        // Decisions that share an input find the same fault in its cell.
        if !self.listed.iter().any(|listed| listed.message() == message) {
            let help = Some(help).filter(|help| !help.is_empty());
            self.listed.push(RawDiagnostic { help, ..RawDiagnostic::new(ErrorKind::Value, message) }.into());
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.listed.is_empty()
    }

    pub(super) fn finish(mut self) -> Result<(), Error> {
        if self.further_rows > 0 {
            self.fail(format!("further rows with problems: {}", self.further_rows), "");
        }
        if self.listed.is_empty() { Ok(()) } else { Err(Error::of(self.listed)) }
    }
}
