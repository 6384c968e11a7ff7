//! Proves that a rewrite is equivalent to its original, or follows from it, or finds a test that refutes that.
//!
//! The two decisions share their inputs in a miter, and the solver seeks a test of the original in which the rewrite
//! has the other outcome or is undefined. Each such test is replayed with the plain evaluator.

use std::fmt;

use smallvec::SmallVec;

use crate::analysis::decision::Test;
use crate::explain::{self, Premise, Reason};
use crate::ir::{InvalidTest, KeySet, Number, Replayer, Shape};
use crate::solver::{Budget, Miter, SearchResult, Shortfall};

/// Whether a claim about a [`Rewrite`](super::Rewrite) is true.
#[derive(Clone, Debug)]
pub enum Judgement {
    /// It is proved, for all values of any macros, and takes these for granted.
    Holds(Vec<Premise>),
    /// This test, which has been replayed, refutes it.
    Fails(Counterexample),
    /// Neither was shown.
    Unknown(Reason),
}

/// A test of the original in which the rewrite is undefined or has the other outcome. It displays as a sentence.
#[derive(Clone, Debug)]
pub struct Counterexample {
    test: Test,
    undefined: Option<String>,
}

impl Counterexample {
    /// The inputs, and what the original does on them.
    pub fn test(&self) -> &Test {
        &self.test
    }

    /// The condition of the rewrite that is evaluated and undefined. If there is none, the outcomes differ.
    pub fn undefined(&self) -> Option<&str> {
        self.undefined.as_deref()
    }

    /// What it displays as, but with these names for the original and the rewrite.
    pub(crate) fn sentence(&self, [own, other]: [&str; 2]) -> String {
        let mut inputs = self.test.inputs().map(|(it, value)| it.assignment(value) + ", ").peekable();
        let start = if inputs.peek().is_some() { "with " } else { "" };
        let (inputs, outcome): (String, _) = (inputs.collect(), self.test.outcome());
        let rest = match &self.undefined {
            Some(condition) => format!("the {other}'s `{condition}` is undefined"),
            None => format!("the {other} is {}", !outcome),
        };
        format!("{start}{inputs}the {own} is {outcome} and {rest}")
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.sentence(["original", "rewrite"]))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Claim {
    /// The rewrite has the original's outcome in every test.
    Equivalence,
    /// The rewrite is true in every test in which the original is.
    Implication,
}

/// The verdict on the claim, with the premises of any proof. `shapes` are the original and the rewrite.
pub(super) fn judge(shapes: &[Shape; 2], claim: Claim, budget: &Budget) -> Judgement {
    match refute(shapes, claim, budget) {
        Ok(None) => {
            let search = |domains| find_difference(shapes, claim, domains, budget);
            Judgement::Holds(
                [explain::own_premises(&shapes[0], &search), explain::common_premises(&shapes.each_ref(), budget)]
                    .concat(),
            )
        }
        Ok(Some(counterexample)) => Judgement::Fails(counterexample),
        Err(reason) => Judgement::Unknown(*reason),
    }
}

/// A counterexample, or `None` if it is proved that there is none for any values of the macros.
pub(super) fn refute(
    shapes: &[Shape; 2],
    claim: Claim,
    budget: &Budget,
) -> Result<Option<Counterexample>, Box<Reason>> {
    let search = |domains| find_difference(shapes, claim, domains, budget);
    let ran_out = |shortfall| Box::new(Reason::ran_out(shortfall));
    match search(shapes[0].data().domains()).map_err(ran_out)? {
        Some(inputs) => replay(shapes, claim, inputs).map(Some).ok_or_else(|| ran_out(Shortfall::Replay)),
        None => explain::for_any_macros(&shapes[0], &search).map(|()| None),
    }
}

/// Inputs within `domains` that refute the claim. A different outcome is easier for a reader to see than undefined
/// behaviour, so that is sought first.
fn find_difference(shapes: &[Shape; 2], claim: Claim, domains: Vec<KeySet>, budget: &Budget) -> SearchResult {
    let (mut engine, miter) = Miter::new(shapes.each_ref(), [&[], &[]], domains, budget);
    let outcome = engine.flow.outcome;
    let differs = engine.circuit.xor(outcome, miter.flow.outcome);
    let scope: &[_] = if claim == Claim::Implication { &[outcome] } else { &[] };
    let mut find = |gates: &[_]| engine.find(&[scope, gates].concat(), &[]);
    match find(&[miter.safe, differs]) {
        Ok(Some(inputs)) => Ok(Some(inputs)),
        nothing => find(&[!miter.safe])?.map_or(nothing, |inputs| Ok(Some(inputs))),
    }
}

/// The counterexample, if the plain evaluator confirms that these inputs refute the claim.
fn replay([original, rewritten]: &[Shape; 2], claim: Claim, inputs: Vec<Number>) -> Option<Counterexample> {
    let witness = Replayer::new(original).replay(inputs.clone()).ok()?;
    let undefined = match Replayer::new(rewritten).replay(inputs) {
        Err(InvalidTest::Undefined(condition)) => Some(rewritten.occurrence(condition).text.clone()),
        Ok(other) if other.trace.outcome != witness.trace.outcome => None,
        _ => return None,
    };
    let (decision, read) = (original.decision.clone(), SmallVec::from_elem(true, witness.inputs.len()));
    let test = Test { decision, inputs: witness.inputs, trace: witness.trace, read };
    (claim == Claim::Equivalence || test.outcome()).then_some(Counterexample { test, undefined })
}
