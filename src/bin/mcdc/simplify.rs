//! `mcdc simplify`.

use clap::Args;

use crate::Outcome;
use crate::batch::Batch;
use crate::failure::Failure;
use crate::flags::Question;
use crate::input::Input;
use crate::output::Presentation;

const EXAMPLES: &str = "\
Examples:
  mcdc simplify 'x > 10 && (ready || x > 5)'
  mcdc simplify -f brake.mcdc --floats all";

/// Remove the conditions that cannot matter
#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("criterion", |it| it.hide(true)), mut_arg("distinct", |it| it.hide(true)))]
pub struct Simplify {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    question: Question,
    #[command(flatten)]
    batch: Batch,
    #[command(flatten)]
    presentation: Presentation,
}

impl Simplify {
    pub fn run(self) -> Result<Outcome, Failure> {
        let (source, decisions) = self.input.load(self.question.counting())?;
        let options = self.question.options();
        let report = self.presentation.report(&source, &decisions, &options);
        let mut output = self.presentation.destination.open(self.input.files())?;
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
