//! Lays out a struct or a union as gcc and clang do. Where the two differ, the layout is not known.

use super::abi::{Abi, BitFields, Extent, Packing};

/// What the layout needs to know of a member.
#[derive(Clone, Copy, Debug)]
pub(super) struct Member {
    /// That of its declared type. A flexible array has the size 0.
    pub extent: Extent,
    /// The number of its bits, if it is a bit-field.
    pub width: Option<u64>,
    pub is_named: bool,
    pub request: Request,
}

/// What the attributes of a record or a member ask for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Request {
    pub is_packed: bool,
    pub alignment: Option<u32>,
}

pub(super) struct Layout {
    pub extent: Extent,
    /// Where each member starts, in bits.
    pub starts: Vec<u64>,
}

/// The rules for one record.
#[derive(Clone, Copy)]
pub(super) struct Rules {
    pub abi: Abi,
    pub is_union: bool,
    pub request: Request,
    /// What `#pragma pack` says at its definition.
    pub pragma: Packing,
}

/// Where a member goes.
struct Placement {
    /// In bits.
    start: u64,
    /// What it demands of the whole record, in bytes.
    alignment: u32,
}

impl Rules {
    pub(super) fn lay_out(self, members: &[Member]) -> Option<Layout> {
        let limit = match (self.abi.packing, self.pragma) {
            (Packing::Natural, Packing::AtMost(limit)) | (Packing::AtMost(limit), Packing::Natural) => Some(limit),
            (Packing::Natural | Packing::Packed, Packing::Natural) => None,
            _ => return None,
        };
        let mut alignment = self.request.alignment.unwrap_or(1);
        let mut end = 0_u64;
        let mut starts = Vec::with_capacity(members.len());
        for member in members {
            let placement = self.place(member, if self.is_union { 0 } else { end }, limit)?;
            let bits = member.width.or(member.extent.size.checked_mul(8))?;
            end = end.max(placement.start.checked_add(bits)?);
            alignment = alignment.max(placement.alignment);
            starts.push(placement.start);
        }
        let size = end.div_ceil(8).checked_next_multiple_of(alignment.into())?;
        // Microsoft's rules for empty records, and for alignments that are asked for, are not modelled.
        let asks = members.iter().map(|it| it.request).chain([self.request]).any(|it| it.alignment.is_some());
        let is_in_doubt = self.abi.is_microsoft && (size == 0 || asks);
        (!is_in_doubt).then_some(Layout { extent: Extent { size, alignment }, starts })
    }

    /// Places a member at the bit `next` or after it. No member's alignment may pass the `limit`.
    fn place(self, member: &Member, next: u64, limit: Option<u32>) -> Option<Placement> {
        let is_packed = self.request.is_packed || member.request.is_packed || self.abi.packing == Packing::Packed;
        let own = if is_packed { 1 } else { member.extent.alignment };
        let alignment = own.max(member.request.alignment.unwrap_or(1)).min(limit.unwrap_or(u32::MAX));
        let aligned = |bytes: u32| next.checked_next_multiple_of(u64::from(bytes) * 8);
        let Some(width) = member.width else { return Some(Placement { start: aligned(alignment)?, alignment }) };

        let style = self.abi.bit_fields;
        let is_tight = is_packed || limit.is_some();
        let is_plain = member.request.alignment.is_none() && self.abi.scalar(member.extent.size) == Some(member.extent);
        if style == BitFields::Unknown || !is_plain || (is_packed && limit.is_some()) {
            return None;
        }
        let unit = member.extent.alignment;
        let crosses = !is_tight && next % (u64::from(unit) * 8) + width > member.extent.size * 8;
        let is_in_doubt = match style {
            BitFields::Adjacent => crosses || width == 0 || unit > 1,
            _ => width == 0 && (self.abi.packing != Packing::Natural || (is_tight && style == BitFields::Arm)),
        };
        let start = if crosses || width == 0 { aligned(unit)? } else { next };
        let alignment = if member.is_named || style == BitFields::Arm { alignment } else { 1 };
        (!is_in_doubt).then_some(Placement { start, alignment })
    }
}
