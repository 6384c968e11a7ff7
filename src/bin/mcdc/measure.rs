//! `mcdc measure`.

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::sync::Mutex;

use clap::Args;
use mcdc::{Coverage, Justifications, Measurement, Obligation, Origin, Recorder, Row, Status};

use crate::Outcome;
use crate::accept::{self, Accept};
use crate::batch::Batch;
use crate::failure::{self, Failure};
use crate::flags::{Question, SuiteChoice};
use crate::input::{Input, is_standard_stream, name_of};
use crate::model;
use crate::output::Presentation;

const EXAMPLES: &str = "\
Examples:
  mcdc measure 'a && (b || c)' --tests tests.csv
  mcdc measure -f brake.mcdc --tests brake.xlsx --fail-under 100 --accept reviewed.txt";

/// A failed check names this many of the rows or obligations at fault.
const MOST_NAMED: usize = 10;

/// Measure the tests that you have, and find the fewest to add
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Measure {
    /// The tests, as CSV, TSV, JSON, JSON Lines or .xlsx; `-` is standard input
    #[arg(short, long, value_name = "FILE")]
    tests: PathBuf,
    /// Exit with status 1 if less than this share of the feasible obligations is covered
    #[arg(long, value_name = "PERCENT", value_parser = percent, allow_negative_numbers = true)]
    fail_under: Option<f64>,
    #[command(flatten)]
    accept: Accept,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    question: Question,
    #[command(flatten)]
    suite: SuiteChoice,
    #[command(flatten)]
    batch: Batch,
    #[command(flatten)]
    presentation: Presentation,
}

impl Measure {
    pub fn run(self) -> Result<Outcome, Failure> {
        let files: Vec<PathBuf> =
            self.input.files().iter().chain([&self.tests]).chain(self.accept.file()).cloned().collect();
        if files.iter().filter(|path| is_standard_stream(path)).count() > 1 {
            return Err(Failure::new("only one of -f, --tests and --accept can be standard input".to_owned()));
        }
        if self.input.is_model() {
            return self.run_model(&files);
        }
        let (source, decisions) = self.input.load(self.question.counting())?;
        self.question.admit(&decisions)?;
        let options = self.suite.apply(self.question.options());
        let justifications = self.accept.load()?;
        let report = self.presentation.report(&source, &decisions, &options).accept(justifications.clone());
        let mut output = self.presentation.destination.open(&files)?.outlive_reader(true);

        let mut recorders: Vec<Recorder<'_>> = decisions.iter().map(|decision| decision.measure(&options)).collect();
        self.read(&mut recorders)?;
        // The batch lends each item to one thread, which has to take it.
        let recorders: Vec<_> = recorders.into_iter().map(|recorder| Mutex::new(Some(recorder))).collect();
        let finish = |slot: &Mutex<Option<Recorder<'_>>>| {
            Ok(slot.lock().ok().and_then(|mut it| it.take()).map(Recorder::finish))
        };
        let (mut writer, mut measurements) = (report.writer(&mut output), Vec::new());
        self.batch.run(&recorders, finish, |measurement| {
            measurement.iter().try_for_each(|measurement| writer.push_measurement(measurement))?;
            measurements.extend(measurement);
            Ok(())
        })?;
        writer.finish()?;
        output.commit()?;
        Ok(self.judge(&measurements, &justifications))
    }

    fn run_model(&self, files: &[PathBuf]) -> Result<Outcome, Failure> {
        let (program, options) = self.input.load_model(self.suite.apply(self.question.options()))?;
        let (justifications, output) =
            (self.accept.load()?, self.presentation.destination.open(files)?.outlive_reader(true));
        let file = model::read_tests(&program, &self.tests)?;
        let analysis = model::with_progress(&options, "obligations", |options| program.measure(file.tests(), options))?;
        model::print(
            output,
            &self.presentation.program_report(&options).accept(justifications.clone()).analysis(&analysis)?,
        )?;
        accept::report_stale(&justifications, analysis.obligations());
        let coverage = analysis.coverage(&justifications);
        let outcome =
            model::check_expected(&file, if coverage.unknown() > 0 { Outcome::Unknown } else { Outcome::Done });
        Ok(self.check_coverage(coverage, analysis.obligations(), &justifications).unwrap_or(outcome))
    }

    fn read(&self, recorders: &mut [Recorder<'_>]) -> Result<(), Failure> {
        let name = name_of(&self.tests);
        let notes = if is_standard_stream(&self.tests) {
            mcdc::read_tests(&name, io::stdin().lock(), recorders)
        } else {
            let file = File::open(&self.tests).map_err(|error| Failure::new(format!("cannot read {name}: {error}")))?;
            mcdc::read_tests(&name, file, recorders)
        };
        notes?.iter().for_each(|note| failure::note(&format!("{name}: {note}")));
        let variables = recorders.iter().flat_map(|recorder| recorder.decision().variables());
        let mut macros: Vec<&str> = variables.filter(|it| it.origin() == Origin::Macro).map(|it| it.name()).collect();
        macros.sort_unstable();
        macros.dedup();
        if !macros.is_empty() {
            let names = macros.join(", ");
            failure::warn(&format!("the rows are run with stand-in values for {names}; give the real ones with -D"));
        }
        Ok(())
    }

    fn judge(&self, measurements: &[Measurement], justifications: &Justifications) -> Outcome {
        let obligations = || measurements.iter().flat_map(Measurement::obligations);
        accept::report_stale(justifications, obligations());
        let coverage: Coverage = measurements.iter().map(|each| each.coverage_accepting(justifications)).sum();
        let mut outcome = if coverage.unknown() > 0 { Outcome::Unknown } else { Outcome::Done };

        let mismatches = || measurements.iter().flat_map(|each| each.mismatches().map(move |row| (each, row)));
        if let count @ 1.. = mismatches().count() {
            let message = format!("{count} {} not as expected", if count == 1 { "outcome is" } else { "outcomes are" });
            failure::complain(&message, first(mismatches().map(|(each, row)| self.mismatch(each, row)), count));
            outcome = Outcome::CheckFailed;
        }
        self.check_coverage(coverage, obligations(), justifications).unwrap_or(outcome)
    }

    /// Gives an outcome only if `--fail-under` fails.
    fn check_coverage<'o>(
        &self,
        coverage: Coverage,
        obligations: impl Iterator<Item = &'o Obligation>,
        justifications: &Justifications,
    ) -> Option<Outcome> {
        let least = self.fail_under.filter(|least| coverage.percent_of_feasible() < *least)?;
        let (covered, feasible) = (coverage.covered(), coverage.feasible());
        let gaps = obligations.filter(|it| !it.is_covered() && it.status() != Status::Infeasible);
        let gaps = gaps.filter(|it| justifications.get(it).is_none()).map(|it| format!("not covered: {}", it.id()));
        let message = format!("--fail-under {least}: only {covered} of {feasible} feasible obligations are covered");
        failure::complain(&message, first(gaps, feasible - covered));
        Some(Outcome::CheckFailed)
    }

    fn mismatch(&self, measurement: &Measurement, row: Row<'_>) -> String {
        let (file, line) = (name_of(&self.tests), row.line().unwrap_or_default());
        let name = row.name().map(|name| format!(" (test {name})")).unwrap_or_default();
        let (decision, outcome) = (measurement.decision().name(), row.outcome());
        format!("{file}, row {line}{name}: expected {}, but `{decision}` is {outcome}", !outcome)
    }
}

/// The first few of `count` lines.
pub fn first(lines: impl Iterator<Item = String>, count: usize) -> impl Iterator<Item = String> {
    lines.take(MOST_NAMED).chain((count > MOST_NAMED).then(|| format!("and {} more", count - MOST_NAMED)))
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("expected a number from 0 to 100")
}
