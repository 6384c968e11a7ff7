//! All that a report on gaps has to say, as sentences with places.

use crate::analysis::{Obligation, Status};
use crate::c::{Closing, DecisionGaps, DecisionSite, Ending, Gaps, Listing, Matching, Role, Span, TestCall, Unmatched};
use crate::criteria::Goal;
use crate::measure::Justifications;
use crate::report::document::Tone;
use crate::report::document::abridged;
use crate::report::functions::spell;
use crate::report::sheet::truth;

/// A longer condition is cut in the middle.
const LONGEST: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Missing,
    Infeasible,
    Unknown,
    Accepted,
    Contradiction,
    Overrated,
    Unmatched,
    Unmeasured,
}

#[derive(Debug)]
pub(super) struct Entry<'a> {
    pub kind: Kind,
    pub file: &'a str,
    pub listing: Option<&'a Listing>,
    pub line: usize,
    /// In bytes.
    pub column: Option<usize>,
    pub end: Option<(usize, usize)>,
    pub function: &'a str,
    /// Backticks enclose code, here and in the details.
    pub text: String,
    pub details: Vec<String>,
    pub obligation: Option<(&'a DecisionSite, &'a Obligation)>,
}

impl Kind {
    pub(super) const ALL: [Self; 8] = [
        Self::Missing,
        Self::Infeasible,
        Self::Unknown,
        Self::Accepted,
        Self::Contradiction,
        Self::Overrated,
        Self::Unmatched,
        Self::Unmeasured,
    ];

    /// Its name, its level as compilers and SARIF have them, and its meaning.
    pub(super) fn facts(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Missing => ("missing", "warning", "A test could meet this obligation, but none does."),
            Self::Infeasible => ("infeasible", "note", "It is proved that no test can meet this obligation."),
            Self::Unknown => ("unknown", "warning", "No test meets this obligation, and it is not known if one can."),
            Self::Accepted => ("accepted", "note", "No test meets this obligation, and a review has excused it."),
            Self::Contradiction => ("contradiction", "error", "The report shows what was proved impossible."),
            Self::Overrated => ("overrated", "warning", "The tool counts a pair that its own vectors do not have."),
            Self::Unmatched => ("unmatched", "warning", "No decision was found for a record of the report."),
            Self::Unmeasured => ("unmeasured", "note", "No record of the report was matched to this decision."),
        }
    }

    pub(super) fn tone(self) -> Tone {
        match self {
            Self::Missing | Self::Overrated => Tone::Warning,
            Self::Infeasible | Self::Contradiction => Tone::Verdict(Status::Infeasible),
            Self::Unknown | Self::Unmatched => Tone::Verdict(Status::Unknown),
            Self::Accepted | Self::Unmeasured => Tone::Faint,
        }
    }
}

impl Entry<'_> {
    pub(super) fn place(&self) -> String {
        format!("{}:{}{}", self.file, self.line, self.column.map(|it| format!(":{it}")).unwrap_or_default())
    }
}

pub(super) fn all<'a>(matching: &'a Matching, functions: &'a [Gaps], accepted: &Justifications) -> Vec<Entry<'a>> {
    let mut entries = Vec::new();
    for gaps in functions {
        let measured = |index| gaps.decisions.binary_search_by_key(&index, |it| it.index).ok();
        for (index, decision) in gaps.function().decisions().iter().enumerate() {
            match measured(index) {
                Some(at) => entries.extend(of_decision(gaps, &gaps.decisions[at], matching.tool.name(), accepted)),
                None => {
                    let text = format!("no record is known to be that of {}", quoted(decision.decision().text()));
                    entries.push(entry(Kind::Unmeasured, gaps, decision.span(), text));
                }
            }
        }
    }
    let unmatched = |it: &'a Unmatched| Entry {
        kind: Kind::Unmatched,
        file: &it.file,
        listing: functions.iter().map(|gaps| &gaps.listing).find(|listing| listing.name() == it.file),
        line: it.line,
        column: it.column,
        end: None,
        function: &it.function,
        text: it.reason.clone(),
        details: Vec::from_iter((it.obligations > 0).then(|| {
            format!("{} counts {} of its {} obligations as covered", matching.tool.name(), it.covered, it.obligations)
        })),
        obligation: None,
    };
    entries.extend(matching.unmatched().iter().map(unmatched));
    entries.sort_by_key(|it| (it.file, it.line, it.column));
    entries
}

fn quoted(code: &str) -> String {
    format!("`{}`", abridged(code, LONGEST))
}

fn entry<'a>(kind: Kind, gaps: &'a Gaps, span: &'a Span, text: String) -> Entry<'a> {
    // A function can include a part of its body.
    let listing = Some(&gaps.listing).filter(|_| span.path() == gaps.function().span().path());
    let (file, (line, column), function) =
        (listing.map_or(span.file(), Listing::name), span.start(), gaps.function().name());
    let (column, end) = (Some(column), Some(span.end()));
    Entry { kind, file, listing, line, column, end, function, text, details: Vec::new(), obligation: None }
}

pub(super) fn span_of(decision: &DecisionSite, condition: Option<usize>) -> &Span {
    let operand = condition.and_then(|_| decision.operands().iter().find(|it| it.condition() == condition));
    operand.map_or(decision.span(), |it| it.span())
}

pub(super) fn condition_of(decision: &DecisionSite, condition: Option<usize>) -> &str {
    condition.map_or(decision.decision().text(), |id| &decision.decision().0.occurrences[id].text)
}

fn of_decision<'a>(gaps: &'a Gaps, own: &'a DecisionGaps, tool: &str, accepted: &Justifications) -> Vec<Entry<'a>> {
    let decision = &gaps.function().decisions()[own.index];
    let contradiction = |text: &String| entry(Kind::Contradiction, gaps, decision.span(), text.clone());
    let mut entries: Vec<Entry<'a>> = own.contradictions.iter().map(contradiction).collect();
    for id in own.overrated.iter().copied().map(Some) {
        let text =
            format!("{tool} counts {} as covered, but its vectors have no pair", quoted(condition_of(decision, id)));
        entries.push(entry(Kind::Overrated, gaps, span_of(decision, id), text));
    }
    for (obligation, closing) in own.obligations.iter().zip(&own.closings).filter(|(it, _)| !it.is_covered()) {
        let (justification, status) = (accepted.get(obligation), obligation.status());
        let kind = match status {
            Status::Infeasible => Kind::Infeasible,
            _ if justification.is_some() => Kind::Accepted,
            Status::Feasible => Kind::Missing,
            Status::Unknown => Kind::Unknown,
        };
        let lack = match (obligation.goal(), kind) {
            (Goal::Pair, Kind::Infeasible) => "can have no independence pair".to_owned(),
            (Goal::Pair, _) => "has no independence pair".to_owned(),
            (goal, Kind::Infeasible) => format!("can never decide as {goal}"),
            (goal, _) => format!("has not decided as {goal}"),
        };
        let mut details: Vec<String> = obligation.reason().map(ToString::to_string).into_iter().collect();
        details.extend(justification.map(|text| format!("justification: {text}")));
        details.extend(advice(gaps, own, closing).into_iter().filter(|_| kind == Kind::Missing));
        let text = format!("{} {lack}", quoted(condition_of(decision, obligation.condition())));
        let start = entry(kind, gaps, span_of(decision, obligation.condition()), text);
        entries.push(Entry { details, obligation: Some((decision, obligation)), ..start });
    }
    entries
}

fn advice(gaps: &Gaps, decision: &DecisionGaps, closing: &Closing) -> Vec<String> {
    let tests = || closing.add.iter().map(|at| &gaps.to_add()[*at]);
    let mut lines: Vec<String> = tests().map(|test| call(gaps, test)).collect();
    if let Some(at) = closing.executed {
        let letters: String = decision.executed[at].conditions().iter().copied().map(truth).collect();
        lines.push(format!("the other half has run already, as the vector `{letters}`"));
    }
    for why in tests().flat_map(TestCall::widenings).map(|why| format!("marked: {why}")) {
        lines.extend((!lines.contains(&why)).then_some(why));
    }
    lines
}

fn call(gaps: &Gaps, test: &TestCall) -> String {
    let function = gaps.function();
    let is_argument = |name: &str| function.parameters().any(|(own, _)| own == name);
    let (mut arguments, mut others) = (vec![None; function.parameters().len()], Vec::new());
    for (input, value) in test.inputs() {
        match *input.role() {
            Role::Parameter(at) if !test.is_marked() && is_argument(input.name()) => {
                arguments[at] = Some(spell(input, value));
            }
            _ => others.push(format!("`{} = {}`", input.name(), spell(input, value))),
        }
    }
    let with = if others.is_empty() { String::new() } else { format!(" with {}", others.join(", ")) };
    if test.is_marked() {
        return format!("get to the decision{with}");
    }
    let arguments = arguments.into_iter().zip(function.parameters());
    let arguments: Vec<String> = arguments.map(|(value, (name, _))| value.unwrap_or_else(|| name.to_owned())).collect();
    let ending = match test.ending() {
        Ending::Stops => "; it does not return",
        Ending::Undefined => "; it goes on to undefined behaviour",
        Ending::Returns | Ending::Unknown => "",
    };
    format!("add `{}({})`{with}{ending}", function.name(), arguments.join(", "))
}
