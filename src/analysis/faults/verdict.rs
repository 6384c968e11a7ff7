//! Gives each rival its verdict, once the suite is known.

use std::sync::Arc;

use hashbrown::HashMap;

use super::analyser::{Killability, MutantAnalyser};
use super::mutant::{Kill, Mutant, MutantStatus, MutantVerdict};
use super::pool::Pool;
use crate::analysis::decision::{Options, Test};
use crate::explain::{self, Premise, Reason};
use crate::ir::mutation::FaultClass;
use crate::ir::{Evaluator, Replayer, TypeCheck};
use crate::solver::Shortfall;

/// `kills` says which test of the suite kills each rival.
pub(super) fn verdicts(
    analyser: &MutantAnalyser<'_>,
    pool: &Pool,
    killabilities: &[Killability],
    kills: impl Iterator<Item = Option<Kill>>,
) -> Vec<MutantVerdict> {
    let mut killers: Vec<Option<Arc<Test>>> = vec![None; pool.tests.len()];
    let mut evaluator = Evaluator::new(analyser.terms);
    let mut alive = |rival: usize| {
        let at = pool.kills[rival].ones().next()?;
        let killer = killers[at].get_or_insert_with(|| Arc::new(analyser.test(pool.tests[at].clone()))).clone();
        Some(MutantVerdict::Alive { is_undefined: analyser.replay(&mut evaluator, rival, &killer)?, killer })
    };
    let is_equivalent = |rival: &usize| matches!(killabilities[*rival], Killability::Equivalent(_));
    let common = analyser.common_premises(&(0..killabilities.len()).filter(is_equivalent).collect::<Vec<_>>());
    let verdict = |(rival, kill)| match (kill, &killabilities[rival]) {
        (Some(kill), _) => MutantVerdict::Killed(kill),
        (None, Killability::Killable) => alive(rival).unwrap_or_else(MutantVerdict::failed_replay),
        (None, Killability::Equivalent(own)) => equivalent(analyser, rival, own, &common),
        (None, Killability::Unknown(reason)) => MutantVerdict::Unknown(reason.clone()),
    };
    kills.enumerate().map(verdict).collect()
}

/// The standing of a rival that no test tells from the decision.
fn equivalent(analyser: &MutantAnalyser<'_>, rival: usize, own: &[Premise], common: &[Premise]) -> MutantVerdict {
    if let TypeCheck::Failed(why) = analyser.shape.data().check_types() {
        return MutantVerdict::Unknown(Reason::withdrawn("equivalent", &why).into());
    }
    let mut premises = [own, common].concat();
    if analyser.shape.data().provenance.is_some() {
        premises.retain(|it| !matches!(it, Premise::NoUndefinedBehaviour));
        if explain::equivalence_needs_ban(&analyser.shape_with(&[rival]), own, analyser.budget) {
            premises.push(Premise::NoUndefinedBehaviour);
        }
    }
    MutantVerdict::Equivalent(premises.into())
}

/// Where only a criterion makes evaluation strict, a mutant that drops a guard is not equivalent for that.
pub(super) fn doubt_strict_equivalents(
    published: &mut [Mutant],
    strict: &MutantAnalyser<'_>,
    classes: &[FaultClass],
    options: &Options,
) {
    let rests_on_strict = |mutant: &Mutant| mutant.premises().iter().any(|it| matches!(it, Premise::Strict));
    if !published.iter().any(rests_on_strict) {
        return;
    }
    let shape = options.without_criteria().shape(&strict.shape.decision);
    let Some(Ok(mutants)) = shape.short_circuit.then(|| super::make(&shape, classes, strict.budget)) else {
        return;
    };
    let (analyser, mut replayer) = (MutantAnalyser::new(&shape, &[], &mutants, strict.budget), Replayer::new(&shape));
    let mut rivals = HashMap::<&str, Vec<usize>>::new();
    mutants
        .mutants
        .iter()
        .zip(&analyser.rival_of)
        .for_each(|(edit, rival)| rivals.entry(&edit.text).or_default().push(*rival));
    for mutant in published.iter_mut().filter(|mutant| mutant.status() == MutantStatus::Equivalent) {
        if mutants.unmade.first().is_some_and(|first| *first <= mutant.class) {
            mutant.verdict = MutantVerdict::Unknown(Reason::ran_out(Shortfall::Time).into());
            continue;
        }
        for &rival in rivals.get(mutant.text()).into_iter().flatten() {
            match analyser.killer(rival, &mut replayer) {
                Err(Killability::Equivalent(_)) => {}
                Err(Killability::Unknown(reason)) => mutant.verdict = MutantVerdict::Unknown(reason),
                Ok(_) | Err(Killability::Killable) => {
                    mutant.verdict = MutantVerdict::Unknown(Reason::beyond_strict_tests().into())
                }
            }
        }
    }
}
