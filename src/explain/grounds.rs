//! The grounds for saying that no test tells two expressions apart.

use super::prover::{self, Provers, Restriction};
use super::{Premise, Reason, premises};
use crate::ir::{Arithmetic, KeySet, Origin, Shape, TermId, VarId, Variable};
use crate::solver::{Budget, Engine, Gate, SearchResult};

/// Seeks a test that tells them apart, with the variables in these domains.
pub(crate) type Ask<'a> = &'a dyn Fn(Vec<KeySet>) -> SearchResult;

/// Given that no test does with the macros' stand-ins, succeeds if none does with any other values either.
pub(crate) fn for_any_macros(shape: &Shape, ask: Ask<'_>) -> Result<(), Box<Reason>> {
    if !shape.data().has_macros() || is_refuted(shape, ask, |_| true) {
        return Ok(());
    }
    let macros = shape.data().variables.iter().filter(|variable| variable.origin() == Origin::Macro);
    Err(Box::new(Reason::alike_with_stand_ins(macros.cloned().collect())))
}

/// What any proof about some shapes may take for granted. They share their terms, and the tests are the first's.
pub(crate) fn common_premises(shapes: &[&Shape], budget: &Budget) -> Vec<Premise> {
    let (shape, data) = (shapes[0], shapes[0].data());
    let cone: Vec<TermId> = data.terms.ids().collect();
    let inferred: Vec<Variable> = shapes.iter().flat_map(|shape| premises::inferred(shape, &cone)).collect();
    let inferred = data.variables.iter().filter(|variable| inferred.iter().any(|it| it.name() == variable.name()));

    let mut engine = Engine::within(shape, [], prover::domains(shape, &prover::restrictions(shape, false)), budget);
    let invalid = !engine.valid;
    engine.lift_ban_on_undefined();
    let can_be_undefined = invalid != Gate::FALSE && engine.find(&[invalid], &[]) != Ok(None);
    let is_exact = data.semantics.arithmetic() == Arithmetic::Exact;
    let flags = [
        (Premise::Strict, can_be_undefined && !shape.short_circuit),
        (Premise::ExactArithmetic, is_exact && premises::may_differ_in_c(&cone, &mut Provers::new(shape, &[], budget))),
        (Premise::NoUndefinedBehaviour, can_be_undefined),
    ];
    let flags = flags.into_iter().filter(|(_, applies)| *applies).map(|(premise, _)| premise);
    inferred.cloned().map(Premise::InferredType).chain(flags).chain(premises::of_front_end(data, &cone)).collect()
}

/// The closed enums and finite floats that the proof that no test does needs.
pub(crate) fn own_premises(shape: &Shape, ask: Ask<'_>) -> Vec<Premise> {
    let mut open = prover::restrictions(shape, false);
    open.retain(|(_, restriction)| *restriction != Restriction::Range);
    if open.is_empty() || is_refuted(shape, ask, |each| !open.contains(each)) {
        return Vec::new();
    }
    // Whatever can be lifted stays so, or two restrictions that stand in for each other would both go unnamed.
    let (mut lifted, mut found, mut needs_finite) = (Vec::new(), Vec::new(), false);
    for each in open {
        if is_refuted(shape, ask, |other| *other != each && !lifted.contains(other)) {
            lifted.push(each);
        } else if each.1 == Restriction::Finite {
            needs_finite = true;
        } else {
            found.push(Premise::ClosedEnum(shape.data().variables[each.0.index()].clone()));
        }
    }
    found.extend(needs_finite.then_some(Premise::FiniteFloats));
    found
}

/// Macros are free, and of the other restrictions only those that are `kept` apply.
fn is_refuted(shape: &Shape, ask: Ask<'_>, kept: impl FnMut(&(VarId, Restriction)) -> bool) -> bool {
    let mut restrictions = prover::restrictions(shape, false);
    restrictions.retain(kept);
    ask(prover::domains(shape, &restrictions).collect()) == Ok(None)
}
