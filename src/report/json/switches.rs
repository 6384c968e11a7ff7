//! The JSON entries of a C function's switches. Each lists its labels as obligations.

use serde::Serialize;

use super::review::Reviewed;
use crate::analysis::measure::Justifications;
use crate::analysis::view::{DecisionView, ObligationView};

#[derive(Serialize)]
pub(super) struct SwitchEntry<'a> {
    line: usize,
    /// What it tests.
    text: &'a str,
    obligations: Vec<LabelEntry<'a>>,
    /// What a compiler's report shows of it, although that was proved impossible.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    contradictions: Vec<&'a str>,
}

#[derive(Serialize)]
struct LabelEntry<'a> {
    #[serde(flatten)]
    obligation: ObligationView<'a>,
    line: usize,
    text: &'a str,
}

/// `labels` has those of all the switches, switch by switch. `contradictions` gives those of the label at a position.
pub(super) fn entries<'a>(
    labels: &'a [DecisionView<'a>],
    contradictions: impl Fn(usize) -> &'a [String],
    justifications: &'a Justifications,
) -> Vec<Reviewed<'a, SwitchEntry<'a>>> {
    let mut positions = 0..;
    let entry = |labels: &'a [DecisionView<'a>]| {
        let (line, text) = labels[0].switch()?;
        let label_entry = |label: &'a DecisionView<'a>| {
            let (line, text) = (label.line(), label.shape.decision.text());
            label.obligation_views().map(move |obligation| LabelEntry { obligation, line, text })
        };
        let contradictions = positions.by_ref().take(labels.len()).flat_map(&contradictions).map(String::as_str);
        let obligations = labels.iter().flat_map(label_entry).collect();
        let entry = SwitchEntry { line, text, obligations, contradictions: contradictions.collect() };
        Some(Reviewed::new(entry, labels.iter().flat_map(|label| label.obligations), justifications))
    };
    labels.chunk_by(DecisionView::is_in_switch_of).filter_map(entry).collect()
}
