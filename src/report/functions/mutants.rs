//! The section on a C function's mutants.

use serde::Serialize;

use super::{json, page, totals};
use crate::analysis::c::{FunctionMutant, FunctionMutation};
use crate::analysis::faults::{MutantStatus, Score};
use crate::explain::{Premise, Reason};
use crate::ir::mutation::FaultClass;
use crate::report::document::{Block, Column, Document, Tone};
use crate::report::json::to_bytes;
use crate::report::sheet::{listed_mutants, score_sentence, score_table, table};
use crate::report::{Report, Section, Subject, Totals};
use crate::support::error::Error;

#[derive(Serialize)]
struct Mutated<'a, F, K> {
    #[serde(flatten)]
    function: F,
    score: Score,
    mutants: Vec<Listed<'a, K>>,
}

#[derive(Serialize)]
struct Listed<'a, K> {
    decision: &'a str,
    line: usize,
    class: &'static str,
    text: &'a str,
    condition: Option<usize>,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    tests: Option<[usize; 1]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    killer: Option<K>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    rests_on: &'a [Premise],
    #[serde(skip_serializing_if = "Option::is_none")]
    because: Option<&'a Reason>,
}

impl Report {
    /// The section on one function's mutants. CSV has the suite.
    ///
    /// # Errors
    ///
    /// As for [`c_analysis`](Self::c_analysis).
    pub fn c_mutation(&self, mutation: &FunctionMutation) -> Result<Section, Error> {
        let (analysis, score) = (mutation.analysis(), mutation.score());
        let json = || {
            let killers: Vec<_> = mutation.mutants().map(FunctionMutant::killer).collect();
            let mutants = mutation.mutants().zip(&killers).map(|(it, killer)| Listed {
                decision: it.site().decision().name(),
                line: it.site().span().start().0,
                class: it.class().name(),
                text: it.text(),
                condition: it.mutant.condition(),
                status: it.status().name(),
                tests: it.killed_by().map(|test| [test]),
                killer: killer.as_ref().map(json::test),
                rests_on: it.premises(),
                because: it.reason(),
            });
            to_bytes(&Mutated {
                function: json::function(analysis, &self.justifications),
                score,
                mutants: mutants.collect(),
            })
        };
        let bytes = self.c_section(analysis, json, || document(mutation, self.all_mutants))?;
        Ok(self.section(Subject::Mutants, bytes, Totals { score: Some(score), ..totals(analysis) }))
    }
}

fn document(mutation: &FunctionMutation, lists_all: bool) -> Document {
    let (tests, mut blocks) = (mutation.analysis().tests(), page::tests(mutation.analysis().tests()));
    let scores = FaultClass::ALL.iter().map(|class| (class.name(), mutation.score_of(*class)));
    blocks.extend(score_table(&scores.filter(|(_, score)| score.total() > 0).collect::<Vec<_>>()));
    let list = |title: &str, status, heading: &str, detail: &dyn Fn(&FunctionMutant<'_>) -> String| -> Option<Block> {
        let all = mutation.mutants().filter(|it| it.status() == status).collect();
        let (title, all) = listed_mutants(title, all, |it| it.class(), lists_all);
        let column = |heading, cell: &dyn Fn(&FunctionMutant<'_>) -> String| {
            Column::new(heading, all.iter().map(|it| Tone::Plain.on(cell(it))))
        };
        let mut columns = vec![
            column("line", &|it| it.site().span().start().0.to_string()).numeric(),
            column("class", &|it| it.class().to_string()),
            column("mutant", &|it| it.text().to_owned()),
        ];
        columns.extend(Some(column(heading, detail)).filter(|it| it.cells.iter().any(|cell| !cell.text.is_empty())));
        table(title, columns)
    };
    let killer = |it: &FunctionMutant<'_>| {
        let marks = |test: crate::analysis::c::TestCall| {
            page::listed(&test).replace('`', "") + if test.is_marked() { " *" } else { "" }
        };
        it.killer().map(marks).unwrap_or_default()
    };
    let premises =
        |it: &FunctionMutant<'_>| it.premises().iter().map(ToString::to_string).collect::<Vec<_>>().join("; ");
    let by = |it: &FunctionMutant<'_>| it.killed_by().map(|test| page::number(test, tests)).unwrap_or_default();
    blocks.extend(list("Killed", MutantStatus::Killed, "by test", &by).filter(|_| lists_all));
    blocks.extend(list("Alive", MutantStatus::Alive, "would be killed by", &killer));
    blocks.extend(list("Equivalent", MutantStatus::Equivalent, "rests on", &premises));
    blocks.extend(list("Unknown", MutantStatus::Unknown, "why", &|it| {
        it.reason().map(Reason::to_string).unwrap_or_default()
    }));
    let mut outcome = score_sentence(mutation.score());
    outcome.push(Tone::Plain.on(page::suite(mutation.analysis())));
    page::document(mutation.analysis(), blocks, outcome)
}
