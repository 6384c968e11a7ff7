//! The criteria on distinct conditions, as the command shows them.

use std::collections::BTreeSet;

use insta::assert_snapshot;
use serde_json::json;

use crate::cli::json::validate;
use crate::cli::{json, run, run_on};

#[test]
fn text_report() {
    assert_snapshot!(run(&["analyze", "-c", "mumcut,ror", "var x: u8; (x > 10 && a) || (x > 5 && !b)"]).success());
}

#[test]
fn measured_rows() {
    let arguments = ["measure", "-c", "minimal-mumcut", "--tests", "-", "a && (b || c)"];
    assert_snapshot!(run_on("a,b,c\n1,1,0\n0,1,0\n", &arguments).success());
}

#[test]
fn json_names_each_term_and_literal() {
    let report = json(&["analyze", "-c", "mumcut,minimal-mumcut,gacc,cacc,racc", "x > 1 && (b || !c)"]);
    assert_eq!(validate(&report), Ok(()));
    let decision = &report["decisions"][0];
    let literals = json!([{"id": 0, "value": true}, {"id": 2, "value": false}]);
    assert_eq!(decision["dnf"][1], json!({"text": "(x > 1) && !c", "literals": literals}));
    let obligations = decision["obligations"].as_array().unwrap();
    let ids: BTreeSet<_> = obligations.iter().map(|it| it["id"].as_str().unwrap()).collect();
    assert_eq!(ids.len(), obligations.len());
    let near =
        obligations.iter().find(|it| it["id"].as_str().unwrap().ends_with(".mumcut.0T2F.2.nfp.1.false")).unwrap();
    assert_eq!(
        [&near["term"], &near["condition"], &near["outside"]],
        [&json!(1), &json!(2), &json!({"id": 1, "value": false})]
    );
}

#[test]
fn reports_record_that_conditions_are_distinct() {
    for criterion in ["gacc", "cacc", "racc", "mumcut", "minimal-mumcut"] {
        let report = json(&["analyze", "-c", criterion, "(a && b) || (a && c)"]);
        assert_eq!([&report["options"]["distinct"], &report["options"]["strict"]], [true, true], "{criterion}");
        assert_eq!(report["decisions"][0]["conditions"].as_array().unwrap().len(), 3);
    }
}

#[test]
fn a_dnf_past_its_limit_is_refused() {
    let parity = "a ^ b ^ c ^ d ^ e ^ f ^ g ^ h";
    for command in [&["analyze"][..], &["export", "--to", "smtlib"], &["measure", "--tests", "-"]] {
        let message = run(&[command, &["-c", "minimal-mumcut", "a && b", parity]].concat()).refusal();
        assert!(message.contains("in `d2`, the DNF that MUMCUT needs is past its limit"), "{message}");
    }
}

#[test]
fn reordered_products_have_the_same_adequate_suites() {
    for (original, rewrite) in [("a&&b||c&&d", "c&&d||a&&b"), ("a&&b||c", "c||a&&b")] {
        let text = run(&["equiv", "-c", "mumcut", original, rewrite]).success();
        assert!(text.contains("adequate") && !text.contains("can miss"), "{text}");
    }
}
