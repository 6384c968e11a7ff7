//! What can be wrong with a coverage report. Each message is the rest of a sentence that starts with the report's name.

use serde::de::DeserializeOwned;

use crate::analysis::c::gaps::tool::Tool;
use crate::support::error::{Error, ErrorKind, RawDiagnostic};

pub(super) fn problem(message: impl Into<String>) -> RawDiagnostic {
    RawDiagnostic::new(ErrorKind::Syntax, message)
}

pub(super) fn malformed(tool: Tool, what: &str) -> RawDiagnostic {
    problem(format!("is not laid out as {} writes it: {what}", tool.name()))
}

pub(super) fn unknown_version(tool: Tool, version: &str, known: &str) -> RawDiagnostic {
    problem(format!("has the unknown {} format version `{version}`", tool.name())).help(known)
}

pub(super) fn truncated(place: &str) -> RawDiagnostic {
    problem(format!("is truncated: it ends {place}")).help("write the report again, and let the tool finish")
}

pub(super) fn parse<T: DeserializeOwned>(document: &str, tool: Tool) -> Result<T, Error> {
    Ok(serde_json::from_str(document).map_err(|error| malformed(tool, &error.to_string()))?)
}
