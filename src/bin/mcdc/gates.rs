//! The checks that can make a run exit with status 1: `--deny`, `--fail-under`, and what a file of tests expects.

use clap::ValueEnum;
use mcdc::c::FunctionAnalysis;
use mcdc::measure::{Coverage, Justifications};
use mcdc::program::ProgramAnalysis;
use mcdc::{Decision, Obligation, Premise, Status};

use crate::accept;
use crate::tally::Tally;
use crate::threshold::Threshold;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Denial {
    /// One that is infeasible
    Infeasible,
    /// One whose proof of infeasibility rests on an inferred type
    Inferred,
    /// One of a C function that is not refuted, and has no test that was run
    Unconfirmed,
}

/// The checks that a run has been asked for. The default checks nothing, and excuses nothing.
#[derive(Default)]
pub struct Gates<'a> {
    /// The entries of `--accept`, if it is given.
    pub justifications: Option<Justifications>,
    pub deny: &'a [Denial],
    /// `--fail-under`, for a command in which it is about coverage.
    pub least_coverage: Option<&'a Threshold>,
    /// `--fail-under`, for a command in which it is about mutants.
    pub least_score: Option<&'a Threshold>,
}

impl Gates<'_> {
    /// The justifications for a report to show.
    pub fn accepted(&self) -> Justifications {
        self.justifications.clone().unwrap_or_default()
    }

    pub fn count_decision(&self, decision: &Decision, obligations: &[Obligation], tally: &mut Tally) {
        self.count(decision.name(), || decision.location(), obligations, tally);
    }

    pub fn count_model(&self, analysis: &ProgramAnalysis, tally: &mut Tally) {
        for decision in analysis.decisions() {
            let location = || Some((analysis.program().file(), decision.line()));
            self.count(decision.name(), location, decision.obligations(), tally);
        }
    }

    pub fn count_function(&self, analysis: &FunctionAnalysis, tally: &mut Tally) {
        for decision in analysis.decisions().iter().chain(analysis.labels()) {
            self.count_decision(decision.site().decision(), decision.obligations(), tally);
        }
    }

    /// Records what the checks need to know of one decision's obligations. `location` gives its file and line.
    fn count<'d>(
        &self,
        name: &str,
        location: impl Fn() -> Option<(&'d str, usize)>,
        obligations: &[Obligation],
        tally: &mut Tally,
    ) {
        if self.justifications.is_some() {
            tally.reviewed.extend_from_slice(obligations);
        }
        if self.least_coverage.is_some() {
            tally.add_coverage(Coverage::new(
                obligations,
                self.justifications.as_ref().unwrap_or(&Justifications::default()),
            ));
        }
        let is_excused = |obligation| self.justifications.as_ref().is_some_and(|all| all.get(obligation).is_some());
        let describe = |obligation: &Obligation, why: &str| {
            let place = location().map(|(file, line)| format!("{file}:{line}: ")).unwrap_or_default();
            format!("{place}{name}: {why} [{}]", obligation.id())
        };
        for obligation in obligations.iter().filter(|it| !is_excused(it)) {
            if let Some(obstacle) = obligation.obstacle() {
                tally.remedies.add_obstacle(obstacle);
                if self.deny.contains(&Denial::Unconfirmed) {
                    tally.unconfirmed.push(|| describe(obligation, obstacle.text()));
                }
            }
            if obligation.is_covered() {
                continue;
            }
            if self.least_coverage.is_some() && obligation.status() != Status::Infeasible {
                tally.uncovered.push(|| format!("not covered: {}", obligation.id()));
            }
            let Some(reason) = obligation.reason() else { continue };
            if obligation.status() == Status::Unknown {
                tally.add_reason(reason);
                continue;
            }
            let describe = || describe(obligation, reason.text());
            if self.deny.contains(&Denial::Infeasible) {
                tally.infeasible.push(describe);
            }
            let rests_on_inference = reason.premises().iter().any(|it| matches!(it, Premise::InferredType(_)));
            if self.deny.contains(&Denial::Inferred) && rests_on_inference {
                tally.inferred.push(describe);
            }
        }
    }

    /// Whether every check passes. It says why each fails, and warns of stale justifications. `expected` is what a file
    /// of tests expects of this kind of subject: an "outcome" or a "value".
    pub fn pass(&self, tally: &Tally, expected: &str) -> bool {
        if let Some(justifications) = &self.justifications {
            accept::report_stale(justifications, &tally.reviewed);
        }
        tally.mismatches.complain(expected, |they_are| format!("{they_are} not as expected"));
        tally.infeasible.complain("obligation", |they_are| format!("--deny infeasible: {they_are} infeasible"));
        tally.inferred.complain("obligation", |they_are| {
            format!("--deny inferred: {they_are} infeasible on an inferred type; declare it with `var` or --var")
        });
        tally.unconfirmed.complain("obligation", |they_are| format!("--deny unconfirmed: {they_are} unconfirmed"));
        let lacks_coverage =
            self.least_coverage.is_some_and(|it| it.refuses_coverage(tally.coverage, tally.uncovered.lines()));
        let lacks_kills = self.least_score.is_some_and(|it| it.refuses_score(tally.score));
        let has_offences =
            [&tally.mismatches, &tally.infeasible, &tally.inferred, &tally.unconfirmed].iter().any(|it| !it.is_empty());
        !(has_offences || lacks_coverage || lacks_kills)
    }
}
