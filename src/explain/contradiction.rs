//! Finds the assumptions that leave no test at all.

use super::premises;
use super::prover::Provers;
use super::wording::{self, list, range};
use crate::ir::{Decision, Requirement, Shape, Single};
use crate::solver::{Budget, Engine};

pub(crate) struct Contradiction {
    /// The positions of assumptions of which none can be left out.
    pub assumptions: Vec<usize>,
    pub text: String,
}

/// `truth` is the decision `true`. Only a contradiction that is proved for all values of the macros counts.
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
    let premises = premises::of(&proof, &shape, false, &mut provers);
    let givens = list(proof.ranges(&shape).filter_map(range).chain(wording::premises(&premises)));
    if !givens.is_empty() {
        text += &format!(", given {givens}");
    }
    Some(Contradiction { assumptions, text })
}
