//! Works out how likely a smallest suite for the criteria is to kill each mutant, and whether every adequate suite
//! does.
//!
//! A suite is a set of rows of the decision's truth table (`table`). `count` goes through all smallest suites, or
//! through a weighted sample of them. Where neither is possible, the suite builder draws some at random.
//!
//! A suite is *adequate* if it meets the requirement of each feasible obligation, and it *spares* a mutant that it does
//! not kill. The *pool* has sample tests, with the mutants that each kills.

mod count;
mod results;
mod table;

use fixedbitset::FixedBitSet;

use self::results::Estimate;
pub use self::results::{Detection, Method, Suites};
use self::table::TruthTable;
use super::analyser::MutantAnalyser;
use super::pool::Pool;
use crate::ir::{Requirement, Single, Witness};
use crate::solver::Engine;
use crate::suite::{self, SuiteOptions, can_avoid};

/// The builder draws as many suites as this work allows. One costs the square of the number of requirements, times the
/// size of the decision.
const DRAWING_WORK: u64 = 10_000_000;
const LEAST_DRAWS: u64 = 5;
const MOST_DRAWS: u64 = 64;

/// The smallest suites, and for each of `mutants` how likely they are to kill it.
pub(super) fn detect(analyser: &MutantAnalyser<'_>, pool: &Pool, mutants: &[usize]) -> (Suites, Vec<Detection>) {
    let own = analyser.suite(SuiteOptions::default());
    let feasible = analyser.feasible(&own.verdicts);
    let requirements: Vec<&Requirement> = feasible.iter().map(|objective| &objective.requirement).collect();
    // If an obligation is unknown or in doubt, an adequate suite may have to do more than these requirements say.
    let is_sure = own.verdicts.iter().all(|verdict| !matches!(verdict, suite::Feasibility::Unknown(_)))
        && analyser.objectives.iter().all(|objective| objective.doubt.is_none());

    let table = TruthTable::new(analyser, pool, &requirements, mutants);
    let is_countable = is_sure && own.tests.len() == own.lower_bound;
    let counted = table
        .as_ref()
        .filter(|_| is_countable)
        .and_then(|it| count::count(it, &requirements, own.tests.len(), analyser.budget));
    let Estimate { method, count, probabilities } = counted.unwrap_or_else(|| draw(analyser, mutants, own.tests.len()));

    let mut sample = Pool::of(analyser, own.tests.clone());
    sample.extend(analyser, pool.tests.iter().take(SPARING_TESTS).cloned().collect());
    let detection = |(at, probability): (usize, Option<[f64; 2]>)| {
        let rows = table.as_ref().and_then(|table| Some(table.kills[at].as_ref()?.sometimes.count_ones(..)));
        let is_certain =
            is_certain(analyser, &sample, &requirements, mutants[at]).filter(|is_certain| is_sure || *is_certain);
        Detection { probability, rows, is_certain }
    };
    let conditions = crate::ir::Shape::distinct(&analyser.shape.decision).conditions.len();
    let suites =
        Suites { method, size: own.tests.len(), count, rows: table.as_ref().map(|it| it.rows.len()), conditions };
    (suites, probabilities.into_iter().enumerate().map(detection).collect())
}

/// The tests of the pool that are searched for an adequate suite that spares a mutant, before the engine is asked.
const SPARING_TESTS: usize = 128;

/// Whether every adequate suite kills the mutant, if that can be proved or refuted. One spares it just if each
/// requirement can be met by tests that spare it.
fn is_certain(
    analyser: &MutantAnalyser<'_>,
    sample: &Pool,
    requirements: &[&Requirement],
    mutant: usize,
) -> Option<bool> {
    analyser.budget.check_quick().ok()?;
    let sparing: Vec<&Witness> = sample.kills[mutant].zeroes().map(|at| &sample.tests[at]).collect();
    if requirements
        .iter()
        .all(|requirement| suite::tests_for(requirement, sparing.iter().copied().enumerate()).is_some())
    {
        return Some(false);
    }
    let shape = analyser.shape_with(&[mutant]);
    let mut engine = Engine::new(&shape, requirements.iter().copied(), analyser.budget);
    let differs = engine.gate(&Single::Differs(0));
    can_avoid(&mut engine, requirements, differs, &sparing).ok().map(|can_avoid| !can_avoid)
}

/// Has the suite builder make suites from several seeds, and counts the kills of those that have no more than `size`
/// tests.
fn draw(analyser: &MutantAnalyser<'_>, mutants: &[usize], size: usize) -> Estimate {
    let cost = analyser.objectives.len().pow(2) * analyser.shape.data().logic.len();
    let wanted = (analyser.budget.scaled(DRAWING_WORK) / cost.max(1) as u64).clamp(LEAST_DRAWS, MOST_DRAWS);
    let mut kills = vec![0.0; mutants.len()];
    let mut count = 0.0;
    for seed in (0..wanted).take_while(|_| analyser.budget.check().is_ok()) {
        let drawn = analyser.suite(SuiteOptions { seed: Some(seed), alternatives: 0 }).tests;
        if drawn.len() <= size {
            let sets: Vec<FixedBitSet> = Pool::of(analyser, drawn).kills;
            kills.iter_mut().zip(mutants).for_each(|(kills, mutant)| *kills += f64::from(!sets[*mutant].is_clear()));
            count += 1.0;
        }
    }
    let probabilities = kills.into_iter().map(|kills| (count > 0.0).then(|| [kills / count; 2])).collect();
    Estimate { method: Method::Drawn, count, probabilities }
}
