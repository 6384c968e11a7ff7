//! `mcdc mutate` on a Lustre model.

use mcdc::Status;

use super::Mutate;
use crate::failure::{self, Failure};
use crate::{Outcome, model};

impl Mutate {
    pub(super) fn run_model(&self) -> Result<Outcome, Failure> {
        if self.probability || !self.class.is_empty() {
            return Err(
                Failure::new("--class and --probability do not apply to a model".to_owned()).help("see `mcdc study`")
            );
        }
        let (program, options) = self.input.load_model(self.suite.apply(self.question.options()))?;
        let output = self.presentation.open()?.outlive_reader(true);
        let file = self.tests.as_ref().map(|path| model::read_tests(&program, path)).transpose()?;
        let (mut tests, mut verdicts) = (file.as_ref().map(|file| file.tests().to_vec()), Outcome::Done);
        if tests.is_none() || self.complete {
            let analysis = model::with_progress(&options, "obligations", |options| match &tests {
                Some(tests) => program.measure(tests, options),
                None => program.analyze(options),
            })?;
            if analysis.obligations().any(|it| it.status() == Status::Unknown) {
                failure::warn("some obligations are unknown, so the suite may lack their tests; see `mcdc analyze`");
                verdicts = Outcome::Unknown;
            }
            tests = Some([analysis.tests(), analysis.to_add()].concat());
        }
        let (tests, experiment) = (tests.unwrap_or_default(), self.seeding.experiment(self.suite.seed(), &self.batch));
        let mutate = |options: &_| program.mutate(&tests, &experiment.complete(self.complete), options);
        let mutation = model::with_progress(&options, "mutants", mutate)?;
        output.print(&self.presentation.program_report(&options).all_mutants(self.all).program_mutation(&mutation)?)?;
        let outcome = self.judge(mutation.score(), verdicts);
        Ok(file.map_or(outcome, |file| model::check_expected(&file, outcome)))
    }
}
