//! What a coverage report shows of the labels of switches.

/// Whether a switch has jumped to one of its labels, from the weakest evidence that it has to the strongest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Jump {
    #[default]
    Unmeasured,
    Never,
    /// One of several labels that stand together was taken, and the tool counts them as one.
    Shared,
    Taken,
}

impl Jump {
    pub(super) fn of(is_taken: bool) -> Self {
        if is_taken { Self::Taken } else { Self::Never }
    }

    pub(super) fn is_covered(self) -> bool {
        self >= Self::Shared
    }
}
