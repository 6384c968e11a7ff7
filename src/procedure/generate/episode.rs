//! One episode of the search: a walk from one kept run in small changes, towards a requirement or to anywhere new.

use super::aim::{Aim, Approach};
use super::runner::Runner;
use super::search::{Entry, SLACK, Search};
use crate::procedure::interpret::{Cause, NodeId, Plan};

/// The most changes in one episode. The first episodes of a target are shorter, since most need only one or two.
const LONGEST_WALK: usize = 24;

/// The further work of a run whose input was extrapolated, since that mostly makes a loop longer.
const LEAP: u64 = 60_000;

impl Search<'_, '_, '_> {
    /// Of two entries from the list, the later ones likelier, the one that runs more quickly.
    fn pick(runner: &mut Runner<'_, '_>, entries: &[Entry], list: &[usize]) -> usize {
        let [one, other] = [(); 2].map(|()| list[runner.late(list.len())]);
        if entries[one].work <= 2 * entries[other].work { one } else { other }
    }

    /// One episode of work on some open requirement of the target: a walk from one entry, in small changes.
    pub(super) fn pursue(&mut self, target: usize) {
        let open = &self.coverage.progress[target].open;
        let Some(&requirement) = open.get(self.runner.rng.below(open.len().max(1))) else { return };
        let aim = Aim::new(&self.coverage, target, requirement, &mut self.runner.rng);
        let stopped = self.stopped_after(target, |witness| aim.single.is_met_by(witness));
        let nearest = self.efforts[target].nearest.get(&requirement).map(|it| it.1);
        let entry = match nearest {
            _ if !stopped.is_empty() && !self.runner.chance(3) => Self::pick(&mut self.runner, &self.entries, &stopped),
            Some(entry) if self.runner.chance(4) => entry,
            _ => Self::pick(&mut self.runner, &self.entries, &self.arrivals[self.coverage.progress[target].station]),
        };
        self.start_from(entry);
        self.efforts[target].episodes += 1;
        let length = (2 * self.efforts[target].episodes).min(LONGEST_WALK);
        let mut approach = aim.approach(&self.coverage, &self.parent.run, &self.parent.visits, &mut self.runner.rng);
        let (mut is_fresh, mut turned) = (true, None);
        let mut extrapolated = None;
        for _ in 0..length {
            let mut turning = turned;
            let is_leap = extrapolated.is_some();
            let plan = extrapolated.take().or_else(|| self.next_plan(approach, is_fresh, &mut turning));
            is_fresh = false;
            let Some(plan) = plan else { continue };
            let repeats: u32 = plan.steps.iter().map(|step| step.repeats).sum();
            let is_new = self.try_plan(plan, self.limit() + if is_leap { LEAP } else { 200 * u64::from(repeats) });
            if !self.coverage.progress[target].open.contains(&requirement) {
                return;
            }
            let own = aim.approach(&self.coverage, &self.child.run, &self.child.visits, &mut self.runner.rng);
            self.runner.work += 20 + self.child.visits.len() as u64;
            let has_ended = self.child.run.stop.is_none();
            // It is only one half of a pair, or it depends on the compiler.
            if has_ended && own.is_some_and(|it| it.change.is_none()) {
                return;
            }
            let best = self.efforts[target].nearest.get(&requirement).map(|it| it.0);
            let is_nearest = own.is_some_and(|own| best.is_none_or(|best| own.distance < best));
            if let Some(own) = own.filter(|_| is_nearest) {
                let entry = self.keep_child();
                self.efforts[target].nearest.insert(requirement, (own.distance, entry));
            }
            if let Some((old, new)) = approach.zip(own).filter(|(old, new)| old.distance.0 == new.distance.0)
                && new.change.is_some()
                && self.child.run.events[new.event].node == NodeId::NONE
                && (!is_leap || new.distance < old.distance)
            {
                extrapolated = self.runner.extrapolate((&self.parent.run, old.event), (&mut self.child.run, new.event));
            }
            let is_taken = match (approach, own) {
                (Some(old), Some(new)) if new.distance.0 != old.distance.0 => new.distance.0 < old.distance.0,
                (Some(_), Some(_)) if self.child.run.work > self.limit() => false,
                (Some(old), Some(new)) => is_new || new.distance < old.distance || !self.runner.chance(3),
                (Some(_), None) => !has_ended && is_new,
                (None, _) => own.is_some() || !has_ended,
            };
            if is_taken {
                std::mem::swap(&mut self.parent, &mut self.child);
                (approach, is_fresh, turned) = (own, true, turning);
            }
        }
    }

    /// The work that a child of the parent may do.
    fn limit(&self) -> u64 {
        let run = &self.parent.run;
        if run.stop.is_some_and(|stop| stop.cause == Cause::TooLong) {
            run.work.clamp(SLACK, 8 * SLACK)
        } else {
            2 * run.work + SLACK
        }
    }

    /// A change of the parent's plan. `turned` is the event that was last made to go the other way.
    fn next_plan(&mut self, approach: Option<Approach>, is_fresh: bool, turned: &mut Option<usize>) -> Option<Plan> {
        let (runner, run) = (&mut self.runner, &mut self.parent.run);
        let end = run.events.len();
        // The events among which the cause is sought.
        let among = match approach {
            Some(Approach { event, change: Some(change), .. }) => {
                let is_direct = run.events[event].node != NodeId::NONE && (is_fresh || runner.chance(8));
                if let Some(plan) = is_direct.then(|| runner.steer(run, event, change)).flatten() {
                    return Some(plan);
                }
                0..event
            }
            Some(Approach { event, .. }) if event + 1 < end && !runner.chance(4) => event + 1..end,
            _ => 0..end,
        };
        let other = &self.entries[runner.late(self.entries.len())].plan;
        let other = if other.entry == run.plan.entry { other } else { &Plan::default() };
        if run.has_state && runner.chance(2) {
            return Some(runner.resequence(run, other, approach.map_or(1, |it| it.distance.1)));
        }
        let spared = turned.take();
        let plan = match runner.rng.below(20) {
            0..4 => None,
            4 => runner.prolong(run, among.end),
            5 => Some(runner.refill(run, among.end)),
            6 => {
                let kept = if among.start > 0 { among.start } else { runner.rng.below(among.end + 1) };
                Some(runner.splice(run, kept, other))
            }
            _ => runner.turn(run, among.clone(), &self.novelty, spared).map(|(plan, at)| {
                *turned = Some(at);
                plan
            }),
        };
        plan.or_else(|| runner.perturb(run, among.end))
    }

    /// One episode with no goal but to get somewhere new, for the sake of targets that no run has reached.
    pub(super) fn explore(&mut self) {
        if self.entries.is_empty() || self.runner.chance(16) {
            let entry = self.request.entries[self.runner.rng.below(self.request.entries.len())];
            let plan = Plan::of(entry, self.runner.filler());
            self.try_plan(plan, 4 * SLACK);
            return;
        }
        let entry = self.runner.late(self.entries.len());
        self.start_from(entry);
        let mut turned = None;
        for _ in 0..8 {
            let Some(plan) = self.next_plan(None, false, &mut turned) else { continue };
            if self.try_plan(plan, self.limit()) {
                std::mem::swap(&mut self.parent, &mut self.child);
            }
        }
    }
}
