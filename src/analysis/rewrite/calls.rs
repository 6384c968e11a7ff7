//! Warns of what a rewrite does to calls and opaque conditions, which may have side effects, and to reads that may
//! fail.
//!
//! To the solver each of those is a plain input, so `f() && a` is equivalent to `a && f()`. The warnings say what that
//! verdict leaves out: here, that the rewrite can skip a call that the original makes.
//!
//! An *opaque* condition is one that a caller of the library has built without saying what it computes.

use std::cmp::Ordering;

use hashbrown::HashMap;

use crate::ir::{Accesses, Op, Shape, TermId, Terms, VarId};
use crate::solver::{Budget, Engine, Gate, Miter};

/// A sentence for each difference. Both arrays have the original first, and then the rewrite.
pub(super) fn warnings(mut shapes: [Shape; 2], [before, after]: &[Accesses; 2], budget: &Budget) -> Vec<String> {
    let original = shapes[0].decision.clone();
    let name = |variable: &VarId| original.variables()[variable.index()].name();
    let mut warnings = Vec::new();
    let [(kept, dropped), (kept_after, added)]: [(Vec<VarId>, Vec<VarId>); 2] = [(before, after), (after, before)]
        .map(|(own, other)| own.calls.iter().partition(|call| other.calls.contains(call)));
    warnings.extend(dropped.iter().map(|call| format!("the rewrite does not call `{}`", name(call))));
    warnings.extend(added.iter().map(|call| format!("only the rewrite calls `{}`", name(call))));
    if let Some((first, moved)) = kept.iter().zip(&kept_after).find(|(first, moved)| first != moved) {
        warnings.push(format!("the calls are reordered: the rewrite has `{}` before `{}`", name(moved), name(first)));
    }
    let uses = [0, 1].map(|side| opaque_uses(&shapes[side], before, after));
    let mut kept_opaques = Vec::new();
    for opaque in before.opaques.iter().chain(after.opaques.iter().filter(|it| !before.opaques.contains(it))) {
        let [own, other] = uses.each_ref().map(|uses| uses.get(opaque).copied().unwrap_or(0));
        let change = match other.cmp(&own) {
            Ordering::Equal => {
                kept_opaques.push(*opaque);
                continue;
            }
            Ordering::Less if other == 0 => "drops",
            Ordering::Less => "drops a use of",
            Ordering::Greater => "adds a use of",
        };
        warnings
            .push(format!("the rewrite {change} the opaque condition `{}`, which may have side effects", name(opaque)));
    }
    if kept.is_empty() && kept_opaques.is_empty() && after.reads.is_empty() {
        return warnings;
    }

    // What both expressions have may still be evaluated in different tests, which takes the solver to find out.
    let terms = &original.0.terms;
    // `mutants` lists further terms that the solver is to encode beside the conditions.
    shapes[0].mutants.extend(terms.ids().filter_map(|id| controlling_operand(terms, id)));
    let (mut engine, miter) = Miter::new(shapes.each_ref(), [&[], &[]], original.0.domains(), budget);
    let evaluated: [Vec<Gate>; 2] =
        [&engine.flow, &miter.flow].map(|flow| flow.conditions().iter().map(|it| it.evaluated).collect());
    let [own, other] = [0, 1].map(|side| read_conditions(&mut engine, &shapes[side], &evaluated[side]));
    // Warns unless it is proved that no test reads the variable in the rewrite alone (`is_new`), or in the original
    // alone.
    let mut warn = |variable: &VarId, is_new: bool, verb: &str, original: &str| {
        let [before, after] =
            [&own, &other].map(|read_conditions| read_conditions.get(variable).copied().unwrap_or(Gate::FALSE));
        if engine.find(&[before.is(!is_new), after.is(is_new)], &[]) != Ok(None) {
            warnings.push(format!("the rewrite can {verb} `{}` where the original {original}", name(variable)));
        }
    };
    for call in &kept {
        warn(call, false, "skip the call", "makes it");
        warn(call, true, "make the call", "skips it");
    }
    for opaque in &kept_opaques {
        warn(opaque, false, "skip the opaque condition", "evaluates it");
        warn(opaque, true, "evaluate the opaque condition", "skips it");
    }
    after.reads.iter().for_each(|read| warn(read, true, "read", "does not"));
    warnings
}

/// How many of the decision's conditions read each variable. It is empty unless some variable is opaque.
fn opaque_uses(shape: &Shape, before: &Accesses, after: &Accesses) -> HashMap<VarId, usize> {
    let (data, mut uses) = (shape.data(), HashMap::new());
    if !before.opaques.is_empty() || !after.opaques.is_empty() {
        for variable in data.occurrences.iter().flat_map(|it| data.terms.variables([it.term])) {
            *uses.entry(variable).or_default() += 1;
        }
    }
    uses
}

/// The operand whose value says which others are evaluated.
fn controlling_operand(terms: &Terms, id: TermId) -> Option<TermId> {
    match terms[id].op {
        Op::Connect(connective, left, _) => connective.skips_at().map(|_| left),
        Op::Select(selector, ..) => Some(selector),
        _ => None,
    }
}

/// For each variable, a gate that is true when the decision reads it. `evaluated` has such a gate for each condition.
fn read_conditions(engine: &mut Engine<'_>, shape: &Shape, evaluated: &[Gate]) -> HashMap<VarId, Gate> {
    let terms = &shape.data().terms;
    let mut reach = vec![Gate::FALSE; terms.len()];
    for (condition, gate) in shape.conditions.iter().zip(evaluated) {
        reach[condition.term.index()] = engine.circuit.or(reach[condition.term.index()], *gate);
    }
    for id in terms.ids().rev() {
        let way = controlling_operand(terms, id).map(|controlling_operand| engine.value(controlling_operand));
        for (slot, operand) in terms[id].op.operands().into_iter().enumerate() {
            let taken = match (terms[id].op, way) {
                (Op::Connect(connective, ..), Some(left)) if slot == 1 => left.is(connective.skips_at() == Some(false)),
                (_, Some(selector)) if slot > 0 => selector.is(slot == 1),
                _ => Gate::TRUE,
            };
            let here = engine.circuit.and(reach[id.index()], taken);
            reach[operand.index()] = engine.circuit.or(reach[operand.index()], here);
        }
    }
    terms.ids().filter_map(|id| Some((terms.variable(id)?, reach[id.index()]))).collect()
}
