//! Limits on work. They count steps, not seconds, so that the same input always gives the same result.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::limits::{DNF_CONDITIONS, DNF_LITERALS, DNF_NODES};

/// Stops an analysis from another thread. What was not decided by then is unknown.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>, #[cfg(test)] pub(crate) Arc<super::squeeze::Squeeze>);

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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shortfall {
    /// The SAT solver's budget of work.
    Search,
    /// The budget of BDD nodes.
    Nodes,
    /// The budget of memory for circuits.
    Memory,
    /// The time limit.
    Time,
    /// The caller cancelled.
    Cancelled,
    /// A witness was found, but the plain evaluator did not confirm it. This is a fault in this crate.
    Replay,
    /// The DNF has more than 64 conditions or 512 literals, or needs a BDD of more than 20,000 nodes. No effort raises
    /// these limits.
    Dnf,
    /// A model has a constant that is wider than the integers that can be searched. No effort widens them.
    Width,
}

impl fmt::Display for Shortfall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Search => "the search budget ran out; raise --effort, or narrow the variables' ranges",
            Self::Nodes => "the BDD budget ran out; raise --effort",
            Self::Memory => "the memory budget ran out; raise --effort, or use narrower types",
            Self::Time => "the time limit passed; raise --timeout",
            Self::Cancelled => "the analysis was cancelled",
            Self::Replay => "a witness failed its replay, which is a fault in mcdc; please report it with this input",
            Self::Width => "the model has a constant that is wider than the integers that can be searched",
            Self::Dnf => {
                let limits = format!("{DNF_CONDITIONS} conditions, {DNF_LITERALS} literals or {DNF_NODES} BDD nodes");
                return write!(f, "the DNF that MUMCUT needs is past its limit of {limits}");
            }
        })
    }
}

impl std::error::Error for Shortfall {}

/// The limits for one decision.
#[derive(Clone, Debug)]
pub(crate) struct Budget {
    effort: f64,
    deadline: Option<Instant>,
    cancel: Option<Cancel>,
}

impl Default for Budget {
    fn default() -> Self {
        Self::new(1.0, None, None)
    }
}

impl Budget {
    pub(crate) fn new(effort: f64, timeout: Option<Duration>, cancel: Option<Cancel>) -> Self {
        Self { effort, deadline: timeout.and_then(|timeout| Instant::now().checked_add(timeout)), cancel }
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

    /// Fails once the caller has cancelled. Quick methods ask only this, so that they still answer after the time
    /// limit: one hard obligation must not cost the easy ones their verdicts.
    pub(crate) fn check_cancelled(&self) -> Result<(), Shortfall> {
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
        if spent < standard { self.check_cancelled() } else { self.check() }.map(|()| true)
    }

    /// Fails once the caller has cancelled or the time limit has passed. Whatever can run long asks this often.
    pub(crate) fn check(&self) -> Result<(), Shortfall> {
        self.check_cancelled()?;
        #[cfg(test)]
        self.cancel.iter().try_for_each(|it| it.1.poll(Shortfall::Time))?;
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) { Err(Shortfall::Time) } else { Ok(()) }
    }
}
