//! The figures that close a report, such as "6 obligations" and "1 infeasible".

use super::document::{Figure, Tone};
use crate::analysis::decision::Status;
use crate::analysis::faults::Score;
use crate::analysis::measure::Coverage;
use crate::report::content::unread::Unread;
use crate::report::totals::{Topic, Totals};
use crate::report::words::percent;

/// A whole that is split into parts, of which the first is the one to aim for: obligations by coverage, or mutants by
/// verdict.
pub(super) struct Breakdown {
    pub whole: Figure,
    /// A part keeps its tone even if it is zero.
    pub parts: Vec<Figure>,
    /// The first part as a percentage.
    pub share: String,
}

fn part(value: usize, label: &str, tone: Tone) -> Figure {
    Figure { value, label: label.to_owned(), tone }
}

impl Breakdown {
    pub(super) fn of_coverage(coverage: Coverage) -> Self {
        let of_feasible = percent(coverage.covered(), coverage.feasible());
        let of_all = percent(coverage.covered(), coverage.total());
        Self {
            whole: Figure::count(coverage.total(), "obligation"),
            parts: vec![
                part(coverage.covered(), "covered", Tone::Verdict(Status::Feasible)),
                part(coverage.missing(), "missing", Tone::Warning),
                part(coverage.infeasible(), "infeasible", Tone::Verdict(Status::Infeasible)),
                part(coverage.unknown(), "unknown", Tone::Verdict(Status::Unknown)),
                part(coverage.accepted(), "accepted", Tone::Strong),
            ],
            share: format!("{of_feasible} of the feasible, {of_all} of all"),
        }
    }

    /// Unconfirmed mutants are not called alive, and have a part only if there are any.
    pub(super) fn of_score(score: Score) -> Self {
        let mut parts = vec![
            part(score.killed(), "killed", Tone::Verdict(Status::Feasible)),
            part(score.alive() - score.unconfirmed(), "alive", Tone::Warning),
            part(score.unconfirmed(), "unconfirmed", Tone::Warning),
            part(score.equivalent(), "equivalent", Tone::Strong),
            part(score.unknown(), "unknown", Tone::Verdict(Status::Unknown)),
        ];
        parts.retain(|part| part.value > 0 || part.label != "unconfirmed");
        let share = percent(score.killed(), score.total() - score.equivalent());
        Self { whole: Figure::count(score.total(), "mutant"), parts, share }
    }

    fn figures(self) -> Vec<Figure> {
        let mut figures = vec![self.whole];
        figures.extend(self.parts.into_iter().map(|part| Figure::new(part.value, part.label, part.tone)));
        figures[1].label += &format!(" ({})", self.share);
        figures
    }
}

/// How many obligations are feasible, infeasible and unknown. Any unconfirmed ones are not called feasible.
pub(super) fn of_verdicts(totals: &Totals) -> Vec<Figure> {
    let figure = |status: Status, count| Figure::new(count, status.name(), Tone::Verdict(status));
    let unconfirmed = totals.unconfirmed();
    let mut figures = vec![figure(Status::Feasible, totals.feasible - unconfirmed)];
    figures.extend((unconfirmed > 0).then(|| Figure::new(unconfirmed, "unconfirmed", Tone::Warning)));
    figures.extend([figure(Status::Infeasible, totals.infeasible), figure(Status::Unknown, totals.unknown)]);
    figures
}

/// The figures of a report that has a section for each decision or function.
pub(crate) fn of_totals(topic: Topic, totals: &Totals) -> Vec<Figure> {
    let conditions = Figure::count(totals.conditions, "condition");
    let tests = Figure::count(totals.tests, "test");
    let proved = Figure::count(totals.proved_smallest, "suite").followed_by("proved smallest");
    let mut figures = vec![Figure::count(totals.decisions, "decision")];
    match topic {
        Topic::Suites => {
            figures.extend([conditions, Figure::count(totals.obligations, "obligation")]);
            figures.extend(of_verdicts(totals));
            figures.extend([tests, proved, Figure::count(totals.findings, "finding").warning()]);
        }
        Topic::Measurements => {
            let measured = totals.measured.unwrap_or_default();
            figures.extend(Breakdown::of_coverage(measured.coverage).figures());
            figures.push(tests.followed_by("to add"));
            figures.push(Figure::count(measured.mismatches, "unexpected outcome").warning());
        }
        Topic::Pairs => {
            figures.push(conditions);
            figures.extend(of_verdicts(totals));
        }
        Topic::Mutants => {
            figures.extend(Breakdown::of_score(totals.score()).figures());
            figures.extend([tests, proved]);
        }
        Topic::Rewrites => figures.extend([conditions, part(totals.removed.unwrap_or(0), "removed", Tone::Plain)]),
    }
    figures.extend((totals.defects > 0).then(|| Figure::count(totals.defects, "defect").warning()));
    figures
}

/// How many functions and files are left out, if any are.
pub(crate) fn of_unread(unread: &Unread) -> Vec<Figure> {
    let functions = unread.skipped.iter().filter(|part| part.function.is_some()).count();
    let figures = [
        Figure::count(functions, "function").followed_by("skipped"),
        Figure::count(unread.files.len(), "file").followed_by("not read"),
    ];
    figures.into_iter().filter(|figure| figure.value > 0).map(Figure::warning).collect()
}
