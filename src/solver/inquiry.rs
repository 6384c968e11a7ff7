//! Asks the SAT solver about one requirement at a time: a pair is two tests at once, and a refutation names what it used.

use super::budget::Shortfall;
use super::circuit::Gate;
use super::composition::{Projection, SelfComposition};
use super::engine::{Engine, SearchResult};
use super::sat::{Lit, Sat};
use crate::ir::{Number, Requirement};

const CONFLICTS: u64 = 100_000;

/// Up to here, asking the truth tables once for each premise takes less time than starting the solver.
const FEW_INPUTS: usize = 13;

pub(crate) enum Reply {
    Met(Vec<Vec<Number>>),
    /// Nothing meets the requirement. The proof used no premises but these.
    Refuted(Vec<Gate>),
}

#[derive(Default)]
pub(crate) struct RequirementSolver {
    /// Made on first use.
    composition: Option<SelfComposition>,
    /// The literal that makes the outcomes differ, and for each condition the one that holds it. Made on first use.
    pairing: Option<(Lit, Vec<Lit>)>,
}

impl RequirementSolver {
    /// One test that meets the requirement, or the two of a pair with the condition true in the first.
    pub(crate) fn meet(
        &mut self,
        engine: &mut Engine<'_>,
        requirement: &Requirement,
    ) -> SearchResult<Vec<Vec<Number>>> {
        if let Requirement::Single(single) = requirement {
            let gate = engine.gate(single);
            return Ok(engine.find(&[gate], &[])?.map(|inputs| vec![inputs]));
        }
        Ok(match self.ask(engine, requirement, &[])? {
            Reply::Met(tests) => Some(tests),
            Reply::Refuted(_) => None,
        })
    }

    /// Seeks tests that meet the requirement, and in which the premises are true.
    pub(crate) fn ask(
        &mut self,
        engine: &mut Engine<'_>,
        requirement: &Requirement,
        premises: &[Gate],
    ) -> Result<Reply, Shortfall> {
        if let (Requirement::Single(single), ..=FEW_INPUTS) = (requirement, engine.circuit.input_count()) {
            let gates = [&[engine.gate(single)], premises].concat();
            let found = engine.find(&gates, &[])?;
            return Ok(found.map_or_else(|| Reply::Refuted(premises.to_vec()), |inputs| Reply::Met(vec![inputs])));
        }
        let composition = self.composition.get_or_insert_with(|| SelfComposition::new(Sat::new(engine.budget)));
        let goals = match requirement {
            Requirement::Single(single) => vec![engine.gate(single)],
            Requirement::Pair(pair) => vec![engine.gate(&pair.half(true)), engine.gate(&pair.half(false))],
        };
        let copies = goals.len();
        composition.grow(engine, copies);
        let mut assumed: Vec<Lit> = (0..copies).map(|copy| composition.literal(engine, copy, goals[copy])).collect();
        if let Requirement::Pair(pair) = requirement {
            let (opposite, holds) = self.pairing.get_or_insert_with(|| relate(composition, engine));
            assumed.push(*opposite);
            assumed.extend(engine.shape.ids().filter(|id| pair.keeps_equal(*id)).map(|id| holds[id.index()]));
        }
        let first_premise = assumed.len();
        for premise in premises {
            assumed.extend((0..copies).map(|copy| composition.literal(engine, copy, *premise)));
        }
        let kept = [&goals, premises].concat();
        let projection = Projection { copies, gates: &kept, whole_vector: copies > 1 };
        if let Some(tests) = composition.solve(engine, &assumed, projection, &mut engine.budget.scaled(CONFLICTS))? {
            return Ok(Reply::Met(tests));
        }
        let literals = assumed[first_premise..].chunks(copies);
        let used =
            premises.iter().zip(literals).filter(|(_, each)| each.iter().any(|it| composition.sat.in_unsat_core(*it)));
        Ok(Reply::Refuted(used.map(|(premise, _)| *premise).collect()))
    }
}

fn relate(composition: &mut SelfComposition, engine: &Engine<'_>) -> (Lit, Vec<Lit>) {
    let in_both = |composition: &mut SelfComposition, gate| [0, 1].map(|copy| composition.literal(engine, copy, gate));
    let (opposite, [high, low]) = (composition.sat.fresh(), in_both(composition, engine.flow.outcome));
    composition.sat.add([!opposite, high, low]);
    composition.sat.add([!opposite, !high, !low]);
    let holds = engine.flow.conditions().iter().map(|condition| {
        let ([seen_high, seen_low], [high, low]) =
            (in_both(composition, condition.evaluated), in_both(composition, condition.value));
        let hold = composition.sat.fresh();
        composition.sat.add([!hold, !seen_high, !seen_low, high, !low]);
        composition.sat.add([!hold, !seen_high, !seen_low, !high, low]);
        hold
    });
    (opposite, holds.collect())
}
