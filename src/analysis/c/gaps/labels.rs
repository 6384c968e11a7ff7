//! The labels of a function's switches. They are not analysed: one that no test has jumped to is a gap with no verdict.

use std::sync::Arc;

use crate::analysis::c::{Function, Span};
use crate::analysis::decision::{Identity, Obligation};
use crate::criteria::{Criterion, Goal, Objective};
use crate::explain::Reason;
use crate::frontend::c::ast::{Body, Expr, ExprId, Node, Stmt, StmtId, Unit};
use crate::frontend::c::files::normal;
use crate::frontend::c::lower;
use crate::frontend::c::text::Range;
use crate::ir::{Decision, DecisionData, DecisionKind, Logic, Number, Requirement, Shape, Single, Terms};

/// A `case`, or the default of a switch, whether or not that is written.
#[derive(Clone, Copy, Debug)]
pub(super) struct Label {
    pub switch: StmtId,
    /// What the switch tests.
    pub subject: Range,
    /// The label's own tokens. A default that is not written has none.
    pub written: Option<Range>,
    pub goal: Goal,
}

/// What a report shows of a label.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Jump {
    #[default]
    Unmeasured,
    Never,
    Taken,
}

/// A label that is not known to have been jumped to.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "report"), expect(dead_code, reason = "only reports read all of it"))]
pub(crate) struct CaseGap {
    /// The place of what its switch tests.
    pub subject: Span,
    pub subject_text: String,
    pub span: Span,
    /// Such as `case 2`.
    pub text: String,
    pub obligation: Obligation,
}

impl Label {
    /// Whether its switch tests a constant.
    pub(super) fn is_constant(&self, function: &Function) -> bool {
        let body = &function.0.definition.body;
        let Stmt::Switch { value, .. } = body.statements[self.switch.index()] else { return false };
        constant(&function.0.unit, body, value).is_some()
    }
}

impl Jump {
    pub(super) fn of(is_taken: bool) -> Self {
        if is_taken { Self::Taken } else { Self::Never }
    }
}

/// The labels, switch by switch, in the order of the source. A default that is not written comes last.
pub(super) fn labels(function: &Function) -> Vec<Label> {
    let (body, mut labels) = (&function.0.definition.body, Vec::new());
    for (at, statement) in body.statements.iter().enumerate() {
        let Stmt::Switch { value, cases, .. } = statement else { continue };
        let label = |written, goal| Label { switch: StmtId::new(at), subject: body.node(*value).range, written, goal };
        for case in cases {
            labels.push(label(Some(case.range), if case.values.is_some() { Goal::Case } else { Goal::Default }));
        }
        if cases.iter().all(|case| case.values.is_some()) {
            labels.push(label(None, Goal::Default));
        }
    }
    labels.sort_by_key(|label| label.subject.first);
    labels
}

/// The labels that are gaps. `jumps` has an entry for each of the function's labels, and `advice` ends the reason of
/// each that is unmeasured.
pub(super) fn gaps(function: &Function, jumps: &[Jump], advice: &str) -> Vec<CaseGap> {
    let (text, labels) = (&function.0.unit.text, labels(function));
    let is_fixed = |label: &Label| {
        let taken = labels.iter().zip(jumps).filter(|(it, jump)| it.switch == label.switch && **jump == Jump::Taken);
        label.is_constant(function) && taken.count() <= 1
    };
    let switches = labels.chunk_by(|a, b| a.switch == b.switch).zip(1..);
    let numbered = switches.flat_map(|(labels, number)| labels.iter().map(move |label| (label, number)));
    let mut gaps = Vec::new();
    for ((label, number), jump) in numbered.zip(jumps) {
        let why = match jump {
            Jump::Taken => continue,
            // A switch on a constant decides nothing.
            _ if is_fixed(label) => continue,
            Jump::Never => "switches are not analysed, so it is not known whether a test can get there".to_owned(),
            Jump::Unmeasured => format!("the report does not show whether a test got there{advice}"),
        };
        let subject_text = text.spelling(label.subject);
        let own = label.written.filter(|_| label.goal == Goal::Case).map_or("default".into(), |it| text.spelling(it));
        let obligation = obligation(function, &[&format!("switch {number}"), &subject_text, &own], label.goal, why);
        let (subject, span) = (text.span(label.subject), text.span(label.written.unwrap_or(label.subject)));
        gaps.push(CaseGap { subject, subject_text, span, text: own, obligation });
    }
    gaps
}

/// The value of an integer expression that a compiler is sure to fold.
pub(super) fn constant(unit: &Unit, body: &Body, id: ExprId) -> Option<i128> {
    let range = body.node(id).range;
    let mut parts = body.nodes[..=id.index()].iter().rev().take_while(|it| range.contains(it.range.first));
    let has_statements = parts.any(|it: &Node| matches!(it.expr, Expr::Block(_)));
    let value = if has_statements { None } else { lower::constant(unit, body, id, None) };
    if let Number::Int(value) = value? { Some(value) } else { None }
}

/// An unknown obligation, whose id is a fingerprint of the function's name and of these words.
fn obligation(function: &Function, words: &[&str], goal: Goal, why: String) -> Obligation {
    let decision = Decision(Arc::new(DecisionData {
        name: function.name().to_owned(),
        text: String::new(),
        location: None,
        path: Some(normal(function.span().path()).into()),
        kind: DecisionKind::Stated,
        semantics: function.0.unit.target.semantics,
        variables: Vec::new(),
        terms: Terms::default(),
        logic: vec![Logic::Constant(true)],
        occurrences: Vec::new(),
        assumptions: Vec::new(),
        notes: Vec::new(),
        written: None,
        provenance: None,
    }));
    let identity = Identity::new(&Shape::short_circuiting(&decision)).with_label(words.join(":"));
    let objective = Objective::new(Criterion::Switch, goal, Requirement::Single(Single::Outcome(true)));
    Obligation::of_program(Arc::new(identity), &objective, &[], false, Some(Reason::not_analysed(why)))
}
