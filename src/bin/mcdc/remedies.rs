//! The flags that may settle unknown results. The library says what ran out, but names no flag.

use mcdc::{Reason, Shortfall};

use crate::failure;

#[derive(Clone, Copy, Default)]
pub struct Remedies {
    /// A budget of work or memory ran out.
    pub effort: bool,
    /// The time limit passed.
    pub timeout: bool,
    /// A verdict depends on the value of a macro that has no definition.
    pub define: bool,
}

impl Remedies {
    /// For results that do not say why they are unknown: a budget can always run out, and the time only if it is
    /// limited.
    pub fn of_any_limit(has_timeout: bool) -> Self {
        Self { effort: true, timeout: has_timeout, define: false }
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

    pub fn add(&mut self, other: Self) {
        self.effort |= other.effort;
        self.timeout |= other.timeout;
        self.define |= other.define;
    }

    /// Prints one note on standard error, unless no flag would help.
    pub fn print(self) {
        let all = [
            (self.effort, "raise --effort"),
            (self.timeout, "raise --timeout"),
            (self.define, "define macros with -D NAME=VALUE"),
        ];
        let advice: Vec<&str> = all.into_iter().filter(|(helps, _)| *helps).map(|(_, advice)| advice).collect();
        if !advice.is_empty() {
            failure::note(&format!("some results are unknown; it may help to {}", advice.join(", and to ")));
        }
    }
}
