//! The JSON report, and its schema.

use serde_json::{Value, json};

use crate::cli::{BRAKE, json, run, run_on};

pub fn validate(report: &Value) -> Result<(), String> {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    let schema = serde_json::from_str(include_str!("../../../docs/report.schema.json")).unwrap();
    compiler.add_resource("report.schema.json", schema).unwrap();
    let index = compiler.compile("report.schema.json", &mut schemas).unwrap();
    schemas.validate(report, index).map_err(|error| format!("{error:#}"))
}

#[test]
fn reports_follow_the_schema() {
    let source =
        format!("{BRAKE}var f: f32 in 0.5..=2; f > 0.75 ^ p->len > 3; n > LO && n < HI && n == MID; u * 2 > 10");
    for flags in [
        &["analyze", "-c", "masking,unique-cause,decision,ror,boundary", "--nearest", "--floats", "all"][..],
        &["analyze", "--alternatives", "2", "--seed", "1", "--timeout", "60", "-D", "N=1", "--distinct"],
        &["analyze", "--effort", "1e-9"],
        &["analyze", "--implied-by", "decision", "--backend", "bdd", "(a && b) || c"],
        &["analyze", "--implied-by", "condition", "--backend", "sat", "--effort", "1e-9"],
        &["pairs", "--table", "-c", "unique-cause"],
        &["pairs", "--effort", "1e-9"],
    ] {
        let report = run_on(&*source, &[flags, &["-f", "-", "--format", "json"]].concat()).json();
        assert_eq!(validate(&report), Ok(()), "{flags:?}");
    }
}

#[test]
fn the_schema_refuses_a_verdict_without_a_reason() {
    let mut report = json(&["analyze", "a && b"]);
    report["decisions"][0]["obligations"][0]["status"] = json!("infeasible");
    assert!(validate(&report).is_err());
}

#[test]
fn an_infeasible_obligation_has_its_reason_as_data() {
    let report = json(&["analyze", "x > 10 && x > 5"]);
    let decision = &report["decisions"][0];
    let because = &decision["obligations"][3]["because"];
    assert_eq!(because["conditions"], json!([{"id": 0, "value": true}, {"id": 1, "value": false}]));
    assert_eq!(because["rests_on"], json!([{"kind": "inferred-type", "variable": "x"}]));
    assert_eq!(decision["minimum"], json!({"lower_bound": 2, "proved": true}));
    assert_eq!((&report["totals"]["feasible"], &report["totals"]["infeasible"]), (&json!(3), &json!(1)));
}

/// The value of `x` in each test that makes the decision true.
fn true_values(arguments: &[&str]) -> Vec<Value> {
    let report = json(&[&["analyze"], arguments].concat());
    let tests = report["decisions"][0]["tests"].as_array().unwrap();
    tests.iter().filter(|test| test["outcome"] == true).map(|test| test["inputs"]["x"].clone()).collect()
}

#[test]
fn values_are_exact() {
    assert_eq!(true_values(&["var x: u64; x > 0xFFFFFFFFFFFFFFFE"]), [json!(u64::MAX)]);
    assert_eq!(true_values(&["var x: i64; x < -9223372036854775807"]), [json!(i64::MIN)]);
    assert_eq!(true_values(&["var x: f32; x == 0.1f"])[0].as_f64().map(|x| x as f32), Some(0.1));
    assert_eq!(true_values(&["--floats", "all", "var x: f64; x != x"]), [json!("NaN")]);
    assert_eq!(true_values(&["--floats", "all", "var x: f32; x < -1e300"]), [json!("-inf")]);
    assert_eq!(true_values(&["enum Mode { Off, On = 5 }; var x: Mode; x > 0"]), [json!("On")]);
    assert_eq!(true_values(&["x == NULL"]), [json!(0)]);
}

#[test]
fn options_are_recorded() {
    let flags =
        "analyze --preset llvm --inline --arithmetic exact --data-model int16 --char unsigned --seed 7 -DN=3 x>N";
    let options = &json(&flags.split(' ').collect::<Vec<_>>())["options"];
    let expected = json!({
        "criteria": ["unique-cause"], "strict": false, "distinct": false, "nearest": false, "effort": 1.0,
        "timeout": null, "seed": 7, "alternatives": 0, "arithmetic": "exact", "data_model": "int16",
        "char": "unsigned", "floats": "finite", "syntax": "c", "inline": true, "counting": "compiler",
        "defines": ["N=3"],
    });
    assert_eq!(*options, expected);
}

#[test]
fn pairs_are_all_counted_but_listed_up_to_the_limit() {
    let report = json(&["pairs", "-c", "unique-cause", "--strict", "--limit", "2", "A && (B || C)"]);
    let conditions = report["decisions"][0]["conditions"].as_array().unwrap();
    let found: Vec<_> =
        conditions.iter().map(|it| (it["pairs"].as_str().unwrap(), it["first"].as_array().unwrap().len())).collect();
    assert_eq!(found, [("3", 2), ("1", 1), ("1", 1)]);
}

#[test]
fn the_library_serialises_results_as_the_report_does() {
    let decision: mcdc::Decision = "x > 10 && x > 5".parse().unwrap();
    let options = mcdc::Options::new();
    let report: Value = run(&["analyze", "--format", "json", "x > 10 && x > 5"]).json();
    assert_eq!(serde_json::to_value(decision.analyze(&options)).unwrap(), report["decisions"][0]);

    let verdict = decision.check(mcdc::Criterion::Masking, Some(1), mcdc::Goal::False, &options).unwrap();
    let because = &report["decisions"][0]["obligations"][3]["because"];
    assert_eq!(serde_json::to_value(verdict).unwrap(), json!({"status": "infeasible", "because": because}));
}

#[test]
fn every_kind_of_input_lists_what_is_accepted_alike() {
    let model = "node n(a: bool) returns (out: bool); let out = a and not a; tel";
    let runs: [(&str, &[&str]); 4] = [
        ("", &["analyze", "x > 10 && x > 5"]),
        (model, &["analyze", "--syntax", "lustre", "-f", "-"]),
        ("", &["analyze", "-f", "tests/data/brake/brake.c", "--function", "pad_needs_service"]),
        ("", &["gaps", "tests/data/brake/llvm-cov.json", "--function", "pad_needs_service"]),
    ];
    let file = tempfile::NamedTempFile::new().unwrap();
    for (stdin, arguments) in runs {
        let decision = |more: &[&str]| {
            let report = run_on(stdin, &[arguments, more, &["--format", "json"]].concat()).json();
            assert_eq!(validate(&report), Ok(()));
            report.pointer("/programs/0").unwrap_or(&report)["decisions"][0].clone()
        };
        let obligations = decision(&[])["obligations"].as_array().unwrap().clone();
        let id = obligations.iter().find(|it| it["status"] == "infeasible").unwrap()["id"].as_str().unwrap();
        std::fs::write(&file, format!("{id} Defensive.")).unwrap();
        let accepted = &decision(&["--accept", file.path().to_str().unwrap()])["accepted"];
        assert_eq!(*accepted, json!([{"id": id, "justification": "Defensive."}]), "{arguments:?}");
    }
}
