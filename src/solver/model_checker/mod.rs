//! A safety model checker for bit-level transition systems. It knows only gates and latches.
//!
//! A *goal* is a gate, such as the "bad state" output of an AIGER file. For each goal of a [`TransitionSystem`],
//! [`check`] gives a run from the initial state that makes it true, or a proof that no run of any length does, or says
//! that it gave up. `checker` schedules the methods: `simulate`, `invariants`, `induction`, `bmc`, `pdr` and
//! `explicit`.

mod bmc;
mod checker;
mod explicit;
mod induction;
mod invariants;
mod outcome;
mod pdr;
mod simulate;
mod solver;
mod system;
mod unroll;

#[cfg(test)]
mod tests;

pub(crate) use self::checker::{Client, check, seek};
pub(crate) use self::outcome::{Outcome, Proof, Runs};
pub(crate) use self::system::{AbstractInput, Latch, Prophecy, Run, TransitionSystem};
