//! The `mcdc` command.

mod accept;
mod analyze;
mod arguments;
mod batch;
mod c;
mod database;
mod equiv;
mod export;
mod failure;
mod files;
mod flags;
mod gaps;
mod guard;
mod input;
#[path = "../../support/limits.rs"]
#[allow(dead_code, reason = "the library applies the others")]
mod limits;
mod manual;
mod measure;
mod model;
mod mutate;
mod output;
mod pairs;
#[path = "../../support/pool.rs"]
mod pool;
mod rows;
mod simplify;
mod simulate;
mod study;
#[path = "../../support/text.rs"]
mod text;
mod threshold;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use mcdc::report::Totals;

use crate::failure::Failure;
use crate::input::Input;

/// A decision is many small allocations, which this serves faster than the system's allocator does.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const AFTER_HELP: &str = "\
Examples:
  mcdc analyze 'p != NULL && (p->len > 3 || force)'
  mcdc analyze brake.c

Exit status:
  0  done
  1  a requested check failed
  2  bad input or usage
  3  some verdict is unknown";

/// Exact MC/DC: independence pairs, infeasible obligations and smallest test suites.
#[derive(Parser)]
#[command(version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", help_heading = "Output")]
    color: clap::ColorChoice,
}

#[derive(Subcommand)]
enum Command {
    Analyze(analyze::Analyze),
    Measure(measure::Measure),
    Gaps(gaps::Gaps),
    Pairs(pairs::Pairs),
    Mutate(mutate::Mutate),
    Equiv(equiv::Equiv),
    Simplify(simplify::Simplify),
    Export(export::Export),
    Simulate(simulate::Simulate),
    Study(study::Study),
    Completions(manual::Completions),
    Man(manual::Man),
}

impl Command {
    /// The input of a command that takes any number of expressions and files.
    fn input(&mut self) -> Option<&mut Input> {
        match self {
            Self::Analyze(command) => Some(&mut command.input),
            Self::Measure(command) => Some(&mut command.input),
            Self::Pairs(command) => Some(&mut command.input),
            Self::Mutate(command) => Some(&mut command.input),
            Self::Simplify(command) => Some(&mut command.input),
            Self::Export(command) => Some(&mut command.input),
            _ => None,
        }
    }
}

/// How a command ended that had good input.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Done = 0,
    CheckFailed = 1,
    Unknown = 3,
}

impl Outcome {
    fn of(totals: &Totals) -> Self {
        if totals.unknown() + totals.score().unknown() > 0 { Self::Unknown } else { Self::Done }
    }
}

fn main() -> ExitCode {
    let mut cli = Cli::parse_from(arguments::complete(std::env::args_os()));
    cli.command.input().into_iter().for_each(Input::adopt_files);
    match cli.color {
        clap::ColorChoice::Auto => {}
        clap::ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        clap::ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
    }
    let result = match cli.command {
        Command::Analyze(command) => command.run(),
        Command::Measure(command) => command.run(),
        Command::Gaps(command) => command.run(),
        Command::Pairs(command) => command.run(),
        Command::Mutate(command) => command.run(),
        Command::Equiv(command) => command.run(),
        Command::Simplify(command) => command.run(),
        Command::Export(command) => command.run(),
        Command::Simulate(command) => command.run(),
        Command::Study(command) => command.run(),
        Command::Completions(command) => command.run(Cli::command()),
        Command::Man(command) => command.run(Cli::command()),
    };
    match result {
        Ok(outcome) => ExitCode::from(outcome as u8),
        Err(Failure::ClosedPipe) => ExitCode::SUCCESS,
        Err(failure) => {
            failure.print();
            ExitCode::from(2)
        }
    }
}
