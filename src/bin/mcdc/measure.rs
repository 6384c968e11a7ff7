//! `mcdc measure`.

use std::path::PathBuf;

use clap::Args;
use mcdc::measure::{Coverage, Justifications, Measurement, Recorder};
use mcdc::{Obligation, Status};

use crate::Outcome;
use crate::accept::{self, Accept};
use crate::batch::Batch;
use crate::failure::{self, Failure};
use crate::files::refuse_shared_stream;
use crate::flags::{Question, SuiteChoice};
use crate::input::{Input, without_c};
use crate::model;
use crate::output::Presentation;
use crate::rows;
use crate::threshold::Threshold;

const EXAMPLES: &str = "\
Examples:
  mcdc measure -f brake.mcdc --tests tests.csv
  mcdc measure -f brake.mcdc --tests tests.csv --fail-under 100 --accept reviewed.txt
  mcdc measure -f alarm.lus --tests steps.csv";

/// Measure the tests that you have, and find the fewest to add
#[derive(Args)]
#[command(after_help = EXAMPLES, mut_args(without_c))]
pub struct Measure {
    /// The tests, as CSV, TSV, JSON, JSON Lines or .xlsx; `-` is standard input
    #[arg(short, long, value_name = "FILE")]
    tests: PathBuf,
    #[command(flatten)]
    threshold: Threshold,
    #[command(flatten)]
    accept: Accept,
    #[command(flatten)]
    pub input: Input,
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
        refuse_shared_stream(&files)?;
        if self.input.is_model() {
            return self.run_model();
        }
        let (source, decisions) = self.input.load(self.question.counting(), &self.question.effort, &self.batch)?;
        self.question.admit(&decisions)?;
        let options = self.suite.apply(self.question.options());
        let justifications = self.accept.load()?;
        let report = self.presentation.report(&source, &decisions, &options).accept(justifications.clone());
        let mut output = self.presentation.open()?.outlive_reader(true);

        let mut recorders: Vec<Recorder<'_>> = decisions.iter().map(|decision| decision.measure(&options)).collect();
        rows::read(&self.tests, &mut recorders)?;
        let (mut writer, mut measurements) = (report.writer(&mut output), Vec::new());
        rows::finish(recorders, &self.batch, |measurement| {
            writer.push_measurement(&measurement)?;
            measurements.push(measurement);
            Ok(())
        })?;
        writer.finish()?;
        output.commit()?;
        Ok(self.judge(&measurements, &justifications))
    }

    fn run_model(&self) -> Result<Outcome, Failure> {
        let (program, options) = self.input.load_model(self.suite.apply(self.question.options()))?;
        let (justifications, output) = (self.accept.load()?, self.presentation.open()?.outlive_reader(true));
        let file = model::read_tests(&program, &self.tests)?;
        let analysis = model::with_progress(&options, "obligations", |options| program.measure(file.tests(), options))?;
        output.print(
            &self.presentation.program_report(&options).accept(justifications.clone()).program_analysis(&analysis)?,
        )?;
        accept::report_stale(&justifications, analysis.obligations());
        let coverage = Coverage::new(analysis.obligations(), &justifications);
        let outcome =
            model::check_expected(&file, if coverage.unknown() > 0 { Outcome::Unknown } else { Outcome::Done });
        Ok(self.check_coverage(coverage, analysis.obligations(), &justifications).unwrap_or(outcome))
    }

    fn judge(&self, measurements: &[Measurement], justifications: &Justifications) -> Outcome {
        let obligations = || measurements.iter().flat_map(Measurement::obligations);
        accept::report_stale(justifications, obligations());
        let coverage = Coverage::new(obligations(), justifications);
        let mut outcome = if coverage.unknown() > 0 { Outcome::Unknown } else { Outcome::Done };

        if !rows::check_outcomes(&self.tests, measurements) {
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
        let gaps = obligations.filter(|it| !it.is_covered() && it.status() != Status::Infeasible);
        let gaps = gaps.filter(|it| justifications.get(it).is_none()).map(|it| format!("not covered: {}", it.id()));
        let gaps = failure::first(gaps, coverage.feasible() - coverage.covered());
        self.threshold.refuses_coverage(coverage, gaps).then_some(Outcome::CheckFailed)
    }
}
