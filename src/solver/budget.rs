//! Limits on work. They count steps, not seconds, so that the same input always gives the same result.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use crate::support::limits::{DNF_CONDITIONS, DNF_LITERALS, DNF_NODES};

/// How long the quick methods go on after the time limit, so that one hard obligation does not cost the easy ones their
/// verdicts. They get the steps in any case, which keeps a small decision's verdicts the same on a busy machine.
pub(crate) const GRACE: Duration = Duration::from_millis(100);
const GRACE_STEPS: u64 = 100;

/// Stops an analysis from another thread. What was not decided by then is unknown.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>, #[cfg(test)] pub(crate) Arc<super::injector::BudgetInjector>);

impl Cancel {
    /// A switch that is off. Its clones are the same switch.
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks every analysis that has this switch to stop.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) was called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// What ran out before a question was answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum Shortfall {
    /// The SAT solver's budget of work.
    #[error("the search budget ran out; raise the effort, or narrow the variables' ranges")]
    Search,
    /// The budget of BDD nodes.
    #[error("the BDD budget ran out; raise the effort")]
    Nodes,
    /// The budget of memory for circuits.
    #[error("the memory budget ran out; raise the effort, or use narrower types")]
    Memory,
    /// The time limit.
    #[error("the time limit passed; raise the timeout")]
    Time,
    /// The caller cancelled.
    #[error("the analysis was cancelled")]
    Cancelled,
    /// A witness was found, but the plain evaluator did not confirm it. This is a fault in this crate.
    #[error("a witness failed its replay, which is a fault in mcdc; please report it with this input")]
    Replay,
    /// The DNF has more than 64 conditions or 512 literals, or needs a BDD of more than 20,000 nodes. No effort raises
    /// these limits.
    #[error(
        "the DNF that MUMCUT needs is past its limit of {DNF_CONDITIONS} conditions, {DNF_LITERALS} literals or \
         {DNF_NODES} BDD nodes"
    )]
    Dnf,
    /// A model's constants call for wider integers than can be searched. No effort widens them.
    #[error("the model's constants call for wider integers than can be searched")]
    Width,
    /// A model's exact reals behave otherwise than the floats or decimals with which tests are sought.
    #[error("it depends on rounding: no test in decimals and no proof was found for exact reals")]
    Rounding,
}

/// A time limit whose clock is running. Its clones share one period of grace.
#[derive(Clone, Debug)]
pub(crate) struct Deadline {
    end: Instant,
    grace: Arc<Grace>,
}

#[derive(Debug, Default)]
struct Grace {
    start: OnceLock<Instant>,
    steps: AtomicU64,
}

impl Deadline {
    /// `None` if the end is further off than the clock can count.
    pub(crate) fn after(timeout: Duration) -> Option<Self> {
        Some(Self { end: Instant::now().checked_add(timeout)?, grace: Arc::default() })
    }

    /// Counts a step of a quick method, and says whether it comes too late.
    fn refuses_quick_step(&self) -> bool {
        let now = Instant::now();
        if now < self.end {
            return false;
        }
        let start = *self.grace.start.get_or_init(|| now);
        self.grace.steps.fetch_add(1, Ordering::Relaxed) >= GRACE_STEPS && now.duration_since(start) >= GRACE
    }
}

/// The limits for one decision.
#[derive(Clone, Debug)]
pub(crate) struct Budget {
    effort: f64,
    deadline: Option<Deadline>,
    cancel: Option<Cancel>,
}

impl Default for Budget {
    fn default() -> Self {
        Self::new(1.0, None, None)
    }
}

impl Budget {
    pub(crate) fn new(effort: f64, deadline: Option<Deadline>, cancel: Option<Cancel>) -> Self {
        Self { effort, deadline, cancel }
    }

    pub(crate) fn time_left(&self) -> Option<Duration> {
        self.deadline.as_ref().map(|deadline| deadline.end.saturating_duration_since(Instant::now()))
    }

    /// The same limits of time, with this share of the work.
    pub(crate) fn share(&self, share: f64) -> Self {
        Self { effort: self.effort * share, ..self.clone() }
    }

    /// A limit that is `standard` at the default effort.
    #[cfg_attr(test, track_caller)]
    pub(crate) fn scaled(&self, standard: u64) -> u64 {
        #[cfg(test)]
        if let Some(little) = self.cancel.as_ref().and_then(|it| it.1.grant(std::panic::Location::caller(), standard)) {
            return little;
        }
        (standard as f64 * self.effort) as u64
    }

    /// Fails once the caller has cancelled, or the grace after the time limit is over. Quick methods ask only this.
    pub(crate) fn check_quick(&self) -> Result<(), Shortfall> {
        self.check_switch()?;
        if self.deadline.as_ref().is_some_and(Deadline::refuses_quick_step) { Err(Shortfall::Time) } else { Ok(()) }
    }

    fn check_switch(&self) -> Result<(), Shortfall> {
        #[cfg(test)]
        self.cancel.iter().try_for_each(|it| it.1.poll(Shortfall::Cancelled))?;
        if self.cancel.as_ref().is_some_and(Cancel::is_cancelled) { Err(Shortfall::Cancelled) } else { Ok(()) }
    }

    /// Whether a quick method that has taken `spent` of its `standard` steps may take another. The further steps that a
    /// high effort grants are not quick, so they heed the time limit.
    #[cfg_attr(test, track_caller)]
    pub(crate) fn allows(&self, spent: u64, standard: u64) -> Result<bool, Shortfall> {
        if spent >= self.scaled(standard) {
            return Ok(false);
        }
        if spent < standard { self.check_quick() } else { self.check() }.map(|()| true)
    }

    /// Fails once the caller has cancelled or the time limit has passed. Whatever can run long asks this often.
    pub(crate) fn check(&self) -> Result<(), Shortfall> {
        self.check_switch()?;
        #[cfg(test)]
        self.cancel.iter().try_for_each(|it| it.1.poll(Shortfall::Time))?;
        if self.time_left() == Some(Duration::ZERO) { Err(Shortfall::Time) } else { Ok(()) }
    }
}
