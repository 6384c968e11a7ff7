//! Tells whether a run has taken some branch that no other has, or has taken it a different number of times.
//!
//! As in AFL, branches are counted in a table by a hash of their place, and the counts fall in a few classes.

use crate::procedure::interpret::{Event, EventKind, Run};

const SLOTS: usize = 1 << 15;

pub(super) struct Novelty {
    /// A bit for each class of count that some run has had.
    seen: Vec<u8>,
    /// The same for the runs that have ended well.
    completed: Vec<u8>,
    counts: Vec<u8>,
}

fn slot(event: &Event, outcome: u32) -> usize {
    (event.site.wrapping_add(outcome.wrapping_mul(0x9e37_79b1)) as usize) % SLOTS
}

impl Novelty {
    pub(super) fn new() -> Self {
        Self { seen: vec![0; SLOTS], completed: vec![0; SLOTS], counts: vec![0; SLOTS] }
    }

    /// Whether some run has had this outcome where the event is.
    pub(super) fn has_seen(&self, event: &Event, outcome: u32) -> bool {
        self.seen[slot(event, outcome)] != 0
    }

    /// Whether some run has gone this way and then ended well.
    pub(super) fn has_completed(&self, event: &Event) -> bool {
        self.completed[slot(event, event.outcome)] != 0
    }

    /// Takes note of a run, and gives its first event that is new.
    pub(super) fn add(&mut self, run: &Run) -> Option<usize> {
        let branches = || run.events.iter().enumerate().filter(|(_, event)| event.kind != EventKind::Check);
        let mut first = None;
        for (at, event) in branches() {
            let slot = slot(event, event.outcome);
            self.counts[slot] = self.counts[slot].saturating_add(1);
            let class: u8 = match self.counts[slot] {
                1 => 1,
                2 => 2,
                3 => 4,
                4 => 8,
                8 if event.is_subject => 16,
                32 if event.is_subject => 32,
                _ => continue,
            };
            let is_first_to_end = run.stop.is_none() && class == 1 && self.completed[slot] == 0;
            if self.seen[slot] & class == 0 || is_first_to_end {
                first.get_or_insert(at);
                self.seen[slot] |= class;
                self.completed[slot] |= u8::from(run.stop.is_none());
            }
        }
        branches().for_each(|(_, event)| self.counts[slot(event, event.outcome)] = 0);
        first
    }
}
