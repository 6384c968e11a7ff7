//! Adds to the section on a decision's obligations whether another criterion implies them.

use super::parts::DecisionLayout;
use super::{analysis, suite};
use crate::analysis::decision::{Obligation, Status};
use crate::analysis::measure::Justifications;
use crate::analysis::subsumption::Subsumption;
use crate::analysis::view::AnalysisView;
use crate::report::layout::document::{Document, Remark, Tone, remarks};

/// No more of the missed obligations are named.
const MOST_NAMED: usize = 10;

pub(crate) fn subsumption(answer: &Subsumption, view: &AnalysisView<'_>, justifications: &Justifications) -> Document {
    let mut document = analysis::analysis(answer.analysis(), view, justifications);
    let layout = DecisionLayout::new(&answer.analysis().shape);
    // The criterion is then judged by other rules than it is alone.
    let is_merged = answer.analysis().options.distinct && !answer.criterion().implies_distinct();
    let given = format!("`{}`{}", answer.criterion(), if is_merged { " on distinct conditions" } else { "" });
    let first = match answer.reason() {
        Some(reason) => Remark::new("unknown", reason.text()),
        None if answer.missed().is_empty() => {
            Remark::new("yes", format!("every suite that meets {given} meets the feasible obligations"))
        }
        None if answer.tests().is_empty() => Remark::new("no", format!("{given} asks for no test")),
        None => Remark::new("no", format!("the suite below meets {given}")),
    };
    let mut items = vec![first];
    if !answer.missed().is_empty() {
        let named = answer.missed().iter().take(MOST_NAMED);
        let mut names: Vec<String> = named.map(|at| name(&layout, &answer.analysis().obligations()[*at])).collect();
        names.extend(
            (answer.missed().len() > MOST_NAMED).then(|| format!("{} more", answer.missed().len() - MOST_NAMED)),
        );
        items.push(Remark::new("misses", names.join("; ")));
    }
    items.extend(answer.reordered().map(|it| Remark::new("reorder", format!("it is implied for `{}`", it.text()))));
    items.extend(answer.warnings().iter().map(|warning| Remark::new("warning", warning)));
    let tone = if answer.reason().is_some() { Tone::Verdict(Status::Unknown) } else { Tone::Strong };
    document.blocks.extend(remarks(tone.on(format!("Implied by {}", answer.criterion())), items));
    document.blocks.extend(suite::plain_table(&layout, &format!("A suite for {}", answer.criterion()), answer.tests()));
    document
}

/// Such as "masking false for `B`".
fn name(layout: &DecisionLayout<'_>, obligation: &Obligation) -> String {
    let mut name = format!("{} {}", obligation.criterion(), obligation.goal());
    name.extend(obligation.condition().map(|id| format!(" for `{}`", layout.labels.name(id))));
    name.extend(obligation.term().map(|term| format!(" in term {}", term + 1)));
    name.extend(obligation.outside().map(|(id, value)| format!(" with `{}` {value}", layout.labels.name(id))));
    name
}
