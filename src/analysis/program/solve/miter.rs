//! Sequential equivalence checking of a program and a variant of it, such as a mutant.
//!
//! The two run side by side on the same inputs in a *miter*, whose goal is a step at which an observed value differs or
//! the variant's step is not valid. The model checker refutes that goal or finds a test, which is replayed in both.
//!
//! Most of a mutant's state never differs from the original's, so the miter uses speculative reduction (Mony,
//! Baumgartner, Paruthi and Kanzelman, 2005): cells of one name share a register, and the goal is also met if their
//! next values differ. A proof then holds for the full miter. A run that only makes shared cells differ splits those,
//! and the check is repeated.
//!
//! A *cell* holds a value from one step to the next. A *grid* encodes reals as integer multiples of one unit. A
//! *relaxed* model also has the runs that other Lustre tools allow, so a proof about it needs fewer premises.

use super::coverage_model::{cells_read_at_start, observed};
use super::dialects::ModelEncoding;
use super::effects::is_same;
use super::instance::{Instance, counterparts};
use super::network::Network;
use super::premises::generalise;
use super::query::{GoalOutcome, Query, Refutation};
use super::scale::{GRID_SHARE, Grid};
use crate::explain::Premise;
use crate::ir::program::{Equation, Machine, Model, Program, Sequence, Simulator};
use crate::ir::{TermId, VarId};
use crate::solver::model_checker::Runs;
use crate::solver::{Budget, Shortfall};
use crate::support::error::Error;

/// The share of an analysis's budget that one variant gets, as there are hundreds of them.
const SHARE: f64 = 0.1;

/// The share of that for an early try at the full miter, which is made if the first speculation fails.
const FIRST_SHARE: f64 = 0.3;
/// How often shared cells may be split before the full miter is checked instead.
const SPLITS: usize = 12;

/// Whether a variant can be told from the original.
#[derive(Clone, Debug)]
pub(crate) enum Distinction {
    /// On every test of the original, the variant's steps are valid and its observed values are the same.
    Equivalent(Equivalence),
    /// At the last step of this test, an observed value differs or the variant's step is not valid.
    Differs(Sequence),
    Unknown(Shortfall),
}

/// A proof that a variant is equivalent, for unbounded integers.
#[derive(Clone, Debug)]
pub(crate) struct Equivalence {
    refutation: Refutation,
    /// The grid of reals on which it was found, or `None` for floats.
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
        let refute = |encoding: &ModelEncoding| {
            if !encoding.keeps_change(model, &changed_variables(model, &vary(model))) {
                return None;
            }
            let relaxed = encoding.relax(model)?;
            let variant = Machine::new(vary(&relaxed));
            let relaxed = Machine::new(relaxed);
            match SequentialMiter::new(&relaxed, &variant, names, encoding.clone()).ok()?.solve(&budget.share(SHARE)) {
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

/// Checks whether some test tells the variant from the original by the variables with these `names`, or else by the
/// outputs. The variant must have the original's inputs in their order. Cells and observed variables are matched by
/// name.
pub(crate) fn distinguish(
    original: &Program,
    variant: &Program,
    names: Option<&[String]>,
    budget: &Budget,
) -> Result<Distinction, Error> {
    let original = &*original.0;
    let variant = &*variant.0;
    let budget = &budget.share(SHARE);
    let mut distinction = SequentialMiter::new(original, variant, names, ModelEncoding::default())?.solve(budget);
    // Floats only approximate Lustre's reals. What they prove or leave open is tried again with reals as scaled
    // integers.
    for grid in [Grid::Coarse, Grid::Every, Grid::Fine] {
        if !original.has_reals() || distinction.holds_of_reals() {
            break;
        }
        let mut miter = SequentialMiter::new(original, variant, names, ModelEncoding::on(grid))?;
        match miter.solve(&budget.share(GRID_SHARE)) {
            exact if exact.holds_of_reals() => distinction = exact,
            _ if miter.has_true_difference => distinction = Distinction::Unknown(Shortfall::Rounding),
            _ => {}
        }
    }
    if matches!(distinction, Distinction::Equivalent(_)) && !distinction.holds_of_reals() && !original.fits_floats() {
        distinction = Distinction::Unknown(Shortfall::Rounding);
    }
    Ok(distinction)
}

impl Distinction {
    /// Whether this is an answer that is true of exact reals.
    fn holds_of_reals(&self) -> bool {
        match self {
            Self::Equivalent(proof) => !proof.refutation.is_approximate,
            Self::Differs(_) => true,
            Self::Unknown(_) => false,
        }
    }
}

/// A cell of the variant that shares its register with a cell of the original.
struct SharedCell {
    id: VarId,
    /// The two next-state terms, each in its own machine.
    original_next: TermId,
    variant_next: TermId,
}

struct SequentialMiter<'r> {
    original: &'r Machine,
    variant: &'r Machine,
    encoding: ModelEncoding,
    /// Each observed variable's id in the original, and in the variant.
    observed: Vec<(VarId, VarId)>,
    /// The variant's cells that a run has shown to differ from the original's, and that are no longer shared.
    split: Vec<VarId>,
    /// Whether some run over exact reals tells them apart, even if its inputs cannot be written as decimals.
    has_true_difference: bool,
}

impl<'r> SequentialMiter<'r> {
    fn new(
        original: &'r Machine,
        variant: &'r Machine,
        names: Option<&[String]>,
        encoding: ModelEncoding,
    ) -> Result<Self, Error> {
        let counterpart = |id: VarId| {
            let name = original.model.variable(id).name();
            let counterpart =
                variant.model.find(name).ok_or_else(|| Error::usage(format!("the variant lacks `{name}`")))?;
            Ok((id, counterpart))
        };
        let observed = observed(original, names)?.into_iter().map(counterpart).collect::<Result<_, Error>>()?;
        Ok(Self { original, variant, encoding, observed, split: Vec::new(), has_true_difference: false })
    }

    fn solve(&mut self, budget: &Budget) -> Distinction {
        // Each pass either answers or splits at least one more cell.
        for pass in 0..=SPLITS {
            let before = self.split.len();
            match self.compare(true, budget) {
                Distinction::Unknown(_) if self.split.len() > before => {}
                Distinction::Unknown(_) => break,
                settled => return settled,
            }
            if pass == 0
                && let settled @ (Distinction::Equivalent(_) | Distinction::Differs(_)) =
                    self.compare(false, &budget.share(FIRST_SHARE))
            {
                return settled;
            }
        }
        self.compare(false, budget)
    }

    /// Builds the miter and checks it once. With `shares_state` it is the speculative one, and the answer is unknown if
    /// the run that is found only splits cells.
    fn compare(&mut self, shares_state: bool, budget: &Budget) -> Distinction {
        let mut network = Network::new();
        let Some(mut instance) = Instance::new(&mut network, self.original, Some(self.variant), &self.encoding) else {
            return Distinction::Unknown(Shortfall::Rounding);
        };
        let other = instance.variant(&mut network, self.variant, &[], shares_state.then_some(&self.split));
        instance.compare_values(&mut network);
        other.compare_values(&mut network);
        let values = self.observed.iter().map(|&(own, counterpart)| (instance.value(own), other.value(counterpart)));
        let mut differences: Vec<TermId> = values.map(|(a, b)| network.differ(a, b)).collect();
        if shares_state {
            for cell in self.shared_cells() {
                differences
                    .push(network.differ_in_any_way(instance.term(cell.original_next), other.term(cell.variant_next)));
            }
        }
        let is_valid = other.is_valid(&mut network);
        let is_invalid = (is_valid != network.constraint).then(|| network.not(is_valid));
        let goal = network.any(is_invalid.into_iter().chain(differences));
        instance.starts = other.starts;
        let query = Query { network: &network, instance: &instance, runs: Runs::Any, budget };
        match query.solve_unbounded(&[goal]).pop().flatten() {
            Some(GoalOutcome::Refuted(refutation)) => {
                Distinction::Equivalent(Equivalence { refutation, grid: self.encoding.grid })
            }
            Some(GoalOutcome::Reached(tests)) => {
                let runs_are_true =
                    self.encoding.grid.is_some_and(|it| it != Grid::Coarse) && !network.has_uninterpreted;
                self.has_true_difference |= runs_are_true && !shares_state;
                let shortfall = if self.original.has_reals() { Shortfall::Rounding } else { Shortfall::Replay };
                self.replay(tests[0].clone()).map_or(Distinction::Unknown(shortfall), Distinction::Differs)
            }
            Some(GoalOutcome::Open { shortfall, .. }) => Distinction::Unknown(shortfall),
            None => Distinction::Unknown(Shortfall::Search),
        }
    }

    fn shared_cells(&self) -> Vec<SharedCell> {
        let cells = self.variant.cells.iter().zip(counterparts(self.original, self.variant));
        let shared = cells.filter(|(cell, _)| !self.split.contains(&cell.id));
        shared
            .filter_map(|(cell, counterpart)| {
                Some(SharedCell { id: cell.id, original_next: counterpart?.next, variant_next: cell.next })
            })
            .collect()
    }

    /// The test up to the first step at which the two differ, if it is a test of the original and has such a step.
    /// Shared cells that differ on the way are split.
    fn replay(&mut self, mut test: Sequence) -> Option<Sequence> {
        let read = [self.original, self.variant].map(cells_read_at_start);
        test.start.retain(|(cell, _)| read.iter().any(|names| names.contains(cell.name())));
        let [mut own, mut other] = [self.original, self.variant].map(Simulator::new);
        let mut shared = self.shared_cells();
        own.restart(&test.start).and(other.restart(&test.start)).ok()?;
        for (step, inputs) in test.steps.iter().enumerate() {
            own.step(inputs).ok()?;
            if other.step(inputs).is_err() || self.observed.iter().any(|&(a, b)| !is_same(own.value(a), other.value(b)))
            {
                test.steps.truncate(step + 1);
                return (!own.has_rounded() && !other.has_rounded()).then_some(test);
            }
            let diverged = shared.extract_if(.., |SharedCell { original_next: a, variant_next: b, .. }| {
                own.evaluator().value(*a) != other.evaluator().value(*b) || own.real(*a) != other.real(*b)
            });
            self.split.extend(diverged.map(|cell| cell.id));
        }
        None
    }
}
