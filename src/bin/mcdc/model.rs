//! What the commands share when their input is a Lustre model.

use std::path::Path;
use std::sync::Arc;

use clap::Args;
use mcdc::Options;
use mcdc::program::{Experiment, Lustre, Program};
use mcdc::table::TestFile;

use crate::batch::{Batch, Progress};
use crate::failure::{self, Failure};
use crate::files::{self, name_of, read_text};
use crate::tally::Offences;

/// Which part of a model is meant.
#[derive(Args)]
#[command(next_help_heading = "Models")]
pub struct Selection {
    /// The node to work on [default: the one marked --%MAIN, else `main`, else the last]
    #[arg(long, value_name = "NODE")]
    main: Option<String>,
    /// The variables that tests check; separate several by commas [default: the outputs]
    #[arg(long, value_name = "VARIABLE", value_delimiter = ',')]
    observe: Vec<String>,
}

impl Selection {
    pub fn is_given(&self) -> bool {
        self.main.is_some() || !self.observe.is_empty()
    }

    pub fn observed(&self) -> &[String] {
        &self.observe
    }

    pub fn load(&self, path: &Path) -> Result<Program, Failure> {
        let lustre = Lustre::new(name_of(path), read_text(path)?);
        Ok(self.main.iter().fold(lustre, Lustre::main).parse()?)
    }

    pub fn apply(&self, options: Options) -> Options {
        if self.observe.is_empty() { options } else { options.observe(&self.observe) }
    }
}

/// The flags of commands that seed faults in a model.
#[derive(Args)]
#[command(next_help_heading = "Models")]
pub struct Seeding {
    /// Draw this many mutants of a model, and a fifth as many of each of Kandl's two classes [default: 250]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    mutants: Option<u32>,
}

impl Seeding {
    pub fn is_given(&self) -> bool {
        self.mutants.is_some()
    }

    pub fn experiment(&self, seed: Option<u64>, batch: &Batch) -> Experiment {
        let experiment = Experiment::new().seed(seed.unwrap_or(0)).threads(batch.threads());
        self.mutants.into_iter().fold(experiment, |experiment, count| experiment.mutants(count as usize))
    }
}

/// Shows a bar while `work` runs with options that report to it.
pub fn with_progress<T>(options: &Options, noun: &str, work: impl FnOnce(&Options) -> T) -> T {
    let progress = Arc::new(Progress::start(0, noun));
    // Results keep their options, which must not keep the bar on the screen.
    let listener = Arc::downgrade(&progress);
    work(&options.clone().progress(move |done, total| {
        if let Some(progress) = listener.upgrade() {
            progress.set(done, total);
        }
    }))
}

/// Reads a file of steps, and prints the notes on how it was read.
pub fn read_tests(program: &Program, path: &Path) -> Result<TestFile, Failure> {
    let name = name_of(path);
    let file = program.read_tests(&name, files::open(path)?)?;
    file.notes().iter().for_each(|note| failure::note(&format!("{name}: {note}")));
    Ok(file)
}

/// The values that the file expects and that the model does not give.
pub fn mismatches(file: &TestFile) -> Offences {
    let mut mismatches = Offences::default();
    for mismatch in file.mismatches() {
        mismatches.push(|| mismatch.clone());
    }
    mismatches
}
