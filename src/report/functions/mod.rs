//! Reports on C functions: one section for each.

mod driver;
mod gaps;
mod json;
mod mutants;
mod page;

use std::path::Path;

use super::settings::Settings;
use super::{Format, Page, Report, Section, Subject, Target, Totals, csv, html, markdown, text};
use crate::analysis::c::{Function, FunctionAnalysis, Input, TestCall, TranslationUnit};
use crate::analysis::decision::{Obligation, Options, Status};
use crate::ir::{Type, Value};
use crate::report::document::Document;
use crate::support::error::Error;

pub use self::driver::Driver;
pub(super) use self::json::Unread;

const BUILT_IN: &str = "built-in";

impl Report {
    /// A report on functions of these C files, which also lists what could not be read of them.
    ///
    /// ```
    /// use mcdc::Options;
    /// use mcdc::c::SourceFile;
    /// use mcdc::report::{Format, Report};
    ///
    /// let (units, options) = ([SourceFile::new("tests/data/brake/brake.c").parse()?], Options::new());
    /// let report = Report::of_c(Format::Markdown, &units, &options);
    /// let mut writer = report.writer(Vec::new());
    /// for function in units[0].functions() {
    ///     writer.push(&report.c_analysis(&function.analyze(&options)?)?)?;
    /// }
    /// assert_eq!(writer.finish()?.infeasible(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn of_c(format: Format, units: &[TranslationUnit], options: &Options) -> Self {
        let mut settings = Settings::new(options, units.first().map(TranslationUnit::semantics).unwrap_or_default());
        settings.preprocessor = units.iter().any(|unit| unit.fallback().is_some()).then_some(BUILT_IN);
        Self { settings, unread: Some(Unread::new(units)), ..Self::new(format, &[], options) }
    }

    /// Records, in a report on C files, that it leaves out this one.
    #[must_use]
    pub fn unread(mut self, file: &Path, error: &Error) -> Self {
        self.unread.iter_mut().for_each(|it| it.add(file, error));
        self
    }

    /// The section on one function's obligations and suite. CSV has a row for each input of each test.
    ///
    /// # Errors
    ///
    /// The format is SARIF or test code, or the report was not made by [`of_c`](Self::of_c).
    pub fn c_analysis(&self, analysis: &FunctionAnalysis) -> Result<Section, Error> {
        let totals = totals(analysis);
        let json = || json::analysis(analysis, &self.justifications);
        let bytes = self.c_section(analysis, json, || page::analysis(analysis, &totals, &self.justifications))?;
        Ok(self.section(Subject::Suites, bytes, totals))
    }

    fn c_section(
        &self,
        analysis: &FunctionAnalysis,
        json: impl FnOnce() -> Vec<u8>,
        document: impl FnOnce() -> Document,
    ) -> Result<Vec<u8>, Error> {
        Ok(match self.target {
            _ if self.unread.is_none() => return Err(Error::usage("this report was not made for C functions")),
            Target::Json => json(),
            Target::Csv(_) => rows(analysis, &self.settings),
            Target::Page(Page::Text { color }) => text::section(&document(), color).into(),
            Target::Page(Page::Markdown) => markdown::section(&document()).into(),
            Target::Page(Page::Html) => html::section(&document(), None).into(),
            Target::Code(_) | Target::Sarif => return Err(self.unsuitable("a report on C functions")),
        })
    }

    pub(super) fn c_header(&self) -> Option<Vec<u8>> {
        match (&self.target, self.unread.as_ref()?) {
            (Target::Json, unread) => Some(json::header(&self.settings, unread)),
            (Target::Csv(_), _) => {
                let titles = ["file", "function", "test", "marked", "input", "value"].into_iter();
                Some(csv::rows([titles.chain(self.settings.preprocessor.map(|_| "preprocessor"))]))
            }
            _ => None,
        }
    }
}

fn totals(analysis: &FunctionAnalysis) -> Totals {
    let statuses: Vec<Status> = analysis.obligations().map(Obligation::status).collect();
    let conditions = analysis.decisions().iter().map(|it| it.conditions().len()).sum();
    Totals {
        decisions: analysis.decisions().len(),
        tests: analysis.tests().len(),
        proved_smallest: analysis.is_smallest().into(),
        findings: analysis.decisions().iter().map(|it| it.findings().len()).sum(),
        ..Totals::of_verdicts(conditions, statuses.into_iter())
    }
}

fn rows(analysis: &FunctionAnalysis, settings: &Settings) -> Vec<u8> {
    let (function, span) = (analysis.function(), analysis.function().span());
    let of_test = |(test, number): (&TestCall, usize)| {
        let start =
            [span.file().to_owned(), function.name().to_owned(), number.to_string(), test.is_marked().to_string()];
        let end = Vec::from_iter(settings.preprocessor.map(|_| preprocessor(function).to_owned()));
        let row = |(input, value): (&Input, Value)| {
            [&start[..], &[input.name().to_owned(), spell(input, value)], &end].concat()
        };
        test.inputs().map(row).collect::<Vec<_>>()
    };
    csv::rows(analysis.tests().iter().zip(1..).flat_map(of_test))
}

fn preprocessor(function: &Function) -> &'static str {
    if function.is_read_by_built_in() { BUILT_IN } else { "compiler" }
}

fn spell(input: &Input, value: Value) -> String {
    match (input.enumerator(value), input.variable().ty()) {
        (Some(name), _) => name.to_owned(),
        (None, Type::Pointer) => if value == Value::Int(0) { "NULL" } else { "non-null" }.to_owned(),
        (None, _) => input.variable().spell(value),
    }
}
