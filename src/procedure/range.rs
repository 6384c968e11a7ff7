//! Places in the source. The IR only carries them, so that a front end can quote the code in a reason or a name.

/// The number of a token. A front end numbers the tokens of a file in the order in which they are written.
pub(crate) type Position = u32;

/// The tokens from `first` to `last`, both included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Range {
    pub first: Position,
    pub last: Position,
}

impl Range {
    /// The range of one token.
    pub(crate) fn at(token: Position) -> Self {
        Self { first: token, last: token }
    }

    pub(crate) fn contains(self, token: Position) -> bool {
        (self.first..=self.last).contains(&token)
    }

    /// Whether all of the other lies within this.
    pub(crate) fn encloses(self, other: Self) -> bool {
        self.contains(other.first) && self.contains(other.last)
    }
}
