//! The grounds for saying that no test tells two expressions apart.

use super::prover::{self, Provers, Restriction};
use super::{Premise, Reason, premises};
use crate::ir::{Arithmetic, KeySet, Origin, Shape, TermId, VarId};
use crate::symbolic::{Budget, Engine, Search};

/// Seeks a test that tells them apart, with the variables in these domains.
pub(crate) type Ask<'a> = &'a dyn Fn(Vec<KeySet>) -> Search;

/// Given that no test does with the macros' stand-ins, succeeds if none does with any other values either.
pub(crate) fn for_any_macros(shape: &Shape, ask: Ask<'_>) -> Result<(), Box<Reason>> {
    if !shape.data().has_macros() || is_refuted(shape, ask, |_| true) {
        return Ok(());
    }
    let macros = shape.data().variables.iter().filter(|variable| variable.origin() == Origin::Macro);
    Err(Box::new(Reason::alike_with_stand_ins(macros.cloned().collect())))
}

/// What the proof that no test does takes for granted. The shapes share their terms, and the tests are the first's.
pub(crate) fn premises_of(shapes: [&Shape; 2], ask: Ask<'_>, budget: &Budget) -> Vec<Premise> {
    let (shape, data) = (shapes[0], shapes[0].data());
    let cone: Vec<TermId> = data.terms.ids().collect();
    let inferred = shapes.map(|shape| premises::inferred(shape, &cone));
    let is_inferred = |name: &str| inferred.iter().flatten().any(|variable| variable.name() == name);
    let inferred = data.variables.iter().filter(|variable| is_inferred(variable.name()));
    let mut found: Vec<Premise> = inferred.cloned().map(Premise::InferredType).collect();

    // Whatever can be lifted stays so, or two restrictions that stand in for each other would both go unnamed.
    let mut lifted: Vec<(VarId, Restriction)> = Vec::new();
    let mut needs_finite = false;
    for each in prover::restrictions(shape, false) {
        if each.1 == Restriction::Range {
            continue;
        }
        if is_refuted(shape, ask, |other| *other != each && !lifted.contains(other)) {
            lifted.push(each);
        } else if each.1 == Restriction::Finite {
            needs_finite = true;
        } else {
            found.push(Premise::ClosedEnum(data.variables[each.0.index()].clone()));
        }
    }

    let mut engine = Engine::within(shape, [], prover::domains(shape, &prover::restrictions(shape, false)), budget);
    let invalid = !engine.valid;
    engine.lift_ban_on_undefined();
    let can_be_undefined = engine.find(&[invalid], &[]) != Ok(None);
    let is_exact = data.semantics.arithmetic() == Arithmetic::Exact;
    let flags = [
        (Premise::FiniteFloats, needs_finite),
        (Premise::Strict, can_be_undefined && !shape.short_circuit),
        (Premise::ExactArithmetic, is_exact && premises::may_differ_in_c(&cone, &mut Provers::new(shape, &[], budget))),
        (Premise::NoUndefinedBehaviour, can_be_undefined),
    ];
    found.extend(flags.into_iter().filter(|(_, applies)| *applies).map(|(premise, _)| premise));
    found
}

/// Macros are free, and of the other restrictions only those that are `kept` apply.
fn is_refuted(shape: &Shape, ask: Ask<'_>, kept: impl FnMut(&(VarId, Restriction)) -> bool) -> bool {
    let mut restrictions = prover::restrictions(shape, false);
    restrictions.retain(kept);
    ask(prover::domains(shape, &restrictions).collect()) == Ok(None)
}
