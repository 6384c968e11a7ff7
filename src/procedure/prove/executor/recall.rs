//! Builds the term for a read, by looking back through the versions of a register or of the memory.
//!
//! A *register* is a local scalar that no pointer can lead to. Each write, and each *join* of two paths, makes a new
//! *version*. A write to the same location gives its value, a write that may overlap it gives a *havoc* variable, which
//! may hold anything, and a join gives an if-then-else of its two arms. A read that gets back to the entry is an input,
//! if a test can set it. Types are never taken to keep two locations apart.
//!
//! Each function takes the `reference` that is read, which names and types any variable that is made, and the number of
//! `joins` that have been passed so far.

use super::reference::Reference;
use super::state::{Join, MOST_JOINS, MOST_WRITES, Memory, MemoryId, Register, RegisterId};
use super::symbolic_executor::SymbolicExecutor;
use crate::ir::TermId;
use crate::procedure::prove::location::{Location, Root, Selector};
use crate::procedure::prove::variables::{HavocCause, VariableSource};
use crate::procedure::{Position, Storage};

/// What gives a location its content in one version of the memory.
enum Definition {
    Stored(TermId),
    Input,
    Havoc(HavocCause, Position),
    /// A loop havocs it, and the memory before the loop is given.
    LoopHead(MemoryId, Position),
    Join(Join<MemoryId>),
}

impl SymbolicExecutor<'_> {
    pub(super) fn read_register(&mut self, version: RegisterId, reference: &Reference, joins: usize) -> TermId {
        let term = match (self.history[version], self.history.register_reads.get(&version)) {
            (Register::Term(term), _) | (_, Some(&term)) => return term,
            // Two reads of what is uninitialised need not agree, so this is not remembered.
            (Register::Uninitialised, _) => {
                return self.havoc_content(reference, HavocCause::Uninitialised, reference.range.first);
            }
            (Register::Havoc(cause, at), _) => self.havoc_content(reference, cause, at),
            (Register::LoopHead { before, at }, _) => {
                let earlier = (joins < MOST_JOINS).then(|| self.read_register(before, reference, joins + 1));
                let term = self.havoc_in_loop(reference, earlier.filter(|_| self.mode.tracks_first_rounds), at);
                if let Some(earlier) = earlier {
                    self.presume(term, earlier);
                }
                term
            }
            (Register::Join(join), _) if joins >= MOST_JOINS => {
                self.havoc_content(reference, HavocCause::TooLarge, join.at)
            }
            (Register::Join(join), _) => {
                let arms = join.arms.map(|arm| self.read_register(arm, reference, joins + 1));
                self.merge(join.selector, arms, reference, join.at)
            }
        };
        self.history.register_reads.insert(version, term);
        term
    }

    pub(super) fn read_memory(
        &mut self,
        location: &Location,
        memory: MemoryId,
        reference: &Reference,
        joins: usize,
    ) -> TermId {
        let (version, definition) = self.find_definition(location, memory, reference.range.first);
        if let Definition::Stored(term) = definition {
            return term;
        }
        let key = (location.clone(), version);
        if let Some(&term) = self.history.memory_reads.get(&key) {
            return term;
        }
        let term = match definition {
            Definition::Stored(term) => term,
            Definition::Input => self.fresh_content(reference, VariableSource::Entry(location.clone()), None),
            // Two reads of what is uninitialised need not agree, so this is not remembered.
            Definition::Havoc(cause @ HavocCause::Uninitialised, at) => {
                return self.havoc_content(reference, cause, at);
            }
            Definition::Havoc(cause, at) => self.havoc_content(reference, cause, at),
            Definition::LoopHead(before, at) => {
                let is_wanted = self.mode.tracks_first_rounds && joins < MOST_JOINS;
                let earlier = is_wanted.then(|| self.read_memory(location, before, reference, joins + 1));
                self.havoc_in_loop(reference, earlier, at)
            }
            Definition::Join(join) if joins == MOST_JOINS => {
                self.havoc_content(reference, HavocCause::TooLarge, join.at)
            }
            Definition::Join(join) => {
                let arms = join.arms.map(|arm| self.read_memory(location, arm, reference, joins + 1));
                self.merge(join.selector, arms, reference, join.at)
            }
        };
        self.history.memory_reads.insert(key, term);
        term
    }

    /// The latest version that bears on the location, and how it does. `read_at` is blamed where no write is.
    fn find_definition(&self, location: &Location, mut version: MemoryId, read_at: Position) -> (MemoryId, Definition) {
        let is_shared = location.is_shared(self.module);
        let is_local = location.is_local(self.module);
        let havoc = |cause, before, at| match cause {
            HavocCause::Loop => Definition::LoopHead(before, at),
            _ => Definition::Havoc(cause, at),
        };
        for _ in 0..MOST_WRITES {
            let definition = match self.history[version] {
                Memory::Write { location: ref written, value: Ok(term), .. } if written == location => {
                    Definition::Stored(term)
                }
                Memory::Write { location: ref written, value, at, before } if self.may_overlap(written, location) => {
                    let own_cause = value.err().filter(|_| written.root == location.root);
                    havoc(own_cause.unwrap_or(HavocCause::Alias), before, at)
                }
                Memory::Havoc { cause, with_locals, at, before } if is_shared || (with_locals && is_local) => {
                    havoc(cause, before, at)
                }
                Memory::Write { before, .. } | Memory::Havoc { before, .. } => {
                    version = before;
                    continue;
                }
                Memory::Join(join) => Definition::Join(join),
                Memory::Entry => {
                    self.why_no_input(location).map_or(Definition::Input, |it| Definition::Havoc(it, read_at))
                }
            };
            return (version, definition);
        }
        (version, Definition::Havoc(HavocCause::TooLarge, read_at))
    }

    /// A variable for what is read at the start of any round. `earlier` is what was there before the loop.
    fn havoc_in_loop(&mut self, reference: &Reference, earlier: Option<TermId>, at: Position) -> TermId {
        let first_round = earlier.filter(|term| !self.terms.is_beyond_tests(*term));
        let source = VariableSource::Havoc { code: Some(reference.range), cause: HavocCause::Loop, at };
        self.fresh_content(reference, source, first_round)
    }

    /// The first arm if the selector is true, and otherwise the second.
    fn merge(&mut self, selector: TermId, [first, second]: [TermId; 2], reference: &Reference, at: Position) -> TermId {
        use HavocCause::{Alias, Call, TooLarge};
        let clobbered = |arm| match self.terms.as_variable(arm)?.source {
            VariableSource::Havoc { cause: cause @ (Call | Alias | TooLarge), at, .. } => Some((cause, at)),
            _ => None,
        };
        // To choose between two things that could each be anything would only make work for the solver.
        if let (Some((cause, at)), Some(_)) = (clobbered(first), clobbered(second))
            && first != second
        {
            return self.havoc_content(reference, cause, at);
        }
        let term = self.terms.select(selector, first, second);
        if self.terms.is_large(term) { self.havoc_content(reference, TooLarge, at) } else { term }
    }

    /// False only if the two locations are sure to share no byte.
    pub(super) fn may_overlap(&self, one: &Location, other: &Location) -> bool {
        let module = self.module;
        match (one.root, other.root) {
            (a, b) if a == b => !one.is_disjoint_from(other, module),
            (Root::Object(a), Root::Object(b)) => {
                (module[a].may_be_alias || module[b].may_be_alias) && !module[a].is_local() && !module[b].is_local()
            }
            (Root::Pointee(..), Root::Pointee(..)) => true,
            (Root::Object(object), Root::Pointee(pointer, _)) | (Root::Pointee(pointer, _), Root::Object(object)) => {
                // A pointer that the caller gave cannot lead to a local, which did not exist yet.
                module[object].is_shared() && !(module[object].is_local() && self.terms.is_entry_value(pointer))
            }
        }
    }

    /// Why a test cannot simply set the value that the location has on entry.
    pub(super) fn why_no_input(&self, location: &Location) -> Option<HavocCause> {
        let module = self.module;
        let of_root = match location.root {
            Root::Object(object) => match module[object].storage {
                Storage::Local { index, .. } => {
                    (index >= self.procedure.parameter_count).then_some(HavocCause::Uninitialised)
                }
                _ if module[object].is_read_only => Some(HavocCause::Constant),
                Storage::StaticLocal => Some(HavocCause::Static),
                Storage::Global => None,
            },
            // A test makes an object only for a pointer that it sets, and only of the type that this is declared with.
            Root::Pointee(pointer, layout) => {
                let input = self.terms.as_variable(pointer).filter(|_| self.terms.is_entry_value(pointer));
                let declared = input.and_then(|it| module[module[it.ty?].pointee()?].layout());
                (declared != Some(layout)).then_some(HavocCause::Address)
            }
        };
        let of_selector = |selector: &Selector| match *selector {
            Selector::VaryingElement(_) | Selector::Element(..0) => Some(HavocCause::Index),
            selector => selector.is_in_union(module).then_some(HavocCause::Union),
        };
        of_root.or_else(|| location.selectors.iter().find_map(of_selector))
    }
}
