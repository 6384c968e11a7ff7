//! Gives `*p` and `p[i]` the type that `p` is declared, or cast, to point to.

use std::sync::Arc;

use hashbrown::HashMap;

use super::ast::{Access, Binary, Kind, NodeId, Symbol};
use super::program::{Binding, NamedType, Program};
use crate::ir::ArithOp::{Add, Sub};

/// Runs once all types are known, since a pointer's type does not wait for that of its pointee.
pub(super) fn bind(program: &mut Program) {
    if program.types.values().all(|named| named.pointee.is_none()) {
        return;
    }
    let mut pointees: HashMap<NodeId, Arc<str>> = HashMap::new();
    for root in program.roots.clone() {
        for id in program.ast.tree(root) {
            let of = |id: NodeId| pointees.get(&id);
            if let Kind::Access(symbol, access, list) = program.ast[id].kind
                && let (Access::Target, &[pointer]) | (Access::Through, &[pointer, _]) =
                    (access, program.ast.list(list))
                && let Some(pointee) = of(pointer)
            {
                declare(program, symbol, pointee);
            }
            let pointee = match program.ast[id].kind {
                Kind::Name(symbol) | Kind::Access(symbol, ..) => {
                    program.definition_at(id).map_or(program.meanings[symbol.index()].pointee.as_ref(), of)
                }
                Kind::Cast(ty, _) => program.types[&ty].pointee.as_ref(),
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
fn declare(program: &mut Program, symbol: Symbol, ty: &str) {
    let declared = program.ast.symbols.find(ty).and_then(|ty| program.types.get(&ty)).cloned();
    if matches!(program.binding(symbol), Binding::Undeclared)
        && let Some(named) = declared.or_else(|| NamedType::builtin(ty, program.semantics))
    {
        let data = named.variable(program.name(symbol), None);
        program.declare(symbol, data, &named);
    }
}
