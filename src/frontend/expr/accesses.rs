//! The calls and the reads through pointers that an expression makes, whose order and number matter to a rewrite.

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
            Some(opaque) if typed.tag(id).is_some() => accesses.opaques.push(opaque),
            Some(call) if is_call(typed, id) => accesses.calls.push(call),
            Some(read) if typed.ast.tree(id).any(is_risky) => accesses.reads.push(read),
            _ => {}
        }
    }
    accesses
}

fn may_fail(access: Access) -> bool {
    matches!(access, Access::Through | Access::Target | Access::Call(_) | Access::Cast)
}

/// Each call of the second expression, with the call of the first that it repeats: the k-th of a spelling is the k-th.
/// A `let` makes its call once, so one that both use needs no partner, and two different ones are never partners.
pub(super) fn repeats(typed: &TypedAst, roots: [NodeId; 2]) -> Vec<(NodeId, NodeId)> {
    let [first, second] = roots.map(|root| {
        let calls = outermost(typed, root).into_iter().filter(|id| is_call(typed, *id));
        calls.map(|id| (id, typed.ast.holds(root, id))).collect::<Vec<_>>()
    });
    let [in_first, in_second] = [&first, &second].map(|calls| calls.iter().map(|(id, _)| *id).collect::<HashSet<_>>());
    let mut open = HashMap::<_, Vec<(NodeId, bool)>>::new();
    for call in first.iter().filter(|(id, _)| !in_second.contains(id)) {
        open.entry(typed.ast[call.0].kind.symbol()).or_default().push(*call);
    }
    let partner = |(id, is_direct): (NodeId, bool)| {
        let alike = open.get_mut(&typed.ast[id].kind.symbol())?;
        let at = alike.iter().position(|(_, other_is_direct)| is_direct || *other_is_direct)?;
        Some((id, alike.remove(at).0))
    };
    second.into_iter().filter(|(id, _)| !in_first.contains(id)).filter_map(partner).collect()
}

fn is_call(typed: &TypedAst, id: NodeId) -> bool {
    typed.ast[id].kind.symbol().is_some_and(|symbol| typed.meanings[symbol.index()].is_volatile)
}

/// The accesses that are variables and the opaque conditions, with those of each definition where it is first used.
fn outermost(typed: &TypedAst, root: NodeId) -> Vec<NodeId> {
    let (mut pending, mut seen, mut found) = (vec![root], HashSet::new(), Vec::new());
    while let Some(id) = pending.pop() {
        match (typed.definition_at(id), typed.ast[id].kind) {
            _ if !seen.insert(id) => {}
            (Some(definition), _) => pending.push(definition),
            (None, Kind::Access(..)) => found.push(id),
            (None, _) if typed.tag(id).is_some() => found.push(id),
            (None, _) => pending.extend(typed.ast.operands(id).into_iter().rev()),
        }
    }
    found
}
