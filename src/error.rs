//! What is wrong with a caller's input.

/// Bad input.
#[derive(Debug)]
pub struct Error(String);

impl Error {
    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}
