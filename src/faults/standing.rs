//! Gives each rival its verdict, once the suite is known.

use std::sync::Arc;

use hashbrown::HashMap;

use super::lab::{Fortune, Lab};
use super::mutant::{Kill, Mutant, MutantStatus, Standing};
use super::pool::Pool;
use crate::analysis::{Options, Test};
use crate::explain::{self, Premise, Reason};
use crate::ir::{Evaluator, Replayer, TypeCheck};
use crate::symbolic::Shortfall;
use crate::syntax::FaultClass;

/// `kills` says which test of the suite kills each rival.
pub(super) fn standings(
    lab: &Lab<'_>,
    pool: &Pool,
    fortunes: &[Fortune],
    kills: impl Iterator<Item = Option<Kill>>,
) -> Vec<Standing> {
    let mut killers: Vec<Option<Arc<Test>>> = vec![None; pool.tests.len()];
    let mut evaluator = Evaluator::new(lab.terms);
    let mut alive = |rival: usize| {
        let at = pool.kills[rival].ones().next()?;
        let killer = killers[at].get_or_insert_with(|| Arc::new(lab.test(pool.tests[at].clone()))).clone();
        Some(Standing::Alive { is_undefined: lab.replay(&mut evaluator, rival, &killer)?, killer })
    };
    let is_equivalent = |rival: &usize| matches!(fortunes[*rival], Fortune::Equivalent(_));
    let common = lab.common_premises(&(0..fortunes.len()).filter(is_equivalent).collect::<Vec<_>>());
    let standing = |(rival, kill)| match (kill, &fortunes[rival]) {
        (Some(kill), _) => Standing::Killed(kill),
        (None, Fortune::Mortal) => alive(rival).unwrap_or_else(Standing::failed_replay),
        (None, Fortune::Equivalent(own)) => equivalent(lab, rival, own, &common),
        (None, Fortune::Unknown(reason)) => Standing::Unknown(reason.clone()),
    };
    kills.enumerate().map(standing).collect()
}

/// The standing of a rival that no test tells from the decision.
fn equivalent(lab: &Lab<'_>, rival: usize, own: &[Premise], common: &[Premise]) -> Standing {
    if let TypeCheck::Failed(why) = lab.shape.data().check_types() {
        return Standing::Unknown(Reason::withdrawn("equivalent", &why).into());
    }
    let mut premises = [own, common].concat();
    if lab.shape.data().provenance.is_some() {
        premises.retain(|it| !matches!(it, Premise::NoUndefinedBehaviour));
        if explain::equivalence_needs_ban(&lab.shape_with(&[rival]), own, lab.budget) {
            premises.push(Premise::NoUndefinedBehaviour);
        }
    }
    Standing::Equivalent(premises.into())
}

/// Where only a criterion makes evaluation strict, a mutant that drops a guard is not equivalent for that.
pub(super) fn doubt_strict_equivalents(
    published: &mut [Mutant],
    strict: &Lab<'_>,
    classes: &[FaultClass],
    options: &Options,
) {
    let rests_on_strict = |mutant: &Mutant| mutant.premises().iter().any(|it| matches!(it, Premise::Strict));
    if !published.iter().any(rests_on_strict) {
        return;
    }
    let shape = options.without_criteria().shape(&strict.shape.decision);
    let Some(Ok((mutants, unmade))) = shape.short_circuit.then(|| super::make(&shape, classes, strict.budget)) else {
        return;
    };
    let (lab, mut replayer) = (Lab::new(&shape, &[], &mutants, strict.budget), Replayer::new(&shape));
    let mut rivals = HashMap::<&str, Vec<usize>>::new();
    mutants
        .edits
        .iter()
        .zip(&lab.rival_of)
        .for_each(|(edit, rival)| rivals.entry(&edit.text).or_default().push(*rival));
    for mutant in published.iter_mut().filter(|mutant| mutant.status() == MutantStatus::Equivalent) {
        if unmade.first().is_some_and(|first| *first <= mutant.class) {
            mutant.standing = Standing::Unknown(Reason::ran_out(Shortfall::Time).into());
            continue;
        }
        for &rival in rivals.get(mutant.text()).into_iter().flatten() {
            match lab.killer(rival, &mut replayer) {
                Err(Fortune::Equivalent(_)) => {}
                Err(Fortune::Unknown(reason)) => mutant.standing = Standing::Unknown(reason),
                Ok(_) | Err(Fortune::Mortal) => {
                    mutant.standing = Standing::Unknown(Reason::beyond_strict_tests().into())
                }
            }
        }
    }
}
