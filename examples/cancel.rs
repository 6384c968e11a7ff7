//! Stops a hopeless analysis from another thread, and keeps what it had decided.

use std::thread;
use std::time::Duration;

use mcdc::{Cancel, Decision, Options};

fn main() -> Result<(), mcdc::Error> {
    let decision: Decision = "var p, q: u32; p > 1 && q > 1 && (u64)p * q == 11903533614251442281u".parse()?;
    let cancel = Cancel::new();
    let options = Options::new().effort(1000.0).cancel(&cancel);

    thread::spawn(move || {
        thread::sleep(Duration::from_millis(200));
        cancel.cancel();
    });
    for obligation in decision.analyze(&options).obligations() {
        println!("{:?} {}: {}", obligation.condition(), obligation.goal(), obligation.status());
    }
    Ok(())
}
