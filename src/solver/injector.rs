//! Lets a test starve one budget, or stop a run at a chosen step. It travels inside a [`Cancel`].

use std::collections::BTreeSet;
use std::panic::Location;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use super::{Cancel, Shortfall};

/// A budget: where it is asked for, and its standard size.
pub(crate) type Site = (&'static Location<'static>, u64);

#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Injection {
    #[default]
    Nowhere,
    /// This budget gets this much.
    Budget(Site, u64),
    /// The caller cancels, or the time limit passes, after it has been asked about this often.
    Stop(Shortfall, u64),
}

#[derive(Debug, Default)]
pub(crate) struct BudgetInjector {
    injection: Injection,
    sites: Mutex<BTreeSet<Site>>,
    polls: [AtomicU64; 2],
}

impl BudgetInjector {
    pub(crate) fn switch(injection: Injection) -> Cancel {
        let mut switch = Cancel::new();
        switch.1 = Arc::new(Self { injection, ..Self::default() });
        switch
    }

    /// The budgets that were asked for.
    pub(crate) fn sites(&self) -> BTreeSet<Site> {
        self.sites.lock().unwrap().clone()
    }

    /// How often the run has asked whether to stop for this cause.
    pub(crate) fn polls(&self, cause: Shortfall) -> &AtomicU64 {
        &self.polls[usize::from(cause == Shortfall::Time)]
    }

    pub(super) fn grant(&self, caller: &'static Location<'static>, standard: u64) -> Option<u64> {
        match self.injection {
            Injection::Budget(site, little) => return (site == (caller, standard)).then_some(little),
            Injection::Nowhere => drop(self.sites.lock().unwrap().insert((caller, standard))),
            Injection::Stop(..) => {}
        }
        None
    }

    pub(super) fn poll(&self, cause: Shortfall) -> Result<(), Shortfall> {
        let earlier = self.polls(cause).fetch_add(1, Ordering::Relaxed);
        match self.injection {
            Injection::Stop(chosen, after) if chosen == cause && earlier >= after => Err(cause),
            _ => Ok(()),
        }
    }
}
