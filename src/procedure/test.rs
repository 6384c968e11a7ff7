//! A whole test of a procedure, as data: the objects to set up, the calls to make, what the stubs do, and what to expect.
//!
//! Every input lies in a *block* of bytes, be it an argument, a global, an object behind a pointer or the result of a
//! stub. A block lists only the values that the run reads, so the rest of it may hold anything.

use super::ids::{GlobalId, TypeId};
use crate::ir::{Number, Sort, index_type};

index_type! {
    /// A block of one test.
    BlockId
}

/// A type in the module of a function or a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TypeRef {
    pub module: GlobalId,
    pub ty: TypeId,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Test {
    /// The function that each step calls.
    pub function: GlobalId,
    /// There are several only where static locals must first be brought to some state.
    pub steps: Vec<Step>,
    /// By [`BlockId`].
    pub blocks: Vec<Block>,
    /// In the order in which they are made. Only the order of the calls of one stub is certain.
    pub stub_calls: Vec<StubCall>,
    /// The allocations that fail, by their numbers from 0 among all that the test's calls make.
    pub failing_allocations: Vec<usize>,
    /// The values that the test gives `errno`, where the code goes on to use that.
    pub error_numbers: Vec<ErrorNumber>,
    /// It touches a static local that can change, so it needs a process in which no other test has run.
    pub needs_fresh_process: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ErrorNumber {
    pub step: usize,
    /// The stub call that sets it. Without one, it is set just before the step's first call.
    pub call: Option<usize>,
    pub value: i32,
}

/// Gives all globals their initial values, sets up the step's blocks, and calls the function.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Step {
    /// How often the call is made, with nothing set up again in between. What is expected holds after the last.
    pub repeats: u32,
    /// What the call returns, if that is a number or a pointer and does not depend on the compiler.
    pub result: Option<Expected>,
    /// What it has written to blocks of globals, pointees and registers, as far as that does not depend on the compiler.
    pub outputs: Vec<Output>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Block {
    pub origin: BlockOrigin,
    /// The step that sets it up. A pointee lives until the test ends.
    pub step: usize,
    /// The type at offset 0. A pointee or an output is an array of that type, which may be `void`.
    pub ty: TypeRef,
    /// The bytes that a pointee must have. It starts below 0 if the code goes backwards from where its pointer leads.
    pub extent: std::ops::Range<i64>,
    /// What the address of offset 0 of a pointee must be a multiple of. It is at most 16.
    pub alignment: u32,
    /// The code frees or reallocates this pointee, so it must come from the heap. Its extent then starts at 0.
    pub is_freed: bool,
    /// In the order of their offsets. None overlap. A bit-field is given by the bytes that it lies in.
    pub values: Vec<Datum>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum BlockOrigin {
    /// The argument at this position. Each step has a block for each parameter.
    Argument(usize),
    /// A variable that the run reads or writes, or that a pointer leads to. Its values include those that are just its initial ones.
    Global(GlobalId),
    /// An object that the test makes for a pointer to lead to.
    Pointee,
    /// A stub that the test makes for a pointer to lead to. Each such block must be a function of its own.
    Function,
    /// What the stub call with this index returns. Only a call that has a result has one.
    Result(usize),
    /// What a stub call writes through its argument at this position. Offset 0 is where that argument leads.
    Output { call: usize, argument: usize },
    /// The 4,096 bytes at this fixed address, which lies between 0x1000_0000 and 0x7fff_0000. They hold registers.
    Registers(u64),
}

/// A scalar at some place in a block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Datum {
    pub offset: i64,
    /// How it is read. That need not be the type of what is declared there.
    pub sort: Sort,
    pub value: Scalar,
    /// A global holds this from the start, so it need not be set.
    pub is_initial: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scalar {
    Number(Number),
    Null,
    /// The address that lies this many bytes into a block of a global, a pointee or a stub.
    Address(BlockId, i64),
    /// The address of a function of the program.
    Function(GlobalId),
    /// In a stub's result or output, its own argument at this position, moved by this many bytes.
    Argument(usize, i64),
    /// An address that the test cannot name, such as that of a string in an initialiser. It occurs only where `is_initial`.
    Unnamed,
}

impl Scalar {
    /// Whether all its bits are 0.
    pub(crate) fn is_zero(self) -> bool {
        match self {
            Self::Null | Self::Number(Number::Int(0)) => true,
            Self::Number(Number::Float(value)) => value.to_bits() == 0,
            _ => false,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct StubCall {
    pub stub: Stub,
    /// What each of its fixed arguments is, if that is a number or a pointer and does not depend on the compiler.
    pub arguments: Vec<Option<Expected>>,
    /// It is declared to have no effect, so a compiler may drop or merge its calls. All of them give the same result in one test.
    pub is_pure: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stub {
    /// A function that is defined elsewhere.
    External(GlobalId),
    /// A block whose origin is [`BlockOrigin::Function`].
    Pointed(BlockId),
}

/// A value that a test checks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Expected {
    Number(Number),
    Null,
    NonNull,
}

/// A scalar in a block that the call has written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Output {
    pub block: BlockId,
    pub offset: i64,
    /// How it was written. The bytes of a bit-field count as `u8`, and only if all their bits are known.
    pub sort: Sort,
    pub value: Expected,
}
