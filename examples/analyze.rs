//! Analyses a string.

use mcdc::{Decision, Options};

fn main() -> Result<(), mcdc::Error> {
    let decision: Decision = "speed > 120 && (door_open || speed > 60)".parse()?;
    let analysis = decision.analyze(&Options::new());
    for test in analysis.tests() {
        let inputs: Vec<_> = test.inputs().map(|(variable, value)| format!("{} = {value}", variable.name())).collect();
        println!("{} -> {}", inputs.join(", "), test.outcome());
    }
    for reason in analysis.obligations().iter().filter_map(|obligation| obligation.reason()) {
        println!("{reason}");
    }
    Ok(())
}
