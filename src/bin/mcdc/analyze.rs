//! `mcdc analyze`.

use std::collections::HashMap;

use clap::{Args, ValueEnum};
use mcdc::c::{Function, FunctionAnalysis};
use mcdc::measure::{Coverage, Justifications};
use mcdc::{Obligation, Options, Premise, Status};

use crate::Outcome;
use crate::accept::{self, Accept};
use crate::batch::Batch;
use crate::failure::{self, Failure, MOST_NAMED};
use crate::flags::{Question, SuiteChoice};
use crate::input::Input;
use crate::model;
use crate::output::{Output, Presentation};

const EXAMPLES: &str = "\
Examples:
  mcdc analyze 'a && (b || c)'
  mcdc analyze --var 'x: u8' --criterion masking,boundary 'x > 10 && ready'
  mcdc analyze -f brake.mcdc --deny infeasible -o report.html
  mcdc analyze -f brake.c --function select_mode
  mcdc analyze -f alarm.lus --criterion observable -o tests.csv";

/// Find a smallest suite, and prove which obligations no test can meet
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Analyze {
    #[command(flatten)]
    pub input: Input,
    #[command(flatten)]
    question: Question,
    #[command(flatten)]
    suite: SuiteChoice,
    /// Also list up to this many other smallest suites
    #[arg(long, value_name = "N", default_value_t = 0)]
    alternatives: usize,
    /// Exit with status 1 if there is such an obligation; separate several by commas
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    deny: Vec<Denial>,
    #[command(flatten)]
    accept: Accept,
    #[command(flatten)]
    batch: Batch,
    #[command(flatten)]
    presentation: Presentation,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Denial {
    /// One that is infeasible
    Infeasible,
    /// One whose proof of infeasibility rests on an inferred type
    Inferred,
}

impl Analyze {
    pub fn run(self) -> Result<Outcome, Failure> {
        if self.input.is_c() {
            return self.run_c();
        }
        if self.input.is_model() {
            return self.run_model();
        }
        let (source, decisions) = self.input.load(self.question.counting(), &self.question.effort, &self.batch)?;
        self.question.admit(&decisions)?;
        let options = self.suite.apply(self.question.options()).alternatives(self.alternatives);
        let justifications = self.accept.load()?;
        let report = self.presentation.report(&source, &decisions, &options).accept(justifications.clone());
        let (mut output, mut gates) = (self.open()?, self.gates());
        let denials: Vec<Denial> = gates.iter().map(|gate| gate.denial).collect();

        let (mut writer, mut obligations) = (report.writer(&mut output), Vec::new());
        self.batch.run(
            &decisions,
            |decision| {
                let analysis = decision.analyze(&options);
                let offences = |it: &Denial| {
                    it.offences(decision.location(), decision.name(), analysis.obligations(), &justifications)
                };
                let offences: Vec<_> = denials.iter().map(offences).collect();
                let reviewed = self.accept.file().map(|_| analysis.obligations().to_vec());
                Ok((report.analysis(&analysis)?, offences, reviewed))
            },
            |(section, offences, reviewed)| {
                obligations.extend(reviewed.into_iter().flatten());
                gates.iter_mut().zip(offences).for_each(|(gate, offences)| gate.record(offences));
                Ok(writer.push(&section)?)
            },
        )?;
        let totals = writer.finish()?;
        output.commit()?;

        accept::report_stale(&justifications, &obligations);
        let excused =
            obligations.iter().filter(|it| it.status() == Status::Unknown && justifications.get(it).is_some());
        let verdicts = if excused.count() == totals.unknown() { Outcome::Done } else { Outcome::of(&totals) };
        Ok(pass(gates, verdicts))
    }

    fn run_c(self) -> Result<Outcome, Failure> {
        if self.alternatives > 0 {
            return Err(Failure::new("--alternatives does not apply to C files".to_owned()));
        }
        let ((code, functions), options) = (self.input.load_c(&self.batch)?, self.suite.apply(self.question.options()));
        let (justifications, mut output, mut gates) =
            (self.justifications_of(&functions, &options)?, self.open()?, self.gates());
        let report = self.presentation.c_report(&code, &options).accept(justifications.clone());
        let (mut writer, mut reviewed, mut is_settled) = (report.writer(&mut output), Vec::new(), true);
        let analyze = |function: &Function| {
            let analysis = function.analyze(&options)?;
            Ok((report.c_analysis(&analysis)?, analysis))
        };
        self.batch.run(&functions, analyze, |(section, analysis)| {
            for it in analysis.decisions() {
                let (decision, obligations) = (it.site().decision(), it.obligations());
                for gate in &mut gates {
                    gate.record(gate.denial.offences(
                        decision.location(),
                        decision.name(),
                        obligations,
                        &justifications,
                    ));
                }
            }
            is_settled &=
                analysis.obligations().all(|it| it.status() != Status::Unknown || justifications.get(it).is_some());
            reviewed.extend(analysis.obligations().filter(|_| self.accept.file().is_some()).cloned());
            if analysis.decisions().is_empty() { Ok(()) } else { Ok(writer.push(&section)?) }
        })?;
        writer.finish()?;
        output.commit()?;
        accept::report_stale(&justifications, &reviewed);
        let outcome = pass(gates, code.outcome(if is_settled { Outcome::Done } else { Outcome::Unknown }));
        code.require_all().map(|()| outcome)
    }

    /// Functions of one name can have the same ids. They are analysed first, to see which entries are ambiguous.
    fn justifications_of(&self, functions: &[Function], options: &Options) -> Result<Justifications, Failure> {
        let justifications = self.accept.load()?;
        let mut counts = HashMap::<&str, usize>::new();
        for function in functions.iter().filter(|_| self.accept.file().is_some()) {
            *counts.entry(function.name()).or_default() += 1;
        }
        let namesakes = functions.iter().filter(|it| counts.get(it.name()).is_some_and(|count| *count > 1));
        let analyses = namesakes.map(|it| it.analyze(options)).collect::<Result<Vec<_>, _>>()?;
        Ok(justifications.within(analyses.iter().flat_map(FunctionAnalysis::obligations)))
    }

    fn run_model(self) -> Result<Outcome, Failure> {
        if self.alternatives > 0 {
            return Err(Failure::new("--alternatives does not apply to a model".to_owned()));
        }
        let (program, options) = self.input.load_model(self.suite.apply(self.question.options()))?;
        let (justifications, output, mut gates) = (self.accept.load()?, self.open()?, self.gates());
        let analysis = model::with_progress(&options, "obligations", |options| program.analyze(options))?;
        output.print(
            &self.presentation.program_report(&options).accept(justifications.clone()).program_analysis(&analysis)?,
        )?;
        for decision in analysis.decisions() {
            let (place, obligations) = (Some((program.file(), decision.line())), decision.obligations());
            gates
                .iter_mut()
                .for_each(|it| it.record(it.denial.offences(place, decision.name(), obligations, &justifications)));
        }
        accept::report_stale(&justifications, analysis.obligations());
        Ok(pass(
            gates,
            if Coverage::new(analysis.obligations(), &justifications).unknown() > 0 {
                Outcome::Unknown
            } else {
                Outcome::Done
            },
        ))
    }

    fn open(&self) -> Result<Output, Failure> {
        Ok(self.presentation.open()?.outlive_reader(!self.deny.is_empty()))
    }

    fn gates(&self) -> Vec<Gate> {
        let denials = Denial::value_variants().iter().filter(|denial| self.deny.contains(denial));
        denials.map(|&denial| Gate { denial, count: 0, named: Vec::new() }).collect()
    }
}

/// The outcome is that of the verdicts, unless a gate has caught something.
fn pass(mut gates: Vec<Gate>, verdicts: Outcome) -> Outcome {
    gates.retain(|gate| gate.count > 0);
    let outcome = if gates.is_empty() { verdicts } else { Outcome::CheckFailed };
    gates.into_iter().for_each(Gate::explain);
    outcome
}

impl Denial {
    fn forbids(self, obligation: &Obligation) -> bool {
        let premises = obligation.reason().map_or(&[][..], |reason| reason.premises());
        obligation.status() == Status::Infeasible
            && (self == Self::Infeasible || premises.iter().any(|it| matches!(it, Premise::InferredType(_))))
    }

    /// One line for each obligation that this forbids.
    fn offences(
        self,
        location: Option<(&str, usize)>,
        name: &str,
        obligations: &[Obligation],
        justifications: &Justifications,
    ) -> Vec<String> {
        let place = || location.map(|(file, line)| format!("{file}:{line}: ")).unwrap_or_default();
        let offences = obligations.iter().filter(|it| self.forbids(it) && justifications.get(it).is_none());
        offences.filter_map(|it| Some(format!("{}{}: {} [{}]", place(), name, it.reason()?, it.id()))).collect()
    }
}

/// What one `--deny` has caught.
struct Gate {
    denial: Denial,
    count: usize,
    named: Vec<String>,
}

impl Gate {
    fn record(&mut self, offences: Vec<String>) {
        self.count += offences.len();
        self.named.extend(offences.into_iter().take(MOST_NAMED - self.named.len()));
    }

    fn explain(self) {
        let Self { denial, count, named } = self;
        let subject = if count == 1 { "1 obligation is".to_owned() } else { format!("{count} obligations are") };
        let message = match denial {
            Denial::Infeasible => format!("--deny infeasible: {subject} infeasible"),
            Denial::Inferred => {
                format!("--deny inferred: {subject} infeasible on an inferred type; declare it with `var` or --var")
            }
        };
        failure::complain(&message, failure::first(named.into_iter(), count));
    }
}
