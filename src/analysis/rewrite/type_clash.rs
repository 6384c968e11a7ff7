//! Finds a name that two expressions use with different types.
//!
//! Both are typed together, so the uses in one could quietly change what the other means: beside `x >= 1.5`, the `x`
//! of `x > 1` is no longer an integer.

use crate::ir::{Decision, Number, Op, Origin, Relation, Sort, TermId, Variable};

/// How one expression, typed alone, uses an undeclared name.
struct Use<'d> {
    variable: &'d Variable,
    /// It stands as a condition by itself.
    as_truth: bool,
    /// It is used as more than a truth value or in a test for zero, which read the same in every type.
    as_number: bool,
}

/// The first name whose uses clash, as each of the two expressions has it when it is typed alone.
pub(super) fn clash([first, second]: [&Decision; 2]) -> Option<[&Variable; 2]> {
    let others = uses(second);
    uses(first).into_iter().find_map(|one| {
        let other = others.iter().find(|other| other.variable.name() == one.variable.name())?;
        (is_changed_by(&one, other) || is_changed_by(other, &one)).then_some([one.variable, other.variable])
    })
}

/// Whether the type that `other` needs would change what `one` means.
fn is_changed_by(one: &Use<'_>, other: &Use<'_>) -> bool {
    let is_pointer = |sort| matches!(sort, Sort::Pointer(_));
    let (own, theirs) = (one.variable.0.sort, other.variable.0.sort);
    match own {
        _ if !other.as_number || theirs == Sort::Bool => false,
        Sort::Bool => !other.as_truth && !is_pointer(theirs),
        _ => one.as_number && own != theirs,
    }
}

/// How the decision uses each of its undeclared names.
fn uses(decision: &Decision) -> Vec<Use<'_>> {
    let terms = &decision.0.terms;
    let unused = |variable| Use { variable, as_truth: false, as_number: false };
    let mut uses: Vec<Use<'_>> = decision.variables().iter().map(unused).collect();
    let is_zero = |id: TermId| matches!(terms[id].constant, Some(Number::Int(0) | Number::Float(0.0)));
    for op in terms.ids().map(|id| terms[id].op) {
        for variable in op.operands().into_iter().filter_map(|operand| terms.variable(operand)) {
            match op {
                Op::Truth(_) => uses[variable.index()].as_truth = true,
                Op::Compare(Relation::Equal | Relation::NotEqual, a, b) if is_zero(a) || is_zero(b) => {}
                _ => uses[variable.index()].as_number = true,
            }
        }
    }
    uses.retain(|each| each.variable.origin() == Origin::Inferred);
    uses
}
