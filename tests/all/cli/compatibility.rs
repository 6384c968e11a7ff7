//! What `docs/compatibility.md` promises. The first release wrote or read the files in `tests/data/v1`; never edit them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::Value;

use crate::cli::json::validate;
use crate::cli::{Run, commands, finish, run};

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/v1")
}

fn run_there(line: &str) -> Run {
    finish(cargo_bin_cmd!("mcdc").args(line.split(' ')).args(["--format", "json"]).current_dir(folder()))
}

/// The path and the type of each field, and each id with its verdict. Which tests are chosen is left out.
fn promises(value: &Value, path: &str, all: &mut BTreeSet<String>) {
    match value {
        Value::Object(fields) => {
            if let (Some(id), Some(status)) = (value["id"].as_str(), value["status"].as_str()) {
                all.insert(format!("{id} is {status}"));
            }
            fields.iter().for_each(|(name, field)| promises(field, &format!("{path}.{name}"), all));
        }
        Value::Array(items) => items.iter().for_each(|item| promises(item, &format!("{path}[]"), all)),
        Value::Null => {}
        Value::Bool(_) => all.extend([format!("{path}: bool")]),
        Value::Number(_) => all.extend([format!("{path}: number")]),
        Value::String(_) => all.extend([format!("{path}: string")]),
    }
}

#[test]
fn each_run_keeps_its_status_its_fields_and_its_verdicts() {
    for case in include_str!("../../data/v1/runs.txt").lines() {
        let [name, status, line] = case.splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!("{case}") };
        let stored = fs::read_to_string(folder().join(format!("reports/{name}.json"))).unwrap();
        let (stored, run) = (serde_json::from_str(&stored).unwrap(), run_there(line));
        assert_eq!(run.status.to_string(), status, "{case}\n{}", run.stderr);
        let [then, now] = [stored, run.json()].map(|report| {
            assert_eq!(validate(&report), Ok(()), "{case}");
            let mut all = BTreeSet::new();
            promises(&report, "", &mut all);
            all
        });
        assert_eq!(then.difference(&now).collect::<Vec<_>>(), [""; 0], "{case}");
    }
}

#[test]
fn a_stored_report_is_still_a_complete_suite() {
    for line in
        ["-f pump.mcdc -c masking,boundary -t reports/analyze.json", "-f alarm.lus -t reports/analyze-model.json"]
    {
        run_there(&format!("measure --fail-under 100 {line}")).success();
    }
}

/// A line for each flag that a command's help shows, and for each of its values.
fn flags(command: &str) -> Vec<String> {
    let (help, mut all) = (run(&[command, "-h"]).success(), Vec::new());
    let mut flag = String::new();
    for line in help.lines().map(str::trim).take_while(|line| *line != "Examples:") {
        if line.starts_with(['-', '<', '[']) {
            flag = format!("{command} {}", line.split("  ").flat_map(|it| it.split(" <")).next().unwrap());
            all.push(flag.clone());
        }
        let values = line.split_once("[possible values: ").and_then(|(_, rest)| rest.split_once(']'));
        all.extend(values.iter().flat_map(|(values, _)| values.split(", ")).map(|value| format!("{flag} = {value}")));
    }
    all
}

#[test]
fn no_flag_is_lost() {
    let now: Vec<String> = commands().iter().flat_map(|command| flags(command)).collect();
    let lost = include_str!("../../data/v1/flags.txt").lines().filter(|flag| !now.iter().any(|it| it == flag));
    assert_eq!(lost.collect::<Vec<_>>(), [""; 0]);
}
