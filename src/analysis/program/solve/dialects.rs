//! Where JKind and Kind 2 read a Lustre model otherwise than we do.
//!
//! Each difference can be *relaxed*: the model is changed so that it has the runs of every reading. A proof about the
//! relaxed model holds under all of them. A proof that needs our reading names it as a premise.
//!
//! A *premise* is something that a proof takes for granted. A `pre x` is *unguarded* if the first step reads it; it
//! then gives the arbitrary start value of its *state cell*, the variable that holds `x` from one step to the next.

use super::scale::Grid;
use super::start_values::{self, without_bounds};
use crate::explain::Premise;
use crate::ir::program::{Kind, Machine, Model, Purpose, Tree};
use crate::ir::{ArithOp, Number, Op, Relation, Sort, VarId};

/// One point on which the tools differ. They are relaxed in this order, so a proof that needs any one of several keeps
/// the last as its premise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Difference {
    /// For us, a step that divides an integer by zero is not valid. Relaxed, the result is any integer.
    ZeroDivisors,
    /// For us, equal unguarded `pre`s share one start value within their type. Relaxed, each has its own, which only an
    /// input's type is sure to bound.
    StartValues,
    /// For us, an array holds zero outside its bounds. Relaxed, it holds any value there.
    IndexDefault,
    /// For us, the assertions of a called node are assumed. Relaxed, they are dropped.
    SubnodeAssertions,
}

impl Difference {
    const ALL: [Self; 4] = [Self::ZeroDivisors, Self::StartValues, Self::IndexDefault, Self::SubnodeAssertions];

    /// The differences that can matter to this program.
    pub(super) fn of(machine: &Machine) -> Vec<Self> {
        Self::ALL.into_iter().filter(|it| it.bears_on(machine)).collect()
    }

    fn bears_on(self, machine: &Machine) -> bool {
        let model = &machine.model;
        let terms = &machine.terms;
        match self {
            Self::ZeroDivisors => terms.ids().any(|id| match (terms[id].op, terms[id].sort) {
                (Op::Arith(ArithOp::Div | ArithOp::Rem, _, _, divisor), Sort::Exact) => {
                    terms[divisor].constant.is_none_or(|it| it == Number::Int(0))
                }
                _ => false,
            }),
            Self::StartValues => start_values::are_restricted(model),
            Self::IndexDefault => model.trees().flat_map(Tree::nodes).any(|node| node.kind == Kind::OutOfBounds),
            Self::SubnodeAssertions => model.assertions.iter().any(|check| check.is_in_subnode),
        }
    }

    pub(super) fn premise(self) -> Premise {
        match self {
            Self::ZeroDivisors => Premise::NoUndefinedBehaviour,
            Self::StartValues => Premise::StartValues,
            Self::IndexDefault => Premise::IndexDefault,
            Self::SubnodeAssertions => Premise::SubnodeAssertions,
        }
    }
}

/// How a model is put to the model checker. The default has floats for reals, and relaxes nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ModelEncoding {
    /// With a grid, which is a choice of unit, reals are scaled to integers.
    pub grid: Option<Grid>,
    pub relaxed: Vec<Difference>,
}

impl ModelEncoding {
    pub(super) fn on(grid: Grid) -> Self {
        Self { grid: Some(grid), relaxed: Vec::new() }
    }

    /// Whether a mutation of the `changed` variables' equations means the same in the relaxed model. It does not if it
    /// changes a state cell, since it would miss the copies that relaxation makes of that. Nor does it if it changes an
    /// array index, since the original and the mutant would share one out-of-bounds value for different indexes.
    pub(super) fn keeps_change(&self, model: &Model, changed: &[VarId]) -> bool {
        self.relaxed.iter().all(|difference| match difference {
            Difference::StartValues => changed.iter().all(|id| !model.is_cell(*id)),
            Difference::IndexDefault => {
                let indexing = model.trees().filter(|tree| tree.nodes().iter().any(|it| it.kind == Kind::OutOfBounds));
                // In a tree that indexes an array, the variables that are compared for equality are the indexes.
                let indexes = indexing.flat_map(|tree| {
                    let compared = tree.nodes().windows(3).filter(|it| it[2].kind == Kind::Compare(Relation::Equal));
                    compared.filter_map(|it| it[0].read())
                });
                let moves_index = model.cone(indexes, true);
                changed.iter().all(|id| !moves_index[id.index()])
            }
            Difference::ZeroDivisors | Difference::SubnodeAssertions => true,
        })
    }

    /// The relaxed model, unless it is too large. Variables and the nodes of equations keep their positions.
    pub(super) fn relax(&self, model: &Model) -> Option<Model> {
        let mut model = model.clone();
        for difference in &self.relaxed {
            match difference {
                // Relaxing this here would move the nodes of the trees, so `Instance` does it on the terms.
                Difference::ZeroDivisors => {}
                Difference::StartValues => start_values::separate(&mut model)?,
                Difference::IndexDefault => open_array_bounds(&mut model),
                Difference::SubnodeAssertions => model.assertions.retain(|check| !check.is_in_subnode),
            }
        }
        Some(model)
    }
}

/// Makes each out-of-bounds value a fresh input.
fn open_array_bounds(model: &mut Model) {
    let mut trees: Vec<Tree> = model.trees().cloned().collect();
    for tree in &mut trees {
        for at in 0..tree.nodes().len() {
            if tree.nodes()[at].kind == Kind::OutOfBounds {
                let name = format!("out of bounds #{}", model.streams.len());
                let input = model.declare(name, without_bounds(&tree.nodes()[at].ty), None, Purpose::Input);
                tree.set_read(at, input);
            }
        }
    }
    for (old, new) in model.trees_mut().zip(trees) {
        *old = new;
    }
}
