//! Says why an obligation of a program is infeasible or unknown.
//!
//! An obligation asks for several things in turn: that control reaches the decision, that the condition has its
//! value there, that it decides, and that its effect is observed. The reason names the first that cannot be.

use super::search::Search;
use super::settle::{Question, Refutation, Settled};
use super::survey::Survey;
use super::watch::Watch;
use crate::criteria::{Criterion, Goal};
use crate::explain::{Premise, Reason};
use crate::ir::program::Machine;
use crate::ir::{Arithmetic, Need, Role, Single, TermId};
use crate::reach::{Proof, Runs};
use crate::symbolic::Shortfall;

/// The share of the budget for finding which part of an obligation fails.
const SHARE: f64 = 0.1;

/// A reason for each of the targets, which no test meets.
pub(super) fn explain(search: &Search<'_>, targets: &[usize]) -> Vec<Reason> {
    let (survey, mut watch) = (search.survey, Watch::new(search.survey));
    let parts = |&at: &usize| match search.failure(at) {
        Settled::Refuted(_) => parts(&mut watch, survey, at),
        _ => Vec::new(),
    };
    let parts: Vec<Vec<(TermId, String)>> = targets.iter().map(parts).collect();
    let goals: Vec<TermId> = parts.iter().flatten().map(|(goal, _)| *goal).collect();
    let budget = &search.budget.share(SHARE);
    let question = Question { network: &watch.network, image: &watch.image, runs: Runs::Any, budget };
    let mut outcomes = question.settle_exactly(&goals).into_iter();
    let reason = |(&at, parts): (&usize, Vec<(TermId, String)>)| {
        let own: Vec<_> = outcomes.by_ref().take(parts.len()).collect();
        let part = parts.into_iter().zip(own).find_map(|((_, text), outcome)| match outcome? {
            Settled::Refuted(refutation) => Some((text, refutation)),
            _ => None,
        });
        match search.failure(at) {
            Settled::Refuted(whole) => {
                let (text, refutation) = part.unwrap_or_else(|| (whole_text(survey, at), whole));
                infeasible(survey, text, refutation, &watch)
            }
            Settled::Open { shortfall: Shortfall::Replay, .. } if search.outgrew_simulator => {
                let text = "the test that was found cannot be replayed, because an integer in it outgrows 128 bits";
                Reason::of_program(text.to_owned(), Some(Shortfall::Memory), Vec::new(), Vec::new())
            }
            Settled::Open { shortfall, steps } => unknown(shortfall, steps),
            Settled::Reached(_) => unknown(Shortfall::Replay, 0),
        }
    };
    targets.iter().zip(parts).map(reason).collect()
}

/// What the target asks for short of the whole, weakest first, each with the words for its failure.
fn parts(watch: &mut Watch<'_>, survey: &Survey<'_>, at: usize) -> Vec<(TermId, String)> {
    let (target, mut needs) = (&survey.targets[at], Vec::new());
    let evaluated = |condition, value| Single::Value { condition, role: Role::Evaluated, value };
    match target.requirement.need {
        Need::Single(ref whole @ Single::Value { condition, role: Role::Decides, value }) => {
            needs.push(evaluated(condition, value));
            needs.extend(target.observed_condition().map(|_| whole.clone()));
        }
        Need::Single(Single::Reading { condition, role: Role::Flips, range }) => {
            needs.push(Single::Reading { condition, role: Role::Evaluated, range });
        }
        Need::Pair(ref pair) => {
            needs.extend([true, false].map(|value| evaluated(pair.condition, value)));
            needs.extend([true, false].map(|value| pair.half(value)));
        }
        Need::Single(_) => {}
    }
    let unreached = (watch.reaches(target.subject), "control never reaches this decision".to_owned());
    let parts = needs.iter().map(|need| (watch.meets(target.subject, need), failure(survey, at, need)));
    [unreached].into_iter().chain(parts).collect()
}

fn condition_text<'s>(survey: &'s Survey<'_>, at: usize) -> &'s str {
    let (target, shape) = (&survey.targets[at], &survey.subjects[survey.targets[at].subject].shape);
    target.requirement.need.condition().map_or(shape.decision.name(), |id| &shape.occurrence(id).text)
}

fn whole_text(survey: &Survey<'_>, at: usize) -> String {
    let (requirement, text) = (&survey.targets[at].requirement, condition_text(survey, at));
    match (&requirement.need, requirement.criterion) {
        (_, Criterion::Property) => format!("`{text}` holds at every step"),
        (_, Criterion::Observable) => {
            format!("no effect of `{text}` being {} reaches an observed variable", requirement.goal)
        }
        (Need::Pair(_), _) => format!("no two steps make a pair for `{text}`"),
        (Need::Single(single), _) => failure(survey, at, single),
    }
}

fn failure(survey: &Survey<'_>, at: usize, need: &Single) -> String {
    let text = condition_text(survey, at);
    let standing = match survey.targets[at].requirement.goal {
        Goal::Less => "its left operand less than its right one",
        Goal::Greater => "its left operand greater than its right one",
        Goal::Below => "its left operand one step below its right one",
        Goal::Above => "its left operand one step above its right one",
        Goal::Unordered => "an operand that is NaN",
        _ => "equal operands",
    };
    match *need {
        Single::Value { role: Role::Evaluated, value, .. } => format!("`{text}` is never {value} here"),
        Single::Value { value, .. } => format!("`{text}` never decides as {value}"),
        Single::Reading { role: Role::Evaluated, .. } => format!("`{text}` never has {standing} here"),
        Single::Reading { .. } => format!("`{text}` never flips the decision with {standing}"),
        _ => format!("the decision is never {}", survey.targets[at].requirement.goal),
    }
}

fn infeasible(survey: &Survey<'_>, text: String, refutation: Refutation, watch: &Watch<'_>) -> Reason {
    let method = match refutation.proof {
        Proof::Induction(0 | 1) => "by induction".to_owned(),
        Proof::Induction(steps) => format!("by induction over {steps} steps"),
        Proof::Invariant => "by an inductive invariant".to_owned(),
        Proof::AllStates => "by visiting every reachable state".to_owned(),
    };
    let model = &survey.machine.model;
    let has_reals = model.semantics.arithmetic() == Arithmetic::Exact && refutation.reads_floats;
    let of_floor = survey.machine.has_floor().then_some(Machine::FLOOR_BITS.into());
    let premises = [
        refutation.width.into_iter().chain(of_floor).min().map(Premise::IntegerWidth),
        has_reals.then_some(Premise::RealsAsFloats),
        watch.image.can_be_undefined(&watch.network).then_some(Premise::NoUndefinedBehaviour),
    ];
    let assumptions = model.assertions.iter().map(|check| check.name.clone()).collect();
    let given = match &model.assertions[..] {
        [] => String::new(),
        [only] => format!(", given the assertion `{}`", only.name),
        several => format!(", given the model's {} assertions", several.len()),
    };
    Reason::of_program(
        format!("{text}{given} (proved {method})"),
        None,
        assumptions,
        premises.into_iter().flatten().collect(),
    )
}

fn unknown(shortfall: Shortfall, steps: usize) -> Reason {
    let text = match steps {
        0 => shortfall.to_string(),
        1 => format!("no test of one step was found, and no proof that there is no other: {shortfall}"),
        _ => format!("no test of up to {steps} steps was found, and no proof that there is no other: {shortfall}"),
    };
    Reason::of_program(text, Some(shortfall), Vec::new(), Vec::new())
}
