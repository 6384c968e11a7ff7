//! Takes apart the patterns and ranges that a value is tested against, and refuses those that rustc would read
//! otherwise.

use hashbrown::HashSet;
use smallvec::SmallVec;

use super::construct::Construct;
use crate::frontend::expr::ast::{Access, Ast, Binary, Kind, NodeId, Unary};
use crate::frontend::expr::problem::{Outcome, Problem};
use crate::frontend::expr::typed_ast::{Binding, TypedAst};
use crate::ir::{Origin, Relation, Type};
use crate::support::error::ErrorKind;

/// One alternative of a pattern: the comparisons that a value must all pass, each with its right operand. `3..7` has
/// `>= 3` and `< 7`, and `_` has none.
pub(in crate::frontend::expr) type Alternative = SmallVec<[(Relation, NodeId); 2]>;

/// The alternatives of a pattern or a range, from the left.
pub(in crate::frontend::expr) fn alternatives(ast: &Ast, pattern: NodeId) -> Vec<Alternative> {
    let (mut found, mut pending) = (Vec::new(), vec![pattern]);
    while let Some(id) = pending.pop() {
        match ast[id].kind {
            Kind::Rust(Construct::Either, [left, right, _]) => pending.extend([right, left]),
            Kind::Rust(Construct::Fields, [variant, ..]) => pending.push(variant),
            Kind::Rust(Construct::Wildcard, _) => found.push(Alternative::new()),
            Kind::Rust(Construct::Range { has_start, is_inclusive, .. }, _) => {
                let below = if is_inclusive { Relation::LessOrEqual } else { Relation::Less };
                let relations = [Relation::GreaterOrEqual, below].into_iter().skip(usize::from(!has_start));
                found.push(relations.zip(ast.operands(id)).collect());
            }
            _ => found.push(Alternative::from_slice(&[(Relation::Equal, id)])),
        }
    }
    found
}

/// The operands of a construct that have values. For a test against a pattern, those are its subject and then the
/// right operands of the alternatives.
pub(in crate::frontend::expr) fn values(ast: &Ast, id: NodeId, construct: Construct) -> SmallVec<[NodeId; 4]> {
    let operands = ast.operands(id);
    let Some([subject, pattern]) = construct.subject_and_pattern() else { return operands };
    let bounds = alternatives(ast, operands[pattern]).into_iter().flatten().map(|(_, bound)| bound);
    std::iter::once(operands[subject]).chain(bounds).collect()
}

/// Refuses a value in a pattern that is not a constant. An undeclared name passes for one if it starts with a capital.
pub(in crate::frontend::expr) fn check_constant(typed: &TypedAst, id: NodeId) -> Outcome<()> {
    let is_constant = match (typed.ast[id].kind, typed.binding_at(id)) {
        (Kind::Literal(_) | Kind::Access(_, Access::String, _), _) => true,
        (Kind::Unary(Unary::Negate, inner), _) => typed.literal_at(inner).is_some(),
        (Kind::Name(symbol), Some(Binding::Variable(variable))) => {
            let name = typed.name(symbol);
            name.contains("::") || (variable.origin() != Origin::Declared && name.starts_with(char::is_uppercase))
        }
        (Kind::Name(_), binding) => !matches!(binding, Some(Binding::Let(_))),
        _ => false,
    };
    let problem = || {
        let message = format!("`{}` is no constant, and patterns that bind names are not supported", typed.quote(id));
        Problem::new(ErrorKind::Value, typed.ast[id].span, message).help("write `_`, or compare with `==`")
    };
    if is_constant { Ok(()) } else { Err(problem()) }
}

/// A value is modelled by its variant alone, so two that may have fields cannot be compared. This finds such a comparison.
pub(in crate::frontend::expr) fn comparison_of_fields(typed: &TypedAst) -> Option<Problem> {
    let nodes = || typed.roots.iter().flat_map(|root| typed.ast.tree(*root));
    // Values of one declared enum are alike, and any other is known only by its spelling.
    let kind_of = |id: NodeId| match typed.binding_at(id) {
        Some(Binding::Variable(variable)) if matches!(variable.ty(), Type::Enum(_)) => variable.ty().to_string(),
        _ => typed.quote(id).trim_start_matches(['&', '*']).to_string(),
    };
    let subject_with_fields = |id: NodeId| {
        let Kind::Rust(construct, _) = typed.ast[id].kind else { return None };
        let [subject, pattern] = construct.subject_and_pattern()?.map(|at| typed.ast.operands(id)[at]);
        let has_fields =
            typed.ast.tree(pattern).any(|it| matches!(typed.ast[it].kind, Kind::Rust(Construct::Fields, _)));
        has_fields.then(|| kind_of(subject))
    };
    let with_fields: HashSet<String> = nodes().filter_map(subject_with_fields).collect();
    let is_refused = |id: &NodeId| {
        let Kind::Binary(Binary::Compare(_), left, right) = typed.ast[*id].kind else { return false };
        [left, right].iter().all(|it| check_constant(typed, *it).is_err())
            && [left, right].iter().any(|it| with_fields.contains(&kind_of(*it)))
    };
    let id = nodes().filter(|_| !with_fields.is_empty()).find(is_refused)?;
    let message = format!("`{}` compares values that may have fields, which are not modelled", typed.quote(id));
    Some(Problem::new(ErrorKind::Value, typed.ast[id].span, message).help("put a Boolean input in its place"))
}
