//! The functions of `string.h`. Each reads byte by byte and records its comparisons, as if it were the program's own code.

use crate::ir::{ArithOp, Relation, Sort};
use crate::procedure::BytesRoutine;
use crate::procedure::interpret::access::require_apart;
use crate::procedure::interpret::loader::Liberties;
use crate::procedure::interpret::machine::Machine;
use crate::procedure::interpret::memory::FARTHEST;
use crate::procedure::interpret::operation::{Operation, wrap};
use crate::procedure::interpret::run::EventKind;
use crate::procedure::interpret::stop::Outcome;
use crate::procedure::interpret::value::{U8, U64, Value, object_of};

const NULL: Value = Value::number(0);

/// How two runs of bytes are compared.
#[derive(Clone, Copy)]
struct Comparison {
    limit: Option<Value>,
    ends_at_zero: bool,
    ignores_case: bool,
}

impl Machine<'_, '_> {
    pub(super) fn bytes(
        &mut self,
        routine: BytesRoutine,
        [first, second, third]: [Value; 3],
        sort: Sort,
    ) -> Outcome<Value> {
        use BytesRoutine as R;
        self.require_non_null(first)?;
        if !matches!(routine, R::Memchr | R::Memset | R::Strchr | R::Strlen | R::Strnlen | R::Strrchr) {
            self.require_non_null(second)?;
        }
        let compared = |limit, ends_at_zero, ignores_case| Comparison { limit, ends_at_zero, ignores_case };
        match routine {
            R::Memcpy | R::Memmove => {
                let size = self.extent(third, &[first, second])?;
                if routine == R::Memcpy {
                    require_apart([(first, size), (second, size)])?;
                }
                self.copy(first, second, size).map(|()| first)
            }
            R::Memset => {
                let (size, byte) = (self.extent(third, &[first])?, self.resize(self.plain(second)?, U8));
                self.fill(first, byte, size).map(|()| first)
            }
            R::Memcmp => {
                let size = self.extent(third, &[first, second])?;
                [first, second].into_iter().try_for_each(|it| self.locate(it, 0, size).map(drop))?;
                self.compare_bytes([first, second], compared(Some(third), false, false), sort)
            }
            R::Strcmp => self.compare_bytes([first, second], compared(None, true, false), sort),
            R::Strncmp => self.compare_bytes([first, second], compared(Some(third), true, false), sort),
            R::Strcasecmp => self.compare_bytes([first, second], compared(None, true, true), sort),
            R::Strncasecmp => self.compare_bytes([first, second], compared(Some(third), true, true), sort),
            R::Strlen => self.string_length(first, None).map(Value::number),
            R::Strnlen => self.string_length(first, Some(second)).map(Value::number),
            R::Strcpy | R::Strcat | R::Strncat => {
                let start = if routine == R::Strcpy { 0 } else { self.string_length(first, None)? };
                let length = self.string_length(second, (routine == R::Strncat).then_some(third))?;
                let end = self.moved(first, start)?;
                let read = if routine == R::Strncat { third.bits.min(length + 1) } else { length + 1 };
                require_apart([(first, start + length + 1), (second, read)])?;
                self.copy(end, second, length)?;
                self.store(end, length as i64, U8, NULL).map(|()| first)
            }
            R::Strncpy => {
                let size = self.extent(third, &[first])?;
                let length = self.string_length(second, Some(third))?;
                require_apart([(first, size), (second, size.min(length + 1))])?;
                self.copy(first, second, length)?;
                let end = self.moved(first, length)?;
                self.fill(end, NULL, size - length).map(|()| first)
            }
            R::Memchr | R::Strchr | R::Strrchr => self.find_byte(routine, first, second, third),
            R::Strspn => self.span(first, second, true).map(|(length, _)| Value::number(length)),
            R::Strcspn => self.span(first, second, false).map(|(length, _)| Value::number(length)),
            R::Strpbrk => match self.span(first, second, false)? {
                (_, true) => Ok(NULL),
                (length, false) => self.moved(first, length),
            },
            R::Strstr => self.find_string(first, second),
        }
    }

    /// A count of bytes, which must fit in the objects of fixed size that the pointers lead to.
    fn extent(&mut self, count: Value, pointers: &[Value]) -> Outcome<u64> {
        for &pointer in pointers.iter().filter(|it| it.is_address() && count.is_symbolic()) {
            let bounds = self.bounds(pointer);
            let room = (bounds.high - crate::procedure::interpret::offset_of(pointer.bits)).max(0) as u64;
            if !self.run.objects[object_of(pointer.bits)].size.is_symbolic() {
                self.require_at_most(count, room, bounds.beyond)?;
            }
        }
        self.byte_count(count, FARTHEST as u64)
    }

    fn moved(&mut self, pointer: Value, by: u64) -> Outcome<Value> {
        self.advance(pointer, (Value::number(by), U64), 1, None)
    }

    fn byte(&mut self, pointer: Value, index: u64) -> Outcome<Value> {
        self.charge(2)?;
        self.load(pointer, index as i64, U8, None)
    }

    /// Records a comparison of two bytes. Those at the first few indexes count as branches of their own.
    fn is_same(&mut self, left: Value, right: Value, index: u64, purpose: u64) -> bool {
        self.record(EventKind::Library, index.min(31) << 2 | purpose, Relation::Equal, U8, [left, right])
    }

    fn is_below(&mut self, index: u64, limit: Option<Value>) -> bool {
        limit.is_none_or(|limit| self.record(EventKind::Library, 3, Relation::Less, U64, [Value::number(index), limit]))
    }

    pub(super) fn string_length(&mut self, string: Value, limit: Option<Value>) -> Outcome<u64> {
        let mut length = 0;
        while self.is_below(length, limit) {
            let byte = self.byte(string, length)?;
            if self.is_same(byte, NULL, length.min(2), 0) {
                break;
            }
            length += 1;
        }
        Ok(length)
    }

    fn compare_bytes(&mut self, pointers: [Value; 2], how: Comparison, sort: Sort) -> Outcome<Value> {
        let mut index = 0;
        while self.is_below(index, how.limit) {
            let mut bytes = [self.byte(pointers[0], index)?, self.byte(pointers[1], index)?];
            if how.ignores_case {
                bytes = bytes.map(|byte| self.run.graph.apply_to(Operation::ToCase(b'a'), U8, byte));
            }
            if !self.is_same(bytes[0], bytes[1], index, 1) {
                // Only the sign of the result is fixed.
                let is_less = self.record(EventKind::Library, 2, Relation::Less, U8, bytes);
                let size = if self.liberties == Liberties::Usual { 1 } else { 2_i64 };
                return Ok(Value::number(wrap(sort, if is_less { -size } else { size } as u64)));
            }
            // If one of the two is a constant, the other is known to be no terminator.
            let known = bytes.into_iter().find(|byte| !byte.is_symbolic()).unwrap_or(bytes[0]);
            if how.ends_at_zero && self.is_same(known, NULL, index.min(2), 0) {
                break;
            }
            index += 1;
        }
        Ok(Value::number(0))
    }

    fn find_byte(&mut self, routine: BytesRoutine, start: Value, wanted: Value, limit: Value) -> Outcome<Value> {
        let wanted = self.resize(self.plain(wanted)?, U8);
        let (mut index, mut found) = (0, NULL);
        while self.is_below(index, (routine == BytesRoutine::Memchr).then_some(limit)) {
            let byte = self.byte(start, index)?;
            if self.is_same(byte, wanted, index.min(2), 1) {
                found = self.moved(start, index)?;
                if routine != BytesRoutine::Strrchr {
                    break;
                }
            }
            if routine != BytesRoutine::Memchr && self.is_same(byte, NULL, index.min(2), 0) {
                break;
            }
            index += 1;
        }
        Ok(found)
    }

    /// How many bytes at the start are among those of the set, or are not; and whether the string ends there.
    fn span(&mut self, string: Value, set: Value, is_among: bool) -> Outcome<(u64, bool)> {
        let members = self.string_length(set, None)?;
        let mut length = 0;
        loop {
            let byte = self.byte(string, length)?;
            if self.is_same(byte, NULL, length.min(2), 0) {
                return Ok((length, true));
            }
            let mut is_found = false;
            for member in 0..members {
                let member_byte = self.byte(set, member)?;
                is_found = is_found || self.is_same(byte, member_byte, member, 1);
            }
            if is_found != is_among {
                return Ok((length, false));
            }
            length += 1;
        }
    }

    fn find_string(&mut self, haystack: Value, needle: Value) -> Outcome<Value> {
        let length = Value::number(self.string_length(needle, None)?);
        let how = Comparison { limit: Some(length), ends_at_zero: true, ignores_case: false };
        let mut start = haystack;
        while self.compare_bytes([start, needle], how, U64)?.bits != 0 {
            let byte = self.byte(start, 0)?;
            if self.is_same(byte, NULL, 0, 0) {
                return Ok(NULL);
            }
            start = self.run.graph.with_constant(ArithOp::Add, U64, start, 1);
            start.provenance = haystack.provenance;
        }
        // A sanitizer reads both strings to their ends.
        self.string_length(start, None).map(|_| start)
    }
}
