//! The cost function of the local search: how far an assignment, or *trial*, is from a solution in which no integer
//! wraps around.

use super::invert::Move;
use crate::ir::{ArithOp, Op, Overflow, TermId, Val};
use crate::solver::theory::problem::{Problem, Trial};

/// Lower is better, and zero is a solution. Violated constraints count before wrapped terms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Score {
    /// How many of the problem's goals fail.
    pub violated: usize,
    /// How many terms wrap.
    wrapped: usize,
}

impl Score {
    /// Evaluates the trial's inputs, and scores them.
    pub(super) fn of(problem: &Problem, trial: &mut Trial) -> Self {
        trial.evaluate(problem);
        Self {
            violated: problem.goals.iter().filter(|goal| !trial.meets(goal)).count(),
            wrapped: problem.cone.iter().filter(|&&term| wraps(problem, trial, term)).count(),
        }
    }

    /// The score after a move, which is then taken back. The evaluator keeps the values that the move gave.
    pub(super) fn after(problem: &Problem, trial: &mut Trial, (position, key): Move) -> Self {
        let unknown = &problem.unknowns[position];
        let before = trial.inputs[unknown.var.index()];
        trial.set(unknown, key);
        let score = Self::of(problem, trial);
        trial.inputs[unknown.var.index()] = before;
        score
    }
}

/// Whether anything wraps on the trial's inputs.
pub(in crate::solver::theory) fn anything_wraps(problem: &Problem, trial: &mut Trial) -> bool {
    Score::of(problem, trial).wrapped > 0
}

/// Whether the term's value, as last evaluated, is not the mathematical result.
pub(super) fn wraps(problem: &Problem, trial: &Trial, term: TermId) -> bool {
    let int = |id| if let Val::Int(value) = trial.evaluator.value(id) { Some(*value) } else { None };
    let differs = || {
        let plain = match problem.terms[term].op {
            Op::Convert(Overflow::Wrap, a) => Some(int(a)?),
            Op::Neg(Overflow::Wrap, a) => int(a)?.checked_neg(),
            Op::Abs(Overflow::Wrap, a) => int(a)?.checked_abs(),
            Op::Arith(ArithOp::Add, Overflow::Wrap, a, b) => int(a)?.checked_add(int(b)?),
            Op::Arith(ArithOp::Sub, Overflow::Wrap, a, b) => int(a)?.checked_sub(int(b)?),
            Op::Arith(ArithOp::Mul, Overflow::Wrap, a, b) => int(a)?.checked_mul(int(b)?),
            Op::Arith(ArithOp::Shl, Overflow::Wrap, a, b) => int(a)?.checked_mul(1 << (int(b)? & 63)),
            _ => return None,
        };
        Some(plain != Some(int(term)?))
    };
    differs() == Some(true) && problem.terms[term].constant.is_none()
}
