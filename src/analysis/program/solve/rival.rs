//! Whether a variant of a program, such as a mutant, can be told from it.

use super::dialects::{Encoding, generalise};
use super::effects::is_same;
use super::image::{Image, twins};
use super::network::Network;
use super::scale::{GRID_SHARE, Grid};
use super::settle::{Question, Refutation, Settled};
use super::survey::{cells_read_at_start, observed};
use crate::explain::Premise;
use crate::ir::program::{Equation, Machine, Model, Program, Sequence, Simulator};
use crate::ir::{TermId, VarId};
use crate::solver::model_checker::Runs;
use crate::solver::{Budget, Shortfall};
use crate::support::error::Error;

/// The share of an analysis's budget that one variant gets, as there are hundreds of them.
const SHARE: f64 = 0.1;

/// The share of that for a first search with both states whole, and how often cells may be set apart after it.
const FIRST_SHARE: f64 = 0.3;
const PARTINGS: usize = 12;

#[derive(Clone, Debug)]
pub(crate) enum Distinction {
    /// On every test of the original, the variant's steps are valid and its observed values are the same.
    Equivalent(Equivalence),
    /// At the last step of this test they are not. It has been replayed in both.
    Differs(Sequence),
    Unknown(Shortfall),
}

/// A proof that a variant is equivalent, for unbounded integers.
#[derive(Clone, Debug)]
pub(crate) struct Equivalence {
    refutation: Refutation,
    grid: Option<Grid>,
}

impl Equivalence {
    /// What the proof rests on. `vary` makes the variant from the original's model, or from a relaxed form of that.
    pub(crate) fn premises(
        &self,
        original: &Program,
        vary: impl Fn(&Model) -> Model,
        names: Option<&[String]>,
        budget: &Budget,
    ) -> Vec<Premise> {
        let model = &original.0.model;
        let refute = |encoding: &Encoding| {
            if !encoding.keeps_change(model, &changed_variables(model, &vary(model))) {
                return None;
            }
            let relaxed = encoding.relax(model)?;
            let (variant, relaxed) = (Machine::new(vary(&relaxed)), Machine::new(relaxed));
            match Rivals::new(&relaxed, &variant, names, encoding.clone()).ok()?.settle(&budget.share(SHARE)) {
                Distinction::Equivalent(proof) => Some(proof.refutation),
                _ => None,
            }
        };
        let proofs = generalise(&original.0, [(self.refutation, self.grid)], |encoding, _| vec![refute(encoding)]);
        proofs[0].premises(&original.0)
    }
}

/// The original's variables that have another equation in a variant with the same ids.
fn changed_variables(original: &Model, variant: &Model) -> Vec<VarId> {
    let definitions = variant.definitions();
    let is_changed =
        |it: &&Equation| definitions[it.target.index()].is_none_or(|at| variant.equations[at].tree != it.tree);
    original.equations.iter().filter(is_changed).map(|it| it.target).collect()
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
    let mut distinction = Rivals::new(original, variant, names, Encoding::default())?.settle(budget);
    // What floats leave open or prove is tried again on grids, where arithmetic is exact.
    for grid in [Grid::Coarse, Grid::Every, Grid::Fine] {
        if !original.has_reals() || distinction.holds_of_reals() {
            break;
        }
        let mut rivals = Rivals::new(original, variant, names, Encoding::on(grid))?;
        match rivals.settle(&budget.share(GRID_SHARE)) {
            exact if exact.holds_of_reals() => distinction = exact,
            _ if rivals.has_true_difference => distinction = Distinction::Unknown(Shortfall::Rounding),
            _ => {}
        }
    }
    if matches!(distinction, Distinction::Equivalent(_)) && !distinction.holds_of_reals() && !original.fits_floats() {
        distinction = Distinction::Unknown(Shortfall::Rounding);
    }
    Ok(distinction)
}

impl Distinction {
    fn holds_of_reals(&self) -> bool {
        match self {
            Self::Equivalent(proof) => !proof.refutation.is_approximate,
            Self::Differs(_) => true,
            Self::Unknown(_) => false,
        }
    }
}

struct Rivals<'r> {
    original: &'r Machine,
    variant: &'r Machine,
    encoding: Encoding,
    /// Each observed variable, in the one and in the other.
    observed: Vec<(VarId, VarId)>,
    /// The variant's cells that have been seen to differ from their twins.
    apart: Vec<VarId>,
    /// Whether a run over exact reals tells them apart, even if no decimals spell it.
    has_true_difference: bool,
}

impl<'r> Rivals<'r> {
    fn new(
        original: &'r Machine,
        variant: &'r Machine,
        names: Option<&[String]>,
        encoding: Encoding,
    ) -> Result<Self, Error> {
        let twin = |id: VarId| {
            let name = original.model.variable(id).name();
            let twin = variant.model.find(name).ok_or_else(|| Error::usage(format!("the variant lacks `{name}`")))?;
            Ok((id, twin))
        };
        let observed = observed(original, names)?.into_iter().map(twin).collect::<Result<_, Error>>()?;
        Ok(Self { original, variant, encoding, observed, apart: Vec::new(), has_true_difference: false })
    }

    fn settle(&mut self, budget: &Budget) -> Distinction {
        // While a cell does not differ, one copy of it serves both, and that is far easier to reason about.
        for parting in 0..=PARTINGS {
            let before = self.apart.len();
            match self.compare(true, budget) {
                Distinction::Unknown(_) if self.apart.len() > before => {}
                Distinction::Unknown(_) => break,
                settled => return settled,
            }
            if parting == 0
                && let settled @ (Distinction::Equivalent(_) | Distinction::Differs(_)) =
                    self.compare(false, &budget.share(FIRST_SHARE))
            {
                return settled;
            }
        }
        self.compare(false, budget)
    }

    /// Seeks a step at which they differ. If `shares_state`, a shared cell that differs ends the search too, and is
    /// set apart.
    fn compare(&mut self, shares_state: bool, budget: &Budget) -> Distinction {
        let mut network = Network::new();
        let Some(mut image) = Image::new(&mut network, self.original, Some(self.variant), &self.encoding) else {
            return Distinction::Unknown(Shortfall::Rounding);
        };
        let other = image.variant(&mut network, self.variant, &[], shares_state.then_some(&self.apart));
        image.compare_values(&mut network);
        other.compare_values(&mut network);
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
            Some(Settled::Refuted(refutation)) => {
                Distinction::Equivalent(Equivalence { refutation, grid: self.encoding.grid })
            }
            Some(Settled::Reached(tests)) => {
                let runs_are_true =
                    self.encoding.grid.is_some_and(|it| it != Grid::Coarse) && !network.has_open_results;
                self.has_true_difference |= runs_are_true && !shares_state;
                let shortfall = if self.original.has_reals() { Shortfall::Rounding } else { Shortfall::Replay };
                self.replay(tests[0].clone()).map_or(Distinction::Unknown(shortfall), Distinction::Differs)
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
                return (!own.has_rounded() && !other.has_rounded()).then_some(test);
            }
            let parted = shared.extract_if(.., |(_, a, b)| {
                own.evaluator().value(*a) != other.evaluator().value(*b) || own.real(*a) != other.real(*b)
            });
            self.apart.extend(parted.map(|(cell, ..)| cell));
        }
        None
    }
}
