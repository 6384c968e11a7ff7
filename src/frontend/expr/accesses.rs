//! Finds the calls and the reads through pointers that an expression makes, whose order and number matter to a rewrite.
//!
//! An *access* is a piece of C that is not looked into, such as `p->len` or `f(x)`, and stands for a variable. An
//! *opaque* condition is one that a caller built from a tag and a text alone.

use hashbrown::{HashMap, HashSet};

use super::ast::{Access, Kind, NodeId};
use super::lower::Lowerer;
use super::typed_ast::TypedAst;
use crate::ir::Accesses;

/// The accesses of an expression that `lowerer` has lowered.
pub(super) fn accesses(typed: &TypedAst, lowerer: &Lowerer<'_>, root: NodeId) -> Accesses {
    let mut accesses = Accesses::default();
    let mut seen = HashSet::new();
    let is_risky = |id| matches!(typed.ast[id].kind, Kind::Access(_, access, _) if may_fail(access));
    for id in outermost(typed, root) {
        match lowerer.variable_at(id).filter(|variable| seen.insert(*variable)) {
            Some(call) if is_call(typed, id) => accesses.calls.push(call),
            Some(opaque) if typed.is_opaque(id) => accesses.opaques.push(opaque),
            Some(read) if typed.ast.tree(id).any(is_risky) => accesses.reads.push(read),
            _ => {}
        }
    }
    accesses
}

fn may_fail(access: Access) -> bool {
    matches!(access, Access::Through | Access::Target | Access::Call(_) | Access::Cast | Access::Index)
}

/// A call that is not pure.
#[derive(Clone, Copy)]
struct Call {
    node: NodeId,
    /// It is written in the expression itself, and not in a `let` that the expression uses.
    is_direct: bool,
}

/// Each call of the second expression, with the call of the first that it repeats: the k-th `f(x)` repeats the k-th. A
/// `let` makes its call once, so one that both use needs no partner, and two different ones are never partners.
pub(super) fn repeats(typed: &TypedAst, roots: [NodeId; 2]) -> Vec<(NodeId, NodeId)> {
    let [first, second] = roots.map(|root| {
        let calls = outermost(typed, root).into_iter().filter(|id| is_call(typed, *id));
        calls.map(|node| Call { node, is_direct: typed.ast.holds(root, node) }).collect::<Vec<_>>()
    });
    let [in_first, in_second] = [&first, &second].map(|calls| calls.iter().map(|it| it.node).collect::<HashSet<_>>());
    let mut unpaired = HashMap::<_, Vec<Call>>::new();
    for call in first.iter().filter(|call| !in_second.contains(&call.node)) {
        unpaired.entry(typed.ast[call.node].kind.symbol()).or_default().push(*call);
    }
    let with_partner = |call: Call| {
        let alike = unpaired.get_mut(&typed.ast[call.node].kind.symbol())?;
        let at = alike.iter().position(|other| call.is_direct || other.is_direct)?;
        Some((call.node, alike.remove(at).node))
    };
    second.into_iter().filter(|call| !in_first.contains(&call.node)).filter_map(with_partner).collect()
}

fn is_call(typed: &TypedAst, id: NodeId) -> bool {
    typed.ast[id].kind.symbol().is_some_and(|symbol| typed.symbol_infos[symbol.index()].has_impure_call)
}

/// The accesses that are variables and the opaque conditions, with those of each definition where it is first used.
fn outermost(typed: &TypedAst, root: NodeId) -> Vec<NodeId> {
    let (mut pending, mut seen, mut found) = (vec![root], HashSet::new(), Vec::new());
    while let Some(id) = pending.pop() {
        match (typed.definition_at(id), typed.ast[id].kind) {
            _ if !seen.insert(id) => {}
            (Some(definition), _) => pending.push(definition),
            (None, Kind::Access(..)) => found.push(id),
            (None, _) if typed.is_opaque(id) => found.push(id),
            (None, _) => pending.extend(typed.ast.operands(id).into_iter().rev()),
        }
    }
    found
}
