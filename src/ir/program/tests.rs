use super::*;
use crate::ir::{Connective, Number, Relation, Semantics, Shape, Type, VarId};

fn read(model: &Model, id: VarId) -> Tree {
    Tree::leaf(Kind::Read(id), model.variable(id).ty().clone(), 1)
}

fn int(value: i128) -> Tree {
    Tree::leaf(Kind::Literal(Number::Int(value)), Type::Integer, 1)
}

#[test]
fn division_is_euclidean() {
    let mut model = Model::new("divide", "t.lus".into(), Semantics::new(), true);
    let [a, b] = ["a", "b"].map(|name| model.declare(name.into(), Type::Integer, None, Purpose::Input));
    let results = [("q", Kind::Div), ("r", Kind::Mod)].map(|(name, kind)| {
        let target = model.declare(name.into(), Type::Integer, None, Purpose::Output);
        let tree = Tree::new(kind, Type::Integer, 1, [read(&model, a), read(&model, b)]);
        model.equations.push(Equation { target, tree, clock: None });
        target
    });
    let machine = Machine::new(model);
    let mut simulator = Simulator::new(&machine);
    for (a, b) in (-7..=7).flat_map(|a: i128| [-3, -1, 2, 3].map(|b| (a, b))) {
        simulator.step(&[Number::Int(a), Number::Int(b)]).unwrap();
        assert_eq!(results.map(|id| simulator.value(id)), [a.div_euclid(b), a.rem_euclid(b)].map(Number::Int));
    }
    assert_eq!(simulator.step(&[Number::Int(1), Number::Int(0)]), Err(InvalidStep::Undefined(results[0])));
}

#[test]
fn a_decision_in_an_arm_counts_only_where_the_arm_is_chosen() {
    let mut model = Model::new("nested", "t.lus".into(), Semantics::new(), true);
    let [a, b] = ["a", "b"].map(|name| model.declare(name.into(), Type::Bool, None, Purpose::Input));
    let n = model.declare("n".into(), Type::Integer, None, Purpose::Input);
    let target = model.declare("out".into(), Type::Bool, None, Purpose::Output);
    let large = Tree::new(Kind::Compare(Relation::Greater), Type::Bool, 1, [read(&model, n), int(5)]);
    let arm = Tree::new(Kind::Connect(Connective::EagerAnd), Type::Bool, 1, [read(&model, b), large]);
    let tree = Tree::new(Kind::If, Type::Bool, 1, [read(&model, a), arm, read(&model, b)]);
    model.equations.push(Equation { target, tree, clock: None });
    let machine = Machine::new(model);
    let found: Vec<_> = machine.decisions().iter().map(|each| (each.decision.name(), each.decision.text())).collect();
    assert_eq!(found, [("out#1", "a"), ("out#2", "b and n > 5")]);
    let (inner, mut simulator) = (&machine.decisions()[1], Simulator::new(&machine));
    let shape = Shape::strict(&inner.decision);
    for (chosen, outcome) in [(0, None), (1, Some(true))] {
        simulator.step(&[chosen, 1, 6].map(Number::Int)).unwrap();
        assert_eq!(simulator.witness(inner, &shape).map(|witness| witness.trace.outcome), outcome);
    }
}
