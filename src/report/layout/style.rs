//! Where the documents on decisions, models and functions word or arrange the same thing differently.

use crate::analysis::faults::MutantStatus;
use crate::analysis::view::SubjectKind;

pub(super) struct Style {
    /// What a suite of the least size is proved to be.
    pub superlative: &'static str,
    /// The lower bound of a whole suite reads "at least 3 are needed", and not "the lower bound is 3".
    pub bound_is_needed: bool,
    /// Tests to add read "To add: 2 tests", and not "2 tests to add".
    pub to_add_leads: bool,

    /// The table of obligations cites tests "by" this.
    pub citation: &'static str,
    /// That table has a column of the decisions' names, and its title counts them.
    pub names_decisions: bool,
    /// A longer condition is cut in the middle, where it stands in place of a label.
    pub longest_condition: usize,
    /// The columns of a criterion's goals are sorted, and not in the order in which the goals first occur.
    pub sorts_goals: bool,
    /// A criterion that asks only for pairs gets a column for each half, so that it reads as masking's two goals do.
    pub splits_pairs: bool,
    /// A cell says how far from its boundary a test lies, if no test can be on it.
    pub shows_distance: bool,
    /// What follows the tests in the cell of an obligation that they meet only optimistically: by the rules of
    /// observable MC/DC, although negating the condition is not shown to change what is observed.
    pub optimistic_mark: &'static str,
    /// Such obligations are also listed below the table, to explain that mark.
    pub lists_optimistic: bool,

    /// What is said of mutants, after the table of scores.
    pub mutant_lists: &'static [MutantList],
    /// Each mutant is a sentence and not a row, and no list is cut short.
    pub mutants_are_sentences: bool,
    /// The heading of the column of killing tests, and what stands before each test's name there.
    pub killed_by: (&'static str, &'static str),
    /// A table of mutants has its last column even if all the cells are empty.
    pub keeps_empty_column: bool,
    /// The list of premises, which are what proofs take for granted, has only one of each kind.
    pub merges_premises: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum MutantList {
    /// The mutants of this status.
    Always(MutantStatus),
    /// The same, but only if all mutants were asked for.
    OnRequest(MutantStatus),
    /// The mutants that are alive, and that no whole test is known to kill. No other list has them.
    #[cfg(feature = "c")]
    Unconfirmed,
    /// The premises of all the proofs of equivalence. Without this list, each equivalent mutant's row has its own.
    Premises,
}

impl Style {
    pub(super) fn of(kind: SubjectKind) -> &'static Self {
        match kind {
            SubjectKind::Decision => &DECISION,
            #[cfg(feature = "lustre")]
            SubjectKind::Model => &MODEL,
            #[cfg(feature = "c")]
            SubjectKind::Function => &FUNCTION,
        }
    }
}

const DECISION: Style = Style {
    superlative: "smallest",
    bound_is_needed: true,
    to_add_leads: false,
    citation: "test number",
    names_decisions: false,
    longest_condition: usize::MAX,
    sorts_goals: true,
    splits_pairs: true,
    shows_distance: true,
    optimistic_mark: "",
    lists_optimistic: false,
    mutant_lists: &[
        MutantList::OnRequest(MutantStatus::Killed),
        MutantList::Always(MutantStatus::Alive),
        MutantList::Always(MutantStatus::Equivalent),
        MutantList::Premises,
        MutantList::Always(MutantStatus::Unknown),
    ],
    mutants_are_sentences: false,
    killed_by: ("by", "test "),
    keeps_empty_column: true,
    merges_premises: false,
};

#[cfg(feature = "lustre")]
const MODEL: Style = Style {
    superlative: "fewest",
    bound_is_needed: false,
    to_add_leads: true,
    citation: "test.step",
    names_decisions: true,
    longest_condition: 62,
    splits_pairs: false,
    shows_distance: false,
    optimistic_mark: "*",
    lists_optimistic: true,
    mutant_lists: &[
        MutantList::Always(MutantStatus::Alive),
        MutantList::Always(MutantStatus::Unknown),
        MutantList::OnRequest(MutantStatus::Equivalent),
        MutantList::OnRequest(MutantStatus::Killed),
        MutantList::Premises,
    ],
    mutants_are_sentences: true,
    merges_premises: true,
    ..DECISION
};

#[cfg(feature = "c")]
const FUNCTION: Style = Style {
    bound_is_needed: false,
    citation: "test",
    longest_condition: 56,
    sorts_goals: false,
    splits_pairs: false,
    shows_distance: false,
    optimistic_mark: " (effect not shown)",
    mutant_lists: &[
        MutantList::OnRequest(MutantStatus::Killed),
        MutantList::Always(MutantStatus::Alive),
        MutantList::Unconfirmed,
        MutantList::Always(MutantStatus::Equivalent),
        MutantList::Always(MutantStatus::Unknown),
    ],
    killed_by: ("by test", ""),
    keeps_empty_column: false,
    ..DECISION
};
