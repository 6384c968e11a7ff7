//! All that a report on gaps has to say, as sentences with places.

use crate::analysis::c::{
    Basis, CaseGap, Closing, DecisionGaps, DecisionSite, Ending, Gaps, Listing, Matching, Role, Span, TestCall,
    Unmatched,
};
use crate::analysis::decision::{Obligation, Status};
use crate::analysis::measure::Justifications;
use crate::criteria::Goal;
use crate::report::document::Tone;
use crate::report::document::{abridged, counted};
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
    Underrated,
    Constant,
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
    pub subject: Option<Subject<'a>>,
}

/// The obligation that an entry is about, with the text of its decision or switch, and of its condition or label.
#[derive(Clone, Copy, Debug)]
pub(super) struct Subject<'a> {
    pub obligation: &'a Obligation,
    pub whole: &'a str,
    pub part: &'a str,
}

impl Kind {
    pub(super) const ALL: [Self; 10] = [
        Self::Missing,
        Self::Infeasible,
        Self::Unknown,
        Self::Accepted,
        Self::Contradiction,
        Self::Overrated,
        Self::Unmatched,
        Self::Unmeasured,
        Self::Underrated,
        Self::Constant,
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
            Self::Unmeasured => {
                ("unmeasured", "warning", "No record is that of this decision, so none of it is covered.")
            }
            Self::Underrated => ("underrated", "note", "The tool does not count a pair that its own vectors have."),
            Self::Constant => ("constant", "note", "An operand is a constant, so it has no obligations."),
        }
    }

    pub(super) fn tone(self) -> Tone {
        match self {
            Self::Missing | Self::Overrated | Self::Unmeasured => Tone::Warning,
            Self::Infeasible | Self::Contradiction => Tone::Verdict(Status::Infeasible),
            Self::Unknown | Self::Unmatched => Tone::Verdict(Status::Unknown),
            Self::Accepted | Self::Underrated | Self::Constant => Tone::Faint,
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
        entries.extend(gaps.decisions.iter().flat_map(|it| of_decision(gaps, it, matching.tool.name(), accepted)));
        entries.extend(gaps.cases.iter().map(|it| of_case(gaps, it, accepted)));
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
        details: Vec::from_iter(
            (it.obligations > 0)
                .then(|| format!("{} of its {} count as covered", it.covered, counted(it.obligations, "obligation"))),
        ),
        subject: None,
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
    Entry { kind, file, listing, line, column, end, function, text, details: Vec::new(), subject: None }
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
        entries.push(entry(Kind::Overrated, gaps, decision.span_of(id), text));
    }
    entries.extend(remarks(gaps, own, tool));
    for (obligation, closing) in own.obligations.iter().zip(&own.closings).filter(|(it, _)| !it.is_covered()) {
        let (kind, mut details) = verdict(obligation, accepted);
        let lack = match (obligation.goal(), kind) {
            (Goal::Pair, Kind::Infeasible) => "can have no independence pair".to_owned(),
            (Goal::Pair, _) => "has no independence pair".to_owned(),
            (goal, Kind::Infeasible) => format!("can never decide as {goal}"),
            (goal, _) => format!("has not decided as {goal}"),
        };
        details.extend(advice(gaps, own, closing).into_iter().filter(|_| kind == Kind::Missing));
        let caveat = match own.basis {
            Basis::Nothing => Some("the compiler has not measured it, so no test will show in its report"),
            Basis::Counts => {
                Some("clang has recorded no vectors here, and its counts do not show every pair that has run")
            }
            _ if obligation.condition().is_some_and(|id| own.unoriented.contains(&id)) => {
                Some("gcov has one value covered, but gcc may have negated the decision, so it is not known which")
            }
            Basis::Record | Basis::Vectors => None,
        };
        details.extend(caveat.filter(|_| kind == Kind::Missing).map(str::to_owned));
        let (whole, part) = (decision.decision().text(), condition_of(decision, obligation.condition()));
        let text = format!("{} {lack}", quoted(part));
        let start = entry(kind, gaps, decision.span_of(obligation.condition()), text);
        entries.push(Entry { details, subject: Some(Subject { obligation, whole, part }), ..start });
    }
    entries
}

/// The kind of an open obligation, with its reason and its justification.
fn verdict(obligation: &Obligation, accepted: &Justifications) -> (Kind, Vec<String>) {
    let justification = accepted.get(obligation);
    let kind = match obligation.status() {
        Status::Infeasible => Kind::Infeasible,
        _ if justification.is_some() => Kind::Accepted,
        Status::Feasible => Kind::Missing,
        Status::Unknown => Kind::Unknown,
    };
    let reason = obligation.reason().map(ToString::to_string);
    (kind, reason.into_iter().chain(justification.map(|text| format!("justification: {text}"))).collect())
}

fn of_case<'a>(gaps: &'a Gaps, case: &'a CaseGap, accepted: &Justifications) -> Entry<'a> {
    let CaseGap { subject_text: whole, text: part, obligation, .. } = case;
    let (kind, details) = verdict(obligation, accepted);
    let text = format!("{} of the switch on {} has not been taken", quoted(part), quoted(whole));
    Entry { details, subject: Some(Subject { obligation, whole, part }), ..entry(kind, gaps, &case.span, text) }
}

/// What there is to say of a decision beside its gaps.
fn remarks<'a>(gaps: &'a Gaps, own: &DecisionGaps, tool: &str) -> Vec<Entry<'a>> {
    let (decision, mut entries) = (&gaps.function().decisions()[own.index], Vec::new());
    let whole = quoted(decision.decision().text());
    if own.basis == Basis::Nothing {
        entries.push(entry(
            Kind::Unmeasured,
            gaps,
            decision.span(),
            format!("no record is known to be that of {whole}"),
        ));
    }
    let constants: Vec<String> = gaps.function().constants(decision).iter().map(|it| quoted(it)).collect();
    if !constants.is_empty() {
        let verb = if constants.len() == 1 { "is a constant and has" } else { "are constants and have" };
        let text = format!("in {whole}, {} {verb} no obligations", constants.join(", "));
        entries.push(entry(Kind::Constant, gaps, decision.span(), text));
    }
    let why = if decision.operands().iter().any(|it| it.is_negated() != it.is_inverted()) {
        "clang 22 gets the outcome of a vector wrong where a group of conditions is negated"
    } else {
        "it seeks pairs only within one report and one copy of a function"
    };
    for id in own.underrated.iter().copied().map(Some) {
        let text = format!(
            "{tool} does not count {} as covered, but its vectors have a pair",
            quoted(condition_of(decision, id))
        );
        entries
            .push(Entry { details: vec![why.to_owned()], ..entry(Kind::Underrated, gaps, decision.span_of(id), text) });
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
