//! Reports on measured rows, and the justifications that any report may show.
//!
//! The rows can be far too many to hold as text, so a measurement is written straight to the stream.

use std::io::{self, Write};

use serde::Serialize;

use super::{Report, ReportWriter, Subject, Target, Totals, json, sheet};
use crate::analysis::decision::{Analysis, Obligation};
use crate::analysis::measure::{Coverage, Justifications, Measurement};

/// What a report of measurements adds up besides the verdicts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub(super) struct Measured {
    pub coverage: Coverage,
    pub rows: usize,
    pub mismatches: usize,
}

/// A result, with the justifications of its obligations.
#[derive(Serialize)]
struct Reviewed<'r, T> {
    #[serde(flatten)]
    result: &'r T,
    #[serde(skip_serializing_if = "Option::is_none")]
    coverage: Option<Coverage>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    accepted: Vec<Accepted<'r>>,
}

#[derive(Serialize)]
pub(super) struct Accepted<'r> {
    id: String,
    justification: &'r str,
}

/// The justifications that excuse any of a decision's obligations.
pub(super) fn accepted<'r>(obligations: &[Obligation], justifications: &'r Justifications) -> Vec<Accepted<'r>> {
    let accepted = |it: &Obligation| Some(Accepted { justification: justifications.get(it)?, id: it.id() });
    obligations.iter().filter_map(accepted).collect()
}

impl Report {
    /// Shows these justifications beside their obligations, and counts the gaps that have one as accepted.
    #[must_use]
    pub fn accept(self, justifications: Justifications) -> Self {
        Self { justifications, ..self }
    }

    pub(super) fn analysis_json(&self, analysis: &Analysis) -> Vec<u8> {
        json::to_bytes(&Reviewed { result: analysis, coverage: None, accepted: self.accepted(analysis.obligations()) })
    }

    fn accepted(&self, obligations: &[Obligation]) -> Vec<Accepted<'_>> {
        accepted(obligations, &self.justifications)
    }
}

impl<W: Write> ReportWriter<'_, W> {
    /// Writes the section on one decision's measured rows. CSV has the rows and then the tests to add; the
    /// inputs of a row that was added as a vector are empty.
    ///
    /// # Errors
    ///
    /// The stream fails, the report has other kinds of sections, or its format is SARIF or test code. CSV also
    /// refuses a decision that the report was not made for.
    pub fn push_measurement(&mut self, measurement: &Measurement) -> io::Result<()> {
        let report = self.report;
        let coverage = Coverage::new(measurement.obligations(), &report.justifications);
        let totals = Totals::of_measurement(measurement, coverage);
        match &report.target {
            Target::Json => {
                self.begin(Subject::Measurements, &totals)?;
                let accepted = report.accepted(measurement.obligations());
                json::to_stream(&Reviewed { result: measurement, coverage: Some(coverage), accepted }, &mut self.out)
            }
            Target::Csv(columns) => {
                self.begin(Subject::Measurements, &totals)?;
                columns.measurement(measurement, &mut self.out)
            }
            Target::Page(page) => {
                self.begin(Subject::Measurements, &totals)?;
                let document = sheet::measurement(measurement, &report.justifications);
                self.out.write_all(&page.section(&document, &measurement.shape, &measurement.options))
            }
            Target::Code(_) | Target::Sarif => {
                Err(io::Error::new(io::ErrorKind::InvalidInput, report.unsuitable("a measurement")))
            }
        }
    }
}

impl Totals {
    fn of_measurement(measurement: &Measurement, coverage: Coverage) -> Self {
        let (rows, mismatches) = (measurement.rows().len(), measurement.mismatches().count());
        let verdicts = measurement.obligations().iter().map(Obligation::status);
        Self {
            tests: measurement.to_add().len(),
            proved_smallest: (measurement.to_add().len() == measurement.lower_bound()).into(),
            measured: Some(Measured { coverage, rows, mismatches }),
            ..Self::of_verdicts(measurement.conditions().len(), verdicts)
        }
    }
}

impl Measured {
    pub(super) fn plus(self, other: Self) -> Self {
        let coverage = [self.coverage, other.coverage].into_iter().sum();
        Self { coverage, rows: self.rows + other.rows, mismatches: self.mismatches + other.mismatches }
    }
}
