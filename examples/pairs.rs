//! Counts the pairs of a decision with 2^80 rows, and looks at the first few.

use mcdc::{Criterion, Decision, Options, Vector};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let terms: Vec<String> = (0..40).map(|at| format!("(a{at} && b{at})")).collect();
    let decision: Decision = terms.join(" || ").parse()?;
    let pairs = decision.pairs(&Options::new().criteria([Criterion::UniqueCause]).strict(true))?;

    println!("a0 has {} pairs", pairs.count(0)?);
    for [high, low] in pairs.iter(0)?.take(3) {
        println!("{}\n{}\n", row(&high), row(&low));
    }
    Ok(())
}

fn row(vector: &Vector) -> String {
    let letters = vector.conditions().iter().map(|entry| entry.map_or('-', |value| if value { 'T' } else { 'F' }));
    format!("{} -> {}", letters.collect::<String>(), vector.outcome())
}
