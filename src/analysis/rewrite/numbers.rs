//! Finds an input at which two numbers differ, for a rewrite such as `x + x` to `2 * x`.
//!
//! A number counts as a truth value in a decision, so the verdict on such a rewrite only says whether the two are zero
//! together.

use std::sync::Arc;

use crate::ir::{
    Assumption, Connective, Decision, DecisionData, Evaluator, Number, Op, Origin, Relation, Replayer, Shape, Sort,
    TermId, Typer, Val,
};
use crate::solver::{Budget, Engine, Shortfall};

/// A sentence on where the two numbers differ, unless it is proved that they never do. Each macro, a constant whose
/// value was not given, has one fixed value in that proof.
pub(super) fn difference(decisions: &[Decision; 2], budget: &Budget) -> Option<String> {
    const START: &str = "the verdict is on truth alone";
    let numbers = [number(&decisions[0])?, number(&decisions[1])?];
    let shape = Shape::short_circuiting(&where_they_differ(decisions, numbers));
    let data = shape.data();
    let found = Engine::new(&shape, [], budget).find(&[], &[]).transpose()?;
    let witness = match found.and_then(|inputs| Replayer::new(&shape).replay(inputs).map_err(|_| Shortfall::Replay)) {
        Ok(witness) => witness,
        Err(shortfall) => return Some(format!("{START}, and it is unknown whether the numbers differ: {shortfall}")),
    };

    let mut evaluator = Evaluator::new(&data.terms);
    evaluator.run(data.terms.ids(), &witness.inputs);
    let [original, rewritten] = numbers.map(|id| match evaluator.value(id) {
        Val::Int(value) => value.to_string(),
        Val::Wide(value) => value.to_string(),
        Val::Float(value) if numbers.iter().all(|it| data.terms[*it].sort == Sort::F32) => {
            format!("{:?}", *value as f32)
        }
        Val::Float(value) => format!("{value:?}"),
        Val::Undefined => unreachable!("the replay has shown that both are defined"),
    });
    let mut inputs: Vec<_> = data.variables.iter().zip(&witness.inputs).collect();
    inputs.sort_by_key(|(variable, _)| variable.origin() == Origin::Macro);
    let inputs: String = inputs.iter().map(|(it, input)| it.assignment(it.0.value_of(**input)) + ", ").collect();
    let with = if inputs.is_empty() { "" } else { "with " };
    Some(format!(
        "{START}, and the numbers differ: {with}{inputs}the original is {original} and the rewrite is {rewritten}"
    ))
}

/// The number that is the decision's one condition.
fn number(decision: &Decision) -> Option<TermId> {
    let (terms, [condition]) = (&decision.0.terms, &decision.0.occurrences[..]) else { return None };
    if let Op::Truth(number) = terms[terms.unguarded(condition.term)].op { Some(number) } else { None }
}

/// The original, under the assumption that the rewrite is defined and has another value. Two NaNs are the same.
fn where_they_differ([original, rewritten]: &[Decision; 2], [a, b]: [TermId; 2]) -> Decision {
    let (terms, mut typer) = (&original.0.terms, Typer::new(original.semantics()));
    // No term is there twice, so each keeps its id.
    for id in terms.ids() {
        typer.intern(terms[id].op, terms[id].sort);
    }
    let differs = if terms[a].sort.is_float() || terms[b].sort.is_float() {
        let [a_is_number, b_is_number] = [a, b].map(|it| typer.compare(Relation::Equal, it, it));
        let has_number = typer.connect(Connective::EagerOr, a_is_number, b_is_number);
        let unequal = typer.compare(Relation::NotEqual, a, b);
        typer.connect(Connective::EagerAnd, has_number, unequal)
    } else {
        // C would convert -1 and 4294967295u to one value first.
        typer.intern(Op::Compare(Relation::NotEqual, a, b), Sort::Bool)
    };
    let truth = typer.literal(Number::Int(1), Sort::Bool);
    let is_defined = typer.connect(Connective::EagerOr, rewritten.0.occurrences[0].term, truth);

    let mut data = DecisionData { terms: typer.finish(), ..(*original.0).clone() };
    data.assumptions.extend([is_defined, differs].map(|term| Assumption {
        term,
        text: String::new(),
        phrase: None,
        tag: None,
    }));
    Decision(Arc::new(data))
}
