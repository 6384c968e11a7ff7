//! The expressions of a Lustre model as trees, stored in postfix order: a subtree is a slice, and no pass needs
//! recursion.
//!
//! A *cell* is a state variable, which keeps a value from one step to the next.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::ir::{ArithOp, Connective, Number, Relation, Type, VarId};

/// The operator of a node.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    Literal(Number),
    /// A variable's value in this step. For a state cell, that is the value it had when the step began.
    Read(VarId),
    /// What an array holds outside its bounds: zero, `false` or the first variant.
    OutOfBounds,
    Not,
    Connect(Connective),
    Compare(Relation),
    /// In the node's type. On integers, `Div` and `Rem` truncate.
    Arith(ArithOp),
    /// The Euclidean quotient.
    Div,
    /// The Euclidean remainder, which is never negative.
    Mod,
    Neg,
    /// An integer as a real.
    Real,
    /// A real rounded down. It is undefined beyond 64 bits.
    Floor,
    /// Selector, then, else. Only the chosen arm is reached, and the selector is a decision.
    If,
    /// `a -> b`: the first operand while this Boolean cell, the flag for the first step, is true, and then the second.
    /// It is not a decision.
    Arrow(VarId),
    /// Its operand, which the front end made up to stand for this text: a comparison of records, say, or an index into
    /// an array. It is one condition at most, and holds no decision and no site for a fault.
    Opaque(Arc<str>),
}

impl Kind {
    pub(crate) fn arity(&self) -> usize {
        match self {
            Self::Literal(_) | Self::Read(_) | Self::OutOfBounds => 0,
            Self::Not | Self::Neg | Self::Real | Self::Floor | Self::Opaque(_) => 1,
            Self::Connect(_) | Self::Compare(_) | Self::Arith(_) | Self::Div | Self::Mod | Self::Arrow(_) => 2,
            Self::If => 3,
        }
    }

    /// Whether the operand at this position may go unevaluated, so that it need not be defined.
    pub(crate) fn may_skip(&self, index: usize) -> bool {
        match self {
            Self::If => index > 0,
            Self::Arrow(_) => true,
            Self::Connect(connective) => index == 1 && connective.skips_at().is_some(),
            _ => false,
        }
    }

    /// Whether it is a Boolean operator, and so joins the conditions of a decision.
    pub(crate) fn is_logical(&self) -> bool {
        matches!(self, Self::Not | Self::Connect(_))
    }
}

/// Zero, `false` or the first variant.
pub(super) fn zero(ty: &Type) -> Number {
    if *ty == Type::F64 { Number::Float(0.0) } else { Number::Int(0) }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Node {
    pub kind: Kind,
    pub ty: Type,
    /// The line at which its text starts.
    pub line: u32,
    /// The number of nodes in its subtree, itself included.
    size: u32,
}

impl Node {
    /// The variable, if the node is nothing but one.
    pub(crate) fn read(&self) -> Option<VarId> {
        if let Kind::Read(id) = self.kind { Some(id) } else { None }
    }
}

/// An expression. Operands come before their users, left to right, so the root is last: `a and not b` is
/// `[a, b, not, and]`. A node is named by its position.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Tree(Vec<Node>);

impl Tree {
    pub(crate) fn new(kind: Kind, ty: Type, line: u32, operands: impl IntoIterator<Item = Self>) -> Self {
        let mut operands = operands.into_iter();
        let mut tree = operands.next().unwrap_or_default();
        for operand in operands {
            tree.0.extend(operand.0);
        }
        tree.push(kind, ty, line);
        tree
    }

    pub(crate) fn leaf(kind: Kind, ty: Type, line: u32) -> Self {
        Self::new(kind, ty, line, [])
    }

    /// Adds a node whose operands are the last subtrees that were added.
    pub(crate) fn push(&mut self, kind: Kind, ty: Type, line: u32) {
        let size = (0..kind.arity()).fold(1, |size, _| size + self.0[self.0.len() - size as usize].size);
        self.0.push(Node { kind, ty, line, size });
    }

    /// Adds whole subtrees.
    pub(crate) fn extend(&mut self, nodes: &[Node]) {
        self.0.extend_from_slice(nodes);
    }

    pub(crate) fn nodes(&self) -> &[Node] {
        &self.0
    }

    /// The position of the root.
    pub(crate) fn root(&self) -> usize {
        self.0.len() - 1
    }

    /// The root node.
    pub(crate) fn top(&self) -> &Node {
        &self.0[self.root()]
    }

    /// The positions of a node's operands, left to right.
    pub(crate) fn operands(&self, at: usize) -> SmallVec<[usize; 3]> {
        let mut operands = SmallVec::<[usize; 3]>::new();
        let mut end = at;
        for _ in 0..self.0[at].kind.arity() {
            operands.push(end - 1);
            end -= self.0[end - 1].size as usize;
        }
        operands.reverse();
        operands
    }

    /// The position of the first node of a subtree.
    pub(crate) fn start(&self, at: usize) -> usize {
        at + 1 - self.0[at].size as usize
    }

    pub(crate) fn subtree(&self, at: usize) -> &[Node] {
        &self.0[self.start(at)..=at]
    }

    /// The subtree at this position, as a tree of its own.
    pub(crate) fn copy(&self, at: usize) -> Self {
        Self(self.subtree(at).to_vec())
    }

    /// A copy with another subtree in place of that at `at`.
    pub(crate) fn replacing(&self, at: usize, subtree: &Self) -> Self {
        self.edited(at, |tree, _| {
            tree.0.truncate(self.start(at));
            tree.extend(subtree.nodes());
        })
    }

    /// The nodes above one, from the root down, each with the position of the operand that leads to it.
    pub(crate) fn path(&self, at: usize) -> Vec<(usize, usize)> {
        let mut path = Vec::new();
        let mut above = self.root();
        while above != at {
            let operands = self.operands(above);
            let index = operands.partition_point(|operand| *operand < at);
            path.push((above, index));
            above = operands[index];
        }
        path
    }

    /// Whether the node can be undefined although its operands are defined.
    pub(crate) fn is_partial(&self, at: usize) -> bool {
        match self.0[at].kind {
            Kind::Div | Kind::Mod => self.literal(at - 1).is_none_or(|divisor| divisor == Number::Int(0)),
            Kind::Floor => true,
            _ => false,
        }
    }

    /// Makes the leaf at this position read a variable.
    pub(crate) fn set_read(&mut self, at: usize, id: VarId) {
        debug_assert_eq!(self.0[at].kind.arity(), 0);
        self.0[at].kind = Kind::Read(id);
    }

    /// The variables that the first step reads, each after the position of its node: all but those on the right of an
    /// `->`.
    pub(crate) fn first_reads(&self) -> Vec<(usize, VarId)> {
        let mut reads = Vec::new();
        let mut pending = vec![self.root()];
        while let Some(at) = pending.pop() {
            match self.0[at].kind {
                Kind::Read(id) => reads.push((at, id)),
                Kind::Arrow(_) => pending.push(self.operands(at)[0]),
                _ => pending.extend(self.operands(at)),
            }
        }
        reads
    }

    pub(super) fn rename(&mut self, new: impl Fn(VarId) -> VarId) {
        for node in &mut self.0 {
            if let Kind::Read(id) | Kind::Arrow(id) = &mut node.kind {
                *id = new(*id);
            }
        }
    }

    /// The value of a node that is a literal, or a constant's name.
    pub(crate) fn literal(&self, at: usize) -> Option<Number> {
        match self.subtree(at) {
            [Node { kind: Kind::Literal(value), .. }]
            | [Node { kind: Kind::Literal(value), .. }, Node { kind: Kind::Opaque(_), .. }] => Some(*value),
            _ => None,
        }
    }

    /// The variables and cells that it reads, with repeats.
    pub(crate) fn reads(&self) -> impl Iterator<Item = VarId> {
        self.0.iter().filter_map(|node| match node.kind {
            Kind::Read(id) | Kind::Arrow(id) => Some(id),
            _ => None,
        })
    }

    /// A copy in which `edit` adds what stands for the node at `at`, once that node's operands are there.
    pub(crate) fn edited(&self, at: usize, edit: impl FnOnce(&mut Self, &Node)) -> Self {
        let mut tree = Self(self.0[..at].to_vec());
        edit(&mut tree, &self.0[at]);
        for node in self.0[at + 1..].iter() {
            tree.push(node.kind.clone(), node.ty.clone(), node.line);
        }
        tree
    }
}
