//! Builds a decision from a tool's own syntax tree, with no text in between.

use mcdc::{Builder, Connective, Expr, Options, Relation, Semantics, Type};

/// The tool's tree.
enum Node {
    And(Box<Node>, Box<Node>),
    SpeedAbove(u16),
    /// A call that the tool knows nothing about, with its id for it.
    Call(u64, &'static str),
}

fn translate(builder: &mut Builder, speed: Expr, node: &Node) -> Expr {
    match node {
        Node::And(left, right) => {
            let (left, right) = (translate(builder, speed, left), translate(builder, speed, right));
            builder.connect(Connective::And, left, right)
        }
        Node::SpeedAbove(limit) => {
            let limit = builder.literal(*limit, Type::U16);
            builder.compare(Relation::Greater, speed, limit)
        }
        Node::Call(id, text) => builder.opaque(*id, text),
    }
}

fn main() -> Result<(), mcdc::Error> {
    let and = |left, right| Node::And(Box::new(left), Box::new(right));
    let tree = and(and(Node::SpeedAbove(120), Node::Call(4711, "door_open()")), Node::SpeedAbove(60));

    let mut builder = Builder::new(Semantics::new());
    let speed = builder.variable_in("speed", Type::U16, 0..=400);
    let root = translate(&mut builder, speed, &tree);
    let analysis = builder.build("alarm", root)?.analyze(&Options::new());

    let conditions: Vec<_> = analysis.conditions().collect();
    for obligation in analysis.obligations() {
        let Some(condition) = obligation.condition().map(|id| conditions[id]) else { continue };
        println!("{} (tag {:?}) as {}: {}", condition.text(), condition.tag(), obligation.goal(), obligation.status());
    }
    Ok(())
}
