//! What is wrong with a model, while its places are still byte ranges of the text.

use std::ops::Range;

use crate::support::error::RawDiagnostic;

pub(super) type Span = Range<usize>;

pub(super) type Diagnostic = RawDiagnostic<Span>;

pub(super) type Fallible<T> = Result<T, Diagnostic>;
