//! Why a question got no answer. A shortfall makes a verdict "unknown", and never "infeasible".

use crate::support::limits::{DNF_CONDITIONS, DNF_LITERALS, DNF_NODES};

/// What ran out before a question was answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum Shortfall {
    /// The SAT solver's budget of work.
    #[error("the search budget ran out; raise the effort, or narrow the variables' ranges")]
    Search,
    /// The budget of BDD nodes.
    #[error("the BDD budget ran out; raise the effort")]
    Nodes,
    /// The budget of memory for circuits.
    #[error("the memory budget ran out; raise the effort, or use narrower types")]
    Memory,
    /// The time limit.
    #[error("the time limit passed; raise the timeout")]
    Time,
    /// The caller cancelled.
    #[error("the analysis was cancelled")]
    Cancelled,
    /// A witness was found, but the plain evaluator did not confirm it. This is a fault in this crate.
    #[error("a witness failed its replay, which is a fault in mcdc; please report it with this input")]
    Replay,
    /// The DNF has more than 64 conditions or 512 literals, or needs a BDD of more than 20,000 nodes. No effort raises
    /// these limits.
    #[error(
        "the DNF that MUMCUT needs is past its limit of {DNF_CONDITIONS} conditions, {DNF_LITERALS} literals or \
         {DNF_NODES} BDD nodes"
    )]
    Dnf,
    /// A model's constants call for wider integers than can be searched. No effort widens them.
    #[error("the model's constants call for wider integers than can be searched")]
    Width,
    /// A model's exact reals behave otherwise than the floats or decimals with which tests are sought.
    #[error("it depends on rounding: no test in decimals and no proof was found for exact reals")]
    Rounding,
}
