//! A coverage tool: instrumented code records condition vectors, and one handle says what they cover and what is left.

use std::collections::BTreeSet;

use mcdc::{Compiled, Decision, Options, Verdict};

/// The value of each condition in one evaluation, or `None` where it was skipped.
type Vector = [Option<bool>; 4];

const DECISION: &str = "var speed: u16; armed && (speed > 120 || (door_open && speed < 200))";

/// The code under test, with a probe around each condition.
fn brakes(armed: bool, speed: u16, door_open: bool) -> (bool, Vector) {
    let mut vector = [None; 4];
    let mut probe = |condition: usize, value: bool| *vector[condition].insert(value);
    let outcome = probe(0, armed) && (probe(1, speed > 120) || (probe(2, door_open) && probe(3, speed < 200)));
    (outcome, vector)
}

fn main() -> Result<(), mcdc::Error> {
    let mut compiled = DECISION.parse::<Decision>()?.compile(&Options::new());

    let mut log: Vec<Vector> = (0..10_000).map(|run| brakes(run % 7 > 0, run % 300, false).1).collect();
    // Two threads that write one record at once can leave a vector that no input gives.
    log.push([Some(true), Some(false), Some(true), Some(false)]);

    // Only the first sight of a vector costs a search, so each record can be checked as it arrives.
    let mut seen = BTreeSet::new();
    for (number, vector) in log.iter().enumerate() {
        match compiled.check_vector(vector)? {
            Verdict::Feasible(_) => drop(seen.insert(*vector)),
            Verdict::Infeasible(reason) => println!("record {number} is damaged: {reason}"),
            Verdict::Unknown(reason) => println!("record {number} cannot be checked: {reason}"),
        }
    }

    let mut recorder = compiled.measure();
    for vector in &seen {
        recorder.add_vector(vector)?;
    }
    let measurement = recorder.finish();
    println!("{:.0}% of the feasible obligations are covered", measurement.coverage().percent_of_feasible());

    let obligations = measurement.obligations().iter().enumerate();
    let gaps: Vec<usize> = obligations.filter(|(_, it)| !it.is_covered()).map(|(position, _)| position).collect();
    explain("anywhere", &mut compiled, &gaps)?;
    compiled.assume("!door_open")?;
    explain("on a rig whose door is bolted", &mut compiled, &gaps)
}

fn explain(place: &str, compiled: &mut Compiled, gaps: &[usize]) -> Result<(), mcdc::Error> {
    println!("{place}:");
    let obligations = compiled.obligations();
    for &gap in gaps {
        let advice = match compiled.check_obligation(gap)? {
            Verdict::Feasible(tests) => {
                let inputs = tests[0].inputs().map(|(variable, value)| format!("{} = {value}", variable.name()));
                format!("test with {}", inputs.collect::<Vec<_>>().join(", "))
            }
            Verdict::Infeasible(reason) | Verdict::Unknown(reason) => reason.to_string(),
        };
        println!("  {}: {advice}", obligations[gap].id());
    }
    Ok(())
}
