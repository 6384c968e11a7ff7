//! One suite for all the decisions of a function.
//!
//! Each decision gets its verdicts and a smallest suite of its own. The exact tests among those are merged where their
//! inputs agree, every call is credited with all that it shows, and those that add nothing are dropped.

use super::function::{CDecision, CFunction};
use super::replay::CEnding;
use super::test::{CTest, Call, Fixed};
use crate::analysis::{Analysis, Condition, Obligation, Options, Test, Vector};
use crate::criteria::Criterion;
use crate::error::Error;
use crate::explain::Finding;
use crate::ir::{Need, Witness};
use crate::suite::tests_for;

/// A test tries to join this many of the calls so far.
const MERGE_TRIES: usize = 16;

/// The obligations of a C function with their verdicts, and calls that meet the feasible ones.
#[derive(Clone, Debug)]
pub struct CAnalysis {
    function: CFunction,
    decisions: Vec<CDecisionAnalysis>,
    tests: Vec<CTest>,
    lower_bound: usize,
}

/// A decision of a C function, with its obligations.
#[derive(Clone, Debug)]
pub struct CDecisionAnalysis {
    function: CFunction,
    index: usize,
    pub(crate) own: Analysis,
    obligations: Vec<Obligation>,
    vectors: Vec<(usize, Vector)>,
}

/// A test that may be a part of the suite.
struct Candidate<'f> {
    /// An exact one has a call, and a marked one the decision and the test that it comes from.
    kind: Result<(Fixed, Call<'f>), (usize, usize)>,
}

/// One decision's obligations, and what the candidates show of it.
struct Subject {
    own: Analysis,
    needs: Vec<Need>,
    /// With the candidate's number; the exact ones are first.
    witnesses: Vec<(usize, Witness)>,
}

impl Subject {
    /// For each need, the tests that meet it: exact ones if there are any.
    fn cover(&self, kept: &[bool], exact: usize) -> impl Iterator<Item = Option<crate::suite::Tests>> {
        let among = move |limit| {
            self.witnesses.iter().filter(move |(at, _)| kept[*at] && *at < limit).map(|(at, it)| (*at, it))
        };
        self.needs.iter().map(move |need| tests_for(need, among(exact)).or_else(|| tests_for(need, among(usize::MAX))))
    }

    /// For each need, whether it is met, and whether exactly.
    fn quality(&self, kept: &[bool], exact: usize) -> Vec<Option<bool>> {
        self.cover(kept, exact).map(|tests| tests.map(|tests| tests.iter().all(|at| *at < exact))).collect()
    }
}

impl CFunction {
    /// Gives every obligation its verdict, and finds a small suite. An obligation is infeasible only if no call meets
    /// it; a feasible one whose test [is marked](CTest::is_marked) may still be out of reach.
    ///
    /// # Errors
    ///
    /// The options ask for strict evaluation or merged conditions, which C does not have, or for properties.
    pub fn analyze(&self, options: &Options) -> Result<CAnalysis, Error> {
        admit(options)?;
        let subject = |decision: &CDecision| {
            let (own, requirements) = decision.decision.analyze_with_requirements(options);
            let needs = requirements.into_iter().map(|it| it.need).collect();
            Subject { own, needs, witnesses: Vec::new() }
        };
        let mut subjects: Vec<Subject> = self.decisions().iter().map(subject).collect();
        let (candidates, exact, lower_bound) = self.candidates(&mut subjects);
        let kept = reduce(&subjects, candidates.len(), exact);

        let numbers: Vec<usize> =
            kept.iter().scan(0, |next, kept| Some(std::mem::replace(next, *next + usize::from(*kept)))).collect();
        let (mut decisions, mut served) = (Vec::new(), vec![Vec::new(); exact]);
        for (index, subject) in subjects.into_iter().enumerate() {
            let covers = subject.own.obligations().iter().zip(subject.cover(&kept, exact));
            let obligations: Vec<Obligation> =
                covers.map(|(it, tests)| it.with_tests(tests.into_iter().flatten().map(|at| numbers[at]))).collect();
            let is_used = |at: usize| kept[at] && obligations.iter().any(|it| it.tests().contains(&numbers[at]));
            let used = subject.witnesses.iter().filter(|(at, _)| is_used(*at));
            used.clone().filter(|(at, _)| *at < exact).for_each(|(at, _)| served[*at].push(&self.decisions()[index]));
            let vectors = used.map(|(at, witness)| (numbers[*at], Vector::of_trace(&witness.trace))).collect();
            decisions.push(CDecisionAnalysis { function: self.clone(), index, own: subject.own, obligations, vectors });
        }
        let publish = |(at, candidate): (usize, &Candidate<'_>)| match &candidate.kind {
            Ok((fixed, call)) => self.publish(fixed, call, &served[at]),
            &Err((index, test)) => self.marked(&self.decisions()[index], &decisions[index].own.tests()[test]),
        };
        let tests: Vec<CTest> = candidates.iter().enumerate().filter(|(at, _)| kept[*at]).map(publish).collect();
        Ok(CAnalysis { function: self.clone(), decisions, lower_bound: lower_bound.min(tests.len()), tests })
    }

    /// The exact candidates and then the marked ones, how many are exact, and a bound on the size of any real suite.
    fn candidates(&self, subjects: &mut [Subject]) -> (Vec<Candidate<'_>>, usize, usize) {
        let (mut calls, mut marked, mut bound) = (Vec::new(), Vec::new(), 0);
        for (index, (decision, subject)) in self.decisions().iter().zip(&*subjects).enumerate() {
            let before = marked.len();
            for (number, test) in subject.own.tests().iter().enumerate() {
                match self.exact(decision, &subject.own.shape, test) {
                    Some(call) => self.merge(&mut calls, call),
                    None => marked.push((index, number)),
                }
            }
            let is_once = !self.parts().model.sites[index].repeats && marked.len() == before;
            bound = bound.max(if is_once { subject.own.lower_bound() } else { subject.own.lower_bound().min(1) });
        }
        for (decision, subject) in self.decisions().iter().zip(&mut *subjects).filter(|(it, _)| it.loose.is_none()) {
            let witness = |(at, (_, call)): (usize, &(Fixed, Call<'_>))| {
                Some((at, call.witness(self, decision, &subject.own.shape)?))
            };
            subject.witnesses = calls.iter().enumerate().filter_map(witness).collect();
        }
        let exact = calls.len();
        for (at, &(index, number)) in marked.iter().enumerate() {
            let subject = &mut subjects[index];
            subject.witnesses.push((exact + at, witness_of(&subject.own, &subject.own.tests()[number])));
        }
        let kinds = calls.into_iter().map(Ok).chain(marked.into_iter().map(Err));
        (kinds.map(|kind| Candidate { kind }).collect(), exact, bound)
    }

    fn merge<'f>(&'f self, calls: &mut Vec<(Fixed, Call<'f>)>, (fixed, call): (Fixed, Call<'f>)) {
        let agrees = |other: &Fixed| {
            let value_in = |id| other.binary_search_by_key(&id, |(id, _)| *id).ok().map(|at| other[at].1);
            fixed.iter().all(|(id, value)| value_in(*id).is_none_or(|other| other == *value))
        };
        for (other, known) in calls.iter_mut().filter(|(other, _)| agrees(other)).take(MERGE_TRIES) {
            let mut both = [&other[..], &fixed].concat();
            both.sort_by_key(|(id, _)| *id);
            both.dedup_by_key(|(id, _)| *id);
            if both.len() == other.len() {
                return;
            }
            let joint = self.call(&both);
            if joint.replay.ending().0 <= known.replay.ending().0.min(call.replay.ending().0).max(CEnding::Unknown) {
                (*other, *known) = (both, joint);
                return;
            }
        }
        calls.push((fixed, call));
    }
}

pub(super) fn admit(options: &Options) -> Result<(), Error> {
    let refused = options.criteria.iter().find(|it| it.implies_distinct() || **it == Criterion::Property);
    match refused {
        Some(criterion) => Err(Error::usage(format!("the criterion `{criterion}` does not apply to C functions"))),
        None if options.strict || options.distinct => {
            Err(Error::usage("C skips conditions, so they can be neither all evaluated nor merged"))
        }
        None => Ok(()),
    }
}

fn witness_of(analysis: &Analysis, test: &Test) -> Witness {
    let gauged = (!analysis.shape.gauges().is_empty())
        .then(|| crate::ir::Replayer::new(&analysis.shape).replay(test.inputs.clone()));
    gauged.and_then(Result::ok).unwrap_or_else(|| Witness::of_trace(test.trace.clone()))
}

/// Which candidates to keep: one goes if every need is met as well without it. The marked ones are tried first.
fn reduce(subjects: &[Subject], count: usize, exact: usize) -> Vec<bool> {
    let (mut kept, mut shown) = (vec![true; count], vec![Vec::new(); count]);
    for (index, subject) in subjects.iter().enumerate() {
        subject.witnesses.iter().for_each(|(at, _)| shown[*at].push(index));
    }
    let best: Vec<_> = subjects.iter().map(|subject| subject.quality(&kept, exact)).collect();
    for at in (exact..count).chain(0..exact) {
        kept[at] = false;
        kept[at] = shown[at].iter().rev().any(|index| subjects[*index].quality(&kept, exact) != best[*index]);
    }
    kept
}

impl CAnalysis {
    /// The function that was analysed.
    pub fn function(&self) -> &CFunction {
        &self.function
    }

    /// One for each of the function's decisions.
    pub fn decisions(&self) -> &[CDecisionAnalysis] {
        &self.decisions
    }

    /// The obligations of all the decisions.
    pub fn obligations(&self) -> impl Iterator<Item = &Obligation> {
        self.decisions.iter().flat_map(CDecisionAnalysis::obligations)
    }

    /// The tests that the obligations refer to. The marked ones are last, and each of those serves one decision.
    pub fn tests(&self) -> &[CTest] {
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

impl CDecisionAnalysis {
    /// The decision, with its place.
    pub fn decision(&self) -> &CDecision {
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
    pub fn vectors(&self) -> &[(usize, Vector)] {
        &self.vectors
    }

    /// What points at a likely bug in the decision.
    pub fn findings(&self) -> &[Finding] {
        self.own.findings()
    }
}
