//! The questions that callers ask of a decision, and their answers. `compiled` has the entry points.
//!
//! `analyze` fixes the decision's *shape*, which is how its conditions are numbered and evaluated. The criteria then
//! give *objectives*: obligations without verdicts, each with a *requirement* that a test or a pair must meet. The
//! suite builder meets or refutes each, and those that it refutes get a reason.

mod assumption;
mod check;
mod compiled;
mod condition;
mod dnf;
mod identity;
mod obligation;
mod options;
mod pairs;
mod test;

pub use assumption::Assumption;
pub use check::Verdict;
pub use compiled::Compiled;
pub use condition::Condition;
pub use dnf::Dnf;
pub use obligation::{Obligation, ObligationKey, Status};
pub use options::Options;
pub use pairs::{Count, Pairs, Vector};
pub use test::Test;

pub(crate) use self::check::{Checker, check_length};
#[cfg(feature = "lustre")]
pub(crate) use self::identity::Identity;
pub(crate) use self::identity::is_obligation_id;
pub(crate) use self::obligation::obligations;
pub(crate) use self::test::TestMaker;
use crate::criteria::Objective;
use crate::explain::{self, Finding};
use crate::ir::{Decision, Shape, Witness};
use crate::solver::{Budget, Engine};
use crate::suite::{self, Suite};

/// A decision's obligations with their verdicts, and a suite that meets the feasible ones.
#[derive(Clone, Debug)]
pub struct Analysis {
    pub(crate) shape: Shape,
    pub(crate) options: Options,
    obligations: Vec<Obligation>,
    tests: Vec<Test>,
    lower_bound: usize,
    alternatives: Vec<Vec<Test>>,
    findings: Vec<Finding>,
}

impl Analysis {
    /// With `finds_undefined`, it is a finding that some inputs make a condition undefined.
    fn new(shape: Shape, objectives: &[Objective], options: &Options, finds_undefined: bool, budget: &Budget) -> Self {
        let requirements = || objectives.iter().map(|objective| &objective.requirement);
        let mut engine = Engine::new(&shape, requirements(), budget);
        let Suite { tests, verdicts, lower_bound, alternatives } =
            suite::build(&mut engine, objectives, &[], options.choice);
        let is_label = shape.data().label().is_some();
        let findings = if is_label { Vec::new() } else { explain::findings(engine, &tests, finds_undefined) };
        let tests_for = |objective: &Objective| suite::tests_for(&objective.requirement, tests.iter().enumerate());
        let obligations = obligation::obligations(&shape, objectives, &verdicts, tests_for, budget);

        let maker = TestMaker::new(&shape);
        let publish =
            |suite: Vec<Witness>| suite.into_iter().map(|test| maker.make(&shape, test, requirements())).collect();
        let (tests, alternatives) = (publish(tests), alternatives.into_iter().map(publish).collect());
        Self { shape, options: options.clone(), obligations, tests, lower_bound, alternatives, findings }
    }

    /// The decision that was analysed.
    pub fn decision(&self) -> &Decision {
        &self.shape.decision
    }

    /// Its conditions, from the left.
    pub fn conditions(&self) -> impl ExactSizeIterator<Item = Condition<'_>> {
        Condition::all(&self.shape)
    }

    /// Its obligations, by criterion and then by condition.
    pub fn obligations(&self) -> &[Obligation] {
        &self.obligations
    }

    /// A suite that meets every feasible obligation, and from which no test can be dropped.
    pub fn tests(&self) -> &[Test] {
        &self.tests
    }

    /// No suite with fewer tests meets the feasible obligations.
    pub fn lower_bound(&self) -> usize {
        self.lower_bound
    }

    /// Whether the suite is proved to be a smallest one.
    pub fn is_smallest(&self) -> bool {
        self.tests.len() == self.lower_bound
    }

    /// The other smallest suites that [`Options::alternatives`] asked for. There are none unless the suite is proved
    /// smallest.
    pub fn alternatives(&self) -> &[Vec<Test>] {
        &self.alternatives
    }

    /// What points at a likely bug in the decision.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    #[cfg(feature = "c")]
    pub(crate) fn retain_findings(&mut self, keep: impl FnMut(&Finding) -> bool) {
        self.findings.retain(keep);
    }
}
