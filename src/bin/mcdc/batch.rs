//! Working through many decisions on all cores, in order.

use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use clap::Args;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::failure::Failure;
use crate::pool;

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
        self.jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, usize::from).min(crate::limits::THREADS)
    }

    /// Does `work` on each item, and hands the results to `consume` in the items' order.
    pub fn run<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&I) -> Result<T, Failure> + Sync,
        mut consume: impl FnMut(T) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let progress = Progress::start(items.len(), "decisions");
        let work = |item: &I| work(item).inspect(|_| progress.advance());
        pool::run(self.threads(), items, work, |result| progress.aside(|| consume(result?)))
    }
}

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
