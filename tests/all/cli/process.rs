//! Exit statuses, output files, pipes and threads.

use std::fs;
use std::process::{Command, Stdio};

use insta::assert_snapshot;

use crate::cli::{run, run_on};

/// With the stand-ins, no `n` is equal to both.
const UNKNOWN: &str = "n == FIRST && n == SECOND";

fn many_decisions() -> String {
    (0..400).map(|bound| format!("x > {bound} && (x > 200 || b)\n")).collect()
}

#[test]
fn a_failed_check_outranks_an_unknown() {
    let status = |arguments: &[&str]| run(arguments).status;
    assert_eq!(status(&["analyze", "x > 10 && x > 5"]), 0);
    assert_eq!(status(&["analyze", "--deny", "infeasible,inferred", "x > 10 && b"]), 0);
    assert_eq!(status(&["analyze", "--deny", "inferred", "--var", "x: u8", "x > 10 && x > 5"]), 0);
    assert_eq!(status(&["analyze", "--deny", "inferred", "x > 10 && x > 5"]), 1);
    assert_eq!(status(&["analyze", "--deny", "infeasible", UNKNOWN]), 3);
    assert_eq!(status(&["analyze", "--deny", "infeasible", UNKNOWN, "x > 10 && x > 5"]), 1);
    assert_eq!(status(&["pairs", UNKNOWN]), 3);
}

#[test]
fn one_note_names_the_flag_that_may_settle_an_unknown() {
    let hard = "x * y == 1000003 && x > 1 && y > 1";
    let cases: [(&[&str], &str); 7] = [
        (&["analyze", UNKNOWN, UNKNOWN], "define macros with -D"),
        (&["analyze", hard, "--effort", "1e-6"], "raise --effort"),
        (&["analyze", hard, "--timeout", "1e-9"], "raise --timeout"),
        (&["mutate", hard, "--effort", "1e-6"], "raise --effort"),
        (&["pairs", UNKNOWN], "define macros with -D"),
        (&["equiv", hard, "false", "--effort", "1e-6"], "raise --effort"),
        (&["export", "--to", "smtlib", UNKNOWN], "define macros with -D"),
    ];
    for (arguments, advice) in cases {
        let run = run(arguments);
        assert_eq!((run.status, run.stderr.matches(advice).count()), (3, 1), "{arguments:?}: {}", run.stderr);
    }
    assert!(!run(&["analyze", UNKNOWN]).stderr.contains("--effort"));
}

#[test]
fn a_failed_check_says_why() {
    let failed = run_on("var y: u8\nx > 10 && x > 5\ny >= 0", &["analyze", "-f", "-", "--deny", "inferred,infeasible"]);
    assert!(failed.stdout.contains("Totals"));
    assert_snapshot!(failed.stderr);
}

#[test]
fn any_number_of_threads_gives_the_same_bytes() {
    for format in ["json", "text"] {
        let with = |jobs| run_on(many_decisions(), &["analyze", "-f", "-", "--format", format, "-j", jobs]).success();
        assert_eq!(with("1"), with("3"));
    }
}

#[test]
fn a_closed_pipe_is_quiet_and_passes_no_check() {
    let source = many_decisions();
    for (flags, status) in [(&[][..], 0), (&["--deny", "infeasible"], 1)] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mcdc"));
        command.args(["analyze", &source]).args(flags).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr.is_empty()), (Some(status), status == 0));
    }
}

#[test]
fn an_output_file_is_written_whole_or_not_at_all() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("report.json");
    let name = path.to_str().unwrap();
    assert_eq!(run(&["analyze", "a && b", "-o", name]).success(), "");
    let written = fs::read_to_string(&path).unwrap();
    assert_eq!(written, run(&["analyze", "a && b", "--format", "json"]).stdout);

    // The first decision is written before the second is refused.
    let too_wide = "var x: u64; x * x * x > 5";
    run(&["export", "--to", "c", "--arithmetic", "exact", "a", too_wide, "-o", name]).refusal();
    assert_eq!(fs::read_to_string(&path).unwrap(), written);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn an_input_is_not_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("input.mcdc");
    fs::write(&path, "a && b").unwrap();
    let name = path.to_str().unwrap();
    assert!(run(&["analyze", "-f", name, "-o", name]).refusal().contains("would overwrite the input"));
    assert_eq!(fs::read_to_string(&path).unwrap(), "a && b");
}
