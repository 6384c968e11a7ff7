//! Exported tests compile without warnings, pass as they are, and fail when the code is wrong.

use std::fs;
use std::process::Command;

use insta::assert_snapshot;

use crate::cli::{BRAKE, run, run_on};

const VARIED: &str = r#"
enum Mode { Off, Standby, Active = 5 }
var mode: Mode
var a8, b8: i8
var u8a, u8b: u8
var u16a: u16
var a, b: i32
var u: u32
var big: i64
var huge: u64
var f: f32
var d: f64
let moving = a > 0 && armed
decision match = moving && mode != Off
decision int = type && (fn || self) && !register && expected && Some
decision always = true
p != NULL && p->len > 3 && p_len && buf[i] == '\\'
strcmp(s, "*/ ??/") == 0 || next() > 2 || next() > 2
(flags & READY) && n < LIMIT && n != EOF && n < sizeof(struct s)
(x => y) <=> (y ^ z) ? x : !z
(x & y) | !(a > 3)
x == (a > b)
u - 1 < 10 || u >= 0
a8 + b8 < -100 && a8 * b8 > 100
u8a - u8b > 200 || u16a * u16a == 1
-a8 == a8 && a8 != 0
abs(a8) < 0 || abs(a) > 7
a8 / b8 == -128 || a8 % b8 == 3
b != 0 && a / b > 3
(a8 << 2) < -8 || (u8a << u8b) == 128 || (a >> 3) == -2
(1 << u8a) > 1000 && ~u8b != 250
(int8_t)a == -1 && (uint16_t)a8 > 9
min(a, b) > 2 && max(a8, b8) < -3
(x ? a : b) + 1 > 5
big < -9223372036854775807 || huge > 0xFFFFFFFFFFFFFFFEu || big + 1 > 5000000000
f > 0.1 || f == -0.1f
fabs(d - 1.5) < 0.01 || (float)d * 3.5f > 100.0f
(int8_t)d == 127 || d != d
"#;

/// C converts here, exact arithmetic does not, and Rust's arithmetic refuses.
const MIXED: &str = "a < u || big < huge || huge + a < 0; u * u > 5000000000 && a8 + d > 0.5; x + y == 2";

fn sources() -> impl Iterator<Item = (String, Vec<&'static str>)> {
    let with_mixed = || format!("{VARIED}{MIXED}");
    let all = [
        (with_mixed(), "--floats all"),
        (with_mixed(), "--data-model int16 --inline"),
        (with_mixed(), "--arithmetic exact --strict"),
        (VARIED.to_owned(), "--arithmetic checked"),
        (VARIED.to_owned(), "--arithmetic wrapping --floats all"),
    ];
    all.into_iter().map(|(source, flags)| (source, flags.split(' ').collect()))
}

fn export(language: &str, source: &str, flags: &[&str]) -> String {
    let common = ["export", "--to", language, "-f", "-", "-c", "masking,boundary", "--effort", "0.1"];
    let exported = run_on(source, &[&common, flags].concat());
    assert!(matches!(exported.status, 0 | 3), "{flags:?}: {}", exported.stderr);
    exported.stdout
}

/// Whether the tests pass, with what they print. `None` if there is no compiler.
fn build_and_run(language: &str, code: &str) -> Option<(bool, String)> {
    let folder = tempfile::tempdir().unwrap();
    let (file, compiler, flags) = match language {
        "c" => ("suite.c", "cc", "-std=c99 -pedantic -Wall -Wextra -Werror -lm"),
        _ => ("suite.rs", "rustc", "--test --edition 2024 -D warnings"),
    };
    fs::write(folder.path().join(file), code).unwrap();
    let mut command = Command::new(compiler);
    let Ok(built) = command.current_dir(&folder).args([file, "-o", "suite"]).args(flags.split(' ')).output() else {
        assert!(std::env::var_os("MCDC_REQUIRE_TOOLS").is_none(), "{compiler} is not installed");
        eprintln!("skipped: {compiler} is not installed");
        return None;
    };
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let ran = Command::new(folder.path().join("suite")).output().unwrap();
    Some((ran.status.success(), String::from_utf8_lossy(&ran.stdout).into_owned()))
}

fn passes_under_every_arithmetic(language: &str) {
    for (source, flags) in sources() {
        let Some((passed, printed)) = build_and_run(language, &export(language, &source, &flags)) else { return };
        assert!(passed, "{flags:?}: {printed}");
    }
}

#[test]
fn c_passes_under_every_arithmetic() {
    passes_under_every_arithmetic("c");
}

#[test]
fn rust_passes_under_every_arithmetic() {
    passes_under_every_arithmetic("rust");
}

#[test]
fn a_slip_in_the_code_fails_a_test() {
    for language in ["c", "rust"] {
        let code = export(language, BRAKE, &[]).replace("speed > 120", "speed >= 120");
        let Some((passed, printed)) = build_and_run(language, &code) else { continue };
        assert!(!passed && printed.contains("brake"), "{printed}");
    }
}

#[test]
fn c_is_readable() {
    assert_snapshot!(run(&["export", "--to", "c", "p != NULL && p->len < LIMIT"]).success());
}

#[test]
fn rust_is_readable() {
    assert_snapshot!(run_on(BRAKE, &["export", "--to", "rust", "-f", "-"]).success());
}

#[test]
fn arithmetic_that_no_type_holds_is_refused() {
    let message = run(&["export", "--to", "rust", "--arithmetic", "exact", "var x: u64; x * x * x > 5"]).refusal();
    assert!(
        message.contains("cannot be written in Rust: its exact arithmetic may need more than 128 bits"),
        "{message}"
    );
}

#[test]
fn a_complete_suite_is_exported_whole() {
    let cases = |arguments: &[&str]| run(arguments).success().matches("// test ").count();
    let complete = crate::cli::json(&["mutate", "--complete", "x > 3 && ready"])["totals"]["tests"].clone();
    for language in ["c", "rust"] {
        assert_eq!(cases(&["export", "--to", language, "--complete", "x > 3 && ready"]), complete);
    }
    assert!(complete.as_u64() > Some(cases(&["export", "--to", "c", "x > 3 && ready"]) as u64));
    assert!(run(&["export", "--to", "dot", "--complete", "a"]).refusal().contains("--complete goes with"));
}
