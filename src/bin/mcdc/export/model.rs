//! `mcdc export` on a Lustre model.

use super::{Export, Language};
use crate::Outcome;
use crate::failure::Failure;

impl Export {
    pub(super) fn model(&self) -> Result<Outcome, Failure> {
        let (program, options) = self.input.load_model(self.suite.apply(self.question.options()))?;
        let text = match self.to {
            Language::Smv => program.to_smv(&options)?,
            _ if self.traps => program.to_lustre_with_traps(&options)?,
            _ => program.to_lustre(),
        };
        self.destination.open()?.print(&text).map(|()| Outcome::Done)
    }
}
