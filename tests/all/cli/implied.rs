//! `--implied-by` and `--backend`.

use serde_json::json;

use crate::cli::{json, run, run_on};

#[test]
fn json_has_the_answer_and_what_shows_it() {
    let report = json(&["analyze", "--implied-by", "condition", "a && (b || c)", "(a && b) || c"]);
    let [yes, no] = [0, 1].map(|at| &report["decisions"][at]);
    assert_eq!((&yes["implied"], &yes["implication"]), (&json!(true), &json!({"by": "condition"})));
    assert_eq!((&no["implied"], &no["implication"]["reordered"]), (&json!(false), &json!("c || (a && b)")));
    assert_eq!(no["implication"]["tests"].as_array().unwrap().len(), 3);
    let missed = &no["obligations"][no["implication"]["missed"][0].as_u64().unwrap() as usize];
    assert_eq!(missed["goal"], "false");
}

#[test]
fn only_an_unknown_answer_changes_the_exit_status() {
    assert_eq!(run(&["--implied-by", "decision", "a && b"]).status, 0);
    let unknown =
        run(&["--implied-by", "ror", "-c", "boundary", "var x: u8 in 99..=101; x < LIMIT", "--format", "json"]);
    assert_eq!((unknown.status, &unknown.json()["decisions"][0]["implied"]), (3, &json!(null)));
    assert!(unknown.stderr.contains("-D NAME=VALUE"));
}

#[test]
fn each_flag_is_refused_where_it_does_not_apply() {
    let model = "node n(a: bool) returns (out: bool); let out = not a; tel";
    for flag in [["--implied-by", "decision"], ["--backend", "bdd"]] {
        let refusal = run_on(model, &[&["analyze", "--syntax", "lustre", "-f", "-"][..], &flag].concat()).refusal();
        assert!(refusal.contains("does not apply to a model"), "{refusal}");
    }
    assert!(run(&["--implied-by", "decision", "--format", "csv", "a"]).refusal().contains("no CSV form"));
    assert!(run(&["--implied-by", "observable", "a"]).refusal().contains("invalid value"));
}

#[test]
fn the_back_end_is_recorded() {
    assert_eq!(json(&["analyze", "--backend", "sat", "a && b"])["options"]["backend"], "sat");
    assert!(run(&["--backend", "bdd", "a && b"]).success().contains("; bdd back end"));
}
