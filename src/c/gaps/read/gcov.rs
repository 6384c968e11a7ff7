//! `gcov --json-format --conditions`.

use std::path::Path;

use hashbrown::HashMap;
use serde::Deserialize;

use super::{Detail, Fault, FunctionRecords, Record, malformed, parse, unknown_version};
use crate::c::gaps::Tool;
use crate::c::gaps::files::Files;

/// gcc measures no decision with more.
const MOST_CONDITIONS: usize = 64;

#[derive(Deserialize)]
struct Document {
    current_working_directory: Option<String>,
    files: Vec<File>,
}

#[derive(Deserialize)]
struct File {
    file: String,
    #[serde(default)]
    functions: Vec<Extent>,
    lines: Vec<Line>,
}

#[derive(Deserialize)]
struct Extent {
    name: String,
    start_line: usize,
    end_line: usize,
    end_column: u32,
}

#[derive(Deserialize)]
struct Line {
    line_number: usize,
    function_name: Option<String>,
    #[serde(default)]
    conditions: Vec<Conditions>,
}

#[derive(Deserialize)]
struct Conditions {
    count: usize,
    covered: usize,
    not_covered_true: Vec<usize>,
    not_covered_false: Vec<usize>,
}

pub(super) fn functions(
    text: &str,
    version: &str,
    folder: &Path,
    files: &mut Files,
) -> Result<Vec<FunctionRecords>, Fault> {
    // Version 1 is older than condition coverage, which a later check says.
    if !matches!(version, "1" | "2") {
        return Err(unknown_version(Tool::Gcov, version, "version 2 is known, which gcc 14 to 16 write"));
    }
    let document: Document = parse(text, Tool::Gcov)?;
    let compiled_in = document.current_working_directory.map(|it| folder.join(it));
    let folders: Vec<_> = compiled_in.into_iter().chain([folder.to_owned()]).collect();
    let unit = document.files.iter().find(|it| it.file.ends_with(".c")).map(|it| files.add(&it.file, &folders));
    let mut functions = Vec::new();
    for File { file: name, functions: extents, lines } in document.files {
        let (file, mut positions) = (files.add(&name, &folders), HashMap::new());
        let function =
            |name: &str, end| FunctionRecords { name: name.to_owned(), file, unit, end, records: Vec::new() };
        for it in &extents {
            positions.insert(it.name.clone(), functions.len());
            functions.push(function(&it.name, Some((it.end_line, it.end_column as usize + 1))));
        }
        for Line { line_number: line, function_name, conditions } in lines {
            let around = || extents.iter().find(|it| (it.start_line..=it.end_line).contains(&line));
            let owner = function_name.or_else(|| around().map(|it| it.name.clone())).unwrap_or_default();
            for conditions in conditions {
                let why = || format!("the conditions at {name}:{line} do not add up");
                let detail = Detail::Conditions(flags(&conditions).ok_or_else(|| malformed(Tool::Gcov, &why()))?);
                let at = *positions.entry_ref(&owner).or_insert_with(|| {
                    functions.push(function(&owner, None));
                    functions.len() - 1
                });
                functions[at].records.push(Record { line, column: None, detail });
            }
        }
    }
    Ok(functions)
}

fn flags(it: &Conditions) -> Option<Vec<[bool; 2]>> {
    let mut flags =
        vec![[true; 2]; Some(it.count / 2).filter(|half| *half <= MOST_CONDITIONS && 2 * half == it.count)?];
    for (value, open) in [&it.not_covered_false, &it.not_covered_true].into_iter().enumerate() {
        for at in open {
            flags.get_mut(*at)?[value] = false;
        }
    }
    (flags.as_flattened().iter().filter(|flag| **flag).count() == it.covered).then_some(flags)
}
