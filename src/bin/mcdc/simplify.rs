//! `mcdc simplify`.

use clap::Args;
use mcdc::Counting;

use crate::Outcome;
use crate::batch::Batch;
use crate::failure::Failure;
use crate::flags::Effort;
use crate::input::{Input, without_programs};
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
        let (source, decisions) = self.input.load(Counting::Standard, &self.effort, &self.batch)?;
        let options = self.effort.options().criteria([]).strict(self.strict);
        let report = self.presentation.report(&source, &decisions, &options);
        let mut output = self.presentation.open()?;
        let mut writer = report.writer(&mut output);
        self.batch.run(
            &decisions,
            |decision| Ok(report.simplification(&decision.simplify(&options)?)?),
            |section| Ok(writer.push(&section)?),
        )?;
        let totals = writer.finish()?;
        output.commit()?;
        Ok(Outcome::of(&totals))
    }
}
