//! Reports on the gaps in a compiler's coverage. All but JSON draw the same list of entries.

mod entries;
mod html;
mod json;
mod sarif;
mod tables;
mod text;

use self::entries::Entry;
use crate::analysis::c::{DecisionGaps, Gaps, Matching};
use crate::analysis::decision::{Options, Status};
use crate::analysis::measure::{Coverage, Justifications};
use crate::ir::Semantics;
use crate::report::document::{Figure, Tone, counted, plural};
use crate::report::settings::Settings;
use crate::report::{Format, Report};
use crate::support::error::Error;

impl Report {
    /// A whole report on what coverage reports leave open. The functions are those of the matching, once judged.
    ///
    /// Text has a line in the form `file:line:column: level: …` for each gap, and SARIF a result for each such line. HTML
    /// has the annotated sources. CSV is the table of justifications, which Markdown follows with the open gaps.
    ///
    /// ```
    /// use mcdc::Options;
    /// use mcdc::c::{CoverageData, SourceFile};
    /// use mcdc::report::{Format, Report};
    ///
    /// let (mut data, options) = (CoverageData::new(), Options::new());
    /// let path = "tests/data/brake/gcov.json";
    /// data.read(path, &std::fs::read(path)?)?;
    /// let units = [SourceFile::new(&data.sources()?[0]).parse()?];
    /// let matching = data.assign(&units)?;
    ///
    /// let gaps: Vec<_> = matching.functions().iter().map(|function| function.gaps(&options)).collect();
    /// let text = Report::of_c(Format::Text, &units, &options).gaps(&matching, &gaps)?;
    /// assert!(text.contains("brake.c:32:26: note: infeasible: `wear_mm > 5`"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The format is test code, which a [`Driver`](crate::report::Driver) writes.
    pub fn gaps(&self, matching: &Matching, functions: &[Gaps]) -> Result<String, Error> {
        let accepted = self.justifications.clone().within(functions.iter().flat_map(Gaps::obligations));
        let mut report = GapReport::new(matching, functions, &self.options, &accepted);
        report.settings.preprocessor = self.settings.preprocessor;
        Ok(match self.format {
            Format::Text => report.to_text(self.has_color()),
            Format::Json => report.to_json(),
            Format::Csv => report.to_csv(),
            Format::Markdown => report.to_markdown(),
            Format::Html => report.to_html(),
            Format::Sarif => report.to_sarif(),
            Format::C | Format::Rust => return Err(self.unsuitable("gaps")),
        })
    }
}

struct GapReport<'a> {
    matching: &'a Matching,
    functions: &'a [Gaps],
    justifications: &'a Justifications,
    settings: Settings,
    entries: Vec<Entry<'a>>,
}

impl<'a> GapReport<'a> {
    /// A report on the gaps of the matching's functions, which records that they were judged with these options.
    fn new(matching: &'a Matching, functions: &'a [Gaps], options: &Options, accepted: &'a Justifications) -> Self {
        let semantics = functions.first().map_or_else(Semantics::default, |it| it.function().semantics());
        let options = options.clone().criteria([matching.tool.criterion()]).strict(false).distinct(false);
        let (settings, entries) = (Settings::new(&options, semantics), entries::all(matching, functions, accepted));
        Self { matching, functions, justifications: accepted, settings, entries }
    }

    /// The counts for all the functions that were read.
    fn coverage(&self) -> Coverage {
        Coverage::new(self.functions.iter().flat_map(Gaps::obligations), self.justifications)
    }

    /// How many obligations are covered, and how many are to be. A record with no decision counts as its tool says,
    /// with nothing excused.
    fn progress(&self) -> (usize, usize) {
        let all: Coverage = self.matching.unmatched().iter().map(|it| it.coverage()).chain([self.coverage()]).sum();
        (all.covered(), all.feasible())
    }

    fn coverage_of(&self, is_wanted: impl Fn(usize) -> bool) -> Coverage {
        let of_function = |gaps: &'a Gaps| {
            let is_wanted = &is_wanted;
            let operands = |it: &DecisionGaps| gaps.function().decisions()[it.index].operands().len();
            gaps.decisions.iter().filter(move |it| is_wanted(operands(it)))
        };
        self.functions.iter().flat_map(of_function).map(|it| Coverage::new(&it.obligations, self.justifications)).sum()
    }

    fn count(&self, kind: entries::Kind) -> usize {
        self.entries.iter().filter(|it| it.kind == kind).count()
    }

    fn calls(&self) -> usize {
        self.functions.iter().map(|it| it.to_add().len()).sum()
    }

    fn figures(&self) -> Vec<Figure> {
        use entries::Kind::{Contradiction, Unmatched, Unmeasured};
        let all = self.coverage();
        let noun = |value: usize, noun, rest, tone| (value, format!("{} {rest}", plural(value, noun)), tone);
        let marked = self.functions.iter().flat_map(Gaps::to_add).filter(|it| it.is_marked()).count();
        let always = [
            noun(all.total(), "obligation", "", Tone::Plain),
            (all.covered(), "covered".to_owned(), Tone::Verdict(Status::Feasible)),
            (all.missing(), "missing".to_owned(), Tone::Warning),
            (all.infeasible(), "infeasible".to_owned(), Tone::Verdict(Status::Infeasible)),
            noun(self.calls(), "call", "to add", Tone::Plain),
        ];
        let rare = [
            (marked, "of those marked".to_owned(), Tone::Warning),
            (all.unknown(), "unknown".to_owned(), Tone::Verdict(Status::Unknown)),
            (all.accepted(), "accepted".to_owned(), Tone::Plain),
            noun(self.count(Contradiction), "contradiction", "", Tone::Warning),
            noun(self.count(Unmatched), "record", "not matched", Tone::Warning),
            noun(self.count(Unmeasured), "decision", "not measured", Tone::Warning),
        ];
        let shown = always.into_iter().chain(rare.into_iter().filter(|(value, ..)| *value > 0));
        shown.map(|(value, label, tone)| Figure { value, label: label.trim_end().to_owned(), tone }).collect()
    }

    /// The closing sentences.
    fn summary(&self) -> Vec<String> {
        let ((covered, due), tool, several) =
            (self.progress(), self.matching.tool.name(), self.coverage_of(|it| it > 1));
        // Rounding down never turns a gap into 100%.
        let tenths = (1000 * covered).checked_div(due).unwrap_or(1000);
        let share = format!("{}.{}%", tenths / 10, tenths % 10);
        let counts = [
            (several.covered(), "covered"),
            (several.infeasible(), "infeasible"),
            (several.missing(), "with tests"),
            (several.unknown(), "unknown"),
            (several.accepted(), "accepted"),
        ];
        let counts = counts.iter().enumerate().filter(|(at, (count, _))| *at < 3 || *count > 0);
        let counts: Vec<String> = counts.map(|(_, (count, label))| format!("{count} {label}")).collect();
        let figures = [
            format!("By {tool}'s rule, {covered} of {} are covered ({share}).", counted(due, "feasible obligation")),
            format!(
                "Decisions with several conditions have {}: {}.",
                counted(several.total(), "obligation"),
                counts.join(", ")
            ),
        ];
        figures.into_iter().chain(self.matching.notes().iter().map(|note| format!("Note: {note}."))).collect()
    }
}
