//! Keeps `-o` from replacing an input.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::failure::Failure;

/// Every file that this run has read, and every file that a database or a coverage report among those names.
static INPUTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Records some inputs.
pub fn protect(paths: impl IntoIterator<Item = impl Into<PathBuf>>) {
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner).extend(paths.into_iter().map(Into::into));
}

/// Fails if the path leads to one of the inputs so far.
pub fn check(output: &Path) -> Result<(), Failure> {
    let Ok(target) = fs::canonicalize(output) else { return Ok(()) };
    let inputs = INPUTS.lock().unwrap_or_else(PoisonError::into_inner);
    if target.is_file() && inputs.iter().any(|input| fs::canonicalize(input).is_ok_and(|input| input == target)) {
        return Err(Failure::new(format!("the output would overwrite the input {}", output.display())));
    }
    Ok(())
}
