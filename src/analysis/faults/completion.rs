//! A smallest suite that meets the criteria and kills every rival that can be killed.
//!
//! A set cover of the pool gives a suite, and if the pool is whole, a bound. Where they do not meet, the engine builds
//! a suite for the criteria and the rivals that are hardest to kill. Its bound holds for the whole problem too. Its
//! tests join the pool, and the rivals that survive them join the next round.

use fixedbitset::FixedBitSet;
use hashbrown::HashSet;

use super::analyser::MutantAnalyser;
use super::pool::Pool;
use crate::criteria::{Criterion, Goal, Objective};
use crate::ir::{Pair, Replayer, Requirement, Single, Trace, Witness};
use crate::solver::Engine;
use crate::solver::set_cover::{least_sets, smallest_cover};
use crate::suite::{self, SuiteOptions};

const ROUNDS: u64 = 6;

/// The share of the budgets that one round gets, and the lemmas after which no further round starts. The suite is
/// complete already, so all that is at stake is a test or two.
const SHARE: f64 = 0.2;
const LEMMAS: u64 = 300;

/// The engine is asked while the hard rivals, times the size of the suite, are no more than this.
const LARGEST_PROBLEM: u64 = 4_000;

/// What is there before any mutant is considered.
pub(super) struct Start<'s> {
    /// The condition vectors of the given rows.
    given: Vec<Witness>,
    /// The feasible objectives that the rows do not meet.
    open: Vec<&'s Objective>,
    /// Tests that meet those, and a bound on their number.
    pub suite: Vec<Witness>,
    pub lower_bound: usize,
}

impl<'s> Start<'s> {
    pub(super) fn new(rows: Vec<Trace>, open: Vec<&'s Objective>, suite: Vec<Witness>, lower_bound: usize) -> Self {
        let mut seen = HashSet::new();
        let given = rows.into_iter().filter(|trace| seen.insert(trace.clone())).map(Witness::of_trace).collect();
        Self { given, open, suite, lower_bound }
    }
}

/// The tests to add, and a bound on their number. The pool starts with the start's suite, and kills all `rivals`.
pub(super) fn complete(
    analyser: &MutantAnalyser<'_>,
    pool: &mut Pool,
    start: &Start<'_>,
    rivals: &[usize],
) -> (Vec<Witness>, usize) {
    let mut lower_bound = start.lower_bound;
    let (mut model, mut hard): (Vec<usize>, Vec<usize>) = ((0..start.suite.len()).collect(), Vec::new());
    let mut best: Option<Vec<usize>> = None;
    let (mut survivors, mut lemmas) = (rivals.to_vec(), 0);
    for round in 0.. {
        let (chosen, bound) = Chooser::new(analyser, pool, start, rivals).choose(&model, lower_bound);
        lower_bound = lower_bound.max(if pool.is_whole { bound } else { 0 });
        let size = best.insert(best.iter().cloned().chain([chosen]).min_by_key(Vec::len).unwrap_or_default()).len();

        let kills: Vec<&FixedBitSet> = survivors.iter().map(|rival| &pool.kills[*rival]).collect();
        hard.extend(least_sets(&kills, analyser.budget).into_iter().map(|at| survivors[at]));
        let is_affordable = (hard.len() * size) as u64 <= analyser.budget.scaled(LARGEST_PROBLEM)
            && lemmas <= analyser.budget.scaled(LEMMAS);
        if size <= lower_bound
            || survivors.is_empty()
            || !is_affordable
            || analyser.budget.allows(round, ROUNDS) != Ok(true)
        {
            break;
        }
        let (tests, bound) = ask_engine(analyser, start, &hard, &mut lemmas);
        lower_bound = lower_bound.max(bound);
        let added = pool.tests.len()..pool.tests.len() + tests.len();
        pool.extend(analyser, tests);
        survivors = rivals.iter().copied().filter(|it| !pool.kills[*it].contains_any_in_range(added.clone())).collect();
        survivors.retain(|rival| !hard.contains(rival));
        model = added.chain(0..start.suite.len()).collect();
    }
    let mut tests: Vec<Witness> = best.into_iter().flatten().map(|at| pool.tests[at].clone()).collect();
    suite::sort(&mut tests);
    debug_assert!(lower_bound <= tests.len());
    (tests, lower_bound)
}

fn ask_engine(
    analyser: &MutantAnalyser<'_>,
    start: &Start<'_>,
    rivals: &[usize],
    lemmas: &mut u64,
) -> (Vec<Witness>, usize) {
    let kill = |at| Objective::new(Criterion::Decision, Goal::True, Requirement::Single(Single::Differs(at)));
    let objectives: Vec<Objective> = start.open.iter().copied().cloned().chain((0..rivals.len()).map(kill)).collect();
    let (shape, budget) = (analyser.shape_with(rivals), analyser.budget.share(SHARE));
    let mut engine = Engine::new(&shape, objectives.iter().map(|each| &each.requirement), &budget);
    let suite = suite::build(&mut engine, &objectives, &start.given, SuiteOptions::default());
    *lemmas += engine.lemma_count() as u64;
    let mut replayer = Replayer::new(analyser.shape);
    (suite.tests.into_iter().filter_map(|test| replayer.replay(test.inputs).ok()).collect(), suite.lower_bound)
}

/// Chooses tests from the pool, by their positions.
struct Chooser<'c> {
    analyser: &'c MutantAnalyser<'c>,
    pool: &'c Pool,
    given: &'c [Witness],
    /// A suite has a test from each. For a pair, these are only its halves.
    sets: Vec<FixedBitSet>,
    pairs: Vec<(&'c Requirement, &'c Pair)>,
}

impl<'c> Chooser<'c> {
    fn new(analyser: &'c MutantAnalyser<'c>, pool: &'c Pool, start: &'c Start<'c>, rivals: &[usize]) -> Self {
        let (mut own, mut pairs) = (Vec::new(), Vec::new());
        for requirement in start.open.iter().map(|objective| &objective.requirement) {
            match requirement {
                Requirement::Single(single) => own.push(pool.select(|test| single.is_met_by(test))),
                Requirement::Pair(pair) => {
                    let is_half = |test: &Witness, side: bool| pair.side(&test.trace) == Some(side);
                    let missing =
                        [true, false].into_iter().filter(|side| !start.given.iter().any(|it| is_half(it, *side)));
                    own.extend(missing.map(|side| pool.select(|test| is_half(test, side))));
                    pairs.push((requirement, pair));
                }
            }
        }
        // An obligation that was feasible under an earlier budget may have no test.
        own.retain(|set| !set.is_clear());
        let all: Vec<&FixedBitSet> = own.iter().chain(rivals.iter().map(|rival| &pool.kills[*rival])).collect();
        let sets = least_sets(&all, analyser.budget).into_iter().map(|at| all[at].clone()).collect();
        Self { analyser, pool, given: &start.given, sets, pairs }
    }

    /// A suite, and a bound on those within the pool. `model` has tests that make every pair.
    fn choose(&self, model: &[usize], enough: usize) -> (Vec<usize>, usize) {
        let cover = smallest_cover(&self.sets.iter().collect::<Vec<_>>(), enough, self.analyser.budget);
        let mut best = self.with_pairs(cover.columns.clone(), model);
        if best.len() > cover.columns.len() {
            for pattern in [best.clone(), model.to_vec()] {
                let other = self.around_pairs_of(&pattern, enough.max(cover.lower_bound));
                best = std::cmp::min_by_key(best, other, Vec::len);
            }
        }
        for at in (0..best.len()).rev() {
            let others = [&best[..at], &best[at + 1..]].concat();
            if self.is_adequate(&others) {
                best = others;
            }
        }
        (best, cover.lower_bound)
    }

    fn is_adequate(&self, chosen: &[usize]) -> bool {
        self.sets.iter().all(|set| chosen.iter().any(|at| set.contains(*at)))
            && self.pairs.iter().all(|(requirement, _)| self.pair_among(requirement, chosen).is_some())
    }

    /// Those of the chosen tests that make the pair, with each other or with a given row.
    fn pair_among(&self, requirement: &Requirement, chosen: &[usize]) -> Option<impl Iterator<Item = usize>> {
        let tests = chosen.iter().map(|at| (*at, &self.pool.tests[*at]));
        let found = suite::tests_for(requirement, tests.chain(self.given.iter().map(|row| (usize::MAX, row))))?;
        Some(found.into_iter().filter(|at| *at != usize::MAX))
    }

    /// Adds a partner for each pair that is missing, or else the model's two tests.
    fn with_pairs(&self, mut chosen: Vec<usize>, model: &[usize]) -> Vec<usize> {
        for (requirement, pair) in &self.pairs {
            if self.pair_among(requirement, &chosen).is_some() {
                continue;
            }
            let at_hand = chosen.iter().map(|at| &self.pool.tests[*at]).chain(self.given);
            let partner_of =
                |half: &Witness| self.pool.tests.iter().position(|it| pair.is_met_by(&half.trace, &it.trace));
            match at_hand.filter(|test| pair.side(&test.trace).is_some()).take(ANCHORS).find_map(partner_of) {
                Some(partner) => chosen.push(partner),
                None => chosen.extend(self.pair_among(requirement, model).into_iter().flatten()),
            }
        }
        unique(chosen)
    }

    /// The tests with which `pattern` makes its pairs, and a cover of what they leave.
    fn around_pairs_of(&self, pattern: &[usize], enough: usize) -> Vec<usize> {
        let pinned = unique(
            self.pairs.iter().filter_map(|(requirement, _)| self.pair_among(requirement, pattern)).flatten().collect(),
        );
        let left: Vec<&FixedBitSet> =
            self.sets.iter().filter(|set| !pinned.iter().any(|at| set.contains(*at))).collect();
        [smallest_cover(&left, enough.saturating_sub(pinned.len()), self.analyser.budget).columns, pinned].concat()
    }
}

/// The tests at hand for which a partner is sought.
const ANCHORS: usize = 64;

fn unique(mut positions: Vec<usize>) -> Vec<usize> {
    positions.sort_unstable();
    positions.dedup();
    positions
}
