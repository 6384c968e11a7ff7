//! `mcdc mutate`.

use std::path::PathBuf;

use clap::Args;
use mcdc::Status;
use mcdc::c::Function;
use mcdc::faults::{FaultClass, Faults, Mutation, Score};
use mcdc::measure::Recorder;

use crate::Outcome;
use crate::batch::Batch;
use crate::failure::{self, Failure};
use crate::flags::{Question, SuiteChoice, one_of, percent};
use crate::input::Input;
use crate::model::{self, Seeding};
use crate::output::Presentation;
use crate::rows;

const EXAMPLES: &str = "\
Examples:
  mcdc mutate --criterion unique-cause --strict --class logical --probability '(A && B) || C'
  mcdc mutate -f brake.mcdc --complete -o tests.csv
  mcdc mutate -f brake.mcdc --tests tests.csv --fail-under 100
  mcdc mutate -f alarm.lus --criterion observable";

/// Find the small mistakes that a suite would miss, and suites that miss none
#[derive(Args)]
#[command(after_help = EXAMPLES)]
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
    /// Exit with status 1 if less than this share of the mutants that are not equivalent is killed
    #[arg(long, value_name = "PERCENT", value_parser = percent, allow_negative_numbers = true)]
    fail_under: Option<f64>,
    #[command(flatten)]
    input: Input,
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
        rows::refuse_shared_stream(&files)?;
        if self.input.is_c() {
            return self.run_c(&files);
        }
        if self.input.is_model() {
            return self.run_model(&files);
        }
        if self.seeding.is_given() {
            return Err(Failure::new("--mutants needs a model; a single decision gets all its mutants".to_owned()));
        }
        let (source, decisions) = self.input.load(self.question.counting())?;
        self.question.admit(&decisions)?;
        let options = self.suite.apply(self.question.options());
        let faults = self.faults();
        let report = self.presentation.report(&source, &decisions, &options).all_mutants(self.all);
        let mut output = self.presentation.destination.open(&files)?.outlive_reader(self.fail_under.is_some());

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

    fn run_c(&self, files: &[PathBuf]) -> Result<Outcome, Failure> {
        if self.probability || self.tests.is_some() || self.seeding.is_given() {
            return Err(Failure::new("--tests, --probability and --mutants do not apply to C files".to_owned()));
        }
        let (code, options) = (self.input.load_c(&self.batch)?, self.suite.apply(self.question.options()));
        let (report, faults) = (self.presentation.c_report(&code, &options).all_mutants(self.all), self.faults());
        let mut output = self.presentation.destination.open(files)?.outlive_reader(self.fail_under.is_some());
        let mut writer = report.writer(&mut output);
        let section = |function: &Function| {
            let mutation = function.mutate(&faults, &options)?;
            Ok((!mutation.analysis().decisions().is_empty()).then(|| report.c_mutation(&mutation)).transpose()?)
        };
        self.batch.run(&code.functions, section, |section| Ok(section.iter().try_for_each(|it| writer.push(it))?))?;
        let totals = writer.finish()?;
        output.commit()?;
        Ok(self.judge(totals.score(), if code.skips_a_function() { Outcome::Unknown } else { Outcome::of(&totals) }))
    }

    fn run_model(&self, files: &[PathBuf]) -> Result<Outcome, Failure> {
        if self.probability || !self.class.is_empty() {
            return Err(
                Failure::new("--class and --probability do not apply to a model".to_owned()).help("see `mcdc study`")
            );
        }
        let (program, options) = self.input.load_model(self.suite.apply(self.question.options()))?;
        let output = self.presentation.destination.open(files)?.outlive_reader(true);
        let file = self.tests.as_ref().map(|path| model::read_tests(&program, path)).transpose()?;
        let (mut tests, mut verdicts) = (file.as_ref().map(|file| file.tests().to_vec()), Outcome::Done);
        if tests.is_none() || self.complete {
            let analysis = model::with_progress(&options, "obligations", |options| match &tests {
                Some(tests) => program.measure(tests, options),
                None => program.analyze(options),
            })?;
            if analysis.obligations().any(|it| it.status() == Status::Unknown) {
                failure::warn("some obligations are unknown, so the suite may lack their tests; see `mcdc analyze`");
                verdicts = Outcome::Unknown;
            }
            tests = Some([analysis.tests(), analysis.to_add()].concat());
        }
        let (tests, experiment) = (tests.unwrap_or_default(), self.seeding.experiment(self.suite.seed(), &self.batch));
        let mutate = |options: &_| program.mutate(&tests, &experiment.complete(self.complete), options);
        let mutation = model::with_progress(&options, "mutants", mutate)?;
        model::print(
            output,
            &self.presentation.program_report(&options).all_mutants(self.all).program_mutation(&mutation)?,
        )?;
        let outcome = self.judge(mutation.score(), verdicts);
        Ok(file.map_or(outcome, |file| model::check_expected(&file, outcome)))
    }

    fn judge(&self, score: Score, verdicts: Outcome) -> Outcome {
        if let Some(least) = self.fail_under.filter(|least| score.percent() < *least) {
            let (killed, all) = (score.killed(), score.total() - score.equivalent());
            failure::complain(&format!("--fail-under {least}: only {killed} of {all} mutants are killed"), []);
            return Outcome::CheckFailed;
        }
        if score.unknown() > 0 { Outcome::Unknown } else { verdicts }
    }
}
