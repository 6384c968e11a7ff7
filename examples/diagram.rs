//! Reads a decision's BDD: its nodes, where each condition flips it, and which values no input gives its conditions.

use mcdc::bdd::Branch;
use mcdc::{Decision, Options};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let decision: Decision = "speed > 120 && (door_open || speed > 60)".parse()?;
    let options = Options::new();
    let diagram = decision.diagram(&options)?.sift(&options);
    let texts: Vec<&str> = diagram.conditions().map(|condition| condition.text()).collect();

    let name = |branch| match branch {
        Branch::Outcome(outcome) => outcome.to_string(),
        Branch::Node(index) => format!("node {index}"),
    };
    for (index, node) in diagram.nodes().iter().enumerate() {
        let (then, otherwise) = (name(node.branch(true)), name(node.branch(false)));
        println!("node {index}: if {} then {then} else {otherwise}", texts[node.condition()]);
    }

    let spell = |path: Vec<Option<bool>>| {
        let literals = texts.iter().zip(path).filter_map(|(text, value)| Some(format!("`{text}` is {}", value?)));
        literals.collect::<Vec<_>>().join(" and ")
    };
    for (id, text) in texts.iter().enumerate() {
        for path in diagram.difference(id, &options)?.paths(true) {
            println!("`{text}` flips it where {}", spell(path));
        }
    }
    for path in decision.attainable(&options)?.paths(false) {
        println!("there is no input for which {}", spell(path));
    }
    Ok(())
}
