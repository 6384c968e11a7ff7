//! All that one run of an analysis claims, in a form in which a run with starved budgets can be compared with a full
//! one.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use crate::analysis::faults::MutantStatus;
use crate::{Obligation, Premise, Reason, Shortfall, Status};

#[derive(Debug, Default)]
pub(super) struct Answers {
    /// The answer to each question, or `None` if it is unknown.
    verdicts: BTreeMap<String, Option<String>>,
    /// Answers that a run need not give, although it has every verdict.
    extras: BTreeMap<String, bool>,
    /// What each proof needs, and whether that is said to be minimal.
    grounds: BTreeMap<String, (BTreeSet<String>, bool)>,
    /// For each suite, its lower bound and its size.
    suites: Vec<[usize; 2]>,
}

impl Answers {
    pub(super) fn verdict(&mut self, question: impl Debug, answer: Option<impl Debug>) {
        self.verdicts.insert(format!("{question:?}"), answer.map(|it| format!("{it:?}")));
    }

    pub(super) fn optional(&mut self, question: impl Debug, answer: Option<bool>) {
        self.extras.extend(answer.map(|it| (format!("{question:?}"), it)));
    }

    pub(super) fn obligations<'o>(&mut self, obligations: impl IntoIterator<Item = &'o Obligation>) {
        for (at, obligation) in obligations.into_iter().enumerate() {
            let (question, status) = ((at, obligation.id()), obligation.status());
            self.verdict(&question, (status != Status::Unknown).then_some((status, obligation.nearest())));
            assert_eq!(obligation.reason().is_none(), status == Status::Feasible, "{obligation:?}");
            assert_ne!(obligation.reason().and_then(Reason::shortfall), Some(Shortfall::Replay), "{obligation:?}");
            if let Some(reason) = obligation.reason().filter(|_| status == Status::Infeasible) {
                let conditions = reason.conditions().iter().map(|(id, _)| id.to_string());
                let ranges = reason.ranges().iter().map(|it| it.name().to_owned());
                let parts = conditions.chain(ranges).chain(reason.assumptions().iter().cloned());
                let parts = parts.chain(names(reason.premises())).collect();
                self.grounds.insert(format!("{question:?}"), (parts, reason.is_minimal()));
            }
        }
    }

    /// Records only whether the mutant is equivalent, since whether it is killed or alive depends on the suite.
    pub(super) fn mutant(&mut self, mutant: impl Debug, status: MutantStatus) {
        self.verdict(mutant, (status != MutantStatus::Unknown).then_some(status == MutantStatus::Equivalent));
    }

    /// Records the premises of a proof, which must never leave out one that the full run needs.
    pub(super) fn premises(&mut self, question: impl Debug, premises: &[Premise]) {
        self.grounds.insert(format!("{question:?}"), (names(premises).collect(), false));
    }

    pub(super) fn suite(&mut self, lower_bound: usize, size: usize) {
        assert!(lower_bound <= size);
        self.suites.push([lower_bound, size]);
    }

    pub(super) fn is_complete(&self) -> bool {
        self.verdicts.values().all(Option::is_some)
    }

    /// Panics if this run contradicts the full one. `run` names it in the message.
    pub(super) fn check_against(&self, full: &Self, run: &str) {
        assert!(self.verdicts.keys().eq(full.verdicts.keys()), "{run}: the questions differ: {self:?}\n{full:?}");
        for (question, answer) in self.verdicts.iter().filter(|(_, answer)| answer.is_some()) {
            assert_eq!(answer, &full.verdicts[question], "{run}: {question}");
        }
        for (question, answer) in self.extras.iter().filter(|_| self.is_complete()) {
            assert_eq!(Some(answer), full.extras.get(question), "{run}: {question}");
        }
        for (question, (own, is_minimal)) in &self.grounds {
            let (needed, _) = &full.grounds[question];
            let is_wrong = own != needed && (own.is_subset(needed) || (*is_minimal && needed.is_subset(own)));
            assert!(!is_wrong, "{run}: {question} rests on {needed:?}, not on {own:?}");
        }
        // The full suite meets all that the other does, so it is no smaller than a true bound.
        for ([bound, size], [full_bound, full_size]) in self.suites.iter().zip(&full.suites) {
            assert!(bound <= full_size, "{run}: the bound is {bound}, but {full_size} tests do");
            assert!(size >= full_bound || !self.is_complete(), "{run}: {size} tests cannot do");
        }
    }
}

fn names(premises: &[Premise]) -> impl Iterator<Item = String> {
    premises.iter().map(|premise| premise.name().to_owned())
}
