//! Lays out a report's section on a decision's obligations and suite.

use super::parts::DecisionLayout;
use super::{points, suite};
use crate::analysis::decision::Analysis;
use crate::analysis::measure::Justifications;
use crate::analysis::view::AnalysisView;
use crate::report::layout::document::{Block, Document};
use crate::report::layout::obligations::ObligationLayout;
use crate::report::layout::sentences;

pub(crate) fn analysis(analysis: &Analysis, view: &AnalysisView<'_>, justifications: &Justifications) -> Document {
    let layout = DecisionLayout::with_verdicts(&analysis.shape, analysis.obligations());
    let cited = suite::citations(analysis.obligations(), |test| test);
    let mut alternatives = Vec::new();
    for (tests, number) in analysis.alternatives().iter().zip(1..) {
        alternatives.extend(suite::plain_table(&layout, &format!("Alternative {number}"), tests));
    }
    let mut blocks = layout.preamble();
    blocks.extend(suite::table(&layout, "Tests", analysis.tests(), &cited).map(Block::Table));
    blocks.extend(obligation_blocks(&layout, view, alternatives, justifications));
    layout.document(blocks, sentences::closing(view, justifications))
}

/// The tables of obligations and the remarks on them, with `more_tests` before the reasons.
pub(super) fn obligation_blocks(
    layout: &DecisionLayout<'_>,
    view: &AnalysisView<'_>,
    more_tests: Vec<Block>,
    justifications: &Justifications,
) -> Vec<Block> {
    let obligations = ObligationLayout::new(view, Some(&layout.labels));
    let mut blocks = Vec::from_iter(obligations.table());
    blocks.extend(view.decisions().iter().flat_map(|decision| points::tables(decision, &layout.labels)));
    blocks.extend(obligations.remarks(more_tests, justifications));
    blocks
}
