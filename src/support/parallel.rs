//! Collects the results of work that is spread over threads.

use std::convert::Infallible;

use super::pool;

/// The results come in the items' order, however many threads there are.
pub(crate) fn map<'i, I: Sync, T: Send>(threads: usize, items: &'i [I], work: impl Fn(&'i I) -> T + Sync) -> Vec<T> {
    let mut results = Vec::with_capacity(items.len());
    let Ok(()) = pool::run(threads, items, work, |result| {
        results.push(result);
        Ok::<(), Infallible>(())
    });
    results
}
