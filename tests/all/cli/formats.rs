//! CSV, Markdown, HTML and DOT, and that users' text stays text in each.

use insta::assert_snapshot;

use crate::cli::{BRAKE, run, run_on};

/// A call whose argument means something in every output format.
const AWKWARD: &str = "f(\"<b>&lt; | ` *x* \\\" \x1b[2J \u{202e}\") && c != '`'";

#[test]
fn csv_of_tests() {
    assert_snapshot!(run_on(BRAKE, &["analyze", "-f", "-", "--format", "csv"]).success());
}

#[test]
fn csv_of_pairs() {
    assert_snapshot!(run(&["pairs", "--format", "csv", "-c", "unique-cause", "x > 10 && (x > 5 || b)"]).success());
}

#[test]
fn csv_defuses_formulas_but_not_numbers() {
    let tests = run(&["analyze", "--format", "csv", "--floats", "all", "var f: f32; x == -7 && f < -1e300"]).success();
    assert!(tests.contains(",-7,'-inf,true"), "{tests}");
    let pairs = run(&["pairs", "--format", "csv", "-x > 3"]).success();
    assert!(pairs.contains(",'-x > 3,"), "{pairs}");
}

#[test]
fn markdown() {
    assert_snapshot!(run_on(BRAKE, &["analyze", "-f", "-", "--format", "markdown"]).success());
}

#[test]
fn markdown_keeps_text_in_its_cell() {
    assert_snapshot!(run(&["analyze", "--format", "markdown", AWKWARD]).success());
}

#[test]
fn html_is_one_page_with_verdicts_and_a_drawing() {
    let page = run_on(BRAKE, &["analyze", "-f", "-", "--format", "html"]).success();
    assert!(page.starts_with("<!DOCTYPE html>") && page.ends_with("</html>\n"));
    assert_eq!(page.matches("<svg").count(), 2);
    assert!(page.contains(r#"<span class="infeasible">B</span>"#));
    for outside in ["src=", "href=", "url(", "@import", "<script"] {
        assert!(!page.contains(outside), "{outside}");
    }
}

#[test]
fn html_leaves_out_a_large_drawing() {
    let conditions: Vec<String> = (0..30).map(|number| format!("v{number}")).collect();
    let page = run(&["analyze", "--format", "html", &conditions.join(" || ")]).success();
    assert!(!page.contains("<svg") && page.contains("too large to draw"));
}

#[test]
fn html_escapes_text() {
    for command in ["analyze", "pairs"] {
        let page = run(&[command, "--format", "html", AWKWARD]).success();
        assert!(!page.contains("<b>&") && page.contains("&#60;b&#62;&#38;lt;"), "{page}");
    }
}

#[test]
fn dot() {
    assert_snapshot!(run(&["export", "--to", "dot", "(a && x > 1) || (a && c)", AWKWARD, "a || !a"]).success());
}

#[test]
fn no_output_moves_the_cursor_or_reorders_text() {
    let reports = ["text", "csv", "markdown", "html"].map(|format| ["analyze", "--format", format]);
    for flags in reports.into_iter().chain(["dot", "c", "rust"].map(|language| ["export", "--to", language])) {
        let output = run(&[&flags[..], &[AWKWARD]].concat()).success();
        assert!(output.contains("u{1b}[2J") && !output.contains(['\x1b', '\u{202e}']), "{output}");
    }
}
