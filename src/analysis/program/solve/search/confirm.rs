//! Seeks tests in which a condition really changes what is observed, for the *targets* (obligations) of observable
//! MC/DC whose tests so far only have an unmasked path from the condition to an observed variable.
//!
//! The program runs in a miter beside its fault injector, a copy with an input that negates each condition. The run may
//! negate one condition, once, at a step that meets that condition's target, and the goal is that an observed value
//! then differs. Only BMC is used, since a failure changes no verdict: the obligation stays covered, and is reported as
//! optimistic.

use super::generator::TestGenerator;
use crate::analysis::program::solve::monitors::{Monitors, Paths};
use crate::analysis::program::solve::query::Query;
use crate::solver::model_checker::Runs;

/// A test whose effect is confirmed may have this many steps more than the targets need otherwise.
const FURTHER_STEPS: usize = 4;

impl TestGenerator<'_> {
    pub(super) fn confirm_effects(&mut self, mut targets: Vec<usize>) {
        let coverage = self.coverage;
        let Some(mut monitors) = Monitors::new(coverage, &self.encoding) else { return };
        targets.retain(|&at| self.covering_steps(at).is_some() && !self.has_confirmed_test(at));
        let Some(injector) = coverage.injector.as_ref().filter(|_| !targets.is_empty()) else { return };
        // A departure says that a target's condition decides at this step, and that its effect sets out on a path.
        // `are_complete` says that every such path has arrived.
        let (departures, Paths { are_complete, .. }) = self.departures(&mut monitors, &targets);
        let Monitors { network, instance, .. } = &mut monitors;
        // The flag `had_flipped` makes sure that a run negates at most one condition, at one step.
        let mut flips = vec![network.constant(false); injector.count()];
        let mut has_flipped = network.flag();
        let had_flipped = has_flipped;
        let mut attempts = Vec::new();
        for (&at, departure) in targets.iter().zip(departures) {
            let target = &coverage.targets[at];
            let chosen = network.choice();
            let is_free = network.not(has_flipped);
            let is_flipped = network.all([chosen, is_free, departure]);
            has_flipped = network.or(has_flipped, is_flipped);
            attempts.push(network.once(is_flipped));
            if let Some(position) = target.observed_condition().map(|it| injector.position(target.coverpoint, it)) {
                flips[position] = network.or(flips[position], is_flipped);
            }
        }
        network.set_next(had_flipped, has_flipped);
        let flipped = instance.variant(network, &injector.machine, &flips, None);
        let is_valid = flipped.is_valid(network);
        network.require(is_valid);
        let changes: Vec<_> =
            coverage.observed.iter().map(|id| network.differ(instance.value(*id), flipped.value(*id))).collect();
        let changes = network.any(changes);
        let has_changed = network.once(changes);
        let goals: Vec<_> = attempts.into_iter().map(|it| network.all([it, has_changed, are_complete])).collect();

        let shortest = |at: &usize| {
            let meeting = self.replays.iter().filter(|replay| replay.steps(*at).next().is_some());
            meeting.map(|replay| replay.sequence.steps.len()).min()
        };
        let steps = targets.iter().filter_map(shortest).max().unwrap_or(0) + FURTHER_STEPS;
        for tests in (Query { network, instance, runs: Runs::Few, budget: &self.budget }).seek(&goals, steps) {
            self.add(&tests);
        }
    }
}
