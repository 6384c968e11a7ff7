//! The reports on a Lustre model. A model fills a report alone, so each method returns the whole text.

use crate::analysis::decision::Options;
use crate::analysis::program::{ProgramAnalysis, ProgramMutant, ProgramMutation, Study};
use crate::analysis::view::{AnalysisView, MutationView};
use crate::ir::program::{Program, Sequence};
use crate::report::content::traces::Traces;
use crate::report::format::Format;
use crate::report::frame::{Backend, Report};
use crate::report::layout::model::ModelDocument;
use crate::report::settings::Settings;
use crate::report::totals::Totals;
use crate::report::{csv, json, layout};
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
        let view = AnalysisView::of_model(analysis);
        let tests = self.traces(program, analysis.tests())?;
        let added = analysis.add().map(|added| self.traces(program, added).map(Traces::added)).transpose()?;
        match self.backend {
            Backend::Json => {
                let results = json::model::analysis(&view, &tests, added.as_ref(), &self.justifications);
                Ok(json::model::report(program, results, &self.model_settings(program), Some(&Totals::of_view(&view))))
            }
            Backend::Csv(_) => Ok(csv::model::tests(&tests, added.as_ref())),
            _ => self
                .render_model(program, &layout::model::analysis(&view, &tests, added.as_ref(), &self.justifications)),
        }
    }

    /// The values that some tests give, and the properties that they break.
    ///
    /// # Errors
    ///
    /// A test is not valid, or the format is SARIF or test code.
    pub fn simulation(&self, program: &Program, tests: &[Sequence]) -> Result<String, Error> {
        let traces = self.traces(program, tests)?;
        match self.backend {
            Backend::Json => {
                Ok(json::model::report(program, json::model::simulation(&traces), &self.model_settings(program), None))
            }
            Backend::Csv(_) => Ok(csv::model::tests(&traces, None)),
            _ => self.render_model(program, &layout::model::simulation(&traces)),
        }
    }

    /// The score, and the mutants that are alive or undecided; with [`all_mutants`](Self::all_mutants), the others too.
    /// JSON always has all of them, and CSV only the tests.
    ///
    /// # Errors
    ///
    /// The format is SARIF or test code.
    pub fn program_mutation(&self, mutation: &ProgramMutation) -> Result<String, Error> {
        let program = mutation.program();
        let view = MutationView::of_model(mutation);
        let tests = self.traces(program, mutation.tests())?;
        match self.backend {
            Backend::Json => {
                let killers: Vec<_> = mutation.mutants().iter().filter_map(ProgramMutant::killer).cloned().collect();
                let killers = self.traces(program, &killers)?;
                let results = json::model::mutation(mutation, &view, &tests, &killers);
                Ok(json::model::report(program, results, &self.model_settings(program), None))
            }
            Backend::Csv(_) => Ok(csv::model::tests(&tests, None)),
            _ => self.render_model(program, &layout::model::mutation(&view, &tests, mutation.seed(), self.all_mutants)),
        }
    }

    /// The tables of a study. HTML adds box plots, and JSON has each suite's figures.
    ///
    /// # Errors
    ///
    /// The format is CSV, SARIF or test code.
    pub fn study(&self, study: &Study) -> Result<String, Error> {
        let program = &study.program;
        match self.backend {
            Backend::Json => {
                Ok(json::model::report(program, json::study::results(study), &self.model_settings(program), None))
            }
            _ => self.render_model(program, &layout::study::study(study)),
        }
    }

    fn traces<'p>(&self, program: &'p Program, tests: &[Sequence]) -> Result<Traces<'p>, Error> {
        Traces::new(program, tests, &self.options)
    }

    fn model_settings(&self, program: &Program) -> Settings {
        Settings::of_model(&self.options, &program.0.model)
    }

    fn render_model(&self, program: &Program, laid_out: &ModelDocument) -> Result<String, Error> {
        let Backend::Document(renderer) = self.backend else {
            return Err(self.format.refusal("this report on a model"));
        };
        // In text, the closing sentence has just given the same figures.
        let figures = if self.format == Format::Text { &[] } else { &laid_out.figures[..] };
        let footer = renderer.footer(figures, &self.model_settings(program));
        Ok([renderer.header(), &renderer.section(&laid_out.document), &footer].concat())
    }
}
