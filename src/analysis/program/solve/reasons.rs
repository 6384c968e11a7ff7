//! Says why an obligation of a program is infeasible or unknown.
//!
//! An obligation asks for several things in turn: that control reaches the decision, that the condition has its
//! value there, that it decides, and that its effect is observed. The reason names the first that cannot be.
//!
//! A *target* is an obligation, named by its position `at` in the coverage model, and a *coverpoint* is the decision or
//! property that it belongs to. A proof is first *generalised*: it is repeated on *relaxed* models, which also have the
//! runs that other Lustre tools allow, so that it names only the premises that it needs.

use std::collections::BTreeMap;

use super::coverage_model::CoverageModel;
use super::dialects::{Difference, ModelEncoding};
use super::monitors::Monitors;
use super::premises::{Proved, generalise};
use super::query::{GoalOutcome, Query};
use super::search::TestGenerator;
use crate::criteria::{Criterion, Goal};
use crate::explain::Reason;
use crate::ir::program::Machine;
use crate::ir::{Requirement, Role, Single, TermId};
use crate::solver::model_checker::{Proof, Runs};
use crate::solver::{Budget, Shortfall};

/// The share of the budget for finding which part of an obligation fails.
const SHARE: f64 = 0.1;

/// A reason for each of the targets, which no test meets.
pub(super) fn explain(generator: &TestGenerator<'_>, targets: &[usize]) -> Vec<Reason> {
    let mut infeasible = explain_refuted(generator, targets);
    let reason = |at: &usize| match (infeasible.remove(at), generator.failure(*at)) {
        (Some(reason), _) => reason,
        (None, GoalOutcome::Open { shortfall: Shortfall::Replay, .. }) if generator.outgrew_simulator => {
            let text = "the test that was found cannot be replayed, because an integer in it outgrows 128 bits";
            Reason::of_program(text.to_owned(), Some(Shortfall::Memory), Vec::new(), Vec::new())
        }
        (None, GoalOutcome::Open { shortfall, steps }) => unknown(shortfall, steps),
        (None, _) => unknown(Shortfall::Replay, 0),
    };
    targets.iter().map(reason).collect()
}

/// The reasons of those targets that are refuted.
fn explain_refuted(generator: &TestGenerator<'_>, targets: &[usize]) -> BTreeMap<usize, Reason> {
    let coverage = generator.coverage;
    let mut reasons = BTreeMap::new();
    let refuted = |&at: &usize| Some((at, (generator.failure(at).refutation()?, generator.grids[at])));
    let (targets, refutations): (Vec<usize>, Vec<_>) = targets.iter().filter_map(refuted).unzip();
    let proofs = generalise(coverage.machine, refutations, |encoding, members| {
        generator.refute_again(encoding, &members.iter().map(|member| targets[*member]).collect::<Vec<_>>())
    });
    let mut groups = BTreeMap::<ModelEncoding, Vec<Explanation>>::new();
    for (at, proved) in targets.into_iter().zip(proofs) {
        let group = groups.entry(proved.encoding.clone()).or_default();
        group.push(Explanation { at, text: whole_text(coverage, at), proved });
    }
    for (encoding, mut group) in groups {
        generator
            .in_relaxed(&encoding, |relaxed| narrow(relaxed, &encoding, &mut group, &generator.budget.share(SHARE)));
        reasons.extend(group.into_iter().map(|it| (it.at, infeasible(coverage.machine, &it.text, &it.proved))));
    }
    reasons
}

/// The reason for one refuted target, before it is put into a sentence.
struct Explanation {
    /// The target's position in the coverage model.
    at: usize,
    /// What cannot happen, such as "`a` is never true here".
    text: String,
    proved: Proved,
}

/// Narrows each explanation to the first part of its target that is impossible by itself, provided that the proof of
/// that needs no further premise.
fn narrow(coverage: &CoverageModel<'_>, encoding: &ModelEncoding, explanations: &mut [Explanation], budget: &Budget) {
    let Some(mut monitors) = Monitors::new(coverage, encoding) else { return };
    let parts: Vec<Vec<Part>> = explanations.iter().map(|it| parts(&mut monitors, coverage, it.at)).collect();
    let goals: Vec<TermId> = parts.iter().flatten().map(|part| part.goal).collect();
    let query = Query { network: &monitors.network, instance: &monitors.instance, runs: Runs::Any, budget };
    let mut outcomes = query.solve_unbounded(&goals).into_iter();
    for (explanation, parts) in explanations.iter_mut().zip(parts) {
        let own: Vec<_> = outcomes.by_ref().take(parts.len()).collect();
        let mut refuted = parts.into_iter().zip(own).filter_map(|(part, it)| Some((part.failure, it?.refutation()?)));
        if let Some((text, refutation)) = refuted.find(|(_, it)| it.is_as_general_as(explanation.proved.refutation)) {
            explanation.text = text;
            explanation.proved.refutation = refutation;
        }
    }
}

/// Something that a target asks for, short of the whole.
struct Part {
    goal: TermId,
    /// What to say if the goal is unreachable.
    failure: String,
}

/// The parts of the target at position `at`, weakest first.
fn parts(monitors: &mut Monitors<'_>, coverage: &CoverageModel<'_>, at: usize) -> Vec<Part> {
    let target = &coverage.targets[at];
    let mut requirements = Vec::new();
    let evaluated = |condition, value| Single::Value { condition, role: Role::Evaluated, value };
    match target.objective.requirement {
        Requirement::Single(ref whole @ Single::Value { condition, role: Role::Decides, value }) => {
            requirements.push(evaluated(condition, value));
            requirements.extend(target.observed_condition().map(|_| whole.clone()));
        }
        Requirement::Single(Single::InRange { condition, role: Role::Flips, range }) => {
            requirements.push(Single::InRange { condition, role: Role::Evaluated, range });
        }
        Requirement::Pair(ref pair) => {
            requirements.extend([true, false].map(|value| evaluated(pair.condition, value)));
            requirements.extend([true, false].map(|value| pair.half(value)));
        }
        Requirement::Single(_) => {}
    }
    let unreached =
        Part { goal: monitors.reaches(target.coverpoint), failure: "control never reaches this decision".to_owned() };
    let parts = requirements.iter().map(|requirement| Part {
        goal: monitors.meets(target.coverpoint, requirement),
        failure: failure(coverage, at, requirement),
    });
    [unreached].into_iter().chain(parts).collect()
}

/// The text of the target's condition, or the decision's name if it is about no one condition.
fn condition_text<'s>(coverage: &'s CoverageModel<'_>, at: usize) -> &'s str {
    let target = &coverage.targets[at];
    let shape = &coverage.coverpoints[coverage.targets[at].coverpoint].shape;
    target.objective.requirement.condition().map_or(shape.decision.name(), |id| &shape.occurrence(id).text)
}

/// Says that the whole target cannot be met.
fn whole_text(coverage: &CoverageModel<'_>, at: usize) -> String {
    let objective = &coverage.targets[at].objective;
    let text = condition_text(coverage, at);
    match (&objective.requirement, objective.criterion) {
        (_, Criterion::Property) => format!("`{text}` holds at every step"),
        (_, Criterion::Observable) => {
            format!("no effect of `{text}` being {} reaches an observed variable", objective.goal)
        }
        (Requirement::Pair(_), _) => format!("no two steps make a pair for `{text}`"),
        (Requirement::Single(single), _) => failure(coverage, at, single),
    }
}

/// Says that this requirement of the target cannot be met.
fn failure(coverage: &CoverageModel<'_>, at: usize, requirement: &Single) -> String {
    let text = condition_text(coverage, at);
    let kind = match coverage.targets[at].objective.goal {
        Goal::Less => "its left operand less than its right one",
        Goal::Greater => "its left operand greater than its right one",
        Goal::Below => "its left operand one step below its right one",
        Goal::Above => "its left operand one step above its right one",
        Goal::Unordered => "an operand that is NaN",
        _ => "equal operands",
    };
    match *requirement {
        Single::Value { role: Role::Evaluated, value, .. } => format!("`{text}` is never {value} here"),
        Single::Value { value, .. } => format!("`{text}` never decides as {value}"),
        Single::InRange { role: Role::Evaluated, .. } => format!("`{text}` never has {kind} here"),
        Single::InRange { .. } => format!("`{text}` never flips the decision with {kind}"),
        _ => format!("the decision is never {}", coverage.targets[at].objective.goal),
    }
}

fn infeasible(machine: &Machine, text: &str, proved: &Proved) -> Reason {
    let method = match proved.refutation.proof {
        Proof::Induction(0 | 1) => "by induction".to_owned(),
        Proof::Induction(steps) => format!("by induction over {steps} steps"),
        Proof::Invariant => "by an inductive invariant".to_owned(),
        Proof::AllStates => "by visiting every reachable state".to_owned(),
    };
    let unrelaxed = &proved.unrelaxed;
    let assertions = machine.model.assertions.iter();
    let assumed = assertions.filter(|check| !check.is_in_subnode || unrelaxed.contains(&Difference::SubnodeAssertions));
    let assumptions: Vec<String> = assumed.map(|check| check.name.clone()).collect();
    let mut given = match &assumptions[..] {
        [] => String::new(),
        [only] => format!(", given the assertion `{only}`"),
        several => format!(", given the model's {} assertions", several.len()),
    };
    if unrelaxed.contains(&Difference::ZeroDivisors) {
        given += ", if no step divides by zero";
    }
    Reason::of_program(format!("{text}{given} (proved {method})"), None, assumptions, proved.premises(machine))
}

fn unknown(shortfall: Shortfall, steps: usize) -> Reason {
    let text = match steps {
        0 => shortfall.to_string(),
        1 => format!("no test of one step was found, and no proof that there is no other: {shortfall}"),
        _ => format!("no test of up to {steps} steps was found, and no proof that there is no other: {shortfall}"),
    };
    Reason::of_program(text, Some(shortfall), Vec::new(), Vec::new())
}
