//! Reading the files that arguments name. `-` is standard input.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::failure::Failure;
use crate::overwrite;
use crate::support::limits::SOURCE_BYTES;
use crate::support::text::decode;

/// What messages call an input.
pub fn name_of(path: &Path) -> Cow<'_, str> {
    if is_standard_stream(path) { "<stdin>".into() } else { path.to_string_lossy() }
}

pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Fails if more than one of the inputs is standard input.
pub fn refuse_shared_stream<'p>(files: impl IntoIterator<Item = &'p PathBuf>) -> Result<(), Failure> {
    if files.into_iter().filter(|path| is_standard_stream(path)).count() > 1 {
        return Err(Failure::new("only one input can be `-`, which is standard input".to_owned()));
    }
    Ok(())
}

/// Opens an input, and keeps `-o` from replacing it.
pub fn open(path: &Path) -> Result<Box<dyn Read>, Failure> {
    if is_standard_stream(path) {
        // The shell may have redirected a file to standard input.
        overwrite::protect(["/dev/stdin"]);
        return Ok(Box::new(io::stdin().lock()));
    }
    overwrite::protect([path]);
    Ok(Box::new(File::open(path).map_err(|error| unreadable(path, &error))?))
}

pub fn unreadable(path: &Path, error: &io::Error) -> Failure {
    Failure::new(format!("cannot read {}: {error}", name_of(path)))
}

/// A stream may never end, so this stops at the limit.
pub fn read_bytes(path: &Path, limit: usize) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    open(path)?.take(limit as u64 + 1).read_to_end(&mut bytes).map_err(|error| unreadable(path, &error))?;
    if bytes.len() > limit {
        return Err(Failure::new(format!("{} is larger than {} MiB", name_of(path), limit >> 20)));
    }
    Ok(bytes)
}

pub fn read_text(path: &Path) -> Result<String, Failure> {
    read_text_up_to(path, SOURCE_BYTES)
}

pub fn read_text_up_to(path: &Path, limit: usize) -> Result<String, Failure> {
    let (name, bytes) = (name_of(path), read_bytes(path, limit)?);
    let text = decode(&bytes);
    if text.contains('\0') {
        let help = "save it as UTF-8, Windows-1252, or UTF-16 with a byte-order mark";
        return Err(Failure::new(format!("{name} is not a text file: it has NUL bytes")).help(help));
    }
    Ok(text.into_owned())
}
