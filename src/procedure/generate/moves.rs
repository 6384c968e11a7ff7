//! The ways in which the plan of a run is changed.

use super::aim::Change;
use super::novelty::Novelty;
use super::runner::Runner;
use crate::ir::{Key, KeyRange, Number, Sort};
use crate::procedure::interpret::{
    Choice, Event, EventKind, Filler, Input, InputKind, Keys, NodeId, Plan, Run, from_key, number_of, to_key,
};

/// The most calls in one test, and the most repeats of one.
const MOST_STEPS: usize = 12;
const MOST_REPEATS: u32 = 20_000;

impl Runner<'_, '_> {
    /// Solves for the change itself.
    pub(super) fn steer(&mut self, run: &mut Run, at: usize, change: Change) -> Option<Plan> {
        let event = run.events[at];
        let steps = match change {
            Change::Outcome(outcome) => return self.redirected(run, at, outcome),
            Change::Difference(steps) => steps,
        };
        let operands = run.graph[event.node].operands;
        let side =
            if operands.contains(&NodeId::NONE) { usize::from(operands[0] == NodeId::NONE) } else { self.rng.below(2) };
        let sort = if event.sort.is_float() { run.graph[operands[side]].sort } else { event.sort };
        let other = to_key(event.operands[1 - side], sort);
        let wanted = if steps == KeyRange::NAN.low {
            steps
        } else if side == 0 {
            other + steps
        } else {
            other - steps
        };
        self.solved(run, operands[side], KeyRange::point(wanted), event.node)
    }

    /// Makes some branch among these go another way. Those that are late, or lead where no run has been, are preferred.
    pub(super) fn turn(
        &mut self,
        run: &mut Run,
        among: std::ops::Range<usize>,
        novelty: &Novelty,
        spared: Option<usize>,
    ) -> Option<(Plan, usize)> {
        let is_branch = |at: &usize| {
            run.events[*at].node != NodeId::NONE && run.events[*at].kind != EventKind::Check && spared != Some(*at)
        };
        let mut branches: Vec<usize> = among.filter(is_branch).collect();
        self.work += branches.len() as u64 / 2;
        if self.rng.below(5) < 2 {
            let is_new = |at: &usize| {
                self.other_outcomes(&run.events[*at]).take(64).any(|it| !novelty.has_seen(&run.events[*at], it))
            };
            let new: Vec<usize> = branches.iter().copied().filter(is_new).collect();
            branches = if new.is_empty() { branches } else { new };
        }
        for _ in 0..4 {
            let at = branches.remove(self.late(std::num::NonZero::new(branches.len())?.get()));
            let event = run.events[at];
            let mut outcomes: Vec<u32> = self.other_outcomes(&event).collect();
            if outcomes.iter().any(|it| !novelty.has_seen(&event, *it)) && !self.chance(4) {
                outcomes.retain(|it| !novelty.has_seen(&event, *it));
            }
            let outcome = *outcomes.get(self.rng.below(outcomes.len().max(1)))?;
            if let Some(plan) = self.redirected(run, at, outcome) {
                return Some((plan, at));
            }
        }
        None
    }

    fn other_outcomes(&self, event: &Event) -> impl Iterator<Item = u32> + use<> {
        let (own, last) = (event.outcome, if let EventKind::Switch { cases, .. } = event.kind { cases } else { 1 });
        (0..=last).filter(move |outcome| *outcome != own)
    }

    /// Changes a few of the inputs that were read before the event, at random.
    pub(super) fn perturb(&mut self, run: &mut Run, before: usize) -> Option<Plan> {
        let read = std::num::NonZero::new(run.inputs.partition_point(|input| input.read_at <= before))?.get();
        let support =
            run.events.get(before).filter(|_| self.chance(2)).map(|it| run.graph.support(it.node)).unwrap_or_default();
        let mut plan = self.copy_plan(run);
        for _ in 0..1 << self.rng.below(3) {
            let number = match self.rng.below(3) {
                0 | 1 if !support.is_empty() => support[self.rng.below(support.len())],
                0 => self.late(read),
                _ => self.rng.below(read),
            };
            let input = run.inputs[number];
            let choice = self.other_choice(run, &input, before);
            plan.steps[input.step].set(input.keys, choice);
        }
        Some(plan)
    }

    fn other_choice(&mut self, run: &Run, input: &Input, before: usize) -> Choice {
        match (input.kind, input.choice) {
            (InputKind::Flag, choice) => Choice::Number((choice == Choice::Number(0)).into()),
            (_, Choice::Number(bits)) => Choice::Number(self.other_number(run, bits, input.sort, before)),
            (_, Choice::Null) => Choice::Fresh,
            (InputKind::Pointer { pointee, .. }, _) if input.used_at.is_some() || self.chance(2) => {
                let is_alike =
                    |it: &&Input| matches!(it.kind, InputKind::Pointer { pointee: own, .. } if own == pointee);
                let others: Vec<&Input> =
                    run.inputs.iter().take_while(|it| it.node != input.node).filter(is_alike).collect();
                let other = others.get(self.rng.below(others.len() + 1));
                other.and_then(|it| run.choice_of_address(input, run.graph[it.node].value)).unwrap_or(Choice::Fresh)
            }
            _ => Choice::Null,
        }
    }

    fn other_number(&mut self, run: &Run, bits: u64, sort: Sort, before: usize) -> u64 {
        let event = run.events.get(self.late(before + 1)).filter(|it| it.sort.is_float() == sort.is_float());
        if sort.is_float() {
            let float = f64::from_bits(bits);
            let compared = event.map_or(2.0, |it| f64::from_bits(it.operands[self.rng.below(2)]));
            let small = self.rng.below(41) as f64 / 2.0 - 10.0;
            let others = [
                0.0,
                1.0,
                -float,
                float * 2.0,
                float / 2.0,
                float * 10.0,
                float + small,
                small,
                compared,
                compared + small,
                1000.0 * small,
            ];
            return others[self.rng.below(others.len())].to_bits();
        }
        let (present, range) = (to_key(bits, sort), sort.ordered_keys());
        let compared = event
            .filter(|it| !matches!(it.sort, Sort::Pointer(_)))
            .map(|it| it.operands.map(|bits| to_key(bits, it.sort)));
        let [left, right] = compared.unwrap_or([1, 2]);
        let small = self.rng.below(17) as Key;
        let key = match self.rng.below(16) {
            0 => 0,
            1 => 1,
            2 => small,
            3 => present + 1,
            4 => present - 1,
            5 => present + small - 8,
            6 => present * 2 + 1,
            7 => present / 2,
            8 => present ^ 1 << self.rng.below(sort.int_type().map_or(8, |int| int.bits.into())),
            9 => right + small % 3 - 1,
            10 => present + (right - left) + small % 3 - 1,
            11 => present - (right - left) + small % 3 - 1,
            12 => 1 << self.rng.below(13),
            13 => [-1, range.low, range.high][small as usize % 3],
            _ => self.rng.below(300) as Key,
        };
        from_key(key, sort)
    }

    /// The secant method, for a comparison that depends on an input only through the rounds of a loop. The two runs must
    /// differ in one integer. Each comes with its event of that comparison, whose sides are to get near each other.
    pub(super) fn extrapolate(
        &mut self,
        (old, before): (&Run, usize),
        (new, after): (&mut Run, usize),
    ) -> Option<Plan> {
        let gap = |event: &Event| {
            let [left, right] = event.operands.map(|bits| number_of(bits, event.sort)).map(|number| match number {
                Number::Int(value) => value as f64,
                Number::Float(value) => value,
            });
            left - right
        };
        let alike = old.inputs.iter().zip(&new.inputs).take_while(|(a, b)| a.keys.place == b.keys.place);
        let mut changed = alike.filter(|(a, b)| a.choice != b.choice);
        let (from, input) =
            changed.next().filter(|(_, it)| matches!(it.sort, Sort::Int(_)) && changed.next().is_none())?;
        let ([Choice::Number(x0), Choice::Number(x1)], input) = ([from.choice, input.choice], *input) else {
            return None;
        };
        let ([x0, x1], [y0, y1]) =
            ([x0, x1].map(|it| to_key(it, input.sort)), [&old.events[before], &new.events[after]].map(gap));
        let step = Some(y1 * (x1 - x0) as f64 / (y0 - y1)).filter(|it| it.abs() < MOST_REPEATS.into())?;
        let key = x1 + step.round() as Key + [0, 0, 1, -1][self.rng.below(4)];
        let mut plan = self.copy_plan(new);
        plan.steps[input.step].set(input.keys, Choice::Number(from_key(key, input.sort)));
        Some(plan)
    }

    /// Gives the inputs that one load reads in a loop the value of one of them, so that the loop goes on as it has.
    pub(super) fn prolong(&mut self, run: &mut Run, before: usize) -> Option<Plan> {
        let read = std::num::NonZero::new(run.inputs.partition_point(|input| input.read_at <= before))?.get();
        let late = run.inputs[self.late(read)];
        let ordinal = late.keys.ordinal.checked_sub(1 + u32::from(self.chance(4)))?;
        let start = run
            .inputs
            .iter()
            .position(|it| it.step == late.step && it.keys.series == late.keys.series && it.keys.ordinal == ordinal)?;
        let round =
            run.inputs[start + 1..].iter().position(|it| it.keys.series == late.keys.series).map_or(1, |it| it + 1);
        let mut plan = self.copy_plan(run);
        let rounds = 2 + self.late(40).abs_diff(39) as u32 * if self.chance(6) { 8 } else { 1 };
        let step = &mut plan.steps[late.step];
        for model in run.inputs[start..start + round].iter().take(16) {
            run.inputs[start + round..]
                .iter()
                .filter(|it| it.keys.series == model.keys.series)
                .for_each(|it| step.unset(it.keys));
            for ordinal in model.keys.ordinal + 1..=model.keys.ordinal + rounds {
                step.choices.insert(Keys { ordinal, ..model.keys }.usage(), model.choice);
            }
        }
        self.work += u64::from(rounds) * round.min(16) as u64;
        Some(plan)
    }

    /// Forgets the inputs that were read after some event, and has them filled in another way.
    pub(super) fn refill(&mut self, run: &mut Run, before: usize) -> Plan {
        let mut plan = self.copy_plan(run);
        let from = self.late(before + 1);
        for input in run.inputs.iter().filter(|input| input.read_at >= from) {
            plan.steps[input.step].unset(input.keys);
        }
        let filler = self.filler();
        plan.steps.iter_mut().for_each(|step| step.filler = filler);
        plan
    }

    pub(super) fn filler(&mut self) -> Filler {
        match self.rng.below(4) {
            0 => Filler::Zeros,
            1 => Filler::Ones,
            _ => Filler::Random(self.rng.next_u32()),
        }
    }

    /// Keeps what was read before the event, and takes the rest from another plan.
    pub(super) fn splice(&mut self, run: &mut Run, before: usize, other: &Plan) -> Plan {
        let mut plan = self.copy_plan(run);
        let (Some(own), Some(theirs)) = (plan.steps.last_mut(), other.steps.last()) else { return plan };
        own.choices.extend(&theirs.choices);
        self.work += theirs.choices.len() as u64;
        for input in run
            .inputs
            .iter()
            .filter(|input| input.read_at <= before && (!input.is_initial || input.choice == Choice::Null))
        {
            plan.steps[input.step].set(input.keys, input.choice);
        }
        plan
    }

    /// Makes more or other calls, so that the static locals get to another state. `distance` is how far a counter may
    /// have to go.
    pub(super) fn resequence(&mut self, run: &mut Run, other: &Plan, distance: u128) -> Plan {
        let mut plan = self.copy_plan(run);
        let (count, chosen) = (plan.steps.len(), self.late(plan.steps.len()));
        let repeats = plan.steps[chosen].repeats;
        match self.rng.below(8) {
            0 | 1 if count < MOST_STEPS => {
                plan.steps.push(crate::procedure::interpret::StepPlan { repeats: 0, ..plan.steps[chosen].clone() })
            }
            2 | 3 if count + other.steps.len() <= MOST_STEPS => {
                let at = if self.chance(2) { count } else { self.rng.below(count) };
                plan.steps.splice(at..at, other.steps.iter().cloned());
            }
            4 if count > 1 => drop(plan.steps.remove(chosen)),
            4 | 5 => plan.steps[chosen].repeats = (2 * repeats + 1).min(MOST_REPEATS),
            _ => {
                let more = distance.min(MOST_REPEATS.into()) as u32 + self.rng.below(3) as u32;
                plan.steps[chosen].repeats = (repeats + more).min(MOST_REPEATS);
            }
        }
        plan
    }
}
