//! Finds assumptions that contradict each other. Those leave no test at all, and would make every obligation
//! infeasible.

use super::prover::Provers;
use super::wording::{list, range};
use super::{needed_premises, premise};
use crate::ir::{Decision, Requirement, Shape, Single};
use crate::solver::{Budget, Engine};

pub(crate) struct Contradiction {
    /// The positions of the assumptions in a minimal unsat core.
    pub assumptions: Vec<usize>,
    /// A sentence that quotes them.
    pub text: String,
}

/// `truth` is the decision `true`, with the assumptions to check. A contradiction counts only if it is proved for all
/// values of the macros, which are the constants whose values were not given.
pub(crate) fn contradiction(truth: &Decision, budget: &Budget) -> Option<Contradiction> {
    let shape = Shape::short_circuiting(truth);
    if Engine::new(&shape, [], budget).find(&[], &[]) != Ok(None) {
        return None;
    }
    let mut provers = Provers::new(&shape, &[], budget);
    let proof = provers.prove(Requirement::Single(Single::Outcome(true))).ok()??;
    let assumptions: Vec<usize> = proof.assumptions().collect();
    let quoted = list(assumptions.iter().map(|position| format!("`{}`", truth.0.assumptions[*position].text)));
    let mut text = match assumptions.len() {
        1 => format!("the assumption {quoted} can never hold"),
        _ => format!("the assumptions {quoted} contradict each other"),
    };
    let premises = needed_premises::of(&proof, &shape, false, &mut provers);
    let givens = list(proof.ranges(&shape).filter_map(range).chain(premise::phrases(&premises)));
    if !givens.is_empty() {
        text += &format!(", given {givens}");
    }
    Some(Contradiction { assumptions, text })
}
