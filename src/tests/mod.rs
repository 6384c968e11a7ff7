//! Tests that running out never changes a verdict. Each kind of question is asked with too little of each budget, and
//! is stopped at each step. An answer may become unknown, but it may not contradict the full run, which `tests/` checks
//! against brute force.
//!
//! Long runs are stopped at a sample of their steps.
//! `MCDC_STOPS=100000 cargo test --lib -- tests::decisions tests::programs` tries them all.

mod answers;
mod decisions;
#[cfg(any(feature = "c", feature = "lustre"))]
mod programs;

use std::sync::atomic::Ordering;

use self::answers::Answers;
use crate::solver::injector::Injection;
use crate::{Cancel, Options, Shortfall};

/// The steps at which one run is stopped, unless `MCDC_STOPS` says otherwise.
const STOPS: u64 = 24;

/// The ways in which a run is limited.
#[derive(Clone, Copy)]
enum Limit {
    OneBudget,
    Effort,
    Cancelled,
    Time,
}

/// Repeats questions under every limit, and counts for each [`Limit`] the runs that knew less than the full one.
#[derive(Debug, Default)]
struct Sweep([usize; 4]);

impl Sweep {
    /// Asks once with full budgets, which also records the budgets and the polls, and then once under each limit.
    fn run(&mut self, name: &str, options: &Options, ask: impl Fn(&Options) -> Answers) {
        let watcher = Cancel::injecting(Injection::Nowhere);
        let full = ask(&options.clone().cancel(&watcher));
        assert!(full.is_complete(), "{name}: the full run must settle everything: {full:?}");
        let mut compare = |kind: Limit, injection: Injection, effort: f64| {
            let limited = ask(&options.clone().effort(effort).cancel(&Cancel::injecting(injection)));
            limited.check_against(&full, &format!("{name}, {injection:?}, effort {effort}"));
            self.0[kind as usize] += usize::from(!limited.is_complete());
        };
        for site in watcher.1.sites() {
            for little in sizes(site.1) {
                compare(Limit::OneBudget, Injection::Budget(site, little), 1.0);
            }
        }
        for effort in (1..=10).map(|step| 0.2_f64.powi(step)).chain([0.0]) {
            compare(Limit::Effort, Injection::Nowhere, effort);
        }
        for (kind, cause) in [(Limit::Cancelled, Shortfall::Cancelled), (Limit::Time, Shortfall::Time)] {
            for after in steps(watcher.1.polls(cause).load(Ordering::Relaxed)) {
                compare(kind, Injection::Stop(cause, after), 1.0);
            }
        }
    }

    /// A sweep in which nothing ran out would have tested nothing. Another method often makes up for one starved
    /// budget, and the quick ones go on after the time limit, so only hard questions can be asked to fail in those
    /// ways.
    fn finish(self) {
        assert!(self.0[Limit::Effort as usize] > 0 && self.0[Limit::Cancelled as usize] > 0, "{self:?}");
    }
}

/// Budgets below the standard one. The small inputs here use a fraction of each, so the small sizes matter.
fn sizes(standard: u64) -> impl Iterator<Item = u64> {
    [0, 2, 20, 200, 2_000, 20_000].into_iter().filter(move |size| *size < standard)
}

/// Every step of a short run, and evenly spread steps of a long one.
fn steps(all: u64) -> impl Iterator<Item = u64> {
    let taken = all.min(std::env::var("MCDC_STOPS").map_or(STOPS, |stops| stops.parse().expect("it is a number")));
    (0..taken).map(move |stop| stop * all / taken)
}
