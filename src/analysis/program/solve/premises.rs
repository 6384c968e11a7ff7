//! Finds what a proof about a program takes for granted, by repeating it on relaxed models.
//!
//! JKind and Kind 2 give some models another meaning than we do. A *relaxed* model has the runs of all those meanings,
//! so a proof that survives relaxation holds under each. Every difference that cannot be relaxed becomes a premise.

use std::collections::BTreeMap;

use super::dialects::{Difference, ModelEncoding};
use super::query::Refutation;
use super::scale::Grid;
use crate::explain::Premise;
use crate::ir::program::Machine;

/// A refutation, with what it takes for granted.
#[derive(Clone, Debug)]
pub(super) struct Proved {
    pub refutation: Refutation,
    /// The encoding in which it was found.
    pub encoding: ModelEncoding,
    /// The differences that can matter to the model and are not relaxed in that encoding.
    pub unrelaxed: Vec<Difference>,
}

impl Proved {
    pub(super) fn premises(&self, machine: &Machine) -> Vec<Premise> {
        // Where reals are floats, a step is not valid if a `floor` in it is too large, which is a premise on the width.
        let bounds_floor = self.encoding.grid.is_none() && machine.has_floor();
        let width = self.refutation.width.into_iter().chain(bounds_floor.then_some(Machine::FLOOR_BITS.into())).min();
        let mut premises = Vec::from_iter(width.map(Premise::IntegerWidth));
        premises.extend(self.refutation.is_approximate.then_some(Premise::RealsAsFloats));
        premises.extend(self.unrelaxed.iter().map(|it| it.premise()));
        premises.extend(machine.model.other_main.as_ref().map(|_| Premise::MainNode));
        premises
    }
}

/// Repeats each refutation with as many differences relaxed as it will bear. Each comes with the grid on which it was
/// found, or `None` for floats. `prove` gets an encoding and the positions of some of the refutations, and tries to
/// refute their goals again in it.
pub(super) fn generalise(
    machine: &Machine,
    refutations: impl IntoIterator<Item = (Refutation, Option<Grid>)>,
    mut prove: impl FnMut(&ModelEncoding, &[usize]) -> Vec<Option<Refutation>>,
) -> Vec<Proved> {
    let all = Difference::of(machine);
    let proved = |(refutation, grid)| Proved {
        refutation,
        encoding: ModelEncoding { grid, relaxed: Vec::new() },
        unrelaxed: all.clone(),
    };
    let mut proofs: Vec<Proved> = refutations.into_iter().map(proved).collect();
    // Most proofs need none of them, so all are tried together first.
    let mut attempts = vec![&all[..]];
    if all.len() > 1 {
        attempts.extend(all.chunks(1));
    }
    for (number, attempt) in attempts.into_iter().enumerate() {
        let mut groups = BTreeMap::<ModelEncoding, Vec<usize>>::new();
        for (at, proof) in proofs.iter().enumerate().filter(|(_, it)| !it.unrelaxed.is_empty()) {
            let relaxed = [&proof.encoding.relaxed, attempt].concat();
            // After the first attempt, relaxing all of them together is known to fail.
            if number == 0 || relaxed.len() < all.len() {
                groups.entry(ModelEncoding { grid: proof.encoding.grid, relaxed }).or_default().push(at);
            }
        }
        for (encoding, members) in groups {
            for (&at, refutation) in members.iter().zip(prove(&encoding, &members)) {
                if let Some(refutation) = refutation.filter(|it| it.is_as_general_as(proofs[at].refutation)) {
                    let unrelaxed = all.iter().copied().filter(|it| !encoding.relaxed.contains(it)).collect();
                    proofs[at] = Proved { refutation, encoding: encoding.clone(), unrelaxed };
                }
            }
        }
    }
    proofs
}
