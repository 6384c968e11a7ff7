//! Each construct, on values worked out by hand. Every case also runs restructured, and printed and read again.

use mcdc::Value;
use mcdc::program::Lustre;

use super::{outputs, parse, sequence};

fn check(text: &str, steps: &str, expected: &str) {
    let program = parse(text);
    let structures = [program.clone(), program.inline().unwrap(), program.outline()];
    for program in structures.iter().flat_map(|it| [it.clone(), parse(&it.to_lustre())]) {
        let step = |values: &Vec<Value>| values.iter().map(Value::to_string).collect::<Vec<_>>().join(" ");
        let found: Vec<String> = outputs(&program, &sequence(steps)).unwrap().iter().map(step).collect();
        assert_eq!(found.join(", "), expected, "{}", program.to_lustre());
    }
}

#[test]
fn operators_bind_as_in_lustre() {
    let cases = [
        ("int", "10 - 3 - 2 * 2", "3"),
        ("int", "-7 div 2", "-4"),
        ("int", "-7 mod -2", "1"),
        ("int", "if true then 1 else 2 + 3", "1"),
        ("int", "1 + if false then 1 else 2 * 3", "7"),
        ("int", "1 -> 2 + 3", "1"),
        ("int", "- - 4 - -(1 + 1)", "6"),
        ("int", "floor(-2.5) + floor(2.5e1)", "22"),
        ("int", "9223372036854775807 * 4", "36893488147419103228"),
        ("real", "real(3) / 2. + 1e-1", "1.6"),
        ("bool", "true or true and false", "true"),
        ("bool", "true or true xor true", "false"),
        ("bool", "false => false => false", "true"),
        ("bool", "not false and 1 < 2 = true", "true"),
    ];
    for (ty, text, value) in cases {
        check(&format!("node n() returns (x: {ty}); let x = {text}; tel"), "", value);
    }
}

#[test]
fn each_call_has_its_own_state() {
    let text = "node main(x: int) returns (a, b: int); let a = sum(x); b = sum(sum(x)); tel
                node sum(x: int) returns (s: int); let s = x + (0 -> pre s); tel";
    check(text, "1, 2, 3", "1 1, 3 4, 6 10");
}

#[test]
fn condact_holds_results_and_state() {
    let text = "node count() returns (n: int); let n = 10 -> pre n + 1; tel
                node slow(c: bool) returns (n: int); let n = condact(c, count(), -2); tel
                node main(c, d: bool) returns (a, b: int);
                let a = condact(c, count(), -1); b = condact(c, slow(d), -3); tel";
    check(text, "F T, T F, F T, T T, F F, T T", "-1 -3, 10 -2, 10 -2, 11 10, 11 10, 12 11");
}

#[test]
fn a_node_that_does_not_run_neither_asserts_nor_divides() {
    let text = "node share(n: int) returns (q: int); let q = 12 div n; assert n > 0; tel
                node main(n: int) returns (q: int); let q = condact(n <> 0, share(n), 99); tel";
    check(text, "0, 4, 0", "99, 3, 3");
    let error = parse(text).simulate(&sequence("1, -1")).unwrap_err();
    assert_eq!(error.to_string(), "step 2: it breaks the assertion `n > 0` at model.lus:1");
}

#[test]
fn records_arrays_tuples_enums_and_constants() {
    let text = "const SIZE = HALF * 2; const HALF: int = 1; const ORIGIN = point { y = 0; x = 0 };
                type point = struct { x, y: int }; type way = enum { Stay, Go };
                node swap(a, b: int) returns (c, d: int); let c, d = (b, a); tel
                node main(i: int; p: point) returns (low, high, seen: int; home: bool; w: way);
                var path: point[SIZE];
                let
                  (low, high) = if p.x < p.y then (p.x, p.y) else swap(p.x, p.y);
                  path = [ORIGIN, ORIGIN{y := 7}] -> (pre path)[i := p];
                  seen = path[i].x + path[1].y;
                  home = path[0] = ORIGIN;
                  w = if home then Stay else Go;
                tel";
    check(text, "0 5 2, 0 3 4, 9 1 1, 1 6 8", "2 5 7 true 0, 3 4 10 false 1, 1 1 7 false 1, 6 8 14 false 1");
}

#[test]
fn an_unguarded_pre_starts_where_the_test_says_within_its_subrange() {
    let program = parse("node n(x: subrange [2, 5] of int) returns (y: int); let y = pre x + pre x; tel");
    let from = |start: i32| outputs(&program, &sequence("3").starting(program.variable("pre x").unwrap(), start));
    assert_eq!(outputs(&program, &sequence("3, 5")).unwrap(), [[Value::Int(4)], [Value::Int(6)]]);
    assert_eq!(from(5).unwrap(), [[Value::Int(10)]]);
    assert_eq!(from(6).unwrap_err().to_string(), "step 1: `pre x` must be an integer from 2 to 5");
    assert_eq!(outputs(&program, &sequence("3 3")).unwrap_err().to_string(), "step 1: it has 2 values for 1 inputs");
}

#[test]
fn a_guarded_division_stays_guarded() {
    let text = "node n(a, b: int) returns (q: int; ok: bool);
                let q = if b <> 0 then a div b + 1 else 0; ok = if b = 0 then true else a mod b = 0; tel";
    check(text, "7 0, 7 2", "0 true, 4 false");
    let strict =
        parse("node n(a, b: int) returns (q: int); var r: int; let r = a div b; q = if b = 0 then 0 else r; tel");
    let implied = parse("node n(a, b: int) returns (ok: bool); let ok = b <> 0 => a div b > 1; tel");
    assert!(implied.simulate(&sequence("7 0")).is_err());
    assert!(strict.inline().unwrap().simulate(&sequence("7 0")).is_err());
}

#[test]
fn properties_are_watched_and_the_main_node_is_chosen() {
    let text = "node a(x: int) returns (); let --%MAIN\n--%PROPERTY \"small\" x < 3; --%PROPERTY x = x; tel
                node b() returns (); let tel";
    let run = parse(text).simulate(&sequence("1, 3, 4")).unwrap();
    assert_eq!(run.violations().collect::<Vec<_>>(), [("small", 1)]);
    assert_eq!(Lustre::new("m.lus", text).main("b").parse().unwrap().name(), "b");
    assert_eq!(parse(&text.replace("--%MAIN", "")).name(), "b");
}

#[test]
fn deep_and_long_expressions_need_no_stack() {
    let chain = format!("{}0", "if a then 1 else ".repeat(3_000));
    for (ty, text) in [("bool", "not (".repeat(3_000) + "a" + &")".repeat(3_000)), ("int", chain)] {
        let text = format!("node n(a: bool) returns (x: {ty}); let x = {text}; tel");
        check(&text, "F", if ty == "int" { "0" } else { "false" });
    }
}
