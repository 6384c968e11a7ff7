//! `mcdc analyze`.

use clap::{Args, ValueEnum};
use mcdc::{Analysis, Obligation, Premise, Status};

use crate::Outcome;
use crate::batch::Batch;
use crate::failure::{self, Failure};
use crate::flags::{Question, SuiteChoice};
use crate::input::Input;
use crate::output::Presentation;

const EXAMPLES: &str = "\
Examples:
  mcdc analyze 'a && (b || c)'
  mcdc analyze --var 'x: u8' --criterion masking,boundary 'x > 10 && ready'
  mcdc analyze -f brake.mcdc --deny infeasible -o report.html";

/// A failed gate names this many of the obligations at fault.
const MOST_NAMED: usize = 10;

/// Find a smallest suite, and prove which obligations no test can meet
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Analyze {
    #[command(flatten)]
    input: Input,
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
        let (source, decisions) = self.input.load(self.question.counting())?;
        let options = self.suite.apply(self.question.options()).alternatives(self.alternatives);
        let report = self.presentation.report(&source, &decisions, &options);
        let mut output = self.presentation.destination.open(self.input.files())?.outlive_reader(!self.deny.is_empty());
        let denials = Denial::value_variants().iter().filter(|denial| self.deny.contains(denial));
        let mut gates: Vec<Gate> = denials.map(|&denial| Gate { denial, count: 0, named: Vec::new() }).collect();
        let denials: Vec<Denial> = gates.iter().map(|gate| gate.denial).collect();

        let mut writer = report.writer(&mut output);
        self.batch.run(
            &decisions,
            |decision| {
                let analysis = decision.analyze(&options);
                let offences: Vec<_> = denials.iter().map(|denial| denial.offences(&analysis)).collect();
                Ok((report.analysis(&analysis)?, offences))
            },
            |(section, offences)| {
                gates.iter_mut().zip(offences).for_each(|(gate, offences)| gate.record(offences));
                Ok(writer.push(&section)?)
            },
        )?;
        let totals = writer.finish()?;
        output.commit()?;

        gates.retain(|gate| gate.count > 0);
        let outcome = if gates.is_empty() { Outcome::of(&totals) } else { Outcome::CheckFailed };
        gates.into_iter().for_each(Gate::explain);
        Ok(outcome)
    }
}

impl Denial {
    fn forbids(self, obligation: &Obligation) -> bool {
        let premises = obligation.reason().map_or(&[][..], |reason| reason.premises());
        obligation.status() == Status::Infeasible
            && (self == Self::Infeasible || premises.iter().any(|it| matches!(it, Premise::InferredType(_))))
    }

    /// One line for each obligation that this forbids.
    fn offences(self, analysis: &Analysis) -> Vec<String> {
        let decision = analysis.decision();
        let place = || decision.location().map(|(file, line)| format!("{file}:{line}: ")).unwrap_or_default();
        let reasons = analysis.obligations().iter().filter(|it| self.forbids(it)).filter_map(Obligation::reason);
        reasons.map(|reason| format!("{}{}: {reason}", place(), decision.name())).collect()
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
        let Self { denial, count, mut named } = self;
        if count > named.len() {
            named.push(format!("and {} more", count - named.len()));
        }
        let subject = if count == 1 { "1 obligation is".to_owned() } else { format!("{count} obligations are") };
        let message = match denial {
            Denial::Infeasible => format!("--deny infeasible: {subject} infeasible"),
            Denial::Inferred => {
                format!("--deny inferred: {subject} infeasible on an inferred type; declare it with `var` or --var")
            }
        };
        failure::complain(&message, named);
    }
}
