//! Files of tests for programs.

use super::parse;

const SUM: &str =
    "node sum(x: subrange [0, 9] of int) returns (total: int); let total = x + pre total; assert x <> 7; tel";

/// Each test's name with its last total, or the error.
fn read(text: &str) -> String {
    let program = parse(SUM);
    let last = |test: &mcdc::program::Sequence| {
        let total = program.simulate(test).unwrap().value(test.len() - 1, "total").unwrap();
        format!("{}={total}", test.name().unwrap_or(""))
    };
    match program.read_tests("t", text.as_bytes()) {
        Ok(file) => {
            file.tests().iter().map(last).chain(file.mismatches().iter().cloned()).collect::<Vec<_>>().join(" ")
        }
        Err(error) => error.diagnostics()[0].message().to_owned(),
    }
}

#[test]
fn rows_are_grouped_into_tests() {
    let cases = [
        ("x\n1\n2\n", "=3"),
        ("test,step,x\nA,1,1\nA,2,2\nB,1,4\n", "A=3 B=4"),
        ("Test;Step;X;note\nA;1;2;second\nB;0;4;\nA;0;1;first\n", "A=3 B=4"),
        ("test,x\nA,1\n,2\nB,4\n", "A=3 B=4"),
        ("step,x\n1,1\n2,2\n1,4\n", "=3 =4"),
        ("test,step,x,pre total,total\nA,1,1,10,11\nA,2,2,,-\n", "A=13"),
        ("x,total\n1,1\n2,4\n", "=3 t, row 3: expected 4, but `total` is 3"),
        (
            r#"[{"steps": [{"x": 1}, {"x": 2}]}, {"name": "B", "start": {"pre total": 1}, "steps": [{"x": 4}]}]"#,
            "=3 B=5",
        ),
        (r#"{"programs": [{"tests": [{"steps": [{"inputs": {"x": 1}, "outputs": {"total": 1}}]}]}]}"#, "=1"),
        (r#"[{"test": "A", "step": 1, "x": 1}, {"test": "A", "step": 2, "x": 2}]"#, "A=3"),
    ];
    cases.into_iter().for_each(|(text, expected)| assert_eq!(read(text), expected, "{text}"));
}

#[test]
fn bad_rows_are_named() {
    let cases = [
        ("test,step,y\nA,1,1\n", "t, row 1: there is no column for `x`"),
        ("test,step,x\nA,1,1\nA,3,1\n", "t, row 3: the test has step 3, but no step 2"),
        ("test,step,x\nA,1,1\nA,1,1\n", "t, row 3: the test has step 1 twice"),
        ("test,step,x\nA,one,1\n", "t, row 2, column B (`step`): `one` is not the number of a step"),
        ("test,step,x\nA,1,\n", "t, row 2, column C (`x`): `x` has no value"),
        ("x\n1\n12\n", "t, row 3: `x` must be an integer from 0 to 9"),
        ("x\n1\n7\n", "t, row 3: it breaks the assertion `x <> 7` at model.lus:1"),
    ];
    cases.into_iter().for_each(|(text, expected)| assert_eq!(read(text), expected, "{text}"));
}
