//! Groups of conditions that constrain each other through variables and assumptions.

use super::engine::Engine;
use crate::ir::ConditionId;

/// The groups in which arithmetic may rule out combinations that the circuit allows.
pub(crate) fn arithmetic_groups(engine: &Engine<'_>) -> Vec<Vec<ConditionId>> {
    let (shape, data) = (engine.shape, engine.shape.data());
    let mut sets = shape.ties();
    let mut groups = vec![None; data.terms.len()];
    for term in engine.atoms.compound_quantities(&data.terms).flat_map(|quantity| quantity.terms()) {
        groups[sets.root(term.index())] = Some(Vec::new());
    }
    for id in shape.ids() {
        if let Some(group) = &mut groups[sets.root(shape.condition(id).term.index())] {
            group.push(id);
        }
    }
    groups.into_iter().flatten().collect()
}
