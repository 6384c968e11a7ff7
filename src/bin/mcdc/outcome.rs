//! The exit status of a command that had good input.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Done = 0,
    /// A check that the user asked for has failed. This outranks `Unknown`.
    CheckFailed = 1,
    /// Some verdict is unknown, and no review excuses it.
    Unknown = 3,
}
