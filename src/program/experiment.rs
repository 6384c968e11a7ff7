//! The size of an experiment with mutants.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crate::analysis::Options;
use crate::limits;

/// Workers get a main thread's usual stack, so that what works with one works with many.
const STACK: usize = 8 << 20;

/// How many mutants and suites to draw for a program, and from which seed. The default is the 250 mutants and 50 suites
/// of Rajan and others, on one thread.
#[derive(Clone, Debug)]
#[must_use]
pub struct Experiment {
    pub(crate) mutants: usize,
    pub(crate) suites: usize,
    pub(crate) seed: u64,
    pub(crate) completes: bool,
    threads: usize,
}

impl Default for Experiment {
    fn default() -> Self {
        Self { mutants: 250, suites: 50, seed: 0, completes: false, threads: 1 }
    }
}

impl Experiment {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Draws this many mutants of the seven classes of Rajan and others, and a fifth as many of each of Kandl's two.
    pub fn mutants(self, mutants: usize) -> Self {
        Self { mutants, ..self }
    }

    /// In a study, reduces each set of tests this many times, and at least once.
    pub fn suites(self, suites: usize) -> Self {
        Self { suites: suites.max(1), ..self }
    }

    /// One seed always draws the same mutants and suites.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Makes [`Program::mutate`](crate::program::Program::mutate) add tests until no mutant is alive.
    pub fn complete(self, completes: bool) -> Self {
        Self { completes, ..self }
    }

    /// Works on this many threads. The results do not depend on it.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: threads.min(limits::THREADS), ..self }
    }

    /// The results come in the items' order.
    pub(crate) fn map<'i, I: Sync, T: Send>(&self, items: &'i [I], work: impl Fn(&'i I) -> T + Sync) -> Vec<T> {
        let next = AtomicUsize::new(0);
        let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|at| *at < items.len());
        let worker = || std::iter::from_fn(take).map(|at| (at, work(&items[at]))).collect::<Vec<_>>();
        let mut results = thread::scope(|scope| {
            // A thread that cannot start leaves its share to the others.
            let start = |_| thread::Builder::new().stack_size(STACK).spawn_scoped(scope, worker).ok();
            let others: Vec<_> = (1..self.threads.min(items.len())).filter_map(start).collect();
            let mut results = worker();
            for other in others {
                results.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
            results
        });
        results.sort_by_key(|(at, _)| *at);
        results.into_iter().map(|(_, result)| result).collect()
    }
}

impl Options {
    /// Tells the listener of each of `total` pieces of work as it is done, from any thread.
    pub(super) fn counter(&self, total: usize) -> impl Fn() + Sync {
        let finished = AtomicUsize::new(0);
        self.report(0, total);
        move || self.report(finished.fetch_add(1, Ordering::Relaxed) + 1, total)
    }
}
