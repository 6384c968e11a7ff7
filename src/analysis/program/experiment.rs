//! The size of an experiment with mutants.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::analysis::decision::Options;
use crate::support::parallel;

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
        Self { threads, ..self }
    }

    /// Does the work for each item, on the experiment's threads. The results come in the items' order.
    pub(crate) fn map<'i, I: Sync, T: Send>(&self, items: &'i [I], work: impl Fn(&'i I) -> T + Sync) -> Vec<T> {
        parallel::map(self.threads, items, work)
    }
}

impl Options {
    /// A function to call, from any thread, as each of `total` pieces of work is done. It tells the progress listener.
    pub(super) fn counter(&self, total: usize) -> impl Fn() + Sync {
        let finished = AtomicUsize::new(0);
        self.report(0, total);
        move || self.report(finished.fetch_add(1, Ordering::Relaxed) + 1, total)
    }
}
