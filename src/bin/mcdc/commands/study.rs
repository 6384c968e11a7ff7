//! `mcdc study`: how a model's structure changes its suites and the faults that they find.

use std::path::PathBuf;

use clap::Args;
use mcdc::report::Format;

use crate::batch::Batch;
use crate::failure::Failure;
use crate::flags::Effort;
use crate::model::{self, Seeding, Selection};
use crate::outcome::Outcome;
use crate::output::Presentation;
use crate::remedies::Remedies;

const EXAMPLES: &str = "\
Examples:
  mcdc study -f alarm.lus
  mcdc study -f alarm.lus --mutants 500 --seed 7 -o study.html";

/// Measure how a model's structure changes the size of its suites and the faults that they find
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Study {
    /// The Lustre model; `-` is standard input
    #[arg(short, long, value_name = "FILE")]
    file: PathBuf,
    /// Reduce each set of tests at random this many times
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = clap::value_parser!(u16).range(1..=10_000))]
    suites: u16,
    /// One seed always draws the same mutants and suites [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    seeding: Seeding,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    effort: Effort,
    #[command(flatten)]
    batch: Batch,
    #[command(flatten)]
    presentation: Presentation,
}

impl Study {
    pub fn run(self) -> Result<Outcome, Failure> {
        if self.presentation.format() == Format::Csv {
            return Err(Failure::new("a study has no CSV form".to_owned()).help("JSON has each suite's figures"));
        }
        self.effort.admit_model()?;
        let program = self.selection.load(&self.file)?;
        let output = self.presentation.open()?;
        let options = self.selection.apply(self.effort.options().criteria([]));
        let experiment = self.seeding.experiment(self.seed, &self.batch).suites(self.suites.into());
        let study =
            model::with_progress(&options, "suites and mutants", |options| program.study(&experiment, options))?;
        output.print(&self.presentation.model_report(&options).study(&study)?)?;
        if study.unknown() == 0 {
            return Ok(Outcome::Done);
        }
        Remedies::of_any_limit(self.effort.has_timeout()).print();
        Ok(Outcome::Unknown)
    }
}
