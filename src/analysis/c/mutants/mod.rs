//! The mutants of a C decision, as texts and as terms over the decision's own variables.
//!
//! `view` describes the decision to the shared generator of mutants, and `writer` applies each edit that it lists. Both
//! start from the values that symbolic execution found for the decision's parts, so no mutant is executed anew.

mod accesses;
mod operation;
mod view;
mod writer;

use hashbrown::HashSet;

use self::view::View;
use self::writer::{Reads, Writer};
use super::function::Function;
use super::site::DecisionSite;
use crate::ir::Connective;
use crate::ir::mutation::{Change, FaultClass, Generator, Language, MutantSet, MutantTerm, too_many_mutants};
use crate::support::error::Error;
use crate::support::limits;

/// C has no logical "xor", and its constants are numbers that can take a `!`.
const C: Language = Language {
    connectives: &[Connective::And, Connective::Or],
    negates_constants: true,
    stuck_keeps_not: true,
    ..Language::EXPRESSIONS
};

pub(super) fn of(function: &Function, decision: &DecisionSite, classes: &[FaultClass]) -> Result<MutantSet, Error> {
    make(&View::new(function, decision), classes, Reads::AsWritten)
}

/// The same mutants, but each is undefined wherever it makes a read that may be invalid, in a condition that the
/// decision skips. There are none unless the decision can skip such a condition.
pub(super) fn with_guarded_reads(
    function: &Function,
    decision: &DecisionSite,
    classes: &[FaultClass],
) -> Result<Option<MutantSet>, Error> {
    let view = View::new(function, decision);
    let can_skip_read = view.leaves.iter().skip(1).any(|leaf| leaf.accesses.may_be_invalid);
    can_skip_read.then(|| make(&view, classes, Reads::Guarded)).transpose()
}

/// Whether a mutant could add or drop a read of a volatile object, by skipping other operands than the decision does.
pub(super) fn may_change_volatile_reads(function: &Function, decision: &DecisionSite) -> bool {
    let leaves = View::new(function, decision).leaves;
    leaves.len() > 1 && leaves.iter().any(|leaf| leaf.accesses.is_volatile)
}

/// The distinct mutants of these classes. There are none if an operand other than the first or the last has effects.
fn make(view: &View<'_>, classes: &[FaultClass], reads: Reads) -> Result<MutantSet, Error> {
    let mut writer = Writer::new(view, reads);
    let original = writer.original().to_owned();
    // To skip an operand in the middle that has effects would change the values of those after it.
    let has_effects_inside = view.leaves.iter().skip(1).rev().skip(1).any(|leaf| leaf.has_effects);
    let classes = if has_effects_inside { &[] } else { classes };

    let generator = Generator::new(&view.sites, C);
    let order = view.sites.postorder();
    let mut mutants = Vec::new();
    for &class in classes {
        let mut seen = HashSet::new();
        for &site in &order {
            for edit in generator.edits(class, site) {
                let Some((text, term)) = writer.apply(class, edit) else { continue };
                // In C, a `!` is no part of the condition after it.
                let occurrence = view.sites[site].position.occurrence().filter(|_| edit.change != Change::RemoveNot);
                if text != original && seen.insert(text.clone()) {
                    mutants.push(MutantTerm { class, text, occurrence, term });
                }
                if mutants.len() * original.len() > limits::MUTANT_BYTES {
                    let help = "leave out the classes `joined` and `variable`";
                    return Err(too_many_mutants(view.decision.decision.name(), help));
                }
            }
        }
    }
    Ok(MutantSet { terms: writer.finish(), mutants, original, unmade: Vec::new() })
}
