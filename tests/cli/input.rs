//! Reading files and arguments, and the messages for bad ones.

use insta::assert_snapshot;

use crate::{json, run_on};

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = "# température\nvar vitesse_é: u8\nvitesse_é > 3 && ready\n";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{clean}").encode_utf16().flat_map(bytes).collect();
    let saved: [Vec<u8>; 5] = [
        format!("\u{feff}{clean}").into(),
        clean.replace('\n', "\r\n").into(),
        clean.chars().map(|c| u8::try_from(c).unwrap()).collect(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    let expected = run_on(clean, &["analyze", "-f", "-"]).success();
    assert!(expected.contains("vitesse_é: u8"));
    for bytes in saved {
        assert_eq!(run_on(bytes, &["analyze", "-f", "-"]).success(), expected);
    }
}

#[test]
fn declarations_serve_the_arguments() {
    let flags = ["analyze", "--format", "json", "-f", "-", "--var", "y: u8", "--assume", "-x < y", "-DN=1<<3", "x > N"];
    let report = run_on("var x: i8", &flags).json();
    let decision = &report["decisions"][0];
    assert_eq!(decision["assumptions"][0], "-x < y");
    assert_eq!([&decision["variables"][0]["type"], &decision["variables"][1]["type"]], ["i8", "u8"]);
    assert!(decision["tests"].as_array().unwrap().iter().any(|test| test["inputs"]["x"] == 9));
}

#[test]
fn an_expression_may_start_with_a_sign() {
    for text in ["-offset > 3", "-Delta == 1", "!a && b"] {
        assert_eq!(json(&["analyze", text])["decisions"][0]["text"], text);
    }
}

#[test]
fn errors_point_at_the_input() {
    let source = "var x: u8\nvar x: i8\ndecision a = 0 < x < 10\n\tdecision b = y = 1\n";
    assert_snapshot!(run_on(source, &["analyze", "-f", "-"]).refusal());
}

#[test]
fn a_long_line_is_trimmed_around_the_error() {
    let padding = "abc && ".repeat(2000);
    assert_snapshot!(run_on(format!("{padding}x = 1 && {padding}z"), &["analyze", "-f", "-"]).refusal());
}

#[test]
fn errors_do_not_pass_control_characters_on() {
    let message = run_on("a && \x1b[2J b", &["analyze", "--color", "always", "-f", "-"]).refusal();
    assert!(!message.contains("\x1b[2J") && message.contains("\u{fffd}[2J"), "{message}");
}

#[test]
fn unusable_inputs_are_named() {
    let cases: [(&[u8], &[&str], &str); 10] = [
        (b"\x7fELF\x02\0\0", &["analyze", "-f", "-"], "<stdin> is not a text file"),
        (b"", &["analyze", "-f", "-"], "no decision"),
        (b"", &["analyze", "-f", "missing.mcdc"], "cannot read missing.mcdc"),
        (b"", &["analyze", "brake.mcdc"], "write `-f brake.mcdc`"),
        (b"", &["analyze", "-f", "brake.C"], "`.C` means C++"),
        (b"", &["analyze", "a", "-o", "suite.c"], "`mcdc export` writes test code"),
        (b"", &["analyze"], "<EXPRESSION>"),
        (b"", &["analyze", "a", "--effort", "-1"], "expected a number above 0"),
        (b"", &["analyze", "a", "--preset", "gcc", "--strict"], "cannot be used with"),
        (b"", &["pairs", "a", "--criterion", "ror"], "pairs need exactly one of"),
    ];
    for (stdin, arguments, expected) in cases {
        let message = run_on(stdin, arguments).refusal();
        assert!(message.contains(expected), "{message}");
    }
}
