//! `--tests`: the rows of a file, run on decisions.

use std::path::Path;
use std::sync::Mutex;

use mcdc::Origin;
use mcdc::measure::{Measurement, Recorder, Row};

use crate::batch::Batch;
use crate::failure::{self, Failure, first};
use crate::files::{self, name_of};

pub fn read(path: &Path, recorders: &mut [Recorder<'_>]) -> Result<(), Failure> {
    let name = name_of(path);
    let notes = mcdc::table::read_tests(&name, files::open(path)?, recorders);
    notes?.iter().for_each(|note| failure::note(&format!("{name}: {note}")));
    let variables = recorders.iter().flat_map(|recorder| recorder.decision().variables());
    let mut macros: Vec<&str> = variables.filter(|it| it.origin() == Origin::Macro).map(|it| it.name()).collect();
    macros.sort_unstable();
    macros.dedup();
    if !macros.is_empty() {
        let names = macros.join(", ");
        failure::warn(&format!("the rows are run with stand-in values for {names}; give the real ones with -D"));
    }
    Ok(())
}

/// Hands the measurements to `consume` in the recorders' order.
pub fn finish(
    recorders: Vec<Recorder<'_>>,
    batch: &Batch,
    mut consume: impl FnMut(Measurement) -> Result<(), Failure>,
) -> Result<(), Failure> {
    // The batch lends each item to one thread, which has to take it.
    let recorders: Vec<_> = recorders.into_iter().map(|recorder| Mutex::new(Some(recorder))).collect();
    let finish =
        |slot: &Mutex<Option<Recorder<'_>>>| Ok(slot.lock().ok().and_then(|mut it| it.take()).map(Recorder::finish));
    batch.run(&recorders, finish, |measurement| measurement.map_or(Ok(()), &mut consume))
}

/// Whether every row has the outcome that the file expects. It complains of those that do not.
pub fn check_outcomes(path: &Path, measurements: &[Measurement]) -> bool {
    let mismatches = || measurements.iter().flat_map(|each| each.mismatches().map(move |row| (each, row)));
    let count = mismatches().count();
    if count > 0 {
        let message = format!("{count} {} not as expected", if count == 1 { "outcome is" } else { "outcomes are" });
        failure::complain(&message, first(mismatches().map(|(each, row)| mismatch(path, each, row)), count));
    }
    count == 0
}

fn mismatch(path: &Path, measurement: &Measurement, row: Row<'_>) -> String {
    let (file, line) = (name_of(path), row.line().unwrap_or_default());
    let name = row.name().map(|name| format!(" (test {name})")).unwrap_or_default();
    let (decision, outcome) = (measurement.decision().name(), row.outcome());
    format!("{file}, row {line}{name}: expected {}, but `{decision}` is {outcome}", !outcome)
}
