//! Groups of conditions that constrain each other through variables and assumptions.

use super::engine::Engine;
use crate::ir::{ConditionId, TermId};

/// The groups in which arithmetic may rule out combinations that the circuit allows.
pub(crate) fn arithmetic_groups(engine: &Engine<'_>) -> Vec<Vec<ConditionId>> {
    let (shape, data) = (engine.shape, engine.shape.data());
    // A forest over the terms, in which a term joins those of its operands that read a variable.
    let mut parents: Vec<usize> = (0..data.terms.len()).collect();
    let root = |parents: &mut Vec<usize>, term: TermId| {
        let mut index = term.index();
        while parents[index] != index {
            parents[index] = parents[parents[index]];
            index = parents[index];
        }
        index
    };
    let roots = shape.conditions.iter().map(|each| each.term).chain(data.assumptions.iter().map(|each| each.term));
    for term in data.terms.cone(roots) {
        for operand in data.terms[term].op.operands().into_iter().filter(|id| data.terms[*id].constant.is_none()) {
            let (upper, lower) = (root(&mut parents, term), root(&mut parents, operand));
            parents[lower] = upper;
        }
    }
    let mut groups = vec![None; parents.len()];
    for term in engine.atoms.compound_subjects(&data.terms).flat_map(|subject| subject.terms()) {
        groups[root(&mut parents, term)] = Some(Vec::new());
    }
    for id in shape.ids() {
        if let Some(group) = &mut groups[root(&mut parents, shape.condition(id).term)] {
            group.push(id);
        }
    }
    groups.into_iter().flatten().collect()
}
