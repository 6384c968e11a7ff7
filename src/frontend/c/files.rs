//! Reading and naming the files that a C build mentions.

use std::path::{Path, PathBuf};

use crate::support::limits;

/// Reads a regular file of limited size. A build can name anything, such as a pipe that never ends.
pub(crate) fn read(path: &Path) -> std::io::Result<Vec<u8>> {
    let metadata = std::fs::metadata(path)?;
    if !metadata.is_file() || metadata.len() > limits::SOURCE_BYTES as u64 {
        return Err(std::io::Error::other(format!(
            "it is not a regular file of at most {} MiB",
            limits::SOURCE_BYTES >> 20
        )));
    }
    std::fs::read(path)
}

/// The one spelling of a file's path. It is relative to the current folder, if the file lies in that.
pub(crate) fn normal(path: &Path) -> PathBuf {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let here = Path::new(".").canonicalize().ok();
    here.and_then(|here| path.strip_prefix(here).ok()).unwrap_or(&path).to_owned()
}
