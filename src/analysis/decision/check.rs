//! The verdict on one obligation or one condition vector, without building a suite.
//!
//! A `Shape` is a decision with its conditions numbered and its rules of evaluation fixed. An *objective* is an
//! obligation before it has a verdict, and its *requirement* is what the solver must make a test or a pair do.

use super::test::TestMaker;
use super::{Options, Test};
use crate::criteria::{Criterion, Goal, Objective};
use crate::explain::{self, Reason};
use crate::ir::{ConditionId, Decision, Replayer, Requirement, Shape, Single, Witness};
use crate::solver::{Budget, Engine, RequirementSolver, SearchResult, Shortfall};
use crate::suite;
use crate::support::error::Error;

/// Whether some test can do what was asked.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// This test does it, or these two with the condition true in the first.
    Feasible(Vec<Test>),
    /// It is proved that none can.
    Infeasible(Reason),
    /// Neither was shown.
    Unknown(Reason),
}

impl Decision {
    /// Decides one obligation. Conditions are numbered and evaluated as [`analyze`](Self::analyze) does with these
    /// options and this criterion beside theirs, so those that are written alike are one if any criterion implies it.
    ///
    /// ```
    /// use mcdc::{Criterion, Decision, Goal, Options, Verdict};
    ///
    /// let decision: Decision = "a < b && b < c && c < a".parse()?;
    /// let verdict = decision.check(Criterion::Masking, Some(2), Goal::True, &Options::new())?;
    /// assert!(matches!(verdict, Verdict::Infeasible(_)));
    /// # Ok::<(), mcdc::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The criterion puts no such obligation on this decision, or its obligations are on the terms of a DNF, which a
    /// condition and a goal do not single out.
    pub fn check(
        &self,
        criterion: Criterion,
        condition: Option<usize>,
        goal: Goal,
        options: &Options,
    ) -> Result<Verdict, Error> {
        if criterion.needs_dnf() {
            return Err(Error::usage(format!(
                "the goals of `{criterion}` belong to terms, so only `analyze` decides them"
            )));
        }
        let options = options.clone().distinct(options.distinct).criteria([criterion]);
        let (shape, budget) = (options.shape(self), options.budget());
        let objectives = options.objectives(&shape, &budget);
        let mut candidates =
            objectives.iter().filter(|each| each.requirement.condition().map(ConditionId::index) == condition);
        let Some(objective) = candidates.find(|each| each.goal == goal) else {
            let owner = condition.map_or("the decision itself".to_owned(), |id| format!("condition {id}"));
            return Err(Error::usage(format!("`{criterion}` has no goal `{goal}` for {owner} in `{}`", self.text())));
        };
        Ok(verdict(&shape, objective, &budget))
    }

    /// Decides whether some test evaluates each condition that has a value here with that value. `None` asks nothing
    /// of its condition.
    ///
    /// ```
    /// use mcdc::{Decision, Options, Value, Verdict};
    ///
    /// let decision: Decision = "x > 3 && x < 5 && ready".parse()?;
    /// let Verdict::Feasible(tests) = decision.check_vector(&[Some(true), Some(true), None], &Options::new())? else {
    ///     unreachable!()
    /// };
    /// assert_eq!(tests[0].input("x"), Some(Value::Int(4)));
    /// # Ok::<(), mcdc::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The vector does not have one entry for each condition.
    pub fn check_vector(&self, vector: &[Option<bool>], options: &Options) -> Result<Verdict, Error> {
        let shape = Shape::new(self, options.strict, options.distinct);
        check_length(&shape, vector)?;
        let values = shape.ids().zip(vector).filter_map(|(id, value)| Some((id, (*value)?)));
        let requirement = Requirement::Single(Single::Vector(values.collect()));
        Ok(verdict(&shape, &Objective::new(Criterion::Condition, Goal::True, requirement), &options.budget()))
    }
}

/// Refuses a vector that does not have one entry for each condition.
pub(crate) fn check_length(shape: &Shape, vector: &[Option<bool>]) -> Result<(), Error> {
    let (text, conditions, entries) = (shape.decision.text(), shape.conditions.len(), vector.len());
    if entries != conditions {
        return Err(Error::usage(format!("`{text}` has {conditions} conditions, but the vector has {entries}")));
    }
    Ok(())
}

/// Searches for tests. Without any, the verdict is infeasible only if the reason that is found is a proof.
fn verdict(shape: &Shape, question: &Objective, budget: &Budget) -> Verdict {
    let reason = match witnesses(shape, &question.requirement, budget) {
        Ok(Some(witnesses)) => {
            let maker = TestMaker::new(shape);
            return Verdict::Feasible(
                witnesses.into_iter().map(|it| maker.make(it, [&question.requirement].into_iter())).collect(),
            );
        }
        Ok(None) => explain::reasons(shape, &[question], budget).remove(0),
        Err(shortfall) => Reason::ran_out(shortfall),
    };
    if reason.is_proof() { Verdict::Infeasible(reason) } else { Verdict::Unknown(reason) }
}

/// One test, or a pair, that meets the requirement when it is replayed. It is `None` if the solver refutes that.
fn witnesses(shape: &Shape, requirement: &Requirement, budget: &Budget) -> SearchResult<Vec<Witness>> {
    let Some(found) = RequirementSolver::default().meet(&mut Engine::new(shape, [requirement], budget), requirement)?
    else {
        return Ok(None);
    };
    let mut replayer = Replayer::new(shape);
    let replayed: Vec<Witness> = found.into_iter().filter_map(|inputs| replayer.replay(inputs).ok()).collect();
    suite::tests_for(requirement, replayed.iter().enumerate()).map(|_| Some(replayed)).ok_or(Shortfall::Replay)
}
