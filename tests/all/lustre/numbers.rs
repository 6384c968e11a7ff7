//! Verdicts are about unbounded integers and exact reals.

use mcdc::faults::MutantStatus;
use mcdc::program::Experiment;
use mcdc::{Criterion, Options, Status, Value};

use super::{claim, falsifiable, outputs, parse, sequence, verdicts};

#[test]
fn constants_are_folded_exactly() {
    for truth in [
        "0.1 + 0.2 = 0.3",
        "1.0 / 3.0 * 3.0 = 1.0",
        "floor(0.3 / 0.1) = 3",
        "floor(-0.3 / 0.1) = -3",
        "0.10000000000000000001 > 0.1",
        "1e-200 * 1e-200 > 0.0",
        "1e-400 > 0.0",
        "real(9007199254740993) > 9007199254740992.0",
    ] {
        let body = "returns (); let check HOLDS; check not HOLDS; tel";
        let written = format!("node main() {}", body.replace("HOLDS", &format!("({truth})")));
        for text in [written, format!("const HOLDS = {truth}; node main() {body}")] {
            assert_eq!(falsifiable(&text), "infeasible, feasible", "{text}");
            assert_eq!(falsifiable(&parse(&text).to_lustre()), "infeasible, feasible", "{text}");
        }
    }
    let thirds = " const THIRD = 1.0 / 3.0; const PARTS = [THIRD, -THIRD];";
    assert_eq!(
        falsifiable(&(claim("", "", "ok = THIRD * 3.0 = 1.0 and PARTS[1] * 3.0 = -1.0;") + thirds)),
        "infeasible"
    );
    let ticks = claim("go: bool", "n: int", "n = 0 -> if go and pre n < TICKS then pre n + 1 else pre n; ok = n < 3;");
    assert_eq!(falsifiable(&format!("const TICKS = floor(0.3 / 0.1); {ticks}")), "feasible");
}

#[test]
fn a_timer_counts_in_exact_tenths() {
    let timer = |end, check| {
        claim("", "t: real", &format!("t = 0.0 -> if pre t >= {end} then 0.0 else pre t + 0.1; ok = {check};"))
    };
    let program = parse(&timer("2.0", "t <> 1.0"));
    let analysis = program.analyze(&Options::new().criteria([Criterion::Property])).unwrap();
    let run = program.simulate(&analysis.tests()[0]).unwrap();
    assert_eq!(run.violations().collect::<Vec<_>>(), [("ok", 10)]);
    assert_eq!(run.value(3, "t"), Some(Value::Float(0.3)));
    // With floats, the tenth step falls short of one, and the next overshoots.
    assert_eq!(falsifiable(&timer("1.0", "t <= 1.0")), "infeasible");
}

#[test]
fn rounding_neither_makes_nor_hides_a_test() {
    for (inputs, body, expected) in [
        ("x: real", "ok = x + 1.0 > x;", "infeasible"),
        ("x, y: real", "ok = x + y - y = x;", "infeasible"),
        ("x: real", "ok = x > 0.0 => x / 2.0 > 0.0;", "infeasible"),
        ("x: real", "ok = x * x >= 0.0;", "infeasible"),
        ("x: real", "ok = x + 0.1 <> 0.3;", "feasible"),
        ("n: int", "ok = n <> 9007199254740993 or real(n) = 9007199254740992.0;", "feasible"),
        // Reals meet these, and no decimal of a float does.
        ("x: real", "ok = x * 3.0 <> 1.0;", "unknown Rounding"),
        ("x: real", "ok = x <= 0.1 or x >= 0.10000000000000002;", "unknown Rounding"),
        ("x: real", "ok = x <= 0.0 or x >= 1e-400;", "unknown Rounding"),
        ("x: real", "ok = x < 1e308 * 10.0;", "unknown Rounding"),
        ("x: real", "ok = x < 1e20 or floor(x) < 0;", "unknown Rounding"),
        ("x: real", "ok = x <= 1.7976931348623157e308;", "infeasible reals-as-floats"),
    ] {
        assert_eq!(falsifiable(&claim(inputs, "", body)), expected, "{body}");
    }
}

#[test]
fn an_irrational_solution_is_not_ruled_out() {
    let program = parse(&claim("x: real", "", "ok = x * x <> 2.0;"));
    let analysis = program.analyze(&Options::new().criteria([Criterion::Property]).effort(0.002)).unwrap();
    let obligation = analysis.obligations().next().unwrap();
    assert!(obligation.status() == Status::Unknown || !obligation.reason().unwrap().premises().is_empty());
}

#[test]
fn a_given_test_covers_what_it_meets_exactly() {
    let program = parse("node main(x: real) returns (y: bool); let y = x + 0.1 > 0.3; tel");
    assert_eq!(outputs(&program, &sequence("0.2")).unwrap(), [[Value::Bool(false)]]);
    let measured = program.measure(&[sequence("0.2")], &Options::new().criteria([Criterion::Ror])).unwrap();
    let covered: Vec<_> = measured.obligations().filter(|it| it.is_covered()).map(|it| it.goal().name()).collect();
    assert_eq!(covered, ["equal"]);
}

#[test]
fn neighbours_are_floats() {
    let program = parse("node main(x: real) returns (y: bool); let y = x < 0.1 + 0.2; tel");
    assert_eq!(verdicts(&program, Criterion::Boundary), ["feasible"; 3]);
    for comparison in ["a - b > 0.3", "a + 0.1 < 0.3", "0.35 * (a - b) < -2.8"] {
        let program = parse(&format!("node main(a, b: real) returns (y: bool); let y = {comparison}; tel"));
        assert_eq!(verdicts(&program, Criterion::Boundary), ["feasible"; 3], "{comparison}");
    }
    let program = parse("node main(x: real) returns (y: bool); let y = x < 1.0; assert x >= 1.0; tel");
    assert_eq!(verdicts(&program, Criterion::Boundary), ["infeasible", "feasible", "feasible"]);
}

#[test]
fn a_quotient_by_zero_is_a_real() {
    let program = parse("node main(x, y: real) returns (q: real; same: bool); let q = x / y; same = q = q; tel");
    let expected = [f64::INFINITY, f64::NEG_INFINITY, 0.0].map(|it| [Value::Float(it), Value::Bool(true)]);
    assert_eq!(outputs(&program, &sequence("1.0 0.0, -1.0 0.0, 0.0 0.0")).unwrap(), expected);
}

#[test]
fn floats_take_over_from_a_fraction_that_outgrows_its_limit() {
    let program = parse("node main() returns (x: real); let x = 0.99 -> pre x * pre x; tel");
    let values = outputs(&program, &sequence(&",".repeat(40))).unwrap();
    let Value::Float(twelfth) = values[12][0] else { panic!("{values:?}") };
    assert!((twelfth / 0.99_f64.powi(4096) - 1.0).abs() < 1e-9 && values[40] == [Value::Float(0.0)], "{values:?}");
}

#[cfg(feature = "table")]
#[test]
fn an_expected_value_may_be_that_of_floats() {
    let program = parse("node main(x: real) returns (y: bool); let y = x + 0.1 > 0.3; tel");
    let read = |rows: &str| program.read_tests("t.csv", format!("x,y\n{rows}").as_bytes()).unwrap();
    let counts = ["0.2,F", "0.2,T", "0.1,T"].map(read).map(|file| (file.mismatches().len(), file.notes().len()));
    assert_eq!(counts, [(0, 0), (0, 1), (1, 0)]);
}

#[test]
fn no_mutant_is_equivalent_only_by_rounding() {
    let program = parse("node main(x: real) returns (y: bool); let y = x + 1.0 >= x; tel");
    let mutation = program.mutate(&[], &Experiment::new(), &Options::new().effort(0.1)).unwrap();
    let strict = mutation.mutants().iter().find(|it| it.text() == "x + 1.0 > x").unwrap();
    assert_eq!((strict.status(), strict.premises().len()), (MutantStatus::Equivalent, 0));

    let program = parse("node main() returns (y: bool); let y = 1.0 + 1e-20 > 1.0; tel");
    let mutation = program.mutate(&[], &Experiment::new(), &Options::new()).unwrap();
    let turned = mutation.mutants().iter().find(|it| it.text().starts_with("1.0 - ")).unwrap();
    assert_eq!(turned.status(), MutantStatus::Alive);
}

#[test]
fn no_proof_rests_on_a_width_that_the_constants_rule_out() {
    let power = "n = 1 -> pre n * 1000; steps = 0 -> pre steps + 1;";
    for (inputs, locals, body, expected) in [
        ("x: int", "", "ok = x div 1000000 div 1000000 div 1000000 div 1000000 < 5;", "feasible"),
        (
            "x: int",
            "a, b: int",
            "a = 0 -> pre (x div 10000000000); b = 0 -> pre (a div 10000000000); ok = b < 50;",
            "feasible",
        ),
        ("x: int", "", "ok = x div K div K div K < 5;", "unknown Width"),
        ("x, y, z: int", "", "ok = x <= K * y or y <= K * z or z <= K;", "unknown Width"),
        ("", "n, steps: int", &format!("{power} ok = steps < 9 or n mod 7 = 0;"), "feasible"),
        ("", "n, steps: int", &format!("{power} ok = steps < 20 or n mod 7 = 0;"), "unknown Width"),
    ] {
        assert_eq!(
            falsifiable(&format!("const K = 4611686018427387904; {}", claim(inputs, locals, body))),
            expected,
            "{body}"
        );
    }
}
