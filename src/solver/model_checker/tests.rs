//! Each method against a search of all states, on seeded random systems.

use super::checker::{CERTIFYING_WORK, VISITING_WORK};
use super::pdr::{Answer, Pdr};
use super::simulate::is_witness;
use super::solver::Meter;
use super::system::Clause;
use super::*;
use crate::solver::{Budget, Gate};
use crate::support::rng::FastRng;

const INPUTS: usize = 2;

fn random_system(seed: u64) -> TransitionSystem {
    let (mut rng, mut system) = (FastRng::fast(seed), TransitionSystem::new());
    let latches = 3 + seed as usize % 7;
    let mut gates: Vec<Gate> = (0..INPUTS + latches).map(|_| system.circuit.input()).collect();
    let mut pick = |gates: &[Gate]| gates[rng.next_u64() as usize % gates.len()].is(rng.next_u64() & 1 == 0);
    for turn in 0..4 * latches {
        let [a, b, c] = [(); 3].map(|()| pick(&gates));
        gates.push(match turn % 4 {
            0 => system.circuit.xor(a, b),
            1 => system.circuit.mux(a, b, c),
            _ => system.circuit.and(a, b),
        });
    }
    // Half of the systems have a counter, which makes for deep goals.
    let mut carry = pick(&gates);
    for (place, &now) in gates[INPUTS..INPUTS + latches].iter().enumerate() {
        let next = if seed & 1 == 0 && place < 4 { system.circuit.xor(now, carry) } else { pick(&gates) };
        carry = system.circuit.and(carry, now);
        system.latches.push(Latch { now, next, is_monitor: false });
    }
    if seed.is_multiple_of(3) {
        system.constraint = system.circuit.any([(); 2].map(|()| pick(&gates)));
    }
    system.goals = (0..8).map(|_| system.circuit.all([(); 4].map(|()| pick(&gates)))).collect();
    system.cone_of_influence(&system.goals)
}

/// For each goal, the length of a shortest run.
fn distances(system: &TransitionSystem) -> Vec<Option<usize>> {
    let mut distances = vec![None; system.goals.len()];
    let (mut seen, mut frontier, mut values) = (vec![0], vec![0], Vec::new());
    for length in 1.. {
        for state in std::mem::take(&mut frontier) {
            for inputs in 0..1_usize << INPUTS {
                system.circuit.simulate(|number| (state | inputs) >> number & 1 == 1, &mut values);
                let holds = |gate: Gate| values[gate.node()] != gate.is_negated();
                if !holds(system.constraint) {
                    continue;
                }
                for (distance, _) in distances.iter_mut().zip(&system.goals).filter(|(_, goal)| holds(**goal)) {
                    distance.get_or_insert(length);
                }
                let set = system.latches.iter().filter(|latch| holds(latch.next));
                let next = set.map(|latch| 1 << system.number(latch.now).unwrap()).sum::<usize>();
                if !seen.contains(&next) {
                    seen.push(next);
                    frontier.push(next);
                }
            }
        }
        if frontier.is_empty() {
            break;
        }
    }
    distances
}

#[test]
fn verdicts_and_lengths_are_those_of_a_search_of_all_states() {
    let (mut deep, mut refuted) = (0, 0);
    for seed in 0..300 {
        let system = random_system(seed);
        let runs = if seed % 4 < 2 { Runs::Few } else { Runs::Separate };
        let outcomes = check(&system, runs, &Budget::default(), &mut ());
        for ((outcome, distance), &goal) in outcomes.iter().zip(distances(&system)).zip(&system.goals) {
            match outcome {
                Outcome::Reached(run) => {
                    assert!(is_witness(&system, run, goal), "seed {seed}");
                    assert_eq!(Some(run.len()), distance, "seed {seed}");
                    deep += usize::from(run.len() > 8);
                }
                Outcome::Unreachable(_) => {
                    assert_eq!(distance, None, "seed {seed}");
                    refuted += 1;
                }
                _ => panic!("seed {seed}: {outcome:?}"),
            }
        }
    }
    assert!(deep > 10 && refuted > 500, "{deep} deep, {refuted} refuted");
}

#[test]
fn frames_alone_settle_every_goal_however_often_they_are_interrupted() {
    let budget = Budget::default();
    for seed in 0..300 {
        let system = random_system(seed);
        for (&goal, distance) in system.goals.iter().zip(distances(&system)) {
            let mut pdr = Pdr::new(system.cone_of_influence(&[goal]), &Meter::new(&budget, 0));
            let answer = (8..30).find_map(|power| pdr.run(&[], &mut Meter::new(&budget, 1 << power)).ok());
            let (slice, meter) = (&pdr.system, &mut Meter::new(&budget, CERTIFYING_WORK));
            match answer.unwrap() {
                Answer::Reached(run) => assert!(is_witness(&system, &run, goal), "seed {seed}"),
                Answer::Invariant(clauses) => {
                    assert_eq!(distance, None, "seed {seed}");
                    assert_eq!(invariants::certify(slice, &[], &clauses, slice.goals[0], meter), Ok(true));
                }
            }
        }
    }
}

#[test]
fn the_search_of_states_finds_shortest_runs() {
    let budget = Budget::default();
    for system in (0..100).map(random_system) {
        for (&goal, distance) in system.goals.iter().zip(distances(&system)) {
            let run =
                explicit::search(&system.cone_of_influence(&[goal]), &mut Meter::new(&budget, VISITING_WORK)).unwrap();
            assert_eq!(run.as_ref().map(Vec::len), distance);
            assert!(run.is_none_or(|run| is_witness(&system, &run, goal)));
        }
    }
}

#[test]
fn induction_and_the_check_of_invariants_refute_no_reachable_goal() {
    let (budget, mut by_several_steps) = (Budget::default(), 0);
    for seed in 0..300 {
        let system = random_system(seed);
        let (distances, meter) = (distances(&system), &mut Meter::new(&budget, CERTIFYING_WORK));
        let proved = |goal: usize, k| {
            assert_eq!(distances[goal], None, "seed {seed}");
            by_several_steps += usize::from(k > 1);
        };
        induction::refute(&system, &[], 6, meter, proved).unwrap();
        let stays_at_start: Vec<Clause> = system.latches.iter().map(|latch| vec![!latch.now]).collect();
        for (&goal, _) in system.goals.iter().zip(&distances).filter(|(_, distance)| distance.is_some()) {
            assert_eq!(invariants::certify(&system, &[], &stays_at_start, goal, meter), Ok(false), "seed {seed}");
        }
    }
    assert!(by_several_steps > 20, "{by_several_steps}");
}

#[test]
fn a_goal_that_needs_a_guess_is_neither_reached_nor_refuted() {
    let mut system = TransitionSystem::new();
    let [input, now] = [(); 2].map(|()| system.circuit.input());
    system.latches.push(Latch { now, next: Gate::TRUE, is_monitor: false });
    system.abstract_inputs.push(AbstractInput { input, used: now });
    system.goals.push(system.circuit.and(input, now));
    assert!(matches!(check(&system, Runs::Few, &Budget::default(), &mut ())[..], [Outcome::MaybeSpurious]));
}
