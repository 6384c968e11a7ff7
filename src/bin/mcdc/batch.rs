//! Working through many decisions on all cores, in order.

use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use clap::Args;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::failure::Failure;

/// Results are held for this many blocks a thread: enough to keep all busy, and few enough to keep memory flat.
const BLOCKS_AHEAD: usize = 8;

/// Waking a thread takes as long as a typical decision, so items are handed out in blocks.
const LONGEST_BLOCK: usize = 64;

/// Workers get a main thread's usual stack, so that what works with one job works with many.
const STACK: usize = 8 << 20;

/// A run that is shorter than this shows no progress bar.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Args)]
#[command(next_help_heading = "Analysis")]
pub struct Batch {
    /// Work on this many decisions or mutants at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl Batch {
    pub fn threads(&self) -> usize {
        self.jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, usize::from)
    }

    /// Does `work` on each item, and hands the results to `consume` in the items' order.
    pub fn run<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&I) -> Result<T, Failure> + Sync,
        mut consume: impl FnMut(T) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let jobs = self.threads().min(items.len());
        let progress = Progress::start(items.len(), "decisions");
        let work = |item: &I| work(item).inspect(|_| progress.advance());
        if jobs <= 1 {
            return items.iter().try_for_each(|item| work(item).and_then(|done| progress.aside(|| consume(done))));
        }
        let mut blocks = items.chunks((items.len() / (jobs * BLOCKS_AHEAD * 4)).clamp(1, LONGEST_BLOCK));
        let (orders, queue) = mpsc::channel::<Order<'_, I, T>>();
        let (queue, is_over) = (Mutex::new(queue), AtomicBool::new(false));
        let worker = || {
            while let Some((block, reply)) = queue.lock().ok().and_then(|queue| queue.recv().ok()) {
                // Nobody waits for the reply after a failure.
                let _ = reply.send(block.iter().take_while(|_| !is_over.load(Ordering::Relaxed)).map(work).collect());
            }
        };
        thread::scope(|scope| {
            let orders = orders;
            let start = |_: &usize| thread::Builder::new().stack_size(STACK).spawn_scoped(scope, worker).is_ok();
            let started = (0..jobs).take_while(start).count();
            let (mut replies, mut outcome) = (VecDeque::new(), Ok(()));
            while outcome.is_ok() {
                for block in blocks.by_ref().take(started * BLOCKS_AHEAD - replies.len()) {
                    let (reply, receiver) = mpsc::sync_channel(1);
                    replies.extend(orders.send((block, reply)).map(|()| receiver));
                }
                // A worker that has panicked gives no reply, and the scope passes its panic on.
                let Some(Ok(results)) = replies.pop_front().map(|reply| reply.recv()) else { break };
                outcome = progress.aside(|| results.into_iter().try_for_each(|result| consume(result?)));
            }
            is_over.store(true, Ordering::Relaxed);
            if started == 0 { Err(Failure::new("cannot start a thread; try --jobs 1".to_owned())) } else { outcome }
        })
    }
}

/// Items for a worker, and where their results go.
type Order<'i, I, T> = (&'i [I], mpsc::SyncSender<Vec<Result<T, Failure>>>);

/// A bar on a terminal's standard error, with the channel whose closing stops its timer.
pub struct Progress(Option<(ProgressBar, mpsc::Sender<()>)>);

impl Progress {
    pub fn start(total: usize, noun: &str) -> Self {
        if !io::stderr().is_terminal() {
            return Self(None);
        }
        let style = ProgressStyle::with_template(&format!("{{bar:30}} {{pos}}/{{len}} {noun}, {{elapsed}}"));
        let bar = ProgressBar::with_draw_target(Some(total as u64), ProgressDrawTarget::hidden())
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        let (running, stopped) = mpsc::channel();
        let timed = bar.clone();
        thread::spawn(move || {
            while stopped.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                if timed.is_hidden() {
                    timed.set_draw_target(ProgressDrawTarget::stderr());
                }
                timed.tick();
            }
        });
        Self(Some((bar, running)))
    }

    pub fn set(&self, done: usize, total: usize) {
        if let Some((bar, _)) = &self.0 {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        }
    }

    fn advance(&self) {
        self.0.iter().for_each(|(bar, _)| bar.inc(1));
    }

    /// Takes the bar off the screen while `print` runs.
    fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        match &self.0 {
            Some((bar, _)) => bar.suspend(print),
            None => print(),
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.iter().for_each(|(bar, _)| bar.finish_and_clear());
    }
}
