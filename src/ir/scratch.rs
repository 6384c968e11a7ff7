//! A quick way to make the short working lists that are needed for every test.

use smallvec::SmallVec;

/// As `SmallVec::from_elem`, but a list that fits in place is filled by a few stores instead of a call.
#[inline(always)]
pub(crate) fn filled<T: Copy, const N: usize>(value: T, length: usize) -> SmallVec<[T; N]> {
    if length <= N { SmallVec::from_buf_and_len([value; N], length) } else { SmallVec::from_vec(vec![value; length]) }
}
