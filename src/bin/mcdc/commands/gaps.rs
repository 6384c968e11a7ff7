//! `mcdc gaps`: the verdicts on what a compiler's coverage report leaves open.

use std::path::PathBuf;

use clap::Args;
use mcdc::c::{CoverageData, Gaps as FunctionGaps, Matching, Recorded, SourceFile, Unmatched};
use mcdc::measure::{Coverage, Justifications};
use mcdc::report::{Driver, Format, Report};

use crate::accept::{self, Accept};
use crate::batch::Batch;
use crate::c::CFlags;
use crate::drivers::{DriverFlags, DriverOutput};
use crate::failure::{self, Failure};
use crate::files::{name_of, read_bytes, refuse_shared_stream};
use crate::flags::{Effort, ProofsOnly, one_of};
use crate::input::Numbers;
use crate::outcome::Outcome;
use crate::output::Destination;
use crate::overwrite;
use crate::remedies::Remedies;
use crate::support::limits::DATA_BYTES;
use crate::threshold::Threshold;

const EXAMPLES: &str = "\
Examples:
  mcdc gaps coverage.json
  mcdc gaps *.gcov.json.gz --compile-commands build/compile_commands.json -o gaps.html
  mcdc gaps coverage.json --format c -o more_tests.c
  mcdc gaps coverage.json --fail-under 100 --accept reviewed.txt -o gaps.sarif";

/// A record matches no decision if the sources are not found, or are not read as the build read them.
const HOW_TO_MATCH: &str = "give the flags of the build with -D, -I, --cc or --compile-commands, and the folder of the sources with --source-root";

/// Read clang's or gcc's MC/DC report: prove which gaps no test can close, and find the calls that close the rest
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Gaps {
    /// The JSON of `llvm-cov export` or `gcov --json-format`, plain or gzipped; `-` is standard input
    #[arg(value_name = "REPORT", required = true)]
    reports: Vec<PathBuf>,
    /// Seek the sources in this folder, if the report was made elsewhere
    #[arg(long, value_name = "FOLDER")]
    source_root: Option<PathBuf>,
    /// Judge only this C file and its headers, and not all that the report has
    #[arg(short = 'f', long = "file", value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Define a macro, as for the compiler
    #[arg(short = 'D', long = "define", value_name = "NAME=VALUE")]
    definitions: Vec<String>,
    #[command(flatten)]
    threshold: Threshold,
    #[command(flatten)]
    accept: Accept,
    #[command(flatten)]
    c: CFlags,
    #[command(flatten)]
    proofs_only: ProofsOnly,
    #[command(flatten)]
    numbers: Numbers,
    #[command(flatten)]
    effort: Effort,
    #[command(flatten)]
    batch: Batch,
    /// The report's format; `csv` is the table of justifications, and `c` a driver that makes the calls to add
    /// [default: by the output file's extension, else text]
    #[arg(long, help_heading = "Output", value_parser = one_of([
        ("text", Format::Text),
        ("json", Format::Json),
        ("csv", Format::Csv),
        ("markdown", Format::Markdown),
        ("html", Format::Html),
        ("sarif", Format::Sarif),
        ("c", Format::C),
    ]))]
    format: Option<Format>,
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    drivers: DriverFlags,
}

impl Gaps {
    pub fn run(self) -> Result<Outcome, Failure> {
        if self.proofs_only.is_given && self.format() == Format::C {
            return Err(Failure::new("--proofs-only seeks no tests, so there is no driver to write".to_owned()));
        }
        if self.format() != Format::C {
            self.drivers.refuse("`--format c`")?;
        }
        refuse_shared_stream(self.reports.iter().chain(self.accept.file()))?;
        let data = self.read()?;
        let justifications = self.accept.load()?.unwrap_or_default();
        let sources = self.sources(&data)?;
        let files = self.c.parse(sources, |source| self.numbers.adjust(source, &self.definitions), &self.batch)?;
        let matching = data.assign(&files.units)?;
        matching.notes().iter().for_each(|note| failure::note(note));
        self.admit(&matching)?;
        let output = match self.format() {
            Format::C => DriverOutput::open(&self.destination, true)?,
            _ => DriverOutput::Single(self.destination.open()?.outlive_reader(true)),
        };

        let options = self.effort.options().proofs_only(self.proofs_only.is_given);
        let mut functions = Vec::new();
        let mut keep = |gaps| {
            functions.push(gaps);
            Ok(())
        };
        self.batch.run(
            "functions",
            matching.functions(),
            &|function: &Recorded| Ok(function.gaps(&options)),
            &mut keep,
        )?;
        let justifications = justifications.within(functions.iter().flat_map(FunctionGaps::obligations));
        match output {
            DriverOutput::Single(output) if self.format() != Format::C => {
                let report = Report::of_c(self.format(), &files.units, &options).color(self.destination.has_color());
                output.print(&report.accept(justifications.clone()).gaps(&matching, &functions)?)?;
            }
            output => {
                let mut driver = Driver::new(&files.units);
                functions.iter().for_each(|gaps| driver.add(gaps.to_add()));
                self.drivers.write(&driver, output)?;
            }
        }

        accept::report_stale(&justifications, functions.iter().flat_map(FunctionGaps::obligations));
        let outcome = self.judge(&matching, &functions, &justifications)?;
        files.require_all().map(|()| outcome)
    }

    fn read(&self) -> Result<CoverageData, Failure> {
        if let Some(root) = self.source_root.as_ref().filter(|root| !root.is_dir()) {
            return Err(Failure::new(format!("--source-root {} is not a folder", root.display())));
        }
        let data = self.source_root.iter().fold(CoverageData::new(), CoverageData::source_root);
        let data = self.files.iter().fold(data, CoverageData::file);
        let mut data = self.c.functions().iter().fold(data, CoverageData::function);
        for path in &self.reports {
            data.read(&*name_of(path), &read_bytes(path, DATA_BYTES)?)?;
        }
        overwrite::protect(data.files());
        Ok(data)
    }

    /// A file that the database does not list, as a driver may be, is read with no flags of its own.
    fn sources(&self, data: &CoverageData) -> Result<Vec<SourceFile>, Failure> {
        let Some(database) = self.c.read_database()? else {
            return Ok(data.sources()?.iter().map(SourceFile::new).collect());
        };
        let name = database.path.display();
        let sources = data.sources_in(&database.into_sources())?;
        for source in sources.iter().filter(|source| source.entry().is_none()) {
            failure::warn(&format!("{name} does not list {}", source.path().display()));
        }
        Ok(sources)
    }

    /// Refuses a run that would have nothing to say.
    fn admit(&self, matching: &Matching) -> Result<(), Failure> {
        if let Some(first) = matching.unmatched().first().filter(|_| !matching.has_matches()) {
            return Err(Failure::new(format!("no record can be matched; the first is at {first}")).help(HOW_TO_MATCH));
        }
        if !self.files.is_empty() && !matching.has_matches() {
            let help = "if the report was made elsewhere, give the folder of the sources with --source-root";
            return Err(Failure::new("the report has no record of the files given with -f".to_owned()).help(help));
        }
        let judged = || matching.functions().iter().map(|it| it.function().name());
        let is_known =
            |name: &&String| judged().chain(matching.unmatched().iter().map(Unmatched::function)).any(|it| it == *name);
        match self.c.functions().iter().find(|name| !is_known(name)) {
            Some(name) => Err(Failure::new(format!("the report has no function `{name}` with a decision"))),
            None if matching.functions().is_empty() => Err(Failure::new("the report has no decision to judge".into())),
            None => Ok(()),
        }
    }

    fn format(&self) -> Format {
        self.format.or(self.destination.format()).unwrap_or(Format::Text)
    }

    /// Decides the exit status. Not every format lists contradictions and unmatched records, so they are also printed
    /// here.
    fn judge(
        &self,
        matching: &Matching,
        functions: &[FunctionGaps],
        justifications: &Justifications,
    ) -> Result<Outcome, Failure> {
        for gaps in functions.iter().filter(|it| it.contradictions().next().is_some()) {
            let (span, name) = (gaps.function().span(), gaps.function().name());
            failure::warn(&format!(
                "{span}: the report contradicts a proof, so nothing in `{name}` is called infeasible"
            ));
        }
        let unmatched = matching.unmatched();
        if let Some(first) = unmatched.iter().find(|it| it.is_stale()) {
            let more = unmatched.iter().filter(|it| it.is_stale()).count() - 1;
            let more = if more == 0 { String::new() } else { format!("; {more} more of the records no longer match") };
            let help = format!("measure again, or {HOW_TO_MATCH}");
            return Err(Failure::new(format!("{first}{more}")).help(help));
        }
        if let Some(first) = unmatched.first() {
            failure::warn(&format!("records with no decision: {}; the first is at {first}", unmatched.len()));
            failure::note(&format!("to match more records, {HOW_TO_MATCH}"));
        }
        let mut remedies = Remedies::default();
        let open = functions.iter().flat_map(FunctionGaps::obligations).filter(|it| !it.is_covered());
        for obligation in open.filter(|it| justifications.get(it).is_none()) {
            if let Some(reason) = obligation.reason() {
                remedies.add_reason(reason);
            }
            if let Some(obstacle) = obligation.obstacle() {
                remedies.add_obstacle(obstacle);
            }
        }
        remedies.print();
        let judged = Coverage::new(functions.iter().flat_map(FunctionGaps::obligations), justifications);
        let coverage: Coverage = unmatched.iter().map(Unmatched::coverage).chain([judged]).sum();
        if self.threshold.refuses_coverage(coverage, []) {
            return Ok(Outcome::CheckFailed);
        }
        let is_contradicted = functions.iter().any(|it| it.contradictions().next().is_some());
        Ok(if coverage.unknown() == 0 && !is_contradicted { Outcome::Done } else { Outcome::Unknown })
    }
}
