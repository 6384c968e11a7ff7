//! The flags that may settle unknown or unconfirmed results. The library says what ran out, but names no flag.

use mcdc::{Obstacle, Reason, Remedy, Shortfall};

use crate::failure;

#[derive(Clone, Copy, Default)]
pub struct Remedies {
    /// A budget of work or memory ran out.
    pub effort: bool,
    /// The time limit passed.
    pub timeout: bool,
    /// A verdict depends on the value of a macro that has no definition.
    pub define: bool,
    /// The search for the test of an unconfirmed obligation ran out of its budget.
    pub test_effort: bool,
    /// Such a test needs a header or a definition that is missing.
    pub definition: bool,
}

impl Remedies {
    /// For results that do not say why they are unknown: a budget can always run out, and the time only if it is
    /// limited.
    pub fn of_any_limit(has_timeout: bool) -> Self {
        Self { effort: true, timeout: has_timeout, ..Self::default() }
    }

    pub fn add_shortfall(&mut self, shortfall: Shortfall) {
        self.effort |= matches!(shortfall, Shortfall::Search | Shortfall::Nodes | Shortfall::Memory);
        self.timeout |= shortfall == Shortfall::Time;
    }

    pub fn add_reason(&mut self, reason: &Reason) {
        if let Some(shortfall) = reason.shortfall() {
            self.add_shortfall(shortfall);
        }
        self.define |= !reason.macros().is_empty();
    }

    pub fn add_obstacle(&mut self, obstacle: &Obstacle) {
        self.test_effort |= obstacle.remedy() == Remedy::Effort;
        self.definition |= obstacle.remedy() == Remedy::Definition;
    }

    pub fn add(&mut self, other: Self) {
        self.effort |= other.effort;
        self.timeout |= other.timeout;
        self.define |= other.define;
        self.test_effort |= other.test_effort;
        self.definition |= other.definition;
    }

    /// Prints a note on standard error for each kind of result that a flag may help.
    pub fn print(self) {
        let define = (self.define, "define macros with -D NAME=VALUE");
        advise("results are unknown", &[(self.effort, "raise --effort"), (self.timeout, "raise --timeout"), define]);
        let definition = (self.definition, "supply the missing headers and macros with -I and -D");
        advise("obligations are unconfirmed", &[(self.test_effort, "raise --effort"), definition]);
    }
}

/// Each piece of advice comes after whether it would help.
fn advise(trouble: &str, all: &[(bool, &str)]) {
    let advice: Vec<&str> = all.iter().filter(|(helps, _)| *helps).map(|(_, advice)| *advice).collect();
    if !advice.is_empty() {
        failure::note(&format!("some {trouble}; it may help to {}", advice.join(", and to ")));
    }
}
