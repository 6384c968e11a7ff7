//! Copies a few expressions out of a large tree, with the definitions that they use.
//!
//! Mutants and built decisions work on such a copy, so that their cost does not depend on the rest of the input.

use hashbrown::{HashMap, HashSet};

use super::ReadOptions;
use super::ast::{Access, Ast, Kind, NodeId, Symbol};
use super::typed_ast::{Binding, SymbolInfo, TypedAst};

struct Copier<'p> {
    from: &'p TypedAst,
    to: TypedAst,
    /// The nodes to copy, in ascending order, which keeps each parsed tree in one piece.
    nodes: Vec<NodeId>,
    symbols: HashMap<Symbol, Symbol>,
}

impl TypedAst {
    /// The copy, and the roots' ids in it.
    pub(super) fn excerpt(&self, roots: &[NodeId]) -> (Self, Vec<NodeId>) {
        let (mut pending, mut seen) = (roots.to_vec(), HashSet::new());
        while let Some(id) = pending.pop() {
            if seen.insert(id) {
                pending.extend(self.ast.operands(id).into_iter().chain(self.definition_at(id)));
            }
        }
        let mut nodes: Vec<NodeId> = seen.into_iter().collect();
        nodes.sort_unstable();
        let &Self { semantics, counting, inline, reads_operands, .. } = self;
        let options = ReadOptions { semantics, counting, inline, reads_operands, ..ReadOptions::default() };
        let to = Self { is_built: self.is_built, ..Self::of(self.texts.clone(), Ast::new(self.ast.syntax), options) };
        let mut copier = Copier { from: self, to, nodes, symbols: HashMap::new() };
        (0..copier.nodes.len()).for_each(|at| copier.copy(copier.nodes[at]));
        let roots = roots.iter().map(|root| copier.node(*root)).collect();
        (copier.to, roots)
    }
}

impl Copier<'_> {
    /// The node's id in the copy, which is its rank among the copied nodes.
    fn node(&self, id: NodeId) -> NodeId {
        NodeId::new(self.nodes.partition_point(|each| *each < id))
    }

    fn copy(&mut self, id: NodeId) {
        let node = self.from.ast[id];
        let operands: Vec<NodeId> = self.from.ast.operands(id).into_iter().map(|it| self.node(it)).collect();
        let kind = match node.kind {
            Kind::Name(symbol) => Kind::Name(self.symbol(symbol)),
            Kind::Cast(ty, _) => Kind::Cast(self.symbol(ty), operands[0]),
            Kind::Access(symbol, access, _) => {
                let access = match access {
                    Access::Call(callee) => Access::Call(self.symbol(callee)),
                    Access::Sizeof(ty) => Access::Sizeof(ty.map(|ty| self.symbol(ty))),
                    other => other,
                };
                Kind::Access(self.symbol(symbol), access, self.to.ast.new_list(operands))
            }
            operator => operator.over(&operands),
        };
        let copy = self.to.ast.push(kind, node.span);
        self.to.ast.node_mut(copy).bracketed = node.bracketed;
        self.to.ast.labels.extend(self.from.ast.labels.get(&id).map(|label| (copy, label.clone())));
        self.to.boolean.push(self.from.is_boolean(id));
        self.to.flexible.push(self.from.flexible(id));
        self.to.oversized.extend(self.from.oversized(id).map(|literal| (copy, self.node(literal))));
    }

    fn symbol(&mut self, symbol: Symbol) -> Symbol {
        if let Some(&copy) = self.symbols.get(&symbol) {
            return copy;
        }
        let (copy, info) = (self.to.ast.symbols.fresh(self.from.name(symbol)), &self.from.symbol_infos[symbol.index()]);
        self.symbols.insert(symbol, copy);
        self.to.symbol_infos.push(SymbolInfo::clone(info));
        self.to.types.extend(self.from.types.get(&symbol).map(|named| (copy, named.clone())));
        let binding = match info.binding {
            Binding::Let(root) => Binding::Let(self.node(root)),
            Binding::Const(root) => Binding::Const(self.node(root)),
            Binding::Variant(literal, owner) => Binding::Variant(literal, owner.map(|owner| self.symbol(owner))),
            _ => return copy,
        };
        self.to.bind(copy, binding);
        copy
    }
}
