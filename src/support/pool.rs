//! A thread pool that hands on its results in the items' order. The library and the command both compile this file.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, mpsc};
use std::thread;

use super::limits::THREADS;

/// Results are held for this many blocks a thread: enough to keep all busy, and few enough to keep memory flat.
const BLOCKS_AHEAD: usize = 8;

/// Waking a thread takes as long as a typical decision, so items are handed out in blocks.
const LONGEST_BLOCK: usize = 64;

/// Workers get a main thread's usual stack, so that what works on one thread works on many.
const STACK: usize = 8 << 20;

/// Items for a worker, and where their results go.
struct Job<'i, I, T> {
    items: &'i [I],
    reply: mpsc::SyncSender<Vec<T>>,
}

/// Does `work` on each item, on up to `threads` threads. The caller's thread hands the results to `consume` in the
/// items' order, so they do not depend on the number of threads. The first error stops the work.
pub(crate) fn run<'i, I: Sync, T: Send, E>(
    threads: usize,
    items: &'i [I],
    work: impl Fn(&'i I) -> T + Sync,
    mut consume: impl FnMut(T) -> Result<(), E>,
) -> Result<(), E> {
    let threads = threads.min(items.len()).min(THREADS);
    let (jobs, queue) = mpsc::channel::<Job<'i, I, T>>();
    let queue = Mutex::new(queue);
    let is_over = AtomicBool::new(false);
    let worker = || {
        while let Some(Job { items, reply }) = queue.lock().ok().and_then(|queue| queue.recv().ok()) {
            // Nobody waits for the reply after a failure.
            let _ = reply.send(items.iter().take_while(|_| !is_over.load(Ordering::Relaxed)).map(&work).collect());
        }
    };
    thread::scope(|scope| {
        // The workers stop when this is dropped.
        let jobs = jobs;
        let start = |_: &usize| thread::Builder::new().stack_size(STACK).spawn_scoped(scope, worker).is_ok();
        let started = if threads > 1 { (0..threads).take_while(start).count() } else { 0 };
        if started == 0 {
            return items.iter().map(&work).try_for_each(consume);
        }
        let mut blocks = items.chunks((items.len() / (started * BLOCKS_AHEAD * 4)).clamp(1, LONGEST_BLOCK));
        let mut replies = VecDeque::new();
        let mut outcome = Ok(());
        while outcome.is_ok() {
            for items in blocks.by_ref().take(started * BLOCKS_AHEAD - replies.len()) {
                let (reply, receiver) = mpsc::sync_channel(1);
                replies.extend(jobs.send(Job { items, reply }).map(|()| receiver));
            }
            // A worker that has panicked gives no reply, and the scope passes its panic on.
            let Some(Ok(results)) = replies.pop_front().map(|reply| reply.recv()) else { break };
            outcome = results.into_iter().try_for_each(&mut consume);
        }
        is_over.store(true, Ordering::Relaxed);
        outcome
    })
}
