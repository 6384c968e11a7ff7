//! `mcdc mutate`.

mod c;
mod model;

use std::path::PathBuf;

use clap::Args;
use mcdc::faults::{FaultClass, Faults, Mutation, Score};
use mcdc::measure::Recorder;

use crate::Outcome;
use crate::batch::Batch;
use crate::failure::Failure;
use crate::files::refuse_shared_stream;
use crate::flags::{Question, SuiteChoice, one_of};
use crate::input::Input;
use crate::model::Seeding;
use crate::output::Presentation;
use crate::rows;
use crate::threshold::Threshold;

const EXAMPLES: &str = "\
Examples:
  mcdc mutate --criterion unique-cause --strict --class logical --probability '(A && B) || C'
  mcdc mutate -f brake.mcdc --complete -o complete.csv
  mcdc mutate -f brake.mcdc --tests tests.csv --fail-under 100
  mcdc mutate -f alarm.lus --criterion observable";

/// Find the small mistakes that a suite would miss, and suites that miss none
#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("fail_under", |it| it.help("Exit with status 1 if less than this share of the mutants that are not equivalent is killed")))]
pub struct Mutate {
    /// The kinds of mistake; separate several by commas [default: all but relational-core]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    #[arg(value_parser = one_of(FaultClass::ALL.iter().map(|class| (class.name(), *class))))]
    class: Vec<FaultClass>,
    /// Try these tests, and not the criterion's suite; as for `measure`
    #[arg(short, long, value_name = "FILE")]
    tests: Option<PathBuf>,
    /// Find a smallest suite that meets the criterion and kills all that can be killed; it keeps any --tests
    #[arg(long)]
    complete: bool,
    /// Say how likely the criterion's smallest suites are to kill each mutant, and whether all adequate ones do
    #[arg(long)]
    probability: bool,
    /// List every mutant
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    threshold: Threshold,
    #[command(flatten)]
    pub input: Input,
    #[command(flatten)]
    seeding: Seeding,
    #[command(flatten)]
    question: Question,
    #[command(flatten)]
    suite: SuiteChoice,
    #[command(flatten)]
    batch: Batch,
    #[command(flatten)]
    presentation: Presentation,
}

impl Mutate {
    pub fn run(self) -> Result<Outcome, Failure> {
        let files: Vec<PathBuf> = self.input.files().iter().chain(&self.tests).cloned().collect();
        refuse_shared_stream(&files)?;
        if self.input.is_c() {
            return self.run_c();
        }
        if self.input.is_model() {
            return self.run_model();
        }
        if self.seeding.is_given() {
            return Err(Failure::new("--mutants needs a model; a single decision gets all its mutants".to_owned()));
        }
        let (source, decisions) = self.input.load(self.question.counting(), &self.question.effort, &self.batch)?;
        self.question.admit(&decisions)?;
        let options = self.suite.apply(self.question.options());
        let faults = self.faults();
        let report = self.presentation.report(&source, &decisions, &options).all_mutants(self.all);
        let mut output = self.presentation.open()?.outlive_reader(self.threshold.is_given());

        let mut writer = report.writer(&mut output);
        let section = |mutation: Mutation| Ok(report.mutation(&mutation)?);
        let push = |section| Ok(writer.push(&section)?);
        let mut measurements = Vec::new();
        if let Some(path) = &self.tests {
            let mut recorders: Vec<Recorder<'_>> =
                decisions.iter().map(|decision| decision.measure(&options)).collect();
            rows::read(path, &mut recorders)?;
            rows::finish(recorders, &self.batch, |measurement| {
                measurements.push(measurement);
                Ok(())
            })?;
            self.batch.run(&measurements, |measurement| section(measurement.mutate(&faults)?), push)?;
        } else {
            self.batch.run(&decisions, |decision| section(decision.mutate(&faults, &options)?), push)?;
        }
        let totals = writer.finish()?;
        output.commit()?;
        let is_as_expected = self.tests.as_ref().is_none_or(|path| rows::check_outcomes(path, &measurements));
        let outcome = self.judge(totals.score(), Outcome::of(&totals));
        Ok(if is_as_expected { outcome } else { Outcome::CheckFailed })
    }

    fn faults(&self) -> Faults {
        let faults = Faults::new().complete(self.complete).detection(self.probability);
        if self.class.is_empty() { faults } else { faults.classes(self.class.iter().copied()) }
    }

    fn judge(&self, score: Score, verdicts: Outcome) -> Outcome {
        if self.threshold.refuses_score(score) {
            return Outcome::CheckFailed;
        }
        if score.unknown() > 0 { Outcome::Unknown } else { verdicts }
    }
}
