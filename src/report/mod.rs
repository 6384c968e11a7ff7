//! Results in the forms that people and programs read. It needs the feature `report`. Start at [`Report`].

// JSON, CSV and test code are written straight from results. For text, Markdown and HTML, `sheet` first lays a result
// out as a `document`, so those three say the same thing and each has only to draw it.

mod code;
mod csv;
mod document;
mod dot;
#[cfg(feature = "c")]
mod functions;
mod html;
mod json;
mod labels;
mod listing;
mod markdown;
mod measured;
mod mutated;
mod plot;
#[cfg(feature = "lustre")]
mod program;
mod rewritten;
mod settings;
mod sheet;
mod spelling;
mod svg;
mod text;
mod totals;

use std::io::{self, Write};

#[cfg(feature = "c")]
pub use functions::Driver;
pub use totals::Totals;

use self::document::Document;
use self::listing::Listing;
use self::settings::Settings;
use crate::analysis::decision::{Analysis, Options, Pairs};
use crate::analysis::measure::Justifications;
use crate::frontend::expr::source::Source;
use crate::ir::{Decision, Shape};
use crate::support::error::Error;

/// The form of a [`Report`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Aligned text for a terminal.
    Text,
    /// One object that holds everything.
    Json,
    /// One row for each test, or for each pair.
    Csv,
    /// GitHub-flavoured Markdown.
    Markdown,
    /// One page that needs no other file.
    Html,
    /// A C program that runs the suites.
    C,
    /// Rust tests that run the suites.
    Rust,
    /// A SARIF 2.1.0 log for code review tools. Only the gaps in a coverage report have this form.
    Sarif,
}

/// Renders results, and records the options that gave them.
///
/// Decisions and C functions each get a [`Section`]. Those can be made on any thread, and a [`ReportWriter`] then puts
/// them in order. A rewrite, a program or a coverage report fills a report alone, so its method returns the whole text.
///
/// ```
/// use mcdc::report::{Format, Report};
/// use mcdc::{Options, Source};
///
/// let decisions = Source::new().expression("x > 10 && ready").parse()?;
/// let options = Options::new();
/// let report = Report::new(Format::Csv, &decisions, &options);
///
/// let mut bytes = Vec::new();
/// let mut writer = report.writer(&mut bytes);
/// for decision in &decisions {
///     writer.push(&report.analysis(&decision.analyze(&options))?)?;
/// }
/// assert_eq!(writer.finish()?.feasible(), 4);
/// assert!(bytes.starts_with(b"decision,test,x,ready,expected\n"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Report {
    format: Format,
    options: Options,
    target: Target,
    settings: Settings,
    limit: usize,
    truth_table: bool,
    all_mutants: bool,
    justifications: Justifications,
    /// It is there if the report is on C functions.
    #[cfg(feature = "c")]
    unread: Option<functions::Unread>,
}

/// A format, with what it must know of all the decisions before it writes the first.
#[derive(Debug)]
enum Target {
    Json,
    Csv(csv::Columns),
    Code(code::Program),
    Page(Page),
    Sarif,
}

/// A format that draws a document.
#[derive(Clone, Copy, Debug)]
enum Page {
    Text { color: bool },
    Markdown,
    Html,
}

/// What a report is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Subject {
    Suites,
    Measurements,
    Pairs,
    Mutants,
    Rewrites,
}

/// What two reports must have in common for a section of one to fit into the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Frame {
    format: Format,
    is_on_c: bool,
    /// A hash of the titles, for CSV.
    columns: Option<u64>,
}

/// One decision's part of a [`Report`].
#[derive(Clone, Debug)]
pub struct Section {
    frame: Frame,
    subject: Subject,
    bytes: Vec<u8>,
    totals: Totals,
}

impl Report {
    /// A report on these decisions, which records that they were analysed with these options.
    pub fn new(format: Format, decisions: &[Decision], options: &Options) -> Self {
        let target = match format {
            Format::Text => Target::Page(Page::Text { color: false }),
            Format::Markdown => Target::Page(Page::Markdown),
            Format::Html => Target::Page(Page::Html),
            Format::Json => Target::Json,
            Format::Sarif => Target::Sarif,
            Format::Csv => Target::Csv(csv::Columns::new(decisions)),
            Format::C => Target::Code(code::Program::new(code::Language::C, decisions)),
            Format::Rust => Target::Code(code::Program::new(code::Language::Rust, decisions)),
        };
        let semantics = decisions.first().map(Decision::semantics).unwrap_or_default();
        Self {
            format,
            options: options.clone(),
            target,
            settings: Settings::new(options, semantics),
            limit: 5,
            truth_table: false,
            all_mutants: false,
            justifications: Justifications::default(),
            #[cfg(feature = "c")]
            unread: None,
        }
    }

    /// Also records how the decisions' text was read.
    #[must_use]
    pub fn source(self, source: &Source) -> Self {
        Self { settings: self.settings.with_source(source), ..self }
    }

    /// Colours a text report with ANSI escapes.
    #[must_use]
    pub fn color(self, color: bool) -> Self {
        match self.target {
            Target::Page(Page::Text { .. }) => Self { target: Target::Page(Page::Text { color }), ..self },
            _ => self,
        }
    }

    /// Lists up to this many pairs for each condition. The default is 5.
    #[must_use]
    pub fn pair_limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    /// Shows pairs in a truth table, where that has at most 256 rows. CSV has no place for it.
    #[must_use]
    pub fn truth_table(self, truth_table: bool) -> Self {
        Self { truth_table, ..self }
    }

    /// The section on one decision's obligations and suite.
    ///
    /// # Errors
    ///
    /// The format is SARIF or a language that cannot express the decision, or it is CSV or code and the decision is not one of
    /// those that the report was made for.
    pub fn analysis(&self, analysis: &Analysis) -> Result<Section, Error> {
        let bytes = match &self.target {
            Target::Json => self.analysis_json(analysis),
            Target::Csv(columns) => columns.tests(analysis.decision(), analysis.tests())?,
            Target::Code(program) => program.section(&analysis.shape, analysis.tests(), analysis.obligations())?.into(),
            Target::Page(page) => {
                page.section(&sheet::analysis(analysis, &self.justifications), &analysis.shape, &analysis.options)
            }
            Target::Sarif => return Err(self.unsuitable("a suite")),
        };
        Ok(self.section(Subject::Suites, bytes, Totals::of_analysis(analysis)))
    }

    /// The section on one decision's pairs.
    ///
    /// # Errors
    ///
    /// The format is SARIF or test code, or the list would be too long.
    pub fn pairs(&self, pairs: &Pairs) -> Result<Section, Error> {
        let options = pairs.options().clone();
        let listing = Listing::new(pairs, self.limit, self.truth_table)?;
        let bytes = match &self.target {
            Target::Json => json::to_bytes(&listing),
            Target::Csv(_) => csv::pairs(&listing),
            Target::Code(_) | Target::Sarif => return Err(self.unsuitable("pairs")),
            Target::Page(page) => page.section(&sheet::pairs(&listing, self.truth_table), listing.shape, &options),
        };
        Ok(self.section(Subject::Pairs, bytes, Totals::of_listing(&listing)))
    }

    /// Starts the report. Each section is written as it is pushed, so give it a buffered stream.
    pub fn writer<W: Write>(&self, out: W) -> ReportWriter<'_, W> {
        ReportWriter { report: self, out, subject: None, totals: Totals::default() }
    }

    fn section(&self, subject: Subject, bytes: Vec<u8>, totals: Totals) -> Section {
        Section { frame: self.frame(subject), subject, bytes, totals }
    }

    fn frame(&self, subject: Subject) -> Frame {
        #[cfg(feature = "c")]
        let is_on_c = self.unread.is_some();
        #[cfg(not(feature = "c"))]
        let is_on_c = false;
        let columns = match &self.target {
            Target::Csv(columns) if subject != Subject::Pairs => Some(columns.hash),
            _ => None,
        };
        Frame { format: self.format, is_on_c, columns }
    }

    fn has_color(&self) -> bool {
        matches!(self.target, Target::Page(Page::Text { color: true }))
    }

    fn unsuitable(&self, subject: &str) -> Error {
        let format = match self.format {
            Format::Text => "text",
            Format::Json => "JSON",
            Format::Csv => "CSV",
            Format::Markdown => "Markdown",
            Format::Html => "HTML",
            Format::C | Format::Rust => "test code",
            Format::Sarif => "SARIF",
        };
        Error::usage(format!("{subject} cannot be written as {format}; choose text, JSON, Markdown or HTML"))
    }

    fn header(&self, subject: Subject) -> Vec<u8> {
        #[cfg(feature = "c")]
        if let Some(header) = self.c_header() {
            return header;
        }
        match (&self.target, subject) {
            (Target::Json, _) => json::header(&self.settings),
            (Target::Csv(_), Subject::Pairs) => csv::pairs_header(),
            (Target::Csv(columns), _) => columns.header(),
            (Target::Code(program), _) => program.header(&self.settings).into(),
            (Target::Page(Page::Text { .. }) | Target::Sarif, _) => Vec::new(),
            (Target::Page(Page::Markdown), _) => markdown::HEADER.into(),
            (Target::Page(Page::Html), _) => html::HEADER.into(),
        }
    }

    fn footer(&self, subject: Subject, totals: &Totals) -> Vec<u8> {
        match &self.target {
            Target::Json => json::footer(totals),
            Target::Csv(_) | Target::Sarif => Vec::new(),
            Target::Code(program) => program.footer().into(),
            Target::Page(page) => {
                // In text, a lone decision's section ends with its own figures.
                let is_lone = totals.decisions == 1 && matches!(page, Page::Text { .. });
                let summary = if is_lone { Vec::new() } else { sheet::summary(subject, totals) };
                #[cfg(feature = "c")]
                let summary: Vec<_> =
                    summary.into_iter().chain(self.unread.iter().flat_map(functions::Unread::figures)).collect();
                page.footer(&summary, &self.settings).into()
            }
        }
    }
}

impl Page {
    fn section(self, document: &Document, shape: &Shape, options: &Options) -> Vec<u8> {
        match self {
            Self::Text { color } => text::section(document, color),
            Self::Markdown => markdown::section(document),
            Self::Html => html::section(document, Some(svg::drawing(shape, options))),
        }
        .into()
    }

    fn footer(self, summary: &[document::Figure], settings: &Settings) -> String {
        match self {
            Self::Text { color } => text::footer(summary, settings, color),
            Self::Markdown => markdown::footer(summary, settings),
            Self::Html => html::footer(summary, settings),
        }
    }
}

/// Frames a report's sections with its header and its totals.
#[derive(Debug)]
#[must_use = "a report is incomplete until `finish` is called"]
pub struct ReportWriter<'a, W> {
    report: &'a Report,
    out: W,
    subject: Option<Subject>,
    totals: Totals,
}

impl<W: Write> ReportWriter<'_, W> {
    /// Writes the next section.
    ///
    /// # Errors
    ///
    /// The stream fails, sections of different kinds are mixed, or the section was made by a report with another
    /// format or other columns. Nothing of a section that is refused is written.
    pub fn push(&mut self, section: &Section) -> io::Result<()> {
        if section.frame != self.report.frame(section.subject) {
            let message = "the section was made for a report with another format or other columns";
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        self.begin(section.subject, &section.totals)?;
        self.out.write_all(&section.bytes)
    }

    /// Writes what comes before a section, and counts the section.
    fn begin(&mut self, next: Subject, totals: &Totals) -> io::Result<()> {
        match self.subject {
            None => self.out.write_all(&self.report.header(next))?,
            Some(subject) if subject != next => {
                return Err(io::Error::new(io::ErrorKind::InvalidInput, "a report holds one kind of section"));
            }
            Some(_) if matches!(self.report.target, Target::Json) => self.out.write_all(b",\n")?,
            Some(_) => {}
        }
        self.subject = Some(next);
        self.totals.add(totals);
        Ok(())
    }

    /// Ends the report, and flushes the stream.
    ///
    /// # Errors
    ///
    /// The stream fails.
    pub fn finish(mut self) -> io::Result<Totals> {
        if self.subject.is_none() {
            self.out.write_all(&self.report.header(Subject::Suites))?;
        }
        self.out.write_all(&self.report.footer(self.subject.unwrap_or(Subject::Suites), &self.totals))?;
        self.out.flush()?;
        Ok(self.totals)
    }
}

fn foreign(decision: &Decision) -> Error {
    Error::usage(format!("`{}` is not one of the decisions that this report was made for", decision.name()))
}
