//! Where JKind and Kind 2 read a model otherwise than we do, and which of our choices a proof needs.
//!
//! Each difference can be **relaxed**: the model is changed so that it has the runs of every reading. A proof that
//! survives that holds under all of them. One that does not names our reading as a premise.

use std::collections::BTreeMap;

use super::scale::Grid;
use super::settle::Refutation;
use super::start_values;
use crate::explain::Premise;
use crate::ir::program::{Kind, Machine, Model, Purpose, Tree};
use crate::ir::{ArithOp, Number, Op, Relation, Sort, Type, VarId};

/// A proof keeps the later ones as premises if it needs one of several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Difference {
    /// Here a step that divides an integer by zero is no test. Relaxed, the result is any integer.
    ZeroDivisors,
    /// Relaxed, each unguarded `pre` has a start value of its own, which only an input's type is sure to bound.
    StartValues,
    /// Relaxed, an array holds any value outside its bounds.
    IndexDefault,
    /// Relaxed, they are dropped.
    SubnodeAssertions,
}

impl Difference {
    const ALL: [Self; 4] = [Self::ZeroDivisors, Self::StartValues, Self::IndexDefault, Self::SubnodeAssertions];

    /// Those that bear on the machine.
    fn of(machine: &Machine) -> Vec<Self> {
        Self::ALL.into_iter().filter(|it| it.bears_on(machine)).collect()
    }

    fn bears_on(self, machine: &Machine) -> bool {
        let (model, terms) = (&machine.model, &machine.terms);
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

    fn premise(self) -> Premise {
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
pub(super) struct Encoding {
    /// With a grid, reals are scaled to integers.
    pub grid: Option<Grid>,
    pub relaxed: Vec<Difference>,
}

impl Encoding {
    pub(super) fn on(grid: Grid) -> Self {
        Self { grid: Some(grid), relaxed: Vec::new() }
    }

    /// Whether a change to these variables' equations means the same once the model is relaxed. It would miss the copies
    /// of a cell, and two indexes that it sets apart would still share one value out of bounds.
    pub(super) fn keeps_change(&self, model: &Model, changed: &[VarId]) -> bool {
        self.relaxed.iter().all(|difference| match difference {
            Difference::StartValues => changed.iter().all(|id| !model.is_cell(*id)),
            Difference::IndexDefault => {
                let indexing = model.trees().filter(|tree| tree.nodes().iter().any(|it| it.kind == Kind::OutOfBounds));
                // The front end compares an index with each position, and an element with nothing.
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
                // That would change the trees, so it is left to `Image`.
                Difference::ZeroDivisors => {}
                Difference::StartValues => start_values::separate(&mut model)?,
                Difference::IndexDefault => open_array_bounds(&mut model),
                Difference::SubnodeAssertions => model.assertions.retain(|check| !check.is_in_subnode),
            }
        }
        Some(model)
    }
}

/// A refutation, with what it takes for granted.
#[derive(Clone, Debug)]
pub(super) struct Proved {
    pub refutation: Refutation,
    /// The one in which it was found.
    pub encoding: Encoding,
    /// The differences that bear on the model, and are not relaxed there.
    pub requirements: Vec<Difference>,
}

impl Proved {
    pub(super) fn premises(&self, machine: &Machine) -> Vec<Premise> {
        // Among floats, a step is no test if a `floor` in it is too large.
        let bounds_floor = self.encoding.grid.is_none() && machine.has_floor();
        let width = self.refutation.width.into_iter().chain(bounds_floor.then_some(Machine::FLOOR_BITS.into())).min();
        let mut premises = Vec::from_iter(width.map(Premise::IntegerWidth));
        premises.extend(self.refutation.is_approximate.then_some(Premise::RealsAsFloats));
        premises.extend(self.requirements.iter().map(|it| it.premise()));
        premises.extend(machine.model.other_main.as_ref().map(|_| Premise::MainNode));
        premises
    }
}

/// Repeats refutations, each found on some grid or with floats, with as many differences relaxed as each will bear.
/// `prove` gets an encoding and the positions of some of them, and tries to refute their goals in it.
pub(super) fn generalise(
    machine: &Machine,
    refutations: impl IntoIterator<Item = (Refutation, Option<Grid>)>,
    mut prove: impl FnMut(&Encoding, &[usize]) -> Vec<Option<Refutation>>,
) -> Vec<Proved> {
    let all = Difference::of(machine);
    let proved = |(refutation, grid)| Proved {
        refutation,
        encoding: Encoding { grid, relaxed: Vec::new() },
        requirements: all.clone(),
    };
    let mut proofs: Vec<Proved> = refutations.into_iter().map(proved).collect();
    // Most proofs need none of them, so all are tried together first.
    let mut attempts = vec![&all[..]];
    if all.len() > 1 {
        attempts.extend(all.chunks(1));
    }
    for (number, attempt) in attempts.into_iter().enumerate() {
        let mut groups = BTreeMap::<Encoding, Vec<usize>>::new();
        for (at, proof) in proofs.iter().enumerate().filter(|(_, it)| !it.requirements.is_empty()) {
            let relaxed = [&proof.encoding.relaxed, attempt].concat();
            // All of them together have failed already.
            if number == 0 || relaxed.len() < all.len() {
                groups.entry(Encoding { grid: proof.encoding.grid, relaxed }).or_default().push(at);
            }
        }
        for (encoding, members) in groups {
            for (&at, refutation) in members.iter().zip(prove(&encoding, &members)) {
                if let Some(refutation) = refutation.filter(|it| it.is_as_general_as(proofs[at].refutation)) {
                    let requirements = all.iter().copied().filter(|it| !encoding.relaxed.contains(it)).collect();
                    proofs[at] = Proved { refutation, encoding: encoding.clone(), requirements };
                }
            }
        }
    }
    proofs
}

/// The type with the same sort and no bounds but the sort's.
pub(super) fn without_bounds(ty: &Type) -> Type {
    if matches!(ty, Type::Enum(_)) { Type::I32 } else { ty.clone() }
}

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
    model.trees_mut().zip(trees).for_each(|(old, new)| *old = new);
}
