//! What a register holds, and how addresses are numbered.
//!
//! Every scalar is 64 bits wide. An integer is extended by its sign or by zeros, and a float is held as an `f64`. An
//! address has its object's number in the upper half, whatever the target's width is.

use crate::ir::{IntType, Number, Sort};

pub(super) const U8: Sort = Sort::Int(IntType::unsigned(8));
pub(super) const U64: Sort = Sort::Int(IntType::unsigned(64));
pub(super) const I64: Sort = Sort::Int(IntType::signed(64));

#[derive(Clone, Copy, Debug)]
pub(super) struct Value {
    pub bits: u64,
    /// How it was computed from the inputs.
    pub node: NodeId,
    pub provenance: Provenance,
}

/// A node of the graph of computations. Operands have lower numbers than their users.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NodeId(pub u32);

impl NodeId {
    /// That of a constant.
    pub(crate) const NONE: Self = Self(0);
}

/// Whether a value is an address, and which bytes it may then be used to access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Provenance(pub u32);

impl Provenance {
    /// A number, or a pointer that was made from one.
    pub(super) const NONE: Self = Self(0);
    pub(super) const OBJECT: Self = Self(1);
    /// The register has no value.
    pub(super) const UNSET: Self = Self(u32::MAX);

    /// An address in the member array with this number.
    pub(super) fn array(number: usize) -> Self {
        Self(number as u32 + 2)
    }

    pub(super) fn as_array(self) -> Option<usize> {
        (self.0 as usize).checked_sub(2)
    }
}

impl Value {
    pub(super) const UNSET: Self = Self { bits: 0, node: NodeId::NONE, provenance: Provenance::UNSET };

    pub(super) const fn number(bits: u64) -> Self {
        Self { bits, node: NodeId::NONE, provenance: Provenance::NONE }
    }

    pub(super) fn address(object: usize, offset: i64) -> Self {
        Self { bits: address(object, offset), node: NodeId::NONE, provenance: Provenance::OBJECT }
    }

    pub(super) fn is_address(self) -> bool {
        self.provenance != Provenance::NONE
    }

    pub(super) fn is_set(self) -> bool {
        self.provenance != Provenance::UNSET
    }

    pub(super) fn is_symbolic(self) -> bool {
        self.node != NodeId::NONE
    }
}

/// Offset 0 lies in the middle of an object's addresses, since an input object may grow either way.
pub(super) fn address(object: usize, offset: i64) -> u64 {
    ((object as u64) << 32 | 1 << 31).wrapping_add(offset as u64)
}

pub(crate) fn object_of(address: u64) -> usize {
    (address >> 32) as usize
}

pub(crate) fn offset_of(address: u64) -> i64 {
    i64::from(address as u32) - (1 << 31)
}

pub(crate) fn bits_of(number: Number) -> u64 {
    match number {
        Number::Int(value) => value as u64,
        Number::Float(value) => value.to_bits(),
    }
}

#[inline]
pub(crate) fn number_of(bits: u64, sort: Sort) -> Number {
    if sort.is_float() { Number::Float(f64::from_bits(bits)) } else { Number::Int(integer(bits, sort)) }
}

#[inline]
pub(super) fn integer(bits: u64, sort: Sort) -> i128 {
    if matches!(sort, Sort::Int(IntType { signed: true, .. })) { (bits as i64).into() } else { bits.into() }
}

/// The bytes that a scalar takes in memory.
#[inline]
pub(super) fn size_of(sort: Sort) -> usize {
    match sort {
        Sort::Bool => 1,
        Sort::Int(int) | Sort::Pointer(int) => usize::from(int.bits).div_ceil(8),
        Sort::F32 => 4,
        Sort::F64 | Sort::Exact => 8,
    }
}

/// The unsigned integers of this many bytes.
pub(super) fn unsigned(size: usize) -> Sort {
    Sort::Int(IntType::unsigned(8 * size as u8))
}
