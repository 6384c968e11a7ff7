//! What a rewrite does to calls that may have side effects.

use hashbrown::HashMap;

use crate::ir::{ConditionId, Shape, VarId};
use crate::symbolic::{Budget, Twin};

/// `calls` has each expression's, from the left.
pub(super) fn warnings(shapes: &[Shape; 2], calls: &[Vec<VarId>; 2], budget: &Budget) -> Vec<String> {
    let [before, after] = calls;
    let name = |call: &VarId| shapes[0].data().variables[call.index()].name();
    let mut warnings = Vec::new();
    let [(kept, dropped), (kept_after, added)]: [(Vec<VarId>, Vec<VarId>); 2] =
        [(before, after), (after, before)].map(|(own, other)| own.iter().partition(|call| other.contains(call)));
    warnings.extend(dropped.iter().map(|call| format!("the rewrite does not call `{}`", name(call))));
    warnings.extend(added.iter().map(|call| format!("only the rewrite calls `{}`", name(call))));
    if let Some((first, moved)) = kept.iter().zip(&kept_after).find(|(first, moved)| first != moved) {
        warnings.push(format!("the calls are reordered: the rewrite has `{}` before `{}`", name(moved), name(first)));
    }
    if kept.is_empty() {
        return warnings;
    }

    let (mut engine, twin) = Twin::new(shapes.each_ref(), [&[], &[]], shapes[0].data().domains(), budget);
    let [own, other] = shapes.each_ref().map(readers);
    for call in &kept {
        let [before, after] = [(&own, &engine.flow), (&other, &twin.flow)].map(|(readers, flow)| {
            readers.get(call).into_iter().flatten().map(|id| flow.of(*id).evaluated).collect::<Vec<_>>()
        });
        let [before, after] = [before, after].map(|gates| engine.circuit.any(gates));
        let changes = [([before, !after], "skip", "makes"), ([!before, after], "make", "skips")];
        for (gates, verb, original) in changes {
            if engine.find(&gates, &[]) != Ok(None) {
                warnings
                    .push(format!("the rewrite can {verb} the call `{}` where the original {original} it", name(call)));
            }
        }
    }
    warnings
}

/// The conditions that read each variable.
fn readers(shape: &Shape) -> HashMap<VarId, Vec<ConditionId>> {
    let mut readers = HashMap::<VarId, Vec<ConditionId>>::new();
    for id in shape.ids() {
        for variable in shape.data().terms.variables([shape.condition(id).term]) {
            readers.entry(variable).or_default().push(id);
        }
    }
    readers
}
