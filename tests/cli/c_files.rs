//! Flags on C files that come from a compilation database.

use std::fs;

use serde_json::json;

use crate::shell;

const SOURCE: &str = "int is_high(char c) { return c < 0 || c > 100; }\n";

fn project() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let database = json!([{"directory": folder.path(), "file": "high.c", "command": "cc -funsigned-char -c high.c"}]);
    fs::write(folder.path().join("db.json"), database.to_string()).unwrap();
    fs::write(folder.path().join("high.c"), SOURCE).unwrap();
    folder
}

#[test]
fn a_sign_of_char_that_is_given_outranks_the_compilers() {
    let folder = project();
    for (flag, infeasible) in [("", 1), ("--char unsigned", 1), ("--char signed", 0)] {
        let report = shell(folder.path(), &format!("mcdc analyze --compile-commands db.json --format json {flag}"));
        assert_eq!(report.json()["totals"]["infeasible"], infeasible, "{flag}");
    }
}

#[test]
fn a_driver_does_not_replace_a_source() {
    let folder = project();
    let run = shell(folder.path(), "mcdc export --to c --compile-commands db.json -o high.c");
    assert!(run.refusal().contains("would overwrite the input"));
    assert_eq!(fs::read_to_string(folder.path().join("high.c")).unwrap(), SOURCE);
}

#[test]
fn a_driver_can_have_the_complete_suite() {
    let folder = project();
    let calls = |flag| {
        let driver = shell(folder.path(), &format!("mcdc export --to c --compile-commands db.json {flag}")).success();
        driver.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap()
    };
    let mutation = shell(folder.path(), "mcdc mutate --compile-commands db.json --complete --format json").json();
    assert_eq!(mutation["totals"]["tests"], calls("--complete"));
    assert!(calls("--complete") > calls(""));
}
