//! The obligations of a C function, with their verdicts and one suite for them all.

use super::function::{DecisionSite, Function};
use super::suite::Suite;
use super::test::TestCall;
use crate::analysis::decision::{Analysis, Condition, Obligation, Options, Vector};
use crate::criteria::Criterion;
use crate::explain::Finding;
use crate::support::error::Error;

/// The obligations of a C function with their verdicts, and calls that meet the feasible ones.
#[derive(Clone, Debug)]
pub struct FunctionAnalysis {
    pub(super) function: Function,
    pub(super) decisions: Vec<DecisionAnalysis>,
    pub(super) tests: Vec<TestCall>,
    pub(super) lower_bound: usize,
}

/// A decision of a C function, with its obligations.
#[derive(Clone, Debug)]
pub struct DecisionAnalysis {
    pub(super) function: Function,
    pub(super) index: usize,
    pub(super) own: Analysis,
    pub(super) obligations: Vec<Obligation>,
    pub(super) vectors: Vec<(usize, Vector)>,
}

impl Function {
    /// Gives every obligation its verdict, and finds a small suite. An obligation is infeasible only if no call meets
    /// it; a feasible one whose test [is marked](TestCall::is_marked) may still be out of reach.
    ///
    /// # Errors
    ///
    /// The options ask for strict evaluation or merged conditions, which C does not have, or for properties.
    pub fn analyze(&self, options: &Options) -> Result<FunctionAnalysis, Error> {
        let function = self.prepared(options)?;
        let mut analysis = Suite::new(&function, options).publish(false);
        analysis.compare_variants(options);
        Ok(analysis)
    }

    /// The function, run in the way that the options need.
    pub(super) fn prepared(&self, options: &Options) -> Result<Self, Error> {
        if let Some(it) = options.criteria.iter().find(|it| it.implies_distinct() || **it == Criterion::Property) {
            return Err(Error::usage(format!("the criterion `{it}` does not apply to C functions")));
        }
        if options.strict || options.distinct {
            return Err(Error::usage("C skips conditions, so they can be neither all evaluated nor merged"));
        }
        Ok(if options.criteria.contains(&Criterion::Observable) { self.watched() } else { self.clone() })
    }
}

impl FunctionAnalysis {
    /// The function that was analysed.
    pub fn function(&self) -> &Function {
        &self.function
    }

    /// One for each of the function's decisions.
    pub fn decisions(&self) -> &[DecisionAnalysis] {
        &self.decisions
    }

    /// The obligations of all the decisions.
    pub fn obligations(&self) -> impl Iterator<Item = &Obligation> {
        self.decisions.iter().flat_map(DecisionAnalysis::obligations)
    }

    /// The tests that the obligations refer to. The marked ones are last, and each of those serves one decision.
    pub fn tests(&self) -> &[TestCall] {
        &self.tests
    }

    /// No fewer calls meet the feasible obligations.
    pub fn lower_bound(&self) -> usize {
        self.lower_bound
    }

    /// Whether the suite is proved to be a smallest one.
    pub fn is_smallest(&self) -> bool {
        self.tests.len() == self.lower_bound
    }
}

impl DecisionAnalysis {
    /// The decision, with its place.
    pub fn site(&self) -> &DecisionSite {
        &self.function.decisions()[self.index]
    }

    /// Its conditions, from the left.
    pub fn conditions(&self) -> impl ExactSizeIterator<Item = Condition<'_>> {
        self.own.conditions()
    }

    /// Its obligations, by criterion and then by condition. Their tests are the function's.
    pub fn obligations(&self) -> &[Obligation] {
        &self.obligations
    }

    /// What the decision does in each test that one of its obligations refers to, with that test's number.
    pub fn vectors(&self) -> impl Iterator<Item = (usize, &Vector)> {
        self.vectors.iter().map(|(test, vector)| (*test, vector))
    }

    /// What points at a likely bug in the decision.
    pub fn findings(&self) -> &[Finding] {
        self.own.findings()
    }
}
