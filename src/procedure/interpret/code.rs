//! A procedure as a flat list of instructions over registers, which is quick to run and makes every jump alike.
//!
//! A register holds a scalar. For a record or an array it holds the address of the bytes.

use std::rc::Rc;

use super::image::Image;
use super::operation::to_key;
use super::stop::Cause;
use super::value::Value;
use crate::ir::{ArithOp, Key, Relation, Sort};
use crate::procedure::{BitField, ExprId, FormulaId, GlobalId, Module, Range, Routine, StmtId, TypeId};

#[derive(Debug)]
pub(super) struct Code<'p> {
    pub id: GlobalId,
    pub module: &'p Module,
    pub instructions: Vec<Instruction>,
    /// The source of each instruction.
    pub ranges: Vec<Range>,
    /// The position of each label.
    pub labels: Vec<u32>,
    pub constants: Vec<Value>,
    pub strings: Vec<Rc<Image>>,
    pub calls: Vec<CallSite>,
    pub switches: Vec<SwitchSite>,
    /// The arguments are put in the first registers.
    pub parameters: Vec<TypeId>,
    pub registers: usize,
    /// The bytes of its locals. A compiler takes room for all, whichever are used.
    pub stack: u64,
    pub result: Option<TypeId>,
    /// Where the decision that can be negated leads if it is false, and if it is true.
    pub negated_exits: Option<[Label; 2]>,
}

/// A register, or with the top bit a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Register(pub u32);

impl Register {
    pub(super) const CONSTANT: u32 = 1 << 31;

    #[inline]
    pub(super) fn as_constant(self) -> Option<usize> {
        self.0.checked_sub(Self::CONSTANT).map(|index| index as usize)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Label(pub u32);

/// The bytes at a constant distance from the address in a register.
#[derive(Clone, Copy, Debug)]
pub(super) struct Address {
    pub base: Register,
    pub offset: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Comparison {
    pub relation: Relation,
    pub sort: Sort,
    pub operands: [Register; 2],
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Instruction {
    Copy {
        to: Register,
        from: Register,
    },
    Unset(Register),
    /// Makes the object of a local, unless the register has its address already.
    Allocate {
        slot: Register,
        size: u32,
        alignment: u32,
    },
    Protect {
        slot: Register,
        is_read_only: bool,
    },
    /// Checks the length of a variable-length array type.
    CheckLength(Register),
    /// Makes the object of a variable-length array.
    Reserve {
        slot: Register,
        count: Register,
        size: u32,
        alignment: u32,
    },
    /// Ends the life of a local's object.
    Release(Register),
    Global {
        to: Register,
        id: GlobalId,
    },
    String {
        to: Register,
        index: u32,
    },

    /// The address of a string whose bytes are not known.
    UnknownString(Register),

    /// Checks that a pointer may be used to access something of this type.
    Dereference {
        pointer: Register,
        ty: TypeId,
        /// Its alignment has been checked with the record that it leads into, which may be packed.
        is_in_record: bool,
    },
    /// Moves a pointer by `index` times `scale` bytes. In an array of known length, the index is at most `last`.
    Advance {
        to: Register,
        pointer: Register,
        index: Register,
        sort: Sort,
        scale: i32,
        last: Option<u32>,
    },
    /// The address of a member. If that is an array of known size, the address may not be used outside it.
    Member {
        to: Register,
        address: Address,
        array_size: Option<u32>,
    },
    Difference {
        to: Register,
        operands: [Register; 2],
        sort: Sort,
        scale: u32,
    },
    Load {
        to: Register,
        address: Address,
        sort: Sort,
        ty: TypeId,
    },
    Store {
        address: Address,
        from: Register,
        sort: Sort,
    },
    LoadBits {
        to: Register,
        address: Address,
        field: BitField,
    },
    StoreBits {
        address: Address,
        from: Register,
        field: BitField,
    },
    CopyBytes {
        address: Address,
        from: Register,
        size: u32,
    },
    Clear {
        address: Address,
        size: u32,
    },

    Arithmetic {
        to: Register,
        op: ArithOp,
        sort: Sort,
        is_strict: bool,
        may_fuse: bool,
        operands: [Register; 2],
    },
    Convert {
        to: Register,
        from: Register,
        source: Sort,
        target: Sort,
    },
    Compare {
        to: Register,
        comparison: Comparison,
    },

    /// `targets` and `ends` are for false and for true. An operand `ends` the decision where it settles the outcome.
    Branch {
        comparison: Comparison,
        targets: [Label; 2],
        leaf: FormulaId,
        starts: bool,
        ends: [bool; 2],
    },
    Switch {
        value: Register,
        index: u32,
    },
    Jump(Label),
    Call {
        to: Register,
        index: u32,
    },
    NextArgument {
        to: Register,
        list: Register,
        sort: Sort,
    },
    Return(Option<Register>),
    Stop(Cause),
}

#[derive(Debug)]
pub(super) struct CallSite {
    pub expr: ExprId,
    pub callee: Callee,
    pub arguments: Vec<Argument>,
    /// How many of them do not go to a `...`.
    pub fixed: usize,
    pub result: TypeId,
    pub is_pure: bool,
    pub never_returns: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Callee {
    Named(GlobalId),
    /// `signature` is the key of the type that the pointer leads to.
    Pointer {
        pointer: Register,
        signature: u64,
    },
    Routine(Routine),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Argument {
    pub register: Register,
    pub ty: TypeId,
}

#[derive(Debug)]
pub(super) struct SwitchSite {
    pub statement: StmtId,
    pub cases: Rc<Cases>,
    /// By the outcome.
    pub targets: Vec<Label>,
}

/// The values that the cases of a switch match.
#[derive(Debug)]
pub(super) struct Cases {
    pub sort: Sort,
    /// In ascending order.
    pub ranges: Vec<CaseRange>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct CaseRange {
    pub low: Key,
    pub high: Key,
    /// 1 more than the index of the case.
    pub outcome: u32,
}

impl Cases {
    /// That of the case which matches, or 0.
    pub(super) fn outcome(&self, bits: u64) -> u32 {
        let key = to_key(bits, self.sort);
        let next = self.ranges.get(self.ranges.partition_point(|range| range.high < key));
        next.filter(|range| range.low <= key).map_or(0, |range| range.outcome)
    }

    /// Some values that have this outcome.
    pub(super) fn values_for(&self, outcome: u32) -> Vec<u64> {
        let ranges = self.ranges.iter();
        if outcome != 0 {
            let own = ranges.filter(|range| range.outcome == outcome);
            return own.flat_map(|range| [range.low as u64, range.high as u64]).collect();
        }
        let beside = ranges.flat_map(|range| [(range.high + 1) as u64, (range.low - 1) as u64]).chain([0]);
        beside.filter(|bits| self.outcome(*bits) == 0).take(16).collect()
    }
}
