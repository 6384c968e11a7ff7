//! Reports on whole programs. Text, Markdown and HTML draw the same documents as for single decisions.

mod json;
mod mutants;
mod obligations;
mod steps;
mod study;

use serde::Serialize;

use self::steps::Steps;
use super::document::{Block, Document, Figure, Span, Tone, counted};
use super::settings::Settings;
use super::sheet::remarks;
use super::{Format, Report, Totals, html, markdown, text};
use crate::analysis::decision::Options;
use crate::analysis::program::ProgramAnalysis;
use crate::ir::program::{Program, Sequence};
use crate::support::error::Error;

impl Report {
    /// A report on a [`Program`]. Its tests show the values of the variables that the options observe.
    ///
    /// ```
    /// use mcdc::Options;
    /// use mcdc::program::Lustre;
    /// use mcdc::report::{Format, Report};
    ///
    /// let program = Lustre::new("n.lus", "node n(a, b: bool) returns (out: bool); let out = a and b; tel").parse()?;
    /// let options = Options::new();
    /// let csv = Report::of_program(Format::Csv, &options).program_analysis(&program.analyze(&options)?)?;
    /// assert!(csv.starts_with("test,step,a,b,out\n"));
    /// # Ok::<(), mcdc::Error>(())
    /// ```
    pub fn of_program(format: Format, options: &Options) -> Self {
        Self::new(format, &[], options)
    }

    /// The obligations and the suite, or the coverage of measured tests and those to add. CSV has only the tests.
    ///
    /// # Errors
    ///
    /// The format is SARIF or test code.
    pub fn program_analysis(&self, analysis: &ProgramAnalysis) -> Result<String, Error> {
        let program = analysis.program();
        let tests = Steps::new(program, analysis.tests(), &self.options)?;
        let add = analysis.add().map(|add| Steps::new(program, add, &self.options).map(Steps::added)).transpose()?;
        match self.format {
            Format::Json => {
                let results = json::analysis(analysis, &tests, add.as_ref(), &self.justifications);
                Ok(self.json(program, results, Some(obligations::totals(analysis))))
            }
            Format::Csv => Ok(steps::csv(&tests, add.as_ref())),
            _ => {
                let (blocks, outcome) = obligations::blocks(analysis, &tests, add.as_ref(), &self.justifications);
                self.page(program, blocks, outcome, &obligations::figures(analysis))
            }
        }
    }

    /// The values that some tests give, and the properties that they break.
    ///
    /// # Errors
    ///
    /// A test is not valid, or the format is SARIF or test code.
    pub fn simulation(&self, program: &Program, tests: &[Sequence]) -> Result<String, Error> {
        let steps = Steps::new(program, tests, &self.options)?;
        match self.format {
            Format::Json => Ok(self.json(program, json::simulation(&steps), None)),
            Format::Csv => Ok(steps::csv(&steps, None)),
            _ => {
                let broken = steps.runs.iter().enumerate().flat_map(|(test, run)| {
                    let steps = &steps;
                    run.violations().map(move |(name, step)| (steps.place(test, step), format!("`{name}`")))
                });
                let mut blocks = steps.blocks("Steps");
                blocks.extend(remarks(Tone::Warning.on("Properties that are false, by test.step"), broken));
                self.page(program, blocks, vec![Tone::Plain.on(steps.extent() + ".")], &[])
            }
        }
    }

    fn json(&self, program: &Program, results: impl Serialize, totals: Option<Totals>) -> String {
        use super::json::{footer, start, to_bytes};
        let start = start(&Settings::of_program(&self.options, &program.0.model));
        let end = totals.map_or_else(|| b"\n]}\n".to_vec(), |totals| footer(&totals));
        let parts = [&start[..], b",\"programs\":[\n", &to_bytes(&json::described(program, results)), &end];
        String::from_utf8(parts.concat()).expect("JSON is UTF-8")
    }

    fn page(
        &self,
        program: &Program,
        mut blocks: Vec<Block>,
        outcome: Vec<Span>,
        figures: &[Figure],
    ) -> Result<String, Error> {
        let (machine, settings) = (&*program.0, Settings::of_program(&self.options, &program.0.model));
        blocks.extend(remarks(Tone::Strong.on("Notes"), notes(program).map(|note| (String::new(), note))));
        let sizes = [
            (machine.inputs.len(), "input"),
            (machine.outputs.len(), "output"),
            (machine.decisions().len(), "decision"),
        ];
        let text = sizes.map(|(count, noun)| counted(count, noun)).join(", ");
        let (name, location) = (program.name().to_owned(), Some(program.file().to_owned()));
        let document = Document { name, location, formula: vec![Tone::Plain.on(&text)], text, blocks, outcome };
        Ok(match self.format {
            Format::Text => {
                text::section(&document, self.has_color()) + &text::footer(&[], &settings, self.has_color())
            }
            Format::Markdown => {
                [markdown::HEADER, &markdown::section(&document), &markdown::footer(figures, &settings)].concat()
            }
            Format::Html => [html::HEADER, &html::section(&document, None), &html::footer(figures, &settings)].concat(),
            _ => return Err(self.unsuitable("this")),
        })
    }
}

/// What a reader should know about how the model was read.
fn notes(program: &Program) -> impl Iterator<Item = String> {
    let reals = "a `real` is computed as an exact fraction, and shown rounded to `f64`";
    let main = program.0.model.other_main.as_ref().map(|other| {
        let name = program.name();
        format!(
            "`{name}` is taken for the main node, where JKind or Kind 2 would take `{other}`; mark one with `--%MAIN`"
        )
    });
    program.0.has_reals().then(|| reals.to_owned()).into_iter().chain(main)
}
