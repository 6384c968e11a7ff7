//! Splits the state at a branch, and merges states where paths meet, so that the work grows with the code and not with
//! the number of its paths.
//!
//! A state has two conjunctions of *facts*: its `path` says which branches lead to it, and its `definedness` that no
//! operation on the way was undefined. A *dead* state is one that no run gets to. A *havoc* variable may hold anything.
//! A path is *inexact* after a jump that is not modelled, so another path to the same point may be true as well.

use super::state::{Join, Memory, Register, State};
use super::symbolic_executor::SymbolicExecutor;
use crate::ir::TermId;
use crate::procedure::prove::facts::{Divergence, Fact, FactOrigin, PathCondition};
use crate::procedure::prove::variables::HavocCause;
use crate::procedure::{Position, Range};

/// If two paths that meet differ in more definedness facts than this, one havoc variable stands for them all.
const MOST_JOINED: usize = 24;

impl SymbolicExecutor<'_> {
    /// Goes on only where the term is true.
    pub(super) fn assume(&mut self, term: TermId, origin: FactOrigin) {
        match self.terms.known(term) {
            _ if self.state.is_dead => {}
            Some(true) => {}
            Some(false) => {
                self.state.path = self.facts.extend(None, term, origin);
                self.state.is_dead = true;
            }
            None => self.state.path = self.facts.extend(self.state.path, term, origin),
        }
    }

    /// Notes that to go on is undefined unless the term is true.
    pub(super) fn require(&mut self, term: TermId, origin: FactOrigin) {
        if !self.is_own_code() {
            return;
        }
        // No test can steer what is havocked, and no proof should lean on it.
        if self.state.is_dead || self.terms.known(term) == Some(true) || self.terms.is_beyond_tests(term) {
            return;
        }
        let implying = |path| self.facts.implying(self.terms.arena(), path, term, true);
        if implying(self.state.definedness).is_some() {
            return;
        }
        match implying(self.state.path) {
            Some(fact) => self.evaluation.implied.push((fact, term)),
            None => self.state.definedness = self.facts.extend(self.state.definedness, term, origin),
        }
    }

    /// Notes that to get to this code is undefined.
    pub(super) fn undefined(&mut self, code: Range) {
        let never = self.terms.boolean(false);
        self.require(never, FactOrigin::Defined(code));
    }

    /// Takes the state away, for a jump. What follows is dead until some other state joins it.
    pub(super) fn jump(&mut self, at: Position) -> State {
        let state = self.state.clone();
        let never = self.terms.boolean(false);
        self.control.jumps += 1;
        self.assume(never, FactOrigin::Unreachable(at));
        state
    }

    /// Goes on where the condition is true. Gives the term that was assumed, which is a havoc variable if the condition
    /// is too large, and the state in which that is false.
    pub(super) fn branch(&mut self, mut condition: TermId, code: Range) -> (TermId, State) {
        if self.terms.is_large(condition) {
            condition = self.havoc_truth(Some(code), HavocCause::TooLarge, code.first);
        }
        let before = self.state.clone();
        let negated = self.terms.not(condition);
        self.assume(negated, FactOrigin::Branch(code, false));
        let when_false = std::mem::replace(&mut self.state, before);
        self.assume(condition, FactOrigin::Branch(code, true));
        (condition, when_false)
    }

    /// Merges another state into the present one.
    pub(super) fn join(&mut self, other: State, at: Position) {
        if other.is_dead {
            return;
        }
        if self.state.is_dead {
            self.state = other;
            return;
        }
        let selector = self.join_paths(other.path, at);
        self.join_definedness(selector, other.definedness, at);
        for (local, theirs) in other.registers.into_iter().enumerate() {
            let ours = self.state.registers[local];
            if ours != theirs {
                self.set_register(local, Register::Join(Join { selector, arms: [ours, theirs], at }));
            }
        }
        if self.state.memory != other.memory {
            self.set_memory(Memory::Join(Join { selector, arms: [self.state.memory, other.memory], at }));
        }
    }

    /// Makes the path the disjunction of itself and the other. Gives a term that is true if control came by the present
    /// one.
    fn join_paths(&mut self, other: PathCondition, at: Position) -> TermId {
        let Divergence { shared, own: [ours, theirs] } = self.facts.diverge([self.state.path, other]);
        // The branch at which they parted, if one took it and the other did not.
        let fork = match (ours.first(), theirs.first()) {
            (Some(our), Some(their)) if self.terms.not(our.term) == their.term => Some(our.term),
            _ => None,
        };
        if let (Some(fork), 1, 1) = (fork, ours.len(), theirs.len()) {
            self.state.path = shared;
            return fork;
        }
        let is_inexact = ours.iter().chain(&theirs).any(|fact| fact.is_inexact);
        let here = self.terms.all(ours.iter().map(|fact| fact.term));
        let there = self.terms.all(theirs.iter().map(|fact| fact.term));
        // Two exact paths to one point exclude each other, so either tells which was taken.
        let selector = match fork {
            Some(fork) => fork,
            None if is_inexact || ours.is_empty() || theirs.is_empty() => self.havoc_truth(None, HavocCause::Jump, at),
            None if !self.terms.is_large(here) => here,
            None if !self.terms.is_large(there) => self.terms.not(there),
            None => self.havoc_truth(None, HavocCause::TooLarge, at),
        };
        let mut either = if is_inexact { self.terms.select(selector, here, there) } else { self.terms.or(here, there) };
        if self.terms.is_large(either) {
            either = self.havoc_truth(None, HavocCause::TooLarge, at);
        }
        self.state.path =
            self.facts.add(Fact { term: either, origin: FactOrigin::Join(at), parent: shared, is_inexact });
        selector
    }

    /// A fact that only one side has becomes "control came by the other side, or this holds".
    fn join_definedness(&mut self, selector: TermId, other: PathCondition, at: Position) {
        let Divergence { shared: mut joined, own } = self.facts.diverge([self.state.definedness, other]);
        let mut has_dropped = own[0].len() + own[1].len() > MOST_JOINED;
        let elsewhere = [self.terms.not(selector), selector];
        if !has_dropped {
            for (facts, elsewhere) in own.into_iter().zip(elsewhere) {
                for fact in facts {
                    let term = self.terms.or(elsewhere, fact.term);
                    if self.terms.is_large(term) {
                        has_dropped = true;
                    } else {
                        joined = self.facts.extend(joined, term, fact.origin);
                    }
                }
            }
        }
        // This stands for the facts that were dropped, which a run may violate.
        if has_dropped {
            let term = self.havoc_truth(None, HavocCause::TooLarge, at);
            joined = self.facts.extend(joined, term, FactOrigin::AllDefined(at));
        }
        self.state.definedness = joined;
    }

    /// Runs code that splits and joins again. If no jump leaves or enters it, the path after it is simply the path
    /// before.
    pub(super) fn single_exit<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let path = self.state.path;
        let jumps = self.control.jumps;
        let was_dead = self.state.is_dead;
        let result = run(self);
        if self.control.jumps == jumps && !was_dead && !self.state.is_dead {
            self.state.path = path;
        }
        result
    }

    /// Goes on from `path`, without knowing whether control gets from there to here.
    pub(super) fn continue_by_unknown_path(&mut self, path: PathCondition, cause: HavocCause, at: Position) {
        let term = self.havoc_truth(None, cause, at);
        let origin = FactOrigin::UnknownPath(at);
        self.state.path = self.facts.add(Fact { term, origin, parent: path, is_inexact: true });
        self.state.is_dead = false;
        self.effects.is_partial = true;
        self.control.jumps += 1;
    }
}
