//! One suite for all the decisions of a function.
//!
//! Each decision gets its verdicts and a smallest suite of its own. The exact tests among those are merged where their
//! inputs agree, every call is credited with all that it shows, and those that add nothing are dropped.

use super::analysis::{DecisionAnalysis, FunctionAnalysis};
use super::function::{DecisionSite, Function};
use super::replay::Ending;
use super::test::{Call, Fixed, TestCall};
use crate::analysis::decision::{Analysis, Obligation, Options, Status, Test, Vector};
use crate::criteria::Criterion;
use crate::ir::{Replayer, Requirement, Witness};
use crate::suite::{TestIndices, tests_for};

/// A test tries to join this many of the calls so far.
const MERGE_TRIES: usize = 16;

/// The candidates are numbered with the calls first, and then the marked tests.
pub(super) struct Suite<'f> {
    function: &'f Function,
    /// One for each decision, and then one for each that is watched.
    subjects: Vec<Subject<'f>>,
    calls: Vec<(Fixed, Call<'f>)>,
    /// A subject, and one of its own tests.
    marked: Vec<(usize, usize)>,
    kept: Vec<bool>,
}

/// One decision's obligations, and what the candidates show of it.
struct Subject<'f> {
    decision: &'f DecisionSite,
    own: Analysis,
    /// For each obligation, unless another subject's takes its place.
    requirements: Vec<Option<Requirement>>,
    /// The subject that has its `observable` obligations.
    watcher: Option<usize>,
    witnesses: Vec<(usize, Witness)>,
}

impl<'f> Subject<'f> {
    fn new(decision: &'f DecisionSite, options: &Options) -> Self {
        let (own, objectives) = decision.decision.analyze_in_function(options);
        let requirements = objectives.into_iter().map(|it| Some(it.requirement)).collect();
        Self { decision, own, requirements, watcher: None, witnesses: Vec::new() }
    }

    fn observable(&self) -> impl Iterator<Item = usize> {
        (0..self.requirements.len()).filter(|at| self.own.obligations()[*at].criterion() == Criterion::Observable)
    }
}

impl<'f> Suite<'f> {
    pub(super) fn new(function: &'f Function, options: &Options) -> Self {
        let subjects = function.decisions().iter().map(|it| Subject::new(it, options)).collect();
        let mut suite = Self { function, subjects, calls: Vec::new(), marked: Vec::new(), kept: Vec::new() };
        suite.watch(&options.clone().criteria([Criterion::Observable]));
        suite.gather(options);
        suite.reduce();
        suite
    }

    /// An `observable` obligation is the watcher's if that meets it or proves that nothing does.
    fn watch(&mut self, options: &Options) {
        for (index, decision, is_complete) in &self.function.parts().watches {
            let (mut watcher, position) = (Subject::new(decision, options), self.subjects.len());
            let plain = &mut self.subjects[*index];
            for (theirs, ours) in plain.observable().collect::<Vec<_>>().into_iter().enumerate() {
                let [status, watched] =
                    [&plain.own.obligations()[ours], &watcher.own.obligations()[theirs]].map(Obligation::status);
                if status != Status::Infeasible && (watched == Status::Feasible || *is_complete) {
                    plain.requirements[ours] = None;
                } else {
                    watcher.requirements[theirs] = None;
                }
            }
            plain.watcher = Some(position);
            self.subjects.push(watcher);
        }
    }

    fn gather(&mut self, options: &Options) {
        for (index, subject) in self.subjects.iter().enumerate() {
            for (number, test) in subject.own.tests().iter().enumerate() {
                match self.function.exact(subject.decision, &subject.own.shape, test) {
                    Some(call) => merge(self.function, &mut self.calls, call),
                    None => self.marked.push((index, number)),
                }
            }
        }
        // A loop's first round is followed exactly, so calls that stay within it can take the place of marked tests.
        for decision in &self.function.parts().first_rounds {
            let (own, _) = decision.decision.analyze_in_function(options);
            let calls = own.tests().iter().filter_map(|test| self.function.exact(decision, &own.shape, test));
            calls.for_each(|call| merge(self.function, &mut self.calls, call));
        }
        for subject in &mut self.subjects {
            let witnesses =
                self.calls.iter().map(|(_, call)| call.witness(self.function, subject.decision, &subject.own.shape));
            subject.witnesses = witnesses.enumerate().filter_map(|(at, it)| Some((at, it?))).collect();
        }
        for (at, &(index, number)) in (self.calls.len()..).zip(&self.marked) {
            let Subject { own, witnesses, .. } = &mut self.subjects[index];
            let test = &own.tests()[number];
            let gauged =
                (!own.shape.comparisons().is_empty()).then(|| Replayer::new(&own.shape).replay(test.inputs.clone()));
            witnesses.push((at, gauged.and_then(Result::ok).unwrap_or_else(|| Witness::of_trace(test.trace.clone()))));
        }
        self.kept = vec![true; self.calls.len() + self.marked.len()];
    }

    /// The candidates that meet one of a subject's needs: exact ones if there are any.
    fn cover(&self, subject: &Subject<'_>, requirement: usize) -> Option<TestIndices> {
        let requirement = subject.requirements[requirement].as_ref()?;
        let among = |limit| {
            subject.witnesses.iter().filter(move |(at, _)| self.kept[*at] && *at < limit).map(|(at, it)| (*at, it))
        };
        tests_for(requirement, among(self.calls.len())).or_else(|| tests_for(requirement, among(usize::MAX)))
    }

    /// For each requirement that is met, whether by calls alone.
    fn quality(&self, subject: &Subject<'_>) -> Vec<Option<bool>> {
        let is_exact = |tests: TestIndices| tests.iter().all(|at| *at < self.calls.len());
        (0..subject.requirements.len()).map(|requirement| self.cover(subject, requirement).map(is_exact)).collect()
    }

    /// A candidate goes if every requirement is met as well without it. The marked ones are tried first, and then those that
    /// end badly.
    fn reduce(&mut self) {
        let mut shown = vec![Vec::new(); self.kept.len()];
        for (index, subject) in self.subjects.iter().enumerate() {
            subject.witnesses.iter().for_each(|(at, _)| shown[*at].push(index));
        }
        let best: Vec<_> = self.subjects.iter().map(|subject| self.quality(subject)).collect();
        let mut order: Vec<usize> = (0..self.kept.len()).collect();
        order.sort_by_key(|at| self.calls.get(*at).map(|(_, call)| call.ending <= Ending::Unknown));
        for at in order {
            self.kept[at] = false;
            self.kept[at] = shown[at].iter().rev().any(|index| self.quality(&self.subjects[*index]) != best[*index]);
        }
    }

    /// For each candidate that is kept, its number in the suite.
    fn numbers(&self) -> Vec<usize> {
        self.kept.iter().scan(0, |next, kept| Some(std::mem::replace(next, *next + usize::from(*kept)))).collect()
    }

    /// The tests that reach a decision, as tests of that decision, each with its number in the suite.
    pub(super) fn rows(&self) -> impl Iterator<Item = Vec<(usize, Test)>> {
        let numbers = self.numbers();
        self.subjects[..self.function.decisions().len()].iter().map(move |subject| {
            let variables = || subject.decision.variables.iter().map(|id| id.index());
            let row = |(at, witness): &(usize, Witness)| match self.calls.get(*at) {
                Some((_, call)) => Test {
                    decision: subject.decision.decision.clone(),
                    inputs: variables().map(|id| call.inputs[id]).collect(),
                    trace: witness.trace.clone(),
                    read: variables().map(|id| call.replay.is_known[id]).collect(),
                },
                None => subject.own.tests()[self.marked[at - self.calls.len()].1].clone(),
            };
            subject.witnesses.iter().filter(|(at, _)| self.kept[*at]).map(|it| (numbers[it.0], row(it))).collect()
        })
    }

    /// With `serves_all`, a call lists the inputs of every decision that it reaches.
    pub(super) fn publish(self, serves_all: bool) -> FunctionAnalysis {
        let (numbers, count) = (self.numbers(), self.function.decisions().len());
        let (mut served, mut parts, mut lower_bound) = (vec![Vec::new(); self.calls.len()], Vec::new(), 0);
        for (index, plain) in self.subjects[..count].iter().enumerate() {
            let (mut obligations, mut vectors, mut watched) = (Vec::new(), Vec::new(), 0..);
            for (requirement, obligation) in plain.own.obligations().iter().enumerate() {
                let theirs = (obligation.criterion() == Criterion::Observable).then(|| watched.next()).flatten();
                let handed = plain.watcher.zip(theirs).filter(|_| plain.requirements[requirement].is_none());
                let (subject, requirement) = handed
                    .map_or((plain, requirement), |(watcher, requirement)| (&self.subjects[watcher], requirement));
                let tests = self.cover(subject, requirement).unwrap_or_default();
                for (at, witness) in subject.witnesses.iter().filter(|(at, _)| tests.contains(at)) {
                    served.get_mut(*at).into_iter().for_each(|served| served.push(subject.decision));
                    vectors.push((numbers[*at], Vector::of_trace(&witness.trace)));
                }
                let is_optimistic = theirs.is_some() && handed.is_none() && !tests.is_empty();
                obligations.push(
                    subject.own.obligations()[requirement].met_by(tests.iter().map(|at| numbers[*at]), is_optimistic),
                );
            }
            for (at, _) in plain.witnesses.iter().filter(|(at, _)| serves_all && *at < self.calls.len()) {
                served[*at].push(plain.decision);
            }
            vectors.sort_by_key(|(number, _)| *number);
            vectors.dedup();
            // A marked test may ask for what no call can do, and one call may get to a decision many times.
            let is_exact =
                plain.witnesses.iter().all(|(at, _)| *at < self.calls.len()) && plain.observable().next().is_none();
            let is_once = !self.function.parts().model.sites[index].repeats;
            lower_bound =
                lower_bound.max(plain.own.lower_bound().min(if is_exact && is_once { usize::MAX } else { 1 }));
            parts.push((obligations, vectors));
        }
        let calls = self.calls.iter().zip(&served).zip(&self.kept).filter(|(_, kept)| **kept);
        let mut tests: Vec<TestCall> =
            calls.map(|(((fixed, call), served), _)| self.function.publish(fixed, call, served)).collect();
        for (&(index, number), _) in self.marked.iter().zip(&self.kept[self.calls.len()..]).filter(|(_, kept)| **kept) {
            tests.push(self.function.marked(self.subjects[index].decision, &self.subjects[index].own.tests()[number]));
        }
        let function = self.function.clone();
        let decision = |(index, (subject, (obligations, vectors))): (usize, (Subject<'_>, _))| DecisionAnalysis {
            function: function.clone(),
            index,
            own: subject.own,
            obligations,
            vectors,
        };
        let decisions = self.subjects.into_iter().zip(parts).enumerate().map(decision).collect();
        FunctionAnalysis { function, decisions, lower_bound: lower_bound.min(tests.len()), tests }
    }
}

pub(super) fn merge<'f>(function: &'f Function, calls: &mut Vec<(Fixed, Call<'f>)>, (fixed, call): (Fixed, Call<'f>)) {
    let agrees = |other: &Fixed| {
        let value_in = |id| other.binary_search_by_key(&id, |(id, _)| *id).ok().map(|at| other[at].1);
        fixed.iter().all(|(id, value)| value_in(*id).is_none_or(|other| other == *value))
    };
    for (other, known) in calls.iter_mut().filter(|(other, _)| agrees(other)).take(MERGE_TRIES) {
        let mut both = [&other[..], &fixed].concat();
        both.sort_by_key(|(id, _)| *id);
        both.dedup_by_key(|(id, _)| *id);
        let worst = known.ending.min(call.ending).max(Ending::Unknown);
        if fixed.iter().all(|(id, value)| known.inputs[id.index()] == *value) && known.ending <= worst {
            *other = both;
            return;
        }
        let joint = function.call(&both);
        if joint.ending <= worst && !joint.is_risky() {
            (*other, *known) = (both, joint);
            return;
        }
    }
    calls.push((fixed, call));
}
