//! The symbolic state at one point of the code.
//!
//! As in static single assignment form, each write, havoc or join makes a new *version* of a local or of the memory,
//! and a state only names its current versions. So states are cheap to copy and to join. No term is built until
//! something is read, which then looks back through the versions.
//!
//! A *register* is a local scalar that no pointer can lead to. Everything else lies in the memory.
//!
//! To *havoc* a value is to replace it by a variable that may hold anything. What is *shared* can be changed by a call
//! or by a write through a pointer.

use std::ops::Index;
use std::sync::Arc;

use hashbrown::HashMap;

use crate::ir::{TermId, index_type};
use crate::procedure::Position;
use crate::procedure::prove::facts::PathCondition;
use crate::procedure::prove::location::{Location, Root};
use crate::procedure::prove::outline::Reach;
use crate::procedure::prove::variables::HavocCause;

/// A read looks back through this many joins, and this many writes between two of them. Beyond that it is havocked.
pub(super) const MOST_JOINS: usize = 48;
pub(super) const MOST_WRITES: usize = 512;

index_type! {
    /// A version of a register.
    RegisterId
}

index_type! {
    /// A version of the memory.
    MemoryId
}

#[derive(Clone, Debug)]
pub(super) struct State {
    /// An entry for each local. Those that lie in the memory do not use theirs.
    pub registers: Vec<RegisterId>,
    pub memory: MemoryId,
    /// Which branches lead here.
    pub path: PathCondition,
    /// What must hold for no operation on the way to have been undefined.
    pub definedness: PathCondition,
    /// No run gets here. The path is then the one false fact that says why.
    pub is_dead: bool,
}

impl State {
    /// With every register uninitialised.
    pub(super) fn on_entry(locals: usize) -> Self {
        let registers = vec![RegisterId::new(0); locals];
        Self { registers, memory: MemoryId::entry(), path: None, definedness: None, is_dead: false }
    }

    /// Makes room for the registers of a callee, which are uninitialised.
    pub(super) fn add_registers(&mut self, count: usize) {
        self.registers.resize(self.registers.len() + count, RegisterId::new(0));
    }
}

impl MemoryId {
    pub(super) fn entry() -> Self {
        Self::new(0)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Register {
    Uninitialised,
    Term(TermId),
    Havoc(HavocCause, Position),
    /// Havocked at the head of a loop. In the first round it is still the version `before`.
    LoopHead {
        before: RegisterId,
        at: Position,
    },
    Join(Join<RegisterId>),
}

#[derive(Clone, Debug)]
pub(super) enum Memory {
    Entry,
    Write {
        location: Location,
        value: Written,
        at: Position,
        before: MemoryId,
    },
    /// Havocs all that is within reach.
    Havoc {
        cause: HavocCause,
        reach: Reach,
        at: Position,
        before: MemoryId,
    },
    Join(Join<MemoryId>),
}

#[derive(Clone, Debug)]
pub(super) enum Written {
    Term(TermId),
    Unknown(HavocCause),
    Copy(Box<Snapshot>),
    /// Each number is zero and each pointer null, as an initialiser leaves them. Nothing is known of a union.
    Zero,
    /// Each byte has this value.
    Fill(u8),
    /// An array of characters that starts with these, and is zero after them.
    Bytes(Arc<[u8]>),
}

/// What a location holds in one version of the memory.
#[derive(Clone, Debug)]
pub(super) struct Snapshot {
    pub location: Location,
    pub memory: MemoryId,
}

impl Written {
    pub(super) fn copy_of(contents: Option<Snapshot>) -> Self {
        contents.map_or(Self::Unknown(HavocCause::Aggregate), |it| Self::Copy(Box::new(it)))
    }
}

/// The first version if the selector is true, and otherwise the second: a φ-function with its guard.
#[derive(Clone, Copy, Debug)]
pub(super) struct Join<Id> {
    pub selector: TermId,
    pub arms: [Id; 2],
    pub at: Position,
}

/// All versions of the registers and of the memory, and what has been read from them.
pub(super) struct History {
    registers: Vec<Register>,
    memories: Vec<Memory>,
    /// To read the same thing from the same version twice gives one term.
    pub register_reads: HashMap<RegisterId, TermId>,
    pub memory_reads: HashMap<(Location, MemoryId), TermId>,
    /// How many havocs and writes through pointers there have been.
    pub blind_writes: usize,
}

impl History {
    pub(super) fn new() -> Self {
        Self {
            registers: vec![Register::Uninitialised],
            memories: vec![Memory::Entry],
            register_reads: HashMap::new(),
            memory_reads: HashMap::new(),
            blind_writes: 0,
        }
    }

    pub(super) fn add_register(&mut self, version: Register) -> RegisterId {
        self.registers.push(version);
        RegisterId::new(self.registers.len() - 1)
    }

    pub(super) fn add_memory(&mut self, version: Memory) -> MemoryId {
        if let Memory::Havoc { .. } | Memory::Write { location: Location { root: Root::Pointee(..), .. }, .. } = version
        {
            self.blind_writes += 1;
        }
        self.memories.push(version);
        MemoryId::new(self.memories.len() - 1)
    }
}

impl Index<RegisterId> for History {
    type Output = Register;

    fn index(&self, id: RegisterId) -> &Register {
        &self.registers[id.index()]
    }
}

impl Index<MemoryId> for History {
    type Output = Memory;

    fn index(&self, id: MemoryId) -> &Memory {
        &self.memories[id.index()]
    }
}
