//! `mcdc pairs`: each condition's independence pairs.

use clap::Args;

use crate::batch::Batch;
use crate::failure::Failure;
use crate::flags::Question;
use crate::gates::Gates;
use crate::input::{Input, without_programs};
use crate::job::{Job, Part};
use crate::outcome::Outcome;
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
        let question = &self.question;
        let job =
            Job::read_decisions(&self.input, question.counting(), question.options(), &question.effort, &self.batch)?;
        let report = job.report(&self.presentation).pair_limit(self.limit).truth_table(self.table);
        let (mut tally, totals) =
            job.write_report(&report, self.presentation.open()?, job.decisions(), &|decision, _| {
                Ok(Part::Section(report.pairs(&decision.pairs(&job.options)?)?))
            })?;
        // The pairs are counted as their section is made, so only the report knows which counts are unknown.
        tally.add_unexplained(totals.unknown());
        job.finish(&tally, &Gates::default())
    }
}
