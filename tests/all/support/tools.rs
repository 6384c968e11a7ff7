//! The outside programs that some tests need, and the settings for longer runs.

use std::env;
use std::ffi::OsString;
use std::io::Write;
use std::process::Command;

/// The program that `variable` names, or else `default` on the `PATH`. Without it the test is skipped, which is an
/// error if the variable or `MCDC_REQUIRE_TOOLS` is set.
pub fn find(variable: &str, default: &str) -> Option<OsString> {
    let named = env::var_os(variable);
    let is_required = named.is_some() || env::var_os("MCDC_REQUIRE_TOOLS").is_some();
    let program = named.unwrap_or_else(|| default.into());
    if Command::new(&program).arg("--version").output().is_ok_and(|output| output.status.success()) {
        return Some(program);
    }
    let missing = format!("cannot run {program:?}: install {default}, or set {variable} to its path");
    assert!(!is_required, "{missing}");
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    #[expect(clippy::explicit_write, reason = "the test harness hides what `eprintln!` writes in a test that passes")]
    writeln!(std::io::stderr(), "SKIPPED {test}: {missing}").unwrap();
    None
}

/// The seeds of the random cases: `count` from 0, unless `MCDC_CASES` or `MCDC_SEED` say otherwise.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    let setting = |name| env::var(name).ok().map(|text| text.parse().unwrap_or_else(|_| panic!("{name} is no number")));
    let first = setting("MCDC_SEED").unwrap_or(0);
    first..first + setting("MCDC_CASES").unwrap_or(count)
}

/// A new directory, which is removed when dropped.
pub fn scratch() -> tempfile::TempDir {
    tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap()
}
