//! `mcdc simulate`: the values that tests give a model at each step.

use std::path::PathBuf;

use clap::Args;
use mcdc::Options;

use crate::failure::Failure;
use crate::files::refuse_shared_stream;
use crate::gates::Gates;
use crate::model::{self, Selection};
use crate::outcome::Outcome;
use crate::output::Presentation;
use crate::tally::Tally;

const EXAMPLES: &str = "\
Examples:
  mcdc simulate -f alarm.lus --tests steps.csv
  mcdc simulate -f alarm.lus --tests steps.csv --observe danger,bell -o expected.csv";

/// Run tests on a Lustre model, and show its values at each step
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Simulate {
    /// The model; `-` is standard input
    #[arg(short, long, value_name = "FILE")]
    file: PathBuf,
    /// The steps, as CSV, TSV, JSON, JSON Lines or .xlsx; `-` is standard input
    #[arg(short, long, value_name = "FILE")]
    tests: PathBuf,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    presentation: Presentation,
}

impl Simulate {
    pub fn run(self) -> Result<Outcome, Failure> {
        refuse_shared_stream([&self.file, &self.tests])?;
        let program = self.selection.load(&self.file)?;
        let output = self.presentation.open()?.outlive_reader(true);
        let file = model::read_tests(&program, &self.tests)?;
        let report = self.presentation.model_report(&self.selection.apply(Options::new().criteria([])));
        output.print(&report.simulation(&program, file.tests())?)?;
        let tally = Tally { mismatches: model::mismatches(&file), ..Tally::default() };
        Ok(if Gates::default().pass(&tally, "value") { Outcome::Done } else { Outcome::CheckFailed })
    }
}
