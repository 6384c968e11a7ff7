//! `mcdc export`.

mod c;
mod model;

use std::io::Write;

use clap::{Args, ValueEnum};
use mcdc::faults::Faults;
use mcdc::report::{Format, Report};
use mcdc::{Decision, Options, Status};

use crate::Outcome;
use crate::batch::Batch;
use crate::failure::{self, Failure};
use crate::flags::{Question, SuiteChoice};
use crate::input::Input;
use crate::output::{Destination, Output};

const EXAMPLES: &str = "\
Examples:
  mcdc export --to dot 'a && (b || c)' -o bdd.dot
  mcdc export --to c -f brake.mcdc -o brake_test.c
  mcdc export --to rust --complete -f brake.mcdc -o brake_test.rs
  mcdc export --to c -f brake.c -o driver.c
  mcdc export --to smtlib -f brake.mcdc -o brake.smt2
  mcdc export --to lustre -f alarm.lus --inline --traps";

/// Write the BDD for Graphviz, the suite as test code, the verdicts for an SMT solver, or a model for a model checker
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Export {
    /// What to write
    #[arg(long, value_name = "LANGUAGE")]
    to: Language,
    /// Give a Lustre model a trap property for each obligation; SMV always has them
    #[arg(long)]
    traps: bool,
    /// Write the suites that also kill every mutant, as `mutate --complete` finds them
    #[arg(long)]
    complete: bool,
    #[command(flatten)]
    pub input: Input,
    #[command(flatten)]
    question: Question,
    #[command(flatten)]
    suite: SuiteChoice,
    #[command(flatten)]
    batch: Batch,
    #[command(flatten)]
    destination: Destination,
}

#[derive(Clone, Copy, ValueEnum)]
enum Language {
    /// Each decision's BDD, for Graphviz
    Dot,
    /// A C program that runs the suites; for C files, one that calls their functions
    C,
    /// Rust tests that run the suites
    Rust,
    /// Each obligation as an SMT-LIB query with its expected answer
    Smtlib,
    /// A model as one Lustre node
    Lustre,
    /// A model for NuSMV, with a trap property for each obligation
    Smv,
}

impl Export {
    pub fn run(self) -> Result<Outcome, Failure> {
        if self.traps && !matches!(self.to, Language::Lustre | Language::Smv) {
            return Err(Failure::new("--traps goes with `--to lustre`".to_owned()));
        }
        if self.complete && !matches!(self.to, Language::C | Language::Rust) {
            return Err(Failure::new("--complete goes with `--to c` or `--to rust`".to_owned()));
        }
        if self.input.is_model() && matches!(self.to, Language::Lustre | Language::Smv) {
            return self.model();
        }
        if self.input.is_c() && matches!(self.to, Language::C) {
            return self.driver();
        }
        let (source, decisions) = self.input.load(self.question.counting(), &self.question.effort, &self.batch)?;
        self.question.admit(&decisions)?;
        failure::print_notes(&decisions);
        let options = self.suite.apply(self.question.options());
        let report = |format| Report::new(format, &decisions, &options).source(&source);
        let mut output = self.destination.open()?;
        let outcome = match self.to {
            Language::Dot => self.diagrams(&decisions, &options, &mut output),
            Language::C => self.suites(&report(Format::C), &decisions, &options, &mut output),
            Language::Rust => self.suites(&report(Format::Rust), &decisions, &options, &mut output),
            Language::Smtlib => self.queries(&decisions, &options, &mut output),
            Language::Lustre | Language::Smv => Err(Failure::new(
                "only a model can be written in that language; give one with `-f model.lus`".to_owned(),
            )),
        }?;
        output.commit()?;
        Ok(outcome)
    }

    /// A diagram that outgrows its budget is left out, and the others stand.
    fn diagrams(&self, decisions: &[Decision], options: &Options, output: &mut Output) -> Result<Outcome, Failure> {
        let mut outcome = Outcome::Done;
        let draw = |decision: &Decision| {
            let dot = decision.diagram(options).map(|diagram| diagram.to_dot());
            Ok(dot.map_err(|shortfall| format!("`{}` is not drawn: {shortfall}", decision.name())))
        };
        self.batch.run(decisions, draw, |dot| match dot {
            Ok(dot) => Ok(output.write_all(dot.as_bytes())?),
            Err(message) => {
                failure::complain(&message, []);
                outcome = Outcome::Unknown;
                Ok(())
            }
        })?;
        Ok(outcome)
    }

    fn queries(&self, decisions: &[Decision], options: &Options, output: &mut Output) -> Result<Outcome, Failure> {
        let mut outcome = Outcome::Done;
        let work = |decision: &Decision| {
            let analysis = decision.analyze(options);
            Ok((analysis.to_smtlib(), analysis.obligations().iter().any(|it| it.status() == Status::Unknown)))
        };
        self.batch.run(decisions, work, |(script, has_unknown)| {
            if has_unknown {
                outcome = Outcome::Unknown;
            }
            Ok(output.write_all(script.as_bytes())?)
        })?;
        Ok(outcome)
    }

    fn suites(
        &self,
        report: &Report,
        decisions: &[Decision],
        options: &Options,
        output: &mut Output,
    ) -> Result<Outcome, Failure> {
        let mut writer = report.writer(output);
        let work = |decision: &Decision| match self.complete {
            true => Ok(report.mutation(&decision.mutate(&Faults::new().complete(true), options)?)?),
            false => Ok(report.analysis(&decision.analyze(options))?),
        };
        self.batch.run(decisions, work, |section| Ok(writer.push(&section)?))?;
        Ok(Outcome::of(&writer.finish()?))
    }
}
