//! What a caller wants to know about mutants.

use crate::ir::mutation::FaultClass;

/// Which mutants are wanted, and what is to be found out about them. The default is every class but
/// [`FaultClass::RelationalCore`], whose mutants are among those of [`FaultClass::Relational`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Faults {
    pub(crate) classes: Vec<FaultClass>,
    pub(crate) complete: bool,
    pub(crate) detection: bool,
}

impl Default for Faults {
    fn default() -> Self {
        let classes = FaultClass::ALL.iter().copied().filter(|class| *class != FaultClass::RelationalCore);
        Self { classes: classes.collect(), complete: false, detection: false }
    }
}

impl Faults {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes only the mutants of these classes.
    pub fn classes(self, classes: impl IntoIterator<Item = FaultClass>) -> Self {
        let mut classes: Vec<FaultClass> = classes.into_iter().collect();
        classes.sort_unstable();
        classes.dedup();
        Self { classes, ..self }
    }

    /// Asks for a smallest suite that meets the criteria and also kills every mutant that any test kills.
    pub fn complete(self, complete: bool) -> Self {
        Self { complete, ..self }
    }

    /// Also works out how likely the criteria's suites are to kill each mutant.
    pub fn detection(self, detection: bool) -> Self {
        Self { detection, ..self }
    }
}
