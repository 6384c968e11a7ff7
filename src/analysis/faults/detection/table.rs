//! A decision's truth table: a row for each way to give its conditions values and meet its goals.

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;

use crate::analysis::faults::analyser::MutantAnalyser;
use crate::analysis::faults::pool::Pool;
use crate::ir::{Number, Replayer, Requirement, Single, Witness};
use crate::solver::{Engine, Gate, Shortfall};

/// The rows that the engine may list, times the number of rivals; and the rows in any case.
const CELLS: u64 = 200_000;
const ROWS: u64 = 1_024;

/// Each condition's value if it is defined, and then whether each goal on operands is met.
type Key = Vec<Option<bool>>;

pub(super) struct Table {
    pub rows: Vec<Witness>,
    /// For each rival, the rows in which all tests kill it, and those in which some do, unless a budget ran out.
    pub kills: Vec<Option<[FixedBitSet; 2]>>,
}

struct Rows<'r> {
    replayer: Replayer<'r>,
    analyser: &'r MutantAnalyser<'r>,
    goals: Vec<&'r Single>,
    keys: Vec<Key>,
    positions: HashMap<Key, usize>,
    witnesses: Vec<Witness>,
}

impl Table {
    /// `None` if there are too many rows to list.
    pub(super) fn new(
        analyser: &MutantAnalyser<'_>,
        pool: &Pool,
        requirements: &[&Requirement],
        rivals: &[usize],
    ) -> Option<Self> {
        let goals = requirements.iter().filter_map(|requirement| match requirement {
            Requirement::Single(goal @ Single::InRange { .. }) => Some(goal),
            _ => None,
        });
        let (keys, positions, witnesses) = Default::default();
        let mut rows = Rows {
            replayer: Replayer::new(analyser.shape),
            analyser,
            goals: goals.collect(),
            keys,
            positions,
            witnesses,
        };
        let row_of: Vec<usize> =
            pool.tests.iter().map(|test| rows.of(test.inputs.clone()).ok()).collect::<Option<_>>()?;
        if !pool.is_whole {
            let most = analyser.budget.scaled(ROWS.min(CELLS / rivals.len().max(1) as u64)) as usize;
            let mut engine = Engine::new(analyser.shape, requirements.iter().copied(), analyser.budget);
            let mut seen = (0..rows.keys.len()).collect();
            rows.gather(&mut engine, Gate::TRUE, &mut seen, most).ok()?;
        }

        let count = rows.keys.len();
        let kills = |&rival: &usize| {
            let mut seen = [0; 2].map(|_| FixedBitSet::with_capacity(count));
            row_of
                .iter()
                .enumerate()
                .for_each(|(at, row)| seen[usize::from(pool.kills[rival].contains(at))].insert(*row));
            if !pool.is_whole {
                analyser.budget.check().ok()?;
                let shape = analyser.shape_with(&[rival]);
                let mut engine = Engine::new(&shape, requirements.iter().copied(), analyser.budget);
                let differs = engine.gate(&Single::Differs(0));
                for kills in [false, true] {
                    rows.gather(&mut engine, differs.is(kills), &mut seen[usize::from(kills)], count).ok()?;
                }
            }
            let [mut sparing, killing] = seen;
            sparing.toggle_range(..);
            Some([sparing, killing])
        };
        Some(Self { kills: rivals.iter().map(kills).collect(), rows: rows.witnesses })
    }
}

impl Rows<'_> {
    /// The position of a test's row, which may be a new one.
    fn of(&mut self, inputs: Vec<Number>) -> Result<usize, Shortfall> {
        let witness = self.replayer.replay(inputs).map_err(|_| Shortfall::Replay)?;
        let values = self.analyser.shape.ids().map(|id| self.replayer.value(id));
        let key: Key = values.chain(self.goals.iter().map(|goal| Some(goal.is_met_by(&witness)))).collect();
        Ok(*self.positions.entry(key).or_insert_with_key(|key| {
            self.keys.push(key.clone());
            self.witnesses.push(witness);
            self.keys.len() - 1
        }))
    }

    /// Adds to `seen` each row that has a test in which `gate` is true. The table may have `most` rows.
    fn gather(
        &mut self,
        engine: &mut Engine<'_>,
        gate: Gate,
        seen: &mut FixedBitSet,
        most: usize,
    ) -> Result<(), Shortfall> {
        let goals: Vec<Gate> = self.goals.iter().map(|goal| engine.gate(goal)).collect();
        let (mut unseen, mut fresh): (_, Vec<usize>) = (Gate::TRUE, seen.ones().collect());
        while self.keys.len() <= most {
            for key in fresh.drain(..).map(|row| &self.keys[row]) {
                let (values, met) = key.split_at(key.len() - goals.len());
                let values = values.iter().zip(engine.flow.conditions()).flat_map(|(value, gates)| {
                    value.map_or([!gates.defined, Gate::TRUE], |value| [gates.defined, gates.value.is(value)])
                });
                let row = engine
                    .circuit
                    .all(values.chain(goals.iter().zip(met).map(|(goal, met)| goal.is(*met == Some(true)))));
                unseen = engine.circuit.and(unseen, !row);
            }
            engine.budget.check()?;
            let Some(inputs) = engine.find(&[gate, unseen], &[])? else { return Ok(()) };
            let row = self.of(inputs)?;
            if seen.contains(row) {
                return Err(Shortfall::Replay);
            }
            seen.grow_and_insert(row);
            fresh.push(row);
        }
        Err(Shortfall::Search)
    }
}
