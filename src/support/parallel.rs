//! Work on several threads, whose results do not depend on how many there are.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crate::support::limits::THREADS;

/// A main thread's usual stack, so that what works on one thread works on many.
const STACK: usize = 8 << 20;

/// The results come in the items' order. The caller's thread is one of the `threads`.
pub(crate) fn map<'i, I: Sync, T: Send>(threads: usize, items: &'i [I], work: impl Fn(&'i I) -> T + Sync) -> Vec<T> {
    let next = AtomicUsize::new(0);
    let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|at| *at < items.len());
    let worker = || std::iter::from_fn(take).map(|at| (at, work(&items[at]))).collect::<Vec<_>>();
    let mut results = thread::scope(|scope| {
        // A thread that cannot start leaves its share to the others.
        let start = |_| thread::Builder::new().stack_size(STACK).spawn_scoped(scope, worker).ok();
        let others: Vec<_> = (1..threads.min(items.len()).min(THREADS)).map_while(start).collect();
        let mut results = worker();
        for other in others {
            results.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result).collect()
}
