//! Makes one call of a function do what another call of it has done.
//!
//! A *graft* is the list of inputs that a call has read. Once the search has found how a callee succeeds, each further
//! call of it, from anywhere, costs one move and not a search of its own.

use hashbrown::HashMap;

use super::runner::Runner;
use crate::procedure::GlobalId;
use crate::procedure::interpret::{Activation, Choice, Keys, Plan, Run};

/// The most grafts that are kept of one function, and the most inputs in one.
const MOST_GRAFTS: usize = 24;
const MOST_INPUTS: usize = 400;

struct Graft {
    result: i64,
    /// The logarithm of the number of its events.
    length: u32,
    /// Each after its series, less the context of the call.
    choices: Vec<(u64, Choice)>,
}

#[derive(Default)]
pub(super) struct Grafts(HashMap<GlobalId, Vec<Graft>>);

/// Error codes and flags are told apart, and other results only by their signs.
fn class_of(result: u64) -> i64 {
    match result as i64 {
        small @ -128..=2 => small,
        other => 1000 * other.signum(),
    }
}

impl Grafts {
    /// Takes note of the calls that end after the run's first new event.
    pub(super) fn add(&mut self, run: &Run, first_new: usize, runner: &mut Runner<'_, '_>) {
        let is_fit = |it: &&Activation| it.events.end > first_new && (2..=MOST_INPUTS).contains(&it.inputs.len());
        for call in run.activations.iter().filter(is_fit).take(32) {
            let Some(result) = call.result.map(class_of) else { continue };
            let (known, length) = (self.0.entry(call.function).or_default(), (call.events.len() + 1).ilog2());
            let alike = known.iter().position(|it| (it.result, it.length) == (result, length));
            if alike.is_some() && !runner.chance(4) {
                continue;
            }
            let inputs = run.inputs[call.inputs.clone()].iter();
            let choices = inputs.map(|it| (it.keys.series.wrapping_sub(call.context), it.choice)).collect();
            let graft = Graft { result, length, choices };
            match alike.or_else(|| (known.len() == MOST_GRAFTS).then(|| runner.rng.below(MOST_GRAFTS))) {
                Some(at) => known[at] = graft,
                None => known.push(graft),
            }
        }
    }

    /// The run's plan, with some call that starts before the event made to do what another has done.
    pub(super) fn apply(&self, run: &mut Run, before: usize, runner: &mut Runner<'_, '_>) -> Option<Plan> {
        let is_open = |it: &&Activation| it.events.start <= before && self.0.contains_key(&it.function);
        let calls: Vec<&Activation> = run.activations.iter().filter(is_open).collect();
        let call = calls[runner.late(std::num::NonZero::new(calls.len())?.get())].clone();
        let known = &self.0[&call.function];
        let is_other = |it: &&Graft| Some(it.result) != call.result.map(class_of);
        let graft = (0..3).map(|_| &known[runner.rng.below(known.len())]).rev().max_by_key(is_other)?;

        let mut plan = runner.copy_plan(run);
        let number = run.inputs[call.inputs.start].step;
        let step = &mut plan.steps[number];
        run.inputs[call.inputs.clone()].iter().for_each(|input| step.unset(input.keys));
        let earlier = run.inputs[..call.inputs.start].iter().filter(|it| it.step == number);
        let mut counts: HashMap<u64, u32> = earlier.map(|it| (it.keys.series, it.keys.ordinal + 1)).collect();
        for &(series, choice) in &graft.choices {
            let series = series.wrapping_add(call.context);
            let ordinal = counts.entry(series).or_default();
            step.choices.insert(Keys::of_use(series, *ordinal), choice);
            *ordinal += 1;
        }
        runner.work += (call.inputs.end + graft.choices.len()) as u64;
        Some(plan)
    }
}
