//! The gaps in a compiler's coverage: as messages for an editor, as tables for a review, or within the sources.

pub(super) mod html;
pub(super) mod markdown;
pub(super) mod text;
