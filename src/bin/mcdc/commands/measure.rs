//! `mcdc measure`: the coverage of the user's own tests, and the tests to add.

use std::path::PathBuf;
use std::slice;

use clap::Args;

use crate::accept::Accept;
use crate::batch::Batch;
use crate::failure::Failure;
use crate::files::refuse_shared_stream;
use crate::flags::{Question, SuiteChoice};
use crate::gates::Gates;
use crate::input::{Input, InputKind, without_c};
use crate::job::{Job, Part, Subjects};
use crate::outcome::Outcome;
use crate::output::Presentation;
use crate::threshold::Threshold;
use crate::{model, rows};

const EXAMPLES: &str = "\
Examples:
  mcdc measure -f brake.mcdc --tests tests.csv
  mcdc measure -f brake.mcdc --tests tests.csv --fail-under 100 --accept reviewed.txt
  mcdc measure -f alarm.lus --tests steps.csv";

/// Measure the tests that you have, and find the fewest to add
#[derive(Args)]
#[command(after_help = EXAMPLES, mut_args(without_c))]
pub struct Measure {
    /// The tests or their recorded condition vectors, as CSV, TSV, JSON, JSON Lines or .xlsx; `-` is standard input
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
        refuse_shared_stream(self.input.files().iter().chain([&self.tests]).chain(self.accept.file()))?;
        let kind = if self.input.is_model() { InputKind::Model } else { InputKind::Decisions };
        let job = Job::read(kind, &self.input, &self.question, &self.suite, &self.batch)?;
        let gates =
            Gates { justifications: self.accept.load()?, least_coverage: Some(&self.threshold), ..Gates::default() };
        let report = job.report(&self.presentation).accept(gates.accepted());
        let output = self.presentation.open()?.outlive_reader(true);

        let (tally, _) = if let Subjects::Model(program) = &job.subjects {
            job.write_report(&report, output, slice::from_ref(program), &|program, tally| {
                let file = model::read_tests(program, &self.tests)?;
                let measure = |options: &_| program.measure(file.tests(), options);
                let analysis = model::with_progress(&job.options, "obligations", measure)?;
                gates.count_model(&analysis, tally);
                tally.mismatches = model::mismatches(&file);
                Ok(Part::WholeReport(report.program_analysis(&analysis)?))
            })?
        } else {
            let recorded = rows::record(&self.tests, job.decisions(), &job.options)?;
            job.write_report(&report, output, &recorded, &|rows, tally| {
                let measurement = rows.measure();
                gates.count_decision(measurement.decision(), measurement.obligations(), tally);
                tally.mismatches = rows::mismatches(&self.tests, &measurement);
                Ok(Part::Measurement(Box::new(measurement)))
            })?
        };
        job.finish(&tally, &gates)
    }
}
