//! Turns the bytes of a user's file into text.

use std::borrow::Cow;

use encoding_rs::{UTF_8, WINDOWS_1252};

/// Reads UTF-8, or else Windows-1252. A byte-order mark overrides both, and is removed.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    if str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 }.decode(bytes).0
}
