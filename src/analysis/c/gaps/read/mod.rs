//! From the bytes of a report to its records, as the tool wrote them.

mod gcov;
mod llvm;

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

pub(super) use self::gcov::{Arc, Line};
pub(super) use self::llvm::{Branch, Mcdc};
use super::Tool;
use super::files::Files;
use crate::support::error::{Error, ErrorKind};
use crate::support::limits;
use crate::support::text::decode;

const HOW: &str = "give the output of `llvm-cov export`, or of `gcov --json-format --conditions`";

/// A line, and a column in bytes.
pub(super) type Position = (usize, usize);

/// One compiled copy of a function.
#[derive(Debug, Default)]
pub(super) struct FunctionRecords {
    pub name: String,
    pub file: usize,
    /// The C file that was compiled, if the report says.
    pub unit: Option<usize>,
    /// Its first line.
    pub start: usize,
    /// Just past its closing brace.
    pub end: Option<Position>,
    pub records: Vec<Record>,
    /// clang lists a function that is never called, but with nothing in it.
    pub has_counts: bool,
    /// The export was asked to leave its file out.
    pub is_left_out: bool,
    /// What LLVM says was not compiled: comments, and parts of an `#if`.
    pub skipped: Vec<(Position, Position)>,
    /// The lines that gcov says have code.
    pub lines: Vec<Line>,
}

#[derive(Debug)]
pub(super) struct Record {
    pub line: usize,
    pub column: Option<usize>,
    pub detail: Detail,
}

#[derive(Debug)]
pub(super) enum Detail {
    Mcdc(Mcdc),
    /// A branch outside any record. That is all that LLVM has of a `case`, or of a decision with one condition.
    Branch(Branch),
    /// For each of gcov's conditions, whether it is covered as false, and as true.
    Conditions(Vec<[bool; 2]>),
}

impl Record {
    pub(super) fn is_mcdc(&self) -> bool {
        !matches!(self.detail, Detail::Branch(_))
    }

    /// How many obligations the tool counts, and how many of them as covered.
    pub(super) fn tally(&self) -> (usize, usize) {
        let count = |flags: &[bool]| flags.iter().filter(|flag| **flag).count();
        match &self.detail {
            Detail::Mcdc(it) => (it.branches.len().max(count(&it.covered)), count(&it.covered)),
            Detail::Branch(_) => (0, 0),
            Detail::Conditions(flags) => (2 * flags.len(), count(flags.as_flattened())),
        }
    }
}

/// What is wrong with a report, as the rest of a sentence that starts with its name.
struct Fault(String, Option<&'static str>);

/// What tells the formats apart.
#[derive(Deserialize)]
struct Label {
    #[serde(rename = "type")]
    kind: Option<serde_json::Value>,
    version: Option<serde_json::Value>,
    format_version: Option<serde_json::Value>,
    gcc_version: Option<IgnoredAny>,
}

pub(super) fn report(
    path: &Path,
    bytes: &[u8],
    so_far: Option<Tool>,
    files: &mut Files,
    notes: &mut Vec<String>,
) -> Result<(Tool, Vec<FunctionRecords>), Error> {
    let read = unpack(bytes)
        .and_then(|bytes| documents(&decode(&bytes), path.parent().unwrap_or(Path::new("")), so_far, files, notes));
    read.map_err(|Fault(what, help)| Error::new(ErrorKind::Syntax, format!("{} {what}", path.display()), help))
}

fn unpack(bytes: &[u8]) -> Result<Cow<'_, [u8]>, Fault> {
    if !bytes.starts_with(&[0x1f, 0x8b]) {
        return Ok(bytes.into());
    }
    let mut plain = Vec::new();
    match MultiGzDecoder::new(bytes).take(limits::DATA_BYTES as u64 + 1).read_to_end(&mut plain) {
        Ok(size) if size > limits::DATA_BYTES => {
            Err(Fault(format!("unpacks to more than {} MiB", limits::DATA_BYTES >> 20), None))
        }
        Ok(_) => Ok(plain.into()),
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(truncated("in its gzip data")),
        Err(error) => Err(Fault(format!("has damaged gzip data: {error}"), Some("write the report again"))),
    }
}

fn truncated(place: &str) -> Fault {
    Fault(format!("is truncated: it ends {place}"), Some("write the report again, and let the tool finish"))
}

/// `gcov --stdout` writes one document after another.
fn documents(
    text: &str,
    folder: &Path,
    mut so_far: Option<Tool>,
    files: &mut Files,
    notes: &mut Vec<String>,
) -> Result<(Tool, Vec<FunctionRecords>), Fault> {
    match text.trim_start().chars().next() {
        Some('{') => {}
        Some(_) => return Err(Fault("is not a coverage report in JSON".to_owned(), Some(HOW))),
        None => return Err(Fault("is empty".to_owned(), Some(HOW))),
    }
    let (mut stream, mut start, mut functions) =
        (serde_json::Deserializer::from_str(text).into_iter::<Label>(), 0, Vec::new());
    while let Some(label) = stream.next() {
        let label = label.map_err(|error| match error.is_eof() {
            true => {
                truncated(&format!("in the middle of its JSON, at line {}, column {}", error.line(), error.column()))
            }
            false => Fault(format!("is not valid JSON: {error}"), Some(HOW)),
        })?;
        let document = &text[std::mem::replace(&mut start, stream.byte_offset())..stream.byte_offset()];
        let spelt = |it: serde_json::Value| it.as_str().map_or_else(|| it.to_string(), str::to_owned);
        let (tool, version) = match label {
            Label { kind: Some(kind), version, .. } if kind == "llvm.coverage.json.export" => (Tool::Llvm, version),
            Label { gcc_version: Some(_), format_version, .. } => (Tool::Gcov, format_version),
            _ => return Err(Fault("is JSON, but neither llvm-cov nor gcov wrote it".to_owned(), Some(HOW))),
        };
        if let Some(other) = so_far.replace(tool).filter(|other| *other != tool) {
            let what = format!("is from {}, but an earlier report is from {}", tool.name(), other.name());
            return Err(Fault(
                what,
                Some("the two have different rules, so give each tool's reports a run of their own"),
            ));
        }
        let version = version.map_or("none".to_owned(), spelt);
        functions.extend(match tool {
            Tool::Llvm => llvm::functions(document, &version, folder, files, notes)?,
            Tool::Gcov => gcov::functions(document, &version, folder, files)?,
        });
    }
    Ok((so_far.expect("the text starts with a document"), functions))
}

fn parse<T: DeserializeOwned>(document: &str, tool: Tool) -> Result<T, Fault> {
    serde_json::from_str(document).map_err(|error| malformed(tool, &error.to_string()))
}

fn malformed(tool: Tool, what: &str) -> Fault {
    Fault(format!("is not laid out as {} writes it: {what}", tool.name()), None)
}

fn unknown_version(tool: Tool, version: &str, known: &'static str) -> Fault {
    Fault(format!("has the unknown {} format version `{version}`", tool.name()), Some(known))
}
