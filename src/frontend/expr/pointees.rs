//! Gives `*p` and `p[i]` the type that `p` is declared, or cast, to point to.
//!
//! Each of those is an *access*: it is not looked into, and stands for a variable that is named by its spelling.

use std::sync::Arc;

use hashbrown::HashMap;

use super::ast::{Access, Binary, Kind, NodeId, Symbol};
use super::typed_ast::{Binding, NamedType, TypedAst};
use crate::ir::ArithOp::{Add, Sub};

/// Runs once all types are known, since a pointer's type does not wait for that of its pointee.
pub(super) fn bind(typed: &mut TypedAst) {
    if typed.types.values().all(|named| named.pointee.is_none()) {
        return;
    }
    let mut pointees: HashMap<NodeId, Arc<str>> = HashMap::new();
    for root in typed.roots.clone() {
        for id in typed.ast.tree(root) {
            let of = |id: NodeId| pointees.get(&id);
            if let Kind::Access(symbol, access, list) = typed.ast[id].kind
                && let (Access::Target, &[pointer]) | (Access::Through, &[pointer, _]) = (access, typed.ast.list(list))
                && let Some(pointee) = of(pointer)
            {
                declare(typed, symbol, pointee);
            }
            let pointee = match typed.ast[id].kind {
                Kind::Name(symbol) | Kind::Access(symbol, ..) => {
                    typed.definition_at(id).map_or(typed.symbol_infos[symbol.index()].pointee.as_ref(), of)
                }
                Kind::Cast(ty, _) => typed.types[&ty].pointee.as_ref(),
                Kind::Binary(Binary::Arith(Add), a, b) => of(a).xor(of(b)),
                Kind::Binary(Binary::Arith(Sub), a, b) => of(a).filter(|_| of(b).is_none()),
                Kind::Select(_, a, b) => of(a).filter(|_| of(a) == of(b)),
                _ => None,
            };
            if let Some(pointee) = pointee.cloned() {
                pointees.insert(id, pointee);
            }
        }
    }
}

/// An access keeps a declaration of its own, and is left to inference if the type is not a known scalar.
fn declare(typed: &mut TypedAst, symbol: Symbol, ty: &str) {
    let declared = typed.ast.symbols.find(ty).and_then(|ty| typed.types.get(&ty)).cloned();
    if matches!(typed.binding(symbol), Binding::Undeclared)
        && let Some(named) = declared.or_else(|| NamedType::builtin(ty, typed.semantics))
    {
        let data = named.variable(typed.name(symbol), None);
        typed.declare(symbol, data, &named);
    }
}
