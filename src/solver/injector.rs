//! Fault injection for budgets, in tests only: starves one budget, or stops a run at a chosen step.
//!
//! The injector travels inside the cancellation switch, because that already reaches every budget.

use std::collections::BTreeSet;
use std::panic::Location;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use super::shortfall::Shortfall;

/// Identifies one budget: the place in the code that asks for it, and its standard size.
pub(crate) type Site = (&'static Location<'static>, u64);

/// The one fault that a run suffers.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Injection {
    /// No fault. The injector only records which budgets are asked for.
    #[default]
    Nowhere,
    /// The budget at this site is cut to this size.
    Budget(Site, u64),
    /// The caller cancels, or the time limit passes, once the run has polled for that this many times.
    Stop(Shortfall, u64),
}

#[derive(Debug, Default)]
pub(crate) struct BudgetInjector {
    injection: Injection,
    sites: Mutex<BTreeSet<Site>>,
    /// How often the run has polled for cancellation, and for the time limit.
    polls: [AtomicU64; 2],
}

impl BudgetInjector {
    pub(super) fn new(injection: Injection) -> Self {
        Self { injection, ..Self::default() }
    }

    /// The budgets that were asked for.
    pub(crate) fn sites(&self) -> BTreeSet<Site> {
        self.sites.lock().unwrap().clone()
    }

    /// How often the run has asked whether to stop for this cause.
    pub(crate) fn polls(&self, cause: Shortfall) -> &AtomicU64 {
        &self.polls[usize::from(cause == Shortfall::Time)]
    }

    /// The size that replaces this budget's own, if it is the one to starve.
    pub(super) fn grant(&self, caller: &'static Location<'static>, standard: u64) -> Option<u64> {
        match self.injection {
            Injection::Budget(site, little) => return (site == (caller, standard)).then_some(little),
            Injection::Nowhere => drop(self.sites.lock().unwrap().insert((caller, standard))),
            Injection::Stop(..) => {}
        }
        None
    }

    /// Counts a poll, and fails if the run is to stop here.
    pub(super) fn poll(&self, cause: Shortfall) -> Result<(), Shortfall> {
        let earlier = self.polls(cause).fetch_add(1, Ordering::Relaxed);
        match self.injection {
            Injection::Stop(chosen, after) if chosen == cause && earlier >= after => Err(cause),
            _ => Ok(()),
        }
    }
}
