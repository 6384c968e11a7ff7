//! What reports read of a suite: its size, and the names of its tests.

#[cfg(feature = "c")]
use crate::analysis::c::TestCall;
use crate::analysis::measure::{Measurement, Row};
#[cfg(feature = "lustre")]
use crate::ir::program::Sequence;

/// The tests that an analysis has found.
#[derive(Clone, Copy)]
pub(crate) struct SuiteView {
    pub role: SuiteRole,
    pub size: usize,
    /// No fewer tests could take their place.
    pub lower_bound: usize,
    /// The steps of all of them, if each test is a sequence.
    pub steps: Option<usize>,
    /// How many are marked: they list the values that a decision of a C function needs, which a real call may be unable
    /// to produce.
    pub marked: usize,
    /// Some obligation is unconfirmed, so a suite that meets them all may be larger.
    pub is_partial: bool,
}

/// How the tests that were found stand to the user's own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SuiteRole {
    /// The tests stand by themselves.
    Whole,
    /// They complete the coverage of the user's tests.
    AddedToMeasured,
    /// They join this many tests of the user's, on which mutants were tried.
    AddedToGiven(usize),
}

impl SuiteView {
    pub(super) fn new(role: SuiteRole, size: usize, lower_bound: usize) -> Self {
        Self { role, size, lower_bound, steps: None, marked: 0, is_partial: false }
    }

    pub(crate) fn is_smallest(&self) -> bool {
        self.size == self.lower_bound
    }
}

/// What people call the tests that results cite by position.
#[derive(Clone, Copy)]
pub(crate) enum TestNames<'a> {
    /// Numbers from 1.
    Numbers,
    /// The rows' numbers in the file that they were read from.
    FileRows(&'a Measurement),
    /// Each sequence's own name, or else its number.
    #[cfg(feature = "lustre")]
    Sequences(&'a [Sequence]),
    /// Numbers from 1, with `*` after that of a marked call.
    #[cfg(feature = "c")]
    Calls(&'a [TestCall]),
}

impl TestNames<'_> {
    pub(crate) fn name(self, test: usize) -> String {
        let number = test + 1;
        match self {
            Self::Numbers => number.to_string(),
            Self::FileRows(measurement) => measurement.row(test).and_then(Row::line).unwrap_or(number).to_string(),
            #[cfg(feature = "lustre")]
            Self::Sequences(tests) => tests[test].name().map_or_else(|| number.to_string(), str::to_owned),
            #[cfg(feature = "c")]
            Self::Calls(tests) => format!("{number}{}", if tests[test].is_marked() { "*" } else { "" }),
        }
    }

    /// A test's name, followed by any step counted from 1, as in `2.5`.
    pub(crate) fn name_at(self, test: usize, step: Option<usize>) -> String {
        match step {
            Some(step) => format!("{}.{}", self.name(test), step + 1),
            None => self.name(test),
        }
    }

    /// Such as `1, 3`, or with a step for each test `1.2, 3.1`.
    pub(crate) fn list(self, tests: &[usize], steps: &[usize]) -> String {
        let names = tests.iter().enumerate().map(|(position, test)| self.name_at(*test, steps.get(position).copied()));
        names.collect::<Vec<_>>().join(", ")
    }

    pub(crate) fn any_is_marked(self, tests: &[usize]) -> bool {
        tests.iter().any(|test| match (self, *test) {
            #[cfg(feature = "c")]
            (Self::Calls(calls), test) => calls[test].is_marked(),
            _ => false,
        })
    }
}
