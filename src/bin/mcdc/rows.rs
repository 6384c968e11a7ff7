//! `--tests`: runs the user's tests, one for each row of a file, on decisions.

use std::path::Path;
use std::sync::Mutex;

use mcdc::measure::{Measurement, Recorder};
use mcdc::{Decision, Options, Origin};

use crate::failure::{self, Failure};
use crate::files::{self, name_of};
use crate::tally::Offences;

/// A decision that has been run on all the rows. The pool only lends its items, so the lock lets a worker take the
/// recorder.
pub struct RecordedRows<'d>(Mutex<Option<Recorder<'d>>>);

impl RecordedRows<'_> {
    /// Works out the coverage and the tests to add. It can be called only once.
    pub fn measure(&self) -> Measurement {
        let recorder = self.0.lock().ok().and_then(|mut recorder| recorder.take());
        recorder.expect("the pool works on each item once").finish()
    }
}

/// Runs each row of the file on each decision.
pub fn record<'d>(path: &Path, decisions: &'d [Decision], options: &Options) -> Result<Vec<RecordedRows<'d>>, Failure> {
    let name = name_of(path);
    let mut recorders: Vec<Recorder<'d>> = decisions.iter().map(|decision| decision.measure(options)).collect();
    for note in mcdc::table::read_tests(&name, files::open(path)?, &mut recorders)? {
        failure::note(&format!("{name}: {note}"));
    }
    let variables = decisions.iter().flat_map(Decision::variables);
    let mut macros: Vec<&str> = variables.filter(|it| it.origin() == Origin::Macro).map(|it| it.name()).collect();
    macros.sort_unstable();
    macros.dedup();
    if !macros.is_empty() {
        let names = macros.join(", ");
        failure::warn(&format!("the rows are run with stand-in values for {names}; give the real ones with -D"));
    }
    Ok(recorders.into_iter().map(|recorder| RecordedRows(Mutex::new(Some(recorder)))).collect())
}

/// The rows whose outcome is not the one that the file expects.
pub fn mismatches(path: &Path, measurement: &Measurement) -> Offences {
    let mut mismatches = Offences::default();
    for row in measurement.mismatches() {
        mismatches.push(|| {
            let place = format!("{}, row {}", name_of(path), row.line().unwrap_or_default());
            let name = row.name().map(|name| format!(" (test {name})")).unwrap_or_default();
            let decision = measurement.decision().name();
            format!("{place}{name}: expected {}, but `{decision}` is {}", !row.outcome(), row.outcome())
        });
    }
    mismatches
}
