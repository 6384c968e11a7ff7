//! How likely a smallest suite for the criteria is to kill each mutant, and whether every adequate suite does.
//!
//! Suites are sets of the rows of `table`. `count` goes through all of them, or through a weighted sample. Where
//! neither works, the suite builder draws some.

mod count;
mod table;

use std::ops::RangeInclusive;

use fixedbitset::FixedBitSet;

use self::table::Table;
use super::lab::Lab;
use super::pool::Pool;
use crate::ir::{Need, Single, Witness};
use crate::suite::{self, Choice, can_avoid};
use crate::symbolic::Engine;

/// The suites that the builder draws: as many as this work allows, within these limits. One takes the square of the
/// number of needs, times the size of the decision.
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
pub(super) fn detect(lab: &Lab<'_>, pool: &Pool, rivals: &[usize]) -> (Suites, Vec<Detection>) {
    let own = lab.suite(Choice::default());
    let feasible = super::feasible(lab.requirements, &own.fates);
    let needs: Vec<&Need> = feasible.iter().map(|requirement| &requirement.need).collect();
    // Otherwise an adequate suite may have to do more than these needs say.
    let is_sure = own.fates.iter().all(|fate| !matches!(fate, suite::Fate::Unknown(_)))
        && lab.requirements.iter().all(|requirement| requirement.doubt.is_none());

    let table = Table::new(lab, pool, &needs, rivals);
    let is_countable = is_sure && own.tests.len() == own.lower_bound;
    let counted =
        table.as_ref().filter(|_| is_countable).and_then(|it| count::count(it, &needs, own.tests.len(), lab.budget));
    let (method, count, probabilities) = counted.unwrap_or_else(|| draw(lab, rivals, own.tests.len()));

    let mut sample = Pool::of(lab, own.tests.clone());
    sample.extend(lab, pool.tests.iter().take(SPARING_TESTS).cloned().collect());
    let detection = |(at, probability): (usize, Option<[f64; 2]>)| {
        let rows = table.as_ref().and_then(|table| Some(table.kills[at].as_ref()?[1].count_ones(..)));
        let is_certain = is_certain(lab, &sample, &needs, rivals[at]).filter(|is_certain| is_sure || *is_certain);
        Detection { probability, rows, is_certain }
    };
    let conditions = crate::ir::Shape::new(&lab.shape.decision, true, true).conditions.len();
    let suites =
        Suites { method, size: own.tests.len(), count, rows: table.as_ref().map(|it| it.rows.len()), conditions };
    (suites, probabilities.into_iter().enumerate().map(detection).collect())
}

/// The tests of the pool that are searched for an adequate suite that spares a mutant, before the engine is asked.
const SPARING_TESTS: usize = 128;

fn is_certain(lab: &Lab<'_>, sample: &Pool, needs: &[&Need], rival: usize) -> Option<bool> {
    lab.budget.check_quick().ok()?;
    let sparing: Vec<&Witness> = sample.kills[rival].zeroes().map(|at| &sample.tests[at]).collect();
    if needs.iter().all(|need| suite::tests_for(need, sparing.iter().copied().enumerate()).is_some()) {
        return Some(false);
    }
    let shape = lab.shape_with(&[rival]);
    let mut engine = Engine::new(&shape, needs.iter().copied(), lab.budget);
    let differs = engine.gate(&Single::Differs(0));
    can_avoid(&mut engine, needs, differs, &sparing).ok().map(|can_avoid| !can_avoid)
}

/// The method, its count, and the probability for each rival.
type Tally = (Method, f64, Vec<Option<[f64; 2]>>);

fn draw(lab: &Lab<'_>, rivals: &[usize], size: usize) -> Tally {
    let cost = lab.requirements.len().pow(2) * lab.shape.data().logic.len();
    let wanted = (lab.budget.scaled(DRAWING_WORK) / cost.max(1) as u64).clamp(DRAWS[0], DRAWS[1]);
    let (mut kills, mut count) = (vec![0.0; rivals.len()], 0.0);
    for seed in (0..wanted).take_while(|_| lab.budget.check().is_ok()) {
        let drawn = lab.suite(Choice { seed: Some(seed), alternatives: 0 }).tests;
        if drawn.len() <= size {
            let sets: Vec<FixedBitSet> = Pool::of(lab, drawn).kills;
            kills.iter_mut().zip(rivals).for_each(|(kills, rival)| *kills += f64::from(!sets[*rival].is_clear()));
            count += 1.0;
        }
    }
    (Method::Drawn, count, kills.into_iter().map(|kills| (count > 0.0).then(|| [kills / count; 2])).collect())
}
