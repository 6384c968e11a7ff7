//! Exports keep to what both JKind and Kind 2 accept, and mean what the model does.

use mcdc::{Criterion, Options, Value};

use super::{claim, falsifiable, outputs, parse, sequence};

const HOLD: &str = "node hold(x: subrange [0, 3] of int) returns (y: subrange [0, 3] of int); let y = x -> pre y; tel";

fn words(text: &str) -> Vec<&str> {
    let code = text.lines().filter(|line| !line.trim_start().starts_with("-- "));
    code.flat_map(|line| line.split(|c: char| c.is_whitespace() || "(){}[],;:".contains(c))).collect()
}

#[test]
fn only_inputs_keep_their_subranges() {
    let program = parse(&format!(
        "{HOLD} node main(c: bool; x: subrange [0, 3] of int) returns (s: subrange [0, 3] of int; ok: bool);
         let s = condact(c, hold(x), 0); ok = s <= 3; check ok; tel"
    ));
    let traps =
        program.to_lustre_with_traps(&Options::new().criteria([Criterion::Masking, Criterion::Property])).unwrap();
    for text in [program.to_lustre(), program.outline().to_lustre(), traps] {
        let (inputs, rest) = text.split_once("returns").unwrap();
        assert!(inputs.contains("x: subrange [0, 3] of int") && !rest.contains("subrange"), "{text}");
        assert!(falsifiable(&text).starts_with("infeasible"), "{text}");
    }
}

#[test]
fn no_name_is_reserved_or_used_twice() {
    let program = parse(&format!(
        "{HOLD} type map = enum {{ default, a!b, x }}; type side = enum {{ Left }};
         node frame(mode, in: bool; x: subrange [0, 3] of int; side: side) returns (state: int; check: map);
         let state = condact(in, hold(x), 0); check = if mode then default else a!b; tel"
    ));
    let text = program.to_lustre();
    for reserved in ["map", "default", "a!b", "frame", "mode", "in", "state", "check", "condact"] {
        assert!(!words(&text).contains(&reserved), "{reserved}\n{text}");
    }
    assert!(text.contains("{ default_2, a_b, x_2 }") && text.contains("side: side_2"), "{text}");
    let test = sequence("T T 2 0, F F 1 0");
    assert_eq!(outputs(&parse(&text), &test).unwrap(), outputs(&program, &test).unwrap());
}

#[test]
fn a_start_value_is_written_once_with_its_bounds() {
    let text = claim("x: subrange [1, 3] of int", "", "ok = pre pre x >= 1 and pre (x + 1) = pre (x + 1);");
    assert_eq!(falsifiable(&text), "infeasible start-values");
    assert_eq!(falsifiable(&parse(&text).to_lustre()), "infeasible");
}

#[test]
fn constant_divisors_are_positive_and_minus_signs_are_bracketed() {
    let program = parse(
        "node main(x: int) returns (a, b, c, d: int);
         let a = x div -2; b = x mod (1 - 4); c = -x div 2; d = if x > 99 then x div (1 - 1) else -7 mod 3; tel",
    );
    let text = program.to_lustre();
    for equation in ["a = -(x div 2);", "b = x mod 3;", "c = (-x) div 2;", "x div divisor else (-7) mod 3;"] {
        assert!(text.contains(equation), "{equation}\n{text}");
    }
    let test = sequence("7, -7, 0");
    assert_eq!(outputs(&parse(&text), &test).unwrap(), outputs(&program, &test).unwrap());
}

#[test]
fn a_floor_becomes_an_input_with_one_value() {
    let text = parse("node main(x: real) returns (n: int); let n = floor(x) + floor(x) + floor(2.5); tel").to_lustre();
    assert!(!words(&text).contains(&"floor"), "{text}");
    let run = |step| outputs(&parse(&text), &sequence(step)).ok();
    assert_eq!(["-1.5 -2", "-1.5 -1", "-1.5 -3"].map(run), [Some(vec![vec![Value::Int(-2)]]), None, None]);
}

#[test]
fn reals_are_written_exactly_and_without_exponents() {
    let text =
        parse(&format!("const THIRD = 1.0 / 3.0; {}", claim("x: real", "", "ok = x < 1e23 or x > THIRD;"))).to_lustre();
    assert!(text.contains("x < 100000000000000000000000.0 or x > 1.0 / 3.0;"), "{text}");
}

#[test]
fn no_variable_is_a_property_twice() {
    let text = parse(&claim("a: bool", "", "ok = a; check ok;")).to_lustre();
    assert_eq!((text.matches("--%PROPERTY").count(), text.matches("--%PROPERTY ok;").count()), (2, 1));
}
