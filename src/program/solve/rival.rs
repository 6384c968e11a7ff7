//! Whether a variant of a program, such as a mutant, can be told from it.

use super::effects::is_same;
use super::image::Image;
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
    let replayed =
        |tests: &[Sequence]| tests.first().and_then(|test| first_difference(original, variant, &observed, test));
    // While no cell differs, one copy of the state serves both, and that is far easier to reason about.
    match compare(original, variant, &observed, true, budget) {
        Some(Settled::Refuted(_)) => return Ok(Distinction::Equivalent),
        Some(Settled::Reached(tests)) => {
            if let Some(test) = replayed(&tests) {
                return Ok(Distinction::Differs(test));
            }
        }
        _ => {}
    }
    Ok(match compare(original, variant, &observed, false, budget) {
        Some(Settled::Refuted(_)) => Distinction::Equivalent,
        Some(Settled::Reached(tests)) => {
            replayed(&tests).map_or(Distinction::Unknown(Shortfall::Replay), Distinction::Differs)
        }
        Some(Settled::Open { shortfall, .. }) => Distinction::Unknown(shortfall),
        None => Distinction::Unknown(Shortfall::Search),
    })
}

/// Seeks a step at which they differ. With `shares_state`, a cell that differs counts too.
fn compare(
    original: &Machine,
    variant: &Machine,
    observed: &[(VarId, VarId)],
    shares_state: bool,
    budget: &Budget,
) -> Option<Settled> {
    let mut network = Network::new();
    let mut image = Image::new(&mut network, original);
    let other = image.variant(&mut network, variant, &[], shares_state);
    let values = observed.iter().map(|&(own, twin)| (image.value(own), other.value(twin)));
    let mut differences: Vec<TermId> = values.map(|(a, b)| network.differ(a, b)).collect();
    for (cell, twin) in variant.cells.iter().zip(image.twins(variant)) {
        if let Some(twin) = twin.filter(|_| shares_state) {
            differences.push(network.differ_in_any_way(image.term(twin.next), other.term(cell.next)));
        }
    }
    let is_valid = other.is_valid(&mut network);
    let halts = (is_valid != network.constraint).then(|| network.not(is_valid));
    let goal = network.any(halts.into_iter().chain(differences));
    image.starts = other.starts;
    Question { network: &network, image: &image, runs: Runs::Any, budget }.settle_exactly(&[goal]).pop().flatten()
}

/// The test up to the first step at which the two differ, if it is a test of the original and has such a step.
fn first_difference(
    original: &Machine,
    variant: &Machine,
    observed: &[(VarId, VarId)],
    test: &Sequence,
) -> Option<Sequence> {
    let (mut test, read) = (test.clone(), [original, variant].map(cells_read_at_start));
    test.start.retain(|(cell, _)| read.iter().any(|names| names.contains(cell.name())));
    let [mut own, mut other] = [original, variant].map(Simulator::new);
    own.restart(&test.start).and(other.restart(&test.start)).ok()?;
    for (step, inputs) in test.steps.iter().enumerate() {
        own.step(inputs).ok()?;
        if other.step(inputs).is_err() || observed.iter().any(|&(a, b)| !is_same(own.value(a), other.value(b))) {
            test.steps.truncate(step + 1);
            return Some(test);
        }
    }
    None
}
