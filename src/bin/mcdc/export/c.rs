//! `mcdc export --to c` on C files: a driver that calls their functions.

use mcdc::Status;
use mcdc::c::{Function, FunctionAnalysis};
use mcdc::faults::Faults;
use mcdc::report::Driver;

use super::Export;
use crate::failure::Failure;
use crate::{Outcome, c};

impl Export {
    pub(super) fn driver(&self) -> Result<Outcome, Failure> {
        let ((code, functions), options) = (self.input.load_c(&self.batch)?, self.suite.apply(self.question.options()));
        let (mut driver, mut is_settled) = (Driver::new(&code.units), true);
        let output = self.destination.open()?;
        let work = |function: &Function| {
            if !self.complete {
                return Ok((function.analyze(&options)?, 0));
            }
            let mutation = function.mutate(&Faults::new().complete(true), &options)?;
            Ok((mutation.analysis().clone(), mutation.score().unknown()))
        };
        self.batch.run(&functions, work, |(analysis, unknown_mutants): (FunctionAnalysis, usize)| {
            is_settled &= unknown_mutants == 0 && analysis.obligations().all(|it| it.status() != Status::Unknown);
            driver.add(analysis.tests());
            Ok(())
        })?;
        output.print(&c::finish(&driver))?;
        code.require_all().map(|()| code.outcome(if is_settled { Outcome::Done } else { Outcome::Unknown }))
    }
}
