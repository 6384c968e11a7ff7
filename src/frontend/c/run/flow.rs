//! The state at a point of the function: how it is split at a branch, and joined again.

use super::memory::{Memory, Slot};
use super::{Cause, Run};
use crate::frontend::c::ast::Event;
use crate::frontend::c::text::Range;
use crate::ir::{Connective, Op, TermId};

/// Past this many, the hazards of two branches are not kept apart.
const MOST_JOINED: usize = 24;

/// How far back to look for a fact that settles a question.
const LOOK_BACK: usize = 32;

/// A fact, and with it all that came before it.
pub(crate) type Link = Option<u32>;

/// What a fact says, for people.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Told {
    Branch(Range, bool),
    Case(Range),
    /// No case of the switch on this value applies.
    NoCase(Range),
    /// Control came to this token by one of several ways.
    Joined(u32),
    /// Control came by a way that is not followed.
    Somehow(u32),
    /// Control does not pass this token.
    Left(u32),
    Defined(Range),
    NonNull(Range),
    /// Nothing undefined happened on the ways to this token.
    Safe(u32),
    /// To negate the decision at this token changes what can be seen.
    Seen(u32),
}

impl Told {
    pub(crate) fn is_hazard(self) -> bool {
        matches!(self, Self::Defined(_) | Self::NonNull(_) | Self::Safe(_))
    }
}

/// A Boolean term that is true on a path. A *hazard* is one that holds only because nothing undefined has happened.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fact {
    pub term: TermId,
    pub told: Told,
    pub parent: Link,
    /// A jump that is not followed bears on it, so another way to the same point may be true as well.
    is_vague: bool,
}

#[derive(Clone, Debug)]
pub(super) struct State {
    /// For each local, a position in the slots.
    pub locals: Vec<u32>,
    pub memory: u32,
    pub path: Link,
    pub hazards: Link,
    /// Nothing gets here, and the path is the one fact that says why.
    pub is_dead: bool,
}

impl State {
    pub(super) fn new(locals: usize) -> Self {
        Self { locals: vec![0; locals], memory: 0, path: None, hazards: None, is_dead: false }
    }
}

impl Run<'_> {
    pub(super) fn link(&mut self, parent: Link, term: TermId, told: Told, is_vague: bool) -> Link {
        self.facts.push(Fact { term, told, parent, is_vague });
        Some(self.facts.len() as u32 - 1)
    }

    pub(super) fn assume(&mut self, term: TermId, told: Told) {
        match self.known(term) {
            _ if self.state.is_dead => {}
            Some(true) => {}
            Some(false) => (self.state.path, self.state.is_dead) = (self.link(None, term, told, false), true),
            None => self.state.path = self.link(self.state.path, term, told, false),
        }
    }

    /// Takes the state away to somewhere else.
    pub(super) fn depart(&mut self, at: u32) -> State {
        let (state, never) = (self.state.clone(), self.boolean(false));
        self.departures += 1;
        self.assume(never, Told::Left(at));
        state
    }

    /// Goes on where the term is true, and gives the state in which it is false.
    pub(super) fn branch(&mut self, mut term: TermId, text: Range) -> (TermId, State) {
        if self.is_large(term) {
            term = self.open_truth(Some(text), Cause::Large, text.first);
        }
        let (before, negated) = (self.state.clone(), self.not(term));
        self.assume(negated, Told::Branch(text, false));
        let otherwise = std::mem::replace(&mut self.state, before);
        self.assume(term, Told::Branch(text, true));
        (term, otherwise)
    }

    /// Notes that going on is undefined unless the term is true.
    pub(super) fn require(&mut self, term: TermId, told: Told) {
        if let Told::Defined(_) = told {
            self.note_risk(term, told, false);
        }
        let info = self.info(term);
        // No test can steer what is open, and no proof should lean on it.
        let is_idle = self.known(term) == Some(true) || info.is_adrift(true);
        if is_idle || self.state.is_dead {
            return;
        }
        match (self.settling(self.state.hazards, term, true), self.settling(self.state.path, term, true)) {
            (Some(_), _) => {}
            (None, None) => self.state.hazards = self.link(self.state.hazards, term, told, false),
            (None, fact) => self.implied.push((fact, term)),
        }
    }

    /// The first of the recent facts of a chain that plainly gives the term this value.
    pub(super) fn settling(&self, link: Link, term: TermId, wanted: bool) -> Link {
        let chain = std::iter::successors(link, |at| self.facts[*at as usize].parent);
        chain.take(LOOK_BACK).filter(|at| self.implies(self.facts[*at as usize].term, true, term, wanted, 4)).last()
    }

    fn implies(&self, fact: TermId, value: bool, term: TermId, wanted: bool, depth: usize) -> bool {
        match self.typer.terms()[fact].op {
            _ if fact == term => value == wanted,
            _ if depth == 0 => false,
            Op::Not(inner) => self.implies(inner, !value, term, wanted, depth),
            Op::Connect(connective, left, right) if connective.skips_at() == Some(!value) => {
                [left, right].into_iter().any(|part| self.implies(part, value, term, wanted, depth - 1))
            }
            _ => false,
        }
    }

    /// The last fact that two chains share, and the facts of each after it, in order.
    pub(super) fn diverge(&self, mut links: [Link; 2]) -> (Link, [Vec<Fact>; 2]) {
        let mut own = [Vec::new(), Vec::new()];
        while links[0] != links[1] {
            let later = usize::from(links[1] > links[0]);
            let fact = self.facts[links[later].unwrap_or_default() as usize];
            own[later].push(fact);
            links[later] = fact.parent;
        }
        own.iter_mut().for_each(|facts| facts.reverse());
        (links[0], own)
    }

    pub(super) fn all(&mut self, facts: &[Fact]) -> TermId {
        facts.iter().fold(self.boolean(true), |all, fact| self.connect(Connective::And, all, fact.term))
    }

    /// Goes on from the present state or from another. Gives a term that is true if control came by the present one.
    pub(super) fn join(&mut self, other: State, at: u32) -> TermId {
        if other.is_dead {
            return self.boolean(true);
        }
        if self.state.is_dead {
            self.state = other;
            return self.boolean(false);
        }
        let selector = self.join_paths(other.path, at);
        self.join_hazards(selector, other.hazards, at);
        for (local, theirs) in other.locals.into_iter().enumerate() {
            let ours = self.state.locals[local];
            if ours != theirs {
                self.set_slot(local, Slot::Join(selector, ours, theirs, at));
            }
        }
        if self.state.memory != other.memory {
            self.remember(Memory::Join(selector, self.state.memory, other.memory, at));
        }
        selector
    }

    fn join_paths(&mut self, other: Link, at: u32) -> TermId {
        let (shared, [ours, theirs]) = self.diverge([self.state.path, other]);
        let is_vague = ours.iter().chain(&theirs).any(|fact| fact.is_vague);
        let fork = ours.first().zip(theirs.first()).filter(|(ours, theirs)| self.not(ours.term) == theirs.term);
        let fork = fork.map(|(ours, _)| ours.term);
        if let (Some(fork), 1, 1) = (fork, ours.len(), theirs.len()) {
            self.state.path = shared;
            return fork;
        }
        let (here, there) = (self.all(&ours), self.all(&theirs));
        // Two ways to one point exclude each other, unless a jump has made the run lose track.
        let selector = match fork {
            Some(fork) => fork,
            None if is_vague || ours.is_empty() || theirs.is_empty() => self.open_truth(None, Cause::Jump, at),
            None if !self.is_large(here) => here,
            None if !self.is_large(there) => self.not(there),
            None => self.open_truth(None, Cause::Large, at),
        };
        let mut either = match is_vague {
            true => self.select(selector, here, there),
            false => self.connect(Connective::Or, here, there),
        };
        if self.is_large(either) {
            either = self.open_truth(None, Cause::Large, at);
        }
        self.state.path = self.link(shared, either, Told::Joined(at), is_vague);
        selector
    }

    fn join_hazards(&mut self, selector: TermId, other: Link, at: u32) {
        let (mut link, sides) = self.diverge([self.state.hazards, other]);
        let mut is_lost = sides[0].len() + sides[1].len() > MOST_JOINED;
        for (facts, elsewhere) in sides.into_iter().zip([self.not(selector), selector]).filter(move |_| !is_lost) {
            for fact in facts {
                let term = self.connect(Connective::Or, elsewhere, fact.term);
                if self.is_large(term) {
                    is_lost = true;
                } else {
                    link = self.link(link, term, fact.told, false);
                }
            }
        }
        if is_lost {
            let term = self.open_truth(None, Cause::Large, at);
            link = self.link(link, term, Told::Safe(at), false);
        }
        self.state.hazards = link;
    }

    /// Runs something that splits and joins again. If nothing left it or entered it, the path is what it was.
    pub(super) fn rejoining<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let (path, departures, was_dead) = (self.state.path, self.departures, self.state.is_dead);
        let result = run(self);
        if self.departures == departures && !was_dead && !self.state.is_dead {
            self.state.path = path;
        }
        result
    }

    /// Goes on from `path`, without knowing whether control gets further.
    pub(super) fn lose_track(&mut self, path: Link, cause: Cause, at: u32) {
        let term = self.open_truth(None, cause, at);
        self.record.is_partial = true;
        (self.state.path, self.state.is_dead) = (self.link(path, term, Told::Somehow(at), true), false);
        self.departures += 1;
    }

    /// Control may come here from anywhere in the function.
    pub(super) fn forget_all(&mut self, at: u32) {
        self.lose_track(None, Cause::Jump, at);
        self.state.hazards = None;
        for local in self.body.parameters..self.body.locals.len() {
            self.set_slot(local, Slot::Open(Cause::Jump, at));
        }
        self.enter();
        self.remember(Memory::Forget { cause: Cause::Jump, at, is_total: true, before: self.state.memory });
        self.forget_writes(Range { first: 0, last: u32::MAX }, Cause::Jump, at);
    }

    /// Opens whatever the code in the range may write to.
    pub(super) fn forget_writes(&mut self, range: Range, cause: Cause, at: u32) {
        let (mut symbols, mut is_shared) = (Vec::new(), self.has_atomics);
        for event in self.body.events_in(range) {
            match event {
                Event::Writes(symbol) => symbols.push(symbol),
                Event::WritesShared => is_shared = true,
                Event::Label(_) | Event::Case(_) => {}
            }
        }
        symbols.sort_unstable();
        symbols.dedup();
        for symbol in symbols {
            match self.slot_of(symbol) {
                Some(local) if cause == Cause::Loop => self.set_slot(local, Slot::Round(self.state.locals[local], at)),
                Some(local) => self.set_slot(local, Slot::Open(cause, at)),
                _ => self.overwrite(symbol, cause, at),
            }
        }
        if is_shared {
            self.clobber(cause, at);
        }
    }
}
