//! The command, on C files.

use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::Value;

use crate::c::source;

const CODE: &str = "\
int ready(void);

int brake(int speed, const int *limit) {
    if (speed < 0 || !limit)
        return -1;
    for (int tries = 0; tries < 3; tries++)
        if (ready() && speed >= 0)
            return 1;
    return 0;
}

int broken(int a) { return a +; }
";

/// The exit status, standard output and standard error.
fn run(arguments: &str) -> (i32, String, String) {
    let (folder, _) = source(CODE);
    let output = cargo_bin_cmd!("mcdc").current_dir(&folder).args(arguments.split(' ')).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn text_report() {
    let (status, out, _) = run("analyze -f code.c --function brake --cc none");
    assert_eq!(status, 0);
    insta::assert_snapshot!(out);
}

#[test]
fn a_skipped_function_is_named_and_makes_the_result_unknown() {
    let (status, out, errors) = run("analyze -f code.c --format json");
    let report: Value = serde_json::from_str(&out).unwrap();
    assert_eq!((status, &report["skipped"][0]["function"]), (3, &"broken".into()));
    assert!(errors.contains("code.c:12:") && errors.contains("`broken` is skipped"), "{errors}");
    assert_eq!(report["programs"][0]["decisions"][2]["obligations"][3]["status"], "infeasible");
}

#[test]
fn json_follows_the_schema() {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    let schema =
        compiler.compile(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/report.schema.json"), &mut schemas).unwrap();
    for command in ["analyze --criterion masking,observable,boundary", "mutate"] {
        let report = serde_json::from_str(&run(&format!("{command} -f code.c --format json")).1).unwrap();
        schemas.validate(&report, schema).unwrap_or_else(|error| panic!("{command}: {error:#}"));
    }
}

#[test]
fn gates_and_mistakes() {
    assert_eq!(run("analyze -f code.c --function brake --deny infeasible").0, 1);
    assert_eq!(run("mutate -f code.c --function brake --fail-under 100").0, 1);
    assert_eq!(run("mutate -f code.c --function brake --fail-under 100 --complete").0, 0);
    for (arguments, message) in [
        ("analyze -f code.c --function nothing", "no function `nothing`"),
        ("analyze -f gone.c", "cannot read gone.c"),
        ("analyze -f code.c --strict", "C skips conditions"),
        ("analyze -f code.c --assume speed", "--assume cannot be combined"),
        ("pairs -f code.c", "not C files"),
        ("analyze a --closed-enums", "need C files"),
    ] {
        let (status, _, errors) = run(arguments);
        assert!(status == 2 && errors.contains(message), "{arguments}: {errors}");
    }
}
