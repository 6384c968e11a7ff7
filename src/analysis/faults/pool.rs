//! Tests at hand, with the rivals that each kills.

use fixedbitset::FixedBitSet;

use super::analyser::MutantAnalyser;
use super::candidates::Candidates;
use super::simulator::{self, LANES};
use crate::ir::{Replayer, Witness};

/// The tests that a pool takes to be whole: if it is only there to spare the engine, and if suites are chosen from it.
const WHOLE: [u64; 2] = [256, 1 << 16];

/// The tests that it takes otherwise.
const SAMPLE: [u64; 2] = [256, 2_048];

/// Steps of evaluation that filling it may take. One test takes one for each term of a condition, and 64 tests take
/// one for each other term.
const WORK: u64 = 100_000_000;

/// The tests that it takes between two looks at the clock.
const BLOCK: usize = 4 * LANES;

pub(super) struct Pool {
    /// The suite that it started from comes first.
    pub tests: Vec<Witness>,
    /// For each rival, the tests that kill it.
    pub kills: Vec<FixedBitSet>,
    /// For every test there is one here that gives each condition the same value, meets the same requirements and kills the
    /// same rivals.
    pub is_whole: bool,
}

impl Pool {
    pub(super) fn new(analyser: &MutantAnalyser<'_>, suite: &[Witness], is_thorough: bool) -> Self {
        let cost = analyser.simulator.plain.len()
            + analyser.shape.data().terms.len()
            + analyser.shape.data().logic.len()
            + analyser.terms.len() / 16;
        let affordable = analyser.budget.scaled(WORK) / cost as u64;
        let [whole, sample] =
            [WHOLE, SAMPLE].map(|sizes| analyser.budget.scaled(sizes[usize::from(is_thorough)]).min(affordable));
        let candidates = Candidates::new(analyser, suite);
        let every = candidates.every(whole);
        let mut is_whole = every.is_some();
        let inputs = every.unwrap_or_else(|| candidates.near(suite, sample as usize));
        let mut replayer = Replayer::new(analyser.shape);
        let mut valid = inputs.into_iter().filter_map(|inputs| replayer.replay(inputs).ok()).peekable();
        let mut pool = Self::of(analyser, suite.to_vec());
        while valid.peek().is_some() {
            pool.extend(analyser, valid.by_ref().take(BLOCK).collect());
            if analyser.budget.check().is_err() {
                break;
            }
        }
        is_whole &= valid.peek().is_none();
        Self { is_whole, ..pool }
    }

    pub(super) fn of(analyser: &MutantAnalyser<'_>, tests: Vec<Witness>) -> Self {
        let mut pool =
            Self { tests: Vec::new(), kills: vec![FixedBitSet::new(); analyser.rivals.len()], is_whole: false };
        pool.extend(analyser, tests);
        pool
    }

    pub(super) fn extend(&mut self, analyser: &MutantAnalyser<'_>, tests: Vec<Witness>) {
        let start = self.tests.len();
        self.kills.iter_mut().for_each(|kills| kills.grow(start + tests.len()));
        for (block, tests) in tests.chunks(LANES).enumerate() {
            let words = analyser.simulator.kills(tests.iter().map(|test| (&test.inputs[..], test.trace.outcome)));
            for (kills, word) in self.kills.iter_mut().zip(words) {
                simulator::ones(word).for_each(|lane| kills.insert(start + block * LANES + lane));
            }
        }
        self.tests.extend(tests);
    }

    /// The tests that pass a check.
    pub(super) fn select(&self, passes: impl Fn(&Witness) -> bool) -> FixedBitSet {
        let mut set = FixedBitSet::with_capacity(self.tests.len());
        set.extend((0..self.tests.len()).filter(|at| passes(&self.tests[*at])));
        set
    }
}
