//! The search: which goal to work on, which run to start from, and which runs to keep.

use hashbrown::HashMap;

use super::aim::{Aim, Approach};
use super::confirm::{Confirmed, Confirmer};
use super::coverage::{Coverage, Sighting, Visit};
use super::grafts::Grafts;
use super::novelty::Novelty;
use super::reduce::reduce;
use super::request::{Generated, GeneratedTest, Obstacle, Request};
use super::runner::{LONGEST_RUN, Runner};
use crate::ir::Requirement;
use crate::procedure::Test;
use crate::procedure::interpret::{Cause, Choice, Fault, Filler, InputKind, NodeId, Plan, Run, Stop};

pub(super) fn knob(name: &str, default: u64) -> u64 {
    static ALL: std::sync::OnceLock<Vec<(String, u64)>> = std::sync::OnceLock::new();
    let all = ALL.get_or_init(|| {
        std::env::vars().filter_map(|(k, v)| Some((k.strip_prefix("K_")?.to_owned(), v.parse().ok()?))).collect()
    });
    all.iter().find(|it| it.0 == name).map_or(default, |it| it.1)
}

/// The work that a run may do beyond a few times that of its parent. Most that need more never end.
const SLACK: u64 = 4_000;

/// A run that is kept as a starting point.
struct Entry {
    plan: Plan,
    work: u64,
    stop: Option<Stop>,
    /// It has stopped at a check that other inputs would pass.
    is_avoidable: bool,
}

/// The state of the work on one target.
#[derive(Default)]
struct Effort {
    work: u64,
    episodes: usize,
    /// By the requirement, the entry that has come nearest.
    nearest: HashMap<usize, ((usize, u128), usize)>,
    /// By the witness, the latest entries that show it and then stop.
    stopped: HashMap<usize, Vec<usize>>,
}

/// A run with its visits.
#[derive(Default)]
struct Trial {
    run: Run,
    visits: Vec<Visit>,
}

pub(super) struct Search<'a, 'm, 'p> {
    request: &'a Request<'a>,
    runner: Runner<'m, 'p>,
    coverage: Coverage<'a>,
    novelty: Novelty,
    grafts: Grafts,
    confirmer: Confirmer,
    entries: Vec<Entry>,
    /// For each station, the entries that get to it in some new way.
    arrivals: Vec<Vec<usize>>,
    efforts: Vec<Effort>,
    tests: Vec<Confirmed>,
    /// The entries whose only fault is to use a failed allocation.
    unchecked_allocations: Vec<usize>,
    parent: Trial,
    child: Trial,
}

impl<'a, 'm, 'p> Search<'a, 'm, 'p> {
    pub(super) fn new(request: &'a Request<'a>, runner: Runner<'m, 'p>, coverage: Coverage<'a>) -> Self {
        Self {
            request,
            runner,
            novelty: Novelty::new(),
            grafts: Grafts::default(),
            confirmer: Confirmer::default(),
            entries: Vec::new(),
            arrivals: vec![Vec::new(); coverage.station_count()],
            efforts: request.targets.iter().map(|_| Effort::default()).collect(),
            coverage,
            tests: Vec::new(),
            unchecked_allocations: Vec::new(),
            parent: Trial::default(),
            child: Trial::default(),
        }
    }

    fn is_open(&self, target: usize) -> bool {
        !self.coverage.progress[target].open.is_empty()
    }

    fn is_reached(&self, target: usize) -> bool {
        !self.arrivals[self.coverage.progress[target].station].is_empty()
    }

    pub(super) fn run(&mut self) {
        if self.request.entries.is_empty() {
            return;
        }
        self.sow();
        let allowance = self.request.budget.scaled(knob("TARGET", 400_000));
        let most = self.runner.work + allowance.saturating_mul(knob("MOST", 200));
        let mut explored = 0;
        loop {
            let targets = 0..self.efforts.len();
            let unreached = targets.clone().filter(|it| self.is_open(*it) && !self.is_reached(*it)).count() as u64;
            let guarded = self.guarded();
            let share = |it: usize| {
                let own = (self.coverage.progress[it].open.len() as u64 / 3).min(3);
                allowance.saturating_mul(1 + own + guarded[it].min(knob("GUARD", 8)))
            };
            let mut due: Vec<usize> = targets
                .filter(|it| self.is_open(*it) && self.is_reached(*it) && self.efforts[*it].work < share(*it))
                .collect();
            let explores = explored < allowance.saturating_mul(unreached.min(4));
            if due.is_empty() && !explores {
                return;
            }
            // Cheap goals come first, and no goal gets far ahead of the others.
            let least = due.iter().map(|it| self.efforts[*it].work).min().unwrap_or(explored);
            due.retain(|it| self.efforts[*it].work <= 2 * least + 5_000);
            for target in due {
                if self.runner.work > most || self.request.budget.check().is_err() {
                    return;
                }
                let before = self.runner.work;
                self.pursue(target);
                self.efforts[target].work += self.runner.work - before + 1;
            }
            if explores && explored <= 2 * least + 5_000 {
                if self.runner.work > most || self.request.budget.check().is_err() {
                    return;
                }
                let before = self.runner.work;
                self.explore();
                explored += self.runner.work - before + 1;
            }
        }
    }

    /// For each open target that runs get to, how many open ones follow it in the code and are not reached. It is the
    /// likeliest to stand in their way.
    fn guarded(&self) -> Vec<u64> {
        let mut counts = vec![0; self.efforts.len()];
        let mut guard = None;
        for target in (0..counts.len()).filter(|it| self.is_open(*it)) {
            match guard {
                _ if self.is_reached(target) => guard = Some(target),
                Some(guard) => counts[guard] += 1,
                None => {}
            }
        }
        counts
    }

    /// Runs the prover's tests, and the plain fillers.
    fn sow(&mut self) {
        let subject = self.request.subject.id;
        let mut limit = 8 * SLACK;
        let seeds = self.request.seeds.iter().filter(|_| self.request.entries.contains(&subject)).map(|seed| {
            let mut plan = Plan::of(subject, Filler::Zeros);
            plan.steps[0].choices.extend(seed.0.iter().copied());
            plan
        });
        let fillers = [Filler::Zeros, Filler::Ones, Filler::Random(1)];
        let plain = self.request.entries.iter().flat_map(|entry| fillers.map(|filler| Plan::of(*entry, filler)));
        let mut failures = 0;
        for plan in seeds.chain(plain) {
            if self.request.budget.check_quick().is_err() {
                return;
            }
            let (tests, entries) = (self.tests.len(), self.entries.len());
            self.try_plan(plan, limit);
            limit = limit.max(if self.child.run.stop.is_none() { 2 * self.child.run.work } else { 0 });
            failures += usize::from(self.tests.len() == tests && self.entries.len() == entries);
            if failures > 200 {
                limit = SLACK;
            }
        }
    }

    /// Runs a plan as the child, keeps it if it is new, and says whether it is.
    fn try_plan(&mut self, plan: Plan, limit: u64) -> bool {
        let has_failing_allocation =
            |run: &Run| run.inputs.iter().any(|it| it.kind == InputKind::Allocation && it.choice == Choice::Null);
        self.runner.execute(plan, limit, &mut self.child.run);
        if let Some(stop @ Stop { cause: Cause::Fault(Fault::NullAccess), .. }) = self.child.run.stop
            && has_failing_allocation(&self.child.run)
            && self.child.run.blames_allocation()
            && self.unchecked_allocations.iter().all(|it| self.entries[*it].stop != Some(stop))
        {
            self.unchecked_allocations.push(self.entries.len());
            self.keep_child();
        }
        // What it shows before it is repaired may be lost by the repair, and then the fault is the obstacle.
        let is_new = self.child.run.stop.is_some() && self.judge_child();
        let is_repaired = self.runner.repair(limit, &mut self.child.run);
        let mut is_new = ((is_repaired || self.child.run.stop.is_none()) && self.judge_child()) || is_new;
        // A long run that has got somewhere new may only need more time.
        if is_new && limit < LONGEST_RUN && self.child.run.work > limit && self.child.run.may_end() {
            self.runner.again(32 * limit, &mut self.child.run);
            is_new |= self.judge_child();
        }
        is_new
    }

    fn keep_child(&mut self) -> usize {
        let plan = self.runner.copy_plan(&mut self.child.run);
        let Run { work, stop, .. } = self.child.run;
        self.entries.push(Entry { plan, work, stop, is_avoidable: self.child.run.has_failed_check() });
        self.entries.len() - 1
    }

    fn judge_child(&mut self) -> bool {
        let Trial { run, visits } = &mut self.child;
        self.coverage.visits(run, visits);
        let sightings = self.coverage.sightings(run, visits);
        self.runner.work += 4 * visits.len() as u64;
        let mut first_new = self.novelty.add(run);
        let mut useful: Vec<Sighting> = sightings.into_iter().filter(|it| self.coverage.is_useful(*it)).collect();
        let mut stop = run.stop;
        if stop.is_none() && !useful.is_empty() {
            let plan = run.written_plan();
            let confirmed = self.confirmer.confirm(&mut self.runner, &mut self.coverage, plan);
            let shown = confirmed.as_ref().map_or(&[][..], |it| &it.sightings);
            let lost = useful
                .extract_if(.., |it| shown.binary_search(it).is_err())
                .filter(|it| !self.coverage.targets[it.target].must_be_observed);
            let lost: Vec<Sighting> = lost.collect();
            if let Some(confirmed) = confirmed.filter(|_| !useful.is_empty()) {
                self.coverage.confirm(&confirmed.sightings);
                self.tests.push(confirmed);
                first_new = Some(0);
            }
            let at = crate::procedure::Range::at(self.request.subject.global.code.end);
            (useful, stop) = (lost, Some(Stop { cause: Cause::CompilerDependent, at }));
        }
        // A few runs are kept for each witness that only runs that stop have shown.
        let is_rare =
            |it: &Sighting| self.efforts[it.target].stopped.get(&it.witness).is_none_or(|known| known.len() < 2);
        if first_new.is_none() && !useful.iter().any(is_rare) {
            return false;
        }
        let entry = self.keep_child();
        self.grafts.add(&self.child.run, first_new.unwrap_or(0), &mut self.runner);
        for Sighting { target, witness } in useful {
            self.entries[entry].stop = stop;
            self.efforts[target].stopped.entry(witness).or_default().push(entry);
        }
        for visit in &self.child.visits {
            let arrivals = &mut self.arrivals[visit.station];
            let is_after = visit.conditions.last().is_some_and(|(_, at)| first_new.is_some_and(|first| first <= *at));
            if arrivals.last() != Some(&entry) && (is_after || arrivals.len() < 4) {
                arrivals.push(entry);
            }
        }
        true
    }

    /// Makes an entry the parent.
    fn start_from(&mut self, entry: usize) {
        let Entry { plan, work, .. } = &self.entries[entry];
        self.runner.execute(plan.clone(), (*work).max(SLACK), &mut self.parent.run);
        self.coverage.visits(&self.parent.run, &mut self.parent.visits);
    }

    /// Of two entries from the list, the later ones likelier, the one that runs more quickly.
    fn pick(runner: &mut Runner<'_, '_>, entries: &[Entry], list: &[usize]) -> usize {
        let [one, other] = [(); 2].map(|()| list[runner.late(list.len())]);
        if entries[one].work <= 2 * entries[other].work { one } else { other }
    }

    /// The entries that meet the aim, and then stop.
    fn stopped_after(&self, target: usize, meets: impl Fn(&crate::ir::Witness) -> bool) -> Vec<usize> {
        let progress = &self.coverage.progress[target];
        let own = self.efforts[target]
            .stopped
            .iter()
            .filter(|(it, _)| !progress.is_confirmed[**it] && meets(&progress.witnesses[**it]));
        let mut entries: Vec<usize> = own.flat_map(|(_, entries)| entries).copied().collect();
        entries.sort_unstable();
        entries
    }

    /// One episode of work on some open requirement of the target: a walk from one entry, in small changes.
    fn pursue(&mut self, target: usize) {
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
        let length = (2 * self.efforts[target].episodes).min(knob("LENGTH", 24) as usize);
        let mut approach = aim.approach(&self.coverage, &self.parent.run, &self.parent.visits, &mut self.runner.rng);
        let (mut is_fresh, mut turned) = (true, None);
        for _ in 0..length {
            let mut turning = turned;
            let plan = self.next_plan(approach, is_fresh, &mut turning);
            is_fresh = false;
            let Some(plan) = plan else { continue };
            let repeats: u32 = plan.steps.iter().map(|step| step.repeats).sum();
            let is_new = self.try_plan(plan, self.limit() + 200 * u64::from(repeats));
            if !self.coverage.progress[target].open.contains(&requirement) {
                return;
            }
            let own = aim.approach(&self.coverage, &self.child.run, &self.child.visits, &mut self.runner.rng);
            if knob("LOG", 0) > 1 {
                eprintln!(
                    "T{target} r{requirement} w{} {:?} -> {own:?} new {is_new} turning {turning:?}/{} stop {:?} {:?}",
                    self.runner.work,
                    approach.map(|it| it.distance),
                    self.parent.run.events.len(),
                    self.child.run.stop,
                    self.child.run.inputs.iter().map(|it| it.choice).collect::<Vec<_>>()
                );
            }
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
            let is_taken = match (approach, own) {
                (Some(old), Some(new)) if new.distance.0 != old.distance.0 => new.distance.0 < old.distance.0,
                (Some(_), Some(_)) if self.child.run.work > self.limit() => false,
                (Some(old), Some(new)) => {
                    is_new || new.distance < old.distance || !self.runner.chance(knob("STAY", 3) as usize)
                }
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
        if knob("GRAFT", 5) > 0
            && runner.chance(knob("GRAFT", 5) as usize)
            && let Some(plan) = self.grafts.apply(run, among.end, runner)
        {
            return Some(plan);
        }
        let plan = match runner.rng.below(knob("MOVES", 20) as usize) {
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
    fn explore(&mut self) {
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

    /// The entry that best shows why a requirement is not met: one that meets it, or a half of it that is missing, and then stops.
    fn culprit(&self, target: usize, requirement: &Requirement) -> Option<usize> {
        let stopped = self.stopped_after(target, |witness| match requirement {
            Requirement::Single(single) => single.is_met_by(witness),
            Requirement::Pair(pair) => pair.side(&witness.trace).is_some_and(|side| {
                self.coverage.known(target).all(|(_, known)| pair.side(&known.trace) != Some(side))
            }),
        });
        self.commonest(stopped.into_iter())
    }

    /// The first of the entries that have the commonest stop among them.
    fn commonest(&self, entries: impl Iterator<Item = usize>) -> Option<usize> {
        let mut counts: Vec<(usize, usize)> = Vec::new();
        for entry in entries.filter(|it| self.entries[*it].stop.is_some()) {
            match counts.iter_mut().find(|(first, _)| self.entries[*first].stop == self.entries[entry].stop) {
                Some((_, count)) => *count += 1,
                None => counts.push((entry, 1)),
            }
        }
        counts.into_iter().rev().max_by_key(|(_, count)| *count).map(|(entry, _)| entry)
    }

    /// The test of an entry that ends in a fault.
    fn faulty_test(&mut self, entry: usize) -> Option<(Stop, Test)> {
        self.start_from(entry);
        let stop = self.parent.run.stop.filter(|stop| matches!(stop.cause, Cause::Fault(_)))?;
        Some((stop, self.parent.run.to_test(self.runner.loader)))
    }

    pub(super) fn finish(mut self) -> Generated {
        // What is not modelled stops every run that gets to it, so it is to blame if any run does.
        let is_unsupported = |it: &usize| {
            matches!(
                self.entries[*it],
                Entry { stop: Some(Stop { cause: Cause::Unsupported(_), .. }), is_avoidable: false, .. }
            )
        };
        let all_stop = self.entries.iter().all(|entry| entry.stop.is_some());
        let on_the_way = self.commonest((0..self.entries.len()).filter(|it| all_stop || is_unsupported(it)));
        let mut faulty = self.unchecked_allocations.clone();
        let mut obstacles = Vec::new();
        for (index, target) in self.request.targets.iter().enumerate() {
            let mut own = vec![None; target.wanted.len()];
            for &at in &self.coverage.progress[index].open {
                let culprit = self.culprit(index, target.wanted[at]);
                own[at] = Some(match culprit.and_then(|entry| self.entries[entry].stop) {
                    Some(stop) => Obstacle::StopsAfter(stop),
                    None if self.is_reached(index) => Obstacle::NotFound,
                    None => Obstacle::NotReached(on_the_way.and_then(|entry| self.entries[entry].stop)),
                });
                faulty.extend(culprit.or(on_the_way.filter(|_| all_stop)));
            }
            obstacles.push(own);
        }
        let mut faults: Vec<(Stop, Test)> = Vec::new();
        for entry in faulty {
            if faults.iter().all(|(stop, _)| Some(*stop) != self.entries[entry].stop) {
                faults.extend(self.faulty_test(entry));
            }
        }
        let chosen =
            reduce(self.tests, &mut self.runner, &mut self.coverage, &mut self.confirmer, &self.request.budget);
        let generated = |Confirmed { test, plan, sightings, .. }| GeneratedTest {
            test,
            plan,
            witnesses: sightings.into_iter().map(|it| (it.target, self.coverage.get(it).clone())).collect(),
        };
        if knob("LOG", 0) > 0 {
            let open = self.coverage.progress.iter().filter(|it| !it.open.is_empty()).count();
            eprintln!(
                "LOG {} work {} entries {} targets {} open {} tests {}",
                self.request.program.name(self.request.subject.id),
                self.runner.work,
                self.entries.len(),
                self.efforts.len(),
                open,
                chosen.len()
            );
        }
        Generated { tests: chosen.into_iter().map(generated).collect(), obstacles, faults }
    }
}
