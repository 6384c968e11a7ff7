//! The commands on Lustre models.

use serde_json::{Value, json};

use crate::cli::json::validate;
use crate::cli::{Run, json, run, run_on};

const ALARM: &str = "tests/data/alarm.lus";
const STEPS: &str = "test,step,smoke,armed,heat,bell\nfire,1,T,F,20,F\nfire,2,F,T,20,T\nidle,1,F,T,20,F\n";

/// Runs a command on a model that is given as text.
fn on_model(text: &str, arguments: &[&str]) -> Run {
    let syntax: &[&str] = if arguments[0] == "study" { &[] } else { &["--syntax", "lustre"] };
    run_on(text, &[arguments, syntax, &["-f", "-"]].concat())
}

fn program(run: &Run) -> Value {
    let report = run.json();
    assert_eq!(validate(&report), Ok(()));
    report["programs"][0].clone()
}

#[test]
fn simulating_shows_each_step_and_checks_expected_values() {
    let arguments = ["simulate", "-f", ALARM, "--tests", "-", "--observe", "danger"];
    insta::assert_snapshot!(run_on(STEPS, &arguments).success());
    let wrong = run_on(STEPS.replace("20,T", "20,F"), &arguments);
    assert_eq!(wrong.status, 1);
    assert!(wrong.stderr.contains("<stdin>, row 3: expected false, but `bell` is true"), "{}", wrong.stderr);
    let report = program(&run_on(STEPS, &[&arguments[..], &["--format", "json"]].concat()));
    let inputs = json!({"smoke": false, "armed": true, "heat": 20});
    assert_eq!(report["tests"][0]["steps"][1], json!({"inputs": inputs, "outputs": {"bell": true, "danger": false}}));
}

#[test]
fn a_suite_is_read_back_with_full_coverage() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.lus");
    let text = "type way = enum { Up, Down }; node n(step: way; test: real[2]) returns (y: bool);
                let y = step = Down and pre test[0] > test[1]; tel";
    std::fs::write(&path, text).unwrap();
    let model = path.to_str().unwrap();
    for format in ["csv", "json"] {
        let suite = run(&["analyze", "-f", model, "--format", format]).success();
        let measured = run_on(suite, &["measure", "-f", model, "-t", "-", "--fail-under", "100", "--format", "json"]);
        let report = program(&measured);
        assert_eq!((&report["coverage"]["covered"], &report["add"]), (&json!(4), &json!([])));
        assert_eq!(report["notes"], json!(["a `real` is computed as an exact fraction, and shown rounded to `f64`"]));
        measured.success();
    }
}

#[test]
fn measuring_names_what_is_missing_and_the_tests_to_add_close_it() {
    let arguments = ["measure", "-f", ALARM, "--tests", "-", "--fail-under", "100"];
    let short = run_on(STEPS, &arguments);
    assert_eq!(short.status, 1);
    assert!(short.stdout.contains("Tests to add") && short.stderr.contains("only 6 of 8"), "{}", short.stderr);
    let completed = run_on(STEPS, &["measure", "-f", ALARM, "--tests", "-", "--format", "csv"]).success();
    assert!(run_on(completed, &arguments).success().contains("No test to add."));
}

#[test]
fn an_obligation_that_no_reachable_state_meets_is_denied() {
    let text = "node n(go: bool) returns (y: bool); var c: int;
                let c = 0 -> if go and pre c < 2 then pre c + 1 else 0;\ny = c > 2; tel";
    let denied = on_model(text, &["analyze", "--deny", "infeasible", "--format", "json"]);
    assert_eq!(denied.status, 1);
    assert!(denied.stderr.contains("<stdin>:3: y: "), "{}", denied.stderr);
    let last = &program(&denied)["decisions"][1];
    assert_eq!((&last["line"], &last["text"]), (&json!(3), &json!("c > 2")));
    assert_eq!(last["obligations"][0]["status"], "infeasible");
    for format in ["text", "markdown", "html"] {
        assert!(on_model(text, &["analyze", "--format", format]).success().contains("Infeasible"));
    }
}

#[test]
fn a_verdict_that_rests_on_rounding_or_on_defined_steps_says_so() {
    let report =
        |body: &str| on_model(&format!("node n(x: real; k: int) returns (y: bool); let y = {body}; tel"), &["analyze"]);
    let words = |body| report(body).success().split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(words("x > 1.7976931348623157e308").contains("This rests on reals computed as f64"));
    assert!(!words("x < x").contains("This rests on "));
    assert!(words("k = 0 and 6 div k > 1").contains("This rests on "));
    assert!(!words("k < k").contains("This rests on "));
}

#[test]
fn observable_tests_kill_mutants_that_masking_tests_leave() {
    let alive = |flags: &[&str]| {
        let report = program(&run(&[&["mutate", "-f", ALARM, "--format", "json"], flags].concat()));
        let killers = report["mutants"].as_array().unwrap().iter().filter(|it| it["killer"]["steps"].is_array());
        assert_eq!(killers.count(), report["score"]["alive"]);
        let is_it = |it: &&Value| it["text"] == "smoke and heat > 70";
        (
            report["mutants"].as_array().unwrap().iter().find(is_it).unwrap()["status"].clone(),
            report["score"]["alive"].clone(),
        )
    };
    assert_eq!(alive(&["-c", "observable"]).0, "killed");
    assert_eq!(alive(&["--complete"]), (json!("killed"), json!(0)));
    let one_step = run_on("smoke,armed,heat\nT,T,0\n", &["mutate", "-f", ALARM, "-t", "-", "--fail-under", "100"]);
    assert_eq!(one_step.status, 1);
    assert!(one_step.stdout.contains("boolean in `danger`: `smoke or heat > 70` becomes `smoke and heat > 70`"));
}

#[test]
fn exports_are_readable() {
    let export = |flags: &[&str]| run(&[&["export", "-f", ALARM, "--to"], flags].concat()).success();
    insta::assert_snapshot!(
        [export(&["lustre", "--outline"]), export(&["lustre", "--traps", "-c", "ror"]), export(&["smv"])].join("\n")
    );
}

#[test]
fn a_study_is_the_same_on_any_number_of_threads_and_finds_the_papers_effect() {
    let text = "node n(a, b, c, d, e: bool) returns (y: bool); let y = ((a or b) and c or d) and e; tel";
    let study = |flags: &[&str]| on_model(text, &[&["study", "--mutants", "40", "--suites", "20"], flags].concat());
    let one = study(&["-j", "1", "--format", "json"]);
    assert_eq!(one.stdout, study(&["-j", "3", "--format", "json"]).success());
    assert_ne!(one.stdout, study(&["--seed", "1", "--format", "json"]).success().replace(r#""seed":1"#, r#""seed":0"#));
    let results = &program(&one)["study"];
    let median = |row: usize, path: &str| results["rows"][row].pointer(path).unwrap()["median"].as_f64().unwrap();
    assert!(median(0, "/coverage/inlined") < 100.0 && median(1, "/coverage/outlined") == 100.0);
    assert!(median(0, "/found/outputs") < median(0, "/found/maximum"));
    assert!(median(0, "/found_in_other") < median(1, "/found/outputs"));
    assert_eq!(results["hypotheses"][3]["supported"], true);
    assert_eq!(study(&["--format", "html"]).success().matches("class=\"plot\"").count(), 6);
    assert!(study(&[]).success().contains("Kandl's faults, by coverage"));
}

#[test]
fn what_does_not_suit_a_model_is_refused() {
    let cases: [(&[&str], &str); 9] = [
        (&["pairs", "-f", ALARM], "not a Lustre model"),
        (&["analyze", "-f", ALARM, "a && b"], "read from one file"),
        (&["analyze", "-f", ALARM, "--assume", "smoke"], "--assume does not apply"),
        (&["analyze", "-f", ALARM, "--main", "bell"], "no node called `bell`"),
        (&["analyze", "-f", ALARM, "--observe", "siren"], "no variable `siren`"),
        (&["export", "--to", "smv", "-f", ALARM, "-c", "unique-cause"], "`unique-cause` has no trap properties"),
        (&["export", "--to", "lustre", "a && b"], "only a model"),
        (&["analyze", "--outline", "a && b"], "need a Lustre model"),
        (&["analyze", "-c", "property", "a && b"], "is for whole models"),
    ];
    for (arguments, expected) in cases {
        let message = run(arguments).refusal();
        assert!(message.contains(expected), "{arguments:?}: {message}");
    }
    assert!(
        on_model("node n(x: real) returns (); let tel", &["export", "--to", "smv"]).refusal().contains("has reals")
    );
    assert!(on_model("node n(x: int) returns (); let tel", &["study"]).refusal().contains("has no outputs"));
    assert_eq!(json(&["analyze", "-f", ALARM, "--inline"])["options"]["structure"], "inlined");
}
