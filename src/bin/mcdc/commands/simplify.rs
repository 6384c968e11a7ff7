//! `mcdc simplify`: a decision without the conditions that cannot matter.

use clap::Args;
use mcdc::Counting;

use crate::batch::Batch;
use crate::failure::Failure;
use crate::flags::Effort;
use crate::gates::Gates;
use crate::input::{Input, without_programs};
use crate::job::{Job, Part};
use crate::outcome::Outcome;
use crate::output::Presentation;

const EXAMPLES: &str = "\
Examples:
  mcdc simplify 'x > 10 && (ready || x > 5)'
  mcdc simplify -f brake.mcdc --floats all";

/// Remove the conditions that cannot matter
#[derive(Args)]
#[command(after_help = EXAMPLES, mut_args(without_programs))]
pub struct Simplify {
    #[command(flatten)]
    pub input: Input,
    /// Evaluate every condition, as the papers do
    #[arg(long, help_heading = "Analysis")]
    strict: bool,
    #[command(flatten)]
    effort: Effort,
    #[command(flatten)]
    batch: Batch,
    #[command(flatten)]
    presentation: Presentation,
}

impl Simplify {
    pub fn run(self) -> Result<Outcome, Failure> {
        let options = self.effort.options().criteria([]).strict(self.strict);
        let job = Job::read_decisions(&self.input, Counting::Standard, options, &self.effort, &self.batch)?;
        let report = job.report(&self.presentation);
        let (tally, _) =
            job.write_report(&report, self.presentation.open()?, job.decisions(), &|decision, tally| {
                let simplification = decision.simplify(&job.options)?;
                if let Some(shortfall) = simplification.shortfall() {
                    tally.add_shortfall(shortfall);
                }
                Ok(Part::Section(report.simplification(&simplification)?))
            })?;
        job.finish(&tally, &Gates::default())
    }
}
