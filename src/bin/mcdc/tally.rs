//! What a run adds up over its subjects (decisions, models or C functions), so that its exit status can be decided
//! without keeping the results.

use mcdc::c::FunctionMutation;
use mcdc::faults::{Mutation, Score};
use mcdc::measure::Coverage;
use mcdc::program::ProgramMutation;
use mcdc::{Obligation, Reason, Shortfall};

use crate::failure::{self, MOST_NAMED};
use crate::remedies::Remedies;

/// Each worker makes one for its subject, and the run adds them up in order.
#[derive(Default)]
pub struct Tally {
    /// Some result is unknown, and no review excuses it.
    pub has_unknown: bool,
    /// The flags that may settle the unknown and the unconfirmed results.
    pub remedies: Remedies,
    /// Some unknown result does not say why it is.
    pub has_unexplained: bool,
    pub score: Score,
    /// This and `uncovered` are counted only under `--fail-under`.
    pub coverage: Coverage,
    pub uncovered: Offences,
    /// What `--deny infeasible` has caught.
    pub infeasible: Offences,
    /// What `--deny inferred` has caught.
    pub inferred: Offences,
    /// What `--deny unconfirmed` has caught.
    pub unconfirmed: Offences,
    /// Where a file of tests expects something else than what the subject gives.
    pub mismatches: Offences,
    /// With `--accept`, all the obligations, to find the entries that excuse none.
    pub reviewed: Vec<Obligation>,
}

impl Tally {
    pub fn add(&mut self, other: Self) {
        self.has_unknown |= other.has_unknown;
        self.remedies.add(other.remedies);
        self.has_unexplained |= other.has_unexplained;
        self.add_score(other.score);
        self.add_coverage(other.coverage);
        self.uncovered.append(other.uncovered);
        self.infeasible.append(other.infeasible);
        self.inferred.append(other.inferred);
        self.unconfirmed.append(other.unconfirmed);
        self.mismatches.append(other.mismatches);
        self.reviewed.extend(other.reviewed);
    }

    pub fn add_coverage(&mut self, coverage: Coverage) {
        self.coverage = [self.coverage, coverage].into_iter().sum();
    }

    fn add_score(&mut self, score: Score) {
        self.score = [self.score, score].into_iter().sum();
        self.has_unknown |= score.unknown() > 0;
    }

    /// Records a result that is unknown for this reason.
    pub fn add_reason(&mut self, reason: &Reason) {
        self.has_unknown = true;
        self.remedies.add_reason(reason);
    }

    /// Records a result that is unknown because this ran out.
    pub fn add_shortfall(&mut self, shortfall: Shortfall) {
        self.has_unknown = true;
        self.remedies.add_shortfall(shortfall);
    }

    /// Records a number of results that are unknown and do not say why.
    pub fn add_unexplained(&mut self, count: usize) {
        self.has_unknown |= count > 0;
        self.has_unexplained |= count > 0;
    }

    /// Records the mutants of a decision that stands alone.
    pub fn add_mutation(&mut self, mutation: &Mutation) {
        self.add_score(mutation.score());
        self.add_unexplained(mutation.unknown_obligations());
        for reason in mutation.mutants().iter().filter_map(|mutant| mutant.reason()) {
            self.add_reason(reason);
        }
        // The score also counts the mutants that could not be made in time, which are not listed.
        if mutation.score().total() > mutation.mutants().len() {
            self.add_shortfall(Shortfall::Time);
        }
    }

    pub fn add_model_mutation(&mut self, mutation: &ProgramMutation) {
        self.add_score(mutation.score());
        for shortfall in mutation.mutants().iter().filter_map(|mutant| mutant.shortfall()) {
            self.add_shortfall(shortfall);
        }
    }

    pub fn add_function_mutation(&mut self, mutation: &FunctionMutation) {
        self.add_score(mutation.score());
        for reason in mutation.mutants().filter_map(|mutant| mutant.reason()) {
            self.add_reason(reason);
        }
        if mutation.score().total() > mutation.mutants().count() {
            self.add_shortfall(Shortfall::Time);
        }
    }
}

/// The things that fail one check. All are counted, and the first few are described.
#[derive(Default)]
pub struct Offences {
    count: usize,
    described: Vec<String>,
}

impl Offences {
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn push(&mut self, describe: impl FnOnce() -> String) {
        self.count += 1;
        if self.described.len() < MOST_NAMED {
            self.described.push(describe());
        }
    }

    fn append(&mut self, other: Self) {
        self.count += other.count;
        self.described.extend(other.described);
        self.described.truncate(MOST_NAMED);
    }

    /// The descriptions, and then a line that counts the others.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        failure::first(self.described.iter().cloned(), self.count)
    }

    /// Prints an error if there are any. `word` makes it from a phrase such as "2 obligations are", with this noun.
    pub fn complain(&self, noun: &str, word: impl FnOnce(String) -> String) {
        match self.count {
            0 => {}
            1 => failure::complain(&word(format!("1 {noun} is")), self.lines()),
            count => failure::complain(&word(format!("{count} {noun}s are")), self.lines()),
        }
    }
}
