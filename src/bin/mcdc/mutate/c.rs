//! `mcdc mutate` on C files.

use mcdc::c::Function;

use super::Mutate;
use crate::Outcome;
use crate::failure::Failure;

impl Mutate {
    pub(super) fn run_c(&self) -> Result<Outcome, Failure> {
        if self.probability || self.tests.is_some() || self.seeding.is_given() {
            return Err(Failure::new("--tests, --probability and --mutants do not apply to C files".to_owned()));
        }
        let ((code, functions), options) = (self.input.load_c(&self.batch)?, self.suite.apply(self.question.options()));
        let (report, faults) = (self.presentation.c_report(&code, &options).all_mutants(self.all), self.faults());
        let mut output = self.presentation.open()?.outlive_reader(self.threshold.is_given());
        let mut writer = report.writer(&mut output);
        let section = |function: &Function| {
            let mutation = function.mutate(&faults, &options)?;
            Ok((!mutation.analysis().decisions().is_empty()).then(|| report.c_mutation(&mutation)).transpose()?)
        };
        self.batch.run(&functions, section, |section| Ok(section.iter().try_for_each(|it| writer.push(it))?))?;
        let totals = writer.finish()?;
        output.commit()?;
        let outcome = self.judge(totals.score(), code.outcome(Outcome::of(&totals)));
        code.require_all().map(|()| outcome)
    }
}
