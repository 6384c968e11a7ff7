//! `mcdc pairs`.

use clap::Args;

use crate::Outcome;
use crate::batch::Batch;
use crate::failure::Failure;
use crate::flags::Question;
use crate::input::{Input, without_programs};
use crate::output::Presentation;

const EXAMPLES: &str = "\
Examples:
  mcdc pairs --criterion unique-cause 'a && (b || c)'
  mcdc pairs --criterion unique-cause --strict --table '(A && B) || !C'";

/// Count and list each condition's independence pairs
#[derive(Args)]
#[command(after_help = EXAMPLES, mut_args(without_programs))]
pub struct Pairs {
    #[command(flatten)]
    pub input: Input,
    #[command(flatten)]
    question: Question,
    #[command(flatten)]
    batch: Batch,
    #[command(flatten)]
    presentation: Presentation,
    /// List up to this many pairs for each condition; all are counted
    #[arg(long, value_name = "N", default_value_t = 5)]
    limit: usize,
    /// Show the truth table with its pair table, if it has at most 256 rows
    #[arg(long)]
    table: bool,
}

impl Pairs {
    pub fn run(self) -> Result<Outcome, Failure> {
        let (source, decisions) = self.input.load(self.question.counting(), &self.question.effort, &self.batch)?;
        let options = self.question.options();
        let report =
            self.presentation.report(&source, &decisions, &options).pair_limit(self.limit).truth_table(self.table);
        let mut output = self.presentation.open()?;
        let mut writer = report.writer(&mut output);
        self.batch.run(
            &decisions,
            |decision| Ok(report.pairs(&decision.pairs(&options)?)?),
            |section| Ok(writer.push(&section)?),
        )?;
        let totals = writer.finish()?;
        output.commit()?;
        Ok(Outcome::of(&totals))
    }
}
