//! Finds the calls that close a function's gaps, which are the obligations that a coverage report leaves uncovered.
//!
//! Each decision offers its fewest tests to add. A test is *exact* if its inputs are sure to reach the decision with
//! the wanted values, and *marked* if not. The exact ones are merged where their inputs agree, every call is credited
//! with all that it shows, and those that add nothing are dropped.

use crate::analysis::c::call::{ConcreteCall, merge};
use crate::analysis::c::{DecisionSite, Defect, Function, TestCall};
use crate::analysis::decision::{Options, Status, Vector, Verdict};
use crate::analysis::measure::Measurement;
use crate::explain::Obstacle;
use crate::ir::{Requirement, Shape, Witness};
use crate::suite::{TestIndices, tests_for};

/// The tests that close one obligation.
#[derive(Clone, Debug, Default)]
pub(crate) struct Closing {
    /// Positions in the function's calls to add.
    pub add: Vec<usize>,
    /// The executed vector that is the other half of the pair.
    pub executed: Option<usize>,
    /// What stood in the way, if the obligation is open and feasible and no whole test closes it.
    pub obstacle: Option<Obstacle>,
}

/// What closes the gaps of a function.
pub(super) struct Closure {
    pub add: Vec<TestCall>,
    /// For each decision, an entry for each obligation.
    pub closings: Vec<Vec<Closing>>,
    /// No fewer calls would do.
    pub lower_bound: usize,
    pub defects: Vec<Defect>,
}

/// A decision or a label, with what its executed vectors cover.
pub(super) struct Measured<'f> {
    pub index: usize,
    pub decision: &'f DecisionSite,
    pub measurement: Measurement,
    /// The decision and its measurement in the first round of its loops, where tests can be exact.
    pub first_round: Option<(&'f DecisionSite, Measurement)>,
    pub executed: Vec<Witness>,
    /// Whether `executed` has every vector that has run and could be a half of a pair.
    pub is_whole: bool,
}

/// One decision's open requirements, and the tests that may meet them.
struct OpenDecision<'m> {
    /// An entry for each obligation, which is `None` unless that is open and feasible.
    requirements: Vec<Option<&'m Requirement>>,
    /// Each with the number of its candidate call. The executed vectors are numbered after all candidates.
    witnesses: Vec<(usize, Witness)>,
}

/// Which candidate calls are kept. The first `exact` are sure to reach their decisions, and the rest are marked tests.
struct Choice {
    kept: Vec<bool>,
    exact: usize,
}

impl Choice {
    fn is_marked(&self, at: usize) -> bool {
        (self.exact..self.kept.len()).contains(&at)
    }

    /// For each requirement the tests that meet it, with no marked ones if that can be.
    fn cover(&self, open: &OpenDecision<'_>) -> Vec<Option<TestIndices>> {
        let kept =
            || open.witnesses.iter().filter(|(at, _)| self.kept.get(*at) != Some(&false)).map(|(at, it)| (*at, it));
        let cover = |requirement| {
            tests_for(requirement, kept().filter(|(at, _)| !self.is_marked(*at)))
                .or_else(|| tests_for(requirement, kept()))
        };
        open.requirements.iter().map(|requirement| requirement.and_then(cover)).collect()
    }

    /// For each requirement, whether it is met, and whether that takes a marked test.
    fn quality(&self, open: &OpenDecision<'_>) -> Vec<Option<bool>> {
        self.cover(open).into_iter().map(|it| it.map(|tests| tests.iter().any(|at| self.is_marked(*at)))).collect()
    }

    /// Drops each candidate without which every requirement is met as well. The marked ones are tried first.
    fn reduce(&mut self, open_decisions: &[OpenDecision<'_>]) {
        let best: Vec<_> = open_decisions.iter().map(|open| self.quality(open)).collect();
        for at in (self.exact..self.kept.len()).chain(0..self.exact) {
            self.kept[at] = false;
            let mut shown =
                open_decisions.iter().zip(&best).filter(|(it, _)| it.witnesses.iter().any(|(own, _)| *own == at));
            self.kept[at] = shown.any(|(open, best)| self.quality(open) != *best);
        }
    }
}

pub(super) fn calls(function: &Function, all: &[Measured<'_>], options: &Options) -> Closure {
    let (mut calls, mut marked, mut bound): (Vec<ConcreteCall<'_>>, Vec<_>, _) = (Vec::new(), Vec::new(), 0);
    for (at, Measured { index, decision, measurement, first_round, .. }) in all.iter().enumerate() {
        if options.proofs_only {
            break;
        }
        let before = marked.len();
        for test in measurement.to_add() {
            match function
                .has_room(calls.len() + marked.len())
                .then(|| function.exact(decision, &measurement.shape, test))
                .flatten()
            {
                Some(call) => merge(function, &mut calls, call),
                None => marked.push((at, test)),
            }
        }
        if let Some((decision, measurement)) =
            first_round.as_ref().filter(|_| function.has_room(calls.len() + marked.len()))
        {
            let exact =
                measurement.to_add().iter().filter_map(|test| function.exact(decision, &measurement.shape, test));
            exact.for_each(|call| merge(function, &mut calls, call));
        }
        // Where a vector that ran is not known, it might have served as a half of a pair.
        let is_once = !function.execution().site(*index).repeats && marked.len() == before;
        bound = bound.max(measurement.lower_bound().min(if is_once && all[at].is_whole { usize::MAX } else { 1 }));
    }
    let mut choice = Choice { kept: vec![true; calls.len() + marked.len()], exact: calls.len() };
    let open = |(own, Measured { decision, measurement, executed, .. }): (usize, &Measured<'_>)| {
        let mut witnesses: Vec<(usize, Witness)> = (choice.kept.len()..).zip(executed.iter().cloned()).collect();
        let replay =
            |(at, call): (usize, &ConcreteCall<'_>)| Some((at, call.witness(function, decision, &measurement.shape)?));
        if !measurement.to_add().is_empty() {
            witnesses.extend(calls.iter().enumerate().filter_map(replay));
        }
        let own_marked = (calls.len()..).zip(&marked).filter(|(_, (at, _))| *at == own);
        witnesses.extend(own_marked.map(|(at, (_, test))| (at, Witness::of_trace(test.trace.clone()))));
        OpenDecision { requirements: open_requirements(&all[own]), witnesses }
    };
    let open_decisions: Vec<OpenDecision<'_>> = all.iter().enumerate().map(open).collect();
    choice.reduce(&open_decisions);

    let (count, mut served) = (choice.kept.len(), vec![Vec::new(); calls.len()]);
    let number = |at: usize| choice.kept[..at].iter().filter(|kept| **kept).count();
    let mut closings: Vec<Vec<Closing>> = Vec::new();
    for (open, Measured { decision, .. }) in open_decisions.iter().zip(all) {
        let covers: Vec<TestIndices> = choice.cover(open).into_iter().map(Option::unwrap_or_default).collect();
        covers.iter().flatten().filter(|at| **at < calls.len()).for_each(|at| served[*at].push(*decision));
        let closing = |tests: &TestIndices| Closing {
            add: tests.iter().filter(|at| **at < count).map(|at| number(*at)).collect(),
            executed: tests.iter().find_map(|at| at.checked_sub(count)),
            obstacle: None,
        };
        closings.push(covers.iter().map(closing).collect());
    }
    let publish = |at: usize| match at.checked_sub(calls.len()).map(|at| marked[at]) {
        None => function.publish(&calls[at], &served[at]),
        Some((own, test)) => function.marked(all[own].decision, test),
    };
    let mut add: Vec<TestCall> = (0..count).filter(|at| choice.kept[*at]).map(publish).collect();
    for (measured, closings) in all.iter().zip(&closings).filter(|_| function.is_static()) {
        repeat_halves(function, measured, closings, &mut add, options);
    }
    for ((open, measured), closings) in open_decisions.iter().zip(all).zip(&mut closings) {
        for (closing, _) in closings.iter_mut().zip(&open.requirements).filter(|(_, it)| it.is_some()) {
            let marked = closing.add.iter().map(|at| &add[*at]).find(|test| test.is_marked());
            if marked.is_some() || closing.add.is_empty() {
                closing.obstacle = Some(function.obstacle(measured.decision, marked));
            }
        }
    }
    Closure { lower_bound: bound.min(add.len()), add, closings, defects: Vec::new() }
}

/// Where a new call makes a pair with a vector that has run already, attaches a call that runs that vector again.
fn repeat_halves(
    function: &Function,
    measured: &Measured<'_>,
    closings: &[Closing],
    add: &mut [TestCall],
    options: &Options,
) {
    let mut repeated = Vec::new();
    for Closing { add: calls, executed, .. } in closings {
        let Some((vector, call)) = executed.zip(calls.first()).filter(|(at, _)| !repeated.contains(at)) else {
            continue;
        };
        repeated.push(vector);
        let values = Vector::of_trace(&measured.executed[vector].trace).conditions().to_vec();
        let repeat = |decision: &DecisionSite| {
            let Ok(Verdict::Feasible(tests)) = decision.decision().check_vector(&values, options) else { return None };
            let exact = function.exact(decision, &Shape::short_circuiting(decision.decision()), &tests[0]);
            Some(exact.map_or_else(|| function.marked(decision, &tests[0]), |it| function.publish(&it, &[decision])))
        };
        let decisions = [measured.decision].into_iter().chain(measured.first_round.as_ref().map(|(it, _)| *it));
        add[*call].other_halves.extend(decisions.filter_map(repeat).min_by_key(TestCall::is_marked));
    }
}

fn open_requirements<'m>(measured: &'m Measured<'_>) -> Vec<Option<&'m Requirement>> {
    let all = measured.measurement.objectives.iter().zip(measured.measurement.obligations());
    all.map(|(it, own)| (!own.is_covered() && own.status() == Status::Feasible).then_some(&it.requirement)).collect()
}
