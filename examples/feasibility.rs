//! Asks whether a gap that a coverage tool reports can be closed at all.

use mcdc::{Criterion, Decision, Goal, Options, Verdict};

fn main() -> Result<(), mcdc::Error> {
    let decision: Decision = "var wear, limit: u8; assume limit <= 5; wear > 8 && (worn || wear > limit)".parse()?;
    let options = Options::new();

    show("the third condition as false", decision.check(Criterion::Masking, Some(2), Goal::False, &options)?);
    show("the vector T F ?", decision.check_vector(&[Some(true), Some(false), None], &options)?);
    Ok(())
}

fn show(question: &str, verdict: Verdict) {
    match verdict {
        Verdict::Feasible(tests) => {
            for (variable, value) in tests[0].inputs() {
                println!("{question}: set {} to {value}", variable.name());
            }
        }
        Verdict::Infeasible(reason) => {
            println!("{question}: {reason}");
            println!("  conditions {:?}, assumptions {:?}", reason.conditions(), reason.assumptions());
        }
        Verdict::Unknown(reason) => println!("{question} is undecided: {reason}"),
    }
}
