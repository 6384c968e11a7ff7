//! One suite for all the decisions of a function.
//!
//! Each decision gets its verdicts and a smallest suite of its own. Their tests become the *candidates*. A test that a
//! real call is sure to reproduce is *exact*: it becomes that call, and calls are merged where their inputs agree. The
//! rest rely on values that are not modelled, and stay as *marked* tests. Every call is credited with all that it shows
//! of any decision, and the candidates that add nothing are dropped.
//!
//! A *requirement* is what a test or a pair must do to meet an obligation. A *witness* is what one test shows of one
//! decision: the values of its conditions, and of the numbers that they compare.

use super::analysis::{DecisionAnalysis, FunctionAnalysis};
use super::call::{ConcreteCall, merge};
use super::decisions::ObservedDecision;
use super::function::Function;
use super::site::DecisionSite;
use super::test::TestCall;
use crate::analysis::decision::{Analysis, Obligation, Options, Status, Test, Vector};
use crate::criteria::Criterion;
use crate::ir::{Replayer, Requirement, Single, Witness};
use crate::procedure::prove::Ending;
use crate::suite::{TestIndices, tests_for};

/// The suite while it is being chosen. The candidates are numbered with the calls first, and then the marked tests.
pub(super) struct Suite<'f> {
    function: &'f Function,
    /// One for each decision and label, and then one for each decision that is also analysed where its outcome can be
    /// observed.
    targets: Vec<Target<'f>>,
    /// How many of those are of the first kind.
    plain: usize,
    calls: Vec<ConcreteCall<'f>>,
    marked: Vec<MarkedTest>,
    /// For each candidate, whether it stays in the suite.
    kept: Vec<bool>,
}

/// One decision's obligations, and what the candidates show of it.
struct Target<'f> {
    decision: &'f DecisionSite,
    /// The analysis of the decision by itself.
    own: Analysis,
    /// For each obligation, unless another target's takes its place.
    requirements: Vec<Option<Requirement>>,
    /// The index of the target that is this decision where its outcome can be observed.
    observed: Option<usize>,
    /// What each candidate that reaches the decision shows of it, after the number of that candidate.
    witnesses: Vec<(usize, Witness)>,
}

/// A test in the own suite of a target.
#[derive(Clone, Copy, PartialEq, Eq)]
struct MarkedTest {
    target: usize,
    test: usize,
}

/// How well the kept candidates meet a requirement.
#[derive(PartialEq, Eq)]
enum Met {
    No,
    WithMarkedTests,
    Exactly,
}

/// A decision's obligations with the suite's tests, and the vector of each test that they refer to.
struct Credited {
    obligations: Vec<Obligation>,
    vectors: Vec<(usize, Vector)>,
}

impl<'f> Target<'f> {
    fn new(decision: &'f DecisionSite, options: &Options) -> Self {
        let (own, objectives) = decision.decision.analyze_in_function(options);
        let requirements = objectives.into_iter().map(|it| Some(it.requirement)).collect();
        Self { decision, own, requirements, observed: None, witnesses: Vec::new() }
    }

    /// The indexes of its obligations under the criterion `observable`.
    fn observable(&self) -> Vec<usize> {
        let obligations = self.own.obligations();
        (0..obligations.len()).filter(|at| obligations[*at].criterion() == Criterion::Observable).collect()
    }
}

impl<'f> Suite<'f> {
    pub(super) fn new(function: &'f Function, options: &Options) -> Self {
        let targets: Vec<_> = function.sites_to_test().map(|it| Target::new(it, options)).collect();
        let plain = targets.len();
        let mut suite = Self { function, targets, plain, calls: Vec::new(), marked: Vec::new(), kept: Vec::new() };
        suite.add_observed_targets(&options.clone().criteria([Criterion::Observable]));
        if options.proofs_only {
            return suite;
        }
        suite.gather_candidates(options);
        suite.replay_calls();
        suite.mark_lost_tests();
        suite.replay_marked_tests();
        suite.drop_redundant();
        suite
    }

    /// An `observable` obligation goes to the observed target if that meets it, or proves that nothing does. Otherwise
    /// it stays with the plain one, where it asks only for masking.
    fn add_observed_targets(&mut self, options: &Options) {
        for ObservedDecision { decision, is_complete } in &self.function.all_decisions().observed {
            let mut observed = Target::new(decision, options);
            let position = self.targets.len();
            let plain = &mut self.targets[decision.site];
            for (theirs, ours) in plain.observable().into_iter().enumerate() {
                let is_infeasible = plain.own.obligations()[ours].status() == Status::Infeasible;
                let is_settled = *is_complete || observed.own.obligations()[theirs].status() == Status::Feasible;
                if !is_infeasible && is_settled {
                    plain.requirements[ours] = None;
                } else {
                    observed.requirements[theirs] = None;
                }
            }
            plain.observed = Some(position);
            self.targets.push(observed);
        }
    }

    fn gather_candidates(&mut self, options: &Options) {
        let function = self.function;
        for (index, target) in self.targets.iter().enumerate() {
            for (number, test) in target.own.tests().iter().enumerate() {
                let has_room = function.has_room(self.calls.len() + self.marked.len());
                match has_room.then(|| function.exact(target.decision, &target.own.shape, test)).flatten() {
                    Some(call) => merge(function, &mut self.calls, call),
                    None => self.marked.push(MarkedTest { target: index, test: number }),
                }
            }
        }
        // A loop's first round is followed exactly, so calls that stay within it can take the place of marked tests.
        for decision in &function.all_decisions().first_rounds {
            if !function.has_room(self.calls.len() + self.marked.len()) {
                break;
            }
            let (own, _) = decision.decision.analyze_in_function(options);
            for call in own.tests().iter().filter_map(|test| function.exact(decision, &own.shape, test)) {
                merge(function, &mut self.calls, call);
            }
        }
        self.kept = vec![true; self.calls.len() + self.marked.len()];
    }

    /// A call serves every decision that it reaches.
    fn replay_calls(&mut self) {
        for target in &mut self.targets {
            for (candidate, call) in self.calls.iter().enumerate() {
                let witness = call.witness(self.function, target.decision, &target.own.shape);
                target.witnesses.extend(witness.map(|it| (candidate, it)));
            }
        }
    }

    /// A call has the condition values of the test that it was made from, but in a loop it may compare other numbers.
    /// A test whose relational goal is lost in that way stays as a marked test.
    fn mark_lost_tests(&mut self) {
        for (index, target) in self.targets.iter().enumerate() {
            for (at, obligation) in target.own.obligations().iter().enumerate() {
                if !matches!(target.requirements[at], Some(Requirement::Single(Single::InRange { .. })))
                    || self.cover(target, at).is_some()
                {
                    continue;
                }
                let tests = obligation.tests().iter().map(|&test| MarkedTest { target: index, test });
                let lost: Vec<MarkedTest> = tests.filter(|test| !self.marked.contains(test)).collect();
                self.kept.extend(lost.iter().map(|_| true));
                self.marked.extend(lost);
            }
        }
    }

    /// A marked test serves only its own decision.
    fn replay_marked_tests(&mut self) {
        for (candidate, marked) in (self.calls.len()..).zip(&self.marked) {
            let Target { own, witnesses, .. } = &mut self.targets[marked.target];
            let test = &own.tests()[marked.test];
            // Relational goals need the numbers that are compared, which only a replay gives.
            let needs_operands = !own.shape.comparisons().is_empty();
            let replayed =
                if needs_operands { Replayer::new(&own.shape).replay(test.inputs.clone()).ok() } else { None };
            witnesses.push((candidate, replayed.unwrap_or_else(|| Witness::of_trace(test.trace.clone()))));
        }
    }

    fn is_call(&self, candidate: usize) -> bool {
        candidate < self.calls.len()
    }

    fn marked_test(&self, marked: MarkedTest) -> &Test {
        &self.targets[marked.target].own.tests()[marked.test]
    }

    /// The kept candidates that meet one of a target's obligations: calls alone, if that can be.
    fn cover(&self, target: &Target<'_>, obligation: usize) -> Option<TestIndices> {
        let requirement = target.requirements[obligation].as_ref()?;
        let kept = || target.witnesses.iter().filter(|(at, _)| self.kept[*at]).map(|(at, witness)| (*at, witness));
        tests_for(requirement, kept().filter(|(at, _)| self.is_call(*at))).or_else(|| tests_for(requirement, kept()))
    }

    fn quality(&self, target: &Target<'_>) -> Vec<Met> {
        let met = |obligation| match self.cover(target, obligation) {
            None => Met::No,
            Some(tests) if tests.iter().all(|at| self.is_call(*at)) => Met::Exactly,
            Some(_) => Met::WithMarkedTests,
        };
        (0..target.requirements.len()).map(met).collect()
    }

    /// A candidate goes if every requirement is met as well without it. The marked ones are tried first, and then the
    /// calls that end badly.
    fn drop_redundant(&mut self) {
        let mut reached = vec![Vec::new(); self.kept.len()];
        for (index, target) in self.targets.iter().enumerate() {
            for (candidate, _) in &target.witnesses {
                reached[*candidate].push(index);
            }
        }
        let best: Vec<Vec<Met>> = self.targets.iter().map(|target| self.quality(target)).collect();
        let mut order: Vec<usize> = (0..self.kept.len()).collect();
        order.sort_by_key(|at| self.calls.get(*at).map(|call| call.ending <= Ending::Unknown));
        for candidate in order {
            self.kept[candidate] = false;
            let is_needed = reached[candidate].iter().rev().any(|at| self.quality(&self.targets[*at]) != best[*at]);
            self.kept[candidate] = is_needed;
        }
    }

    /// For each candidate that is kept, its number in the suite.
    fn numbers(&self) -> Vec<usize> {
        let mut numbers = Vec::with_capacity(self.kept.len());
        let mut next = 0;
        for &is_kept in &self.kept {
            numbers.push(next);
            next += usize::from(is_kept);
        }
        numbers
    }

    /// For each decision, the suite's tests that reach it, as tests of that decision, each after its number in the
    /// suite.
    pub(super) fn rows(&self) -> impl Iterator<Item = Vec<(usize, Test)>> {
        let numbers = self.numbers();
        self.targets[..self.function.decisions().len()].iter().map(move |target| {
            let kept = target.witnesses.iter().filter(|(at, _)| self.kept[*at]);
            kept.map(|(at, witness)| (numbers[*at], self.as_test_of(target.decision, *at, witness))).collect()
        })
    }

    fn as_test_of(&self, decision: &DecisionSite, candidate: usize, witness: &Witness) -> Test {
        let Some(call) = self.calls.get(candidate) else {
            return self.marked_test(self.marked[candidate - self.calls.len()]).clone();
        };
        Test {
            decision: decision.decision.clone(),
            inputs: decision.variables.iter().map(|id| call.values[id.index()]).collect(),
            trace: witness.trace.clone(),
            read: decision.variables.iter().map(|id| call.replay.is_known[id.index()]).collect(),
        }
    }

    /// The result for users. A call lists the inputs of the decisions that it is credited for, or with `serves_all` of
    /// all that it reaches.
    pub(super) fn publish(self, serves_all: bool) -> FunctionAnalysis {
        let numbers = self.numbers();
        let plain = &self.targets[..self.plain];
        let mut served = vec![Vec::new(); self.calls.len()];
        let credited: Vec<Credited> = plain.iter().map(|target| self.credit(target, &numbers, &mut served)).collect();
        if serves_all {
            for target in plain {
                for (candidate, _) in target.witnesses.iter().filter(|(at, _)| self.is_call(*at)) {
                    served[*candidate].push(target.decision);
                }
            }
        }
        let kept = (0..self.kept.len()).filter(|at| self.kept[*at]);
        let tests: Vec<TestCall> = kept.map(|candidate| self.test_call(candidate, &served)).collect();
        let lower_bound = plain.iter().map(|target| self.lower_bound(target)).max().unwrap_or(0).min(tests.len());

        let function = self.function;
        let mut decisions = Vec::with_capacity(credited.len());
        for (target, Credited { mut obligations, vectors }) in self.targets.into_iter().zip(credited) {
            for obligation in obligations.iter_mut().filter(|it| it.status() == Status::Feasible) {
                let marked = obligation.tests().iter().map(|at| &tests[*at]).find(|test| test.is_marked());
                if marked.is_some() || !obligation.is_covered() {
                    obligation.unconfirm(function.obstacle(target.decision, marked));
                }
            }
            decisions.push(DecisionAnalysis {
                function: function.clone(),
                index: target.decision.site,
                own: target.own,
                obligations,
                vectors,
            });
        }
        let labels = decisions.split_off(function.decisions().len());
        FunctionAnalysis { function: function.clone(), decisions, labels, lower_bound, tests, defects: Vec::new() }
    }

    /// Gives each obligation of a decision its tests, and adds the decision to what each of those calls has `served`.
    fn credit(&self, plain: &Target<'f>, numbers: &[usize], served: &mut [Vec<&'f DecisionSite>]) -> Credited {
        let observable = plain.observable();
        let mut obligations = Vec::new();
        let mut vectors = Vec::new();
        for index in 0..plain.requirements.len() {
            let among_observable = observable.binary_search(&index).ok();
            let moved = plain.observed.zip(among_observable).filter(|_| plain.requirements[index].is_none());
            let (target, index) = moved.map_or((plain, index), |(observed, index)| (&self.targets[observed], index));
            let tests = self.cover(target, index).unwrap_or_default();
            for (candidate, witness) in target.witnesses.iter().filter(|(at, _)| tests.contains(at)) {
                if self.is_call(*candidate) {
                    served[*candidate].push(target.decision);
                }
                vectors.push((numbers[*candidate], Vector::of_trace(&witness.trace)));
            }
            let shows_only_masking = among_observable.is_some() && moved.is_none() && !tests.is_empty();
            let tests = tests.iter().map(|at| numbers[*at]);
            obligations.push(target.own.obligations()[index].met_by(tests, shows_only_masking));
        }
        vectors.sort_by_key(|(number, _)| *number);
        vectors.dedup();
        Credited { obligations, vectors }
    }

    fn test_call(&self, candidate: usize, served: &[Vec<&DecisionSite>]) -> TestCall {
        if let Some(call) = self.calls.get(candidate) {
            return self.function.publish(call, &served[candidate]);
        }
        let marked = self.marked[candidate - self.calls.len()];
        self.function.marked(self.targets[marked.target].decision, self.marked_test(marked))
    }

    /// No fewer calls meet the obligations of this decision.
    fn lower_bound(&self, target: &Target<'_>) -> usize {
        // A marked test may ask for what no call can do, and one call may get to a decision many times.
        let is_exact = target.witnesses.iter().all(|(at, _)| self.is_call(*at)) && target.observable().is_empty();
        let repeats = self.function.execution().site(target.decision.site).repeats;
        if is_exact && !repeats { target.own.lower_bound() } else { target.own.lower_bound().min(1) }
    }
}
