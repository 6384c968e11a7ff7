//! `mcdc mutate`: which mutants a suite kills.

use std::path::PathBuf;
use std::slice;

use clap::Args;
use mcdc::Options;
use mcdc::faults::{FaultClass, Faults, Mutation};
use mcdc::program::{Program, ProgramMutation};

use crate::batch::Batch;
use crate::failure::{self, Failure};
use crate::files::refuse_shared_stream;
use crate::flags::{Question, SuiteChoice, one_of};
use crate::gates::Gates;
use crate::input::{Input, InputKind};
use crate::job::{Job, Part, Subjects};
use crate::model::{self, Seeding};
use crate::outcome::Outcome;
use crate::output::Presentation;
use crate::rows;
use crate::tally::Tally;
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
        refuse_shared_stream(self.input.files().iter().chain(&self.tests))?;
        let kind = self.input.kind();
        self.refuse_unsuitable_flags(kind)?;
        let job = Job::read(kind, &self.input, &self.question, &self.suite, &self.batch)?;
        let options = &job.options;
        let faults = self.faults();
        let gates = Gates { least_score: Some(&self.threshold), ..Gates::default() };
        let report = job.report(&self.presentation).all_mutants(self.all);
        let output = self.presentation.open()?.outlive_reader(self.threshold.is_given() || kind == InputKind::Model);

        let section = |mutation: Mutation, tally: &mut Tally| {
            tally.add_mutation(&mutation);
            Ok(Part::Section(report.mutation(&mutation)?))
        };
        let (tally, _) = match (&job.subjects, &self.tests) {
            (Subjects::Decisions { decisions, .. }, None) => {
                job.write_report(&report, output, decisions, &|decision, tally| {
                    section(decision.mutate(&faults, options)?, tally)
                })
            }
            (Subjects::Decisions { decisions, .. }, Some(path)) => {
                job.write_report(&report, output, &rows::record(path, decisions, options)?, &|rows, tally| {
                    let measurement = rows.measure();
                    tally.mismatches = rows::mismatches(path, &measurement);
                    section(measurement.mutate(&faults)?, tally)
                })
            }
            (Subjects::Model(program), _) => {
                job.write_report(&report, output, slice::from_ref(program), &|program, tally| {
                    let mutation = self.mutate_model(program, options, &gates, tally)?;
                    Ok(Part::WholeReport(report.program_mutation(&mutation)?))
                })
            }
            (Subjects::Functions { functions, .. }, _) => {
                job.write_report(&report, output, functions, &|function, tally| {
                    let mutation = function.mutate(&faults, options)?;
                    if mutation.analysis().decisions().is_empty() && mutation.analysis().labels().is_empty() {
                        return Ok(Part::Nothing);
                    }
                    gates.count_function(mutation.analysis(), tally);
                    tally.add_function_mutation(&mutation);
                    Ok(Part::Section(report.c_mutation(&mutation)?))
                })
            }
        }?;
        job.finish(&tally, &gates)
    }

    fn refuse_unsuitable_flags(&self, kind: InputKind) -> Result<(), Failure> {
        match kind {
            InputKind::Decisions if self.seeding.is_given() => {
                Err(Failure::new("--mutants needs a model; a single decision gets all its mutants".to_owned()))
            }
            InputKind::Model if self.probability || !self.class.is_empty() => {
                Err(Failure::new("--class and --probability do not apply to a model".to_owned())
                    .help("see `mcdc study`"))
            }
            InputKind::Functions if self.probability || self.tests.is_some() || self.seeding.is_given() => {
                Err(Failure::new("--tests, --probability and --mutants do not apply to C files".to_owned()))
            }
            _ => Ok(()),
        }
    }

    fn faults(&self) -> Faults {
        let faults = Faults::new().complete(self.complete).detection(self.probability);
        if self.class.is_empty() { faults } else { faults.classes(self.class.iter().copied()) }
    }

    /// Tries the user's tests, or else the criteria's suite. With `--complete`, the user's tests first get those that
    /// the criteria still need.
    fn mutate_model(
        &self,
        program: &Program,
        options: &Options,
        gates: &Gates<'_>,
        tally: &mut Tally,
    ) -> Result<ProgramMutation, Failure> {
        let file = self.tests.as_ref().map(|path| model::read_tests(program, path)).transpose()?;
        let tests = match &file {
            Some(file) if !self.complete => file.tests().to_vec(),
            _ => {
                let analysis = model::with_progress(options, "obligations", |options| match &file {
                    Some(file) => program.measure(file.tests(), options),
                    None => program.analyze(options),
                })?;
                gates.count_model(&analysis, tally);
                if tally.has_unknown {
                    failure::warn(
                        "some obligations are unknown, so the suite may lack their tests; see `mcdc analyze`",
                    );
                }
                [analysis.tests(), analysis.to_add()].concat()
            }
        };
        let experiment = self.seeding.experiment(self.suite.seed(), &self.batch).complete(self.complete);
        let mutation =
            model::with_progress(options, "mutants", |options| program.mutate(&tests, &experiment, options))?;
        tally.add_model_mutation(&mutation);
        tally.mismatches = file.as_ref().map(model::mismatches).unwrap_or_default();
        Ok(mutation)
    }
}
