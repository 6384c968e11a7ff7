//! Measures three tests, and finds what to add.

use mcdc::{Decision, Options, Value};

fn main() -> Result<(), mcdc::Error> {
    let decision: Decision = "armed && (speed > 120 || door_open)".parse()?;
    let mut recorder = decision.measure(&Options::new());
    // An input that a test never reads may be left out.
    recorder.add_inputs([("armed", Value::Bool(true)), ("speed", Value::Int(130))])?;
    recorder.add_inputs([("armed", Value::Bool(true)), ("speed", Value::Int(200))])?;
    // A coverage tool records the conditions' values instead.
    recorder.add_vector(&[Some(false), None, None])?;

    let measurement = recorder.finish();
    println!(
        "{:.0}% covered; rows {:?} are enough for that",
        measurement.coverage().percent_of_feasible(),
        measurement.subset()
    );
    for obligation in measurement.obligations().iter().filter(|obligation| !obligation.is_covered()) {
        println!("{}: {}, not covered", obligation.id(), obligation.status());
    }
    for test in measurement.to_add() {
        let inputs: Vec<_> = test.inputs().map(|(variable, value)| format!("{} = {value}", variable.name())).collect();
        println!("add {} -> {}", inputs.join(", "), test.outcome());
    }
    Ok(())
}
