//! Whether a variant of a program, such as a mutant, can be told from it.

use super::effects::is_same;
use super::image::{Image, twins};
use super::network::Network;
use super::settle::{Question, Settled};
use super::survey::{cells_read_at_start, observed};
use crate::error::Error;
use crate::ir::program::{Machine, Program, Sequence, Simulator};
use crate::ir::{TermId, VarId};
use crate::reach::Runs;
use crate::symbolic::{Budget, Shortfall};

/// The share of an analysis's budget that one variant gets, as there are hundreds of them.
const SHARE: f64 = 0.1;

/// The share of that for a first search with both states whole, and how often cells may be set apart after it.
const FIRST_SHARE: f64 = 0.3;
const PARTINGS: usize = 12;

#[derive(Clone, Debug)]
pub(crate) enum Distinction {
    /// On every test of the original, the variant's steps are valid and its observed values are the same. That is
    /// proved for unbounded integers, and for reals as `f64`.
    Equivalent,
    /// At the last step of this test they are not. It has been replayed in both.
    Differs(Sequence),
    Unknown(Shortfall),
}

/// The variant has the original's inputs in their order. Cells and observed variables are matched by name, and with
/// no names the outputs are observed.
pub(crate) fn distinguish(
    original: &Program,
    variant: &Program,
    names: Option<&[String]>,
    budget: &Budget,
) -> Result<Distinction, Error> {
    let (original, variant, budget) = (&*original.0, &*variant.0, &budget.share(SHARE));
    let twin = |id: VarId| {
        let name = original.model.variable(id).name();
        variant
            .model
            .find(name)
            .map(|twin| (id, twin))
            .ok_or_else(|| Error::usage(format!("the variant lacks `{name}`")))
    };
    let observed = observed(original, names)?.into_iter().map(twin).collect::<Result<Vec<_>, _>>()?;
    let mut rivals = Rivals { original, variant, observed, apart: Vec::new() };
    // While a cell does not differ, one copy of it serves both, and that is far easier to reason about.
    for parting in 0..=PARTINGS {
        let before = rivals.apart.len();
        match rivals.compare(true, budget) {
            Distinction::Unknown(_) if rivals.apart.len() > before => {}
            Distinction::Unknown(_) => break,
            settled => return Ok(settled),
        }
        if parting == 0
            && let settled @ (Distinction::Equivalent | Distinction::Differs(_)) =
                rivals.compare(false, &budget.share(FIRST_SHARE))
        {
            return Ok(settled);
        }
    }
    Ok(rivals.compare(false, budget))
}

struct Rivals<'r> {
    original: &'r Machine,
    variant: &'r Machine,
    /// Each observed variable, in the one and in the other.
    observed: Vec<(VarId, VarId)>,
    /// The variant's cells that have been seen to differ from their twins.
    apart: Vec<VarId>,
}

impl Rivals<'_> {
    /// Seeks a step at which they differ. If `shares_state`, a shared cell that differs ends the search too, and is
    /// set apart.
    fn compare(&mut self, shares_state: bool, budget: &Budget) -> Distinction {
        let mut network = Network::new();
        let mut image = Image::new(&mut network, self.original);
        let other = image.variant(&mut network, self.variant, &[], shares_state.then_some(&self.apart));
        let values = self.observed.iter().map(|&(own, twin)| (image.value(own), other.value(twin)));
        let mut differences: Vec<TermId> = values.map(|(a, b)| network.differ(a, b)).collect();
        for (_, own, next) in self.shared_cells().into_iter().filter(|_| shares_state) {
            differences.push(network.differ_in_any_way(image.term(own), other.term(next)));
        }
        let is_valid = other.is_valid(&mut network);
        let halts = (is_valid != network.constraint).then(|| network.not(is_valid));
        let goal = network.any(halts.into_iter().chain(differences));
        image.starts = other.starts;
        let question = Question { network: &network, image: &image, runs: Runs::Any, budget };
        match question.settle_exactly(&[goal]).pop().flatten() {
            Some(Settled::Refuted(_)) => Distinction::Equivalent,
            Some(Settled::Reached(tests)) => {
                self.replay(tests[0].clone()).map_or(Distinction::Unknown(Shortfall::Replay), Distinction::Differs)
            }
            Some(Settled::Open { shortfall, .. }) => Distinction::Unknown(shortfall),
            None => Distinction::Unknown(Shortfall::Search),
        }
    }

    /// Each cell of the variant that is not apart, with the next value of its twin and its own.
    fn shared_cells(&self) -> Vec<(VarId, TermId, TermId)> {
        let cells = self.variant.cells.iter().zip(twins(self.original, self.variant));
        let shared = cells.filter(|(cell, _)| !self.apart.contains(&cell.id));
        shared.filter_map(|(cell, twin)| Some((cell.id, twin?.next, cell.next))).collect()
    }

    /// The test up to the first step at which the two differ, if it is a test of the original and has such a step.
    fn replay(&mut self, mut test: Sequence) -> Option<Sequence> {
        let read = [self.original, self.variant].map(cells_read_at_start);
        test.start.retain(|(cell, _)| read.iter().any(|names| names.contains(cell.name())));
        let ([mut own, mut other], mut shared) =
            ([self.original, self.variant].map(Simulator::new), self.shared_cells());
        own.restart(&test.start).and(other.restart(&test.start)).ok()?;
        for (step, inputs) in test.steps.iter().enumerate() {
            own.step(inputs).ok()?;
            if other.step(inputs).is_err() || self.observed.iter().any(|&(a, b)| !is_same(own.value(a), other.value(b)))
            {
                test.steps.truncate(step + 1);
                return Some(test);
            }
            let parted = shared.extract_if(.., |(_, a, b)| own.evaluator().value(*a) != other.evaluator().value(*b));
            self.apart.extend(parted.map(|(cell, ..)| cell));
        }
        None
    }
}
