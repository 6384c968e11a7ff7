//! The report on a program's mutants.

use serde::Serialize;

use super::json;
use super::steps::{self, Steps};
use crate::analysis::faults::{MutantStatus, Score};
use crate::analysis::program::{ProgramMutant, ProgramMutation};
use crate::explain::{Premise, Reason};
use crate::report::document::{Figure, Tone, abridged};
use crate::report::sheet::{remarks, score_kinds, score_sentence, score_table};
use crate::report::{Format, Report};
use crate::support::error::Error;

/// A longer name or expression is cut in the middle.
const LONGEST: usize = 100;

#[derive(Serialize)]
struct Results<'m, T> {
    seed: u64,
    tests: Vec<T>,
    mutants: Vec<Mutant<'m, T>>,
    score: Score,
}

#[derive(Serialize)]
struct Mutant<'m, T> {
    class: &'static str,
    line: usize,
    variable: &'m str,
    original: &'m str,
    text: &'m str,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    tests: Option<[usize; 1]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    steps: Option<[usize; 1]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    killer: Option<T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    because: Option<Reason>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    rests_on: &'m [Premise],
}

impl Report {
    /// The score, and the mutants that are alive or undecided; with [`all_mutants`](Self::all_mutants), the others too.
    /// JSON always has all of them, and CSV only the tests.
    ///
    /// # Errors
    ///
    /// The format is SARIF or test code.
    pub fn program_mutation(&self, mutation: &ProgramMutation) -> Result<String, Error> {
        let (program, mutants) = (mutation.program(), mutation.mutants());
        let tests = Steps::new(program, mutation.tests(), &self.options)?;
        match self.format {
            Format::Json => return self.mutation_json(mutation, &tests),
            Format::Csv => return Ok(steps::csv(&tests, None)),
            _ => {}
        }
        let classes = mutants.chunk_by(|one, other| one.class() == other.class());
        let scores: Vec<_> =
            classes.map(|it| (it[0].class().name(), it.iter().map(ProgramMutant::status).collect())).collect();
        let mut blocks = tests.blocks("Tests");
        blocks.extend(score_table(&scores));
        let lists = [
            (MutantStatus::Alive, Tone::Warning.on("Alive")),
            (MutantStatus::Unknown, Tone::Warning.on("Unknown")),
            (MutantStatus::Equivalent, Tone::Strong.on("Equivalent")),
            (MutantStatus::Killed, Tone::Strong.on("Killed")),
        ];
        for (status, title) in lists.into_iter().take(if self.all_mutants { 4 } else { 2 }) {
            let item = |it: &ProgramMutant| {
                let [variable, original, text] =
                    [it.variable(), it.original(), it.text()].map(|it| abridged(it, LONGEST));
                let killed =
                    it.killed_by().zip(it.killed_at()).map(|(test, step)| format!(", at {}", tests.place(test, step)));
                let shortfall = it.shortfall().map(|shortfall| format!("; {shortfall}"));
                let premises =
                    (!it.premises().is_empty()).then(|| format!(". This rests on {}", Premise::list(it.premises())));
                let detail = killed.or(shortfall).or(premises).unwrap_or_default();
                (
                    format!("line {}", it.line()),
                    format!("{} in `{variable}`: `{original}` becomes `{text}`{detail}", it.class()),
                )
            };
            blocks.extend(remarks(title, mutants.iter().filter(|it| it.status() == status).map(item)));
        }
        let mut premises: Vec<Premise> = Vec::new();
        for premise in mutants.iter().flat_map(ProgramMutant::premises) {
            if premises.iter().all(|it| it.name() != premise.name()) {
                premises.push(premise.clone());
            }
        }
        let premises = (!premises.is_empty()).then(|| (String::new(), Premise::list(&premises)));
        blocks.extend(remarks(Tone::Strong.on("Equivalence may rest on"), premises));
        let mut outcome = score_sentence(mutation.score());
        outcome.push(Tone::Plain.on(format!(
            " {}. The mutants are drawn from seed {}.",
            tests.extent(),
            mutation.seed()
        )));
        let figures = score_kinds(mutation.score()).map(|(value, word, _)| Figure {
            value,
            label: word.to_owned(),
            tone: Tone::Plain,
        });
        self.page(program, blocks, outcome, &figures)
    }

    fn mutation_json(&self, mutation: &ProgramMutation, tests: &Steps<'_>) -> Result<String, Error> {
        let killers: Vec<_> = mutation.mutants().iter().filter_map(ProgramMutant::killer).cloned().collect();
        let killers = Steps::new(mutation.program(), &killers, &self.options)?;
        let mut killers = json::tests(&killers).into_iter();
        let mutants = mutation.mutants().iter().map(|it| Mutant {
            class: it.class().name(),
            line: it.line(),
            variable: it.variable(),
            original: it.original(),
            text: it.text(),
            status: it.status().name(),
            tests: it.killed_by().map(|test| [test]),
            steps: it.killed_at().map(|step| [step]),
            killer: it.killer().and_then(|_| killers.next()),
            because: it.shortfall().map(Reason::ran_out),
            rests_on: it.premises(),
        });
        let (seed, score, mutants) = (mutation.seed(), mutation.score(), mutants.collect());
        let results = Results { seed, tests: json::tests(tests), mutants, score };
        Ok(self.json(mutation.program(), results, None))
    }
}
