//! The calls that close a function's gaps. Each decision offers its fewest tests to add. The exact ones are merged where
//! their inputs agree, every call is credited with all that it shows, and those that add nothing are dropped.

use super::judge::{Closing, Measured};
use crate::analysis::c::suite::merge;
use crate::analysis::c::test::{Call, Fixed};
use crate::analysis::c::{DecisionSite, Function, TestCall};
use crate::analysis::decision::{Options, Status, Vector, Verdict};
use crate::ir::{Requirement, Shape, Witness};
use crate::suite::{TestIndices, tests_for};

/// One decision's open requirements. Witnesses are numbered by their candidates, and the executed vectors after all those.
struct Subject<'m> {
    requirements: Vec<Option<&'m Requirement>>,
    witnesses: Vec<(usize, Witness)>,
}

/// Which candidates are kept. The exact ones are first.
struct Choice {
    kept: Vec<bool>,
    exact: usize,
}

impl Choice {
    fn is_marked(&self, at: usize) -> bool {
        (self.exact..self.kept.len()).contains(&at)
    }

    /// For each requirement the tests that meet it, with no marked ones if that can be.
    fn cover(&self, subject: &Subject<'_>) -> Vec<Option<TestIndices>> {
        let kept =
            || subject.witnesses.iter().filter(|(at, _)| self.kept.get(*at) != Some(&false)).map(|(at, it)| (*at, it));
        let cover = |requirement| {
            tests_for(requirement, kept().filter(|(at, _)| !self.is_marked(*at)))
                .or_else(|| tests_for(requirement, kept()))
        };
        subject.requirements.iter().map(|requirement| requirement.and_then(cover)).collect()
    }

    /// For each requirement, whether it is met, and whether that takes a marked test.
    fn quality(&self, subject: &Subject<'_>) -> Vec<Option<bool>> {
        self.cover(subject).into_iter().map(|it| it.map(|tests| tests.iter().any(|at| self.is_marked(*at)))).collect()
    }

    fn reduce(&mut self, subjects: &[Subject<'_>]) {
        let best: Vec<_> = subjects.iter().map(|subject| self.quality(subject)).collect();
        for at in (self.exact..self.kept.len()).chain(0..self.exact) {
            self.kept[at] = false;
            let mut shown = subjects.iter().zip(&best).filter(|(it, _)| it.witnesses.iter().any(|(own, _)| *own == at));
            self.kept[at] = shown.any(|(subject, best)| self.quality(subject) != *best);
        }
    }
}

/// The calls, what closes each obligation of each decision, and a number of calls below which none would do.
pub(super) fn calls(
    function: &Function,
    all: &[Measured<'_>],
    options: &Options,
) -> (Vec<TestCall>, Vec<Vec<Closing>>, usize) {
    let (mut calls, mut marked, mut bound): (Vec<(Fixed, Call<'_>)>, Vec<_>, _) = (Vec::new(), Vec::new(), 0);
    for (at, Measured { index, decision, measurement, first_round, .. }) in all.iter().enumerate() {
        let before = marked.len();
        for test in measurement.to_add() {
            match function.exact(decision, &measurement.shape, test) {
                Some(call) => merge(function, &mut calls, call),
                None => marked.push((at, test)),
            }
        }
        if let Some((decision, measurement)) = first_round {
            let exact =
                measurement.to_add().iter().filter_map(|test| function.exact(decision, &measurement.shape, test));
            exact.for_each(|call| merge(function, &mut calls, call));
        }
        // Where a vector that ran is not known, it might have served as a half of a pair.
        let is_once = !function.parts().model.sites[*index].repeats && marked.len() == before;
        bound = bound.max(measurement.lower_bound().min(if is_once && all[at].is_whole { usize::MAX } else { 1 }));
    }
    let mut choice = Choice { kept: vec![true; calls.len() + marked.len()], exact: calls.len() };
    let subject = |(own, Measured { decision, measurement, executed, .. }): (usize, &Measured<'_>)| {
        let mut witnesses: Vec<(usize, Witness)> = (choice.kept.len()..).zip(executed.iter().cloned()).collect();
        let replay = |(at, (_, call)): (usize, &(Fixed, Call<'_>))| {
            Some((at, call.witness(function, decision, &measurement.shape)?))
        };
        if !measurement.to_add().is_empty() {
            witnesses.extend(calls.iter().enumerate().filter_map(replay));
        }
        let own_marked = (calls.len()..).zip(&marked).filter(|(_, (at, _))| *at == own);
        witnesses.extend(own_marked.map(|(at, (_, test))| (at, Witness::of_trace(test.trace.clone()))));
        Subject { requirements: open_requirements(&all[own]), witnesses }
    };
    let subjects: Vec<Subject<'_>> = all.iter().enumerate().map(subject).collect();
    choice.reduce(&subjects);

    let (count, mut served) = (choice.kept.len(), vec![Vec::new(); calls.len()]);
    let number = |at: usize| choice.kept[..at].iter().filter(|kept| **kept).count();
    let mut closings: Vec<Vec<Closing>> = Vec::new();
    for (subject, Measured { decision, .. }) in subjects.iter().zip(all) {
        let covers: Vec<TestIndices> = choice.cover(subject).into_iter().map(Option::unwrap_or_default).collect();
        covers.iter().flatten().filter(|at| **at < calls.len()).for_each(|at| served[*at].push(*decision));
        let closing = |tests: &TestIndices| Closing {
            add: tests.iter().filter(|at| **at < count).map(|at| number(*at)).collect(),
            executed: tests.iter().find_map(|at| at.checked_sub(count)),
        };
        closings.push(covers.iter().map(closing).collect());
    }
    let publish = |at: usize| match at.checked_sub(calls.len()).map(|at| marked[at]) {
        None => function.publish(&calls[at].0, &calls[at].1, &served[at]),
        Some((own, test)) => function.marked(all[own].decision, test),
    };
    let mut add: Vec<TestCall> = (0..count).filter(|at| choice.kept[*at]).map(publish).collect();
    for (measured, closings) in all.iter().zip(&closings).filter(|_| function.is_static()) {
        repeat_halves(function, measured, closings, &mut add, options);
    }
    let bound = bound.min(add.len());
    (add, closings, bound)
}

/// Gives each call that makes a pair with an executed vector a call that has that vector.
fn repeat_halves(
    function: &Function,
    measured: &Measured<'_>,
    closings: &[Closing],
    add: &mut [TestCall],
    options: &Options,
) {
    let mut repeated = Vec::new();
    for Closing { add: calls, executed } in closings {
        let Some((vector, call)) = executed.zip(calls.first()).filter(|(at, _)| !repeated.contains(at)) else {
            continue;
        };
        repeated.push(vector);
        let values = Vector::of_trace(&measured.executed[vector].trace).conditions().to_vec();
        let repeat = |decision: &DecisionSite| {
            let Ok(Verdict::Feasible(tests)) = decision.decision().check_vector(&values, options) else { return None };
            let exact = function.exact(decision, &Shape::short_circuiting(decision.decision()), &tests[0]);
            Some(exact.map_or_else(
                || function.marked(decision, &tests[0]),
                |(fixed, it)| function.publish(&fixed, &it, &[decision]),
            ))
        };
        let decisions = [measured.decision].into_iter().chain(measured.first_round.as_ref().map(|(it, _)| *it));
        add[*call].other_halves.extend(decisions.filter_map(repeat).min_by_key(TestCall::is_marked));
    }
}

fn open_requirements<'m>(measured: &'m Measured<'_>) -> Vec<Option<&'m Requirement>> {
    let all = measured.measurement.objectives.iter().zip(measured.measurement.obligations());
    all.map(|(it, own)| (!own.is_covered() && own.status() == Status::Feasible).then_some(&it.requirement)).collect()
}
