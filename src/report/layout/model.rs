//! The documents on a Lustre model: its obligations, a simulation of its tests, and its mutants.

use super::document::{Block, Column, Document, Figure, Remark, Span, Tone, remarks, table};
use super::figures::{self, Breakdown};
use super::mutants::MutantLayout;
use super::obligations::ObligationLayout;
use super::sentences;
use crate::analysis::measure::Justifications;
use crate::analysis::view::{AnalysisView, MutationView};
use crate::ir::program::Program;
use crate::ir::{Type, Value, VarId};
use crate::report::content::traces::{Traces, notes};
use crate::report::totals::Totals;
use crate::report::words::{counted, truth};

/// A model fills a report alone, so its document comes with the report's closing figures.
pub(crate) struct ModelDocument {
    pub document: Document,
    pub figures: Vec<Figure>,
}

impl ModelDocument {
    /// Adds the model's heading, and the notes on how it was read.
    pub(super) fn new(program: &Program, mut blocks: Vec<Block>, outcome: Vec<Span>, figures: Vec<Figure>) -> Self {
        let machine = &*program.0;
        blocks.extend(remarks(Tone::Strong.on("Notes"), notes(program).into_iter().map(Remark::plain)));
        let sizes = [
            counted(machine.inputs.len(), "input"),
            counted(machine.outputs.len(), "output"),
            counted(machine.decisions().len(), "decision"),
        ];
        let location = Some(program.file().to_owned());
        Self { document: Document::plain(program.name(), location, sizes.join(", "), blocks, outcome), figures }
    }
}

/// The document on the obligations, which refer to the tests `cited`. If those were measured, `added` are the tests to
/// add.
pub(crate) fn analysis(
    view: &AnalysisView<'_>,
    cited: &Traces<'_>,
    added: Option<&Traces<'_>>,
    justifications: &Justifications,
) -> ModelDocument {
    let obligations = ObligationLayout::new(view, None);
    let mut blocks = tests("Tests", cited);
    blocks.extend(obligations.table());
    blocks.extend(obligations.remarks(added.map(|it| tests("Tests to add", it)).unwrap_or_default(), justifications));

    let totals = Totals::of_view(view);
    let mut figures =
        vec![Figure::count(totals.decisions, "decision"), Figure::count(totals.obligations, "obligation")];
    figures.extend(figures::of_verdicts(&totals));
    figures.push(Figure::count(cited.runs.len(), "test"));
    figures.extend(added.map(|added| Figure::new(added.runs.len(), "to add", Tone::Plain)));
    ModelDocument::new(cited.program, blocks, sentences::closing(view, justifications), figures)
}

pub(crate) fn simulation(traces: &Traces<'_>) -> ModelDocument {
    let violations = traces.violations().map(|violation| {
        Remark::new(
            format!("{}.{}", traces.name(violation.test), violation.step + 1),
            format!("`{}`", violation.property),
        )
    });
    let mut blocks = tests("Steps", traces);
    blocks.extend(remarks(Tone::Warning.on("Properties that are false, by test.step"), violations));
    ModelDocument::new(traces.program, blocks, vec![Tone::Plain.on(extent(traces) + ".")], Vec::new())
}

pub(crate) fn mutation(view: &MutationView<'_>, suite: &Traces<'_>, seed: u64, lists_all: bool) -> ModelDocument {
    let mut blocks = tests("Tests", suite);
    blocks.extend(MutantLayout::new(view, lists_all).blocks(None));
    let mut outcome = sentences::score(view.score);
    outcome.push(Tone::Plain.on(format!(" {}. The mutants are drawn from seed {seed}.", extent(suite))));
    let figures = Breakdown::of_score(view.score).parts.into_iter().map(|part| Figure { tone: Tone::Plain, ..part });
    ModelDocument::new(suite.program, blocks, outcome, figures.collect())
}

fn extent(traces: &Traces<'_>) -> String {
    sentences::extent(traces.runs.len(), Some(traces.steps().count()))
}

/// A table with a row for each step, and then the start values that any tests give to uninitialised state.
fn tests(title: &str, traces: &Traces<'_>) -> Vec<Block> {
    let names =
        traces.steps().map(|(test, step)| Tone::Strong.on(if step == 0 { traces.name(test) } else { String::new() }));
    let numbers = traces.steps().map(|(_, step)| (step + 1).to_string());
    let mut columns = vec![Column::new("test", names).numeric(), Column::plain("step", numbers).numeric()];
    columns.extend(traces.program.0.inputs.iter().chain(&traces.shown).map(|id| variable_column(traces, *id)));

    let mut starts = Vec::new();
    for (test, run) in traces.runs.iter().enumerate().filter(|(_, run)| !run.test.start.is_empty()) {
        let values =
            run.test.start().map(|(variable, value)| format!("`{} = {}`", variable.name(), variable.spell(value)));
        starts.push(Remark::new(traces.name(test), values.collect::<Vec<_>>().join(", ")));
    }
    table(title, columns).into_iter().chain(remarks(Tone::Strong.on("Start values, by test"), starts)).collect()
}

fn variable_column(traces: &Traces<'_>, id: VarId) -> Column {
    let machine = &*traces.program.0;
    let variable = machine.model.variable(id);
    let cells = traces.steps().map(|(test, step)| match traces.value(test, step, id).1 {
        Value::Bool(value) => truth(Some(value)).to_string(),
        value => variable.spell(value),
    });
    let group = if machine.inputs.contains(&id) {
        "inputs"
    } else if machine.outputs.contains(&id) {
        "outputs"
    } else {
        "observed"
    };
    let column = Column::plain(variable.name(), cells).under(group);
    if matches!(variable.ty(), Type::Bool | Type::Enum(_)) { column } else { column.numeric() }
}
