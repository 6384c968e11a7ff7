//! Every command refuses what is too large. `tests/all/limits` has the limits themselves.

use crate::cli::{run, run_on};

const COMMANDS: [&[&str]; 7] = [
    &["analyze"],
    &["pairs"],
    &["mutate"],
    &["simplify"],
    &["equiv", "a", "a"],
    &["export", "--to", "dot"],
    &["measure", "--tests", "unread.csv"],
];

#[test]
fn every_command_refuses_deep_and_binary_input_in_a_few_lines() {
    for command in COMMANDS {
        for (input, words) in [("!".repeat(70_000) + "a", "50000 operators"), ("a\0b".to_owned(), "not a text file")] {
            let message = run_on(input, &[command, &["-f", "-"]].concat()).refusal();
            assert!(message.contains(words) && message.len() < 1_000, "{command:?}: {message}");
        }
    }
}

#[cfg(unix)]
#[test]
fn a_file_that_never_ends_is_refused() {
    assert!(run(&["analyze", "-f", "/dev/zero"]).refusal().contains("/dev/zero is larger than 64 MiB"));
}

#[test]
fn any_number_of_jobs_gives_the_same_report() {
    let analyze = |jobs| run_on("a && b\n".repeat(300), &["analyze", "-f", "-", "-j", jobs]).success();
    assert_eq!(analyze("1000000"), analyze("1"));
}
