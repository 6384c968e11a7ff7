//! The text report.

use insta::assert_snapshot;

use crate::cli::{BRAKE, run, run_on};

#[test]
fn file_with_declarations() {
    assert_snapshot!(run_on(BRAKE, &["analyze", "-f", "-"]).success());
}

#[test]
fn values_as_a_c_programmer_writes_them() {
    let pasted = ["p != NULL && p->len > 3", "(flags & READY) && n < LIMIT", "c >= '0' && c <= '9'"];
    assert_snapshot!(run(&[&["analyze"], &pasted[..]].concat()).success());
}

#[test]
fn several_criteria_with_an_alternative() {
    let criteria = "unique-cause,ror,decision";
    assert_snapshot!(run(&["analyze", "-c", criteria, "--alternatives", "1", "x > 10 && a || b"]).success());
}

#[test]
fn conditions_that_are_letters_keep_their_names() {
    assert_snapshot!(
        run(&["analyze", "-c", "unique-cause", "--strict", "B && A || B && C", "B > 0 && D"])
            .stdout
            .replace(env!("CARGO_PKG_VERSION"), "VERSION")
    );
}

#[test]
fn listed_pairs() {
    assert_snapshot!(run(&["pairs", "-c", "unique-cause", "--strict", "--limit", "2", "x > 1 && (b || c)"]).success());
}

#[test]
fn truth_table() {
    assert_snapshot!(run(&["pairs", "-c", "unique-cause", "--strict", "--table", "(A && B) || !C"]).success());
}

#[test]
fn a_long_truth_table_is_left_out_with_a_remark() {
    let text = run(&["pairs", "--strict", "--table", "a && b && c && d && e && f && g && h && i"]).success();
    assert!(text.contains("512 attainable vectors. A truth table is shown only up to 256."), "{text}");
}

#[test]
fn many_conditions_fit_a_terminal() {
    for comparison in ["", " > 3"] {
        let conditions: Vec<String> = (0..76).map(|number| format!("level_{number}{comparison}")).collect();
        let text = run(&["analyze", "-c", "unique-cause", &conditions.join(" && ")]).success();
        assert!(text.contains("77 tests, proved smallest"));
        assert!(text.lines().all(|line| line.len() <= 120), "{text}");
        assert_eq!(text.contains("level_75 = 4"), !comparison.is_empty());
    }
}

#[test]
fn wide_characters_are_aligned() {
    let text = run(&["analyze", "速度 > 3 && ready"]).success();
    let columns = |line: &str| line.chars().map(|c| if c.is_ascii() { 1 } else { 2 }).sum::<usize>();
    let table = text.lines().skip_while(|line| *line != "Tests").skip(1).take_while(|line| !line.is_empty());
    let last_rules: Vec<usize> = table.map(|line| columns(&line[..line.rfind('|').unwrap()])).collect();
    assert_eq!(last_rules, [last_rules[0]; 5], "{text}");
}

#[test]
fn colour_only_adds_escapes() {
    let plain = run(&["analyze", "x > 10 && x > 5"]).success();
    let coloured = run(&["analyze", "--color", "always", "x > 10 && x > 5"]).stdout;
    assert!(!plain.contains('\x1b') && coloured.contains("\x1b[31m"));
    let stripped: String = format!("m{coloured}").split('\x1b').map(|part| part.split_once('m').unwrap().1).collect();
    assert_eq!(stripped.replace(env!("CARGO_PKG_VERSION"), "VERSION"), plain);
}
