//! How likely a smallest suite for the criteria is to kill each mutant, and whether every adequate suite does.
//!
//! Suites are sets of the rows of `table`. `count` goes through all of them, or through a weighted sample. Where
//! neither works, the suite builder draws some.

mod count;
mod table;

use std::ops::RangeInclusive;

use fixedbitset::FixedBitSet;

use self::table::Table;
use super::analyser::MutantAnalyser;
use super::pool::Pool;
use crate::ir::{Requirement, Single, Witness};
use crate::solver::Engine;
use crate::suite::{self, SuiteOptions, can_avoid};

/// The suites that the builder draws: as many as this work allows, within these limits. One takes the square of the
/// number of requirements, times the size of the decision.
const DRAWING_WORK: u64 = 10_000_000;
const DRAWS: [u64; 2] = [5, 64];

/// How the smallest suites were gone through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// Every one was counted.
    Exact,
    /// A seeded sample was weighted so that it stands for all.
    Sampled,
    /// The suite builder drew some at random. It favours some suites, and picks their inputs, so this is a rough guide.
    Drawn,
}

impl Method {
    /// The name in reports, such as `sampled`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Sampled => "sampled",
            Self::Drawn => "drawn",
        }
    }
}

/// The smallest suites for some criteria. Two tests count as different if they give some condition, skipped or not,
/// different values, or meet different goals.
#[derive(Clone, Debug)]
pub struct Suites {
    method: Method,
    size: usize,
    count: f64,
    rows: Option<usize>,
    conditions: usize,
}

impl Suites {
    /// How they were gone through.
    pub fn method(&self) -> Method {
        self.method
    }

    /// The number of tests in each.
    pub fn size(&self) -> usize {
        self.size
    }

    /// How many there are if the method is exact, and otherwise how many were looked at.
    pub fn count(&self) -> f64 {
        self.count
    }

    /// How many different tests there are, if they could be listed.
    pub fn rows(&self) -> Option<usize> {
        self.rows
    }

    /// Chilenski and Miller's P(N, M): the chance that M different tests expose a fault, if the faulty decision is any
    /// function of the N distinct conditions with equal chance.
    pub fn chilenski_miller(&self) -> f64 {
        let rows = (self.conditions as f64).exp2();
        1.0 - (-rows.min(self.size as f64)).exp2() + (-rows).exp2()
    }

    /// That N.
    pub(crate) fn conditions(&self) -> usize {
        self.conditions
    }
}

/// How likely the [`Suites`] are to kill one mutant.
#[derive(Clone, Debug)]
pub struct Detection {
    probability: Option<[f64; 2]>,
    rows: Option<usize>,
    is_certain: Option<bool>,
}

impl Detection {
    /// From the share of the suites that kill it whichever inputs give their rows, to the share that do with the best
    /// inputs. The two differ only where a kill needs particular numbers. It is `None` if a budget ran out.
    pub fn probability(&self) -> Option<RangeInclusive<f64>> {
        self.probability.map(|[least, most]| least..=most)
    }

    /// How many of the [`Suites::rows`] can kill it.
    pub fn rows(&self) -> Option<usize> {
        self.rows
    }

    /// Whether every adequate suite of any size kills it. Both answers are proved, and `None` means neither was.
    pub fn is_certain(&self) -> Option<bool> {
        self.is_certain
    }
}

/// One detection for each of `rivals`.
pub(super) fn detect(analyser: &MutantAnalyser<'_>, pool: &Pool, rivals: &[usize]) -> (Suites, Vec<Detection>) {
    let own = analyser.suite(SuiteOptions::default());
    let feasible = super::feasible(analyser.objectives, &own.verdicts);
    let requirements: Vec<&Requirement> = feasible.iter().map(|objective| &objective.requirement).collect();
    // Otherwise an adequate suite may have to do more than these requirements say.
    let is_sure = own.verdicts.iter().all(|verdict| !matches!(verdict, suite::Feasibility::Unknown(_)))
        && analyser.objectives.iter().all(|objective| objective.doubt.is_none());

    let table = Table::new(analyser, pool, &requirements, rivals);
    let is_countable = is_sure && own.tests.len() == own.lower_bound;
    let counted = table
        .as_ref()
        .filter(|_| is_countable)
        .and_then(|it| count::count(it, &requirements, own.tests.len(), analyser.budget));
    let (method, count, probabilities) = counted.unwrap_or_else(|| draw(analyser, rivals, own.tests.len()));

    let mut sample = Pool::of(analyser, own.tests.clone());
    sample.extend(analyser, pool.tests.iter().take(SPARING_TESTS).cloned().collect());
    let detection = |(at, probability): (usize, Option<[f64; 2]>)| {
        let rows = table.as_ref().and_then(|table| Some(table.kills[at].as_ref()?[1].count_ones(..)));
        let is_certain =
            is_certain(analyser, &sample, &requirements, rivals[at]).filter(|is_certain| is_sure || *is_certain);
        Detection { probability, rows, is_certain }
    };
    let conditions = crate::ir::Shape::distinct(&analyser.shape.decision).conditions.len();
    let suites =
        Suites { method, size: own.tests.len(), count, rows: table.as_ref().map(|it| it.rows.len()), conditions };
    (suites, probabilities.into_iter().enumerate().map(detection).collect())
}

/// The tests of the pool that are searched for an adequate suite that spares a mutant, before the engine is asked.
const SPARING_TESTS: usize = 128;

fn is_certain(
    analyser: &MutantAnalyser<'_>,
    sample: &Pool,
    requirements: &[&Requirement],
    rival: usize,
) -> Option<bool> {
    analyser.budget.check_quick().ok()?;
    let sparing: Vec<&Witness> = sample.kills[rival].zeroes().map(|at| &sample.tests[at]).collect();
    if requirements
        .iter()
        .all(|requirement| suite::tests_for(requirement, sparing.iter().copied().enumerate()).is_some())
    {
        return Some(false);
    }
    let shape = analyser.shape_with(&[rival]);
    let mut engine = Engine::new(&shape, requirements.iter().copied(), analyser.budget);
    let differs = engine.gate(&Single::Differs(0));
    can_avoid(&mut engine, requirements, differs, &sparing).ok().map(|can_avoid| !can_avoid)
}

/// The method, its count, and the probability for each rival.
type Tally = (Method, f64, Vec<Option<[f64; 2]>>);

fn draw(analyser: &MutantAnalyser<'_>, rivals: &[usize], size: usize) -> Tally {
    let cost = analyser.objectives.len().pow(2) * analyser.shape.data().logic.len();
    let wanted = (analyser.budget.scaled(DRAWING_WORK) / cost.max(1) as u64).clamp(DRAWS[0], DRAWS[1]);
    let (mut kills, mut count) = (vec![0.0; rivals.len()], 0.0);
    for seed in (0..wanted).take_while(|_| analyser.budget.check().is_ok()) {
        let drawn = analyser.suite(SuiteOptions { seed: Some(seed), alternatives: 0 }).tests;
        if drawn.len() <= size {
            let sets: Vec<FixedBitSet> = Pool::of(analyser, drawn).kills;
            kills.iter_mut().zip(rivals).for_each(|(kills, rival)| *kills += f64::from(!sets[*rival].is_clear()));
            count += 1.0;
        }
    }
    (Method::Drawn, count, kills.into_iter().map(|kills| (count > 0.0).then(|| [kills / count; 2])).collect())
}
